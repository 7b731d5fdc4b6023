//! Whether a written array is a slice or a fixed-size array, which may have methods and indices of its own.

use std::ops::{Bound, Deref, RangeBounds};
use std::ptr;
use std::slice::SliceIndex;

/// The length of a written array, as its type gives it.
pub trait Length: 'static {
    /// The array.
    type Array<T>: ?Sized;
    /// What a `len` is called on, so that rustc picks the method that it would for the array.
    type Measured<T>: ?Sized;
    /// The number of elements, if the type fixes it.
    const FIXED: Option<usize>;

    /// Points to `len` elements.
    fn array<T>(base: *mut T, len: usize) -> *mut Self::Array<T>;
    /// The same, if a method of the user's can be called on them.
    fn measured<T>(base: *mut T, len: usize) -> *const Self::Measured<T>;
}

/// That of a slice.
#[derive(Debug)]
pub struct AnyLength;

impl Length for AnyLength {
    type Array<T> = [T];
    type Measured<T> = [()];
    const FIXED: Option<usize> = None;

    #[inline(always)]
    fn array<T>(base: *mut T, len: usize) -> *mut [T] {
        ptr::slice_from_raw_parts_mut(base, len)
    }

    #[inline(always)]
    fn measured<T>(_: *mut T, len: usize) -> *const [()] {
        units(len)
    }
}

/// A slice of this length that takes no memory.
#[inline(always)]
pub fn units(len: usize) -> &'static [()] {
    &[(); usize::MAX][..len]
}

/// The start and the length of a range of `len` elements. Slicing as many units gives std's own checks and
/// messages, and borrows nothing.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(crate) fn checked_range(
    len: usize,
    range: impl RangeBounds<usize> + SliceIndex<[()], Output = [()]>,
) -> (usize, usize) {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.wrapping_add(1),
        Bound::Unbounded => 0,
    };
    (start, units(len)[range].len())
}

/// That of a `[T; N]`.
#[derive(Debug)]
pub struct FixedLength<const N: usize>;

impl<const N: usize> Length for FixedLength<N> {
    type Array<T> = [T; N];
    type Measured<T> = [T; N];
    const FIXED: Option<usize> = Some(N);

    #[inline(always)]
    fn array<T>(base: *mut T, len: usize) -> *mut [T; N] {
        assert!(len == N, "gpu-for: the `Deref` and the `DerefMut` of a written array disagree");
        base.cast()
    }

    #[inline(always)]
    fn measured<T>(base: *mut T, len: usize) -> *const [T; N] {
        Self::array(base, len)
    }
}

/// A place that a loop writes, whose `length` is that of the array behind its references.
#[derive(Debug)]
pub struct Container<'a, C: ?Sized>(pub &'a C);

macro_rules! levels {
    ($($level:ident[$($generics:tt)*] for $probe:ty => $length:ident $(<$len:ident>)?;)*) => {
        /// Autoref specialisation: rustc takes the first of these whose bounds it can prove.
        #[allow(missing_docs)]
        pub mod length_levels {
            use super::*;
            $(
                pub trait $level $(<const $len: usize>)? {
                    #[inline(always)]
                    fn length(&self) -> $length $(<$len>)? {
                        $length
                    }
                }

                impl<$($generics)* $(, const $len: usize)?> $level $(<$len>)? for $probe {}
            )*
        }
    };
}

levels! {
    IsArray[T] for &&&Container<'_, [T; N]> => FixedLength<N>;
    PointsToArray[T, C: Deref<Target = [T; N]>] for &&Container<'_, C> => FixedLength<N>;
    PointsToPointer[T, C: Deref<Target: Deref<Target = [T; N]>>] for &Container<'_, C> => FixedLength<N>;
    IsSlice[C: ?Sized] for Container<'_, C> => AnyLength;
}
