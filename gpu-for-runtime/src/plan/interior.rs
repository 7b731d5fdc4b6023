//! The iterations in which every clamp, wrap-around and guard of the body does the same.

use super::interval::{Interval, divide_down};
use super::terms::{Facts, Inputs};
use crate::model::summary::{Edge, Guard, Operator, Relation, Term, TermId, Verdict};
use crate::model::{Axis, Space};

/// The widths of border that are tried. The last is also a limit on a stencil's reach.
const MARGINS: [u64; 8] = [0, 1, 2, 4, 8, 16, 32, 64];
/// A border takes at most one of this many positions at each end, which leaves the interior half of an axis.
const POSITIONS_FOR_EACH_OF_MARGIN: u64 = 4;

/// By axis, or for the rows and the columns of a line: the least and the greatest value.
pub type Bounds = [[i64; 2]; 3];

/// A box of iterations.
#[derive(Debug)]
pub struct Interior {
    pub bounds: Bounds,
    /// By edge of the summary.
    pub verdicts: Vec<Verdict>,
}

impl Interior {
    /// Finds the verdicts within the widest border, and then the narrowest border that keeps them.
    pub(super) fn of(inputs: Inputs<'_>, pitch: Option<u64>) -> Option<Self> {
        let mut axes = inputs.space.ascending().axes().to_vec();
        if let Some(pitch) = pitch {
            let (first, last) =
                (axes[0].start / i128::from(pitch), axes[0].value(axes[0].count - 1) / i128::from(pitch));
            let rows = Axis { start: first, step: 1, count: (last - first + 1) as u64 };
            axes = vec![rows, Axis { start: 0, step: 1, count: pitch }];
        }
        let tried = |axis: Axis| {
            MARGINS.into_iter().filter(move |margin| margin * POSITIONS_FOR_EACH_OF_MARGIN <= axis.count)
        };
        let within = |axis: Axis, margin: u64| Axis {
            start: axis.value(margin),
            count: axis.count - 2 * margin,
            ..axis
        };
        let mut inner =
            Vec::from_iter(axes.iter().map(|&axis| within(axis, tried(axis).next_back().unwrap_or(0))));
        let verdicts = verdicts_within(inputs, &inner, pitch);
        if verdicts.iter().all(|&verdict| verdict == Verdict::Open) {
            return None;
        }
        let mut bounds = [[0; 2]; 3];
        for (k, &axis) in axes.iter().enumerate() {
            // The widest margin ends the search, if no other does.
            tried(axis).any(|margin| {
                inner[k] = within(axis, margin);
                verdicts_within(inputs, &inner, pitch) == verdicts
            });
            bounds[k] =
                [inner[k].start.try_into().ok()?, inner[k].value(inner[k].count - 1).try_into().ok()?];
        }
        Some(Self { bounds, verdicts })
    }
}

fn verdicts_within(inputs: Inputs<'_>, axes: &[Axis], pitch: Option<u64>) -> Vec<Verdict> {
    let values = |axis: Axis| Interval::new(axis.start, axis.value(axis.count - 1));
    let (space, columns) = match (axes, pitch.map(i128::from)) {
        (&[rows, columns], Some(pitch)) => {
            let (rows, columns) = (values(rows), values(columns));
            let (start, last) = (rows.lo * pitch + columns.lo, rows.hi * pitch + columns.hi);
            (Space::new([Axis { start, step: 1, count: (last - start + 1) as u64 }]), Some((pitch, columns)))
        }
        (&[z, y, x], _) => (Space::new([z, y, x]), None),
        (&[y, x], _) => (Space::new([y, x]), None),
        _ => (Space::new([axes[0]]), None),
    };
    let mut facts = Facts::new(Inputs { space: &space, ..inputs });
    facts.columns = columns;
    facts.evaluate();
    let verdict = |edge: &Edge| match *edge {
        Edge::Operation(term) => operation(&facts, term),
        Edge::Clamp(term) => {
            let Term::Binary(_, raised, _) = facts.term(term) else { return None };
            (operation(&facts, raised)? == Verdict::Left)
                .then(|| operation(&facts, term))?
                .filter(|&it| it == Verdict::Left)
        }
        Edge::Test(&[guard]) => test(&facts, guard),
        Edge::Test(all) => {
            all.iter().all(|&it| test(&facts, it) == Some(Verdict::True)).then_some(Verdict::True)
        }
    };
    inputs.program.summary.edges.iter().map(|edge| verdict(edge).unwrap_or(Verdict::Open)).collect()
}

