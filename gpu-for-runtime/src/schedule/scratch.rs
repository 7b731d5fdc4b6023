//! The layout of the device memory that one part needs besides its arrays.
//!
//! In order: a scan's tiles, an audit's claims, the report, the print log, the accumulators' totals, the total of a
//! reduction or scan, the blocks' partial results, and the spilled parameters. One call zeroes the
//! tiles and the report's header, and one copy brings back everything from the report to the totals.

use super::choice::Mapping;
use super::report::{HEADER_BYTES, LOG_BYTES, REPORT_BYTES};
use super::tally::TALLY_BYTES;
use super::variant::Variant;
use super::{Claim, Reply};

const ALIGN: usize = 256;

pub(super) struct Scratch {
    /// The address, or zero if the part needs no memory.
    pub base: u64,
    pub bytes: usize,
    pub zeroed: usize,
    report: usize,
    reply: ReplyLayout,
    tally_partials: usize,
    workspace: usize,
    spill: usize,
}

/// Offsets from the start of the report.
pub(super) struct ReplyLayout {
    pub tallies: usize,
    pub total: usize,
    pub end: usize,
}

impl ReplyLayout {
    pub fn of(variant: &Variant) -> Self {
        let tallies = REPORT_BYTES + if variant.program.prints { LOG_BYTES } else { 0 };
        let total = tallies + (variant.tallies * TALLY_BYTES).next_multiple_of(ALIGN);
        Self { tallies, total, end: total + variant.total.map_or(0, |layout| layout.size) }
    }
}

impl Scratch {
    pub fn new(variant: &Variant, blocks: u64) -> Self {
        let blocks = blocks as usize;
        let (tiles, partials) = match (variant.schedule.mapping, variant.total) {
            (Mapping::Scan, Some(value)) => (blocks * value.size.div_ceil(4) * 8, 0),
            // Each value has a flag after it.
            (_, Some(value)) => (0, blocks * (value.size + value.align)),
            (_, None) => (0, 0),
        };
        let claims = variant.claims.unwrap_or(0) * size_of::<Claim>();
        let (report, reply) = ((tiles + claims).next_multiple_of(ALIGN), ReplyLayout::of(variant));
        let tally_partials = (report + reply.end).next_multiple_of(ALIGN);
        let value_partials =
            (tally_partials + blocks * variant.tallies * TALLY_BYTES).next_multiple_of(ALIGN);
        let spill = (value_partials + partials).next_multiple_of(ALIGN);
        Self {
            base: 0,
            bytes: spill + variant.parameters.spill_bytes,
            zeroed: report + HEADER_BYTES,
            report,
            reply,
            tally_partials,
            workspace: if tiles > 0 { 0 } else { value_partials },
            spill,
        }
    }

    pub fn reply(&self) -> Reply {
        Reply { address: self.report(), bytes: self.reply.end }
    }

    pub fn report(&self) -> u64 {
        self.base + self.report as u64
    }

    pub fn tally_totals(&self) -> u64 {
        self.report() + self.reply.tallies as u64
    }

    pub fn total(&self) -> u64 {
        self.report() + self.reply.total as u64
    }

    pub fn tally_partials(&self) -> u64 {
        self.base + self.tally_partials as u64
    }

    /// A scan's tiles, or a reduction's partial values.
    pub fn workspace(&self) -> u64 {
        self.base + self.workspace as u64
    }

    pub fn spill(&self) -> u64 {
        self.base + self.spill as u64
    }
}
