//! What users feel besides throughput: launches, allocations, compilation, and growth with size.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use gpu_for::prelude::*;

use crate::Bench;
use crate::data::{check, digest, unit, units};
use crate::host_data::timed_add;
use crate::table::Row;
use crate::timing::{batch, in_child, measure, median};

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

pub fn queued_launch(bench: &mut Bench) {
    let (n, calls) = (256, bench.size(1000, 10));
    let a: GpuVec<i32> = (0..n as i32).collect();
    let b: GpuVec<i32> = (0..n as i32).map(|a| 3 * a).collect();
    let mut r = GpuVec::filled(n, -1);
    let mut launch = || gpu_for!(0..n, |i| r[i] = a[i] + b[i]);
    let time = measure(15, calls, &mut launch);
    let before = ALLOCATIONS.get();
    (0..calls).for_each(|_| launch());
    let allocations = ALLOCATIONS.get() - before;
    assert!(r.iter().zip(&a).all(|(r, a)| *r == 4 * a), "a sum is wrong");

    let raw = bench.baselines.time("host", "raw-launch", digest(&r)).map(|time| time * 1e3);
    bench.add(
        Row::figure("a queued launch on `GpuVec`s", time * 1e3, "µs")
            .against("raw cuLaunchKernel", raw)
            .reach(0.85),
    );
    bench.add(
        Row::figure("heap allocations in 1,000 queued launches", allocations as f64, "calls").at_most(0.0),
    );
}

/// The second variable turns off the cache that NVRTC keeps for itself.
pub const NO_CACHES: [(&str, &str); 2] = [("GPU_FOR_CACHE", "off"), ("CUDA_CACHE_DISABLE", "1")];

pub fn compilation(bench: &mut Bench) {
    let time = in_child("compile", bench.small, &NO_CACHES);
    bench.add(Row::time("first call of a simple loop, NVRTC loaded", time).at_most(150.0));
}

pub fn compilation_child() {
    let n = 1000;
    let (x, mut y) = (units(n, 0), units(n, 1));
    let (times, profile) = gpu_for::profile(|| {
        vec![
            batch(1, || gpu_for!(0..n, |i| y[i] = x[i] + y[i])),
            batch(1, || gpu_for!(0..n, |i| y[i] = 2.0 * x[i] - 1.0)),
            batch(1, || gpu_for!(0..n, |i| y[i] = 1.0 / (1.0 + (-x[i]).exp()))),
        ]
    });
    assert_eq!(profile.compilations, 3);
    check(&y, f64::from, |i| 1.0 / (1.0 + f64::from(-unit(i)).exp()));
    println!("{}", median(times));
}

/// Each row holds ten times the size against ten runs of the smaller one.
pub fn scaling(bench: &mut Bench) {
    let resident = |n: usize| {
        let mut x = units(n, 0);
        let map = measure(3, 2, || gpu_for!(0..n, |i| x[i] = -x[i]));
        check(&x, f64::from, |i| unit(i).into());
        let mut count = 0;
        let sum = measure(3, 2, || count = gpu_reduce!(0..n, 0, |i| u64::from(x[i] >= 0.0), |a, b| a + b));
        assert_eq!(count, n as u64);
        [map, sum]
    };
    let n = bench.size(1 << 28, 5000);
    let (once, tenfold) = (resident(n), resident(10 * n));
    let n = bench.size(10_000_000, 10_000);
    let rows = [
        ("map over 10 x 2^28 f32", tenfold[0], once[0]),
        ("reduction over 10 x 2^28 f32", tenfold[1], once[1]),
        ("100M i32 add, host `Vec`s", timed_add(10 * n, 5, 1).0, timed_add(n, 15, 1).0),
    ];
    for (work, tenfold, once) in rows {
        bench.add(Row::time(work, tenfold).against("ten runs of a tenth", 10.0 * once).reach(0.9));
    }
}
