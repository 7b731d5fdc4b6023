//! Finds the host's statements that may look at an atomic. Any shared reference can, so a mention does not tell.

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, Macro, Stmt};

use super::tokens;
use crate::syntax::macros::{self, Known};
use crate::syntax::places::{Place, PlaceExpr};
use crate::syntax::std_methods::{self, Fact};
use crate::syntax::{atomics, bare, chains};

/// Whether the statement calls code that is not known. A block with a loop in it is left to its own statements.
///
/// `is_followed` says whether a place is a number or an array, or else has its own atomics brought home when it is used.
pub fn may_be_seen_by(statement: &Stmt, is_followed: &dyn Fn(&Place) -> bool) -> bool {
    let mut finder = Finder { is_followed, found: false };
    finder.visit_stmt(statement);
    finder.found
}

struct Finder<'a> {
    is_followed: &'a dyn Fn(&Place) -> bool,
    found: bool,
}

impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.found |= match expr {
            Expr::Closure(_) | Expr::Async(_) => return,
            Expr::Await(_) => true,
            Expr::Call(call) => !is_known_function(call),
            Expr::MethodCall(call) => !is_known_method(call, self.is_followed),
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
            None => self.found = true,
        }
    }

    fn visit_item(&mut self, _: &Item) {}
}

/// A `swap` of two places, a constructor, or what a chain or a run of fused loops calls.
fn is_known_function(call: &syn::ExprCall) -> bool {
    let borrows =
        call.args.iter().all(|it| matches!(bare(it), Expr::Reference(it) if it.mutability.is_some()));
    let is_named = |name: &syn::Ident| name == "swap" && borrows || crate::syntax::is_capitalised(name);
    let (words, text) = (tokens::words(&call.func), call.func.to_token_stream().to_string());
    let is_generated = words.iter().any(|it| it == "__private")
        || text.trim_start_matches(['(', ' ']).starts_with(":: core")
            && !words.iter().any(|it| it == "atomic");
    is_generated || matches!(bare(&call.func), Expr::Path(it) if is_named(crate::syntax::last_name(&it.path)))
}

fn is_known_method(call: &syn::ExprMethodCall, is_followed: &dyn Fn(&Place) -> bool) -> bool {
    let (name, receiver) = (&call.method, PlaceExpr::of(&call.receiver));
    let is_of_chain = receiver.as_ref().is_some_and(|it| chains::is_own_variable(&it.place.root));
    // Any type of the user's may have a method with one of std's names.
    let is_plain = [Fact::Length, Fact::Iterates].into_iter().any(|fact| std_methods::has(name, fact));
    let is_std = (is_plain || std_methods::is_pure(name)) && receiver.is_none_or(|it| is_followed(&it.place));
    atomics::is_call(call) || chains::is_own_method(name) || is_of_chain || is_std
}
