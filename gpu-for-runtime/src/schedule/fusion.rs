//! Gives a float total that ends fused loops the bits that it has alone, by grouping its terms in the same way.

use super::arguments::{Argument, Use};
use super::config::Config;
use super::{Work, tuning};
use crate::args::Arg;
use crate::model::summary::LastUse;

impl Work<'_> {
    /// The argument and the size of its element, as they bear on how many iterations a thread takes.
    #[inline]
    pub(super) fn shaping(&self, n: usize, argument: Argument) -> Option<(Argument, usize)> {
        let size = match &self.launch.args.list()[n] {
            Arg::Array(array) => array.element.layout.size,
            Arg::Value(value) => value.element.layout.size,
            _ => 0,
        };
        let Some(fusion) = self.launch.program.summary.fusion.filter(|_| self.launch.rounds()) else {
            return Some((argument, size));
        };
        let &(_, last) = fusion.last_uses.iter().find(|&&(capture, _)| usize::from(capture) == n)?;
        let alone = match (last, argument) {
            (LastUse::ReadsScratch, _) => Argument::Partitioned { width: 1, usage: Use::Read },
            (LastUse::Reads, Argument::Partitioned { width, .. }) => {
                Argument::Partitioned { width, usage: Use::Read }
            }
            (_, Argument::Partitioned { width, .. }) => Argument::Partitioned { width, usage: Use::Write },
            _ => argument,
        };
        Some((alone, size))
    }
}

/// Whether the last loop alone is sure to get this schedule, with these sizes. It has less code, and fewer accesses of
/// the same arrays.
pub(super) fn groups_as_last_loop(work: &Work<'_>, config: &Config) -> bool {
    let (launch, summary) = (work.launch, work.launch.program.summary);
    // Alone, the loop might touch too little of an array to hold its partitions.
    let is_everywhere = |n| summary.uses(n).all(|(_, it)| it.guards.is_empty() && it.loops.is_empty());
    let is_alike =
        |(n, (arg, &argument)): (usize, (&Arg<'_>, &Argument))| match (work.shaping(n, argument), arg) {
            (Some((Argument::Partitioned { width, .. }, size)), _) => {
                width == 1 && size <= tuning::PARTITION_BYTES && is_everywhere(n)
            }
            (None, _) | (_, Arg::Value(_) | Arg::Accumulator(_)) => true,
            (_, Arg::Array(_) | Arg::Function | Arg::Struct(_)) => false,
        };
    config.schedule.features().holds_partitions
        && launch.space.axes().len() == 1
        && work.plan.cost.operations < tuning::SMALL_BODY
        && work.counts.is_none()
        && summary.nested_reduction.is_none()
        && launch.args.list().iter().zip(&config.arguments).enumerate().all(is_alike)
}
