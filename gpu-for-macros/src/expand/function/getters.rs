//! Tells `#[gpu_managed]` what the host's call of a marked method needs of its struct's arrays.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Block, Expr, ReceiverKind, Signature, Stmt};

use crate::syntax::operators::is_comparison;
use crate::syntax::places::Place;
use crate::syntax::twins::host_twin;
use crate::syntax::{asks_size, bare};

/// For an inherent method that takes `&self`. `prefix` is its attributes and visibility.
pub fn twin(
    rt: &TokenStream,
    prefix: &TokenStream,
    signature: &Signature,
    body: &Block,
) -> Option<TokenStream> {
    signature.receiver().filter(|it| matches!(it.kind, ReceiverKind::Reference(_, _, None)))?;
    let name = host_twin(&signature.ident);
    let is_getter = matches!(&body.stmts[..], [Stmt::Expr(value, None)] if uses_no_element(value));
    Some(quote!(#prefix fn #name(&self) -> #rt::managed::Shared<#is_getter> { #rt::managed::Shared }))
}

/// Whether it is arithmetic on variables, fields and the sizes of those.
fn uses_no_element(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) => true,
        Expr::Binary(it) => !is_comparison(&it.op) && uses_no_element(&it.left) && uses_no_element(&it.right),
        Expr::Cast(it) => uses_no_element(&it.expr),
        Expr::Tuple(it) => it.elems.iter().all(uses_no_element),
        Expr::Array(it) => it.elems.iter().all(uses_no_element),
        Expr::MethodCall(call) => asks_size(call) && is_part(&call.receiver),
        other => is_part(other),
    }
}

/// Whether it is a place, and not all of `self`.
fn is_part(expr: &Expr) -> bool {
    Place::of(expr).is_some_and(|place| place.name != "self" || place.fields().count() == 1)
}
