//! A single value on the host that a launch updates: an accumulator, or the total of a reduction or scan.

use std::cell::Cell;

use crate::link::types::{GpuType, decode, encode};
use crate::memory::HostSpan;
use crate::model::Element;

/// A mutable borrow of one value, with its type erased. As with a `&Cell`, its copies stay on one thread.
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    /// Its type.
    pub element: &'static Element,
    cell: &'a dyn ErasedCell,
}

impl<'a> Variable<'a> {
    #[inline]
    pub(crate) fn new<T: GpuType>(value: &'a mut T) -> Self {
        Self { element: Element::of::<T>(), cell: Cell::from_mut(value) }
    }

    /// Writes the value to the start of `bytes`, in the device's form. Padding stays as it was.
    pub(crate) fn load(&self, bytes: &mut [u8]) {
        self.cell.load(bytes);
    }

    /// Replaces the value by the one at the start of `bytes`. Any bytes give a valid value.
    pub(crate) fn store(&self, bytes: &[u8]) {
        self.cell.store(bytes);
    }

    /// The value as an array of one.
    pub(super) fn span(&self) -> HostSpan<'a> {
        self.cell.span()
    }
}

trait ErasedCell {
    fn load(&self, bytes: &mut [u8]);
    fn store(&self, bytes: &[u8]);
    fn span(&self) -> HostSpan<'_>;
}

impl<T: GpuType> ErasedCell for Cell<T> {
    fn load(&self, bytes: &mut [u8]) {
        encode(&self.get(), bytes);
    }

    fn store(&self, bytes: &[u8]) {
        self.set(decode(bytes));
    }

    fn span(&self) -> HostSpan<'_> {
        HostSpan::of_cells(std::slice::from_ref(self))
    }
}
