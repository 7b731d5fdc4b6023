//! Launches that only the CPU can give Rust's answer for.

use std::collections::BTreeSet;
use std::ptr;
use std::sync::Mutex;

use crate::base::error::warn;
use crate::base::lock;
use crate::dispatch::Device;
use crate::model::Program;
use crate::model::summary::Dependence;

/// The dependence between the iterations of a launch, if the summary shows one.
#[inline]
pub(super) fn dependence(program: &Program, count: u64) -> Option<Dependence> {
    program.summary.dependence.filter(|dependence| count > dependence.distance)
}

/// Whether a GPU must not run this launch.
#[inline]
pub(super) fn applies(program: &Program, count: u64) -> bool {
    program.refusal.is_some() || dependence(program, count).is_some()
}

/// Says why, on any device, once for each program.
///
/// # Panics
/// If the device is a GPU that never falls back.
#[cold]
#[track_caller]
pub(super) fn name_cause(device: Device, program: &'static Program, count: u64) {
    static NAMED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    let cause = match dependence(program, count) {
        Some(Dependence { capture, distance }) => format!(
            "each iteration reads the element of `{}` that one {distance} away writes, and there are {count} of them; \
             write to a second array, or use `gpu_scan!` for a running total",
            program.summary.captures[usize::from(capture)]
        ),
        None => program.refusal.clone().unwrap_or_default(),
    };
    let name = &program.name;
    assert!(!device.is_gpu() || device.falls_back, "gpu-for: a GPU cannot run {name}, because {cause}");
    if lock(&NAMED).insert(ptr::from_ref(program).addr()) {
        warn(format_args!("only the CPU can run {name}, because {cause}"));
    }
}
