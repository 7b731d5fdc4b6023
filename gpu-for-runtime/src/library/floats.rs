//! The methods of floats.

use std::cmp::Ordering;

use super::integers::Number;
use super::needs::{Names, OwnedBy};

// Those that other types of floats have too.
family! {
    mod float = "`f32` and `f64`", "";
    trait: [Sized];
    impl[] for f32, f64;
    rows {
        fn abs(self) -> Self;
        fn signum(self) -> Self;
        fn floor(self) -> Self;
        fn ceil(self) -> Self;
        fn round(self) -> Self;
        fn trunc(self) -> Self;
        fn fract(self) -> Self;
        fn recip(self) -> Self;
        fn sqrt(self) -> Self;
        fn to_degrees(self) -> Self;
        fn to_radians(self) -> Self;
        fn min(self, other: Self) -> Self;
        fn max(self, other: Self) -> Self;
        fn copysign(self, other: Self) -> Self;
        fn clamp(self, min: Self, max: Self) -> Self => panics;
        fn mul_add(self, a: Self, b: Self) -> Self;
        fn powi(self, n: i32) -> Self;
        fn is_nan(self) -> bool;
        fn is_infinite(self) -> bool;
        fn is_finite(self) -> bool;
        fn is_normal(self) -> bool;
        fn is_subnormal(self) -> bool;
        fn is_sign_positive(self) -> bool;
        fn is_sign_negative(self) -> bool;

        fn cbrt(self) -> Self;
        fn exp(self) -> Self;
        fn exp2(self) -> Self;
        fn exp_m1(self) -> Self;
        fn ln(self) -> Self;
        fn ln_1p(self) -> Self;
        fn log2(self) -> Self;
        fn log10(self) -> Self;
        fn sin(self) -> Self;
        fn cos(self) -> Self;
        fn tan(self) -> Self;
        fn asin(self) -> Self;
        fn acos(self) -> Self;
        fn atan(self) -> Self;
        fn sinh(self) -> Self;
        fn cosh(self) -> Self;
        fn tanh(self) -> Self;
        fn asinh(self) -> Self;
        fn acosh(self) -> Self;
        fn atanh(self) -> Self;
        fn log(self, other: Self) -> Self;
        fn powf(self, other: Self) -> Self;
        fn hypot(self, other: Self) -> Self;
        fn atan2(self, other: Self) -> Self;
        fn sin_cos(self) -> (Self, Self);
    }
}

family! {
    mod primitive_float = "`f32` and `f64`", "";
    trait: [Number];
    impl[] for f32, f64;
    rows {
        fn round_ties_even(self) -> Self;
        fn next_up(self) -> Self;
        fn next_down(self) -> Self;
        fn midpoint(self, other: Self) -> Self;
        fn div_euclid(self, other: Self) -> Self;
        fn rem_euclid(self, other: Self) -> Self;
        fn total_cmp(&self, other: &Self) -> Ordering => {OwnedBy<Self>};
        fn to_bits(self) -> Self::Unsigned;
        fn from_bits(bits: Self::Unsigned) -> Self;
        fn to_be_bytes(self) -> Self::Bytes;
        fn to_le_bytes(self) -> Self::Bytes;
        fn to_ne_bytes(self) -> Self::Bytes => is("to_le_bytes");
        fn from_be_bytes(bytes: Self::Bytes) -> Self => {Names<Self>};
        fn from_le_bytes(bytes: Self::Bytes) -> Self => {Names<Self>};
        fn from_ne_bytes(bytes: Self::Bytes) -> Self => {Names<Self>} is("from_le_bytes");
    }
}

family! {
    mod extension = "`FloatExt`", "";
    trait: [Sized];
    impl[T: FloatExt] for T;
    rows {
        fn erf(self) -> Self;
        fn erfc(self) -> Self;
        fn rsqrt(self) -> Self;
    }
}

/// Functions of `f32` and `f64` that std lacks. They work in loops and on the host.
///
/// Current compilers warn that std may gain an `erf` and an `erfc` one day. Outside a loop, write
/// `FloatExt::erf(x)` to avoid the warning.
pub trait FloatExt: Copy + sealed::Sealed {
    /// The error function.
    #[must_use]
    fn erf(self) -> Self;

    /// `1 - erf(self)`, without the loss of precision for a large `self`.
    #[must_use]
    fn erfc(self) -> Self;

    /// `1 / sqrt(self)`. A GPU computes it much faster than that, and within 2 ULPs.
    #[must_use]
    fn rsqrt(self) -> Self;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! extend {
    ($($float:ty),*) => {$(
        impl sealed::Sealed for $float {}

        impl FloatExt for $float {
            #[inline]
            fn erf(self) -> Self {
                libm::Libm::<Self>::erf(self)
            }
            #[inline]
            fn erfc(self) -> Self {
                libm::Libm::<Self>::erfc(self)
            }
            #[inline]
            fn rsqrt(self) -> Self {
                self.sqrt().recip()
            }
        }
    )*};
}

extend!(f32, f64);
