//! An array with a copy on the host and one on the device.

mod device_side;
mod duplicate;
#[cfg(feature = "cudarc")]
mod foreign;
mod poison;
mod ranges;

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use ranges::Ranges;

use crate::base::error::{Cause, DeviceError, Result};
use crate::base::lock;
use crate::link::types::{GpuType, decode, encode};
use crate::memory::{Gpu, Session, Transfer};
use crate::model::Element;

/// Knows which parts of each copy are current. Dropping it discards the device's copy.
pub struct Mirror {
    host: *mut u8,
    len: usize,
    element: &'static Element,
    /// Set if nothing is stale or blank. Only a mutable borrow of the mirror can lead to its clearing.
    host_is_current: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What a kernel has written and the host lacks. If there is any, the only replica has it.
    stale: Ranges,
    /// What still has the value `fill`, which has not been stored on the host yet.
    blank: Ranges,
    /// In the device's form.
    fill: Vec<u8>,
    /// At most one for each device. There are several only while nothing writes.
    replicas: Vec<Replica>,
    /// How many single elements the host has read or written since the last launch.
    single_accesses: usize,
}

/// Room for the whole array on one device.
struct Replica {
    gpu: &'static Gpu,
    address: u64,
    /// Whatever keeps the memory allocated. A loan to another library shares it.
    _memory: Arc<dyn Send + Sync>,
    current: Ranges,
}

// SAFETY: elements are `Send + Sync`, and the host's copy is written only under the state's lock while
// nothing may read it, or through a mutable borrow.
unsafe impl Send for Mirror {}
// SAFETY: as for `Send`.
unsafe impl Sync for Mirror {}

impl Mirror {
    /// Mirrors `len` values at `host`. This allocates and moves nothing.
    ///
    /// # Safety
    /// Whenever the mirror is used, `host` must be valid for reads, and for writes too if the mirror
    /// is ever written. The owner may read it only after [`Self::sync_host`], and write it only after
    /// [`Self::sync_host_mut`], each until the next write through the mirror.
    #[inline]
    pub unsafe fn new<T: GpuType>(host: *mut T, len: usize) -> Self {
        Self {
            host: host.cast(),
            len,
            element: Element::of::<T>(),
            host_is_current: true.into(),
            state: Mutex::default(),
        }
    }

    /// Like [`Self::new`], but every element is `value`, and is stored on a side only when needed there.
    ///
    /// # Safety
    /// As for [`Self::new`], except that `host` must be writable and may be uninitialised.
    pub(crate) unsafe fn filled<T: GpuType>(host: *mut T, len: usize, value: T) -> Self {
        let mut state = State { fill: vec![0; T::LAYOUT.size], ..State::default() };
        encode(&value, &mut state.fill);
        state.blank.insert(0..len);
        // SAFETY: nothing reads a blank element on the host.
        Self { host_is_current: false.into(), state: Mutex::new(state), ..unsafe { Self::new(host, len) } }
    }

    /// Points at the same array after it has been moved or borrowed again.
    ///
    /// # Safety
    /// As for [`Self::new`]. The type, the length and the bytes must be those of the old place.
    #[inline]
    pub unsafe fn set_host<T: GpuType>(&mut self, host: *mut T) {
        self.host = host.cast();
    }

    /// Brings the host's copy up to date, and keeps the device's.
    #[inline]
    pub fn try_sync_host(&self) -> Result<(), DeviceError> {
        if self.host_is_current.load(Ordering::Acquire) { Ok(()) } else { self.fetch() }
    }

    /// Like [`Self::try_sync_host`], but panics if the values were lost with their device.
    #[inline]
    #[track_caller]
    pub fn sync_host(&self) {
        if let Err(error) = self.try_sync_host() {
            error.raise();
        }
    }

    /// Like [`Self::sync_host`], after which the device's copy is stale.
    #[inline]
    #[track_caller]
    pub fn sync_host_mut(&mut self) {
        self.sync_host();
        self.state_mut().replicas.iter_mut().for_each(|replica| replica.current.clear());
    }

    /// One element, without moving the array. A bad index panics with Rust's message.
    ///
    /// # Safety
    /// `T` must be the type of the elements.
    #[inline]
    #[track_caller]
    pub unsafe fn read<T: GpuType>(&self, index: usize) -> T {
        self.check(index);
        if self.host_is_current.load(Ordering::Acquire) {
            // SAFETY: the index is in bounds, and the caller vouches for the type.
            return unsafe { self.host.cast::<T>().add(index).read() };
        }
        // SAFETY: as above.
        match unsafe { self.fetch_one(index) } {
            Ok(value) => value,
            Err(error) => error.raise(),
        }
    }

    /// Sets one element, without moving the array. A bad index panics with Rust's message.
    ///
    /// # Safety
    /// `T` must be the type of the elements.
    #[inline]
    #[track_caller]
    pub unsafe fn write<T: GpuType>(&mut self, index: usize, value: T) {
        self.check(index);
        self.host_changed(index);
        // SAFETY: the index is in bounds, and the caller vouches for the type.
        unsafe { self.host.cast::<T>().add(index).write(value) }
    }

