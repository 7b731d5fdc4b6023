//! Arrays under `#[gpu_managed]`. A lease holds the flat array, so it holds none that has gaps.

use ndarray::{ArrayBase, ArrayRef, Data, OwnedRepr, RawRef};

use super::elements::{Seen, dense, push_shared};
use super::{Axial, Fixed, strided_of};
use crate::args::{Arg, Args};
use crate::capture::Capture;
use crate::cpu::Pointer;
use crate::link::captures::{Binding, ByBuffer, Linked};
use crate::link::types::GpuType;
use crate::link::{Linker, Slot, never};
use crate::managed::lookup::{LastFill, Lookup, Start};
use crate::managed::{Detached, Lease, Length, Ownership, WithAxes};
use crate::memory::Mirror;

/// An array with axes, or a reference to one. It has the role that `Container` has for slices.
#[allow(missing_docs)]
pub trait Strided: Lookup {
    /// What lies behind the references.
    type Array: Axial + ?Sized;
    type Seen<'r, R: 'r>;

    fn owns() -> bool {
        false
    }

    fn array(&self) -> &Self::Array;
    fn seen<R>(stand_in: &R) -> Self::Seen<'_, R>;
}

macro_rules! strided {
    ($([$($generics:tt)*] $array:ty => $owns:expr;)*) => {$(
        impl<T: GpuType, D: Fixed, $($generics)*> Strided for $array {
            type Array = Self;
            type Seen<'r, R: 'r> = &'r R;

            fn owns() -> bool {
                $owns
            }

            fn array(&self) -> &Self {
                self
            }

            fn seen<R>(stand_in: &R) -> &R {
                stand_in
            }
        }
    )*};
}

strided! {
    [] ArrayRef<T, D> => false;
    [S: Data<Elem = T>] ArrayBase<S, D, T> => typeid::of::<S>() == typeid::of::<OwnedRepr<T>>();
}

macro_rules! lookups {
    ($([$($generics:tt)*] $array:ty => $last:ty;)*) => {$(
        impl<T, D, $($generics)*> Lookup for $array {
            type Last<Before: ?Sized> = $last;
            type Filled = ArrayRef<T, D>;
        }
    )*};
}
// An `ArrayRef` has its `len` from what a `RawRef` derefs to.
lookups! {
    [S: Data<Elem = T>] ArrayBase<S, D, T> => Before;
    [] ArrayRef<T, D> => RawRef<T, D>;
    [] RawRef<T, D> => Self;
}

impl<T, D> LastFill for ArrayRef<T, D> {}

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<C: Strided + ?Sized> Strided for $reference {
            type Array = C::Array;
            type Seen<'r, R: 'r> = Pointer<'r, R>;

            fn array(&self) -> &C::Array {
                C::array(self)
            }
            fn seen<R>(stand_in: &R) -> Pointer<'_, R> {
                Pointer(stand_in)
            }
        }
    )*};
}
references!(&C, &mut C);

#[allow(missing_docs, reason = "each method stands in for the one of `Borrowed`")]
impl<'a, C: Strided> WithAxes<'a, C> {
    #[track_caller]
    pub fn hold(&self, copy: Detached) -> Lease<'a> {
        self.hold_shared(copy, true)
    }

    pub fn share(&self, copy: Detached) -> Lease<'a> {
        self.hold_shared(copy, false)
    }

    pub fn ownership(&self, is_local: bool) -> Option<Ownership> {
        dense(self.place().array().elements()).map(|_| Ownership::new(self.place(), is_local && C::owns()))
    }

    pub fn length(&self) -> Length {
        Length(self.place().array().elements().len())
    }

    pub fn start_lookup(&self) -> Start<C> {
        never()
    }

    pub fn read(&self, lease: &'a Lease<'_>) -> StridedReader<'a, C> {
        // SAFETY: the lease borrows the place, and the reader brings the elements home before it gives them out.
        let place = self.borrowed().unwrap_or_else(|| unsafe { lease.place::<C>(Slot::NEW) });
        StridedReader { array: place.array(), mirror: lease.mirror() }
    }

    #[track_caller]
    fn hold_shared(&self, copy: Detached, for_loop: bool) -> Lease<'a> {
        let Some((elements, shape)) = dense(self.place().array().elements()) else {
            return Lease::holding(None);
        };
        copy.hold(elements, for_loop).with_shape(Some(shape))
    }
}

/// Stands in for a `C` that a loop reads.
pub struct StridedReader<'a, C: Strided + ?Sized> {
    /// While a lease holds it, its elements may be stale.
    array: &'a C::Array,
    mirror: Option<&'a Mirror>,
}

impl<C: Strided + ?Sized> StridedReader<'_, C> {
    /// Derefs to the place to capture.
    #[inline(always)]
    pub fn place(&self) -> C::Seen<'_, Self> {
        C::seen(self)
    }
}

#[diagnostic::do_not_recommend]
impl<C: Strided + ?Sized> Capture<ByBuffer> for StridedReader<'_, C> {
    type View<'a>
        = &'a Seen<C::Array>
    where
        Self: 'a;
    type Target<'a>
        = Seen<C::Array>
    where
        Self: 'a;

    #[inline]
    fn target(&self) -> &Self::Target<'_> {
        self.mirror.inspect(|mirror| mirror.sync_host());
        Seen::of(self.array)
    }

    #[inline]
    fn view(&self) -> Self::View<'_> {
        self.target()
    }

    fn push<'a>(&'a self, args: &mut Args<'a>) {
        let Some(mirror) = self.mirror else { return push_shared(args, self.array.elements()) };
        args.push(Arg::mirrored(mirror.for_reading()));
        args.set_shape(strided_of(self.array.elements()));
    }

    fn link(&self, linker: &mut Linker) -> Linked {
        Linked::of::<<C::Array as Axial>::Item>(linker, Binding::Axes(<C::Array as Axial>::Dim::RANK))
    }
}
