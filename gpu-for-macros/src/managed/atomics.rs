//! Finds the host's statements that may look at an atomic. Any shared reference can, so a mention does not tell.

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, Macro, Stmt};

use super::tokens;
use crate::syntax::macros::{self, Known};
use crate::syntax::places::Place;
use crate::syntax::std_methods::{self, Fact};
use crate::syntax::{atomics, bare, chains};

/// Whether the statement calls code that is not known. A block with a loop in it is left to its own statements.
pub fn may_be_seen_by(statement: &Stmt) -> bool {
    let mut finder = Finder(false);
    finder.visit_stmt(statement);
    finder.0
}

struct Finder(bool);

impl Visit<'_> for Finder {
    fn visit_expr(&mut self, expr: &Expr) {
        self.0 |= match expr {
            Expr::Closure(_) | Expr::Async(_) => return,
            Expr::Await(_) => true,
            Expr::Call(call) => !is_known_function(&call.func),
            Expr::MethodCall(call) => !is_known_method(call),
            // A variable may hold any iterator. With no loop inside, one check beforehand serves every trip.
            Expr::ForLoop(it) => Place::of(&it.expr).is_some() || !tokens::may_contain_loop(&it.body),
            Expr::While(syn::ExprWhile { body, .. }) | Expr::Loop(syn::ExprLoop { body, .. }) => {
                !tokens::may_contain_loop(body)
            }
            _ => false,
        };
        visit::visit_expr(self, expr);
    }

    fn visit_block(&mut self, block: &Block) {
        if !tokens::may_contain_loop(block) {
            visit::visit_block(self, block);
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        match macros::arguments(call).ok().filter(|_| Known::of(call).is_some_and(Known::is_loop)) {
            Some(arguments) => arguments.iter().for_each(|argument| self.visit_expr(argument)),
            None => self.0 = true,
        }
    }

    fn visit_item(&mut self, _: &Item) {}
}

/// `swap`, a constructor, or what a chain or a run of fused loops calls.
fn is_known_function(function: &Expr) -> bool {
    let is_named = |name: &syn::Ident| name == "swap" || crate::syntax::is_capitalised(name);
    let words = tokens::words(function);
    let is_generated = words.iter().any(|it| it == "__private")
        || function.to_token_stream().to_string().trim_start_matches(['(', ' ']).starts_with(":: core");
    is_generated || matches!(bare(function), Expr::Path(it) if is_named(crate::syntax::last_name(&it.path)))
}

fn is_known_method(call: &syn::ExprMethodCall) -> bool {
    let name = &call.method;
    let is_of_chain = Place::of(&call.receiver).is_some_and(|it| chains::is_own_variable(&it.root));
    let is_plain = [Fact::Length, Fact::Iterates].into_iter().any(|fact| std_methods::has(name, fact));
    atomics::is_call(call)
        || chains::is_own_method(name)
        || is_of_chain
        || is_plain
        || std_methods::is_pure(name)
}
