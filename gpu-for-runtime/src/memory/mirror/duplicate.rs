//! Copying a mirror without crossing the bus.

use std::sync::Arc;

use super::{Mirror, Replica, State};
use crate::base::error::{Cause, Result};
use crate::memory::Session;

impl Mirror {
    /// A mirror of the same values, each copied on a side that has it.
    ///
    /// # Safety
    /// `host` must be as [`Self::filled`] requires, for the same type and length.
    pub(crate) unsafe fn duplicate(&self, host: *mut u8) -> Result<Self> {
        let state = self.with_stale_values(|state, mut session| {
            let replica = match session.as_deref_mut().filter(|_| !state.stale.is_empty()) {
                Some(session) => self.duplicate_replica(&state.replicas[0], session)?,
                None => None,
            };
            if replica.is_none() && !state.stale.is_empty() {
                self.bring_home(state, session)?;
            }
            let size = self.element.host_size;
            for range in state.stale.gaps(0..self.len).flat_map(|range| state.blank.gaps(range)) {
                let (start, bytes) = (range.start * size, range.len() * size);
                // SAFETY: the host has these elements, and the caller vouches for their new place.
                unsafe { self.host.add(start).copy_to_nonoverlapping(host.add(start), bytes) };
            }
            let (stale, blank, fill) = (state.stale.clone(), state.blank.clone(), state.fill.clone());
            Ok(State { stale, blank, fill, replicas: Vec::from_iter(replica), single_accesses: 0 })
        })?;
        let host_is_current = (state.stale.is_empty() && state.blank.is_empty()).into();
        Ok(Self { host, len: self.len, element: self.element, host_is_current, state: state.into() })
    }

    /// `None` if the device has no room.
    fn duplicate_replica(&self, replica: &Replica, session: &mut Session<'_>) -> Result<Option<Replica>> {
        let size = self.element.layout.size;
        let buffer = match replica.gpu.allocate(self.len * size) {
            Err(error) if error.cause == Cause::OutOfMemory => return Ok(None),
            buffer => buffer?,
        };
        let address = buffer.address();
        for range in replica.current.iter() {
            let start = (range.start * size) as u64;
            // SAFETY: both places have room for the whole array.
            unsafe { session.copy(address + start, replica.address + start, range.len() * size) }?;
        }
        Ok(Some(Replica {
            gpu: replica.gpu,
            address,
            _memory: Arc::new(buffer),
            current: replica.current.clone(),
        }))
    }
}
