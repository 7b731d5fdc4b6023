//! Other crates' types wherever a type of the user's can be.

use std::ops::{Add, Deref, Mul};

use glam::{Mat4, Quat, Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles, vec3};
use gpu_for::prelude::*;
use nalgebra::{Matrix2, Point2, RealField, Vector2, Vector3};
use ndarray::Array2;

use crate::compare::inputs;
use crate::harness::catch_panic;

const CORNERS: [Vec2; 3] = [Vec2::X, Vec2::NEG_Y, Vec2::splat(0.5)];
static TURN: Mat4 = Mat4::from_cols(Vec4::Y, Vec4::NEG_X, Vec4::Z, Vec4::W);

#[derive(Clone, Copy, Debug, Default, PartialEq, GpuType)]
struct Body {
    tag: u8,
    place: Vec3A,
    spin: Quat,
    grid: Option<Point2<f64>>,
}

#[test]
fn as_constants_captures_fields_and_patterns() {
    let (pull, frame) = (Vec3::new(0.1, 0.2, 0.3), Matrix2::new(1.0, 2.0, 3.0, 4.0));
    let all = inputs(|from| Body {
        tag: from.word() as u8,
        place: Vec3A::splat(from.number() as f32).with_y(2.0),
        spin: Quat::from_rotation_x(from.integer(0) as f32),
        grid: (from.word() % 2 == 0).then(|| Point2::new(from.number(), 1.0)),
    });
    compare!(all, |body| [
        CORNERS[usize::from(body.tag) % 3] * body.place.x + Vec2::AXES[1],
        (TURN * body.place.extend(1.0)).wzy() + TURN.x_axis.xyz(),
        {
            let Vec3 { x, z, .. } = body.spin * pull;
            Vec3 { x: z, y: x, ..pull }
        },
        [pull[usize::from(body.tag) % 3], pull.y, body.spin.w],
        (frame[(usize::from(body.tag) % 2, 1)], body.grid.map(|at| frame * at.coords)),
        match body.grid {
            Some(nalgebra::OPoint { coords }) => coords.x,
            None => frame.m21,
        },
        [body == Body::default(), body == body, (body.place, 1) != (Vec3A::default(), 1)],
    ]);
}

#[test]
fn elements_come_back_whole_or_by_parts() {
    let mut bodies = vec![Body::default(); 77];
    let (mut masks, mut matrices) = (vec![glam::BVec3A::FALSE; 77], vec![Matrix2::<f32>::zeros(); 77]);
    gpu_for!(0..77usize, |i| {
        bodies[i].place = Vec3A::Y * i as f32;
        bodies[i].place.z = 3.0;
        bodies[i].grid = Some(Point2::new(1.0, i as f64));
        masks[i] = bodies[i].place.cmpgt(Vec3A::splat(2.5));
        matrices[i][(0, 1)] = i as f32;
        matrices[i].m21 += 2.0;
        (&mut matrices[i]).normalize_mut();
    });
    assert_eq!(
        (bodies[76].place, bodies[76].grid),
        (Vec3A::new(0.0, 76.0, 3.0), Some(Point2::new(1.0, 76.0)))
    );
    assert_eq!([masks[2].bitmask(), masks[3].bitmask()], [0b100, 0b110]);
    assert_eq!(matrices[76], Matrix2::new(0.0, 76.0, 2.0, 0.0).normalize());
}

#[derive(Clone, Copy, Debug, GpuType)]
struct Colour(Vec3);

#[gpu_fn]
impl Deref for Colour {
    type Target = Vec3;

    fn deref(&self) -> &Vec3 {
        &self.0
    }
}

#[gpu_fn]
impl Mul<Colour> for Vec3 {
    type Output = Colour;

    fn mul(self, colour: Colour) -> Colour {
        Colour(self * colour.0 * 2.0)
    }
}

#[gpu_fn]
impl From<Colour> for Vec3 {
    fn from(colour: Colour) -> Self {
        colour.0.recip()
    }
}

#[gpu_fn]
trait Luminance {
    fn luminance(&self) -> f32;
}

#[gpu_fn]
impl Luminance for Vec3 {
    fn luminance(&self) -> f32 {
        self.dot(vec3(0.2, 0.7, 0.1))
    }
}

#[test]
fn with_the_users_own_impls() {
    let all = inputs(|from| (Colour(Vec3::X + from.number() as f32), Point2::new(from.number(), 2.0)));
    compare!(all, |(colour, point)| [
        [colour.x, colour[2], colour.length(), colour.luminance()],
        [(Vec3::Y * colour).0, Vec3::from(colour), *colour + 1.0],
        [point.x, point[1], point.coords.y, (point.coords * point.coords.transpose())[(1, 0)]],
    ]);
}

#[test]
fn a_method_that_the_crate_has_too_is_not_taken_for_the_users() {
    #[gpu_fn]
    trait Eases {
        fn lerp_monotonic(self, _: Self, _: f32) -> Self;
    }

    #[gpu_fn]
    impl Eases for Vec3 {
        fn lerp_monotonic(self, _: Self, _: f32) -> Self {
            self
        }
    }

    let mut out = vec![Vec3::ZERO; 2];
    let panic = catch_panic(|| gpu_for!(0..2, |i| out[i] = Vec3::X.lerp_monotonic(Vec3::Y, 0.5)));
    assert!(panic.message.contains("it hides a trait's method"), "{panic:?}");
}

