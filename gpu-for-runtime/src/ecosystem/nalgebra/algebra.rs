//! Sums, products and norms.

use std::ops::Div;

use nalgebra::{
    ClosedAddAssign, ClosedDivAssign, ClosedMulAssign, ClosedSubAssign, RealField, SMatrix, SVector, Scalar,
};
use num_traits::{One, Zero};

use crate::ecosystem::binding::*;

/// A number that can be added, subtracted and multiplied.
pub trait Ring: Math + Scalar + Zero + One + ClosedAddAssign + ClosedSubAssign + ClosedMulAssign {}

impl<T: Math + Scalar + Zero + One + ClosedAddAssign + ClosedSubAssign + ClosedMulAssign> Ring for T {}

#[binding("Matrices and vectors", impl<T: Ring, const R: usize, const C: usize> Rings<T> for SMatrix<T, R, C>;)]
pub trait Rings<T: GpuType>: Sized {
    fn sum(&self) -> T {
        (0..R * C).fold(number::<T>(0.0), |sum, k| sum + self.part(k))
    }

    fn product(&self) -> T {
        self.reduce_parts(|a, b| a * b)
    }

    // A short column starts from its first term, and one of four adds every other term first.
    fn dot(&self, other: &Self) -> T {
        let terms = self.component_mul(other);
        match (R, C) {
            (2 | 3, 1) => terms.reduce_parts(|a, b| a + b),
            (4, 1) => (terms.part(0) + terms.part(2)) + (terms.part(1) + terms.part(3)),
            _ => terms.sum(),
        }
    }

    fn add_scalar(&self, addend: T) -> Self {
        self.map_parts(|x| x + addend)
    }

    fn component_mul(&self, other: &Self) -> Self {
        self.zip_parts(other, |a, b| a * b)
    }

    fn component_div(&self, other: &Self) -> Self
    where
        T: ClosedDivAssign + Div<Output = T>,
    {
        self.zip_parts(other, |a, b| a / b)
    }
}

#[binding("Matrices and vectors of floats", impl<T: Math + RealField, const R: usize, const C: usize> Reals<T> for SMatrix<T, R, C>;)]
pub trait Reals<T: GpuType>: Sized {
    fn norm_squared(&self) -> T {
        (0..C).fold(number::<T>(0.0), |sum, j| sum + self.column(j).dot(&self.column(j)))
    }

    fn norm(&self) -> T {
        self.norm_squared().sqrt()
    }

    fn magnitude_squared(&self) -> T {
        self.norm_squared()
    }

    fn magnitude(&self) -> T {
        self.norm()
    }

    fn metric_distance(&self, other: &Self) -> T {
        let gap = *self - *other;
        gap.component_mul(&gap).sum().sqrt()
    }

    fn scale(&self, factor: T) -> Self {
        *self * factor
    }

    fn unscale(&self, divisor: T) -> Self {
        *self / divisor
    }

    fn normalize(&self) -> Self {
        *self / self.norm()
    }

    fn try_normalize(&self, least_norm: T) -> Option<Self> {
        if self.norm() <= least_norm { None } else { Some(self.normalize()) }
    }

    fn normalize_mut(&mut self) -> T {
        let norm = self.norm();
        *self = *self / norm;
        norm
    }

    fn cap_magnitude(&self, most: T) -> Self {
        if self.norm() > most { *self * (most / self.norm()) } else { *self }
    }

    fn mean(&self) -> T {
        self.sum() / cast::<T, usize>(R * C)
    }

    fn angle(&self, other: &Self) -> T {
        let (zero, one) = (number::<T>(0.0), number::<T>(1.0));
        if self.norm() == zero || other.norm() == zero {
            return zero;
        }
        let cosine = self.dot(other) / (self.norm() * other.norm());
        (if cosine.abs() > one { one.copysign(cosine) } else { cosine }).acos()
    }
}

#[binding("Vectors", impl<T: Ring, const D: usize> Vectors<T> for SVector<T, D>;)]
pub trait Vectors<T: GpuType>: Sized {
    // With no weight left for `self`, not even a NaN of its own shows.
    fn lerp(&self, end: &Self, share: T) -> Self {
        let rest = number::<T>(1.0) - share;
        if rest == number::<T>(0.0) { *end * share } else { *end * share + *self * rest }
    }
}

#[binding("`Vector2`", impl<T: Ring> Planar<T> for SVector<T, 2>;)]
pub trait Planar<T: GpuType> {
    fn perp(&self, other: &Self) -> T {
        self.x * other.y - self.y * other.x
    }
}

#[binding("`Vector3` and `RowVector3`", impl<T: Ring> Spatial<T> for SMatrix<T, 3, 1>, SMatrix<T, 1, 3>;)]
pub trait Spatial<T: Ring>: GpuType + Parts<T> {
    fn cross(&self, other: &Self) -> Self {
        Self::from_parts(|k| {
            self.part((k + 1) % 3) * other.part((k + 2) % 3)
                - self.part((k + 2) % 3) * other.part((k + 1) % 3)
        })
    }
}
