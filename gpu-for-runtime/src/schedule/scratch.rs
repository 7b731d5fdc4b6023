//! The layout of the device memory that one part needs besides its arrays.
//!
//! In order: the schedule's workspace, an audit's claims, the report, the print log, the accumulators' totals, the
//! total of a reduction or scan, the blocks' partial tallies, and the spilled parameters. So one call zeroes all that
//! must start as zeros, and one copy brings back everything from the report to the totals.

use std::ops::Range;

use super::Scheduled;
use super::kernel::Kernel;
use super::records::{Claim, Header, LOG_BYTES, REPORT_BYTES, Total};
use crate::model::summary::Form;

/// The alignment of the whole, and of each piece that may hold a user's type.
const ALIGN: usize = 256;
/// One thread stores a larger total across the bus more slowly than a copy moves it.
const FEW_BYTES: usize = 64;

/// Offsets into that memory, which is aligned to 256 and is the part's alone until its reply has been read.
pub struct Scratch {
    /// Its size.
    pub bytes: usize,
    /// What must start as zeros.
    pub zeroed: Range<usize>,
    /// Where an audited kernel finds its [`Claim`]s.
    pub claims: usize,
    /// Where the parameters that did not fit go.
    pub spill: usize,
    /// What the part has to say once it has finished: a few kilobytes, or more for a loop that prints. Without a
    /// reply, there is nothing to wait for.
    pub reply: Option<Range<usize>>,
    /// Whether the reply is a few totals and an empty report. The kernel can then store those anywhere, and needs no zeros.
    pub has_only_totals: bool,
    pub(super) tally_totals: usize,
    pub(super) total: usize,
    pub(super) tally_partials: usize,
}

/// Offsets from the start of a reply.
pub(super) struct ReplyLayout {
    pub tallies: usize,
    pub total: usize,
    pub end: usize,
}

impl ReplyLayout {
    pub fn of(kernel: &Kernel) -> Self {
        let tallies = REPORT_BYTES + if kernel.program.prints { LOG_BYTES } else { 0 };
        let total = (tallies + kernel.tallies * size_of::<Total>()).next_multiple_of(ALIGN);
        Self { tallies, total, end: total + kernel.total.map_or(0, |layout| layout.size) }
    }
}

impl Scratch {
    /// The layout for a grid of this many blocks, unless it needs no memory.
    #[inline]
    pub(super) fn new(scheduled: &Scheduled<'_>, blocks: u64, can_fail: bool) -> Option<Self> {
        let (kernel, blocks) = (scheduled.kernel, blocks as usize);
        let replies = can_fail || kernel.always_replies;
        let workspace = kernel.config.schedule.workspace(&scheduled.work, blocks);
        if !replies && kernel.parameters.spill_bytes == 0 && workspace.bytes == 0 {
            return None;
        }
        let claims = kernel.claims.unwrap_or(0) * size_of::<Claim>();
        let (report, reply) = ((workspace.bytes + claims).next_multiple_of(ALIGN), ReplyLayout::of(kernel));
        let tally_partials = (report + reply.end).next_multiple_of(ALIGN);
        let spill = (tally_partials + blocks * kernel.tallies * size_of::<Total>()).next_multiple_of(ALIGN);
        let is_scan = matches!(kernel.program.summary.form, Form::Scan(_));
        Some(Self {
            bytes: spill + kernel.parameters.spill_bytes,
            zeroed: if workspace.zeroed > 0 { workspace.bytes - workspace.zeroed } else { report }
                ..report + size_of::<Header>(),
            claims: report - claims,
            spill,
            reply: replies.then_some(report..report + reply.end),
            has_only_totals: replies
                && !(can_fail || kernel.always_reports || workspace.zeroed > 0 || is_scan)
                && kernel.total.is_none_or(|total| total.size <= FEW_BYTES),
            tally_totals: report + reply.tallies,
            total: report + reply.total,
            tally_partials,
        })
    }
}
