use std::array::from_fn;

use glam::*;

use crate::compare::{Source, inputs, ordinary_inputs};

/// The cases of every vector, and then those given.
macro_rules! any_vector {
    ($inputs:expr, $vector:ident, |$a:ident, $b:ident, $c:ident, $s:ident| [$($case:expr),* $(,)?]) => {
        compare!($inputs, |($a, $b, $c, $s)| [
            [$a + $b, &$a * $b, $a * $s, $s * &$a, $s + $a, $vector::splat($s), $vector::from_array($a.to_array())],
            [$a.map(|x| x + $s), $vector::from_slice(&$b.to_array()), $a.with_x($s), $a.with_y($s), $vector::ONE],
            [$a.min($b), $a.max($b), $a.clamp($b, $c), $vector::select($a.cmplt($b), $a, $c)],
            [$a.dot($b), $a.length_squared(), $a.min_element(), $a.max_element(), $a.element_sum(), $a.element_product()],
            [$a.min_position(), $a.max_position()],
            [$a.cmpeq($b), $a.cmpne($b), $a.cmple($b), $a.cmpgt($b), $a.cmpge($b)],
            ([$a == $b, $a != $a], [$a.x, $a[1]]),
            ([$a, $b, $c].iter().sum::<$vector>(), [$a, $b].into_iter().product::<$vector>()),
            $($case),*
        ])
    };
}

macro_rules! floats {
    ($($test:ident: $vector:ident of $lane:ident, |$a:ident, $b:ident, $s:ident| [$($case:expr),*] [$($close:expr),*];)*) => {$(
        #[test]
        fn $test() {
            let make = |from: &mut Source| {
                let [a, b, c] = from_fn(|_| $vector::from_array(from_fn(|_| from.number() as $lane)));
                (a, b, c, from.number() as $lane)
            };
            any_vector!(inputs(make), $vector, |$a, $b, c, $s| [
                [$a - $b, $a / $b, $a % $b, -$a, $a - $s, $s - $a, $a / $s, $s / $a, $a % $s, $s % $a],
                [$a.abs(), $a.signum(), $a.div_euclid($b), $a.rem_euclid($b), $a.copysign($b), $a.mul_add($b, c)],
                [$a.length(), $a.length_recip(), $a.distance($b), $a.distance_squared($b)],
                [$a.normalize(), $a.normalize_or($b), $a.normalize_or_zero()],
                ($a.try_normalize(), $a.normalize_and_length()),
                [$a.clamp_length(1.0, $s), $a.clamp_length_min($s), $a.clamp_length_max($s)],
                [$a.project_onto($b), $a.project_onto_normalized($b), $a.reject_from($b), $a.reject_from_normalized($b)],
                [$a.reflect($b), $a.refract($b, $s), $a.lerp($b, $s), $a.midpoint($b), $a.move_towards($b, $s)],
                [$a.floor(), $a.ceil(), $a.round(), $a.trunc(), $a.fract(), $a.fract_gl()],
                [$a.saturate(), $a.step($b), $a.smoothstep($b, c), $a.recip(), $a.sqrt()],
                [$a.is_finite(), $a.is_nan(), $a.is_normalized(), $a.abs_diff_eq($b, $s)],
                $($case),*
            ]);
            compare!(ordinary_inputs(make), |($a, $b, _, $s)| [
                $a.exp(), $a.exp2(), $b.abs().ln(), $b.abs().log2(), $a.abs().powf($s), $a.sin(), $a.cos(), $($close),*
            ] within 100.0 * $lane::EPSILON);
        }
    )*};
}

