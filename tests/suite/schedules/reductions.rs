//! Reductions and scans whose threads follow the shape of their work.

use gpu_for::prelude::*;

use super::choices::launches;
use super::ordered::{Affine, FIRST, affine, then};
use super::{mix, mixed, on_real_gpu};
use crate::harness;

fn composed(terms: impl Iterator<Item = u32>) -> Affine {
    terms.map(affine).fold(FIRST, then)
}

/// These schedules start at a size that grows with the device, and the simulator has two multiprocessors.
fn scaled(len: usize) -> usize {
    if on_real_gpu() { 71 * len } else { len }
}

fn column(x: &[u32], j: usize, width: usize) -> impl Iterator<Item = u32> + Clone {
    x[j..].iter().step_by(width).copied()
}

fn first_largest(len: usize) {
    let x = Vec::from_iter((0..len).map(|i| (mix(i) % 1000) as f32));
    let expected = x.iter().copied().zip(0..).fold((-1.0, 0), |a, b| if b.0 > a.0 { b } else { a });
    let got = gpu_reduce!(0..len, (-1.0, 0), |i| (x[i], i), |a, b| if b.0 > a.0 { b } else { a });
    assert_eq!(got, expected, "{len}");
}

#[test]
fn a_long_reduction_keeps_the_first_of_its_ties() {
    [32_767, 32_768, 33_281, 150_001].map(scaled).into_iter().for_each(first_largest);
}

/// Small whole numbers, whose sums are exact in any order.
fn shared_totals(height: usize, width: usize) {
    let x = Vec::from_iter((0..height * width).map(|i| mix(i) % 16));
    let (mut sums, mut tops, mut rows) = (vec![1.0f64; width], vec![-1i8; width + 1], vec![7u32; height]);
    gpu_for!((0..height, 0..width), |i, j| {
        sums[j] -= x[i * width + j] as f64;
        if j % 3 != 1 {
            tops[j + 1] = tops[j + 1].max(x[i * width + j] as i8);
        }
    });
    gpu_for!((0..height, 0..width), |i, j| rows[i] ^= x[i * width + j]);
    for j in 0..width {
        assert_eq!(sums[j], 1.0 - f64::from(column(&x, j, width).sum::<u32>()), "{height} x {width}");
        assert_eq!(
            tops[j + 1],
            column(&x, j, width).max().filter(|_| j % 3 != 1).map_or(-1, |top| top as i8)
        );
    }
    assert!(x.chunks(width).map(|row| row.iter().fold(7, |all, x| all ^ x)).eq(rows), "{height} x {width}");
}

#[test]
fn totals_of_columns_and_rows_in_shared_elements() {
    for (height, width) in [(9001, 1), (3001, 3), (257, 33), (130, 64), (33, 531)] {
        shared_totals(scaled(height), width);
    }
    // Too many for private bins.
    shared_totals(33, scaled(5001));
}

#[test]
fn totals_along_the_middle_of_three_axes() {
    let (planes, height, width) = (3, scaled(131), 37);
    let (x, mut sums) = (mixed(planes * height * width), vec![0u32; planes * width]);
    gpu_for!((0..planes, 1..height, (0..width).rev()), |z, y, k| {
        sums[z * width + k] = sums[z * width + k].wrapping_add(x[(z * height + y) * width + k]);
    });
    for (plane, sums) in x.chunks(height * width).zip(sums.chunks(width)) {
        assert!((0..width).all(|k| sums[k] == column(plane, k, width).skip(1).fold(0, u32::wrapping_add)));
    }
}

/// The range starts and ends inside a row.
fn flattened_totals(height: usize, width: usize) {
    let (x, range) = (mixed(height * width), 5..height * width - 2);
    let (mut columns, mut rows) = (vec![0; width + 1], vec![0; height]);
    gpu_for!(range.start..range.end, |k| columns[k % width + 1] ^= x[k]);
    gpu_for!(range.start..range.end, |k| rows[k / width] ^= x[k]);
    for k in range {
        columns[k % width + 1] ^= x[k];
        rows[k / width] ^= x[k];
    }
    assert!(columns.iter().chain(&rows).all(|&rest| rest == 0), "{height} x {width}");
}

#[test]
fn totals_of_a_flattened_table() {
    for (height, width) in [(3001, 3), (257, 33), (33, 531)] {
        flattened_totals(scaled(height), width);
    }
}

