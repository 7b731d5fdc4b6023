//! The functions and types that random loops over arrays use.

use std::ops::{AddAssign, BitXorAssign};

use gpu_for::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
pub struct Mass {
    pub count: u32,
    pub weight: f32,
}

#[gpu_fn]
impl AddAssign for Mass {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.weight += other.weight;
    }
}

#[gpu_fn]
impl Mass {
    pub fn absorb(&mut self, other: Self) {
        *self += other;
    }

    /// Unlike a slice's, it keeps some of the old value.
    pub fn fill(&mut self, count: u32) {
        self.count ^= count;
    }
}

#[gpu_fn]
pub fn stir(all: u32, more: u32) -> u32 {
    (all.rotate_left(5) ^ more).wrapping_mul(0x9E37_79B1)
}

#[gpu_fn]
pub fn element_at<T: GpuType>(array: &[T], at: usize) -> T {
    array[at]
}

#[gpu_fn]
pub fn put<T: GpuType>(place: &mut T, value: T) {
    *place = value;
}

#[gpu_fn]
pub fn put_if_odd<T: GpuType>(place: &mut T, test: u32, value: T) {
    if test % 2 == 1 {
        *place = value;
    }
}

#[gpu_fn]
pub fn put_at<T: GpuType>(array: &mut [T], at: usize, value: T) {
    array[at] = value;
}

#[gpu_fn]
pub fn shift_in<T: GpuType>(array: &mut [T], mut value: T) {
    for item in array {
        value = std::mem::replace(item, value);
    }
}

#[gpu_fn]
pub fn add_to<T: GpuType + AddAssign>(place: &mut T, value: T) {
    *place += value;
}

#[gpu_fn]
pub fn add_at<T: GpuType + AddAssign>(array: &mut [T], at: usize, value: T) {
    array[at] += value;
}

#[gpu_fn]
pub fn flip<T: GpuType + BitXorAssign>(place: &mut T, bits: T) {
    *place ^= bits;
}

/// What a nested `gpu_reduce!` means.
#[macro_export]
macro_rules! serial_reduce {
    ($range:expr, $identity:expr, $value:expr, $combine:expr) => {
        $range.map($value).fold($identity, $combine)
    };
}
