//! The host's part of an audit: poisons what a part claims to overwrite, and compares its spans before
//! and after the kernel.

use std::fmt;
use std::sync::{Mutex, MutexGuard};

use super::Job;
use super::operand::Operand;
use super::part::Reply;
use crate::base::audit::{self, POISON};
use crate::base::error::{Cause, Result};
use crate::base::lock;
use crate::driver::Stream;
use crate::memory::Buffer;
use crate::schedule::{Claim, Results};

/// The audit of one part.
pub struct Audit<'a> {
    job: &'a Job<'a>,
    stream: Stream,
    /// By argument.
    pub claims: Vec<Claim>,
    spans: Vec<Span<'a>>,
    /// Parts take turns, so that each change has one author.
    _turn: MutexGuard<'static, ()>,
}

struct Span<'a> {
    operand: &'a Operand<'a>,
    address: u64,
    before: Vec<u8>,
    /// Whether an element that changes must have had one user.
    exclusive: bool,
    marks: Option<Buffer>,
}

impl<'a> Audit<'a> {
    /// # Safety
    /// `operands` are all those of the part, and their spans stay at `addresses` until the audit ends.
    #[cold]
    pub unsafe fn begin(
        job: &'a Job<'a>,
        stream: Stream,
        operands: &'a [Operand<'a>],
        addresses: &[u64],
    ) -> Result<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        let program = job.launch.program;
        let claims = (0..addresses.len()).map(|arg| Claim::named(program.name_of(arg))).collect();
        let mut audit = Self { job, stream, claims, spans: Vec::new(), _turn: lock(&TURN) };
        for operand in operands.iter().filter(|operand| !operand.span.is_empty()) {
            let (arg, size) = (operand.arg, operand.element.layout.size);
            let mut marks = 0;
            if audit::can_afford(operand.span.len(), size) {
                let address = addresses[arg].wrapping_add((operand.span.start * size) as u64);
                // SAFETY: the caller vouches for the span.
                let span = unsafe { audit.watch(operand, address) }?;
                marks = span.marks.as_ref().map_or(0, Buffer::address);
                audit.spans.push(span);
            }
            audit.claims[arg] = audit.claims[arg].with_span(addresses[arg], size, &operand.span, marks);
        }
        Ok(audit)
    }

    /// # Safety
    /// The operand's span must start at `address`.
    unsafe fn watch(&self, operand: &'a Operand<'a>, address: u64) -> Result<Span<'a>> {
        let (job, count) = (self.job, operand.span.len());
        let exclusive =
            job.plan.arrays[operand.arg].exclusive && job.launch.program.uses_whole_elements(operand.arg);
        let wants_marks =
            operand.writes() && (exclusive || operand.overwritten) && job.scheduled.marks_uses(operand.arg);
        let marks = match wants_marks.then(|| job.gpu.allocate(mark_bytes(count))).transpose() {
            // A launch that streams has no room to spare.
            Err(error) if error.cause == Cause::OutOfMemory => None,
            marks => marks?,
        };
        // SAFETY: the caller vouches for the span, the marks are ours, and the poison is pageable.
        unsafe {
            let before = self.download(address, count * operand.element.layout.size)?;
            if operand.overwritten {
                let poison = POISON.repeat(before.len().div_ceil(POISON.len()));
                self.stream.upload(address, poison.as_ptr(), before.len())?;
            }
            if let Some(marks) = &marks {
                self.stream.set(marks.address(), 0, mark_bytes(count))?;
            }
            Ok(Span { operand, address, before, exclusive, marks })
        }
    }

    /// Waits for the kernel, and ends the process if a claim was false.
    ///
    /// # Safety
    /// `reply` must be that of the part's kernel.
    #[cold]
    pub unsafe fn end(self, reply: Option<Reply>) -> Result<()> {
        let Reply { address, bytes } = reply.expect("an audited kernel replies");
        let mut results = Results::new(self.job.scheduled);
        // SAFETY: the caller vouches for the reply.
        results.absorb(self.job.scheduled, &unsafe { self.download(address, bytes) }?);
        if let Some(finding) = results.false_claim() {
            self.refute(format_args!("{finding}"));
        }
        for span in &self.spans {
            // SAFETY: the promise of `begin`. The marks are ours, and `before` is pageable.
            unsafe {
                if results.failed() && span.operand.overwritten {
                    // After a panic an element may keep its old value, which is not poison.
                    self.stream.upload(span.address, span.before.as_ptr(), span.before.len())?;
                    continue;
                }
                let after = self.download(span.address, span.before.len())?;
                self.check_changes(span, &after);
                if let Some(marks) = &span.marks {
                    self.check_marks(
                        span,
                        &after,
                        &self.download(marks.address(), mark_bytes(span.operand.span.len()))?,
                    );
                }
            }
        }
        self.stream.wait()
    }

    fn check_changes(&self, span: &Span<'_>, after: &[u8]) {
        let Operand { span: all, written, element, overwritten, .. } = span.operand;
        let (name, size) = (self.name(span), element.layout.size);
        if *overwritten {
            // Other types have padding, which a kernel may leave alone.
            let words = if element.layout.leaf.is_some() { after.as_chunks().0 } else { &[] };
            if let Some(word) =
                words.iter().position(|word| u64::from_ne_bytes(*word) == u64::from_ne_bytes(POISON))
            {
                let index = all.start + word * POISON.len() / size;
                self.refute(format_args!("`{name}` is overwritten, but element {index} is still poison"));
            }
            return;
        }
        let offset = |index: usize| (index.clamp(all.start, all.end) - all.start) * size;
        for mut spared in [0..offset(written.start), offset(written.end)..after.len()] {
            if after[spared.clone()] != span.before[spared.clone()]
                && let Some(byte) = spared.find(|&byte| after[byte] != span.before[byte])
            {
                let index = all.start + byte / size;
                self.refute(format_args!("only {written:?} of `{name}` changes, but element {index} did"));
            }
        }
    }

    fn check_marks(&self, span: &Span<'_>, after: &[u8], marks: &[u8]) {
        let (name, size) = (self.name(span), span.operand.element.layout.size);
        let mut marks = marks.as_chunks().0.iter().map(|&mark| u32::from_le_bytes(mark));
        if marks.next() != Some(0) {
            return;
        }
        for (k, mark) in marks.enumerate() {
            let index = span.operand.span.start + k;
            let changed =
                || span.operand.overwritten || after[k * size..][..size] != span.before[k * size..][..size];
            if mark == Claim::UNUSED && span.operand.overwritten {
                self.refute(format_args!("`{name}` is overwritten, but no iteration uses element {index}"));
            } else if mark == Claim::SHARED && span.exclusive && changed() {
                self.refute(format_args!(
                    "iterations own what they write in `{name}`, but several use element {index}"
                ));
            }
        }
    }

    /// # Safety
    /// The device memory must be valid.
    unsafe fn download(&self, address: u64, bytes: usize) -> Result<Vec<u8>> {
        let mut copy = vec![0; bytes];
        // SAFETY: the caller vouches for one side, and a download to pageable memory blocks.
        unsafe { self.stream.download(copy.as_mut_ptr(), address, bytes) }?;
        self.stream.wait()?;
        Ok(copy)
    }

    fn name(&self, span: &Span<'_>) -> &'static str {
        self.job.launch.program.name_of(span.operand.arg)
    }

    fn refute(&self, finding: fmt::Arguments<'_>) -> ! {
        audit::refute(&self.job.launch.program.name, format_args!("{finding}\n{:?}", self.job.plan))
    }
}

fn mark_bytes(elements: usize) -> usize {
    (1 + elements) * size_of::<u32>()
}
