//! The elements that a schedule may move for many iterations at once, and hand to the body from a copy.

use std::collections::HashMap;
use std::hash::Hash;

use smallvec::{SmallVec, smallvec};

use super::affine::Affine;
use super::terms::{Facts, Inputs};
use super::{Plan, Strides};
use crate::args::Arg;
use crate::model::summary::{Access, Effect, Elements, Loop, LoopId, Operator, Term, TermId};

/// The single elements that one launch uses at affine indices. Its iterations count as points with three
/// coordinates: the values of the loop variables, after as many zeros as it takes.
#[derive(Debug, Default)]
pub struct Operands {
    /// By coordinate: how many values it takes.
    pub counts: [u64; 3],
    /// Set if the loop divides its one variable by this. The last two coordinates are then quotient and remainder.
    pub pitch: Option<(TermId, u64)>,
    /// By inner loop: its trips, if every iteration makes as many.
    pub trips: Vec<Option<u64>>,
    /// The small captures, and lengths of arrays, that short loops have in their bounds. Each is by its argument.
    pub small_counts: Vec<(usize, u32)>,
    /// In the order of their first accesses. There are none unless each axis has step 1.
    pub list: Vec<Operand>,
}

/// The accesses that name element `origin + strides · point + trip_stride * trip` of one array.
#[derive(Debug)]
pub struct Operand {
    /// The argument.
    pub array: usize,
    /// Their positions in the summary, in order.
    pub accesses: SmallVec<[u16; 4]>,
    /// The element for the point zero, which may lie outside the array.
    pub origin: i64,
    /// By coordinate.
    pub strides: [i64; 3],
    /// The step from one trip of `inner` to the next.
    pub trip_stride: i64,
    /// The loop that moves it, or else an outermost loop that uses it.
    pub inner: Option<LoopId>,
    /// Whether a copy must start with the element's value.
    pub loads: bool,
    /// Whether a copy must go back.
    pub stores: bool,
    /// Why the body cannot be handed a copy. One that moves needs it only for a trip, and any other for the iteration.
    pub obstacle: Option<&'static str>,
    is_total: bool,
}

impl Operands {
    /// The most trips of a loop that is worth unrolling whole.
    pub const SHORT_LOOP: u64 = 32;

    pub(super) fn of(inputs: Inputs<'_>, plan: &Plan) -> Self {
        let (summary, axes) = (inputs.program.summary, inputs.space.axes());
        let mut facts = Facts::new(inputs);
        facts.evaluate();
        let trips = summary.loops.iter().map(|inner| trips(&facts, inner)).collect();
        let mut all = Self { counts: [1; 3], pitch: pitch(&facts), trips, ..Self::default() };
        all.find_small_counts(&facts);
        if axes.iter().any(|axis| axis.step != 1) {
            return all;
        }
        all.counts[3 - axes.len()..].iter_mut().zip(axes).for_each(|(count, axis)| *count = axis.count);
        if let Some((_, pitch)) = all.pitch {
            all.counts = [1, axes[0].count / pitch, pitch];
        }
        let mut numbers = HashMap::new();
        for (position, access) in (0..).zip(summary.accesses) {
            facts.assume_for(access);
            let Some(new) = all.operand(&facts, position, access) else { continue };
            let number = *numbers.entry(new.element()).or_insert(all.list.len());
            match all.list.get_mut(number) {
                Some(known) => known.absorb(&new),
                None => all.list.push(new),
            }
        }
        for operand in &mut all.list {
            operand.obstacle = operand.find_obstacle(inputs, plan, &all.trips);
            let accesses = || operand.accesses.iter().map(|&k| &summary.accesses[usize::from(k)]);
            let assigns = |access: &Access| access.effect == Effect::Write && access.whole_element;
            let is_sure =
                |access: &Access| access.always && access.loops.len() == usize::from(operand.moves());
            operand.loads = !(accesses().all(assigns) && accesses().any(is_sure));
            operand.stores = accesses().any(|access| access.effect.writes());
        }
        all
    }

    fn find_small_counts(&mut self, facts: &Facts<'_>) {
        let summary = facts.inputs.program.summary;
        let mut is_bound = vec![false; summary.terms.len()];
        for (inner, trips) in summary.loops.iter().zip(&self.trips) {
            is_bound[usize::from(inner.variable)] |= trips.is_some_and(|trips| trips <= Self::SHORT_LOOP);
        }
        for (id, term) in summary.terms.iter().enumerate().rev() {
            match *term {
                _ if !is_bound[id] => {}
                Term::Inner { start: a, end: b, .. } | Term::Binary(_, a, b) => {
                    (is_bound[usize::from(a)], is_bound[usize::from(b)]) = (true, true);
                }
                Term::Negate(a) | Term::Cast(a) => is_bound[usize::from(a)] = true,
                Term::Capture(capture) | Term::Len(capture) => {
                    let is_other_length = matches!(term, Term::Len(_))
                        && (facts.inputs.args.shape(capture.into()).is_some()
                            || !matches!(facts.inputs.args.list()[usize::from(capture)], Arg::Array(_)));
                    let value = facts.constant(id as TermId).filter(|_| !is_other_length);
                    let small = value.filter(|value| (0..=i128::from(Self::SHORT_LOOP)).contains(value));
                    self.small_counts.extend(small.map(|value| (usize::from(capture), value as u32)));
                }
                _ => {}
            }
        }
    }

