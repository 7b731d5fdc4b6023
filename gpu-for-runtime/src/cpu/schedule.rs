//! Decides whether threads can share a loop, and how each written capture is then accessed.

use std::ops::Range;

use super::arithmetic::is_built_in;
use super::audit::Audit;
use super::team::Team;
use super::tiling::Tiling;
use crate::args::{Arg, Args, Array};
use crate::base::stack::Stack;
use crate::model::summary::{Accumulation, Combine, Effect, Elements, Form};
use crate::model::{Element, Facility, Layout, Primitive, Program, Space};
use crate::plan::{ArrayPlan, Bounds, Cost, Inputs, Interior, LatestPlan, Plan};

/// A loop of short iterations is not cut finer than this.
const LEAST_LIGHT_CHUNK: u64 = 2048;
/// A shorter row is over before a vector loop could start, so it is not cut at its edges.
const LEAST_CUT_ROW: u64 = 32;
/// Bins up to this size are always private, and up to the next if there is work enough to pay for merging.
const FEW_BINS_BYTES: usize = 64 << 10;
const MOST_BINS_BYTES: usize = 16 << 20;
/// Larger bins leave a core's cache, and threads seldom meet in them. Atomics then cost little more than a copy's updates.
const CACHED_BINS_BYTES: usize = 1 << 20;

/// How the CPU runs one launch.
pub(crate) enum Schedule {
    /// On one thread, exactly as the serial loop would.
    Serial(Stack),
    /// In chunks.
    Team(Box<Team>),
}

/// How the threads of a team treat one written capture.
#[derive(Debug)]
pub(super) enum Role {
    /// No iteration touches what another writes.
    Exclusive,
    /// Iterations may read what another writes, but no two write the same element.
    Owned,
    /// Any iteration may write any element.
    Shared,
    /// Each thread accumulates into its own copy of these primitives of the array.
    Bins(Primitive, Accumulation, Range<usize>),
    /// Each chunk accumulates into its own value, which is a primitive or has lanes.
    Accumulator(Layout, Accumulation),
    /// The race checker watches it.
    #[cfg(feature = "race-check")]
    Watched(super::race::Subject),
}

/// Whether the loop is over before another thread could help, so that it needs no plan.
#[inline]
pub(crate) fn is_brief(program: &Program, count: u64) -> bool {
    let checks_inner_loops = cfg!(feature = "race-check") && program.facilities.contains(&Facility::Phases);
    count == 1 && !checks_inner_loops || (program.summary.loops.is_empty() && fits_one_light_chunk(count))
}

#[inline]
fn fits_one_light_chunk(count: u64) -> bool {
    count <= LEAST_LIGHT_CHUNK && !cfg!(feature = "race-check")
}

/// The stack for a loop's body. Its values pass through the expansion's own calls, which a debug build does not inline.
/// An optimised one needs what the serial loop needs, but may not have that on rayon's threads.
#[inline]
pub(super) fn stack(program: &Program) -> Stack {
    Stack::for_values(program.largest_value, if program.checks_overflow { 8 << 10 } else { 128 << 10 })
}

impl Schedule {
    #[inline]
    pub fn serial(program: &Program) -> Self {
        Self::Serial(stack(program))
    }

    /// For work that stays on one thread.
    pub(super) fn stack(&self) -> Stack {
        match self {
            Self::Serial(stack) => *stack,
            Self::Team(team) => team.stack,
        }
    }

    /// `value` is the type of a reduction or scan. Whether the loop is serial, and where its chunks
    /// end, never depend on the number of threads, so neither does the rounding of its totals.
    #[track_caller]
    pub fn choose(
        program: &Program,
        space: &Space,
        args: &Args<'_>,
        latest_plan: &LatestPlan,
        value: Option<&Element>,
    ) -> Self {
        let plan = latest_plan.get(program, space, args);
        if !plan.cost.is_long() && fits_one_light_chunk(space.count()) {
            return Self::serial(program);
        }
        #[cfg(feature = "race-check")]
        let team = Ok::<_, Obstacle>(super::race::team(program, space, args, &plan));
        #[cfg(feature = "race-check")]
        let _ = (value, parallel_team);
        #[cfg(not(feature = "race-check"))]
        let team = parallel_team(program, space, args, &plan, value);
        match team {
            Ok(team) => Self::Team(Box::new(team)),
            Err(Obstacle { subject, reason }) => {
                tracing::info!(target: "gpu_for", name = program.name, subject, reason, "running a loop serially");
                Self::serial(program)
            }
        }
    }
}

/// Why threads cannot share a loop.
struct Obstacle {
    subject: &'static str,
    reason: &'static str,
}

