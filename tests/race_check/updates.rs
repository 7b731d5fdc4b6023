//! Shared updates, however they are reached.

// Each spelling is a case of its own.
#![allow(clippy::assign_op_pattern)]

use std::ops::{AddAssign, MulAssign};

use gpu_for::prelude::*;

use crate::assert_conflict;

#[derive(Clone, Copy, Debug, Default, PartialEq, GpuType)]
struct Force {
    x: f64,
    hits: u8,
}

#[gpu_fn]
impl AddAssign for Force {
    fn add_assign(&mut self, other: Self) {
        *self = Self { x: self.x + other.x, hits: self.hits + other.hits };
    }
}

#[gpu_fn]
impl MulAssign<f64> for Force {
    fn mul_assign(&mut self, factor: f64) {
        self.x *= factor;
    }
}

#[gpu_fn]
fn add<T: AddAssign>(items: &mut [T], at: usize, value: T) {
    items[at] += value;
}

#[gpu_fn]
const fn count(bin: &mut u32) {
    *bin += 1;
}

/// Checks that the update passes, inline and in a helper, and leaves what the serial loop leaves.
macro_rules! assert_shared {
    ($start:expr, $ty:ty, |$a:ident, $k:ident, $i:ident| $update:expr) => {{
        #[gpu_fn]
        fn helper($a: &mut [$ty], $k: usize, $i: u32) {
            $update;
        }
        let (mut $a, mut helped, mut serial) = (vec![$start; 3], vec![$start; 3], vec![$start; 3]);
        gpu_for!(0..9u32, |$i| {
            let $k = $i as usize % 3;
            $update;
        });
        gpu_for!(0..9u32, |i| helper(&mut helped, i as usize % 3, i));
        (0..9).for_each(|i| helper(&mut serial, i as usize % 3, i));
        assert_eq!((&$a, &helped), (&serial, &serial));
    }};
}

#[test]
fn every_spelling_of_an_update_passes() {
    assert_shared!(0, u32, |a, k, i| *a.get_mut(k).unwrap() += i);
    assert_shared!(0, u32, |a, k, i| a.iter_mut().skip(k).for_each(|x| *x ^= i));
    assert_shared!(0, u32, |a, k, i| a[k] = a[k] + i);
    assert_shared!(0, u32, |a, k, i| a[k] = i + a[k] + 2 - 1);
    assert_shared!(250, u8, |a, k, i| a[k] = a[k].saturating_add(i as u8));
    assert_shared!(9, u32, |a, k, i| a[k] = u32::min(9 - i, a[k]));
    assert_shared!(false, bool, |a, k, i| a[k] = a[k] || i == 3);
    assert_shared!(0, u32, |a, k, i| if i < 5 { a[k] = a[k] + i + 1 } else { add(&mut a[k..], 0, i) });
    assert_shared!(1, u32, |a, k, i| a[k] <<= i % 2);
    assert_shared!(9000, u32, |a, k, i| a[k] /= i + 1);
    assert_shared!(0, u32, |a, k, i| a[k..][0] = a[k..][0] + i + 2 - 1);
    assert_shared!(1, u32, |a, k, i| a[k..].iter_mut().take(1).for_each(|x| *x = (i + 1) * *x));
    assert_shared!(0, u32, |a, k, i| a[..=k].iter_mut().for_each(|x| *x = (*x).max(i)));
    assert_shared!(9, u32, |a, k, i| a[..=k].iter_mut().for_each(|x| *x = std::cmp::min(9 - i, *x)));
    assert_shared!(250, u8, |a, k, i| a[..=k].iter_mut().for_each(|x| *x = (*x).wrapping_add(i as u8)));
    assert_shared!(250, u8, |a, k, i| a[..=k].iter_mut().for_each(|x| *x = (*x).saturating_add(i as u8)));
    assert_shared!(246, u8, |a, k, i| add(&mut a[k..], 0, u8::from(i < 9) * 3));
    assert_shared!(1.0, f32, |a, k, i| if i < 4 { a[k] *= 4.0 } else { a[k] /= 2.0 });
}

