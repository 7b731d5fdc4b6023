//! What an audited kernel is told of each argument. `cxx/schedules/audit.cuh` reads it.

use std::ops::Range;
use std::slice;

/// What starts the message of a kernel that has found a claim false.
pub(super) const FINDING: &str = "audit: ";

/// The span of an array. That of any other argument is empty.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Claim {
    origin: u64,
    size: u64,
    start: u64,
    end: u64,
    marks: u64,
    name: [u8; 24],
}

impl Claim {
    /// The mark of an element that no thread has used.
    pub const UNUSED: u32 = 0;
    /// The mark of an element that several iterations have used.
    pub const SHARED: u32 = u32::MAX;

    /// An argument with no span.
    pub fn named(name: &str) -> Self {
        let mut claim = Self::default();
        let len = name.len().min(claim.name.len() - 1);
        claim.name[..len].copy_from_slice(&name.as_bytes()[..len]);
        claim
    }

    /// `marks` is zero, or the address of zeroed `u32`s. The kernel sets the first if the others are
    /// incomplete, and those are for the elements of the span.
    pub fn with_span(self, origin: u64, size: usize, span: &Range<usize>, marks: u64) -> Self {
        Self { origin, size: size as u64, start: span.start as u64, end: span.end as u64, marks, ..self }
    }

    pub(super) fn bytes(claims: &[Self]) -> &[u8] {
        // SAFETY: a claim is integers with no padding.
        unsafe { slice::from_raw_parts(claims.as_ptr().cast(), size_of_val(claims)) }
    }
}
