//! What a guard has once a loop has run on a GPU. None of it is inlined into the user's function.

use std::any::TypeId;
use std::ptr;

use super::Ownership;
use crate::link::types::GpuType;
use crate::memory::Mirror;
use crate::model::StrideShape;

/// After this many single elements the host is sweeping the array, and gets plain access to it.
const MOST_ELEMENTS: u32 = 256;

#[derive(Debug)]
pub(crate) struct Held {
    pub mirror: Mirror,
    item: TypeId,
    /// The axes of the array, if it has any.
    pub grid: Option<StrideShape>,
    /// `None` under a shared borrow, when the host's copy is current.
    pub exclusive: Option<Ownership>,
    /// How many single elements the host has used since the last loop that wrote.
    pub elements_used: u32,
}

impl Held {
    /// # Safety
    /// As for [`Mirror::new`].
    #[inline(never)]
    pub unsafe fn boxed<T: GpuType>(elements: *mut [T]) -> Box<Self> {
        // SAFETY: the caller vouches for the pointer.
        let mirror = unsafe { Mirror::new(elements.cast::<T>(), elements.len()) };
        Box::new(Self { mirror, item: TypeId::of::<T>(), grid: None, exclusive: None, elements_used: 0 })
    }

    /// Follows a new borrow of the array, which may have `moved`. For another array it starts afresh.
    ///
    /// # Safety
    /// As for [`Mirror::new`].
    #[inline(never)]
    pub unsafe fn point_at<T: GpuType>(&mut self, elements: *mut [T], moved: bool) {
        let in_place = moved || self.mirror.host() == elements.cast();
        if in_place && self.mirror.len() == elements.len() && self.item == TypeId::of::<T>() {
            // SAFETY: the type and length are the old ones, and the caller vouches for the pointer.
            unsafe { self.mirror.set_host(elements.cast::<T>()) };
        } else {
            assert!(self.exclusive.is_none(), "gpu-for: a managed array changed while it was on the device");
            // SAFETY: the caller vouches for the pointer.
            *self = *unsafe { Self::boxed(elements) };
        }
    }

    /// Like [`Self::point_at`], for a shared borrow.
    ///
    /// # Safety
    /// The borrow must last for as long as the mirror is used.
    #[inline(never)]
    pub unsafe fn share<T: GpuType>(&mut self, elements: &[T], moved: bool) {
        assert!(self.exclusive.is_none(), "a stale array cannot be shared");
        // SAFETY: the host's copy is current, so the mirror only reads it.
        unsafe { self.point_at(ptr::from_ref(elements).cast_mut(), moved) };
    }

    #[inline(never)]
    pub fn end_exclusive(&mut self) {
        if self.exclusive.take().is_some() {
            self.mirror.sync_host();
        }
    }

    /// The host's copy, which may be stale.
    #[inline]
    pub fn elements<T: GpuType>(&self) -> *mut [T] {
        assert!(self.item == TypeId::of::<T>(), "a guard holds one array");
        ptr::slice_from_raw_parts_mut(self.mirror.host().cast(), self.mirror.len())
    }

    /// Whether the user's `array[index]` is that element of the mirror.
    fn has_at(&self, index: usize) -> bool {
        index < self.mirror.len() && self.grid.is_none_or(|grid| grid.is_flat())
    }

    /// Counts the host's use of an element, and says whether that should go through the mirror.
    #[inline(never)]
    pub fn claims(&mut self, index: usize) -> bool {
        self.elements_used = self.elements_used.saturating_add(1);
        self.exclusive.is_some() && self.has_at(index) && self.elements_used <= MOST_ELEMENTS
    }

    /// Notes that the host is about to change one element of its current copy, or any number.
    #[inline(never)]
    pub fn host_changes(&mut self, index: Option<usize>) {
        assert!(self.exclusive.is_none(), "the host's copy is current");
        match index.filter(|&index| self.has_at(index)) {
            Some(index) => self.mirror.host_changed(index),
            None => self.mirror.sync_host_mut(),
        }
    }

    #[inline(never)]
    pub fn read<T: GpuType>(&self, index: usize) -> T {
        self.elements::<T>();
        // SAFETY: `elements` has checked the type.
        unsafe { self.mirror.read(index) }
    }

    /// Some value of the right type, for nothing.
    #[inline(never)]
    pub fn read_stale<T: GpuType>(&mut self, index: usize) -> T {
        // SAFETY: stale values are valid ones, and the mirror writes to the host only within its methods.
        unsafe { (*self.elements::<T>())[index] }
    }

    #[inline(never)]
    pub fn write<T: GpuType>(&mut self, index: usize, value: T) {
        assert!(self.exclusive.is_some(), "only an exclusive guard writes");
        self.elements::<T>();
        // SAFETY: `elements` has checked the type, and the borrow is exclusive.
        unsafe { self.mirror.write(index, value) }
    }

    /// Brings the array home if anyone can see it.
    #[inline(never)]
    pub fn leave(self: Box<Self>) {
        if self.exclusive == Some(Ownership::Borrowed)
            && let Err(error) = self.mirror.try_sync_host()
        {
            // A second panic would abort the process.
            if std::thread::panicking() {
                crate::base::error::warn(format_args!("an array could not be brought home: {error}"));
            } else {
                error.raise();
            }
        }
    }

    #[inline(never)]
    pub fn discard(self: Box<Self>) {}
}
