//! One run of the kernel, with the spans of host arrays that travel in the same pinned buffer.

use std::borrow::Cow;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::Ordering;

use smallvec::SmallVec;

use super::audit::Audit;
use super::operand::{self, Operand, Piece};
use super::{Addresses, Job};
use crate::base::error::Result;
use crate::driver::{DeviceSpan, KernelCall, PinnedBuffer};
use crate::memory::pool::ALIGNMENT;
use crate::memory::staging::REPLY_BYTES;
use crate::memory::{Buffer, HostSpan};
use crate::model::Portion;
use crate::schedule::{Claim, Grids, Packed, Results};

/// A part that has been queued.
pub struct Part<'p> {
    buffer: &'p mut PinnedBuffer,
    /// What to unpack, and from which offset of the buffer.
    outputs: SmallVec<[(HostSpan<'p>, usize); 4]>,
    /// Its place in the scratch memory, and the offset in the buffer that it goes to if it fits.
    reply: Option<(Range<usize>, usize)>,
    pub bytes_up: u64,
    scratch: Workspace<'p>,
    _copies: Workspace<'p>,
}

/// Device memory that a part has to itself.
enum Workspace<'p> {
    /// Set aside by the caller.
    Spare(DeviceSpan<'p>),
    Pooled(Buffer),
}

/// How a span gets to the kernel. Spans lie in the buffer in this order, so one copy each way moves them all.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Up,
    UpAndDown,
    Down,
    /// The kernel uses the pinned buffer itself.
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

impl<'p> Part<'p> {
    /// Packs the spans into the buffer, and queues their upload, the kernel and the downloads. Device memory
    /// comes from `spare` first, and then from the pool.
    ///
    /// # Safety
    /// `packed` covers the portion. `addresses` has every other array of the `batch`, whose span is there
    /// with its current values unless it is overwritten. Those spans and `spare` stay so until the buffer's stream
    /// has done the part, and nothing else writes what the part uses.
    #[inline]
    pub unsafe fn begin<'o, 'a: 'o + 'p>(
        job: &Job<'_>,
        portion: &Portion,
        batch: &[Operand<'_>],
        packed: impl Iterator<Item = &'o Operand<'a>> + Clone,
        addresses: &mut Addresses,
        (buffer, mut spare): (&'p mut PinnedBuffer, DeviceSpan<'p>),
        earlier: Option<&Results>,
    ) -> Result<Self> {
        let start = buffer.make_room(operand::host_bytes(packed.clone()) + REPLY_BYTES, ALIGNMENT)?;
        let copies = Workspace::take(job, &mut spare, packed.clone().map(|it| copied_bytes(job, it)).sum())?;
        let (mut outputs, mut bytes_up, mut offset) = (SmallVec::new(), 0, 0);
        let [up_only, up, down, end] =
            [Route::Up, Route::UpAndDown, Route::Down, Route::Mapped].map(|route| {
                for operand in packed.clone().filter(|operand| Route::of(job, operand) == route) {
                    let place = start + offset;
                    let address = match route {
                        Route::Mapped => buffer.address(place),
                        _ => copies.span().slice(offset..offset + operand.bytes()).address(),
                    };
                    for Piece { elements, offset } in operand.inputs() {
                        elements.pack(buffer.bytes(place + offset), address + offset as u64);
                        bytes_up += elements.host_bytes();
                    }
                    if route == Route::Mapped {
                        buffer.map(place..place + operand.bytes());
                    }
                    addresses[operand.arg] = operand.origin(address);
                    operand.outputs().for_each(|it| outputs.push((it.elements, place + it.offset)));
                    offset += operand.bytes();
                }
                offset
            });
        if up > 0 {
            buffer.upload(copies.span().slice(..up), start)?;
        }

        let stream = buffer.stream();
        let mut grids = job.scheduled.grids(portion, addresses, job.compiled.can_fail);
        let scratch = Workspace::take(job, &mut spare, grids.scratch.as_ref().map_or(0, |it| it.bytes))?;
        let reply = grids.scratch.as_ref().and_then(|scratch| scratch.reply.clone());
        // A short reduction is mostly waiting, so its totals come with no memset before them and no copy after.
        let is_direct = grids.scratch.as_ref().is_some_and(|it| it.has_only_totals) && stream.is_main();
        if let Some(reply) = reply.as_ref().filter(|reply| is_direct && reply.len() <= REPLY_BYTES) {
            buffer.bytes(start + end)[..reply.len()].fill(MaybeUninit::new(0));
            grids.reply = Some(buffer.map(start + end..start + end + reply.len()));
        }
        // SAFETY: each array is at its address: the packed ones from above, and the rest by the caller's promise.
        let mut enqueue = |claims: &[Claim]| unsafe {
            enqueue(job, (buffer, start + end + REPLY_BYTES), scratch.span(), &grids, earlier, claims)
        };
        if job.scheduled.is_audited() {
            let operands =
                Vec::from_iter(operand::narrow(job.launch, batch, portion).iter().map(Operand::packed));
            let spans = operands.iter().filter(|operand| !operand.span.is_empty()).map(|operand| {
                let size = operand.element.layout.size;
                let address = addresses[operand.arg].wrapping_add((operand.span.start * size) as u64);
                // SAFETY: the span is at its address, and an audit poisons only what the kernel overwrites.
                (operand, unsafe { DeviceSpan::from_raw(address, operand.span.len() * size) })
            });
            let audit = Audit::begin(job, stream, spans)?;
            enqueue(&audit.claims)?;
            audit.end(scratch.span().slice(reply.clone().expect("an audited kernel replies")))?;
        } else {
            enqueue(&[])?;
        }

        if down > up_only {
            buffer.download(start + up_only, copies.span().slice(up_only..down))?;
        }
        if let Some(reply) = reply.clone().filter(|reply| grids.reply.is_none() && reply.len() <= REPLY_BYTES)
        {
            buffer.download(start + end, scratch.span().slice(reply))?;
        }
        let reply = reply.map(|reply| (reply, start + end));
        Ok(Self { buffer, outputs, reply, bytes_up, scratch, _copies: copies })
    }

    /// Whether the host needs nothing from the part.
    #[inline]
    pub fn is_silent(&self) -> bool {
        self.reply.is_none() && self.outputs.is_empty()
    }

    /// Waits for the part, and gives its reply.
    pub fn wait(&mut self) -> Result<Option<Cow<'_, [u8]>>> {
        self.buffer.wait()?;
        let Some((reply, offset)) = self.reply.clone() else { return Ok(None) };
        Ok(Some(match reply.len() {
            // SAFETY: `begin`, or the download that it queued, has filled these bytes.
            ..=REPLY_BYTES => unsafe { self.buffer.bytes(offset)[..reply.len()].assume_init_ref() }.into(),
            _ => self.buffer.stream().read(self.scratch.span().slice(reply))?.into(),
        }))
    }

    /// Stores the results in the user's arrays, and returns their size.
    ///
    /// # Safety
    /// The part's reply shows no failure.
    pub unsafe fn unpack(self) -> u64 {
        for &(output, offset) in &self.outputs {
            // SAFETY: the kernel has run to its end, and so has left values in all that it writes.
            unsafe { output.unpack(self.buffer.bytes(offset)) };
        }
        self.outputs.iter().map(|(output, _)| output.host_bytes()).sum()
    }
}

impl<'p> Workspace<'p> {
    /// Takes from the front of `spare`, or else from the pool.
    #[inline]
    fn take(job: &Job<'_>, spare: &mut DeviceSpan<'p>, bytes: usize) -> Result<Self> {
        if bytes > spare.len() {
            return job.gpu.allocate(bytes).map(Self::Pooled);
        }
        let taken = spare.slice(..bytes);
        *spare = spare.slice(bytes..);
        Ok(Self::Spare(taken))
    }

    #[inline]
    fn span(&self) -> DeviceSpan<'_> {
        match self {
            Self::Spare(span) => *span,
            Self::Pooled(buffer) => buffer.span(),
        }
    }
}

