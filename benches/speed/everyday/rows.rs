//! Loops in which each iteration walks along a row, so that neighbouring iterations are far apart in memory.

use std::hint::black_box;

use gpu_for::prelude::*;

use super::{noise, noise_at, timed};
use crate::Bench;
use crate::data::{check, check_equal, digest_of};

/// The height and the width.
pub fn shape(bench: &Bench) -> (usize, usize) {
    black_box((bench.size(1 << 17, 150), bench.size(1 << 11, 72)))
}

pub fn dot(bench: &mut Bench) {
    let (h, w) = shape(bench);
    let (x, mut y) = (noise(h * w, 0), GpuVec::filled(h, 0.0f32));
    let row = timed(bench, "dot product of each row, 2^17 x 2048", || {
        gpu_for!(0..h, |i| y[i] = (0..w).map(|j| x[i * w + j] * x[j]).sum());
    });
    let digest = check_equal(&y, |i| (0..w).map(|j| noise_at(i * w + j) * noise_at(j)).sum());

    let staged = bench.baselines.time("rows", "dot", digest);
    bench.add(row.clone().against("CUDA, staged rows", staged).reach(0.85));
    let cublas = bench.baselines.peer("everyday", "row_dot", digest);
    bench.add(row.against("cuBLAS", cublas));
}

pub fn accumulate(x: &GpuVec<f32>, y: &mut GpuVec<f32>, h: usize, w: usize) {
    gpu_for!(0..h, |i| {
        let mut sum = 0.0;
        for j in 0..w {
            sum += x[i * w + j];
            y[i * w + j] = sum;
        }
    });
}

pub fn serial_cumsum(w: usize, cell: usize) -> f32 {
    (cell / w * w..=cell).map(noise_at).sum()
}

pub fn cumsum(bench: &mut Bench) {
    let (h, w) = shape(bench);
    let (x, mut y) = (noise(h * w, 0), GpuVec::filled(h * w, 0.0f32));
    let row = timed(bench, "cumulative sum of each row, 2^17 x 2048", || accumulate(&x, &mut y, h, w));
    let digest = check_equal(&y, |cell| serial_cumsum(w, cell));

    let staged = bench.baselines.time("rows", "cumsum", digest);
    bench.add(row.clone().against("CUDA, staged rows", staged).reach(0.85));
    let pytorch = bench.baselines.peer("everyday", "row_cumsum", digest);
    bench.add(row.against("PyTorch", pytorch));
}

pub fn softmax_serial(bench: &mut Bench) {
    let (h, w) = shape(bench);
    let (x, mut y) = (noise(h * w, 0), GpuVec::filled(h * w, 0.0f32));
    let row = timed(bench, "softmax, 2^17 x 2048, iterators", || {
        gpu_for!(0..h, |i| {
            let row = &x[i * w..(i + 1) * w];
            let top = row.iter().fold(f32::NEG_INFINITY, |top, &v| top.max(v));
            let total: f32 = row.iter().map(|v| (v - top).exp()).sum();
            for j in 0..w {
                y[i * w + j] = (row[j] - top).exp() / total;
            }
        });
    });
    let digest = check_softmax(&y, w);

    let staged = bench.baselines.time("rows", "softmax", digest);
    bench.add(row.clone().against("CUDA, staged rows", staged).reach(0.85));
    let pytorch = bench.baselines.peer("everyday", "softmax", digest);
    bench.add(row.against("PyTorch", pytorch));
}

pub fn softmax_nested(bench: &mut Bench) {
    let (h, w) = shape(bench);
    let (x, mut y) = (noise(h * w, 0), GpuVec::filled(h * w, 0.0f32));
    let row = timed(bench, "softmax, 2^17 x 2048, nested reduce", || {
        gpu_for!(0..h, |i| {
            let top = gpu_reduce!(0..w, f32::NEG_INFINITY, |j| x[i * w + j], |a, b| a.max(b));
            let total = gpu_reduce!(0..w, 0.0, |j| (x[i * w + j] - top).exp(), |a, b| a + b);
            for j in 0..w {
                y[i * w + j] = (x[i * w + j] - top).exp() / total;
            }
        });
    });
    let pytorch = bench.baselines.peer("everyday", "softmax", check_softmax(&y, w));
    bench.add(row.against("PyTorch", pytorch).reach(0.8));
}

/// The device's `exp` may differ from the host's in its last bits, so this cannot ask for equality.
fn check_softmax(y: &GpuVec<f32>, w: usize) -> f64 {
    let weight = |cell| f64::from(noise_at(cell)).exp();
    let mean = |row: usize| (row * w..(row + 1) * w).map(weight).sum::<f64>() / w as f64;
    // Scaled to about 1, or the allowance for values near zero would hide an error.
    check(y, |share| f64::from(share) * w as f64, |cell| weight(cell) / mean(cell / w));
    digest_of(y, f64::from)
}
