//! Captured text, which travels as an array of its bytes.

use std::borrow::Cow;

use crate::args::Args;
use crate::capture::Capture;
use crate::cpu::Pointer;
use crate::link::Linker;
use crate::link::captures::{Binding, ByBuffer, Linked};
use crate::model::Ty;

/// The body sees each of these as a `&str`, which compares with a literal as a `String` does.
macro_rules! texts {
    ($($text:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Capture<ByBuffer> for $text {
            type View<'a> = Pointer<'a, str> where Self: 'a;
            type Target<'a> = str where Self: 'a;

            #[inline(always)]
            fn target(&self) -> &str {
                self
            }

            #[inline(always)]
            fn view(&self) -> Pointer<'_, str> {
                Pointer(self)
            }

            #[inline]
            fn push<'a>(&'a self, args: &mut Args<'a>) {
                Capture::<ByBuffer>::push(self.as_bytes(), args);
            }

            fn link(&self, _: &mut Linker) -> Linked {
                Linked::new(Ty::Utf8, Binding::Text)
            }
        }
    )*};
}
texts!(str, String, Cow<'_, str>);
