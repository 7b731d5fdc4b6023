//! What there is to see, and from where.

use glam::Vec3;
use gpu_for::prelude::*;
use rand::{Rng, RngExt};

use crate::random::in_ball;

#[derive(Clone, Copy, GpuType)]
pub enum Material {
    /// A matte colour under a clear varnish.
    Glazed(Vec3),
    Metal {
        tint: Vec3,
        roughness: f32,
    },
    Glass {
        index: f32,
    },
}

#[derive(Clone, Copy, GpuType)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
    pub material: Material,
}

#[derive(Clone, Copy, GpuType)]
pub struct Ray {
    pub origin: Vec3,
    /// Of length 1.
    pub direction: Vec3,
}

/// Three large spheres in a sunflower's spiral of small ones, all resting on the floor.
pub fn spheres() -> Vec<Sphere> {
    let resting = |x, z, radius, material| Sphere { centre: Vec3::new(x, radius, z), radius, material };
    let mut spheres = vec![
        resting(0.1, -0.9, 0.85, Material::Glass { index: 1.5 }),
        resting(-1.55, 0.7, 1.1, Material::Metal { tint: Vec3::new(0.95, 0.62, 0.28), roughness: 0.02 }),
        resting(1.7, 0.6, 1.0, Material::Glazed(Vec3::new(0.72, 0.06, 0.02))),
    ];
    let palette = [
        Material::Glazed(Vec3::new(0.01, 0.3, 0.36)),
        Material::Glazed(Vec3::new(0.9, 0.45, 0.02)),
        Material::Metal { tint: Vec3::new(0.85, 0.87, 0.9), roughness: 0.05 },
        Material::Glazed(Vec3::new(0.02, 0.08, 0.42)),
        Material::Glazed(Vec3::new(0.85, 0.8, 0.7)),
        Material::Glass { index: 1.5 },
    ];
    let golden_angle = std::f32::consts::PI * (3.0 - 5.0f32.sqrt());
    spheres.extend((0..36).map(|k| {
        let (distance, (sin, cos)) = (0.72 * (k as f32 + 17.0).sqrt(), (golden_angle * k as f32).sin_cos());
        resting(distance * cos, distance * sin, 0.18 + 0.04 * (k % 5) as f32, palette[k % palette.len()])
    }));
    spheres
}

/// A thin lens, which blurs what is nearer or farther than the target.
#[derive(Clone, Copy, GpuType)]
pub struct Camera {
    pub width: usize,
    pub height: usize,
}

const EYE: Vec3 = Vec3::new(0.8, 2.5, -9.5);
const TARGET: Vec3 = Vec3::new(0.0, 0.55, -0.5);
const APERTURE: f32 = 0.09;
/// The height of what the picture shows at the target.
const VIEW: f32 = 4.2;

#[gpu_fn]
impl Camera {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    /// A ray from somewhere on the lens, through somewhere in a pixel.
    pub fn ray(self, x: usize, y: usize, rng: &mut impl Rng) -> Ray {
        let forward = (TARGET - EYE).normalize();
        let right = Vec3::Y.cross(forward).normalize();
        let across = x as f32 + rng.random::<f32>() - 0.5 * self.width as f32;
        let down = y as f32 + rng.random::<f32>() - 0.5 * self.height as f32;
        let aim = TARGET + (right * across + right.cross(forward) * down) * (VIEW / self.height as f32);
        let origin = EYE + in_ball(rng) * APERTURE;
        Ray { origin, direction: (aim - origin).normalize() }
    }
}
