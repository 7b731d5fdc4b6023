//! Loops that pick elements out of an array.

use gpu_for::prelude::*;
use rayon::prelude::*;

use super::{noise, noise_at, timed};
use crate::Bench;
use crate::data::check_equal;

pub fn argmax(bench: &mut Bench) {
    let x = noise(bench.size(1 << 28, 20_000), 0);
    let mut found = (0.0, 0);
    let row = timed(bench, "argmax, 2^28 f32", || {
        found = gpu_reduce!(0..x.len(), (f32::MIN, 0), |i| (x[i], i), |a, b| if b.0 > a.0 { b } else { a });
    });
    // The greatest value occurs several times, and the first must win.
    let entries = (0..x.len()).into_par_iter().map(|i| (noise_at(i), i));
    assert_eq!(Some(found), entries.reduce_with(|a, b| if b.0 > a.0 { b } else { a }));

    let pytorch = bench.baselines.peer("everyday", "argmax", found.1 as f64);
    bench.add(row.against("PyTorch", pytorch).reach(0.9));
}

pub fn filter(bench: &mut Bench) {
    let n = bench.size(1 << 28, 5 * STRETCH);
    let (x, mut y) = (noise(n, 0), GpuVec::filled(n, 0.0f32));
    let mut count = 0;
    let row = timed(bench, "filter that keeps half of 2^28 f32", || {
        count = gpu_scan!(0..x.len(), 0, |i| usize::from(x[i] > 0.0), |a, b| a + b, |i, before, through| {
            if through > before {
                y[before] = x[i];
            }
        });
    });
    let counts: Vec<usize> = (0..n / STRETCH).into_par_iter().map(|stretch| kept(stretch).count()).collect();
    assert_eq!(count, counts.iter().sum());
    let digest = check_equal(&y, |position| kept_at(&counts, position).unwrap_or(0.0));

    let cub = bench.baselines.time("cub", "filter", digest);
    bench.add(row.clone().against("CUB DeviceSelect", cub).reach(0.8));
    let pytorch = bench.baselines.peer("everyday", "positives", digest);
    bench.add(row.against("PyTorch", pytorch));
}

/// The host counts what is kept of each stretch of this many elements, and so need not hold the result.
const STRETCH: usize = 4096;

fn kept(stretch: usize) -> impl Iterator<Item = f32> {
    (stretch * STRETCH..(stretch + 1) * STRETCH).map(noise_at).filter(|&value| value > 0.0)
}

fn kept_at(counts: &[usize], mut position: usize) -> Option<f32> {
    for (stretch, &count) in counts.iter().enumerate() {
        if position < count {
            return kept(stretch).nth(position);
        }
        position -= count;
    }
    None
}
