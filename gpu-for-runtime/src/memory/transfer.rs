//! Copies of whole spans between host arrays and device memory.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::profile;
use crate::driver::Stream;
use crate::memory::Session;
use crate::memory::staging::{Pieces, SLOT_BYTES, SMALL_BYTES, Slot, piece_bytes};
use crate::model::Element;

/// Consecutive elements, with their places on the host and on the device.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    host: *mut u8,
    device: u64,
    count: usize,
    element: &'static Element,
}

// SAFETY: elements are `Send + Sync`, and threads work on different ones.
unsafe impl Sync for Transfer {}

impl Transfer {
    /// This range of an array that has its element 0 at `host`, and would have it at `device`.
    ///
    /// # Safety
    /// While the transfer is in use, both places must be valid for its direction, and the host's free
    /// of conflicting uses.
    pub unsafe fn new(element: &'static Element, host: *mut u8, device: u64, range: Range<usize>) -> Self {
        Self { host, device, count: 0, element }.part(range)
    }

    /// The size on the device.
    pub(crate) fn bytes(&self) -> usize {
        self.count * self.element.layout.size
    }

    /// The size that a profile counts.
    pub(crate) fn host_bytes(&self) -> u64 {
        (self.count * self.element.host_size) as u64
    }

    /// # Safety
    /// `to` must be valid for [`Self::bytes`].
    pub(crate) unsafe fn pack(&self, to: *mut u8) {
        // SAFETY: the constructor vouches for one side, and the caller for the other.
        unsafe { (self.element.to_device)(self.host, to, self.count) }
    }

    /// # Safety
    /// `from` must hold these elements, as the device left them.
    pub(crate) unsafe fn unpack(&self, from: *const u8) {
        // SAFETY: the constructor vouches for one side, and the caller for the other.
        unsafe { (self.element.to_host)(from, self.host, self.count) }
    }

    fn part(&self, range: Range<usize>) -> Self {
        Self {
            host: self.host.wrapping_add(range.start * self.element.host_size),
            device: self
                .device
                .wrapping_add((range.start as u64).wrapping_mul(self.element.layout.size as u64)),
            count: range.len(),
            element: self.element,
        }
    }

    fn pieces(&self, bytes: usize) -> impl Iterator<Item = Self> {
        let step = (bytes / self.element.layout.size).max(1);
        (0..self.count).step_by(step).map(move |start| self.part(start..self.count.min(start + step)))
    }

    /// # Safety
    /// `via` must have room for [`Self::bytes`] until the stream has done the copy.
    unsafe fn begin(&self, direction: Direction, stream: Stream, via: *mut u8) -> Result<()> {
        // SAFETY: the constructor vouches for the device's side, and the caller for `via`.
        unsafe {
            match direction {
                Direction::Up => {
                    self.pack(via);
                    stream.upload(self.device, via, self.bytes())
                }
                Direction::Down => stream.download(via, self.device, self.bytes()),
            }
        }
    }

    /// # Safety
    /// The stream must have done what [`Self::begin`] queued with this `via`.
    unsafe fn end(&self, direction: Direction, via: *mut u8) {
        if direction == Direction::Down {
            // SAFETY: the caller vouches that the elements have arrived.
            unsafe { self.unpack(via) }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Up,
    Down,
}

impl Direction {
    /// Tells the profile and the trace.
    pub(crate) fn record(self, bytes: u64) {
        if bytes == 0 {
            return;
        }
        match self {
            Self::Up => profile::count(|total| total.bytes_to_device += bytes),
            Self::Down => profile::count(|total| total.bytes_to_host += bytes),
        }
        tracing::debug!(target: "gpu_for", bytes, "{}", if self == Self::Up { "uploaded" } else { "downloaded" });
    }
}

impl Session<'_> {
    /// Later work on the main stream sees the elements. The host's are free again on return.
    pub fn upload(&mut self, transfers: &[Transfer]) -> Result<()> {
        self.transfer(Direction::Up, transfers)
    }

    /// Waits for the main stream, and brings the elements to the host.
    pub fn download(&mut self, transfers: &[Transfer]) -> Result<()> {
        self.transfer(Direction::Down, transfers)
    }

    /// Queues the filling of device memory with `count` copies of a value, and at least one.
    ///
    /// # Safety
    /// The memory must be valid.
    pub unsafe fn fill(&mut self, address: u64, count: usize, value: &[u8]) -> Result<()> {
        let (stream, bytes) = (self.gpu.main, count * value.len());
        // SAFETY: all of this stays within the caller's memory, and `value` is pageable.
        unsafe {
            if value.iter().all(|&byte| byte == value[0]) {
                return stream.set(address, value[0], bytes);
            }
            let seed = value.repeat(count.min(4096usize.div_ceil(value.len())));
            stream.upload(address, seed.as_ptr(), seed.len())?;
            let mut done = seed.len();
            while done < bytes {
                let more = done.min(bytes - done);
                stream.copy(address + done as u64, address, more)?;
                done += more;
            }
        }
        Ok(())
    }

    /// Queues a copy within the device.
    ///
    /// # Safety
    /// Both places must be valid, and must not overlap.
    pub unsafe fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the memory.
        unsafe { self.gpu.main.copy(to, from, bytes) }
    }