/// Each reduction needs the one before.
fn nested_columns(height: usize, width: usize) {
    let (x, mut sums, mut maps) = (mixed(height * width), vec![1u64; width], vec![(0, 0); width]);
    gpu_for!(0..width, |j| {
        let least = gpu_reduce!(0..height, u32::MAX, |i| x[i * width + j], |a, b| a.min(b));
        let map = gpu_reduce!(0..height, FIRST, |i| affine(x[i * width + j] - least), |f, g| then(f, g));
        sums[j] += gpu_reduce!(0..height, map.1 as u64, |i| x[i * width + j] as u64, |a, b| a + b);
        maps[j] = map;
    });
    for j in 0..width {
        let (terms, least) = (column(&x, j, width), column(&x, j, width).min().unwrap());
        assert_eq!(maps[j], composed(terms.clone().map(|x| x - least)), "{height} x {width}");
        assert_eq!(sums[j], 1 + u64::from(maps[j].1) + terms.map(u64::from).sum::<u64>());
    }
}

#[test]
fn nested_reductions_down_columns() {
    for (height, width) in [(20_001, 1), (5003, 2), (3001, 3), (257, 33), (130, 64), (150, 67)] {
        nested_columns(scaled(height), width);
    }
    nested_columns(17, scaled(700));
    nested_columns(16, scaled(2051));
}

#[test]
fn a_split_reduction_of_large_values_or_with_an_accumulator() {
    #[gpu_fn]
    fn add(mut a: [u64; 15], b: [u64; 15]) -> [u64; 15] {
        for k in 0..15 {
            a[k] += b[k];
        }
        a
    }

    for (height, width) in [(scaled(1001), 20), (131, scaled(70))] {
        let (x, mut sums, mut all) = (mixed(height * width), vec![0; width], 0);
        gpu_for!(0..width, |j| {
            sums[j] =
                gpu_reduce!(0..height, [0; 15], |i| [x[i * width + j] as u64; 15], |a, b| add(a, b))[14];
        });
        assert!((0..width).all(|j| sums[j] == column(&x, j, width).map(u64::from).sum::<u64>()));
        gpu_for!(0..width, |j| {
            let sum = gpu_reduce!(0..height, 0, |i| x[i * width + j] as u64, |a, b| a + b);
            all += sum;
        });
        assert_eq!(all, sums.iter().sum::<u64>());
    }
}

#[test]
fn no_block_of_a_split_reduction_undoes_the_final_store() {
    #[gpu_fn]
    fn xor<const N: usize>(a: [u32; N], b: [u32; N]) -> [u32; N] {
        std::array::from_fn(|k| a[k] ^ b[k])
    }

    fn check<const N: usize>() {
        let width = 60_000;
        let (x, mut y) = (mixed(2 * width), vec![1; 2]);
        let serial = Vec::from_iter(x.chunks(width).map(|row| row.iter().fold(0, |a, b| a ^ b)));
        // The simulator takes blocks in another order at each launch.
        for _ in 0..3 {
            gpu_for!(0..2, |i| {
                y[i] = 0;
                let all = gpu_reduce!(0..width, [0; N], |j| [x[i * width + j]; N], |a, b| xor(a, b));
                let again = gpu_reduce!(0..width, 0, |j| x[i * width + j] & all[0], |a, b| a ^ b);
                y[i] = again;
            });
            assert_eq!(y, serial);
        }
    }
    check::<16>();
    check::<100>();
}

/// Rows on both sides of each size of group.
fn uneven_rows(rows: usize) {
    const LENGTHS: [usize; 13] = [0, 1, 3, 4, 5, 8, 9, 16, 17, 33, 64, 65, 129];
    let length =
        |row: usize| if row % 4001 < 4 { 2046 + row % 4001 } else { LENGTHS[mix(row) as usize % 13] };
    let mut starts = vec![0];
    (0..rows).for_each(|row| starts.push(starts[row] + length(row)));
    let (x, mut maps, mut sums, mut ran) = (mixed(starts[rows]), vec![(0, 0); rows], vec![1u64; rows], 0);
    gpu_for!(0..rows, |row| {
        maps[row] = gpu_reduce!(starts[row]..starts[row + 1], FIRST, |k| affine(x[k]), |f, g| then(f, g));
    });
    gpu_for!(0..rows, |row| {
        let (start, end) = (starts[row], starts[row + 1]);
        let sum = if row % 5 == 4 { 2 } else { gpu_reduce!(start..end, 2, |k| x[k] as u64, |a, b| a + b) };
        sums[row] += sum;
        ran += 1;
    });
    assert_eq!(ran, rows);
    for row in 0..rows {
        let terms = x[starts[row]..starts[row + 1]].iter().copied();
        assert_eq!(maps[row], composed(terms.clone()), "row {row} of {rows}");
        assert_eq!(sums[row], 3 + terms.filter(|_| row % 5 != 4).map(u64::from).sum::<u64>());
    }
}

