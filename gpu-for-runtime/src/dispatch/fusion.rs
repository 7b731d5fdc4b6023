//! Fused loops, which `#[gpu_managed]` tries before the loops as they were written.

use std::cell::Cell;

use crate::args::{Arg, Args, Domain, LoopIndex};
use crate::link::types::{GpuType, decode};
use crate::model::summary::Elements;
use crate::model::{Primitive, Program};
use crate::plan::Plan;

thread_local! {
    /// From a launch to [`unless_declined`], between which nothing runs.
    static DECLINED: Cell<bool> = const { Cell::new(false) };
}

/// The result of a fused loop, if it ran.
#[inline]
pub fn unless_declined<R>(result: R) -> Option<R> {
    (!DECLINED.take()).then_some(result)
}

/// Whether two loops have the same iterations.
#[inline]
pub fn is_same<I: LoopIndex, J: LoopIndex>(a: &Domain<I>, b: &Domain<J>) -> bool {
    a.space() == b.space()
}

/// Whether the loop's variable is in bounds for an array of this length.
#[inline]
pub fn has_only_indices_below(domain: &Domain<usize>, len: usize) -> bool {
    let axis = domain.space().axes()[0];
    axis.step == 1 && axis.start + i128::from(axis.count) <= len as i128
}

/// The first value of the variable that stands for an element of a scratch array.
#[inline]
pub fn any_value<T: GpuType>() -> T {
    match T::LAYOUT.size {
        ..=64 => decode(&[0; 64]),
        size => decode(&vec![0; size]),
    }
}

/// Ends a fused launch that has changed nothing.
pub(super) fn decline<R>(program: &Program, reason: &str) -> Option<R> {
    tracing::debug!(target: "gpu_for", name = program.name, reason, "running loops in turn");
    DECLINED.set(true);
    None
}

/// Notes that a launch has run, if it is fused.
#[inline]
pub(super) fn trace(program: &Program) {
    if let Some(fusion) = program.summary.fusion {
        tracing::debug!(target: "gpu_for", loops = fusion.loops, name = program.name, "fused");
    }
}

/// Why loops must run in turn, whatever their arguments.
pub(super) fn obstacle_of_program(program: &Program) -> Option<&'static str> {
    match program {
        _ if cfg!(feature = "race-check") => Some("the race checker watches each"),
        Program { may_panic: true, .. } | Program { prints: true, .. } => Some("one may panic or print"),
        Program { changes_atomics: true, .. } => Some("one changes atomics"),
        Program { refusal: Some(_), .. } | Program { serial: Some(_), .. } => Some("a GPU cannot run one"),
        _ => None,
    }
}

/// The same for one launch.
pub(super) fn obstacle(program: &Program, args: &Args<'_>, plan: &Plan) -> Option<&'static str> {
    let mut indexed = program
        .summary
        .accesses
        .iter()
        .filter(|it| !matches!(it.elements, Elements::Whole | Elements::Length));
    let mut arrays = args.list().iter().zip(&plan.arrays).filter(|(arg, _)| matches!(arg, Arg::Array(_)));
    if plan.cost.is_long() {
        Some("one is too long to gain by it")
    } else if program.summary.divisors.iter().any(|&divisor| may_fail_to_divide(args, divisor.into())) {
        Some("a division may panic")
    } else if indexed.any(|access| !plan.arrays[usize::from(access.capture)].in_bounds) {
        Some("an index may be out of bounds")
    } else if arrays.any(|(_, it)| it.uses.mutable && (!it.exclusive || it.uses.lent_whole)) {
        Some("an iteration may use what another writes")
    } else {
        None
    }
}

fn may_fail_to_divide(args: &Args<'_>, divisor: usize) -> bool {
    let Arg::Value(value) = &args.list()[divisor] else { return true };
    let layout = value.element.layout;
    let integer = layout.primitive.and_then(|primitive| primitive.integer_value(args.bytes(value)));
    layout.leaf.is_none_or(Primitive::is_integer) && integer.is_none_or(|it| it == 0 || it == -1)
}
