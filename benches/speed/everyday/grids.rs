//! Loops that read a window around each cell, and deal with the edges as they go.

use std::hint::black_box;

use gpu_for::prelude::*;

use super::{SECOND, noise, noise_at, timed};
use crate::Bench;
use crate::data::{check_equal, mix};

pub fn image_side(bench: &Bench) -> usize {
    black_box(bench.size(8192, 70))
}

pub fn convolve(x: &GpuVec<f32>, weights: &GpuVec<f32>, y: &mut GpuVec<f32>, side: usize, radius: usize) {
    gpu_for!((0..side, 0..side), |row, column| {
        let mut sum = 0.0;
        for dy in 0..=2 * radius {
            for dx in 0..=2 * radius {
                let at_y = (row + dy).saturating_sub(radius).min(side - 1);
                let at_x = (column + dx).saturating_sub(radius).min(side - 1);
                sum += weights[dy * (2 * radius + 1) + dx] * x[at_y * side + at_x];
            }
        }
        y[row * side + column] = sum;
    });
}

/// What a window finds beyond the image.
#[derive(Clone, Copy, PartialEq)]
pub enum Beyond {
    NearestCell,
    Nothing,
}

pub fn serial_blur(side: usize, radius: usize, beyond: Beyond, cell: usize) -> f32 {
    let width = 2 * radius + 1;
    let terms = (0..width * width).filter_map(|tap| {
        let wanted = [cell / side + tap / width, cell % side + tap % width];
        let inside = wanted.map(|at| at.clamp(radius, radius + side - 1));
        let value = noise_at((inside[0] - radius) * side + inside[1] - radius);
        (inside == wanted || beyond == Beyond::NearestCell).then(|| noise_at(SECOND + tap) * value)
    });
    terms.sum()
}

pub fn blur(bench: &mut Bench) {
    let (side, radius) = (image_side(bench), black_box(3usize));
    let (x, weights) = (noise(side * side, 0), noise((2 * radius + 1).pow(2), SECOND));
    let mut y = GpuVec::filled(side * side, 0.0f32);
    let row = timed(bench, "7x7 blur, 8192²", || convolve(&x, &weights, &mut y, side, radius));
    let digest = check_equal(&y, |cell| serial_blur(side, radius, Beyond::NearestCell, cell));

    let tiled = bench.baselines.time("grids", "blur", digest);
    bench.add(row.clone().against("CUDA, tiled", tiled).reach(0.8));
    let cudnn = bench.baselines.peer("everyday", "blur", digest);
    bench.add(row.against("cuDNN", cudnn));
}

/// The side of a board, its cells, and room for their next generation.
pub fn board(bench: &Bench) -> (usize, GpuVec<u8>, GpuVec<u8>) {
    let n = 2 * image_side(bench);
    let mut cells = GpuVec::filled(n * n, 0u8);
    gpu_for!(0..n * n, |i| cells[i] = (mix(i) & 1) as u8);
    (n, cells, GpuVec::filled(n * n, 0))
}

pub fn evolve(cells: &GpuVec<u8>, next: &mut GpuVec<u8>, n: usize) {
    gpu_for!((0..n, 0..n), |row, column| {
        let mut alive = 0;
        for dy in [n - 1, 0, 1] {
            for dx in [n - 1, 0, 1] {
                alive += cells[(row + dy) % n * n + (column + dx) % n];
            }
        }
        next[row * n + column] = u8::from(alive == 3 || alive == 4 && cells[row * n + column] == 1);
    });
}

pub fn serial_life(n: usize, cell: usize) -> u8 {
    let around = |at: usize| [n - 1, 0, 1].map(|step| (at + step) % n);
    let window = around(cell / n).into_iter().flat_map(|y| around(cell % n).map(|x| y * n + x));
    let neighbours: u32 = window.filter(|&other| other != cell).map(|other| mix(other) & 1).sum();
    u8::from(neighbours == 3 || neighbours == 2 && mix(cell) & 1 == 1)
}

pub fn life(bench: &mut Bench) {
    let (n, cells, mut next) = board(bench);
    let row = timed(bench, "Life on a torus, 16384² u8", || evolve(&cells, &mut next, n));
    let digest = check_equal(&next, |cell| serial_life(n, cell));

    let by_words = bench.baselines.time("grids", "life", digest);
    bench.add(row.clone().against("CUDA, 32 cells a thread", by_words).reach(0.55));
    let compiled = bench.baselines.peer("everyday", "life", digest);
    bench.add(row.against("torch.compile", compiled).reach(1.0));
}
