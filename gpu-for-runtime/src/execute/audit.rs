//! The host's part of an audit: poisons what a part claims to overwrite, and compares its spans before
//! and after the kernel.

use std::fmt;
use std::sync::{Mutex, MutexGuard};

use super::Job;
use super::operand::Operand;
use crate::base::audit::{self, POISON};
use crate::base::error::{Cause, Result};
use crate::base::lock;
use crate::driver::{DeviceSpan, Stream};
use crate::memory::Buffer;
use crate::schedule::{Claim, Results};

/// The audit of one part.
pub struct Audit<'a> {
    job: &'a Job<'a>,
    stream: Stream,
    /// By argument.
    pub claims: Vec<Claim>,
    spans: Vec<Watched<'a>>,
    /// Parts take turns, so that each change has one author.
    _turn: MutexGuard<'static, ()>,
}

struct Watched<'a> {
    operand: &'a Operand<'a>,
    memory: DeviceSpan<'a>,
    before: Vec<u8>,
    /// Whether an element that changes must have had one user.
    exclusive: bool,
    marks: Option<Buffer>,
}

impl<'a> Audit<'a> {
    /// `operands` are all those of the part, each with the memory of its span.
    #[cold]
    pub fn begin(
        job: &'a Job<'a>,
        stream: Stream,
        operands: impl Iterator<Item = (&'a Operand<'a>, DeviceSpan<'a>)>,
    ) -> Result<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        let program = job.launch.program;
        let claims =
            (0..job.launch.args.list().len()).map(|arg| Claim::named(program.name_of(arg))).collect();
        let mut audit = Self { job, stream, claims, spans: Vec::new(), _turn: lock(&TURN) };
        for (operand, memory) in operands {
            let (arg, size) = (operand.arg, operand.element.layout.size);
            let mut marks = 0;
            if audit::can_afford(operand.span.len(), size) {
                let span = audit.watch(operand, memory)?;
                marks = span.marks.as_ref().map_or(0, |marks| marks.span().address());
                audit.spans.push(span);
            }
            audit.claims[arg] =
                audit.claims[arg].with_span(operand.origin(memory.address()), size, &operand.span, marks);
        }
        Ok(audit)
    }

    fn watch(&self, operand: &'a Operand<'a>, memory: DeviceSpan<'a>) -> Result<Watched<'a>> {
        let (job, count) = (self.job, operand.span.len());
        let program = job.launch.program;
        // What changes in an image is not the item that was indexed.
        let is_flat = program.packings.iter().all(|(arg, _)| *arg != operand.arg);
        let exclusive =
            job.plan.arrays[operand.arg].exclusive && program.uses_whole_elements(operand.arg) && is_flat;
        let wants_marks =
            operand.writes() && (exclusive || operand.is_filled()) && job.scheduled.marks_uses(operand.arg);
        let marks = match wants_marks.then(|| job.gpu.allocate(mark_bytes(count))).transpose() {
            // A launch that streams has no room to spare.
            Err(error) if error.cause == Cause::OutOfMemory => None,
            marks => marks?,
        };
        let before = self.stream.read(memory)?;
        if operand.is_filled() {
            let poison = POISON.repeat(before.len().div_ceil(POISON.len()));
            self.stream.upload(memory, &poison[..before.len()])?;
        }
        if let Some(marks) = &marks {
            self.stream.set(marks.span().slice(..mark_bytes(count)), 0)?;
        }
        Ok(Watched { operand, memory, before, exclusive, marks })
    }

    /// Waits for the kernel, and ends the process if a claim was false.
    #[cold]
    pub fn end(self, reply: DeviceSpan<'_>) -> Result<()> {
        let mut results = Results::new(self.job.scheduled);
        results.absorb(self.job.scheduled, &self.stream.read(reply)?);
        if let Some(finding) = results.false_claim() {
            self.refute(format_args!("{finding}"));
        }
        for span in &self.spans {
            if results.failed() && span.operand.is_filled() {
                // After a panic an element may keep its old value, which is not poison.
                self.stream.upload(span.memory, &span.before)?;
                continue;
            }
            let after = self.stream.read(span.memory)?;
            self.check_changes(span, &after);
            if let Some(marks) = &span.marks {
                let marks = self.stream.read(marks.span().slice(..mark_bytes(span.operand.span.len())))?;
                self.check_marks(span, &after, &marks);
            }
        }
        self.stream.wait()
    }

    fn check_changes(&self, span: &Watched<'_>, after: &[u8]) {
        let Operand { span: all, written, element, .. } = span.operand;
        let (name, size) = (self.name(span), element.layout.size);
        if span.operand.is_filled() {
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

    fn check_marks(&self, span: &Watched<'_>, after: &[u8], marks: &[u8]) {
        let (name, size) = (self.name(span), span.operand.element.layout.size);
        let mut marks = marks.as_chunks().0.iter().map(|&mark| u32::from_le_bytes(mark));
        if marks.next() != Some(0) {
            return;
        }
        for (k, mark) in marks.enumerate() {
            let index = span.operand.span.start + k;
            let changed =
                || span.operand.is_filled() || after[k * size..][..size] != span.before[k * size..][..size];
            if mark == Claim::UNUSED && span.operand.is_filled() {
                self.refute(format_args!("`{name}` is overwritten, but no iteration uses element {index}"));
            } else if mark == Claim::SHARED && span.exclusive && changed() {
                self.refute(format_args!(
                    "iterations own what they write in `{name}`, but several use element {index}"
                ));
            }
        }
    }

    fn name(&self, span: &Watched<'_>) -> &'static str {
        self.job.launch.program.name_of(span.operand.arg)
    }

    fn refute(&self, finding: fmt::Arguments<'_>) -> ! {
        audit::refute(&self.job.launch.program.name, format_args!("{finding}\n{:?}", self.job.plan))
    }
}

fn mark_bytes(elements: usize) -> usize {
    (1 + elements) * size_of::<u32>()
}
