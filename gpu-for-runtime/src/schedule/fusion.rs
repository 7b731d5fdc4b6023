//! Gives a float total that ends fused loops the bits that it has alone, by grouping its terms in the same way.

use super::arguments::Argument;
use super::config::Config;
use super::{Work, tuning};
use crate::args::Arg;

impl Work<'_> {
    /// Whether this argument bears on how many iterations a thread takes.
    pub(super) fn shapes_threads(&self, n: usize) -> bool {
        let fusion = self.launch.program.summary.fusion.filter(|_| self.launch.rounds());
        fusion.is_none_or(|fusion| fusion.last_captures.iter().any(|&capture| usize::from(capture) == n))
    }
}

/// Whether the last loop alone is sure to get this schedule, with these sizes. It has less code, and fewer accesses of
/// the same arrays.
pub(super) fn groups_as_last_loop(work: &Work<'_>, config: &Config) -> bool {
    let (launch, program) = (work.launch, work.launch.program);
    let is_alike = |(n, (arg, argument)): (usize, (&Arg<'_>, &Argument))| match arg {
        Arg::Array(_) => !work.shapes_threads(n) || matches!(argument, Argument::Partitioned { .. }),
        Arg::Function | Arg::Struct(_) => !work.shapes_threads(n),
        Arg::Value(_) | Arg::Accumulator(_) => true,
    };
    config.schedule.features().holds_partitions
        && launch.space.axes().len() == 1
        && work.plan.cost.operations < tuning::SMALL_BODY
        && work.counts.is_none()
        && program.summary.nested_reduction.is_none()
        && launch.args.list().iter().zip(&config.arguments).enumerate().all(is_alike)
}
