//! Loops that are larger than the device.

use gpu_for::prelude::*;

use super::{assert_each, counting, loops, moves};
use crate::harness::simulator::counter;
use crate::harness::{self, catch_panic};

const LIMIT: usize = 256 << 10;
/// An array of this many `u32` is ten times the limit.
const N: usize = 10 * LIMIT / 4 + 3;

fn affine_loops() {
    let (a, mut r) = (counting(N), vec![7; N]);
    moves(8 * N, 4 * N, || loops::add(&mut r, &a, &a, 0..N));
    assert_each(&r, |i| 2 * i as u32);

    let ((), used) = gpu_for::profile(|| loops::smooth(&mut r, &a));
    assert_each(&r[1..N - 1], |i| (i ^ (i + 1) ^ (i + 2)) as u32);
    assert!(used.bytes_to_device < 4 * N as u64 + 1000, "only the halos go up twice: {used:?}");

    let rows = N / 500 * 500;
    moves(4 * rows, 4 * rows, || loops::flip_rows(&mut r, &a[..rows], 500));
    assert_each(&r[..rows], |i| (i / 500 * 500 + 499 - i % 500) as u32);

    assert_eq!(moves(4 * N, 0, || loops::sum(&a)), (N * (N - 1) / 2) as u64);
    let mut bins = vec![0; 16];
    loops::histogram(&mut bins, &a);
    assert_each(&bins, |bin| (N - bin).div_ceil(16) as u32);

    let mut resident = GpuVec::filled(N, 3);
    loops::bump_resident(&mut resident, 0..N);
    loops::bump_resident(&mut resident, 0..N / 2);
    assert_each(&resident, |i| 4 + u32::from(i < N / 2));
}

#[test]
fn affine_loops_stream_within_the_limit() {
    let program = harness::program(|| {
        let ((), used) = gpu_for::profile(affine_loops);
        assert_eq!(used.cpu_loops == 0, Device::current().is_gpu());
        if harness::on_simulator() {
            assert!(counter("device_bytes_peak") <= LIMIT as i64);
        }
    });
    assert_eq!(program.env("GPU_FOR_MEMORY_LIMIT", "256KiB").run().stderr, "");
}

#[test]
fn affine_loops_stream_within_free_memory() {
    let Some(program) = harness::simulated(affine_loops) else { return };
    program.env("GPU_SIM_MEMORY", LIMIT.to_string()).run();
}

#[gpu_fn]
fn before(i: usize, n: usize) -> usize {
    if i == 0 {
        return n - 1;
    }
    i - 1
}

/// Runs loops that must all stream, in `LIMIT` bytes.
fn streams(loops: fn()) {
    let program = harness::program(|| {
        let ((), used) = gpu_for::profile(loops);
        assert_eq!(used.cpu_loops == 0, Device::current().is_gpu());
    });
    program.env("GPU_FOR_MEMORY_LIMIT", "256KiB").run();
}

#[test]
fn periodic_stencils_move_only_the_ends_that_they_wrap_around_to() {
    streams(|| {
        let (n, w) = (N / 4 + 1, 101);
        let (a, mut r) = (counting(n), vec![0; n]);
        let ((), used) = gpu_for::profile(|| gpu_for!(0..n, |i| r[i] = a[(i + 1) % n] + 2 * a[before(i, n)]));
        assert_each(&r, |i| ((i + 1) % n + 2 * before(i, n)) as u32);
        assert!(used.bytes_to_device < 4 * n as u64 + 1000, "{used:?}");

        let h = n / w;
        gpu_for!((0..h, 0..w), |y, x| {
            let above = if y > 0 { y - 1 } else { h - 1 };
            let mut sum = a[above * w..(above + 1) * w][x];
            for dy in [-1, 1] {
                sum += a[(y as isize + dy).rem_euclid(h as isize) as usize * w + (x + 1) % w];
            }
            r[y * w + x] = sum;
        });
        let at = |i: usize, dy, dx| ((i / w + dy) % h * w + (i + dx) % w) as u32;
        assert_each(&r[..h * w], |i| at(i, h - 1, 0) + at(i, h - 1, 1) + at(i, 1, 1));

        let message = format!("index out of bounds: the len is {n} but the index is {n}");
        assert_eq!(catch_panic(|| gpu_for!(0..n, |i| r[i] = a[i + 1] + a[(i + n / 2) % n])).message, message);
    });
}

#[test]
fn writes_and_sums_that_wrap_around_stream() {
    streams(|| {
        let (n, shift) = (N / 4, N / 13);
        let mut r = GpuVec::filled(n, None);
        gpu_for!(0..n, |i| r[(i + shift) % n] = Some(i as u32));
        assert_each(&r, |i| Some(((i + n - shift) % n) as u32));

        // Each total overflows in one batch and comes back in another, where it lies elsewhere on the device.
        let mut totals = vec![i32::MAX; n];
        gpu_for!(0..n, |i| {
            totals[(i + shift) % n] += 1;
            totals[i] -= 1;
        });
        assert_each(&totals, |_| i32::MAX);
    });
}

