//! The elements that one access can touch.

use std::ops::Range;

use super::Partition;
use super::affine::{Affine, Part, Variable};
use super::interval::{Interval, divide_down, multiply};
use super::terms::Facts;
use crate::model::summary::{Access, Elements, Operator, Term, TermId};
use crate::model::{Primitive, Space, StrideShape};

/// One access, evaluated under its guards.
pub(super) struct Footprint<'a> {
    pub access: &'a Access,
    /// Lies within the array. It is empty if the access never touches an element.
    pub span: Range<usize>,
    pub in_bounds: bool,
    /// Each element that is touched is a value of this form, if `has_form`.
    form: Affine,
    has_form: bool,
    /// Whether it is a sub-slice that stops at the end of `span`, where its form goes on.
    pub is_cut: bool,
    /// Whether every iteration runs the access for every position of its inner loops, of which there are some.
    pub certain: bool,
    /// Whether the index is made of the text's constants and loop variables alone.
    textual: bool,
    /// By axis: the only value of its variable that the guards allow.
    pub pinned: [Option<i64>; 3],
}

impl<'a> Footprint<'a> {
    /// `facts` must assume the access's guards.
    #[inline]
    pub fn of(access: &'a Access, facts: &Facts<'_>, len: usize, needs_form: bool) -> Self {
        let mut footprint = Self {
            access,
            span: 0..len,
            in_bounds: false,
            form: Affine::default(),
            has_form: false,
            is_cut: false,
            certain: false,
            textual: false,
            pinned: [None; 3],
        };
        footprint.measure(facts, len, needs_form);
        footprint
    }

    pub fn form(&self) -> Option<&Affine> {
        self.has_form.then_some(&self.form)
    }

    fn measure(&mut self, facts: &Facts<'_>, len: usize, needs_form: bool) -> Option<()> {
        let access = self.access;
        let index = |id| facts.of(id).filter(|fact| fact.integer == Primitive::Usize);
        let all_loops = facts.inputs.program.summary.loops;
        let variables = || access.loops.iter().map(|&id| all_loops[usize::from(id)].variable);
        let never = |id: TermId| facts.of(id).is_some_and(|fact| fact.range.is_empty());
        if facts.contradicted || variables().any(never) {
            (self.span, self.in_bounds) = (0..0, true);
            return None;
        }
        if !access.guards.is_empty() && access.effect.writes() {
            self.pinned = [0, 1, 2].map(|axis| facts.index(axis)?.as_point()?.try_into().ok());
        }

        let elements = Interval::new(0, len as i128 - 1);
        let touched = match access.elements {
            Elements::Length | Elements::Whole | Elements::Within { .. } => return None,
            Elements::One(id) if let Some(shape) = facts.inputs.args.shape(access.capture.into()) => {
                self.measure_point(facts, shape, id)?
            }
            Elements::One(id) => {
                let fact = index(id)?;
                self.textual = !fact.sources.launch;
                self.has_form = (needs_form || !fact.range.is_within(elements))
                    && !fact.range.is_empty()
                    && self.form.add(facts, id, 1).is_some();
                let touched = self.tighten(fact.range);
                self.in_bounds = touched.is_within(elements);
                touched
            }
            Elements::Range(start, end) => {
                let (first, bound) = (index(start)?.range, index(end)?.range);
                let lens = Affine::distance(facts, start, end)?;
                self.is_cut =
                    lens.as_point().is_none() && Affine::uncut_distance(facts, start, end) == Some(lens.hi);
                let variable =
                    if lens.as_point().is_some() || self.is_cut { Variable::Offset } else { Variable::Loose };
                self.has_form = lens.hi > 0
                    && self.form.add(facts, start, 1).is_some()
                    && self.form.add_part(variable, 1, Interval::new(0, lens.hi - 1)).is_some();
                self.in_bounds = lens.lo >= 0 && bound.hi <= len as i128;
                self.tighten(Interval::new(first.lo, bound.hi - 1))
            }
        }
        .intersect(elements);
        self.span = if touched.is_empty() { 0..0 } else { touched.lo as usize..touched.hi as usize + 1 };
        let is_around =
            |part: &Part| !matches!(part.variable, Variable::Inner(id) if variables().all(|it| it != id));
        self.certain = access.always
            && variables().all(|inner| always_runs(facts, inner) == Some(true))
            && self.form.parts.iter().all(is_around);
        Some(())
    }

