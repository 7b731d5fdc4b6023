//! The methods of `Complex`.

use std::f64::consts::{LN_2, LN_10};

use num_complex::Complex;
use num_traits::float::FloatCore;
use num_traits::{Float, FloatConst, Signed};

use crate::ecosystem::binding::*;

#[binding("`Complex<T>`", impl<T: GpuType> Construction<T> for Complex<T>;)]
pub trait Construction<T: GpuType>: GpuType {
    fn new(re: T, im: T) -> Self {
        Complex { re, im }
    }
}

#[binding]
fn complex<T: GpuType>(re: f64, im: f64) -> Complex<T> {
    Complex { re: number(re), im: number(im) }
}

#[binding("`Complex<T>` of floats", impl<T: Float + Math> Complexes<T> for Complex<T>;)]
pub trait Complexes<T: Float + GpuType>: GpuType {
    #[constant]
    fn i() -> Self;

    fn conj(&self) -> Self {
        Complex { re: self.re, im: -self.im }
    }

    fn inv(&self) -> Self {
        self.conj() / self.norm_sqr()
    }

    fn scale(&self, factor: T) -> Self {
        *self * factor
    }

    fn unscale(&self, divisor: T) -> Self {
        *self / divisor
    }

    fn norm_sqr(&self) -> T {
        self.re * self.re + self.im * self.im
    }

    fn l1_norm(&self) -> T
    where
        T: Signed,
    {
        self.re.abs() + self.im.abs()
    }

    fn powu(&self, exponent: u32) -> Self {
        if exponent == 0 {
            return complex(1.0, 0.0);
        }
        let (mut square, mut bits) = (*self, exponent);
        while bits % 2 == 0 {
            (square, bits) = (square * square, bits / 2);
        }
        let mut power = square;
        while bits > 1 {
            (square, bits) = (square * square, bits / 2);
            if bits % 2 == 1 {
                power = power * square;
            }
        }
        power
    }

    fn powi(&self, exponent: i32) -> Self {
        (if exponent < 0 { self.inv() } else { *self }).powu(exponent.unsigned_abs())
    }

    fn is_nan(self) -> bool
    where
        T: FloatCore,
    {
        self.re.is_nan() || self.im.is_nan()
    }

    fn is_infinite(self) -> bool
    where
        T: FloatCore,
    {
        !self.is_nan() && !self.is_finite()
    }

    fn is_finite(self) -> bool
    where
        T: FloatCore,
    {
        self.re.is_finite() && self.im.is_finite()
    }

    fn is_normal(self) -> bool
    where
        T: FloatCore,
    {
        self.re.is_normal() && self.im.is_normal()
    }

    fn norm(self) -> T {
        self.re.hypot(self.im)
    }

    fn arg(self) -> T {
        self.im.atan2(self.re)
    }

    fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }

    fn from_polar(r: T, theta: T) -> Self {
        Self::cis(theta) * r
    }

    fn cis(phase: T) -> Self {
        Complex { re: phase.cos(), im: phase.sin() }
    }

    fn finv(self) -> Self {
        let norm = self.norm();
        self.conj() / norm / norm
    }

    fn fdiv(self, divisor: Self) -> Self {
        self * divisor.finv()
    }

    // On the axes the root is exact, and keeps the sign of a zero.
    fn sqrt(self) -> Self {
        let (Complex { re, im }, zero, two) = (self, number::<T>(0.0), number::<T>(2.0));
        if im == zero && re.is_sign_negative() {
            Complex { re: zero, im: (-re).sqrt().copysign(im) }
        } else if im == zero {
            Complex { re: re.sqrt(), im }
        } else if re == zero {
            let part = (im.abs() / two).sqrt();
            Complex { re: part, im: part.copysign(im) }
        } else {
            Self::from_polar(self.norm().sqrt(), self.arg() / two)
        }
    }

    fn powf(self, exponent: T) -> Self {
        if exponent == number::<T>(0.0) {
            return complex(1.0, 0.0);
        }
        Self::from_polar(self.norm().powf(exponent), self.arg() * exponent)
    }

    fn powc(self, exponent: Self) -> Self {
        if exponent == complex(0.0, 0.0) { complex(1.0, 0.0) } else { (exponent * self.ln()).exp() }
    }

    fn exp(self) -> Self {
        let (Complex { re, im }, zero) = (self, number::<T>(0.0));
        if !re.is_finite() && !(re < zero) && im == zero {
            self
        } else if re.is_infinite() && !im.is_finite() {
            if re < zero { complex(0.0, 0.0) } else { Complex { re, im: im - im } }
        } else {
            Self::from_polar(re.exp(), im)
        }
    }

    fn exp2(self) -> Self
    where
        T: FloatConst,
    {
        Self::from_polar(self.re.exp2(), self.im * number::<T>(LN_2))
    }

    fn ln(self) -> Self {
        Complex { re: self.norm().ln(), im: self.arg() }
    }

    fn log2(self) -> Self
    where
        T: FloatConst,
    {
        self.ln() / number::<T>(LN_2)
    }

    fn log10(self) -> Self
    where
        T: FloatConst,
    {
        self.ln() / number::<T>(LN_10)
    }

    fn sin(self) -> Self {
        Complex { re: self.re.sin() * self.im.cosh(), im: self.re.cos() * self.im.sinh() }
    }

    fn cos(self) -> Self {
        Complex { re: self.re.cos() * self.im.cosh(), im: -self.re.sin() * self.im.sinh() }
    }

    fn tan(self) -> Self {
        let Complex { re, im } = self + self;
        Complex { re: re.sin(), im: im.sinh() } / (re.cos() + im.cosh())
    }

    fn sinh(self) -> Self {
        Complex { re: self.re.sinh() * self.im.cos(), im: self.re.cosh() * self.im.sin() }
    }

    fn cosh(self) -> Self {
        Complex { re: self.re.cosh() * self.im.cos(), im: self.re.sinh() * self.im.sin() }
    }

    fn tanh(self) -> Self {
        let Complex { re, im } = self + self;
        Complex { re: re.sinh(), im: im.sin() } / (re.cosh() + im.cos())
    }

    fn asin(self) -> Self {
        let (one, i) = (complex::<T>(1.0, 0.0), complex::<T>(0.0, 1.0));
        -i * ((one - self * self).sqrt() + i * self).ln()
    }

    fn acos(self) -> Self {
        let (one, i) = (complex::<T>(1.0, 0.0), complex::<T>(0.0, 1.0));
        -i * (i * (one - self * self).sqrt() + self).ln()
    }

    fn atan(self) -> Self {
        let (one, i) = (complex::<T>(1.0, 0.0), complex::<T>(0.0, 1.0));
        if self == i || self == -i {
            return Complex { re: number(0.0), im: self.im / self.re.abs() };
        }
        ((one + i * self).ln() - (one - i * self).ln()) / ((one + one) * i)
    }

    fn asinh(self) -> Self {
        (self + (complex::<T>(1.0, 0.0) + self * self).sqrt()).ln()
    }

    fn acosh(self) -> Self {
        let (one, two) = (complex::<T>(1.0, 0.0), complex::<T>(2.0, 0.0));
        two * (((self + one) / two).sqrt() + ((self - one) / two).sqrt()).ln()
    }

    fn atanh(self) -> Self {
        let one = complex::<T>(1.0, 0.0);
        if self == one || self == -one {
            return Complex { re: self.re / self.im.abs(), im: number(0.0) };
        }
        ((one + self).ln() - (one - self).ln()) / (one + one)
    }
}
