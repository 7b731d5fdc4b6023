//! Items with the names of std's, which do something else.

use gpu_for::prelude::*;

pub mod cmp {
    #[gpu_for::gpu_fn]
    pub fn max(a: usize, b: usize) -> usize {
        a + b
    }
}

#[gpu_fn]
pub fn min(a: usize, b: usize) -> usize {
    a + b % 3
}

#[gpu_fn]
pub fn swap<T: GpuType>(a: &mut T, b: &mut T) {
    *a = *b;
}

#[derive(Clone, Copy, Debug, GpuType)]
pub struct Margin {
    pub width: usize,
    pub weights: [f32; 3],
}

#[gpu_fn]
impl Margin {
    pub fn len(&self) -> usize {
        self.width + 4
    }
    pub fn min(self, other: usize) -> usize {
        other + self.width
    }
    pub fn max(self, other: usize) -> usize {
        other / 2
    }
    pub fn saturating_sub(self, other: usize) -> usize {
        other + 1
    }
}

#[gpu_fn]
pub trait Table {
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
}

#[gpu_fn]
impl Table for [u32; 5] {
    fn len(&self) -> usize {
        self[0] as usize
    }
    fn is_empty(&self) -> bool {
        self[1] % 2 == 0
    }
}

#[gpu_fn]
pub trait Vector: Sized {
    fn len(self) -> f32;
    fn min(self, other: usize) -> usize;
    fn max(self, other: usize) -> usize;
}

#[gpu_fn]
impl Vector for [f32; 3] {
    fn len(self) -> f32 {
        self[0] + self[1] + self[2]
    }
    fn min(self, other: usize) -> usize {
        other + self[0] as usize
    }
    fn max(self, other: usize) -> usize {
        other * self[1] as usize
    }
}

#[gpu_fn]
pub trait Distance: Sized {
    fn saturating_sub(self, other: usize) -> usize;
}

#[gpu_fn]
impl Distance for &usize {
    fn saturating_sub(self, other: usize) -> usize {
        other.abs_diff(*self)
    }
}

#[gpu_fn]
pub trait Gaps<T> {
    fn fill(&mut self, value: T);
}

#[gpu_fn]
impl Gaps<u32> for [u32; 4] {
    fn fill(&mut self, value: u32) {
        self[2] = value;
    }
}

#[gpu_fn]
impl Gaps<u8> for [u8; 3] {
    fn fill(&mut self, value: u8) {
        self[0] ^= value;
    }
}
