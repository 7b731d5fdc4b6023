//! A path tracer in ordinary Rust: glam, rand, structs, enums, `Option` and iterators, all on the GPU.
//!
//! It uses only arithmetic that gpu-for rounds as Rust does, so it checks pixels bit for bit
//! against plain calls of the same functions.
//!
//! `cargo run --release --features glam,rand --example ray_tracer -- [WIDTH] [SAMPLES] [PICTURE.png]`

#[path = "../common/mod.rs"]
mod common;
mod light;
mod random;
mod scene;

use std::process::ExitCode;
use std::time::Instant;

use common::{Arguments, Outcome};
use glam::Vec3;
use gpu_for::prelude::*;
use indicatif::ProgressBar;
use light::trace;
use scene::{Camera, Sphere};

/// The sum of each pixel's samples. It stays on the GPU from one pass to the next.
fn render(camera: Camera, spheres: &GpuVec<Sphere>, samples: usize) -> GpuVec<Vec3> {
    let (width, height) = (camera.width, camera.height);
    let mut film = GpuVec::filled(width * height, Vec3::ZERO);
    let progress = ProgressBar::new(samples as u64);
    for pass in 0..samples {
        gpu_for!((0..height, 0..width), |y, x| film[y * width + x] +=
            sample(camera, &spheres[..], x, y, pass));
        // A loop may only have been queued, and the bar should show what is done.
        Device::current().synchronize();
        progress.inc(1);
    }
    progress.finish_and_clear();
    film
}

#[gpu_fn]
fn sample(camera: Camera, spheres: &[Sphere], x: usize, y: usize, pass: usize) -> Vec3 {
    let mut rng = random::generator(y * camera.width + x, pass);
    let ray = camera.ray(x, y, &mut rng);
    trace(spheres, ray, &mut rng)
}

/// Turns light into bytes, easing highlights into white as film does.
fn develop(film: &GpuVec<Vec3>, samples: usize) -> Vec<[u8; 3]> {
    let mut pixels = vec![[0; 3]; film.len()];
    gpu_for!(0..film.len(), |i| {
        pixels[i] = film[i].to_array().map(|sum| {
            let light = (sum / samples as f32).powf(1.3);
            (255.0 * (light / (light + 0.45)).powf(1.0 / 2.2)).round() as u8
        });
    });
    pixels
}

fn run() -> Outcome {
    let (width, samples, picture) = Arguments::parse("ray_tracer [WIDTH] [SAMPLES] [PICTURE.png]", |next| {
        let width = next.number("WIDTH", 960, 2..=16_384);
        (width, next.number("SAMPLES", 64, 1..=1 << 20), next.path("ray_tracer.png"))
    });
    let height = width / 2;
    let (camera, spheres) = (Camera::new(width, height), GpuVec::from(scene::spheres()));

    let device = Device::current();
    let start = Instant::now();
    let film = render(camera, &spheres, samples);
    println!("{width} x {height} pixels, {samples} samples each, on {device}: {:.2?}", start.elapsed());

    let checked = (0..film.len()).step_by(film.len() / 500 + 1);
    for (x, y) in checked.clone().map(|at| (at % width, at / width)) {
        let expected = (0..samples).fold(Vec3::ZERO, |sum, pass| sum + sample(camera, &spheres, x, y, pass));
        assert_eq!(film[y * width + x], expected, "pixel ({x}, {y}) differs from plain Rust's");
    }
    println!("{} pixels, traced again in plain Rust, are exactly the same", checked.len());

    common::write_png(&picture, width, height, develop(&film, samples).as_flattened())?;
    println!("wrote {}", picture.display());
    Ok(())
}

fn main() -> ExitCode {
    common::exit_code(run())
}
