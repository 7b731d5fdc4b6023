//! Turns a launch into a kernel: picks its schedule, writes its source, packs its parameters and reads its reports.
//! Nothing here calls the driver.
//!
//! A launch is [`Scheduled`] once. Each of its parts then gets its [`Grids`], on any stream and thread, and
//! [`Results::absorb`] takes in their replies, in order.

#![forbid(unsafe_code)]

mod arguments;
mod config;
mod counts;
mod entry;
mod fusion;
mod grid;
mod kernel;
mod kinds;
mod parameters;
mod records;
mod report;
mod results;
mod room;
mod scratch;
mod source;
mod spread;
mod staging;
mod stencil;
mod tally;
mod totals;
mod tuning;
mod usage;

use std::ops::Range;

pub use grid::Grids;
pub use kernel::{Kernel, Kernels};
pub use parameters::Packed;
pub use records::Claim;
pub use results::Results;

use crate::args::{Arg, Array, Launch};
use crate::model::summary::{Accumulation, Combine, Form};
use crate::model::{Layout, Portion};
use crate::plan::{Geometry, Inputs, Operands, Plan, Strides};
use arguments::Argument;
use kinds::Features;
use stencil::Stencil;
use usage::Usage;

/// What a schedule needs to know of the device.
#[derive(Clone, Copy, Debug)]
pub struct Hardware {
    /// The number of multiprocessors.
    pub multiprocessors: u32,
}

/// A launch, with everything that its schedule may depend on.
#[derive(Clone, Copy)]
struct Work<'a> {
    launch: &'a Launch<'a>,
    plan: &'a Plan,
    hardware: Hardware,
    /// By argument.
    usages: &'static [Usage],
    stencil: Option<&'static Stencil>,
    /// Set if the kernel may know the trips of its short loops: the arguments that it then has as constants.
    counts: Option<&'static [(usize, u32)]>,
    /// Set in a launch that streams. By argument: the holes in the present batch's span.
    holes: Option<&'a [&'a [Range<usize>]]>,
}

impl<'a> Work<'a> {
    /// By access: its form, if it is affine. The first call for a new plan takes microseconds.
    fn strides(&self) -> &'a [Option<Strides>] {
        self.geometry().strides(self.inputs())
    }

    /// The elements that a schedule may stage. The first call for a new plan takes microseconds too.
    fn operands(&self) -> &'a Operands {
        self.geometry().operands(self.inputs(), self.plan)
    }

    fn inputs(&self) -> Inputs<'a> {
        Inputs { program: self.launch.program, space: &self.launch.space, args: self.launch.args }
    }

    /// Whether each multiprocessor gets at least this many operations to run.
    fn is_large(&self, operations: u64) -> bool {
        self.launch.space.count().saturating_mul(self.plan.cost.operations)
            >= operations * self.multiprocessors()
    }

    fn geometry(&self) -> &'a Geometry {
        self.plan.geometry.as_ref().expect("a schedule is chosen from the plan of a whole launch")
    }

    /// Whether one iteration takes long enough to hide the latency of memory by itself.
    fn is_long(&self) -> bool {
        self.plan.cost.is_long()
    }

    /// How many times the body may be unrolled. A large one gains little, and is slow to compile.
    fn copies_of_body(&self) -> u32 {
        match self.plan.cost.operations {
            _ if self.is_long() || self.launch.program.prints => 1,
            0..tuning::SMALL_BODY => tuning::COPIES_OF_SMALL_BODY,
            tuning::SMALL_BODY..tuning::MEDIUM_BODY => tuning::COPIES_OF_MEDIUM_BODY,
            _ => 1,
        }
    }

    /// Whether the body is a few dozen statements at most.
    fn is_small(&self) -> bool {
        self.plan.cost.code_size < tuning::SMALL_BODY
    }

    /// Whether two threads of one iteration may update the same place.
    fn inner_updates_collide(&self, features: Features) -> bool {
        features.shares_inner_loops && self.launch.program.summary.phases.is_some_and(|it| it.updates_collide)
    }

    /// The operation of a `gpu_reduce!` or `gpu_scan!` whose operands may change places.
    fn commuting_operation(&self) -> Option<Accumulation> {
        let (Form::Reduce(Combine::Plain(operation)) | Form::Scan(Combine::Plain(operation))) =
            self.launch.program.summary.form
        else {
            return None;
        };
        self.launch.total?.element.layout.primitive?;
        (operation != Accumulation::Sub).then_some(operation)
    }

    /// The layout of argument `n`, which is an accumulator.
    fn accumulator(&self, n: usize) -> Layout {
        let Arg::Accumulator(variable) = &self.launch.args.list()[n] else { unreachable!("it has a tally") };
        variable.element.layout
    }

    /// The size of the value of a `gpu_reduce!` or `gpu_scan!`.
    fn value_bytes(&self) -> u32 {
        self.launch.total.map_or(0, |total| total.element.layout.size.try_into().unwrap_or(u32::MAX))
    }

    fn array(&self, argument: usize) -> &Array<'_> {
        let Arg::Array(array) = &self.launch.args.list()[argument] else {
            unreachable!("argument {argument} is an array")
        };
        array
    }

    fn holes(&self, argument: usize) -> &'a [Range<usize>] {
        self.holes.map_or(&[], |all| all[argument])
    }

    /// The first element that the iteration at `position` has of a partitioned array.
    fn first_element(&self, argument: usize, position: u64) -> u64 {
        let partition = self.plan.arrays[argument].partition;
        partition.map_or(0, |partition| partition.first as u64 + position * partition.width as u64)
    }

    /// The room for one private copy of an array's bins.
    fn bin_bytes(&self, argument: usize) -> usize {
        (self.plan.arrays[argument].span.len() * self.array(argument).element.layout.size)
            .next_multiple_of(16)
    }

    fn multiprocessors(&self) -> u64 {
        self.hardware.multiprocessors.into()
    }
}

