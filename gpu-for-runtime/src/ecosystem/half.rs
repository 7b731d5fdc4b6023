//! half's `f16` and `bf16` as values.

use std::cmp::Ordering;

use half::{bf16, f16};

use crate::link::Linker;
use crate::link::types::{Comparison, Decoder, DeviceType, Encoder, GpuType, copy_scalar_relaxed};
use crate::model::{Field, Layout};

macro_rules! halves {
    ($($half:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: the prelude defines this C++ type to match.
        unsafe impl DeviceType for $half {
            fn cuda_type(_: &mut Linker) -> String {
                format!("Half<{}>", Self::MANTISSA_DIGITS - 1)
            }
        }

        // SAFETY: both sides are one `u16`, and any bits make a value.
        unsafe impl GpuType for $half {
            const LAYOUT: Layout = Layout::of_struct::<Self>(&[Field::of::<u16>(0)]);
            crate::__held_by_copy!();

            #[inline]
            fn encode(&self, to: &mut Encoder<'_>) {
                to.field(&self.to_bits());
            }
            #[inline]
            fn decode(from: &mut Decoder<'_>) -> Self {
                Self::from_bits(from.field())
            }
            #[inline(always)]
            unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self) {
                // SAFETY: the caller's promise, and the type is one integer.
                unsafe { copy_scalar_relaxed::<Self, LOAD>(from, to) }
            }
            fn device_order(&self, other: &Self, _: Comparison) -> Option<Ordering> {
                self.partial_cmp(other)
            }
        }
    )*};
}
halves!(f16, bf16);

/// The prelude's function for a `sum` or `product` as this host does it. half keeps the total in an
/// `f32`, except that of `f16`s on an Arm processor with arithmetic for them.
pub(super) fn total(method: &str, of: &str) -> String {
    let absorbs = [2048.0, 1.0, 1.0].map(f16::from_f32).iter().sum::<f16>() == f16::from_f32(2048.0);
    if !(absorbs && of == "Half<10>") {
        return format!("half_{method}<{of}>");
    }
    let (is_sum, none) = (method == "sum", std::iter::empty::<f16>());
    let start: f16 = if is_sum { none.sum() } else { none.product() };
    format!("half_rounded_total<{of}, {is_sum}, {}>", start.to_bits())
}
