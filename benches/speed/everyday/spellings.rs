//! The same work in other words, types and sizes. A schedule that knows only one spelling shows here.

use std::hint::black_box;

use gpu_for::prelude::*;

use super::columns::{self, flip, mirrored};
use super::grids::{Beyond, board, convolve, evolve, image_side, serial_blur, serial_life};
use super::products::{self, matrices, multiply, pairs, serial_product};
use super::rows::{self, accumulate, serial_cumsum};
use super::{SECOND, noise, noise_at, timed};
use crate::Bench;
use crate::data::{check_equal, mix};

const USUAL: &str = "the usual spelling";
const SCALED: &str = "the usual spelling, scaled";

pub fn all(bench: &mut Bench) {
    let usual_product = respelt_products(bench);
    reshaped_products(bench, usual_product);
    transposes(bench);
    cumsum(bench);
    blurs(bench);
    life(bench);
}

#[gpu_fn]
fn dot(p: &[f32], q: &[f32]) -> f32 {
    p.iter().zip(q).map(|(p, q)| p * q).sum()
}

/// Returns the milliseconds of the usual spelling.
fn respelt_products(bench: &mut Bench) -> f64 {
    let n = products::side(bench);
    let (a, b, mut c) = matrices(n * n);
    let usual = timed(bench, "matrix product", || multiply(&a, &b, &mut c, n)).value();

    let mut b_by_columns = GpuVec::filled(n * n, 0.0);
    flip(&b, &mut b_by_columns, n);
    c = GpuVec::filled(n * n, 0.0);
    let row = timed(bench, "matrix product through a `dot` of slices", || {
        gpu_for!((0..n, 0..n), |i, j| c[i * n + j] = dot(&a[i * n..][..n], &b_by_columns[j * n..][..n]));
    });
    check_equal(&c, |cell| serial_product(n, cell));
    bench.add(row.against(USUAL, usual));

    c = GpuVec::filled(n * n, 0.0);
    let row = timed(bench, "matrix product, flattened", || {
        gpu_for!(0..n * n, |i| {
            let (row, column) = (i / n, i % n);
            c[i] = (0..n).map(|k| a[row * n + k] * b[k * n + column]).sum();
        });
    });
    check_equal(&c, |cell| serial_product(n, cell));
    bench.add(row.against(USUAL, usual));

    c = GpuVec::filled(n * n, 0.0);
    let mut calls = 0;
    let row = timed(bench, "matrix product, summed in place", || {
        calls += 1;
        gpu_for!((0..n, 0..n), |i, j| {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        });
    });
    check_equal(&c, |cell| (0..calls).flat_map(|_| pairs(n, cell)).map(|(a, b)| a * b).sum());
    bench.add(row.against(USUAL, usual));
    usual
}

fn reshaped_products(bench: &mut Bench, usual: f64) {
    let n = products::side(bench);
    let usual_per_term = usual / n.pow(3) as f64;

    let [mut a, mut b, mut c] = [(); 3].map(|()| GpuVec::filled(n * n, 0.0f64));
    gpu_for!(0..n * n, |i| {
        a[i] = noise_at(i) as f64;
        b[i] = noise_at(SECOND + i) as f64;
    });
    let row = timed(bench, "matrix product in f64", || {
        gpu_for!((0..n, 0..n), |i, j| {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        });
    });
    check_equal(&c, |cell| pairs(n, cell).map(|(a, b)| f64::from(a) * f64::from(b)).sum());
    bench.add(row.against("the usual spelling, in f32", usual));

    let n = black_box(bench.size(4001, 67));
    let (a, b, mut c) = matrices(n * n);
    let row = timed(bench, "matrix product, 4001²", || multiply(&a, &b, &mut c, n));
    check_equal(&c, |cell| serial_product(n, cell));
    bench.add(row.against(SCALED, usual_per_term * n.pow(3) as f64));

    let (count, n) = black_box((bench.size(64, 3), bench.size(1024, 40)));
    let (a, b, mut c) = matrices(count * n * n);
    let row = timed(bench, "64 matrix products of 1024², three ranges", || {
        gpu_for!((0..count, 0..n, 0..n), |m, i, j| {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[(m * n + i) * n + k] * b[(m * n + k) * n + j];
            }
            c[(m * n + i) * n + j] = sum;
        });
    });
    check_equal(&c, |cell| serial_product(n, cell));
    bench.add(row.against(SCALED, usual_per_term * (count * n.pow(3)) as f64));
}

