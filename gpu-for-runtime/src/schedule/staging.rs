//! What the schedules that serve operands from copies have in common.

use smallvec::SmallVec;

use super::config::Config;
use super::grid::{Cover, Part};
use super::{Work, arguments, tuning};
use crate::args::Arg;
use crate::model::Axis;
use crate::model::summary::{Form, LoopId};
use crate::plan::{ArrayPlan, Operand};

/// A schedule's answer to a launch: what it would stage, or else the fact in its way if it would have been faster.
pub(super) type Answer<T> = Result<T, Option<&'static str>>;

/// Stands for a stride that is a parameter.
pub(super) const ANY_STRIDE: i8 = 2;

/// What a kernel's text says of one operand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Staged {
    /// Its position among the launch's operands.
    pub position: usize,
    pub array: usize,
    pub accesses: SmallVec<[u16; 4]>,
    pub inner: Option<LoopId>,
    pub loads: bool,
    pub stores: bool,
    /// By coordinate, and then for a trip: -1, 0, 1 or [`ANY_STRIDE`].
    pub strides: [i8; 4],
    /// Where its copies start among those of one warp, in bytes.
    pub offset: u32,
}

/// An operand of a launch.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub position: usize,
    pub operand: &'a Operand,
    /// The bytes of one element.
    pub size: u32,
}

pub(super) type Candidates<'a> = SmallVec<[Candidate<'a>; 8]>;

impl Candidate<'_> {
    /// The bytes from one iteration's element to that of the next along a coordinate.
    pub fn bytes_apart(&self, coordinate: usize) -> u64 {
        self.operand.strides[coordinate].unsigned_abs() * u64::from(self.size)
    }

    pub fn staged(&self) -> Staged {
        let Operand { array, inner, loads, stores, strides: [z, y, x], trip_stride, .. } = *self.operand;
        let strides = [z, y, x, trip_stride].map(|it| if it.abs() <= 1 { it as i8 } else { ANY_STRIDE });
        let accesses = self.operand.accesses.clone();
        Staged { position: self.position, array, accesses, inner, loads, stores, strides, offset: 0 }
    }
}

/// The operands of a launch, if it is large enough to stage any and its variables fit the coordinates of a point.
pub(super) fn candidates<'a>(work: &Work<'a>) -> Answer<impl Iterator<Item = Candidate<'a>> + Clone> {
    if !work.is_large(tuning::OPERATIONS_FOR_STAGING) || !arguments::are_narrow(work) {
        return Err(None);
    }
    let candidate = |(position, operand): (usize, &'a Operand)| {
        let size = work.array(operand.array).element.layout.size.try_into().ok().filter(|&size| size > 0)?;
        // A schedule finds an operand by its strides, which do not skip holes.
        work.holes(operand.array).is_empty().then_some(Candidate { position, operand, size })
    };
    Ok(work.operands().list.iter().enumerate().filter_map(candidate))
}

/// Fails with this reason unless the condition holds.
pub(super) fn require(holds: bool, otherwise: &'static str) -> Answer<()> {
    holds.then_some(()).ok_or(Some(otherwise))
}

/// Drops the candidates that have an obstacle, and fails with the first if none is left.
pub(super) fn servable(mut all: Candidates<'_>) -> Answer<Candidates<'_>> {
    let first = all.iter().find_map(|it| it.operand.obstacle);
    all.retain(|it| it.operand.obstacle.is_none());
    if all.is_empty() { Err(first) } else { Ok(all) }
}

/// Fails unless the blocks of the launch have no results to combine.
pub(super) fn require_no_totals(work: &Work<'_>) -> Answer<()> {
    let accumulates =
        |(arg, plan): (&Arg<'_>, &ArrayPlan)| matches!(arg, Arg::Accumulator(..)) || plan.bins.is_some();
    let is_plain = work.launch.program.summary.form == Form::For
        && !work.launch.args.list().iter().zip(&work.plan.arrays).any(accumulates);
    require(is_plain, "it keeps a total across iterations")
}

/// Has the threads cover the rows and columns of a line, if the launch's operands count in those.
pub(super) fn cut_into_rows(work: &Work<'_>, config: &mut Config) {
    config.pitch = work.operands().pitch.map(|(term, _)| term);
}

/// Blocks that each take a box with these sides. Of a line that is cut into rows, they cover the first rectangle.
pub(super) fn cover(part: &Part<'_>, sides: [u32; 3]) -> Cover {
    let mut axes = SmallVec::<[Axis; 3]>::from_slice(part.space.axes());
    let mut covered = None;
    if let Some((_, pitch)) = part.config.pitch.and(part.work.operands().pitch) {
        let Axis { start, count, .. } = axes[0];
        let (row, column) = (start as u64 / pitch, start as u64 % pitch);
        let (rows, columns) = if column == 0 && count >= pitch {
            (count / pitch, pitch)
        } else {
            (1, count.min(pitch - column))
        };
        let axis = |start: u64, count| Axis { start: start.into(), step: 1, count };
        axes = SmallVec::from_slice(&[axis(row, rows), axis(column, columns)]);
        covered = Some(rows * columns);
    }
    let mut counts = [1; 3];
    counts.iter_mut().zip(axes.iter().rev()).for_each(|(count, axis)| *count = axis.count);
    let per_block = [sides[2], sides[1], sides[0]].map(u64::from);
    Cover { covered, ..Cover::new(&axes, counts, [part.config.threads.into(), 1, 1], per_block) }
}

/// The values that the last coordinate takes, if a line is not cut into rows.
pub(super) fn line_length(work: &Work<'_>) -> u64 {
    work.launch.space.axes().last().map_or(0, |axis| axis.count)
}

/// Whether the operand's strides hold even if a line is not cut into rows.
pub(super) fn ignores_rows(work: &Work<'_>, operand: &Operand) -> bool {
    work.operands().pitch.is_none_or(|(_, pitch)| operand.strides[1] == pitch as i64 * operand.strides[2])
}

/// The shared memory that a block may stage operands in.
pub(super) fn room(work: &Work<'_>) -> u32 {
    let has_bins = work.plan.arrays.iter().any(|plan| plan.bins.is_some());
    (tuning::STAGING_BYTES - if has_bins { tuning::BIN_BYTES } else { 0 }) as u32
}
