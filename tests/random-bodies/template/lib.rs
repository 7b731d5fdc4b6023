//! What the random programs share: the types that their bodies use, their inputs, and the comparison.

pub mod arms;
mod cases;
pub mod chains;
#[path = "../../bodies/library/digest.rs"]
mod digest;
mod helpers;
pub mod nests;
mod panics;
pub mod shadows;

pub use digest::{Digest, mix};
use gpu_for::prelude::*;
pub use helpers::*;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, GpuType)]
pub struct Point {
    pub tag: u8,
    pub x: i32,
    pub y: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, GpuType)]
pub enum Shape {
    Empty,
    Line(i16),
    Box { solid: bool, side: u64 },
}

pub const ORIGIN: Point = Point { tag: 200, x: -7, y: 0.25 };
pub static TABLE: [i16; 5] = [3, -1, i16::MIN, 200, 0];

#[gpu_fn]
impl Digest for Point {
    fn digest(&self) -> u128 {
        (self.tag, self.x, self.y).digest()
    }
}

#[gpu_fn]
impl Digest for Shape {
    fn digest(&self) -> u128 {
        match *self {
            Self::Empty => 0,
            Self::Line(length) => mix(1, length.digest()),
            Self::Box { solid, side } => (solid, side).digest(),
        }
    }
}

#[gpu_fn]
pub fn either<T: GpuType>(first: bool, a: T, b: T) -> T {
    if first { a } else { b }
}

/// Compares every body at every input, prints each difference, and fails if there is one.
pub fn compare(kernels: &[arms::Bodies], nests: &[nests::Nest], chains: &[chains::Chain]) {
    panics::record_quietly();
    let mut tally = Tally::default();
    kernels.iter().for_each(|kernel| kernel.compare(&mut tally));
    nests.iter().for_each(|nest| nest.compare(&mut tally));
    chains.iter().for_each(|chain| chain.compare(&mut tally));
    let Tally { bodies, values, panics, differences } = tally;
    let checks = if cfg!(debug_assertions) { "with" } else { "without" };
    println!("{bodies} bodies, {values} results, {panics} panics, {differences} differences, {checks} overflow checks, on {}", Device::current());
    std::process::exit((differences > 0).into());
}

#[derive(Default)]
struct Tally {
    bodies: usize,
    values: usize,
    panics: usize,
    differences: usize,
}

struct Random(u128);

impl Random {
    fn new(seed: u64) -> Self {
        Self(seed.into())
    }

    fn word(&mut self) -> i128 {
        self.0 = self.0.wrapping_mul(0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645).wrapping_add(1);
        (self.0 ^ self.0 >> 64) as i128
    }

    fn below(&mut self, limit: usize) -> usize {
        self.word() as usize % limit
    }
}
