//! The kernels that one program has needed so far.

use std::fmt;
use std::sync::OnceLock;

use super::choice::{Argument, Schedule, Sharing, plain_operation};
use super::parameters::Parameters;
use super::stencil::Stencil;
use super::usage::Usage;
use super::{entry, source};
use crate::args::Launch;
use crate::base::audit;
use crate::driver::KernelSource;
use crate::model::{Layout, Program};

/// A list that only grows, so that a launch finds its variant without a lock.
#[derive(Debug, Default)]
pub struct Variants {
    usage: OnceLock<Box<[Usage]>>,
    stencil: OnceLock<Option<Stencil>>,
    first: OnceLock<Box<Variant>>,
}

impl Variants {
    pub(super) fn usage(&self, launch: &Launch<'_>) -> &[Usage] {
        self.usage.get_or_init(|| Usage::of(launch))
    }

    pub(super) fn stencil(&self, program: &Program) -> Option<&Stencil> {
        self.stencil.get_or_init(|| Stencil::of(program)).as_ref()
    }

    pub(super) fn find(&self, launch: &Launch<'_>, schedule: &Schedule) -> &Variant {
        let mut link = &self.first;
        loop {
            let variant = link.get_or_init(|| Box::new(Variant::new(launch, schedule, self.usage(launch))));
            if variant.schedule == *schedule {
                return variant;
            }
            link = &variant.next;
        }
    }
}

/// One program under one schedule. It is made once and never freed.
pub struct Variant {
    pub(super) program: &'static Program,
    pub(super) schedule: Schedule,
    pub(super) parameters: Parameters,
    /// The number of accumulators, with the total of a reduction that works as one.
    pub(super) tallies: usize,
    /// The value of a reduction or scan that goes in order.
    pub(super) total: Option<Layout>,
    /// Whether the host must hear from the kernel even if it cannot panic.
    pub(super) always_replies: bool,
    /// The number of arguments, if the kernel is audited.
    pub(super) claims: Option<usize>,
    pub(super) entry: String,
    next: OnceLock<Box<Variant>>,
}

impl Variant {
    fn new(launch: &Launch<'_>, schedule: &Schedule, usages: &[Usage]) -> Self {
        let program = launch.program;
        let ordered = schedule.mapping.is_ordered();
        let accumulators =
            schedule.arguments.iter().filter(|argument| matches!(argument, Argument::Tally(_)));
        let tallies = accumulators.count() + usize::from(!ordered && plain_operation(launch).is_some());
        let can_wrap = schedule.arguments.iter().zip(usages).any(|(argument, usage)| {
            let shared = matches!(
                argument,
                Argument::Slice | Argument::Bins { .. } | Argument::View { sharing: Sharing::Unknown, .. }
            );
            shared && (usage.sums_integers || usage.lent) && program.checks_overflow
        });
        let claims = audit::is_on().then_some(schedule.arguments.len());
        let parameters = Parameters::new(launch, schedule, usages, tallies > 0);
        Self {
            program,
            schedule: schedule.clone(),
            entry: entry::write(launch, schedule, usages, &parameters),
            parameters,
            tallies,
            total: launch.total.filter(|_| ordered).map(|total| total.element.layout),
            always_replies: program.prints || tallies > 0 || ordered || can_wrap || claims.is_some(),
            claims,
            next: OnceLock::new(),
        }
    }
}

impl KernelSource for Variant {
    fn name(&self) -> &str {
        &self.program.name
    }

    fn source(&self) -> String {
        source::assemble(self)
    }

    fn options(&self) -> &'static [&'static str] {
        source::options(self.program)
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.schedule)
    }
}
