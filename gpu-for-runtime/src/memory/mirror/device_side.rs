//! What a launch does with a mirror, in the order in which it does it.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Mirror, Ranges, Replica, State};
use crate::base::error::Result;
use crate::base::lock;
use crate::memory::{Gpu, Session, Transfer};

impl Mirror {
    /// Brings home what only another device has. The caller must hold no device's lock.
    #[inline]
    pub(crate) fn leave_other_devices(&self, gpu: &Gpu) -> Result<()> {
        let owner = lock(&self.state).owner();
        if owner.is_none_or(|owner| ptr::eq(owner, gpu)) { Ok(()) } else { self.try_sync_host() }
    }

    /// The array's address on the device, whose lock the caller holds.
    #[inline]
    pub(crate) fn reserve(&self, gpu: &'static Gpu) -> Result<u64> {
        let mut state = lock(&self.state);
        state.single_accesses = 0;
        if let Some(replica) = on(&mut state.replicas, gpu) {
            return Ok(replica.address);
        }
        let buffer = gpu.allocate(self.len.saturating_mul(self.element.layout.size))?;
        let address = buffer.address();
        state.replicas.push(Replica { gpu, address, _memory: Arc::new(buffer), current: Ranges::default() });
        Ok(address)
    }

    /// Makes a span current in the room that was [reserved](Self::reserve).
    #[inline]
    pub(crate) fn send(&self, session: &mut Session<'_>, span: Range<usize>) -> Result<()> {
        if span.is_empty() {
            return Ok(());
        }
        let State { blank, fill, replicas, .. } = &mut *lock(&self.state);
        let &mut Replica { address, ref mut current, .. } =
            on(replicas, session.gpu).expect("room was reserved");
        if current.covers(&span) {
            return Ok(());
        }
        let mut uploads = Vec::new();
        for missing in current.gaps(span.clone()) {
            // SAFETY: the replica has room for the array, and the host has what is neither blank nor on the device.
            unsafe {
                for range in blank.within(missing.clone()) {
                    session.fill(address + (range.start * fill.len()) as u64, range.len(), fill)?;
                }
                uploads.extend(
                    blank.gaps(missing).map(|it| Transfer::new(self.element, self.host, address, it)),
                );
            }
        }
        session.upload(&uploads)?;
        current.insert(span);
        Ok(())
    }

    /// Notes that a kernel has left the current values of a range on the device, or is sure to.
    #[inline]
    pub(crate) fn accept(&self, gpu: &Gpu, written: Range<usize>) {
        let State { stale, blank, replicas, .. } = &mut *lock(&self.state);
        replicas.retain(|replica| ptr::eq(replica.gpu, gpu));
        replicas[0].current.insert(written.clone());
        blank.remove(written.clone());
        stale.insert(written);
        self.host_is_current.store(false, Ordering::Release);
    }

    /// Goes back to the host's values after a kernel failed, and says whether the host had them all.
    /// Those that it lacked were on the device, where each is now old or as the kernel wrote it.
    pub(crate) fn revert(&self, gpu: &Gpu, written: Range<usize>) -> bool {
        let State { stale, replicas, .. } = &mut *lock(&self.state);
        let replica = on(replicas, gpu).expect("room was reserved");
        stale.gaps(written.clone()).for_each(|range| replica.current.remove(range));
        stale.within(written).next().is_none()
    }

    pub(crate) fn has_values_on(&self, gpu: &Gpu) -> bool {
        on(&mut lock(&self.state).replicas, gpu).is_some_and(|replica| !replica.current.is_empty())
    }

    /// Leaves the device, so that a launch can treat the host's copy as a plain array.
    pub(crate) fn evict(&self, session: &mut Session<'_>, will_write: bool) -> Result<()> {
        let (gpu, mut state) = (session.gpu, lock(&self.state));
        self.bring_home(&mut state, Some(session))?;
        state.replicas.retain(|replica| !will_write && !ptr::eq(replica.gpu, gpu));
        Ok(())
    }
}

#[inline]
pub(super) fn on<'r>(replicas: &'r mut [Replica], gpu: &Gpu) -> Option<&'r mut Replica> {
    replicas.iter_mut().find(|replica| ptr::eq(replica.gpu, gpu))
}
