//! The rules that pick a schedule. A schedule holds only what the kernel's text depends on: facts
//! that the plan has proved, and never a length, an offset or an alignment.

use std::fmt;

use smallvec::SmallVec;

use super::Hardware;
use super::usage::Usage;
use crate::args::{Arg, Array, Launch};
use crate::model::summary::{Accumulation, Combine, Form};
use crate::model::{Primitive, Program};
use crate::plan::{ArrayPlan, Plan};

/// The shared memory that a block's private bins may take. More would cost resident blocks.
pub(super) const BIN_BYTES: usize = 32 << 10;
/// The most bytes of one array that an iteration may hold in registers. line.cuh has as many flags.
const LANE_BYTES: usize = 32;
/// The length of the CUDA text of a few dozen statements.
const SHORT_TEXT: usize = 4000;

/// How threads meet iterations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Schedule {
    pub mapping: Mapping,
    pub stencil: Option<&'static super::stencil::Stencil>,
    /// The size of a block. Where threads never meet, a block may be smaller.
    pub threads: u32,
    /// The consecutive iterations that a thread takes.
    pub run: u32,
    /// The runs, or rows, that a thread takes at once.
    pub rounds: u32,
    /// The threads that share one iteration.
    pub group: u32,
    /// Whether one grid covers the launch whatever its size, because its threads meet at the end.
    pub whole_launch: bool,
    /// Whether the indices, and the captures in them, are in `0..2^31` and it pays to say so.
    pub narrow: bool,
    pub unit_steps: bool,
    /// Whether a reference may lead to an element that iterations share, so that updates through one are atomic.
    pub shares_references: bool,
    pub arguments: SmallVec<[Argument; 12]>,
}

/// The function of the schedule's header that the entry calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mapping {
    Line,
    Rows,
    /// One axis that is a flattened grid, cut into the rows that its stencil steps between.
    HiddenRows,
    Groups,
    Reduce,
    Scan,
}

impl Mapping {
    pub fn has_rows(self) -> bool {
        matches!(self, Self::Rows | Self::HiddenRows)
    }

    pub fn is_ordered(self) -> bool {
        matches!(self, Self::Reduce | Self::Scan)
    }
}

