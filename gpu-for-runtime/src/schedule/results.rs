//! Gathers what the parts of a launch report.

use smallvec::SmallVec;

use super::Kernel;
use super::choice::{Argument, plain_operation};
use super::claim::FINDING;
use super::report::{LOG_BYTES, Report, WRAP_ENTRIES};
use super::scratch::ReplyLayout;
use super::tally::{self, TALLY_BYTES, Tally};
use crate::args::{Arg, Variable};
use crate::model::summary::Accumulation;
use crate::model::{Action, Event};

/// What the parts of a launch have said so far. The user's values change only in [`Self::finish`].
#[derive(Debug, Default)]
pub struct Results {
    tallies: SmallVec<[Tally; 2]>,
    /// The running value of a reduction or scan that goes in order, in the device's form.
    total: SmallVec<[u8; 32]>,
    /// Empty until a shared sum wraps.
    wraps: Vec<(u64, u32)>,
    prints: Vec<Event>,
    prints_dropped: u64,
    failure: Option<Event>,
}

impl Results {
    /// Starts from the user's accumulators and identity.
    pub fn new(kernel: &Kernel<'_>) -> Self {
        let mut results = Self::default();
        for (variable, operation) in targets(kernel) {
            let primitive = variable.element.layout.primitive.expect("an accumulator is a primitive");
            let mut value = [0; 16];
            variable.load(&mut value);
            results.tallies.push(Tally::new(primitive, operation, value));
        }
        if let Some(total) = kernel.launch.total.filter(|_| kernel.is_ordered()) {
            results.total.resize(total.element.layout.size, 0);
            total.load(&mut results.total);
        }
        results
    }

    pub(super) fn total(&self) -> &[u8] {
        &self.total
    }

    /// Takes in the bytes of the next part's [`Reply`](super::Reply).
    pub fn absorb(&mut self, kernel: &Kernel<'_>, reply: &[u8]) {
        let (report, layout) = (Report(reply), ReplyLayout::of(kernel.variant));
        self.prints.extend(report.prints());
        self.prints_dropped += report.prints_dropped();
        self.failure = self.failure.take().or_else(|| report.failure());
        if self.failed() {
            return;
        }
        if report.wraps().any(|(checksum, _)| checksum != 0) {
            self.wraps.resize(WRAP_ENTRIES, (0, 0));
        }
        for (all, (checksum, site)) in self.wraps.iter_mut().zip(report.wraps()) {
            *all = (all.0.wrapping_add(checksum), all.1.max(site));
        }
        for (tally, bytes) in self.tallies.iter_mut().zip(reply[layout.tallies..].chunks(TALLY_BYTES)) {
            tally.merge(bytes);
        }
        self.total.copy_from_slice(&reply[layout.total..layout.end]);
    }

    /// Whether a part has panicked. Its elements that were to be overwritten may then hold anything.
    pub fn failed(&self) -> bool {
        self.failure.is_some()
    }

    /// What an audited kernel has found to be false, if that is why it failed.
    pub fn false_claim(&self) -> Option<&str> {
        match self.failure.as_ref()? {
            Event { line: 0, action: Action::Fail(message) } => message.strip_prefix(FINDING),
            _ => None,
        }
    }

    /// Stores the accumulators and the total, unless the loop failed. Returns the prints, and then
    /// at most one failure.
    pub fn finish(mut self, kernel: &Kernel<'_>) -> Vec<Event> {
        if self.prints_dropped > 0 {
            eprintln!(
                "gpu-for: {} prints of the loop `{}` were dropped, because a launch keeps {} KiB of printed values",
                self.prints_dropped,
                kernel.launch.program.name,
                LOG_BYTES >> 10,
            );
        }
        if let Some(failure) = self.failure.take().or_else(|| self.overflow(kernel)) {
            self.prints.push(failure);
            return self.prints;
        }
        for ((variable, _), tally) in targets(kernel).zip(&self.tallies) {
            variable.store(&tally.value());
        }
        if let Some(total) = kernel.launch.total.filter(|_| kernel.is_ordered()) {
            total.store(&self.total);
        }
        self.prints
    }

    fn overflow(&self, kernel: &Kernel<'_>) -> Option<Event> {
        if let Some((_, site)) = self.wraps.iter().find(|(checksum, _)| *checksum != 0) {
            return Some(tally::overflow(if site & 1 == 1 { "subtract" } else { "add" }, site / 2));
        }
        self.tallies.iter().filter(|_| kernel.launch.program.checks_overflow).find_map(Tally::overflow)
    }
}

/// The host values that the kernel's tallies belong to, in the kernel's order.
fn targets<'a>(kernel: &'a Kernel<'_>) -> impl Iterator<Item = (Variable<'a>, Accumulation)> + 'a {
    let arguments = kernel.variant.schedule.arguments.iter().zip(kernel.launch.args.list());
    let accumulators = arguments.filter_map(|pair| match pair {
        (&Argument::Tally(operation), &Arg::Accumulator(variable)) => Some((variable, operation)),
        _ => None,
    });
    let total = kernel.launch.total.filter(|_| !kernel.is_ordered()).zip(plain_operation(kernel.launch));
    accumulators.chain(total)
}
