//! What the expansion of a chain uses. The parts that loops call are written in gpu-for's own language, so the
//! plan sees through them.

#![allow(missing_docs, reason = "the three impls of `Yields` have one comment")]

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

    /// Whether its items are references.
    pub fn borrows(&self) -> bool {
        Y::BORROWS
    }

    /// The first value of that range.
    pub fn first(&self, source: &(impl Source<Yields = Y> + ?Sized)) -> Y::Number {
        Y::first(source)
    }
}

// For each kind of source, `gpu_for_item` gives the item. `gpu_for_keep` gives what the host needs to `restore` it,
// and what else `gpu_for_view` needs to compare it.

#[gpu_fn]
impl Yields<References> {
    #[inline(always)]
    pub fn gpu_for_item<T: GpuType>(self, element: &T, _number: usize) -> &T {
        element
    }

    #[inline(always)]
    pub fn gpu_for_keep<T: GpuType>(self, element: &T, _number: usize, position: usize) -> (usize, T) {
        (position, *element)
    }

    #[inline(always)]
    pub fn gpu_for_view<T: GpuType>(self, kept: &(usize, T)) -> &T {
        &kept.1
    }
}

impl Yields<References> {
    pub fn restore<A: Elements + ?Sized>(self, position: usize, array: Option<&A>) -> &A::Element {
        array.expect("the items borrow it").element(position)
    }
}

#[gpu_fn]
impl Yields<Values> {
    #[inline(always)]
    pub fn gpu_for_item<T: GpuType>(self, element: &T, _number: usize) -> T {
        *element
    }

    #[inline(always)]
    pub fn gpu_for_keep<T: GpuType>(self, element: &T, _number: usize, _position: usize) -> (T,) {
        (*element,)
    }

    #[inline(always)]
    pub fn gpu_for_view<T: GpuType>(self, kept: &(T,)) -> T {
        kept.0
    }
}

impl Yields<Values> {
    #[inline(always)]
    pub fn restore<T, A: ?Sized>(self, value: T, _array: Option<&A>) -> T {
        value
    }
}

#[gpu_fn]
impl<T: GpuType> Yields<Counting<T>> {
    #[inline(always)]
    pub fn gpu_for_item(self, _element: &(), number: T) -> T {
        number
    }

    #[inline(always)]
    pub fn gpu_for_keep(self, _element: &(), number: T, _position: usize) -> (T,) {
        (number,)
    }

    #[inline(always)]
    pub fn gpu_for_view(self, kept: &(T,)) -> T {
        kept.0
    }
}

impl<T> Yields<Counting<T>> {
    #[inline(always)]
    pub fn restore<A: ?Sized>(self, number: T, _range: Option<&A>) -> T {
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