/// How one argument reaches the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Argument {
    Absent,
    Value { narrow: bool, safe_divisor: bool },
    Baked,
    Tally(Accumulation),
    Slice,
    View { proven: bool, sharing: Sharing },
    Lanes { width: u8, usage: LaneUse },
    Bins { proven: bool, operation: Accumulation },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sharing {
    ReadOnly,
    Exclusive,
    OwnedWrites,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LaneUse {
    Read,
    Write,
    Update,
}

/// The operation of a `gpu_reduce!` or `gpu_scan!` whose operands may change places.
pub(super) fn plain_operation(launch: &Launch<'_>) -> Option<Accumulation> {
    let (Form::Reduce(Combine::Plain(operation)) | Form::Scan(Combine::Plain(operation))) =
        launch.program.summary.form
    else {
        return None;
    };
    launch.total?.element.layout.primitive?;
    (operation != Accumulation::Sub).then_some(operation)
}

impl Schedule {
    pub fn choose(
        launch: &Launch<'_>,
        plan: &Plan,
        variants: &'static super::Variants,
        hardware: Hardware,
    ) -> Self {
        let (program, axes) = (launch.program, launch.space.axes());
        let usages = variants.usage(launch);
        let stencil = variants.stencil(program);
        let group = group_size(launch, plan, hardware);
        let mapping = match program.summary.form {
            Form::Scan(_) => Mapping::Scan,
            Form::Reduce(_) if plain_operation(launch).is_none() => Mapping::Reduce,
            _ if group > 1 => Mapping::Groups,
            _ if axes.len() > 1 => Mapping::Rows,
            _ if hides_rows(launch, stencil, usages) => Mapping::HiddenRows,
            _ => Mapping::Line,
        };
        let multiplies =
            axes.len() > 1 || mapping == Mapping::HiddenRows || !program.summary.divisors.is_empty();
        let mut schedule = Self {
            mapping,
            stencil,
            threads: 256,
            run: 1,
            rounds: 1,
            group,
            whole_launch: launch.total.is_some() || group > 1,
            narrow: multiplies && is_narrow(launch, usages),
            unit_steps: axes.iter().all(|axis| axis.step == 1),
            shares_references: false,
            arguments: SmallVec::new(),
        };

        let mut bin_room = if mapping == Mapping::Scan { 0 } else { BIN_BYTES };
        for ((arg, plan), usage) in launch.args.list().iter().zip(&plan.arrays).zip(usages) {
            let argument = match arg {
                Arg::Function => Argument::Absent,
                Arg::Accumulator(..) => Argument::Tally(usage.accumulation.unwrap_or(Accumulation::Add)),
                Arg::Array(array) => array_argument(launch, mapping, array, plan, usage, &mut bin_room),
                Arg::Value(value) => {
                    let bytes = launch.args.bytes(value);
                    if usage.constant.as_ref().is_some_and(|constant| constant.holds(bytes)) {
                        Argument::Baked
                    } else {
                        let primitive = value.element.layout.primitive.filter(|_| usage.divides);
                        let divisor = primitive.and_then(|primitive| primitive.integer_value(bytes));
                        Argument::Value {
                            narrow: schedule.narrow && wide_integer(launch, arg, usage).is_some(),
                            safe_divisor: divisor.is_some_and(|divisor| divisor != 0 && divisor != -1),
                        }
                    }
                }
            };
            schedule.whole_launch |= matches!(argument, Argument::Tally(_) | Argument::Bins { .. });
            schedule.shares_references |= usage.lent && (usage.whole || !plan.owns_writes);
            schedule.arguments.push(argument);
        }
        schedule.share_out(launch, usages);
        schedule
    }

    /// The type of each axis that the threads cover.
    pub fn axis_types(&self, program: &Program) -> &'static [Primitive] {
        if self.mapping == Mapping::HiddenRows { &[Primitive::U64; 2] } else { program.index_types }
    }

    /// Sets how many iterations a thread takes. A light body needs several, to keep memory busy.
    fn share_out(&mut self, launch: &Launch<'_>, usages: &[Usage]) {
        let (mut run, mut loaded, mut held, mut scattered) = (None, 0, 0, false);
        for ((argument, arg), usage) in self.arguments.iter().zip(launch.args.list()).zip(usages) {
            if let (&Argument::Lanes { width, usage }, Arg::Array(array)) = (argument, arg) {
                let bytes = u32::from(width) * array.element.layout.size as u32;
                // A run that passed 128 bits of any array would leave gaps between a warp's accesses.
                run = Some(run.unwrap_or(16).min(fitting(16, bytes)));
                held += bytes;
                loaded += if usage == LaneUse::Write { 0 } else { bytes };
            } else {
                // Runs would spread a warp's accesses to such an array over more cache lines.
                scattered |= usage.follows_index;
            }
        }
        let value = launch.total.map_or(0, |total| total.element.layout.size.min(1 << 20) as u32);
        let run = run.filter(|_| !scattered);

        let (run, iterations) = match (self.mapping, run) {
            (Mapping::Groups, _) => (1, 1),
            (Mapping::Reduce, _) => (8, fitting(64, loaded.max(value).max(8))),
            (Mapping::Scan, _) => (run.unwrap_or(4), fitting(128, value.max(loaded).max(4))),
            (_, None) => (1, 4),
            (_, Some(run)) if self.whole_launch => {
                (run, run.max(fitting(64, if loaded == 0 { 16 } else { loaded })))
            }
            (_, Some(run)) if loaded == 0 => (run, run),
            (_, Some(run)) => (run, run.max(fitting(23, loaded))),
        };
        let iterations = iterations.min(fitting(256, held)).min(copies_of_body(launch));
        self.run = run.min(iterations);
        self.rounds = iterations / self.run;
        let checks =
            self.arguments.iter().any(|argument| matches!(argument, Argument::View { proven: false, .. }));
        let walks =
            self.mapping == Mapping::Line && launch.program.heavy && usages.iter().any(|usage| usage.walked);
        if walks && checks && !self.whole_launch && launch.program.text.len() < SHORT_TEXT {
            // A check keeps such a loop from being unrolled, so each thread's lines must stay in the cache
            // from one turn to the next. In large blocks more of the resident threads are neighbours, and share lines.
            self.threads = 512;
        }
        if self.mapping == Mapping::Rows && launch.program.heavy && !self.whole_launch {
            // Small blocks of long iterations leave less of the device idle at the end.
            self.threads = 128;
        }
        if self.mapping == Mapping::Scan && value > 1024 {
            // One warp needs no shared memory for its values.
            self.threads = 32;
        }
    }
}

/// The largest power of two of items that fit in some bytes, and at least one.
fn fitting(bytes: u32, each: u32) -> u32 {
    1 << (bytes / each.max(1)).max(1).ilog2()
}

/// How many times the body may be unrolled. A long one hides latency by itself, and is slow to compile.
fn copies_of_body(launch: &Launch<'_>) -> u32 {
    match launch.program.text.len() {
        _ if launch.program.heavy || launch.program.prints => 1,
        0..SHORT_TEXT => 32,
        SHORT_TEXT..12_000 => 4,
        _ => 1,
    }
}

