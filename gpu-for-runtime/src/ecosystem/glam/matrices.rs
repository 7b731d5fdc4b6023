//! What differs between matrices of two, three and four columns.

use super::{Mat2, Mat3, Mat4, Scalar, Vec2, Vec3, Vec4};
use crate::ecosystem::binding::*;

macro_rules! matrices {
    ($($family:ident $title:literal: $matrix:ident of $vector:ident, $size:literal, $mul_vec:ident, $mul_mat:ident, $($column:ident)* { $($rest:tt)* })*) => {$(
        #[binding($title, impl $family for $matrix;)]
        pub trait $family: Sized {
            fn from_cols($($column: $vector),*) -> Self {
                let columns = [$($column),*];
                Self::from_parts(|k| columns[k])
            }

            fn from_cols_array(values: &[Scalar; $size * $size]) -> Self {
                Self::from_parts(|j| $vector::from_parts(|i| values[j * $size + i]))
            }

            fn from_cols_array_2d(columns: &[[Scalar; $size]; $size]) -> Self {
                Self::from_parts(|k| $vector::from_array(columns[k]))
            }

            fn to_cols_array(&self) -> [Scalar; $size * $size] {
                std::array::from_fn(|k| self.part(k / $size).part(k % $size))
            }

            fn to_cols_array_2d(&self) -> [[Scalar; $size]; $size] {
                std::array::from_fn(|k| self.part(k).to_array())
            }

            fn $mul_vec(&self, vector: $vector) -> $vector {
                *self * vector
            }

            fn $mul_mat(&self, other: &Self) -> Self {
                *self * *other
            }

            fn try_inverse(&self) -> Option<Self> {
                Some(self.inverse()).filter(|it| it.is_finite())
            }

            $($rest)*
        }
    )*};
}

matrices! {
    Matrices2 "`Mat2`": Mat2 of Vec2, 2, mul_vec2, mul_mat2, x_axis y_axis {
        fn from_angle(angle: Scalar) -> Self {
            let direction = Vec2::from_angle(angle);
            Self::from_cols(direction, direction.perp())
        }

        fn determinant(&self) -> Scalar {
            self.x_axis.perp_dot(self.y_axis)
        }

        fn inverse(&self) -> Self {
            let (x, y) = (self.x_axis, self.y_axis);
            Self::from_cols(Vec2::new(y.y, -x.y), Vec2::new(-y.x, x.x)) * self.determinant().recip()
        }
    }

    Matrices3 "`Mat3`": Mat3 of Vec3, 3, mul_vec3, mul_mat3, x_axis y_axis z_axis {
        fn from_mat4(matrix: Mat4) -> Self {
            Self::from_parts(|k| matrix.part(k).truncate())
        }

        fn determinant(&self) -> Scalar {
            self.x_axis.dot(self.y_axis.cross(self.z_axis))
        }

        fn inverse(&self) -> Self {
            let cofactors = Self::from_parts(|k| self.part((k + 1) % 3).cross(self.part((k + 2) % 3)));
            cofactors.transpose() * self.determinant().recip()
        }
    }

    Matrices4 "`Mat4`": Mat4 of Vec4, 4, mul_vec4, mul_mat4, x_axis y_axis z_axis w_axis {
        fn from_mat3(matrix: Mat3) -> Self {
            Self::from_parts(|k| if k < 3 { matrix.part(k).extend(0.0) } else { Vec4::W })
        }

        fn determinant(&self) -> Scalar {
            self.x_axis.dot(Vec4::from_parts(|row| cofactor(*self, row, 0)))
        }

        fn inverse(&self) -> Self {
            Self::from_parts(|j| Vec4::from_parts(|i| cofactor(*self, j, i))) * self.determinant().recip()
        }
    }
}

/// Its minor is expanded along its first column.
#[binding]
fn cofactor(matrix: Mat4, row: usize, column: usize) -> Scalar {
    let at = |i: usize, j: usize| matrix.part(j + usize::from(j >= column)).part(i + usize::from(i >= row));
    let lower = |a: usize, b: usize| at(a, 1) * at(b, 2) - at(a, 2) * at(b, 1);
    let minor = at(0, 0) * lower(1, 2) - at(1, 0) * lower(0, 2) + at(2, 0) * lower(0, 1);
    if (row + column) % 2 == 0 { minor } else { -minor }
}
