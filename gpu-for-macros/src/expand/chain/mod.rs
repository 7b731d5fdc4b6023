//! `gpu!`: an iterator chain, rewritten as loops over the positions of its items.
//!
//! The expansion is plain Rust around `gpu_for!`, `gpu_reduce!` and `gpu_scan!`, so a chain has no engine of its
//! own. `parse` reads it as a [`Stream`](stream::Stream), which gives the code for the item at any position.
//! `ends` wraps that code in the loop that the chain's last method needs.

mod array;
mod closures;
mod code;
mod ends;
mod gather;
mod inspection;
mod item;
mod lengths;
mod packing;
mod parse;
mod search;
pub mod single;
mod sort;
mod stream;
mod substitute;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprMethodCall, Token, parse_quote_spanned};

use self::code::Host;
use crate::lower;
use crate::syntax::groups::Parenthesise;
use crate::syntax::macros::Known;
use crate::syntax::{bare, bare_mut, first_span};

const USAGE: &str = "write `gpu!(chain)`, with a chain such as `a.iter_mut().zip(&b).for_each(|(a, b)| *a += b)` or `(0..n).map(f).sum()`, or a sort such as `gpu!(a.sort())`";

/// `gpu!(expression)`
pub fn expand(rt: &TokenStream, tokens: TokenStream) -> syn::Result<TokenStream> {
    lower::check_nesting(&tokens)?;
    let argument = |input: ParseStream<'_>| {
        if input.is_empty() {
            return Err(input.error(USAGE));
        } else if input.peek(Token![let]) || input.peek(Token![for]) {
            return Err(input.error("`gpu!` takes an expression: write `let x = gpu!(chain);`, or `gpu_for!(chain, |item| ..)` for a `for`"));
        }
        let expr: Expr = input.parse()?;
        let is_statement = input.parse::<Option<Token![;]>>()?.is_some();
        input.parse::<Option<Token![,]>>().map(|_| (expr, is_statement))
    };
    let (mut expr, is_statement) = argument.parse2(tokens)?;
    Parenthesise.visit_expr_mut(&mut expr);
    if !rewrite(rt, &mut expr)? {
        return Err(syn::Error::new_spanned(expr, USAGE));
    }
    Ok(if is_statement { quote::quote!({ #expr; }) } else { expr.into_token_stream() })
}

/// `gpu_for!(chain, body)`. It is `None` if the first argument may be a range.
pub fn expand_loop(rt: &TokenStream, tokens: TokenStream) -> Option<syn::Result<TokenStream>> {
    Some(loops(rt, &as_for_each(tokens)?).map(ToTokens::into_token_stream))
}

/// The last call of the chain that is all of a macro's argument, if it is one.
pub fn end_of(mac: &syn::Macro) -> Option<ExprMethodCall> {
    match Known::of(mac)? {
        Known::GpuFor => as_for_each(mac.tokens.clone()),
        Known::Gpu => {
            lower::check_nesting(&mac.tokens).ok()?;
            let mut expr: Expr = mac.parse_body().ok()?;
            Parenthesise.visit_expr_mut(&mut expr);
            if let Expr::MethodCall(call) = bare(&expr) { Some(call.clone()) } else { None }
        }
        _ => None,
    }
}

fn as_for_each(tokens: TokenStream) -> Option<ExprMethodCall> {
    lower::check_nesting(&tokens).ok()?;
    let mut arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens).ok()?;
    arguments.iter_mut().for_each(|argument| Parenthesise.visit_expr_mut(argument));
    let [items, body] = Vec::from_iter(&arguments)[..] else { return None };
    parse::is_more_than_a_range(items)
        .then(|| parse_quote_spanned!(first_span(items)=> (#items).into_iter().for_each(#body)))
}

/// Puts loops in place of the chains whose values make up the expression, and says whether there are any.
fn rewrite(rt: &TokenStream, expr: &mut Expr) -> syn::Result<bool> {
    match bare_mut(expr) {
        Expr::MethodCall(call) if let Some(name) = sort::name_of(call) => {
            *expr = sort::as_loop(rt, call, &name)?;
            Ok(true)
        }
        Expr::MethodCall(call) if parse::continues_chain(call) => {
            Err(syn::Error::new_spanned(&call.method, ends::NO_END))
        }
        Expr::MethodCall(call) => {
            if !parse::is_chain(&call.receiver) {
                // A range in a variable starts a chain only if nothing before it is one.
                let found = rewrite(rt, &mut call.receiver)?;
                if found || !ends::is_end(call) {
                    return Ok(found);
                }
            }
            *expr = loops(rt, call)?;
            Ok(true)
        }
        Expr::Binary(it) => Ok(rewrite(rt, &mut it.left)? | rewrite(rt, &mut it.right)?),
        Expr::Assign(syn::ExprAssign { right: inner, .. })
        | Expr::Cast(syn::ExprCast { expr: inner, .. })
        | Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Index(syn::ExprIndex { expr: inner, .. })
        | Expr::Reference(syn::ExprReference { expr: inner, .. })
        | Expr::Try(syn::ExprTry { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => rewrite(rt, inner),
        _ => Ok(false),
    }
}

/// The loops of the chain that this call ends.
fn loops(rt: &TokenStream, end: &ExprMethodCall) -> syn::Result<Expr> {
    let mut host = Host::new(rt, end.method.span());
    let stream = parse::stream(&mut host, bare(&end.receiver))?;
    let value = ends::value(&mut host, stream, end)?;
    syn::parse2(host.finish(&value))
}
