//! An update of an element that iterations share is never lost, however it is spelt or reached.

#![allow(clippy::assign_op_pattern)]

use std::num::Wrapping;
use std::ops::{AddAssign, MulAssign};

use gpu_for::prelude::*;

use super::{assert_overflows, noise};
use crate::harness::{catch_panic, on_simulator};

/// Runs the body in a serial loop and in `gpu_for!`, each on its own copies of the variables.
macro_rules! assert_as_serial {
    ($($name:ident = $start:expr),+; |$i:ident, $k:ident| $body:expr) => {{
        let keys = keys();
        let want = {
            $(let mut $name = $start;)+
            (0..keys.len()).for_each(|$i| { let $k = keys[$i]; $body; });
            ($($name,)+)
        };
        $(let mut $name = $start;)+
        gpu_for!(0..keys.len(), |$i| { let $k = keys[$i]; $body; });
        assert_eq!(($($name,)+), want);
    }};
}

fn keys() -> Vec<usize> {
    noise(if on_simulator() { 3001 } else { 60_001 }).iter().map(|&x| x as usize % 5).collect()
}

#[gpu_fn]
fn tally(bins: &mut [f32], k: usize) {
    bins[k] += 1.0;
}

#[gpu_fn]
fn bump<T: GpuType + AddAssign>(place: &mut T, by: T) {
    *place += by;
}

#[gpu_fn]
fn raise(peak: &mut i16, to: i16) {
    *peak = (*peak).max(to);
}

#[gpu_fn]
fn record(lowest: &mut f32, count: &mut u8, hash: &mut u16, x: u16) {
    *lowest = lowest.min(x.into());
    *count = count.saturating_add(u8::from(x.is_multiple_of(64)));
    *hash = hash.wrapping_add(x);
}

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[gpu_fn]
fn count_packed(packed: &mut Packed) {
    packed.1 += 2;
}

#[test]
fn through_a_method_that_follows_the_reference() {
    assert_as_serial!(lowest = vec![1e9; 5], counts = vec![0; 5], hashes = vec![0; 5], packed = vec![Packed(1, 1); 5]; |i, k| {
        record(&mut lowest[k], &mut counts[k], &mut hashes[k], (i * 7919) as u16);
        count_packed(&mut packed[k]);
    });
}

#[test]
fn through_helpers_references_and_iterators() {
    assert_as_serial!(bins = vec![0.0; 5], bytes = [0u8; 5], wide = vec![1u128 << 63; 5], peaks = vec![0; 5]; |i, k| {
        tally(&mut bins, k);
        if let Some(byte) = bytes.get_mut(k + 1) {
            *byte ^= i as u8;
        }
        bump(&mut wide[k], 1 << 62);
        raise(&mut peaks[k], (i * 7919 % 30_000) as i16);
    });
    assert_as_serial!(rows = vec![9_000_000i64; 15]; |i, k| {
        rows[k * 3..][..3].iter_mut().zip(1..).for_each(|(cell, weight)| *cell -= weight * (i % 3) as i64);
    });
}

#[test]
fn spelt_as_an_assignment() {
    assert_as_serial!(a = vec![0u32; 5], b = vec![0.0f64; 5], c = vec![0u8; 5], d = vec![0i32; 5], sum = 0u64; |i, k| {
        a[k] = a[k] + 1;
        b[k] = 0.5 + b[k];
        c[k] = c[k].wrapping_add(i as u8);
        d[k] = std::cmp::max(d[k], (i * 7919 % 10_007) as i32);
        sum = sum + k as u64;
    });
    assert_as_serial!(a = vec![1u32; 5], b = vec![0u16; 5], c = vec![false; 5], hash = 1u32; |i, k| {
        a[k] = u32::wrapping_mul(a[k], 2 * i as u32 + 1);
        b[k] = b[k].saturating_add(5);
        c[k] = c[k] || i == 7;
        hash = hash.wrapping_sub(i as u32 * 999);
    });
}

#[gpu_fn]
fn bucket(k: usize) -> usize {
    4 - k
}

#[gpu_fn]
fn count_twice(bins: &mut [u32], k: usize) {
    bins[k] = bins[k] + 1;
    bins[bucket(k)] = bins[bucket(k)] + 2 - 1;
}

#[test]
fn spelt_as_a_chain_or_with_a_call_in_the_index() {
    assert_as_serial!(a = vec![0i64; 5], b = vec![0u32; 5], c = vec![0u32; 5]; |i, k| {
        a[k] = a[k] + i as i64 - bucket(k) as i64 + 1;
        b[bucket(k)] = b[bucket(k)] + 1;
        count_twice(&mut c, k);
    });
}

#[gpu_fn]
fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter - 1
}

#[gpu_fn]
fn halve(x: &mut i32) -> i32 {
    *x /= 2;
    *x
}

#[gpu_fn]
fn add_half(row: &mut [i32]) {
    row[0] = row[0] + halve(&mut row[0]);
    let mut k = 1;
    row[k] = row[k].max(next(&mut k) as i32);
}

#[test]
fn an_operand_that_changes_the_place_sees_rusts_order() {
    assert_as_serial!(a = vec![10; 60_001], rows = vec![[10, 7, 3]; 60_001]; |i, _k| {
        a[i] = a[i].max(halve(&mut a[i]));
        add_half(&mut rows[i]);
        let mut at = 0;
        rows[i][next(&mut at)] = rows[i][next(&mut at)] + 1;
    });
}

