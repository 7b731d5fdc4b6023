//! The facts that only some schedules need. They are found on request, and kept for as long as the plan is.

use std::sync::{Arc, OnceLock};

use super::terms::Inputs;
use super::{Interior, Operands, Strides};

/// Shared by the copies of one plan. Each method must get the inputs of that plan.
#[derive(Clone, Debug, Default)]
pub struct Geometry(Arc<Found>);

#[derive(Debug, Default)]
struct Found {
    strides: OnceLock<Vec<Option<Strides>>>,
    operands: OnceLock<Operands>,
    /// For the loop's own axes, and for a line that is cut into rows.
    interiors: [OnceLock<Option<Interior>>; 2],
    choice: OnceLock<Choice>,
}

/// Which of a program's kernels a plan got.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// The size of the device that it was chosen for.
    pub multiprocessors: u32,
    /// The kernel's position among them.
    pub kernel: usize,
}

impl Geometry {
    /// Where the first launch of the plan leaves its choice, for those that repeat it.
    pub fn choice(&self) -> &OnceLock<Choice> {
        &self.0.choice
    }

    /// By access: its form, if it is affine.
    pub fn strides(&self, inputs: Inputs<'_>) -> &[Option<Strides>] {
        self.0.strides.get_or_init(|| Strides::of_each(inputs))
    }

    /// The elements that a schedule may move ahead of the body.
    pub fn operands(&self, inputs: Inputs<'_>, plan: &super::Plan) -> &Operands {
        self.0.operands.get_or_init(|| Operands::of(inputs, plan))
    }

    /// Where the body's edges do nothing, if it has such a place. A line may be cut into rows of one `pitch`.
    pub fn interior(&self, inputs: Inputs<'_>, pitch: Option<u64>) -> Option<&Interior> {
        self.0.interiors[usize::from(pitch.is_some())].get_or_init(|| Interior::of(inputs, pitch)).as_ref()
    }

    /// Makes room for the facts of another plan, with no allocation if no copy is in use.
    pub(super) fn forget(&mut self) {
        match Arc::get_mut(&mut self.0) {
            Some(found) => *found = Found::default(),
            None => *self = Self::default(),
        }
    }
}
