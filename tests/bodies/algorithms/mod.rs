//! Whole algorithms, written as a user would write them.

// Index loops are how the serial references are best compared with the parallel ones.
#![allow(clippy::needless_range_loop)]

mod atax;
mod babelstream;
mod bfs;
mod bitonic_sort;
mod cg;
mod compaction;
mod floyd_warshall;
mod kmeans;
mod lu;
mod nbody;
mod philox;
mod sha256;

/// The full size of a problem, or a smaller one where a debug build or the simulator would crawl.
fn size<T>(full: T, reduced: T) -> T {
    if cfg!(debug_assertions) || crate::harness::on_simulator() { reduced } else { full }
}
