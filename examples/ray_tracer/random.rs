//! Random numbers that depend only on the pixel and the pass, so that every device draws the same.

use glam::Vec3;
use gpu_for::prelude::*;
use rand::rngs::SmallRng;
use rand::{Rng, RngExt, SeedableRng};

#[gpu_fn]
pub fn generator(pixel: usize, pass: usize) -> SmallRng {
    SmallRng::seed_from_u64((pixel as u64) << 32 | pass as u64)
}

/// A point inside the unit sphere. It is never the centre, so it has a direction.
#[gpu_fn]
pub fn in_ball(rng: &mut impl Rng) -> Vec3 {
    loop {
        let point = Vec3::from_array(rng.random()) * 2.0 - 1.0;
        if (1e-6..1.0).contains(&point.length_squared()) {
            return point;
        }
    }
}
