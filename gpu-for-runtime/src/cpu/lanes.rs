//! Reordered sums into a vector, which are those of its lanes (see [`Layout::lanes`](crate::model::Layout::lanes)).

use std::mem::zeroed;

use super::arithmetic::{apply, choose_type, identity, is_integer};
use super::element::Place;
use super::view::Sharing;
use crate::link::types::GpuType;
use crate::model::Primitive;
use crate::model::summary::Accumulation::{self, Add, And, Sub};

/// The test is a constant, so only one arm is ever compiled.
macro_rules! is_lane {
    ($variant:ident) => {
        const { matches!(T::LAYOUT.lanes, Some((Primitive::$variant, _))) }
    };
}

/// Adds or subtracts `value` at `target`, by the user's `operation`. `address` is that of the user's own vector.
///
/// # Safety
/// `T` has lanes, the pointer is valid, and `sharing` is true of it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn accumulate<T: GpuType, V>(
    (target, address, sharing): (*mut T, usize, Sharing),
    how: Accumulation,
    value: V,
    operation: impl FnOnce(&mut T, V),
) {
    let count = const { if let Some((_, count)) = T::LAYOUT.lanes { count } else { 0 } };
    // SAFETY: a `T` is `count` numbers of type `N` in a row, and perhaps padding, so zeros are a value.
    unsafe {
        choose_type!(is_lane, N => {
            // As in `arithmetic::operand`, the operand can be read back from this start.
            let start: N = identity(if how == Sub && is_integer::<N>() { And } else { Add });
            let mut results: T = zeroed();
            let lanes = (&raw mut results).cast::<N>();
            (0..count).for_each(|k| lanes.add(k).write(start));
            operation(&mut results, value);
            for k in 0..count {
                let (result, mut operand) = ((&raw const results).cast::<N>().add(k).read(), start);
                apply(how, &mut operand, result);
                let wrap = Place::shared(target.cast::<N>().add(k), sharing).apply(how, operand);
                sharing.record(address + k * size_of::<N>(), wrap);
            }
        })
    }
}
