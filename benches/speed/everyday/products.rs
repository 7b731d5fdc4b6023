//! Loops in which each cell of the result folds a row of one matrix with a line of another.

use std::hint::black_box;

use gpu_for::prelude::*;

use super::{SECOND, noise, noise_at, timed};
use crate::Bench;
use crate::data::{check_equal, check_within};

pub fn side(bench: &Bench) -> usize {
    black_box(bench.size(4096, 70))
}

/// The two inputs, and room for the result.
pub fn matrices(len: usize) -> (GpuVec<f32>, GpuVec<f32>, GpuVec<f32>) {
    (noise(len, 0), noise(len, SECOND), GpuVec::filled(len, 0.0))
}

/// The pairs that make one cell of a product, or of a batch of products.
pub fn pairs(n: usize, cell: usize) -> impl Iterator<Item = (f32, f32)> {
    let (row, column) = (cell / n * n, cell / (n * n) * n * n + cell % n);
    (0..n).map(move |k| (noise_at(row + k), noise_at(SECOND + column + k * n)))
}

pub fn serial_product(n: usize, cell: usize) -> f32 {
    pairs(n, cell).map(|(a, b)| a * b).sum()
}

pub fn multiply(x: &GpuVec<f32>, b: &GpuVec<f32>, y: &mut GpuVec<f32>, n: usize) {
    gpu_for!((0..n, 0..n), |i, j| {
        let mut sum = 0.0;
        for k in 0..n {
            sum += x[i * n + k] * b[k * n + j];
        }
        y[i * n + j] = sum;
    });
}

pub fn exact(bench: &mut Bench) {
    let n = side(bench);
    let (x, b, mut y) = matrices(n * n);
    let row = timed(bench, "matrix product, 4096², exact", || multiply(&x, &b, &mut y, n));
    let digest = check_equal(&y, |cell| serial_product(n, cell));

    let tiled = bench.baselines.time("products", "exact", digest);
    bench.add(row.clone().against("CUDA, tiled", tiled).reach(0.9));
    let cublas = bench.baselines.peer("everyday", "product", digest);
    bench.add(row.against("cuBLAS f32, fused", cublas));
}

pub fn fused(bench: &mut Bench) {
    let n = side(bench);
    let (x, b, mut y) = matrices(n * n);
    let row = timed(bench, "matrix product, 4096², `#[fast_math]`", || {
        gpu_for!(
            (0..n, 0..n),
            #[fast_math]
            |i, j| y[i * n + j] = (0..n).map(|k| x[i * n + k] * b[k * n + j]).sum()
        );
    });
    let digest = check_within(&y, 2e-4, |cell| serial_product(n, cell).into());

    let cublas = bench.baselines.peer("everyday", "product", digest);
    bench.add(row.clone().against("cuBLAS f32", cublas).reach(0.8));
    let tiled = bench.baselines.time("products", "fused", digest);
    bench.add(row.against("CUDA, tiled and fused", tiled));
}

pub fn min_plus(bench: &mut Bench) {
    let n = side(bench);
    let (x, b, mut y) = matrices(n * n);
    let row = timed(bench, "min-plus product, 4096²", || {
        gpu_for!((0..n, 0..n), |i, j| {
            y[i * n + j] = (0..n).fold(f32::INFINITY, |best, k| best.min(x[i * n + k] + b[k * n + j]))
        });
    });
    let digest = check_equal(&y, |cell| pairs(n, cell).fold(f32::INFINITY, |best, (a, b)| best.min(a + b)));

    let tiled = bench.baselines.time("products", "min-plus", digest);
    bench.add(row.against("CUDA, tiled", tiled).reach(0.9));
}

pub fn distances(bench: &mut Bench) {
    let n = side(bench);
    let (m, d) = (2 * n, black_box(bench.size(128, 20)));
    let (x, b, mut y) = (noise(m * d, 0), noise(m * d, SECOND), GpuVec::filled(m * m, 0.0f32));
    let row = timed(bench, "distances, 8192² pairs in 128 dimensions", || {
        gpu_for!((0..m, 0..m), |i, j| {
            let (p, q) = (&x[i * d..][..d], &b[j * d..][..d]);
            y[i * m + j] = p.iter().zip(q).map(|(p, q)| (p - q) * (p - q)).sum::<f32>().sqrt();
        });
    });
    let digest = check_equal(&y, |cell| {
        let gaps = (0..d).map(|k| noise_at(cell / m * d + k) - noise_at(SECOND + cell % m * d + k));
        gaps.map(|gap| gap * gap).sum::<f32>().sqrt()
    });

    // A term takes three operations here, and two in a product.
    let share = (3 * m * m * d) as f64 / (2 * n * n * n) as f64;
    let at_that_rate = bench.baselines.ceiling("products", "exact").map(|time| share * time);
    bench.add(row.clone().against("the tiled CUDA product's rate", at_that_rate).reach(0.7));
    let by_differences = bench.baselines.peer("everyday", "distances_by_differences", digest);
    bench.add(row.clone().against("PyTorch, by differences", by_differences));
    let by_product = bench.baselines.peer("everyday", "distances_by_product", digest);
    bench.add(row.against("PyTorch, by cuBLAS and inexact", by_product));
}
