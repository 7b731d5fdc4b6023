//! A [`GpuType`] with its type erased, so that transfers and launches are compiled once.

use std::{ptr, slice};

use super::{GpuType, Layout, decode, encode};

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

impl Element {
    /// The description of `T`.
    #[inline]
    pub const fn of<T: GpuType>() -> &'static Self {
        const {
            &Self {
                host_size: size_of::<T>(),
                layout: T::LAYOUT,
                to_device: if T::LAYOUT.plain { copy::<T> } else { to_device::<T> },
                to_host: if T::LAYOUT.plain { copy::<T> } else { to_host::<T> },
                #[cfg(feature = "race-check")]
                encode: if T::LAYOUT.plain && T::LAYOUT.leaf.is_some() { copy::<T> } else { to_device::<T> },
                #[cfg(feature = "race-check")]
                decode: to_host::<T>,
            }
        }
    }
}

/// Unlike a conversion, this never has a value on the stack, which a large one would overflow.
unsafe fn copy<T: GpuType>(from: *const u8, to: *mut u8, count: usize) {
    // SAFETY: both ranges are valid, as `Element` requires.
    unsafe { ptr::copy_nonoverlapping(from, to, count * T::LAYOUT.size) }
}

unsafe fn to_device<T: GpuType>(host: *const u8, device: *mut u8, count: usize) {
    let size = T::LAYOUT.size;
    // SAFETY: both ranges are valid, as `Element::to_device` requires; zeroing makes the second a slice.
    unsafe {
        device.write_bytes(0, count * size);
        let places = slice::from_raw_parts_mut(device, count * size).chunks_exact_mut(size);
        places
            .zip(slice::from_raw_parts(host.cast::<T>(), count))
            .for_each(|(place, value)| encode(value, place));
    }
}

unsafe fn to_host<T: GpuType>(device: *const u8, host: *mut u8, count: usize) {
    let size = T::LAYOUT.size;
    // SAFETY: both ranges are valid, as `Element::to_host` requires.
    unsafe {
        for (k, bytes) in slice::from_raw_parts(device, count * size).chunks_exact(size).enumerate() {
            host.cast::<T>().add(k).write(decode(bytes));
        }
    }
}