#[test]
fn rows_whose_lengths_come_from_the_data() {
    [1, 9, scaled(1603), scaled(16_411)].into_iter().for_each(uneven_rows);
}

/// Most counts are 0 or 1, and a few stretches have larger ones.
fn scattered(len: usize) {
    let counts = Vec::from_iter((0..len).map(|i| (mix(i) % if i % 5000 < 40 { 4 } else { 2 }) as usize));
    let mut owners = vec![usize::MAX; 3 + 3 * len];
    let end = gpu_scan!(0..len, 3, |i| counts[i], |a, b| a + b, |i, before, through| {
        if through > before {
            owners[before] = i;
            owners[through - 1] = i;
        }
    });
    let mut expected = vec![usize::MAX; owners.len()];
    let total = counts.iter().enumerate().filter(|&(_, &count)| count > 0).fold(3, |at, (i, count)| {
        (expected[at], expected[at + count - 1]) = (i, i);
        at + count
    });
    assert!(end == total && owners == expected, "{len}");
}

#[test]
fn a_scan_that_scatters() {
    [0, 1, 255, 256, 257, 2049, scaled(49_153), scaled(70_001)].into_iter().for_each(scattered);
}

#[test]
fn a_panic_ends_the_threads_that_wait_for_it() {
    let (len, width) = (scaled(20_000), 4);
    let (mut x, mut y) = (vec![1u32; len], vec![0; len]);
    x[len / 2] = 0;
    let starts = [0, 5, len / 4, len];
    let in_columns = harness::catch_panic(|| {
        gpu_for!(0..width, |j| {
            let sum = gpu_reduce!(0..len / width, 0, |i| 1 / x[i * width + j], |a, b| a + b);
            y[j] = gpu_reduce!(0..len / width, 0, |i| sum / x[i * width + j], |a, b| a.max(b));
        })
    });
    let in_rows = harness::catch_panic(|| {
        gpu_for!(0..3, |row| y[row] =
            gpu_reduce!(starts[row]..starts[row + 1], 0, |k| 1 / x[k], |a, b| a + b))
    });
    let in_scan = harness::catch_panic(|| {
        gpu_scan!(0..len, 0, |i| 1 / x[i], |a, b| a + b, |i, before, _| y[before as usize] = i as u32);
    });
    for panic in [in_columns, in_rows, in_scan] {
        assert_eq!(panic.message, "attempt to divide by zero");
    }
}

#[test]
fn a_split_float_sum_has_the_same_bits_on_every_run() {
    let (height, width) = (scaled(3001), 5);
    let x = Vec::from_iter((0..height * width).map(|i| mix(i) as f32 / 3.0));
    let sums = || {
        let mut sums = vec![0.0; width];
        gpu_for!(0..width, |j| sums[j] = gpu_reduce!(0..height, 0.0, |i| x[i * width + j], |a, b| a + b));
        sums
    };
    assert!((0..3).all(|_| sums() == sums()));
}

#[test]
fn each_shape_gets_its_schedule() {
    let Some(program) = harness::simulated(|| {
        harness::print_events(|| {
            first_largest(32_768);
            shared_totals(130, 64);
            shared_totals(13, 64);
            flattened_totals(130, 64);
            nested_columns(130, 64);
            nested_columns(20_001, 1);
            nested_columns(100, 64);
            uneven_rows(1);
            scattered(2);
        })
    }) else {
        return;
    };
    let expected = [
        "a reduction in order, 16 iterations",
        "running totals along axis 0",
        "running totals along axis 1",
        "rows",
        "rows",
        "running totals in a flattened table",
        "running totals in a flattened table",
        "reductions down columns",
        "several blocks an iteration",
        "32 threads an iteration",
        "as many threads an iteration as its length needs",
        "as many threads an iteration as its length needs",
        "a scan that scatters",
    ];
    let launches = launches(&program);
    assert_eq!(launches.len(), expected.len(), "{launches:#?}");
    for ((_, schedule), expected) in launches.iter().zip(expected) {
        assert!(schedule.starts_with(expected), "`{schedule}` is not `{expected}`");
    }
}
