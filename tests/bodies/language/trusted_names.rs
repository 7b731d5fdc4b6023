//! A method that only shares its name with one of std's proves nothing about a loop.

use gpu_for::prelude::*;

use crate::harness::catch_panic;

#[gpu_fn]
trait Vector {
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
}

#[gpu_fn]
impl<const N: usize> Vector for [u32; N] {
    fn len(&self) -> usize {
        self[0] as usize + self[N - 1] as usize
    }
    fn is_empty(&self) -> bool {
        self[0] == 0
    }
}

#[gpu_fn]
trait Wild {
    fn saturating_sub(&self, other: usize) -> usize;
}

#[gpu_fn]
impl Wild for usize {
    fn saturating_sub(&self, other: usize) -> usize {
        *self + other * (1 << 40)
    }
}

#[test]
fn a_users_len_reads_the_array() {
    let (table, small, large) = (Vec::from_iter(0..16_000u32), [3u32, 0, 4], [20u32; 100]);
    agree!(5000, |i| table[2 * i + small.len()] + table[large.len()]);
    change_alike!(1, bits = [0u32; 2]; |_i| if bits.is_empty() { bits[1] = 7 + bits.len() as u32 });
}

#[test]
fn a_users_method_drops_no_bounds_check() {
    let (table, far, mut out) = (vec![1u8; 16_000], [4_000_000_000u32, 0, 0], vec![0; 5000]);
    let panic = catch_panic(|| gpu_for!(0..5000, |i| out[i] = table[2 * i + far.len()]));
    assert!(panic.message.starts_with("index out of bounds"), "{panic:?}");
    let k = &0usize;
    let panic = catch_panic(|| gpu_for!(0..5000, |i| out[i] = table[k.saturating_sub(1)]));
    assert!(panic.message.starts_with("index out of bounds"), "{panic:?}");
}

#[test]
fn equal_macros_are_not_one_constant() {
    let (table, mut out) = (vec![1u8; line!() as usize + 3], vec![0; 5000]);
    let panic = catch_panic(|| {
        gpu_for!(0..5000, |i| out[i] = table[line!() as usize]
            // One line further is out of bounds.
            + table[line!() as usize])
    });
    assert!(panic.message.starts_with("index out of bounds"), "{panic:?}");
}

#[gpu_fn]
trait Fill {
    fn fill(&self, value: u32) -> u32;
}

#[gpu_fn]
impl Fill for [u32] {
    fn fill(&self, value: u32) -> u32 {
        self[0] + value
    }
}

mod cmp {
    #[gpu_for::gpu_fn]
    pub fn max(a: u32, b: u32) -> u32 {
        a ^ b
    }
}

#[test]
fn a_users_fill_overwrites_nothing_and_a_users_max_is_called() {
    change_alike!(3000, rows = vec![9u32; 6000]; |i| { rows[2 * i..2 * i + 2].fill(1); });
    change_alike!(3000, bins = vec![9u32; 3], all = 1u32; |i| {
        bins[i % 3] = cmp::max(bins[i % 3], i as u32 * 77);
        all = cmp::max(all, i as u32 * 99);
    });
    let want = (0..5000u32).fold(0, |a, i| cmp::max(a, i * i));
    assert_eq!(gpu_reduce!(0..5000u32, 0, |i| i * i, |a, b| cmp::max(a, b)), want);
    let mut nested = [0; 2];
    gpu_for!(0..2, |k| nested[k] = gpu_reduce!(0..5000u32, 0, |i| i * i, |a, b| cmp::max(a, b)));
    assert_eq!(nested, [want; 2]);
}

#[gpu_fn]
fn flip(pair: &mut [i8; 2]) {
    *pair = [pair[1], pair[0]];
}

#[test]
fn a_written_array_keeps_its_length_in_its_type() {
    change_alike!(1, pair = [1i8, 2], boxed = Box::new([3i8, 4]); |_i| {
        flip(&mut pair);
        flip(&mut *boxed);
        pair[0] += pair.len() as i8;
    });
}

#[test]
fn a_nearby_read_is_refused_only_once_the_loop_reaches_it() {
    for half in [8, 3] {
        change_alike!(half, a = Vec::from_iter(0..16); |i| a[i] = a[i] + a[i + 8]);
    }
    let n = 5000;
    crate::harness::assert_refused(
        "`a` that one 2 away writes",
        || change_alike!(n, a = vec![1u32; n + 2]; |i| a[i + 2] = a[i] + 1),
    );
}

#[gpu_fn]
trait Shape {
    fn area(&self) -> f32;
    fn grow(&mut self, by: f32, limit: &f32);
    fn is_large(&self) -> bool {
        self.area() > 5.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, GpuType)]
struct Tile(u8, u8);

#[gpu_fn]
impl Shape for Tile {
    fn area(&self) -> f32 {
        f32::from(self.0) * f32::from(self.1)
    }
    fn grow(&mut self, by: f32, limit: &f32) {
        self.0 = by.min(*limit) as u8;
    }
}

impl Tile {
    fn max(self, other: Self) -> Self {
        Tile(self.0.max(other.0), self.1.max(other.1))
    }
    fn min(self, other: Self) -> Self {
        Ord::min(self, other)
    }
    fn grow(&mut self, by: f32, _: &f32) {
        self.1 = by as u8;
    }
    fn is_large(&self) -> bool {
        self.0 > 0
    }
}

#[gpu_fn]
fn is_large<S: Shape>(shape: &S) -> bool {
    shape.is_large()
}

#[test]
fn an_unmarked_method_that_hides_a_traits_is_named() {
    let tiles = [Tile(1, 9), Tile(2, 2)];
    let named = |method: &str, run: &dyn Fn()| {
        let message = catch_panic(run).message;
        assert!(message.contains(&format!("Tile::{method}` needs #[gpu_fn]")), "{message}");
    };
    named("max", &|| agree!(2, |i| tiles[i].max(tiles[0])));
    named("is_large", &|| agree!(2, |i| tiles[i].is_large()));
    named("grow", &|| change_alike!(2, tiles = tiles; |i| (&mut tiles[i]).grow(1.0, &2.0)));
    // These reach the trait's method in Rust too, or one that does the same.
    agree!(2, |i| (
        Ord::max(tiles[i], tiles[0]),
        Shape::is_large(&tiles[i]),
        is_large(&tiles[i]),
        tiles[i].min(tiles[0]),
        tiles[i].area()
    ));
}
