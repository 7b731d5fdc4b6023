//! The CPU's interiors and tiles, against the serial loop.

use std::hint::black_box;
use std::iter::Sum;
use std::ops::Range;

use gpu_for::prelude::*;

use super::{mix, mixed};
use crate::harness::{self, catch_panic};

/// Runs a body as a `gpu_for!` and as plain loops, each on a copy of the array that it writes.
macro_rules! compare {
    ($y:ident, $range:expr, |$i:ident| $body:expr) => {
        compare!(@ $y, gpu_for!($range, |$i| $body), $range.for_each(|$i| $body))
    };
    ($y:ident, $rows:expr, $columns:expr, |$i:ident, $j:ident| $body:expr) => {
        compare!(@ $y, gpu_for!(($rows, $columns), |$i, $j| $body), $rows.for_each(|$i| $columns.for_each(|$j| $body)))
    };
    (@ $y:ident, $parallel:expr, $serial:expr) => {{
        let (mut $y, initial) = ($y.clone(), $y.clone());
        Device::cpu().install(|| $parallel);
        let found = std::mem::replace(&mut $y, initial);
        $serial;
        assert!(found == $y, "{}", stringify!($parallel));
    }};
}

/// Floats whose sums depend on their order.
fn floats(len: usize) -> Vec<f32> {
    (0..len).map(|i| (mix(i) % 2001) as f32 / 7.0 - 140.0).collect()
}

fn stencils(n: usize, part: Range<usize>) {
    let (x, y, radius) = (mixed(n), vec![7; n], black_box(5));
    compare!(y, part.clone(), |i| if i > 0 && i + 1 < n {
        y[i] = x[i - 1] + x[i + 1];
    });
    compare!(y, part.clone(), |i| {
        y[i] = if i < radius { 1 } else { x[i - radius] } + if i + 1 != n { x[i + 1] } else { 2 }
    });
    compare!(y, part.clone().rev(), |i| {
        if i == 0 || i + radius >= n {
            return;
        }
        y[i] = x[i - 1] + x[i + radius];
    });
    compare!(y, part.clone(), |i| y[i] = x[i.saturating_sub(radius)] + x[(n - 1).min(i + 3)]);
    compare!(y, part.clone(), |i| y[i] = (-2..=2).map(|d: i32| x[(i as i32 + d).max(0) as usize / 3]).sum());
    compare!(y, part.clone(), |i| y[i] = x[(i + n - 1) % n] + x[(i + 2) % n]);
    compare!(y, part.clone(), |i| y[i] = x[(i as i64 - 2).clamp(0, n as i64 - 1) as usize]);
    compare!(y, part.clone(), |i| if (1..n - 1).contains(&i) {
        y[i] = x[i - 1] + x[i + 1];
    });
}

fn guarded_grid(h: usize, w: usize) {
    let (x, y) = (mixed(h * w), vec![7; h * w]);
    compare!(y, 0..h, 0..w, |row, column| if row > 0 && column >= 3 && row + 2 < h && column + 1 < w {
        y[row * w + column] = x[(row - 1) * w + column + 1] + x[(row + 2) * w + column - 3];
    });
}

#[test]
fn edges_keep_their_guards_and_clamps() {
    for n in [0, 1, 2049, 6151] {
        stencils(n, 0..n);
    }
    stencils(5003, 3..4999);
    stencils(5003, 1..2500);
    for (h, w) in [(0, 5), (1, 2100), (2100, 1), (700, 5), (67, 71)] {
        guarded_grid(h, w);
    }
}

#[test]
fn a_bound_in_mid_range_is_no_edge() {
    let (x, y) = (mixed(5003), vec![7; 5003]);
    for bound in [0, 1, 700, 2501, 2502, 4000, 5002, 5003] {
        compare!(y, 0..5003, |i| y[i] = if i < bound { x[i] + 1 } else { 0 } + u32::from(i == bound + 9));
    }
}

fn transposes(h: usize, w: usize, first: usize) {
    let (x, y) = (mixed(h * w), vec![7; h * w]);
    compare!(y, first..h, first..w, |i, j| y[j * h + i] += x[i * w + j]);
}

#[test]
fn tiles_visit_each_iteration_once() {
    for (h, w, first) in [(0, 9, 0), (1, 1, 0), (259, 263, 0), (1024, 75, 3), (17, 4099, 1)] {
        transposes(h, w, first);
    }
    let (side, depth) = black_box((261, 3));
    let (x, mut y) = (mixed(side * depth * side), vec![0; side * depth * side]);
    let at = |a, b, c| (a * depth + b) * side + c;
    Device::cpu().install(|| {
        gpu_for!((0..side, 0..depth, (0..side).rev()), |a, b, c| {
            y[(a * depth + b) * side + c] += x[(c * depth + b) * side + a]
        })
    });
    assert!((0..y.len()).all(|k| y[k] == x[at(k % side, k / side % depth, k / side / depth)]));
}

