//! ndarray's arrays and views as captures.

mod managed;
mod written;

use std::fmt::Debug;
use std::ops::{Deref, Index, IndexMut};
use std::ptr;

use ndarray::{ArrayBase, ArrayRef, Data, DataMut, Dim, Dimension, IntoDimension};

use crate::args::{Arg, Args, Array, Home};
use crate::capture::{Capture, CaptureMut, Whole};
use crate::cpu::Extent;
use crate::link::Linker;
use crate::link::captures::{Binding, ByBuffer, Linked};
use crate::link::types::{DeviceType, GpuType, prelude_types};
use crate::memory::HostSpan;
use crate::model::{Element, StrideShape, Ty};

/// A number of axes that is part of the type.
#[diagnostic::on_unimplemented(
    message = "a loop needs the number of an array's axes in its type",
    note = "convert it before the loop, as in `a.view().into_dimensionality::<Ix2>()`"
)]
pub trait Fixed: Dimension + Copy + 'static {
    /// The number.
    const RANK: usize;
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

/// The flat array around the element at index zero. It may hold what others own.
#[inline]
fn flat<T>(zero: *const T, grid: &StrideShape) -> *mut [T] {
    ptr::slice_from_raw_parts_mut(zero.wrapping_sub(grid.origin).cast_mut(), grid.extent())
}

/// Adds an array to a launch's arguments.
///
/// # Safety
/// The elements of `shape` around `zero` are borrowed for `'a`, exclusively if `written`.
unsafe fn push_array<'a, T: GpuType>(
    args: &mut Args<'a>,
    zero: *const T,
    mut shape: StrideShape,
    written: bool,
) {
    let (element, mut elements) = (Element::of::<T>(), flat(zero, &shape));
    if let Some(gathered) = args.gathered.as_mut().filter(|_| shape.has_gaps()) {
        // SAFETY: the caller's promise.
        let mut copy = Box::new(unsafe { Gathered::<T>::new(elements.cast(), shape, written) });
        (elements, shape) =
            (ptr::slice_from_raw_parts_mut(copy.elements.as_mut_ptr(), copy.elements.len()), shape.packed());
        gathered.push(copy);
    }
    // The CPU needs only the length, and gaps belong to others.
    let borrowed = if args.gathered.is_some() { elements.len() } else { 0 };
    // SAFETY: these are the borrowed elements, or a copy that the arguments keep.
    let span = unsafe { HostSpan::from_raw(element, elements.cast(), borrowed, written) };
    args.push(Arg::Array(Array { element, len: elements.len(), home: Home::Host(span) }));
    args.set_shape(shape);
}

/// A packed copy of an array with gaps, for the device. If it may be written, dropping it copies it back.
struct Gathered<T> {
    elements: Vec<T>,
    home: Option<(*mut T, StrideShape)>,
}

impl<T: GpuType> Gathered<T> {
    /// # Safety
    /// The elements of `grid` from `lowest` can be read, and written if `written`, until this is dropped.
    unsafe fn new(lowest: *mut T, grid: StrideShape, written: bool) -> Self {
        let mut elements = Vec::with_capacity(grid.packed().extent());
        grid.for_each_row(|first, step, len| {
            // SAFETY: the caller's promise covers each element of a row.
            elements.extend((0..len).map(|k| unsafe { *lowest.add(first + k * step) }))
        });
        Self { elements, home: written.then_some((lowest, grid)) }
    }
}

impl<T> Drop for Gathered<T> {
    fn drop(&mut self) {
        let Some((lowest, grid)) = self.home else { return };
        let mut rest = &self.elements[..];
        grid.for_each_row(|first, step, len| {
            let row;
            (row, rest) = rest.split_at(len);
            for (k, element) in row.iter().enumerate() {
                // SAFETY: the promise of `new`, and the elements are `Copy`.
                unsafe { ptr::copy_nonoverlapping(element, lowest.add(first + k * step), 1) };
            }
        });
    }
}

