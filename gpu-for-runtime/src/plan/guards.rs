//! Narrows the facts about terms by the comparisons that hold around an access.

use std::collections::BinaryHeap;

use super::interval::{Interval, divide_down, multiply};
use super::terms::{Fact, Facts};
use crate::model::summary::{Access, Elements, Guard, Operator, Relation, Term, TermId};

/// How many terms one side of a guard may narrow. Terms share operands, so a full walk can be exponential.
const FUEL: u32 = 32;

/// How often the guards may change for all terms. Each change takes time in proportion to the whole body.
const MOST_FULL_CHANGES: u32 = 16;

/// The terms that the guards apply to.
#[derive(Default)]
pub(super) struct Focus {
    full_changes: u32,
    /// In order, with all of their operands. If there are none, the guards apply to every term.
    terms: Vec<TermId>,
}

impl Focus {
    fn len(&self, all: usize) -> usize {
        if self.terms.is_empty() { all } else { self.terms.len() }
    }

    fn term(&self, position: usize) -> usize {
        self.terms.get(position).map_or(position, |&id| id.into())
    }
}

impl Facts<'_> {
    /// Makes these the facts that hold wherever an access runs. Those of terms that it does not use may be looser.
    #[inline]
    pub fn assume_for(&mut self, access: &Access) {
        if self.focus.full_changes < MOST_FULL_CHANGES {
            self.assume(access.guards)
        } else {
            self.focus_on(access)
        }
    }

    /// Makes these the facts that hold wherever `guards` do.
    #[inline]
    pub fn assume(&mut self, guards: &'static [Guard]) {
        if !(guards.is_empty() && self.guards.is_empty()) && guards != self.guards {
            if !guards.starts_with(self.guards) || !self.focus.terms.is_empty() {
                self.focus.terms.clear();
                self.evaluate();
            }
            self.focus.full_changes += 1;
            self.add_guards(guards);
        }
    }

    #[cold]
    fn focus_on(&mut self, access: &Access) {
        // Only the terms in focus have been narrowed.
        for position in 0..self.focus.len(self.by_term.len()) {
            let id = self.focus.term(position);
            self.by_term[id] = self.derive(id);
        }
        (self.guards, self.contradicted) = (&[], false);
        self.focus.terms = self.terms_of(access);
        self.add_guards(access.guards);
    }

    /// The terms of an access, of its loops and of its guards, with all that they are made of.
    fn terms_of(&self, access: &Access) -> Vec<TermId> {
        let mut open = BinaryHeap::from(match access.elements {
            Elements::Length | Elements::Whole => vec![0],
            Elements::One(index) => vec![index],
            Elements::Range(start, end) => vec![start, end],
            Elements::Within { start, end, index } => vec![start, end, index],
        });
        let loops = self.inputs.program.summary.loops;
        open.extend(access.loops.iter().map(|&id| loops[usize::from(id)].variable));
        open.extend(access.guards.iter().flat_map(|guard| [guard.left, guard.right]));
        // A term refers only to earlier ones, so its repeats come out together.
        let mut terms = Vec::new();
        while let Some(id) = open.pop() {
            if terms.last() != Some(&id) {
                terms.push(id);
                match self.term(id) {
                    Term::Inner { start: a, end: b, .. } | Term::Binary(_, a, b) => open.extend([a, b]),
                    Term::Negate(a) | Term::Cast(a) => open.push(a),
                    _ => {}
                }
            }
        }
        terms.reverse();
        terms
    }

    /// `guards` must start with the present ones.
    fn add_guards(&mut self, guards: &'static [Guard]) {
        let mut stale = false;
        for guard in &guards[self.guards.len()..] {
            // An earlier guard may be what keeps this one's arithmetic from overflowing.
            if stale && (self.of(guard.left).is_none() || self.of(guard.right).is_none()) {
                self.propagate();
                stale = false;
            }
            stale |= self.apply(guard).is_some();
        }
        if stale {
            self.propagate();
        }
        self.guards = guards;
    }

    /// Carries narrowed operands forward to the terms that are made of them.
    fn propagate(&mut self) {
        for position in 0..self.focus.len(self.by_term.len()) {
            let id = self.focus.term(position);
            let old = self.by_term[id];
            if old.is_none_or(|old| old.sources.varies)
                && let Some(new) = self.derive(id)
            {
                let range = old.map_or(new.range, |old| old.range.intersect(new.range));
                self.by_term[id] = Some(Fact { range, ..new });
            }
        }
    }

    fn apply(&mut self, guard: &Guard) -> Option<()> {
        let (left, right) = (self.of(guard.left)?.range, self.of(guard.right)?.range);
        let (for_left, for_right) = match guard.relation {
            Relation::Less => {
                (Interval::at_most(right.hi.checked_sub(1)?), Interval::at_least(left.lo.checked_add(1)?))
            }
            Relation::LessOrEqual => (Interval::at_most(right.hi), Interval::at_least(left.lo)),
            Relation::Equal => (right, left),
            Relation::NotEqual => (without(left, right)?, without(right, left)?),
        };
        self.narrow(guard.left, for_left, &mut { FUEL });
        self.narrow(guard.right, for_right, &mut { FUEL });
        Some(())
    }

    /// Records that a term lies within `limit`, and what that says of its operands.
    fn narrow(&mut self, id: TermId, limit: Interval, fuel: &mut u32) -> Option<()> {
        *fuel = fuel.checked_sub(1)?;
        let fact = self.of(id)?;
        let range = fact.range.intersect(limit);
        if range.is_empty() {
            self.contradicted = true;
            return None;
        } else if range == fact.range || fact.sources.data {
            return None;
        }
        self.by_term[usize::from(id)] = Some(Fact { range, ..fact });

        match self.term(id) {
            Term::Negate(operand) => self.narrow(operand, range.negate()?, fuel),
            Term::Cast(operand) if self.fits(operand, fact.integer) => self.narrow(operand, range, fuel),
            Term::Binary(operator, left, right) => {
                let (a, b) = (self.of(left)?.range, self.of(right)?.range);
                if let Some(limit) = left_operand(operator, range, a, b) {
                    self.narrow(left, limit, fuel);
                }
                let limit = match operator {
                    Operator::Add | Operator::Mul | Operator::Min | Operator::Max => {
                        left_operand(operator, range, b, a)
                    }
                    Operator::Sub => a.sub(range),
                    _ => None,
                };
                self.narrow(right, limit?, fuel)
            }
            _ => None,
        }
    }
}

