//! Behaviour tests, written once against `Device::current()`.
//!
//! `back_ends` runs this binary again on each other back end. To run one test on the simulator:
//! `tests/simulator/run cargo test --test suite NAME`.

mod accumulation;
mod audit;
mod back_ends;
mod chains;
mod cooperate;
mod core_loops;
mod harness;
mod managed;
mod manual;
mod public_types;
mod runtime;
mod schedules;
mod simulator;
mod views;
mod with_real_nvrtc;

/// The tests that the simulator takes in every run.
const ALWAYS_SIMULATED: &[&str] = &["core_loops::", "managed::", "runtime::"];
