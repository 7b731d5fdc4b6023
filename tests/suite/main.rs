//! Every behaviour test, written once against `Device::current()`.
//!
//! `back_ends` runs this binary again on each other back end. To run one test on the simulator:
//! `tests/simulator/run cargo test --test suite NAME`.

mod accumulation;
mod algorithms;
mod audit;
mod back_ends;
mod chains;
mod core_loops;
mod harness;
mod language;
mod library;
mod managed;
mod manual;
mod public_types;
mod runtime;
mod schedules;
mod simulator;
mod values;
mod views;
mod with_real_nvrtc;
