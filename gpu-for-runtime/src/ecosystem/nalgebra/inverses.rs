//! Determinants and inverses: by cofactors for the smallest sizes, and by elimination for the rest.

use nalgebra::{Const, DimMin, RealField, SMatrix};

use crate::ecosystem::binding::*;

#[binding("Square matrices of floats",
    impl<T: Math + RealField, const D: usize> Inverses<T> for SMatrix<T, D, D> where Const<D>: DimMin<Const<D>, Output = Const<D>>;
)]
pub trait Inverses<T: GpuType>: Sized {
    fn determinant(&self) -> T {
        let at = |i: usize, j: usize| self.part(i + j * D);
        let lower = |a: usize, b: usize| at(1, a) * at(2, b) - at(2, a) * at(1, b);
        match D {
            1 => at(0, 0),
            2 => at(0, 0) * at(1, 1) - at(1, 0) * at(0, 1),
            3 => at(0, 0) * lower(1, 2) - at(0, 1) * lower(0, 2) + at(0, 2) * lower(0, 1),
            _ => {
                let (factors, _, is_odd) = eliminated(*self);
                let product = factors.diagonal().product();
                if is_odd { -product } else { product }
            }
        }
    }

    fn try_inverse(self) -> Option<Self> {
        if D > 4 {
            return by_elimination(self);
        }
        let adjugate = Self::from_fn(|i, j| cofactor(self, j, i));
        let determinant = match D {
            4 => self.column(0).component_mul(&adjugate.row(0).transpose()).reduce_parts(|a, b| a + b),
            _ => self.determinant(),
        };
        if determinant == number::<T>(0.0) {
            return None;
        }
        Some(if D == 4 { adjugate * (number::<T>(1.0) / determinant) } else { adjugate / determinant })
    }
}

/// Where its sign goes decides that of a zero.
#[binding]
fn cofactor<T: Math + RealField, const D: usize>(matrix: SMatrix<T, D, D>, row: usize, column: usize) -> T {
    let at = |i: usize, j: usize| matrix.part(i + usize::from(i >= row) + (j + usize::from(j >= column)) * D);
    let sign = number::<T>(if (row + column) % 2 == 0 { 1.0 } else { -1.0 });
    match D {
        1 => sign,
        2 => sign * at(0, 0),
        3 if (row, column) == (0, 1) => sign * (at(0, 0) * at(1, 1) - at(0, 1) * at(1, 0)),
        3 => sign * at(0, 0) * at(1, 1) - sign * at(0, 1) * at(1, 0),
        _ => {
            let term = |first: usize, second: usize, third: usize, [a, b]: [usize; 2]| {
                sign * at(0, first) * at(a, second) * at(b, third)
            };
            let (down, up) = ([1, 2], [2, 1]);
            term(0, 1, 2, down) - term(0, 1, 2, up) - term(1, 0, 2, down)
                + term(1, 0, 2, up)
                + term(2, 0, 1, down)
                - term(2, 0, 1, up)
        }
    }
}

/// Gaussian elimination with partial pivoting. It gives both triangular factors in one matrix, the exchanges of rows
/// as a matrix, and whether their number is odd. A column with no pivot is passed over.
#[binding]
fn eliminated<T: Math + RealField, const D: usize>(
    mut factors: SMatrix<T, D, D>,
) -> (SMatrix<T, D, D>, SMatrix<T, D, D>, bool) {
    let (mut exchanges, mut is_odd) = (SMatrix::<T, D, D>::identity(), false);
    for k in 0..D {
        let mut pivot = k;
        for i in k + 1..D {
            if factors[(i, k)].abs() > factors[(pivot, k)].abs() {
                pivot = i;
            }
        }
        if factors[(pivot, k)] == number::<T>(0.0) {
            continue;
        }
        (factors, exchanges) = (exchanged(factors, k, pivot), exchanged(exchanges, k, pivot));
        is_odd ^= pivot != k;
        let reciprocal = number::<T>(1.0) / factors[(k, k)];
        for i in k + 1..D {
            let multiplier = factors[(i, k)] * reciprocal;
            factors[(i, k)] = multiplier;
            for j in k + 1..D {
                let change = factors[(k, j)] * multiplier;
                factors[(i, j)] -= change;
            }
        }
    }
    (factors, exchanges, is_odd)
}

#[binding]
fn exchanged<T: Math + RealField, const D: usize>(
    matrix: SMatrix<T, D, D>,
    a: usize,
    b: usize,
) -> SMatrix<T, D, D> {
    SMatrix::<T, D, D>::from_fn(|i, j| {
        matrix[(
            if i == a {
                b
            } else if i == b {
                a
            } else {
                i
            },
            j,
        )]
    })
}

/// Solves for each column of the identity, forwards and then backwards.
#[binding]
fn by_elimination<T: Math + RealField, const D: usize>(matrix: SMatrix<T, D, D>) -> Option<SMatrix<T, D, D>> {
    let (factors, mut inverse, _) = eliminated(matrix);
    if !factors.diagonal().all_parts(|pivot| pivot != number::<T>(0.0)) {
        return None;
    }
    for j in 0..D {
        for k in 0..D {
            for i in k + 1..D {
                let change = inverse[(k, j)] * factors[(i, k)];
                inverse[(i, j)] -= change;
            }
        }
        for k in (0..D).rev() {
            inverse[(k, j)] /= factors[(k, k)];
            for i in 0..k {
                let change = inverse[(k, j)] * factors[(i, k)];
                inverse[(i, j)] -= change;
            }
        }
    }
    Some(inverse)
}
