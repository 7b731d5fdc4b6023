//! What a launch does with a mirror, in the order in which it does it.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;

use super::ranges::RangeSet;
use super::{Mirror, State};
use crate::base::audit::{POISON, can_afford};
use crate::base::error::Result;
use crate::base::lock;
use crate::memory::{Gpu, HostSpan, Session, Transfer};
use crate::model::Element;

/// A mirror that a launch has borrowed. As with a [`HostSpan`], its copies stay on one thread.
#[derive(Clone, Copy, Debug)]
pub struct MirrorBorrow<'a> {
    pub(super) mirror: &'a Mirror,
    /// Whether the borrow is a mutable one.
    pub(super) writable: bool,
    thread: PhantomData<HostSpan<'a>>,
}

impl Mirror {
    /// Borrows it for a launch that only reads it.
    #[inline]
    pub fn for_reading(&self) -> MirrorBorrow<'_> {
        MirrorBorrow { mirror: self, writable: false, thread: PhantomData }
    }

    /// Borrows it for a launch that may write it.
    #[inline]
    pub fn for_writing(&mut self) -> MirrorBorrow<'_> {
        MirrorBorrow { writable: true, ..self.for_reading() }
    }
}

impl MirrorBorrow<'_> {
    #[inline]
    pub(crate) fn element(self) -> &'static Element {
        self.mirror.element
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.mirror.len
    }

    /// Those of the host's copy.
    pub(crate) fn addresses(self) -> Range<usize> {
        self.mirror.addresses()
    }

    /// Brings the host's copy up to date.
    pub(crate) fn sync_host(self) {
        self.mirror.sync_host();
    }

    /// Counts a launch that chooses its side, and says how many there have been.
    pub(crate) fn count_launch(self) -> u32 {
        let launches = &mut lock(&self.mirror.state).launches;
        *launches = launches.saturating_add(1);
        *launches
    }

    /// The bytes that a launch would move. On a GPU: what must go up, and what must later come down that need not now.
    /// On the CPU: what must come down, and what the GPU would lose besides.
    pub(crate) fn moves(self, needed: Range<usize>, written: Range<usize>) -> [usize; 4] {
        let State { stale, blank, replicas, .. } = &*lock(&self.mirror.state);
        // An image has units of its own.
        let widen = |range: Range<usize>| {
            if self.mirror.image.is_some() && !range.is_empty() { 0..self.len() } else { range }
        };
        let (needed, written, none) = (widen(needed), widen(written), RangeSet::default());
        let current = replicas.first().map_or(&none, |replica| &replica.current);
        let (stale_len, current_len) = (total(stale.iter()), total(current.iter()));
        let absent = total(current.gaps(needed).flat_map(|range| blank.gaps(range)));
        let lost = if written.is_empty() { 0 } else { current_len.saturating_sub(stale_len) };
        [absent, total(stale.gaps(written)), stale_len, lost].map(|len| len * self.element().layout.size)
    }

    /// Brings home what only another device has. The caller must hold no device's lock.
    #[inline]
    pub(crate) fn leave_other_devices(self, gpu: &Gpu) -> Result<()> {
        let owner = lock(&self.mirror.state).owner();
        if owner.is_none_or(|owner| ptr::eq(owner, gpu)) { Ok(()) } else { self.mirror.try_sync_host() }
    }

    /// The array's address on the device, whose lock the caller holds.
    #[inline]
    pub(crate) fn reserve(self, gpu: &'static Gpu) -> Result<u64> {
        let mut state = lock(&self.mirror.state);
        state.single_accesses = 0;
        if state.find(gpu).is_none() {
            state.replicas.push(self.mirror.new_replica(gpu)?);
        }
        Ok(state.replicas[state.reserved(gpu)].memory.span().address())
    }

    /// Makes a span current in the room that was [reserved](Self::reserve).
    #[inline]
    pub(crate) fn send(self, session: &mut Session<'_>, span: Range<usize>) -> Result<()> {
        if span.is_empty() {
            return Ok(());
        }
        let (mirror, mut state) = (self.mirror, lock(&self.mirror.state));
        let position = state.reserved(session.gpu);
        let replica = &state.replicas[position];
        if replica.current.covers(&span) {
            return Ok(());
        }
        let mut uploads = Vec::new();
        for missing in replica.current.gaps(span.clone()) {
            for range in state.blank.within(missing.clone()) {
                session.fill(mirror.on_device(replica, range), &state.fill)?;
            }
            uploads.extend(state.blank.gaps(missing).map(|range| {
                Transfer::new(mirror.on_host(&state, range.clone()), mirror.on_device(replica, range))
            }));
        }
        session.upload(&uploads)?;
        state.replicas[position].current.insert(span);
        Ok(())
    }

    /// For an audit: spoils what is not current in the room that was [reserved](Self::reserve).
    #[cold]
    pub(crate) fn poison_device(self, session: &mut Session<'_>) -> Result<()> {
        let (state, size) = (lock(&self.mirror.state), self.element().layout.size);
        let replica = &state.replicas[state.reserved(session.gpu)];
        let mut gaps = replica.current.gaps(0..self.len()).filter(|gap| can_afford(gap.len(), size));
        gaps.try_for_each(|gap| session.fill(self.mirror.on_device(replica, gap), &POISON[..1]))
    }

    /// Goes back to the host's values after a kernel failed, and says whether the host had them all.
    /// Those that it lacked were on the device, where each is now old or as the kernel wrote it.
    pub(crate) fn revert(self, gpu: &Gpu, written: Range<usize>) -> bool {
        let mut state = lock(&self.mirror.state);
        let position = state.reserved(gpu);
        let State { stale, replicas, .. } = &mut *state;
        stale.gaps(written.clone()).for_each(|range| replicas[position].current.remove(range));
        stale.within(written).next().is_none()
    }

    pub(crate) fn has_values_on(self, gpu: &Gpu) -> bool {
        let state = lock(&self.mirror.state);
        state.find(gpu).is_some_and(|position| !state.replicas[position].current.is_empty())
    }

    /// Makes the whole array current on the device, for another library. It stays there while the result lives.
    #[cfg(feature = "cudarc")]
    pub(crate) fn lend(self, session: &mut Session<'_>) -> Result<std::sync::Arc<dyn super::DeviceMemory>> {
        self.reserve(session.gpu)?;
        self.send(session, 0..self.len())?;
        let state = lock(&self.mirror.state);
        Ok(state.replicas[state.reserved(session.gpu)].memory.clone())
    }
}

fn total(ranges: impl Iterator<Item = Range<usize>>) -> usize {
    ranges.map(|range| range.len()).sum()
}
