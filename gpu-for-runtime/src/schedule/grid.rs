//! The CUDA grids that run one part of a launch.

use std::ops::Range;

use super::config::Config;
use super::parameters::{Packed, Values};
use super::scratch::Scratch;
use super::{Results, Scheduled, Work, tuning};
use crate::model::{Axis, GridShape, Portion, Space};

/// The threads of a warp.
pub(super) const WARP: u32 = 32;
/// CUDA's limit on the blocks along each dimension of a grid.
pub(super) const MAX_BLOCKS: [u64; 3] = [(1 << 31) - 1, 65_535, 65_535];
/// CUDA's limit on the threads along the third dimension of a block.
pub(super) const MAX_BLOCK_DEPTH: u64 = 64;
/// The most positions of an axis that one grid takes, so that a thread counts them in 32 bits.
const MAX_POSITIONS: u64 = 1 << 31;

/// Some consecutive positions of a launch's first axis.
pub(super) struct Part<'a> {
    pub work: &'a Work<'a>,
    pub config: &'a Config,
    /// Its iterations.
    pub space: Space,
    /// The first of those positions.
    pub position: u64,
    /// By argument: where element 0 of an array would be.
    pub addresses: &'a [u64],
}

/// How a schedule's blocks cover a part.
#[derive(Clone, Copy)]
pub(super) struct Cover {
    /// The axes that the kernel is told of, slowest first.
    pub axes: [Axis; 3],
    /// By dimension of the grid, so fastest first: the positions that there are.
    pub counts: [u64; 3],
    /// By dimension: the threads of a block.
    pub block: [u64; 3],
    /// By dimension: the positions that a block takes.
    pub per_block: [u64; 3],
    /// How many positions before the start the first thread begins.
    pub lead: u32,
    /// The values of the schedule's own parameters.
    pub numbers: [u32; 2],
    /// Set if it takes only this many of the part's first positions. The rest then gets another.
    pub covered: Option<u64>,
}

impl Cover {
    pub fn new(given: &[Axis], counts: [u64; 3], block: [u64; 3], per_block: [u64; 3]) -> Self {
        let mut axes = [Axis { start: 0, step: 1, count: 1 }; 3];
        axes[..given.len()].copy_from_slice(given);
        Self { axes, counts, block, per_block, lead: 0, numbers: [0; 2], covered: None }
    }

    /// One dimension of blocks over all the iterations.
    pub fn line(part: &Part<'_>, threads: u64, per_block: u64) -> Self {
        Self::new(part.space.axes(), [part.space.count(), 1, 1], [threads, 1, 1], [per_block, 1, 1])
    }
}

/// One grid.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub axes: [Axis; 3],
    /// Where the first axis starts, among the positions of the whole launch.
    pub position: u64,
    pub numbers: [u32; 2],
    /// How many private copies of its bins a block keeps.
    pub bin_copies: u32,
    pub shape: GridShape,
}

/// The grids of one part. There are several only if its schedule has steps, or if it is too large for one and its threads
/// share no results.
pub struct Grids<'a> {
    scheduled: &'a Scheduled<'a>,
    addresses: &'a [u64],
    cover: Cover,
    /// The positions that the cover leaves.
    rest: Range<u64>,
    first: Grid,
    /// The device memory that they need besides the arrays, if any.
    pub scratch: Option<Scratch>,
    /// Where a reply that [has only totals](Scratch::has_only_totals) goes, if not to that memory.
    pub reply: Option<u64>,
}

impl<'a> Grids<'a> {
    pub(super) fn new(
        scheduled: &'a Scheduled<'a>,
        portion: &Portion,
        addresses: &'a [u64],
        can_fail: bool,
    ) -> Self {
        let (space, positions) = (portion.space, &portion.positions);
        let (work, config, position) = (&scheduled.work, &scheduled.kernel.config, positions.start);
        let cover = config.schedule.cover(&Part { work, config, space, position, addresses });
        let shape = GridShape { grid: [1; 3], block: cover.block.map(|it| it as u32), shared_bytes: 0 };
        let first = Grid { axes: cover.axes, position, numbers: cover.numbers, bin_copies: 0, shape };
        let rest = cover.covered.map_or(positions.end, |covered| position + covered)..positions.end;
        let mut grids = Self { scheduled, addresses, cover, rest, first, scratch: None, reply: None };
        if config.single_grid {
            grids.size_single_grid(space.count());
        }
        grids.scratch = Scratch::new(scheduled, grids.blocks(), can_fail);
        grids
    }

