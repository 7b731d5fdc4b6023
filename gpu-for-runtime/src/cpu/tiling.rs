//! Decides whether a loop is faster in tiles than in its own order.

use std::array;

use super::lane::{MOST_ROWS, STRIDE, most_columns};
use super::schedule::written_captures;
use crate::args::{Arg, Args};
use crate::model::summary::{Access, Elements, Form};
use crate::model::{Facility, Program, Space};
use crate::plan::{Inputs, Plan, Strides};

/// The usual first-level cache. An address decides which set holds its line.
const CACHE_LINE: u64 = 64;
const CACHE_SETS: u64 = 64;
const LINES_IN_A_SET: u64 = 8;

/// A smaller loop has little to gain, and would notice the time that choosing takes.
const LEAST_STEPPED_OPERATIONS: u64 = 1 << 16;
const LEAST_CROSSWISE_ITERATIONS: u64 = 1 << 16;

/// A shorter side fills neither a vector loop nor a cache line.
const LEAST_SIDE: u64 = 16;
const MOST_CROSSWISE_SIDE: u64 = 256;

/// Threads finish together only if each has several tiles.
const TILES_FOR_A_THREAD: u64 = 4;

/// How a launch is cut into blocks of iterations.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    /// By axis: how many positions a whole tile has.
    extents: [u64; 3],
    /// Whether a tile's iterations step through their inner loop together.
    pub in_step: bool,
}

/// What the choice rests on.
struct Launch<'a> {
    program: &'a Program,
    space: &'a Space,
    args: &'a Args<'a>,
    plan: &'a Plan,
    threads: u64,
}

impl Tiling {
    /// The tiles of a launch, if it has any.
    pub fn choose(
        program: &Program,
        space: &Space,
        args: &Args<'_>,
        plan: &Plan,
        threads: usize,
    ) -> Option<Self> {
        let launch = Launch { program, space, args, plan, threads: threads as u64 };
        let tiling = launch.stepped().or_else(|| launch.crosswise()).filter(|_| launch.may_reorder())?;
        let (tile, in_step) = (&tiling.extents[..space.axes().len()], tiling.in_step);
        tracing::debug!(target: "gpu_for", name = program.name, ?tile, in_step, "running a loop in tiles");
        Some(tiling)
    }

    /// The number of tiles.
    pub fn count(&self, space: &Space) -> u64 {
        space.axes().iter().zip(self.extents).map(|(axis, extent)| axis.count.div_ceil(extent)).product()
    }

    /// The iterations of one tile. Tiles are numbered with the last axis fastest.
    pub fn tile(&self, space: &Space, mut number: u64) -> Space {
        let mut block = array::from_fn(|_| 0..1);
        for (k, axis) in space.axes().iter().enumerate().rev() {
            let (extent, tiles) = (self.extents[k], axis.count.div_ceil(self.extents[k]));
            let start = number % tiles * extent;
            block[k] = start..start + extent.min(axis.count - start);
            number /= tiles;
        }
        space.block(&block)
    }
}