/// `h` by `depth` times `depth` by `w`, with every range starting at `first`.
fn products(h: usize, depth: usize, w: usize, first: usize) {
    let (a, b, c) = (floats(h * depth), floats(depth * w), floats(h * w));
    compare!(c, first..h, first..w, |i, j| {
        let mut sum = c[i * w + j];
        for k in first + 1..depth {
            sum += a[i * depth + k] * b[k * w + j];
        }
        c[i * w + j] += sum;
    });
    compare!(c, first..h, first..w, |i, j| {
        c[i * w + j] *= 0.5;
        for k in 0..depth {
            c[i * w + j] += a[i * depth + k] * b[k * w + j];
        }
    });
    compare!(c, first..h, first..w, |i, j| {
        c[i * w + j] -= (0..depth).map(|k| a[i * depth + k] * b[k * w + j]).sum::<f32>()
    });
    compare!(c, first..h, first..w, |i, j| {
        c[i * w + j] =
            (1..=depth).fold(f32::MAX, |best, k| best.min(a[i * depth + k - 1] + b[(k - 1) * w + j]))
    });
}

/// Trip counts that differ within a tile, iterations that leave early, and carried values of two sizes.
fn triangle(n: usize) {
    let (x, y) = (mixed(n * n), vec![(0u8, 0.0f64); n * n]);
    compare!(y, 0..n, 0..n, |i, j| {
        if j % 7 == 3 {
            return;
        }
        let (mut low, mut mean) = (j as u8, 0.5);
        for k in 0..i + 1 {
            low = low.wrapping_mul(3) ^ x[k * n + j] as u8;
            mean = 0.9 * mean + f64::from(low);
        }
        y[i * n + j] = (low, mean);
    });
}

#[test]
fn iterations_in_step_keep_their_own_order() {
    let shapes =
        [(0, 20, 20, 0), (1, 1, 1, 0), (50, 0, 50, 0), (19, 37, 23, 0), (4, 29, 263, 2), (1, 500, 35, 0)];
    for (h, depth, w, first) in shapes {
        products(h, depth, w, first);
    }
    triangle(45);
}

#[derive(Clone, Copy, PartialEq, GpuType)]
struct Mean(f32);

#[gpu_fn]
impl Sum<f32> for Mean {
    fn sum<I: Iterator<Item = f32>>(items: I) -> Self {
        let (mut total, mut count) = (0.0, 0);
        for item in items {
            total += item;
            count += 1;
        }
        Self(total * (1000 / count) as f32)
    }
}

#[test]
fn a_loop_that_cannot_be_resumed_runs_whole() {
    let n = black_box(41);
    let (x, y, means) = (floats(n * n), floats(n * n), vec![Mean(0.0); n * n]);
    compare!(means, 0..n, 0..n, |i, j| means[i * n + j] = (0..n).map(|k| x[k * n + j]).sum());
    compare!(y, 0..n, 0..n, |i, j| {
        let mut pair = [0.0, 1.0];
        for k in 0..n {
            pair = [pair[1] + x[k * n + j], pair[0]];
            y[i * n + j] += pair[0];
        }
    });
    compare!(y, 0..n, 0..n, |i, j| {
        let before = y[i * n + j];
        for k in 0..n {
            y[i * n + j] += before * x[k * n + j];
        }
    });
}

#[test]
fn panics_are_the_serial_loop_s() {
    let n = black_box(300);
    let (x, mut y) = (mixed(n * n - 2 * n), vec![0; n * n]);
    let beyond =
        |index: usize| format!("index out of bounds: the len is {} but the index is {index}", x.len());
    Device::cpu().install(|| {
        let stencil = catch_panic(|| gpu_for!(0..n * n, |i| y[i] = if i > 0 { x[i - 1] } else { 0 }));
        assert_eq!((stencil.message, stencil.line), (beyond(x.len()), line!() - 1));

        let transpose = catch_panic(|| gpu_for!((0..n, 0..n), |i, j| y[i * n + j] = x[j * n + i]));
        assert_eq!((transpose.message, transpose.line), (beyond(x.len()), line!() - 1));

        // Tiles would come to the later of these two first.
        let checked = catch_panic(|| {
            gpu_for!((0..n, 0..n), |i, j| {
                assert!((i, j) != (0, 299) && (i, j) != (1, 0), "at {i}, {j}");
                y[j * n + i] = 1;
            })
        });
        assert_eq!(checked.message, "at 0, 299");

        let mut z = vec![1; 40 * 40];
        z[33 * 40 + 5] = 0;
        let step = catch_panic(|| {
            gpu_for!((0..9, 0..40), |i, j| y[i * 40 + j] = (0..40).map(|k| 9 / z[k * 40 + j]).sum())
        });
        assert_eq!((&*step.message, step.line), ("attempt to divide by zero", line!() - 2));
    });
}

#[test]
fn events_name_the_interiors_and_tiles() {
    let program = harness::program(|| {
        harness::print_events(|| {
            stencils(5003, 0..5003);
            guarded_grid(67, 71);
            transposes(1024, 75, 0);
            products(19, 37, 23, 0);
            triangle(45);
        });
    });
    let outcome = program.env("RAYON_NUM_THREADS", "1").run();
    let choices = outcome.stdout.lines().filter(|line| line.starts_with("message=running a loop"));
    let choices = Vec::from_iter(choices.map(|line| line.split_once("\" ").expect("a name").1.trim_end()));
    let lines = [1, 8, 8, 8, 2, 2, 2, 1].map(|margin| format!("within=[[{margin}, {}]]", 5002 - margin));
    assert_eq!(choices[..8], lines, "{}", outcome.stderr);
    assert_eq!(choices[8..10], ["within=[[2, 64], [4, 66]]", "tile=[256, 8] in_step=false"]);
    assert_eq!(choices[10..], ["tile=[16, 256] in_step=true"; 5]);
}
