//! Small pieces of the CPU's copy of a loop body.

use super::Place;
use crate::link::Slot;
use crate::link::types::GpuType;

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

/// A `gpu_reduce!` inside a loop. Its closures are `Fn` because on the GPU many threads run them.
#[inline(always)]
pub fn nested_reduce<I: crate::args::Integer, V: GpuType>(
    range: impl Iterator<Item = I>,
    identity: V,
    value: impl Fn(I) -> V,
    combine: impl Fn(V, V) -> V,
) -> V {
    range.fold(
        identity,
        #[inline(always)]
        |total, index| combine(total, value(index)),
    )
}
