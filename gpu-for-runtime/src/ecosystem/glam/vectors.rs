//! The methods of vectors of any numbers.

use std::ops::{Add, Mul, Neg, Sub};

use glam::*;

use super::types::Mask4;
use crate::ecosystem::binding::*;

/// What every body may assume of a vector.
pub trait Lanes<T: Real>:
    GpuType + Parts<T> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Mul<T, Output = Self>
{
    /// Whether the host does its arithmetic with SSE2.
    const IS_SSE2: bool = false;
}

macro_rules! lanes {
    ($($lane:ty: $($vector:ty),*;)*) => {$($(impl Lanes<$lane> for $vector {})*)*};
}

lanes! {
    f32: Vec2, Vec3;
    f64: DVec2, DVec3, DVec4;
    i32: IVec2, IVec3, IVec4;
    u32: UVec2, UVec3, UVec4;
}

impl Lanes<f32> for Vec3A {
    const IS_SSE2: bool = Self::USES_SSE2;
}

impl Lanes<f32> for Vec4 {
    const IS_SSE2: bool = Self::USES_SSE2;
}

/// Unlike std's `min`, it gives `b` if either is NaN.
#[binding]
fn lesser<T: Real>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[binding]
fn greater<T: Real>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// Joins the first two lanes, then the last two, then both results. `filler` stands for a missing fourth lane.
#[binding]
fn by_pairs<V: Lanes<T>, T: Real, F: Fn(T, T) -> T>(vector: V, filler: T, join: F) -> T {
    let last = if V::PARTS == 4 { vector.part(3) } else { filler };
    join(join(vector.part(0), vector.part(1)), join(vector.part(2), last))
}

#[binding("Vectors",
    impl Vectors<f32> for Vec2, Vec3, Vec3A, Vec4;
    impl Vectors<f64> for DVec2, DVec3, DVec4;
    impl Vectors<i32> for IVec2, IVec3, IVec4;
    impl Vectors<u32> for UVec2, UVec3, UVec4;
)]
pub trait Vectors<T: Real>: Lanes<T> {
    fn splat(value: T) -> Self {
        Self::from_parts(|_| value)
    }

    fn map<F: FnMut(T) -> T>(self, change: F) -> Self {
        self.map_parts(change)
    }

    fn from_slice(slice: &[T]) -> Self {
        assert!(slice.len() >= Self::PARTS, "assertion failed: slice.len() >= {}", Self::PARTS);
        Self::from_parts(|k| slice[k])
    }

    fn with_x(self, x: T) -> Self {
        Self::from_parts(|k| if k == 0 { x } else { self.part(k) })
    }

    fn with_y(self, y: T) -> Self {
        Self::from_parts(|k| if k == 1 { y } else { self.part(k) })
    }

    fn dot(self, other: Self) -> T {
        let products = self * other;
        if Self::IS_SSE2 && Self::PARTS == 4 {
            (products.part(0) + products.part(2)) + (products.part(1) + products.part(3))
        } else {
            products.reduce_parts(|a, b| a + b)
        }
    }

    fn length_squared(self) -> T {
        self.dot(self)
    }

    fn min(self, other: Self) -> Self {
        self.zip_parts(&other, |a, b| lesser(a, b))
    }

    fn max(self, other: Self) -> Self {
        self.zip_parts(&other, |a, b| greater(a, b))
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        self.max(min).min(max)
    }

    fn min_element(self) -> T {
        if Self::PARTS == 4 {
            by_pairs(self, self.part(0), |a, b| lesser(a, b))
        } else {
            self.reduce_parts(|a, b| lesser(a, b))
        }
    }

    fn max_element(self) -> T {
        if Self::PARTS == 4 {
            by_pairs(self, self.part(0), |a, b| greater(a, b))
        } else {
            self.reduce_parts(|a, b| greater(a, b))
        }
    }

    fn min_position(self) -> usize {
        let (mut position, mut least) = (0, self.part(0));
        for k in 1..Self::PARTS {
            // Of two lanes, the second wins if either is NaN.
            if self.part(k) < least || Self::PARTS == 2 && !(least <= self.part(k)) {
                (position, least) = (k, self.part(k));
            }
        }
        position
    }

    fn max_position(self) -> usize {
        let (mut position, mut most) = (0, self.part(0));
        for k in 1..Self::PARTS {
            if self.part(k) > most || Self::PARTS == 2 && !(most >= self.part(k)) {
                (position, most) = (k, self.part(k));
            }
        }
        position
    }

    fn element_sum(self) -> T {
        if Self::IS_SSE2 {
            by_pairs(self, number::<T>(0.0), |a, b| a + b)
        } else {
            self.reduce_parts(|a, b| a + b)
        }
    }

    fn element_product(self) -> T {
        if Self::IS_SSE2 {
            by_pairs(self, number::<T>(1.0), |a, b| a * b)
        } else {
            self.reduce_parts(|a, b| a * b)
        }
    }
}

#[binding("Vectors",
    impl Arrays<f32, 2> for Vec2; impl Arrays<f32, 3> for Vec3, Vec3A; impl Arrays<f32, 4> for Vec4;
    impl Arrays<f64, 2> for DVec2; impl Arrays<f64, 3> for DVec3; impl Arrays<f64, 4> for DVec4;
    impl Arrays<i32, 2> for IVec2; impl Arrays<i32, 3> for IVec3; impl Arrays<i32, 4> for IVec4;
    impl Arrays<u32, 2> for UVec2; impl Arrays<u32, 3> for UVec3; impl Arrays<u32, 4> for UVec4;
)]
pub trait Arrays<T: GpuType, const N: usize>: GpuType + Parts<T> {
    fn from_array(array: [T; N]) -> Self {
        Self::from_parts(|k| array[k])
    }

