//! Paths whose meaning the linker learns from their types.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::CpuWriter;
use crate::ir::*;
use crate::syntax::hidden;
use crate::syntax::std_types;
use crate::syntax::twins::twin;

impl CpuWriter<'_> {
    /// Tells rustc that a slot is of the type that this pattern matches.
    pub(super) fn tie_shape(&self, shape: &TokenStream, slot: &TokenStream) -> TokenStream {
        self.unreached(&quote!(#[allow(unreachable_patterns)] match #slot.value() { #shape => {} _ => {} }))
    }

    /// Ties the type of each path in these patterns to its part of the matched value, which knows its generics.
    pub(super) fn tie_parts<'a>(
        &self,
        subject: impl FnOnce() -> TokenStream,
        patterns: impl IntoIterator<Item = &'a Pattern>,
    ) -> Option<TokenStream> {
        let (rt, whole, part) = (self.rt, hidden("__whole"), hidden("__part"));
        let tie = |TypedPart { way, shape, slot }: &TypedPart| {
            let slot = self.slot(*slot);
            let shape = self.tie_shape(shape, &slot);
            // The coercion follows any references, as the pattern does.
            quote!(#shape match *#whole.reference() { #way => { #slot.tie_ref(&#part); } _ => {} })
        };
        let ties = self.in_sequence(patterns.into_iter().flat_map(|pattern| &pattern.parts), tie);
        (!ties.is_empty()).then(|| {
            let copy = self.tie_copy(&whole, &subject(), true);
            self.unreached(
                &quote!(#[allow(unreachable_patterns)] { let #whole = #rt::link::Slot::NEW; #copy #ties }),
            )
        })
    }

    /// The twin of an associated item, or `NoTwin` if it has none, like a constant or a variant.
    pub(super) fn twin_if_any(&self, path: &syn::ExprPath, span: Span) -> TokenStream {
        let (rt, found) = (self.rt, self.twin_path(&CallStyle::Associated(path.clone()), None, span));
        if std_types::is_std_function(path) {
            return found;
        }
        let name = twin(&path.path.segments[path.path.segments.len() - 1].ident);
        quote!({
            #[allow(dead_code, non_local_definitions, non_upper_case_globals)]
            trait __Fallback { const #name: #rt::link::items::NoTwin = #rt::link::items::NoTwin; }
            impl<T: ?::core::marker::Sized> __Fallback for T {}
            #found
        })
    }
}
