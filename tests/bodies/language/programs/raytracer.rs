//! Whitted-style sphere tracer; compared with a recursive f64 version written on plain arrays.

use gpu_for::prelude::*;
use std::ops::{Add, Mul, MulAssign, Neg, Sub};

#[derive(Clone, Copy, GpuType)]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

#[gpu_fn]
impl Vec3 {
    const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    const ONE: Self = Self::new(1.0, 1.0, 1.0);

    const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    fn unit(self) -> Self {
        self * self.dot(self).sqrt().recip()
    }

    fn reflect(self, normal: Self) -> Self {
        self - 2.0 * self.dot(normal) * normal
    }

    fn refract(self, normal: Self, ratio: f32) -> Option<Self> {
        let cos = -self.dot(normal);
        let k = 1.0 - ratio * ratio * (1.0 - cos * cos);
        (k >= 0.0).then(|| ratio * self + (ratio * cos - k.sqrt()) * normal)
    }
}

#[gpu_fn]
impl Add for Vec3 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

#[gpu_fn]
impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

#[gpu_fn]
impl Neg for Vec3 {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1.0
    }
}

#[gpu_fn]
impl Mul<f32> for Vec3 {
    type Output = Self;
    fn mul(self, s: f32) -> Self {
        Self::new(self.x * s, self.y * s, self.z * s)
    }
}

#[gpu_fn]
impl Mul<Vec3> for f32 {
    type Output = Vec3;
    fn mul(self, v: Vec3) -> Vec3 {
        v * self
    }
}

#[gpu_fn]
impl Mul for Vec3 {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y, self.z * other.z)
    }
}

#[gpu_fn]
impl MulAssign for Vec3 {
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

#[derive(Clone, Copy, GpuType)]
enum Material {
    Matte(Vec3),
    Checker { even: Vec3, odd: Vec3 },
    Mirror { tint: Vec3 },
    Glass { index: f32 },
    Lamp,
}

#[derive(Clone, Copy, GpuType)]
struct Sphere {
    centre: Vec3,
    radius: f32,
    material: Material,
}

#[derive(Clone, Copy, GpuType)]
struct Ray {
    origin: Vec3,
    dir: Vec3,
}

#[derive(Clone, Copy, GpuType)]
struct Hit {
    t: f32,
    point: Vec3,
    normal: Vec3,
    material: Material,
}

const SUN: Vec3 = Vec3::new(-0.48, 0.8, -0.36);
const SKY: Vec3 = Vec3::new(0.4, 0.6, 1.0);
const NEAR: f32 = 0.01;
const BOUNCES: u32 = 6;

#[gpu_fn]
impl Sphere {
    fn hit(&self, ray: &Ray) -> Option<Hit> {
        let to_centre = self.centre - ray.origin;
        let along = to_centre.dot(ray.dir);
        let chord2 = along * along - to_centre.dot(to_centre) + self.radius * self.radius;
        if chord2 < 0.0 {
            return None;
        }
        let t = [along - chord2.sqrt(), along + chord2.sqrt()].into_iter().find(|&t| t > NEAR)?;
        let point = ray.origin + t * ray.dir;
        Some(Hit { t, point, normal: (point - self.centre).unit(), material: self.material })
    }
}

#[gpu_fn]
fn trace(scene: &[Sphere], mut ray: Ray) -> Vec3 {
    let mut filter = Vec3::ONE;
    for _ in 0..BOUNCES {
        let Some(hit) = scene.iter().filter_map(|s| s.hit(&ray)).min_by(|a, b| a.t.total_cmp(&b.t)) else {
            return filter * SKY * (0.75 + 0.25 * ray.dir.y);
        };
        let albedo = match hit.material {
            Material::Lamp => return filter,
            Material::Matte(colour) => colour,
            Material::Checker { even, .. } if (hit.point.x.floor() + hit.point.z.floor()) as i32 % 2 == 0 => {
                even
            }
            Material::Checker { odd, .. } => odd,
            Material::Mirror { tint } => {
                filter *= tint;
                ray = Ray { origin: hit.point, dir: ray.dir.reflect(hit.normal) };
                continue;
            }
            Material::Glass { index } => {
                let entering = ray.dir.dot(hit.normal) < 0.0;
                let (normal, ratio) = if entering { (hit.normal, 1.0 / index) } else { (-hit.normal, index) };
                let dir = ray.dir.refract(normal, ratio).unwrap_or_else(|| ray.dir.reflect(normal));
                ray = Ray { origin: hit.point, dir };
                continue;
            }
        };
        let to_sun = Ray { origin: hit.point, dir: SUN };
        let shaded = scene.iter().any(|s| s.hit(&to_sun).is_some());
        let light = if shaded { 0.0 } else { hit.normal.dot(SUN).max(0.0) };
        return filter * albedo * (0.1 + 0.9 * light);
    }
    Vec3::ZERO
}

fn render(scene: &[Sphere], width: usize, height: usize) -> Vec<u8> {
    let mut image = vec![0; 3 * width * height];
    gpu_for!((0..height, 0..width), |y, x| {
        let u = (x as f32 + 0.5 - 0.5 * width as f32) / height as f32;
        let v = 0.5 - (y as f32 + 0.5) / height as f32;
        let colour = trace(scene, Ray { origin: Vec3::ZERO, dir: Vec3::new(u, v, 1.0).unit() });
        let rgb =
            [colour.x, colour.y, colour.z].map(|c| (c.clamp(0.0, 1.0).powf(1.0 / 2.2) * 255.0).round() as u8);
        image[3 * (y * width + x)..][..3].copy_from_slice(&rgb);
    });
    image
}

mod reference {
    use super::{Material, NEAR, SKY, SUN, Sphere, Vec3};
    type V = [f64; 3];

