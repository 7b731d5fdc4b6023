//! The kernels that one program has needed so far.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::{fmt, iter};

use super::arguments::{Argument, Sharing};
use super::config::Config;
use super::counts::Counts;
use super::parameters::Parameters;
use super::stencil::Stencil;
use super::usage::Usage;
use super::{Work, entry, source};
use crate::args::Launch;
use crate::base::audit;
use crate::driver::KernelSource;
use crate::model::{Layout, Program, Table};
use crate::plan::Choice;

/// A list that only grows, so that a launch finds its kernel without a lock.
#[derive(Debug, Default)]
pub struct Kernels {
    usages: OnceLock<Box<[Usage]>>,
    stencil: OnceLock<Option<Stencil>>,
    pub(super) counts: Counts,
    first: OnceLock<Box<Kernel>>,
}

impl Kernels {
    pub(super) fn usages(&self, launch: &Launch<'_>) -> &[Usage] {
        self.usages.get_or_init(|| Usage::of(launch))
    }

    pub(super) fn stencil(&self, program: &Program) -> Option<&Stencil> {
        self.stencil.get_or_init(|| Stencil::of(program)).as_ref()
    }

    /// The kernel for a launch. One that repeats a plan need not choose again, unless values outside the plan count.
    pub(super) fn for_work(&self, work: &Work<'_>) -> &Kernel {
        let (choice, multiprocessors) = (work.geometry().choice(), work.hardware.multiprocessors);
        if let Some(earlier) = choice.get().filter(|it| it.multiprocessors == multiprocessors) {
            let mut all = iter::successors(self.first.get(), |kernel| kernel.next.get());
            return all.nth(earlier.kernel).expect("no kernel is ever removed");
        }
        let (position, kernel) = self.find(work);
        if work.usages.iter().all(|usage| usage.constant.is_none() && (usage.in_terms || !usage.divides)) {
            _ = choice.set(Choice { multiprocessors, kernel: position });
        }
        kernel
    }

    /// Chooses afresh, and gives the kernel's position too.
    pub(super) fn find(&self, work: &Work<'_>) -> (usize, &Kernel) {
        let config = &Config::choose(work);
        let (mut link, mut position) = (&self.first, 0);
        loop {
            let kernel = link.get_or_init(|| Box::new(Kernel::new(work, config)));
            if kernel.config == *config {
                return (position, kernel);
            }
            (link, position) = (&kernel.next, position + 1);
        }
    }
}

/// One program under one config. It is made once and never freed.
pub struct Kernel {
    pub(super) program: &'static Program,
    pub(super) config: Config,
    pub(super) parameters: Parameters,
    /// The number of accumulators, with the total of a reduction that works as one.
    pub(super) tallies: usize,
    /// The value of a reduction or scan that goes in order.
    pub(super) total: Option<Layout>,
    /// Whether the host must hear from the kernel even if it cannot panic.
    pub(super) always_replies: bool,
    /// Whether it may then have more to say than its totals.
    pub(super) always_reports: bool,
    /// The number of arguments, if the kernel is audited.
    pub(super) claims: Option<usize>,
    pub(super) entry: String,
    /// What kept its first launch from a faster schedule.
    pub(super) obstacle: Option<&'static str>,
    /// The operations that a watchdog is known to let one launch of it run, or zero.
    pub allowance: AtomicU64,
    next: OnceLock<Box<Kernel>>,
}

impl Kernel {
    fn new(work: &Work<'_>, config: &Config) -> Self {
        let (program, ordered) = (work.launch.program, config.schedule.features().ordered);
        let accumulators = config.positions(|argument| matches!(argument, Argument::Tally(_)));
        let accumulators: usize =
            accumulators.map(|n| work.accumulator(n).lanes.map_or(1, |(_, count)| count)).sum();
        let tallies = accumulators + usize::from(!ordered && work.commuting_operation().is_some());
        let can_wrap = config.arguments.iter().zip(work.usages).any(|(argument, usage)| {
            let shared = matches!(
                argument,
                Argument::Slice | Argument::Bins { .. } | Argument::View { sharing: Sharing::Unknown, .. }
            );
            shared && (usage.sums_integers || usage.lent) && program.checks_overflow
        });
        let claims = audit::is_on().then_some(config.arguments.len());
        let can_wrap =
            can_wrap || program.checks_overflow && work.inner_updates_collide(config.schedule.features());
        let always_reports = program.prints || can_wrap || claims.is_some();
        let parameters = Parameters::new(work, config, tallies > 0);
        Self {
            program,
            config: config.clone(),
            entry: entry::write(work, config, &parameters),
            obstacle: config.schedule.obstacle_before(work),
            parameters,
            tallies,
            total: work.launch.total.filter(|_| ordered).map(|total| total.element.layout),
            always_replies: always_reports || tallies > 0 || ordered,
            always_reports,
            claims,
            allowance: 0.into(),
            next: OnceLock::new(),
        }
    }
}

impl KernelSource for Kernel {
    fn name(&self) -> &str {
        &self.program.name
    }

    fn source(&self) -> String {
        source::assemble(self)
    }

    fn options(&self) -> &'static [&'static str] {
        source::options(self.program)
    }

    fn tables(&self) -> &[Table] {
        &self.program.tables
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.config)
    }
}
