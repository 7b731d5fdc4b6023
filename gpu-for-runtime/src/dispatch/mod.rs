//! What the loop macros call: links the loop, and runs it on the current device.
//!
//! Whatever is generic here is compiled again for every loop, so it hands over to shared code early.

#![deny(unsafe_code)]

mod device;
mod diagnostics;
mod fall_back;
mod fastest;
pub mod fusion;
pub mod kernel;
mod refusal;
pub mod search;
#[expect(unsafe_code)]
mod site;
#[expect(unsafe_code)]
pub mod sort;

use std::any::TypeId;

pub use device::Device;
pub use diagnostics::diagnostics;
use fastest::{Stopwatch, Trial};
pub use site::Site;
use site::{Instantiation, Key};

use crate::args::{Args, Domain, Launch, LoopIndex, Specialisation, Variable};
use crate::base::error::Cause;
use crate::base::profile;
use crate::capture::{Arguments, Captures, push_all};
use crate::cpu::{self, Schedule};
use crate::execute::{self, Patience};
use crate::link::Linker;
use crate::link::types::GpuType;
use crate::memory::show_atomics;
use crate::model::summary::{Accumulation, Effect, Form};
use crate::model::{Facility, Program, Space};

/// Runs a `gpu_for!`.
#[inline]
#[track_caller]
pub fn for_each<I: LoopIndex, C: Captures, V: cpu::Visit, D: Fn(&mut Linker)>(
    site: &'static Site,
    domain: Domain<I>,
    mut captures: C,
    body: impl Fn(I, &mut C::Views, &mut V) + Sync,
    describe: D,
) {
    if let Some(run) = start(site, &domain, &mut captures, None, None, typeid::of::<D>(), &describe) {
        let views = captures.into_views(site.bodies);
        cpu::for_each(&run.schedule, domain.space(), &views, &body);
    }
}

/// Runs a `gpu_reduce!`.
#[inline]
#[track_caller]
pub fn reduce<I: LoopIndex, C: Captures, V: GpuType, D: Fn(&mut Linker)>(
    site: &'static Site,
    domain: Domain<I>,
    mut captures: C,
    identity: V,
    value: impl Fn(I, &mut C::Views) -> V + Sync,
    combine: impl Fn(V, V, &mut C::Views) -> V + Sync,
    describe: D,
) -> V {
    let mut total = identity;
    match start(
        site,
        &domain,
        &mut captures,
        Some(Variable::new(&mut total)),
        None,
        typeid::of::<D>(),
        &describe,
    ) {
        Some(run) => {
            let views = captures.into_views(site.bodies);
            cpu::reduce(&run.schedule, domain.space(), &views, identity, &value, &combine)
        }
        None => total,
    }
}

/// Runs a `gpu_scan!`.
#[inline]
#[track_caller]
#[allow(clippy::too_many_arguments)]
pub fn scan<I: LoopIndex, C: Captures, V: GpuType, D: Fn(&mut Linker)>(
    site: &'static Site,
    domain: Domain<I>,
    mut captures: C,
    identity: V,
    value: impl Fn(I, &mut C::Views) -> V + Sync,
    combine: impl Fn(V, V, &mut C::Views) -> V + Sync,
    body: impl Fn(I, V, V, &mut C::Views) + Sync,
    describe: D,
) -> V {
    let mut total = identity;
    match start(
        site,
        &domain,
        &mut captures,
        Some(Variable::new(&mut total)),
        None,
        typeid::of::<D>(),
        &describe,
    ) {
        Some(run) => {
            let views = captures.into_views(site.bodies);
            cpu::scan(&run.schedule, domain.space(), &views, identity, &value, &combine, &body)
        }
        None => total,
    }
}

/// A launch that the CPU is to run.
struct CpuRun {
    schedule: Schedule,
    _stopwatch: Option<Box<Stopwatch>>,
}

impl CpuRun {
    #[inline]
    fn serial(program: &Program) -> Option<Self> {
        if program.summary.fusion.is_some() {
            return fusion::decline(program, "they run on one thread");
        }
        profile::count(|used| used.cpu_loops += 1);
        show_atomics_to(program);
        Some(Self { schedule: Schedule::serial(program), _stopwatch: None })
    }

    #[inline]
    fn brief(device: Device, program: &Program) -> Option<Self> {
        if device.weighs {
            fastest::trace_brief(program);
        }
        Self::serial(program)
    }
}

/// Says how the CPU is to run the loop, unless it is empty or the GPU has run it.
///
/// With `withheld`, nothing may panic or print before it is known that the serial loop gets that far. The GPU
/// then only sets that flag.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
fn start<I: LoopIndex, C: Captures>(
    site: &'static Site,
    domain: &Domain<I>,
    captures: &mut C,
    total: Option<Variable<'_>>,
    withheld: Option<&mut bool>,
    closure: TypeId,
    describe: &dyn Fn(&mut Linker),
) -> Option<CpuRun> {
    let count = domain.space().count();
    if count == 0 {
        return None;
    }
    let mut key = Key { closure, specialisation: Specialisation::new(), index_types: I::TYPES };
    captures.specialise(&mut key.specialisation);
    let linked = site.linked(&key, &|linker| {
        captures.link(linker);
        describe(linker);
    });

    let (program, device) = (&linked.program, Device::current());
    if device.open_gpu().is_none() && cpu::is_brief(program, count) && !refusal::applies(program, count) {
        return CpuRun::brief(device, program);
    }
    dispatch(device, linked, domain.space(), captures, total, withheld, describe)
}

