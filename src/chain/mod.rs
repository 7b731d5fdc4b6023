//! What the expansion of a chain uses. The parts that loops call are written in gpu-for's own language, so the
//! plan sees through them.

use std::marker::PhantomData;

pub use gpu_for_runtime::exports::chain::*;

use crate::{GpuType, gpu_fn};

/// Chooses the item that `into_iter` gives, by the type of its receiver. `Y` is that type's [`Source::Yields`].
#[derive(Clone, Copy, Debug, GpuType)]
pub struct Yields<Y>(PhantomData<Y>);

impl<Y: Yielding> Yields<Y> {
    /// The only value.
    pub const NEW: Self = Self(PhantomData);

    /// Whether the receiver is a range.
    pub fn counts(&self) -> bool {
        Y::COUNTS
    }

    /// The first value of that range.
    pub fn first(&self, source: &(impl Source<Yields = Y> + ?Sized)) -> Y::Number {
        Y::first(source)
    }
}

#[gpu_fn]
impl Yields<References> {
    /// The reference.
    #[inline(always)]
    pub fn gpu_for_item<T: GpuType>(self, element: &T, _number: usize) -> &T {
        element
    }
}

#[gpu_fn]
impl Yields<Values> {
    /// The element.
    #[inline(always)]
    pub fn gpu_for_item<T: GpuType>(self, element: &T, _number: usize) -> T {
        *element
    }
}

#[gpu_fn]
impl<T: GpuType> Yields<Counting<T>> {
    /// The value of the range.
    #[inline(always)]
    pub fn gpu_for_item(self, _element: &(), number: T) -> T {
        number
    }
}

/// Panics as `step_by` does.
#[inline]
#[track_caller]
pub fn check_step(step: usize) {
    assert!(step != 0);
}

/// The length of both sides of a `zip_eq`, or rayon's panic.
#[inline]
#[track_caller]
pub fn equal_lengths(left: usize, right: usize) -> usize {
    assert_eq!(left, right, "iterators must have the same length");
    left
}

#[cfg(feature = "ndarray")]
pub use self::rows::*;

#[cfg(feature = "ndarray")]
mod rows;
