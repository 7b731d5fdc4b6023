//! The facts that only some schedules need. They are found on request, and kept for as long as the plan is.

use std::sync::{Arc, OnceLock};

use super::Strides;
use crate::args::Args;
use crate::model::{Program, Space};

/// Shared by the copies of one plan. Each method must get the inputs of that plan.
#[derive(Clone, Debug, Default)]
pub struct Geometry(Arc<Found>);

#[derive(Debug, Default)]
struct Found {
    strides: OnceLock<Vec<Option<Strides>>>,
}

impl Geometry {
    /// By access: its form, if it is affine.
    pub fn strides(&self, program: &Program, space: &Space, args: &Args<'_>) -> &[Option<Strides>] {
        self.0.strides.get_or_init(|| Strides::of_each(program, space, args))
    }

    /// Makes room for the facts of another plan, with no allocation if no copy is in use.
    pub(super) fn forget(&mut self) {
        match Arc::get_mut(&mut self.0) {
            Some(found) => *found = Found::default(),
            None => *self = Self::default(),
        }
    }
}