floats! {
    of_vec2: Vec2 of f32, |a, b, s| [
        [Vec2::new(s, a.x), vec2(a.y, s), a.perp(), a.rotate(b), Vec2::from((s, a.x))], a.extend(s), [a.perp_dot(b), a.angle_to(b)],
        (a.as_dvec2(), (a.as_ivec2(), a.as_uvec2()))
    ] [Vec2::from_angle(s), a.to_angle()];
    of_dvec2: DVec2 of f64, |a, b, s| [
        [DVec2::new(s, a.x), dvec2(a.y, s), a.perp(), a.rotate(b), a.as_vec2().into()], a.extend(s), a.perp_dot(b),
        (a.as_ivec2(), a.as_uvec2())
    ] [DVec2::from_angle(s), a.to_angle(), a.angle_to(b) * 1e-3];
    of_vec3: Vec3 of f32, |a, b, s| [
        [Vec3::new(s, a.x, b.y), vec3(a.y, s, 1.0), a.with_z(s), a.cross(b), (a.truncate(), s).into(), Vec3::from(a.cmplt(b))],
        [a.any_orthogonal_vector(), a.any_orthonormal_vector()], a.any_orthonormal_pair(), a.angle_between(b),
        (a.extend(s), a.to_vec3a()), (a.as_dvec3(), (a.as_ivec3(), a.as_uvec3())), <[f32; 3]>::from(a)
    ] [];
    of_vec3a: Vec3A of f32, |a, b, s| [
        [Vec3A::new(s, a.x, b.y), vec3a(a.y, s, 1.0), a.with_z(s), a.cross(b), Vec3A::from_vec4(a.extend(s))],
        [a.any_orthogonal_vector(), a.any_orthonormal_vector()], a.any_orthonormal_pair(), a.angle_between(b),
        (a.truncate(), [a.to_vec3(), a.into()]), (a.as_dvec3(), (a.as_ivec3(), a.as_uvec3()))
    ] [];
    of_dvec3: DVec3 of f64, |a, b, s| [
        [DVec3::new(s, a.x, b.y), dvec3(a.y, s, 1.0), a.with_z(s), a.cross(b)],
        [a.any_orthogonal_vector(), a.any_orthonormal_vector()], a.any_orthonormal_pair(),
        (a.extend(s), a.truncate()), ((a.as_vec3(), a.as_vec3a()), (a.as_ivec3(), a.as_uvec3()))
    ] [a.angle_between(b)];
    of_vec4: Vec4 of f32, |a, b, s| [
        [Vec4::new(s, a.x, b.y, 2.0), vec4(a.y, s, 1.0, b.w), a.with_z(s), a.with_w(s), (s, a.truncate()).into()],
        (a.as_dvec4(), (a.as_ivec4(), a.as_uvec4()))
    ] [];
    of_dvec4: DVec4 of f64, |a, b, s| [
        [DVec4::new(s, a.x, b.y, 2.0), dvec4(a.y, s, 1.0, b.w), a.with_z(s), a.with_w(s), (a.xy(), b.zw()).into()],
        a.truncate(), (a.as_vec4(), (a.as_ivec4(), a.as_uvec4()))
    ] [];
}

macro_rules! integers {
    ($($test:ident: $vector:ident of $lane:ident from $least:literal, |$a:ident, $b:ident, $c:ident, $s:ident| [$($case:expr),*];)*) => {$(
        #[test]
        fn $test() {
            let all = inputs(|from| {
                let [a, b] = from_fn(|_| $vector::from_array(from_fn(|_| from.integer($least) as $lane)));
                (a, b, $vector::from_array(from_fn(|_| from.integer(1) as $lane)), from.integer(1) as $lane)
            });
            any_vector!(all, $vector, |$a, $b, $c, $s| [
                [$a + $c - 1, $a / $c, $a % $c, $a / $s, !$a, $a & $b, $a | $s, $a ^ $b, $a << 3u8, $a >> ($c & 7)],
                [$a.wrapping_add($vector::MAX), $a.wrapping_sub($b), $a.wrapping_mul($b << 26)],
                [$a.saturating_add($vector::MAX), $a.saturating_sub($b)],
                [$a.manhattan_distance($b), $a.chebyshev_distance(!$b)],
                $($case),*
            ]);
        }
    )*};
}

