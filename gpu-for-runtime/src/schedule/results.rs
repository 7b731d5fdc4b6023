//! Gathers what the parts of a launch report.

use smallvec::SmallVec;

use super::Scheduled;
use super::arguments::Argument;
use super::records::{Header, LOG_BYTES, Total, WRAP_ENTRIES};
use super::report::Report;
use super::scratch::ReplyLayout;
use super::tally::{self, Tally};
use crate::args::{Arg, Variable};
use crate::cxx::record::Shared;
use crate::model::summary::Accumulation;
use crate::model::{Action, Event, Primitive};

/// What starts the message of an audited kernel that has found a claim false.
const FINDING: &str = "audit: ";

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
    pub fn new(scheduled: &Scheduled<'_>) -> Self {
        let mut results = Self::default();
        for (variable, operation) in targets(scheduled) {
            let (primitive, lanes, mut bytes) = room_for(variable);
            variable.load(&mut bytes);
            let values = bytes.chunks(primitive.size()).take(lanes);
            results.tallies.extend(values.map(|value| Tally::new(primitive, operation, value)));
        }
        if let Some(total) = scheduled.work.launch.total.filter(|_| scheduled.is_ordered()) {
            results.total.resize(total.element.layout.size, 0);
            total.load(&mut results.total);
        }
        results
    }

    pub(super) fn total(&self) -> &[u8] {
        &self.total
    }

    /// Takes in the bytes of the next part's reply.
    pub fn absorb(&mut self, scheduled: &Scheduled<'_>, reply: &[u8]) {
        let (report, layout) = (Report::new(reply), ReplyLayout::of(scheduled.kernel));
        self.prints.extend(report.prints());
        self.prints_dropped += report.header.prints_dropped;
        self.failure = self.failure.take().or_else(|| report.failure());
        if self.failed() {
            return;
        }
        let Header { checksums, wrap_sites, .. } = report.header;
        if checksums != [0; WRAP_ENTRIES] {
            self.wraps.resize(WRAP_ENTRIES, (0, 0));
        }
        for (all, (checksum, site)) in self.wraps.iter_mut().zip(checksums.into_iter().zip(wrap_sites)) {
            *all = (all.0.wrapping_add(checksum), all.1.max(site));
        }
        for (tally, bytes) in self.tallies.iter_mut().zip(reply[layout.tallies..].chunks(size_of::<Total>()))
        {
            tally.merge(Total::read(bytes));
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
    pub fn finish(mut self, scheduled: &Scheduled<'_>) -> Vec<Event> {
        if self.prints_dropped > 0 {
            eprintln!(
                "gpu-for: {} prints of the loop `{}` were dropped, because a launch keeps {} KiB of printed values",
                self.prints_dropped,
                scheduled.work.launch.program.name,
                LOG_BYTES >> 10,
            );
        }
        if let Some(failure) = self.failure.take().or_else(|| self.overflow(scheduled)) {
            self.prints.push(failure);
            return self.prints;
        }
        let mut tallies = self.tallies.iter();
        for (variable, _) in targets(scheduled) {
            let (primitive, lanes, mut bytes) = room_for(variable);
            for (place, tally) in bytes.chunks_mut(primitive.size()).take(lanes).zip(&mut tallies) {
                place.copy_from_slice(&tally.value()[..primitive.size()]);
            }
            variable.store(&bytes);
        }
        if let Some(total) = scheduled.work.launch.total.filter(|_| scheduled.is_ordered()) {
            total.store(&self.total);
        }
        self.prints
    }

    fn overflow(&self, scheduled: &Scheduled<'_>) -> Option<Event> {
        if let Some((_, site)) = self.wraps.iter().find(|(checksum, _)| *checksum != 0) {
            return Some(tally::overflow(if site & 1 == 1 { "subtract" } else { "add" }, site / 2));
        }
        self.tallies
            .iter()
            .filter(|_| scheduled.work.launch.program.checks_overflow)
            .find_map(Tally::overflow)
    }
}

/// The type and the number of a variable's tallies, and bytes for its value.
fn room_for(variable: Variable<'_>) -> (Primitive, usize, SmallVec<[u8; 32]>) {
    let layout = variable.element.layout;
    let (primitive, lanes) = layout.totals().expect("it has tallies");
    (primitive, lanes, SmallVec::from_elem(0, layout.size))
}

/// The host values that the kernel's tallies belong to, in the kernel's order.
fn targets<'a>(scheduled: &'a Scheduled<'_>) -> impl Iterator<Item = (Variable<'a>, Accumulation)> + 'a {
    let arguments = scheduled.kernel.config.arguments.iter().zip(scheduled.work.launch.args.list());
    let accumulators = arguments.filter_map(|pair| match pair {
        (&Argument::Tally(operation), &Arg::Accumulator(variable)) => Some((variable, operation)),
        _ => None,
    });
    let total = scheduled
        .work
        .launch
        .total
        .filter(|_| !scheduled.is_ordered())
        .zip(scheduled.work.commuting_operation());
    accumulators.chain(total)
}
