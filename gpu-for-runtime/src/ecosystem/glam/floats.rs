//! The methods of vectors of floats.

use std::ops::{Div, Neg};

use glam::*;

use super::constructors::Vectors3;
use super::vectors::{Planar, Signed};
use crate::ecosystem::binding::*;

/// What a body may assume of a vector of floats.
pub trait FloatLanes<T: Real>: Floats<T> {}

impl<V: Floats<T>, T: Real> FloatLanes<T> for V {}

#[binding("Vectors of floats", impl Floats<f32> for Vec2, Vec3, Vec3A, Vec4; impl Floats<f64> for DVec2, DVec3, DVec4;)]
pub trait Floats<T: Real>:
    Signed<T> + Div<Output = Self> + Div<T, Output = Self> + Neg<Output = Self>
{
    fn length(self) -> T {
        self.length_squared().sqrt()
    }

    fn length_recip(self) -> T {
        number::<T>(1.0) / self.length()
    }

    fn distance(self, other: Self) -> T {
        (self - other).length()
    }

    fn normalize(self) -> Self {
        if Self::IS_SSE2 { self / self.length() } else { self * self.length_recip() }
    }

    fn try_normalize(self) -> Option<Self> {
        let factor = self.length_recip();
        if factor.is_finite() && factor > number::<T>(0.0) { Some(self * factor) } else { None }
    }

    fn normalize_or(self, fallback: Self) -> Self {
        self.try_normalize().unwrap_or(fallback)
    }

    fn normalize_or_zero(self) -> Self {
        self.normalize_or(Self::splat(number(0.0)))
    }

    fn normalize_and_length(self) -> (Self, T) {
        match self.try_normalize() {
            Some(direction) => (direction, self.length()),
            None => (Self::splat(number(0.0)).with_x(number(1.0)), number(0.0)),
        }
    }

    fn is_normalized(self) -> bool {
        (self.length_squared() - number::<T>(1.0)).abs() <= number::<T>(2e-4)
    }

    fn clamp_length(self, min: T, max: T) -> Self {
        if self.length_squared() < min * min {
            self.clamp_length_min(min)
        } else {
            self.clamp_length_max(max)
        }
    }

    fn clamp_length_min(self, min: T) -> Self {
        if self.length_squared() < min * min { self / self.length() * min } else { self }
    }

    fn clamp_length_max(self, max: T) -> Self {
        if self.length_squared() > max * max { self / self.length() * max } else { self }
    }

    fn project_onto(self, other: Self) -> Self {
        other * (self.dot(other) / other.length_squared())
    }

    fn project_onto_normalized(self, other: Self) -> Self {
        other * self.dot(other)
    }

    fn reject_from(self, other: Self) -> Self {
        self - self.project_onto(other)
    }

    fn reject_from_normalized(self, other: Self) -> Self {
        self - self.project_onto_normalized(other)
    }

    fn reflect(self, normal: Self) -> Self {
        self - normal * (number::<T>(2.0) * self.dot(normal))
    }

    fn refract(self, normal: Self, ratio: T) -> Self {
        let (cosine, zero, one) = (normal.dot(self), number::<T>(0.0), number::<T>(1.0));
        let inside = one - ratio * ratio * (one - cosine * cosine);
        if inside >= zero {
            self * ratio - normal * (ratio * cosine + inside.sqrt())
        } else {
            Self::splat(zero)
        }
    }

    fn lerp(self, end: Self, share: T) -> Self {
        self * (number::<T>(1.0) - share) + end * share
    }

    fn midpoint(self, other: Self) -> Self {
        (self + other) * number::<T>(0.5)
    }

    fn move_towards(self, goal: Self, step: T) -> Self {
        let (way, length) = (goal - self, goal.distance(self));
        if length <= step || length <= number::<T>(1e-4) { goal } else { self + way / length * step }
    }

    fn floor(self) -> Self {
        whole::<Self, T>(self.map_parts(|x| x.floor()))
    }

    fn ceil(self) -> Self {
        whole::<Self, T>(self.map_parts(|x| x.ceil()))
    }

    fn round(self) -> Self {
        whole::<Self, T>(self.map_parts(|x| x.round()))
    }

    fn trunc(self) -> Self {
        whole::<Self, T>(self.map_parts(|x| x.trunc()))
    }

    fn fract(self) -> Self {
        self - self.trunc()
    }

    fn fract_gl(self) -> Self {
        self - self.floor()
    }

    fn saturate(self) -> Self {
        self.clamp(Self::splat(number(0.0)), Self::splat(number(1.0)))
    }

    fn step(self, values: Self) -> Self {
        self.zip_parts(&values, |edge, value| number(if value < edge { 0.0 } else { 1.0 }))
    }

    fn smoothstep(self, start: Self, end: Self) -> Self {
        let share = ((self - start) / (end - start)).saturate();
        share * share * (Self::splat(number(3.0)) - share * number::<T>(2.0))
    }

    fn copysign(self, signs: Self) -> Self {
        self.zip_parts(&signs, |x, sign| x.copysign(sign))
    }

    fn mul_add(self, factors: Self, addends: Self) -> Self {
        Self::from_parts(|k| self.part(k).mul_add(factors.part(k), addends.part(k)))
    }

    fn recip(self) -> Self {
        Self::splat(number(1.0)) / self
    }

    fn sqrt(self) -> Self {
        self.map_parts(|x| x.sqrt())
    }

    fn is_finite(self) -> bool {
        self.all_parts(|x| x.is_finite())
    }

    fn is_nan(self) -> bool {
        !self.all_parts(|x| !x.is_nan())
    }

    fn abs_diff_eq(self, other: Self, tolerance: T) -> bool {
        (self - other).all_parts(|x| x.abs() <= tolerance)
    }

    fn exp(self) -> Self {
        self.map_parts(|x| x.exp())
    }

    fn exp2(self) -> Self {
        self.map_parts(|x| x.exp2())
    }

    fn ln(self) -> Self {
        self.map_parts(|x| x.ln())
    }

    fn log2(self) -> Self {
        self.map_parts(|x| x.log2())
    }

    fn powf(self, exponent: T) -> Self {
        self.map_parts(|x| x.powf(exponent))
    }

    fn sin(self) -> Self {
        self.map_parts(|x| x.sin())
    }

    fn cos(self) -> Self {
        self.map_parts(|x| x.cos())
    }
}