    fn to_array(&self) -> [T; N] {
        std::array::from_fn(|k| self.part(k))
    }
}

#[binding("Vectors",
    impl Comparisons<f32, BVec2> for Vec2; impl Comparisons<f32, BVec3> for Vec3;
    impl Comparisons<f32, BVec3A> for Vec3A; impl Comparisons<f32, Mask4> for Vec4;
    impl Comparisons<f64, BVec2> for DVec2; impl Comparisons<f64, BVec3> for DVec3; impl Comparisons<f64, BVec4> for DVec4;
    impl Comparisons<i32, BVec2> for IVec2; impl Comparisons<i32, BVec3> for IVec3; impl Comparisons<i32, BVec4> for IVec4;
    impl Comparisons<u32, BVec2> for UVec2; impl Comparisons<u32, BVec3> for UVec3; impl Comparisons<u32, BVec4> for UVec4;
)]
pub trait Comparisons<T: Real, M: GpuType + Parts<bool>>: Lanes<T> {
    fn select(mask: M, if_true: Self, if_false: Self) -> Self {
        Self::from_parts(|k| if mask.part(k) { if_true.part(k) } else { if_false.part(k) })
    }

    fn cmpeq(self, other: Self) -> M {
        M::from_parts(|k| self.part(k) == other.part(k))
    }

    fn cmpne(self, other: Self) -> M {
        M::from_parts(|k| self.part(k) != other.part(k))
    }

    fn cmplt(self, other: Self) -> M {
        M::from_parts(|k| self.part(k) < other.part(k))
    }

    fn cmple(self, other: Self) -> M {
        M::from_parts(|k| self.part(k) <= other.part(k))
    }

    fn cmpgt(self, other: Self) -> M {
        other.cmplt(self)
    }

    fn cmpge(self, other: Self) -> M {
        other.cmple(self)
    }
}

#[binding("Vectors of floats or `i32`",
    impl Signed<f32> for Vec2, Vec3, Vec3A, Vec4;
    impl Signed<f64> for DVec2, DVec3, DVec4;
    impl Signed<i32> for IVec2, IVec3, IVec4;
)]
pub trait Signed<T: Real>: Vectors<T> {
    fn abs(self) -> Self {
        self.map_parts(|x| x.abs())
    }

    fn signum(self) -> Self {
        self.map_parts(|x| x.signum())
    }

    fn distance_squared(self, other: Self) -> T {
        (self - other).length_squared()
    }

    fn div_euclid(self, divisors: Self) -> Self {
        self.zip_parts(&divisors, |a, b| a.div_euclid(b))
    }

    fn rem_euclid(self, divisors: Self) -> Self {
        self.zip_parts(&divisors, |a, b| a.rem_euclid(b))
    }
}

#[binding("Vectors of integers",
    impl Integers<i32> for IVec2, IVec3, IVec4;
    impl Integers<u32> for UVec2, UVec3, UVec4;
)]
pub trait Integers<T: Real>: Lanes<T> {
    fn wrapping_add(self, other: Self) -> Self {
        self.zip_parts(&other, |a, b| a.wrapping_add(b))
    }

    fn wrapping_sub(self, other: Self) -> Self {
        self.zip_parts(&other, |a, b| a.wrapping_sub(b))
    }

    fn wrapping_mul(self, other: Self) -> Self {
        self.zip_parts(&other, |a, b| a.wrapping_mul(b))
    }

    fn saturating_add(self, other: Self) -> Self {
        self.zip_parts(&other, |a, b| a.saturating_add(b))
    }

    fn saturating_sub(self, other: Self) -> Self {
        self.zip_parts(&other, |a, b| a.saturating_sub(b))
    }

    fn manhattan_distance(self, other: Self) -> u32 {
        (0..Self::PARTS).map(|k| gap(self.part(k), other.part(k))).sum()
    }

    fn chebyshev_distance(self, other: Self) -> u32 {
        (0..Self::PARTS).fold(0, |most: u32, k| most.max(gap(self.part(k), other.part(k))))
    }
}

#[binding]
fn gap<T: Real>(a: T, b: T) -> u32 {
    cast(greater(a, b).wrapping_sub(lesser(a, b)))
}

#[binding("`Vec2`, `DVec2` and `IVec2`", impl Planar<f32> for Vec2; impl Planar<f64> for DVec2; impl Planar<i32> for IVec2;)]
pub trait Planar<T: Real + Neg<Output = T>>: Lanes<T> {
    fn perp(self) -> Self {
        Self::from_parts(|k| if k == 0 { -self.part(1) } else { self.part(0) })
    }

    fn perp_dot(self, other: Self) -> T {
        self.part(0) * other.part(1) - self.part(1) * other.part(0)
    }

    fn rotate(self, other: Self) -> Self {
        let (x, y) = (self.part(0), self.part(1));
        Self::from_parts(|k| {
            if k == 0 { x * other.part(0) - y * other.part(1) } else { y * other.part(0) + x * other.part(1) }
        })
    }
}
