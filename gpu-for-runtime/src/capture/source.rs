//! What the host asks of the array at the start of a chain. The macros do not know its type.

use std::borrow::Cow;
use std::cell::{LazyCell, Ref, RefMut};
use std::marker::PhantomData;
use std::ops::{Index, Range, RangeBounds, RangeInclusive};
use std::rc::Rc;
use std::slice::SliceIndex;
use std::sync::{Arc, LazyLock, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

use super::Whole;
use crate::args::{Counts, Integer};

/// An array whose `iter` is known to give each element in turn, or a range in a variable.
#[diagnostic::on_unimplemented(
    message = "a chain cannot start from `{Self}`",
    label = "not an array that a loop can capture",
    note = "start from a `Vec`, a slice, an array, a `GpuVec` or a range",
    note = "for a type that wraps one, name its field or write `wrapper[..]` before the chain: `let items = &wrapper[..];`"
)]
pub trait Source {
    /// What its `into_iter` gives: [`Values`], [`References`] or [`Counting`].
    type Yields;

    /// The number of items. This moves nothing.
    fn count(&self) -> usize;

    /// The first value of a range, in a wider type.
    fn start(&self) -> i128 {
        0
    }
}

/// See [`Source::Yields`].
#[derive(Clone, Copy, Debug)]
pub struct Values;
/// See [`Source::Yields`].
#[derive(Clone, Copy, Debug)]
pub struct References;
/// See [`Source::Yields`].
#[derive(Clone, Copy, Debug)]
pub struct Counting<T>(PhantomData<T>);

/// One of those three.
pub trait Yielding {
    /// The type of the range's values, if there is a range.
    type Number: Integer;
    /// Whether there is.
    const COUNTS: bool = false;
    /// Whether the items are references.
    const BORROWS: bool = false;

    /// The first value of the range.
    fn first(source: &(impl Source<Yields = Self> + ?Sized)) -> Self::Number {
        crate::args::LoopIndex::from_values([source.start(); 3])
    }
}

impl Yielding for Values {
    type Number = usize;
}

impl Yielding for References {
    type Number = usize;
    const BORROWS: bool = true;
}

impl<T: Integer> Yielding for Counting<T> {
    type Number = T;
    const COUNTS: bool = true;
}

/// [`Source::count`] as a method of any type, so that one which is no source gets that trait's error.
pub trait Count {
    /// `#[gpu_managed]` knows this name.
    #[inline(always)]
    fn gpu_for_count(&self) -> usize
    where
        Self: Source,
    {
        self.count()
    }
}

impl<T: ?Sized> Count for T {}

/// An array with two axes.
pub trait Matrix {
    /// Its numbers of rows and of columns, and the distance between a row's elements. `#[gpu_managed]` knows this name.
    fn gpu_for_rows(&self) -> (usize, usize, isize);
}

macro_rules! arrays {
    ($([$($generics:tt)*] $array:ty => $yields:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Source for $array {
            type Yields = $yields;

            #[inline(always)]
            fn count(&self) -> usize {
                self.len()
            }
        }
    )*};
}
arrays! {
    [T] [T] => References;
    [T: Clone] Cow<'_, [T]> => References;
    [T] Vec<T> => Values;
    [T, const N: usize] [T; N] => Values;
}

macro_rules! ranges {
    ($($range:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Integer> Source for $range<T> {
            type Yields = Counting<T>;

            fn count(&self) -> usize {
                self.numbers().count
            }

            fn start(&self) -> i128 {
                self.numbers().first.widen()
            }
        }

        #[doc(hidden)]
        impl<T> Index<Whole> for $range<T> {
            type Output = Self;

            fn index(&self, _: Whole) -> &Self {
                self
            }
        }
    )*};
}
ranges!(Range, RangeInclusive);

macro_rules! pointers {
    ($($pointer:ty $(where $make:ident)?),* => $yields:ty) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: Source + ?Sized, $($make)?> Source for $pointer where $(S: Sized, $make: FnOnce() -> S)? {
            type Yields = $yields;

            #[inline(always)]
            fn count(&self) -> usize {
                S::count(self)
            }
        }
    )*};
}
pointers!(&S, &mut S => References);
pointers!(Box<S> => Values);
pointers!(Rc<S>, Arc<S>, Ref<'_, S>, RefMut<'_, S>, LazyLock<S, F> where F, LazyCell<S, F> where F => S::Yields);
pointers!(MutexGuard<'_, S>, RwLockReadGuard<'_, S>, RwLockWriteGuard<'_, S> => S::Yields);

/// What indexing by [`Whole`] gives.
pub trait Elements {
    /// Their type.
    type Element;
    /// The one that `iter` gives after `number` others.
    fn element(&self, number: usize) -> &Self::Element;
    /// The same, to change.
    fn element_mut(&mut self, number: usize) -> &mut Self::Element;
}

impl<T> Elements for [T] {
    type Element = T;

    fn element(&self, number: usize) -> &T {
        &self[number]
    }

    fn element_mut(&mut self, number: usize) -> &mut T {
        &mut self[number]
    }
}

/// [`Elements::element`]
pub fn element<A: Elements + ?Sized>(array: &A, number: usize) -> &A::Element {
    array.element(number)
}

/// [`Elements::element_mut`]
pub fn element_mut<A: Elements + ?Sized>(array: &mut A, number: usize) -> &mut A::Element {
    array.element_mut(number)
}

/// The bounds of `array[start..end][range]` in the array. It panics as that would.
#[inline]
#[track_caller]
pub fn narrow(
    (start, end): (usize, usize),
    range: impl RangeBounds<usize> + SliceIndex<[()], Output = [()]>,
) -> (usize, usize) {
    let (skipped, len) = crate::cpu::checked_range(end - start, range);
    (start + skipped, start + skipped + len)
}
