//! half's `f16` and `bf16` as values.

use std::cmp::Ordering;

use half::{bf16, f16};

use crate::link::types::{Comparison, Decoder, Encoder, GpuType, copy_scalar_relaxed, prelude_types};
use crate::model::{Field, Layout, Number, Primitive, Ty};

macro_rules! halves {
    ($($half:ty),*) => {$(
        prelude_types! {
            [] $half => Halves::with_digits(Self::MANTISSA_DIGITS);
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

/// The prelude's template, whose argument is the number of bits in the fraction.
#[derive(Debug)]
struct Halves;

impl Halves {
    fn with_digits(mantissa_digits: u32) -> Ty {
        Ty::of_number(&Self, mantissa_digits as usize - 1)
    }
}

impl Number for Halves {
    fn name(&self) -> &'static str {
        "Half"
    }

    fn has_operators(&self, left: &Ty, right: &Ty) -> bool {
        left == right
    }

    /// It follows this host. half keeps the total in an `f32`, except that of `f16`s on an Arm processor with
    /// arithmetic for them.
    fn total(&self, method: &str, of: &Ty) -> Option<String> {
        let absorbs = [2048.0, 1.0, 1.0].map(f16::from_f32).iter().sum::<f16>() == f16::from_f32(2048.0);
        if !(absorbs && *of == Self::with_digits(f16::MANTISSA_DIGITS)) {
            return Some(format!("half_{method}<{of}>"));
        }
        let (is_sum, none) = (method == "sum", std::iter::empty::<f16>());
        let start: f16 = if is_sum { none.sum() } else { none.product() };
        Some(format!("half_rounded_total<{of}, {is_sum}, {}>", start.to_bits()))
    }

    fn conversion(&self, from: &Ty, to: &Ty) -> Option<String> {
        let widens = matches!(to, Ty::Primitive(Primitive::F32 | Primitive::F64));
        let narrows = matches!(from, Ty::Primitive(Primitive::I8 | Primitive::U8));
        (widens || narrows).then(|| format!("half_convert<{to}>"))
    }
}
