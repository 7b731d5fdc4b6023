//! A `gpu_reduce!` whose combine need not commute. Each warp folds one contiguous piece, and the last block folds those.
//!
//! One that commutes needs no schedule of its own: its total is an accumulator like any other.

use super::groups::busy_threads;
use super::{Features, Schedule, Workspace};
use crate::cxx::headers::{Header, LINE, TREES, header};
use crate::model::summary::Form;
use crate::schedule::config::{Config, Traffic, fitting};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part};
use crate::schedule::{Work, arguments, tuning};

header!(REDUCE = "reduce.cuh" after LINE, TREES);

pub struct Reduce;

impl Schedule for Reduce {
    fn applies(&self, work: &Work<'_>) -> bool {
        matches!(work.launch.program.summary.form, Form::Reduce(_)) && work.commuting_operation().is_none()
    }

    fn features(&self) -> Features {
        Features { ordered: true, holds_partitions: true, ..Features::PLAIN }
    }

    fn tune(&self, work: &Work<'_>, traffic: Traffic, config: &mut Config) {
        let bytes = traffic.loaded_bytes.max(work.value_bytes());
        let mut terms =
            fitting(tuning::BYTES_IN_FLIGHT_OF_REDUCTION, bytes).min(tuning::TERMS_BETWEEN_SHUFFLES);
        // Longer runs mean fewer shuffles, and also fewer threads, so only a large launch can afford them.
        let most = if traffic.vector_width.is_some() {
            tuning::MOST_TERMS_BETWEEN_SHUFFLES
        } else {
            tuning::TERMS_BETWEEN_SHUFFLES
        };
        let longer = fitting(tuning::BYTES_IN_FLIGHT_OF_REDUCTION, traffic.loaded_bytes)
            .min(fitting(tuning::VALUE_BYTES_BETWEEN_SHUFFLES, work.value_bytes()))
            .min(most);
        if work.launch.space.count() >= busy_threads(work) * u64::from(longer) {
            terms = terms.max(longer);
            // An index that is part of the value then takes one register.
            config.narrow |= arguments::are_narrow(work);
        }
        config.unroll(work, traffic, terms, terms);
    }

    fn describe(&self, config: &Config) -> String {
        format!("a reduction in order, {} iterations a thread", config.vector_width)
    }

    fn header(&self) -> &'static Header {
        &REDUCE
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        let fold = entry.declare_fold();
        let indices = if entry.work.launch.space.axes().len() == 1 { entry.axes() } else { entry.space() };
        entry.call("reduce", [&fold, &indices, "value"])
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        let threads = u64::from(part.config.threads);
        Cover::line(part, threads, threads * part.config.share())
    }

    /// One partial result for each block: a value, and a flag that says whether there is one.
    fn workspace(&self, work: &Work<'_>, blocks: usize) -> Workspace {
        let value = work.launch.total.expect("a reduction has a total").element.layout;
        Workspace { bytes: blocks * (value.size + value.align), zeroed: 0 }
    }
}
