//! half's `f16` and `bf16` as values.

use half::{bf16, f16};

use crate::link::types::{prelude_types, scalar_types};
use crate::model::{Field, Layout, Number, Primitive, Ty};

prelude_types! {
    [] f16 => Halves::with_digits(Self::MANTISSA_DIGITS);
    [] bf16 => Halves::with_digits(Self::MANTISSA_DIGITS);
}

const LAYOUT: Layout = Layout::of_struct::<u16>(&[Field::of::<u16>(0)]);

scalar_types! {
    f16: LAYOUT, |value, to| to.field(&value.to_bits()), |from| Self::from_bits(from.field());
    bf16: LAYOUT, |value, to| to.field(&value.to_bits()), |from| Self::from_bits(from.field());
}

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
