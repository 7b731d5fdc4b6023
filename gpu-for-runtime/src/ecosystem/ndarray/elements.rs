//! All raw access to the elements of an array with axes. Nothing here touches the gaps between them, which
//! others may own.

use std::fmt::Debug;
use std::mem::ManuallyDrop;
use std::ops::{Deref, Index, IndexMut};
use std::{ptr, slice};

use ndarray::{ArrayRef, ArrayViewMut, Axis, ShapeBuilder};

use super::{Axial, Fixed, Point, strided_of};
use crate::args::{Arg, Args, Array, Home};
use crate::capture::CaptureMut;
use crate::cpu::{
    AnyLength, ArrayView, Generated, Indexing, Length, Place, ReadView, Target, Targets, Views,
};
use crate::link::types::{GpuType, Member};
use crate::memory::HostSpan;
use crate::model::{Element, StrideShape};

/// The flat array around the element at index zero. It may hold what others own.
#[inline]
fn flat<T>(zero: *const T, shape: &StrideShape) -> *mut [T] {
    ptr::slice_from_raw_parts_mut(zero.wrapping_sub(shape.origin).cast_mut(), shape.extent())
}

/// The flat array and the axes of an array that has elements and no gaps.
pub(super) fn dense<T, D: Fixed>(array: &ArrayRef<T, D>) -> Option<(&[T], StrideShape)> {
    let shape = strided_of(array);
    // SAFETY: with no gaps, the flat array is exactly what is borrowed.
    (shape.count() > 0 && !shape.has_gaps()).then(|| (unsafe { &*flat(array.as_ptr(), &shape) }, shape))
}

/// Adds an array that the loop only reads to a launch's arguments.
pub(super) fn push_shared<'a, T: GpuType, D: Fixed>(args: &mut Args<'a>, array: &'a ArrayRef<T, D>) {
    // SAFETY: the array is borrowed for as long as the arguments are.
    unsafe { push_array(args, array.as_ptr(), strided_of(array), false) };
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
        (elements, shape) = (
            ptr::slice_from_raw_parts_mut(copy.elements.as_mut_ptr(), copy.elements.len()),
            shape.gathered(),
        );
        gathered.push(copy);
        args.copies.push(args.list().len());
    }
    // The CPU needs only the length, and gaps belong to others.
    let borrowed = if args.gathered.is_some() { elements.len() } else { 0 };
    // SAFETY: these are the borrowed elements, or a copy that the arguments keep.
    let span = unsafe { HostSpan::from_raw(element, elements.cast(), borrowed, written) };
    args.push(Arg::Array(Array::new(element, elements.len(), Home::Host(span))));
    args.set_shape(shape);
}

/// A packed copy of an array with gaps, for the device. If it may be written, dropping it copies it back.
struct Gathered<T> {
    elements: Vec<T>,
    home: Option<(*mut T, StrideShape)>,
}

impl<T: GpuType> Gathered<T> {
    /// # Safety
    /// The elements of `shape` from `lowest` can be read, and written if `written`, until this is dropped.
    unsafe fn new(lowest: *mut T, shape: StrideShape, written: bool) -> Self {
        let mut elements = Vec::with_capacity(shape.packed().extent());
        shape.for_each_row(|first, step, len| {
            // SAFETY: the caller's promise covers each element of a row.
            elements.extend((0..len).map(|k| unsafe { *lowest.add(first + k * step) }))
        });
        Self { elements, home: written.then_some((lowest, shape)) }
    }
}

impl<T> Drop for Gathered<T> {
    fn drop(&mut self) {
        let Some((lowest, shape)) = self.home else { return };
        let mut rest = &self.elements[..];
        shape.for_each_row(|first, step, len| {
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
pub struct Seen<A: ?Sized>(A);

impl<A: ?Sized> Seen<A> {
    #[inline(always)]
    pub(super) fn of(array: &A) -> &Self {
        // SAFETY: the type is transparent.
        unsafe { &*(ptr::from_ref(array) as *const Self) }
    }
}

impl<A: ?Sized> Deref for Seen<A> {
    type Target = A;
    #[inline(always)]
    fn deref(&self) -> &A {
        &self.0
    }
}

impl<A: Axial + ?Sized, I: Point<A::Dim>> Index<I> for Seen<A> {
    type Output = A::Item;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: I) -> &A::Item {
        let array = self.elements();
        // SAFETY: `offset` has checked each axis.
        unsafe { &*array.as_ptr().offset(offset(index, (**array).shape(), array.strides())) }
    }
}

impl<'a, A: Axial + ?Sized> IntoIterator for &'a Seen<A> {
    type Item = &'a A::Item;
    type IntoIter = ndarray::iter::Iter<'a, A::Item, A::Dim>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.elements().iter()
    }
}

impl<A: ?Sized, K> ReadView<&Seen<A>, K> {
    /// The array itself, as a function takes it.
    #[inline(always)]
    pub fn argument(&self) -> &A {
        self.get()
    }
}

impl<T: GpuType, D: Fixed> CaptureMut for ArrayRef<T, D> {
    type Item = T;
    type Indexing = D;

    #[inline]
    fn host_mut(&mut self) -> *mut [T] {
        flat(self.as_mut_ptr(), &strided_of(self))
    }

    #[inline]
    fn view_mut<L: Length>(&mut self, body: Generated) -> StridedView<'_, T, D> {
        // SAFETY: the array is borrowed exclusively.
        unsafe { StridedView::new(self.host_mut(), strided_of(self), body) }
    }

    #[inline]
    fn push_written<'a>(&'a mut self, args: &mut Args<'a>) {
        // SAFETY: the array is borrowed exclusively for as long as the arguments are.
        unsafe { push_array(args, self.as_mut_ptr(), strided_of(self), true) };
    }

