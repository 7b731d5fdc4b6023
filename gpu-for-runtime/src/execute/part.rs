//! One kernel launch, with the spans of host arrays that travel in the same slot.

use std::borrow::Cow;
use std::ops::Range;
use std::slice;
use std::sync::atomic::Ordering;

use smallvec::SmallVec;

use super::audit::Audit;
use super::operand::{self, Operand};
use super::{Addresses, Job};
use crate::base::error::Result;
use crate::driver::Stream;
use crate::memory::staging::{REPLY_BYTES, Slot};
use crate::memory::{Buffer, Transfer};
use crate::schedule::{Claim, Grids, Results};

/// A part that has been queued.
pub struct Part {
    /// What to unpack, and from which offset of the slot.
    outputs: SmallVec<[(Transfer, usize); 4]>,
    reply: Option<Reply>,
    pub bytes_up: u64,
    _memory: Workspace,
}

/// The device memory that holds what a part has to say, once it has finished.
#[derive(Clone, Copy)]
pub struct Reply {
    pub address: u64,
    pub bytes: usize,
}

/// The device memory that a part has to itself.
pub struct Workspace {
    /// Memory that the caller has set aside.
    spare: Range<u64>,
    /// What did not fit in that.
    extra: SmallVec<[Buffer; 2]>,
}

/// How a span gets to the kernel. Spans lie in the slot in this order, so one copy each way moves them all.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Up,
    UpAndDown,
    Down,
    /// The kernel uses the slot itself.
    Mapped,
}

impl Route {
    fn of(job: &Job<'_>, operand: &Operand<'_>) -> Self {
        match (operand.writes(), operand.overwritten) {
            _ if operand.is_dense() && !job.plan.cost.is_long() => Self::Mapped,
            (false, _) => Self::Up,
            (true, false) => Self::UpAndDown,
            (true, true) => Self::Down,
        }
    }
}

/// The device memory that a part needs for these spans.
pub fn copied_bytes(job: &Job<'_>, operand: &Operand<'_>) -> usize {
    if Route::of(job, operand) == Route::Mapped { 0 } else { operand.bytes() }
}

impl Part {
    /// Packs the spans into the slot, and queues their upload, the kernel and the downloads.
    ///
    /// # Safety
    /// `packed` must be on the host, fit in the slot and cover these positions. `addresses` must have every
    /// other array of the `batch`. The slot and the workspace are the part's until its stream has done the work.
    #[inline]
    pub unsafe fn begin<'o>(
        job: &Job<'_>,
        positions: Range<u64>,
        batch: &[Operand<'_>],
        packed: impl Iterator<Item = &'o Operand<'o>> + Clone,
        addresses: &mut Addresses,
        (slot, mut memory): (Slot, Workspace),
        earlier: Option<&Results>,
    ) -> Result<Self> {
        let (mut outputs, mut bytes_up) = (SmallVec::new(), 0);
        let twin = memory.take(job, packed.clone().map(|operand| copied_bytes(job, operand)).sum())?;
        let mut offset = 0;
        let [up_only, up, down, _] = [Route::Up, Route::UpAndDown, Route::Down, Route::Mapped].map(|route| {
            for operand in packed.clone().filter(|operand| Route::of(job, operand) == route) {
                let base = if route == Route::Mapped { slot.data.mapped } else { twin };
                let origin = operand.origin(base + offset as u64);
                addresses[operand.arg] = origin;
                // SAFETY: the span has its own room in the slot.
                unsafe {
                    let input = operand.input(origin);
                    input.pack(slot.data.at(offset).host);
                    bytes_up += input.host_bytes();
                    if operand.writes() {
                        let skipped =
                            (operand.written.start - operand.span.start) * operand.element.layout.size;
                        outputs.push((operand.output(origin), offset + skipped));
                    }
                }
                offset += operand.bytes();
            }
            offset
        });

        let stream = slot.stream;
        // SAFETY: the twin has the slot's layout, every span is at its address, and a small reply fits.
        unsafe {
            if up > 0 {
                stream.upload(twin, slot.data.host, up)?;
            }
            let grids = job.scheduled.grids(positions.clone(), addresses, job.compiled.can_fail);
            let mut enqueue = |claims: &[Claim]| enqueue(job, stream, &mut memory, &grids, earlier, claims);
            let reply = if job.scheduled.is_audited() {
                let operands = operand::narrow(job.launch, batch, positions);
                let audit = Audit::begin(job, stream, &operands, addresses)?;
                let reply = enqueue(&audit.claims)?;
                audit.end(reply)?;
                reply
            } else {
                enqueue(&[])?
            };
            if down > up_only {
                stream.download(slot.data.at(up_only).host, twin + up_only as u64, down - up_only)?;
            }
            if let Some(Reply { address, bytes: bytes @ ..=REPLY_BYTES }) = reply {
                stream.download(slot.reply.host, address, bytes)?;
            }
            Ok(Self { outputs, reply, bytes_up, _memory: memory })
        }
    }

