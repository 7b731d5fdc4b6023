//! Loops over glam's vectors, against the same loops over plain fields.

use glam::Vec3;
use gpu_for::prelude::*;

use crate::Bench;
use crate::data::{mix, unit};
use crate::physics;
use crate::table::Row;
use crate::timing::race;

#[derive(Clone, Copy, GpuType)]
struct Body {
    position: Vec3,
    mass: f32,
}

#[gpu_fn]
fn pull_at(point: Vec3, bodies: &[Body]) -> Vec3 {
    let mut pull = Vec3::ZERO;
    for other in bodies {
        let offset = other.position - point;
        let inverse = 1.0 / (offset.length_squared() + 1e-3).sqrt();
        pull += offset * (other.mass * inverse * inverse * inverse);
    }
    pull
}

fn vector(plain: physics::Vec3) -> Vec3 {
    Vec3::new(plain.x, plain.y, plain.z)
}

pub fn on_the_gpu(bench: &mut Bench) {
    run(bench, "", 131_072, 1 << 26);
}

pub fn on_the_cpu(bench: &mut Bench) {
    run(bench, "CPU: ", 8192, 1 << 23);
}

fn run(bench: &mut Bench, prefix: &str, bodies: usize, terms: usize) {
    let (bodies, terms) = (bench.size(bodies, 300), bench.size(terms, 5000));
    let mut add = |work: String, (ours, plain)| {
        bench.add(Row::time(format!("{prefix}{work}"), ours).against("plain fields", plain).reach(0.95));
    };
    add(format!("n-body on `glam::Vec3`, {bodies} bodies"), n_body(bodies));
    let plain = GpuVec::from_iter((0..terms).map(|k| physics::Vec3 { x: unit(k), y: 1.0, z: -unit(k + 1) }));
    let vectors = GpuVec::from_iter(plain.iter().copied().map(vector));
    let power = terms.ilog2();
    add(format!("`total += v`, 2^{power} vectors"), total(&vectors, &plain));
    add(format!("`force[j] += v`, 2^{power} into 2^20"), scatter(&vectors, &plain));
}

fn n_body(n: usize) -> (f64, f64) {
    let plain = GpuVec::from(physics::scattered_bodies(n));
    let bodies =
        GpuVec::from_iter(plain.iter().map(|it| Body { position: vector(it.position), mass: it.mass }));
    let (mut pulls, mut plain_pulls) =
        (GpuVec::filled(n, Vec3::ZERO), GpuVec::filled(n, physics::Vec3::ZERO));
    let times = race(
        5,
        1,
        || gpu_for!(0..n, |i| pulls[i] = pull_at(bodies[i].position, &bodies)),
        || gpu_for!(0..n, |i| plain_pulls[i] = physics::pull_at(plain[i].position, &plain)),
    );
    assert!(pulls.iter().zip(plain_pulls.iter()).all(|(a, b)| *a == vector(*b)), "a pull is wrong");
    times
}

fn total(vectors: &GpuVec<Vec3>, plain: &GpuVec<physics::Vec3>) -> (f64, f64) {
    let (mut ours, mut theirs) = (Vec3::ZERO, physics::Vec3::ZERO);
    let times = race(
        7,
        3,
        || {
            ours = Vec3::ZERO;
            gpu_for!(0..vectors.len(), |i| ours += vectors[i]);
        },
        || {
            theirs = physics::Vec3::ZERO;
            gpu_for!(0..plain.len(), |i| {
                theirs.x += plain[i].x;
                theirs.y += plain[i].y;
                theirs.z += plain[i].z;
            });
        },
    );
    assert!(ours.abs_diff_eq(vector(theirs), 1e-4 * plain.len() as f32), "the total is wrong");
    times
}

fn scatter(vectors: &GpuVec<Vec3>, plain: &GpuVec<physics::Vec3>) -> (f64, f64) {
    const TARGETS: usize = 1 << 20;
    let (mut ours, mut theirs) =
        (GpuVec::filled(TARGETS, Vec3::ZERO), GpuVec::filled(TARGETS, physics::Vec3::ZERO));
    let times = race(
        5,
        1,
        || gpu_for!(0..vectors.len(), |i| ours[mix(i) as usize % TARGETS] += vectors[i]),
        || {
            gpu_for!(0..plain.len(), |i| {
                let (j, term) = (mix(i) as usize % TARGETS, plain[i]);
                theirs[j].x += term.x;
                theirs[j].y += term.y;
                theirs[j].z += term.z;
            });
        },
    );
    assert!(ours.iter().zip(theirs.iter()).all(|(a, b)| a.abs_diff_eq(vector(*b), 0.01)), "a force is wrong");
    times
}
