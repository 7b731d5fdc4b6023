//! The operators, totals and conversions of short floats.

use std::cmp::Ordering;
use std::iter::Once;

use super::formats::{ROUNDS_EACH_ITEM, Rounds};
use super::methods::{BitMethods, FloatMethods, offer_widened};
use crate::ecosystem::binding::*;

pub fn answer<H: FloatMethods + BitMethods>(request: &mut Request<'_>) {
    offer!(request,
        "Add" => add<H>, "Sub" => sub<H>, "Mul" => mul<H>, "Div" => div<H>, "Rem" => rem<H>, "Neg" => neg<H>,
        "PartialEq" => equal<H>, "PartialOrd" => order<H>,
        "Sum" => sum<H, Once<H>>, "Product" => product<H, Once<H>>,
        "From" => from_byte<H, u8>, "From" => from_byte<H, i8>, "From" => into_float<H, f32>, "From" => into_float<H, f64>,
    );
    offer_widened::<H>(request);
    offer_methods!(request, H:
        widen narrow narrow_f64 abs copysign signum min max clamp mul_add powi sin_cos
        is_nan is_infinite is_finite is_normal is_subnormal is_sign_positive is_sign_negative
    );
}

macro_rules! arithmetic {
    ($($name:ident $operator:tt)*) => {$(
        #[binding]
        fn $name<H: Rounds + GpuType>(left: H, right: H) -> H {
            H::narrow(left.widen() $operator right.widen())
        }
    )*};
}

arithmetic!(add + sub - mul * div / rem %);

#[binding]
fn neg<H: Rounds + GpuType>(value: H) -> H {
    H::with_bits(value.part(0) ^ 0x8000)
}

#[binding]
fn equal<H: Rounds + GpuType>(left: H, right: H) -> bool {
    left.widen() == right.widen()
}

#[binding]
fn order<H: Rounds + GpuType>(left: H, right: H) -> Option<Ordering> {
    left.widen().partial_cmp(&right.widen())
}

#[binding]
fn from_byte<H: Rounds + GpuType, Byte: GpuType>(byte: Byte) -> H {
    H::narrow(cast(byte))
}

#[binding]
fn into_float<H: Rounds + GpuType, Float: GpuType>(value: H) -> Float {
    cast(value.widen())
}

#[binding]
fn sum<H: Rounds + GpuType, I: Iterator<Item = H>>(items: I) -> H {
    H::narrow(items.fold(-0.0, |total: f32, item| partial::<H>(total + item.widen())))
}

#[binding]
fn product<H: Rounds + GpuType, I: Iterator<Item = H>>(items: I) -> H {
    H::narrow(items.fold(1.0, |total: f32, item| partial::<H>(total * item.widen())))
}

#[binding]
fn partial<H: Rounds + GpuType>(total: f32) -> f32 {
    if H::BIAS < 127 && *ROUNDS_EACH_ITEM { H::narrow(total).widen() } else { total }
}
