//! Where a chain collects its items. It is never filled or uploaded first.

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, transmute_copy};
use std::ops::{Index, IndexMut};

use super::GpuVec;
use crate::args::{Arg, Args, Array, Home};
use crate::capture::{CaptureMut, Whole};
use crate::cpu::{ArrayView, Flat, Generated, Length};
use crate::link::types::GpuType;
use crate::memory::{HostSpan, UnwrittenVec};
use crate::model::Element;

/// A filter's result gives its spare room back if it takes less than one part in this many.
const SPARSEST: usize = 4;

/// Room for `T`s, which become a `C`.
pub struct Output<T, C> {
    room: UnwrittenVec<T>,
    len: usize,
    is_filtered: bool,
    collection: PhantomData<fn() -> C>,
}

impl<T: GpuType, C: FromIterator<T>> Output<T, C> {
    /// Room for `len` items, in the memory of `storage` if that is large enough.
    ///
    /// # Safety
    /// One loop captures it, and does nothing with it but assign elements, each at most once. Unless it
    /// `is_filtered`, that loop assigns them all.
    pub unsafe fn new(storage: Vec<T>, len: usize, is_filtered: bool) -> Self {
        Self { room: UnwrittenVec::new(storage, len), len, is_filtered, collection: PhantomData }
    }

    /// The collection of the first `len` items.
    ///
    /// # Safety
    /// The loop has assigned each of them.
    #[track_caller]
    pub unsafe fn finish(self, len: usize) -> C {
        // SAFETY: the caller's promise.
        let mut items = GpuVec { copies: unsafe { self.room.finish(len) } };
        if !is_gpu_vec::<T, C>() {
            let mut items = items.into_vec();
            if self.is_filtered {
                items.shrink_to_fit();
            }
            // A `Vec` takes over the memory.
            return items.into_iter().collect();
        } else if len < self.len / SPARSEST {
            items = items.clone();
        }
        // SAFETY: the two types are the same.
        unsafe { transmute_copy(&ManuallyDrop::new(items)) }
    }
}

fn is_gpu_vec<T, C>() -> bool {
    typeid::of::<C>() == typeid::of::<GpuVec<T>>()
}

impl<T: GpuType, C> CaptureMut for Output<T, C> {
    type Item = T;
    type Indexing = Flat;

    fn host_mut(&mut self) -> *mut [T] {
        let room = self.room.on_host();
        if cfg!(feature = "race-check") {
            // SAFETY: this is the room. The checker compares the bytes before a store with those after it.
            unsafe { room.cast::<T>().write_bytes(0, self.len) };
        }
        room
    }

    #[inline]
    fn view_mut<L: Length>(&mut self, body: Generated) -> ArrayView<'_, T, L> {
        // SAFETY: the room is borrowed, and the body only assigns to it.
        unsafe { ArrayView::from_raw(self.host_mut(), body) }
    }

    fn push_written<'a>(&'a mut self, args: &mut Args<'a>) {
        let (element, len) = (Element::of::<T>(), self.len);
        // Only what a filter has kept is to come home, and how much that is shows only at the end.
        let home = if self.is_filtered || is_gpu_vec::<T, C>() {
            Home::Mirror(self.room.on_device())
        } else {
            // SAFETY: the room is borrowed, and an unwritten array is never packed.
            Home::Host(unsafe { HostSpan::from_raw(element, self.room.on_host().cast(), len, true) })
        };
        args.push(Arg::Array(Array { element, len, home, unwritten: true }));
    }
}

impl<T, C> Index<Whole> for Output<T, C> {
    type Output = Self;
    #[inline(always)]
    fn index(&self, _: Whole) -> &Self {
        self
    }
}

impl<T, C> IndexMut<Whole> for Output<T, C> {
    #[inline(always)]
    fn index_mut(&mut self, _: Whole) -> &mut Self {
        self
    }
}
