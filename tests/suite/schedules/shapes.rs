//! Ranges of two and three axes, and flattened grids.

use gpu_for::prelude::*;

use super::{mixed, on_real_gpu};
use crate::harness::skip;

#[test]
fn two_axes_of_any_shape_run_each_iteration_once() {
    for (h, w) in [(1, 1), (32_768, 1), (1, 32_768), (3, 257), (5, 3), (67, 130), (270_000, 2)] {
        let mut cells = vec![1usize; h * w];
        gpu_for!((0..h, 0..w), |y, x| cells[y * w + x] += y * w + x);
        assert!(cells.iter().enumerate().all(|(at, &cell)| cell == at + 1), "{h} x {w}");
    }
}

#[test]
fn more_planes_than_one_grid_holds() {
    let (planes, w) = (66_000usize, 200usize);
    let mut ends = vec![0usize; planes];
    gpu_for!((0..planes, 0..1usize, 0..w), |z, y, x| {
        if x == w - 1 {
            ends[z] = z + y + 1;
        }
    });
    assert!(ends.iter().enumerate().all(|(z, &end)| end == z + 1));
}

#[test]
fn three_axes_with_steps_and_wide_or_negative_indices() {
    let far = u128::MAX - 20;
    let mut seen = vec![(0i8, 0u128, 0i64); 4 * 7 * 34];
    let mut count = 0u32;
    gpu_for!(
        ((-128i8..=127).step_by(85), (far..=u128::MAX).step_by(3), (-50i64..50).step_by(3)),
        |z, y, x| {
            let at =
                ((z as i32 + 128) as usize / 85 * 7 + (y - far) as usize / 3) * 34 + (x + 50) as usize / 3;
            seen[at] = (z, y, x);
            count += 1;
        }
    );
    let rows = (-128i8..=127).step_by(85).flat_map(|z| (far..=u128::MAX).step_by(3).map(move |y| (z, y)));
    let expected: Vec<_> = rows.flat_map(|(z, y)| (-50i64..50).step_by(3).map(move |x| (z, y, x))).collect();
    assert_eq!((seen, count), (expected, 4 * 7 * 34));
}

#[test]
fn a_guarded_stencil_is_the_same_flattened_or_not() {
    for (h, w, skipped) in [(9, 32, 0), (37, 301, 450), (130, 64, 63), (50, 5, 7), (3, 900, 0)] {
        let u = mixed(h * w);
        let (mut flat, mut grid) = (vec![1; h * w], vec![1; h * w]);
        gpu_for!(skipped..h * w - skipped, |i| {
            let (y, x) = (i / w, i % w);
            if y > 0 && y < h - 1 && x > 0 && x < w - 1 {
                flat[i] = u[i - w] + u[i + w] + (u[i - 1] ^ u[i + 1]);
            } else {
                flat[i] = (y * 1000 + x) as u32;
            }
        });
        gpu_for!((0..h, 0..w), |y, x| {
            let i = y * w + x;
            if y == 0 || y == h - 1 || x == 0 || x == w - 1 {
                grid[i] = (y * 1000 + x) as u32;
                return;
            }
            grid[i] = u[i - w] + u[i + w] + (u[i - 1] ^ u[i + 1]);
        });
        for i in 0..h * w {
            let (y, x) = (i / w, i % w);
            let inside = (1..h - 1).contains(&y) && (1..w - 1).contains(&x);
            let expected =
                if inside { u[i - w] + u[i + w] + (u[i - 1] ^ u[i + 1]) } else { (y * 1000 + x) as u32 };
            let ran = (skipped..h * w - skipped).contains(&i);
            assert_eq!(
                (grid[i], flat[i]),
                (expected, if ran { expected } else { 1 }),
                "({y}, {x}) of {h} x {w}"
            );
        }
    }
}

#[test]
fn more_than_four_billion_iterations() {
    if !on_real_gpu() {
        return skip("it needs a real GPU's speed");
    }
    let n = (1u64 << 32) + 1000;
    let mut marks = [0u64; 17];
    gpu_for!(0..n, |i| {
        if i % (1 << 28) == 999 {
            marks[(i >> 28) as usize] = i;
        }
    });
    assert!(marks.iter().zip(0..).all(|(&mark, k)| mark == (k << 28) + 999));

    let mut count = 0u64;
    gpu_for!((0..70_000u32, 0..70_000u32), |y, x| count += u64::from(x <= y));
    assert_eq!(count, 70_000 * 70_001 / 2);
    assert_eq!(gpu_reduce!(0..n, (0, 0), |i| (1u64, i), |a, b| (a.0 + b.0, b.1)), (n, n - 1));
    let last = gpu_reduce!((0..70_000u64, 0..70_000u64), (0, 0), |y, x| (y, x), |_, b| b);
    assert_eq!(last, (69_999, 69_999));
}
