//! Arrays that are contiguous along another axis than the last.

use gpu_for::prelude::*;

use super::{floats, mixed, scale};
use crate::harness::{self, catch_panic};

const TURNED: &str = "a tiled transpose";

#[test]
fn every_shape_is_transposed() {
    harness::program(|| {
        let big = scale();
        for (h, w, wanted) in [
            (129 * big, 191 * big, "a tiled transpose, 64 x 64"),
            (33, 401 * big * big, "a tiled transpose, 32 x 32"),
            (3, 5000 * big * big, ""),
            (1, 1, ""),
            (0, 5, ""),
        ] {
            let (x, mut y) = (floats(h * w), vec![7.0; h * w]);
            for first in [0, 1.min(h)] {
                compare!(wanted, y, (first..h, first..w), |i, j| y[j * h + i] = x[i * w + j] + first as f32);
            }
        }
    })
    .run();
}

#[gpu_fn]
fn cell(cells: &[u8], y: usize, x: usize, width: usize) -> u8 {
    cells[y * width + x]
}

#[test]
fn any_spelling_turns() {
    harness::program(|| {
        let (h, w) = (101 * scale(), 77 * scale());
        let x = Vec::from_iter(floats(3 * h * w).into_iter().map(f64::from));
        let mut y = x.clone();
        compare!(TURNED, y, (0..h, 0..w), |i, j| y[i * w + j] += x[j * h + i]);
        compare!(TURNED, y, (0..h, 0..w), |i, j| y[j * h + i] = x[j * h + i] * 3.0);
        compare!(TURNED, y, (0..h, 0..w), |i, j| {
            if x[i * w + j] > 0.0 {
                y[j * h + i] = x[i * w + j];
            }
        });
        compare!(TURNED, y, 7..h * w - 3, |at| y[at] = x[at % w * h + at / w]);
        compare!(TURNED, y, (0..h, 0..3, 0..w), |i, c, j| y[(j * 3 + c) * h + i] = x[(i * 3 + c) * w + j]);
        let (image, mut rotated) = (Vec::from_iter(mixed(h * w).iter().map(|&v| v as u8)), vec![0; h * w]);
        compare!(TURNED, rotated, (0..w, 0..h), |i, j| rotated[i * h + j] = cell(&image, j, w - 1 - i, w));
    })
    .run();
}

#[test]
fn a_panic_in_a_tile_has_its_line() {
    let (h, w) = (101 * scale(), 97 * scale());
    let (mut x, mut y) = (vec![3; h * w], vec![0u32; h * w]);
    x[40 * w + 50] = 0;
    let panic = catch_panic(|| gpu_for!((0..h, 0..w), |i, j| y[j * h + i] = 9 / x[i * w + j]));
    assert_eq!((&*panic.message, panic.line), ("attempt to divide by zero", line!() - 1));
}
