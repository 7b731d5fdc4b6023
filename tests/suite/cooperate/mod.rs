//! Loops whose threads work together: loops inside loops, atomics and sorts.

mod atomics;
mod choices;
mod phases;
mod resident_atomics;
mod sorts;

/// Numbers that look random, and are the same in every run.
fn noise(len: usize) -> Vec<u32> {
    let mut generator = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| generator.u32(..)).collect()
}
