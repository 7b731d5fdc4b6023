//! What stands behind the view of a capture that the loop only reads.

use std::ops::Deref;

use crate::link::types::GpuType;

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
