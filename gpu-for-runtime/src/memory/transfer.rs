//! Copies of whole spans between host arrays and device memory.

use crate::base::error::Result;
use crate::base::profile;
use crate::driver::{DeviceSpan, PinnedBuffer};
use crate::memory::pool::ALIGNMENT;
use crate::memory::staging::{BUFFER_BYTES, Pieces, SMALL_BYTES, piece_bytes};
use crate::memory::{HostSpan, Session};

/// Consecutive elements, with their places on the host and on the device.
#[derive(Clone, Copy, Debug)]
pub struct Transfer<'a> {
    host: HostSpan<'a>,
    device: DeviceSpan<'a>,
}

impl<'a> Transfer<'a> {
    /// The elements take the start of `device`.
    pub fn new(host: HostSpan<'a>, device: DeviceSpan<'a>) -> Self {
        Self { host, device: device.slice(..host.device_bytes()) }
    }

    /// The size on the device.
    fn bytes(&self) -> usize {
        self.device.len()
    }

    fn pieces(&self, direction: Direction, bytes: usize) -> impl Iterator<Item = Self> {
        let (count, size) = (self.host.len(), self.host.element().layout.size);
        let step = if direction == Direction::Up || self.host.is_divisible() { bytes / size } else { count };
        let step = step.max(1);
        (0..count).step_by(step).map(move |start| {
            Self::new(self.host.slice(start..count.min(start + step)), self.device.slice(start * size..))
        })
    }

    /// Queues the copy between the device and this offset of the buffer.
    fn begin(&self, direction: Direction, via: &mut PinnedBuffer, offset: usize) -> Result<()> {
        match direction {
            Direction::Up => {
                self.host.pack(via.bytes(offset), self.device.address());
                via.upload(self.device, offset)
            }
            Direction::Down => via.download(offset, self.device),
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
    pub fn upload(&mut self, transfers: &[Transfer<'_>]) -> Result<()> {
        // SAFETY: an upload asks nothing.
        unsafe { self.transfer(Direction::Up, transfers) }
    }

    /// Waits for the main stream, and brings the elements to the host.
    ///
    /// # Safety
    /// The device then holds values of their types, and no two transfers share a place on the host.
    pub unsafe fn download(&mut self, transfers: &[Transfer<'_>]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer(Direction::Down, transfers) }
    }

    /// Queues the filling of device memory with copies of a value. It must have room for a whole number of them.
    pub fn fill(&mut self, to: DeviceSpan<'_>, value: &[u8]) -> Result<()> {
        let stream = self.gpu.main;
        if value.iter().all(|&byte| byte == value[0]) {
            return stream.set(to, value[0]);
        }
        let seed = value.repeat(to.len().min(4096).div_ceil(value.len()));
        self.staging.ring.make_room(seed.len(), 1)?;
        self.staging.ring.send(to.slice(..seed.len()), &seed)?;
        let mut done = seed.len();
        while done < to.len() {
            let more = done.min(to.len() - done);
            stream.copy(to.slice(done..done + more), to.slice(..more))?;
            done += more;
        }
        Ok(())
    }

    /// # Safety
    /// A download needs the promise of [`Self::download`].
    unsafe fn transfer(&mut self, direction: Direction, transfers: &[Transfer<'_>]) -> Result<()> {
        match transfers.iter().map(Transfer::bytes).sum() {
            0 => return Ok(()),
            // SAFETY: the caller's promise.
            bytes @ ..=SMALL_BYTES => unsafe { self.through_ring(direction, transfers, bytes) }?,
            bytes => {
                let pieces: Vec<_> =
                    transfers.iter().flat_map(|all| all.pieces(direction, piece_bytes(bytes))).collect();
                let fit = pieces.iter().all(|piece| piece.bytes() <= BUFFER_BYTES);
                match if fit { self.staging.threads(pieces.len())? } else { 0 } {
                    // SAFETY: the caller's promise.
                    0 => unsafe { self.through_pageable(direction, &pieces) }?,
                    threads => self.staging.share(threads, pieces.len(), &Staged(direction, &pieces))?,
                }
            }
        }
        direction.record(transfers.iter().map(|transfer| transfer.host.host_bytes()).sum());
        Ok(())
    }

    /// # Safety
    /// As for [`Self::transfer`].
    unsafe fn through_ring(
        &mut self,
        direction: Direction,
        transfers: &[Transfer<'_>],
        bytes: usize,
    ) -> Result<()> {
        let ring = &mut self.staging.ring;
        let start = ring.make_room(bytes, ALIGNMENT)?;
        let places = transfers.iter().filter(|transfer| transfer.bytes() > 0).scan(start, |end, transfer| {
            *end += transfer.bytes();
            Some((transfer, *end - transfer.bytes()))
        });
        for (transfer, offset) in places.clone() {
            transfer.begin(direction, ring, offset)?;
        }
        if direction == Direction::Down {
            ring.wait()?;
            // SAFETY: the device's values have arrived.
            places.for_each(|(transfer, offset)| unsafe { transfer.host.unpack(ring.bytes(offset)) });
        }
        Ok(())
    }

    /// For elements that are larger than a pinned buffer, and systems that will pin no more.
    ///
    /// # Safety
    /// As for [`Self::transfer`].
    unsafe fn through_pageable(&mut self, direction: Direction, pieces: &[Transfer<'_>]) -> Result<()> {
        let mut buffer = Box::<[u8]>::new_uninit_slice(pieces.iter().map(Transfer::bytes).max().unwrap_or(0));
        for piece in pieces {
            let bytes = &mut buffer[..piece.bytes()];
            if direction == Direction::Up {
                piece.host.pack(bytes, piece.device.address());
                self.gpu.main.upload(piece.device, bytes)?;
            } else {
                self.gpu.main.download(bytes, piece.device)?;
                // SAFETY: the device's values have arrived.
                unsafe { piece.host.unpack(bytes) };
            }
        }
        Ok(())
    }
}

/// The pieces of one call of [`Session::transfer`], each of which fits in a pinned buffer.
struct Staged<'a>(Direction, &'a [Transfer<'a>]);

// SAFETY: elements are `Send + Sync`. Each piece goes to one thread, and those that are written are disjoint.
unsafe impl Sync for Staged<'_> {}

impl Pieces for Staged<'_> {
    type Pending<'b>
        = (usize, &'b mut PinnedBuffer, usize)
    where
        Self: 'b;

    fn begin<'b>(
        &'b self,
        piece: usize,
        buffer: &'b mut PinnedBuffer,
        _: usize,
    ) -> Result<Self::Pending<'b>> {
        let offset = buffer.make_room(self.1[piece].bytes(), ALIGNMENT)?;
        self.1[piece].begin(self.0, buffer, offset)?;
        Ok((piece, buffer, offset))
    }

    fn end<'b>(&'b self, (piece, buffer, offset): Self::Pending<'b>) -> Result<bool> {
        buffer.wait()?;
        if self.0 == Direction::Down {
            // SAFETY: the device's values have arrived.
            unsafe { self.1[piece].host.unpack(buffer.bytes(offset)) };
        }
        Ok(true)
    }
}
