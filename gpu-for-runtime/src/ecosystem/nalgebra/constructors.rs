//! What depends on the exact size: `new`, the axes, and longer or shorter forms.

use nalgebra::{Point, SMatrix, SVector, Scalar};
use num_traits::{One, Zero};

use crate::ecosystem::binding::*;
use crate::library::{Entry, Family};

pub mod twins {
    pub use super::axes::*;
    pub use super::matrices::*;
    pub use super::points::*;
}

/// Every `new`, for the manual.
pub const NEW: Family = Family { title: "Matrices, vectors and points", entries: &[Entry::bound("new")] };

/// Defines traits in a module of their own, and a module that imports them without their names.
macro_rules! families {
    ($module:ident: $($name:ident)* { $($item:item)* }) => {
        mod $module {
            $(pub use defined::$name as _;)*

            #[allow(dead_code)]
            mod defined {
                use crate::ecosystem::nalgebra::constructors::*;
                $($item)*
            }
        }
    };
}

/// The elements come row by row, and the parts column by column.
#[binding]
fn from_rows<M: Parts<T>, T: GpuType, const N: usize>(elements: [T; N]) -> M {
    M::from_parts(|k| elements[k % M::rows() * (N / M::rows()) + k / M::rows()])
}

macro_rules! matrices {
    ($($name:ident($($element:ident)*): $($rows:literal x $columns:literal),*;)*) => {
        families!(matrices: $($name)* {$(
            #[binding("`new`", impl<T: GpuType + Scalar> $name<T> for $(SMatrix<T, $rows, $columns>),*;)]
            pub trait $name<T: GpuType>: GpuType + Parts<T> {
                fn new($($element: T),*) -> Self {
                    from_rows([$($element),*])
                }
            }
        )*});
    };
}

matrices! {
    New1(e0): 1 x 1;
    New2(e0 e1): 1 x 2, 2 x 1;
    New3(e0 e1 e2): 1 x 3, 3 x 1;
    New4(e0 e1 e2 e3): 1 x 4, 2 x 2, 4 x 1;
    New5(e0 e1 e2 e3 e4): 1 x 5, 5 x 1;
    New6(e0 e1 e2 e3 e4 e5): 1 x 6, 2 x 3, 3 x 2, 6 x 1;
    New8(e0 e1 e2 e3 e4 e5 e6 e7): 2 x 4, 4 x 2;
    New9(e0 e1 e2 e3 e4 e5 e6 e7 e8): 3 x 3;
    New10(e0 e1 e2 e3 e4 e5 e6 e7 e8 e9): 2 x 5, 5 x 2;
    New12(e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 e10 e11): 2 x 6, 3 x 4, 4 x 3, 6 x 2;
    New15(e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 e10 e11 e12 e13 e14): 3 x 5, 5 x 3;
    New16(e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 e10 e11 e12 e13 e14 e15): 4 x 4;
    New18(e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 e10 e11 e12 e13 e14 e15 e16 e17): 3 x 6, 6 x 3;
    New20(e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 e10 e11 e12 e13 e14 e15 e16 e17 e18 e19): 4 x 5, 5 x 4;
    New24(e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 e10 e11 e12 e13 e14 e15 e16 e17 e18 e19 e20 e21 e22 e23): 4 x 6, 6 x 4;
    New25(e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 e10 e11 e12 e13 e14 e15 e16 e17 e18 e19 e20 e21 e22 e23 e24): 5 x 5;
    New30(e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 e10 e11 e12 e13 e14 e15 e16 e17 e18 e19 e20 e21 e22 e23 e24 e25 e26 e27 e28 e29): 5 x 6, 6 x 5;
    New36(e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 e10 e11 e12 e13 e14 e15 e16 e17 e18 e19 e20 e21 e22 e23 e24 e25 e26 e27 e28 e29 e30 e31 e32 e33 e34 e35): 6 x 6;
}

macro_rules! points {
    ($($name:ident($($coordinate:ident)*): $size:literal;)*) => {
        families!(points: $($name)* {$(
            #[binding("`new`", impl<T: GpuType + Scalar> $name<T> for Point<T, $size>;)]
            pub trait $name<T: GpuType>: Sized {
                fn new($($coordinate: T),*) -> Self {
                    Self::from([$($coordinate),*])
                }
            }
        )*});
    };
}

points! {
    NewPoint1(x): 1;
    NewPoint2(x y): 2;
    NewPoint3(x y z): 3;
    NewPoint4(x y z w): 4;
    NewPoint5(x y z w a): 5;
    NewPoint6(x y z w a b): 6;
}

macro_rules! axes {
    ($($name:ident::$axis:ident: $($size:literal)*;)*) => {
        /// The unit vectors, for the manual.
        pub const AXES: Family = Family { title: "Vectors", entries: &[$(Entry::bound(stringify!($axis))),*] };

        families!(axes: $($name)* {$(
            #[binding("Vectors", impl<T: GpuType + Scalar + Zero + One> $name for $(SVector<T, $size>),*;)]
            pub trait $name: GpuType {
                #[constant]
                fn $axis() -> Self;
            }
        )*});
    };
}

axes! {
    AxisX::x: 1 2 3 4 5 6;
    AxisY::y: 2 3 4 5 6;
    AxisZ::z: 3 4 5 6;
    AxisW::w: 4 5 6;
}

#[binding("`Vector3` and `Vector4`", impl<T: GpuType + Scalar> Shortened2<T> for SVector<T, 3>, SVector<T, 4>;)]
pub trait Shortened2<T: GpuType + Scalar>: Parts<T> {
    fn xy(&self) -> SVector<T, 2> {
        SVector::<T, 2>::from_parts(|k| self.part(k))
    }
}

#[binding("`Vector4`", impl<T: GpuType + Scalar> Shortened3<T> for SVector<T, 4>;)]
pub trait Shortened3<T: GpuType + Scalar> {
    fn xyz(&self) -> SVector<T, 3> {
        SVector::<T, 3>::from_parts(|k| self.part(k))
    }
}

#[binding("`Point3`", impl<T: GpuType + Scalar + One> Homogeneous<T> for Point<T, 3>;)]
pub trait Homogeneous<T: GpuType + Scalar> {
    fn to_homogeneous(&self) -> SVector<T, 4> {
        SVector::<T, 4>::new(self.x, self.y, self.z, number(1.0))
    }
}
