//! The pinned memory that arrays cross the bus through. Pinning is slow, so it is done once and kept.
//!
//! Small amounts go through one ring, on the main stream. Large ones are cut into pieces, which the
//! crew takes through pinned buffers with streams of their own.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::thread;

use crate::base::error::{Cause, Result};
use crate::base::lock;
use crate::driver::{Context, PinnedBuffer, Stream};
use crate::memory::crew::Crew;

/// The most that goes through the ring at once.
pub const SMALL_BYTES: usize = 512 << 10;
/// The most that goes through one of the crew's buffers at once.
pub const BUFFER_BYTES: usize = 2 << 20;
/// The further room that the ring and each buffer have for a kernel's reply.
pub const REPLY_BYTES: usize = 64 << 10;
/// A thread fills one buffer while the device works on the other.
pub const BUFFERS_PER_THREAD: usize = 2;

const RING_BYTES: usize = 2 * SMALL_BYTES;
/// A smaller piece costs more in driver calls than it gains in overlap, and a larger one leaves the bus
/// idle for longer at each end.
const PIECE_BYTES: RangeInclusive<usize> = 512 << 10..=1536 << 10;
const MOST_THREADS: usize = 15;
const _: () = assert!(
    RING_BYTES + REPLY_BYTES + MOST_THREADS * BUFFERS_PER_THREAD * (BUFFER_BYTES + REPLY_BYTES) < 128 << 20
);

static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS));

/// The pinned memory of one device.
pub struct Staging {
    context: Context,
    /// The buffer of the main stream.
    pub ring: PinnedBuffer,
    /// Each is used by one thread of the crew, so its lock is never contended.
    buffers: Vec<Mutex<PinnedBuffer>>,
    /// Set once the system has refused to pin more.
    exhausted: bool,
    crew: Crew,
}

/// Work that comes in pieces, each of which goes through one pinned buffer.
pub trait Pieces: Sync {
    /// What a piece remembers while the device has it.
    type Pending<'b>
    where
        Self: 'b;

    /// Fills the buffer and queues the piece. `number` is below [`BUFFERS_PER_THREAD`] times the threads.
    fn begin<'b>(
        &'b self,
        piece: usize,
        buffer: &'b mut PinnedBuffer,
        number: usize,
    ) -> Result<Self::Pending<'b>>;

    /// Waits for the buffer and empties it, and says whether to begin more pieces.
    fn end<'b>(&'b self, pending: Self::Pending<'b>) -> Result<bool>;
}

/// The size of piece that keeps the crew and the bus busy with this much to move.
pub fn piece_bytes(total: usize) -> usize {
    (total / MOST_THREADS).clamp(*PIECE_BYTES.start(), *PIECE_BYTES.end())
}

impl Staging {
    pub fn new(context: Context, main: Stream) -> Result<Self> {
        let ring = context.pin(RING_BYTES + REPLY_BYTES, main)?;
        Ok(Self { context, ring, buffers: Vec::new(), exhausted: false, crew: Crew::default() })
    }

    /// Readies buffers for this many pieces, and returns how many threads have some. That is 0 if the
    /// system has no memory to pin.
    pub fn threads(&mut self, pieces: usize) -> Result<usize> {
        let wanted = pieces.min(*THREADS);
        while self.buffers.len() < wanted * BUFFERS_PER_THREAD && !self.exhausted {
            match self.context.pin(BUFFER_BYTES + REPLY_BYTES, self.context.new_stream()?) {
                Ok(buffer) => self.buffers.push(buffer.into()),
                Err(error) if error.cause == Cause::OutOfMemory => self.exhausted = true,
                Err(error) => return Err(error),
            }
        }
        Ok(wanted.min(self.buffers.len() / BUFFERS_PER_THREAD))
    }

    /// Takes `0..count` through the buffers, after all that is on the main stream. Pieces begin in order,
    /// and unless there is an error, each one that begins also ends.
    pub fn share<P: Pieces>(&mut self, threads: usize, count: usize, pieces: &P) -> Result<()> {
        self.ring.wait()?;
        let (context, buffers) = (self.context, &self.buffers);
        let (next, first_error) = (AtomicUsize::new(0), OnceLock::new());
        let stop_unless = |goes_on: bool| {
            if !goes_on {
                next.fetch_max(count, Ordering::Relaxed);
            }
        };
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&piece| piece < count);
        let work = |thread: usize| {
            let _bound = context.bind()?;
            let (first, second) = (thread * BUFFERS_PER_THREAD, thread * BUFFERS_PER_THREAD + 1);
            let (first_buffer, second_buffer) = (&mut *lock(&buffers[first]), &mut *lock(&buffers[second]));
            let mut in_second = None;
            loop {
                let Some(piece) = take() else {
                    return in_second.map_or(Ok(true), |pending| pieces.end(pending)).map(stop_unless);
                };
                let in_first = pieces.begin(piece, first_buffer, first)?;
                stop_unless(in_second.map_or(Ok(true), |pending| pieces.end(pending))?);
                let Some(piece) = take() else { return pieces.end(in_first).map(stop_unless) };
                in_second = Some(pieces.begin(piece, second_buffer, second)?);
                stop_unless(pieces.end(in_first)?);
            }
        };
        self.crew.run(threads, &|thread| {
            if let Err(error) = work(thread) {
                stop_unless(false);
                let _ = first_error.set(error);
            }
        });
        let Some(error) = first_error.into_inner() else { return Ok(()) };
        // The caller is about to give up memory that the buffers' streams may be using.
        let _ = context.wait();
        Err(error)
    }
}
