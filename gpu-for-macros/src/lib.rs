//! The macros behind the `gpu-for` crate. They know nothing of devices.
//!
//! A closure or function is lowered (`lower`) to a small tree (`ir`), from which come an access
//! `summary`, and the CUDA text and the CPU's copy (`emit`).

mod emit;
mod expand;
mod ir;
mod lower;
mod managed;
mod summary;
mod syntax;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;

use crate::expand::invocation::Form;
use crate::expand::{chain, derive, function, loops, values, view};
use crate::syntax::runtime_path;

/// `gpu!`, after `$crate`.
#[proc_macro]
pub fn expand_chain(input: TokenStream) -> TokenStream {
    expression(input, chain::expand)
}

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

/// For the runtime, which documents it in `ecosystem::binding`.
#[proc_macro_attribute]
pub fn binding(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let expanded = function::binding::expand(&quote!(crate::exports), arguments.into(), item.into());
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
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

#[allow(missing_docs, reason = "the facade documents it")]
#[proc_macro_derive(GpuView)]
pub fn derive_gpu_view(input: TokenStream) -> TokenStream {
    let derived = syn::parse(input).and_then(|input| view::expand(&runtime_path(), &input));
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
