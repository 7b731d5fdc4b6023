//! Bounded ranges of device memory.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

/// Bytes of device memory that stay allocated for `'a`. They have no type and no reference points to them,
/// so it is safe to fill and copy them. It takes `unsafe` to read them as values, or to run a kernel on them.
#[derive(Clone, Copy, Debug, Default)]
pub struct DeviceSpan<'a> {
    pub(super) address: u64,
    pub(super) len: usize,
    pub(super) memory: PhantomData<&'a ()>,
}

impl DeviceSpan<'_> {
    #[inline]
    pub fn address(self) -> u64 {
        self.address
    }

    /// The number of bytes.
    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    /// # Panics
    /// If the range is out of bounds.
    #[inline]
    pub fn slice(self, bytes: impl RangeBounds<usize>) -> Self {
        let start = match bytes.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match bytes.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        assert!(start <= end && end <= self.len, "bytes {start}..{end} are not within {}", self.len);
        Self { address: self.address + start as u64, len: end - start, ..self }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;

    #[test]
    fn a_part_never_leaves_its_span() {
        let span = DeviceSpan { address: 1000, len: 100, memory: PhantomData };
        let bounds = |part: DeviceSpan<'_>| (part.address(), part.len());
        assert_eq!(bounds(span.slice(10..).slice(..=4)), (1010, 5));
        assert_eq!(bounds(span.slice(100..)), (1100, 0));
        assert!(catch_unwind(|| span.slice(..101)).is_err());
        assert!(catch_unwind(|| span.slice(101..)).is_err());
        assert!(catch_unwind(|| span.slice(..=usize::MAX)).is_err());
    }
}