/// Prepares the scratch memory of a part, and queues its grids. The part has the buffer up to `taken`.
///
/// # Safety
/// Each array must be where the grids were told that it is, until the stream has run them.
#[inline]
unsafe fn enqueue(
    job: &Job<'_>,
    (buffer, taken): (&mut PinnedBuffer, usize),
    memory: DeviceSpan<'_>,
    grids: &Grids<'_>,
    earlier: Option<&Results>,
    claims: &[Claim],
) -> Result<()> {
    let stream = buffer.stream();
    let mut upload = |offset, bytes: &[u8]| {
        buffer.map(0..taken);
        buffer.send(memory.slice(offset..offset + bytes.len()), bytes)
    };
    if let Some(scratch) = &grids.scratch {
        assert!(scratch.bytes <= memory.len());
        if grids.reply.is_none() {
            stream.set(memory.slice(scratch.zeroed.clone()), 0)?;
        }
        if !claims.is_empty() {
            upload(scratch.claims, &Claim::bytes(claims))?;
        }
    }
    grids.try_for_each(memory.address(), earlier, |shape, parameters| {
        if let Some(scratch) = grids.scratch.as_ref().filter(|_| !parameters.spilled.is_empty()) {
            upload(scratch.spill, parameters.spilled)?;
        }
        let Packed { bytes, offsets, .. } = parameters;
        let call = KernelCall { function: job.compiled.function, shape, bytes, offsets };
        // SAFETY: the entry was written from the same list of parameters, and the caller answers for the arrays.
        unsafe { stream.launch(call, job.may_be_held()) }?;
        job.launched.store(true, Ordering::Relaxed);
        job.kernels.fetch_add(1, Ordering::Relaxed);
        Ok(())
    })
}

/// The scratch memory that a part of this many positions would ask for.
pub fn scratch_bytes(job: &Job<'_>, positions: u64) -> usize {
    let addresses = job.no_addresses();
    let grids =
        job.scheduled.grids(&job.launch.space.portion(0..positions), &addresses, job.compiled.can_fail);
    grids.scratch.map_or(0, |scratch| scratch.bytes)
}