integers! {
    of_ivec2: IVec2 of i32 from -90, |a, b, c, s| [
        [IVec2::new(s, a.x), ivec2(a.y, s), -a, a.abs(), a.signum(), a.div_euclid(c), a.rem_euclid(-c), a.perp(), a.rotate(b)],
        [a.distance_squared(b), a.perp_dot(b)], a.extend(s), (a.as_vec2(), (a.as_dvec2(), a.as_uvec2()))
    ];
    of_ivec3: IVec3 of i32 from -90, |a, b, c, s| [
        [IVec3::new(s, a.x, b.y), ivec3(a.y, s, 1), a.with_z(s), a.cross(b), a.abs(), a.signum(), a.div_euclid(c), a.rem_euclid(c)],
        (a.extend(a.distance_squared(b)), a.truncate()), ((a.as_vec3(), a.as_vec3a()), (DVec3::from(a), a.as_uvec3())), a.as_dvec3()
    ];
    of_ivec4: IVec4 of i32 from -90, |a, b, c, s| [
        [IVec4::new(s, a.x, b.y, 2), ivec4(a.y, s, 1, 0), a.with_z(s), a.with_w(s), a.abs(), a.signum(), a.div_euclid(c), a.rem_euclid(c)],
        (a.truncate(), a.distance_squared(b)), (a.as_vec4(), (a.as_dvec4(), a.as_uvec4()))
    ];
    of_uvec2: UVec2 of u32 from 0, |a, b, c, s| [
        [UVec2::new(s, a.x), uvec2(a.y, s)], a.extend(s), ((!a).as_vec2(), (a.as_dvec2(), (!a).as_ivec2()))
    ];
    of_uvec3: UVec3 of u32 from 0, |a, b, c, s| [
        [UVec3::new(s, a.x, b.y), uvec3(a.y, s, 1), a.with_z(s), a.cross(a * s)], (a.extend(s), a.truncate()),
        ((a.as_vec3(), a.as_vec3a()), (a.as_dvec3(), a.as_ivec3()))
    ];
    of_uvec4: UVec4 of u32 from 0, |a, b, c, s| [
        [UVec4::new(s, a.x, b.y, 2), uvec4(a.y, s, 1, 0), a.with_z(s), a.with_w(s)], a.truncate(),
        (a.as_vec4(), (a.as_dvec4(), a.as_ivec4()))
    ];
}

#[test]
fn of_masks() {
    let all = inputs(|from| {
        let lanes: [bool; 4] = from_fn(|_| from.word() % 2 == 1);
        (lanes, BVec3A::new(lanes[2], lanes[0], true), BVec4A::from_array(lanes), BVec3::splat(lanes[1]))
    });
    compare!(all, |([x, y, z, w], a, b, c)| [
        (BVec2::new(x, y) | BVec2::splat(z), BVec4::new(x, y, z, w) ^ BVec4::splat(w)),
        (!a & BVec3A::new(x, y, z), BVec4A::new(w, z, y, x) & !b),
        (BVec3::new(x, y, w) ^ c, (BVec3A::splat(x), BVec4A::splat(y))),
        [
            a.all(),
            a.any(),
            a.test(1),
            b.all(),
            b.any(),
            b.test(3),
            c.all(),
            c.any(),
            c.test(2),
            a == BVec3A::TRUE
        ],
        <[bool; 4]>::from(b),
    ]);
}

#[test]
fn panics_have_the_hosts_messages() {
    let all = vec![(IVec3::new(1, i32::MAX, i32::MIN), 3usize), (IVec3::new(4, 0, -1), 2), (IVec3::ONE, 40)];
    agree!(all, |(a, k)| [
        a[k],
        (a + a).y,
        (IVec3::X - a).z,
        (a * 2).x,
        (7 / a).x,
        (-a).z,
        (a << k as u32).x,
        a.abs().z,
        a.dot(a),
        a.cmplt(IVec3::ZERO).test(k),
        Mat3::IDENTITY.col(k).x,
        Mat3::IDENTITY.row(k).x,
        Vec3::from_slice(&[1.0; 40][..k]).x,
    ]);
}
