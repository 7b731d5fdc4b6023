//! For an audit: spoils the copies that a mirror takes to be out of date, so that any use of them shows.

use std::ops::Range;

use super::Mirror;
use super::device_side::on;
use crate::base::audit::{POISON, can_afford};
use crate::base::error::Result;
use crate::base::lock;
use crate::memory::Session;
use crate::model::Primitive;

impl Mirror {
    /// Spoils what is not current in the room that was [reserved](Self::reserve).
    #[cold]
    pub(crate) fn poison_device(&self, session: &mut Session<'_>) -> Result<()> {
        let (mut state, size) = (lock(&self.state), self.element.layout.size);
        let replica = on(&mut state.replicas, session.gpu).expect("room was reserved");
        for gap in replica.current.gaps(0..self.len).filter(|gap| can_afford(gap.len(), size)) {
            // SAFETY: the replica has room for the array.
            unsafe {
                session.fill(replica.address + (gap.start * size) as u64, gap.len() * size, &POISON[..1])
            }?;
        }
        Ok(())
    }

    /// Spoils the host's copy of a range that has just been [accepted](Self::accept).
    #[cold]
    pub(crate) fn poison_host(&self, written: Range<usize>) {
        let (layout, size) = (self.element.layout, self.element.host_size);
        // Stale values must still be valid ones.
        let takes_any_bytes = layout.plain
            && layout.leaf.is_some_and(|leaf| !matches!(leaf, Primitive::Bool | Primitive::Char));
        if takes_any_bytes && can_afford(written.len(), size) {
            let _state = lock(&self.state);
            // SAFETY: the range is in bounds, and nothing reads it on the host while it is stale.
            unsafe { self.host.add(written.start * size).write_bytes(POISON[0], written.len() * size) };
        }
    }
}
