//! What a loop's body can say. It runs as the suite does, and is a binary of its own so that the two compile side by side.

#[path = "../suite/back_ends.rs"]
mod back_ends;
#[path = "../suite/harness/mod.rs"]
mod harness;

mod algorithms;
mod language;
mod library;
mod values;

/// The tests that the simulator takes in every run.
const ALWAYS_SIMULATED: &[&str] = &["algorithms::"];
