//! The values of each term as a few intervals, which stay apart where an index wraps around.
//!
//! Arithmetic that overflows wraps here. Where it panics instead, there are only fewer values.

use smallvec::SmallVec;

use super::interval::{Interval, divide_down};
use super::terms::{self, Fact, Facts, Sources};
use crate::model::Primitive;
use crate::model::summary::{Operator, Term, TermId};

/// Beyond this many intervals, the nearest are joined.
const MOST_INTERVALS: usize = 32;

/// Intervals in order, which are not empty and do not touch.
#[derive(Clone, Debug)]
pub(super) struct Union(SmallVec<[Interval; 2]>);

impl FromIterator<Interval> for Union {
    fn from_iter<I: IntoIterator<Item = Interval>>(intervals: I) -> Self {
        let mut all = SmallVec::<[_; 2]>::from_iter(intervals.into_iter().filter(|it| !it.is_empty()));
        all.sort_unstable_by_key(|it| it.lo);
        all.dedup_by(|next, last| {
            let touches = next.lo <= last.hi.saturating_add(1);
            last.hi = if touches { last.hi.max(next.hi) } else { last.hi };
            touches
        });
        while all.len() > MOST_INTERVALS {
            let nearest = (1..all.len()).min_by_key(|&k| all[k].lo.abs_diff(all[k - 1].hi));
            let k = nearest.expect("there are several");
            all[k - 1].hi = all.remove(k).hi;
        }
        Self(all)
    }
}

impl Union {
    pub fn of(interval: Interval) -> Self {
        Self::from_iter([interval])
    }

    pub fn iter(&self) -> impl Iterator<Item = Interval> {
        self.0.iter().copied()
    }

    pub fn within(&self, limit: Interval) -> Self {
        self.iter().map(|it| it.intersect(limit)).collect()
    }

    /// All that a function gives for an interval of each.
    pub fn pairs<I: IntoIterator<Item = Interval>>(
        &self,
        other: &Self,
        function: impl Fn(Interval, Interval) -> Option<I>,
    ) -> Option<Self> {
        let results =
            self.iter().flat_map(|a| other.iter().map(move |b| (a, b))).map(|(a, b)| function(a, b));
        Some(results.collect::<Option<Vec<I>>>()?.into_iter().flatten().collect())
    }
}

/// What is known of a term.
#[derive(Clone)]
pub(super) struct Known {
    pub values: Union,
    integer: Primitive,
    /// Whether it has an unknown part, so that two uses of it may differ.
    pub has_data: bool,
}

/// By term, wherever the guards of some facts hold.
pub(super) struct Unions(Vec<Option<Known>>);

impl Unions {
    pub fn new(facts: &Facts<'_>) -> Self {
        let mut all = Self(Vec::new());
        for id in 0..facts.by_term.len() as TermId {
            all.0.push(match (all.derive(facts, id), facts.of(id)) {
                (Some(known), Some(fact)) => Some(Known { values: known.values.within(fact.range), ..known }),
                (None, Some(Fact { range, integer, sources })) => {
                    Some(Known { values: Union::of(range), integer, has_data: sources.data })
                }
                (derived, None) => derived,
            });
        }
        all
    }

    /// A term that is a `usize`.
    pub fn index(&self, id: TermId) -> Option<&Known> {
        self.of(id).filter(|known| known.integer == Primitive::Usize)
    }

    fn of(&self, id: TermId) -> Option<&Known> {
        self.0.get(usize::from(id))?.as_ref()
    }

    fn one_of(&self, terms: &[TermId]) -> Option<Known> {
        terms[1..].iter().try_fold(self.of(terms[0])?.clone(), |all, &id| {
            let next = self.of(id).filter(|next| next.integer == all.integer)?;
            let values = all.values.iter().chain(next.values.iter()).collect();
            Some(Known { values, has_data: all.has_data || next.has_data, ..all })
        })
    }

    fn derive(&self, facts: &Facts<'_>, id: TermId) -> Option<Known> {
        let exact = match facts.term(id) {
            Term::Inner { start, .. } => self.one_of(&facts.listed(start)?)?,
            Term::Either(a, b) => self.one_of(&[a, b])?,
            Term::Binary(operator, a, b) => {
                let (a, b) = (self.of(a)?, self.of(b)?);
                let fact =
                    |range, of: &Known| Fact { range, integer: of.integer, sources: Sources::default() };
                let values = a.values.pairs(&b.values, |x, y| binary(operator, fact(x, a), fact(y, b)))?;
                Known { values, integer: a.integer, has_data: a.has_data || b.has_data }
            }
            Term::Negate(operand) => {
                let operand = self.of(operand)?;
                Known {
                    values: operand.values.iter().map(Interval::negate).collect::<Option<_>>()?,
                    ..*operand
                }
            }
            Term::Cast(operand) => Known { integer: facts.of(id)?.integer, ..self.of(operand)?.clone() },
            _ => return None,
        };
        // An interval cannot hold every value of a wider type.
        let all = (exact.integer.size() <= 8).then(|| Interval::of_type(exact.integer))?;
        Some(Known { values: exact.values.iter().flat_map(|it| wrap(it, all)).collect(), ..exact })
    }
}

/// The exact results of an operator, which the caller wraps into the type.
fn binary(operator: Operator, left: Fact, right: Fact) -> Option<[Interval; 4]> {
    let (a, b) = (left.range, right.range);
    let only = |[first, second]: [Interval; 2]| Some([first, second, Interval::EMPTY, Interval::EMPTY]);
    let constant = |side: Interval| side.as_point().filter(|_| left.integer == right.integer);
    let mask =
        |side| constant(side).filter(|&it| u64::try_from(it).is_ok_and(|it| it & it.wrapping_add(1) == 0));
    let whole = match (operator, constant(b).filter(|&divisor| divisor > 0)) {
        (Operator::RemEuclid, Some(divisor)) => return only(wrap(a, Interval::new(0, divisor - 1))),
        (Operator::Rem, Some(divisor)) => {
            let [first, second] = wrap(a.intersect(Interval::at_least(0)), Interval::new(0, divisor - 1));
            let [third, fourth] = wrap(a.intersect(Interval::at_most(-1)), Interval::new(1 - divisor, 0));
            return Some([first, second, third, fourth]);
        }
        (Operator::And, _) if let Some(mask) = mask(b) => return only(wrap(a, Interval::new(0, mask))),
        (Operator::And, _) if let Some(mask) = mask(a) => return only(wrap(b, Interval::new(0, mask))),
        (Operator::WrappingAdd, _) => a.add(b),
        (Operator::WrappingSub, _) => terms::binary(Operator::Sub, left, right),
        _ => terms::binary(operator, left, right),
    };
    only([whole?, Interval::EMPTY])
}

/// The places in `ring` of some values that go round and round it. It has zero, and a length that is an `i128`.
fn wrap(values: Interval, ring: Interval) -> [Interval; 2] {
    let period = ring.hi - ring.lo + 1;
    if values.is_within(ring) {
        return [values, Interval::EMPTY];
    } else if values.hi.abs_diff(values.lo) >= period.unsigned_abs() {
        return [ring, Interval::EMPTY];
    }
    let [lo, hi] = [values.lo, values.hi].map(|value| match divide_down(value, period).1 {
        rest if rest > ring.hi => rest - period,
        rest => rest,
    });
    if lo <= hi {
        [Interval::new(lo, hi), Interval::EMPTY]
    } else {
        [Interval::new(ring.lo, hi), Interval::new(lo, ring.hi)]
    }
}
