//! Loop bodies and functions as values, and device code from another crate.

mod crates;
mod functions;
mod kernels;
mod pointers;

use gpu_for::{Device, Profile};

/// Checks the bytes that went up and came down. The CPU moves none.
#[track_caller]
fn assert_moved(used: Profile, up: u64, down: u64) {
    let expected = if Device::current().is_gpu() { (up, down) } else { (0, 0) };
    assert_eq!((used.bytes_to_device, used.bytes_to_host), expected);
}
