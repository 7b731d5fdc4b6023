//! The items of an inner loop that can pause.
//!
//! std's adaptors are inlined only if they are small, and a trip that is left in a call is not vectorised. These
//! always are.

use std::array;
use std::iter::{self, Empty};
use std::ops::Range;

use super::number::{bits_of, from_bits};

/// The items of the trips that one call of a body takes. `F` makes each from its position.
#[derive(Debug)]
pub struct Trips<F> {
    positions: Range<u64>,
    item: F,
    /// The bits of the total of any earlier trips.
    pub(super) so_far: Option<u64>,
}

impl<T, F: FnMut(u64) -> T> Trips<F> {
    #[inline(always)]
    pub(super) fn new(count: u64, item: F) -> Self {
        Self { positions: 0..count, item, so_far: None }
    }

    /// As [`Iterator::map`].
    #[inline(always)]
    pub(crate) fn mapped<B, G: FnMut(T) -> B>(self, mut map: G) -> Trips<impl FnMut(u64) -> B> {
        let Self { positions, mut item, so_far } = self;
        let mapped = Trips::new(
            0,
            #[inline(always)]
            move |position| map(item(position)),
        );
        Trips { positions, so_far, ..mapped }
    }

    /// A sum or product. Each function is the same impl of `Sum` or `Product`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn total<S>(
        self,
        of_all: impl FnOnce(Self) -> S,
        of_none: impl FnOnce(Empty<T>) -> S,
        of_two: impl Fn(array::IntoIter<T, 2>) -> S,
    ) -> S {
        if !is_std_total::<S, T>() {
            return of_all(self);
        }
        let mut total = self.so_far.and_then(from_bits).unwrap_or_else(|| of_none(iter::empty()));
        for item in self {
            let before = bits_of(&total).and_then(from_bits).expect("the items are numbers");
            total = of_two([before, item].into_iter());
        }
        total
    }
}

/// Between two numbers, `Sum` and `Product` are std's. So their types are the same, and the total starts from a
/// value that leaves the first item as it is. A user's impl must see every item in one call.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_std_total<S, T>() -> bool {
    from_bits::<S>(0).is_some() && from_bits::<T>(0).is_some()
}

impl<T, F: FnMut(u64) -> T> Iterator for Trips<F> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        let position = self.positions.next()?;
        Some((self.item)(position))
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }

    #[inline(always)]
    fn fold<B, G: FnMut(B, T) -> B>(self, mut value: B, mut step: G) -> B {
        for item in self {
            value = step(value, item);
        }
        value
    }
}
