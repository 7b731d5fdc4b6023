//! How light gets from the sun and the sky to the camera.

use glam::Vec3;
use gpu_for::prelude::*;
use rand::{Rng, RngExt};

use crate::random::in_ball;
use crate::scene::{Material, Ray, Sphere};

const BOUNCES: u32 = 8;
/// Nearer hits are rounding errors: the surface that the ray has just left.
const NEAR: f32 = 0.002;
const SUN: Vec3 = Vec3::new(-0.74, 0.56, -0.37);
const SUNLIGHT: Vec3 = Vec3::new(1.7, 1.35, 0.95);

/// The light that arrives along a ray, by one random path.
#[gpu_fn]
pub fn trace(spheres: &[Sphere], mut ray: Ray, rng: &mut impl Rng) -> Vec3 {
    let (mut light, mut filter) = (Vec3::ZERO, Vec3::ONE);
    for _ in 0..BOUNCES {
        let Some(Hit { point, normal, material }) = first_hit(spheres, ray) else {
            return light + filter * sky(ray.direction);
        };
        let facing = -ray.direction.dot(normal);
        let direction = match material {
            // Schlick's approximation: a smooth surface reflects more at a grazing angle.
            Material::Glazed(_) | Material::Glass { .. }
                if rng.random::<f32>() < reflectance(facing.abs()) =>
            {
                ray.direction.reflect(normal)
            }
            Material::Glazed(colour) => {
                filter *= colour;
                light += filter * sunlight(spheres, point, normal, rng);
                normal + in_ball(rng).normalize() * 0.999
            }
            Material::Metal { tint, roughness } => {
                filter *= tint;
                ray.direction.reflect(normal) + in_ball(rng) * roughness
            }
            Material::Glass { index } => {
                let (normal, ratio) = if facing > 0.0 { (normal, 1.0 / index) } else { (-normal, index) };
                let refracted = ray.direction.refract(normal, ratio);
                if refracted == Vec3::ZERO { ray.direction.reflect(normal) } else { refracted }
            }
        };
        ray = Ray { origin: point, direction: direction.normalize() };
    }
    light
}

#[derive(Clone, Copy, GpuType)]
struct Hit {
    point: Vec3,
    normal: Vec3,
    material: Material,
}

#[gpu_fn]
fn first_hit(spheres: &[Sphere], ray: Ray) -> Option<Hit> {
    let to_floor =
        Some(-ray.origin.y / ray.direction.y).filter(|&distance| distance > 0.0 && ray.direction.y < 0.0);
    let nearest = spheres
        .iter()
        .filter_map(|sphere| Some((distance_to(sphere, ray)?, *sphere)))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|nearest| to_floor.is_none_or(|to_floor| nearest.0 < to_floor));
    if let Some((distance, sphere)) = nearest {
        let point = ray.origin + ray.direction * distance;
        return Some(Hit { point, normal: (point - sphere.centre).normalize(), material: sphere.material });
    }
    let point = ray.origin + ray.direction * to_floor?;
    let is_dark =
        ((point.x + point.z) * 0.6).floor() as i32 & 1 == ((point.x - point.z) * 0.6).floor() as i32 & 1;
    let tile = if is_dark { Vec3::new(0.035, 0.04, 0.05) } else { Vec3::new(0.42, 0.4, 0.37) };
    Some(Hit { point, normal: Vec3::Y, material: Material::Glazed(tile) })
}

#[gpu_fn]
fn distance_to(sphere: &Sphere, ray: Ray) -> Option<f32> {
    let to_centre = sphere.centre - ray.origin;
    let along = to_centre.dot(ray.direction);
    let half_chord_squared = along * along - to_centre.length_squared() + sphere.radius * sphere.radius;
    if half_chord_squared < 0.0 {
        return None;
    }
    let half_chord = half_chord_squared.sqrt();
    [along - half_chord, along + half_chord].into_iter().find(|&distance| distance > NEAR)
}

/// Aims at a random point of the sun's disc, which softens shadows. Glass lets a part through.
#[gpu_fn]
fn sunlight(spheres: &[Sphere], point: Vec3, normal: Vec3, rng: &mut impl Rng) -> Vec3 {
    let ray = Ray { origin: point, direction: (SUN + in_ball(rng) * 0.09).normalize() };
    let mut share = normal.dot(ray.direction).max(0.0);
    for sphere in spheres {
        if share > 0.0 && distance_to(sphere, ray).is_some() {
            share *= if matches!(sphere.material, Material::Glass { .. }) { 0.55 } else { 0.0 };
        }
    }
    SUNLIGHT * share
}

#[gpu_fn]
fn sky(direction: Vec3) -> Vec3 {
    let haze = fifth_power(1.0 - direction.y.max(0.0));
    let glow = fifth_power(fifth_power(direction.dot(SUN).max(0.0)));
    Vec3::new(0.16, 0.3, 0.62).lerp(Vec3::new(1.0, 0.72, 0.5), haze) + SUNLIGHT * (2.5 * glow)
}

#[gpu_fn]
fn reflectance(cos: f32) -> f32 {
    0.04 + 0.96 * fifth_power(1.0 - cos)
}

/// `powi` may round differently from one platform to another.
#[gpu_fn]
fn fifth_power(x: f32) -> f32 {
    (x * x) * (x * x) * x
}
