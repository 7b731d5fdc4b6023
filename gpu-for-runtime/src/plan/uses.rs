//! What the body does with a capture, whatever the launch.

use crate::model::summary::{Accumulation, Effect, Elements, Summary};

/// The uses of one capture, taken together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Uses {
    /// Whether the body writes to it, or takes a `&mut` that could.
    pub mutable: bool,
    /// Whether the body makes a reference to it, or to a part.
    pub borrowed: bool,
    /// Whether a callee gets a reference to all of it, however little that touches.
    pub lent_whole: bool,
    /// Set if every use is this one accumulation, with `Sub` counted as `Add`.
    pub accumulation: Option<Accumulation>,
}

impl Uses {
    pub(super) fn of(summary: &Summary, capture: usize) -> Self {
        let mut uses = Self::default();
        for access in summary.accesses.iter().filter(|access| usize::from(access.capture) == capture) {
            if let Elements::Within { .. } = access.elements {
                continue;
            }
            let takes_reference = matches!(access.effect, Effect::Borrow | Effect::BorrowMut);
            uses.mutable |= access.effect.writes();
            uses.borrowed |=
                takes_reference || matches!(access.elements, Elements::Range(..) | Elements::Whole);
            uses.lent_whole |= takes_reference && access.elements == Elements::Length;
        }
        let mut families = summary.uses(capture).map(|(_, access)| match access.effect {
            Effect::Accumulate(how) => Some(how.family()),
            _ => None,
        });
        let first = families.next().flatten();
        Self { accumulation: first.filter(|_| families.all(|family| family == first)), ..uses }
    }
}
