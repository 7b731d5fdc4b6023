//! What an expansion asks rustc about the type of a place.

use std::marker::PhantomData;
use std::ops::Deref;

use super::residents::Root;
use crate::capture::Capture;
use crate::link::{Marked, Slot};

/// An index into a place, for a probe of the `Index` or `IndexMut` between them.
#[derive(Debug)]
pub struct Indexed<Op, L: ?Sized, R>(PhantomData<(Op, *const L, R)>);

impl<Op, L: ?Sized, R> Indexed<Op, L, R> {
    /// The probe.
    #[inline(always)]
    pub fn new(_: Op, _: &L, _: &R) -> Self {
        Self(PhantomData)
    }
}

/// Autoref specialisation: rustc takes the first of these whose bounds it can prove.
#[allow(missing_docs)]
pub mod resident_levels {
    use super::*;

    pub trait IsCapture<How, C: Capture<How> + ?Sized> {
        #[inline(always)]
        fn root(&self) -> Root {
            C::anatomy
        }
    }

    impl<How, C: Capture<How> + ?Sized> IsCapture<How, C> for &Slot<C> {}

    pub trait IsNoCapture {
        #[inline(always)]
        fn root(&self) -> Root {
            || None
        }
    }

    impl<C: ?Sized> IsNoCapture for Slot<C> {}

    pub trait IsPointer<T: ?Sized> {
        fn referent<'a>(&self) -> &'a T {
            crate::link::never()
        }
    }

    impl<P: IsReference + Deref> IsPointer<P::Target> for &Slot<P> {}

    pub trait IsNoPointer<T: ?Sized> {
        fn referent<'a>(&self) -> &'a T {
            crate::link::never()
        }
    }

    impl<T: ?Sized> IsNoPointer<T> for Slot<T> {}

    pub trait HasDeref {
        #[inline(always)]
        fn has_deref(&self) -> bool {
            true
        }
    }
    impl<T: Deref + ?Sized> HasDeref for &Slot<T> {}

    pub trait HasNoDeref {
        #[inline(always)]
        fn has_deref(&self) -> bool {
            false
        }
    }
    impl<T: ?Sized> HasNoDeref for Slot<T> {}

    macro_rules! locating {
        ($($level:ident[$($generics:tt)*] for $probe:ty => $only_locates:expr;)*) => {$(
            pub trait $level {
                fn only_locates(&self) -> bool;
            }

            impl<Op, R, $($generics)*> $level for $probe {
                #[inline(always)]
                fn only_locates(&self) -> bool {
                    $only_locates
                }
            }
        )*};
    }

    locating! {
        IsMarked[L: Marked<Op, R>] for &&Indexed<Op, L, R> => L::ONLY_LOCATES;
        IsMarkedBehind[L: Deref<Target: Marked<Op, R>> + IsReference] for &Indexed<Op, L, R> => L::Target::ONLY_LOCATES;
        IsUnmarked[L: ?Sized] for Indexed<Op, L, R> => false;
    }

    /// A pointer with no `Index` of its own.
    pub trait IsReference {}

    impl<T> IsReference for &T {}
    impl<T> IsReference for &mut T {}
    impl<T> IsReference for Box<T> {}
}
