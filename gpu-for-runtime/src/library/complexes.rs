//! The methods of num-complex's `Complex`.

use num_complex::Complex;
use num_traits::float::FloatCore;
use num_traits::{Float, FloatConst, Signed};

use super::needs::Names;
use crate::link::types::GpuType;

/// The type of a complex number's parts.
#[diagnostic::on_unimplemented(message = "in a loop, the methods of `Complex` need parts of `f32` or `f64`")]
pub trait Real: GpuType + Float + FloatCore + FloatConst + Signed {}

#[diagnostic::do_not_recommend]
impl Real for f32 {}
impl Real for f64 {}

/// Names that type.
pub trait Parts: GpuType {
    /// The type of `re` and `im`.
    type Part;
}

impl<T: GpuType> Parts for Complex<T> {
    type Part = T;
}

family! {
    mod construction = "num-complex's `Complex<T>`", "complex_";
    trait: [Parts];
    impl[T: GpuType] for Complex<T>;
    rows {
        fn new(re: Self::Part, im: Self::Part) -> Self;
    }
}

family! {
    mod methods = "`Complex<f32>` and `Complex<f64>`", "complex_";
    trait: [Parts];
    impl[T: Real] for Complex<T>;
    rows {
        fn i() -> Self => {Names<Self>};
        fn cis(phase: Self::Part) -> Self;
        fn from_polar(r: Self::Part, theta: Self::Part) -> Self;
        fn to_polar(self) -> (Self::Part, Self::Part);
        fn norm(self) -> Self::Part;
        fn norm_sqr(&self) -> Self::Part;
        fn l1_norm(&self) -> Self::Part;
        fn arg(self) -> Self::Part;
        fn conj(&self) -> Self;
        fn inv(&self) -> Self;
        fn finv(self) -> Self;
        fn fdiv(self, other: Self) -> Self;
        fn scale(&self, factor: Self::Part) -> Self;
        fn unscale(&self, divisor: Self::Part) -> Self;
        fn powu(&self, exponent: u32) -> Self;
        fn powi(&self, exponent: i32) -> Self;
        fn powf(self, exponent: Self::Part) -> Self;
        fn powc(self, exponent: Self) -> Self;
        fn is_nan(self) -> bool;
        fn is_infinite(self) -> bool;
        fn is_finite(self) -> bool;
        fn is_normal(self) -> bool;
        fn sqrt(self) -> Self;
        fn exp(self) -> Self;
        fn exp2(self) -> Self;
        fn ln(self) -> Self;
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
    }
}
