//! The pinned memory that arrays cross the bus through. Pinning is slow, so it is done once and kept.
//!
//! Small amounts go through one ring, on the main stream. Large ones are cut into pieces, which the
//! crew takes through slots with streams of their own.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::thread;

use crate::base::error::{Cause, Result};
use crate::driver::{Context, Pinned, Stream};
use crate::memory::crew::Crew;
use crate::memory::pool::ALIGNMENT;

/// The most that goes through the ring at once.
pub const SMALL_BYTES: usize = 512 << 10;
/// The most that goes through a slot at once.
pub const SLOT_BYTES: usize = 2 << 20;
/// The room that the ring and each slot have for a kernel's reply.
pub const REPLY_BYTES: usize = 64 << 10;
/// A thread fills one slot while the device works on the other.
pub const SLOTS_PER_SEAT: usize = 2;

const RING_BYTES: usize = 2 * SMALL_BYTES;
/// A smaller piece costs more in driver calls than it gains in overlap, and a larger one leaves the bus
/// idle for longer at each end.
const PIECE_BYTES: RangeInclusive<usize> = 512 << 10..=1536 << 10;
const MOST_SEATS: usize = 15;
const _: () =
    assert!(RING_BYTES + REPLY_BYTES + MOST_SEATS * SLOTS_PER_SEAT * (SLOT_BYTES + REPLY_BYTES) < 128 << 20);

static SEATS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MOST_SEATS));

/// The pinned memory of one device.
pub struct Staging {
    context: Context,
    ring: Slot,
    /// How much of the ring the main stream may still be using.
    ring_used: usize,
    slots: Vec<Slot>,
    /// Set once the system has refused to pin more.
    exhausted: bool,
    crew: Crew,
}

/// Pinned memory, and the stream that moves it.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub stream: Stream,
    pub data: Pinned,
    pub reply: Pinned,
}

/// Work that comes in pieces, each of which goes through one slot.
pub trait Pieces: Sync {
    /// What a piece remembers while the device has it.
    type Pending;

    /// Fills the slot and queues the piece. `slot_number` is below [`SLOTS_PER_SEAT`] times the seats.
    fn begin(&self, piece: usize, slot: Slot, slot_number: usize) -> Result<Self::Pending>;

    /// Empties the slot once its stream is idle, and says whether to begin more pieces.
    fn end(&self, pending: Self::Pending, slot: Slot) -> Result<bool>;
}

/// The size of piece that keeps the crew and the bus busy with this much to move.
pub fn piece_bytes(total: usize) -> usize {
    (total / MOST_SEATS).clamp(*PIECE_BYTES.start(), *PIECE_BYTES.end())
}

impl Staging {
    pub fn new(context: Context, main: Stream) -> Result<Self> {
        let ring = Slot::new(context, main, RING_BYTES)?;
        Ok(Self { context, ring, ring_used: 0, slots: Vec::new(), exhausted: false, crew: Crew::default() })
    }

    /// Room for up to [`SMALL_BYTES`] on the main stream. It keeps its contents until the next call.
    #[inline]
    pub fn small(&mut self, bytes: usize) -> Result<Slot> {
        assert!(bytes <= SMALL_BYTES);
        if self.ring_used + bytes > RING_BYTES {
            self.wait()?;
        }
        let data = self.ring.data.at(self.ring_used);
        self.ring_used += bytes.next_multiple_of(ALIGNMENT);
        Ok(Slot { data, ..self.ring })
    }

    /// Waits for the main stream.
    pub fn wait(&mut self) -> Result<()> {
        self.ring.stream.wait()?;
        self.ring_used = 0;
        Ok(())
    }

    /// Readies slots for this many pieces, and returns how many threads have some. That is 0 if the
    /// system has no memory to pin.
    pub fn seats(&mut self, pieces: usize) -> Result<usize> {
        let wanted = pieces.min(*SEATS);
        while self.slots.len() < wanted * SLOTS_PER_SEAT && !self.exhausted {
            match Slot::new(self.context, self.context.stream()?, SLOT_BYTES) {
                Ok(slot) => self.slots.push(slot),
                Err(error) if error.cause == Cause::OutOfMemory => self.exhausted = true,
                Err(error) => return Err(error),
            }
        }
        Ok(wanted.min(self.slots.len() / SLOTS_PER_SEAT))
    }

    /// Takes `0..count` through the slots, after all that is on the main stream. Pieces begin in order,
    /// and unless there is an error, each one that begins also ends.
    pub fn share<P: Pieces>(&mut self, seats: usize, count: usize, pieces: &P) -> Result<()> {
        self.wait()?;
        let (context, slots) = (self.context, &self.slots[..seats * SLOTS_PER_SEAT]);
        let (next, first_error) = (AtomicUsize::new(0), OnceLock::new());
        let stop = || next.fetch_max(count, Ordering::Relaxed);
        let end = |pending: Option<P::Pending>, slot: Slot| {
            if let Some(pending) = pending {
                slot.stream.wait()?;
                if !pieces.end(pending, slot)? {
                    stop();
                }
            }
            Ok(())
        };
        let work = |seat: usize| {
            let _bound = context.bind()?;
            let (mut this, mut other) = (seat * SLOTS_PER_SEAT, seat * SLOTS_PER_SEAT + 1);
            let mut in_other = None;
            loop {
                let piece = next.fetch_add(1, Ordering::Relaxed);
                if piece >= count {
                    return end(in_other, slots[other]);
                }
                let in_this = pieces.begin(piece, slots[this], this)?;
                end(in_other.replace(in_this), slots[other])?;
                (this, other) = (other, this);
            }
        };
        self.crew.run(seats, &|seat| {
            if let Err(error) = work(seat) {
                stop();
                let _ = first_error.set(error);
            }
        });
        let Some(error) = first_error.into_inner() else { return Ok(()) };
        // The caller is about to give up memory that the slots' streams may be using.
        let _ = context.wait();
        Err(error)
    }
}

impl Slot {
    fn new(context: Context, stream: Stream, bytes: usize) -> Result<Self> {
        let data = context.pin(bytes + REPLY_BYTES)?;
        Ok(Self { stream, data, reply: data.at(bytes) })
    }
}
