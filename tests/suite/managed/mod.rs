//! `#[gpu_managed]`. The seeded comparison with unmanaged code is in `tests/differential`.

mod closures;
mod driver;
mod exits;
mod fusion;
mod idioms;
mod items;
mod language;
mod names;
mod parts;
mod programs;
mod traffic;
mod types;

use gpu_for::Device;

/// The length of the arrays in these tests, and the size in bytes of that many `u32`s.
const N: usize = 1000;
const ARRAY: u64 = 4 * N as u64;
const ELEMENT: u64 = 4;

/// Runs `work`, which on a GPU must move exactly this many bytes up and down.
#[track_caller]
fn moving<R>(up: u64, down: u64, work: impl FnOnce() -> R) -> R {
    let (result, used) = gpu_for::profile(work);
    let expected = if Device::current().is_gpu() { (up, down) } else { (0, 0) };
    assert_eq!((used.bytes_to_device, used.bytes_to_host), expected, "bytes (up, down)");
    result
}

/// `start`, `start + 1` and so on.
fn ramp(start: u32) -> Vec<u32> {
    (start..).take(N).collect()
}

fn sum(a: &[u32]) -> u32 {
    a.iter().sum()
}