    /// Whether the host needs nothing from the part.
    #[inline]
    pub fn is_silent(&self) -> bool {
        self.reply.is_none() && self.outputs.is_empty()
    }

    /// # Safety
    /// The stream must have done the part, and the slot must not be used again while the bytes are.
    pub unsafe fn reply<'s>(&self, slot: &'s Slot) -> Result<Option<Cow<'s, [u8]>>> {
        let Some(Reply { address, bytes }) = self.reply else { return Ok(None) };
        if bytes <= REPLY_BYTES {
            // SAFETY: `begin` queued the download, and the caller vouches that it is done.
            return Ok(Some(unsafe { slice::from_raw_parts(slot.reply.host, bytes) }.into()));
        }
        let mut large = vec![0; bytes];
        // SAFETY: the part still has its workspace, and a download to pageable memory blocks.
        unsafe { slot.stream.download(large.as_mut_ptr(), address, bytes) }?;
        slot.stream.wait()?;
        Ok(Some(large.into()))
    }

    /// Stores the results in the user's arrays, and returns their size.
    ///
    /// # Safety
    /// The stream must have done the part, without a failure.
    pub unsafe fn unpack(&self, slot: &Slot) -> u64 {
        for (output, offset) in &self.outputs {
            // SAFETY: the kernel or the download has put the elements there.
            unsafe { output.unpack(slot.data.at(*offset).host) };
        }
        self.outputs.iter().map(|(output, _)| output.host_bytes()).sum()
    }
}

impl Workspace {
    /// Uses `spare` first, and then the pool.
    #[inline]
    pub fn new(spare: Option<&Buffer>) -> Self {
        let spare = spare.map_or(0..0, |buffer| buffer.address()..buffer.address() + buffer.bytes() as u64);
        Self { spare, extra: SmallVec::new() }
    }

    #[inline]
    fn take(&mut self, job: &Job<'_>, bytes: usize) -> Result<u64> {
        let start = self.spare.start;
        if bytes as u64 <= self.spare.end - start {
            self.spare.start += bytes as u64;
            return Ok(start);
        }
        let buffer = job.gpu.allocate(bytes)?;
        let address = buffer.address();
        self.extra.push(buffer);
        Ok(address)
    }
}

/// Prepares the scratch memory of a part, and queues its grids.
///
/// # Safety
/// Each array must be where the grids were told that it is.
#[inline]
unsafe fn enqueue(
    job: &Job<'_>,
    stream: Stream,
    memory: &mut Workspace,
    grids: &Grids<'_>,
    earlier: Option<&Results>,
    claims: &[Claim],
) -> Result<Option<Reply>> {
    let base = memory.take(job, grids.scratch.as_ref().map_or(0, |scratch| scratch.bytes))?;
    // SAFETY: each offset is within the scratch memory, and the bytes are pageable.
    let upload =
        |offset, bytes: &[u8]| unsafe { stream.upload(base + offset as u64, bytes.as_ptr(), bytes.len()) };
    if let Some(scratch) = &grids.scratch {
        // SAFETY: the range is within the scratch memory.
        unsafe { stream.set(base + scratch.zeroed.start as u64, 0, scratch.zeroed.len()) }?;
        if !claims.is_empty() {
            upload(scratch.claims, &Claim::bytes(claims))?;
        }
    }
    grids.try_for_each(base, earlier, |shape, parameters| {
        if let Some(scratch) = grids.scratch.as_ref().filter(|_| !parameters.spilled.is_empty()) {
            upload(scratch.spill, parameters.spilled)?;
        }
        // SAFETY: the entry was written from the same list of parameters, and the caller answers for the arrays.
        unsafe { stream.launch(job.compiled.function, shape, parameters.pointers) }?;
        job.launched.store(true, Ordering::Relaxed);
        Ok(())
    })?;
    let reply = grids.scratch.as_ref().and_then(|scratch| scratch.reply.as_ref());
    Ok(reply.map(|reply| Reply { address: base + reply.start as u64, bytes: reply.len() }))
}

/// The scratch memory that a part of this many positions would ask for.
pub fn scratch_bytes(job: &Job<'_>, positions: u64) -> usize {
    let addresses = job.no_addresses();
    let grids = job.scheduled.grids(0..positions, &addresses, job.compiled.can_fail);
    grids.scratch.map_or(0, |scratch| scratch.bytes)
}