#[test]
fn an_update_in_a_const_fn_passes() {
    let mut bins = [0; 2];
    gpu_for!(0..5, |i| count(&mut bins[i % 2]));
    assert_eq!(bins, [3, 2]);
}

#[test]
fn an_update_of_any_type_passes() {
    assert_shared!(Force::default(), Force, |a, k, i| a[k] += Force { x: f64::from(i), hits: 1 });
    assert_shared!(Force::default(), Force, |a, k, i| add(
        &mut a[k..],
        0,
        Force { x: f64::from(i), hits: 1 }
    ));
    assert_shared!(Some(0), Option<u32>, |a, k, i| if let Some(x) = &mut a[k] {
        *x += i
    });
    assert_shared!((0, 0, false), (u32, u32, bool), |a, k, i| {
        let cell = &mut a[k];
        cell.0 += i;
        cell.1 = cell.1.max(i);
        cell.2 = true;
    });
}

#[test]
fn a_read_and_a_store_are_no_update() {
    let mut a = vec![0];
    assert_conflict("iteration 0 changes `a[0]`, and iteration 1 changes it", || {
        gpu_for!(0..2, |_| {
            let cell = &mut a[0];
            let old = *cell;
            *cell = old + 1;
        });
    });
    assert_conflict("iteration 0 changes `a[0]`, and iteration 1 changes it", || {
        gpu_for!(0..2, |i| a.iter_mut().for_each(|x| *x = i as i32 - *x));
    });
}

#[test]
fn operations_that_do_not_commute_conflict() {
    let mut a = vec![Force { x: 1.0, hits: 0 }];
    assert_conflict("iteration 0 accumulates into `a[0]`, and iteration 1 accumulates into it", || {
        gpu_for!(0..2, |i| if i == 0 { add(&mut a, 0, Force { x: 1.0, hits: 1 }) } else { a[0] *= 2.0 });
    });
    let mut a = vec![7];
    assert_conflict("iteration 0 accumulates into `a[0]`, and iteration 1 accumulates into it", || {
        gpu_for!(0..2, |i| if i == 0 { a[0] *= 3 } else { a[0] /= 2 });
    });
}

#[test]
fn a_shared_update_conflicts_with_a_read() {
    let (mut next, mut out) = ([0], [9; 4]);
    assert_conflict("iteration 0 reads `next[0]`, and iteration 1 accumulates into it", || {
        gpu_for!(0..3, |i| {
            let next = &mut next[0];
            out[*next] = i;
            *next += 1;
        });
    });
    assert_conflict("iteration 0 reads `next[0]`, and iteration 1 accumulates into it", || {
        gpu_for!(0..3, |i| {
            let next = &mut next[0];
            *next += 1;
            out[i] = *next;
        });
    });
    assert_conflict("iteration 0 reads `next[0]`, and iteration 1 accumulates into it", || {
        gpu_for!(0..3, |_| next.iter_mut().for_each(|x| *x += *x));
    });
    next = [0];
    assert_conflict("iteration 0 reads `next[0]`, and iteration 1 accumulates into it", || {
        gpu_for!(0..3, |i| {
            let next = &mut next[0];
            while *next <= i {
                *next += 1;
            }
        });
    });
}

#[test]
fn a_shared_update_conflicts_with_a_store() {
    let mut a = vec![0];
    assert_conflict("iteration 0 accumulates into `a[0]`, and iteration 2 changes it", || {
        gpu_for!(0..3, |i| if i < 2 { add(&mut a, 0, 1) } else { a[0] = 7 });
    });
    let mut a = vec![0];
    assert_conflict("iteration 0 writes `a[0]`, and iteration 1 accumulates into it", || {
        gpu_for!(0..3, |i| if i > 0 { add(&mut a, 0, 1) } else { a[0] = 0 });
    });
}

#[test]
fn the_operand_of_a_shared_update_is_a_read() {
    let mut a = vec![(0, 1), (0, 2)];
    assert_conflict("iteration 0 reads `a[1]`, and iteration 1 changes it", || {
        gpu_for!(0..2, |i| {
            let a = &mut a[..];
            a[0].0 += a[1 - i].1;
            a[i].1 = 10;
        });
    });
}
