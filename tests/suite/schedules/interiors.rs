//! Stencils whose clamps, wrap-arounds and guards do nothing away from the edges, and short inner loops.

use gpu_for::prelude::*;

use super::{floats, mixed, scale};
use crate::harness;

const INTERIOR: &str = "an interior with no edges";

#[test]
fn a_clamped_blur_is_right_at_every_shape_and_radius() {
    harness::program(|| {
        let big = scale();
        for (h, w, radius, wanted) in [
            (101 * big, 83 * big, 3, INTERIOR),
            (101 * big, 83 * big, 1, INTERIOR),
            (9, 200 * big * big, 2, INTERIOR),
            (3, 500 * big * big, 2, ""),
            (1, 1, 3, ""),
            (0, 9, 0, ""),
        ] {
            let (x, weights, mut y) = (floats(h * w), floats(49), vec![0.0; h * w]);
            compare!(wanted, y, (0..h, 0..w), |row, column| {
                let mut sum = 0.0;
                for dy in 0..=2 * radius {
                    for dx in 0..=2 * radius {
                        let at_y = (row + dy).saturating_sub(radius).min(h - 1);
                        let at_x = (column + dx).saturating_sub(radius).min(w - 1);
                        sum += weights[dy * (2 * radius + 1) + dx] * x[at_y * w + at_x];
                    }
                }
                y[row * w + column] = sum;
            });
        }
    })
    .run();
}

#[gpu_fn]
fn clamped(cells: &[u8], y: isize, x: isize, h: usize, w: usize) -> u8 {
    cells[y.clamp(0, h as isize - 1) as usize * w + x.clamp(0, w as isize - 1) as usize]
}

#[test]
fn every_kind_of_edge_keeps_its_meaning() {
    harness::program(|| {
        let (h, w) = (99 * scale(), 85 * scale());
        let (cells, mut next) = (Vec::from_iter(mixed(h * w).iter().map(|&v| v as u8 % 16)), vec![0; h * w]);
        compare!(INTERIOR, next, (0..h, 0..w), |y, x| {
            next[y * w + x] = 0;
            for dy in [h - 1, 0, 1] {
                for dx in [w - 1, 0, 1] {
                    next[y * w + x] += cells[(y + dy) % h * w + (x + dx) % w];
                }
            }
        });
        compare!(INTERIOR, next, (0..h as i32, 0..w as i32), |y, x| {
            let mut sum = 0;
            for (dy, dx) in [(-2, 0), (0, -1), (0, 1), (1, 3)] {
                let (v, u) = ((y + dy).rem_euclid(h as i32), (x + dx + w as i32) % w as i32);
                sum += cells[v as usize * w + u as usize];
            }
            next[y as usize * w + x as usize] = sum;
        });
        compare!(INTERIOR, next, 2..h * w - 1, |at| {
            let (y, x, mut sum) = ((at / w) as isize, (at % w) as isize, 0);
            for dy in -1..=1 {
                for dx in -2..=2 {
                    let (v, u) = (y + dy, x + dx);
                    if v >= 0 && v < h as isize && !(u < 0 || u >= w as isize) {
                        sum += cells[v as usize * w + u as usize];
                    }
                }
            }
            next[at] = sum;
        });
        compare!(INTERIOR, next, (0..h, 0..w), |y, x| {
            let around = (-1..2).map(|d| clamped(&cells, y as isize + d, x as isize - d, h, w));
            next[y * w + x] = around.sum();
        });
        compare!(INTERIOR, next, (0..h, 0..w), |y, x| {
            let (up, down) = (if y == 0 { h - 1 } else { y - 1 }, if y != h - 1 { y + 1 } else { 0 });
            let left = if x > 0 { x - 1 } else { w - 1 };
            next[y * w + x] = cells[up * w + x] + cells[down * w + x] + cells[y * w + left];
        });
        compare!(INTERIOR, next, (0..h, 0..w), |y, x| {
            next[y * w + x] = 0;
            for d in -2..=2 {
                let (v, u) = (y.wrapping_add_signed(d), x.wrapping_sub(1));
                if (1..h).contains(&v) && u < w {
                    next[y * w + x] += cells[v * w + u];
                }
            }
        });
        let n = h * w;
        compare!(INTERIOR, next, 0..n, |i| {
            next[i] = cells[(i + n - 1) % n] + cells[i.max(5) - 5] + cells[(n - 1).min(i + 70)];
        });
    })
    .run();
}

#[gpu_fn]
fn row_of(at: usize, width: usize) -> usize {
    at / width
}

#[test]
fn listed_offsets_wrap_around_a_wide_torus() {
    harness::program(|| {
        let (h, w) = (257 * scale(), 259 * scale());
        let (cells, mut next) = (Vec::from_iter(mixed(h * w).iter().map(|&v| v as u8 % 16)), vec![0; h * w]);
        for far in [2, 40, w / 2] {
            compare!(INTERIOR, next, (0..h, 0..w), |y, x| {
                let mut sum = 0;
                for dy in [h - 1, 0, h + 1] {
                    for dx in [w - far, 0, far] {
                        sum += cells[(y + dy) % h * w + (dx + x) % w];
                    }
                }
                next[y * w + x] = sum;
            });
        }
        compare!(INTERIOR, next, 1..h * w, |at| {
            let (y, x, mut sum) = (row_of(at, w) as i32, (at % w) as i32, 0);
            for (dy, dx) in [(-1, 0), (h as i32 - 2, 1), (0, w as i32 - 1)] {
                sum += cells[(y + dy).rem_euclid(h as i32) as usize * w + ((x + dx) % w as i32) as usize];
            }
            next[at] = sum + (at / h % 2) as u8;
        });
    })
    .run();
}

#[test]
fn a_count_that_keeps_changing_gets_few_kernels() {
    harness::program(|| {
        let n = 9000 * scale() * scale();
        let (x, mut y) = (floats(n + 20), vec![0.0; n]);
        for taps in 4..12 {
            let weights = floats(taps);
            let wanted = if taps < 8 { "counts compiled in: 1" } else { "iterations a thread; arrays" };
            compare!(wanted, y, 0..n, |i| y[i] = (0..weights.len()).map(|k| weights[k] * x[i + k]).sum());
        }
    })
    .run();
}
