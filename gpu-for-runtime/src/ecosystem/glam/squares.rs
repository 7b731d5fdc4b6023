//! The methods of matrices of every size.

use std::ops::{Add, Mul, Sub};

use glam::*;

use super::floats::FloatLanes;
use crate::ecosystem::binding::*;

#[binding("Matrices",
    impl Squares<f32, Vec2> for Mat2; impl Squares<f32, Vec3> for Mat3; impl Squares<f32, Vec4> for Mat4;
    impl Squares<f64, DVec2> for DMat2; impl Squares<f64, DVec3> for DMat3; impl Squares<f64, DVec4> for DMat4;
)]
pub trait Squares<T: Real, V: FloatLanes<T>>:
    GpuType + Parts<V> + Add<Output = Self> + Sub<Output = Self> + Mul<T, Output = Self>
{
    fn from_diagonal(diagonal: V) -> Self {
        Self::from_parts(|j| V::from_parts(|i| if i == j { diagonal.part(i) } else { number(0.0) }))
    }

    fn diagonal(&self) -> V {
        V::from_parts(|k| self.part(k).part(k))
    }

    fn col(&self, position: usize) -> V {
        assert!(position < Self::PARTS, "index out of bounds");
        self.part(position)
    }

    fn row(&self, position: usize) -> V {
        self.transpose().col(position)
    }

    fn transpose(&self) -> Self {
        Self::from_parts(|j| V::from_parts(|i| self.part(i).part(j)))
    }

    fn mul_scalar(&self, factor: T) -> Self {
        *self * factor
    }

    fn abs(&self) -> Self {
        self.map_parts(|column| column.abs())
    }

    fn is_finite(&self) -> bool {
        self.all_parts(|column| column.is_finite())
    }

    fn is_nan(&self) -> bool {
        !self.all_parts(|column| !column.is_nan())
    }

    fn abs_diff_eq(&self, other: Self, tolerance: T) -> bool {
        (*self - other).all_parts(|column| column.all_parts(|x| x.abs() <= tolerance))
    }
}

/// The sum of as many columns as there are weights, each times its weight.
#[binding]
pub fn combination<M: Parts<V>, V: FloatLanes<T>, W: Parts<T>, T: Real>(matrix: M, weights: W) -> V {
    let mut sum = matrix.part(0) * weights.part(0);
    for k in 1..W::PARTS {
        sum = sum + matrix.part(k) * weights.part(k);
    }
    sum
}

#[binding]
pub fn times_vector<M: Parts<V>, V: FloatLanes<T>, T: Real>(matrix: M, vector: V) -> V {
    combination::<M, V, V, T>(matrix, vector)
}

#[binding]
pub fn times_matrix<M: Parts<V>, V: FloatLanes<T>, T: Real>(left: M, right: M) -> M {
    right.map_parts(|column| times_vector::<M, V, T>(left, column))
}
