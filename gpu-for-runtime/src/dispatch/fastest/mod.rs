//! [`Device::fastest`](super::Device::fastest): runs each launch where it is expected to end sooner.
//!
//! A [`load`] comes from the plan and from where the data lies. A [`record`] weighs it against what earlier launches
//! took. The CPU goes on working while the GPU [opens](opening) and its kernels compile.

mod load;
pub(super) mod opening;
mod record;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use load::{Load, WAIT};
use record::{Record, Verdict};

use crate::args::Args;
use crate::base::error::{Cause, Result};
use crate::base::lock;
use crate::execute::Patience;
use crate::memory::Gpu;
use crate::model::{Program, Space};
use crate::plan::Plan;

/// The nanoseconds that one launch must save for it to wait while the GPU opens and its kernel compiles.
const SAVING_FOR_WAITING: f64 = 1e9;
/// Those that a loop must have lost before its kernel is worth compiling.
const LOSS_FOR_COMPILING: f64 = 1e6;
/// Only what the GPU would save even at this many times its guess counts towards opening it.
const MARGIN_FOR_OPENING: f64 = 2.0;

/// What is known of one loop.
#[derive(Debug, Default)]
pub struct Experience(Mutex<Known>);

#[derive(Debug, Default)]
struct Known {
    /// By the logarithm of a launch's operations.
    records: BTreeMap<u32, Record>,
    /// The CPU's latest time over its guess.
    correction: Option<f64>,
    /// The time that the GPU would have saved.
    lost: f64,
}

/// One launch, from its choice of side to its end.
pub struct Trial {
    experience: &'static Experience,
    name: &'static str,
    load: Load,
    verdict: Verdict,
    patience: Patience,
}

/// Times the CPU until it is dropped.
pub struct Stopwatch(Trial, Instant);

impl Experience {
    /// `args` must be [for weighing](Args::for_weighing).
    pub fn weigh(
        &'static self,
        program: &'static Program,
        space: &Space,
        args: &Args<'_>,
        plan: &Plan,
    ) -> Trial {
        let (load, mut known) = (Load::of(program, space, args, plan), lock(&self.0));
        let correction = known.correction.unwrap_or(1.0);
        let verdict = known.record(&load).judge(&load, correction);
        let saving = if verdict.on_gpu { verdict.cpu - verdict.gpu } else { 0.0 };
        known.lost += saving.abs();
        let patience = match known.lost {
            _ if saving > SAVING_FOR_WAITING => Patience::Waits,
            LOSS_FOR_COMPILING.. => Patience::CompilesMeanwhile,
            _ => Patience::OnlyIfCompiled,
        };
        Trial { experience: self, name: &program.name, load, verdict, patience }
    }
}

/// Says why a launch was not weighed.
pub fn trace_brief(program: &Program) {
    tracing::debug!(target: "gpu_for", name = program.name, side = "the CPU", reason = "it is brief", "chose the faster side");
}

impl Known {
    fn record(&mut self, load: &Load) -> &mut Record {
        self.records.entry((load.operations as u64).max(1).ilog2()).or_default()
    }
}

impl Trial {
    /// Whether the GPU has lately failed to run such a launch.
    pub fn has_failed(&self) -> bool {
        self.verdict.has_failed
    }

    /// The GPU, if the launch should try it.
    pub fn gpu(&mut self) -> Option<&'static Gpu> {
        if !self.verdict.on_gpu {
            return None;
        }
        let gpu = if self.patience == Patience::Waits { opening::open() } else { opening::gpu() };
        if gpu.is_none() {
            opening::lose(self.verdict.cpu - MARGIN_FOR_OPENING * self.verdict.gpu);
            self.verdict.reason = "the GPU is not open";
        }
        gpu
    }

    /// Runs the launch there, and learns from it.
    pub fn on_gpu<R>(&mut self, gpu: &'static Gpu, run: impl FnOnce(Patience) -> Result<R>) -> Result<R> {
        // If the device has failed, the launch or the next use of its results hears of it.
        let wait = || {
            self.verdict.is_timed.then(|| {
                _ = gpu.synchronize();
                Instant::now()
            })
        };
        let began = wait();
        let outcome = run(self.patience);
        let returned = began.map(|began| began.elapsed().as_nanos() as f64);
        let ended = began.zip(wait()).map(|(began, ended)| (ended - began).as_nanos() as f64);

        let mut known = lock(&self.experience.0);
        let record = known.record(&self.load);
        match outcome.as_ref().map_err(|error| error.cause) {
            Ok(_) => {
                // One that was only queued would not have waited.
                let time = returned.zip(ended).map(|(returned, ended)| {
                    if ended - returned < WAIT / 3.0 { returned } else { ended - WAIT }
                });
                record.ran_on_gpu(&self.load, &self.verdict, time);
                self.trace("the GPU");
            }
            Err(Cause::NotReady) => self.verdict.reason = "its kernel is not compiled yet",
            Err(_) => (record.has_failed, self.verdict.reason) = (true, "the GPU has failed to run it"),
        }
        outcome
    }

    /// Starts the launch on the CPU. One that must first download says nothing about later ones.
    pub fn on_cpu(self) -> Option<Stopwatch> {
        self.trace("the CPU");
        (self.load.stale == 0.0).then(|| Stopwatch(self, Instant::now()))
    }

    fn trace(&self, side: &'static str) {
        let Verdict { reason, cpu, gpu, .. } = self.verdict;
        let (cpu_us, gpu_us) = (cpu / 1e3, gpu / 1e3);
        tracing::debug!(target: "gpu_for", name = self.name, side, reason, cpu_us, gpu_us, "chose the faster side");
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        let Self(Trial { experience, load, .. }, began) = self;
        if !std::thread::panicking() {
            let (time, mut known) = (began.elapsed().as_nanos() as f64, lock(&experience.0));
            known.correction = Some(time / load.cpu_guess());
            known.record(load).cpu.add(time, load.operations);
        }
    }
}
