//! Each way in which a kernel deals iterations to threads, at the sizes and offsets where it changes.

mod accumulation;
mod choices;
mod cost;
mod cpu;
mod helper_spellings;
mod helpers;
mod ordered;
mod reports;
mod runs;
mod shapes;

/// Lengths on both sides of a vector, a warp, a block and a tile.
const LENGTHS: [usize; 16] = [0, 1, 3, 4, 5, 31, 33, 127, 129, 511, 1023, 1025, 4097, 8191, 8193, 40_001];

/// A hash of a position.
fn mix(i: usize) -> u32 {
    let h = (i as u32 + 1).wrapping_mul(2_654_435_761);
    (h ^ (h >> 15)).wrapping_mul(2_246_822_519) >> 4
}

fn mixed(len: usize) -> Vec<u32> {
    (0..len).map(mix).collect()
}

/// Whether a kernel's threads can all be in use: the simulator would take minutes.
fn on_real_gpu() -> bool {
    gpu_for::Device::current().is_gpu() && !crate::harness::on_simulator()
}
