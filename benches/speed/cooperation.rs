//! Sorts, and a loop inside a loop.

use gpu_for::prelude::*;
use rayon::prelude::*;

use crate::Bench;
use crate::data::{check_equal, digest_of, mix, unit};
use crate::table::Row;
use crate::timing::{batch, measure, median, race};

#[gpu_fn]
fn key(i: usize) -> f32 {
    unit(i) - 0.5
}

pub fn sorts(bench: &mut Bench) {
    let n = bench.size(1 << 26, 5000);
    let mut order = Vec::from_iter((0..n).map(|i| (key(i), i as u32)));
    order.par_sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut keys = GpuVec::filled(n, 0.0f32);
    let mut on_fresh_keys = |sort: fn(&mut GpuVec<f32>)| {
        let times = (0..8).map(|_| {
            gpu_for!(0..n, |i| keys[i] = key(i));
            batch(1, || sort(&mut keys))
        });
        (median(times.skip(1).collect()), check_equal(&keys, |position| order[position].0))
    };
    let (time, digest) = on_fresh_keys(|keys| gpu!(keys.sort_by(f32::total_cmp)));
    let cub = bench.baselines.time("cub", "radix-sort", digest);
    bench.add(Row::time("sort of 2^26 f32", time).against("CUB DeviceRadixSort", cub).reach(0.6));
    let (time, digest) = on_fresh_keys(|keys| gpu!(keys.sort_by(|a, b| (a > b).cmp(&(b > a)))));
    let cub = bench.baselines.time("cub", "merge-sort", digest);
    bench.add(Row::time("sort of 2^26 f32 by any comparison", time).against("CUB DeviceMergeSort", cub));

    gpu_for!(0..n, |i| keys[i] = key(i));
    let mut pairs = GpuVec::filled(n, (0.0f32, 0u32));
    let time = measure(7, 3, || {
        gpu_for!(0..n, |i| pairs[i] = (keys[i], i as u32));
        gpu!(pairs.sort_by(|a, b| a.0.total_cmp(&b.0)));
    });
    crate::data::assert_samples_equal(&pairs, |position| order[position]);
    let pytorch = bench.baselines.peer("programs", "sort_with_indices", digest_of(&pairs, |it| it.1.into()));
    bench.add(
        Row::time("sort of 2^26 f32 with their indices", time).against("torch.sort", pytorch).reach(1.0),
    );
}

/// The Walsh-Hadamard transform of each row, and its peak.
pub fn row_transform(bench: &mut Bench) {
    const N: usize = 1024;
    let rows = bench.size(1 << 18, 3);
    let (mut x, mut y, mut peaks) =
        (GpuVec::filled(rows * N, 0), GpuVec::filled(rows * N, 0), GpuVec::filled(rows, 0));
    gpu_for!(0..rows * N, |k| x[k] = (mix(k) % 19) as i32 - 9);
    let time = measure(7, 10, || {
        gpu_for!(0..rows, |r| {
            let mut line = [0; N];
            gpu_for!(0..N, |j| line[j] = x[r * N + j]);
            let mut half = 1;
            while half < N {
                gpu_for!(0..N / 2, |pair| {
                    let low = pair / half * 2 * half + pair % half;
                    (line[low], line[low + half]) =
                        (line[low] + line[low + half], line[low] - line[low + half]);
                });
                half *= 2;
            }
            gpu_for!(0..N, |j| y[r * N + j] = line[j]);
            peaks[r] = gpu_reduce!(0..N, 0, |j| line[j].abs(), |a, b| a.max(b));
        });
    });
    let transformed = |at: usize| {
        let term =
            |k: usize| (1 - 2 * ((at & k).count_ones() as i32 % 2)) * ((mix(at / N * N + k) % 19) as i32 - 9);
        (0..N).map(term).sum::<i32>()
    };
    let digest = check_equal(&y, transformed)
        + check_equal(&peaks, |r| {
            (r * N..(r + 1) * N).into_par_iter().map(|at| transformed(at).abs()).max().unwrap()
        });
    let by_hand = bench.baselines.time("rows", "transform", digest);
    bench.add(
        Row::time("transform of 2^18 rows of 1024", time)
            .against("by hand, in shared memory", by_hand)
            .reach(0.8),
    );
}

pub fn sort_on_the_cpu(bench: &mut Bench) {
    let n = bench.size(1 << 22, 5000);
    let (cell, mut ours, mut theirs) = (Vec::from_iter((0..n).map(mix)), Vec::new(), Vec::new());
    let (time, rayon) = race(
        11,
        1,
        || {
            ours = Vec::from_iter(0..n);
            gpu!(ours.par_sort_by_key(|&i| cell[i]));
        },
        || {
            theirs = Vec::from_iter(0..n);
            theirs.par_sort_by_key(|&i| cell[i]);
        },
    );
    assert!(ours == theirs);
    bench.add(
        Row::time("CPU: sort of 2^22 indices by key", time).against("rayon's own sort", rayon).reach(0.9),
    );
}
