//! Questions about Rust's syntax that more than one pass asks. Each is answered from the tokens alone.

pub mod atomics;
pub mod chains;
pub mod foreign;
pub mod format;
pub mod groups;
pub mod hygiene;
pub mod macros;
pub mod operators;
pub mod patterns;
pub mod places;
pub mod scopes;
pub mod std_methods;
pub mod std_traits;
pub mod std_types;
pub mod twins;

use proc_macro_crate::FoundCrate;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, FnArg, Ident, Signature, Type, parse_quote};

pub use self::hygiene::hidden;
use self::std_methods::Fact;

/// Looks through parentheses, and through the invisible ones around a macro's argument.
pub fn bare(mut expr: &syn::Expr) -> &syn::Expr {
    loop {
        match expr {
            syn::Expr::Paren(inner) => expr = &inner.expr,
            syn::Expr::Group(inner) => expr = &inner.expr,
            _ => return expr,
        }
    }
}

/// As [`bare`], for changing what is inside.
pub fn bare_mut(expr: &mut syn::Expr) -> &mut syn::Expr {
    match expr {
        syn::Expr::Paren(inner) => bare_mut(&mut inner.expr),
        syn::Expr::Group(inner) => bare_mut(&mut inner.expr),
        _ => expr,
    }
}

/// Whether evaluating `expr` changes nothing. `is_trusted` says that of each method in it.
pub fn is_pure(expr: &syn::Expr, is_trusted: fn(&syn::ExprMethodCall) -> bool) -> bool {
    let is_pure = |part: &syn::Expr| is_pure(part, is_trusted);
    match bare(expr) {
        syn::Expr::Path(_) | syn::Expr::Lit(_) => true,
        syn::Expr::Field(syn::ExprField { base: inner, .. })
        | syn::Expr::Cast(syn::ExprCast { expr: inner, .. })
        | syn::Expr::Unary(syn::ExprUnary { expr: inner, .. }) => is_pure(inner),
        syn::Expr::Index(it) => is_pure(&it.expr) && is_pure(&it.index),
        syn::Expr::Array(syn::ExprArray { elems, .. }) | syn::Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().all(is_pure)
        }
        syn::Expr::Binary(it) => !operators::is_assigning(&it.op) && is_pure(&it.left) && is_pure(&it.right),
        syn::Expr::MethodCall(it) => is_trusted(it) && is_pure(&it.receiver) && it.args.iter().all(is_pure),
        _ => false,
    }
}

/// Whether a range's bound is a literal, a place with no index or the length of one, and so cannot fail.
pub fn is_plain_bound(bound: &syn::Expr) -> bool {
    match bare(bound) {
        syn::Expr::Lit(_) => true,
        syn::Expr::Cast(cast) => is_plain_bound(&cast.expr),
        syn::Expr::MethodCall(call) => asks_length(call) && places::Place::of(&call.receiver).is_some(),
        other => places::Place::of(other).is_some(),
    }
}

/// Whether a call is spelt as an array's own `len` or `is_empty` is.
pub fn asks_length(call: &syn::ExprMethodCall) -> bool {
    call.args.is_empty()
        && call.turbofish.is_none()
        && (std_methods::has(&call.method, Fact::Length)
            || call.method == chains::COUNT
            || call.method == chains::ROWS)
}

/// The outer attributes of a statement or an expression, wherever `syn` keeps them for its kind.
pub fn leading_attributes(code: &impl ToTokens) -> Vec<Attribute> {
    let leading = |input: ParseStream<'_>| {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    leading.parse2(code.to_token_stream()).unwrap_or_default()
}

