//! Finds the key in a comparison such as `|a, b| b.mass.total_cmp(&a.mass)`, by which a radix sort can go.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{ExprClosure, Ident, Pat};

use crate::ir::{CallId, Closure, Expr, Kind, Unit};
use crate::syntax::bare;
use crate::syntax::hygiene::{same_name, spelling};
use crate::syntax::patterns::bound_names;

/// A comparison of the same function of each element. The linker must confirm that its calls are std's.
pub struct ComparedKey<'a> {
    /// The comparison itself, and then those that unwrap or reverse its result.
    pub calls: Vec<CallId>,
    /// Its left operand.
    pub key: &'a Expr,
    pub is_descending: bool,
    /// Whether it panics for a NaN, and has one zero.
    pub is_partial: bool,
}

impl<'a> ComparedKey<'a> {
    pub fn of(unit: &Unit, written: &ExprClosure, lowered: &'a Closure) -> Option<Self> {
        let (mut calls, mut expr, mut syntax) = (Vec::new(), &lowered.body, bare(&written.body));
        let (mut is_descending, mut is_partial) = (false, false);
        loop {
            if let (Kind::Block { block, .. }, syn::Expr::Block(written)) = (&expr.kind, syntax) {
                let [syn::Stmt::Expr(tail, None)] = &written.block.stmts[..] else { return None };
                (expr, syntax) = (block.tail.as_deref()?, bare(tail));
                continue;
            }
            let Kind::Call(call, operands) = &expr.kind else { return None };
            let written_operands = match syntax {
                syn::Expr::MethodCall(it) => Vec::from_iter([&*it.receiver].into_iter().chain(&it.args)),
                syn::Expr::Call(it) => Vec::from_iter(&it.args),
                _ => return None,
            };
            calls.insert(0, *call);
            match (&*spelling(&unit.calls[*call].name), &written_operands[..], is_partial) {
                ("reverse", [_], false) => is_descending = !is_descending,
                ("unwrap", [_], false) | ("expect", [_, syn::Expr::Lit(_)], false) => is_partial = true,
                ("cmp" | "total_cmp", [left, right], false) | ("partial_cmp", [left, right], true) => {
                    is_descending ^= starts_with_second(written, [left, right])?;
                    return Some(Self { calls, key: operands.first()?, is_descending, is_partial });
                }
                _ => return None,
            }
            (expr, syntax) = (operands.first()?, bare(written_operands[0]));
        }
    }
}

/// Whether the left operand is made from the second parameter. It is `None` unless the right one is the same code with
/// the other parameter.
fn starts_with_second(closure: &ExprClosure, operands: [&syn::Expr; 2]) -> Option<bool> {
    let [a, b] = [0, 1]
        .map(|k| if let Pat::Type(typed) = &closure.inputs[k] { &*typed.pat } else { &closure.inputs[k] });
    let [left, right] = operands.map(|it| referent(it).to_token_stream());
    [(a, b), (b, a)]
        .into_iter()
        .position(|(from, to)| {
            let renaming = Renaming { from: bound_names(from), to: bound_names(to) };
            renaming.turns(from.to_token_stream(), to.to_token_stream())
                && renaming.turns(left.clone(), right.clone())
        })
        .map(|position| position == 1)
}

fn referent(expr: &syn::Expr) -> &syn::Expr {
    match bare(expr) {
        syn::Expr::Reference(syn::ExprReference { expr, .. })
        | syn::Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => referent(expr),
        other => other,
    }
}

struct Renaming<'a> {
    from: Vec<&'a Ident>,
    to: Vec<&'a Ident>,
}

impl Renaming<'_> {
    /// Whether it makes one text of the other. Blocks, closures and macros could give the names other meanings.
    fn turns(&self, given: TokenStream, wanted: TokenStream) -> bool {
        let (given, wanted) = (Vec::from_iter(given), Vec::from_iter(wanted));
        let is_mark = |k: usize, marks: &str| matches!(given.get(k), Some(TokenTree::Punct(it)) if marks.contains(it.as_char()));
        let is_member = |k: usize| {
            is_mark(k + 1, ":")
                || is_mark(k.wrapping_sub(1), ".:")
                    && !(is_mark(k.wrapping_sub(1), ".") && is_mark(k.wrapping_sub(2), "."))
        };
        given.len() == wanted.len()
            && given.iter().zip(&wanted).enumerate().all(|(k, pair)| match pair {
                (TokenTree::Ident(_), _) if is_mark(k + 1, "!") => false,
                (TokenTree::Ident(a), TokenTree::Ident(b)) if is_member(k) => a == b,
                (TokenTree::Ident(a), TokenTree::Ident(b)) => {
                    match self.from.iter().position(|it| same_name(it, a)) {
                        Some(name) => self.to.get(name).is_some_and(|it| same_name(it, b)),
                        None => same_name(a, b) && !self.to.iter().any(|it| same_name(it, a)),
                    }
                }
                (TokenTree::Group(a), TokenTree::Group(b)) => {
                    a.delimiter() == b.delimiter()
                        && a.delimiter() != Delimiter::Brace
                        && self.turns(a.stream(), b.stream())
                }
                (a, b) => a.to_string() == b.to_string() && !is_mark(k, "|?"),
            })
    }
}
