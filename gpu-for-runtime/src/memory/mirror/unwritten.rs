//! Room for the elements that a loop is about to make.

use std::ptr;

use super::{Mirror, MirrorBorrow, MirroredVec};
use crate::link::types::GpuType;

/// A [`MirroredVec`] that has no values yet, on either side. A launch must treat it as
/// [unwritten](crate::args::Array::unwritten).
pub(crate) struct UnwrittenVec<T>(MirroredVec<T>);

impl<T: GpuType> UnwrittenVec<T> {
    /// Room for `len` elements, in the memory of `storage` if that is large enough.
    pub fn new(mut storage: Vec<T>, len: usize) -> Self {
        storage.clear();
        storage.reserve_exact(len);
        // SAFETY: the storage has room, and nothing reads it before `finish`.
        Self(MirroredVec { mirror: unsafe { Mirror::new(storage.as_mut_ptr(), len) }, storage })
    }

    /// For a loop that leaves its results on the device.
    pub fn on_device(&mut self) -> MirrorBorrow<'_> {
        self.0.for_writing()
    }

    /// For a loop that leaves them on the host. Whatever an earlier attempt left on a device is dropped.
    pub fn on_host(&mut self) -> *mut [T] {
        let (start, len) = (self.0.storage.as_mut_ptr(), self.0.len());
        // SAFETY: as in `new`.
        self.0.mirror = unsafe { Mirror::new(start, len) };
        ptr::slice_from_raw_parts_mut(start, len)
    }

    /// The first `len` elements.
    ///
    /// # Safety
    /// A loop has assigned each of them.
    pub unsafe fn finish(mut self, len: usize) -> MirroredVec<T> {
        let mirror = &mut self.0.mirror;
        let unused = len..std::mem::replace(&mut mirror.len, len);
        assert!(unused.start <= unused.end);
        let state = mirror.state_mut();
        state.stale.remove(unused.clone());
        state.replicas.iter_mut().for_each(|replica| replica.current.remove(unused.clone()));
        self.0
    }
}
