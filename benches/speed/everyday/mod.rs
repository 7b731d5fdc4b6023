//! The kernels that a user writes after maps and sums, each spelt the way that comes first to mind.
//! A row stands against the baseline of its goal, and against the library that would be used instead.

pub mod columns;
pub mod grids;
pub mod irregular;
pub mod products;
pub mod rows;
pub mod selections;
pub mod spellings;

use gpu_for::prelude::*;

use crate::Bench;
use crate::data::unit;
use crate::table::Row;
use crate::timing::{batch, median};

pub const PREFIX: &str = "everyday-";
pub const FIRST_CALL: &str = "everyday-first-call";

/// Where in the noise a second input starts, so that it shares no stretch with the first.
const SECOND: usize = 1 << 28;

/// A scattered number in `-0.5..0.5`.
#[gpu_fn]
pub fn noise_at(i: usize) -> f32 {
    unit(i) - 0.5
}

pub fn noise(len: usize, offset: usize) -> GpuVec<f32> {
    let mut values = GpuVec::filled(len, 0.0f32);
    gpu_for!(0..len, |i| values[i] = noise_at(i + offset));
    values
}

/// Times a loop in batches of about 5 ms, and keeps the time of its first call.
fn timed(bench: &mut Bench, work: &'static str, mut call: impl FnMut()) -> Row {
    let (first, profile) = gpu_for::profile(|| batch(1, &mut call));
    assert_eq!(profile.cpu_loops, 0, "{work} fell back to the CPU");
    bench.first_calls.push((work, first));
    let estimate = batch(1, &mut call);
    if bench.small {
        return Row::time(work, estimate);
    }
    let calls = ((5.0 / estimate) as usize).clamp(1, 10);
    Row::time(work, median((0..5).map(|_| batch(calls, &mut call)).collect()))
}

/// Runs after the others. Each has made its inputs with a loop first, which loads NVRTC.
pub fn first_call(bench: &mut Bench) {
    let slowest = bench.first_calls.iter().max_by(|a, b| a.1.total_cmp(&b.1));
    let &(work, time) = slowest.expect("selecting this row selects the others");
    bench.add(Row::time(format!("slowest first call of these rows: {work}"), time).at_most(1000.0));
}
