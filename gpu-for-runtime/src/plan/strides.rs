//! How an access moves through its array as the loops advance.

use smallvec::SmallVec;

use super::affine::Variable;
use super::footprint::Footprint;
use super::terms::{Facts, Inputs, len_of};
use crate::args::Args;
use crate::model::summary::{Access, LoopId, Term};
use crate::model::{Program, Space};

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
}

impl Strides {
    /// By access of the summary: its form at this launch, if it is affine.
    pub fn of_each(program: &Program, space: &Space, args: &Args<'_>) -> Vec<Option<Self>> {
        let mut facts = Facts::new(Inputs { program, space, args });
        facts.evaluate();
        let of_access = |access: &'static Access| {
            facts.assume(access.guards);
            Self::of(access, &facts)
        };
        program.summary.accesses.iter().map(of_access).collect()
    }

    fn of(access: &Access, facts: &Facts<'_>) -> Option<Self> {
        let Inputs { program, args, .. } = facts.inputs;
        let footprint =
            Footprint::of(access, facts, len_of(&args.list()[usize::from(access.capture)])?, true);
        let form = footprint.form()?;
        let loop_of = |variable| {
            access
                .loops
                .iter()
                .copied()
                .find(|&id| program.summary.loops[usize::from(id)].variable == variable)
        };
        let mut strides = Self { offset: form.constant, len: 1, ..Self::default() };
        for part in &form.parts {
            match part.variable {
                Variable::Axis(axis) => strides.axes[usize::from(axis)] = part.factor,
                Variable::Inner(variable) => strides.loops.push((loop_of(variable)?, part.factor)),
                // A loop of varying length.
                Variable::Term(variable) if let Term::Inner { start, .. } = facts.term(variable) => {
                    strides.offset =
                        strides.offset.checked_add(facts.constant(start)?.checked_mul(part.factor)?)?;
                    strides.loops.push((loop_of(variable)?, part.factor));
                }
                Variable::Offset => strides.len = part.range.hi + 1,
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
pub(super) fn trace(Inputs { program, space, args }: Inputs<'_>) {
    for (access, strides) in program.summary.accesses.iter().zip(Strides::of_each(program, space, args)) {
        let Some(Strides { offset, axes, loops, len }) = strides else { continue };
        let (array, axes) = (program.name_of(access.capture.into()), &axes[..space.axes().len()]);
        tracing::trace!(target: "gpu_for", name = program.name, array, offset, ?axes, ?loops, len, "access");
    }
}
