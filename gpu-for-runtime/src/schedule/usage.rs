//! How a program uses each argument, which is the same in every launch.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::tuning;
use crate::args::{Arg, Launch};
use crate::model::summary::{Accumulation, Effect, Elements, Summary, Term, TermId};

/// The uses of one argument.
#[derive(Debug, Default)]
pub(super) struct Usage {
    /// Whether the old value of an element can matter.
    pub reads: bool,
    pub writes: bool,
    /// Whether the body takes the array as a whole.
    pub whole: bool,
    /// Whether the body takes a sub-slice.
    pub sliced: bool,
    /// Whether its elements are too wide for a thread to hold as a partition.
    pub is_wide: bool,
    /// Whether an index moves with the loop's own, so that neighbouring threads share cache lines.
    pub follows_index: bool,
    /// Whether an inner loop goes along a stretch of it that is the iteration's own, as in a sparse row.
    pub walked: bool,
    /// Whether code that has no view of it may update its elements: through a `&mut`, or a user's operator.
    pub lent: bool,
    /// What is accumulated into it, with `Sub` counted as `Add`.
    pub accumulation: Option<Accumulation>,
    /// Whether it takes sums that may be of integers.
    pub sums_integers: bool,
    pub divides: bool,
    /// Whether its value is part of an index or a guard.
    pub in_terms: bool,
    /// Set for a value that is named like a constant.
    pub constant: Option<Constant>,
}

/// The first value of a capture that may never change.
#[derive(Debug)]
pub(super) struct Constant {
    pub bytes: Box<[u8]>,
    has_changed: AtomicBool,
}

impl Constant {
    /// Whether every launch so far, and this one, brought the same value.
    pub fn holds(&self, bytes: &[u8]) -> bool {
        if *self.bytes != *bytes {
            self.has_changed.store(true, Relaxed);
        }
        !self.has_changed.load(Relaxed)
    }
}

impl Usage {
    /// One for each argument.
    pub fn of(launch: &Launch<'_>) -> Box<[Self]> {
        let (program, summary) = (launch.program, launch.program.summary);
        let mut all: Box<[Self]> = launch.args.list().iter().map(|_| Self::default()).collect();
        for (position, (usage, arg)) in all.iter_mut().zip(launch.args.list()).enumerate() {
            usage.is_wide = matches!(arg, Arg::Array(it) if it.element.layout.size > tuning::PARTITION_BYTES);
            usage.writes = matches!(arg, Arg::Array(it) if program.changes_atomics_of(it.element));
            if let Arg::Value(value) = arg
                && program.parameters[position].looks_constant
            {
                let bytes = launch.args.bytes(value).into();
                usage.constant = Some(Constant { bytes, has_changed: AtomicBool::new(false) });
            }
        }
        for (access, accumulated) in summary.accesses.iter().zip(&program.accumulated) {
            let usage = &mut all[usize::from(access.capture)];
            match access.elements {
                Elements::Length | Elements::Within { .. } => continue,
                Elements::One(index) => usage.follows_index |= follows_index(summary, index) == Some(true),
                Elements::Range(..) => usage.sliced = true,
                Elements::Whole => usage.whole = true,
            }
            usage.walked |= match access.elements {
                Elements::One(index) if !matches!(summary.terms[usize::from(index)], Term::Inner { .. }) => {
                    false
                }
                Elements::One(start) | Elements::Range(start, _) => {
                    follows_index(summary, start) != Some(false)
                }
                _ => false,
            };
            usage.reads |= access.effect != Effect::Write || !access.whole_element;
            usage.writes |= access.effect.writes();
            usage.lent |=
                matches!(access.effect, Effect::BorrowMut | Effect::Accumulate(Accumulation::Custom));
            if let Effect::Accumulate(operation) = access.effect {
                let sums = matches!(operation, Accumulation::Add | Accumulation::Sub);
                usage.accumulation.get_or_insert(operation.family());
                usage.sums_integers |= sums && accumulated.is_none_or(|primitive| primitive.is_integer());
            }
        }
        for &capture in summary.divisors {
            all[usize::from(capture)].divides = true;
        }
        for term in summary.terms {
            if let Term::Capture(capture) = term {
                all[usize::from(*capture)].in_terms = true;
            }
        }
        all
    }
}

/// Whether a term mentions a loop variable, unless it has an unknown part.
pub(super) fn follows_index(summary: &Summary, term: TermId) -> Option<bool> {
    let mut known: Vec<Option<bool>> = Vec::new();
    for earlier in &summary.terms[..=usize::from(term)] {
        let of = |term: TermId| known[usize::from(term)];
        known.push(match *earlier {
            Term::Unknown | Term::Either(..) | Term::Result(_) => None,
            Term::Index(_) => Some(true),
            Term::Literal(_) | Term::Constant | Term::Capture(_) | Term::Len(_) | Term::AxisLen(..) => {
                Some(false)
            }
            Term::Inner { start: left, end: right, .. } | Term::Binary(_, left, right) => {
                of(left).zip(of(right)).map(|(left, right)| left || right)
            }
            Term::Negate(inner) | Term::Cast(inner) => of(inner),
        });
    }
    known[usize::from(term)]
}