#[test]
fn a_gpu_vec_that_streams_may_start_at_any_element() {
    streams(|| {
        let (a, mut r) = (GpuVec::from(counting(N)), vec![0; N / 4]);
        gpu_for!(1..N / 4, |i| r[i] = (0..4).fold(a[4 * i - 1], |all, k| all ^ a[4 * i + k]));
        assert_each(&r[1..], |i| 4 * i as u32 + 3);
    });
}

#[test]
fn scans_and_reductions_keep_their_order() {
    let program = harness::program(|| {
        let (a, mut r) = (counting(N / 4), vec![0; N / 4]);
        let total =
            gpu_scan!(0..a.len(), 0u64, |i| a[i] as u64, |x, y| x + y, |i, before, _through| r[i] = before);
        assert_each(&r, |i| (i * i.saturating_sub(1) / 2) as u64);
        assert_eq!(total, (a.len() * (a.len() - 1) / 2) as u64);

        let last_odd = gpu_reduce!(0..a.len(), 0, |i| a[i], |x, y| if y % 2 == 1 { y } else { x });
        assert_eq!(Some(&last_odd), a.iter().rfind(|&value| value % 2 == 1));
    });
    program.env("GPU_FOR_MEMORY_LIMIT", "256KiB").run();
}

#[test]
fn a_table_goes_up_once_and_a_panic_stops_the_stream() {
    let program = harness::program(|| {
        let (table, a, mut r) = (counting(1000), counting(N), vec![7; N]);
        let ((), used) = gpu_for::profile(|| gpu_for!(1..N, |i| r[i] = table[(a[i] - a[i - 1]) as usize]));
        assert_each(&r[1..], |_| 1);
        assert!(used.bytes_to_device < (4 * N + 2 * 4000) as u64, "{used:?}");

        let mut smoothed = vec![0; N];
        loops::smooth(&mut smoothed, &a);
        assert_each(&smoothed[1..N - 1], |i| (i ^ (i + 1) ^ (i + 2)) as u32);

        let mut divisors = vec![10; N];
        divisors[N / 2] = 0;
        assert_eq!(catch_panic(|| loops::divide(&mut r, &divisors)).message, "attempt to divide by zero");
        assert!(r[1..].iter().all(|&value| value == 1 || value == 100) && r[N / 2] == 1);
    });
    program.env("GPU_FOR_MEMORY_LIMIT", "2MiB").run();
}

#[test]
fn a_resident_array_that_fills_the_device_makes_way() {
    let program = harness::program(|| {
        let n = LIMIT / 4;
        let (mut first, mut second) = (GpuVec::from(counting(n)), GpuVec::filled(n, 0));
        loops::bump_resident(&mut first, 0..n);
        assert_each(&first.clone(), |i| i as u32 + 1);
        loops::divide_resident(&mut first, &vec![10; n]);
        loops::copy_resident(&mut second, &first, 0..n);
        assert_each(&second, |_| 100);
    });
    program.env("GPU_FOR_MEMORY_LIMIT", "256KiB").run();
}

#[test]
fn other_loops_free_the_pool_and_then_fall_back_or_panic() {
    let Some(program) = harness::simulated(|| {
        let (table, at, mut r) = (counting(N), [5, 3], [0; 2]);
        loops::gather(&mut r, &table[..LIMIT / 8], &at);
        // This fits only once the pool has given up the memory of the last.
        let ((), used) = gpu_for::profile(|| loops::gather(&mut r, &table[..LIMIT / 5], &at));
        assert_eq!(used.gpu_loops, 1);

        let forced = catch_panic(|| Device::cuda(0).unwrap().install(|| loops::gather(&mut r, &table, &at)));
        assert!(
            forced.message.contains("(2.5 MiB)") && forced.message.contains("262144 bytes"),
            "{}",
            forced.message
        );
        assert!(forced.file.ends_with("loops.rs"));
        for _ in 0..2 {
            r = [0; 2];
            loops::gather(&mut r, &table, &at);
            assert_eq!(r, at);
        }
    }) else {
        return;
    };
    for program in [program.env("GPU_FOR_MEMORY_LIMIT", "256KiB"), program.env("GPU_SIM_MEMORY", "262144")] {
        let stderr = program.env("GPU_FOR_DEVICE", "auto").run().stderr;
        assert_eq!(stderr.matches("on the CPU, because the loop needs").count(), 1, "{stderr}");
    }
    let outcome = program.env("GPU_FOR_MEMORY_LIMIT", "256KiB").try_run();
    assert!(!outcome.status.success() && outcome.stderr.contains("the loop needs"), "{outcome:?}");
}
