//! A nested `gpu_reduce!` whose length comes from the data, as over the rows of a sparse matrix. Each iteration gets a
//! few lanes, a warp or a block. That follows from its own length alone, and so do the bits of its result.

use super::groups::{ANY_GROUP, Groups};
use super::{Features, Schedule};
use crate::cxx::headers::{Header, NESTED, header};
use crate::schedule::config::{Config, Traffic};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, MAX_BLOCKS, Part, WARP};
use crate::schedule::{Scheduled, Work, tuning};

header!(UNEVEN_GROUPS = "uneven_groups.cuh" after NESTED);

/// The neighbouring iterations that go to the same block: a sector of the cache, in an array of 32-bit elements.
const DEALT_TOGETHER: u32 = 8;

pub struct UnevenGroups;

impl Schedule for UnevenGroups {
    fn applies(&self, work: &Work<'_>) -> bool {
        let summary = work.launch.program.summary;
        // A thread that only measures has no result to go on with, so it must leave at its first reduction.
        let reduces_once = matches!(*summary.shared_reductions, [(only, _)] if summary.loops[usize::from(only)].parent.is_none());
        reduces_once
            && work.plan.nested_len.is_none()
            && Groups.applies(work)
            && work.launch.space.count() < MAX_BLOCKS[0] * u64::from(WARP)
    }

    fn features(&self) -> Features {
        Features {
            numbers: &["hands", "of_warp"],
            constants: &[
                ("terms_of_lane", tuning::TERMS_OF_UNEVEN_LANE),
                ("terms_for_block", tuning::TERMS_FOR_UNEVEN_BLOCK),
                ("dealt_together", DEALT_TOGETHER),
            ],
            ..Features::PLAIN
        }
    }

    fn tune(&self, _: &Work<'_>, _: Traffic, config: &mut Config) {
        config.group = ANY_GROUP;
        config.single_grid = true;
    }

    fn describe(&self, _: &Config) -> String {
        "as many threads an iteration as its length needs".into()
    }

    fn header(&self) -> &'static Header {
        &UNEVEN_GROUPS
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.declare_body();
        entry.call("for_uneven_groups", [&entry.space(), "hands", "of_warp", "body"])
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        let (count, threads, warp) = (part.space.count(), u64::from(part.config.threads), u64::from(WARP));
        let of_warp = (count / (part.work.multiprocessors() * tuning::UNEVEN_WARPS)).clamp(1, warp);
        // An odd number, so that long iterations at a round distance from each other fall into different hands.
        let hands = count.div_ceil(threads / warp * of_warp) | 1;
        let cover = Cover::new(part.space.axes(), [hands, 1, 1], [threads, 1, 1], [1; 3]);
        Cover { numbers: [hands as u32, of_warp as u32], ..cover }
    }

    fn most_blocks(&self, scheduled: &Scheduled<'_>) -> u64 {
        Groups.most_blocks(scheduled)
    }
}