    fn transfer(&mut self, direction: Direction, transfers: &[Transfer]) -> Result<()> {
        match transfers.iter().map(Transfer::bytes).sum() {
            0 => return Ok(()),
            bytes @ ..=SMALL_BYTES => self.through_ring(direction, transfers, bytes)?,
            bytes => {
                let pieces: Vec<_> =
                    transfers.iter().flat_map(|all| all.pieces(piece_bytes(bytes))).collect();
                let fit = pieces.iter().all(|piece| piece.bytes() <= SLOT_BYTES);
                match if fit { self.staging.seats(pieces.len())? } else { 0 } {
                    0 => self.through_pageable(direction, &pieces)?,
                    seats => self.staging.share(seats, pieces.len(), &Staged(direction, &pieces))?,
                }
            }
        }
        direction.record(transfers.iter().map(Transfer::host_bytes).sum());
        Ok(())
    }

    fn through_ring(&mut self, direction: Direction, transfers: &[Transfer], bytes: usize) -> Result<()> {
        let slot = self.staging.small(bytes)?;
        let places = transfers.iter().filter(|transfer| transfer.count > 0).scan(0, |offset, transfer| {
            let place = slot.data.at(*offset).host;
            *offset += transfer.bytes();
            Some((transfer, place))
        });
        for (transfer, place) in places.clone() {
            // SAFETY: each has its own part of the ring, which is not handed out again before a wait.
            unsafe { transfer.begin(direction, slot.stream, place) }?;
        }
        if direction == Direction::Down {
            self.staging.wait()?;
            // SAFETY: the stream is idle.
            places.for_each(|(transfer, place)| unsafe { transfer.end(direction, place) });
        }
        Ok(())
    }

    /// For elements that are larger than a slot, and systems that will pin no more.
    fn through_pageable(&mut self, direction: Direction, pieces: &[Transfer]) -> Result<()> {
        let mut buffer = Vec::<u8>::with_capacity(pieces.iter().map(Transfer::bytes).max().unwrap_or(0));
        for piece in pieces {
            // SAFETY: the buffer has room, and the driver is done with pageable memory when a copy returns.
            unsafe {
                piece.begin(direction, self.gpu.main, buffer.as_mut_ptr())?;
                self.staging.wait()?;
                piece.end(direction, buffer.as_mut_ptr());
            }
        }
        Ok(())
    }
}

/// Pieces that each fit in a slot.
struct Staged<'a>(Direction, &'a [Transfer]);

impl Pieces for Staged<'_> {
    type Pending = usize;

    fn begin(&self, piece: usize, slot: Slot, _: usize) -> Result<usize> {
        // SAFETY: the piece fits, and has the slot until it ends.
        unsafe { self.1[piece].begin(self.0, slot.stream, slot.data.host) }.map(|()| piece)
    }

    fn end(&self, piece: usize, slot: Slot) -> Result<bool> {
        // SAFETY: the stream is idle.
        unsafe { self.1[piece].end(self.0, slot.data.host) };
        Ok(true)
    }
}
