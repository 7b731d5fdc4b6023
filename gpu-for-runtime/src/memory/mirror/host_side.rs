//! Every use of a mirror's host memory, and the promises that let values from a device into it.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use super::{Mirror, MirrorBorrow, State};
use crate::base::audit::{POISON, can_afford};
use crate::base::error::Result;
use crate::base::lock;
use crate::link::types::{GpuType, Member, decode};
use crate::memory::{Gpu, HostSpan, Image, Session, Transfer};
use crate::model::{Element, Primitive};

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
    pub unsafe fn new<T: Member>(host: *mut T, len: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::erased(T::ELEMENT, host.cast(), len) }
    }

    /// # Safety
    /// As for [`Self::new`], and the values are of this type.
    #[inline]
    pub unsafe fn erased(element: &'static Element, host: *mut u8, len: usize) -> Self {
        Self { host, len, element, image: None, host_is_current: true.into(), state: Mutex::default() }
    }

    /// # Safety
    /// As for [`Self::new`], of the image's items. No single element may be used.
    pub unsafe fn of_image(image: Image) -> Self {
        // SAFETY: every use of the whole goes through the image.
        let bare = unsafe { Self::erased(image.element(), ptr::null_mut(), image.len()) };
        Self { image: Some(image), ..bare }
    }

    /// The host's copy.
    ///
    /// # Safety
    /// As for [`HostSpan::from_raw`], of the part that is used.
    unsafe fn span(&self, writable: bool) -> HostSpan<'_> {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.image {
                Some(image) => HostSpan::of_image(image, writable),
                None => HostSpan::from_raw(self.element, self.host, self.len, writable),
            }
        }
    }

    /// The position of the element that has this address.
    pub fn position_of(&self, address: usize) -> Option<usize> {
        let index = address.checked_sub(self.host.addr())?.checked_div(self.element.host_size)?;
        (index < self.len && self.image.is_none()).then_some(index)
    }

    /// Brings these elements up to date in the host's copy, and no others.
    #[track_caller]
    pub fn sync_range(&self, range: Range<usize>) {
        if !self.host_is_current.load(Ordering::Acquire)
            && let Err(error) =
                self.with_stale_values(|state, session| self.bring_home(state, session, range))
        {
            error.raise();
        }
    }

    /// The same, but after a long run of such calls it brings the whole array.
    #[inline]
    #[track_caller]
    pub fn sync_part(&self, part: Range<usize>) {
        if !self.host_is_current.load(Ordering::Acquire) {
            let mut state = lock(&self.state);
            let is_stale = state.stale.within(part.clone()).next().is_some();
            if is_stale || state.blank.within(part.clone()).next().is_some() {
                state.single_accesses = state.single_accesses.saturating_add(1);
                let is_sweep = state.single_accesses > self.most_single_accesses();
                drop(state);
                self.sync_range(if is_sweep { 0..self.len } else { part });
            }
        }
    }

    /// Points at the same array after it has been moved or borrowed again.
    ///
    /// # Safety
    /// As for [`Self::new`]. The type, the length and the bytes must be those of the old place.
    #[inline]
    pub unsafe fn set_host<T: Member>(&mut self, host: *mut T) {
        self.host = host.cast();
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
        self.host_changed(index..index + 1);
        // SAFETY: the index is in bounds, and the caller vouches for the type.
        unsafe { self.host.cast::<T>().add(index).write(value) }
    }

    /// Notes that the owner is about to set these elements on the host, so that only they are stale elsewhere.
    #[inline]
    #[track_caller]
    pub fn host_changed(&mut self, part: Range<usize>) {
        let (limit, state) = (self.most_single_accesses(), self.state_mut());
        state.single_accesses = state.single_accesses.saturating_add(1);
        if state.single_accesses > limit {
            self.sync_host_mut();
        } else {
            state.host_has_only(part);
        }
    }

    /// Readies some elements for the host to read, or to change.
    #[inline]
    #[track_caller]
    pub fn lend(&mut self, part: Range<usize>, changes: bool) {
        self.sync_part(part.clone());
        if changes && !part.is_empty() && !self.state_mut().replicas.iter().all(|it| it.current.is_empty()) {
            self.host_changed(part);
        }
    }

    /// # Safety
    /// As for [`Self::read`], and the index is in bounds.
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
            Some(session)
                if state.stale.covers(&one) && state.single_accesses <= self.most_single_accesses() =>
            {
                let mut value = MaybeUninit::<T>::uninit();
                // SAFETY: the replica has the element, and a download that succeeds fills the value.
                unsafe {
                    let place = HostSpan::from_raw(self.element, value.as_mut_ptr().cast(), 1, true);
                    session.download(&[Transfer::new(place, self.on_device(&state.replicas[0], one))])?;
                    Ok(value.assume_init())
                }
            }
            session => self.bring_home(state, session, 0..self.len).map(|()| on_host()),
        })
    }

    /// Elements of which the host has the current values.
    pub(super) fn on_host<'s>(&'s self, state: &'s State, range: Range<usize>) -> HostSpan<'s> {
        assert!(state.stale.within(range.clone()).chain(state.blank.within(range.clone())).next().is_none());
        // SAFETY: those that are kept hold values, and the mirror writes others only under the state's lock.
        unsafe { self.span(false) }.slice(range)
    }

    /// Makes a part of the host's copy current. The session is needed if anything is stale.
    pub(super) fn bring_home(
        &self,
        state: &mut State,
        session: Option<&mut Session<'_>>,
        part: Range<usize>,
    ) -> Result<()> {
        if state.stale.within(part.clone()).next().is_some() {
            let session = session.expect("stale elements come with their device");
            // SAFETY: the replica has these elements, and nothing reads them on the host while they are stale.
            unsafe {
                let host = self.span(true);
                let transfer = |range: Range<_>| {
                    Transfer::new(host.slice(range.clone()), self.on_device(&state.replicas[0], range))
                };
                session.download(&Vec::from_iter(state.stale.within(part.clone()).map(transfer)))?;
            }
            state.stale.remove(part.clone());
        }
        let size = self.element.host_size;
        for range in state.blank.within(part.clone()).filter(|_| size > 0) {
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
        state.blank.remove(part);
        self.host_is_current.store(state.stale.is_empty() && state.blank.is_empty(), Ordering::Release);
        Ok(())
    }

    /// A mirror of the same values, each copied on a side that has it.
    ///
    /// # Safety
    /// `host` must be writable room for the array, and otherwise as [`Self::new`] requires.
    pub(super) unsafe fn duplicate(&self, host: *mut u8) -> Result<Self> {
        let state = self.with_stale_values(|state, session| {
            let replica = match session.as_deref().filter(|_| !state.stale.is_empty()) {
                Some(session) => self.duplicate_replica(&state.replicas[0], session)?,
                None => None,
            };
            if replica.is_none() && !state.stale.is_empty() {
                self.bring_home(state, session, 0..self.len)?;
            }
            let size = self.element.host_size;
            for range in state.stale.gaps(0..self.len).flat_map(|range| state.blank.gaps(range)) {
                let (start, bytes) = (range.start * size, range.len() * size);
                // SAFETY: the host has these elements, and the caller vouches for their new place.
                unsafe { self.host.add(start).copy_to_nonoverlapping(host.add(start), bytes) };
            }
            let (stale, blank, fill) = (state.stale.clone(), state.blank.clone(), state.fill.clone());
            Ok(State { stale, blank, fill, replicas: Vec::from_iter(replica), ..State::default() })
        })?;
        let host_is_current = (state.stale.is_empty() && state.blank.is_empty()).into();
        Ok(Self {
            host,
            len: self.len,
            element: self.element,
            image: None,
            host_is_current,
            state: state.into(),
        })
    }
}

