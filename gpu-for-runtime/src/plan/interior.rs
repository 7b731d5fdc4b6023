//! Where the comparisons and clamps that a body has for its edges do nothing.

use std::array;
use std::iter::successors;

use super::terms::{Facts, Inputs};
use crate::args::Args;
use crate::model::summary::{Guard, Relation};
use crate::model::{Program, Space};

/// A block around the middle of `space`, throughout which the summary's interior guards hold. The edges that it
/// leaves may be twice as wide as they need to be.
pub fn interior(program: &Program, space: &Space, args: &Args<'_>) -> Option<Space> {
    if program.summary.interior.is_empty() {
        return None;
    }
    let is_proved = |block: &Space| {
        let mut facts = Facts::new(Inputs { program, space: block, args });
        facts.evaluate();
        program.summary.interior.iter().all(|guard| always_holds(&facts, guard) == Some(true))
    };
    let middle = |axis: usize| space.axes().get(axis).map_or(0, |axis| axis.count / 2);
    let mut block = array::from_fn(|axis| middle(axis)..middle(axis) + 1);
    if !is_proved(&space.block(&block)) {
        return None;
    }
    for (axis, count) in space.axes().iter().map(|axis| axis.count).enumerate() {
        for is_start in [true, false] {
            let widths = successors(Some(0u64), |width| Some(width.checked_mul(2)?.max(1)));
            let wider = widths.take_while(|&width| width < middle(axis)).map(|width| {
                let mut wider = block.clone();
                if is_start {
                    wider[axis].start = width
                } else {
                    wider[axis].end = count - width
                }
                wider
            });
            block = { wider }.find(|wider| is_proved(&space.block(wider))).unwrap_or(block);
        }
    }
    Some(space.block(&block))
}

fn always_holds(facts: &Facts<'_>, guard: &Guard) -> Option<bool> {
    let (left, right) = (facts.of(guard.left)?.range, facts.of(guard.right)?.range);
    Some(match guard.relation {
        Relation::Less => left.hi < right.lo,
        Relation::LessOrEqual => left.hi <= right.lo,
        Relation::Equal => left == right && left.as_point().is_some(),
        Relation::NotEqual => left.intersect(right).is_empty(),
    })
}
