//! How much one iteration does.

use smallvec::SmallVec;

use super::affine::Affine;
use super::terms::Facts;
use crate::model::summary::{Loop, LoopId, Term};

/// An iteration with more operations in loops takes long enough to hide its own latency.
const MOST_SHORT_LOOPS: u64 = 200;

/// An estimate of the work of one iteration at one launch, callees included. It counts both sides of each branch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// The operations that it runs.
    pub operations: u64,
    /// Those of them that are inside loops.
    pub in_loops: u64,
    /// The operations in its code, each counted once however often it runs.
    pub code_size: u64,
    /// Whether the trip count of some loop is unknown. Such a loop counts as running once.
    pub open_ended: bool,
}

impl Cost {
    /// Whether an iteration may spend much time in loops.
    pub fn is_long(&self) -> bool {
        self.open_ended || self.in_loops > MOST_SHORT_LOOPS
    }

    /// `facts` must assume no guards.
    pub(super) fn of(facts: &Facts<'_>) -> Self {
        let summary = facts.inputs.program.summary;
        let outside = u64::from(summary.operations);
        let mut cost = Self { code_size: outside, ..Self::default() };
        // By loop: how often its body runs.
        let mut runs = SmallVec::<[u64; 16]>::new();
        for inner in summary.loops {
            let trips = most_trips(facts, inner);
            let times =
                inner.parent.map_or(1, |parent| runs[usize::from(parent)]).saturating_mul(trips.unwrap_or(1));
            runs.push(times);
            cost.open_ended |= trips.is_none();
            cost.in_loops = cost.in_loops.saturating_add(times.saturating_mul(inner.operations.into()));
            cost.code_size += u64::from(inner.operations);
        }
        Self { operations: cost.in_loops.saturating_add(outside), ..cost }
    }
}

/// The most iterations that any of these nested loops has, over all its axes.
pub(super) fn longest(facts: &Facts<'_>, nested: &[(LoopId, u16)]) -> Option<u64> {
    let inner = |id: LoopId| &facts.inputs.program.summary.loops[usize::from(id)];
    nested.iter().try_fold(0, |longest, &(id, axes)| {
        let mut all = std::iter::successors(Some(inner(id)), |it| it.parent.map(inner)).take(axes.into());
        all.try_fold(1u64, |count, axis| Some(count.saturating_mul(most_trips(facts, axis)?)))
            .map(|it| it.max(longest))
    })
}

fn most_trips(facts: &Facts<'_>, inner: &Loop) -> Option<u64> {
    let Term::Inner { start, end, inclusive } = facts.term(inner.variable) else { return None };
    if facts.of(start)?.sources.data || facts.of(end)?.sources.data {
        return None;
    }
    let values = Affine::distance(facts, start, end)?.hi.saturating_add(inclusive.into()).max(0);
    let step = inner.step.and_then(|step| facts.of(step)).map_or(1, |step| step.range.lo.max(1));
    values.unsigned_abs().div_ceil(step.unsigned_abs()).try_into().ok()
}