/// The span of the first token, which is where Rust reports most panics.
pub fn first_span(expr: &syn::Expr) -> Span {
    match expr {
        syn::Expr::Assign(syn::ExprAssign { left: first, .. })
        | syn::Expr::Binary(syn::ExprBinary { left: first, .. })
        | syn::Expr::Call(syn::ExprCall { func: first, .. })
        | syn::Expr::Cast(syn::ExprCast { expr: first, .. })
        | syn::Expr::Field(syn::ExprField { base: first, .. })
        | syn::Expr::Group(syn::ExprGroup { expr: first, .. })
        | syn::Expr::Index(syn::ExprIndex { expr: first, .. })
        | syn::Expr::MethodCall(syn::ExprMethodCall { receiver: first, .. }) => first_span(first),
        // These can be long, and the last arm spells all of it.
        syn::Expr::If(it) if it.attrs.is_empty() => it.if_token.span,
        syn::Expr::Match(it) if it.attrs.is_empty() => it.match_token.span,
        syn::Expr::Block(it) if it.attrs.is_empty() && it.label.is_none() => it.block.brace_token.span.join(),
        _ => expr.to_token_stream().into_iter().next().map_or_else(Span::call_site, |token| token.span()),
    }
}

/// `Vec3`, `Some` or `MAX`, and not `vec3`.
pub fn is_capitalised(name: &syn::Ident) -> bool {
    name.to_string().trim_start_matches("r#").trim_start_matches('_').starts_with(char::is_uppercase)
}

/// `MAX`, and not `Max`.
pub fn is_all_capitals(name: &syn::Ident) -> bool {
    is_capitalised(name) && !name.to_string().contains(char::is_lowercase)
}

pub fn last_name(path: &syn::Path) -> &syn::Ident {
    &path.segments.last().expect("a path has a segment").ident
}

/// The `range` of `range.rev()`.
pub fn reversed(expr: &syn::Expr) -> Option<&syn::Expr> {
    match bare(expr) {
        syn::Expr::MethodCall(call) if call.method == "rev" && call.args.is_empty() => {
            Some(bare(&call.receiver))
        }
        _ => None,
    }
}

/// What is under any number of `.rev()`s, and so has the same values.
pub fn unreversed(expr: &syn::Expr) -> &syn::Expr {
    reversed(expr).map_or(bare(expr), unreversed)
}

/// The facade, under the name that the user's manifest gives it. An attribute has no `$crate`.
pub fn facade_path() -> TokenStream {
    let name = match proc_macro_crate::crate_name("gpu-for") {
        Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
        Ok(FoundCrate::Itself) | Err(_) => format_ident!("gpu_for"),
    };
    quote!(::#name)
}

pub fn runtime_path() -> TokenStream {
    let facade = facade_path();
    quote!(#facade::__private)
}

/// The parameters, with a receiver spelled as `self: Type`.
pub fn typed_parameters(signature: &Signature) -> Vec<syn::PatType> {
    let typed = |input: &FnArg| match input {
        FnArg::Typed(typed) => typed.clone(),
        FnArg::Receiver(syn::Receiver { mutability, self_token, kind, .. }) => {
            let ty: Type = match kind {
                syn::ReceiverKind::Reference(_, lifetime, mutable) => {
                    parse_quote!(&#lifetime #mutable Self)
                }
                syn::ReceiverKind::Typed(_, ty) => (**ty).clone(),
                _ => parse_quote!(Self),
            };
            let ident = Ident::new("self", self_token.span);
            let name = syn::PatIdent {
                attrs: Vec::new(),
                by_ref: None,
                mutability: *mutability,
                ident,
                subpat: None,
            };
            syn::PatType {
                attrs: Vec::new(),
                pat: Box::new(syn::Pat::Ident(name)),
                colon_token: parse_quote!(:),
                ty: Box::new(ty),
            }
        }
    };
    signature.inputs.iter().map(typed).collect()
}

/// Whether a call asks only for the length or the shape of an array, if that is what its receiver is.
pub fn asks_size(call: &syn::ExprMethodCall) -> bool {
    let is_bare = call.args.is_empty() && call.turbofish.is_none();
    asks_length(call) || is_bare && std_methods::has(&call.method, std_methods::Fact::Shape)
}
