//! An index as a constant plus multiples of variables.

use smallvec::SmallVec;

use super::interval::{Interval, multiply};
use super::terms::Facts;
use crate::model::summary::{Operator, Term, TermId};

/// How many terms one expansion may visit. Terms share operands, so a full walk can be exponential.
const FUEL: u32 = 256;

/// `constant + Σ factor * variable`, in exact arithmetic. No factor is zero.
#[derive(Clone, Debug, Default)]
pub(super) struct Affine {
    pub constant: i128,
    pub parts: SmallVec<[Part; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub variable: Variable,
    pub factor: i128,
    /// The values of the variable.
    pub range: Interval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variable {
    /// The position on an axis, counted from zero.
    Axis(u8),
    /// The loop variable of an axis, divided by this constant.
    Quotient(u8, u64),
    /// What that division leaves.
    Remainder(u8, u64),
    /// The position in an inner loop of constant length.
    Inner(TermId),
    /// The position in a sub-slice of constant length.
    Offset,
    /// Any other term.
    Term(TermId),
    /// A value that is unrelated to every other, even another `Loose`.
    Loose,
}

impl Affine {
    /// Adds `factor` times a term. After a failure the form means nothing.
    pub fn add(&mut self, facts: &Facts<'_>, id: TermId, factor: i128) -> Option<()> {
        self.expand(facts, id, factor, &mut { FUEL })?;
        if self.parts.len() > 1 { self.undo_divisions(facts) } else { Some(()) }
    }

    /// The values of `end - start`.
    pub fn distance(facts: &Facts<'_>, start: TermId, end: TermId) -> Option<Interval> {
        Self::distance_with(facts, start, end, &mut { FUEL })
    }

    /// If `end` is the lesser of `start + len` and a constant, as for chunks of which the last is short: that `len`.
    pub fn uncut_distance(facts: &Facts<'_>, start: TermId, end: TermId) -> Option<i128> {
        let Term::Binary(Operator::Min, a, b) = facts.term(end) else { return None };
        let (uncut, _) = [(a, b), (b, a)].into_iter().find(|&(_, limit)| facts.constant(limit).is_some())?;
        Self::distance(facts, start, uncut)?.as_point()
    }

    pub fn add_part(&mut self, variable: Variable, factor: i128, range: Interval) -> Option<()> {
        match self.parts.iter().position(|part| part.variable == variable && variable != Variable::Loose) {
            Some(k) => {
                self.parts[k].factor = self.parts[k].factor.checked_add(factor)?;
                if self.parts[k].factor == 0 {
                    self.parts.remove(k);
                }
            }
            None if factor != 0 => self.parts.push(Part { variable, factor, range }),
            None => {}
        }
        Some(())
    }

    /// The values of the form.
    pub fn range(&self) -> Option<Interval> {
        let mut parts = self.parts.iter();
        parts.try_fold(Interval::point(self.constant), |sum, part| sum.add(part.range.scale(part.factor)?))
    }

    fn distance_with(facts: &Facts<'_>, start: TermId, end: TermId, fuel: &mut u32) -> Option<Interval> {
        let loose = facts.of(end)?.range.sub(facts.of(start)?.range)?;
        if loose.as_point().is_some() {
            return Some(loose);
        }
        if let Term::Binary(Operator::Min, a, b) = facts.term(end) {
            *fuel = fuel.checked_sub(1)?;
            let [a, b] = [a, b].map(|bound| {
                Self::distance_with(facts, start, bound, fuel).unwrap_or(Interval::at_least(loose.lo))
            });
            return Some(Interval::new(a.lo.min(b.lo), a.hi.min(b.hi)).intersect(loose));
        }
        let mut form = Self::default();
        let exact = form.expand(facts, end, 1, fuel).and_then(|()| form.expand(facts, start, -1, fuel));
        Some(exact.and_then(|()| form.range()).map_or(loose, |exact| exact.intersect(loose)))
    }

    fn expand(&mut self, facts: &Facts<'_>, id: TermId, factor: i128, fuel: &mut u32) -> Option<()> {
        *fuel = fuel.checked_sub(1)?;
        let fact = facts.of(id)?;
        if let (Some(value), false) = (fact.range.as_point(), fact.sources.varies) {
            return self.add_constant(value, factor);
        }
        match facts.term(id) {
            Term::Index(axis) => return self.add_index(facts, axis, fact.range, factor),
            Term::Negate(operand) => return self.expand(facts, operand, factor.checked_neg()?, fuel),
            Term::Cast(operand) if facts.fits(operand, fact.integer) => {
                return self.expand(facts, operand, factor, fuel);
            }
            Term::Inner { start, end, inclusive } => {
                if let Some(distance) =
                    Self::distance_with(facts, start, end, fuel).and_then(Interval::as_point)
                    && let Some(first) = facts.of(start).filter(|first| !first.sources.data)
                {
                    let all = Interval::new(0, distance.checked_sub((!inclusive).into())?);
                    self.add_part(Variable::Inner(id), factor, all.intersect(fact.range.sub(first.range)?))?;
                    return self.expand(facts, start, factor, fuel);
                }
            }
            Term::Binary(operator, left, right) => {
                match (operator, facts.constant(left), facts.constant(right)) {
                    (Operator::Add | Operator::Sub, ..) => {
                        self.expand(facts, left, factor, fuel)?;
                        let factor = if operator == Operator::Add { factor } else { factor.checked_neg()? };
                        return self.expand(facts, right, factor, fuel);
                    }
                    (Operator::Mul, Some(by), _) => {
                        return self.expand(facts, right, multiply(factor, by)?, fuel);
                    }
                    (Operator::Mul, _, Some(by)) => {
                        return self.expand(facts, left, multiply(factor, by)?, fuel);
                    }
                    (Operator::Shl, _, Some(by @ 0..127)) => {
                        return self.expand(facts, left, multiply(factor, 1 << by)?, fuel);
                    }
                    (Operator::Div | Operator::Rem, _, Some(by)) => {
                        if let (Term::Index(axis), Ok(by)) = (facts.term(left), u64::try_from(by)) {
                            let variable = if operator == Operator::Div {
                                Variable::Quotient
                            } else {
                                Variable::Remainder
                            };
                            return self.add_part(variable(axis, by), factor, fact.range);
                        }
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        self.add_part(
            if fact.sources.data { Variable::Loose } else { Variable::Term(id) },
            factor,
            fact.range,
        )
    }

    fn add_constant(&mut self, value: i128, factor: i128) -> Option<()> {
        self.constant = self.constant.checked_add(multiply(value, factor)?)?;
        Some(())
    }

    fn add_index(&mut self, facts: &Facts<'_>, axis: u8, values: Interval, factor: i128) -> Option<()> {
        let given = facts.inputs.space.axes().get(usize::from(axis))?;
        let start = Interval::point(given.start);
        let distances = if given.step > 0 { values.sub(start) } else { start.sub(values) }?;
        let positions = distances.unscale(given.step.abs());
        self.add_constant(given.start, factor)?;
        self.add_part(Variable::Axis(axis), multiply(factor, given.step)?, positions)
    }

    /// Turns `i / w * w + i % w` back into `i`.
    fn undo_divisions(&mut self, facts: &Facts<'_>) -> Option<()> {
        let pair = self.parts.iter().find_map(|rest| {
            let Variable::Remainder(axis, by) = rest.variable else { return None };
            let whole = Variable::Quotient(axis, by);
            let factor = multiply(rest.factor, by.into())?;
            self.parts
                .iter()
                .any(|part| (part.variable, part.factor) == (whole, factor))
                .then_some((axis, whole, *rest))
        });
        let Some((axis, whole, rest)) = pair else { return Some(()) };
        self.parts.retain(|part| part.variable != whole && part.variable != rest.variable);
        self.add_index(facts, axis, facts.index(axis)?, rest.factor)?;
        self.undo_divisions(facts)
    }
}

impl Facts<'_> {
    /// The values of a loop variable, if the summary mentions it.
    pub fn index(&self, axis: u8) -> Option<Interval> {
        self.inputs.space.axes().get(usize::from(axis))?;
        let id = self.inputs.program.summary.terms.iter().position(|&term| term == Term::Index(axis))?;
        Some(self.of(id as TermId)?.range)
    }
}