fn parallel_team(
    program: &Program,
    space: &Space,
    args: &Args<'_>,
    plan: &Plan,
    value: Option<&Element>,
) -> Result<Team, Obstacle> {
    let count = space.count();
    let mut team = Team::new(program, space, plan.cost, chunk_len(plan.cost, count));
    team.threads = rayon::current_num_threads().min(team.chunks());
    team.proven = program.summary.accesses.iter().all(|access| {
        !matches!(access.elements, Elements::One(_)) || plan.arrays[usize::from(access.capture)].in_bounds
    });
    team.audit = Audit::of(program, args, plan, team.proven);

    if let Form::Reduce(Combine::Plain(how)) | Form::Scan(Combine::Plain(how)) = program.summary.form
        && let Some(primitive) = value.and_then(|value| value.layout.primitive)
    {
        reorderable(program, Some(primitive), how)
            .map_err(|reason| Obstacle { subject: "the total", reason })?;
        team.sums_integers = primitive.is_integer() && how == Accumulation::Add;
        team.skips_zeros = team.sums_integers && program.summary.filters;
    }
    for written in written_captures(program, args, plan) {
        let role = match written.arg {
            Arg::Array(array) => array_role(&written, array, count, team.threads),
            _ => accumulator_role(&written),
        };
        team.roles.push(role.map_err(|reason| Obstacle { subject: written.name(), reason })?);
    }
    team.tiling = Tiling::choose(program, space, args, plan, team.threads);
    team.interior = interior(Inputs { program, space, args }, plan);
    Ok(team)
}

/// The iterations that need no tests for the edges, if rows can be cut at them.
fn interior(inputs: Inputs<'_>, plan: &Plan) -> Option<Bounds> {
    let (expected, last) = (inputs.program.summary.expected, inputs.space.axes().last()?);
    if expected.is_empty() || last.step != 1 || last.count < LEAST_CUT_ROW {
        return None;
    }
    let Interior { bounds, verdicts } = plan.geometry.as_ref()?.interior(inputs, None)?;
    expected.iter().all(|&(edge, verdict)| verdicts[edge] == verdict).then(|| {
        let (name, within) = (&inputs.program.name, &bounds[..inputs.space.axes().len()]);
        tracing::debug!(target: "gpu_for", name, ?within, "running a loop's interior apart");
        *bounds
    })
}

/// About a thousand chunks balance any pool. Up to a point they stay small enough for a scan's values
/// to fit in cache, which also keeps float sums accurate.
fn chunk_len(cost: Cost, count: u64) -> u64 {
    let least = if cost.is_long() { 1 } else { LEAST_LIGHT_CHUNK };
    let len = count.div_ceil(1024).clamp(least, 16_384).max(count >> 16);
    if len > 64 { len.next_multiple_of(64) } else { len }
}

/// A capture whose view has a [`Target`](super::Target).
pub(super) struct Written<'a> {
    program: &'a Program,
    pub capture: usize,
    pub arg: &'a Arg<'a>,
    pub plan: &'a ArrayPlan,
}

pub(super) fn written_captures<'a>(
    program: &'a Program,
    args: &'a Args<'a>,
    plan: &'a Plan,
) -> impl Iterator<Item = Written<'a>> {
    let all = args.list().iter().zip(&plan.arrays).enumerate();
    all.filter(|(_, (_, plan))| plan.uses.mutable).map(|(capture, (arg, plan))| Written {
        program,
        capture,
        arg,
        plan,
    })
}

impl Written<'_> {
    pub fn name(&self) -> &'static str {
        self.program.summary.captures[self.capture]
    }
}

fn array_role(
    written: &Written<'_>,
    array: &Array<'_>,
    count: u64,
    threads: usize,
) -> Result<Role, &'static str> {
    let (layout, plan) = (array.element.layout, written.plan);
    // Rust forbids a reference to what another thread writes, even if nothing goes through it.
    if array.unwritten || (plan.exclusive && !plan.uses.lent_whole) {
        return Ok(Role::Exclusive);
    } else if plan.uses.borrowed {
        return Err("the body borrows from it while other iterations may write to it");
    } else if !layout.tearable {
        return Err("iterations may share its elements, which cannot be copied scalar by scalar");
    }
    for (position, access) in written.program.summary.uses(written.capture) {
        if let (Effect::Accumulate(how), false) = (access.effect, plan.owns_writes) {
            reorderable(written.program, written.program.accumulated[position], how)?;
        }
    }

    if threads == 1 {
        return Ok(Role::Exclusive);
    } else if let (Some(how), Some(leaf)) = (plan.bins, layout.leaf) {
        let per_element = layout.size / leaf.size();
        let (leaves, bytes) = (plan.span.end * per_element, plan.span.end * layout.size);
        let merging = if bytes <= CACHED_BINS_BYTES { leaves * threads / 8 } else { plan.span.end * threads };
        if bytes <= FEW_BINS_BYTES || (bytes <= MOST_BINS_BYTES && merging as u64 <= count) {
            return Ok(Role::Bins(leaf, how, plan.span.start * per_element..leaves));
        }
    }
    Ok(if plan.owns_writes { Role::Owned } else { Role::Shared })
}

fn accumulator_role(written: &Written<'_>) -> Result<Role, &'static str> {
    let (Arg::Accumulator(variable), Some(how)) = (written.arg, written.plan.uses.accumulation) else {
        return Err("it is changed by operations that do not commute");
    };
    let layout = variable.element.layout;
    reorderable(written.program, layout.totals().map(|(primitive, _)| primitive), how)?;
    Ok(Role::Accumulator(layout, how))
}

fn reorderable(
    program: &Program,
    target: Option<Primitive>,
    how: Accumulation,
) -> Result<Primitive, &'static str> {
    match target {
        Some(primitive) if program.checks_overflow && primitive.is_integer() && how == Accumulation::Mul => {
            Err("only the serial order shows whether a checked product overflows")
        }
        Some(primitive) if is_built_in(primitive, how) => Ok(primitive),
        _ => Err("iterations may accumulate into one value, by an operation that has no atomic form"),
    }
}
