//! Places the arrays of a launch, runs its kernel and brings back the results.
//!
//! | A host array's span | Its way |
//! |---|---|
//! | in a launch with few bytes to move | packed with the others into the ring |
//! | used piecewise as the loop advances | through the [`pipeline`], a chunk at a time |
//! | any other | uploaded whole before the kernel, and downloaded after it |
//!
//! A launch that does not fit on the device is cut into [`batches`], each of which goes those ways.

mod audit;
mod batches;
mod chunks;
mod operand;
mod part;
mod pipeline;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use chunks::Chunks;
use operand::{Operand, Operands};
use part::Part;
use smallvec::{SmallVec, smallvec};

use crate::args::{Arg, Launch};
use crate::base::error::{Cause, DeviceError, Result};
use crate::driver::{Compiled, DeviceSpan};
use crate::memory::staging::SMALL_BYTES;
use crate::memory::transfer::Direction;
use crate::memory::{Buffer, Gpu, Session, Transfer};
use crate::model::{Event, Primitive};
use crate::plan::Plan;
use crate::schedule::{Hardware, Kernels, Results, Scheduled};

/// By argument: where element 0 of an array would be on the device.
type Addresses = SmallVec<[u64; 12]>;

/// What every part of a launch shares.
struct Job<'a> {
    gpu: &'static Gpu,
    launch: &'a Launch<'a>,
    plan: &'a Plan,
    scheduled: &'a Scheduled<'a>,
    compiled: Compiled,
    /// Whether a kernel of the present batch has been queued.
    launched: AtomicBool,
    /// Whether the user's data has changed so that the loop cannot start again.
    irreversible: AtomicBool,
}

/// What a launch carries from one batch to the next.
struct Progress {
    results: Results,
    /// Spans that went up whole. One that is only read stays, if the next batch needs the same.
    whole: Vec<Whole>,
    /// Whether the launch is known not to fit on the device.
    streams: bool,
}

struct Whole {
    arg: usize,
    span: Range<usize>,
    buffer: Buffer,
}

/// Runs a launch. After an error the CPU can run it instead, unless the cause is [`Cause::DataLost`].
#[inline]
pub fn run(
    gpu: &'static Gpu,
    launch: &Launch<'_>,
    plan: &Plan,
    kernels: &'static Kernels,
) -> Result<Vec<Event>> {
    let scheduled =
        Scheduled::new(launch, plan, kernels, Hardware { multiprocessors: gpu.card.multiprocessors });
    let compiled = gpu.compiled(scheduled.kernel())?;
    let job = Job {
        gpu,
        launch,
        plan,
        scheduled: &scheduled,
        compiled,
        launched: false.into(),
        irreversible: false.into(),
    };

    let mut operands = Operands::new();
    operand::collect(launch, plan, &mut operands);
    operands.iter().filter_map(Operand::mirror).try_for_each(|mirror| mirror.leave_other_devices(gpu))?;

    let mut progress = Progress { results: Results::new(&scheduled), whole: Vec::new(), streams: false };
    let outcome =
        gpu.session(|session| match job.batch(session, &mut progress, &operands, 0..job.positions()) {
            Err(error) if job.only_lacked_room(&error) => {
                batches::run(&job, session, &mut progress, operands.clone())
            }
            outcome => outcome,
        });
    match outcome {
        Ok(()) => Ok(progress.results.finish(&scheduled)),
        Err(error) if job.irreversible.into_inner() => {
            let message =
                format!("a loop stopped after it had changed some of its elements, because {error}");
            Err(DeviceError::new(Cause::DataLost, message))
        }
        Err(error) => Err(error),
    }
}