    /// Calls `run` with the shape and the parameters of each grid.
    ///
    /// `scratch` is the address of the [`Scratch`]. `earlier` is needed only if the schedule
    /// [is ordered](Scheduled::is_ordered).
    pub fn try_for_each<E>(
        &self,
        scratch: u64,
        earlier: Option<&Results>,
        mut run: impl FnMut(GridShape, Packed<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (scheduled, kernel) = (self.scheduled, self.scheduled.kernel);
        let seed = earlier.map_or(&[][..], Results::total);
        let mut launch = |grid: &Grid| {
            tracing::debug!(
                target: "gpu_for",
                kernel = kernel.program.name,
                schedule = %kernel.config,
                obstacle = kernel.config.schedule.obstacle_before(&scheduled.work),
                grid = ?grid.shape.grid,
                block = ?grid.shape.block,
                waits = self.scratch.as_ref().is_some_and(|scratch| scratch.reply.is_some()),
                "launch",
            );
            let scratch = self.scratch.as_ref().map(|layout| (scratch, layout));
            let values =
                Values { scheduled, grid, scratch, reply: self.reply, addresses: self.addresses, seed };
            kernel.parameters.pack(&values, |packed| run(grid.shape, packed))
        };
        self.each_grid(&mut launch)?;
        let mut rest = self.rest.clone();
        while !rest.is_empty() {
            let grids =
                Self::new(scheduled, &scheduled.work.launch.space.portion(rest), self.addresses, false);
            grids.each_grid(&mut launch)?;
            rest = grids.rest;
        }
        Ok(())
    }

    fn size_single_grid(&mut self, iterations: u64) {
        let (work, config) = (&self.scheduled.work, &self.scheduled.kernel.config);
        let bins = self.scheduled.bin_bytes_before(config.arguments.len()) as u64;
        let mut blocks = if bins > 0 && !work.is_long() {
            // Every block clears and merges its bins, which its iterations should outweigh.
            let least = work.multiprocessors();
            (iterations / bins).clamp(least, least * tuning::BLOCKS_WITH_BINS)
        } else {
            config.schedule.most_blocks(self.scheduled)
        };
        for (dimension, size) in self.first.shape.grid.iter_mut().enumerate() {
            let needed = self.cover.counts[dimension].div_ceil(self.cover.per_block[dimension]);
            *size = needed.min(blocks).min(MAX_BLOCKS[dimension]) as u32;
            blocks /= u64::from(*size);
        }
        if let Some(fitting) = (tuning::BIN_BYTES as u64).checked_div(bins) {
            let worthwhile = iterations / self.blocks() / bins;
            self.first.bin_copies = 1 << fitting.min(worthwhile).clamp(1, tuning::BIN_COPIES).ilog2();
            self.first.shape.shared_bytes = bins as u32 * self.first.bin_copies;
        }
    }

    /// The number of blocks of a single grid.
    fn blocks(&self) -> u64 {
        self.first.shape.grid.iter().map(|&blocks| u64::from(blocks)).product()
    }

    fn each_grid<E>(&self, visit: &mut impl FnMut(&Grid) -> Result<(), E>) -> Result<(), E> {
        let kernel = self.scheduled.kernel;
        if kernel.config.single_grid {
            let steps = kernel.config.schedule.steps(&self.scheduled.work, self.first.shape.grid[0]);
            for (step, &blocks) in (0..).zip(&steps) {
                let shape = GridShape { grid: [blocks, 1, 1], ..self.first.shape };
                visit(&Grid { numbers: [step, 0], shape, ..self.first })?;
            }
            return if steps.is_empty() { visit(&self.first) } else { Ok(()) };
        }
        let Cover { counts, per_block, lead, .. } = self.cover;
        let rank = kernel.config.axis_types(kernel.program).len();
        let mut starts = [0; 3];
        loop {
            let (mut grid, mut ends) = (self.first, counts);
            for dimension in 0..rank {
                let (axis, start) = (&mut grid.axes[rank - 1 - dimension], starts[dimension]);
                let most = MAX_POSITIONS.min(MAX_BLOCKS[dimension] * per_block[dimension]);
                let count = most.min(counts[dimension] - start);
                *axis = Axis { start: axis.value(start), count, ..*axis };
                grid.shape.grid[dimension] = (count + u64::from(lead)).div_ceil(per_block[dimension]) as u32;
                ends[dimension] = start + count;
            }
            grid.position += starts[rank - 1];
            visit(&grid)?;
            let Some(next) = (0..rank).find(|&dimension| ends[dimension] < counts[dimension]) else {
                return Ok(());
            };
            starts[..next].fill(0);
            starts[next] = ends[next];
        }
    }
}
