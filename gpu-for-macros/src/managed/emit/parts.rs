//! The code by which the host borrows a part of an array.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, ExprMethodCall};

use super::own_methods::is_own;
use super::{managed_path, spanning};
use crate::managed::leases::Lease;
use crate::managed::parts::Lent;
use crate::syntax::hygiene::generated;
use crate::syntax::places::Place;
use crate::syntax::runtime_path;

impl Lease {
    /// Ends the borrow, and leaves the array on the device.
    pub fn loosen(&self) -> TokenStream {
        let (lease, array) = (self.name_at(&self.array.place), &self.array.place.expr);
        let (rt, runtime, place) = (managed_path(), runtime_path(), &self.array.place);
        let owners = (1..=place.fields().count()).map(|fields| place.ancestor(fields)).map(|owner| {
            code!(array.span() => ({
                use #rt::resident_levels::*;
                let (__owner, __referent) = (#runtime::link::Slot::NEW, #runtime::link::Slot::NEW);
                #[allow(unreachable_code)]
                if false {
                    #runtime::link::never();
                    __owner.tie_ref(&#owner);
                    __referent.tie_ref((&&__owner).referent());
                }
                (&&__referent).has_deref()
            }))
        });
        // SAFETY: a lease that may be loose is released before any code that could name its array unseen.
        code!(array.span() =>
            let __is_behind_deref = false #(|| #owners)*;
            #[allow(unused_unsafe)]
            let __copy = unsafe { #lease.loosen(__is_behind_deref) };
            #lease = __copy.loose(&#array);
        )
    }

    /// `a.len()` for a loose lease. A `len` of the user's gets the whole array.
    pub fn length_of_lent(&self, call: &ExprMethodCall) -> Expr {
        let place = Place::of(&call.receiver).expect("a lent array is a place");
        let (lease, is_own, at) = (self.name_at(&place), is_own(call), call.receiver.span());
        spanning(
            at,
            call.paren_token.span.close(),
            &code!(at => { if !#is_own { #lease.lend(&.., &.., true); } #call }),
        )
    }
}

/// Has these leases see the index of an element or a range first.
pub fn show_index(element: &mut ExprIndex, second: Option<&Expr>, lenders: &[(&Lease, Lent)]) {
    let place = Place::of(&element.expr).expect("a lent array is a place");
    let (first, at) = (&element.index, element.index.span());
    let all = if lenders.iter().any(|(_, it)| it.exposes) { quote!(()) } else { quote!(..) };
    let second = second.map_or(all, |it| quote!(#it));
    let calls = lenders.iter().map(|(lease, Lent { path, changes, .. })| {
        let (name, path) = (lease.name_at(&place), lease.has_residents.then(|| quote!(&[#(#path),*],)));
        code!(at => #name.lend(#path &__first, &__second, #changes);)
    });
    *element.index = Expr::Verbatim(
        code!(at => match (#first, #second) { (__first, __second) => { #(#calls)* __first } }),
    );
    // That the host only reads is a guess from the names of methods. This has rustc check it.
    if lenders.iter().all(|(_, it)| !it.changes) {
        let (array, at) = (&element.expr, element.expr.span());
        let shared = code!(at => *&#array);
        *element.expr = Expr::Verbatim(quote_spanned!(at=> (#shared)));
    }
}
