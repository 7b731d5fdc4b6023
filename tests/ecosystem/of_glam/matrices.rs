use std::array::from_fn;

use glam::*;

use crate::compare::{Source, inputs, ordinary_inputs};

/// The cases of every matrix, and then those given.
macro_rules! any_matrix {
    ($matrix:ident, $vector:ident, $lane:ident, |$a:ident, $b:ident, $v:ident, $s:ident| [$($case:expr),* $(,)?]) => {{
        let all = inputs(|from| {
            let [a, b] = from_fn(|_| $matrix::from_cols_array(&from_fn(|_| from.number() as $lane)));
            (a, b, $vector::from_array(from_fn(|_| from.number() as $lane)), from.number() as $lane)
        });
        compare!(all, |($a, $b, $v, $s)| [
            [$a + $b, $a - &$b, -$a, $a * $s, $s * $a, $a / $s, $a.mul_scalar($s), $a.abs()],
            [$a * $b, $a.transpose(), $matrix::from_diagonal($v), $matrix::from_cols_array(&$a.to_cols_array())],
            $matrix::from_cols_array_2d(&$a.to_cols_array_2d()),
            [$a * $v, $a.diagonal(), $a.col(1), $a.row(1), $a.y_axis],
            $a.determinant(),
            $a.inverse(),
            $a.try_inverse(),
            [$a.is_finite(), $a.is_nan(), $a.abs_diff_eq($b, $s), $a == $b],
            [[$a, $b].iter().sum::<$matrix>(), [$a, $b].iter().product()],
            $($case),*
        ]);
    }};
}

macro_rules! precision {
    ($module:ident: $lane:ident, $($alias:ident = $ty:ident),*; $cast:ident) => {
        mod $module {
            use super::{Source, from_fn, inputs, ordinary_inputs};
            $(use glam::$ty as $alias;)*

            #[test]
            fn of_two_columns() {
                any_matrix!(Mat2, Vec2, $lane, |a, b, v, s| [[Mat2::from_cols(v, -v), a.mul_mat2(&b)], a.mul_vec2(v)]);
            }

            #[test]
            fn of_three_columns() {
                any_matrix!(Mat3, Vec3, $lane, |a, b, v, s| [
                    [Mat3::from_cols(v, -v, b.x_axis), a.mul_mat3(&b), Mat3::from_mat4(Mat4::from_mat3(a))],
                    [Mat3::from_translation(v.truncate()), Mat3::from_scale(v.truncate())],
                    Mat3::from_quat(Quat::from_vec4(v.extend(s))),
                    (a.mul_vec3(v), [a.transform_point2(v.truncate()), a.transform_vector2(v.truncate())]),
                ]);
            }

            #[test]
            fn of_four_columns() {
                any_matrix!(Mat4, Vec4, $lane, |a, b, v, s| [
                    [Mat4::from_cols(v, -v, b.x_axis, v), a.mul_mat4(&b), Mat4::from_translation(v.truncate())],
                    [Mat4::from_scale(v.truncate()), Mat4::from_quat(Quat::from_vec4(v))],
                    Mat4::from_rotation_translation(Quat::from_vec4(v), a.x_axis.truncate()),
                    Mat4::from_scale_rotation_translation(b.y_axis.truncate(), Quat::from_vec4(v), a.x_axis.truncate()),
                    a.mul_vec4(v),
                    [a.transform_point3(v.truncate()), a.transform_vector3(v.truncate()), a.project_point3(v.truncate())],
                ]);
            }

            #[test]
            fn of_quaternions_and_rotations() {
                let make = |from: &mut Source| {
                    let [p, q] = from_fn(|_| Quat::from_array(from_fn(|_| from.number() as $lane)));
                    (p, q, Vec3::from_array(from_fn(|_| from.number() as $lane)), from.number() as $lane)
                };
                compare!(inputs(make), |(p, q, v, s)| [
                    [p + q, p - q, -p, p * s, p / s, Quat::from_xyzw(s, p.x, v.y, q.w), Quat::from_array(p.to_array())],
                    [p * q, p.mul_quat(q), [p, q].iter().product(), [p, q].iter().sum()],
                    // `lerp` looks at the sign of this product, which a NaN leaves open.
                    [p.conjugate(), p.inverse(), p.normalize(), if p.dot(q).is_nan() { p } else { p.lerp(q, s) }],
                    [p * v, p.mul_vec3(v), p.xyz()],
                    [p.dot(q), p.length(), p.length_squared()],
                    [p.is_normalized(), p.is_finite(), p.is_nan(), p.abs_diff_eq(q, s), p == q],
                    (Vec4::from(p), p.$cast()),
                ]);
                let units = ordinary_inputs(make).into_iter().map(|(p, q, v, s)| (p.normalize(), q.normalize(), v.normalize(), s));
                compare!(Vec::from_iter(units), |(p, q, v, s)| [
                    Quat::from_axis_angle(v, s), Quat::from_scaled_axis(v * s), Quat::from_scaled_axis(Vec3::ZERO),
                    Quat::from_rotation_x(s), Quat::from_rotation_y(s), Quat::from_rotation_z(s),
                    Quat::from_rotation_arc(v, p * v), Quat::from_rotation_arc(Vec3::X, Vec3::X), Quat::from_rotation_arc(Vec3::Y, -Vec3::Y),
                    p.to_axis_angle(), Quat::IDENTITY.to_axis_angle(), p.angle_between(q), p.slerp(q, s / 4.0), p.slerp(p, s),
                    Mat2::from_angle(s), Mat3::from_angle(s), Mat3::from_axis_angle(v, s), Mat4::from_axis_angle(v, s),
                    Mat3::from_rotation_x(s), Mat3::from_rotation_y(s), Mat3::from_rotation_z(s),
                    Mat4::from_rotation_x(s), Mat4::from_rotation_y(s), Mat4::from_rotation_z(s),
                ] within 20.0 * $lane::EPSILON);
            }
        }
    };
}

precision!(single: f32, Vec2 = Vec2, Vec3 = Vec3, Vec4 = Vec4, Mat2 = Mat2, Mat3 = Mat3, Mat4 = Mat4, Quat = Quat; as_dquat);
precision!(double: f64, Vec2 = DVec2, Vec3 = DVec3, Vec4 = DVec4, Mat2 = DMat2, Mat3 = DMat3, Mat4 = DMat4, Quat = DQuat; as_quat);

#[test]
fn of_aligned_vectors() {
    let all = inputs(|from| Mat4::from_cols_array(&from_fn(|_| from.number() as f32)));
    let all =
        all.iter().map(|&m| (m, Mat3::from_mat4(m), Quat::from_vec4(m.w_axis), Vec3A::from_vec4(m.row(3))));
    compare!(Vec::from_iter(all), |(large, small, q, v)| [
        small * v,
        small.mul_vec3a(v),
        q * v,
        q.mul_vec3a(v),
        large.transform_point3a(v),
        large.transform_vector3a(v),
    ]);
}
