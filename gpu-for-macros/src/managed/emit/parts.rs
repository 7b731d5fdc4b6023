//! The code by which the host borrows a part of an array.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, ExprMethodCall};

use super::own_methods::is_own;
use super::spanning;
use crate::managed::leases::Lease;
use crate::managed::parts::Lent;
use crate::syntax::hygiene::generated;
use crate::syntax::places::Place;

impl Lease {
    /// Ends the borrow, and leaves the array on the device.
    pub fn loosen(&self) -> TokenStream {
        let (lease, array) = (self.name_at(&self.array.place), &self.array.place.expr);
        // SAFETY: a lease that may be loose is released before any code that could name its array unseen.
        code!(array.span() =>
            #[allow(unused_unsafe)]
            let __copy = unsafe { #lease.loosen() };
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
