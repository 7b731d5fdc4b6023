//! A chain moves what the indexed loop would move, and no more.

use gpu_for::prelude::*;

use super::{moved, numbers};
use crate::harness;

#[test]
fn only_the_items_that_are_used_go_up() {
    let (a, mut r) = (vec![8u32; 1000], vec![0; 1000]);
    moved(4000, 4000, || gpu!(r.iter_mut().zip(&a).for_each(|(r, a)| *r = *a)));
    assert_eq!(moved(400, 0, || gpu!(r.iter().skip(50).take(100).sum::<u32>())), 800);
    let steps = || gpu!(a.iter().enumerate().skip(1).map(|(i, x)| x - a[i - 1] + a.len() as u32).max());
    assert_eq!(moved(4000, 0, steps), Some(1000));
    let pairs = || gpu!((0..100).map(|k| (k % 10, k / 10)).map(|(x, y)| a[y * 10 + x]).sum::<u32>());
    assert_eq!(moved(400, 0, pairs), 800);
    let positions = 0..1000;
    moved(0, 4000, || gpu!(positions.into_par_iter().for_each(|i| r[i] = 1)));
    assert_eq!(r, [1; 1000]);
}

#[test]
fn what_is_collected_is_never_uploaded_and_can_stay() {
    let squares: GpuVec<u32> = moved(0, 0, || gpu!((0..1000u32).map(|k| k * k).collect()));
    let odd: GpuVec<u32> = moved(0, 0, || gpu!(squares.iter().copied().filter(|k| k % 2 == 1).collect()));
    assert_eq!(moved(0, 0, || gpu!(odd.iter().copied().max())), Some(999 * 999));
    assert_eq!(moved(0, 4, || gpu!(squares.iter().find(|&&k| k > 50))), Some(&64));
    assert_eq!(moved(0, 2000, || odd.into_vec()).len(), 500);
    let few: Vec<u32> = moved(0, 40, || gpu!(squares.into_iter().filter(|&k| k < 100).collect()));
    assert_eq!(few, [0, 1, 4, 9, 16, 25, 36, 49, 64, 81]);
}

/// Asserts what goes up for a loop over `$a`, and that it does what std does.
macro_rules! uploads {
    ($up:expr, $a:ident, $($chain:tt)*) => {{
        let mut $a = numbers(1000);
        $($chain)*;
        let want = std::mem::replace(&mut $a, numbers(1000));
        let ((), used) = gpu_for::profile(|| gpu!($($chain)*));
        assert_eq!(($a, used.bytes_to_device), (want, if Device::current().is_gpu() { $up } else { 0 }));
    }};
}

#[test]
#[allow(clippy::needless_range_loop)]
fn chunks_that_are_overwritten_stay_at_home() {
    let (ragged, even, b) = (64, 50, vec![7; 1000]);
    uploads!(0, a, a.chunks_mut(ragged).for_each(|row| row.fill(3)));
    uploads!(
        0,
        a,
        a.chunks_mut(2).for_each(|pair| {
            pair[0] = 1;
            pair[1] = pair.len() as i32
        })
    );
    uploads!(0, a, a.chunks_exact_mut(3).for_each(|rgb| (rgb[0], rgb[1], rgb[2]) = (1, 2, 3)));
    uploads!(
        0,
        a,
        a.chunks_mut(ragged).for_each(|row| for (x, p) in row.iter_mut().enumerate() {
            *p = x as i32
        })
    );
    uploads!(
        0,
        a,
        a.chunks_mut(even).for_each(|row| for pair in row.chunks_exact_mut(2) {
            pair.fill(4)
        })
    );
    for (written, up) in [(even, 0), (even - 1, 4000)] {
        uploads!(
            up,
            a,
            a.chunks_mut(even).for_each(|row| for x in 0..written {
                row[x] = 1
            })
        );
        let up = up + 4 * written as u64;
        uploads!(
            up,
            a,
            a.chunks_mut(even).for_each(|row| row.iter_mut().zip(&b[..written]).for_each(|(p, q)| *p = *q))
        );
    }
}

#[test]
#[allow(clippy::needless_range_loop)]
fn chunks_that_may_keep_a_value_go_up() {
    uploads!(
        4000,
        a,
        a.chunks_mut(50).for_each(|row| for three in row.chunks_exact_mut(3) {
            three.fill(4)
        })
    );
    uploads!(
        4000,
        a,
        a.chunks_mut(64).enumerate().for_each(|(y, row)| {
            let 0..9 = y else {
                row.fill(0);
                return;
            };
            row[0] += 1
        })
    );
    uploads!(
        4000,
        a,
        a.chunks_mut(64).for_each(|row| for x in 0..row.len() {
            row[x] = row[x / 2] + 1
        })
    );
    uploads!(
        4000,
        a,
        a.chunks_mut(64).for_each(|row| for (x, p) in row.iter_mut().enumerate() {
            if x == 9 {
                break;
            }
            *p = 1
        })
    );
    uploads!(
        4000,
        a,
        a.chunks_mut(64).enumerate().for_each(|(y, row)| {
            if y == 2 {
                return;
            }
            row.fill(0)
        })
    );
}

#[test]
fn chains_that_are_larger_than_the_device_stream() {
    let program = harness::program(|| {
        let a = Vec::from_iter(0..200_000u64);
        let ((), used) = gpu_for::profile(|| {
            same!(a.iter().map(|x| x * 3).collect::<GpuVec<_>>());
            same!(a.iter().filter(|&x| x % 3 == 0).copied().collect::<Vec<_>>());
        });
        assert_eq!(used.cpu_loops == 0, Device::current().is_gpu());
    });
    assert_eq!(program.env("GPU_FOR_MEMORY_LIMIT", "512KiB").run().stderr, "");
}