#[test]
fn through_stds_bounds_and_nalgebras() {
    #[gpu_fn]
    fn blend<V: Copy + Add<Output = V> + Mul<f32, Output = V>>(a: V, b: V) -> V {
        a * 0.25 + b * 0.75
    }

    #[gpu_fn]
    fn reflected<T: RealField + Copy>(v: &Vector3<T>, normal: Vector3<T>) -> Vector3<T> {
        let along = normal * (v.dot(&normal) / normal.norm_squared());
        v - along - along
    }

    let all = inputs(|from| Vector3::from_fn(|_, _| from.number() as f32));
    compare!(all, |v| [
        blend(v, Vector3::x()),
        blend(Vec4::splat(v.x), Vec4::W),
        blend(Vector2::new(v.z, 1.0), v.xy()),
        reflected(&v, Vector3::new(1.0, 2.0, 0.5)),
    ]);
}

#[test]
fn in_views_managed_functions_and_ndarrays() {
    #[derive(GpuView)]
    struct Cloud {
        drift: Vec3,
        points: Vec<Vec3>,
    }

    #[gpu_managed]
    fn advance(cloud: &mut Cloud) -> Vec3 {
        let mut centre = Vec3::ZERO;
        for _ in 0..3 {
            gpu_for!(0..cloud.points.len(), |i| cloud.points[i] += cloud.drift);
        }
        gpu_for!(0..cloud.points.len(), |i| centre += cloud.points[i]);
        centre
    }

    let mut cloud = Cloud { drift: Vec3::Z, points: vec![Vec3::X; 33] };
    assert_eq!(
        (advance(&mut cloud), cloud.points[32]),
        (Vec3::new(33.0, 0.0, 99.0), Vec3::new(1.0, 0.0, 3.0))
    );

    let field = Array2::from_shape_fn((3, 5), |(y, x)| Vector2::new(y as f32, x as f32));
    let mut sums = vec![Vector2::zeros(); 3];
    gpu_for!(0..3, |y| sums[y] = field.row(y).sum() + field[[y, 1]]);
    assert_eq!(sums[2], Vector2::new(12.0, 11.0));
}

#[test]
fn an_assertion_shows_its_vectors() {
    let points = vec![Vec3::ONE, Vec3::X];
    let panic = catch_panic(|| gpu_for!(0..2, |i| assert_eq!(points[i], Vec3::ONE)));
    assert!(panic.message.contains("left: Vec3(1.0, 0.0, 0.0)"), "{panic:?}");
}

#[deny(unused_imports)]
mod with_imports_for_loops_alone {
    use glam::{Vec3, Vec3Swizzles};
    use gpu_for::prelude::*;
    use num_traits::{ToPrimitive, Zero};
    use rand::{RngExt, SeedableRng, rngs::SmallRng};

    #[test]
    fn none_is_unused() {
        let mut out = vec![(0, 0.0); 3];
        gpu_for!(0..3, |i| {
            let draw = SmallRng::seed_from_u64(0).random_range(4..5);
            out[i] = (draw + i.to_u8().unwrap(), Vec3::Z.zy().x + f32::zero());
        });
        assert_eq!(out, [(4, 1.0), (5, 1.0), (6, 1.0)]);
    }
}

#[test]
fn an_update_draws_its_index_and_its_value_in_rusts_order() {
    use rand::{Rng, RngExt, SeedableRng, rngs::SmallRng};

    #[gpu_fn]
    fn pick<R: Rng + Send>(rng: &mut R) -> usize {
        rng.random_range(0..4)
    }

    #[gpu_fn]
    fn kick(forces: &mut [Vec2], rng: &mut SmallRng) {
        forces[pick(rng)] += Vec2::splat(pick(rng) as f32);
    }

    macro_rules! run {
        ($each:ident) => {{
            let (mut forces, mut counts, mut own) =
                (vec![Vec2::ZERO; 4], vec![0; 4], vec![[Vec2::ONE; 4]; 9]);
            $each!(0..9, |i: usize| {
                let (mut rng, mut local) = (SmallRng::seed_from_u64(i as u64), [Vec2::ONE; 4]);
                forces[rng.random_range(0..4)] += Vec2::splat(rng.random_range(0..100) as f32);
                counts[pick(&mut rng)] += rng.random_range(0..100);
                local[pick(&mut rng)] *= rng.random::<f32>();
                local[pick(&mut rng)].x += rng.random::<f32>();
                kick(&mut local, &mut rng);
                own[i] = local;
            });
            (forces, counts, own)
        }};
    }
    macro_rules! serially {
        ($range:expr, $body:expr) => {
            ($range).for_each($body)
        };
    }
    assert_eq!(run!(gpu_for), run!(serially));
}

#[test]
fn a_shift_by_a_bare_literal_can_be_an_operand() {
    use glam::{IVec2, UVec3};

    #[gpu_fn]
    fn hash(mut u: UVec3, v: IVec2) -> (UVec3, IVec2) {
        u ^= u >> 16;
        (u ^ (u >> 3) ^ ((u << 1) >> 2), (v << 1) + IVec2::X)
    }

    let given = |i: usize| (UVec3::new(u32::MAX, i as u32, 70_000), IVec2::new(-5, i as i32));
    let (inputs, mut out) = (Vec::from_iter((0..5).map(given)), vec![(UVec3::ZERO, IVec2::ZERO); 5]);
    gpu_for!(0..5, |i| out[i] = hash(inputs[i].0 ^ (inputs[i].0 >> 9), inputs[i].1));
    assert_eq!(out, Vec::from_iter(inputs.iter().map(|&(u, v)| hash(u ^ (u >> 9), v))));
}
