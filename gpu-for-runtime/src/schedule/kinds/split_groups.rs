//! Nested reductions whose shape suits no warp or block: they go down the columns of an array, or are too few to fill
//! the device. A block takes a tile of the iterations, and one piece of their terms.

use super::groups::{ANY_GROUP, Groups, busy_threads};
use super::{Features, Schedule, Workspace};
use crate::args::Arg;
use crate::cxx::headers::{Header, NESTED, header};
use crate::plan::Strides;
use crate::schedule::config::{Config, Traffic};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part};
use crate::schedule::{Scheduled, Work, spread, tuning};

header!(SPLIT_GROUPS = "split_groups.cuh" after NESTED);

/// The room for what one piece has folded of one iteration. A sum that watches for overflow just fits.
const ITEM_BYTES: u32 = 48;
/// The room for the counters of one tile.
const EXCHANGE_BYTES: u32 = 16;
/// The fewest columns that are worth reading side by side: a sector of the cache, if they have 32 bits.
const FEWEST_COLUMNS: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SplitGroups {
    /// Neighbouring threads take neighbouring iterations.
    Columns,
    /// Neighbouring threads take neighbouring terms, and a tile is one iteration.
    Rows,
}

/// How a launch is cut. It is the same for all its parts, so that the bits of a result do not depend on those.
struct Tiling {
    /// The iterations of a tile.
    width: u64,
    /// The blocks that share each reduction of a tile.
    pieces: u64,
    /// The reductions that have blocks of their own.
    stages: u64,
}

impl Schedule for SplitGroups {
    fn applies(&self, work: &Work<'_>) -> bool {
        let (reductions, count) = (work.launch.program.summary.shared_reductions, work.launch.space.count());
        let is_large = |terms: u64| count.saturating_mul(terms) >= spread::fewest_terms(work);
        // The iterations of a tile meet at barriers, so all must run the same reductions.
        if !(work.plan.nested_len.is_some_and(is_large)
            && reductions.iter().all(|&(_, always)| always)
            && Groups.applies(work))
        {
            return false;
        }
        match self {
            Self::Columns => {
                let fills_device = can_split(work) || count >= FEWEST_COLUMNS * work.multiprocessors();
                fills_device && goes_down_columns(work)
            }
            Self::Rows => self.tiling(work).pieces > 1,
        }
    }

    fn features(&self) -> Features {
        const fn constants(side_by_side: u32) -> [(&'static str, u32); 3] {
            [("side_by_side", side_by_side), ("item_bytes", ITEM_BYTES), ("exchange_bytes", EXCHANGE_BYTES)]
        }
        let constants = match self {
            Self::Columns => &const { constants(1) },
            Self::Rows => &const { constants(0) },
        };
        Features { has_workspace: true, numbers: &["width", "pieces"], constants, ..Features::PLAIN }
    }

    fn tune(&self, work: &Work<'_>, _: Traffic, config: &mut Config) {
        config.group = ANY_GROUP;
        config.single_grid = true;
        if work.is_small() {
            config.rounds = tuning::TERMS_IN_FLIGHT;
            config.resident_blocks = Some(tuning::RESIDENT_FOLDING_BLOCKS);
        }
    }

    fn describe(&self, _: &Config) -> String {
        match self {
            Self::Columns => "reductions down columns, side by side".into(),
            Self::Rows => "several blocks an iteration".into(),
        }
    }

    fn header(&self) -> &'static Header {
        &SPLIT_GROUPS
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.declare_body();
        let function =
            format!("for_split_groups<{}>", entry.work.launch.program.summary.shared_reductions.len());
        entry.call(&function, [&entry.space(), "workspace", "width", "pieces", "body"])
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        let Tiling { width, pieces, stages } = self.tiling(part.work);
        let blocks = part.space.count().div_ceil(width) * pieces * stages;
        let cover = Cover::new(part.space.axes(), [blocks, 1, 1], [part.config.threads.into(), 1, 1], [1; 3]);
        Cover { numbers: [width as u32, pieces as u32], ..cover }
    }

    fn most_blocks(&self, scheduled: &Scheduled<'_>) -> u64 {
        Groups.most_blocks(scheduled)
    }

    /// A count of the blocks that have started, and then an exchange for each stage and tile.
    fn workspace(&self, work: &Work<'_>, blocks: usize) -> Workspace {
        let Tiling { width, pieces, .. } = self.tiling(work);
        if pieces == 1 {
            return Workspace::default();
        }
        let exchange = u64::from(EXCHANGE_BYTES) + pieces * width * u64::from(ITEM_BYTES);
        Workspace::of_zeros(EXCHANGE_BYTES as usize + blocks / pieces as usize * exchange as usize)
    }
}

impl SplitGroups {
    fn tiling(self, work: &Work<'_>) -> Tiling {
        let (count, threads) = (work.launch.space.count(), u64::from(tuning::THREADS));
        let blocks = work.multiprocessors() * tuning::BLOCKS_OF_SPLIT_REDUCTIONS;
        let width = match self {
            Self::Rows => 1,
            Self::Columns if count / blocks >= tuning::COLUMNS_OF_BLOCK || !can_split(work) => {
                1 << (count * threads / busy_threads(work)).clamp(FEWEST_COLUMNS, threads).ilog2()
            }
            Self::Columns if count <= tuning::COLUMNS_OF_BLOCK => count,
            Self::Columns => {
                count.div_ceil(count.div_ceil(tuning::COLUMNS_OF_BLOCK)).next_multiple_of(FEWEST_COLUMNS)
            }
        };
        let worthwhile = work.plan.nested_len.unwrap_or(0) / (threads / width * tuning::TERMS_OF_THREAD);
        match (blocks / count.div_ceil(width)).min(worthwhile) {
            pieces @ 2.. if can_split(work) => {
                Tiling { width, pieces, stages: work.launch.program.summary.shared_reductions.len() as u64 }
            }
            _ => Tiling { width, pieces: 1, stages: 1 },
        }
    }
}

/// Blocks that do not finish a tile leave early, so they could hand in no tallies or bins.
fn can_split(work: &Work<'_>) -> bool {
    let has_tallies = work.launch.args.list().iter().any(|arg| matches!(arg, Arg::Accumulator(_)));
    !has_tallies && work.plan.arrays.iter().all(|array| array.bins.is_none())
}

/// Whether the terms of neighbouring iterations lie closer together than those of one.
fn goes_down_columns(work: &Work<'_>) -> bool {
    let (summary, axes) = (work.launch.program.summary, work.launch.space.axes());
    let is_shared = |id| summary.shared_reductions.iter().any(|&(shared, _)| shared == id);
    let by_term =
        |strides: &Strides| strides.loops.iter().find(|&&(id, _)| is_shared(id)).map(|&(_, stride)| stride);
    let by_iteration = |strides: &Strides| by_term(strides).map(|_| strides.axes[axes.len() - 1]);
    let skips = |strides: &Strides| by_term(strides).filter(|stride| stride.unsigned_abs() > 1);
    axes[axes.len() - 1].count > 1
        && spread::bytes(work, skips) > 0
        && spread::bytes(work, by_iteration) < spread::bytes(work, by_term)
}
