//! The main job: elementwise loops over plain arrays and `GpuVec`s.

mod elementwise;
mod panics;
mod ranges;
mod residency;
mod reversed;
mod transfers;
