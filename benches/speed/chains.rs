//! Iterator chains: on the GPU against the indexed loops that do the same, and on the CPU against rayon's own.

use std::hint::black_box;

use gpu_for::prelude::*;
use rayon::prelude::*;

use crate::Bench;
use crate::data::{assert_close, check_equal, unit, units};
use crate::table::Row;
use crate::timing::race;

fn add_gpu_row(bench: &mut Bench, work: &str, (chain, indexed): (f64, f64)) {
    bench.add(Row::time(work, chain).against("the indexed loop", indexed).reach(0.95));
}

fn add_cpu_row(bench: &mut Bench, work: &str, (ours, theirs): (f64, f64)) {
    bench.add(Row::time(format!("CPU: {work}"), ours).against("rayon's own chain", theirs).reach(0.95));
}

/// Races a chain against itself without `gpu!`. Each side has its own variable of this name, and both are returned.
macro_rules! against_rayon {
    ($bench:ident, $work:literal, $out:ident = $start:expr, $($chain:tt)*) => {{
        let (mut ours, mut theirs) = ($start, $start);
        let times = race(
            41,
            1,
            || { let $out = &mut ours; gpu!($($chain)*) },
            || { let $out = &mut theirs; $($chain)* },
        );
        add_cpu_row($bench, $work, times);
        (ours, theirs)
    }};
}

/// How many steps the point at a pixel of a square takes to leave the Mandelbrot set's disc.
#[gpu_fn]
fn escape(x: usize, y: usize, side: usize) -> u8 {
    let (re, im) = (3.0 * x as f32 / side as f32 - 2.0, 3.0 * y as f32 / side as f32 - 1.5);
    let (mut a, mut b, mut steps) = (0.0, 0.0, 0);
    while steps < 100 && a * a + b * b < 4.0 {
        (a, b, steps) = (a * a - b * b + re, 2.0 * a * b + im, steps + 1);
    }
    steps
}

pub fn on_the_gpu(bench: &mut Bench) {
    let n = bench.size(1 << 28, 5000);
    let (a, b) = (units(n, 0), units(n, n));
    let [mut ours, mut theirs] = [(); 2].map(|()| GpuVec::filled(n, 0.0f32));
    let times = race(
        7,
        10,
        || gpu!(ours.par_iter_mut().zip(&a).zip(&b).for_each(|((r, a), b)| *r = a + b)),
        || gpu_for!(0..n, |i| theirs[i] = a[i] + b[i]),
    );
    check_equal(&ours, |i| unit(i) + unit(i + n));
    add_gpu_row(bench, "`zip` and `for_each`: add, 2^28 f32", times);

    let (mut total, mut expected) = (0.0, 0.0);
    let times = race(
        7,
        10,
        || total = gpu!(a.par_iter().sum::<f32>()),
        || expected = gpu_reduce!(0..n, 0.0, |i| a[i], |p, q| p + q),
    );
    assert_close(total.into(), expected.into());
    add_gpu_row(bench, "`sum`, 2^28 f32", times);

    let mut count = 0;
    let times = race(
        7,
        10,
        || ours = gpu!(a.par_iter().copied().filter(|&x| x > 0.5).collect()),
        || {
            count = gpu_scan!(0..n, 0, |i| usize::from(a[i] > 0.5), |p, q| p + q, |i, before, through| {
                if through > before {
                    theirs[before] = a[i];
                }
            });
        },
    );
    assert!(
        ours.len() == count && gpu!(ours.iter().zip(&theirs).all(|(p, q)| p == q)),
        "a kept value is wrong"
    );
    add_gpu_row(bench, "`filter` and `collect`, half of 2^28 f32", times);

    let (mut found, mut expected) = (None, (0.0, 0));
    let times = race(
        7,
        10,
        || found = gpu!(a.iter().copied().enumerate().min_by(|p, q| p.1.total_cmp(&q.1))),
        || expected = gpu_reduce!(0..n, (f32::MAX, 0), |i| (a[i], i), |p, q| if q.0 < p.0 { q } else { p }),
    );
    assert_eq!(found, Some((expected.1, expected.0)));
    bench.add(Row::time("`enumerate` and `min_by`, 2^28 f32", times.0).against("the indexed loop", times.1));

    let (mut found, mut expected) = (true, true);
    let times = race(
        7,
        10,
        || found = gpu!(a.iter().any(|&x| x > 1.0)),
        || expected = gpu_reduce!(0..n, false, |i| a[i] > 1.0, |p, q| p || q),
    );
    assert!(!found && !expected);
    bench.add(Row::time("`any` that finds nothing, 2^28 f32", times.0).against("the indexed loop", times.1));

    let side = black_box(bench.size(8192, 70));
    let [mut ours, mut theirs] = [(); 2].map(|()| GpuVec::filled(side * side, 0u8));
    let by_rows = || {
        gpu!(ours.par_chunks_mut(side).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.iter_mut().enumerate() {
                *pixel = escape(x, y, side);
            }
        }))
    };
    let indexed = || {
        gpu_for!(0..side, |y| for x in 0..side {
            theirs[y * side + x] = escape(x, y, side);
        })
    };
    let times = race(5, 1, by_rows, indexed);
    check_equal(&ours, |k| escape(k % side, k / side, side));
    add_gpu_row(bench, "`chunks_mut`: Mandelbrot by rows, 8192²", times);
}

pub fn on_the_cpu(bench: &mut Bench) {
    let n = bench.size(1 << 24, 5000);
    let [a, b] = [0, n].map(|first| Vec::from_iter((first..first + n).map(unit)));
    let (ours, theirs) = against_rayon!(
        bench,
        "`zip` and `for_each`: add, 2^24 f32",
        r = vec![0.0f32; n],
        r.par_iter_mut().zip(&a).zip(&b).for_each(|((r, a), b)| *r = a + b)
    );
    assert!(ours == theirs, "a sum is wrong");

    let (ours, theirs) = against_rayon!(
        bench,
        "`sum`, 2^24 f32 as f64",
        total = 0.0,
        *total = a.par_iter().map(|&x| f64::from(x)).sum()
    );
    assert_close(ours, theirs);

    let (ours, theirs) = against_rayon!(
        bench,
        "`filter` and `collect`, half of 2^24 f32",
        kept = Vec::new(),
        *kept = a.par_iter().copied().filter(|&x| x > 0.5).collect()
    );
    assert!(ours == theirs, "a kept value is wrong");

    let side = black_box(bench.size(1024, 70));
    let (ours, theirs) = against_rayon!(
        bench,
        "`chunks_mut`: Mandelbrot by rows, 1024²",
        pixels = vec![0u8; side * side],
        pixels.par_chunks_mut(side).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.iter_mut().enumerate() {
                *pixel = escape(x, y, side);
            }
        })
    );
    assert!(ours == theirs, "a pixel is wrong");
}
