//! ndarray's arrays and views as captures.

mod elements;
mod managed;
mod member;
pub mod methods;
mod source;

use std::fmt::Debug;
use std::ops::{Index, IndexMut};

pub use elements::Seen;
use elements::push_shared;
use ndarray::{ArrayBase, ArrayRef, Data, DataMut, Dim, Dimension, IntoDimension};

use crate::args::Args;
use crate::capture::{Capture, Whole};
use crate::cpu::Extent;
use crate::link::Linker;
use crate::link::captures::{Binding, ByBuffer, Linked};
use crate::link::types::{DeviceType, GpuType, prelude_types};
use crate::model::{StrideShape, Ty};

/// A number of axes that is part of the type.
#[diagnostic::on_unimplemented(
    message = "a loop needs the number of an array's axes in its type",
    note = "convert it before the loop, as in `a.view().into_dimensionality::<Ix2>()`"
)]
pub trait Fixed: Dimension + Copy + 'static {
    /// The number.
    const RANK: usize;
}

/// An array or a view, of values.
#[allow(missing_docs)]
pub trait Axial {
    type Item: GpuType;
    type Dim: Fixed;

    fn elements(&self) -> &ArrayRef<Self::Item, Self::Dim>;
}

/// What names one element.
pub trait Point<D>: IntoDimension<Dim = D> + Debug + Copy {}

impl<I: IntoDimension + DeviceType + Debug + Copy> Point<I::Dim> for I {}

macro_rules! ranks {
    ($($rank:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Fixed for Dim<[usize; $rank]> {
            const RANK: usize = $rank;
        }
        ranks!(@whole [T] ArrayRef<T, Dim<[usize; $rank]>>, [], $rank);
        ranks!(@whole [T, S: Data<Elem = T>] ArrayBase<S, Dim<[usize; $rank]>, T>, [S: DataMut], $rank);
    )*};
    (@whole [$($generics:tt)*] $array:ty, [$($mutable:tt)*], $rank:literal) => {
        impl<$($generics)*> Index<Whole> for $array {
            type Output = ArrayRef<T, Dim<[usize; $rank]>>;
            #[inline(always)]
            fn index(&self, _: Whole) -> &Self::Output {
                self
            }
        }

        impl<$($generics)*> IndexMut<Whole> for $array where $($mutable)* {
            #[inline(always)]
            fn index_mut(&mut self, _: Whole) -> &mut Self::Output {
                self
            }
        }
    };
}
ranks!(1 2 3 4 5 6);

#[inline]
fn strided_of<T, D: Fixed>(array: &ArrayRef<T, D>) -> StrideShape {
    StrideShape::new(array.shape(), array.strides())
}

// An index is not a position in the flat array, so the plan's bounds say nothing of it.
impl<A: ?Sized> Extent for Seen<A> {
    #[inline(always)]
    fn checked_length(&self) -> usize {
        usize::MAX
    }
}

impl<A: ?Sized> Extent for &Seen<A> {
    #[inline(always)]
    fn checked_length(&self) -> usize {
        usize::MAX
    }
}

prelude_types! {
    [T: GpuType, D: Fixed] ArrayRef<T, D> where T => Ty::Strided(T.into(), D::RANK);
    [T: GpuType, D: Fixed, S: Data<Elem = T>] ArrayBase<S, D, T> where T => Ty::Strided(T.into(), D::RANK);
    [T: GpuType, A: Axial<Item = T> + ?Sized] Seen<A> where T => Ty::Strided(T.into(), A::Dim::RANK);
}

macro_rules! captures {
    ($([$($generics:tt)*] $array:ty;)*) => {$(
        impl<T: GpuType, D: Fixed, $($generics)*> Axial for $array {
            type Item = T;
            type Dim = D;

            #[inline(always)]
            fn elements(&self) -> &ArrayRef<T, D> {
                self
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: GpuType, D: Fixed, $($generics)*> Capture<ByBuffer> for $array {
            type View<'a> = &'a Seen<Self> where Self: 'a;
            type Target<'a> = Seen<Self> where Self: 'a;

            #[inline(always)]
            fn target(&self) -> &Seen<Self> {
                Seen::of(self)
            }

            #[inline(always)]
            fn view(&self) -> &Seen<Self> {
                Seen::of(self)
            }

            fn push<'a>(&'a self, args: &mut Args<'a>) {
                push_shared(args, self);
            }

            fn link(&self, linker: &mut Linker) -> Linked {
                Linked::of::<T>(linker, Binding::Axes(D::RANK))
            }
        }
    )*};
}
captures! {
    [] ArrayRef<T, D>;
    [S: Data<Elem = T>] ArrayBase<S, D, T>;
}