/// `range` less a single value, if that is at one of its ends.
fn without(range: Interval, excluded: Interval) -> Option<Interval> {
    let at = |end| i128::from(excluded.as_point() == Some(end));
    Some(Interval::new(range.lo.checked_add(at(range.lo))?, range.hi.checked_sub(at(range.hi))?))
}

/// Where the left operand lies, given where the result does and what is known of both operands.
fn left_operand(operator: Operator, result: Interval, left: Interval, right: Interval) -> Option<Interval> {
    let positive = right.as_point().filter(|&value| value > 0);
    let power = || 1i128.checked_shl(right.as_point()?.try_into().ok()?).filter(|&power| power > 0);
    let dividends = |divisor: i128| {
        let hi = multiply(result.hi, divisor)?.checked_add(divisor - 1)?;
        (left.lo >= 0).then_some(Interval::new(multiply(result.lo, divisor)?, hi))
    };
    match operator {
        Operator::Add => result.sub(right),
        Operator::Sub => result.add(right),
        Operator::Mul => Some(result.unscale(positive?)),
        Operator::Shl => Some(result.unscale(power()?)),
        Operator::Div => dividends(positive?),
        Operator::Shr => dividends(power()?),
        Operator::Min => Some(Interval::at_least(result.lo)),
        Operator::Max => Some(Interval::at_most(result.hi)),
        Operator::Rem if left.lo >= 0 => {
            // Each end moves inwards to the nearest value whose remainder is allowed.
            let divisor = positive?;
            let (lo, hi) = (divide_down(left.lo, divisor).1, divide_down(left.hi, divisor).1);
            let up = if lo > result.hi {
                (divisor - lo).checked_add(result.lo)?
            } else {
                result.lo.checked_sub(lo)?.max(0)
            };
            let down = if hi < result.lo {
                hi.checked_add(divisor.checked_sub(result.hi)?)?
            } else {
                hi.checked_sub(result.hi)?.max(0)
            };
            Some(Interval::new(left.lo.checked_add(up)?, left.hi.checked_sub(down)?))
        }
        _ => None,
    }
}
