//! An array with a copy on the host and one on the device.
//!
//! The `unsafe` code of `host_side` trusts [`State`]: what is `current` on a device holds values, and so does
//! what is neither `stale` nor `blank` on the host.

#[expect(unsafe_code)]
mod atomics;
mod device_side;
#[expect(unsafe_code)]
mod host_side;
#[expect(unsafe_code)]
mod owned;
mod ranges;
#[expect(unsafe_code)]
mod unwritten;

use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

pub use atomics::show_atomics;
pub(crate) use atomics::{show_atomic, show_atomics_within};
pub use device_side::MirrorBorrow;
pub(crate) use owned::MirroredVec;
use ranges::RangeSet;
pub(crate) use unwritten::UnwrittenVec;

use crate::base::error::{Cause, DeviceError, Result, warn};
use crate::base::lock;
use crate::driver::DeviceSpan;
use crate::memory::{Buffer, Gpu, Image, Session};
use crate::model::Element;

/// Knows which parts of each copy are current. Dropping it discards the device's copy.
pub(crate) struct Mirror {
    host: *mut u8,
    len: usize,
    element: &'static Element,
    /// Set if the elements are the units of an image, in which case `host` is null.
    image: Option<Image>,
    /// Set if nothing is stale or blank. Only a mutable borrow of the mirror can lead to its clearing.
    host_is_current: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What a kernel has written and the host lacks. If there is any, the only replica has it.
    stale: RangeSet,
    /// What still has the value `fill`, which has not been stored on the host yet.
    blank: RangeSet,
    /// In the device's form.
    fill: Vec<u8>,
    /// At most one for each device. There are several only while nothing writes.
    replicas: Vec<Replica>,
    /// How many single elements or parts the host has read or written since the last launch.
    single_accesses: usize,
    /// How many launches have weighed where to use it.
    launches: u32,
}

/// Room for the whole array on one device.
struct Replica {
    gpu: &'static Gpu,
    /// A loan to another library shares it.
    memory: Arc<dyn DeviceMemory>,
    current: RangeSet,
}

/// Whatever keeps device memory allocated: a buffer of the pool, or another library's.
pub(crate) trait DeviceMemory: Send + Sync {
    fn span(&self) -> DeviceSpan<'_>;
}

impl DeviceMemory for Buffer {
    fn span(&self) -> DeviceSpan<'_> {
        self.span()
    }
}

impl Mirror {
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

    #[inline]
    pub fn host(&self) -> *mut u8 {
        self.host
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn element(&self) -> &'static Element {
        self.element
    }

    /// Brings the array home from a destructor.
    #[inline(never)]
    pub fn leave(&self) {
        match self.try_sync_host() {
            Ok(()) => {}
            // A second panic would abort the process.
            Err(error) if std::thread::panicking() => {
                warn(format_args!("an array could not be brought home: {error}"))
            }
            Err(error) => error.raise(),
        }
    }

    pub fn image(&self) -> Option<&Image> {
        self.image.as_ref()
    }

    #[cold]
    fn fetch(&self) -> Result<()> {
        self.with_stale_values(|state, session| self.bring_home(state, session, 0..self.len))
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

    /// A copy of a replica, made on its device. `None` if that has no room.
    fn duplicate_replica(&self, replica: &Replica, session: &Session<'_>) -> Result<Option<Replica>> {
        let mut copy = match self.new_replica(replica.gpu) {
            Err(error) if error.cause == Cause::OutOfMemory => return Ok(None),
            copy => copy?,
        };
        for range in replica.current.iter() {
            session.gpu.main.copy(self.on_device(&copy, range.clone()), self.on_device(replica, range))?;
        }
        copy.current = replica.current.clone();
        Ok(Some(copy))
    }

    fn new_replica(&self, gpu: &'static Gpu) -> Result<Replica> {
        let buffer = gpu.allocate(self.len.saturating_mul(self.element.layout.size))?;
        Ok(Replica { gpu, memory: Arc::new(buffer), current: RangeSet::default() })
    }

    /// The place of these elements in a replica.
    fn on_device<'r>(&self, replica: &'r Replica, range: Range<usize>) -> DeviceSpan<'r> {
        let size = self.element.layout.size;
        replica.memory.span().slice(range.start * size..range.end * size)
    }

    /// After this many single accesses, moving the whole array would have been no slower.
    #[inline]
    fn most_single_accesses(&self) -> usize {
        (self.len / 16).clamp(16, 256) + self.len * self.element.host_size / (64 << 10)
    }

    #[inline]
    fn state_mut(&mut self) -> &mut State {
        self.state.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    #[track_caller]
    fn check_range(&self, range: &Range<usize>) {
        assert!(
            range.start <= range.end && range.end <= self.len,
            "{range:?} is no part of {} elements",
            self.len
        );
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

    /// Notes that the host is about to give these elements values.
    #[inline]
    fn host_has_only(&mut self, range: Range<usize>) {
        let current = self.replicas.iter_mut().map(|replica| &mut replica.current);
        current.chain([&mut self.stale, &mut self.blank]).for_each(|set| set.remove(range.clone()));
    }

    /// The position of a device's replica.
    #[inline]
    fn find(&self, gpu: &Gpu) -> Option<usize> {
        self.replicas.iter().position(|replica| ptr::eq(replica.gpu, gpu))
    }

    /// The same, once a launch has made sure of one.
    #[inline]
    fn reserved(&self, gpu: &Gpu) -> usize {
        self.find(gpu).expect("room was reserved")
    }
}
