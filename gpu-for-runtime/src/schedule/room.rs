//! Where the locals lie that the threads of a group share: in shared memory, and the largest in device memory if not all fit.

use super::tuning;
use crate::model::Program;

/// The alignment of each local in device memory.
const ALIGN: usize = 256;

pub(super) struct Room {
    /// The shared memory that one group takes.
    pub shared_bytes: usize,
    /// By local: its start and its size in the group's device memory. The size is 0 if it is not there.
    pub spilled: Vec<[usize; 2]>,
    pub spilled_bytes: usize,
}

impl Room {
    pub fn of(program: &Program) -> Self {
        let sizes = if program.summary.phases.is_some() { &program.shared_locals[..] } else { &[] };
        let mut room = Self { shared_bytes: 0, spilled: vec![[0; 2]; sizes.len()], spilled_bytes: 0 };
        let mut by_size = Vec::from_iter(sizes.iter().map(|size| size.next_multiple_of(16)).zip(0..));
        by_size.sort_unstable();
        for (size, local) in by_size {
            if room.shared_bytes + size <= tuning::STAGING_BYTES {
                room.shared_bytes += size;
            } else {
                room.spilled[local] = [room.spilled_bytes, size];
                room.spilled_bytes += size.next_multiple_of(ALIGN);
            }
        }
        room
    }
}
