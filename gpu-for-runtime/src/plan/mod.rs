//! What a launch can prove, from the summary and the real ranges, lengths and captured integers.

#![forbid(unsafe_code)]

mod affine;
mod cache;
mod conflict;
mod cost;
mod coverage;
mod footprint;
mod geometry;
mod guards;
mod interior;
mod interval;
mod operands;
mod pieces;
mod strides;
mod terms;
#[cfg(test)]
mod tests;
mod unions;
mod uses;

use std::ops::Range;

use smallvec::SmallVec;

pub use self::cache::LatestPlan;
pub use self::cost::Cost;
use self::footprint::Footprint;
pub use self::geometry::{Choice, Geometry};
pub use self::interior::{Bounds, Interior};
pub use self::operands::{Operand, Operands};
pub use self::pieces::pieces;
pub use self::strides::Strides;
use self::terms::Facts;
pub use self::terms::Inputs;
pub use self::uses::Uses;
use crate::args::{Arg, Args, Home};
use crate::model::summary::{Access, Accumulation, Effect, Elements, Form};
use crate::model::{Program, Space, StrideShape};

/// The facts about one launch, or one part of it. The cautious answer is always correct.
#[derive(Clone, Debug)]
pub struct Plan {
    /// By [`Arg`]. Only [`ArrayPlan::uses`] means anything for a scalar, accumulator or function.
    pub arrays: SmallVec<[ArrayPlan; 12]>,
    /// An upper bound on the length of the summary's nested reduction, or of the longest loop of its phases, if one is known.
    pub nested_len: Option<u64>,
    /// The work of one iteration.
    pub cost: Cost,
    /// Set in the plan of a whole launch, which comes from a [`LatestPlan`].
    pub geometry: Option<Geometry>,
}

/// The facts about one array.
#[derive(Clone, Debug)]
pub struct ArrayPlan {
    /// What the body does with it.
    pub uses: Uses,
    /// Holds every element that is touched, and lies within the array.
    pub span: Range<usize>,
    /// Holds every element that may change. Empty if the array is only read.
    pub written: Range<usize>,
    /// Whether all of `span` is assigned and none of its old values read, unless the loop panics.
    pub overwritten: bool,
    /// Whether every use is `len()`, or an index or sub-slice that is in bounds. No arithmetic in
    /// such an index can fail, except inside the operand of a cast or the bounds of an inner loop.
    pub in_bounds: bool,
    /// Whether no element is written by two iterations, so that an accumulation is a plain store.
    pub owns_writes: bool,
    /// Whether, besides, no iteration reads or borrows what another writes. It may read other fields
    /// of the same element.
    pub exclusive: bool,
    /// Set if every use is this one accumulation (`Sub` counts as `Add`), on elements that have a
    /// [`leaf`](crate::model::Layout::leaf) and are not owned. Such bins can be private and merged.
    pub bins: Option<Accumulation>,
    /// Set if each iteration of a one-axis loop with step 1 touches only elements of its own, all in
    /// bounds and in `span` whether or not it touches them.
    pub partition: Option<Partition>,
}

/// An iteration's own elements. The one at position `k` touches only `first + k * width..first + (k + 1) * width`, by single
/// indices at offsets that are constants of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Partition {
    /// The first element of the first iteration.
    pub first: usize,
    /// 1 for `a[i]` or `a[i + shift]`, and 3 for `rgb[3 * i + 1]`.
    pub width: usize,
}

impl Plan {
    /// Evaluates the summary over `space`, in constant time. An ordinary loop allocates nothing.
    #[inline]
    pub fn new(program: &Program, space: &Space, args: &Args<'_>) -> Self {
        let mut plan =
            Self { arrays: SmallVec::new(), nested_len: None, cost: Cost::default(), geometry: None };
        let inputs = Inputs { program, space, args };
        plan.fill(inputs);
        if tracing::enabled!(target: "gpu_for", tracing::Level::TRACE) {
            strides::trace(inputs);
        }
        plan
    }

    fn fill(&mut self, inputs: Inputs<'_>) {
        let summary = inputs.program.summary;
        let mut facts = Facts::new(inputs);
        facts.evaluate();
        self.cost = Cost::of(&facts);
        let nested = summary.nested_reduction.and_then(|term| facts.of(term));
        self.nested_len = nested.and_then(|len| u64::try_from(len.range.hi.max(0)).ok());
        if let Some(phases) = summary.phases {
            self.nested_len = cost::longest(&facts, phases.loops);
        }

        let mut footprints = SmallVec::<[Footprint<'_>; 12]>::new();
        for (capture, arg) in inputs.args.list().iter().enumerate() {
            let (uses, len) = (Uses::of(summary, capture), terms::len_of(arg));
            let Some(len) = len.filter(|_| !inputs.program.is_text(capture)) else {
                self.arrays.push(ArrayPlan { uses, ..ArrayPlan::read_whole(len.unwrap_or(0)) });
                continue;
            };
            // Forms serve ownership and partitions, and take most of the time.
            let needs_forms = inputs.space.axes().len() == 1 || uses.mutable;
            footprints.clear();
            for (_, access) in summary.uses(capture) {
                facts.assume_for(access);
                footprints.push(Footprint::of(access, &facts, len, needs_forms));
            }
            let mut array = ArrayPlan { uses, ..ArrayPlan::touching(&footprints, inputs.space) };
            array.find_owners(&footprints, inputs, capture);
            if summary.fusion.is_some() {
                array.find_early_overwrite(&footprints);
            }
            if matches!(arg, Arg::Array(it) if inputs.program.changes_atomics_of(it.element)) {
                array.share_atomics();
            }
            match arg {
                Arg::Array(it) if it.is_nested => array.cover_image(it.home.len()),
                Arg::Array(it) if it.element.has_atomics => {}
                _ => array.find_partition(&footprints, inputs, arg, len),
            }
            self.arrays.push(array);
        }
    }
}

impl ArrayPlan {
    fn read_whole(len: usize) -> Self {
        Self {
            uses: Uses::default(),
            span: 0..len,
            written: 0..0,
            overwritten: false,
            in_bounds: false,
            owns_writes: true,
            exclusive: true,
            bins: None,
            partition: None,
        }
    }

