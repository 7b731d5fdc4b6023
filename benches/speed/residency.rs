//! Many steps over the same arrays, with the transfers counted.

use std::mem::swap;

use gpu_for::prelude::*;

use crate::Bench;
use crate::data::unit;
use crate::table::Row;
use crate::timing::{batch, median};

/// Every form starts from two plain vectors, and ends with the result in the first.
type Solver = fn(&mut Vec<f32>, &mut Vec<f32>, usize);

fn relax_plain(u: &mut Vec<f32>, next: &mut Vec<f32>, steps: usize) {
    let n = u.len();
    for _ in 0..steps {
        gpu_for!(1..n - 1, |i| next[i] = 0.25 * u[i - 1] + 0.5 * u[i] + 0.25 * u[i + 1]);
        swap(u, next);
    }
}

#[gpu_managed]
fn relax_managed(u: &mut Vec<f32>, next: &mut Vec<f32>, steps: usize) {
    let n = u.len();
    for _ in 0..steps {
        gpu_for!(1..n - 1, |i| next[i] = 0.25 * u[i - 1] + 0.5 * u[i] + 0.25 * u[i + 1]);
        swap(u, next);
    }
}

fn relax_gpu_vecs(host_u: &mut Vec<f32>, host_next: &mut Vec<f32>, steps: usize) {
    let (mut u, mut next) = (GpuVec::from(std::mem::take(host_u)), GpuVec::from(std::mem::take(host_next)));
    let n = u.len();
    for _ in 0..steps {
        gpu_for!(1..n - 1, |i| next[i] = 0.25 * u[i - 1] + 0.5 * u[i] + 0.25 * u[i + 1]);
        swap(&mut u, &mut next);
    }
    (*host_u, *host_next) = (u.into_vec(), next.into_vec());
}

/// The median time of a solver, and its result.
fn solve(solver: Solver, start: &[f32], steps: usize, runs: usize) -> (f64, Vec<f32>) {
    let (mut u, mut next) = (start.to_vec(), start.to_vec());
    solver(&mut u, &mut next, 2);
    let times = (0..runs).map(|_| {
        u.copy_from_slice(start);
        batch(1, || solver(&mut u, &mut next, steps))
    });
    (median(times.collect()), u)
}

fn start(bench: &Bench) -> Vec<f32> {
    (0..bench.size(1 << 24, 5000)).map(unit).collect()
}

pub fn managed(bench: &mut Bench) {
    let (start, steps) = (start(bench), bench.size(1000, 10));
    let (time, result) = solve(relax_managed, &start, steps, 7);
    let row = Row::time("1,000 relaxation steps, 2^24 f32, `#[gpu_managed]`", time);
    let rivals = [
        ("the same on `GpuVec`s", solve(relax_gpu_vecs, &start, steps, 7), Some(1.0 / 1.05)),
        ("the same without the attribute", solve(relax_plain, &start, steps, 1), None),
        ("gpu-for on the CPU", Device::cpu().install(|| solve(relax_plain, &start, steps, 1)), None),
    ];
    for (rival, (time, theirs), goal) in rivals {
        assert!(theirs == result, "{rival} gives another result");
        let row = row.clone().against(rival, time);
        bench.add(goal.into_iter().fold(row, Row::reach));
    }
}

/// The first of these numbers of steps from which the GPU stays ahead of the CPU.
pub fn break_even(bench: &mut Bench) {
    let start = start(bench);
    let mut ahead_from = None;
    for steps in [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64] {
        let (gpu, result) = solve(relax_managed, &start, steps, 5);
        let (cpu, expected) = Device::cpu().install(|| solve(relax_plain, &start, steps, 5));
        assert!(result == expected, "the back ends differ after {steps} steps");
        ahead_from = if gpu < cpu { ahead_from.or(Some(steps)) } else { None };
        if [1, 4, 16, 64].contains(&steps) {
            bench.add(
                Row::time(format!("relaxation of 2^24 f32, steps: {steps}"), gpu)
                    .against("gpu-for on the CPU", cpu),
            );
        }
    }
    bench.add(Row::figure(
        "steps from which the GPU wins",
        ahead_from.map_or(f64::INFINITY, |steps| steps as f64),
        "steps",
    ));
}

/// A step of a diffusion on the strip that one of several GPUs would have, with and without all that a halo exchange
/// asks of its GPU. No message is sent: the strip is its own neighbour.
pub fn halos(bench: &mut Bench) {
    fn diffuse(now: &GpuVec<f32>, next: &mut GpuVec<f32>, rows: std::ops::Range<usize>, w: usize) {
        gpu_for!((rows, 1..w - 1), |y, x| {
            let at = y * w + x;
            let around = now[at - 1] + now[at + 1] + now[at - w] + now[at + w];
            next[at] = now[at] + 0.2 * (around - 4.0 * now[at]);
        });
    }
    let w = bench.size(16_384, 256);
    for gpus in [1, 8, 64] {
        let h = w / gpus;
        let row = |y: usize| y * w..(y + 1) * w;
        let (mut now, mut next) = (crate::data::units((h + 2) * w, 0), crate::data::units((h + 2) * w, 0));
        let alone = crate::timing::measure(7, 100, || {
            diffuse(&now, &mut next, 1..h + 1, w);
            std::mem::swap(&mut now, &mut next);
        });
        let mut step = || {
            let (top, bottom) = (now.read_range(row(1)).to_vec(), now.read_range(row(h)).to_vec());
            diffuse(&now, &mut next, 2..h, w);
            now.write_range(row(0), &bottom);
            now.write_range(row(h + 1), &top);
            [1, h].into_iter().for_each(|y| diffuse(&now, &mut next, y..y + 1, w));
            std::mem::swap(&mut now, &mut next);
        };
        let time = crate::timing::measure(7, 100, &mut step);
        let ((), used) = gpu_for::profile(step);
        assert!(used.bytes_to_device.max(used.bytes_to_host) <= 8 * w as u64, "{used:?}");
        bench.add(
            Row::time(format!("step of 1/{gpus} of 16384², with halos"), time).against("with none", alone),
        );
    }
}
