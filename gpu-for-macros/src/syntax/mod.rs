//! What every pass asks of Rust's syntax.

pub mod std_names;

use proc_macro_crate::FoundCrate;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, Ident, Signature, Type, parse_quote};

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
        _ => expr.to_token_stream().into_iter().next().map_or_else(Span::call_site, |token| token.span()),
    }
}

/// A name that the expansion makes up, and that no name of the user's can meet.
pub fn hidden(name: &str) -> syn::Ident {
    syn::Ident::new(name, Span::mixed_site())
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
