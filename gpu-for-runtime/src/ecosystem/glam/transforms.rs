//! Matrices as rotations, scalings and translations.

use glam::Vec3Swizzles;

use super::{Mat2, Mat3, Mat4, Quat, Scalar, Vec2, Vec3, Vec4};
use crate::ecosystem::binding::*;
use crate::ecosystem::glam::squares::combination;

/// A matrix that can stand for a rotation in space.
#[binding(impl Spatial for Mat3, Mat4;)]
pub trait Spatial: GpuType + Foreign {
    #[code(match Self::PARTS {
        3 => Callee::plain("identity".into()),
        _ => body(linker, in_four::gpu_fn),
    })]
    fn of_rotation(rotation: Mat3) -> Self;
}

#[binding]
fn in_four(rotation: Mat3) -> Mat4 {
    Mat4::from_mat3(rotation)
}

/// The rotation about the axis with this number.
#[binding]
fn about_axis(axis: usize, angle: Scalar) -> Mat3 {
    let (sine, cosine) = angle.sin_cos();
    let element = |i: usize, j: usize| match (i == axis || j == axis, i == j) {
        (true, is_diagonal) => Scalar::from(is_diagonal),
        (false, true) => cosine,
        (false, false) => if i == (j + 1) % 3 { sine } else { -sine },
    };
    Mat3::from_parts(|j| Vec3::from_parts(|i| element(i, j)))
}

/// A symmetric part with this diagonal, plus the matrix of a cross product with `skew`.
#[binding]
fn from_symmetric<F: Fn(usize, usize) -> Scalar>(diagonal: Vec3, off_diagonal: F, skew: Vec3) -> Mat3 {
    let element = |i: usize, j: usize| {
        if i == j {
            return diagonal.part(i);
        }
        let (symmetric, turn) = (off_diagonal(i.min(j), i.max(j)), skew.part(3 - i - j));
        if i == (j + 1) % 3 { symmetric + turn } else { symmetric - turn }
    };
    Mat3::from_parts(|j| Vec3::from_parts(|i| element(i, j)))
}

#[binding("`Mat3` and `Mat4`", impl Rotations for Mat3, Mat4;)]
pub trait Rotations: Spatial {
    fn from_quat(rotation: Quat) -> Self {
        let (axis, doubled) = (rotation.xyz(), rotation.xyz() + rotation.xyz());
        let squares = axis * doubled;
        let diagonal = 1.0 - (squares.yxx() + squares.zzy());
        Self::of_rotation(from_symmetric(diagonal, |i, j| axis.part(i) * doubled.part(j), doubled * rotation.w))
    }

    fn from_axis_angle(axis: Vec3, angle: Scalar) -> Self {
        let (sine, cosine) = angle.sin_cos();
        let versine = 1.0 - cosine;
        let diagonal = axis * axis * versine + cosine;
        Self::of_rotation(from_symmetric(diagonal, |i, j| axis.part(i) * axis.part(j) * versine, axis * sine))
    }

    fn from_rotation_x(angle: Scalar) -> Self {
        Self::of_rotation(about_axis(0, angle))
    }

    fn from_rotation_y(angle: Scalar) -> Self {
        Self::of_rotation(about_axis(1, angle))
    }

    fn from_rotation_z(angle: Scalar) -> Self {
        Self::of_rotation(about_axis(2, angle))
    }
}

#[binding("`Mat3`", impl Transforms2 for Mat3;)]
pub trait Transforms2: Sized {
    fn from_translation(translation: Vec2) -> Self {
        Self::from_cols(Vec3::X, Vec3::Y, translation.extend(1.0))
    }

    fn from_scale(scale: Vec2) -> Self {
        Self::from_diagonal(scale.extend(1.0))
    }

    fn from_angle(angle: Scalar) -> Self {
        Self::from_rotation_z(angle)
    }

    fn transform_point2(&self, point: Vec2) -> Vec2 {
        self.transform_vector2(point) + self.z_axis.truncate()
    }

    fn transform_vector2(&self, vector: Vec2) -> Vec2 {
        Mat2::from_cols(self.x_axis.truncate(), self.y_axis.truncate()) * vector
    }
}

#[binding("`Mat4`", impl Transforms3 for Mat4;)]
pub trait Transforms3: Sized {
    fn from_translation(translation: Vec3) -> Self {
        Self::from_cols(Vec4::X, Vec4::Y, Vec4::Z, translation.extend(1.0))
    }

    fn from_scale(scale: Vec3) -> Self {
        Self::from_diagonal(scale.extend(1.0))
    }

    fn from_rotation_translation(rotation: Quat, translation: Vec3) -> Self {
        Self { w_axis: translation.extend(1.0), ..Self::from_quat(rotation) }
    }

    fn from_scale_rotation_translation(scale: Vec3, rotation: Quat, translation: Vec3) -> Self {
        let unscaled = Self::from_rotation_translation(rotation, translation);
        Self::from_parts(|k| if k < 3 { unscaled.part(k) * scale.part(k) } else { unscaled.w_axis })
    }

    fn transform_point3(&self, point: Vec3) -> Vec3 {
        (*self * point.extend(1.0)).truncate()
    }

    fn transform_vector3(&self, vector: Vec3) -> Vec3 {
        combination::<Self, Vec4, Vec3, Scalar>(*self, vector).truncate()
    }

    fn project_point3(&self, point: Vec3) -> Vec3 {
        let image = *self * point.extend(1.0);
        image.truncate() / image.w
    }
}
