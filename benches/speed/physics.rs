//! Loops whose iterations have loops of their own.

use std::ops::{Add, Mul, Sub};

use gpu_for::prelude::*;

use crate::Bench;
use crate::data::{check, digest_of, mix, unit, units};
use crate::table::Row;
use crate::timing::measure;

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vec3 {
    pub const ZERO: Self = Self { x: 0.0, y: 0.0, z: 0.0 };
}

#[gpu_fn]
impl Vec3 {
    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }
}

#[gpu_fn]
impl Add for Vec3 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

#[gpu_fn]
impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

#[gpu_fn]
impl Mul<f32> for Vec3 {
    type Output = Self;
    fn mul(self, scale: f32) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

#[derive(Clone, Copy, GpuType)]
pub struct Body {
    pub position: Vec3,
    pub mass: f32,
}

pub fn scattered_bodies(n: usize) -> Vec<Body> {
    let body =
        |at| Body { position: Vec3 { x: unit(at), y: unit(at + 1), z: unit(at + 2) }, mass: unit(at + 3) };
    (0..n).map(|i| body(4 * i)).collect()
}

/// The pull of all the bodies at a point.
#[gpu_fn]
pub fn pull_at(point: Vec3, bodies: &[Body]) -> Vec3 {
    let mut pull = Vec3::ZERO;
    for other in bodies {
        let offset = other.position - point;
        let inverse = 1.0 / (offset.dot(offset) + 1e-3).sqrt();
        pull = pull + offset * (other.mass * inverse * inverse * inverse);
    }
    pull
}

pub fn n_body(bench: &mut Bench) {
    let n = bench.size(131_072, 300);
    let on_host = scattered_bodies(n);
    let (bodies, mut pulls) = (GpuVec::from(on_host.clone()), GpuVec::filled(n, Vec3::ZERO));
    // Pulls nearly cancel, so an error is weighed against the size that they have before that.
    let scale = 100.0 * n as f64;
    let digest = |pulls: &GpuVec<Vec3>| {
        let expected = |i: usize| f64::from(pull_at(on_host[i].position, &on_host).x);
        check(pulls, |pull| scale + f64::from(pull.x), |i| scale + expected(i));
        digest_of(pulls, |pull| pull.x.into())
    };

    let exact = measure(3, 1, || gpu_for!(0..n, |i| pulls[i] = pull_at(bodies[i].position, &bodies)));
    let baseline = bench.baselines.time("kernels", "n-body", digest(&pulls));
    bench.add(
        Row::time("n-body, 131,072 bodies, exact", exact).against("the same in CUDA", baseline).reach(0.95),
    );

    pulls = GpuVec::filled(n, Vec3::ZERO);
    let fast = measure(3, 1, || {
        gpu_for!(
            0..n,
            #[fast_math]
            |i| pulls[i] = pull_at(bodies[i].position, &bodies)
        )
    });
    let baseline = bench.baselines.time("fast-kernels", "n-body", digest(&pulls));
    bench.add(
        Row::time("n-body, 131,072 bodies, `#[fast_math]`", fast)
            .against("the same in CUDA, same flags", baseline)
            .reach(0.95),
    );
}

#[gpu_fn]
fn row_start(row: usize) -> u32 {
    16 * row as u32 + mix(row) % 8
}

#[gpu_fn]
fn column(entry: usize, rows: usize) -> u32 {
    ((entry / 16 + mix(entry) as usize % 1024) % rows) as u32
}

/// A banded matrix in compressed sparse rows, with 9 to 23 entries a row.
pub fn sparse_product(bench: &mut Bench) {
    let rows = bench.size(1 << 22, 2000);
    let entries = 16 * rows + 8;
    let (mut starts, mut columns) = (GpuVec::filled(rows + 1, 0u32), GpuVec::filled(entries, 0u32));
    gpu_for!(0..=rows, |row| starts[row] = row_start(row));
    gpu_for!(0..entries, |k| columns[k] = column(k, rows));
    let (values, x, mut y) = (units(entries, 0), units(rows, 1), GpuVec::filled(rows, 0.0f32));

    let time = measure(7, 10, || {
        gpu_for!(0..rows, |row| {
            let mut sum = 0.0;
            for k in starts[row] as usize..starts[row + 1] as usize {
                sum += values[k] * x[columns[k] as usize];
            }
            y[row] = sum;
        });
    });
    let digest = check(&y, f64::from, |row| {
        let entries = row_start(row) as usize..row_start(row + 1) as usize;
        entries.map(|k| f64::from(unit(k) * unit(column(k, rows) as usize + 1))).sum()
    });
    let baseline = bench.baselines.time("kernels", "sparse-product", digest);
    bench.add(
        Row::time("CSR matrix x vector, 2^26 entries", time)
            .against("the same in CUDA, unchecked", baseline)
            .reach(0.85),
    );
}