    #[inline]
    fn shape(&self) -> Option<StrideShape> {
        Some(strided_of(self))
    }
}

/// The view of an array that the loop writes, as [`ArrayView`] is that of a slice.
pub struct StridedView<'a, T, D> {
    flat: ArrayView<'a, T, AnyLength>,
    shape: StrideShape,
    /// The same elements. It is no reference, and makes none until a method borrows one.
    whole: ManuallyDrop<ArrayViewMut<'a, T, D>>,
}

// SAFETY: as for `flat`, and `whole` gives out elements only where that would.
unsafe impl<T, D> Sync for StridedView<'_, T, D> {}

impl<D: Fixed> Indexing for D {
    type View<'a, T: Member + 'a, L: Length> = StridedView<'a, T, D>;

    #[inline]
    fn view<T: Member, L: Length>(
        elements: &mut [T],
        shape: Option<StrideShape>,
        body: Generated,
    ) -> StridedView<'_, T, D> {
        let shape =
            shape.filter(|shape| shape.extent() <= elements.len()).expect("the axes fit the flat array");
        // SAFETY: the flat array is borrowed exclusively.
        unsafe { StridedView::new(elements, shape, body) }
    }
}

#[allow(missing_docs, reason = "each method stands in for the one of `ArrayView`")]
impl<T: Member, D: Fixed> StridedView<'_, T, D> {
    /// # Safety
    /// The elements that the shape names in the flat array are borrowed exclusively while the view lives.
    #[inline]
    unsafe fn new(flat: *mut [T], shape: StrideShape, body: Generated) -> Self {
        let (mut lens, mut steps) = <(D, D)>::default();
        for axis in 0..D::RANK {
            (lens[axis], steps[axis]) = (shape.lens[axis], shape.strides[axis].unsigned_abs());
        }
        // SAFETY: the caller's promise, and `number` names only those elements.
        unsafe {
            let mut whole = match shape.count() {
                0 => ArrayViewMut::from_shape_ptr(lens, flat.cast()),
                _ => ArrayViewMut::from_shape_ptr(lens.strides(steps), flat.cast()),
            };
            (0..D::RANK)
                .filter(|&axis| shape.strides[axis] < 0)
                .for_each(|axis| whole.invert_axis(Axis(axis)));
            Self { flat: ArrayView::from_raw(flat, body), shape, whole: ManuallyDrop::new(whole) }
        }
    }

    /// The position of an element in the flat array.
    #[inline(always)]
    #[track_caller]
    fn number(&self, index: impl Point<D>) -> usize {
        let StrideShape { origin, lens, strides, .. } = &self.shape;
        origin.wrapping_add_signed(offset(index, &lens[..D::RANK], strides))
    }

    #[inline(always)]
    pub fn measure<'v, R>(
        &'v self,
        on_array: impl FnOnce(&'v ArrayRef<T, D>) -> R,
        _: impl FnOnce(&'v ArrayRef<T, D>) -> R,
    ) -> R {
        on_array(&self.whole)
    }

    #[inline(always)]
    pub fn whole(&self) -> &ArrayRef<T, D> {
        self.flat.assert_uncontended();
        &self.whole
    }

    #[inline(always)]
    pub fn whole_mut(&mut self) -> &mut ArrayRef<T, D> {
        self.flat.assert_uncontended();
        &mut self.whole
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn at(&self, index: impl Point<D>) -> Place<T> {
        self.flat.at(self.number(index))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn at_mut(&mut self, index: impl Point<D>) -> Place<T> {
        self.flat.at_mut(self.number(index))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn swap<I: Point<D>>(&mut self, a: I, b: I)
    where
        T: GpuType,
    {
        self.flat.swap(self.number(a), self.number(b));
    }
}

impl<T: GpuType, D: Fixed, I: Point<D>> Index<I> for StridedView<'_, T, D> {
    type Output = T;

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn index(&self, index: I) -> &T {
        &self.flat[self.number(index)]
    }
}

impl<T: GpuType, D: Fixed, I: Point<D>> IndexMut<I> for StridedView<'_, T, D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut T {
        let number = self.number(index);
        &mut self.flat[number]
    }
}

impl<T, D> Targets for StridedView<'_, T, D> {
    fn list(&self, targets: &mut Vec<Target>) {
        self.flat.list(targets);
    }
}

impl<T: Member, D: Fixed> Views for StridedView<'_, T, D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enter<const LEAN: bool>(&self, targets: &mut slice::Iter<'_, Target>) -> Self {
        // SAFETY: the caller's promise, which says who else has the elements.
        unsafe {
            Self { flat: self.flat.enter::<LEAN>(targets), shape: self.shape, whole: ptr::read(&self.whole) }
        }
    }

    #[inline(always)]
    unsafe fn trust_indices(&mut self) {
        // SAFETY: `number` gives only positions in the flat array.
        unsafe { self.flat.trust_indices() }
    }
}
