//! The pieces of an array that a part of a launch touches. A periodic stencil has one at each end, where its span
//! is the whole array. Only a launch that streams asks for them.

use std::ops::Range;

use super::affine::Affine;
use super::footprint::{self, Footprint};
use super::interval::{Interval, multiply};
use super::terms::{self, Facts, Inputs};
use super::unions::{Union, Unions};
use crate::args::Arg;
use crate::model::summary::{Access, Elements, Operator, Term, TermId};

/// Ranges in order, with gaps between them, that hold every element that is touched. A sub-slice lies in one of
/// them. `None` if the array may be used other than by an index or a sub-slice.
#[cold]
pub fn pieces(inputs: Inputs<'_>, capture: usize) -> Option<Vec<Range<usize>>> {
    let (arg, uses) = (&inputs.args.list()[capture], || inputs.program.summary.uses(capture));
    let is_flat = matches!(arg, Arg::Array(it) if !it.is_nested) && !inputs.program.is_text(capture);
    let len =
        terms::len_of(arg).filter(|_| is_flat && uses().all(|(_, it)| it.elements != Elements::Whole))?;

    let mut facts = Facts::new(inputs);
    facts.evaluate();
    let (mut unions, mut all) = (Unions::new(&facts), Vec::new());
    for (_, access) in uses() {
        if access.guards != facts.guards {
            facts.assume(access.guards);
            unions = Unions::new(&facts);
        }
        let span = Footprint::of(access, &facts, len, true).span;
        let span = Interval::new(span.start as i128, span.end as i128 - 1);
        all.extend(touched(access, &facts, &unions).map_or(Union::of(span), |it| it.within(span)).iter());
    }
    Some(Union::from_iter(all).iter().map(|it| it.lo as usize..it.hi as usize + 1).collect())
}

fn touched(access: &Access, facts: &Facts<'_>, unions: &Unions) -> Option<Union> {
    match (access.elements, facts.inputs.args.shape(access.capture.into())) {
        (Elements::One(index), None) => Some(unions.index(index)?.values.clone()),
        (Elements::One(point), Some(shape)) => {
            let origin = Union::of(Interval::point(shape.origin as i128));
            footprint::coordinates(facts, shape, point).try_fold(origin, |sum, coordinate| {
                let (id, valid, stride) = coordinate?;
                sum.pairs(&unions.index(id)?.values.within(valid), |sum, it| {
                    Some([sum.add(it.scale(stride)?)?])
                })
            })
        }
        (Elements::Range(start, end), None) => {
            let firsts = unions.index(start)?;
            let spelt = spelt_distance(facts, start, end).filter(|_| !firsts.has_data);
            let longest = spelt.or_else(|| Some(Affine::distance(facts, start, end)?.hi))?;
            let offsets = Union::of(Interval::new(0, longest.checked_sub(1)?));
            firsts.values.pairs(&offsets, |first, offsets| Some([first.add(offsets)?]))
        }
        _ => None,
    }
}

/// The greatest length of `y..y + len` or `y * w..(y + len) * w`, which needs no fact about `y`.
fn spelt_distance(facts: &Facts<'_>, start: TermId, end: TermId) -> Option<i128> {
    let greatest = |id| Some(facts.of(id)?.range.hi);
    let added = |start, end| match facts.term(end) {
        Term::Binary(Operator::Add, first, len) if first == start => greatest(len),
        _ => None,
    };
    match (facts.term(start), facts.term(end)) {
        (Term::Binary(Operator::Mul, y, w), Term::Binary(Operator::Mul, next, same))
            if facts.constant(w).is_some_and(|it| facts.constant(same) == Some(it)) =>
        {
            multiply(added(y, next)?, greatest(w)?)
        }
        _ => added(start, end),
    }
}