impl<'a> Job<'a> {
    /// Runs these positions, whose arrays must all fit on the device, and settles the mirrors.
    fn batch(
        &self,
        session: &mut Session<'_>,
        progress: &mut Progress,
        operands: &[Operand<'a>],
        positions: Range<u64>,
    ) -> Result<()> {
        self.launched.store(false, Ordering::Relaxed);
        let outcome = self.place_and_run(session, progress, operands, positions);
        if !self.launched.load(Ordering::Relaxed) {
            return outcome;
        }
        let succeeded = outcome.is_ok() && !progress.results.failed();
        for operand in operands.iter().filter(|operand| operand.writes()) {
            let Some(mirror) = operand.mirror() else { continue };
            if succeeded {
                // SAFETY: the span held values or is overwritten, and the kernel has not failed and cannot.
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
        positions: Range<u64>,
    ) -> Result<()> {
        let small = operand::host_bytes(operands) <= SMALL_BYTES;
        let chunks = match !small && self.may_overlap(progress.streams) {
            true => Chunks::choose(self, operands, positions.clone(), progress.streams),
            false => None,
        };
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
            whole.clone().any(|new| (new.arg, &new.span) == (old.arg, &old.span) && !new.writes())
        });
        let already_up = kept.len();
        for operand in whole.clone() {
            if !kept.iter().any(|old| old.arg == operand.arg) {
                let buffer = self.gpu.allocate(operand.bytes())?;
                kept.push(Whole { arg: operand.arg, span: operand.span.clone(), buffer });
            }
        }
        let with_buffers = |from: usize| {
            let find = |old: &Whole| operands.iter().find(|new| new.arg == old.arg).expect("it goes whole");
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
        let inputs = with_buffers(already_up).map(|(operand, memory)| Transfer::new(operand.input(), memory));
        session.upload(&Vec::from_iter(inputs))?;

        let results = &mut progress.results;
        // SAFETY: every array that is neither carried nor packed is now at its address, with its values.
        unsafe {
            match chunks.as_ref().zip(workspaces) {
                Some((chunks, workspaces)) => {
                    pipeline::run(self, session, results, chunks, operands, &workspaces, &addresses)?
                }
                None => {
                    let packed = operands.iter().filter(|operand| small && operand.on_host());
                    self.run_once(session, results, positions, operands, packed, &mut addresses)?;
                }
            }
        }

        if !small && !results.failed() {
            let outputs = with_buffers(0).filter(|(operand, _)| operand.writes()).map(|(operand, memory)| {
                let (output, skipped) = operand.output();
                Transfer::new(output, memory.slice(skipped..))
            });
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
        positions: Range<u64>,
        operands: &[Operand<'_>],
        packed: impl Iterator<Item = &'o Operand<'o>> + Clone,
        addresses: &mut Addresses,
    ) -> Result<()> {
        let room = (&mut session.staging.ring, DeviceSpan::default());
        // SAFETY: the caller's promise, and the pool is ordered by this stream.
        let mut part = unsafe {
            Part::begin(self, positions, operands, packed.clone(), addresses, room, Some(results))
        }?;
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
        let is_float = |arg: &Arg<'_>| match arg {
            Arg::Accumulator(variable) => {
                matches!(variable.element.layout.primitive, Some(Primitive::F32 | Primitive::F64))
            }
            _ => false,
        };
        let rounds = self.launch.total.is_some() || self.launch.args.list().iter().any(is_float);
        !self.scheduled.is_ordered() && !self.launch.program.prints && (streams || !rounds)
    }

    /// Notes that the results of these operands are reaching the user.
    fn commit<'o, 'b: 'o>(&self, operands: impl IntoIterator<Item = &'o Operand<'b>>) {
        if operands.into_iter().any(Operand::is_irreversible) {
            self.irreversible.store(true, Ordering::Relaxed);
        }
    }

    /// Whether the present batch could be tried again in less memory.
    fn only_lacked_room(&self, error: &DeviceError) -> bool {
        error.cause == Cause::OutOfMemory && !self.launched.load(Ordering::Relaxed)
    }

    /// The length of the first axis.
    fn positions(&self) -> u64 {
        self.launch.space.axes()[0].count
    }

    fn no_addresses(&self) -> Addresses {
        smallvec![0; self.launch.args.list().len()]
    }
}
