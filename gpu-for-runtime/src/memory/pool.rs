//! Device memory, kept for reuse because allocating and freeing are slow and wait for the device.
//!
//! A buffer may come back while kernels on the main stream still use it. That is safe because its next
//! user either queues on that stream too, or waits for it first.

use std::sync::Mutex;

use crate::base::error::{Cause, DeviceError, Result};
use crate::base::lock;
use crate::driver::{Allocation, Card, Context, DeviceSpan};

/// Every buffer starts and ends on a multiple of this.
pub const ALIGNMENT: usize = 256;
const MOST_IDLE_BLOCKS: usize = 128;

/// The memory of one device.
#[derive(Debug)]
pub struct Pool {
    context: Context,
    /// The most that it can hold.
    pub limit: usize,
    most_idle_bytes: usize,
    is_integrated: bool,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// Oldest first.
    idle: Vec<Allocation>,
    idle_bytes: usize,
    /// Idle or not.
    held_bytes: usize,
    /// The local memory that each thread had before a kernel of ours needed much more.
    usual_stack_bytes: Option<usize>,
}

/// Device memory with any contents, which goes back to its pool when dropped.
#[derive(Debug)]
pub struct Buffer {
    pool: &'static Pool,
    block: Allocation,
}

impl Pool {
    pub fn new(context: Context, card: &Card, limit: Option<usize>) -> Self {
        // Memory that is the host's too must also hold the host's copies, and all other programs.
        let (most, idle) = if card.is_integrated { (2, 16) } else { (1, 4) };
        Self {
            context,
            limit: limit.unwrap_or(usize::MAX).min(card.memory / most),
            most_idle_bytes: card.memory / idle,
            is_integrated: card.is_integrated,
            state: Mutex::default(),
        }
    }

    /// Gives up idle memory before it fails.
    pub fn allocate(&'static self, bytes: usize) -> Result<Buffer> {
        let too_much =
            || DeviceError::new(Cause::OutOfMemory, format!("{bytes} more bytes do not fit on the GPU"));
        let bytes = bytes.max(1).checked_next_multiple_of(ALIGNMENT).ok_or_else(too_much)?;
        let mut state = lock(&self.state);
        let suits = |len: usize| len >= bytes && len - bytes <= bytes / 8;
        let lens = state.idle.iter().map(|block| block.span().len()).enumerate();
        let best = lens.rev().filter(|&(_, len)| suits(len)).min_by_key(|&(_, len)| len);
        if let Some((position, _)) = best {
            return Ok(Buffer { pool: self, block: state.take(position) });
        }
        if bytes > self.limit - (state.held_bytes - state.idle_bytes) {
            return Err(too_much());
        }
        self.shrink(&mut state, |state| bytes > self.limit - state.held_bytes)?;
        // Under Windows and WSL, an allocation that does not fit succeeds, in host memory that is slow to reach.
        let allocate =
            || if bytes <= self.free_bytes()? { self.context.allocate(bytes) } else { Err(too_much()) };
        let block = match allocate() {
            Err(error) if error.cause == Cause::OutOfMemory => {
                self.free_spare(&mut state)?;
                allocate()?
            }
            result => result?,
        };
        state.held_bytes += bytes;
        Ok(Buffer { pool: self, block })
    }

    /// Frees all idle memory, and returns how much could then be allocated beside a kernel's local variables.
    pub fn make_room(&self, local_reserve: usize) -> Result<usize> {
        let mut state = lock(&self.state);
        self.free_spare(&mut state)?;
        Ok(self.free_bytes()?.saturating_sub(local_reserve).min(self.limit - state.held_bytes))
    }

    /// Notes that a kernel is about to make the driver set this much aside, which it would never give back by itself.
    #[inline]
    pub fn expect_local_memory(&self, bytes: usize) -> Result<()> {
        if bytes > self.most_idle_bytes / 4 {
            let (_bound, mut state) = (self.context.bind()?, lock(&self.state));
            state.usual_stack_bytes =
                Some(state.usual_stack_bytes.map_or_else(|| self.context.stack_bytes(), Ok)?);
        }
        Ok(())
    }

    /// Frees idle blocks, and the local memory that the driver has kept since a kernel with large locals ran.
    fn free_spare(&self, state: &mut State) -> Result<()> {
        self.shrink(state, |_| true)?;
        match state.usual_stack_bytes {
            Some(usual) if self.context.stack_bytes()? > usual => self.context.set_stack_bytes(usual),
            _ => Ok(()),
        }
    }

    fn free_bytes(&self) -> Result<usize> {
        // On an integrated GPU the driver's figure leaves out the file cache, which the system gives up on demand.
        let available = self.is_integrated.then(available_host_bytes).flatten();
        Ok(self.context.free_memory()?.max(available.unwrap_or(0)))
    }

    /// Frees the oldest idle blocks for as long as `more` holds.
    fn shrink(&self, state: &mut State, more: impl Fn(&State) -> bool) -> Result<()> {
        while !state.idle.is_empty() && more(state) {
            let _bound = self.context.bind()?;
            let block = state.take(0);
            state.held_bytes -= block.span().len();
            self.context.free(block)?;
        }
        Ok(())
    }
}

fn available_host_bytes() -> Option<usize> {
    let text = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes = text.split_whitespace().skip_while(|&word| word != "MemAvailable:").nth(1)?;
    Some(kibibytes.parse::<usize>().ok()? << 10)
}

impl State {
    fn take(&mut self, position: usize) -> Allocation {
        let block = self.idle.remove(position);
        self.idle_bytes -= block.span().len();
        block
    }
}

impl Buffer {
    #[inline]
    pub fn span(&self) -> DeviceSpan<'_> {
        self.block.span()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let pool = self.pool;
        let mut state = lock(&pool.state);
        state.idle_bytes += self.block.span().len();
        state.idle.push(std::mem::take(&mut self.block));
        // If the device has failed, its next user hears of it.
        let _ = pool
            .shrink(&mut state, |s| s.idle.len() > MOST_IDLE_BLOCKS || s.idle_bytes > pool.most_idle_bytes);
    }
}
