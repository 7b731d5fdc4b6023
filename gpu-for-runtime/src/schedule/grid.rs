//! The blocks and threads that cover one part of a launch.

use std::ops::Range;

use super::Kernel;
use super::choice::{Argument, BIN_BYTES, LaneUse, Mapping, bin_bytes};
use crate::args::{Arg, Array};
use crate::model::{Axis, GridShape};

/// The most positions of an axis that one grid takes, so that a thread counts them in 32 bits.
const MAX_POSITIONS: u64 = 1 << 31;
/// The most blocks along each dimension.
const MAX_BLOCKS: [u64; 3] = [(1 << 31) - 1, 65_535, 65_535];

/// One kernel launch.
pub(super) struct Grid {
    pub axes: [Axis; 3],
    /// The part's first axis, before any cut into rows or grids.
    pub line: Axis,
    /// Where the first axis starts, among the positions of the whole loop.
    pub position: u64,
    /// How many positions before the start the first thread begins.
    pub lead: u32,
    /// How many private copies of its bins a block keeps.
    pub bin_copies: u32,
    pub shape: GridShape,
}

/// The grids of one part: nearly always one, and always one if its threads meet.
pub(super) struct Grids<'a> {
    kernel: &'a Kernel<'a>,
    first: Grid,
    /// By dimension, so fastest axis first: the positions that a block takes, and that there are.
    per_block: [u64; 3],
    counts: [u64; 3],
}

impl<'a> Grids<'a> {
    pub fn new(kernel: &'a Kernel<'a>, positions: Range<u64>, addresses: &[u64]) -> Self {
        let schedule = &kernel.variant.schedule;
        let (position, space) = (positions.start, kernel.launch.space.part(positions));
        let mut axes = [Axis { start: 0, step: 1, count: 1 }; 3];
        let (line, rank) = (space.axes()[0], schedule.axis_types(kernel.launch.program).len());
        axes[..space.axes().len()].copy_from_slice(space.axes());
        if schedule.mapping == Mapping::HiddenRows {
            axes[..2].copy_from_slice(&kernel.rows_of(line));
        }

        let mut counts = [space.count(), 1, 1];
        let (threads, share) = (u64::from(schedule.threads), u64::from(schedule.run * schedule.rounds));
        let (block, per_block) = match schedule.mapping {
            Mapping::Rows | Mapping::HiddenRows => {
                counts
                    .iter_mut()
                    .zip(axes[..rank].iter().rev())
                    .for_each(|(count, axis)| *count = axis.count);
                let [x, y, z] = kernel.block_of_rows(counts);
                ([x, y, z], [x, y * share, z])
            }
            Mapping::Groups => ([threads, 1, 1], [threads / u64::from(schedule.group), 1, 1]),
            _ => {
                let threads = if schedule.whole_launch { threads } else { kernel.block_of_line(counts[0]) };
                ([threads, 1, 1], [threads * share, 1, 1])
            }
        };
        let shape = GridShape { grid: [1; 3], block: block.map(|threads| threads as u32), shared_bytes: 0 };
        let lead = if schedule.whole_launch { 0 } else { kernel.lead(position, addresses) };
        let mut grids = Self {
            kernel,
            first: Grid { axes, line, position, lead, bin_copies: 0, shape },
            per_block,
            counts,
        };
        if schedule.whole_launch {
            grids.cover_at_once(space.count());
        }
        grids
    }

    /// Sizes the one grid whose threads loop until the part is done.
    fn cover_at_once(&mut self, iterations: u64) {
        let (kernel, variant) = (self.kernel, self.kernel.variant);
        let processors = u64::from(kernel.hardware.multiprocessors);
        let bins = kernel.bin_bytes_before(variant.schedule.arguments.len()) as u64;
        let mut blocks = match variant.schedule.mapping {
            // Every block clears and merges its bins, which its iterations should outweigh.
            _ if bins > 0 && !variant.program.heavy => (iterations / bins).clamp(processors, processors * 24),
            Mapping::Scan => MAX_BLOCKS[0],
            Mapping::Groups if variant.tallies == 0 && bins == 0 => MAX_BLOCKS[0],
            // Several waves of blocks even out the work, and are still few enough for one block to fold.
            _ if variant.program.heavy => processors * 32,
            _ => processors * 16,
        };
        if variant.schedule.mapping == Mapping::Scan {
            let limit = blocks * self.per_block[0];
            assert!(iterations <= limit, "gpu-for: this scan can have at most {limit} iterations");
        }
        for (dimension, size) in self.first.shape.grid.iter_mut().enumerate() {
            let needed = self.counts[dimension].div_ceil(self.per_block[dimension]);
            *size = needed.min(blocks).min(MAX_BLOCKS[dimension]) as u32;
            blocks /= u64::from(*size);
        }
        if let Some(fitting) = (BIN_BYTES as u64).checked_div(bins) {
            let worthwhile = iterations / self.blocks() / bins;
            self.first.bin_copies = 1 << fitting.min(worthwhile).clamp(1, 32).ilog2();
            self.first.shape.shared_bytes = bins as u32 * self.first.bin_copies;
        }
    }

