//! Reading, writing and accumulating one element, or a part of one.

use std::mem::{MaybeUninit, transmute_copy};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::sync::{Mutex, PoisonError};

use super::arithmetic;
#[cfg(feature = "race-check")]
use super::race::{self, Use};
use super::view::Sharing;
use crate::link::types::GpuType;
use crate::model::summary::Accumulation;

/// An element of a written array, or a part of one. An expansion uses it at once and never keeps it.
#[derive(Clone, Copy)]
pub struct Place<T> {
    pointer: *mut T,
    sharing: Sharing,
}

/// A field of a packed struct can be anywhere.
#[repr(C, packed)]
struct Unaligned<T>(T);

impl<T: GpuType> Place<T> {
    /// # Safety
    /// The pointer is valid, and `sharing` is true of it. If it is contended, `T` is tearable.
    #[inline(always)]
    pub(super) unsafe fn new(pointer: *mut T, sharing: Sharing) -> Self {
        Self { pointer, sharing }
    }

    /// A field or inner element.
    ///
    /// # Safety
    /// `part` must return a pointer into the value that it is given, or what a `Deref` or `Index` of that value gives.
    #[inline(always)]
    pub unsafe fn project<U: GpuType>(self, part: impl FnOnce(*mut T) -> *mut U) -> Place<U> {
        Place { pointer: part(self.pointer), sharing: self.sharing }
    }

    #[inline(always)]
    pub(super) fn pointer(self) -> *mut T {
        self.pointer
    }

    /// Whether code of the user's may be given a reference to it.
    #[inline(always)]
    pub(super) fn can_be_borrowed(self) -> bool {
        assert!(!self.sharing.contended, "gpu-for bug: a loop's summary omits a borrow");
        self.pointer.is_aligned()
    }

    /// Reads the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn load(self) -> T {
        #[cfg(feature = "race-check")]
        let _watch = race::watch(&self.sharing, self.pointer, Use::Read);
        // SAFETY: the promises of `new`.
        unsafe {
            if T::LAYOUT.tearable && self.sharing.contended {
                let mut value = MaybeUninit::uninit();
                T::copy_relaxed::<true>(self.pointer, value.as_mut_ptr());
                value.assume_init()
            } else {
                (*self.pointer.cast::<Unaligned<T>>()).0
            }
        }
    }

    /// Reads the value for an update, which a `store` will complete.
    #[cfg(feature = "race-check")]
    pub fn load_to_update(self, update: &race::Reassignment<T>) -> T {
        // SAFETY: the promises of `new`.
        unsafe { update.begin_indexed(&self.sharing, self.pointer) }
    }

    /// Assigns a value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store(self, value: T) {
        #[cfg(feature = "race-check")]
        let _watch = race::watch(&self.sharing, self.pointer, Use::Write);
        // SAFETY: the promises of `new`.
        unsafe {
            if T::LAYOUT.tearable && self.sharing.contended {
                T::copy_relaxed::<false>(&value, self.pointer);
            } else {
                (*self.pointer.cast::<Unaligned<T>>()).0 = value;
            }
        }
    }

    /// Reads the value, changes it and assigns it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn update<V>(self, value: V, operation: impl FnOnce(&mut T, V)) {
        #[cfg(feature = "race-check")]
        if !self.sharing.shadow.is_null() {
            return race::change(&self.sharing, self.pointer, |current| operation(current, value));
        }
        let mut current = self.load();
        operation(&mut current, value);
        self.store(current);
    }

    /// Accumulates `value` and loses no other thread's update. `operation` is the user's own
    /// spelling of `how`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn accumulate<V>(self, how: Accumulation, value: V, operation: impl FnOnce(&mut T, V) + Copy) {
        if const { T::LAYOUT.primitive.is_none() } || !self.sharing.reordered {
            return self.update(value, operation);
        }
        self.sharing.accumulate(
            self.pointer.addr(),
            (how, value, operation),
            #[inline(always)]
            |operand| self.apply(how, operand),
        );
    }

    /// [`arithmetic::apply`] in place, for a primitive.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(self, how: Accumulation, operand: T) -> i8 {
        if !self.sharing.contended {
            return self.apply_alone(how, operand);
        }
        let sums = const { arithmetic::is_integer::<T>() } && how.checked() == Accumulation::Add;
        macro_rules! atomically {
            ($atomic:ty) => {
                // SAFETY: `T` is a primitive of the atomic's size, aligned because it is contended,
                // and the word only ever holds values of `T`.
                unsafe {
                    let word = <$atomic>::from_ptr(self.pointer.cast());
                    if sums {
                        let mut before: T =
                            transmute_copy(&word.fetch_add(transmute_copy(&operand), Relaxed));
                        return arithmetic::apply(how, &mut before, operand);
                    }
                    let mut wrap = 0;
                    // Most attempts at a minimum or a flag change nothing, and need not own the cache line.
                    let _ = word.fetch_update(Relaxed, Relaxed, |before| {
                        let mut value: T = transmute_copy(&before);
                        wrap = arithmetic::apply(how, &mut value, operand);
                        Some(transmute_copy(&value)).filter(|&after| after != before)
                    });
                    wrap
                }
            };
        }
        match const { size_of::<T>() } {
            1 => atomically!(AtomicU8),
            2 => atomically!(AtomicU16),
            4 => atomically!(AtomicU32),
            8 => atomically!(AtomicU64),
            _ => {
                let lock = &WIDE_LOCKS[self.pointer.addr() / 16 % WIDE_LOCKS.len()];
                let _held = lock.lock().unwrap_or_else(PoisonError::into_inner);
                self.apply_alone(how, operand)
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply_alone(self, how: Accumulation, operand: T) -> i8 {
        let mut value = self.load();
        let wrap = arithmetic::apply(how, &mut value, operand);
        self.store(value);
        wrap
    }
}

/// Stable Rust has no 128-bit atomics, so accumulations of that width take one of these, by address.
static WIDE_LOCKS: [Mutex<()>; 251] = [const { Mutex::new(()) }; 251];