    /// Notes that the owner is about to set this element on the host, so that only it is stale elsewhere.
    /// The index must be in bounds.
    #[inline]
    #[track_caller]
    pub(crate) fn host_changed(&mut self, index: usize) {
        let (patience, state) = (self.patience(), self.state_mut());
        state.single_accesses = state.single_accesses.saturating_add(1);
        if state.single_accesses > patience {
            self.sync_host_mut();
        } else {
            let current = state.replicas.iter_mut().map(|replica| &mut replica.current);
            current.chain([&mut state.stale, &mut state.blank]).for_each(|set| set.remove(index..index + 1));
        }
    }

    #[inline]
    pub(crate) fn host(&self) -> *mut u8 {
        self.host
    }

    #[inline]
    pub(crate) fn element(&self) -> &'static Element {
        self.element
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[cold]
    fn fetch(&self) -> Result<()> {
        self.with_stale_values(|state, session| self.bring_home(state, session))
    }

    #[cold]
    unsafe fn fetch_one<T: GpuType>(&self, index: usize) -> Result<T> {
        let one = index..index + 1;
        // SAFETY: the caller vouches for the index and the type, and this is used only where the host is current.
        let on_host = || unsafe { self.host.cast::<T>().add(index).read() };
        let mut state = lock(&self.state);
        if !state.stale.covers(&one) {
            return Ok(if state.blank.covers(&one) { decode(&state.fill) } else { on_host() });
        }
        state.single_accesses += 1;
        drop(state);
        self.with_stale_values(|state, session| match session {
            Some(session) if state.stale.covers(&one) && state.single_accesses <= self.patience() => {
                let mut value = MaybeUninit::<T>::uninit();
                let address = state.replicas[0].address + (index * T::LAYOUT.size) as u64;
                // SAFETY: the replica has the element, and a download that succeeds fills the value.
                unsafe {
                    session.download(&[Transfer::new(
                        self.element,
                        value.as_mut_ptr().cast(),
                        address,
                        0..1,
                    )])?;
                    Ok(value.assume_init())
                }
            }
            session => self.bring_home(state, session).map(|()| on_host()),
        })
    }

    /// Locks the state, and before it the device that has the stale elements, if there are any.
    fn with_stale_values<R>(
        &self,
        work: impl FnOnce(&mut State, Option<&mut Session<'_>>) -> Result<R>,
    ) -> Result<R> {
        let mut state = lock(&self.state);
        let Some(gpu) = state.owner() else { return work(&mut state, None) };
        drop(state);
        gpu.session(|session| work(&mut lock(&self.state), Some(session))).map_err(|error| {
            let message =
                format!("the only current copy of an array is on the GPU, and cannot be read: {error}");
            DeviceError::new(Cause::DataLost, message)
        })
    }

    /// Makes the host's copy current. The session is needed if anything is stale.
    fn bring_home(&self, state: &mut State, session: Option<&mut Session<'_>>) -> Result<()> {
        if !state.stale.is_empty() {
            let address = state.replicas[0].address;
            // SAFETY: the replica has these elements, and nothing reads them on the host while they are stale.
            let transfer = |range| unsafe { Transfer::new(self.element, self.host, address, range) };
            let session = session.expect("stale elements come with their device");
            session.download(&Vec::from_iter(state.stale.iter().map(transfer)))?;
            state.stale.clear();
        }
        let size = self.element.host_size;
        for range in state.blank.iter().filter(|_| size > 0) {
            // SAFETY: the range is in bounds, and nothing reads it on the host while it is blank.
            unsafe {
                let (start, bytes) = (self.host.add(range.start * size), range.len() * size);
                (self.element.to_host)(state.fill.as_ptr(), start, 1);
                // Doubling stops at a block that stays in the cache.
                let (mut done, block) = (size, (16usize << 10).next_multiple_of(size));
                while done < bytes {
                    let more = done.min(block).min(bytes - done);
                    start.copy_to_nonoverlapping(start.add(done), more);
                    done += more;
                }
            }
        }
        state.blank.clear();
        self.host_is_current.store(true, Ordering::Release);
        Ok(())
    }

    /// After this many single accesses, moving the whole array would have been no slower.
    #[inline]
    fn patience(&self) -> usize {
        (self.len / 16).clamp(16, 256) + self.len * self.element.host_size / (64 << 10)
    }

    #[inline]
    fn state_mut(&mut self) -> &mut State {
        self.state.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    #[track_caller]
    fn check(&self, index: usize) {
        assert!(index < self.len, "index out of bounds: the len is {} but the index is {index}", self.len);
    }
}

impl std::fmt::Debug for Mirror {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mirror").field("len", &self.len).finish_non_exhaustive()
    }
}

impl State {
    /// The device that has values which the host lacks.
    #[inline]
    fn owner(&self) -> Option<&'static Gpu> {
        self.replicas.first().filter(|_| !self.stale.is_empty()).map(|replica| replica.gpu)
    }
}
