//! The view of a capture that the loop only reads.

use std::any::TypeId;
use std::mem::transmute_copy;
use std::ops::Deref;
use std::{hint, slice};

use super::audit;
use super::view::{Target, Targets, Views};
use crate::link::types::GpuType;

/// The view of a capture that is only read.
pub struct ReadView<V> {
    view: V,
    trusting: bool,
    /// Whether an audit may be following. It never follows a lean job, which so pays nothing.
    auditable: bool,
}

impl<V: Deref> ReadView<V> {
    #[inline(always)]
    pub(crate) fn new(view: V) -> Self {
        Self { view, trusting: false, auditable: false }
    }

    /// The captured place.
    #[inline(always)]
    pub fn get(&self) -> &V::Target {
        &self.view
    }

    /// Passes on an index that the summary lists as a single one, on its way into the captured place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn vouch<I>(&self, index: I) -> I
    where
        V: Extent,
    {
        if self.trusting && size_of::<I>() == size_of::<usize>() {
            // SAFETY: the promise of `trust_indices`.
            unsafe { hint::assert_unchecked(transmute_copy::<I, usize>(&index) < self.view.extent()) }
        } else if self.auditable && typeid::of::<I>() == TypeId::of::<usize>() {
            // SAFETY: the index is a `usize`.
            let (index, len) = (unsafe { transmute_copy::<I, usize>(&index) }, self.view.extent());
            if index >= len && len != usize::MAX {
                audit::out_of_bounds(index, len);
            }
        }
        index
    }
}

/// A view, or what one points to, that may be an array.
pub trait Extent {
    /// The number of elements, or `usize::MAX` if it is no array.
    fn extent(&self) -> usize;
}

impl<T> Extent for [T] {
    #[inline(always)]
    fn extent(&self) -> usize {
        self.len()
    }
}

impl<T> Extent for &[T] {
    #[inline(always)]
    fn extent(&self) -> usize {
        self.len()
    }
}

impl<T, const N: usize> Extent for &[T; N] {
    #[inline(always)]
    fn extent(&self) -> usize {
        N
    }
}

impl<T: GpuType> Extent for T {
    #[inline(always)]
    fn extent(&self) -> usize {
        T::ELEMENTS.map_or(usize::MAX, |(_, len)| len)
    }
}

impl<T: Extent + ?Sized, const WAS_MUTABLE: bool> Extent for Pointer<'_, T, WAS_MUTABLE> {
    #[inline(always)]
    fn extent(&self) -> usize {
        T::extent(self.0)
    }
}

impl<V> Targets for ReadView<V> {}

impl<V: Copy + Sync> Views for ReadView<V> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enter<const LEAN: bool>(&self, _: &mut slice::Iter<'_, Target>) -> Self {
        Self { view: self.view, trusting: false, auditable: !LEAN }
    }

    #[inline(always)]
    unsafe fn trust_indices(&mut self) {
        self.trusting = true;
    }
}

/// The view of a reference, which the body sees as `&T` however it was taken.
pub struct Pointer<'a, T: ?Sized, const WAS_MUTABLE: bool = false>(pub &'a T);

impl<T: ?Sized, const WAS_MUTABLE: bool> Clone for Pointer<'_, T, WAS_MUTABLE> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, const WAS_MUTABLE: bool> Copy for Pointer<'_, T, WAS_MUTABLE> {}

impl<'a, T: ?Sized, const WAS_MUTABLE: bool> Deref for Pointer<'a, T, WAS_MUTABLE> {
    type Target = &'a T;
    #[inline(always)]
    fn deref(&self) -> &&'a T {
        &self.0
    }
}
