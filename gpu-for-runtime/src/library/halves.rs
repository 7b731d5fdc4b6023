//! The methods of half's `f16` and `bf16`, with those that `num_traits::Float` gives them.

use std::cmp::Ordering;
use std::marker::PhantomData;

use half::{bf16, f16};
use num_traits::Float;

use super::needs::{Names, Needs};
use crate::link::types::DeviceType;
use crate::link::{Callee, Linker};

family! {
    mod methods = "half's `f16` and `bf16`", "half_";
    trait: [Float + DeviceType];
    impl[] for f16, bf16;
    rows {
        fn from_f32(value: f32) -> Self => {Names<Self>};
        fn from_f64(value: f64) -> Self => {RoundsAsHost<Self>};
        fn from_bits(bits: u16) -> Self => {Names<Self>};
        fn to_f32(self) -> f32;
        fn to_f64(self) -> f64;
        fn to_bits(self) -> u16;
        fn is_nan(self) -> bool;
        fn is_infinite(self) -> bool;
        fn is_finite(self) -> bool;
        fn is_normal(self) -> bool;
        fn is_sign_positive(self) -> bool;
        fn is_sign_negative(self) -> bool;
        fn signum(self) -> Self;
        fn copysign(self, sign: Self) -> Self;
        fn min(self, other: Self) -> Self;
        fn max(self, other: Self) -> Self;
        fn clamp(self, min: Self, max: Self) -> Self => panics;
        fn total_cmp(&self, other: &Self) -> Ordering;

        fn abs(self) -> Self;
        fn mul_add(self, a: Self, b: Self) -> Self;
        fn powi(self, n: i32) -> Self;
        fn floor(self) -> Self;
        fn ceil(self) -> Self;
        fn round(self) -> Self;
        fn trunc(self) -> Self;
        fn fract(self) -> Self;
        fn recip(self) -> Self;
        fn sqrt(self) -> Self;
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
        fn powf(self, other: Self) -> Self;
        fn hypot(self, other: Self) -> Self;
        fn atan2(self, other: Self) -> Self;
    }
}

/// It narrows an `f64` as this host does. Depending on the processor, half rounds once, rounds to
/// `f32` first, or ignores the low 32 bits.
#[derive(Debug)]
pub struct RoundsAsHost<T>(PhantomData<T>);

impl<T: methods::Twins> Needs for RoundsAsHost<T> {
    fn link(linker: &mut Linker, callee: &mut Callee) {
        let tie = 1.0 + T::epsilon().to_f64().expect("it is a float") / 2.0;
        let notices = |excess: f64| T::from_f64__needs_gpu_fn(tie + excess).into_result() > T::one();
        let route = match (notices(2f64.powi(-40)), notices(2f64.powi(-22))) {
            (true, _) => "direct",
            (false, true) => "through_f32",
            (false, false) => "high_word",
        };
        callee.function += &format!("<{}, HalfRoute::{route}>", T::cuda_type(linker));
    }
}