/// A launch, and the kernel that runs it.
pub struct Scheduled<'a> {
    work: Work<'a>,
    kernels: &'static Kernels,
    kernel: &'static Kernel,
}

impl<'a> Scheduled<'a> {
    /// Picks the schedule from the plan of the whole launch. Only a new kernel allocates.
    pub fn new(
        launch: &'a Launch<'a>,
        plan: &'a Plan,
        kernels: &'static Kernels,
        hardware: Hardware,
    ) -> Self {
        let (usages, stencil) = (kernels.usages(launch), kernels.stencil(launch.program));
        let mut work = Work { launch, plan, hardware, usages, stencil, counts: None, holes: None };
        work.counts = kernels.counts.admit(&work);
        Self { work, kernels, kernel: kernels.for_work(&work) }
    }

    /// The same launch, for one batch. Any array may then come from the host, and `holes` says by argument which
    /// ranges are left out of its span. Such an array must be used only by indices and sub-slices.
    ///
    /// The kernel may be another, whose replies the same [`Results`] can absorb.
    #[cold]
    pub fn for_batch(&self, holes: &'a [&'a [Range<usize>]]) -> Self {
        let work = Work { holes: Some(holes), ..self.work };
        Self { work, kernel: self.kernels.find(&work).1, ..*self }
    }

    /// What to compile.
    pub fn kernel(&self) -> &'static Kernel {
        self.kernel
    }

    /// Whether a part may be queued only after every earlier one has been absorbed, because it starts from their total.
    pub fn is_ordered(&self) -> bool {
        self.kernel.config.schedule.features().ordered
    }

    /// Whether it fuses loops, and might give a float total other bits than the last has alone.
    #[inline]
    pub fn regroups_fused_total(&self) -> bool {
        let launch = self.work.launch;
        launch.program.summary.fusion.is_some()
            && launch.rounds()
            && !fusion::groups_as_last_loop(&self.work, &self.kernel.config)
    }

    /// The threads that share one iteration, or a guess where that varies.
    pub fn threads_of_iteration(&self) -> u32 {
        self.kernel.config.group.min(self.kernel.config.threads)
    }

    /// Whether the kernel checks its plan, and so needs a [`Claim`] for each argument.
    pub fn is_audited(&self) -> bool {
        self.kernel.claims.is_some()
    }

    /// Whether an audited kernel can mark the elements that it uses of this array.
    pub fn marks_uses(&self, argument: usize) -> bool {
        let config = &self.kernel.config;
        matches!(config.arguments[argument], Argument::View { .. } | Argument::Partitioned { .. })
            && !(config.schedule.features().repeats_iterations && self.work.usages[argument].writes)
    }

    /// The grids of a part.
    ///
    /// `addresses` has an entry for each argument. That of an array is where its element 0 would be, wrapping. The
    /// kernel counts on finding the part's whole span there, with any holes closed up, in an allocation that starts
    /// with an element and is aligned to 16 bytes at both ends. `can_fail` says whether the compiled kernel has a
    /// way to panic.
    pub fn grids<'s>(&'s self, portion: &Portion, addresses: &'s [u64], can_fail: bool) -> Grids<'s> {
        Grids::new(self, portion, addresses, can_fail)
    }

    /// The room for one copy of the private bins of all earlier arguments.
    fn bin_bytes_before(&self, argument: usize) -> usize {
        let earlier = self.kernel.config.arguments[..argument].iter().enumerate();
        let bins = earlier.filter(|(_, argument)| matches!(argument, Argument::Bins { .. }));
        bins.map(|(n, _)| self.work.bin_bytes(n)).sum()
    }
}
