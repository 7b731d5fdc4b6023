//! Loops that go down the columns of a matrix that is stored by rows.

use std::hint::black_box;

use gpu_for::prelude::*;
use rayon::prelude::*;

use super::{noise, noise_at, timed};
use crate::Bench;
use crate::data::{check_equal, check_within};

const FEW: usize = 64;

pub fn side(bench: &Bench) -> usize {
    black_box(bench.size(1 << 14, 100))
}

pub fn flip(x: &GpuVec<f32>, y: &mut GpuVec<f32>, side: usize) {
    gpu_for!((0..side, 0..side), |i, j| y[j * side + i] = x[i * side + j]);
}

/// The cell across the diagonal.
pub fn mirrored(side: usize, cell: usize) -> usize {
    cell % side * side + cell / side
}

pub fn transpose(bench: &mut Bench) {
    let side = side(bench);
    let (x, mut y) = (noise(side * side, 0), GpuVec::filled(side * side, 0.0f32));
    let row = timed(bench, "transpose, 16384²", || flip(&x, &mut y, side));
    let digest = check_equal(&y, |cell| noise_at(mirrored(side, cell)));

    let tiled = bench.baselines.time("grids", "transpose", digest);
    bench.add(row.clone().against("CUDA, tiled", tiled).reach(0.9));
    let pytorch = bench.baselines.peer("everyday", "transpose", digest);
    bench.add(row.against("PyTorch", pytorch));
}

pub fn sums(bench: &mut Bench) {
    let (tall, few) = black_box((bench.size(1 << 22, 500), FEW));
    let (x, mut sums) = (noise(tall * few, 0), GpuVec::filled(few, 0.0f32));
    let column_sum = |j| (0..tall).map(|i| f64::from(noise_at(i * FEW + j))).sum();
    let expected: Vec<f64> = (0..FEW).into_par_iter().map(column_sum).collect();
    // Each addition may round, in whatever order they come.
    let tolerance = 1e-7 * tall as f64;

    let nested = timed(bench, "column sums, 2^22 x 64, nested reduce", || {
        gpu_for!(0..few, |j| sums[j] = gpu_reduce!(0..tall, 0.0, |i| x[i * few + j], |a, b| a + b));
    });
    let digest = check_within(&sums, tolerance, |j| expected[j]);
    let pytorch = bench.baselines.peer("everyday", "column_sums", digest);
    bench.add(nested.against("PyTorch", pytorch).reach(0.9));

    let add_to = |sums: &mut GpuVec<f32>| gpu_for!((0..tall, 0..few), |i, j| sums[j] += x[i * few + j]);
    let shared = timed(bench, "column sums, 2^22 x 64, `sums[j] += ..`", || add_to(&mut sums));
    sums = GpuVec::filled(few, 0.0);
    add_to(&mut sums);
    check_within(&sums, tolerance, |j| expected[j]);
    bench.add(shared.against("PyTorch", pytorch).reach(0.9));
}