#[track_caller]
fn dispatch(
    device: Device,
    linked: &'static Instantiation,
    space: &Space,
    captures: &mut dyn Arguments,
    total: Option<Variable<'_>>,
    withheld: Option<&mut bool>,
    describe: &dyn Fn(&mut Linker),
) -> Option<CpuRun> {
    let program = &linked.program;
    let is_refused = refusal::applies(program, space.count());
    let (is_fused, loops) = program.summary.fusion.map_or((false, 1), |fusion| (true, fusion.loops));
    if is_fused {
        let obstacle = fusion::obstacle_of_program(program).or_else(|| {
            let args = &mut Args::for_weighing();
            gather(program, captures, args);
            fusion::obstacle(program, args, &linked.latest_plan.get(program, space, args))
        });
        if let Some(reason) = obstacle.or(is_refused.then_some("a GPU cannot run one")) {
            return fusion::decline(program, reason);
        }
    }
    if is_refused {
        refusal::name_cause(device, program, space.count());
    }
    if refusal::dependence(program, space.count()).is_some() && !cfg!(feature = "race-check") {
        return CpuRun::serial(program);
    }
    // Threads take a `gpu_for!`'s iterations in no order, so it loses nothing by counting up, as the
    // fast schedules do. A serial run keeps the caller's space.
    let is_unordered = program.summary.form == Form::For && !program.prints;
    let space = &if is_unordered { space.ascending() } else { *space };
    // A search must not change anything for an item after its answer.
    let stops_early = withheld.is_some() && program.changes_atomics;
    let may_use_gpu = device.may_use_gpu() && !is_refused && !stops_early && !cfg!(feature = "race-check");
    let mut trial = (may_use_gpu && device.weighs).then(|| {
        let args = &mut Args::for_weighing();
        gather(program, captures, args);
        linked.experience.weigh(program, space, args, &linked.latest_plan.get(program, space, args))
    });
    if is_fused && trial.as_ref().is_some_and(Trial::has_failed) {
        return fusion::decline(program, "the GPU has failed to run them as one");
    }
    if let Some(gpu) = trial.as_mut().map_or(device.gpu.filter(|_| may_use_gpu), Trial::gpu) {
        let args = &mut Args::for_gpu();
        gather(program, captures, args);
        for access in program.summary.accesses {
            if access.effect == Effect::Accumulate(Accumulation::Custom) {
                args.share_accumulator(access.capture.into());
            }
        }
        let (launch, plan) =
            (Launch { program, space: *space, args, total }, linked.latest_plan.get(program, space, args));
        let run = |patience| {
            if program.facilities.contains(&Facility::Atomics) {
                args.separate_atomics(program)?;
            }
            execute::run(gpu, &launch, &plan, &linked.kernels, patience)
        };
        match trial.as_mut().map_or_else(|| run(Patience::Waits), |trial| trial.on_gpu(gpu, run)) {
            Ok(events) => {
                profile::count(|used| used.gpu_loops += loops);
                fusion::trace(program);
                // One iteration is sure to be reached, and its prints cannot be told from a panic.
                if let Some(withheld) = withheld.filter(|_| space.count() > 1 || !program.prints) {
                    *withheld = !events.is_empty();
                    return None;
                }
                for event in &events {
                    linked.describers.perform(event, describe);
                }
                return None;
            }
            Err(error) if error.cause == Cause::NotReady => {}
            Err(error) if is_fused && error.cause != Cause::DataLost => {
                return fusion::decline(program, &error.to_string());
            }
            Err(error) => fall_back::or_panic(device, program, &error),
        }
    }
    profile::count(|used| used.cpu_loops += loops);
    show_atomics_to(program);
    fusion::trace(program);
    let schedule = if let Some(reason) = program.serial {
        tracing::info!(target: "gpu_for", name = program.name, reason, "running a loop serially");
        Schedule::serial(program)
    } else if cpu::is_brief(program, space.count())
        || withheld.is_some() && (program.has_hidden_effects() || cfg!(feature = "race-check"))
    {
        Schedule::serial(program)
    } else {
        let args = &mut Args::default();
        gather(program, captures, args);
        Schedule::choose(program, space, args, &linked.latest_plan, total.map(|total| total.element))
    };
    Some(CpuRun { schedule, _stopwatch: trial.and_then(Trial::on_cpu).map(Box::new) })
}

/// Lists the captures of a launch.
#[inline]
fn gather<'a>(program: &'static Program, captures: &'a mut dyn Arguments, args: &mut Args<'a>) {
    push_all(captures, args);
    args.push_leaves(program);
    args.push_shapes();
}

/// Readies the host's atomics for a launch on the CPU.
#[inline]
fn show_atomics_to(program: &Program) {
    if program.facilities.contains(&Facility::Atomics) {
        show_atomics();
    }
}
