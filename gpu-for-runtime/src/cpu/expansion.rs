//! Small pieces of the CPU's copy of a loop body.

use std::ops::{Index, IndexMut};

use super::{AnyLength, Place, Select};
use crate::link::Slot;
use crate::link::types::GpuType;

impl<T> Place<T> {
    /// Says that `T` is the type of the place.
    #[inline(always)]
    pub fn tied(self, _: Slot<T>) -> Self {
        self
    }
}

/// An index inside an element.
pub trait OwnIndex<T: Index<I, Output: GpuType>, I>: Sized {
    /// The part that the index names.
    #[track_caller]
    fn at(self, index: I) -> Place<T::Output>;

    /// The same, to write.
    #[track_caller]
    fn at_mut(self, index: I) -> Place<T::Output>
    where
        T: IndexMut<I>;
}

impl<T: GpuType + Index<I, Output: GpuType>, I> OwnIndex<T, I> for Place<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(self, index: I) -> Place<T::Output> {
        // SAFETY: `indexed` gives a pointer that can be borrowed.
        self.indexed(
            index,
            #[inline(always)]
            |whole, index| unsafe { &raw const (&*whole)[index] }.cast_mut(),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at_mut(self, index: I) -> Place<T::Output>
    where
        T: IndexMut<I>,
    {
        // SAFETY: as above.
        self.indexed(
            index,
            #[inline(always)]
            |whole, index| unsafe { &raw mut (&mut *whole)[index] },
        )
    }
}

impl<T: GpuType> Place<T> {
    /// std's index into an array borrows nothing, since other threads may share it. Any other goes `through_impl`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn indexed<I, U: GpuType>(self, index: I, through_impl: impl FnOnce(*mut T, I) -> *mut U) -> Place<U> {
        if let Some((_, len)) = const { T::ELEMENTS }
            && typeid::of::<I>() == typeid::of::<usize>()
        {
            // SAFETY: `I` is `usize`, so `U` is the array's element, and the index is checked.
            return unsafe {
                let index: usize = std::mem::transmute_copy(&index);
                let element = Select::<U, AnyLength>::select(index, self.pointer().cast(), len, false);
                self.project(|_| element)
            };
        }
        assert!(
            self.can_be_borrowed(),
            "gpu-for: a loop cannot call an `Index` on a field of a packed struct"
        );
        // SAFETY: both callers pass an `Index` of the value.
        unsafe { self.project(|whole| through_impl(whole, index)) }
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
    range.fold(identity, |total, index| combine(total, value(index)))
}
