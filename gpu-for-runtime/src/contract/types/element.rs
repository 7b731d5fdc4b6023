//! Describes a [`GpuType`] as plain data.

use std::mem::MaybeUninit;
use std::{ptr, slice};

use super::codec::{converting, encode_here};
use super::{GpuType, decode};
use crate::model::{Element, Field, Layout};

impl Field {
    /// A field of type `T` at this offset on the host.
    pub const fn of<T: GpuType>(host_offset: usize) -> Self {
        Self { layout: T::LAYOUT, host_offset }
    }

    /// The same in a derived struct, where a `PhantomData` takes no room.
    pub const fn member<T: GpuType>(host_offset: usize) -> Self {
        let size = if T::IS_PHANTOM { 0 } else { T::LAYOUT.size };
        Self { layout: Layout { size, ..T::LAYOUT }, host_offset }
    }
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
                comes_back: true,
                has_atomics: false,
                encode: if T::LAYOUT.plain && T::LAYOUT.leaf.is_some() { copy::<T> } else { to_device::<T> },
                #[cfg(feature = "race-check")]
                decode: to_host::<T>,
            }
        }
    }
}

/// A type that is no [`GpuType`], and that a loop can read as one.
pub trait Converted: Sync + 'static {
    /// The fields of the prelude's type.
    type Fields: GpuType;
    /// Their values.
    fn fields(&self) -> Self::Fields;
}

impl Element {
    /// Stands for a type that holds arrays, until a launch has its [`Packing`](crate::model::leaves::Packing).
    pub(crate) const fn nested<T>() -> &'static Self {
        const { &Self::of_image(size_of::<T>(), Layout::converted(1, 1)) }
    }

    /// The description of a type that only goes to the device.
    pub(crate) const fn converted<T: Converted>() -> &'static Self {
        const {
            &Self {
                host_size: size_of::<T>(),
                layout: Layout { plain: false, ..T::Fields::LAYOUT },
                to_device: fields_to_device::<T>,
                to_host: |_, _, _| unreachable!("it is only read"),
                comes_back: false,
                has_atomics: false,
                encode: fields_to_device::<T>,
                #[cfg(feature = "race-check")]
                decode: |_, _, _| unreachable!("it is only read"),
            }
        }
    }
}

unsafe fn fields_to_device<T: Converted>(host: *const u8, device: *mut u8, count: usize) {
    let size = T::Fields::LAYOUT.size;
    // SAFETY: both ranges are valid, as `Element::to_device` requires.
    unsafe {
        for (k, value) in slice::from_raw_parts(host.cast::<T>(), count).iter().enumerate() {
            to_device::<T::Fields>(ptr::from_ref(&value.fields()).cast(), device.add(k * size), 1);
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
    let (values, bytes) = unsafe {
        device.write_bytes(0, count * size);
        (slice::from_raw_parts(host.cast::<T>(), count), slice::from_raw_parts_mut(device, count * size))
    };
    converting::<T>(|| {
        bytes.chunks_exact_mut(size).zip(values).for_each(|(place, value)| encode_here(value, place))
    });
}

unsafe fn to_host<T: GpuType>(device: *const u8, host: *mut u8, count: usize) {
    let size = T::LAYOUT.size;
    // SAFETY: both ranges are valid, as `Element::to_host` requires.
    let (bytes, places) = unsafe {
        (
            slice::from_raw_parts(device, count * size),
            slice::from_raw_parts_mut(host.cast::<MaybeUninit<T>>(), count),
        )
    };
    converting::<T>(|| {
        for (place, bytes) in places.iter_mut().zip(bytes.chunks_exact(size)) {
            place.write(decode(bytes));
        }
    });
}

/// The device's form of these values, in which padding is zero.
pub fn device_bytes<T: GpuType>(values: &[T]) -> Vec<u8> {
    let mut bytes = vec![0; values.len() * T::LAYOUT.size];
    // SAFETY: the values are valid, and the bytes have room for them.
    unsafe { (Element::of::<T>().encode)(values.as_ptr().cast(), bytes.as_mut_ptr(), values.len()) };
    bytes
}
