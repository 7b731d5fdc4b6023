//! Arrays under `#[gpu_managed]`. A guard holds the flat array, so it holds none that has gaps.

use ndarray::{ArrayBase, ArrayRef, ArrayView, Axis, Data, OwnedRepr, RawRef, ShapeBuilder};

use super::{Fixed, Seen, flat, strided_of};
use crate::args::{Arg, Args};
use crate::capture::Capture;
use crate::cpu::Pointer;
use crate::link::captures::{Binding, ByBuffer, Linked};
use crate::link::types::GpuType;
use crate::link::{Linker, never};
use crate::managed::lookup::{LastFill, Lookup, Start};
use crate::managed::{Detached, Guard, Length, Ownership, WithAxes};
use crate::memory::Mirror;
use crate::model::StrideShape;

/// What `Container` is to a slice.
#[allow(missing_docs)]
pub trait Strided: Lookup {
    type Item: GpuType;
    type Dim: Fixed;
    type Seen<'r, R: 'r>;

    fn owns() -> bool {
        false
    }
    fn array(&self) -> &ArrayRef<Self::Item, Self::Dim>;
    fn seen<R>(stand_in: &R) -> Self::Seen<'_, R>;
}

macro_rules! strided {
    ($([$($generics:tt)*] $array:ty => $owns:expr;)*) => {$(
        impl<T: GpuType, D: Fixed, $($generics)*> Strided for $array {
            type Item = T;
            type Dim = D;
            type Seen<'r, R: 'r> = &'r R;

            fn owns() -> bool {
                $owns
            }
            fn array(&self) -> &ArrayRef<T, D> {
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
            type Item = C::Item;
            type Dim = C::Dim;
            type Seen<'r, R: 'r> = Pointer<'r, R>;

            fn array(&self) -> &ArrayRef<C::Item, C::Dim> {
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
impl<'a, C: Strided + ?Sized> WithAxes<'a, C> {
    #[track_caller]
    pub fn hold(&self, copy: Detached) -> Guard<'a> {
        self.hold_shared(copy, true)
    }

    pub fn share(&self, copy: Detached) -> Guard<'a> {
        self.hold_shared(copy, false)
    }

    pub fn ownership(&self, is_local: bool) -> Option<Ownership> {
        self.dense().map(|_| if is_local && C::owns() { Ownership::Local } else { Ownership::Borrowed })
    }

    pub fn length(&self) -> Length {
        Length(self.place().array().len())
    }

    pub fn start_lookup(&self) -> Start<C> {
        never()
    }

    pub fn read(&self, guard: &'a Guard<'_>) -> Resident<'a, C> {
        let Some((mirror, elements, grid)) = guard.grid::<C::Item>() else {
            return Resident { view: self.place().array().view(), mirror: None };
        };
        let (mut lens, mut steps) = <(C::Dim, C::Dim)>::default();
        for axis in 0..grid.rank {
            (lens[axis], steps[axis]) = (grid.lens[axis], grid.strides[axis].unsigned_abs());
        }
        // SAFETY: the guard borrows these elements. A view is no reference, so the mirror may still write them.
        let mut view = unsafe { ArrayView::from_shape_ptr(lens.strides(steps), elements.cast_const()) };
        (0..grid.rank).filter(|&axis| grid.strides[axis] < 0).for_each(|axis| view.invert_axis(Axis(axis)));
        Resident { view, mirror: Some(mirror) }
    }

    #[track_caller]
    fn hold_shared(&self, copy: Detached, for_loop: bool) -> Guard<'a> {
        let Some(grid) = self.dense() else { return Guard::holding(None) };
        // SAFETY: with no gaps, the flat array is exactly what the place borrows.
        copy.hold(unsafe { &*flat(self.place().array().as_ptr(), &grid) }, for_loop).with_grid(Some(grid))
    }

    fn dense(&self) -> Option<StrideShape> {
        Some(strided_of(self.place().array())).filter(|grid| grid.count() > 0 && !grid.has_gaps())
    }
}

/// Stands in for a `C` that a loop reads.
pub struct Resident<'a, C: Strided + ?Sized> {
    view: ArrayView<'a, C::Item, C::Dim>,
    mirror: Option<&'a Mirror>,
}

impl<C: Strided + ?Sized> Resident<'_, C> {
    /// Derefs to the place to capture.
    #[inline(always)]
    pub fn place(&self) -> C::Seen<'_, Self> {
        C::seen(self)
    }
}

#[diagnostic::do_not_recommend]
impl<C: Strided + ?Sized> Capture<ByBuffer> for Resident<'_, C> {
    type View<'a>
        = &'a Seen<C::Item, C::Dim>
    where
        Self: 'a;
    type Target<'a>
        = Seen<C::Item, C::Dim>
    where
        Self: 'a;

    #[inline]
    fn target(&self) -> &Self::Target<'_> {
        if let Some(mirror) = self.mirror {
            mirror.sync_host();
        }
        Seen::of(&self.view)
    }

    #[inline]
    fn view(&self) -> Self::View<'_> {
        self.target()
    }

    fn push<'a>(&'a self, args: &mut Args<'a>) {
        match self.mirror {
            Some(mirror) => {
                args.push(Arg::mirrored(mirror.for_reading()));
                args.set_shape(strided_of(&self.view));
            }
            None => Capture::push(&self.view, args),
        }
    }

    fn link(&self, linker: &mut Linker) -> Linked {
        Linked::of::<C::Item>(linker, Binding::Axes(C::Dim::RANK))
    }
}