/// How far the element is from the one at index zero. Panics as ndarray does, at the caller's line.
#[inline(always)]
#[track_caller]
fn offset<D: Fixed>(index: impl Point<D>, lens: &[usize], strides: &[isize]) -> isize {
    let (point, mut offset) = (index.into_dimension(), 0);
    for axis in 0..D::RANK {
        if point[axis] >= lens[axis] {
            out_of_bounds(index, lens);
        }
        offset = point[axis].cast_signed().wrapping_mul(strides[axis]).wrapping_add(offset);
    }
    offset
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
fn out_of_bounds(index: impl Debug, shape: &[usize]) -> ! {
    if cfg!(debug_assertions) {
        panic!("ndarray: index {index:?} is out of bounds for array of shape {shape:?}")
    }
    panic!("ndarray: index out of bounds")
}

/// An array that the loop only reads. Unlike ndarray's own, its indexing panics at the user's line.
#[repr(transparent)]
pub struct Seen<T, D>(ArrayRef<T, D>);

impl<T, D> Seen<T, D> {
    #[inline(always)]
    fn of(array: &ArrayRef<T, D>) -> &Self {
        // SAFETY: the type is transparent.
        unsafe { &*(ptr::from_ref(array) as *const Self) }
    }
}

impl<T, D> Deref for Seen<T, D> {
    type Target = ArrayRef<T, D>;
    #[inline(always)]
    fn deref(&self) -> &ArrayRef<T, D> {
        &self.0
    }
}

impl<T, D: Fixed, I: Point<D>> Index<I> for Seen<T, D> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: I) -> &T {
        // SAFETY: `offset` has checked each axis.
        unsafe { &*self.as_ptr().offset(offset(index, self.shape(), self.strides())) }
    }
}

// An index is no position in the flat array, so nothing is vouched for.
impl<T, D> Extent for Seen<T, D> {
    #[inline(always)]
    fn extent(&self) -> usize {
        usize::MAX
    }
}

impl<T, D> Extent for &Seen<T, D> {
    #[inline(always)]
    fn extent(&self) -> usize {
        usize::MAX
    }
}

prelude_types! {
    [T: GpuType, D: Fixed] ArrayRef<T, D> where T => Ty::Strided(T.into(), D::RANK);
    [T: GpuType, D: Fixed] Seen<T, D> where T => Ty::Strided(T.into(), D::RANK);
}

macro_rules! captures {
    ($([$($generics:tt)*] $array:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: GpuType, D: Fixed, $($generics)*> Capture<ByBuffer> for $array {
            type View<'a> = &'a Seen<T, D> where Self: 'a;
            type Target<'a> = Seen<T, D> where Self: 'a;

            #[inline(always)]
            fn target(&self) -> &Seen<T, D> {
                Seen::of(self)
            }

            #[inline(always)]
            fn view(&self) -> &Seen<T, D> {
                Seen::of(self)
            }

            fn push<'a>(&'a self, args: &mut Args<'a>) {
                // SAFETY: the array is borrowed for as long as the arguments are.
                unsafe { push_array(args, self.as_ptr(), strided_of(self), false) };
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

impl<T: GpuType, D: Fixed> CaptureMut for ArrayRef<T, D> {
    type Item = T;
    type Indexing = D;

    #[inline]
    fn host_mut(&mut self) -> *mut [T] {
        flat(self.as_mut_ptr(), &strided_of(self))
    }

    #[inline]
    fn push_written<'a>(&'a mut self, args: &mut Args<'a>) {
        // SAFETY: the array is borrowed exclusively for as long as the arguments are.
        unsafe { push_array(args, self.as_mut_ptr(), strided_of(self), true) };
    }

    #[inline]
    fn grid(&self) -> Option<StrideShape> {
        Some(strided_of(self))
    }
}

pub use written::Lengths;