#[test]
fn a_bad_index_panics_before_the_operand() {
    let (mut a, divisors) = (vec![0; 2], [0]);
    let panic = catch_panic(|| gpu_for!(5..6, |i| a[i] = a[i] + 1 / divisors[0]));
    assert_eq!(panic.message, "index out of bounds: the len is 2 but the index is 5");
}

#[test]
fn every_compound_operator() {
    assert_as_serial!(a = vec![1e300; 5], b = vec![1u64; 5], c = vec![u128::MAX; 5]; |i, k| {
        if i < 40 {
            a[k] /= 2.0;
            b[k] <<= 1u8;
            *c.get_mut(k).unwrap() >>= 2;
        }
    });
}

#[derive(Clone, Copy, Debug, Default, PartialEq, GpuType)]
struct Force([f32; 3]);

#[gpu_fn]
impl AddAssign for Force {
    fn add_assign(&mut self, other: Self) {
        for axis in 0..3 {
            self.0[axis] += other.0[axis];
        }
    }
}

/// Its operators replace the whole value.
#[derive(Clone, Copy, Debug, Default, PartialEq, GpuType)]
struct Extent {
    count: u32,
    highest: u16,
    seen: u8,
}

#[gpu_fn]
impl std::ops::Add<u16> for Extent {
    type Output = Self;
    fn add(self, value: u16) -> Self {
        assert!(value != u16::MAX, "no room for {value}");
        Self { count: self.count + 1, highest: self.highest.max(value), ..self }
    }
}

#[gpu_fn]
impl AddAssign<u16> for Extent {
    fn add_assign(&mut self, value: u16) {
        *self = *self + value;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, GpuType)]
struct Cell {
    force: Force,
    extent: Extent,
}

#[gpu_fn]
impl Cell {
    fn deposit(&mut self, value: u16) {
        self.force += Force([1.0, 0.5, -1.0]);
        self.extent += value;
    }
}

#[test]
#[allow(clippy::needless_borrow)]
fn a_users_operator_on_a_struct() {
    assert_as_serial!(forces = vec![Force::default(); 5], extents = vec![Extent::default(); 5], cells = vec![Cell::default(); 5]; |i, k| {
        forces[k] += Force([1.0, 2.0, 0.25]);
        extents[k] = extents[k] + i as u16;
        (&mut cells[k]).deposit(i as u16);
    });
}

#[test]
fn a_whole_struct_and_its_fields_in_one_loop() {
    assert_as_serial!(extents = vec![Extent::default(); 5]; |i, k| {
        extents[k] += i as u16;
        extents[k].count += 2;
        extents[k].seen |= 1 << (i % 8);
    });
}

#[test]
fn a_panic_inside_an_operator_leaves_no_lock_behind() {
    let (keys, mut extents) = (keys(), vec![Extent::default(); 5]);
    let add = |extents: &mut [Extent], bad: usize| {
        gpu_for!(0..keys.len(), |i| extents[keys[i]] += if i == bad { u16::MAX } else { 1 });
    };
    assert_eq!(catch_panic(|| add(&mut extents, 1000)).message, "no room for 65535");
    extents.fill(Extent::default());
    add(&mut extents, usize::MAX);
    assert_eq!(extents.iter().map(|extent| extent.count as usize).sum::<usize>(), keys.len());
}

#[derive(Clone, Copy, GpuType)]
struct Grams(u32);

#[gpu_fn]
impl AddAssign<Grams> for u32 {
    fn add_assign(&mut self, grams: Grams) {
        *self = self.saturating_add(grams.0);
    }
}

#[gpu_fn]
impl MulAssign<Grams> for u32 {
    fn mul_assign(&mut self, grams: Grams) {
        *self = self.wrapping_mul(2 * grams.0 + 1);
    }
}

#[test]
fn a_users_operator_on_a_number_is_not_taken_for_a_sum() {
    for each in [1, 2_000_000] {
        assert_as_serial!(total = 0u32, bins = vec![0u32; 5], mixed = 7u32; |i, k| {
            total += Grams(each);
            bins[k] += Grams(each * 4);
            mixed *= Grams(i as u32);
        });
    }
}

#[test]
fn wrapping_numbers_accumulate() {
    assert_as_serial!(total = Wrapping(0u32), bins = vec![Wrapping(1i8); 5]; |i, k| {
        total += Wrapping(i as u32) * Wrapping(0x9E37_79B9);
        bins[k] -= 3;
    });
}

#[test]
fn overflow_panics_at_its_own_line() {
    let keys = keys();
    let (mut bytes, mut products) = (vec![0u8; 5], vec![1u32; 5]);
    assert_overflows("add", line!() + 2, || {
        gpu_for!(0..keys.len(), |i| for byte in &mut bytes[keys[i]..] {
            *byte += 1;
        })
    });
    bytes.fill(0);
    assert_overflows("add", line!(), || gpu_for!(0..keys.len(), |i| bytes[keys[i]] = bytes[keys[i]] + 1));
    assert_overflows("multiply", line!(), || gpu_for!(0..keys.len(), |i| products[keys[i]] *= 3));
}
