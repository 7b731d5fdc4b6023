//! A `gpu_reduce!` whose combine need not commute. Each warp folds one contiguous piece, and the last block folds those.
//!
//! One that commutes needs no schedule of its own: its total is an accumulator like any other.

use super::{Features, Schedule, Workspace};
use crate::cxx::headers::{Header, LINE, TREES, header};
use crate::model::Layout;
use crate::model::summary::Form;
use crate::schedule::config::{Config, Traffic, fitting};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part};
use crate::schedule::{Work, tuning};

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
        let terms = fitting(tuning::BYTES_IN_FLIGHT_OF_REDUCTION, bytes).min(tuning::TERMS_BETWEEN_SHUFFLES);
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
    fn workspace(&self, blocks: usize, value: Layout) -> Workspace {
        Workspace { bytes: blocks * (value.size + value.align), zeroed: false }
    }
}
