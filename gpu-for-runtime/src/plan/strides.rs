//! How an access moves through its array as the loops advance.

use smallvec::SmallVec;

use super::affine::{Affine, Part, Variable};
use super::footprint::Footprint;
use super::terms::{Facts, Inputs, len_of};
use crate::model::summary::{Access, Elements, LoopId, Term};

/// The affine form of an access. Wherever it runs, it names the `len` elements that start at
/// `offset + Σ axes[k] * position + Σ stride * (variable - start)`, of the flat array.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Strides {
    /// It may lie outside the array, if a guard keeps the first iteration from the access.
    pub offset: i128,
    /// By axis: the step from one iteration to the next.
    pub axes: [i128; 3],
    /// The inner loops that move it, outermost first, each with the step for one unit of its variable.
    pub loops: SmallVec<[(LoopId, i128); 2]>,
    /// 1, or the length of a sub-slice.
    pub len: i128,
    /// Whether the array's span has the element for every position and trip, so that it can be read ahead.
    pub is_total: bool,
}

impl Strides {
    /// By access of the summary: its form at this launch, if it is affine.
    pub(super) fn of_each(inputs: Inputs<'_>) -> Vec<Option<Self>> {
        let mut facts = Facts::new(inputs);
        facts.evaluate();
        let of_access = |access: &'static Access| {
            facts.assume_for(access);
            Self::of(access, &facts, None)
        };
        inputs.program.summary.accesses.iter().map(of_access).collect()
    }

    /// `facts` must assume the access's guards. With a `pitch`, the loop's one axis counts as rows and columns from
    /// index 0, whatever its start.
    pub(super) fn of(access: &Access, facts: &Facts<'_>, pitch: Option<u64>) -> Option<Self> {
        let Inputs { program, args, space } = facts.inputs;
        let (len, mut in_bounds) = (len_of(&args.list()[usize::from(access.capture)])?, true);
        let mut single = *access;
        if let Elements::Within { start, end, index } = access.elements {
            args.shape(access.capture.into()).is_none().then_some(())?;
            let is_apart =
                |from, to, least| Affine::distance(facts, from, to).is_some_and(|it| it.lo >= least);
            in_bounds = is_apart(start, index, 0)
                && is_apart(index, end, 1)
                && facts.of(end).is_some_and(|end| end.range.hi <= len as i128);
            single.elements = Elements::One(index);
        }
        let footprint = Footprint::of(&single, facts, len, true);
        let form = footprint.form()?;
        let loop_of = |variable| {
            let mut around = access.loops.iter().copied();
            around.find(|&id| program.summary.loops[usize::from(id)].variable == variable)
        };
        let is_total = in_bounds && footprint.in_bounds && access.guards.is_empty();
        let mut strides = Self { offset: form.constant, len: 1, is_total, ..Self::default() };
        for &Part { variable, factor, range } in &form.parts {
            let mut add = |axis: usize, step: i128| {
                strides.axes[axis] = strides.axes[axis].checked_add(step)?;
                Some(())
            };
            match (variable, pitch) {
                (Variable::Axis(axis), None) => add(axis.into(), factor)?,
                (Variable::Axis(_), Some(pitch)) => {
                    add(0, factor.checked_mul(pitch.into())?).and(add(1, factor))?;
                    strides.offset =
                        strides.offset.checked_sub(factor.checked_mul(space.axes()[0].start)?)?;
                }
                (Variable::Quotient(_, by), Some(pitch)) if by == pitch => add(0, factor)?,
                (Variable::Remainder(_, by), Some(pitch)) if by == pitch => add(1, factor)?,
                (Variable::Inner(variable), _) => strides.loops.push((loop_of(variable)?, factor)),
                // A loop of varying length.
                (Variable::Term(variable), _) if let Term::Inner { start, .. } = facts.term(variable) => {
                    strides.offset =
                        strides.offset.checked_add(facts.constant(start)?.checked_mul(factor)?)?;
                    strides.loops.push((loop_of(variable)?, factor));
                }
                (Variable::Offset, _) => strides.len = range.hi + 1,
                _ => return None,
            }
        }
        let in_order = access.loops.iter().filter_map(|&id| strides.loops.iter().find(|it| it.0 == id));
        strides.loops = in_order.copied().collect();
        Some(strides)
    }
}

/// Tells a subscriber the form of each access that has one.
#[cold]
pub(super) fn trace(inputs: Inputs<'_>) {
    let Inputs { program, space, .. } = inputs;
    for (access, strides) in program.summary.accesses.iter().zip(Strides::of_each(inputs)) {
        let Some(Strides { offset, axes, loops, len, .. }) = strides else { continue };
        let (array, axes) = (program.name_of(access.capture.into()), &axes[..space.axes().len()]);
        tracing::trace!(target: "gpu_for", name = program.name, array, offset, ?axes, ?loops, len, "access");
    }
}
