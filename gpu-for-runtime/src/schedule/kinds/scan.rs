//! `gpu_scan!` in a single pass, by decoupled look-back. Each block takes one tile of the iterations.

use super::{Features, Schedule, Workspace};
use crate::cxx::headers::{Header, LINE, TREES, header};
use crate::model::summary::Form;
use crate::schedule::config::{Config, Traffic, fitting};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, MAX_BLOCKS, Part, WARP};
use crate::schedule::{Scheduled, Work, tuning};

header!(pub SCAN = "scan.cuh" after LINE, TREES);

pub struct Scan;

impl Schedule for Scan {
    fn applies(&self, work: &Work<'_>) -> bool {
        matches!(work.launch.program.summary.form, Form::Scan(_))
    }

    fn features(&self) -> Features {
        Features {
            ordered: true,
            holds_partitions: true,
            visits_twice: true,
            has_private_bins: false,
            constants: &[("prefetch_distance", tuning::PREFETCH_DISTANCE)],
            ..Features::PLAIN
        }
    }

    fn tune(&self, work: &Work<'_>, traffic: Traffic, config: &mut Config) {
        // A thread keeps each of its values, in at least one register.
        let bytes = work.value_bytes().max(traffic.loaded_bytes).max(4);
        let vector_width = traffic.vector_width.unwrap_or(tuning::SCALAR_ITERATIONS);
        config.unroll(work, traffic, vector_width, fitting(tuning::BYTES_IN_FLIGHT_OF_SCAN, bytes));
        if work.value_bytes() > tuning::SHARED_VALUE_BYTES {
            config.threads = WARP;
        }
        // Only a simple scan fits in the registers that this leaves it.
        if config.rounds > 1 && work.commuting_operation().is_some() {
            config.resident_blocks = Some(tuning::RESIDENT_SCAN_BLOCKS);
        }
    }

    fn describe(&self, config: &Config) -> String {
        format!("a scan, {} x {} iterations a thread", config.rounds, config.vector_width)
    }

    fn header(&self) -> &'static Header {
        &SCAN
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        let fold = entry.declare_fold();
        entry.declare_body_of(&["before", "through"]);
        entry.call("scan", [&fold, "axis0", "value", "combine", "body"])
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        cover(part, part.config.share())
    }

    fn most_blocks(&self, _: &Scheduled<'_>) -> u64 {
        MAX_BLOCKS[0]
    }

    /// What each tile publishes: a 64-bit word for every 32 bits of its value.
    fn workspace(&self, work: &Work<'_>, blocks: usize) -> Workspace {
        Workspace::of_zeros(blocks * work.value_bytes().div_ceil(4) as usize * 8)
    }
}

/// A block for each tile, of which each thread takes `share` iterations.
pub fn cover(part: &Part<'_>, share: u64) -> Cover {
    let threads = u64::from(part.config.threads);
    let limit = MAX_BLOCKS[0] * threads * share;
    assert!(part.space.count() <= limit, "gpu-for: this scan can have at most {limit} iterations");
    Cover::line(part, threads, threads * share)
}