    /// The number of blocks, if they meet.
    pub fn blocks(&self) -> u64 {
        self.first.shape.grid.iter().map(|&blocks| u64::from(blocks)).product()
    }

    pub fn try_for_each<E>(&self, mut launch: impl FnMut(&Grid) -> Result<(), E>) -> Result<(), E> {
        if self.kernel.variant.schedule.whole_launch {
            return launch(&self.first);
        }
        let rank = self.kernel.variant.schedule.axis_types(self.kernel.launch.program).len();
        let mut starts = [0; 3];
        loop {
            let mut grid = Grid { ..self.first };
            let mut ends = self.counts;
            for dimension in 0..rank {
                let (axis, start) = (&mut grid.axes[rank - 1 - dimension], starts[dimension]);
                let most = MAX_POSITIONS.min(MAX_BLOCKS[dimension] * self.per_block[dimension]);
                let count = most.min(self.counts[dimension] - start);
                *axis = Axis { start: axis.value(start), count, ..*axis };
                grid.shape.grid[dimension] =
                    (count + u64::from(grid.lead)).div_ceil(self.per_block[dimension]) as u32;
                ends[dimension] = start + count;
            }
            grid.position += starts[rank - 1];
            launch(&grid)?;
            let Some(next) = (0..rank).find(|&dimension| ends[dimension] < self.counts[dimension]) else {
                return Ok(());
            };
            starts[..next].fill(0);
            starts[next] = ends[next];
        }
    }
}

impl Kernel<'_> {
    pub(super) fn array(&self, argument: usize) -> &Array<'_> {
        let Arg::Array(array) = &self.launch.args.list()[argument] else {
            unreachable!("argument {argument} is an array")
        };
        array
    }

    /// The first element that the iteration at `position` has of an array in registers.
    pub(super) fn first_element(&self, argument: usize, position: u64) -> u64 {
        self.plan.arrays[argument].lanes.map_or(0, |lanes| lanes.first as u64 + position * lanes.width as u64)
    }

    /// The room for one copy of the private bins of all earlier arguments.
    pub(super) fn bin_bytes_before(&self, argument: usize) -> usize {
        let earlier = self.variant.schedule.arguments[..argument].iter().enumerate();
        earlier
            .filter(|(_, argument)| matches!(argument, Argument::Bins { .. }))
            .map(|(n, _)| bin_bytes(self.array(n), &self.plan.arrays[n]))
            .sum()
    }

    /// The lead that aligns the runs of one array: a written one if there is any, since a misaligned
    /// store costs more than a misaligned load.
    fn lead(&self, position: u64, addresses: &[u64]) -> u32 {
        let schedule = &self.variant.schedule;
        let lanes = schedule.arguments.iter().enumerate().filter_map(|(n, argument)| match *argument {
            Argument::Lanes { width, usage } => Some((usage == LaneUse::Read, n, u64::from(width))),
            _ => None,
        });
        let Some((_, n, width)) = lanes.min() else { return 0 };
        let size = self.array(n).element.layout.size as u64;
        let start = addresses[n].wrapping_add(self.first_element(n, position) * size);
        let word = 1 << (u64::from(schedule.run) * width * size).trailing_zeros().min(4);
        (0..schedule.run)
            .find(|&lead| start.wrapping_sub(u64::from(lead) * width * size) & (word - 1) == 0)
            .unwrap_or(0)
    }

    /// The rows and columns that hold every index of a line.
    fn rows_of(&self, line: Axis) -> [Axis; 2] {
        let pitch = self
            .variant
            .schedule
            .stencil
            .and_then(|stencil| stencil.pitch(self.launch))
            .expect("the line has rows");
        let [first, last] = [0, line.count - 1].map(|position| line.value(position) as u64 / pitch);
        [
            Axis { start: first.into(), step: 1, count: last - first + 1 },
            Axis { start: 0, step: 1, count: pitch },
        ]
    }

    /// Long iterations get smaller blocks, so that a few of them still reach every multiprocessor.
    fn block_of_line(&self, count: u64) -> u64 {
        let threads = u64::from(self.variant.schedule.threads);
        let each = count / (2 * u64::from(self.hardware.multiprocessors));
        if !self.launch.program.heavy || (threads > 256 && each >= threads) {
            threads
        } else {
            each.clamp(32, 128).next_power_of_two()
        }
    }

    /// Light bodies get wide blocks, which stream well. Long ones get tiles, whose threads share
    /// rows and columns in the cache. What a short axis cannot use goes to the others.
    fn block_of_rows(&self, [columns, rows, planes]: [u64; 3]) -> [u64; 3] {
        let schedule = &self.variant.schedule;
        let threads = u64::from(schedule.threads);
        let enough_for = |count: u64| count.min(threads).next_power_of_two();
        let mut x = enough_for(columns).min(if self.launch.program.heavy { 32 } else { threads });
        while x > 32 && columns.wrapping_neg() % x > columns / 8 {
            x /= 2;
        }
        let y = enough_for(rows.div_ceil(schedule.rounds.into())).min(threads / x);
        let z = enough_for(planes).min(threads / (x * y)).min(64);
        [threads / (y * z), y, z]
    }
}
