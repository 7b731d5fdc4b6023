//! Nested reductions, and then a `for` with independent trips, as in a softmax. One group of threads shares them all.

use super::groups::Groups;
use super::{Features, Schedule};
use crate::cxx::headers::{HOOKS, Header, NESTED, header};
use crate::model::summary::{Access, Elements, LoopId};
use crate::schedule::config::{Config, Traffic};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part, WARP};
use crate::schedule::staging::{Answer, require};
use crate::schedule::{Scheduled, Work, tuning};

header!(SHARED_LOOPS = "shared_loops.cuh" after HOOKS, NESTED);

pub struct SharedLoops;

impl Schedule for SharedLoops {
    fn applies(&self, work: &Work<'_>) -> bool {
        select(work).is_ok()
    }

    fn obstacle(&self, work: &Work<'_>) -> Option<&'static str> {
        select(work).err()?
    }

    fn features(&self) -> Features {
        Features { writes_for_others: true, ..Features::PLAIN }
    }

    fn tune(&self, work: &Work<'_>, traffic: Traffic, config: &mut Config) {
        Groups.tune(work, traffic, config);
        // Each pass reads the row again, so only as many rows should be under way as the cache holds.
        let trips = select(work).expect("the schedule applies").1;
        let threads = (trips / tuning::TRIPS_OF_SHARING_THREAD).clamp(1, tuning::THREADS.into()) as u32;
        if config.group == WARP && threads >= 2 * WARP {
            config.threads = 1 << threads.ilog2();
            config.group = config.threads;
        }
        config.rounds = if work.is_small() { tuning::SCALAR_ITERATIONS } else { 1 };
    }

    fn describe(&self, config: &Config) -> String {
        format!("{}, which share its last loop too", Groups.describe(config))
    }

    fn header(&self) -> &'static Header {
        &SHARED_LOOPS
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        let shared = select(entry.work).expect("the schedule applies").0;
        entry.declare_served_body("body", &format!("schedule::SharedLoop<{shared}>"));
        entry.call("for_groups", [&entry.space(), "body"])
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        Groups.cover(part)
    }

    fn most_blocks(&self, scheduled: &Scheduled<'_>) -> u64 {
        Groups.most_blocks(scheduled)
    }
}

/// The loop, and its trips.
fn select(work: &Work<'_>) -> Answer<(LoopId, u64)> {
    let summary = work.launch.program.summary;
    let shared = summary.shared_loop.filter(|_| Groups.applies(work)).ok_or(None)?;
    let operands = work.operands();
    let trips =
        operands.trips[usize::from(shared)].ok_or("the trips of its last loop differ between iterations")?;
    let is_own = |position: u16| {
        operands.list.iter().any(|it| it.accesses.contains(&position) && it.moves() && it.obstacle.is_none())
    };
    // What is used whole, such as a total, has no loops in the summary.
    let may_be_inside =
        |access: &Access| access.loops.contains(&shared) || access.elements == Elements::Whole;
    let is_apart = |(position, access): (u16, &Access)| {
        !(access.effect.writes() && access.elements != Elements::Length && may_be_inside(access))
            || is_own(position)
    };
    require(
        (0..).zip(summary.accesses).all(is_apart),
        "the trips of its last loop may depend on each other",
    )?;

    Ok((shared, trips))
}
