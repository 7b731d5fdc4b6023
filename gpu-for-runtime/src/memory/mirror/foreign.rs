//! Device memory that another library borrows or provides.

use std::sync::Arc;

use super::device_side::on;
use super::{Mirror, Ranges, Replica};
use crate::base::error::Result;
use crate::base::lock;
use crate::memory::{Gpu, Session};

impl Mirror {
    /// Makes the whole array current on the device. It stays at this address while the second value lives.
    pub(crate) fn lend(&self, session: &mut Session<'_>) -> Result<(u64, Arc<dyn Send + Sync>)> {
        let address = self.reserve(session.gpu)?;
        self.send(session, 0..self.len)?;
        let replicas = &mut lock(&self.state).replicas;
        Ok((address, Arc::clone(&on(replicas, session.gpu).expect("room was reserved")._memory)))
    }

    /// Makes device memory the only current copy.
    ///
    /// # Safety
    /// It must hold the array, and be the mirror's alone until `memory` is dropped.
    pub(crate) unsafe fn adopt(&mut self, gpu: &'static Gpu, address: u64, memory: Arc<dyn Send + Sync>) {
        self.state_mut().replicas =
            vec![Replica { gpu, address, _memory: memory, current: Ranges::default() }];
        self.accept(gpu, 0..self.len);
    }
}
