//! The methods of quaternions.

use super::{Aligned3, IS_SSE2, Quat, Scalar, Vec3, Vec4};
use crate::ecosystem::binding::*;
use crate::ecosystem::glam::floats::angle_of;

pub fn offer_products(request: &mut Request<'_>) {
    request.offer("Mul", <Quat as Quaternions>::mul_quat__needs_gpu_fn);
    request.offer("Mul", <Quat as Quaternions>::mul_vec3__needs_gpu_fn);
}

#[binding("`Quat`", impl Quaternions for Quat;)]
pub trait Quaternions: Sized {
    fn from_xyzw(x: Scalar, y: Scalar, z: Scalar, w: Scalar) -> Self {
        Self::from_vec4(Vec4::new(x, y, z, w))
    }

    fn from_array(array: [Scalar; 4]) -> Self {
        Self::from_parts(|k| array[k])
    }

    fn from_vec4(vector: Vec4) -> Self {
        Self::from_parts(|k| vector.part(k))
    }

    fn to_array(&self) -> [Scalar; 4] {
        (*self).into()
    }

    fn xyz(self) -> Vec3 {
        Vec4::from(self).truncate()
    }

    fn from_axis_angle(axis: Vec3, angle: Scalar) -> Self {
        let (sine, cosine) = (angle * 0.5).sin_cos();
        Self::from_vec4((axis * sine).extend(cosine))
    }

    fn from_scaled_axis(turn: Vec3) -> Self {
        let angle = turn.length();
        if angle == 0.0 { Self::IDENTITY } else { Self::from_axis_angle(turn / angle, angle) }
    }

    fn from_rotation_x(angle: Scalar) -> Self {
        about_axis(0, angle)
    }

    fn from_rotation_y(angle: Scalar) -> Self {
        about_axis(1, angle)
    }

    fn from_rotation_z(angle: Scalar) -> Self {
        about_axis(2, angle)
    }

    fn from_rotation_arc(from: Vec3, to: Vec3) -> Self {
        let (cosine, parallel) = (from.dot(to), 1.0 - 2.0 * Scalar::EPSILON);
        if cosine > parallel {
            Self::IDENTITY
        } else if cosine < -parallel {
            Self::from_axis_angle(from.any_orthonormal_vector(), number(std::f64::consts::PI))
        } else {
            Self::from_vec4(from.cross(to).extend(1.0 + cosine)).normalize()
        }
    }

    fn to_axis_angle(self) -> (Vec3, Scalar) {
        let sine = self.xyz().length();
        if sine >= 1e-8 { (self.xyz() / sine, 2.0 * sine.atan2(self.w)) } else { (Vec3::X, 0.0) }
    }

    fn conjugate(self) -> Self {
        Self::from_vec4((-self.xyz()).extend(self.w))
    }

    fn inverse(self) -> Self {
        self.conjugate()
    }

    fn dot(self, other: Self) -> Scalar {
        Vec4::from(self).dot(other.into())
    }

    fn length(self) -> Scalar {
        self.length_squared().sqrt()
    }

    fn length_squared(self) -> Scalar {
        self.dot(self)
    }

    fn normalize(self) -> Self {
        Self::from_vec4(Vec4::from(self).normalize())
    }

    fn is_normalized(self) -> bool {
        Vec4::from(self).is_normalized()
    }

    fn is_finite(self) -> bool {
        Vec4::from(self).is_finite()
    }

    fn is_nan(self) -> bool {
        Vec4::from(self).is_nan()
    }

    fn abs_diff_eq(self, other: Self, tolerance: Scalar) -> bool {
        Vec4::from(self).abs_diff_eq(other.into(), tolerance)
    }

    fn angle_between(self, other: Self) -> Scalar {
        angle_of(self.dot(other).abs()) * 2.0
    }

    fn lerp(self, end: Self, share: Scalar) -> Self {
        let cosine = self.dot(end);
        let is_near = if IS_SSE2 { cosine.is_sign_positive() } else { cosine >= 0.0 };
        blend(self, if is_near { end } else { -end }, share)
    }

    fn slerp(self, end: Self, share: Scalar) -> Self {
        let cosine = self.dot(end);
        let (end, cosine) = if cosine < 0.0 { (-end, -cosine) } else { (end, cosine) };
        if cosine > 1.0 - Scalar::EPSILON {
            return blend(self, end, share);
        }
        let angle = angle_of(cosine);
        (self * (angle * (1.0 - share)).sin() + end * (angle * share).sin()) * angle.sin().recip()
    }

    fn mul_vec3(self, vector: Vec3) -> Vec3 {
        let (axis, vector) = (Aligned3::from(self.xyz()), Aligned3::from(vector));
        let along = vector * (self.w * self.w - axis.length_squared()) + axis * (vector.dot(axis) * 2.0);
        (along + axis.cross(vector) * (self.w * 2.0)).into()
    }

    // Hamilton's product, as a sum over the lanes of `self`.
    fn mul_quat(self, other: Self) -> Self {
        let [x, y, z, w] = other.to_array();
        let first = Vec4::new(x, y, z, w) * self.w + Vec4::new(w, -z, y, -x) * self.x;
        let (third, fourth) = (Vec4::new(z, w, -x, -y) * self.y, Vec4::new(-y, x, w, -z) * self.z);
        Self::from_vec4(if IS_SSE2 { first + (third + fourth) } else { first + third + fourth })
    }
}

#[binding]
fn about_axis(axis: usize, angle: Scalar) -> Quat {
    let (sine, cosine) = (angle * 0.5).sin_cos();
    Quat::from_parts(|k| if k == axis { sine } else if k == 3 { cosine } else { 0.0 })
}

#[binding]
fn blend(start: Quat, end: Quat, share: Scalar) -> Quat {
    (start * (1.0 - share) + end * share).normalize()
}
