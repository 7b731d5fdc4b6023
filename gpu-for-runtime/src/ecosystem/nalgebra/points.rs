//! The methods and functions of points.

use nalgebra::{Point, RealField, SVector, Scalar};
use num_traits::Zero;

use super::algebra::Ring;
use crate::ecosystem::binding::*;
use crate::library::{Entry, Family};

#[binding("Points", impl<T: Math + Scalar, const D: usize> Points<T, D> for Point<T, D>;)]
pub trait Points<T: GpuType + Scalar, const D: usize>: GpuType {
    #[constant]
    fn origin() -> Self
    where
        T: Zero;

    fn from_slice(values: &[T]) -> Self {
        Self::from(SVector::<T, D>::from_row_slice(values))
    }

    fn map<U: GpuType + Scalar, F: FnMut(T) -> U>(&self, change: F) -> Point<U, D> {
        Point::<U, D>::from(self.coords.map(change))
    }

    fn lerp(&self, end: &Self, share: T) -> Self
    where
        T: Ring,
    {
        Self::from(self.coords.lerp(&end.coords, share))
    }
}

#[binding("Points of floats", impl<T: Math + RealField, const D: usize> RealPoints for Point<T, D>;)]
pub trait RealPoints: Sized {
    fn inf(&self, other: &Self) -> Self {
        Self::from(self.coords.inf(&other.coords))
    }

    fn sup(&self, other: &Self) -> Self {
        Self::from(self.coords.sup(&other.coords))
    }
}

/// The functions, for the manual.
pub const FUNCTIONS: Family = Family {
    title: "Functions",
    entries: &[Entry::bound("distance"), Entry::bound("distance_squared"), Entry::bound("center")],
};

#[binding(nalgebra)]
pub fn distance<T: Math + RealField, const D: usize>(a: &Point<T, D>, b: &Point<T, D>) -> T {
    (b.coords - a.coords).norm()
}

#[binding(nalgebra)]
pub fn distance_squared<T: Math + RealField, const D: usize>(a: &Point<T, D>, b: &Point<T, D>) -> T {
    (b.coords - a.coords).norm_squared()
}

#[binding(nalgebra)]
pub fn center<T: Math + RealField, const D: usize>(a: &Point<T, D>, b: &Point<T, D>) -> Point<T, D> {
    Point::<T, D>::from((a.coords + b.coords) * number::<T>(0.5))
}