/// The values of two integers of one type, unless neither varies.
fn operands(facts: &Facts<'_>, left: TermId, right: TermId) -> Option<(Interval, Interval)> {
    let (a, b) = (facts.of(left)?, facts.of(right)?);
    let are_met = !a.range.is_empty() && !b.range.is_empty();
    (are_met && a.integer == b.integer && (a.sources.varies || b.sources.varies))
        .then_some((a.range, b.range))
}

fn operation(facts: &Facts<'_>, term: TermId) -> Option<Verdict> {
    let (Term::Binary(operator, left, right), Some(_)) = (facts.term(term), facts.of(term)) else {
        return None;
    };
    let (a, b) = operands(facts, left, right)?;
    Some(match operator {
        Operator::Min if a.hi <= b.lo => Verdict::Left,
        Operator::Min if b.hi <= a.lo => Verdict::Right,
        Operator::Max if b.hi <= a.lo => Verdict::Left,
        Operator::Max if a.hi <= b.lo => Verdict::Right,
        Operator::SaturatingSub if 0 <= b.lo && b.hi <= a.lo => Verdict::Difference,
        Operator::Rem | Operator::RemEuclid if a.lo >= 0 || operator == Operator::RemEuclid => {
            let divisor = b.as_point()?;
            match (divide_down(a.lo, divisor).0, divide_down(a.hi, divisor).0) {
                (0, 0) => Verdict::Left,
                (1, 1) => Verdict::Difference,
                (-1, -1) => Verdict::Sum,
                (-1.., ..=1) => wrap_of_listed_offset(facts, left, divisor).unwrap_or(Verdict::OneTurn),
                _ => return None,
            }
        }
        _ => return None,
    })
}

/// For a row or column plus one of a list of offsets, such as `[n - 1, 0, 1]`, each of which always or never wraps.
fn wrap_of_listed_offset(facts: &Facts<'_>, sum: TermId, divisor: i128) -> Option<Verdict> {
    let Term::Binary(Operator::Add, a, b) = facts.term(sum) else { return None };
    let (place, least) =
        [(a, b), (b, a)].into_iter().find_map(|(place, offset)| match facts.term(offset) {
            Term::Inner { start, .. } => Some((place, start)),
            _ => None,
        })?;
    let (places, near) = (facts.of(place)?.range, i128::from(Verdict::NEAR_OFFSET));
    let stays_inside = |item: TermId| {
        let step =
            facts.constant(item).and_then(|it| [it, it - divisor].into_iter().find(|it| it.abs() <= near));
        step.is_some_and(|step| places.lo + step >= 0 && places.hi + step < divisor)
    };
    let are_near = facts.listed(least)?.into_iter().all(stays_inside);
    // No offset may be near both with and without a turn, even in wrapping arithmetic.
    let divisors = 4 * near..Interval::of_type(facts.of(sum)?.integer).hi / 2;
    (are_near && divisors.contains(&divisor)).then(|| near_verdict(facts, place))?
}

/// The verdict for a wrap near this term, if it is the iteration's row or column.
fn near_verdict(facts: &Facts<'_>, place: TermId) -> Option<Verdict> {
    let is_row = match (facts.term(place), facts.columns) {
        (Term::Cast(whole), _) if facts.fits(whole, facts.of(place)?.integer) => {
            return near_verdict(facts, whole);
        }
        (Term::Index(axis), None) => match facts.inputs.space.axes().len() - usize::from(axis) {
            from_last @ (1 | 2) => from_last == 2,
            _ => return None,
        },
        (Term::Binary(operator @ (Operator::Div | Operator::Rem), index, by), Some((pitch, _)))
            if facts.term(index) == Term::Index(0) && facts.constant(by) == Some(pitch) =>
        {
            operator == Operator::Div
        }
        _ => return None,
    };
    Some(if is_row { Verdict::NearRow } else { Verdict::NearColumn })
}

fn test(facts: &Facts<'_>, Guard { left, relation, right }: Guard) -> Option<Verdict> {
    let (a, b) = operands(facts, left, right)?;
    let differ = a.intersect(b).is_empty();
    let (holds, fails) = match relation {
        Relation::Less => (a.hi < b.lo, b.hi <= a.lo),
        Relation::LessOrEqual => (a.hi <= b.lo, b.hi < a.lo),
        Relation::Equal => (false, differ),
        Relation::NotEqual => (differ, false),
    };
    holds.then_some(Verdict::True).or(fails.then_some(Verdict::False))
}
