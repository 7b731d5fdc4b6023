//! A range at the start of a chain.

use std::ops::{Range, RangeFrom, RangeInclusive};

use super::domain::{AxisRange, Integer, Ranges};
use crate::model::{Axis, Space};

/// `count` consecutive integers.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Numbers<T> {
    pub first: T,
    pub count: usize,
    /// Whether they have no end but that of their type.
    is_open: bool,
}

/// A range that a chain can start from.
#[diagnostic::on_unimplemented(
    message = "a chain cannot start from `{Self}`",
    label = "neither an array's iterator nor a range of integers",
    note = "write the whole chain inside the macro, from its `iter`, `iter_mut`, `chunks`, `windows` or range"
)]
pub trait Counts {
    /// The type of its values.
    type Item: Integer;
    /// Its values.
    #[track_caller]
    fn numbers(&self) -> Numbers<Self::Item>;
}

#[diagnostic::do_not_recommend]
impl<T: Integer> Counts for Range<T> {
    type Item = T;
    #[inline]
    fn numbers(&self) -> Numbers<T> {
        Numbers { first: self.start, count: self.clone().axis().count as usize, is_open: false }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Integer> Counts for RangeInclusive<T> {
    type Item = T;
    #[inline]
    fn numbers(&self) -> Numbers<T> {
        Numbers { first: *self.start(), count: self.clone().axis().count as usize, is_open: false }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Integer> Counts for RangeFrom<T> {
    type Item = T;
    #[inline]
    fn numbers(&self) -> Numbers<T> {
        let after_first = T::MOST.widen().wrapping_sub(self.start.widen()) as u128;
        let count = usize::try_from(after_first.saturating_add(1)).unwrap_or(usize::MAX);
        Numbers { first: self.start, count, is_open: true }
    }
}

impl<T: Integer> Numbers<T> {
    /// The values of a range. It is taken, because the serial chain would have advanced it.
    #[inline]
    #[track_caller]
    pub fn of(range: impl Counts<Item = T>) -> Self {
        range.numbers()
    }

    /// Those at these positions.
    #[inline]
    pub fn part(self, positions: Range<usize>) -> Self {
        let first = self.first.widen().wrapping_add(positions.start as i128);
        Self { first: T::from_values([first; 3]), count: positions.len(), is_open: false }
    }

    /// Panics as `a..` does, if the chain has asked it for more values than its type has.
    #[inline]
    #[track_caller]
    pub fn were_asked_for(self, demand: usize) {
        assert!(!self.is_open || demand <= self.count, "attempt to add with overflow");
    }
}

#[diagnostic::do_not_recommend]
impl<T: Integer> Ranges for Numbers<T> {
    type Index = T;
    #[inline]
    fn space(self) -> Space {
        Space::new([Axis { start: self.first.widen(), step: 1, count: self.count as u64 }])
    }
}
