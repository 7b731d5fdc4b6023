//! The view of an array that the loop writes.

use std::marker::PhantomData;
use std::ops::{self, Bound, Index, IndexMut, RangeBounds};
use std::ptr::{self, NonNull};
use std::slice;

use super::place::Place;
use super::view::{Target, Targets, Views};
use crate::types::GpuType;

/// An array that the loop writes. It never makes a reference to more than the body names, because
/// other threads are using the rest.
pub struct ArrayView<'a, T> {
    target: Target,
    len: usize,
    trusting: bool,
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T: GpuType> ArrayView<'a, T> {
    /// # Safety
    /// Every element that will be indexed is borrowed exclusively for `'a`.
    #[inline]
    pub(crate) unsafe fn new(array: *mut [T]) -> Self {
        Self {
            len: array.len(),
            target: Target::exclusive(array.cast()),
            trusting: false,
            borrow: PhantomData,
        }
    }

    /// A slice of the same length, for `len` and `is_empty`, which borrows no element.
    #[inline(always)]
    pub fn shape(&self) -> &[()] {
        // SAFETY: a slice of units needs no memory.
        unsafe { slice::from_raw_parts(NonNull::dangling().as_ptr(), self.len) }
    }

    /// An element, to read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn at(&self, index: usize) -> Place<T> {
        self.element(index, false)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn element(&self, index: usize, writes: bool) -> Place<T> {
        if self.trusting {
            // SAFETY: the promise of `trust_indices`.
            unsafe { std::hint::assert_unchecked(index < self.len) }
        }
        // SAFETY: the index is checked, and the target says how the element is shared.
        unsafe {
            let element: *mut T = index.select(self.target.base.cast(), self.len);
            self.target.audit(element.cast(), size_of::<T>(), writes);
            Place::new(element, self.target.sharing)
        }
    }

    /// An element, to write.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn at_mut(&mut self, index: usize) -> Place<T> {
        self.element(index, true)
    }

    /// An element, for code that never runs.
    pub fn any_element(&self) -> Place<T> {
        crate::link::never()
    }

    /// Exchanges two elements.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn swap(&mut self, a: usize, b: usize) {
        let (a, b) = (self.at_mut(a), self.at_mut(b));
        let (from_a, from_b) = (a.load(), b.load());
        a.store(from_b);
        b.store(from_a);
    }

    /// Borrows every element.
    #[inline(always)]
    pub fn whole(&self) -> &[T] {
        &self[..]
    }

    /// Borrows every element mutably.
    #[inline(always)]
    pub fn whole_mut(&mut self) -> &mut [T] {
        &mut self[..]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn borrow<S: Select<T>>(&self, selection: S) -> *mut S::Output {
        assert!(!self.target.sharing.contended, "gpu-for bug: a loop's summary omits a borrow");
        // SAFETY: the target holds every element that the plan says is touched.
        unsafe { selection.select(self.target.base.cast(), self.len) }
    }
}

impl<T: GpuType, S: Select<T>> Index<S> for ArrayView<'_, T> {
    type Output = S::Output;

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn index(&self, selection: S) -> &S::Output {
        // SAFETY: the array is not contended, so no other thread writes what this iteration borrows.
        let part = unsafe { &*self.borrow(selection) };
        self.target.audit(ptr::from_ref(part).cast(), size_of_val(part), false);
        part
    }
}

impl<T: GpuType, S: Select<T>> IndexMut<S> for ArrayView<'_, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn index_mut(&mut self, selection: S) -> &mut S::Output {
        let selected = self.borrow(selection);
        // SAFETY: the array is not contended, so no other thread touches what this iteration may write.
        let part = unsafe {
            #[cfg(feature = "race-check")]
            super::race::lend(&self.target.sharing, selected);
            &mut *selected
        };
        self.target.audit(ptr::from_ref(part).cast(), size_of_val(part), true);
        part
    }
}

impl<T> Targets for ArrayView<'_, T> {
    fn list(&self, targets: &mut Vec<Target>) {
        targets.push(self.target);
    }
}

impl<T: GpuType> Views for ArrayView<'_, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enter<const LEAN: bool>(&self, targets: &mut slice::Iter<'_, Target>) -> Self {
        Self {
            target: self.target.enter::<LEAN>(targets),
            len: self.len,
            trusting: false,
            borrow: PhantomData,
        }
    }

    #[inline(always)]
    unsafe fn trust_indices(&mut self) {
        self.trusting = true;
    }
}

/// An index or a range.
#[diagnostic::on_unimplemented(
    message = "slice indices are of type `usize` or ranges of `usize`, not `{Self}`"
)]
pub trait Select<T> {
    /// An element or a slice.
    type Output: ?Sized;

    /// Points to the selection, or panics as a slice of `len` elements would.
    ///
    /// # Safety
    /// If the selection is within `len`, it is within the allocation of `base`.
    #[track_caller]
    unsafe fn select(self, base: *mut T, len: usize) -> *mut Self::Output;
}

impl<T> Select<T> for usize {
    type Output = T;

    #[inline(always)]
    unsafe fn select(self, base: *mut T, len: usize) -> *mut T {
        if self >= len {
            out_of_bounds(self, len);
        }
        // SAFETY: the caller's promise.
        unsafe { base.add(self) }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn out_of_bounds(index: usize, len: usize) -> ! {
    super::audit::out_of_bounds(index, len);
    panic!("index out of bounds: the len is {len} but the index is {index}")
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl<T> Select<T> for $range {
            type Output = [T];

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn select(self, base: *mut T, len: usize) -> *mut [T] {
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
