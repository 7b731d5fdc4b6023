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
    /// Whether `to_host` can be called.
    pub(crate) comes_back: bool,
    /// Whether the values are or hold atomics, which a loop can change through a shared borrow.
    pub(crate) has_atomics: bool,
    /// `to_device`, with padding always zeroed.
    pub(crate) encode: unsafe fn(*const u8, *mut u8, usize),
    /// `to_host`, from any initialised bytes.
    #[cfg(feature = "race-check")]
    pub(crate) decode: unsafe fn(*const u8, *mut u8, usize),
}

impl Element {
    /// The unit of an image, which moves as a whole and not element by element.
    pub(crate) const fn of_image(host_size: usize, layout: Layout) -> Self {
        fn unmovable(_: *const u8, _: *mut u8, _: usize) {
            unreachable!("nested arrays move as an image")
        }
        Self {
            host_size,
            layout,
            to_device: unmovable,
            to_host: unmovable,
            comes_back: true,
            has_atomics: false,
            encode: unmovable,
            #[cfg(feature = "race-check")]
            decode: unmovable,
        }
    }
}
