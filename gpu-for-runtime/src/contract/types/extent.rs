//! The number of elements behind a view, which lets the CPU drop the checks that a plan has proved.

use super::GpuType;

/// A view, or what one points to, that may be an array.
pub trait Extent {
    /// The number of elements, or `usize::MAX` if it is no array.
    fn checked_length(&self) -> usize;
}

impl<T> Extent for [T] {
    #[inline(always)]
    fn checked_length(&self) -> usize {
        self.len()
    }
}

impl<T> Extent for &[T] {
    #[inline(always)]
    fn checked_length(&self) -> usize {
        self.len()
    }
}

impl<T, const N: usize> Extent for &[T; N] {
    #[inline(always)]
    fn checked_length(&self) -> usize {
        N
    }
}

impl<T: GpuType> Extent for T {
    #[inline(always)]
    fn checked_length(&self) -> usize {
        T::ELEMENTS.map_or(usize::MAX, |(_, len)| len)
    }
}
