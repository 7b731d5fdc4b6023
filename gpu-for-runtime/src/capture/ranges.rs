//! Ranges as captures and as elements. They are not `Copy`, so they are no `GpuType`s, and a loop can only read them.

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::slice;

use crate::args::{Arg, Args, Array, Home};
use crate::capture::Capture;
use crate::link::Linker;
use crate::link::captures::Linked;
use crate::link::types::{DeviceType, GpuType, encode};
use crate::model::Element;

/// A range with two bounds.
pub trait Bounded: DeviceType + Sync + 'static {
    /// The fields of the prelude's type.
    type Fields: GpuType;
    /// Their values.
    fn fields(&self) -> Self::Fields;
}

impl<T: GpuType> Bounded for Range<T> {
    type Fields = (T, T);
    fn fields(&self) -> (T, T) {
        (self.start, self.end)
    }
}

impl<T: GpuType + PartialOrd> Bounded for RangeInclusive<T> {
    type Fields = (T, T, bool);
    fn fields(&self) -> (T, T, bool) {
        let is_exhausted = self.is_empty() && self.start() <= self.end();
        (*self.start(), *self.end(), is_exhausted)
    }
}

/// The `How` of a range.
#[derive(Debug)]
pub struct ByBounds;

#[diagnostic::do_not_recommend]
impl<R: Bounded> Capture<ByBounds> for R {
    type View<'a> = &'a R;
    type Target<'a> = R;

    fn target(&self) -> &R {
        self
    }
    fn view(&self) -> &R {
        self
    }
    fn push<'a>(&'a self, args: &mut Args<'a>) {
        args.push_value(&self.fields());
    }
    fn link(&self, linker: &mut Linker) -> Linked {
        Linked::plain::<R>(linker)
    }
}

/// The `How` of an array of ranges.
#[derive(Debug)]
pub struct ByRanges;

macro_rules! arrays {
    ($([$($generics:tt)*] $array:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<R: Bounded, $($generics)*> Capture<ByRanges> for $array {
            type View<'a> = &'a [R];
            type Target<'a> = [R];

            fn target(&self) -> &[R] {
                self
            }
            fn view(&self) -> &[R] {
                self
            }
            fn push<'a>(&'a self, args: &mut Args<'a>) {
                let home = Home::Host(self.as_ptr().cast_mut().cast(), PhantomData);
                args.push(Arg::Array(Array { element: const { &element::<R>() }, len: self.len(), home }));
            }
            fn link(&self, linker: &mut Linker) -> Linked {
                Linked::plain::<R>(linker)
            }
        }
    )*};
}
arrays!([] [R], [] Vec<R>, [const N: usize] [R; N]);

const fn element<R: Bounded>() -> Element {
    let mut layout = R::Fields::LAYOUT;
    layout.plain = false;
    Element {
        host_size: size_of::<R>(),
        layout,
        to_device: to_device::<R>,
        to_host: |_, _, _| unreachable!("ranges are only read"),
        #[cfg(feature = "race-check")]
        encode: to_device::<R>,
        #[cfg(feature = "race-check")]
        decode: |_, _, _| unreachable!("ranges are only read"),
    }
}

unsafe fn to_device<R: Bounded>(host: *const u8, device: *mut u8, count: usize) {
    let size = R::Fields::LAYOUT.size;
    // SAFETY: both are valid, as `Element::to_device` requires; zeroing makes the second a slice.
    let (ranges, bytes) = unsafe {
        device.write_bytes(0, count * size);
        (slice::from_raw_parts(host.cast::<R>(), count), slice::from_raw_parts_mut(device, count * size))
    };
    bytes.chunks_exact_mut(size).zip(ranges).for_each(|(place, range)| encode(&range.fields(), place));
}
