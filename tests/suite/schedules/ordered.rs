//! Reductions and scans, whose operands must stay in index order.

use gpu_for::prelude::*;

use super::{LENGTHS, mix, mixed};

/// The map `x -> a * x + b`. Composing these is associative, and does not commute.
pub type Affine = (u32, u32);

#[gpu_fn]
pub fn then(f: Affine, g: Affine) -> Affine {
    (f.0.wrapping_mul(g.0), f.1.wrapping_mul(g.0).wrapping_add(g.1))
}

#[gpu_fn]
pub fn affine(x: u32) -> Affine {
    (x | 1, x >> 3)
}

/// Not neutral, so that a second use of it would show.
pub const FIRST: Affine = (3, 5);

#[test]
fn a_reduction_keeps_its_order() {
    for len in LENGTHS.into_iter().chain([300_001]) {
        let x = mixed(len);
        let expected = x.iter().map(|&x| affine(x)).fold(FIRST, then);
        assert_eq!(gpu_reduce!(0..len, FIRST, |i| affine(x[i]), |f, g| then(f, g)), expected, "{len}");
    }
    for (d, h, w) in [(1, 1, 1), (3, 50, 7), (2, 1, 4099)] {
        let x = mixed(d * h * w);
        let got =
            gpu_reduce!((0..d, 0..h, 0..w), FIRST, |z, y, k| affine(x[(z * h + y) * w + k]), |f, g| then(
                f, g
            ));
        assert_eq!(got, x.iter().map(|&x| affine(x)).fold(FIRST, then));
    }
}

#[test]
fn a_scan_keeps_its_order_in_place() {
    for len in LENGTHS.into_iter().chain([300_001]) {
        let mut maps: Vec<Affine> = (0..len).map(|i| affine(mix(i))).collect();
        let (mut expected, mut running) = (maps.clone(), FIRST);
        for map in &mut expected {
            running = then(running, *map);
            *map = running;
        }
        let total =
            gpu_scan!(0..len, FIRST, |i| maps[i], |f, g| then(f, g), |i, _, through| maps[i] = through);
        assert!(maps == expected && total == running, "{len}");
    }
}

#[test]
fn a_scan_of_sums_compacts_and_accumulates() {
    for len in LENGTHS.into_iter().chain([600_001]) {
        let x = mixed(len);
        let (mut kept, mut dropped) = (vec![0; len + 2], 0usize);
        let end = gpu_scan!(0..len, 2usize, |i| (x[i] & 1) as usize, |a, b| a + b, |i, before, through| {
            if through > before {
                kept[before] = x[i];
            } else {
                dropped += 1;
            }
        });
        assert!(kept[2..end].iter().eq(x.iter().filter(|&x| x & 1 == 1)), "{len}");
        assert_eq!(dropped, len + 2 - end);
    }
}

#[test]
fn a_float_scan_has_the_same_bits_on_every_run() {
    let x: Vec<f32> = (0..400_001).map(|i| mix(i) as f32 / 3.0).collect();
    let scan = || {
        let mut sums = vec![0.0f32; x.len()];
        gpu_scan!(0..x.len(), 0.0, |i| x[i], |a, b| a + b, |i, _, through| sums[i] = through);
        sums
    };
    let (first, exact) = (scan(), x.iter().map(|&x| f64::from(x)).sum::<f64>());
    assert!((f64::from(first[400_000]) / exact - 1.0).abs() < 1e-4);
    assert!((0..3).all(|_| scan() == first));
}

#[gpu_fn]
fn add_all(mut a: [u32; 300], b: [u32; 300]) -> [u32; 300] {
    for k in 0..300 {
        a[k] += b[k];
    }
    a
}

#[test]
fn values_too_large_for_shared_memory() {
    let n = 70;
    assert_eq!(gpu_reduce!(0..n, [1; 300], |i| [i; 300], |a, b| add_all(a, b)), [1 + n * (n - 1) / 2; 300]);
    let mut sums = vec![0; n as usize];
    gpu_scan!(0..n, [0; 300], |i| [i; 300], |a, b| add_all(a, b), |i, _, through| sums[i as usize] =
        through[299]);
    assert!((0..n).all(|i| sums[i as usize] == i * (i + 1) / 2));
}

#[test]
fn values_with_a_wide_field_and_padding() {
    #[gpu_fn]
    fn add(a: (i128, u64, f64, u32), b: (i128, u64, f64, u32)) -> (i128, u64, f64, u32) {
        (a.0 + b.0, a.1 + b.1, a.2 + b.2, a.3.max(b.3))
    }

    let (n, zero) = (1001u32, (0, 0, 0.0, 0));
    let want = (500_500 << 70, 1001, 500.5, 1000);
    assert_eq!(gpu_reduce!(0..n, zero, |i| ((i as i128) << 70, 1, 0.5, i), |a, b| add(a, b)), want);
    let mut sums = vec![zero; n as usize];
    gpu_scan!(0..n, zero, |i| ((i as i128) << 70, 1, 0.5, i), |a, b| add(a, b), |i, _, through| {
        sums[i as usize] = through;
    });
    assert_eq!(sums[1000], want);
}

#[test]
fn a_nested_reduction_on_a_thread_a_warp_or_a_block() {
    for (rows, columns) in [(5, 0), (300, 3), (41, 257), (3, 5001)] {
        let x = mixed(rows * columns);
        let (mut maps, mut sums, mut ran) = (vec![(0, 0); rows], vec![1u64; rows], 0);
        gpu_for!(0..rows, |i| maps[i] =
            gpu_reduce!(0..columns, FIRST, |j| affine(x[i * columns + j]), |f, g| then(f, g)));
        gpu_for!(0..rows, |i| {
            let sum = gpu_reduce!(1..=columns, 10, |j| x[i * columns + j - 1] as u64, |a, b| a + b);
            sums[i] += sum;
            ran += 1;
        });
        assert_eq!(ran, rows);
        for i in 0..rows {
            let row = x[i * columns..][..columns].iter();
            assert_eq!(maps[i], row.clone().map(|&x| affine(x)).fold(FIRST, then), "{rows} x {columns}");
            assert_eq!(sums[i], 11 + row.map(|&x| u64::from(x)).sum::<u64>());
        }
    }
}
