//! Rows and wide elements that a warp moves for its threads.
#![allow(clippy::needless_range_loop)]

use gpu_for::prelude::*;

use super::{floats, mixed, scale};
use crate::harness::{self, catch_panic};

const WALKED: &str = "a walk along each row";

fn odd_shape() -> (usize, usize) {
    (301 * scale() * scale(), 75)
}

#[test]
fn every_shape_has_the_serial_bits() {
    harness::program(|| {
        let big = scale() * scale();
        for (h, w, wanted) in [
            (601 * big, 64, WALKED),
            (33, 1000 * big + 1, WALKED),
            (1000 * big, 16, WALKED),
            (31, 1000 * big, "too few rows for a warp"),
            (500, 3, ""),
            (40, 0, ""),
            (1, 1, ""),
        ] {
            let (x, mut y) = (floats(h * w), vec![7.0; h * w]);
            for first in [0, usize::from(h > 33)] {
                compare!(wanted, y, first..h, |i| {
                    let mut sum = first as f32;
                    for j in 0..w {
                        sum += x[i * w + j];
                        y[i * w + j] = sum;
                    }
                });
            }
        }
    })
    .run();
}

#[gpu_fn]
fn normalise(row: &mut [f64]) {
    let top = row.iter().fold(0.0f64, |top, v| top.max(v.abs()));
    for v in row.iter_mut() {
        *v /= top;
    }
    row[0] += row[row.len() - 1];
}

#[gpu_fn]
fn smooth(out: &mut [u16], row: &[u8]) {
    let mut level = 0;
    for j in (0..row.len()).rev() {
        level = level / 2 + u16::from(row[j]);
        out[j] = level;
    }
}

fn slices_chains_and_helpers((h, w): (usize, usize)) {
    let (x, mut y) = (floats(h * w), floats(h * w));
    compare!(WALKED, y, 0..h, |i| y[i] = (0..w).map(|j| x[i * w + j] * x[j]).sum());
    compare!(WALKED, y, 0..h, |i| {
        let row = &x[i * w..(i + 1) * w];
        let top = row.iter().copied().reduce(f32::max).unwrap();
        let total: f32 = row.iter().map(|v| v - top).sum();
        for j in 1..w {
            y[i * w + j] = (row[j] - row[j - 1]) / total;
        }
    });
    compare!(WALKED, y, 0..h, |i| {
        let mut sum = 0.0;
        for (out, v) in y[i * w..][..w].iter_mut().zip(&x[i * w..][..w]) {
            sum += v;
            *out = sum;
        }
    });
    compare!(WALKED, y, 0..h, |i| {
        let (out, row) = (&mut y[i * w..][..w], &x[i * w..][..w]);
        for (out, v) in out.iter_mut().skip(3).take(w - 5).zip(row.iter().cloned().skip(1)).rev() {
            *out = v;
        }
    });
    compare!(WALKED, y, (0..3, 0..h / 3), |plane, i| {
        let first = (plane * (h / 3) + i) * w;
        for at in first..first + w {
            if x[at] > 0.0 {
                y[at] = x[at];
            }
        }
    });
    let mut z = Vec::from_iter(x.iter().map(|&v| f64::from(v)));
    compare!(WALKED, z, 0..h, |i| normalise(&mut z[i * w..(i + 1) * w]));
    let (bytes, mut levels) = (Vec::from_iter(mixed(h * w).iter().map(|&v| v as u8)), vec![0; h * w]);
    compare!(WALKED, levels, 0..h, |i| smooth(&mut levels[i * w..][..w], &bytes[i * w..][..w]));
}

#[test]
fn slices_chains_and_helpers_are_staged_too() {
    harness::program(|| {
        slices_chains_and_helpers(odd_shape());
        // Long rows that start within cache lines are skewed.
        slices_chains_and_helpers((100 * scale() * scale(), 261));
    })
    .run();
}

#[gpu_fn]
fn feed_back(out: &mut [f32], x: &[f32]) {
    for j in 2..out.len() {
        out[j] = x[j] + 0.25 * out[j - 2..j].iter().sum::<f32>();
    }
}

#[gpu_fn]
fn before(row: &[f32], j: usize) -> f32 {
    row.get(j.wrapping_sub(1)).copied().unwrap_or(0.0)
}

#[gpu_fn]
fn echo(out: &mut [f32], x: &[f32]) {
    for j in 0..out.len() {
        out[j] = x[j] + 0.5 * before(out, j);
    }
}

#[test]
fn a_trip_reads_what_earlier_ones_wrote() {
    harness::program(|| {
        let (h, w) = odd_shape();
        let (x, mut y) = (floats(h * w), floats(h * w));
        compare!("", y, 0..h, |i| feed_back(&mut y[i * w..][..w], &x[i * w..][..w]));
        compare!("", y, 0..h, |i| echo(&mut y[i * w..][..w], &x[i * w..][..w]));
        compare!("", y, 0..h, |i| {
            let out = &mut y[i * w..][..w];
            for j in 2..w {
                out[j] = x[i * w + j] + 0.25 * out[j - 2..j].iter().sum::<f32>();
            }
            for j in 0..w {
                out[j] -= 0.5 * before(out, j);
            }
            for j in 0..w {
                out[j] += out.first().map_or(0.0, |it| it * 0.125);
            }
        });
    })
    .run();
}

