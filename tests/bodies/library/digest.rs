//! Boils any value down to one number, in a loop or on the host, so that one array holds every result.

use std::cmp::Ordering;

// Unlike `GpuType`, this bound admits references.
use gpu_for::__private::types::DeviceType;
use gpu_for::prelude::*;

#[gpu_fn]
pub trait Digest {
    /// A primitive gives its own bits, which keeps a failure readable. All NaNs give the same.
    fn digest(&self) -> u128;
}

#[gpu_fn]
pub fn mix(a: u128, b: u128) -> u128 {
    (a.wrapping_mul(0x1_0000_0000_0000_03E9) ^ a >> 97).wrapping_add(b).wrapping_add(1)
}

macro_rules! by_cast {
    ($($type:ty),*) => {$(
        #[gpu_fn]
        impl Digest for $type {
            fn digest(&self) -> u128 {
                *self as u128
            }
        }
    )*};
}

by_cast!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, bool, char, Ordering);

#[gpu_fn]
impl Digest for f32 {
    fn digest(&self) -> u128 {
        if self.is_nan() { u128::MAX } else { self.to_bits() as u128 }
    }
}

#[gpu_fn]
impl Digest for f64 {
    fn digest(&self) -> u128 {
        if self.is_nan() { u128::MAX } else { self.to_bits() as u128 }
    }
}

#[gpu_fn]
impl<T: Digest + DeviceType + ?Sized> Digest for &T {
    fn digest(&self) -> u128 {
        T::digest(*self)
    }
}

#[gpu_fn]
impl<T: Digest + DeviceType> Digest for Option<T> {
    fn digest(&self) -> u128 {
        match self {
            Some(value) => mix(1, value.digest()),
            None => 0,
        }
    }
}

#[gpu_fn]
impl<T: Digest + DeviceType, E: Digest + DeviceType> Digest for Result<T, E> {
    fn digest(&self) -> u128 {
        match self {
            Ok(value) => mix(1, value.digest()),
            Err(error) => mix(2, error.digest()),
        }
    }
}

#[gpu_fn]
impl<A: Digest + DeviceType, B: Digest + DeviceType> Digest for (A, B) {
    fn digest(&self) -> u128 {
        mix(self.0.digest(), self.1.digest())
    }
}

#[gpu_fn]
impl<A: Digest + DeviceType, B: Digest + DeviceType, C: Digest + DeviceType> Digest for (A, B, C) {
    fn digest(&self) -> u128 {
        mix(mix(self.0.digest(), self.1.digest()), self.2.digest())
    }
}

#[gpu_fn]
impl<T: Digest + DeviceType> Digest for [T] {
    fn digest(&self) -> u128 {
        let mut all = 1;
        for item in self {
            all = mix(all, item.digest());
        }
        all
    }
}

#[gpu_fn]
impl<T: Digest + DeviceType, const N: usize> Digest for [T; N] {
    fn digest(&self) -> u128 {
        self[..].digest()
    }
}
