//! Arithmetic for bodies that are generic over a number.

use std::ops::{Add, Div, Mul, Sub};

use super::{Callee, GpuType, Linker, binding, prelude, unsupported};

/// The bound that gives any type the methods of numbers. They stay out of scope, where they would collide with std's.
pub trait Math: Methods {}

impl<T: GpuType> Math for T {}

#[binding(impl<T: GpuType> Methods for T;)]
pub trait Methods: GpuType {
    fn abs(self) -> Self;
    fn signum(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn round(self) -> Self;
    fn trunc(self) -> Self;
    fn div_euclid(self, divisor: Self) -> Self;
    fn rem_euclid(self, divisor: Self) -> Self;
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn sqrt(self) -> Self;
    fn hypot(self, other: Self) -> Self;
    fn powf(self, exponent: Self) -> Self;
    fn exp(self) -> Self;
    fn exp2(self) -> Self;
    fn ln(self) -> Self;
    fn log2(self) -> Self;
    fn sin(self) -> Self;
    fn cos(self) -> Self;
    fn sin_cos(self) -> (Self, Self);
    fn sinh(self) -> Self;
    fn cosh(self) -> Self;
    fn acos(self) -> Self;
    fn atan2(self, other: Self) -> Self;
    fn is_nan(self) -> bool;
    fn is_finite(self) -> bool;
    fn is_infinite(self) -> bool;
    fn is_normal(self) -> bool;
    fn is_sign_negative(self) -> bool;
    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn wrapping_mul(self, other: Self) -> Self;
    fn saturating_add(self, other: Self) -> Self;
    fn saturating_sub(self, other: Self) -> Self;
    fn rotate_left(self, bits: u32) -> Self;

    /// `value as Self`
    #[code(cast_code::<From, Self>(linker))]
    fn cast_from<From: GpuType>(value: From) -> Self;
}

/// A number with the four operations and an order.
pub trait Real:
    Math + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
}

impl<T> Real for T where
    T: Math + PartialOrd + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>
{
}

/// `value as To`, where both are primitives.
#[binding]
pub fn cast<To: Math, From: GpuType>(value: From) -> To {
    To::cast_from(value)
}

/// A literal of any type of number.
#[binding]
pub fn number<T: Math>(value: f64) -> T {
    T::cast_from(value)
}

fn cast_code<From: GpuType, To: GpuType>(linker: &mut Linker) -> Callee {
    match (From::LAYOUT.primitive, To::LAYOUT.primitive) {
        (Some(_), Some(_)) => prelude::<To>(linker, "cast"),
        (None, _) => unsupported::<From>(linker, "as"),
        (_, None) => unsupported::<To>(linker, "as"),
    }
}
