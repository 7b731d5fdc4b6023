//! Inner loops that a block of iterations runs together.
#![allow(clippy::needless_range_loop)]

use gpu_for::prelude::*;

use super::{floats, mixed, scale};
use crate::harness::{self, catch_panic};

const TILED: &str = "a tiled product";

/// Rows, columns and trips that leave every kind of tile partly empty.
fn odd_shape() -> (usize, usize, usize) {
    (67 * scale(), 75 * scale(), 19)
}

#[test]
fn every_shape_has_the_serial_bits() {
    harness::program(|| {
        let (big, side) = (scale(), 128 * scale());
        for (m, n, depth, wanted) in [
            (67 * big, 75 * big, 19, TILED),
            (2 * side - 5, side - 1, 16, TILED),
            (33, 100 * big * big, 25, TILED),
            (64 * big, 64 * big, 15, "its inner loop is short"),
            (5, 1000 * big * big, 32, "too few rows or columns"),
            (64, 64, 0, ""),
            (1, 1, 40, ""),
            (0, 7, 40, ""),
        ] {
            let (a, b, mut c) = (floats(m * depth), floats(depth * n), vec![7.0; m * n]);
            for first in [0, 1.min(m)] {
                compare!(wanted, c, (first..m, first..n), |i, j| {
                    let mut sum = 0.5;
                    for k in 0..depth {
                        sum += a[i * depth + k] * b[k * n + j];
                    }
                    c[i * n + j] = sum + first as f32;
                });
            }
        }
    })
    .run();
}

#[gpu_fn]
fn dot(p: &[f64], q: &[f64]) -> f64 {
    p.iter().zip(q).map(|(p, q)| p * q).sum()
}

#[gpu_fn]
fn cosine(p: &[f64], q: &[f64]) -> f64 {
    dot(p, q) / p.len() as f64
}

#[gpu_fn]
fn entry(a: &[u8], b: &[u8], i: usize, j: usize, depth: usize, n: usize) -> u32 {
    let mut sum = 0;
    for k in (0..depth).rev() {
        sum = sum / 2 + u32::from(a[i * depth + k]) * u32::from(b[k * n + j]);
    }
    sum
}

#[test]
fn chains_slices_and_helpers_are_tiled_too() {
    harness::program(|| {
        let (m, n, d) = odd_shape();
        let (a, b, mut c) = (floats(m * d), floats(d * n), vec![0.0; m * n]);
        compare!(TILED, c, (0..m, 0..n), |i, j| {
            c[i * n + j] = (0..d).fold(f32::INFINITY, |best, k| best.min(a[k * m + i] + b[k * n + j]))
        });
        compare!(TILED, c, (0..m, 0..n), |i, j| {
            let (p, q) = (&a[i * d..][..d], &b[j * d..][..d]);
            c[j * m + i] = p.iter().zip(q).map(|(p, q)| (p - q) * (p - q)).sum::<f32>().sqrt();
        });
        compare!(TILED, c, (0..m, 0..n), |i, j| {
            let row = &a[i * d..(i + 1) * d];
            c[i * n + j] += (0..row.len()).map(|k| row[k] * b[k * n + j]).sum::<f32>();
        });

        compare!(TILED, c, (0..m, 0..n), |i, j| {
            c[i * n + j] = a[i * d..][..d].iter().zip(b[j..].iter().step_by(n)).map(|(p, q)| p * q).sum()
        });
        compare!(TILED, c, (0..m, 0..n), |i, j| {
            c[i * n + j] = 0.0;
            for (p, q) in a.iter().skip(i * d).take(d).zip(b.iter().skip(j).step_by(n).copied()) {
                c[i * n + j] += p * q;
            }
        });
        compare!(TILED, c, (0..m, 0..n), |i, j| {
            c[i * n + j] = (b.iter().step_by(3).skip(j % 2).take(16).enumerate())
                .fold(0.0, |sum, (k, v)| sum + v * a[i * d + k] * b[k * n + j]);
        });

        let widen = |v: &[f32]| Vec::from_iter(v.iter().map(|&v| f64::from(v)));
        let (a, b, mut c) = (widen(&a), widen(&b), widen(&c));
        compare!(TILED, c, (0..m, 0..n), |i, j| {
            c[i * n + j] = cosine(&a[i * d..(i + 1) * d], &b[j * d..j * d + d])
        });
        let bytes = |len| Vec::from_iter(mixed(len).iter().map(|&v| v as u8));
        let (a, b, mut c) = (bytes(m * d), bytes(d * n), vec![0; m * n]);
        compare!(TILED, c, (0..m, 0..n), |i, j| c[i * n + j] = entry(&a, &b, i, j, d, n));
    })
    .run();
}

#[test]
fn a_product_may_be_flattened_batched_or_summed_in_place() {
    harness::program(|| {
        let (m, n, d) = odd_shape();
        let (a, b, mut c) = (floats(3 * m * d), floats(3 * d * n), floats(3 * m * n));
        for range in [0..m * n, 5..m * n - 9] {
            compare!(TILED, c, range.clone(), |at| {
                let (i, j) = (at / n, at % n);
                c[at] = (0..d).map(|k| a[i * d + k] * b[k * n + j]).sum::<f32>() + range.start as f32;
            });
        }
        compare!(TILED, c, (0..3, 0..m, 0..n), |batch, i, j| {
            c[(batch * m + i) * n + j] *= 0.5;
            for k in 1..d {
                c[(batch * m + i) * n + j] += a[(batch * m + i) * d + k] * b[(batch * d + k) * n + j];
            }
        });
    })
    .run();
}

