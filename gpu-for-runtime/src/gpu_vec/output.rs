//! Where a chain collects its items. It is never filled or uploaded first.

use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop, transmute_copy};
use std::ops::{Index, IndexMut, Range};

use super::GpuVec;
use crate::args::{Arg, Args, Array, Home};
use crate::capture::{CaptureMut, Whole};
use crate::cpu::{ArrayView, Flat, Generated, Length};
use crate::dispatch::Device;
use crate::link::captures::{ByBuffer, ByValue};
use crate::link::types::GpuType;
use crate::memory::{HostSpan, UnwrittenVec};
use crate::model::Element;

/// A filter may keep few items of very many, so one loop gets no more room than this, nor more than one part in
/// so many of the device's memory.
const MOST_ROOM: u64 = 4 << 30;
const PARTS_OF_DEVICE: usize = 4;

/// A filter's result gives its spare room back if it takes less than one part in this many.
const SPARSEST: usize = 4;

/// `T`s, from which a `C` will be made. Loops add them, each between an `open` and a `close`.
pub struct Output<T, C> {
    /// Those of the loops before the last. Until there is one, its memory is the next room.
    earlier: Vec<T>,
    latest: Option<GpuVec<T>>,
    room: Option<UnwrittenVec<T>>,
    room_len: usize,
    is_filtered: bool,
    collection: PhantomData<fn() -> C>,
}

/// The positions `0..len`, in pieces of at most `longest`.
pub fn pieces(len: usize, longest: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(longest).map(move |start| start..start + longest.min(len - start))
}

/// Empties the target of `collect_into_vec`, and takes its memory if that suits `T`s.
pub fn storage<T, Item>(target: &mut Vec<Item>) -> Vec<T> {
    target.clear();
    mem::take(target).into_iter().map(|_| unreachable!()).collect()
}

impl<T: GpuType, C> Output<T, C> {
    /// No items yet. It uses the memory of `storage`, if that is large enough.
    pub fn new(mut storage: Vec<T>, is_filtered: bool) -> Self {
        storage.clear();
        Self { earlier: storage, latest: None, room: None, room_len: 0, is_filtered, collection: PhantomData }
    }

    /// The most positions that one loop of a filter should take.
    pub fn longest_piece(&self) -> usize {
        let of_device = Device::current().memory_limit().map_or(u64::MAX, |it| (it / PARTS_OF_DEVICE) as u64);
        (of_device.min(MOST_ROOM) / T::LAYOUT.size.max(size_of::<T>()).max(1) as u64).max(1) as usize
    }

    /// Makes room for `len` more items.
    ///
    /// # Safety
    /// One loop then captures the output, and does nothing with it but assign elements, each at most once. Unless
    /// it is filtered, that loop assigns them all.
    #[track_caller]
    pub unsafe fn open(&mut self, len: usize) {
        let storage = match self.latest.take() {
            Some(items) => {
                self.earlier.extend_from_slice(&items);
                items.into_vec()
            }
            None => mem::take(&mut self.earlier),
        };
        (self.room, self.room_len) = (Some(UnwrittenVec::new(storage, len)), len);
    }

    /// Keeps the first `len` items of the room.
    ///
    /// # Safety
    /// The loop has assigned each of them.
    pub unsafe fn close(&mut self, len: usize) {
        // SAFETY: the caller's promise.
        self.latest = self.room.take().map(|room| GpuVec { copies: unsafe { room.finish(len) } });
    }

    /// The collection. `restore` turns each position that stands for a reference into that, and changes nothing else.
    #[track_caller]
    pub fn collected<I>(self, restore: impl FnMut(T) -> I) -> C
    where
        C: FromIterator<I>,
    {
        // A `Vec` of the same type takes over the memory.
        self.finish(|items| items.into_iter().map(restore).collect())
    }

    /// The same for one half of an `unzip`.
    #[track_caller]
    pub fn unzipped<I, How>(self, restore: impl FnMut(T) -> I) -> C
    where
        C: Half<I, How>,
    {
        self.finish(|items| C::of(items.into_iter().map(restore)))
    }

    #[track_caller]
    fn finish(mut self, on_host: impl FnOnce(Vec<T>) -> C) -> C {
        let mut items = match self.latest {
            Some(items) if self.earlier.is_empty() => items,
            latest => {
                self.earlier.extend(latest.iter().flatten());
                self.earlier.into()
            }
        };
        if !is_gpu_vec::<T, C>() {
            let mut items = items.into_vec();
            if self.is_filtered {
                items.shrink_to_fit();
            }
            return on_host(items);
        } else if items.len() < self.room_len / SPARSEST {
            items = items.clone();
        }
        // SAFETY: the two types are the same.
        unsafe { transmute_copy(&ManuallyDrop::new(items)) }
    }

    fn room(&mut self) -> &mut UnwrittenVec<T> {
        self.room.as_mut().expect("the output is open")
    }
}

/// What `unzip` can make of `I`s. `How` only keeps the impls apart.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be extended with items of type `{I}`")]
pub trait Half<I, How> {
    /// The collection of these.
    fn of(items: impl Iterator<Item = I>) -> Self;
}

#[diagnostic::do_not_recommend]
impl<I, C: Default + Extend<I>> Half<I, ByValue> for C {
    fn of(items: impl Iterator<Item = I>) -> Self {
        let mut collection = Self::default();
        collection.extend(items);
        collection
    }
}

#[diagnostic::do_not_recommend]
impl<T: GpuType> Half<T, ByBuffer> for GpuVec<T> {
    fn of(items: impl Iterator<Item = T>) -> Self {
        items.collect()
    }
}

fn is_gpu_vec<T, C>() -> bool {
    typeid::of::<C>() == typeid::of::<GpuVec<T>>()
}

impl<T: GpuType, C> CaptureMut for Output<T, C> {
    type Item = T;
    type Indexing = Flat;

    fn host_mut(&mut self) -> *mut [T] {
        let room = self.room().on_host();
        if cfg!(feature = "race-check") {
            // SAFETY: this is the room. The checker compares the bytes before a store with those after it.
            unsafe { room.cast::<T>().write_bytes(0, room.len()) };
        }
        room
    }

    #[inline]
    fn view_mut<L: Length>(&mut self, body: Generated) -> ArrayView<'_, T, L> {
        // SAFETY: the room is borrowed, and the body only assigns to it.
        unsafe { ArrayView::from_raw(self.host_mut(), body) }
    }

    fn push_written<'a>(&'a mut self, args: &mut Args<'a>) {
        let (element, len) = (Element::of::<T>(), self.room_len);
        // Only what a filter has kept is to come home, and how much that is shows only at the end.
        let home = if self.is_filtered || is_gpu_vec::<T, C>() {
            Home::Mirror(self.room().on_device())
        } else {
            // SAFETY: the room is borrowed, and an unwritten array is never packed.
            Home::Host(unsafe { HostSpan::from_raw(element, self.room().on_host().cast(), len, true) })
        };
        args.push(Arg::Array(Array { element, len, home, unwritten: true, is_nested: false }));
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
