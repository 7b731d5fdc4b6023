//! What a written array can be indexed by.

use std::ops::{self, Bound, IndexMut};

use super::Length;
use super::element::{ElementSpan, Selected};
use crate::link::UserType;
use crate::link::types::GpuType;

/// An index or a range, into an array of `T`s whose length is `L`.
#[diagnostic::on_unimplemented(
    message = "slice indices are of type `usize` or ranges of `usize`, not `{Self}`"
)]
pub trait Select<T, L> {
    /// An element or a slice.
    type Output: ?Sized;

    /// Makes the selection, or panics as a slice would.
    #[track_caller]
    fn select(self, elements: ElementSpan<T>, writes: bool) -> Selected<Self::Output>;
}

/// An index that gives one value.
#[diagnostic::on_unimplemented(
    message = "slice indices are of type `usize`, not `{Self}`",
    label = "convert the index with `as usize`"
)]
pub trait SelectOne<T, L>: Select<T, L, Output = Self::Element> {
    /// That value.
    type Element;

    /// The number of the element, unless code of the user's finds it.
    fn number(&self) -> Option<usize>;
}

#[diagnostic::do_not_recommend]
impl<T, L> Select<T, L> for usize {
    type Output = T;

    #[inline(always)]
    fn select(self, elements: ElementSpan<T>, _: bool) -> Selected<T> {
        elements.one(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, L> SelectOne<T, L> for usize {
    type Element = T;

    #[inline(always)]
    fn number(&self) -> Option<usize> {
        Some(*self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, L: Length<Array<T>: IndexMut<I>>, I: UserType> Select<T, L> for I {
    type Output = <L::Array<T> as ops::Index<I>>::Output;

    #[inline(always)]
    fn select(self, elements: ElementSpan<T>, writes: bool) -> Selected<Self::Output> {
        elements.through_impl::<L, I>(self, writes)
    }
}

#[diagnostic::do_not_recommend]
impl<T, L: Length<Array<T>: IndexMut<I, Output: GpuType>>, I: UserType> SelectOne<T, L> for I {
    type Element = <L::Array<T> as ops::Index<I>>::Output;

    #[inline(always)]
    fn number(&self) -> Option<usize> {
        None
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, L> Select<T, L> for $range {
            type Output = [T];

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn select(self, elements: ElementSpan<T>, _: bool) -> Selected<[T]> {
                elements.range(self).all()
            }
        }
    )*};
}
ranges!(ops::Range<usize>, ops::RangeInclusive<usize>, ops::RangeFrom<usize>, ops::RangeFull);
ranges!(ops::RangeTo<usize>, ops::RangeToInclusive<usize>, (Bound<usize>, Bound<usize>));

/// `[start..][..len]` as one index.
#[derive(Debug)]
pub struct Window(pub usize, pub usize);

#[diagnostic::do_not_recommend]
impl<T, L> Select<T, L> for Window {
    type Output = [T];

    #[inline(always)]
    fn select(self, elements: ElementSpan<T>, _: bool) -> Selected<[T]> {
        elements.range(self.0..).range(..self.1).all()
    }
}
