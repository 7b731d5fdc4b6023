//! The view of an array that the loop writes.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::slice;

use super::{Fixed, Point, offset};
use crate::cpu::{AnyLength, ArrayView, Indexing, Length, Place, Target, Targets, Views};
use crate::link::types::GpuType;
use crate::link::{Linker, Marked, operators};
use crate::model::StrideShape;

/// What [`ArrayView`] is to a slice. It reaches only elements, never the gaps between them.
pub struct GridView<'a, T, D> {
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
    type View<'a, T: GpuType, L: Length> = GridView<'a, T, D>;

    #[inline]
    unsafe fn view<'a, T: GpuType, L: Length>(
        elements: *mut [T],
        grid: Option<StrideShape>,
    ) -> GridView<'a, T, D> {
        let lengths = Lengths(grid.expect("an array with axes has a grid"), PhantomData);
        // SAFETY: the caller's promise covers every element that `number` can name.
        GridView { flat: unsafe { ArrayView::new(elements) }, lengths }
    }
}

#[allow(missing_docs, reason = "each method stands in for the one of `ArrayView`")]
impl<T: GpuType, D: Fixed> GridView<'_, T, D> {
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

impl<T: GpuType, D: Fixed, I: Point<D>> Index<I> for GridView<'_, T, D> {
    type Output = T;

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn index(&self, index: I) -> &T {
        &self.flat[self.number(index)]
    }
}

impl<T: GpuType, D: Fixed, I: Point<D>> IndexMut<I> for GridView<'_, T, D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut T {
        let number = self.number(index);
        &mut self.flat[number]
    }
}

impl<T, D> Targets for GridView<'_, T, D> {
    fn list(&self, targets: &mut Vec<Target>) {
        self.flat.list(targets);
    }
}

impl<T: GpuType, D: Fixed> Views for GridView<'_, T, D> {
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
