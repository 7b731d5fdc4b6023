//! Places the arrays of a launch, runs its kernel and brings back the results.
//!
//! | A host array's span | How it travels |
//! |---|---|
//! | in a launch with few bytes to move | packed with the others into the ring |
//! | used piecewise as the loop advances | through the [`pipeline`], a chunk at a time |
//! | any other | uploaded whole before the kernel, and downloaded after it |
//!
//! A launch that does not fit on the device is cut into [`batches`], each of which travels in those ways.
//! On a card with a [`watchdog`], a long batch runs as several kernels.

#![deny(unsafe_code)]

mod audit;
mod batches;
mod chunks;
mod operand;
#[expect(unsafe_code)]
mod part;
#[expect(unsafe_code)]
mod pipeline;
#[expect(unsafe_code)]
mod placement;
mod watchdog;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use operand::{Operand, Operands};
use placement::Progress;
use smallvec::{SmallVec, smallvec};

use crate::args::Launch;
use crate::base::error::{Cause, DeviceError, Result};
use crate::base::profile;
use crate::driver::Compiled;
use crate::memory::Gpu;
use crate::model::{Event, Portion};
use crate::plan::Plan;
use crate::schedule::{Hardware, Kernels, Results, Scheduled};

/// The operations that take a multiprocessor some tens of microseconds.
const BRIEF_OPERATIONS: u64 = 1 << 19;
/// The local memory that a new context has for each thread. The launch of a kernel with more allocates it.
const USUAL_LOCAL_BYTES: usize = 1024;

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
    launched: &'a AtomicBool,
    /// Whether the user's data has changed so that the loop cannot start again.
    irreversible: &'a AtomicBool,
    /// How many kernels have been queued.
    kernels: &'a AtomicU64,
}

/// What a launch does if its kernel is not compiled yet. Unless it waits, it fails with [`Cause::NotReady`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    Waits,
    CompilesMeanwhile,
    OnlyIfCompiled,
}

/// Runs a launch. After an error the CPU can run it instead, unless the cause is [`Cause::DataLost`].
#[inline]
pub fn run(
    gpu: &'static Gpu,
    launch: &Launch<'_>,
    plan: &Plan,
    kernels: &'static Kernels,
    patience: Patience,
) -> Result<Vec<Event>> {
    let scheduled =
        Scheduled::new(launch, plan, kernels, Hardware { multiprocessors: gpu.card.multiprocessors });
    if scheduled.regroups_fused_total() {
        return Err(regrouping());
    }
    if patience != Patience::Waits && !gpu.compiler.has(scheduled.kernel()) {
        if patience == Patience::CompilesMeanwhile {
            gpu.compile_meanwhile(scheduled.kernel());
        }
        return Err(DeviceError::new(Cause::NotReady, "its kernel is not compiled yet"));
    }
    let compiled = gpu.compiled(scheduled.kernel())?;
    let job = Job {
        gpu,
        launch,
        plan,
        scheduled: &scheduled,
        compiled,
        launched: &false.into(),
        irreversible: &false.into(),
        kernels: &0.into(),
    };

    let is_fused = launch.program.summary.fusion.is_some();
    if is_fused
        && gpu.card.has_watchdog
        && launch.rounds()
        && watchdog::Slices::of(&job, &job.whole()).is_some()
    {
        return Err(regrouping());
    }

    let mut operands = Operands::new();
    operand::collect(launch, plan, &mut operands);
    operands.iter().filter_map(Operand::mirror).try_for_each(|mirror| mirror.leave_other_devices(gpu))?;

    let mut progress = Progress::new(Results::new(&scheduled));
    let outcome = gpu.session(|session| match job.batch(session, &mut progress, &operands, &job.whole()) {
        // In turn, fused loops may each fit.
        Err(error) if job.only_lacked_room(&error) && !is_fused => {
            batches::run(&job, session, &mut progress, operands.clone())
        }
        outcome => outcome,
    });
    profile::count(|used| used.kernels += job.kernels.load(Ordering::Relaxed));
    match outcome {
        Ok(()) => Ok(progress.results.finish(&scheduled)),
        Err(error) if job.irreversible.load(Ordering::Relaxed) => {
            let message =
                format!("a loop stopped after it had changed some of its elements, because {error}");
            Err(DeviceError::new(Cause::DataLost, message))
        }
        Err(error) => Err(error),
    }
}

#[cold]
fn regrouping() -> DeviceError {
    DeviceError::other("a float total would have other bits")
}

impl Job<'_> {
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

    /// Whether the launch may wait for a graph: it is brief, and the driver cannot lack memory for it later.
    fn may_be_held(&self) -> bool {
        let (card, operations) =
            (&self.gpu.card, self.launch.space.count().saturating_mul(self.plan.cost.operations));
        operations <= BRIEF_OPERATIONS * u64::from(card.multiprocessors)
            && self.compiled.local_reserve <= USUAL_LOCAL_BYTES * card.resident_threads
    }

    fn is_sort(&self) -> bool {
        self.launch.program.summary.form.is_sort()
    }

    /// The length of the first axis.
    fn positions(&self) -> u64 {
        self.launch.space.axes()[0].count
    }

    fn whole(&self) -> Portion {
        Portion { positions: 0..self.positions(), space: self.launch.space }
    }

    fn no_addresses(&self) -> Addresses {
        smallvec![0; self.launch.args.list().len()]
    }
}
