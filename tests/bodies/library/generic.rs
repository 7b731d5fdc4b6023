//! Std's methods in generic code, and beside a user's methods of the same names.

use std::iter::Sum;
use std::ops::Mul;

use gpu_for::prelude::*;

#[gpu_fn]
fn weigh<T: GpuType + Default + Sum + From<u8> + Into<f64> + Mul<Output = T>>(items: &[T]) -> f64 {
    let total = items.iter().map(|x| x.clone() * T::from(3)).chain([T::default()]).sum::<T>();
    total.into()
}

#[gpu_fn]
fn spread<T: GpuType + Ord>(items: &[T], floor: T) -> Option<(T, T)> {
    Some((floor.max(*items.iter().min()?), *items.iter().max()?))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, GpuType)]
struct Pair(i32, i32);

#[gpu_fn]
impl Pair {
    fn abs(self) -> Self {
        self.map(i32::abs)
    }
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.min(other.1))
    }
    fn len(&self) -> i32 {
        self.0 + self.1
    }
    fn map(self, f: impl Fn(i32) -> i32) -> Self {
        Self(f(self.0), f(self.1))
    }
}

#[gpu_fn]
trait Real: GpuType {
    fn sqrt(self) -> Self;
}

#[gpu_fn]
impl Real for f32 {
    fn sqrt(self) -> Self {
        f32::sqrt(self.abs())
    }
}

macro_rules! delegate {
    ($type:ty) => {
        #[gpu_fn]
        impl Real for $type {
            fn sqrt(self) -> Self {
                self.sqrt() + Self::sqrt(4.0) + <$type>::sqrt(9.0)
            }
        }
    };
}

delegate!(f64);

#[gpu_fn]
fn root<T: Real>(x: T) -> T {
    x.sqrt()
}

#[test]
#[rustfmt::skip]
fn callees_are_those_that_rust_picks() {
    agree!(vec![(1, -5), (-7, 2)], |(a, b)| [
        weigh::<i32>(&[a, b]), weigh(&[a as f32, 0.5]), spread(&[a, b], -6), spread(&[(a, b), (b, a)], (0, 0)),
        Pair(a, b).abs().len(), Pair(a, b).min(Pair(b, a)).len(), Ord::min(Pair(a, b), Pair(b, a)).len(), Pair(a, b).max(Pair(b, a)).0,
        root(b as f32), root(b as f64), f32::sqrt(b as f32), Real::sqrt(b as f32),
        { let x = 2; x.max(a) }, (1..4).map(|k| k * 2).sum::<u8>(), (0..3).fold(0.5, |x, k| x + k as f32),
    ]);
}
