//! The macros behind the `gpu-for` crate. They know nothing of devices.
//!
//! A closure or function is lowered (`lower`) to a small `tree`, from which come an access
//! `summary`, the CUDA text (`cuda`) and the CPU's copy (`host`).

mod cuda;
mod derive;
mod function;
mod host;
mod invocation;
mod loops;
mod lower;
mod managed;
mod race;
#[cfg(test)]
mod snapshots;
mod std_names;
mod summary;
mod tree;
mod values;
mod walk;

use proc_macro::TokenStream;
use proc_macro_crate::FoundCrate;
use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote};

use crate::invocation::Form;

/// `gpu_for!`, after `$crate`.
#[proc_macro]
pub fn expand_for(input: TokenStream) -> TokenStream {
    expression(input, |rt, tokens| loops::expand(rt, Form::For, tokens))
}

/// `gpu_reduce!`, after `$crate`.
#[proc_macro]
pub fn expand_reduce(input: TokenStream) -> TokenStream {
    expression(input, |rt, tokens| loops::expand(rt, Form::Reduce, tokens))
}

/// `gpu_scan!`, after `$crate`.
#[proc_macro]
pub fn expand_scan(input: TokenStream) -> TokenStream {
    expression(input, |rt, tokens| loops::expand(rt, Form::Scan, tokens))
}

/// `gpu_closure!`, after `$crate`.
#[proc_macro]
pub fn expand_closure(input: TokenStream) -> TokenStream {
    expression(input, values::closure)
}

/// `gpu_fn_ptr!`, after `$crate`.
#[proc_macro]
pub fn expand_fn_ptr(input: TokenStream) -> TokenStream {
    expression(input, values::pointer)
}

#[allow(missing_docs, reason = "the facade documents it")]
#[proc_macro_attribute]
pub fn gpu_fn(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item, |item| function::expand(&runtime_path(), arguments.into(), item))
}

#[allow(missing_docs, reason = "the facade documents it")]
#[proc_macro_attribute]
pub fn gpu_managed(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item, |item| managed::expand(arguments.into(), item))
}

#[allow(missing_docs, reason = "the facade documents it")]
#[proc_macro_derive(GpuType)]
pub fn derive_gpu_type(input: TokenStream) -> TokenStream {
    let derived = syn::parse(input).and_then(|input| derive::expand(&runtime_path(), &input));
    derived.unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expression(
    input: TokenStream,
    expand: impl FnOnce(&Tokens, Tokens) -> syn::Result<Tokens>,
) -> TokenStream {
    let mut tokens = Tokens::from(input).into_iter();
    let facade = tokens.next();
    let expanded =
        expand(&quote!(#facade::__private), tokens.collect()).map_err(syn::Error::into_compile_error);
    expanded.unwrap_or_else(|errors| quote!({ #errors })).into()
}

/// Keeps the item beside an error, so that its users raise none of their own.
fn attribute(item: TokenStream, expand: impl FnOnce(Tokens) -> syn::Result<Tokens>) -> TokenStream {
    let item = Tokens::from(item);
    expand(item.clone()).unwrap_or_else(|error| Tokens::from_iter([error.into_compile_error(), item])).into()
}

/// The facade, under the name that the user's manifest gives it. An attribute has no `$crate`.
fn facade_path() -> Tokens {
    let name = match proc_macro_crate::crate_name("gpu-for") {
        Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
        Ok(FoundCrate::Itself) | Err(_) => format_ident!("gpu_for"),
    };
    quote!(::#name)
}

fn runtime_path() -> Tokens {
    let facade = facade_path();
    quote!(#facade::__private)
}
