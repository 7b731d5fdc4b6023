//! One axis. Neighbouring threads take neighbouring vectors of iterations, so that their accesses coalesce.

use super::{Features, Schedule};
use crate::args::Home;
use crate::cxx::headers::{Header, LINE};
use crate::plan::{Operands, Strides};
use crate::schedule::arguments::{Argument, Use};
use crate::schedule::config::{Config, Traffic, fitting};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part, WARP};
use crate::schedule::{Work, stencil, tuning};

pub struct Line;

impl Schedule for Line {
    fn applies(&self, _: &Work<'_>) -> bool {
        true
    }

    fn features(&self) -> Features {
        Features { holds_partitions: true, numbers: &["lead"], ..Features::PLAIN }
    }

    fn tune(&self, work: &Work<'_>, traffic: Traffic, config: &mut Config) {
        let (vector_width, iterations) = match (traffic.vector_width, traffic.loaded_bytes) {
            (None, _) => (1, tuning::SCALAR_ITERATIONS),
            (Some(width), 0) if config.single_grid => (width, tuning::SCALAR_ITERATIONS),
            (Some(width), 0) => (width, width),
            (Some(width), loaded) if config.single_grid => {
                (width, fitting(tuning::BYTES_IN_FLIGHT_OF_REDUCTION, loaded))
            }
            (Some(width), loaded) => (width, fitting(tuning::BYTES_IN_FLIGHT_OF_MAP, loaded)),
        };
        config.unroll(work, traffic, vector_width, iterations.max(vector_width));
        stencil::find_interior(work, config);
        if work.counts.is_some() {
            for (n, argument) in config.arguments.iter_mut().enumerate() {
                if let Argument::View { proven: true, aligned, .. } = argument {
                    *aligned = has_rows_of_vectors(work, n);
                }
            }
        }

        let walks = work.is_long() && work.is_small() && work.usages.iter().any(|usage| usage.walked);
        let checks = config.arguments.iter().any(|it| matches!(it, Argument::View { proven: false, .. }));
        if walks && checks && !config.single_grid {
            config.threads = tuning::THREADS_OF_CHECKED_WALKS;
        }
    }

    fn describe(&self, config: &Config) -> String {
        format!("a line, {} x {} iterations a thread", config.rounds, config.vector_width)
    }

    fn header(&self) -> &'static Header {
        &LINE
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.declare_interior_and_body();
        entry.call("for_line", ["axis0", "lead", "interior", "inner", "body"])
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        let config = part.config;
        let (threads, lead) =
            if config.single_grid { (config.threads.into(), 0) } else { (threads(part), lead(part)) };
        Cover { lead, numbers: [lead, 0], ..Cover::line(part, threads, threads * config.share()) }
    }
}

/// Whether a short loop goes along rows of an array that each start a vector. No other array is said to be aligned,
/// because the compiler then forgets that nothing aliases it.
fn has_rows_of_vectors(work: &Work<'_>, n: usize) -> bool {
    let (array, accesses) = (work.array(n), work.launch.program.summary.accesses);
    let is_whole = |&step: &i128| {
        step.wrapping_mul(array.element.layout.size as i128) % i128::from(tuning::VECTOR_BYTES) == 0
    };
    let is_row = |form: &Strides| {
        let Some((&(inner, 1), outer)) = form.loops.split_last() else { return false };
        work.operands().trips[usize::from(inner)].is_some_and(|trips| trips <= Operands::SHORT_LOOP)
            && outer.iter().map(|(_, step)| step).chain(&form.axes).chain([&form.offset]).all(is_whole)
    };
    let mut forms = accesses.iter().zip(work.strides()).filter(|(it, _)| usize::from(it.capture) == n);
    // A mirror starts its allocation, but a part of an array that streams or is on the host may start at any element.
    let stays = matches!(array.home, Home::Mirror(_)) && work.holes.is_none();
    stays && forms.any(|(_, form)| form.as_ref().is_some_and(is_row))
}

/// Long iterations get smaller blocks, so that a few of them still reach every multiprocessor.
fn threads(part: &Part<'_>) -> u64 {
    let threads = part.config.threads;
    let each = part.space.count() / (tuning::BLOCKS_OF_FEW_ITERATIONS * part.work.multiprocessors());
    if !part.work.is_long() || (threads > tuning::THREADS && each >= threads.into()) {
        threads.into()
    } else {
        each.clamp(WARP.into(), tuning::THREADS_OF_LONG_ITERATIONS.into()).next_power_of_two()
    }
}

/// The lead that aligns the vectors of one array: a written one if there is any, since a misaligned store costs more
/// than a misaligned load.
fn lead(part: &Part<'_>) -> u32 {
    let partitioned = part.config.arguments.iter().enumerate().filter_map(|(n, argument)| match *argument {
        Argument::Partitioned { width, usage } => Some((usage == Use::Read, n, u64::from(width))),
        _ => None,
    });
    let Some((_, n, width)) = partitioned.min() else { return 0 };
    let size = part.work.array(n).element.layout.size as u64;
    let start = part.addresses[n].wrapping_add(part.work.first_element(n, part.position) * size);
    let vector_bytes = u64::from(part.config.vector_width) * width * size;
    let word = 1 << vector_bytes.trailing_zeros().min(tuning::VECTOR_BYTES.ilog2());
    (0..part.config.vector_width)
        .find(|&lead| start.wrapping_sub(u64::from(lead) * width * size) & (word - 1) == 0)
        .unwrap_or(0)
}