    /// The elements of the flat array that an index of several axes can reach. Each axis has its own check.
    fn measure_point(&mut self, facts: &Facts<'_>, shape: &StrideShape, point: TermId) -> Option<Interval> {
        self.form.constant = shape.origin as i128;
        let (mut touched, mut in_bounds, mut has_form) = (Interval::point(self.form.constant), true, true);
        for coordinate in coordinates(facts, shape, point) {
            let (id, valid, stride) = coordinate?;
            let range = facts.of(id).filter(|fact| fact.integer == Primitive::Usize)?.range;
            if range.intersect(valid).is_empty() {
                return Some(Interval::EMPTY);
            }
            in_bounds &= range.is_within(valid);
            has_form = has_form && (stride == 0 || self.form.add(facts, id, stride).is_some());
            touched = touched.add(range.intersect(valid).corners(Interval::point(stride), multiply)?)?;
        }
        (self.in_bounds, self.has_form) = (in_bounds, has_form);
        Some(self.tighten(touched))
    }

    /// A form knows more than intervals do where its variables cancel, or its axis has a step.
    fn tighten(&self, range: Interval) -> Interval {
        self.form().and_then(Affine::range).map_or(range, |exact| exact.intersect(range))
    }
}

/// From the last axis of an array to its first: the term that an index has for it, its valid values and its stride.
pub(super) fn coordinates(
    facts: &Facts<'_>,
    shape: &StrideShape,
    mut point: TermId,
) -> impl Iterator<Item = Option<(TermId, Interval, i128)>> {
    (0..shape.rank).rev().map(move |axis| {
        let id = match facts.term(point) {
            Term::Binary(Operator::Beside, rest, last) => {
                point = rest;
                last
            }
            _ if axis == 0 => point,
            _ => return None,
        };
        Some((id, Interval::new(0, shape.lens[axis] as i128 - 1), shape.strides[axis] as i128))
    })
}

fn always_runs(facts: &Facts<'_>, inner: TermId) -> Option<bool> {
    let Term::Inner { start, end, inclusive } = facts.term(inner) else { return None };
    Some(Affine::distance(facts, start, end)?.lo >= i128::from(!inclusive))
}

/// The partition that holds every one of these footprints, if those of all iterations fit in the array.
pub(super) fn partition(footprints: &[Footprint<'_>], space: &Space, len: usize) -> Option<Partition> {
    let [axis] = space.axes() else { return None };
    let (mut width, mut firsts) = (None, Interval::new(i128::MAX, i128::MIN));
    for footprint in footprints {
        let form = footprint.form()?;
        let [Part { variable: Variable::Axis(0), factor: factor @ 1.., .. }] = form.parts[..] else {
            return None;
        };
        let single = matches!(footprint.access.elements, Elements::One(_));
        if !single
            || axis.step != 1
            || *width.get_or_insert(factor) != factor
            || !(factor == 1 || footprint.textual)
        {
            return None;
        }
        firsts = Interval::new(firsts.lo.min(form.constant), firsts.hi.max(form.constant));
    }
    let width = width?;
    let all = multiply(width, axis.count.into())?;
    let aligned =
        if width == 1 { firsts.lo } else { firsts.lo.checked_sub(divide_down(firsts.lo, width).1)? };
    let first = [aligned, firsts.lo]
        .into_iter()
        .find(|&first| first >= 0 && firsts.hi - first < width && all <= len as i128 - first)?;
    Some(Partition { first: first.try_into().ok()?, width: width.try_into().ok()? })
}