fn transposes(bench: &mut Bench) {
    let n = columns::side(bench);
    let (x, mut y) = (noise(n * n, 0), GpuVec::filled(n * n, 0.0f32));
    let usual = timed(bench, "transpose", || flip(&x, &mut y, n)).value();

    y = GpuVec::filled(n * n, 0.0);
    let row = timed(bench, "transpose, flattened", || gpu_for!(0..n * n, |i| y[i] = x[i % n * n + i / n]));
    check_equal(&y, |cell| noise_at(mirrored(n, cell)));
    bench.add(row.against(USUAL, usual));

    let side = 2 * n - 1;
    let [mut from, mut to] = [(); 2].map(|()| GpuVec::filled(side * side, 0u8));
    gpu_for!(0..side * side, |i| from[i] = mix(i) as u8);
    let row = timed(bench, "transpose, 32767² u8", || {
        gpu_for!((0..side, 0..side), |i, j| to[j * side + i] = from[i * side + j]);
    });
    check_equal(&to, |cell| mix(mirrored(side, cell)) as u8);
    bench.add(row.against("the usual spelling, as many bytes", usual));
}

fn cumsum(bench: &mut Bench) {
    let (h, even) = rows::shape(bench);
    let (x, mut y) = (noise(h * even, 0), GpuVec::filled(h * even, 0.0f32));
    let usual = timed(bench, "cumulative sum of each row", || accumulate(&x, &mut y, h, even)).value();

    let w = even - 1;
    y = GpuVec::filled(h * w, 0.0);
    let row = timed(bench, "cumulative sum of rows of 2047, `iter_mut().zip()`", || {
        gpu_for!(0..h, |i| {
            let mut sum = 0.0;
            for (out, value) in y[i * w..(i + 1) * w].iter_mut().zip(&x[i * w..(i + 1) * w]) {
                sum += value;
                *out = sum;
            }
        });
    });
    check_equal(&y, |cell| serial_cumsum(w, cell));
    bench.add(row.against(SCALED, usual * w as f64 / even as f64));
}

#[gpu_fn]
fn nearest(image: &[f32], side: i32, y: i32, x: i32) -> f32 {
    image[(y.clamp(0, side - 1) * side + x.clamp(0, side - 1)) as usize]
}

fn blurs(bench: &mut Bench) {
    let (n, radius) = (image_side(bench), black_box(2));
    let (image, weights, mut out) = (noise(n * n, 0), noise(25, SECOND), GpuVec::filled(n * n, 0.0f32));
    let usual = timed(bench, "5x5 blur", || convolve(&image, &weights, &mut out, n, radius)).value();
    let side = n as i32;

    out = GpuVec::filled(n * n, 0.0);
    let row = timed(bench, "5x5 blur, signed offsets and guards", || {
        gpu_for!((0..n, 0..n), |row, column| {
            let mut sum = 0.0;
            for dy in -2..=2i32 {
                for dx in -2..=2i32 {
                    let (y, x) = (row as i32 + dy, column as i32 + dx);
                    if y >= 0 && y < side && x >= 0 && x < side {
                        sum += weights[((dy + 2) * 5 + dx + 2) as usize] * image[y as usize * n + x as usize];
                    }
                }
            }
            out[row * n + column] = sum;
        });
    });
    check_equal(&out, |cell| serial_blur(n, radius, Beyond::Nothing, cell));
    bench.add(row.against(USUAL, usual));

    out = GpuVec::filled(n * n, 0.0);
    let row = timed(bench, "5x5 blur, `clamp` in a helper", || {
        gpu_for!((0..n, 0..n), |row, column| {
            let mut sum = 0.0;
            for dy in -2..=2i32 {
                for dx in -2..=2i32 {
                    let value = nearest(&image, side, row as i32 + dy, column as i32 + dx);
                    sum += weights[((dy + 2) * 5 + dx + 2) as usize] * value;
                }
            }
            out[row * n + column] = sum;
        });
    });
    check_equal(&out, |cell| serial_blur(n, radius, Beyond::NearestCell, cell));
    bench.add(row.against(USUAL, usual));
}

fn life(bench: &mut Bench) {
    let (n, cells, mut next) = board(bench);
    let usual = timed(bench, "Life", || evolve(&cells, &mut next, n)).value();

    let side = n as isize;
    next = GpuVec::filled(n * n, 0);
    let row = timed(bench, "Life, flattened, with `rem_euclid`", || {
        gpu_for!(0..n * n, |i| {
            let (row, column) = ((i / n) as isize, (i % n) as isize);
            let mut alive = 0;
            for dy in -1..=1 {
                for dx in -1..=1 {
                    let (y, x) = ((row + dy).rem_euclid(side), (column + dx).rem_euclid(side));
                    alive += cells[(y * side + x) as usize];
                }
            }
            next[i] = u8::from(alive == 3 || alive == 4 && cells[i] == 1);
        });
    });
    check_equal(&next, |cell| serial_life(n, cell));
    bench.add(row.against(USUAL, usual));
}
