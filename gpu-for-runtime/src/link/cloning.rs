//! Notices a hand-written `Clone` that does more than copy, which is all that the device does.

use std::any::type_name;

use super::samples::{bits, small_values};
use crate::base::quiet::attempt;
use crate::link::types::GpuType;

/// What one loop has shown of its use of `Clone`.
#[derive(Default)]
pub(crate) struct Cloning {
    /// Whether it calls anything that clones.
    pub is_used: bool,
    /// One for each of its derived types, which gives the name of a type that fails.
    checks: Vec<fn() -> Option<&'static str>>,
}

impl Cloning {
    pub(super) fn watch<T: GpuType>(&mut self) {
        self.checks.push(|| {
            let differs = |value: &T| attempt(|| bits(&T::clone(value))).is_some_and(|it| it != bits(value));
            small_values(16).iter().any(differs).then(type_name::<T>)
        });
    }

    /// Why only the CPU can run the loop, if that is so.
    pub(super) fn refusal(&self) -> Option<String> {
        let name = self.checks.iter().filter(|_| self.is_used).find_map(|check| check())?;
        Some(format!(
            "the `Clone` of `{name}` does more than copy; derive it, or call a #[gpu_fn] of your own"
        ))
    }
}