    fn touching(footprints: &[Footprint<'_>], space: &Space) -> Self {
        let mut plan = Self { in_bounds: true, ..Self::read_whole(0) };
        for footprint in footprints {
            plan.in_bounds &= footprint.in_bounds;
            plan.span = hull(&plan.span, &footprint.span);
            if footprint.access.effect.writes() {
                plan.written = hull(&plan.written, &footprint.span);
            }
        }
        plan.overwritten = plan.in_bounds
            && footprints.iter().all(|it| it.access.effect == Effect::Write || it.span.is_empty())
            && space.count() > 0
            && coverage::covers(footprints, &plan.span);
        plan
    }

    /// In fused loops, the first may assign all that later ones use. They come in order, and lend out no written array.
    fn find_early_overwrite(&mut self, footprints: &[Footprint<'_>]) {
        // An inner loop's later accesses come before its next write.
        let assigns = |it: &&Footprint<'_>| it.access.effect == Effect::Write && it.access.loops.is_empty();
        let writes = footprints.iter().take_while(assigns).count();
        let is_direct = footprints.iter().all(|it| matches!(it.access.elements, Elements::One(_)));
        self.overwritten |= self.in_bounds
            && self.exclusive
            && is_direct
            && writes > 0
            && coverage::covers(&footprints[..writes], &self.span);
    }

    fn find_owners(&mut self, footprints: &[Footprint<'_>], inputs: Inputs<'_>, capture: usize) {
        if self.written.is_empty() {
            return;
        }
        self.owns_writes = !conflict::writes_may_collide(footprints, inputs.space);
        self.exclusive = self.owns_writes && !conflict::reads_may_collide(footprints, inputs.space);
        // Merging bins would touch the gaps of a strided array.
        if let (false, Arg::Array(array)) = (self.owns_writes, &inputs.args.list()[capture])
            && !inputs.args.shape(capture).is_some_and(StrideShape::has_gaps)
        {
            let Inputs { program, .. } = inputs;
            let changes_leaf = |(position, access): (usize, &Access)| {
                matches!(access.elements, Elements::One(_))
                    && program.accumulated[position].is_some_and(|it| Some(it) == array.element.layout.leaf)
            };
            self.bins = (self.uses.accumulation).filter(|&how| {
                how != Accumulation::Custom && program.summary.uses(capture).all(changes_leaf)
            });
        }
    }

    /// Any use of an atomic may change it.
    fn share_atomics(&mut self) {
        self.written = self.span.clone();
        (self.overwritten, self.owns_writes, self.exclusive, self.bins) = (false, false, false, None);
    }

    /// An item leads anywhere in its image, so that moves whole.
    fn cover_image(&mut self, len: usize) {
        let whole = |part: &Range<usize>| if part.is_empty() { 0..0 } else { 0..len };
        (self.span, self.written) = (whole(&self.span), whole(&self.written));
        (self.overwritten, self.bins) = (false, None);
    }

    fn find_partition(
        &mut self,
        footprints: &[Footprint<'_>],
        inputs: Inputs<'_>,
        arg: &Arg<'_>,
        len: usize,
    ) {
        let (space, is_sort) = (inputs.space, inputs.program.summary.form.is_sort());
        let Some(partition) =
            footprint::partition(footprints, space, len).filter(|_| self.in_bounds && !is_sort)
        else {
            return;
        };
        let span = partition.span(space.count());
        // Partitions are worth no extra traffic on the bus, and only a little for an array that stays on the device.
        // A total must be grouped alike wherever its arrays are.
        let stays = matches!(arg, Arg::Array(array) if matches!(array.home, Home::Mirror(_)));
        let has_total = || {
            inputs.program.summary.form != Form::For
                || inputs.args.list().iter().any(|it| matches!(it, Arg::Accumulator(_)))
        };
        let slack = if stays || has_total() { span.len() / 16 + partition.width } else { 0 };
        if span.len() - self.span.len() <= slack {
            self.overwritten &= span == self.span;
            (self.span, self.partition) = (span, Some(partition));
        }
    }
}

impl Partition {
    fn span(self, iterations: u64) -> Range<usize> {
        self.first..self.first + iterations as usize * self.width
    }
}

fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    match (a.is_empty(), b.is_empty()) {
        (_, true) => a.clone(),
        (true, _) => b.clone(),
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}