impl<'a> MirrorBorrow<'a> {
    /// Makes the device's copy of a range the current one.
    ///
    /// # Safety
    /// The [reserved](Self::reserve) room holds values there, once the main stream has done its work.
    #[inline]
    pub(crate) unsafe fn accept(self, gpu: &Gpu, written: Range<usize>) {
        assert!(self.writable && written.end <= self.len());
        let State { stale, blank, replicas, .. } = &mut *lock(&self.mirror.state);
        replicas.retain(|replica| ptr::eq(replica.gpu, gpu));
        replicas[0].current.insert(written.clone());
        blank.remove(written.clone());
        stale.insert(written);
        self.mirror.host_is_current.store(false, Ordering::Release);
    }

    /// For an audit: spoils the host's copy of a range that has just been [accepted](Self::accept).
    #[cold]
    pub(crate) fn poison_host(self, written: Range<usize>) {
        let (layout, size) = (self.element().layout, self.element().host_size);
        // Stale values must still be valid ones.
        let takes_any_bytes = layout.plain
            && layout.leaf.is_some_and(|leaf| !matches!(leaf, Primitive::Bool | Primitive::Char));
        if takes_any_bytes && can_afford(written.len(), size) {
            for range in lock(&self.mirror.state).stale.within(written) {
                // SAFETY: the range is in bounds, and nothing reads it on the host while it is stale.
                unsafe {
                    self.mirror.host.add(range.start * size).write_bytes(POISON[0], range.len() * size)
                };
            }
        }
    }

    /// Leaves the device, and gives the host's copy for a launch to treat as a plain array.
    pub(crate) fn evict(self, session: &mut Session<'_>, will_write: bool) -> Result<HostSpan<'a>> {
        let (mirror, gpu, mut state) = (self.mirror, session.gpu, lock(&self.mirror.state));
        mirror.bring_home(&mut state, Some(session), 0..mirror.len)?;
        state.replicas.retain(|replica| !will_write && !ptr::eq(replica.gpu, gpu));
        // SAFETY: the copy is current, and the mirror is borrowed for `'a`, mutably if it is writable.
        Ok(unsafe { mirror.span(self.writable && will_write) })
    }
}
