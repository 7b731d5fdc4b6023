//! The methods that move a matrix's elements, or pick among them. Parts are in the order of columns.

use std::slice::Iter;

use nalgebra::{RowSVector, SMatrix, SVector, Scalar, SimdPartialOrd};
use num_traits::{One, Signed, Zero};

use crate::ecosystem::binding::*;

#[binding("Matrices and vectors", impl<T: Math + Scalar, const R: usize, const C: usize> Matrices<T, R, C> for SMatrix<T, R, C>;)]
pub trait Matrices<T: GpuType + Scalar, const R: usize, const C: usize>: Sized {
    fn repeat(value: T) -> Self {
        Self::from_parts(|_| value)
    }

    fn from_element(value: T) -> Self {
        Self::repeat(value)
    }

    fn from_fn<F: FnMut(usize, usize) -> T>(mut element: F) -> Self {
        Self::from_parts(|k| element(k % R, k / R))
    }

    fn from_column_slice(values: &[T]) -> Self {
        assert!(values.len() >= R * C, "Matrix init. from iterator: iterator not long enough.");
        Self::from_parts(|k| values[k])
    }

    fn from_row_slice(values: &[T]) -> Self {
        assert!(
            values.len() == R * C,
            "Matrix init. error: the slice did not contain the right number of elements."
        );
        Self::from_fn(|i, j| values[i * C + j])
    }

    fn from_columns(columns: &[SVector<T, R>]) -> Self {
        assert!(columns.len() == C, "Invalid number of columns provided to build this matrix.");
        Self::from_fn(|i, j| columns[j].part(i))
    }

    fn from_rows(rows: &[RowSVector<T, C>]) -> Self {
        assert!(rows.len() == R, "Invalid number of rows provided to build this matrix.");
        Self::from_fn(|i, j| rows[i].part(j))
    }

    fn len(&self) -> usize {
        R * C
    }

    fn nrows(&self) -> usize {
        R
    }

    fn ncols(&self) -> usize {
        C
    }

    #[code(Callee { receiver: crate::link::Receiver::Place, ..Callee::plain("borrow_parts".into()) })]
    fn as_slice(&self) -> &[T];

    // nalgebra's own iterator and views have no form on the device. These give the same values.
    #[host(elements)]
    fn iter(&self) -> Iter<'_, T> {
        self.as_slice().iter()
    }

    #[host(owned_column)]
    fn column(&self, j: usize) -> SVector<T, R> {
        assert!(j < C, "Matrix slicing out of bounds.");
        SVector::<T, R>::from_parts(|i| self.part(i + j * R))
    }

    #[host(owned_row)]
    fn row(&self, i: usize) -> RowSVector<T, C> {
        assert!(i < R, "Matrix slicing out of bounds.");
        RowSVector::<T, C>::from_parts(|j| self.part(i + j * R))
    }

    fn into_owned(self) -> Self {
        self
    }

    fn clone_owned(&self) -> Self {
        *self
    }

    fn set_column(&mut self, j: usize, column: &SVector<T, R>) {
        assert!(j < C, "Matrix slicing out of bounds.");
        for i in 0..R {
            *self.part_mut(i + j * R) = column.part(i);
        }
    }

    fn set_row(&mut self, i: usize, row: &RowSVector<T, C>) {
        assert!(i < R, "Matrix slicing out of bounds.");
        for j in 0..C {
            *self.part_mut(i + j * R) = row.part(j);
        }
    }

    fn transpose(&self) -> SMatrix<T, C, R> {
        SMatrix::<T, C, R>::from_fn(|i, j| self.part(j + i * R))
    }

    fn map<U: GpuType + Scalar, F: FnMut(T) -> U>(&self, mut change: F) -> SMatrix<U, R, C> {
        SMatrix::<U, R, C>::from_parts(|k| change(self.part(k)))
    }

    fn zip_map<U: GpuType + Scalar, V: GpuType + Scalar, F: FnMut(T, U) -> V>(
        &self,
        other: &SMatrix<U, R, C>,
        mut join: F,
    ) -> SMatrix<V, R, C> {
        SMatrix::<V, R, C>::from_parts(|k| join(self.part(k), other.part(k)))
    }
}

#[inline(always)]
fn elements<T: Scalar, const R: usize, const C: usize>(matrix: &SMatrix<T, R, C>) -> Iter<'_, T> {
    matrix.as_slice().iter()
}

#[inline(always)]
fn owned_column<T: Scalar, const R: usize, const C: usize>(
    matrix: &SMatrix<T, R, C>,
    j: usize,
) -> SVector<T, R> {
    matrix.column(j).into_owned()
}

#[inline(always)]
fn owned_row<T: Scalar, const R: usize, const C: usize>(
    matrix: &SMatrix<T, R, C>,
    i: usize,
) -> RowSVector<T, C> {
    matrix.row(i).into_owned()
}

#[binding("Matrices and vectors", impl<T: Math + Scalar + Zero, const R: usize, const C: usize> Zeros<T> for SMatrix<T, R, C>;)]
pub trait Zeros<T>: GpuType {
    #[constant]
    fn zeros() -> Self;

    #[constant]
    fn identity() -> Self
    where
        T: One;
}

#[binding("Matrices and vectors",
    impl<T, const R: usize, const C: usize> Ordered<T> for SMatrix<T, R, C> where T: Math + Scalar + Zero + PartialOrd + SimdPartialOrd;
)]
pub trait Ordered<T: GpuType>: Sized {
    fn inf(&self, other: &Self) -> Self {
        self.zip_parts(other, |a, b| if a <= b { a } else { b })
    }

    fn sup(&self, other: &Self) -> Self {
        self.zip_parts(other, |a, b| if a >= b { a } else { b })
    }

    fn min(&self) -> T {
        self.reduce_parts(|a, b| if a <= b { a } else { b })
    }

    fn max(&self) -> T {
        self.reduce_parts(|a, b| if a >= b { a } else { b })
    }

    fn abs(&self) -> Self
    where
        T: Signed,
    {
        self.map_parts(|x| x.abs())
    }

    fn amin(&self) -> T
    where
        T: Signed + nalgebra::SimdValue<SimdBool = bool>,
    {
        self.abs().min()
    }

    fn amax(&self) -> T
    where
        T: Signed + nalgebra::SimdValue<SimdBool = bool>,
    {
        self.abs().max()
    }
}

#[binding("Square matrices", impl<T: Math + Scalar + Zero + One + std::ops::AddAssign, const D: usize> Squares<T, D> for SMatrix<T, D, D>;)]
pub trait Squares<T: GpuType + Scalar, const D: usize>: Sized {
    fn from_diagonal(diagonal: &SVector<T, D>) -> Self {
        Self::from_fn(|i, j| if i == j { diagonal.part(i) } else { number(0.0) })
    }

    fn from_diagonal_element(value: T) -> Self {
        Self::from_diagonal(&SVector::<T, D>::repeat(value))
    }

    fn diagonal(&self) -> SVector<T, D> {
        SVector::<T, D>::from_parts(|k| self.part(k + k * D))
    }

    fn trace(&self) -> T {
        (0..D).fold(number::<T>(0.0), |sum, k| sum + self.part(k + k * D))
    }
}
