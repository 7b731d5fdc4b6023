//! Whether two iterations can touch one element.
//!
//! Equating two indices gives `Σ factor * unknown = target` over bounded integers. An axis that has one
//! factor in both gives a single unknown, the distance between the iterations. The search fixes the
//! unknown with the largest factor first, and in a mixed-radix index that leaves one choice at each step.

use std::ops::Range;

use smallvec::SmallVec;

use super::affine::{Affine, Part, Variable};
use super::footprint::Footprint;
use super::interval::{Interval, multiply};
use crate::model::Space;
use crate::model::summary::{Access, Effect};

/// The search gives up after this many choices.
const FUEL: u32 = 48;

/// More accesses than this are first compared in at most this many merged groups, and not in pairs.
const FEW: usize = 16;

/// False only if no element is written by two iterations.
pub(super) fn writes_may_collide(footprints: &[Footprint<'_>], space: &Space) -> bool {
    let writes = |footprint: &&Footprint<'_>| footprint.access.effect.writes();
    let collide = |a, b| may_collide(Reach::of(a), Reach::of(b), space);
    !are_apart_when_merged(footprints, true, space)
        && (footprints.iter().enumerate().filter(|(_, footprint)| writes(footprint)))
            .any(|(k, write)| footprints[k..].iter().filter(writes).any(|other| collide(write, other)))
}

/// False only if no iteration reads or borrows what another writes.
pub(super) fn reads_may_collide(footprints: &[Footprint<'_>], space: &Space) -> bool {
    let with = |writes: bool| footprints.iter().filter(move |it| it.access.effect.writes() == writes);
    !are_apart_when_merged(footprints, false, space)
        && with(false).any(|read| {
            with(true).any(|write| {
                !use_different_fields(read.access, write.access)
                    && may_collide(Reach::of(read), Reach::of(write), space)
            })
        })
}

/// What [`may_collide`] needs of a footprint, or of several.
#[derive(Clone, Copy)]
struct Reach<'a> {
    span: &'a Range<usize>,
    pinned: &'a [Option<i64>; 3],
    form: Option<&'a Affine>,
}

impl<'a> Reach<'a> {
    fn of(footprint: &'a Footprint<'_>) -> Self {
        Self { span: &footprint.span, pinned: &footprint.pinned, form: footprint.form() }
    }
}

/// Footprints whose forms differ only in their constants and in the ranges of their variables.
struct Merged {
    span: Range<usize>,
    /// Has the least constant.
    form: Affine,
    greatest: i128,
    /// Divides the distance between any two constants.
    step: i128,
}

impl Merged {
    fn all<'a>(footprints: impl Iterator<Item = &'a Footprint<'a>>) -> Option<Vec<Self>> {
        let mut all = Vec::<Self>::new();
        for footprint in footprints.filter(|it| !it.span.is_empty()) {
            let (span, form) = (footprint.span.clone(), footprint.form()?);
            let key = |part: &Part| (part.variable, part.factor);
            match all.iter().position(|it| it.form.parts.iter().map(key).eq(form.parts.iter().map(key))) {
                Some(known) => all[known].absorb(&span, form)?,
                None if all.len() == FEW => return None,
                None => all.push(Self { span, form: form.clone(), greatest: form.constant, step: 0 }),
            }
        }
        for Self { form, greatest, step, .. } in all.iter_mut().filter(|it| it.step > 0) {
            let steps = Interval::new(0, greatest.checked_sub(form.constant)? / *step);
            form.add_part(Variable::Loose, *step, steps)?;
        }
        Some(all)
    }

    fn absorb(&mut self, span: &Range<usize>, form: &Affine) -> Option<()> {
        self.span = super::hull(&self.span, span);
        for (own, Part { range, .. }) in self.form.parts.iter_mut().zip(&form.parts) {
            own.range = Interval::new(own.range.lo.min(range.lo), own.range.hi.max(range.hi));
        }
        let mut distance = form.constant.checked_sub(self.greatest)?.checked_abs()?;
        while distance > 0 {
            (self.step, distance) = (distance, self.step % distance);
        }
        self.form.constant = self.form.constant.min(form.constant);
        self.greatest = self.greatest.max(form.constant);
        Some(())
    }

    fn reach(&self) -> Reach<'_> {
        Reach { span: &self.span, pinned: &[None; 3], form: Some(&self.form) }
    }
}

/// Whether there are many footprints, and it takes only linear time to show that no write collides with any other
/// write, or with any read.
fn are_apart_when_merged(footprints: &[Footprint<'_>], from_writes: bool, space: &Space) -> bool {
    let merged =
        |writes: bool| Merged::all(footprints.iter().filter(|it| it.access.effect.writes() == writes));
    footprints.len() > FEW
        && merged(true).zip(merged(from_writes)).is_some_and(|(writes, others)| {
            !writes
                .iter()
                .any(|write| others.iter().any(|other| may_collide(write.reach(), other.reach(), space)))
        })
}

/// False only if no element is touched by `a` in one iteration and by `b` in another.
fn may_collide(a: Reach<'_>, b: Reach<'_>, space: &Space) -> bool {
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
    let target = a.form.zip(b.form).and_then(|(a, b)| equation.equate(a, b));
    target.and_then(|target| search(&equation.unknowns, target, same, &mut { FUEL })).unwrap_or(true)
}

/// Whether a read by value and a write by value name parts of an element that do not overlap. A borrow
/// passes through a reference to the whole element.
fn use_different_fields(read: &Access, write: &Access) -> bool {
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
