use glam::Vec3;
use gpu_for::prelude::*;
use rand::{RngExt, SeedableRng, rngs::SmallRng};

fn unseeded(out: &mut [f32]) {
    gpu_for!(0..out.len(), |i| {
        let mut rng = rand::rng();
        out[i] = rng.random();
    });
}

fn unsupported(points: &mut [Vec3]) {
    gpu_for!(0..points.len(), |i| points[i] = points[i].rotate_towards(Vec3::X, 0.1).normalize());
}

fn captured(out: &mut [f32]) {
    let mut rng = SmallRng::seed_from_u64(1);
    gpu_for!(0..out.len(), |i| out[i] = rng.random());
}

fn captured_from_the_thread(out: &mut [u8]) {
    let mut rng = rand::rng();
    gpu_for!(0..out.len(), |i| out[i] = rng.random_range(0..10));
}

trait Faint {
    fn is_zero(&self) -> bool;
}

impl Faint for f32 {
    fn is_zero(&self) -> bool {
        self.abs() < 1e-6
    }
}

fn unmarked(x: &[f32], out: &mut [bool]) {
    gpu_for!(0..out.len(), |i| out[i] = x[i].is_zero());
}

fn main() {}
