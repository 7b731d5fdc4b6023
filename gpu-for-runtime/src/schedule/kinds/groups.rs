//! A warp or a block for each iteration, whose threads share the terms of its nested `gpu_reduce!`.

use super::{Features, Schedule, few_waves};
use crate::cxx::headers::{Header, NESTED};
use crate::model::summary::Form;
use crate::schedule::arguments::Argument;
use crate::schedule::config::{Config, Traffic};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, MAX_BLOCKS, Part, WARP};
use crate::schedule::{Scheduled, Work, tuning};

/// The `group` of a schedule that forms its groups at run time, which `nested.cuh` calls `any_group`.
pub const ANY_GROUP: u32 = u32::MAX;

pub struct Groups;

impl Schedule for Groups {
    fn applies(&self, work: &Work<'_>) -> bool {
        let program = work.launch.program;
        program.summary.nested_reduction.is_some()
            && program.summary.form == Form::For
            && work.plan.nested_len.is_none_or(|terms| terms >= tuning::TERMS_FOR_WARP)
    }

    fn obstacle(&self, work: &Work<'_>) -> Option<&'static str> {
        work.launch.program.summary.unshared
    }

    fn features(&self) -> Features {
        Features::PLAIN
    }

    fn tune(&self, work: &Work<'_>, _: Traffic, config: &mut Config) {
        let warps_fill_device = work.launch.space.count() >= work.multiprocessors() * tuning::BUSY_WARPS;
        let for_block =
            if warps_fill_device { tuning::TERMS_FOR_BLOCK } else { tuning::TERMS_FOR_SPARE_BLOCK };
        let takes_block = work.plan.nested_len.is_some_and(|terms| terms >= for_block);
        config.group = if takes_block { config.threads } else { WARP };
        config.single_grid = true;
    }

    fn describe(&self, config: &Config) -> String {
        format!("{} threads an iteration", config.group)
    }

    fn header(&self) -> &'static Header {
        &NESTED
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.declare_body();
        entry.call("for_groups", [&entry.space(), "body"])
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        let Config { threads, group, .. } = *part.config;
        Cover::line(part, threads.into(), (threads / group).into())
    }

    fn most_blocks(&self, scheduled: &Scheduled<'_>) -> u64 {
        let mut arguments = scheduled.kernel.config.arguments.iter();
        let blocks_combine = arguments.any(|it| matches!(it, Argument::Tally(_) | Argument::Bins { .. }));
        if blocks_combine { few_waves(&scheduled.work) } else { MAX_BLOCKS[0] }
    }
}

/// The threads that keep the device busy.
pub fn busy_threads(work: &Work<'_>) -> u64 {
    work.multiprocessors() * tuning::BUSY_WARPS * u64::from(WARP)
}
