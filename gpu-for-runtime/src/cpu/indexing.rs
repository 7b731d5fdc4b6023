//! Which view a written array gets.

use super::{ArrayView, Length, Views};
use crate::link::types::GpuType;
use crate::model::StrideShape;

/// How a written array is indexed.
pub trait Indexing {
    /// What the body sees on the CPU.
    type View<'a, T: GpuType, L: Length>: Views;

    /// # Safety
    /// For `'a`, the elements are borrowed exclusively: those of `grid` if there is one, and otherwise all.
    unsafe fn view<'a, T: GpuType, L: Length>(
        elements: *mut [T],
        grid: Option<StrideShape>,
    ) -> Self::View<'a, T, L>;
}

/// As a slice is.
#[derive(Debug)]
pub struct Flat;

impl Indexing for Flat {
    type View<'a, T: GpuType, L: Length> = ArrayView<'a, T, L>;

    #[inline(always)]
    unsafe fn view<'a, T: GpuType, L: Length>(
        elements: *mut [T],
        _: Option<StrideShape>,
    ) -> ArrayView<'a, T, L> {
        // SAFETY: the caller's promise.
        unsafe { ArrayView::new(elements) }
    }
}
