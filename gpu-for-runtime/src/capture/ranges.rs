//! Ranges as captures and as elements. They are not `Copy`, so they are no `GpuType`s, and a loop can only read them.

use std::ops::{Range, RangeInclusive};

use crate::args::{Arg, Args};
use crate::capture::Capture;
use crate::link::Linker;
use crate::link::captures::Linked;
use crate::link::types::{Converted, DeviceType, GpuType};
use crate::memory::HostSpan;

/// A range with two bounds.
pub trait Bounded: DeviceType + Converted {}

impl<T: GpuType> Bounded for Range<T> {}
impl<T: GpuType + PartialOrd> Bounded for RangeInclusive<T> {}

impl<T: GpuType> Converted for Range<T> {
    type Fields = (T, T);
    fn fields(&self) -> (T, T) {
        (self.start, self.end)
    }
}

impl<T: GpuType + PartialOrd> Converted for RangeInclusive<T> {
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
                args.push(Arg::on_host(HostSpan::of_converted(self)));
            }
            fn link(&self, linker: &mut Linker) -> Linked {
                Linked::plain::<R>(linker)
            }
        }
    )*};
}
arrays!([] [R], [] Vec<R>, [const N: usize] [R; N]);
