//! Calls, each of which goes to its function's twin.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::{CpuWriter, received_names};
use crate::ir::*;
use crate::syntax::std_methods::{self, Fact};
use crate::syntax::twins::{called_twin, inherent_twins, name_key};
use crate::syntax::{foreign, hidden, std_traits, std_types};

impl CpuWriter<'_> {
    pub(super) fn call(&self, site: &CallSite, arguments: &[Expr], span: Span) -> TokenStream {
        let (how, call) = match &site.style {
            CallStyle::Method { turbofish, on_capture } => {
                let rest = Vec::from_iter(arguments[1..].iter().map(|argument| self.expr(argument)));
                let call = |name: &syn::Ident| {
                    let call = |receiver| quote_spanned!(span=> #receiver.#name #turbofish(#(#rest),*));
                    self.measure(&arguments[0], call).unwrap_or_else(|| call(self.atom(&arguments[0])))
                };
                let call = self.with_result_of(site, || call(&site.name), call(&called_twin(&site.name)));
                if let Some(capture) = self.unit.received(site, &arguments[0]) {
                    let [_, borrow] = received_names(capture);
                    let tied = self.through(site.slot, "called_on", &quote!(#borrow, #call), span);
                    return quote_spanned!(span=> (#tied,).0);
                }
                (if *on_capture { "called_on_capture" } else { "called" }, call)
            }
            style => {
                // std's functions take generic parameters, for which Rust does not reborrow a `&mut`.
                let is_std = std_methods::has(&site.name, Fact::Free);
                let direct = self.shadowing_twin(site, span).filter(|_| !is_std);
                let callee = direct.unwrap_or_else(|| self.twin_path(style, Some(arguments.len()), span));
                let all = arguments.iter().map(|it| if is_std { self.expr(it) } else { self.argument(it) });
                let all = quote!(#(#all),*);
                let call = quote_spanned!(span=> #callee(#all));
                match style {
                    CallStyle::Associated(path) => {
                        ("called", self.with_result_of(site, || quote_spanned!(span=> #path(#all)), call))
                    }
                    _ => ("called", call),
                }
            }
        };
        // The tuple keeps rustc from inferring the slot from the expected type, before any coercion.
        let tied = self.through(site.slot, how, &call, span);
        quote_spanned!(span=> (#tied,).0)
    }

    /// Adds the call as it is `spelt`, which never runs. Where one twin stands for several functions, its result tells which.
    fn with_result_of(
        &self,
        site: &CallSite,
        spelt: impl FnOnce() -> TokenStream,
        call: TokenStream,
    ) -> TokenStream {
        if !foreign::is_also_spelt(&site.name.to_string()) {
            return call;
        }
        let (rt, result) = (self.rt, hidden("__result"));
        let tie = self.tie_copy(&result, &spelt(), false);
        // A twin needs no import, so it would beat an unmarked trait of the user's. Here the two are ambiguous.
        let check = (!foreign::OVERLOADED.iter().any(|name| site.name == name))
            .then(|| quote!({ #[allow(unused_imports)] use #rt::library::traits::foreign::*; #tie }));
        let seeded = (matches!(site.style, CallStyle::Associated(_))
            && foreign::SEEDING.iter().any(|it| site.name == it))
        .then(|| quote_spanned!(site.name.span()=> (#result).lives_on_device();));
        quote!(({ let #result = #rt::link::Slot::NEW; #tie #check #seeded #result }).result_of(#call))
    }

    /// The twin of a function that is named by a path.
    pub fn twin_path(&self, style: &CallStyle, arity: Option<usize>, span: Span) -> TokenStream {
        match style {
            CallStyle::Method { .. } | CallStyle::Item { .. } => unreachable!("no path leads to its twin"),
            CallStyle::Associated(path) => self.associated_twin(path.clone(), span),
            CallStyle::Free(path) => self.free_twin(path.clone(), arity, span),
        }
    }

    fn associated_twin(&self, mut path: syn::ExprPath, span: Span) -> TokenStream {
        let (rt, last) = (self.rt, path.path.segments.pop().expect("a path has a segment"));
        let (name, generics) = (called_twin(&last.ident), &last.arguments);
        // An inherent method beats a user's trait method of its name, so its twin must too.
        if let Some(number) = std_types::primitive_owner(&path)
            && let Some(twins) = inherent_twins(&number, &last.ident)
        {
            return quote_spanned!(span=> (<#number as #rt::library::traits::#twins>::#name #generics));
        }
        // Only a trait that is marked has its twins. The others' are in traits of their own.
        let mut unmarked = std_traits::WITH_TWINS.iter().chain(foreign::WITH_TWINS);
        let owner = path.path.segments.last().filter(|it| unmarked.any(|name| it.ident == name));
        match (path.qself.as_ref().map(|qself| &qself.ty), owner) {
            (Some(ty), Some(owner)) => {
                quote_spanned!(span=> (<#ty as #rt::library::traits::#owner>::#name #generics))
            }
            (None, Some(owner)) => quote_spanned!(span=> (#rt::library::traits::#owner::#name #generics)),
            (_, None) => {
                path.path.segments.push(syn::PathSegment { ident: name, ..last });
                path.into_token_stream()
            }
        }
    }

    fn free_twin(&self, mut path: syn::Path, arity: Option<usize>, span: Span) -> TokenStream {
        let (rt, last) = (self.rt, path.segments.last_mut().expect("a path has a segment"));
        let (key, generics) = (name_key(&last.ident), std::mem::take(&mut last.arguments));
        let unmarked =
            arity.map_or(format_ident!("Pointer"), |arity| format_ident!("Arity{}", arity.min(12)));
        // A lone name may be a variable, which `use` refuses. This function shadows that, but not the struct.
        let stand_in = path.get_ident().is_some().then(|| {
            let name = &mut path.segments[0].ident;
            name.set_span(Span::mixed_site().located_at(name.span()));
            quote!(#[allow(dead_code, non_snake_case)] fn #name() {})
        });
        // `#[gpu_fn]` gives a struct the function's name. With no such struct, the glob supplies the runtime's
        // type for that name. That has a twin of its own, or else the trait's.
        let fallback = quote_spanned! {span=>
            #[allow(dead_code, non_camel_case_types, unreachable_pub)]
            mod __named { pub type callee = #rt::link::Named<#key>; }
            use __named::*;
            use #rt::link::unmarked::#unmarked as _;
        };
        quote_spanned!(span=> ({ #stand_in use #path as callee; #fallback callee::gpu_fn #generics }))
    }
}
