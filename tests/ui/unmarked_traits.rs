use gpu_for::prelude::*;
use std::fmt;

#[derive(Clone, Copy, GpuType)]
struct Counter(u32);

#[gpu_fn]
impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)
    }
}

#[gpu_fn]
impl Iterator for Counter {
    type Item = u32;
    fn next(&mut self) -> Option<u32> {
        None
    }
}

fn main() {}
