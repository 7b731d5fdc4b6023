//! A type of values with the type erased, so that transfers and launches are compiled once.

use super::Layout;

/// How to move values of one type between the host's form and the device's.
#[derive(Debug)]
pub struct Element {
    /// The size of one value on the host, which is what a profile counts.
    pub host_size: usize,
    /// The device's form.
    pub layout: Layout,
    /// `to_device(host, device, count)` writes `count` values in the device's form, in host memory.
    ///
    /// `host` must point to that many values, and `device` to room for them, at any alignment.
    /// Padding may be left uninitialised in a plain type; a converted one has it zeroed.
    pub to_device: unsafe fn(*const u8, *mut u8, usize),
    /// `to_host(device, host, count)` is the reverse. The bytes of a converted type must be
    /// initialised; those of a plain type must be values that a kernel or `to_device` wrote.
    pub to_host: unsafe fn(*const u8, *mut u8, usize),
    /// `to_device`, with padding always zeroed.
    #[cfg(feature = "race-check")]
    pub(crate) encode: unsafe fn(*const u8, *mut u8, usize),
    /// `to_host`, from any initialised bytes.
    #[cfg(feature = "race-check")]
    pub(crate) decode: unsafe fn(*const u8, *mut u8, usize),
}
