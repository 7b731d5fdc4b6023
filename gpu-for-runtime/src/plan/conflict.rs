//! Whether two iterations can touch one element.
//!
//! Equating two indices gives `Σ factor * unknown = target` over bounded integers. An axis that has one
//! factor in both gives a single unknown, the distance between the iterations. The search fixes the
//! unknown with the largest factor first, and in a mixed-radix index that leaves one choice at each step.

use smallvec::SmallVec;

use super::affine::{Affine, Variable};
use super::footprint::Footprint;
use super::interval::{Interval, multiply};
use crate::model::Space;
use crate::model::summary::{Access, Effect};

/// The search gives up after this many choices.
const FUEL: u32 = 48;

/// False only if no element is touched by `a` in one iteration and by `b` in another.
pub(super) fn may_collide(a: &Footprint<'_>, b: &Footprint<'_>, space: &Space) -> bool {
    if a.span.start.max(b.span.start) >= a.span.end.min(b.span.end) {
        return false;
    }
    let mut same = Same(0);
    for k in 0..3 {
        let single = space.axes().get(k).is_none_or(|axis| axis.count == 1);
        if single || (a.pinned[k].is_some() && a.pinned[k] == b.pinned[k]) {
            same.0 |= 1 << k;
        }
    }
    if same.is_one_iteration() {
        return false;
    }
    let mut equation = Equation::default();
    let target = a.form().zip(b.form()).and_then(|(a, b)| equation.equate(a, b));
    target.and_then(|target| search(&equation.unknowns, target, same, &mut { FUEL })).unwrap_or(true)
}

/// Whether a read by value and a write by value name parts of an element that do not overlap. A borrow
/// passes through a reference to the whole element.
pub(super) fn use_different_fields(read: &Access, write: &Access) -> bool {
    read.effect == Effect::Read
        && write.effect != Effect::BorrowMut
        && read.fields.iter().zip(write.fields).any(|(a, b)| a != b)
}

/// What two iterations are known to have in common. By axis: bits 0 to 2 are the variable itself,
/// 3 to 5 its quotient, and 6 to 8 its remainder.
#[derive(Clone, Copy)]
struct Same(u16);

impl Same {
    fn is_one_iteration(self) -> bool {
        (self.0 | (self.0 >> 3 & self.0 >> 6)) & 7 == 7
    }
}

#[derive(Clone, Copy)]
struct Unknown {
    /// Positive.
    factor: i128,
    range: Interval,
    /// What the iterations have in common if this is zero.
    if_zero: u16,
    /// The sums that the later unknowns can make.
    rest: Interval,
}

#[derive(Default)]
struct Equation {
    unknowns: SmallVec<[Unknown; 8]>,
    /// By axis: the one divisor whose quotient and remainder count.
    divisors: [Option<u64>; 3],
}

impl Equation {
    /// Fills in the unknowns of `a = b`, largest factor first, and returns the target.
    fn equate(&mut self, a: &Affine, b: &Affine) -> Option<i128> {
        let mut paired = 0u64;
        for part in &a.parts {
            let counterpart = b
                .parts
                .iter()
                .take(64)
                .position(|other| (other.variable, other.factor) == (part.variable, part.factor));
            match (counterpart, self.meaning(part.variable)) {
                (Some(k), if_zero @ 1..) => {
                    paired |= 1 << k;
                    self.add(part.factor, part.range.sub(b.parts[k].range)?, if_zero)?;
                }
                _ => self.add(part.factor, part.range, 0)?,
            }
        }
        for (k, part) in b.parts.iter().enumerate() {
            if k >= 64 || paired >> k & 1 == 0 {
                self.add(part.factor, part.range.negate()?, 0)?;
            }
        }

        self.unknowns.sort_unstable_by_key(|unknown| std::cmp::Reverse(unknown.factor));
        let mut rest = Interval::point(0);
        for unknown in self.unknowns.iter_mut().rev() {
            unknown.rest = rest;
            rest = rest.add(unknown.range.scale(unknown.factor)?)?;
        }
        b.constant.checked_sub(a.constant)
    }

    /// The bit of [`Same`] that a variable stands for, if any.
    fn meaning(&mut self, variable: Variable) -> u16 {
        let mut divided = |axis: u8, by, shift: u8| {
            u16::from(*self.divisors[usize::from(axis)].get_or_insert(by) == by) << (shift + axis)
        };
        match variable {
            Variable::Axis(axis) => 1 << axis,
            Variable::Quotient(axis, by) => divided(axis, by, 3),
            Variable::Remainder(axis, by) => divided(axis, by, 6),
            _ => 0,
        }
    }

    fn add(&mut self, factor: i128, range: Interval, if_zero: u16) -> Option<()> {
        let (factor, range) =
            if factor < 0 { (factor.checked_neg()?, range.negate()?) } else { (factor, range) };
        match self.unknowns.iter_mut().find(|other| other.factor == factor && other.if_zero | if_zero == 0) {
            Some(other) => other.range = other.range.add(range)?,
            None => self.unknowns.push(Unknown { factor, range, if_zero, rest: Interval::EMPTY }),
        }
        Some(())
    }
}

/// Whether there is a solution in which the iterations may differ. `None` if that is not known.
fn search(unknowns: &[Unknown], target: i128, same: Same, fuel: &mut u32) -> Option<bool> {
    if same.is_one_iteration() {
        return Some(false);
    }
    let Some((first, rest)) = unknowns.split_first() else { return Some(target == 0) };
    let choices = Interval::point(target).sub(first.rest)?.unscale(first.factor).intersect(first.range);
    for choice in choices.lo..=choices.hi {
        *fuel = fuel.checked_sub(1)?;
        let same = if choice == 0 { Same(same.0 | first.if_zero) } else { same };
        if search(rest, target.checked_sub(multiply(choice, first.factor)?)?, same, fuel)? {
            return Some(true);
        }
    }
    Some(false)
}