/// SSE2 rounds by way of an integer, which has no negative zero.
#[binding]
fn whole<V: Floats<T>, T: Real>(rounded: V) -> V {
    if V::IS_SSE2 { rounded + V::splat(number(0.0)) } else { rounded }
}

/// With SSE2, `%` rounds its quotient down.
#[binding]
pub fn remainder<V: FloatLanes<f32>>(dividend: V, divisor: V) -> V {
    dividend - (dividend / divisor).floor() * divisor
}

#[binding]
pub fn remainder_by_scalar<V: FloatLanes<f32>>(dividend: V, divisor: f32) -> V {
    remainder(dividend, V::splat(divisor))
}

#[binding]
pub fn remainder_of_scalar<V: FloatLanes<f32>>(dividend: f32, divisor: V) -> V {
    remainder(V::splat(dividend), divisor)
}

/// Formula 4.4.46 of Abramowitz and Stegun's Handbook of Mathematical Functions, from the highest power down.
#[allow(clippy::approx_constant, clippy::excessive_precision)]
const ARC_COSINE: [f64; 8] = [
    -0.0012624911,
    0.0066700901,
    -0.0170881256,
    0.0308918810,
    -0.0501743046,
    0.0889789874,
    -0.2145988016,
    1.5707963050,
];

/// The angle of a cosine that rounding may have left outside its range. For `f32` it is a polynomial's.
#[binding]
pub fn angle_of<T: Real>(cosine: T) -> T {
    let (zero, one) = (number::<T>(0.0), number::<T>(1.0));
    let size = if cosine.abs() > one { one } else { cosine.abs() };
    if size_of::<T>() == 8 {
        return size.copysign(cosine).acos();
    }
    let angle = ARC_COSINE.iter().fold(zero, |sum, &it| sum * size + number::<T>(it)) * (one - size).sqrt();
    if cosine >= zero { angle } else { number::<T>(std::f64::consts::PI) - angle }
}

#[binding("`Vec2` and `DVec2`", impl FloatsInPlane<f32> for Vec2; impl FloatsInPlane<f64> for DVec2;)]
pub trait FloatsInPlane<T: Real + Neg<Output = T>>: Floats<T> + Planar<T> {
    fn from_angle(angle: T) -> Self {
        let (sine, cosine) = angle.sin_cos();
        Self::splat(cosine).with_y(sine)
    }

    fn to_angle(self) -> T {
        self.part(1).atan2(self.part(0))
    }

    fn angle_to(self, other: Self) -> T {
        angle_of(self.dot(other) / (self.length() * other.length())) * self.perp_dot(other).signum()
    }
}

#[binding("`Vec3`, `Vec3A` and `DVec3`", impl FloatsInSpace<f32, Vec2, Vec4> for Vec3, Vec3A; impl FloatsInSpace<f64, DVec2, DVec4> for DVec3;)]
pub trait FloatsInSpace<T: Real + Neg<Output = T>, V2: GpuType + Parts<T>, V4: GpuType + Parts<T>>:
    Floats<T> + Vectors3<T, V2, V4>
{
    fn angle_between(self, other: Self) -> T {
        angle_of(self.dot(other) / (self.length() * other.length()))
    }

    fn any_orthogonal_vector(self) -> Self {
        let (x, y, z, zero) = (self.part(0), self.part(1), self.part(2), number::<T>(0.0));
        if x.abs() > y.abs() { Self::new(-z, zero, x) } else { Self::new(zero, z, -y) }
    }

    fn any_orthonormal_vector(self) -> Self {
        self.any_orthonormal_pair().1
    }

    // The basis of Duff and others, "Building an Orthonormal Basis, Revisited", 2017.
    fn any_orthonormal_pair(self) -> (Self, Self) {
        let (x, y, side, one) = (self.part(0), self.part(1), self.part(2).signum(), number::<T>(1.0));
        let scale = -one / (side + self.part(2));
        let shear = x * y * scale;
        (
            Self::new(one + side * x * x * scale, side * shear, -side * x),
            Self::new(shear, side + y * y * scale, -y),
        )
    }
}
