//! Data movement, settings and failures. `docs/failures.md` names these tests.

mod cache;
#[cfg(feature = "cudarc")]
mod cudarc;
mod events;
mod fastest;
mod faults;
mod gpu_vec;
mod graphs;
mod installs;
mod limits;
mod loops;
mod machines;
mod settings;
mod sizes;
mod soak;
mod streaming;
mod threads;
mod transfers;

use gpu_for::prelude::*;

/// Runs `work`, and on a GPU checks the bytes that it uploads and downloads. The CPU moves none.
#[track_caller]
fn moves<R>(up: usize, down: usize, work: impl FnOnce() -> R) -> R {
    let (result, used) = gpu_for::profile(work);
    let expected = if Device::current().is_gpu() { (up as u64, down as u64) } else { (0, 0) };
    assert_eq!((used.bytes_to_device, used.bytes_to_host), expected, "bytes up and down");
    result
}

/// `0, 1, 2...`
fn counting(len: usize) -> Vec<u32> {
    (0..len as u32).collect()
}

/// Checks every element, without printing them all.
#[track_caller]
fn assert_each<T: PartialEq + std::fmt::Debug>(values: &[T], expected: impl Fn(usize) -> T) {
    for (index, value) in values.iter().enumerate() {
        assert_eq!(*value, expected(index), "at index {index} of {}", values.len());
    }
}

/// A whole small program, which says where its loop ran and how many kernels it compiled.
fn small_program() {
    let mut values = counting(100);
    let ((), used) = gpu_for::profile(|| loops::bump(&mut values));
    assert_each(&values, |i| i as u32 + 1);
    println!("{} compiled {}", if used.gpu_loops == 1 { "gpu" } else { "cpu" }, used.compilations);
}
