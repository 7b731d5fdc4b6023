//! The code for the arrays inside a struct, and for nested arrays.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex};

use super::shortcuts::checked_call;
use super::{managed_path, operand};
use crate::expand::invocation::CapturedPlace;
use crate::managed::leases::Lease;
use crate::managed::residents::{Touch, Touched, path};
use crate::syntax::hygiene::generated;
use crate::syntax::places::Place;
use crate::syntax::runtime_path;
use crate::syntax::twins::host_twin;

fn touch_tokens(touch: Touch) -> TokenStream {
    let (rt, variant) = (managed_path(), format_ident!("{touch:?}"));
    quote!(#rt::Touch::#variant)
}

impl Touched {
    /// Its path and its `Touch`.
    fn tokens(&self) -> TokenStream {
        let (path, touch) = (&self.path, touch_tokens(self.touch));
        let Some((place, method)) = &self.call else { return quote!(&[#(#path),*], #touch) };
        let (rt, runtime, twin) = (managed_path(), runtime_path(), host_twin(method));
        code!(place.span() => &[#(#path),*], {
            use #rt::resident_levels::*;
            #[allow(dead_code, non_snake_case)]
            trait __Unmarked { fn #twin(&self) {} }
            impl<T: ?::core::marker::Sized> __Unmarked for &T {}
            let (__place, __call) = (#runtime::link::Slot::NEW, #runtime::link::Slot::NEW);
            #[allow(unreachable_code, clippy::unit_arg)]
            if false { #runtime::link::never(); __place.tie_ref(&#place); __call.tie((&&__place).referent().#twin()); }
            #touch.for_call(__call)
        })
    }
}

impl Lease {
    /// Readies these places for the host.
    pub fn touch(&self, touched: &[Touched]) -> TokenStream {
        let lease = self.name();
        let each =
            touched.iter().map(Touched::tokens).map(|touched| code!(lease.span() => #lease.touch(#touched);));
        each.collect()
    }

    /// What keeps a loop's capture in the residents. `is_leased` says that it has a lease too.
    pub fn keep(&self, capture: &CapturedPlace, place: &Place, is_leased: bool, pinned: &[Touched]) -> Expr {
        let (lease, rt, runtime, path) =
            (self.name_at(place), managed_path(), runtime_path(), path(self, place));
        let role = format_ident!(
            "{}",
            if is_leased {
                "Leased"
            } else if capture.flattened {
                "Items"
            } else {
                "Array"
            }
        );
        let pinned = pinned.iter().filter(|it| it.lease == self.number).map(Touched::tokens);
        let root = place.ancestor(path.len());
        Expr::Verbatim(
            code!(place.expr.span() => #lease.at(&[#(#path),*], #rt::Role::#role, &[#((#pinned)),*], {
                use #rt::resident_levels::*;
                let __root = #runtime::link::Slot::NEW;
                #[allow(unreachable_code)]
                if false { #runtime::link::never(); __root.tie_ref(&#root); }
                (&&__root).root()
            })),
        )
    }

    /// The place `array[index]`, of which only that element is brought home.
    pub fn element(&self, element: &ExprIndex, changes: bool) -> TokenStream {
        let place = Place::of(&element.expr).expect("an element is at a place");
        let (lease, rt, runtime, path) =
            (self.name_at(&place), managed_path(), runtime_path(), path(self, &place));
        let (array, index, at) = (operand(&place.expr), &element.index, element.expr.span());
        let subscript = Box::new(Expr::Verbatim(code!(at => __subscript)));
        let indexed = ExprIndex { attrs: Vec::new(), index: subscript, ..element.clone() };
        let (touch, operator, address, method) = match changes {
            true => (touch_tokens(Touch::Changes), quote!(IndexMut), quote!(mut), quote!(element_mut)),
            false => (touch_tokens(Touch::Reads), quote!(Index), quote!(const), quote!(element)),
        };
        // SAFETY: a peek or a poke uses the element at once, and keeps no reference to it.
        let reference = code!(at => {
            use #rt::resident_levels::*;
            let __subscript = #index;
            let __only_locates = (&&&#rt::Indexed::new(#runtime::link::operators::#operator, &#array, &__subscript)).only_locates();
            #lease.before_index(&[#(#path),*], #touch, &__subscript, __only_locates);
            #[allow(dangerous_implicit_autorefs)]
            let __element = &raw #address #indexed;
            #[allow(unused_unsafe)]
            unsafe { #lease.#method(__element) }
        });
        quote_spanned!(at=> (*#reference))
    }
}

/// The setup for a statement that permutes places. Each side has its residents, its path, and the side whose value it gets.
pub fn exchange_residents(statement: &Expr, sides: &[(&Lease, Vec<String>, usize)]) -> TokenStream {
    let (at, rt, runtime) = (statement.span(), managed_path(), runtime_path());
    let (check, statement) = checked_call(statement, "swap");
    let typed = matches!(statement, Expr::Call(_))
        .then(|| code!(at => #[allow(unreachable_code)] if false { #runtime::link::never(); #statement; }));
    let sides = sides.iter().map(|(lease, path, source)| {
        let lease = lease.name();
        code!(at => (&#lease, &[#(#path),*], #source))
    });
    code!(at => { #check #typed #rt::Residents::exchange(&[#(#sides),*], __is_std); })
}

/// Brings home the atomics that loops have left on the device.
pub fn show_atomics() -> TokenStream {
    let rt = managed_path();
    quote!(#rt::show_atomics();)
}

/// The same for one atomic, as the receiver of its method.
pub fn shown(receiver: &Expr) -> Expr {
    let rt = managed_path();
    Expr::Verbatim(code!(receiver.span() => #rt::shown(&#receiver)))
}

/// Has a loop's keeper leave atomics on the device.
pub fn with_atomics(keeper: Expr) -> Expr {
    let name = crate::syntax::hidden("__keeper");
    // SAFETY: a statement with an `await` has them shown first, and its own loops do not keep them.
    Expr::Verbatim(quote!(match #keeper { #name => unsafe { #name.with_atomics() } }))
}
