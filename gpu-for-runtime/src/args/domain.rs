//! The ranges that a loop can run over, with their types.

use std::iter::{Rev, StepBy};
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

use crate::link::types::GpuType;
use crate::model::{Axis, Primitive, Space, too_many_iterations};

/// A [`Space`] whose iterations are values of `I`.
#[derive(Clone, Copy, Debug)]
pub struct Domain<I> {
    space: Space,
    index: PhantomData<fn(I) -> I>,
}

impl<I> Domain<I> {
    /// The iterations.
    #[inline]
    pub fn space(&self) -> &Space {
        &self.space
    }
}

/// Evaluates the first argument of a loop macro.
#[inline]
#[track_caller]
pub fn domain<R: Ranges>(ranges: R) -> Domain<R::Index> {
    Domain { space: ranges.space(), index: PhantomData }
}

/// The loop variable: an integer, or a tuple of two or three.
///
/// It is sealed, because the plan proves bounds from what `TYPES` says of `from_values`.
#[diagnostic::on_unimplemented(message = "a loop's range must be over integers, not `{Self}`")]
pub trait LoopIndex: GpuType + Sealed {
    /// The type of each axis.
    const TYPES: &'static [Primitive];
    /// Narrows one value of each axis. Entries past the rank are ignored.
    fn from_values(values: [i128; 3]) -> Self;
}

/// No other crate can name this.
pub trait Sealed {}

impl<A, B> Sealed for (A, B) {}
impl<A, B, C> Sealed for (A, B, C) {}

/// A primitive integer.
pub trait Integer: LoopIndex + Ord {
    /// Which one.
    const TYPE: Primitive;
    /// The greatest.
    const MOST: Self;
    /// The value, as [`Axis::start`] holds it.
    fn widen(self) -> i128;
}

macro_rules! integers {
    ($($integer:ty => $primitive:ident),*) => {$(
        impl Sealed for $integer {}
        #[diagnostic::do_not_recommend]
        impl LoopIndex for $integer {
            const TYPES: &'static [Primitive] = &[Primitive::$primitive];
            #[inline(always)]
            fn from_values(values: [i128; 3]) -> Self {
                values[0] as Self
            }
        }
        #[diagnostic::do_not_recommend]
        impl Integer for $integer {
            const TYPE: Primitive = Primitive::$primitive;
            const MOST: Self = Self::MAX;
            #[inline(always)]
            fn widen(self) -> i128 {
                self as i128
            }
        }
    )*};
}
integers!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, i128 => I128, isize => Isize);
integers!(u8 => U8, u16 => U16, u32 => U32, u64 => U64, u128 => U128, usize => Usize);

#[diagnostic::do_not_recommend]
impl<A: Integer, B: Integer> LoopIndex for (A, B) {
    const TYPES: &'static [Primitive] = &[A::TYPE, B::TYPE];
    #[inline(always)]
    fn from_values([a, b, _]: [i128; 3]) -> Self {
        (A::from_values([a; 3]), B::from_values([b; 3]))
    }
}

#[diagnostic::do_not_recommend]
impl<A: Integer, B: Integer, C: Integer> LoopIndex for (A, B, C) {
    const TYPES: &'static [Primitive] = &[A::TYPE, B::TYPE, C::TYPE];
    #[inline(always)]
    fn from_values([a, b, c]: [i128; 3]) -> Self {
        (A::from_values([a; 3]), B::from_values([b; 3]), C::from_values([c; 3]))
    }
}

/// What a loop can run over.
#[diagnostic::on_unimplemented(
    message = "a loop cannot run over `{Self}`",
    note = "write `a..b` or `a..=b` with integers, perhaps with `.step_by(k)` and `.rev()`, or a tuple of two or three of those",
    note = "for the elements of an array, write `a.iter()` or `a.iter_mut()`"
)]
pub trait Ranges {
    /// The loop variable.
    type Index: LoopIndex;
    /// The iterations.
    #[track_caller]
    fn space(self) -> Space;
}

/// One range of a loop.
#[diagnostic::on_unimplemented(
    message = "a loop cannot run over `{Self}`",
    note = "write `a..b` or `a..=b` with integers, perhaps with `.step_by(k)` and `.rev()`, or a tuple of two or three of those"
)]
pub trait AxisRange {
    /// The type of its values.
    type Item: Integer;
    /// Its values.
    #[track_caller]
    fn axis(self) -> Axis;
}

#[inline]
#[track_caller]
fn unit_axis<T: Integer>(start: T, end: T, inclusive: bool) -> Axis {
    let distance = end.widen().wrapping_sub(start.widen()) as u128;
    let count = if start > end { 0 } else { distance.saturating_add(inclusive.into()) };
    let Ok(count) = u64::try_from(count) else { too_many_iterations() };
    Axis { start: start.widen(), step: 1, count }
}

#[diagnostic::do_not_recommend]
impl<T: Integer> AxisRange for Range<T> {
    type Item = T;
    #[inline]
    fn axis(self) -> Axis {
        unit_axis(self.start, self.end, false)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Integer> AxisRange for RangeInclusive<T> {
    type Item = T;
    #[inline]
    fn axis(self) -> Axis {
        // A range that has been iterated to its end is empty whatever its bounds say.
        unit_axis(*self.start(), *self.end(), !self.is_empty())
    }
}

/// The adaptors hide their fields, so this reads them off the first two values.
#[track_caller]
fn sampled_axis<T: Integer>(mut values: impl Iterator<Item = T>) -> Axis {
    let (_, Some(count)) = values.size_hint() else { too_many_iterations() };
    let start = values.next().map_or(0, Integer::widen);
    let step = values.next().map_or(1, |second| second.widen().wrapping_sub(start));
    Axis { start, step, count: count as u64 }
}

macro_rules! adaptors {
    ($($adaptor:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<R: AxisRange> AxisRange for $adaptor<R>
        where
            Self: Iterator<Item = R::Item>,
        {
            type Item = R::Item;
            fn axis(self) -> Axis {
                sampled_axis(self)
            }
        }
    )*};
}
adaptors!(StepBy, Rev);

macro_rules! single_ranges {
    ($($range:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Ranges for $range<T>
        where
            Self: AxisRange,
        {
            type Index = <Self as AxisRange>::Item;
            #[inline]
            fn space(self) -> Space {
                Space::new([self.axis()])
            }
        }
    )*};
}
single_ranges!(Range, RangeInclusive, StepBy, Rev);

#[diagnostic::do_not_recommend]
impl<A: AxisRange, B: AxisRange> Ranges for (A, B) {
    type Index = (A::Item, B::Item);
    #[inline]
    fn space(self) -> Space {
        Space::new([self.0.axis(), self.1.axis()])
    }
}

#[diagnostic::do_not_recommend]
impl<A: AxisRange, B: AxisRange, C: AxisRange> Ranges for (A, B, C) {
    type Index = (A::Item, B::Item, C::Item);
    #[inline]
    fn space(self) -> Space {
        Space::new([self.0.axis(), self.1.axis(), self.2.axis()])
    }
}
