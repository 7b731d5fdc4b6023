//! Runs one batch: puts its arrays on the device, runs its parts, and takes the results for values.

use std::iter;
use std::ops::Range;
use std::sync::atomic::Ordering;

use super::chunks::Chunks;
use super::operand::{self, Operand};
use super::part::Part;
use super::watchdog::Slices;
use super::{Addresses, Job, pipeline};
use crate::base::error::Result;
use crate::driver::DeviceSpan;
use crate::memory::staging::SMALL_BYTES;
use crate::memory::transfer::Direction;
use crate::memory::{Buffer, Session};
use crate::model::Portion;
use crate::schedule::Results;

/// What a launch carries from one batch to the next.
pub struct Progress {
    pub results: Results,
    /// Spans that went up whole. One that is only read stays, if the next batch needs the same.
    whole: Vec<WholeSpan>,
    /// Whether the launch is known not to fit on the device.
    pub streams: bool,
}

struct WholeSpan {
    arg: usize,
    span: Range<usize>,
    holes: Vec<Range<usize>>,
    buffer: Buffer,
}

impl Progress {
    pub fn new(results: Results) -> Self {
        Self { results, whole: Vec::new(), streams: false }
    }
}

impl<'a> Job<'a> {
    /// Runs a portion, whose arrays must all fit on the device, and settles the mirrors.
    pub(super) fn batch(
        &self,
        session: &mut Session<'_>,
        progress: &mut Progress,
        operands: &[Operand<'a>],
        portion: &Portion,
    ) -> Result<()> {
        self.launched.store(false, Ordering::Relaxed);
        let outcome = self.place_and_run(session, progress, operands, portion);
        if !self.launched.load(Ordering::Relaxed) {
            return outcome;
        }
        // A sort that panics leaves every element on the device, in an order that the host's copy does not share.
        let succeeded = outcome.is_ok() && (!progress.results.failed() || self.is_sort());
        for operand in operands.iter().filter(|operand| operand.writes()) {
            let Some(mirror) = operand.mirror() else { continue };
            if succeeded {
                // SAFETY: the span held values or is overwritten, and the kernel cannot leave it otherwise.
                unsafe { mirror.accept(self.gpu, operand.written.clone()) };
                if self.scheduled.is_audited() {
                    mirror.poison_host(operand.written.clone());
                }
            }
            if succeeded || !mirror.revert(self.gpu, operand.written.clone()) {
                self.commit([operand]);
            }
        }
        outcome
    }

    #[inline]
    fn place_and_run(
        &self,
        session: &mut Session<'_>,
        progress: &mut Progress,
        operands: &[Operand<'a>],
        portion: &Portion,
    ) -> Result<()> {
        let mut slices = Slices::of(self, portion);
        let small = operand::host_bytes(operands) <= SMALL_BYTES && slices.is_none();
        let chunks = match !small && self.may_overlap(progress.streams) {
            true => Chunks::choose(self, operands, portion.positions.clone(), progress.streams),
            false => None,
        };
        let chunks =
            chunks.filter(|it| slices.as_ref().is_none_or(|slices| slices.allow(&it.portion(self, 0))));
        let threads = chunks.as_ref().map_or(Ok(0), |chunks| session.staging.threads(chunks.count()))?;
        let chunks = chunks.filter(|_| threads > 0);
        let goes_whole = |operand: &&Operand<'_>| {
            !small && operand.on_host() && !chunks.as_ref().is_some_and(|chunks| chunks.carries(operand))
        };
        let whole = operands.iter().filter(goes_whole);

        // Nothing moves until everything has its room.
        let mut addresses = self.no_addresses();
        for operand in operands {
            if let Some(mirror) = operand.mirror() {
                addresses[operand.arg] = mirror.reserve(self.gpu)?;
            }
        }
        let mut kept = std::mem::take(&mut progress.whole);
        kept.retain(|old| {
            whole.clone().any(|new| {
                (new.arg, &new.span, &new.holes) == (old.arg, &old.span, &old.holes) && !new.writes()
            })
        });
        let already_up = kept.len();
        for operand in whole.clone() {
            if !kept.iter().any(|old| old.arg == operand.arg) {
                let buffer = self.gpu.allocate(operand.bytes())?;
                let (span, holes) = (operand.span.clone(), operand.holes.clone());
                kept.push(WholeSpan { arg: operand.arg, span, holes, buffer });
            }
        }
        let with_buffers = |from: usize| {
            let find =
                |old: &WholeSpan| operands.iter().find(|new| new.arg == old.arg).expect("it goes whole");
            kept[from..].iter().map(move |old| (find(old), old.buffer.span()))
        };
        for (operand, memory) in with_buffers(0) {
            addresses[operand.arg] = operand.origin(memory.address());
        }
        let workspaces =
            chunks.as_ref().map(|chunks| pipeline::workspaces(self, chunks, threads)).transpose()?;

        for operand in operands {
            if let Some(mirror) = operand.mirror() {
                mirror.send(session, if operand.overwritten { 0..0 } else { operand.span.clone() })?;
                if self.scheduled.is_audited() {
                    mirror.poison_device(session)?;
                }
            }
        }
        let inputs = with_buffers(already_up)
            .flat_map(|(operand, memory)| operand.inputs().map(move |it| it.transfer(memory)));
        session.upload(&Vec::from_iter(inputs))?;

        let results = &mut progress.results;
        // SAFETY: every array that is neither carried nor packed is now at its address, with its values.
        unsafe {
            match chunks.as_ref().zip(workspaces) {
                Some((chunks, workspaces)) => {
                    pipeline::run(self, session, results, chunks, operands, &workspaces, &addresses)?
                }
                None if let Some(slices) = &mut slices => {
                    while let Some(slice) = slices.next(session)?.filter(|_| !results.failed()) {
                        self.run_once(session, results, &slice, operands, iter::empty(), &mut addresses)?;
                    }
                }
                None => {
                    let packed = operands.iter().filter(|operand| small && operand.on_host());
                    self.run_once(session, results, portion, operands, packed, &mut addresses)?;
                }
            }
        }

        if !small && !results.failed() {
            let outputs = with_buffers(0)
                .flat_map(|(operand, memory)| operand.outputs().map(move |it| it.transfer(memory)));
            self.commit(whole);
            // SAFETY: the kernel has not failed and cannot, and each array that it writes is borrowed mutably.
            unsafe { session.download(&Vec::from_iter(outputs)) }?;
        }
        progress.whole = kept;
        Ok(())
    }

    /// Runs one kernel on the main stream, and waits only if the host needs something from it.
    ///
    /// # Safety
    /// `packed` and `addresses` are as [`Part::begin`] requires.
    #[inline]
    unsafe fn run_once<'o>(
        &'o self,
        session: &mut Session<'_>,
        results: &mut Results,
        portion: &Portion,
        operands: &[Operand<'_>],
        packed: impl Iterator<Item = &'o Operand<'o>> + Clone,
        addresses: &mut Addresses,
    ) -> Result<()> {
        let room = (&mut session.staging.ring, DeviceSpan::default());
        // SAFETY: the caller's promise, and the pool is ordered by this stream.
        let mut part =
            unsafe { Part::begin(self, portion, operands, packed.clone(), addresses, room, Some(results)) }?;
        Direction::Up.record(part.bytes_up);
        if part.is_silent() {
            return Ok(());
        }
        if let Some(reply) = part.wait()? {
            results.absorb(self.scheduled, &reply);
        }
        if !results.failed() {
            self.commit(packed);
            // SAFETY: there was no failure.
            Direction::Down.record(unsafe { part.unpack() });
        }
        Ok(())
    }

    /// Whether parts of a batch may run at the same time.
    fn may_overlap(&self, streams: bool) -> bool {
        // Cutting a float reduction would change its bits from those that arrays on the device give.
        let rounds = self.launch.total.is_some() || self.launch.rounds();
        !self.scheduled.is_ordered() && !self.is_sort() && !self.launch.program.prints && (streams || !rounds)
    }
}