#[gpu_fn]
fn add_to(total: &mut f32, p: &[f32], q: &[f32]) {
    for (p, q) in p.iter().zip(q) {
        *total += p * q;
    }
}

#[derive(Clone, Copy, PartialEq, GpuType)]
struct Total(f32);

#[gpu_fn]
impl Total {
    fn add(&mut self, p: &[f32], q: &[f32]) -> f32 {
        for k in 0..p.len() {
            self.0 += p[k] * q[k];
        }
        self.0
    }

    fn value(&mut self) -> &mut f32 {
        &mut self.0
    }
}

#[gpu_fn]
#[allow(clippy::toplevel_ref_arg)]
fn added(ref mut total: f32, p: &[f32], q: &[f32]) -> f32 {
    (0..p.len()).for_each(|k| *total += p[k] * q[k]);
    *total
}

#[gpu_fn]
fn added_to(total: &mut f32, p: &[f32], q: &[f32]) -> f32 {
    add_to(total, p, q);
    *total
}

#[test]
fn what_a_trip_changes_through_a_reference_reaches_the_next() {
    harness::program(|| {
        let (m, n, d) = odd_shape();
        let (a, b, mut c) = (floats(m * d), floats(d * n), floats(m * n));
        compare!(TILED, c, (0..m, 0..n), |i, j| {
            let out = &mut c[i * n + j];
            for k in 0..d {
                *out += a[i * d + k] * b[k * n + j];
            }
        });
        compare!(TILED, c, (0..m, 0..n), |i, j| add_to(
            &mut c[i * n + j],
            &a[i * d..][..d],
            &b[j * d..][..d]
        ));
        let mut totals = Vec::from_iter(c.iter().map(|&it| Total(it)));
        compare!(TILED, totals, (0..m, 0..n), |i, j| {
            let total = &mut totals[i * n + j];
            total.add(&a[i * d..][..d], &b[j * d..][..d]);
        });
        compare!("", c, (0..m, 0..n), |i, j| c[i * n + j] =
            Total(1.0).add(&a[i * d..][..d], &b[j * d..][..d]));
        compare!("", c, (0..m, 0..n), |i, j| {
            c[i * n + j] = added_to(Total(2.0).value(), &a[i * d..][..d], &b[j * d..][..d]);
        });
        compare!("", c, (0..m, 0..n), |i, j| c[i * n + j] = added(3.0, &a[i * d..][..d], &b[j * d..][..d]));
    })
    .run();
}

#[test]
fn whatever_a_trip_carries_reaches_the_next() {
    harness::program(|| {
        let (m, n, d) = odd_shape();
        let (a, b, mut c) = (floats(m * d), floats(d * n), vec![0.0; m * n]);
        compare!(TILED, c, (0..m, 0..n), |i, j| {
            let (mut best, mut at) = (f32::MIN, 0);
            for k in 0..d {
                if a[i * d + k] * b[k * n + j] > best {
                    (best, at) = (a[i * d + k] * b[k * n + j], k as u32);
                }
            }
            c[i * n + j] = best + at as f32;
        });
        // Too much for registers.
        compare!(TILED, c, (0..m, 0..n), |i, j| {
            let mut sums = [0.0; 7];
            (0..d).for_each(|k| sums[k % 7] += a[i * d + k] * b[k * n + j]);
            c[i * n + j] = sums[0] - sums[6];
        });
        // A reference to an operand.
        compare!(TILED, c, (0..m, 0..n), |i, j| {
            let mut best = &a[0];
            for (p, q) in a[i * d..][..d].iter().zip(&b[j * d..][..d]) {
                best = if p * q > *best { p } else { best };
            }
            c[i * n + j] = *best;
        });
        // A variable of the caller's, a temporary, and a closure's own copy.
        compare!("", c, (0..m, 0..n), |i, j| {
            let mut total = 1.0;
            add_to(&mut total, &a[i * d..][..d], &b[j * d..][..d]);
            c[i * n + j] = total;
        });
        compare!("", c, (0..m, 0..n), |i, j| {
            let total = &mut 2.0;
            (0..d).for_each(|k| *total += a[i * d + k] * b[k * n + j]);
            c[i * n + j] = *total;
        });
        compare!("", c, (0..m, 0..n), |i, j| {
            let (p, q, mut last) = (&a[i * d..][..d], &b[j * d..][..d], 0.0);
            c[i * n + j] = p.iter().zip(q).map(move |(p, q)| std::mem::replace(&mut last, p * q)).sum();
        });
        // The shorter slice ends the loop.
        compare!("differ between iterations", c, (0..m, 0..n), |i, j| {
            c[i * n + j] = a[i * d..][..d].iter().zip(&b[j * d..][..j % d]).map(|(p, q)| p * q).sum();
        });
    })
    .run();
}

#[test]
fn a_panic_in_a_trip_has_its_line() {
    let (m, n, d) = odd_shape();
    let (a, mut b, mut c) = (mixed(m * d), vec![3; d * n], vec![0u32; m * n]);
    b[11 * n + n - 1] = 0;
    let line = line!() + 3;
    let panic = catch_panic(|| {
        gpu_for!((0..m, 0..n), |i, j| {
            c[i * n + j] = (0..d).fold(0, |bits, k| bits ^ (a[i * d + k] / b[k * n + j]))
        })
    });
    assert_eq!((&*panic.message, panic.line), ("attempt to divide by zero", line));
}
