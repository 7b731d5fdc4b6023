//! A captured atomic, or a fixed-size array of them. Each is an array to the launch, since its values must come back.

use super::Capture;
use super::structs::WithoutGpuFn;
use crate::args::{Arg, Args};
use crate::link::Linker;
use crate::link::captures::{Binding, ByBuffer, Linked};
use crate::link::types::with_atomics;
use crate::memory::HostSpan;

/// A receiver that is an atomic, whose methods only borrow it.
pub trait IsAtomic {}

macro_rules! captures {
    ($($atomic:ident: $value:ty, $primitive:ident;)*) => {$(
        captures!(@one [] std::sync::atomic::$atomic, $atomic, std::slice::from_ref, Binding::Only);
        captures!(@one [const N: usize] [std::sync::atomic::$atomic; N], $atomic, <[_; N]>::as_slice, Binding::Array(N));

        #[diagnostic::do_not_recommend]
        impl IsAtomic for WithoutGpuFn<std::sync::atomic::$atomic> {}
    )*};
    (@one [$($generics:tt)*] $capture:ty, $atomic:ident, $elements:expr, $binding:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Capture<ByBuffer> for $capture {
            type View<'a> = &'a Self;
            type Target<'a> = Self;

            #[inline(always)]
            fn target(&self) -> &Self {
                self
            }

            #[inline(always)]
            fn view(&self) -> &Self {
                self
            }

            #[inline]
            fn push<'a>(&'a self, args: &mut Args<'a>) {
                args.push(Arg::on_host(HostSpan::of($elements(self))));
            }

            fn link(&self, linker: &mut Linker) -> Linked {
                Linked::of::<std::sync::atomic::$atomic>(linker, $binding)
            }
        }


    };
}
with_atomics!(captures);
