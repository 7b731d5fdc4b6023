//! Host arrays move no more than they must, by each of their ways.

use gpu_for::prelude::*;

use super::{assert_each, counting, loops, moves};
use crate::harness::simulator::counter;
use crate::harness::{self, catch_panic};

/// One that goes through the ring, and one that goes in chunks with a ragged last one.
const SIZES: [usize; 2] = [1003, 300_007];

#[test]
fn only_spans_go_up_and_only_writes_come_down() {
    for n in SIZES {
        let (a, mut r) = (counting(n + 1), vec![7; n]);
        moves(8 * (n - 8), 4 * (n - 8), || loops::add(&mut r, &a, &a[1..], 3..n - 5));
        assert_each(&r, |i| if (3..n - 5).contains(&i) { 2 * i as u32 + 1 } else { 7 });

        let mut a = a;
        moves(4 * n, 4 * n, || loops::bump(&mut a[1..]));
        assert_each(&a, |i| i as u32 + u32::from(i > 0));
    }
}

#[test]
fn halos_and_tables_go_up_once() {
    for n in SIZES {
        let (a, mut r) = (counting(n), vec![7; n]);
        moves(4 * n, 4 * (n - 2), || loops::smooth(&mut r, &a));
        assert_each(&r, |i| if i == 0 || i == n - 1 { 7 } else { ((i - 1) ^ i ^ (i + 1)) as u32 });

        let at: Vec<u32> = a.iter().rev().copied().collect();
        moves(8 * n, 4 * n, || loops::gather(&mut r, &a, &at));
        assert_eq!(r, at);
    }
}

#[test]
fn rows_move_once() {
    for (height, width) in [(7, 9), (601, 499), (2, 900_001)] {
        let n = height * width;
        let (a, mut r) = (counting(n), vec![0; n]);
        moves(4 * n, 4 * n, || loops::flip_rows(&mut r, &a, width));
        assert_each(&r, |i| (i / width * width + width - 1 - i % width) as u32);
    }
}

#[test]
fn skipped_elements_keep_their_values() {
    for n in SIZES {
        let (a, mut r) = (counting(n), counting(n));
        moves(8 * n, 4 * n, || {
            gpu_for!(0..n, |i| if a[i] % 3 == 1 {
                r[i] = 0;
            })
        });
        assert_each(&r, |i| if i % 3 == 1 { 0 } else { i as u32 });
    }
}

#[test]
fn accumulators_and_bins_lose_nothing_between_chunks() {
    for n in SIZES {
        let a = counting(n);
        assert_eq!(moves(4 * n, 0, || loops::sum(&a)), (n * (n - 1) / 2) as u64);
        let mut bins = vec![5; 16];
        moves(4 * n + 64, 64, || loops::histogram(&mut bins, &a));
        assert_each(&bins, |bin| 5 + (n - bin).div_ceil(16) as u32);
    }
}

#[test]
fn a_float_sum_has_the_same_bits_wherever_its_array_is() {
    let host: Vec<f32> = (0..300_007).map(|i| 1.0 / (i % 977 + 1) as f32).collect();
    let resident = GpuVec::from(host.clone());
    let (mut from_host, mut from_resident) = (0f32, 0f32);
    gpu_for!(1..host.len(), |i| from_host += host[i]);
    gpu_for!(1..host.len(), |i| from_resident += resident[i]);
    assert_eq!(from_host.to_bits(), from_resident.to_bits());
}

#[test]
fn converted_elements_count_at_their_host_size() {
    for n in SIZES {
        let a: Vec<Option<bool>> = (0..n).map(|i| [None, Some(false), Some(true)][i % 3]).collect();
        let mut r = vec![Some(true); n];
        moves(n, n, || gpu_for!(0..n, |i| r[i] = a[n - 1 - i]));
        assert_each(&r, |i| a[n - 1 - i]);
    }
}

#[test]
fn a_panic_leaves_each_element_old_or_written() {
    for n in SIZES {
        let (mut divisors, mut r) = (vec![10; n], vec![7; n]);
        divisors[n / 2] = 0;
        assert_eq!(catch_panic(|| loops::divide(&mut r, &divisors)).message, "attempt to divide by zero");
        assert!(r.iter().all(|&value| value == 7 || value == 100) && r[n / 2] == 7);

        divisors[n / 2] = 10;
        loops::divide(&mut r, &divisors);
        assert_each(&r, |_| 100);
    }
}

#[test]
fn profiles_nest_and_survive_panics() {
    let mut values = counting(10);
    let (inner, outer) = gpu_for::profile(|| {
        loops::bump(&mut values);
        catch_panic(|| gpu_for::profile(|| panic!("in a profile")));
        std::thread::scope(|scope| _ = scope.spawn(|| loops::bump(&mut [0; 50])));
        gpu_for::profile(|| Device::cpu().install(|| loops::bump(&mut values))).1
    });
    assert_eq!((inner.cpu_loops, inner.gpu_loops, inner.bytes_to_device), (1, 0, 0));
    let on_gpu = u64::from(Device::current().is_gpu());
    assert_eq!((outer.cpu_loops, outer.gpu_loops, outer.bytes_to_device), (2 - on_gpu, on_gpu, 40 * on_gpu));
}

#[test]
fn memory_is_reused_and_small_loops_make_few_calls() {
    let Some(program) = harness::simulated(|| {
        let n = 2_000_000;
        let (a, mut r) = (counting(n), vec![0; n]);
        let mut work = || {
            loops::smooth(&mut r, &a);
            loops::add(&mut r, &a, &a, 0..n);
            ["cuMemAlloc_v2", "cuMemHostAlloc", "cuStreamCreate"].map(counter)
        };
        assert_eq!(work(), work());
        assert!(counter("pinned_bytes_peak") < 128 << 20);

        let before = counter("calls");
        loops::add(&mut r, &a, &a, 0..1000);
        assert_eq!(counter("calls") - before, 3, "check the context, launch, wait");
    }) else {
        return;
    };
    program.unaudited().run();
}

#[test]
fn large_arrays_move_when_little_can_be_pinned() {
    let Some(program) = harness::simulated(|| {
        let mut values = counting(400_000);
        moves(1_600_000, 1_600_000, || loops::bump(&mut values));
        assert_each(&values, |i| i as u32 + 1);
        assert_eq!(counter("pinned_allocations"), 1);
    }) else {
        return;
    };
    program.env("GPU_SIM_PINNED_MEMORY", "2000000").run();
}