    fn wide(v: Vec3) -> V {
        [v.x as f64, v.y as f64, v.z as f64]
    }

    fn dot(a: V, b: V) -> f64 {
        (0..3).map(|k| a[k] * b[k]).sum()
    }

    fn along(a: V, s: f64, b: V) -> V {
        [0, 1, 2].map(|k| a[k] + s * b[k])
    }

    fn nearest(scene: &[Sphere], from: V, dir: V) -> Option<(f64, &Sphere)> {
        let mut best: Option<(f64, &Sphere)> = None;
        for s in scene {
            let o = along(from, -1.0, wide(s.centre));
            let (b, c) = (2.0 * dot(o, dir), dot(o, o) - (s.radius as f64).powi(2));
            for sign in [-1.0, 1.0] {
                let t = (-b + sign * (b * b - 4.0 * c).sqrt()) / 2.0;
                if t > NEAR as f64 && best.is_none_or(|(so_far, _)| t < so_far) {
                    best = Some((t, s));
                }
            }
        }
        best
    }

    pub fn colour(scene: &[Sphere], from: V, dir: V, depth: u32) -> V {
        if depth == 0 {
            return [0.0; 3];
        }
        let dir = dir.map(|c| c / dot(dir, dir).sqrt());
        let Some((t, s)) = nearest(scene, from, dir) else {
            return wide(SKY).map(|c| c * (3.0 + dir[1]) / 4.0);
        };
        let p = along(from, t, dir);
        let n = along(p, -1.0, wide(s.centre)).map(|c| c / s.radius as f64);
        let cos = dot(dir, n);
        let lit = |albedo: Vec3| {
            let sun = if nearest(scene, p, wide(SUN)).is_some() { 0.0 } else { dot(n, wide(SUN)).max(0.0) };
            wide(albedo).map(|c| c * (0.1 + 0.9 * sun))
        };
        match s.material {
            Material::Lamp => [1.0; 3],
            Material::Matte(albedo) => lit(albedo),
            Material::Checker { even, odd } => {
                lit([even, odd][((p[0].floor() as i64 ^ p[2].floor() as i64) & 1) as usize])
            }
            Material::Mirror { tint } => {
                let seen = colour(scene, p, along(dir, -2.0 * cos, n), depth - 1);
                [0, 1, 2].map(|k| seen[k] * wide(tint)[k])
            }
            Material::Glass { index } => {
                let ratio = (index as f64).powf(cos.signum());
                let tangent = along(dir, -cos, n).map(|c| c * ratio);
                let rest = 1.0 - dot(tangent, tangent);
                let out = if rest < 0.0 {
                    along(dir, -2.0 * cos, n)
                } else {
                    along(tangent, rest.sqrt().copysign(cos), n)
                };
                colour(scene, p, out, depth - 1)
            }
        }
    }
}

#[test]
fn agrees_with_serial_rust() {
    let sphere = |x, y, z, radius, material| Sphere { centre: Vec3::new(x, y, z), radius, material };
    let scene = [
        sphere(0.0, -41.0, 5.0, 40.0, Material::Checker { even: Vec3::ONE * 0.9, odd: Vec3::ONE * 0.2 }),
        sphere(-2.1, 0.0, 6.0, 1.0, Material::Matte(Vec3::new(0.9, 0.2, 0.1))),
        sphere(0.1, 0.0, 6.5, 1.0, Material::Mirror { tint: Vec3::new(0.9, 0.8, 0.5) }),
        sphere(1.4, -0.2, 4.2, 0.75, Material::Glass { index: 1.5 }),
        sphere(2.0, 2.0, 7.0, 0.5, Material::Lamp),
    ];
    let (width, height) = if cfg!(debug_assertions) { (120, 90) } else { (400, 300) };
    let image = render(&scene, width, height);
    assert_eq!(image.len(), 3 * width * height);

    let mut off = 0;
    for (at, pixel) in image.chunks(3).enumerate() {
        let dir = [
            (at % width) as f64 + 0.5 - width as f64 / 2.0,
            height as f64 / 2.0 - 0.5 - (at / width) as f64,
            height as f64,
        ];
        let want = reference::colour(&scene, [0.0; 3], dir, BOUNCES);
        if !(0..3).all(|k| (pixel[k] as f64 - 255.0 * want[k].powf(1.0 / 2.2)).abs() <= 1.0) {
            off += 1;
        }
    }
    // f32 and f64 may fall on different sides of a silhouette, shadow or checker edge.
    assert!(off <= width * height / 2000, "{off} pixels differ");
}
