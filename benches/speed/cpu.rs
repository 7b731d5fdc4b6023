//! The CPU back end, against the rayon code that one would write by hand.

use std::hint::black_box;

use gpu_for::prelude::*;
use rayon::prelude::*;

use crate::Bench;
use crate::data::{assert_close, mix, unit};
use crate::physics::{Vec3, pull_at, scattered_bodies};
use crate::table::Row;
use crate::timing::race;

fn add_row(bench: &mut Bench, work: &str, (ours, theirs): (f64, f64)) {
    bench.add(Row::time(format!("CPU: {work}"), ours).against("hand-written rayon", theirs).reach(0.95));
}

pub fn add(bench: &mut Bench) {
    let n = bench.size(10_000_000, 5000);
    let a: Vec<i32> = (0..n as i32).collect();
    let b: Vec<i32> = a.iter().map(|a| 3 * a).collect();
    let (mut r, mut expected) = (vec![-1; n], vec![-2; n]);
    let times = race(
        41,
        3,
        || gpu_for!(0..n, |i| r[i] = a[i] + b[i]),
        || expected.par_iter_mut().zip(&a).zip(&b).for_each(|((r, a), b)| *r = a + b),
    );
    assert!(r == expected, "a sum is wrong");
    add_row(bench, "10M i32 add", times);
}

pub fn stencil(bench: &mut Bench) {
    let w = black_box(bench.size(4096, 70));
    let u: Vec<f32> = (0..w * w).map(unit).collect();
    let (mut v, mut expected) = (vec![0.0f32; w * w], vec![0.0f32; w * w]);
    let ours = || {
        gpu_for!((1..w - 1, 1..w - 1), |y, x| {
            let i = y * w + x;
            v[i] = 0.25 * (u[i - w] + u[i + w] + u[i - 1] + u[i + 1]);
        });
    };
    let theirs = || {
        expected[w..w * (w - 1)].par_chunks_mut(w).enumerate().for_each(|(y, out)| {
            let [above, row, below] = [0, 1, 2].map(|k| &u[(y + k) * w..][..w]);
            let neighbours = above[1..].iter().zip(&below[1..]).zip(row.windows(3));
            for (out, ((above, below), row)) in out[1..].iter_mut().zip(neighbours) {
                *out = 0.25 * (above + below + row[0] + row[2]);
            }
        });
    };
    let times = race(41, 3, ours, theirs);
    assert!(v == expected, "a cell is wrong");
    add_row(bench, "5-point stencil, 4096²", times);
}

/// The edges are tested in the body. By hand they are left out of the loop.
pub fn guarded_stencil(bench: &mut Bench) {
    let n = black_box(bench.size(1 << 22, 5000));
    let u: Vec<f32> = (0..n).map(unit).collect();
    let (mut v, mut expected) = (vec![0.0f32; n], vec![0.0f32; n]);
    let mut compare = |work: &str, edges: [f32; 2], ours: &dyn Fn(&mut [f32])| {
        const CHUNK: usize = 1 << 14;
        let theirs = || {
            [expected[0], expected[n - 1]] = edges;
            expected[1..n - 1].par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, out)| {
                for (out, near) in out.iter_mut().zip(u[chunk * CHUNK..].windows(3)) {
                    *out = near[0] + near[1] + near[2];
                }
            });
        };
        v.fill(0.0);
        let times = race(41, 3, || ours(&mut v), theirs);
        assert!(v == expected, "a cell is wrong");
        add_row(bench, work, times);
    };
    compare("guarded 3-point stencil, 2^22", [0.0; 2], &|v| {
        gpu_for!(0..n, |i| if i > 0 && i + 1 < n {
            v[i] = u[i - 1] + u[i] + u[i + 1];
        })
    });
    compare("clamped 3-point stencil, 2^22", [u[0] + u[0] + u[1], u[n - 2] + u[n - 1] + u[n - 1]], &|v| {
        gpu_for!(0..n, |i| v[i] = u[i.saturating_sub(1)] + u[i] + u[(i + 1).min(n - 1)])
    });
}

/// Races `ours` against plain rayon loops that give each cell of a square its value. The bits must be the same.
fn against_plain_loops(
    bench: &mut Bench,
    (work, reach): (&str, f64),
    side: usize,
    ours: impl Fn(&mut [f32]),
    cell: impl Fn(usize, usize) -> f32 + Sync,
) {
    let (mut y, mut expected) = (vec![0.0f32; side * side], vec![1.0f32; side * side]);
    let theirs = || {
        expected.par_chunks_mut(side).enumerate().for_each(|(row, out)| {
            out.iter_mut().enumerate().for_each(|(column, out)| *out = cell(row, column));
        });
    };
    let (ours, theirs) = race(9, 1, || ours(&mut y), theirs);
    assert!(y.iter().zip(&expected).all(|(a, b)| a.to_bits() == b.to_bits()), "a cell is wrong");
    bench.add(
        Row::time(format!("CPU: {work}"), ours).against("the same loops under rayon", theirs).reach(reach),
    );
}

pub fn transpose(bench: &mut Bench) {
    let n = black_box(bench.size(4096, 270));
    let x: Vec<f32> = (0..n * n).map(unit).collect();
    let ours = |y: &mut [f32]| gpu_for!((0..n, 0..n), |i, j| y[j * n + i] = x[i * n + j]);
    against_plain_loops(bench, ("transpose, 4096²", 1.5), n, ours, |j, i| x[i * n + j]);
}