impl Launch<'_> {
    /// For an inner loop in which neighbouring iterations use the same elements, or neighbouring ones.
    fn stepped(&self) -> Option<Tiling> {
        let (summary, cost, last) = (self.program.summary, self.plan.cost, self.space.axes().len() - 1);
        let ([inner], true) = (summary.loops, summary.pauses) else { return None };
        let (columns, trips) = (self.space.axes()[last], cost.in_loops / u64::from(inner.operations));
        if trips < 2 * STRIDE
            || columns.step != 1
            || columns.count < LEAST_SIDE
            || self.space.count().saturating_mul(cost.operations) < LEAST_STEPPED_OPERATIONS
        {
            return None;
        }
        let mut widest = 0;
        for (_, strides) in self.accesses().filter(|(access, _)| !access.loops.is_empty()) {
            widest = widest.max(strides?.axes[last].unsigned_abs());
        }
        let mut tiling = Tiling { extents: [1; 3], in_step: true };
        tiling.extents[last] = most_columns(summary.pauses_in_checks);
        if let Some(rows) = last.checked_sub(1) {
            tiling.extents[rows] = MOST_ROWS;
            self.share_out(&mut tiling, rows, 1);
        }
        self.share_out(&mut tiling, last, 2 * LEAST_SIDE);
        (widest == 1).then_some(tiling)
    }

    /// For an access that takes a new cache line at each step of the last axis, and stays in it along another.
    fn crosswise(&self) -> Option<Tiling> {
        let (axes, last) = (self.space.axes(), self.space.axes().len() - 1);
        if last == 0 || self.space.count() < LEAST_CROSSWISE_ITERATIONS || self.plan.cost.is_long() {
            return None;
        }
        let crossings = self.accesses().filter_map(|(access, strides)| {
            let Arg::Array(array) = &self.args.list()[usize::from(access.capture)] else { return None };
            let bytes = strides?
                .axes
                .map(|step| (step.unsigned_abs() as u64).saturating_mul(array.element.host_size as u64));
            let across = (0..last)
                .rfind(|&axis| (1..CACHE_LINE).contains(&bytes[axis]) && axes[axis].count >= LEAST_SIDE)?;
            (bytes[last] >= CACHE_LINE).then(|| (columns_that_fit(bytes[last]), across))
        });
        let (columns, across) = crossings.min().filter(|&(columns, _)| columns < axes[last].count)?;
        let mut tiling = Tiling { extents: [1; 3], in_step: false };
        (tiling.extents[across], tiling.extents[last]) = (MOST_CROSSWISE_SIDE, columns);
        self.share_out(&mut tiling, across, LEAST_SIDE);
        Some(tiling)
    }

    fn accesses(&self) -> impl Iterator<Item = (&Access, Option<&Strides>)> {
        let inputs = Inputs { program: self.program, space: self.space, args: self.args };
        let strides = self.plan.geometry.iter().flat_map(move |geometry| geometry.strides(inputs));
        self.program.summary.accesses.iter().zip(strides.map(Option::as_ref))
    }

    /// Halves the tiles along one axis, until there are enough for the threads.
    fn share_out(&self, tiling: &mut Tiling, axis: usize, least: u64) {
        let enough = TILES_FOR_A_THREAD * (self.threads - 1);
        while tiling.count(self.space) < enough && tiling.extents[axis] > least {
            tiling.extents[axis] = tiling.extents[axis].div_ceil(2);
        }
    }

    /// Whether the order of iterations cannot show in a total, a print, a bad index or a failed assertion.
    fn may_reorder(&self) -> bool {
        let Self { program, args, plan, .. } = self;
        let mut written = written_captures(program, args, plan);
        program.summary.form == Form::For
            && program.refusal.is_none()
            && !program.changes_atomics
            && !program.facilities.contains(&Facility::Replay)
            && written.all(|it| matches!(it.arg, Arg::Array(_)) && it.plan.exclusive)
            && program.summary.accesses.iter().all(|access| {
                matches!(access.elements, Elements::Length | Elements::Whole)
                    || plan.arrays[usize::from(access.capture)].in_bounds
            })
    }
}

/// How many lines, this many bytes apart, the cache can hold together. Near a power of two they all want one set.
fn columns_that_fit(pitch: u64) -> u64 {
    let mut lines = [0; CACHE_SETS as usize];
    let overflows = |&column: &u64| {
        let set = &mut lines[(column.wrapping_mul(pitch) / CACHE_LINE % CACHE_SETS) as usize];
        *set += 1;
        *set > LINES_IN_A_SET
    };
    (0..MOST_CROSSWISE_SIDE).find(overflows).map_or(MOST_CROSSWISE_SIDE, |fit| 1 << fit.ilog2())
}
