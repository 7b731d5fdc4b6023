//! The methods of `Float`.

use num_traits::Float;

use crate::ecosystem::binding::*;

/// With the feature, these stand in for std's twins of the same names.
#[cfg_attr(feature = "num-traits", binding("`Float`", impl<T: Float + GpuType> Floats for T;))]
#[cfg_attr(not(feature = "num-traits"), binding("`Float`", impl Floats for half::f16, half::bf16;))]
pub trait Floats: Float + GpuType {
    fn abs(self) -> Self;
    fn signum(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn round(self) -> Self;
    fn trunc(self) -> Self;
    fn fract(self) -> Self;
    fn recip(self) -> Self;
    fn sqrt(self) -> Self;
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn powi(self, exponent: i32) -> Self;
    fn to_degrees(self) -> Self;
    fn to_radians(self) -> Self;
    #[host(min)]
    fn min(self, other: Self) -> Self;
    #[host(max)]
    fn max(self, other: Self) -> Self;
    #[host(clamp)]
    fn clamp(self, min: Self, max: Self) -> Self;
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
    fn log(self, base: Self) -> Self;
    fn powf(self, exponent: Self) -> Self;
    fn hypot(self, other: Self) -> Self;
    fn atan2(self, other: Self) -> Self;
    fn sin_cos(self) -> (Self, Self);
}

/// half's own methods of these names differ from its `Float`'s, in their ties and their panics. One twin serves both.
macro_rules! inherent_first {
    ($($name:ident($first:ident $(, $rest:ident)*);)*) => {$(
        #[inline(always)]
        #[track_caller]
        fn $name<T: Float + 'static>($first: T $(, $rest: T)*) -> T {
            #[cfg(feature = "half")]
            {
                if let Some(found) = as_type(|[$first $(, $rest)*]: [half::f16; _]| $first.$name($($rest),*), [$first $(, $rest)*]) {
                    return found;
                }
                if let Some(found) = as_type(|[$first $(, $rest)*]: [half::bf16; _]| $first.$name($($rest),*), [$first $(, $rest)*]) {
                    return found;
                }
            }
            $first.$name($($rest),*)
        }
    )*};
}

inherent_first! {
    min(value, other);
    max(value, other);
    clamp(value, least, most);
}

/// Calls `function` if `T` is `U`.
#[cfg(feature = "half")]
#[inline(always)]
fn as_type<T: Copy + 'static, U: Copy + 'static, const N: usize>(
    function: impl FnOnce([U; N]) -> U,
    arguments: [T; N],
) -> Option<T> {
    use std::any::Any;
    let result = function(*<dyn Any>::downcast_ref(&arguments)?);
    <dyn Any>::downcast_ref(&result).copied()
}
