//! Two or three axes. Neighbouring threads take neighbouring columns, and each takes a few consecutive rows.

use super::{Features, Schedule};
use crate::cxx::headers::{Header, ROWS};
use crate::model::Axis;
use crate::plan::Operands;
use crate::schedule::config::{Config, Traffic, fitting};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, MAX_BLOCK_DEPTH, Part, WARP};
use crate::schedule::{Work, stencil, tuning};

pub struct Rows;

impl Schedule for Rows {
    fn applies(&self, work: &Work<'_>) -> bool {
        work.launch.space.axes().len() > 1
    }

    fn features(&self) -> Features {
        Features { flat_blocks: false, ..Features::PLAIN }
    }

    fn tune(&self, work: &Work<'_>, traffic: Traffic, config: &mut Config) {
        config.unroll(work, traffic, 1, tuning::SCALAR_ITERATIONS);
        stencil::find_interior(work, config);
        if unrolls_loops(work) {
            config.rounds = fitting(tuning::UNROLLED_OPERATIONS, work.plan.cost.operations as u32)
                .min(tuning::ROWS_OF_UNROLLED_LOOPS);
        }
        if work.is_long() && !config.single_grid {
            config.threads = tuning::THREADS_OF_LONG_ITERATIONS;
        }
    }

    fn describe(&self, config: &Config) -> String {
        format!("rows, {} a thread", config.rounds)
    }

    fn header(&self) -> &'static Header {
        &ROWS
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.declare_interior_and_body();
        entry.call("for_rows", [&entry.axes(), "interior", "inner", "body"])
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        cover(part, part.space.axes())
    }
}

/// Whether the compiler can unroll every inner loop, and so share the loads of a thread's rows.
fn unrolls_loops(work: &Work<'_>) -> bool {
    let is_short = |trips: &Option<u64>| trips.is_some_and(|trips| trips <= Operands::SHORT_LOOP);
    work.counts.is_some()
        && !(work.launch.program.prints || work.launch.program.checks_overflow)
        && work.plan.cost.operations <= tuning::UNROLLED_OPERATIONS.into()
        && work.launch.space.count() >= tuning::ITERATIONS_FOR_UNROLLED_LOOPS * work.multiprocessors()
        && work.operands().trips.iter().all(is_short)
}

/// Short iterations get wide blocks, which stream well. Long ones get tiles, whose threads share rows and columns in
/// the cache. What a short axis cannot use goes to the others.
pub fn cover(part: &Part<'_>, axes: &[Axis]) -> Cover {
    let mut counts = [1; 3];
    counts.iter_mut().zip(axes.iter().rev()).for_each(|(count, axis)| *count = axis.count);
    let [columns, rows, planes] = counts;

    let (threads, share, warp) = (u64::from(part.config.threads), part.config.share(), u64::from(WARP));
    let enough_for = |count: u64| count.min(threads).next_power_of_two();
    let mut x = enough_for(columns).min(if part.work.is_long() { warp } else { threads });
    while x > warp && columns.wrapping_neg() % x > columns / tuning::COLUMNS_FOR_EACH_IDLE_THREAD {
        x /= 2;
    }
    let y = enough_for(rows.div_ceil(share)).min(threads / x);
    let z = enough_for(planes).min(threads / (x * y)).min(MAX_BLOCK_DEPTH);
    let x = threads / (y * z);
    Cover::new(axes, counts, [x, y, z], [x, y * share, z])
}
