//! Loops whose iterations add up to something, or write where they please.

// Index loops are how the serial references are best compared with the parallel ones.
#![allow(clippy::needless_range_loop)]

mod accumulators;
mod nested;
mod reduce;
mod scan;
mod scatter;
mod shared_elements;
mod shared_updates;
mod threads;

use gpu_for::prelude::*;

/// Lengths on both sides of a warp, a block, a GPU tile and a CPU chunk, and one of many tiles.
fn lengths() -> impl Iterator<Item = usize> {
    let edges = [1, 32, 256, 1024, 2048, 4096, 8192, 16_384];
    edges.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]).chain([70_001])
}

/// Long enough that the CPU always shares it among threads, where that is affordable.
fn long() -> usize {
    if crate::harness::on_simulator() { 40_003 } else { 600_011 }
}

/// Values with no pattern that a wrong order could hide behind.
fn noise(len: usize) -> Vec<u32> {
    let scramble = |k: u64| ((k ^ k << 29).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32;
    (1..=len as u64).map(scramble).collect()
}

/// The map `x -> scale * x + shift`. Composing these is associative and does not commute.
#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Linear {
    scale: u32,
    shift: u32,
}

#[gpu_fn]
impl Linear {
    /// An odd scale loses nothing of what came before.
    fn from_seed(seed: u32) -> Self {
        Self { scale: seed | 1, shift: seed >> 3 }
    }

    fn then(self, next: Self) -> Self {
        let shift = self.shift.wrapping_mul(next.scale).wrapping_add(next.shift);
        Self { scale: self.scale.wrapping_mul(next.scale), shift }
    }
}

/// No true identity, so that using it twice or out of place shows.
const START: Linear = Linear { scale: 3, shift: 5 };

/// Asserts that `work` panics for overflow on this line if overflow is checked, and is harmless if not.
#[track_caller]
fn assert_overflows(operation: &str, line: u32, work: impl FnOnce()) {
    if !cfg!(debug_assertions) {
        return work();
    }
    let panic = crate::harness::catch_panic(work);
    assert_eq!(panic.message, format!("attempt to {operation} with overflow"));
    assert_eq!((panic.file.as_str(), panic.line), (std::panic::Location::caller().file(), line));
}
