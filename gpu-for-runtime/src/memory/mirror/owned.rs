//! The storage of a `GpuVec`.

use std::ops::Range;
use std::slice::{self, SliceIndex};
use std::{mem, ptr};

use super::Mirror;
use crate::base::error::Result;
use crate::link::types::{GpuType, encode};
use crate::memory::MirrorBorrow;
use crate::memory::subscript::range_of;

/// A mirror that owns its host's copy.
pub(crate) struct MirroredVec<T> {
    pub(super) mirror: Mirror,
    /// Has the host's copy as spare capacity, because that may be uninitialised. Only the mirror reaches it.
    pub(super) storage: Vec<T>,
}

impl<T: GpuType> MirroredVec<T> {
    pub fn new(mut storage: Vec<T>) -> Self {
        let len = storage.len();
        // SAFETY: the elements are `Copy` and stay where they are.
        unsafe {
            storage.set_len(0);
            Self { mirror: Mirror::new(storage.as_mut_ptr(), len), storage }
        }
    }

    /// Every element is `value`, and is stored on a side only when it is needed there.
    pub fn filled(len: usize, value: T) -> Self {
        let mut storage = Vec::with_capacity(len);
        // SAFETY: the storage has room, and nothing reads a blank element on the host.
        let mut mirror = unsafe { Mirror::new(storage.as_mut_ptr(), len) };
        mirror.host_is_current = false.into();
        let state = mirror.state_mut();
        state.blank.insert(0..len);
        state.fill = vec![0; T::LAYOUT.size];
        encode(&value, &mut state.fill);
        Self { mirror, storage }
    }

    /// An array whose only current copy is in another library's device memory.
    ///
    /// # Safety
    /// That memory holds `len` values, and nothing else will use it.
    #[cfg(feature = "cudarc")]
    pub unsafe fn adopt(
        gpu: &'static crate::memory::Gpu,
        memory: std::sync::Arc<dyn super::DeviceMemory>,
        len: usize,
    ) -> Self {
        let mut storage = Vec::with_capacity(len);
        // SAFETY: the storage has room and is read only after a download. The caller vouches for the values.
        unsafe {
            let mut mirror = Mirror::new(storage.as_mut_ptr(), len);
            mirror.state_mut().replicas.push(super::Replica { gpu, memory, current: Default::default() });
            mirror.for_writing().accept(gpu, 0..len);
            Self { mirror, storage }
        }
    }

    #[inline]
    #[track_caller]
    pub fn read(&self, index: usize) -> T {
        // SAFETY: the mirror was made for `T`.
        unsafe { self.mirror.read(index) }
    }

    /// One element in the host's copy, of which only that is brought up to date.
    #[track_caller]
    pub fn element(&self, index: usize) -> &T {
        self.mirror.check(index);
        &self.part(index..index + 1)[0]
    }

    /// Some elements, which are all that moves.
    #[track_caller]
    pub fn read_range(&self, range: Range<usize>) -> &[T] {
        self.mirror.check_range(&range);
        self.mirror.sync_range(range.clone());
        self.part(range)
    }

    #[track_caller]
    pub fn write_range(&mut self, range: Range<usize>, values: &[T]) {
        self.mirror.check_range(&range);
        assert!(
            range.len() == values.len(),
            "the range has {} elements, but there are {} values",
            range.len(),
            values.len()
        );
        self.mirror.state_mut().host_has_only(range.clone());
        // SAFETY: the range is in bounds, and `self` is borrowed mutably.
        unsafe {
            self.mirror
                .host
                .cast::<T>()
                .add(range.start)
                .copy_from_nonoverlapping(values.as_ptr(), values.len())
        }
    }

    #[inline]
    #[track_caller]
    pub fn write(&mut self, index: usize, value: T) {
        // SAFETY: the mirror was made for `T`.
        unsafe { self.mirror.write(index, value) }
    }
}

impl<T> MirroredVec<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.mirror.len
    }

    #[inline]
    pub fn for_reading(&self) -> MirrorBorrow<'_> {
        self.mirror.for_reading()
    }

    #[inline]
    pub fn for_writing(&mut self) -> MirrorBorrow<'_> {
        self.mirror.for_writing()
    }

    #[inline]
    #[track_caller]
    pub fn as_slice(&self) -> &[T] {
        self.mirror.sync_host();
        // SAFETY: the copy is current, and stays so while `self` is borrowed.
        unsafe { slice::from_raw_parts(self.mirror.host.cast(), self.len()) }
    }

    #[inline]
    #[track_caller]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.mirror.sync_host_mut();
        // SAFETY: the copy is current, and `self` is borrowed mutably.
        unsafe { slice::from_raw_parts_mut(self.mirror.host.cast(), self.len()) }
    }

    /// Some elements of the host's copy, as [`Mirror::sync_part`] readies them.
    #[inline]
    #[track_caller]
    fn part(&self, range: Range<usize>) -> &[T] {
        self.mirror.check_range(&range);
        self.mirror.sync_part(range.clone());
        // SAFETY: they are in bounds and current, and stay so while `self` is borrowed.
        unsafe { slice::from_raw_parts(self.mirror.host.cast::<T>().add(range.start), range.len()) }
    }

    /// A range moves only itself, and any other index moves the array.
    #[inline]
    #[track_caller]
    pub fn index<I: SliceIndex<[T]>>(&self, index: I) -> &I::Output {
        let Some(range) = range_of(&index, self.len()) else { return &self.as_slice()[index] };
        // SAFETY: the output of a range is `[T]`.
        unsafe { mem::transmute_copy(&self.part(range)) }
    }

    #[inline]
    #[track_caller]
    pub fn index_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> &mut I::Output {
        let Some(range) = range_of(&index, self.len()) else { return &mut self.as_mut_slice()[index] };
        self.mirror.lend(range.clone(), true);
        let part = ptr::slice_from_raw_parts_mut(
            self.mirror.host.cast::<T>().wrapping_add(range.start),
            range.len(),
        );
        // SAFETY: the part is in bounds and current, `self` is borrowed mutably, and the output of a range is `[T]`.
        unsafe { mem::transmute_copy(&part) }
    }

    #[track_caller]
    pub fn into_vec(mut self) -> Vec<T> {
        self.mirror.sync_host();
        // SAFETY: a current copy is initialised.
        unsafe { self.storage.set_len(self.mirror.len) };
        self.storage
    }

    /// What only a device has is copied there, if it has room.
    pub fn try_clone(&self) -> Result<Self> {
        let mut storage = Vec::<T>::with_capacity(self.len());
        // SAFETY: the storage has room, and elements are `Copy`, as every constructor demands.
        let mirror = unsafe { self.mirror.duplicate(storage.as_mut_ptr().cast()) }?;
        Ok(Self { mirror, storage })
    }
}
