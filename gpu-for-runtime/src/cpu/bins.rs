//! Partial results that one thread accumulates alone, to be merged afterwards.

use std::ops::Range;

use super::arithmetic::{apply, choose_type, identity, with_type};
use super::ledger::Ledger;
use crate::model::Primitive;
use crate::model::summary::Accumulation;

/// A row of primitives that start as the identity of one accumulation. Jobs write them through pointers.
pub(super) struct Bins {
    primitive: Primitive,
    how: Accumulation,
    count: usize,
    storage: *mut [Line],
}

/// Keeps the bins of two threads off each other's cache lines.
#[derive(Clone, Copy)]
#[repr(align(128))]
struct Line(#[allow(dead_code)] [u8; 128]);

// SAFETY: shared access gives out only raw pointers, and `merge` is unsafe.
unsafe impl Sync for Bins {}

impl Bins {
    pub fn new(primitive: Primitive, how: Accumulation, count: usize) -> Self {
        let lines = vec![Line([0; _]); (count * primitive.size()).div_ceil(size_of::<Line>())];
        let storage = Box::into_raw(lines.into_boxed_slice());
        // SAFETY: the storage has room for `count` aligned values, and zero is a value of each type.
        with_type!(primitive, N => unsafe {
            std::slice::from_raw_parts_mut(storage.cast::<N>(), count).fill(identity(how));
        });
        Self { primitive, how, count, storage }
    }

    /// Points to one of the bins.
    pub fn at(&self, position: usize) -> *mut u8 {
        self.storage.cast::<u8>().wrapping_add(position * self.primitive.size())
    }

    /// Accumulates each of these bins, in order, into the value at `home + position * stride`.
    ///
    /// # Safety
    /// Those values are of the bins' type, and no other thread is using them or the bins.
    pub unsafe fn merge(
        &self,
        positions: Range<usize>,
        home: *mut u8,
        stride: usize,
        ledger: Option<&Ledger>,
    ) {
        assert!(positions.end <= self.count);
        with_type!(self.primitive, N => for position in positions {
            // SAFETY: the caller's promise.
            let (target, bin) =
                unsafe { (&mut *home.cast::<N>().add(position * stride), *self.at(position).cast::<N>()) };
            let wrap = apply(self.how, target, bin);
            ledger.inspect(|ledger| ledger.record(std::ptr::from_mut(target).addr(), wrap));
        });
    }
}

impl Drop for Bins {
    fn drop(&mut self) {
        // SAFETY: `new` made it from a box.
        drop(unsafe { Box::from_raw(self.storage) });
    }
}
