//! Strided arrays on their way to a device.

use std::ptr;

use crate::link::types::GpuType;
use crate::model::StrideShape;

/// A packed copy of an array with gaps, for the device. If it may be written, dropping it copies it back.
pub(crate) struct Gathered<T> {
    pub elements: Vec<T>,
    home: Option<(*mut T, StrideShape)>,
}

impl<T: GpuType> Gathered<T> {
    /// # Safety
    /// The elements of `grid` from `lowest` can be read, and written if `written`, until this is dropped.
    pub unsafe fn new(lowest: *mut T, grid: StrideShape, written: bool) -> Self {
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
