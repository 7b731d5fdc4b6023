//! A schedule follows from how much an iteration does, and not from how that is spelt.

use std::hint::black_box;

use gpu_for::prelude::*;

use super::choices::launches;
use crate::harness;

const N: usize = 5000;
const TABLE: [u32; 4000] = [7; 4000];

#[gpu_fn]
fn stirred(mut x: u32, rounds: usize) -> u32 {
    for _ in 0..rounds {
        x ^= x >> 3;
    }
    x
}

#[gpu_fn]
fn total(weights: &[u32]) -> u32 {
    weights.iter().sum()
}

fn short() {
    let (x, mut y, few) = (GpuVec::filled(N, 1u32), GpuVec::filled(N, 0u32), vec![1u32; 4]);
    gpu_for!(0..N, |i| y[i] = x[i] ^ TABLE[x[i] as usize]);
    gpu_for!(0..N, |i| for c in 0..3 {
        y[i] ^= x[i] >> c;
    });
    gpu_for!(0..N, |i| y[i] = (0..900).step_by(300).fold(x[i], |a, k| a ^ k));
    gpu_for!(0..N, |i| y[i] = stirred(x[i], 3) ^ total(&few));
}

fn long() {
    let (x, mut y, many) = (GpuVec::filled(N, 1u32), GpuVec::filled(N, 0u32), black_box(30));
    gpu_for!(0..N, |i| for _ in 0..many {
        y[i] ^= stirred(x[i], many);
    });
    gpu_for!(0..N, |i| y[i] = stirred(1, x[i] as usize));
    gpu_for!(0..N, |i| while y[i] < x[i] {
        y[i] += 1;
    });
    gpu_for!(0..N, |i| y[i] = (0..2).chain(0..x[i]).sum());
}

#[test]
fn only_many_or_unknown_trips_make_an_iteration_long() {
    let Some(program) =
        harness::simulated(|| harness::print_events(|| [short, long].iter().for_each(|it| it())))
    else {
        return;
    };
    let launches = launches(&program);
    assert_eq!(launches.len(), 8);
    for (kernel, schedule) in &launches {
        assert_eq!(schedule.starts_with("a line, 1 x 4 iterations"), kernel == "short", "{launches:#?}");
    }
}
