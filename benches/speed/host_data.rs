//! Loops over plain `Vec`s, whose time is that of the bus.

use gpu_for::prelude::*;

use crate::Bench;
use crate::data::digest;
use crate::table::Row;
use crate::timing::{in_child, measure};

/// The milliseconds of one add from and to the host, and the digest of its result.
pub fn timed_add(n: usize, batches: usize, calls: usize) -> (f64, f64) {
    let a: Vec<i32> = (0..n as i32).collect();
    let b: Vec<i32> = a.iter().map(|a| 3 * a).collect();
    let mut r = vec![-1; n];
    let time = measure(batches, calls, || gpu_for!(0..n, |i| r[i] = a[i] + b[i]));
    assert!(r.iter().zip(&a).all(|(r, a)| *r == 4 * a), "a sum is wrong");
    (time, digest(&r))
}

pub fn large_add(bench: &mut Bench) {
    let n = bench.size(10_000_000, 100_000);
    let (time, digest) = timed_add(n, 31, 1);
    let row = Row::time("10M i32 add, host `Vec`s", time);

    let plain = bench.baselines.time("host", "plain-add", digest);
    bench.add(row.clone().against("CUDA, plain copies", plain).reach(5.0));
    for (library, function) in [("PyTorch", "with_pytorch"), ("CuPy", "with_cupy"), ("Numba", "with_numba")] {
        if let Some(time) = bench.baselines.peer("host_add", function, digest) {
            bench.add(row.clone().against(library, time).reach(7.0));
        }
    }
    let bus = bench.baselines.ceiling("host", "bus");
    bench.add(row.clone().against("the bus alone", bus).reach(1.0 / 1.5));
    bench.add(row.against("gpu-for on the CPU", Device::cpu().install(|| timed_add(n, 31, 1).0)));
}

pub fn small_add(bench: &mut Bench) {
    let (time, digest) = timed_add(1000, 15, bench.size(100, 2));
    let plain = bench.baselines.time("host", "small-add", digest).map(|time| time * 1e3);
    bench.add(
        Row::figure("1,000 i32 add, host `Vec`s", time * 1e3, "µs")
            .against("CUDA, plain copies", plain)
            .reach(1.0),
    );
}

/// Three arrays of this many `i32`s are ten times the limit.
fn streamed_len(small: bool) -> (usize, &'static str) {
    if small { ((40 << 20) / 12, "4MiB") } else { ((1280 << 20) / 12, "128MiB") }
}

pub fn streaming(bench: &mut Bench) {
    let limited =
        in_child("streaming", bench.small, &[("GPU_FOR_MEMORY_LIMIT", streamed_len(bench.small).1)]);
    let free = in_child("streaming", bench.small, &[]);
    bench.add(
        Row::time("add of 1,280 MiB under a limit of 128 MiB", limited)
            .against("the same with no limit", free)
            .reach(0.9),
    );
}

pub fn streaming_child(small: bool) {
    let ((time, _), profile) = gpu_for::profile(|| timed_add(streamed_len(small).0, 5, 1));
    assert_eq!(profile.cpu_loops, 0, "the loop fell back to the CPU");
    println!("{time}");
}
