//! Runs the chunks of a batch on the crew, so that copies and kernels overlap.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::chunks::Chunks;
use super::operand::{self, Operand};
use super::part::{self, Part};
use super::{Addresses, Job};
use crate::base::error::{Cause, Result};
use crate::base::lock;
use crate::driver::PinnedBuffer;
use crate::memory::staging::{BUFFERS_PER_THREAD, Pieces};
use crate::memory::transfer::Direction;
use crate::memory::{Buffer, Session};
use crate::schedule::Results;

/// Device memory for each pinned buffer of up to `threads` threads, so that none runs short once results are
/// reaching the user.
pub fn workspaces(job: &Job<'_>, chunks: &Chunks<'_>, threads: usize) -> Result<Vec<Option<Buffer>>> {
    let bytes = chunks.copied_bytes + part::scratch_bytes(job, chunks.len);
    let mut all = Vec::new();
    while all.len() < threads * BUFFERS_PER_THREAD {
        match (bytes > 0).then(|| job.gpu.allocate(bytes)).transpose() {
            Ok(buffer) => all.push(buffer),
            Err(error) if error.cause == Cause::OutOfMemory && all.len() >= BUFFERS_PER_THREAD => break,
            Err(error) => return Err(error),
        }
    }
    Ok(all)
}

/// # Safety
/// `addresses` has every array that the chunks do not carry, as [`Part::begin`] requires.
pub unsafe fn run<'a>(
    job: &Job<'a>,
    session: &mut Session<'_>,
    results: &mut Results,
    chunks: &Chunks<'a>,
    operands: &[Operand<'a>],
    workspaces: &[Option<Buffer>],
    addresses: &Addresses,
) -> Result<()> {
    let (threads, count) = (workspaces.len() / BUFFERS_PER_THREAD, chunks.count());
    tracing::debug!(target: "gpu_for", kernel = job.launch.program.name, chunks = count, threads, "overlapping");
    let replies = Mutex::new(Replies { results, next: 0, early: HashMap::new() });
    let pipeline = Pipeline {
        job,
        chunks,
        operands,
        workspaces,
        addresses,
        replies,
        bytes_up: 0.into(),
        bytes_down: 0.into(),
    };
    let outcome = session.staging.share(threads, count, &pipeline);
    Direction::Up.record(pipeline.bytes_up.into_inner());
    Direction::Down.record(pipeline.bytes_down.into_inner());
    outcome
}

struct Pipeline<'p, 'a> {
    job: &'p Job<'a>,
    chunks: &'p Chunks<'a>,
    /// All those of the batch.
    operands: &'p [Operand<'a>],
    workspaces: &'p [Option<Buffer>],
    addresses: &'p Addresses,
    replies: Mutex<Replies<'p>>,
    bytes_up: AtomicU64,
    bytes_down: AtomicU64,
}

// SAFETY: the only pointers that threads follow are those of the carried arrays, whose elements are
// `Send + Sync`, and which chunks share only to read them.
unsafe impl Sync for Pipeline<'_, '_> {}

/// Puts the chunks' replies back in order, so that no thread waits for another.
struct Replies<'p> {
    results: &'p mut Results,
    next: usize,
    early: HashMap<usize, Option<Vec<u8>>>,
}

impl Pieces for Pipeline<'_, '_> {
    type Pending<'b>
        = (usize, Part<'b>)
    where
        Self: 'b;

    fn begin<'b>(
        &'b self,
        chunk: usize,
        buffer: &'b mut PinnedBuffer,
        number: usize,
    ) -> Result<Self::Pending<'b>> {
        let portion = self.chunks.portion(self.job, chunk);
        let spans = operand::narrow(self.job.launch, &self.chunks.carried, &portion);
        let room = (buffer, self.workspaces[number].as_ref().map(Buffer::span).unwrap_or_default());
        // SAFETY: the promise of `run`. The spans are the chunk's own, and the workspace goes with the buffer.
        let part = unsafe {
            Part::begin(
                self.job,
                &portion,
                self.operands,
                spans.iter(),
                &mut self.addresses.clone(),
                room,
                None,
            )
        }?;
        self.bytes_up.fetch_add(part.bytes_up, Ordering::Relaxed);
        Ok((chunk, part))
    }

    fn end<'b>(&'b self, (chunk, mut part): Self::Pending<'b>) -> Result<bool> {
        let scheduled = self.job.scheduled;
        let reply = part.wait()?.map(Vec::from);
        let failed = reply.as_ref().is_some_and(|reply| {
            let mut alone = Results::new(scheduled);
            alone.absorb(scheduled, reply);
            alone.failed()
        });
        if !failed {
            self.job.commit(&self.chunks.carried);
            // SAFETY: the chunk has finished without a failure.
            self.bytes_down.fetch_add(unsafe { part.unpack() }, Ordering::Relaxed);
        }

        let Replies { results, next, early } = &mut *lock(&self.replies);
        early.insert(chunk, reply);
        while let Some(reply) = early.remove(next) {
            if let Some(reply) = reply.filter(|_| !results.failed()) {
                results.absorb(scheduled, &reply);
            }
            *next += 1;
        }
        Ok(!failed)
    }
}