    fn operand(&self, facts: &Facts<'_>, position: u16, access: &Access) -> Option<Operand> {
        let Inputs { program, space, args } = facts.inputs;
        let array = usize::from(access.capture);
        let is_single = matches!(access.elements, Elements::One(_) | Elements::Within { .. });
        let is_flat =
            matches!(args.list()[array], Arg::Array(it) if !it.is_nested && !it.element.has_atomics);
        (is_single && is_flat && !program.is_text(array)).then_some(())?;
        let form = Strides::of(access, facts, self.pitch.map(|(_, pitch)| pitch))?;
        let (mut origin, mut strides) = (form.offset, [0, form.axes[0], form.axes[1]]);
        if self.pitch.is_none() {
            strides = [0; 3];
            for (k, axis) in space.axes().iter().enumerate() {
                strides[3 - space.axes().len() + k] = form.axes[k];
                origin = origin.checked_sub(form.axes[k].checked_mul(axis.start)?)?;
            }
        }
        let (inner, mut trip_stride) = match form.loops[..] {
            [] => (access.loops.first().copied(), 0),
            [(inner, stride)] => (Some(inner), stride),
            _ => return None,
        };
        if let Some(inner) = inner.map(usize::from)
            && let (Some(handover), Some(trips)) = (program.summary.loops[inner].handover, self.trips[inner])
            && handover.reversed
        {
            origin = origin.checked_add(trip_stride.checked_mul(i128::from(trips) - 1)?)?;
            trip_stride = -trip_stride;
        }
        // Far from overflow, whatever a kernel multiplies these by.
        let small = |value: i128| i32::try_from(value).ok().map(i64::from);
        Some(Operand {
            array,
            accesses: smallvec![position],
            origin: origin.try_into().ok()?,
            strides: [small(strides[0])?, small(strides[1])?, small(strides[2])?],
            trip_stride: small(trip_stride)?,
            inner,
            loads: true,
            stores: false,
            obstacle: None,
            is_total: form.is_total,
        })
    }
}

impl Operand {
    /// Whether it is another element in each trip of its loop.
    pub fn moves(&self) -> bool {
        self.trip_stride != 0
    }

    /// Equal for two that name the same element.
    fn element(&self) -> impl Eq + Hash + use<> {
        (self.array, self.origin, self.strides, self.trip_stride, self.inner.filter(|_| self.moves()))
    }

    fn absorb(&mut self, other: &Self) {
        self.accesses.extend_from_slice(&other.accesses);
        self.inner = self.inner.or(other.inner);
        self.is_total |= other.is_total;
    }

    fn find_obstacle(&self, inputs: Inputs<'_>, plan: &Plan, trips: &[Option<u64>]) -> Option<&'static str> {
        let (summary, moved_by) = (inputs.program.summary, self.inner.filter(|_| self.moves()));
        if let Some(inner) = moved_by.map(usize::from) {
            if summary.loops[inner].handover.is_none() {
                return Some("an inner loop is nested or conditional, or may skip trips");
            } else if trips[inner].is_none() {
                return Some("the trips of an inner loop differ between iterations");
            }
        }
        // Rust lets no other reference reach the array while the loop uses it.
        let sees_memory = |(position, access): (u16, &Access)| {
            let is_meanwhile = moved_by.is_none_or(|inner| access.loops.contains(&inner));
            let is_served = self.accesses.binary_search(&position).is_ok() && access.effect != Effect::Update;
            usize::from(access.capture) == self.array
                && access.elements != Elements::Length
                && is_meanwhile
                && !is_served
        };
        let array = &plan.arrays[self.array];
        if !self.is_total {
            Some("an index is under a guard, or not proved to be in bounds")
        } else if array.uses.mutable && !array.exclusive {
            Some("iterations may share the elements that they write")
        } else if array.uses.mutable && (0..).zip(summary.accesses).any(sees_memory) {
            Some("a written array is used at several indices")
        } else {
            None
        }
    }
}

fn trips(facts: &Facts<'_>, inner: &Loop) -> Option<u64> {
    let Term::Inner { start, end, inclusive } = facts.term(inner.variable) else { return None };
    let trips = Affine::distance(facts, start, end)?.as_point()?.checked_add(inclusive.into())?;
    let mut zipped = inner.handover.iter().flat_map(|handover| handover.zipped);
    let is_whole =
        inner.step.is_none() && zipped.all(|&len| facts.of(len).is_some_and(|len| len.range.lo >= trips));
    // A kernel counts them in 32 bits.
    i32::try_from(trips).ok().filter(|_| is_whole)?.try_into().ok()
}

/// What a loop with one axis divides its variable by, if that leaves several rows.
fn pitch(facts: &Facts<'_>) -> Option<(TermId, u64)> {
    let [axis] = facts.inputs.space.axes() else { return None };
    facts.inputs.program.summary.terms.iter().find_map(|term| {
        let Term::Binary(Operator::Div | Operator::Rem, left, right) = *term else { return None };
        let is_named = matches!(facts.term(right), Term::Capture(_) | Term::Constant | Term::Literal(_));
        let pitch =
            u64::try_from(facts.constant(right)?).ok().filter(|pitch| (2..axis.count).contains(pitch))?;
        (facts.term(left) == Term::Index(0) && is_named).then_some((right, pitch))
    })
}
