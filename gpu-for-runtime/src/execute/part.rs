//! One kernel launch, with the spans of host arrays that travel in the same slot.

use std::borrow::Cow;
use std::ffi::c_void;
use std::ops::Range;
use std::slice;
use std::sync::atomic::Ordering;

use smallvec::SmallVec;

use super::audit::Audit;
use super::operand::{self, Operand};
use super::{Addresses, Job};
use crate::base::error::{DeviceError, Result};
use crate::driver::Stream;
use crate::memory::staging::{REPLY_BYTES, Slot};
use crate::memory::{Buffer, Transfer};
use crate::model::GridShape;
use crate::schedule::{Claim, Queue, Reply, Results};

/// A part that has been queued.
pub struct Part {
    /// What to unpack, and from which offset of the slot.
    outputs: SmallVec<[(Transfer, usize); 4]>,
    reply: Option<Reply>,
    pub bytes_up: u64,
    _memory: Workspace,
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
            _ if operand.is_dense() && !job.launch.program.heavy => Self::Mapped,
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
            let mut queue = StreamQueue { job, stream, memory: &mut memory };
            let mut enqueue = |positions, claims: &[Claim]| {
                job.kernel.enqueue(&mut queue, positions, addresses, job.compiled.can_fail, earlier, claims)
            };
            let reply = if job.kernel.is_audited() {
                let operands = operand::narrow(job.launch, batch, positions.clone());
                let audit = Audit::begin(job, stream, &operands, addresses)?;
                let reply = enqueue(positions, &audit.claims)?;
                audit.end(reply)?;
                reply
            } else {
                enqueue(positions, &[])?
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

struct StreamQueue<'q, 'a> {
    job: &'q Job<'a>,
    stream: Stream,
    memory: &'q mut Workspace,
}

impl Queue for StreamQueue<'_, '_> {
    type Error = DeviceError;

    fn scratch(&mut self, bytes: usize) -> Result<u64> {
        self.memory.take(self.job, bytes)
    }

    fn zero(&mut self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: a kernel names only its scratch memory.
        unsafe { self.stream.set(address, 0, bytes) }
    }

    fn upload(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: a kernel names only its scratch memory, and its bytes are pageable.
        unsafe { self.stream.upload(address, bytes.as_ptr(), bytes.len()) }
    }

    #[inline]
    unsafe fn launch(&mut self, shape: GridShape, parameters: &mut [*mut c_void]) -> Result<()> {
        // SAFETY: the caller vouches for the parameters.
        unsafe { self.stream.launch(self.job.compiled.function, shape, parameters) }?;
        self.job.launched.store(true, Ordering::Relaxed);
        Ok(())
    }
}

/// The scratch memory that a part of this many positions would ask for.
pub fn scratch_bytes(job: &Job<'_>, positions: u64) -> usize {
    struct Rehearsal;
    impl Queue for Rehearsal {
        /// The answer, which ends the rehearsal.
        type Error = usize;
        fn scratch(&mut self, bytes: usize) -> Result<u64, usize> {
            Err(bytes)
        }
        fn zero(&mut self, _: u64, _: usize) -> Result<(), usize> {
            Ok(())
        }
        fn upload(&mut self, _: u64, _: &[u8]) -> Result<(), usize> {
            Ok(())
        }
        unsafe fn launch(&mut self, _: GridShape, _: &mut [*mut c_void]) -> Result<(), usize> {
            Ok(())
        }
    }
    let (addresses, earlier) = (job.no_addresses(), Results::new(job.kernel));
    // SAFETY: nothing is launched.
    let asked = unsafe {
        job.kernel.enqueue(
            &mut Rehearsal,
            0..positions,
            &addresses,
            job.compiled.can_fail,
            Some(&earlier),
            &[],
        )
    };
    asked.err().unwrap_or(0)
}
