//! Ranges that count down.

use gpu_for::prelude::*;

use crate::harness;

/// The map `x -> self.0 * x + self.1`. Composing two does not commute.
#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Map(u32, u32);

#[gpu_fn]
impl Map {
    fn of(seed: u32) -> Self {
        Self(seed.wrapping_mul(2) | 1, seed ^ 5)
    }

    fn then(self, next: Self) -> Self {
        Self(next.0.wrapping_mul(self.0), next.0.wrapping_mul(self.1).wrapping_add(next.1))
    }
}

const IDENTITY: Map = Map(1, 0);

/// A scan's positions show which values a range has, and in what order.
macro_rules! has_the_values_of {
    ($($range:expr),* $(,)?) => {$({
        let want: Vec<_> = $range.collect();
        let mut got = vec![0; want.len()];
        gpu_scan!($range, 0, |_| 1usize, |a, b| a + b, |i, position, _| got[position] = i);
        assert_eq!(got, want, stringify!($range));

        let mut seen = vec![0u32; want.len()];
        gpu_for!($range, |i| seen[want.iter().position(|&it| it == i).unwrap()] += 1);
        assert!(seen.iter().all(|&times| times == 1), stringify!($range));
    })*};
}

#[test]
fn every_spelling_gives_the_values_of_the_iterator() {
    let none = 0usize;
    has_the_values_of!(
        (0..=255u8).rev(),
        (i16::MIN..=i16::MAX).rev().step_by(999),
        (-100..100).step_by(7).rev(),
        (usize::MAX - 70..=usize::MAX).rev().rev(),
        (i64::MIN..i64::MAX).rev().step_by(3 << 62),
        (-3..40i128).rev(),
        (u128::MAX - 40..=u128::MAX).rev().step_by(3),
        (none..none).rev(),
        (none..=none).rev(),
    );
}

#[test]
fn any_axis_of_a_grid_can_count_down() {
    let mut cells = vec![0; 5 * 40 * 3];
    let mut fill =
        gpu_closure!(|z: usize, y: usize, x: usize| cells[(z * 40 + y) * 3 + x] += z * 1000 + y * 10 + x);
    gpu_for!(((0..5).rev(), 0..40, (0..3).rev()), &mut fill);
    gpu_for!((0..5, (0..40).rev(), 0..3), fill);
    assert!(
        cells.iter().enumerate().all(|(k, &cell)| cell == 2 * (k / 120 * 1000 + k / 3 % 40 * 10 + k % 3))
    );

    let got = gpu_reduce!(
        ((0..37u32).rev(), (0..90u32).rev().step_by(2)),
        IDENTITY,
        |y, x| Map::of(y * 100 + x),
        |a, b| a.then(b)
    );
    let seeds = (0..37).rev().flat_map(|y| (0..90).rev().step_by(2).map(move |x| y * 100 + x));
    assert_eq!(got, seeds.map(Map::of).fold(IDENTITY, Map::then));
}

#[test]
fn a_nested_reduction_can_count_down() {
    let seeds: Vec<u32> = (0..15_000).map(|k| k * k).collect();
    for width in [0, 3, 100, 5000] {
        let mut rows = [IDENTITY; 3];
        gpu_for!(0..3, |r| {
            rows[r] =
                gpu_reduce!((0..width).rev(), IDENTITY, |k| Map::of(seeds[r * width + k]), |a, b| a.then(b));
        });
        let want = [0, 1, 2].map(|r| {
            seeds[r * width..][..width].iter().rev().fold(IDENTITY, |all, &it| all.then(Map::of(it)))
        });
        assert_eq!(rows, want);
    }
    let mut totals = [0; 2];
    gpu_for!(0..2, |r| totals[r] = gpu_reduce!((-50..=r as i32).rev(), 0, |k| k, |a, b| a + b));
    assert_eq!(totals, [-1275, -1274]);
}

/// Enough elements to go in chunks.
fn long_arrays_keep_their_order() {
    let n = 700_001;
    let (seeds, mut maps) = ((0..n as u32).collect::<Vec<_>>(), vec![IDENTITY; n]);
    gpu_for!((0..n).rev(), |i| maps[i] = Map::of(seeds[i]));
    let folded = gpu_reduce!((0..n).rev(), IDENTITY, |i| maps[i], |a, b| a.then(b));
    let scanned =
        gpu_scan!((0..n).rev(), IDENTITY, |i| maps[i], |a, b| a.then(b), |i, _, suffix| maps[i] = suffix);

    let mut suffix = IDENTITY;
    for i in (0..n).rev() {
        suffix = suffix.then(Map::of(seeds[i]));
        assert_eq!(maps[i], suffix, "at {i}");
    }
    assert_eq!((folded, scanned), (suffix, suffix));
}

#[test]
fn folds_take_their_operands_from_the_end() {
    long_arrays_keep_their_order();
}

#[test]
fn streamed_folds_take_their_operands_from_the_end() {
    if let Some(program) = harness::simulated(long_arrays_keep_their_order) {
        assert_eq!(program.env("GPU_FOR_MEMORY_LIMIT", "2MiB").run().stderr, "");
    }
}

#[test]
fn an_independent_loop_shares_its_kernel_with_the_forward_one() {
    let Some(program) = harness::simulated(|| {
        let mut items = vec![0; 1000];
        let mut double = gpu_closure!(|i| items[i] += i);
        gpu_for!(0..1000, &mut double);
        let ((), used) = gpu_for::profile(|| gpu_for!((0..1000).rev(), double));
        assert_eq!((used.compilations, items[999]), (0, 1998));
    }) else {
        return;
    };
    program.run();
}
