//! Finds the lines of iterations along which an accumulation stays on one element.

use super::stencil::value_of;
use super::{Work, spread, tuning};
use crate::model::Space;
use crate::model::summary::{Elements, Operator, Term, TermId};

/// Lines of iterations, and the arrays that have one element for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Totals {
    pub lines: Lines,
    /// Whether the iterations of a line touch neighbouring elements.
    pub is_contiguous: bool,
    /// A bit for each of those arguments.
    targets: u64,
}

/// Which iterations make up a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lines {
    /// Those that differ only in the index of this axis.
    Axis(usize),
    /// Those of a single axis that agree in this term, which is the row or the column of the index in a table.
    Table(TermId),
}

impl Totals {
    /// Contiguous lines if they have targets, and otherwise the longest that have.
    pub fn choose(work: &Work<'_>) -> Option<Self> {
        let (space, terms) = (&work.launch.space, work.launch.program.summary.terms);
        let candidates = (0..work.usages.len().min(u64::BITS as usize)).filter(|&n| can_be_target(work, n));
        candidates.clone().next()?;
        let with_targets = |lines, is_contiguous| {
            let targets = candidates.clone().filter(|&n| stays_on_one_element(work, n, lines));
            Self { lines, is_contiguous, targets: targets.map(|n| 1 << n).sum() }
        };
        let best = |all: &mut dyn Iterator<Item = Self>| {
            all.filter(|it| it.targets != 0 && it.length(work, space) >= 2 * tuning::TERMS_OF_THREAD)
                .max_by_key(|it| (it.is_contiguous, it.length(work, space)))
        };
        match space.axes() {
            [axis] if axis.step == 1 && axis.start >= 0 => best(
                &mut (0..terms.len() as TermId)
                    .filter_map(|term| Some(with_targets(Lines::Table(term), table_of(work, term)?.is_row))),
            ),
            [_] => None,
            axes => {
                let contiguous = contiguous_axis(work);
                best(&mut (0..axes.len()).map(|axis| with_targets(Lines::Axis(axis), axis == contiguous)))
            }
        }
    }

    /// The positions of the arguments that the body sees running totals of.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        (0..u64::BITS as usize).filter(|n| self.targets >> n & 1 == 1)
    }

    /// The length of a table's rows.
    pub fn pitch(&self, work: &Work<'_>) -> Option<u32> {
        let Lines::Table(term) = self.lines else { return None };
        Some(table_of(work, term)?.pitch)
    }

    /// The most iterations of one line in a space.
    pub fn length(&self, work: &Work<'_>, space: &Space) -> u64 {
        let pitch = || u64::from(self.pitch(work).expect("a table has a pitch"));
        match self.lines {
            Lines::Axis(axis) => space.axes()[axis].count,
            Lines::Table(_) if self.is_contiguous => space.count().min(pitch()),
            Lines::Table(_) => space.count().div_ceil(pitch()),
        }
    }
}

fn can_be_target(work: &Work<'_>, n: usize) -> bool {
    // A sum that is checked for overflow keeps its updates apart, since each tells its own wrap and line.
    let is_watched = work.launch.program.checks_overflow && work.usages[n].sums_integers;
    if work.plan.arrays[n].bins.is_none() {
        return false;
    }
    let layout = work.array(n).element.layout;
    let sums_vectors =
        layout.lanes.is_some() && work.launch.program.summary.uses(n).all(|(_, it)| it.whole_element);
    (layout.primitive.is_some() || sums_vectors) && !is_watched
}

/// Whether all uses of an argument in one line are of the same element.
fn stays_on_one_element(work: &Work<'_>, n: usize, lines: Lines) -> bool {
    let mut uses = work.launch.program.summary.uses(n);
    let Some((position, first)) = uses.next() else { return false };
    match (lines, first.elements) {
        (Lines::Axis(axis), _) => {
            let strides = &work.strides()[position];
            strides.as_ref().is_some_and(|it| it.axes[axis] == 0 && it.loops.is_empty())
                && uses.all(|(other, _)| work.strides()[other] == *strides)
        }
        (Lines::Table(line), Elements::One(index)) => {
            follows_from(work.launch.program.summary.terms, index, line)
                && uses.all(|(_, other)| other.elements == first.elements)
        }
        (Lines::Table(_), _) => false,
    }
}

/// Whether nothing in a term varies, other than the term `given`.
fn follows_from(terms: &[Term], term: TermId, given: TermId) -> bool {
    let mut known: Vec<bool> = Vec::new();
    for (id, earlier) in terms[..=usize::from(term)].iter().enumerate() {
        known.push(match *earlier {
            _ if id == usize::from(given) => true,
            Term::Literal(_) | Term::Constant | Term::Capture(_) | Term::Len(_) | Term::AxisLen(..) => true,
            Term::Binary(_, left, right) => known[usize::from(left)] && known[usize::from(right)],
            Term::Negate(inner) | Term::Cast(inner) => known[usize::from(inner)],
            _ => false,
        });
    }
    known[usize::from(term)]
}

/// What a term makes of the index of a single axis.
struct Table {
    pitch: u32,
    /// Whether it is the row, rather than the column.
    is_row: bool,
}

fn table_of(work: &Work<'_>, term: TermId) -> Option<Table> {
    let terms = work.launch.program.summary.terms;
    let Term::Binary(operator, left, right) = terms[usize::from(term)] else { return None };
    if terms[usize::from(left)] != Term::Index(0) {
        return None;
    }
    let operand = u32::try_from(value_of(work, right)?).ok()?;
    let (pitch, is_row) = match operator {
        Operator::Div => (operand, true),
        Operator::Rem => (operand, false),
        Operator::Shr => (1u32.checked_shl(operand)?, true),
        Operator::And => (operand.checked_add(1).filter(|pitch| pitch.is_power_of_two())?, false),
        _ => return None,
    };
    (pitch > 0).then_some(Table { pitch, is_row })
}

/// The axis along which accesses lie closest together, and the last of those that tie.
fn contiguous_axis(work: &Work<'_>) -> usize {
    let axes = work.launch.space.axes();
    let moving = (0..axes.len()).rev().filter(|&axis| axes[axis].count > 1);
    // An access that stands still along some axis is small, and stays in the cache.
    let moves = |strides: &[i128; 3]| moving.clone().all(|axis| strides[axis] != 0);
    let spread =
        |&axis: &usize| spread::bytes(work, |strides| moves(&strides.axes).then_some(strides.axes[axis]));
    moving.clone().min_by_key(spread).unwrap_or(0)
}
