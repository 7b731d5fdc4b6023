//! Makes room for the leases' code in loops, conditions and other expressions.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprBlock, ExprMacro, ExprWhile, Stmt};

use super::{block, block_of, release_together, spanning};
use crate::managed::leases::Lease;
use crate::syntax::hygiene::generated;
use crate::syntax::{bare_mut, first_span};

/// Runs `rewritten` if any of the leases holds an array, and otherwise the code as it was written.
pub fn unless_empty(leases: &[&Lease], rewritten: &Expr, as_written: &Expr) -> Expr {
    let (names, release) = (leases.iter().map(|lease| lease.name()), release_together(leases));
    block(code!(as_written.span() => if #(#names.is_empty())&&* { #release #as_written } else { #rewritten }))
}

/// A loop that is used as a value, and then some statements.
pub fn followed_by(call: &ExprMacro, statements: &[TokenStream]) -> Expr {
    let (start, end) = (call.mac.path.span(), call.mac.delimiter.span().close());
    spanning(start, end, &code!(start => { let __result = #call; #(#statements)* __result }))
}

/// A `while` loop as a `loop`, so that setup code can run before each test of its condition.
pub fn while_with_setup(repeat: &ExprWhile, setup: &[TokenStream]) -> Expr {
    let ExprWhile { attrs, label, while_token, cond, body } = repeat;
    let if_token = quote_spanned!(while_token.span=> if);
    let test = Expr::Verbatim(code!(while_token.span => #if_token #cond #body else { break }));
    let body = block_of(code!(while_token.span => #(#setup)* #test));
    let loop_token = syn::Token![loop](generated(while_token.span));
    Expr::Loop(syn::ExprLoop { attrs: attrs.clone(), label: label.clone(), loop_token, body })
}

/// Puts setup code before a match guard that binds names, and so cannot go in a block.
pub fn chain_with_setup(condition: &Expr, setup: &[TokenStream]) -> Expr {
    Expr::Verbatim(code!(condition.span() => ({ #(#setup)* true }) && #condition))
}

/// Lets `edit` treat an expression as a block, which it becomes if it gains statements.
pub fn as_block(expr: &mut Expr, edit: impl FnOnce(&mut Block)) {
    if let Expr::Block(ExprBlock { label: None, block, .. }) = expr {
        return edit(block);
    }
    let expr = bare_mut(expr);
    let brace_token = syn::token::Brace(generated(first_span(expr)));
    let mut block =
        Block { brace_token, stmts: vec![Stmt::Expr(std::mem::replace(expr, Expr::PLACEHOLDER), None)] };
    edit(&mut block);
    *expr = match &mut block.stmts[..] {
        [Stmt::Expr(only, None)] => std::mem::replace(only, Expr::PLACEHOLDER),
        _ => Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block }),
    };
}
