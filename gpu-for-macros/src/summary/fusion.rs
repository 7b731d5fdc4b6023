//! What `#[gpu_managed]` asks of a summary before it joins loops. The plan has the last word.

use super::Summary;
use super::accesses::{Elements, Use};
use super::terms::{Term, UNKNOWN};
use crate::ir::{CaptureId, Effect};

impl Summary<'_> {
    /// Whether a written array is used only at known indices, each of which is written too.
    pub fn keeps_to_its_writes(&self, capture: CaptureId) -> bool {
        let is_written =
            |elements| self.uses_of(capture).any(|it| it.elements == elements && it.effect.writes());
        self.uses_of(capture).all(|used| match used.elements {
            Elements::Length => true,
            Elements::One(index) => index != UNKNOWN && !used.lent && is_written(used.elements),
            _ => false,
        })
    }

    /// Whether an array is used only at the loop's variable, where each iteration first assigns it.
    pub fn is_assigned_first(&self, capture: CaptureId) -> bool {
        let assigns = |used: &Use| {
            used.effect == Effect::Write
                && used.whole_element
                && used.context.always
                && used.context.loops.is_empty()
        };
        self.uses_of(capture).next().is_some_and(assigns)
            && self.uses_of(capture).all(|used| self.is_at_variable(used))
    }

    /// Whether no guard or inner loop can keep a use of an array from some of the range.
    pub fn is_used_everywhere(&self, capture: CaptureId) -> bool {
        self.uses_of(capture).all(|used| used.context.guards.is_empty() && used.context.loops.is_empty())
    }

    /// Whether the loop's variable is itself an index, and so a `usize`.
    pub fn indexes_by_variable(&self) -> bool {
        self.walker.uses.iter().any(|(used, _)| self.is_at_variable(used))
    }

    /// The captures that the body divides by.
    pub fn divisors(&self) -> &[CaptureId] {
        &self.walker.divisors
    }

    fn is_at_variable(&self, used: &Use) -> bool {
        matches!(used.elements, Elements::One(index) if matches!(self.walker.terms.list[index].0, Term::Index(0)))
    }

    fn uses_of(&self, capture: CaptureId) -> impl Iterator<Item = &Use> {
        self.walker.uses.iter().map(|(used, _)| used).filter(move |used| used.capture == capture)
    }
}
