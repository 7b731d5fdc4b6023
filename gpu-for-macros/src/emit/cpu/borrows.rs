//! The borrows by which a launch takes its captures.

use std::collections::BTreeSet;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;

use super::{CpuWriter, view_name};
use crate::ir::*;
use crate::syntax::atomics;
use crate::syntax::first_span;
use crate::syntax::places::Place;
use crate::syntax::twins::receiver_twin;

/// The variables that a body has for a capture whose methods decide how it is borrowed: the place, and that decision.
pub(super) fn received_names(capture: CaptureId) -> [Ident; 2] {
    ["place", "borrow"].map(|stem| format_ident!("__{stem}{capture}", span = Span::mixed_site()))
}

/// What to index by `Whole` for a place that a loop writes. Unless `as_whole`, a struct that derefs to an array
/// counts as that array. It needs [`destination_methods`] in scope.
pub fn destination(place: &TokenStream, as_whole: bool, span: Span) -> TokenStream {
    let how = Ident::new(if as_whole { "whole" } else { "indexed" }, span);
    quote_spanned!(span=> (*(&&&(#place).gpu_for_destination()).#how()))
}

/// An import that hides no name.
pub fn destination_methods(rt: &TokenStream) -> TokenStream {
    quote!(use #rt::capture::destination_methods::*;)
}

impl CpuWriter<'_> {
    /// Whether a capture must be borrowed before those inside it, and give way to them.
    pub fn is_borrowed_first(&self, whole: CaptureId) -> bool {
        let is_written = self.unit.captures[whole].role != Role::Read;
        self.unit.parts_of(whole).any(|(_, part)| is_written || part.role != Role::Read)
    }

    /// The borrow of one capture. `place` is the capture's own, or what `#[gpu_managed]` put in its stead.
    pub fn borrow(&self, id: CaptureId, place: &syn::Expr) -> TokenStream {
        let capture = &self.unit.captures[id];
        let (rt, span) = (self.rt, first_span(&capture.place));
        let [a, b] = ["__a", "__b"].map(|name| Ident::new(name, Span::mixed_site().located_at(span)));
        // SAFETY of the calls that are wrapped so: the result goes straight to the launch, whose summary has the parts.
        let unsafely = |call: TokenStream| quote!(unsafe { #call });
        let around = |function: TokenStream, place: TokenStream| {
            let call = unsafely(quote_spanned!(span=> (#rt::capture::#function)(#a)));
            quote_spanned!(span=> match (#place,) { (#a,) => #call })
        };
        let shared = || match self.is_borrowed_first(id) {
            true => around(quote!(around), quote_spanned!(span=> &#place)),
            false => quote_spanned!(span=> &#place),
        };
        match capture.role {
            Role::Read if let Some(scope) = capture.scope => {
                // `#[gpu_managed]` replaced the place, taking its name for a variable's. No import may hide that.
                let root = || [Place::of(&capture.place).expect("a capture is a place").root];
                let is_replaced = !std::ptr::eq(place, &capture.place);
                let check =
                    is_replaced.then(|| self.check_not_hidden(&self.unit.scopes[scope], &root())).into_iter();
                let reference = self.with_imports(Some(scope), quote_spanned!(span=> #(#check;)* &#place));
                quote_spanned!(span=> (#rt::launch::read)(#reference))
            }
            Role::Read if capture.flattened => {
                quote_spanned!(span=> (#rt::launch::read)(&(#rt::chain::items)(&#place)))
            }
            Role::Read if capture.called => {
                quote_spanned!(span=> (#rt::launch::read)((#rt::link::items::called)(&#place)))
            }
            Role::Read if !capture.methods.is_empty() => {
                // As a method, each step raises no error of its own if the one before has raised one.
                let [receiver, place] = [self.receiver(capture, place), shared()];
                let call = unsafely(quote_spanned!(span=> (#a).of(#b).capture()));
                quote_spanned!(span=> match (#receiver, #place) { (#a, #b) => #call })
            }
            Role::Read => {
                let reference = shared();
                quote_spanned!(span=> (#rt::launch::read)(#reference))
            }
            Role::WrittenArray => {
                // The first argument's borrow ends before the second's starts.
                let length = quote!({
                    use #rt::cpu::length_levels::*;
                    (&&&&#rt::cpu::Container(&#place)).length()
                });
                let place = destination(&quote!(#place), self.unit.is_used_whole(id), span);
                // The slot learns which index type the place takes, since a user's `Index` may ask for its own.
                let slot = Ident::new("__whole_index", span);
                let tie = self.unreached(&quote_spanned!(span=> let _ = &#place[#slot.value()]));
                let whole = quote_spanned!(span=> { let #slot = #rt::link::Slot::NEW; #tie (#slot).whole() });
                let mut array = quote_spanned!(span=> &mut #place[#whole]);
                if capture.flattened {
                    array = quote_spanned!(span=> &mut (#rt::chain::items_mut)(#array));
                } else if self.is_borrowed_first(id) {
                    array = around(quote!(around_mut), array);
                }
                quote_spanned!(span=> (#rt::launch::write)(#length, #array))
            }
            Role::Accumulator => quote_spanned!(span=> (#rt::launch::accumulator)(&mut #place)),
        }
    }

    /// Borrows a place as each of its methods would. Only a struct with arrays can be taken mutably, so a value has a
    /// stand-in for any method. That of a slice comes after all marked ones, and leaves the error to the call.
    fn receiver(&self, capture: &Capture, place: &syn::Expr) -> TokenStream {
        let rt = self.rt;
        let mut seen = BTreeSet::new();
        let names = Vec::from_iter(
            capture.methods.iter().map(receiver_twin).filter(|it| seen.insert(it.to_string())),
        );
        let shared =
            quote!(#rt::capture::Receiving<#rt::link::ReadsSelf> { #rt::capture::Receiving::SHARED });
        let calls = names
            .iter()
            .map(|name| quote_spanned!(name.span()=> (#rt::capture::receiving)(|| (#place).#name())));
        let all = calls.reduce(|all, call| quote!(#all.and(#call)));
        let of_atomics = capture.methods.iter().any(atomics::is_method).then(|| {
            quote! {
                #[allow(dead_code, non_snake_case, clippy::needless_arbitrary_self_type)]
                trait __OfAtomics { #(fn #names(self: &Self) -> #shared)* }
                impl<T> __OfAtomics for T where #rt::capture::WithoutGpuFn<T>: #rt::capture::IsAtomic {}
            }
        });
        // With the receivers' types spelt out, rustc does not advise users to implement these traits.
        quote!({
            #[allow(unused_imports)]
            use #rt::library::twins::*;
            #[allow(dead_code, non_snake_case, clippy::needless_arbitrary_self_type)]
            trait __OfValues: Sized { #(fn #names(self: Self) -> #shared)* }
            impl<T> __OfValues for T where #rt::capture::WithoutGpuFn<T>: #rt::capture::IsValue {}
            #[allow(dead_code, non_snake_case, clippy::needless_arbitrary_self_type)]
            trait __OfSlices { #(fn #names(self: &mut Self) -> #shared)* }
            impl<T> __OfSlices for [T] {}
            impl __OfSlices for str {}
            #of_atomics
            #all
        })
    }

    /// A reference to a capture that the loop does not visibly write. It borrows the views of those that overlap it.
    pub(super) fn reference(&self, id: CaptureId, span: Span) -> TokenStream {
        let (capture, view) = (&self.unit.captures[id], view_name(id));
        let writer = |id: CaptureId| match &self.unit.captures[id] {
            Capture { role: Role::WrittenArray, .. } => Some(view_name(id)),
            Capture { methods, .. } if !methods.is_empty() => Some(received_names(id)[0].clone()),
            _ => None,
        };
        let parts =
            self.unit.parts_of(id).filter(|(_, it)| it.role == Role::WrittenArray).map(|(part, _)| part);
        let others = capture.within.iter().map(|it| it.whole).chain(parts).filter_map(writer);
        let own = match &received_names(id)[0] {
            place if !capture.methods.is_empty() => quote_spanned!(span=> (#place)),
            _ => quote_spanned!(span=> (#view).get()),
        };
        others.fold(own, |own, other| quote_spanned!(span=> #own.gpu_for_beside(&*#other)))
    }
}
