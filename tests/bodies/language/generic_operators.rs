//! Code that has only std's bounds reaches marked impls that have type parameters.

use std::cmp::Ordering;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Index, Mul, Neg};

use gpu_for::prelude::*;

use crate::harness::{assert_refused, catch_panic};

#[derive(Clone, Copy, Debug, GpuType)]
struct Pair<T>(T, T);

#[gpu_fn]
impl<T: Add<Output = T>> Add for Pair<T> {
    type Output = Self;
    fn add(self, other: Self) -> Self::Output {
        Pair(self.0 + other.0, self.1 + other.1)
    }
}

#[gpu_fn]
impl<T> Mul<T> for Pair<T>
where
    T: GpuType + Mul<Output = T>,
{
    type Output = Self;
    fn mul(self, by: T) -> Self {
        Pair(self.0 * by, self.1 * by)
    }
}

const DIVIDING_LINE: u32 = line!() + 5;
#[gpu_fn]
impl<T: Div<Output = T> + Into<i32> + From<u8>> Div for Pair<T> {
    type Output = i32;
    fn div(self, other: Self) -> i32 {
        self.0.into() / other.0.into()
    }
}

#[gpu_fn]
impl<T: Add<Output = T> + From<u8>> Sum for Pair<T> {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        items.fold(Pair(T::from(0), T::from(0)), |sum, item| sum + item)
    }
}

#[gpu_fn]
impl<T: Copy> From<T> for Pair<T> {
    fn from(both: T) -> Self {
        Pair(both, both)
    }
}

/// Only the second value counts.
#[gpu_fn]
impl<T: PartialEq> PartialEq for Pair<T> {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1
    }
}

#[gpu_fn]
impl<T: PartialOrd> PartialOrd for Pair<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.1.partial_cmp(&other.1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Lanes<const N: usize>([i16; N]);

#[gpu_fn]
impl<const N: usize> Neg for Lanes<N> {
    type Output = Self;
    fn neg(self) -> Self {
        Lanes(self.0.map(|x| -x))
    }
}

#[gpu_fn]
impl<const N: usize> AddAssign<&Self> for Lanes<N> {
    fn add_assign(&mut self, other: &Self) {
        (0..N).for_each(|k| self.0[k] += other.0[k]);
    }
}

#[gpu_fn]
impl<const N: usize> Index<usize> for Lanes<N> {
    type Output = i16;
    fn index(&self, k: usize) -> &i16 {
        &self.0[N - 1 - k]
    }
}

#[gpu_fn]
fn twice<T: Add<Output = T> + Copy>(x: T) -> T {
    x + x
}

#[gpu_fn]
fn scaled<V: Mul<S, Output = V>, S>(vector: V, by: S) -> V {
    vector * by
}

#[gpu_fn]
fn ranks<T: PartialOrd>(a: T, b: T) -> (bool, bool) {
    (a == b, a < b)
}

#[gpu_fn]
fn first_of_less<T: Copy + Neg<Output = T> + for<'a> AddAssign<&'a T> + Index<usize, Output = i16>>(
    mut a: T,
    b: T,
) -> i16 {
    a += &-b;
    a[0]
}

fn double<T: GpuType + Add<Output = T>>(items: &mut [T]) {
    gpu_for!(0..items.len(), |i| items[i] = items[i] + items[i]);
}

#[test]
fn a_generic_impl_is_found_through_a_bound() {
    let mut pairs = [Pair(1.5f32, 2.0)];
    double(&mut pairs);
    assert_eq!((pairs[0].0, pairs[0].1), (3.0, 4.0));

    let (bytes, lanes) =
        ([Pair(9u8, 2), Pair(1, 2), Pair(0, 3)], [Lanes([1, 2, 3]), Lanes([5, 7, 11]), Lanes([0; 3])]);
    agree!(3, |i| (
        twice(bytes[i]),
        scaled(Pair(1.0, 0.5), i as f64),
        ranks(bytes[i], bytes[1]),
        first_of_less(lanes[i], lanes[1])
    ));
    agree!(3, |i| (
        bytes.iter().copied().sum::<Pair<u8>>(),
        Pair::<usize>::from(i),
        bytes[1..].contains(&bytes[i])
    ));
}

#[test]
fn a_parameter_that_is_no_number_needs_its_bound() {
    let nested = [Pair(Pair(1, 2), Pair(3, 4))];
    assert_refused("needs the bound `GpuType`", || agree!(1, |i| twice(nested[i])));
    agree!(1, |i| scaled(Pair(Wide(2), Wide(3)), Wide(i as u8 + 5)));
}

#[derive(Clone, Copy, Debug, GpuType)]
struct Wide(u8);

#[gpu_fn]
impl Mul for Wide {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Wide(self.0 * other.0)
    }
}

#[test]
fn a_generic_operator_panics_at_its_own_line() {
    let (pairs, mut out) = ([Pair(0u8, 0)], [0]);
    assert_eq!(catch_panic(|| pairs[0] / pairs[0]).line, DIVIDING_LINE);
    assert_eq!(catch_panic(|| gpu_for!(0..1, |i| out[i] = pairs[i] / pairs[0])).line, DIVIDING_LINE);
}
