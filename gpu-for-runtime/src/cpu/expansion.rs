//! Small pieces of the CPU's copy of a loop body.

use super::Place;
use crate::link::Slot;

impl<T: ?Sized> Place<T> {
    /// Says that `T` is the type of the place.
    #[inline(always)]
    pub fn tied(self, _: Slot<T>) -> Self {
        self
    }
}

/// Gives the target and the value of an update their types, before rustc checks the operation.
#[inline(always)]
pub fn apply<T, V>(target: &mut T, value: V, operation: impl FnOnce(&mut T, V)) {
    operation(target, value);
}
