//! A `gpu_scan!` of integer sums whose body scatters, as a filter does. Its tiles look back as those of [`Scan`] do.

use super::groups::busy_threads;
use super::scan::{self, SCAN, Scan};
use super::{Features, Schedule, Workspace};
use crate::cxx::headers::{Header, header};
use crate::model::summary::{Accumulation, Effect};
use crate::schedule::arguments::{Argument, Use};
use crate::schedule::config::{Config, Traffic, fitting};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part};
use crate::schedule::{Scheduled, Work, tuning};

header!(COMPACTION = "compaction.cuh" after SCAN);

pub struct Compaction;

impl Schedule for Compaction {
    fn applies(&self, work: &Work<'_>) -> bool {
        let sums_integers = || {
            matches!(work.commuting_operation(), Some(Accumulation::Add | Accumulation::WrappingAdd))
                && (work.launch.total.and_then(|total| total.element.layout.primitive))
                    .is_some_and(|primitive| primitive.is_integer() && primitive.size() <= 8)
        };
        Scan.applies(work) && sums_integers() && scatters(work) && values_can_be_repeated(work)
    }

    fn features(&self) -> Features {
        Features { numbers: &["laps"], ..Scan.features() }
    }

    fn tune(&self, work: &Work<'_>, traffic: Traffic, config: &mut Config) {
        config.threads = tuning::THREADS_OF_COMPACTION;
        config.unroll(work, traffic, 1, tuning::ROUNDS_OF_COMPACTION);
    }

    fn describe(&self, config: &Config) -> String {
        format!("a scan that scatters, {} iterations a thread at once", config.rounds)
    }

    fn header(&self) -> &'static Header {
        &COMPACTION
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        let fold = entry.declare_fold();
        entry.declare_body_of(&["before", "through"]);
        entry.call("compact", [&fold, "axis0", "laps", "value", "combine", "body"])
    }

    /// Large tiles mean few look-backs, but there must be enough of them to fill the device.
    fn cover(&self, part: &Part<'_>) -> Cover {
        let bytes = part.config.arguments.iter().enumerate().map(|(n, argument)| match *argument {
            Argument::Partitioned { width, usage: Use::Read } => {
                u32::from(width) * part.work.array(n).element.layout.size as u32
            }
            _ => 0,
        });
        let most = fitting(tuning::BYTES_OF_COMPACTION, bytes.sum::<u32>().max(4));
        let iterations = (part.space.count() / busy_threads(part.work)).min(most.into());
        let laps = (iterations / part.config.share()).max(1);
        Cover { numbers: [laps as u32, 0], ..scan::cover(part, laps * part.config.share()) }
    }

    fn most_blocks(&self, scheduled: &Scheduled<'_>) -> u64 {
        Scan.most_blocks(scheduled)
    }

    fn workspace(&self, work: &Work<'_>, blocks: usize) -> Workspace {
        Scan.workspace(work, blocks)
    }
}

/// Whether the body assigns to elements that do not follow from the index.
fn scatters(work: &Work<'_>) -> bool {
    let accesses = work.launch.program.summary.accesses;
    accesses.iter().any(|access| {
        let array = &work.plan.arrays[usize::from(access.capture)];
        access.effect == Effect::Write && !array.owns_writes
    })
}

/// Whether a second evaluation of a value is cheap and gives the same. A value writes nothing itself.
fn values_can_be_repeated(work: &Work<'_>) -> bool {
    let reads_no_result = (0..work.usages.len()).filter(|&n| work.usages[n].writes).all(|n| {
        let mut uses = work.launch.program.summary.uses(n);
        uses.all(|(_, access)| matches!(access.effect, Effect::Write | Effect::Accumulate(_)))
    });
    work.copies_of_body() >= tuning::ROUNDS_OF_COMPACTION
        && reads_no_result
        && !work.launch.program.has_hidden_effects()
}
