//! Loops over wide structs, over clusters, and over rows of very different lengths.

use std::hint::black_box;

use gpu_for::prelude::*;
use rayon::prelude::*;

use super::{SECOND, noise, noise_at, timed};
use crate::Bench;
use crate::data::{assert_samples_equal, check_equal, check_within, mix, unit};

#[derive(Clone, Copy, Debug, Default, PartialEq, GpuType)]
struct Particle {
    position: [f32; 3],
    velocity: [f32; 3],
    force: [f32; 3],
    colour: [f32; 4],
    mass: f32,
    age: f32,
    id: u32,
}

#[gpu_fn]
fn particle(i: usize) -> Particle {
    let (a, b, c) = (unit(3 * i), unit(3 * i + 1), unit(3 * i + 2));
    Particle {
        position: [a, b, c],
        velocity: [b, c, a],
        force: [c, a, b],
        colour: [c, b, a, 1.0],
        mass: 1.0 + a,
        age: b,
        id: i as u32,
    }
}

pub fn particles(bench: &mut Bench) {
    let n = black_box(bench.size(1 << 24, 1000));
    let mut particles = GpuVec::filled(n, Particle::default());
    gpu_for!(0..n, |i| particles[i] = particle(i));
    let mut steps = 0;
    let row = timed(bench, "update of 2^24 structs of 64 bytes", || {
        steps += 1;
        gpu_for!(0..n, |i| {
            let mut p = particles[i];
            for d in 0..3 {
                p.velocity[d] += 0.01 * p.force[d] / p.mass;
                p.position[d] += 0.01 * p.velocity[d];
            }
            p.age += 0.01;
            particles[i] = p;
        });
    });
    assert_samples_equal(&particles, |i| (0..steps).fold(particle(i), |p, _| serial_step(p)));

    let copying = bench.baselines.copying(2 * size_of::<Particle>() * n);
    bench.add(row.against("device copy of as many bytes", copying).reach(0.85));
}

fn serial_step(p: Particle) -> Particle {
    let velocity = [0, 1, 2].map(|d| p.velocity[d] + 0.01 * p.force[d] / p.mass);
    let position = [0, 1, 2].map(|d| p.position[d] + 0.01 * velocity[d]);
    Particle { position, velocity, age: p.age + 0.01, ..p }
}

const DIMS: usize = 16;
const CLUSTERS: usize = 64;

pub fn k_means(bench: &mut Bench) {
    let (n, dims, k) = black_box((bench.size(1 << 24, 600), DIMS, CLUSTERS));
    let (x, centres) = (noise(n * dims, 0), noise(k * dims, SECOND));
    let assign = |sums: &mut GpuVec<f32>, counts: &mut GpuVec<u32>| {
        gpu_for!(0..n, |i| {
            let (mut best, mut least) = (0, f32::INFINITY);
            for c in 0..k {
                let distance: f32 =
                    (0..dims).map(|d| (x[i * dims + d] - centres[c * dims + d]).powi(2)).sum();
                if distance < least {
                    (best, least) = (c, distance);
                }
            }
            counts[best] += 1;
            for d in 0..dims {
                sums[best * dims + d] += x[i * dims + d];
            }
        });
    };
    let empty = || (GpuVec::filled(k * dims, 0.0f32), GpuVec::filled(k, 0u32));
    let (mut sums, mut counts) = empty();
    let row = timed(bench, "k-means step, 2^24 x 16, 64 centres", || assign(&mut sums, &mut counts));

    (sums, counts) = empty();
    assign(&mut sums, &mut counts);
    let clusters = clusters_on_the_host(n);
    check_equal(&counts, |c| clusters[c].count);
    let digest = check_within(&sums, 2e-6 * n as f64, |at| clusters[at / dims].sums[at % dims]);
    let pytorch = bench.baselines.peer("everyday", "k_means", digest);
    bench.add(row.against("PyTorch", pytorch).reach(3.5));
}

#[derive(Clone, Copy, Default)]
struct Cluster {
    count: u32,
    sums: [f64; DIMS],
}

impl Cluster {
    fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.sums.iter_mut().zip(other.sums).for_each(|(sum, more)| *sum += more);
    }
}

fn clusters_on_the_host(n: usize) -> Vec<Cluster> {
    // By dimension, so that the distances to all the centres vectorise with their bits unchanged.
    let centres: [[f32; CLUSTERS]; DIMS] =
        std::array::from_fn(|d| std::array::from_fn(|c| noise_at(SECOND + c * DIMS + d)));
    let empty = || vec![Cluster::default(); CLUSTERS];
    let parts = (0..n).into_par_iter().fold(empty, |mut clusters, i| {
        let point: [f32; DIMS] = std::array::from_fn(|d| noise_at(i * DIMS + d));
        let mut distances = [0.0; CLUSTERS];
        for (own, theirs) in point.iter().zip(&centres) {
            distances.iter_mut().zip(theirs).for_each(|(sum, their)| *sum += (own - their) * (own - their));
        }
        let best = (0..CLUSTERS).fold(0, |best, c| if distances[c] < distances[best] { c } else { best });
        clusters[best].absorb(Cluster { count: 1, sums: point.map(f64::from) });
        clusters
    });
    parts.reduce(empty, |mut clusters, others| {
        clusters.iter_mut().zip(others).for_each(|(cluster, other)| cluster.absorb(other));
        clusters
    })
}

/// One row in 4,096 has 32,768 entries, and the others have 8.
#[gpu_fn]
fn row_start(row: usize) -> usize {
    8 * row + row.div_ceil(4096) * (32768 - 8)
}

pub fn skewed_product(bench: &mut Bench) {
    let height = black_box(bench.size(1 << 22, 300));
    let len = row_start(height);
    let (mut starts, mut columns) = (GpuVec::filled(height + 1, 0u32), GpuVec::filled(len, 0u32));
    gpu_for!(0..=height, |row| starts[row] = row_start(row) as u32);
    gpu_for!(0..len, |e| columns[e] = mix(SECOND + e) % height as u32);
    let (x, mut y) = (noise(len, 0), GpuVec::filled(height, 0.0f32));
    let row = timed(bench, "CSR matrix x vector, rows of 8 and 32,768", || {
        gpu_for!(0..height, |row| {
            let entries = starts[row] as usize..starts[row + 1] as usize;
            y[row] =
                gpu_reduce!(entries.start..entries.end, 0.0, |e| x[e] * x[columns[e] as usize], |a, b| a + b);
        });
    });
    let term = |e| f64::from(noise_at(e) * noise_at(mix(SECOND + e) as usize % height));
    let digest = check_within(&y, 5e-4, |row| (row_start(row)..row_start(row + 1)).map(term).sum());

    let cusparse = bench.baselines.peer("everyday", "skewed_product", digest);
    bench.add(row.against("cuSPARSE", cusparse).reach(0.8));
}
