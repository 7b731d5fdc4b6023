//! `gpu!`, and `gpu_for!` over a chain. `tests/random-bodies` combines the adaptors at random.

/// Asserts that a chain has the value that it has without `gpu!`.
macro_rules! same {
    ($($chain:tt)*) => {
        assert_eq!(gpu_for::gpu!($($chain)*), $($chain)*, "{}", stringify!($($chain)*))
    };
}

mod managed;
mod panics;
mod rayon_spellings;
mod sources;
mod traffic;
mod values;

/// Numbers in `-50..=50`, with many ties.
fn numbers(len: usize) -> Vec<i32> {
    (0..len as i32).map(|k| k * k % 101 - 50).collect()
}

/// Asserts how many bytes a GPU moves for `work`.
#[track_caller]
pub fn moved<R>(up: u64, down: u64, work: impl FnOnce() -> R) -> R {
    let (result, used) = gpu_for::profile(work);
    if gpu_for::Device::current().is_gpu() {
        assert_eq!((used.bytes_to_device, used.bytes_to_host, used.cpu_loops), (up, down, 0));
    }
    result
}
