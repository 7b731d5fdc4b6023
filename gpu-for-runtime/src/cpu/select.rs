//! What a written array can be indexed by.

use std::ops::{self, Bound, IndexMut, RangeBounds};
use std::ptr::{self, NonNull};
use std::slice;

use super::Length;
use crate::link::UserType;
use crate::link::types::GpuType;

/// An index or a range, into an array of `T`s whose length is `L`.
#[diagnostic::on_unimplemented(
    message = "slice indices are of type `usize` or ranges of `usize`, not `{Self}`"
)]
pub trait Select<T, L> {
    /// An element or a slice.
    type Output: ?Sized;

    /// Points to the selection, or panics as a slice of `len` elements would.
    ///
    /// # Safety
    /// If the selection is within `len`, it is within the allocation of `base`. For an index of the user's, all
    /// `len` elements are there and can be borrowed, mutably if `writes`.
    #[track_caller]
    unsafe fn select(self, base: *mut T, len: usize, writes: bool) -> *mut Self::Output;
}

/// An index that gives one value.
#[diagnostic::on_unimplemented(
    message = "slice indices are of type `usize`, not `{Self}`",
    label = "convert the index with `as usize`"
)]
pub trait SelectOne<T, L>: Select<T, L, Output = Self::Element> {
    /// That value.
    type Element: GpuType;

    /// The number of the element, unless code of the user's finds it.
    fn number(&self) -> Option<usize>;
}

#[diagnostic::do_not_recommend]
impl<T, L> Select<T, L> for usize {
    type Output = T;

    #[inline(always)]
    unsafe fn select(self, base: *mut T, len: usize, _: bool) -> *mut T {
        if self >= len {
            out_of_bounds(self, len);
        }
        // SAFETY: the caller's promise.
        unsafe { base.add(self) }
    }
}

#[diagnostic::do_not_recommend]
impl<T: GpuType, L> SelectOne<T, L> for usize {
    type Element = T;

    #[inline(always)]
    fn number(&self) -> Option<usize> {
        Some(*self)
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn out_of_bounds(index: usize, len: usize) -> ! {
    super::audit::out_of_bounds(index, len);
    panic!("index out of bounds: the len is {len} but the index is {index}")
}

#[diagnostic::do_not_recommend]
impl<T, L: Length<Array<T>: IndexMut<I>>, I: UserType> Select<T, L> for I {
    type Output = <L::Array<T> as ops::Index<I>>::Output;

    #[inline(always)]
    unsafe fn select(self, base: *mut T, len: usize, writes: bool) -> *mut Self::Output {
        // SAFETY: the caller's promise.
        unsafe { through_impl(L::array(base, len), self, writes) }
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

/// # Safety
/// The value can be borrowed, mutably if `writes`.
#[inline(always)]
#[track_caller]
unsafe fn through_impl<W: IndexMut<I> + ?Sized, I>(whole: *mut W, index: I, writes: bool) -> *mut W::Output {
    // SAFETY: the caller's promise.
    unsafe { if writes { &raw mut (&mut *whole)[index] } else { (&raw const (&*whole)[index]).cast_mut() } }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, L> Select<T, L> for $range {
            type Output = [T];

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn select(self, base: *mut T, len: usize, _: bool) -> *mut [T] {
                let start = match RangeBounds::<usize>::start_bound(&self) {
                    Bound::Included(&start) => start,
                    Bound::Excluded(&before) => before.wrapping_add(1),
                    Bound::Unbounded => 0,
                };
                // Slicing as many units gives std's own checks and messages, and borrows nothing.
                // SAFETY: a slice of units needs no memory, and the rest is the caller's promise.
                unsafe {
                    let count = slice::from_raw_parts(NonNull::<()>::dangling().as_ptr(), len)[self].len();
                    ptr::slice_from_raw_parts_mut(base.add(start), count)
                }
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
    unsafe fn select(self, base: *mut T, len: usize, writes: bool) -> *mut [T] {
        // SAFETY: both steps are checked, and the rest is the caller's promise.
        unsafe {
            let tail = Select::<T, L>::select(self.0.., base, len, writes);
            Select::<T, L>::select(..self.1, tail.cast(), tail.len(), writes)
        }
    }
}
