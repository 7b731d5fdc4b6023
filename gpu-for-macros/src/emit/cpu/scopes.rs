//! Blocks with items. A path in such a block may name one of them, so it is described to the linker there.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Ident;

use super::{CpuWriter, Description};
use crate::ir::*;

impl CpuWriter<'_> {
    /// The inside of a block: its items, a closure that describes what its code names, and that code.
    pub(super) fn with_items(&self, scope: ScopeId, code: &TokenStream, span: Span) -> TokenStream {
        let Scope { items, slot, last_slot, .. } = &self.unit.scopes[scope];
        let opening = self.open(slot.0..last_slot.0 + 1);
        let is_short = last_slot.0 - slot.0 < Slot::SINGLE;
        let (rt, slot, linker, statements) =
            (self.rt, self.slot(*slot), Description::linker(), &self.scopes[scope]);
        let tie = self.unreached(
            &quote!(let _ = #slot.tie(move |#linker: &mut #rt::link::Linker| { #opening #statements })),
        );
        if is_short {
            return quote!(#(#items)* #tie #code);
        }
        // The closure opens all groups, so it is typed last. It must not see the code's variables.
        let code = quote_spanned!(span=> { #code });
        quote!(#(#items)* if true #code else { #tie #rt::link::never(); })
    }

    /// An expression outside the body, which sees what this scope and those around it import.
    pub(super) fn with_imports(&self, scope: Option<ScopeId>, expr: TokenStream) -> TokenStream {
        let Some(Scope { outer, imports, .. }) = scope.map(|scope| &self.unit.scopes[scope]) else {
            return expr;
        };
        self.with_imports(*outer, quote!({ #imports #expr }))
    }

    /// The twin of a free function that a glob or a `#[gpu_fn]` in the body may supply. A twin is usually
    /// reached by a `use`, which rustc rejects as ambiguous if either of those shadows an outer name.
    pub(super) fn shadowing_twin(&self, site: &CallSite, span: Span) -> Option<TokenStream> {
        let CallStyle::Free(syn::Path { leading_colon: None, segments }) = &site.style else { return None };
        let [syn::PathSegment { ident, arguments }] = Vec::from_iter(segments)[..] else { return None };
        let supplies = |item: &syn::Item| match item {
            syn::Item::Fn(it) => it.sig.ident == *ident && !it.attrs.is_empty(),
            syn::Item::Use(it) => it.tree.to_token_stream().to_string().contains('*'),
            _ => false,
        };
        let scopes = &self.unit.scopes;
        let around = std::iter::successors(self.unit.scope_of(site.slot), |&scope| scopes[scope].outer);
        around
            .flat_map(|scope| &scopes[scope].items)
            .any(supplies)
            .then(|| quote_spanned!(span=> #ident::gpu_fn #arguments))
    }

    /// A block that compiles only if the imports of the scope bring none of these names.
    pub(super) fn check_not_hidden(&self, scope: &Scope, names: &[Ident]) -> TokenStream {
        let (rt, imports) = (self.rt, &scope.imports);
        let checks = names.iter().map(|name| quote_spanned!(name.span()=> (#rt::link::not_hidden)(&#name);));
        let check = quote!({
            #(#[allow(non_upper_case_globals)] const #names: #rt::link::Variable = #rt::link::Variable;)*
            { #imports #(#checks)* }
        });
        self.with_imports(scope.outer, check)
    }
}