#[test]
fn no_use_of_a_row_sees_a_stale_copy() {
    harness::program(|| {
        let (h, w) = odd_shape();
        let (x, mut y) = (floats(h * w), floats(h * w));
        compare!(WALKED, y, 0..h, |i| {
            let mut best = &x[i * w];
            for v in &x[i * w..][..w] {
                best = if v > best { v } else { best };
            }
            y[i] = *best;
        });
        compare!("used at several indices", y, 0..h, |i| {
            for j in 1..w {
                y[i * w + j] += y[i * w + j - 1];
            }
        });
        compare!("used at several indices", y, 0..h, |i| {
            let row = &mut y[i * w..][..w];
            for j in 0..w {
                row[j] *= 0.5;
                row.swap(0, j);
            }
        });
        compare!("", y, 0..h, |i| {
            for (j, v) in x[i * w..][..w].iter().rev().enumerate() {
                y[i * w + j] = *v;
            }
        });
    })
    .run();
}

#[test]
fn a_walk_can_keep_totals() {
    let (h, w) = odd_shape();
    let x = mixed(h * w);
    let tops = Vec::from_iter(x.chunks(w).map(|row| row.iter().fold(0, |top, v| top.max(v % 1000))));
    let total = gpu_reduce!(0..h, 0, |i| (0..w).fold(0, |top, j| top.max(x[i * w + j] % 1000)), |a, b| a + b);
    assert_eq!(total, tops.iter().sum());
    let mut counts = [0usize; 16];
    gpu_for!(0..h, |i| x[i * w..][..w].iter().for_each(|&v| counts[v as usize % 16] += 1));
    assert_eq!(counts, std::array::from_fn(|bin| x.iter().filter(|&&v| v as usize % 16 == bin).count()));
}

#[test]
fn a_panic_in_a_trip_has_its_line() {
    let (h, w) = odd_shape();
    let (mut x, mut y) = (vec![3; h * w], vec![0u32; h * w]);
    x[40 * w + 50] = 0;
    let panic = catch_panic(|| gpu_for!(0..h, |i| (0..w).for_each(|j| y[i * w + j] = 9 / x[i * w + j])));
    assert_eq!((&*panic.message, panic.line), ("attempt to divide by zero", line!() - 1));
}

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Particle {
    position: [f64; 3],
    velocity: [f64; 3],
    age: u32,
}

#[test]
fn wide_elements_are_moved_by_the_warp() {
    harness::program(|| {
        const MOVED: &str = "wide elements";
        let n = 10_001 * scale() * scale();
        let particle = |age| Particle { position: [f64::from(age); 3], velocity: [0.5, 1.5, -2.0], age };
        let mut particles = Vec::from_iter(mixed(n).into_iter().map(particle));
        for (range, wanted) in [(0..n, MOVED), (3..n - 1, MOVED), (0..1, "")] {
            compare!(wanted, particles, range.clone(), |i| {
                let mut p = particles[i];
                (0..3).for_each(|d| p.position[d] += 0.25 * p.velocity[d]);
                p.age += 1;
                particles[i] = p;
            });
        }
        let mut names = vec![[0u8; 35]; n];
        compare!(MOVED, names, 0..n, |i| {
            let p = &particles[n - 1 - i];
            names[i] = [(p.age % 200) as u8 + u8::from(p.position[2] > 1e6); 35];
        });
    })
    .run();
}

#[test]
fn a_group_stays_for_the_loop_after_its_reductions() {
    harness::program(|| {
        const SHARED: &str = "which share its last loop too";
        for (h, w) in [(70, 17), (70 * scale() * scale(), 1025), (3, 5000)] {
            let (x, mut y) = (floats(h * w), floats(h * w));
            let mut expected = y.clone();
            for (row, out) in x.chunks(w).zip(expected.chunks_mut(w)) {
                let (top, first) = (row.iter().fold(-9.0, |top, &v| v.max(top)), out[0]);
                out.iter_mut().zip(row).for_each(|(out, v)| *out += v - top + first);
                out[1] = out[w - 1];
            }
            let events = harness::events_of(|| {
                gpu_for!(0..h, |i| {
                    let top = gpu_reduce!(0..w, -9.0f32, |j| x[i * w + j], |a, b| a.max(b));
                    let first = y[i * w];
                    for (out, v) in y[i * w..][..w].iter_mut().zip(&x[i * w..][..w]) {
                        *out += v - top + first;
                    }
                    y[i * w + 1] = y[i * w + w - 1];
                })
            });
            assert!(y == expected, "{h} x {w}");
            super::assert_scheduled(SHARED, &events);
        }
    })
    .run();
}

#[test]
fn trips_that_depend_on_each_other_are_not_shared() {
    let (h, w) = (70, 100);
    let (x, mut sums, mut chained) = (mixed(h * w), vec![0; h * w], vec![1; h * w]);
    gpu_for!(0..h, |i| {
        let mut bits = gpu_reduce!(0..w, 0, |j| x[i * w + j], |a, b| a ^ b);
        for j in 0..w {
            bits ^= x[i * w + j];
            sums[i * w + j] = bits;
        }
    });
    gpu_for!(0..h, |i| {
        let bits = gpu_reduce!(0..w, 0, |j| x[i * w + j], |a, b| a ^ b);
        for j in 1..w {
            chained[i * w + j] = chained[i * w + j - 1] ^ bits;
        }
    });
    for at in 0..h * w {
        let (row, j) = (&x[at / w * w..][..w], at % w);
        let xor = |values: &[u32]| values.iter().fold(0, |a, b| a ^ b);
        assert_eq!((sums[at], chained[at]), (xor(&row[j + 1..]), 1 ^ (j as u32 % 2 * xor(row))));
    }
}
