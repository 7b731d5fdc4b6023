//! Device memory, kept for reuse because allocating and freeing are slow and wait for the device.
//!
//! A buffer may come back while kernels on the main stream still use it. That is safe because its next
//! user either queues on that stream too, or waits for it first.

use std::sync::Mutex;

use crate::base::error::{Cause, DeviceError, Result};
use crate::base::lock;
use crate::driver::{Context, Stream};

/// Every buffer starts and ends on a multiple of this.
pub const ALIGNMENT: usize = 256;
const MOST_IDLE_BLOCKS: usize = 128;

/// The memory of one device.
#[derive(Debug)]
pub struct Pool {
    context: Context,
    main: Stream,
    limit: usize,
    most_idle_bytes: usize,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// Oldest first.
    idle: Vec<Block>,
    idle_bytes: usize,
    /// Idle or not.
    held_bytes: usize,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    address: u64,
    bytes: usize,
}

/// Device memory with any contents, which goes back to its pool when dropped.
#[derive(Debug)]
pub struct Buffer {
    pool: &'static Pool,
    block: Block,
}

impl Pool {
    pub fn new(context: Context, main: Stream, device_bytes: usize, limit: Option<usize>) -> Self {
        let limit = limit.unwrap_or(usize::MAX).min(device_bytes);
        Self { context, main, limit, most_idle_bytes: device_bytes / 4, state: Mutex::default() }
    }

    /// Gives up idle memory before it fails.
    pub fn allocate(&'static self, bytes: usize) -> Result<Buffer> {
        let too_much =
            || DeviceError::new(Cause::OutOfMemory, format!("{bytes} more bytes do not fit on the GPU"));
        let bytes = bytes.max(1).checked_next_multiple_of(ALIGNMENT).ok_or_else(too_much)?;
        let mut state = lock(&self.state);
        let suits = |block: &Block| block.bytes >= bytes && block.bytes - bytes <= bytes / 8;
        let best = state.idle.iter().enumerate().rev().filter(|(_, b)| suits(b)).min_by_key(|(_, b)| b.bytes);
        if let Some((position, _)) = best {
            return Ok(Buffer { pool: self, block: state.take(position) });
        }
        if bytes > self.limit - (state.held_bytes - state.idle_bytes) {
            return Err(too_much());
        }
        self.shrink(&mut state, |state| bytes > self.limit - state.held_bytes)?;
        let address = match self.context.allocate(bytes) {
            Err(error) if error.cause == Cause::OutOfMemory && !state.idle.is_empty() => {
                self.shrink(&mut state, |_| true)?;
                self.context.allocate(bytes)?
            }
            result => result?,
        };
        state.held_bytes += bytes;
        Ok(Buffer { pool: self, block: Block { address, bytes } })
    }

    /// Frees all idle memory, and returns how much could then be allocated.
    pub fn make_room(&self) -> Result<usize> {
        let mut state = lock(&self.state);
        self.shrink(&mut state, |_| true)?;
        Ok(self.context.free_memory()?.min(self.limit - state.held_bytes))
    }

    /// Frees the oldest idle blocks for as long as `more` holds.
    fn shrink(&self, state: &mut State, more: impl Fn(&State) -> bool) -> Result<()> {
        while !state.idle.is_empty() && more(state) {
            let _bound = self.context.bind()?;
            self.main.wait()?;
            let block = state.take(0);
            state.held_bytes -= block.bytes;
            // SAFETY: no buffer has the block, and the last kernel that used it has finished.
            unsafe { self.context.free(block.address) }?;
        }
        Ok(())
    }
}

impl State {
    fn take(&mut self, position: usize) -> Block {
        let block = self.idle.remove(position);
        self.idle_bytes -= block.bytes;
        block
    }
}

impl Buffer {
    #[inline]
    pub fn address(&self) -> u64 {
        self.block.address
    }

    pub fn bytes(&self) -> usize {
        self.block.bytes
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let pool = self.pool;
        let mut state = lock(&pool.state);
        state.idle.push(self.block);
        state.idle_bytes += self.block.bytes;
        // If the device has failed, its next user hears of it.
        let _ = pool
            .shrink(&mut state, |s| s.idle.len() > MOST_IDLE_BLOCKS || s.idle_bytes > pool.most_idle_bytes);
    }
}