pub fn matrix_products(bench: &mut Bench) {
    let n = black_box(bench.size(1000, 50));
    let [a, b] = [0, n * n].map(|first| Vec::from_iter((first..first + n * n).map(unit)));
    let ours = |c: &mut [f32]| {
        gpu_for!((0..n, 0..n), |i, j| {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        })
    };
    let cell = |i, j| (0..n).fold(0.0, |sum, k| sum + a[i * n + k] * b[k * n + j]);
    against_plain_loops(bench, ("matrix product, 1000²", 3.0), n, ours, cell);

    let ours = |c: &mut [f32]| {
        gpu_for!((0..n, 0..n), |i, j| {
            c[i * n + j] = (0..n).fold(f32::INFINITY, |best, k| best.min(a[i * n + k] + b[k * n + j]))
        })
    };
    let cell = |i, j| (0..n).fold(f32::INFINITY, |best, k| best.min(a[i * n + k] + b[k * n + j]));
    against_plain_loops(bench, ("min-plus product, 1000²", 3.0), n, ours, cell);
}

pub fn sum(bench: &mut Bench) {
    let n = bench.size(1 << 24, 5000);
    let x: Vec<f64> = (0..n).map(|i| unit(i).into()).collect();
    let (mut total, mut expected) = (0.0, 0.0);
    let ours = || {
        total = 0.0;
        gpu_for!(0..n, |i| total += x[i]);
    };
    let times = race(41, 3, ours, || expected = x.par_iter().sum());
    assert_close(total, expected);
    add_row(bench, "sum, 2^24 f64", times);
}

/// A histogram with private bins.
pub fn count_bytes(bytes: impl IndexedParallelIterator<Item = u8>) -> [u32; 256] {
    let count = |mut bins: Box<[u32; 256]>, byte| {
        bins[usize::from(byte)] += 1;
        bins
    };
    let private = bytes.with_min_len(1 << 16).fold(|| Box::new([0; 256]), count);
    private.map(|bins| *bins).reduce(|| [0; 256], |a, b| std::array::from_fn(|k| a[k] + b[k]))
}

pub fn histogram(bench: &mut Bench) {
    let n = bench.size(1 << 26, 5000);
    let bytes: Vec<u8> = (0..n).map(|i| (mix(i) >> 24) as u8).collect();
    let (mut bins, mut expected) = (vec![0u32; 256], [0; 256]);
    let ours = || {
        bins.fill(0);
        gpu_for!(0..n, |i| bins[bytes[i] as usize] += 1);
    };
    let times = race(41, 1, ours, || expected = count_bytes(bytes.par_iter().copied()));
    assert_eq!(bins, expected);
    add_row(bench, "histogram of 2^26 bytes", times);
}

pub fn n_body(bench: &mut Bench) {
    let n = bench.size(8192, 100);
    let bodies = scattered_bodies(n);
    let (mut pulls, mut expected) = (vec![Vec3::ZERO; n], vec![Vec3::ZERO; n]);
    let times = race(
        15,
        1,
        || gpu_for!(0..n, |i| pulls[i] = pull_at(bodies[i].position, &bodies)),
        || {
            expected
                .par_iter_mut()
                .zip(&bodies)
                .for_each(|(pull, body)| *pull = pull_at(body.position, &bodies))
        },
    );
    assert!(pulls == expected, "a pull is wrong");
    add_row(bench, "n-body, 8,192 bodies", times);
}

pub fn tiny(bench: &mut Bench) {
    let a: Vec<f32> = (0..100).map(unit).collect();
    let (mut r, mut expected) = (vec![0.0f32; 100], vec![0.0f32; 100]);
    let ours = || {
        let (a, r, n) = black_box((&a[..], &mut r[..], 100));
        gpu_for!(0..n, |i| r[i] = a[i] * a[i] + 1.0);
    };
    let serial = || {
        let (a, r, n) = black_box((&a[..], &mut expected[..], 100));
        for i in 0..n {
            r[i] = a[i] * a[i] + 1.0;
        }
    };
    let (ours, serial) = race(41, bench.size(10_000, 2), ours, serial);
    assert_eq!(r, expected);
    bench.add(
        Row::figure("CPU: a cheap loop of 100 elements", ours * 1e6, "ns")
            .against("a serial loop", serial * 1e6)
            .reach(0.5),
    );
}

#[gpu_fn]
fn churn(seed: usize, rounds: usize) -> u32 {
    let mut state = seed as u32;
    for round in 0..rounds {
        state = mix(state as usize + round);
    }
    state
}

/// As many iterations as there are threads.
pub fn few_heavy(bench: &mut Bench) {
    let (n, rounds) = (rayon::current_num_threads(), bench.size(2_000_000, 100));
    let (mut r, mut expected) = (vec![0; n], vec![1; n]);
    let times = race(
        15,
        1,
        || gpu_for!(0..n, |i| r[i] = churn(i, rounds)),
        || expected.par_iter_mut().enumerate().for_each(|(i, r)| *r = churn(i, rounds)),
    );
    assert_eq!(r, expected);
    add_row(bench, "one long iteration for each thread", times);
}
