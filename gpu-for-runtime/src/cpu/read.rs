//! What stands behind the view of a capture that the loop only reads.

use std::ops::Deref;

use crate::link::types::Extent;

impl<T: Extent + ?Sized, const WAS_MUTABLE: bool> Extent for Pointer<'_, T, WAS_MUTABLE> {
    #[inline(always)]
    fn checked_length(&self) -> usize {
        T::checked_length(self.0)
    }
}

/// The view of a reference, which the body sees as `&T` however it was taken.
#[repr(transparent)]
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
