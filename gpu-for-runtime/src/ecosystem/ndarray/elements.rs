//! All raw access to the elements of an array with axes. Nothing here touches the gaps between them, which
//! others may own.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut};
use std::{ptr, slice};

use ndarray::{ArrayRef, Axis, ShapeBuilder};

use super::{Fixed, Point, strided_of};
use crate::args::{Arg, Args, Array, Home};
use crate::capture::CaptureMut;
use crate::cpu::{AnyLength, ArrayView, Generated, Indexing, Length, Place, Target, Targets, Views};
use crate::link::types::GpuType;
use crate::link::{Linker, Marked, operators};
use crate::managed::Lease;
use crate::memory::{HostSpan, Mirror};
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
        (elements, shape) =
            (ptr::slice_from_raw_parts_mut(copy.elements.as_mut_ptr(), copy.elements.len()), shape.packed());
        gathered.push(copy);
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
pub struct Seen<T, D>(ArrayRef<T, D>);

impl<T, D> Seen<T, D> {
    #[inline(always)]
    pub(super) fn of(array: &ArrayRef<T, D>) -> &Self {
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

/// An array that a loop reads under `#[gpu_managed]`. While a lease holds it, its elements may be stale.
pub(super) struct ManagedView<'a, T, D> {
    view: ndarray::ArrayView<'a, T, D>,
    mirror: Option<&'a Mirror>,
}

impl<'a, T: GpuType, D: Fixed> ManagedView<'a, T, D> {
    pub fn on_host(array: &'a ArrayRef<T, D>) -> Self {
        Self { view: array.view(), mirror: None }
    }

    /// `None` unless the lease holds an array with axes.
    pub fn held(lease: &'a Lease<'_>) -> Option<Self> {
        let (mirror, elements, shape) = lease.strided::<T>()?;
        let (mut lens, mut steps) = <(D, D)>::default();
        for axis in 0..shape.rank {
            (lens[axis], steps[axis]) = (shape.lens[axis], shape.strides[axis].unsigned_abs());
        }
        // SAFETY: the lease borrows these elements. A view is no reference, so the mirror may still write them.
        let mut view =
            unsafe { ndarray::ArrayView::from_shape_ptr(lens.strides(steps), elements.cast_const()) };
        (0..shape.rank).filter(|&axis| shape.strides[axis] < 0).for_each(|axis| view.invert_axis(Axis(axis)));
        Some(Self { view, mirror: Some(mirror) })
    }

    /// The array, brought up to date.
    #[inline]
    pub fn current(&self) -> &ArrayRef<T, D> {
        if let Some(mirror) = self.mirror {
            mirror.sync_host();
        }
        &self.view
    }

    pub fn push<'s>(&'s self, args: &mut Args<'s>) {
        let Some(mirror) = self.mirror else { return push_shared(args, &self.view) };
        args.push(Arg::mirrored(mirror.for_reading()));
        args.set_shape(strided_of(&self.view));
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
        let lengths = Lengths(strided_of(self), PhantomData);
        // SAFETY: the array is borrowed exclusively, and `number` names only its elements.
        StridedView { flat: unsafe { ArrayView::from_raw(self.host_mut(), body) }, lengths }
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
    lengths: Lengths<D>,
}

/// All that a body can ask of a written array as a whole.
#[derive(Clone, Copy, Debug)]
pub struct Lengths<D>(StrideShape, PhantomData<D>);

impl<D: Fixed> Lengths<D> {
    /// The length of each axis.
    #[inline(always)]
    pub fn raw_dim(&self) -> D {
        let mut lens = D::default();
        (0..D::RANK).for_each(|axis| lens[axis] = self.0.lens[axis]);
        lens
    }
}

// SAFETY: a view takes only ndarray's own indices.
unsafe impl<D, I> Marked<operators::Index, I> for Lengths<D> {
    const BUILT_IN: bool = true;

    fn link_methods(_: &mut Linker) {}
    fn describe(_: &str, _: &mut Linker) {}
}

impl<D: Fixed> Indexing for D {
    type View<'a, T: GpuType, L: Length> = StridedView<'a, T, D>;

    #[inline]
    fn view<T: GpuType, L: Length>(
        elements: &mut [T],
        shape: Option<StrideShape>,
        body: Generated,
    ) -> StridedView<'_, T, D> {
        let shape =
            shape.filter(|shape| shape.extent() <= elements.len()).expect("the axes fit the flat array");
        StridedView { flat: ArrayView::new(elements, body), lengths: Lengths(shape, PhantomData) }
    }
}

#[allow(missing_docs, reason = "each method stands in for the one of `ArrayView`")]
impl<T: GpuType, D: Fixed> StridedView<'_, T, D> {
    /// The position of an element in the flat array.
    #[inline(always)]
    #[track_caller]
    fn number(&self, index: impl Point<D>) -> usize {
        let StrideShape { origin, lens, strides, .. } = &self.lengths.0;
        origin.wrapping_add_signed(offset(index, &lens[..D::RANK], strides))
    }

    #[inline(always)]
    pub fn measure<R>(&self, on_array: impl FnOnce(&Lengths<D>) -> R, _: impl FnOnce(&Lengths<D>) -> R) -> R {
        on_array(&self.lengths)
    }

    #[inline(always)]
    pub fn whole(&self) -> &Lengths<D> {
        &self.lengths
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
    pub fn swap<I: Point<D>>(&mut self, a: I, b: I) {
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

impl<T: GpuType, D: Fixed> Views for StridedView<'_, T, D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enter<const LEAN: bool>(&self, targets: &mut slice::Iter<'_, Target>) -> Self {
        // SAFETY: the caller's promise.
        Self { flat: unsafe { self.flat.enter::<LEAN>(targets) }, lengths: self.lengths }
    }

    #[inline(always)]
    unsafe fn trust_indices(&mut self) {
        // SAFETY: `number` gives only positions in the flat array.
        unsafe { self.flat.trust_indices() }
    }
}
