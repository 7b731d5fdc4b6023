//! The view of an array that the loop writes.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::{mem, ptr, slice};

use super::length::{AnyLength, Length};
use super::place::Place;
use super::select::{Select, SelectOne};
use super::view::{Target, Targets, Views};
use crate::link::types::GpuType;

/// An array that the loop writes. It never makes a reference to more than the body names, because
/// other threads are using the rest.
pub struct ArrayView<'a, T, L> {
    target: Target,
    len: usize,
    trusting: bool,
    #[allow(clippy::type_complexity)]
    borrow: PhantomData<(&'a mut [T], fn() -> L)>,
}

impl<T: GpuType, L: Length> ArrayView<'_, T, L> {
    /// # Safety
    /// Every element that will be indexed is borrowed exclusively while the view lives.
    #[inline]
    pub(crate) unsafe fn new(array: *mut [T]) -> Self {
        Self {
            len: array.len(),
            target: Target::exclusive(array.cast()),
            trusting: false,
            borrow: PhantomData,
        }
    }

    /// Calls `len` or `is_empty`, which both closures spell. std's borrows no element. A method of the
    /// user's gets the array, and the summary has then been told that it does.
    #[inline(always)]
    pub fn measure<'v, R, OfUnits>(
        &'v self,
        on_array: impl FnOnce(&'v L::Measured<T>) -> R,
        on_units: impl FnOnce(&'v [()]) -> OfUnits,
    ) -> R {
        // Each callee has a type of result of its own.
        if typeid::of::<R>() == typeid::of::<OfUnits>() {
            // SAFETY: a slice of units needs no memory, and the two types are the same.
            return unsafe {
                mem::transmute_copy(&on_units(&*AnyLength::measured::<T>(ptr::null_mut(), self.len)))
            };
        }
        self.assert_uncontended();
        // SAFETY: no other thread writes the array.
        on_array(unsafe { &*L::measured(self.target.base.cast::<T>(), self.len) })
    }

    /// An element, to read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn at<S: SelectOne<T, L>>(&self, index: S) -> Place<S::Element> {
        self.place(index, false)
    }

    /// An element, to write.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn at_mut<S: SelectOne<T, L>>(&mut self, index: S) -> Place<S::Element> {
        self.place(index, true)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn place<S: SelectOne<T, L>>(&self, selection: S, writes: bool) -> Place<S::Element> {
        match selection.number() {
            // SAFETY: the promise of `trust_indices`.
            Some(index) if self.trusting => unsafe { std::hint::assert_unchecked(index < self.len) },
            Some(_) => {}
            None => self.assert_uncontended(),
        }
        // SAFETY: the index is checked, and the target says how the element is shared.
        unsafe {
            let is_element = selection.number().is_some();
            let element = selection.select(self.target.base.cast(), self.len, writes);
            if is_element {
                self.target.audit(element.cast(), size_of::<T>(), writes);
            }
            Place::new(element, self.target.sharing)
        }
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
    pub fn whole(&self) -> &L::Array<T> {
        // SAFETY: as in `index`.
        unsafe { &*L::array(self.borrow(.., false).cast::<T>(), self.len) }
    }

    /// Borrows every element mutably.
    #[inline(always)]
    pub fn whole_mut(&mut self) -> &mut L::Array<T> {
        // SAFETY: as in `index_mut`.
        unsafe { &mut *L::array(self.borrow(.., true).cast::<T>(), self.len) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn borrow<S: Select<T, L>>(&self, selection: S, writes: bool) -> *mut S::Output {
        self.assert_uncontended();
        // SAFETY: the target holds every element that the plan says is touched.
        unsafe {
            let part = selection.select(self.target.base.cast(), self.len, writes);
            #[cfg(feature = "race-check")]
            if writes {
                super::race::lend(&self.target.sharing, part);
            }
            self.target.audit(part.cast(), size_of_val(&*part), writes);
            part
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn assert_uncontended(&self) {
        assert!(!self.target.sharing.contended, "gpu-for bug: a loop's summary omits a borrow");
    }
}

impl<T: GpuType, L: Length, S: Select<T, L>> Index<S> for ArrayView<'_, T, L> {
    type Output = S::Output;

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn index(&self, selection: S) -> &S::Output {
        // SAFETY: the array is not contended, so no other thread writes what this iteration borrows.
        unsafe { &*self.borrow(selection, false) }
    }
}

impl<T: GpuType, L: Length, S: Select<T, L>> IndexMut<S> for ArrayView<'_, T, L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn index_mut(&mut self, selection: S) -> &mut S::Output {
        // SAFETY: the array is not contended, so no other thread touches what this iteration may write.
        unsafe { &mut *self.borrow(selection, true) }
    }
}

impl<T, L> Targets for ArrayView<'_, T, L> {
    fn list(&self, targets: &mut Vec<Target>) {
        targets.push(self.target);
    }
}

impl<T: GpuType, L> Views for ArrayView<'_, T, L> {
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