fn array_argument(
    launch: &Launch<'_>,
    mapping: Mapping,
    array: &Array<'_>,
    plan: &ArrayPlan,
    usage: &Usage,
    bin_room: &mut usize,
) -> Argument {
    let layout = array.element.layout;
    if usage.whole {
        return Argument::Slice;
    }
    if let Some(lanes) = plan.lanes
        && !usage.sliced
        && !launch.program.heavy
        && mapping != Mapping::HiddenRows && launch.program.summary.nested_reduction.is_none() && lanes.width.saturating_mul(layout.size) <= LANE_BYTES
        // The kernel finds an element among several by its distance from `width * i`.
        && (lanes.width == 1 || launch.space.axes()[0].start.checked_mul(lanes.width as i128) == Some(lanes.first as i128))
    {
        let usage = match (usage.reads, usage.writes) {
            (_, false) => LaneUse::Read,
            (false, true) => LaneUse::Write,
            (true, true) => LaneUse::Update,
        };
        return Argument::Lanes { width: lanes.width as u8, usage };
    }
    if let Some(operation) = plan.bins
        && layout.leaf.is_some_and(|leaf| leaf.size() <= 8)
        && !usage.sliced
        && let Some(left) = bin_room.checked_sub(bin_bytes(array, plan))
    {
        *bin_room = left;
        return Argument::Bins { proven: plan.in_bounds, operation };
    }
    let sharing = match (usage.writes, plan.owns_writes, plan.exclusive) {
        (false, ..) => Sharing::ReadOnly,
        (true, true, true) => Sharing::Exclusive,
        (true, true, false) => Sharing::OwnedWrites,
        (true, false, _) => Sharing::Unknown,
    };
    Argument::View { proven: plan.in_bounds, sharing }
}

/// The room for one private copy of an array's bins.
pub(super) fn bin_bytes(array: &Array<'_>, plan: &ArrayPlan) -> usize {
    (plan.span.len() * array.element.layout.size).next_multiple_of(16)
}

/// A thread, a warp or a block for each iteration, by the length of its nested reduction.
fn group_size(launch: &Launch<'_>, plan: &Plan, hardware: Hardware) -> u32 {
    // The summary cannot see a callee's print, which every thread of a group would repeat.
    let program = launch.program;
    if program.summary.nested_reduction.is_none() || program.summary.form != Form::For || program.prints {
        return 1;
    }
    let warps_fill_device = launch.space.count() >= u64::from(hardware.multiprocessors) * 32;
    match plan.nested_len {
        Some(..16) => 1,
        Some(4096..) => 256,
        Some(512..) if !warps_fill_device => 256,
        _ => 32,
    }
}

fn hides_rows(launch: &Launch<'_>, stencil: Option<&super::stencil::Stencil>, usages: &[Usage]) -> bool {
    let Some(stencil) = stencil else { return false };
    let axis = launch.space.axes()[0];
    axis.step == 1
        && stencil.pitch(launch).is_some_and(|pitch| (32..=axis.count / 4).contains(&pitch))
        && is_narrow(launch, usages)
}

fn is_narrow(launch: &Launch<'_>, usages: &[Usage]) -> bool {
    let fits = |value: i128| (0..1 << 31).contains(&value);
    let mut captures = launch.args.list().iter().zip(usages);
    launch.space.axes().iter().all(|axis| fits(axis.start) && fits(axis.value(axis.count - 1)))
        && captures.all(|(arg, usage)| wide_integer(launch, arg, usage).is_none_or(fits))
}

/// The value of a 64-bit integer that is a divisor or part of an index.
fn wide_integer(launch: &Launch<'_>, arg: &Arg<'_>, usage: &Usage) -> Option<i128> {
    let Arg::Value(value) = arg else { return None };
    let primitive = value.element.layout.primitive.filter(|primitive| primitive.size() == 8)?;
    if usage.divides || usage.in_terms { primitive.integer_value(launch.args.bytes(value)) } else { None }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { run, rounds, group, .. } = self;
        match self.mapping {
            Mapping::Line => write!(f, "a line, {rounds} x {run} iterations a thread"),
            Mapping::Rows => write!(f, "rows, {rounds} a thread"),
            Mapping::HiddenRows => write!(f, "a line cut into rows, {rounds} a thread"),
            Mapping::Groups => write!(f, "{group} threads an iteration"),
            Mapping::Reduce => write!(f, "a reduction in order, {run} iterations a thread"),
            Mapping::Scan => write!(f, "a scan, {rounds} x {run} iterations a thread"),
        }?;
        if self.shares_references {
            write!(f, "; atomic updates through references")?;
        }
        let count =
            |wanted: fn(&Argument) -> bool| self.arguments.iter().filter(|argument| wanted(argument)).count();
        let checked = |argument: &Argument| {
            matches!(
                argument,
                Argument::Slice | Argument::View { proven: false, .. } | Argument::Bins { proven: false, .. }
            )
        };
        let kinds = [
            ("arrays in registers", count(|argument| matches!(argument, Argument::Lanes { .. }))),
            ("arrays with private bins", count(|argument| matches!(argument, Argument::Bins { .. }))),
            ("arrays with bounds checks", count(checked)),
        ];
        kinds
            .iter()
            .filter(|(_, count)| *count > 0)
            .try_for_each(|(kind, count)| write!(f, "; {kind}: {count}"))
    }
}
