//! A thread that panics is gone. Those that would have met it must neither hang nor use garbage.

use gpu_for::prelude::*;

use crate::harness::{self, catch_panic};

const N: usize = 50_000;
const DIVISION: &str = "attempt to divide by zero";

/// Ones, with a zero at each of these places in turn, and then zeros alone.
fn with_zeros() -> impl Iterator<Item = Vec<u32>> {
    let one_zero = [0, 4100, N - 1].into_iter().map(|at| (0..N).map(|i| u32::from(i != at)).collect());
    one_zero.chain([vec![0; N]])
}

#[test]
fn a_failed_loop_leaves_its_accumulator_sound() {
    let sum = |x: &[u32]| {
        let mut total = 0;
        gpu_for!(0..N, |i| total += 1 / x[i]);
        total
    };
    for x in with_zeros() {
        assert_eq!(catch_panic(|| sum(&x)).message, DIVISION);
    }
    assert_eq!(sum(&vec![1; N]), N as u32);
}

#[test]
fn a_panic_in_a_combine_ends_the_reduction() {
    for x in with_zeros() {
        let reduce = || gpu_reduce!(0..N, 1, |i| x[i], |a, b| a / b * (b / a));
        assert_eq!(catch_panic(reduce).message, DIVISION);
    }
}

#[test]
fn a_failed_scan_stores_only_true_sums() {
    for x in with_zeros() {
        let mut sums = GpuVec::filled(N, u32::MAX);
        let scan = || gpu_scan!(0..N, 0, |i| 1 / x[i], |a, b| a + b, |i, before, _| sums[i] = before);
        assert_eq!(catch_panic(scan).message, DIVISION);
        assert!(sums.iter().zip(0..).all(|(&sum, i)| sum == u32::MAX || sum == i));
    }
}

#[test]
fn a_failed_row_stores_nothing() {
    for columns in [100, 5000] {
        for x in with_zeros() {
            let mut sums = GpuVec::filled(N / columns, 7);
            let rows = || {
                gpu_for!(0..N / columns, |i| sums[i] =
                    gpu_reduce!(0..columns, 0, |j| 1 / x[i * columns + j], |a, b| a + b))
            };
            assert_eq!(catch_panic(rows).message, DIVISION);
            for (&sum, row) in sums.iter().zip(x.chunks(columns)) {
                assert!(sum == 7 || (sum == columns as u32 && !row.contains(&0)), "a row has the sum {sum}");
            }
        }
    }
}

#[test]
fn one_of_many_panics_arrives_whole() {
    let panic = catch_panic(|| gpu_for!(0..N, |i| assert!(i > N, "{} and {}", i as u16, 2 * i as u128)));
    let (once, twice) = panic.message.split_once(" and ").unwrap();
    assert_eq!(2 * once.parse::<u32>().unwrap(), twice.parse::<u32>().unwrap());
}

#[test]
fn a_kernel_that_is_wrongly_taken_to_be_safe_traps_rather_than_lose_its_panic() {
    let Some(program) = harness::simulated(|| {
        let (x, mut y) = (GpuVec::from(vec![1u32, 0]), GpuVec::filled(2, 7));
        gpu_for!(0..2, |i| y[i] = 1 / x[i]);
        println!("{:?}", y.as_slice());
    }) else {
        return;
    };
    let program = program.unaudited();
    assert!(program.try_run().stderr.contains(DIVISION));
    let misjudged = program.env("GPU_SIM_HIDE_EXIT", "1").try_run();
    assert!(!misjudged.status.success() && misjudged.stderr.contains("trap at"), "{misjudged:?}");
}
