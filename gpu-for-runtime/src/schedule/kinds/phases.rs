//! A warp or a block for each iteration of a body that runs in phases, whose threads share its inner loops.

use super::groups::Groups;
use super::{Features, Schedule, Workspace};
use crate::cxx::headers::{Header, PHASES};
use crate::cxx::writer::template;
use crate::model::summary::Form;
use crate::schedule::config::{Config, Traffic};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, MAX_BLOCKS, Part, WARP};
use crate::schedule::room::Room;
use crate::schedule::{Scheduled, Work, tuning};

pub struct Phases;

impl Schedule for Phases {
    fn applies(&self, work: &Work<'_>) -> bool {
        let program = work.launch.program;
        program.summary.phases.is_some()
            && program.summary.form == Form::For
            && work.plan.nested_len.is_none_or(|trips| trips >= tuning::TERMS_FOR_WARP)
    }

    fn features(&self) -> Features {
        Features { has_workspace: true, writes_for_others: true, shares_inner_loops: true, ..Features::PLAIN }
    }

    fn tune(&self, work: &Work<'_>, _: Traffic, config: &mut Config) {
        let (room, warp) = (Room::of(work.launch.program), u64::from(WARP));
        let for_trips =
            |each: u64| work.plan.nested_len.map_or(tuning::THREADS.into(), |trips| trips.div_ceil(each));
        let to_fill_device =
            (super::groups::busy_threads(work) / work.launch.space.count()).min(for_trips(1));
        let to_hide_room = if room.spilled_bytes > 0 {
            u64::MAX
        } else {
            room.shared_bytes as u64 / tuning::SHARED_BYTES_OF_THREAD
        };
        let usual = work
            .plan
            .nested_len
            .map_or(0, |_| for_trips(tuning::TRIPS_OF_PHASE_THREAD).min(tuning::THREADS.into()));
        let wanted = usual.max(to_fill_device).max(to_hide_room.min(for_trips(1)));
        config.group = wanted.clamp(warp, tuning::MOST_THREADS_OF_GROUP).next_power_of_two() as u32;
        let packs_warps = config.group == WARP
            && room.shared_bytes as u64 <= 2 * warp * tuning::SHARED_BYTES_OF_THREAD
            && room.spilled_bytes == 0;
        config.threads = if packs_warps { tuning::THREADS_OF_LONG_ITERATIONS } else { config.group };
        let needs_few_blocks = config.single_grid || room.spilled_bytes > 0;
        config.groups_repeat = needs_few_blocks || work.launch.space.count() > MAX_BLOCKS[0];
        config.single_grid = true;
    }

    fn describe(&self, config: &Config) -> String {
        format!("{}, in phases", Groups.describe(config))
    }

    fn header(&self) -> &'static Header {
        &PHASES
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.declare_body();
        entry.call(
            &template("for_phases", [entry.config.groups_repeat]),
            [&entry.space(), "workspace", "body"],
        )
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        Groups.cover(part)
    }

    fn most_blocks(&self, scheduled: &Scheduled<'_>) -> u64 {
        let (work, most) = (&scheduled.work, Groups.most_blocks(scheduled));
        let fitting = tuning::SPILLED_BYTES.checked_div(Room::of(work.launch.program).spilled_bytes as u64);
        fitting.map_or(most, |fitting| {
            fitting.clamp(1, work.multiprocessors() * tuning::SPILLING_BLOCKS).min(most)
        })
    }

    fn workspace(&self, work: &Work<'_>, blocks: usize) -> Workspace {
        Workspace { bytes: blocks * Room::of(work.launch.program).spilled_bytes, zeroed: 0 }
    }
}
