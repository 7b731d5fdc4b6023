//! The structs that the host and a kernel exchange.

use std::ops::Range;

use crate::cxx::record::{Record, Shared, record};
use crate::cxx::writer::Writer;

/// The room for the message of the first failure, or for the values that it shows.
pub(super) const FAILURE_BYTES: usize = 4096;
/// A report is its header, and then that room.
pub(super) const REPORT_BYTES: usize = size_of::<Header>() + FAILURE_BYTES;
/// The most that one part of a launch can print: a [`Print`] for each call, and its values.
pub(super) const LOG_BYTES: usize = 1 << 20;
/// The arrays whose wraps are told apart. Later arguments share their entries.
pub(super) const WRAP_ENTRIES: usize = 16;

record! {
    /// The start of a report, which begins as zeros.
    pub(super) struct Header {
        pub failed: u32,
        /// Whether the failure is a user's `panic!` with its values, rather than a message.
        pub is_replay: u32,
        pub line: u32,
        pub replayed_bytes: u32,
        pub next_tile: u32,
        pub finished_blocks: u32,
        pub log_bytes: u64,
        pub prints_kept: u64,
        pub prints_dropped: u64,
        /// By array: a checksum of its wraps. Those of a launch's parts add to zero unless a sum left its type.
        pub checksums: [u64; WRAP_ENTRIES],
        /// By array: a line that wrapped, doubled, plus one if it subtracted.
        pub wrap_sites: [u32; WRAP_ENTRIES],
    }

    /// An entry of the print log. Its values follow, padded to 8 bytes.
    pub(super) struct Print {
        pub line: u32,
        pub bytes: u32,
    }

    /// What shows whether a running total of integers has left its type.
    pub(super) struct Overflow {
        /// Of a sum: the wraps past the top of the type, less those past the bottom.
        pub wraps: i64,
        /// Of a product: roughly its true value.
        pub estimate: f64,
        /// A line that added or multiplied, or zero.
        pub line: u32,
        /// A line that subtracted, or zero.
        pub subtracting_line: u32,
    }

    /// The total of one accumulator over a block or a grid.
    pub(super) struct Total {
        pub value: [u8; 16],
        pub overflow: Overflow,
        unused: u64,
    }

    /// Which elements of an array are private bins, and where their copies lie in shared memory.
    pub(super) struct BinPlace {
        pub first: u64,
        pub count: u32,
        pub offset: u32,
        pub copies: u32,
        pub unused: u32,
    }

    /// What an audited kernel is told of an argument: the span of an array, and nothing of any other.
    pub struct Claim {
        origin: u64,
        size: u64,
        start: u64,
        end: u64,
        marks: u64,
        name: [u8; 24],
    }
}

/// Writes the C++ of every record.
pub(super) fn define(out: &mut Writer) {
    let all =
        [Header::define, Print::define, Overflow::define, Total::define, BinPlace::define, Claim::define];
    all.iter().for_each(|define| define(out));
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

    /// The claims as the kernel reads them.
    pub fn bytes(claims: &[Self]) -> Vec<u8> {
        let mut bytes = vec![0; size_of_val(claims)];
        claims.iter().zip(bytes.chunks_mut(size_of::<Self>())).for_each(|(claim, bytes)| claim.write(bytes));
        bytes
    }
}
