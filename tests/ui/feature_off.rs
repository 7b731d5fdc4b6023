use gpu_for::prelude::*;
use rand::{RngExt, SeedableRng, rngs::SmallRng};

fn draw(out: &mut [f32]) {
    gpu_for!(0..out.len(), |i| out[i] = SmallRng::seed_from_u64(i as u64).random());
}

fn main() {}
