//! Which schedule a loop gets, and its entry function. Every schedule gives the same results, so only these
//! tests notice when one is no longer chosen. `INSTA_UPDATE=always` rewrites the snapshots.

use std::fs;
use std::hint::black_box;

use gpu_for::prelude::*;

use crate::harness::{self, Program};

/// The kernel's function, and the rest of the event, for each launch of a program that prints its events.
pub fn launches(program: &Program) -> Vec<(String, String)> {
    let stdout = program.unaudited().run().stdout;
    let launch = |line: &str| {
        let (kernel, rest) =
            line.strip_prefix("message=launch kernel=\"gpu_for_")?.split_once("\" schedule=")?;
        Some((kernel.rsplit_once("_line_")?.0.to_owned(), rest.trim().to_owned()))
    };
    stdout.lines().filter_map(launch).collect()
}

#[test]
fn the_loops_of_the_benchmarks_keep_their_schedules_and_entries() {
    let all: &[fn()] = &[
        host_add,
        sigmoid,
        function_pointer,
        triad,
        dot,
        structs,
        grey,
        stencil_2d,
        stencil_1d,
        stencil_by_helper,
        matrix_product,
        n_body,
        sparse_product,
        sums,
        scan,
        histogram,
        matrix_vector,
    ];
    let Some(program) = harness::simulated(|| harness::print_events(|| all.iter().for_each(|work| work())))
    else {
        return;
    };
    if !cfg!(debug_assertions) {
        return harness::skip("the snapshots are of kernels with overflow checks");
    }
    let folder = harness::dump_folder().join("benchmarks");
    let launches = launches(&program.env("GPU_FOR_DUMP", &folder));
    let schedules: String = launches.iter().map(|(kernel, rest)| format!("{kernel}: {rest}\n")).collect();
    insta::assert_snapshot!("schedules", schedules);

    let entry = |path| {
        let source = fs::read_to_string(path).unwrap();
        let (name, rest) = source.split_once("// ==== Entry").unwrap().1.split_once("_line_").unwrap();
        format!(
            "{name}{}",
            rest.trim_start_matches(char::is_numeric).replace("}  // namespace rs", "").trim_end()
        )
    };
    let mut entries =
        Vec::from_iter(harness::files_in(&folder, |name| name.ends_with(".cu")).iter().map(entry));
    entries.sort();
    insta::assert_snapshot!("entries", entries.concat());
}

const N: usize = 5000;

fn ones(len: usize) -> GpuVec<f32> {
    GpuVec::filled(len, 1.0)
}

fn host_add() {
    let (a, b, mut r) = (vec![1i32; N], vec![2; N], vec![0; N]);
    gpu_for!(0..N, |i| r[i] = a[i] + b[i]);
}

fn sigmoid() {
    let (x, mut y) = (ones(N), ones(N));
    gpu_for!(0..N, |i| y[i] = 1.0 / (1.0 + (-x[i]).exp()));
}

#[gpu_fn]
fn twice(x: f32) -> f32 {
    x * 2.0
}

fn function_pointer() {
    let (mut v, function) = (ones(N), gpu_fn_ptr!(twice));
    gpu_for!(0..v.len(), |i| v[i] = function.call(v[i]));
}

fn triad() {
    let [mut a, b, c] = [(); 3].map(|()| GpuVec::filled(N, 0.0f64));
    gpu_for!(0..N, |i| a[i] = b[i] + 0.4 * c[i]);
}

fn dot() {
    let ([a, b], mut sum) = ([(); 2].map(|()| GpuVec::filled(N, 0.0f64)), 0.0);
    gpu_for!(0..N, |i| sum += a[i] * b[i]);
}

#[derive(Clone, Copy, GpuType)]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

const ZERO: Vec3 = Vec3 { x: 0.0, y: 0.0, z: 0.0 };

#[gpu_fn]
fn add_scaled(a: Vec3, by: f32, b: Vec3) -> Vec3 {
    Vec3 { x: a.x * by + b.x, y: a.y * by + b.y, z: a.z * by + b.z }
}

fn structs() {
    let ([from, mut to], shift) = ([(); 2].map(|()| GpuVec::filled(N, ZERO)), black_box(ZERO));
    gpu_for!(0..N, |i| to[i] = add_scaled(from[i], 0.5, shift));
}

fn grey() {
    let (rgb, mut grey) = (GpuVec::filled(3 * N, 0u8), ones(N));
    gpu_for!(0..N, |i| {
        grey[i] = 0.299 * rgb[3 * i] as f32 + 0.587 * rgb[3 * i + 1] as f32 + 0.114 * rgb[3 * i + 2] as f32;
    });
}

fn stencil_2d() {
    let (w, h) = black_box((300, 40));
    let (u, mut v) = (ones(w * h), ones(w * h));
    gpu_for!((1..h - 1, 1..w - 1), |y, x| {
        let i = y * w + x;
        v[i] = 0.25 * (u[i - w] + u[i + w] + u[i - 1] + u[i + 1]);
    });
}

fn stencil_1d() {
    let (w, h) = black_box((300, 40));
    let (u, mut v) = (ones(w * h), ones(w * h));
    gpu_for!(0..w * h, |i| {
        let (y, x) = (i / w, i % w);
        if y > 0 && y < h - 1 && x > 0 && x < w - 1 {
            v[i] = 0.25 * (u[i - w] + u[i + w] + u[i - 1] + u[i + 1]);
        }
    });
}

#[gpu_fn]
fn mean_around(u: &[f32], i: usize, w: usize) -> f32 {
    0.25 * (u[i - w] + u[i + w] + u[i - 1] + u[i + 1])
}

fn stencil_by_helper() {
    let (w, h) = black_box((300, 40));
    let (u, mut v) = (ones(w * h), ones(w * h));
    gpu_for!((1..h - 1, 1..w - 1), |y, x| v[y * w + x] = mean_around(&u, y * w + x, w));
}

fn matrix_product() {
    let n = black_box(100);
    let (a, b, mut c) = (ones(n * n), ones(n * n), ones(n * n));
    gpu_for!((0..n, 0..n), |i, j| {
        let mut sum = 0.0;
        for k in 0..n {
            sum += a[i * n + k] * b[k * n + j];
        }
        c[i * n + j] = sum;
    });
    gpu_for!((0..n, 0..n), |i, j| c[i * n + j] = (0..n).map(|k| a[i * n + k] * b[k * n + j]).sum());
}

#[gpu_fn]
fn pull_at(point: Vec3, bodies: &[Vec3]) -> Vec3 {
    let mut pull = ZERO;
    for &other in bodies {
        let offset = add_scaled(point, -1.0, other);
        pull = add_scaled(offset, 1.0 / (offset.x * offset.x + 1e-3).sqrt(), pull);
    }
    pull
}

fn n_body() {
    let [bodies, mut pulls] = [(); 2].map(|()| GpuVec::filled(300, ZERO));
    gpu_for!(0..300, |i| pulls[i] = pull_at(bodies[i], &bodies));
}

fn sparse_product() {
    let (starts, columns) = (GpuVec::from(Vec::from_iter(0..=N as u32)), GpuVec::filled(N, 0u32));
    let (values, x, mut y) = (ones(N), ones(N), ones(N));
    gpu_for!(0..N, |row| {
        let mut sum = 0.0;
        for k in starts[row] as usize..starts[row + 1] as usize {
            sum += values[k] * x[columns[k] as usize];
        }
        y[row] = sum;
    });
}

fn sums() {
    let (x, mut total) = (ones(N), 0.0);
    gpu_for!(0..N, |i| total += x[i]);
    gpu_reduce!(0..N, 0.0, |i| x[i], |a, b| a + b);
    gpu_reduce!(0..N, (0.0f32, 0.0f32), |i| (x[i], x[i]), |a, b| (a.0 + b.0, b.1));
}

fn scan() {
    let [x, mut y] = [(); 2].map(|()| GpuVec::filled(N, 0u32));
    gpu_scan!(0..N, 0, |i| x[i], |a, b| a + b, |i, before, _| y[i] = before);
}

fn histogram() {
    let (bytes, mut bins) = (GpuVec::filled(N, 0u8), GpuVec::filled(256, 0u32));
    gpu_for!(0..N, |i| bins[bytes[i] as usize] += 1);
}

fn matrix_vector() {
    for n in [100, 4096] {
        let (a, x, mut y) = (ones(3 * n), ones(n), ones(3));
        gpu_for!(0..3, |i| y[i] = gpu_reduce!(0..n, 0.0, |j| a[i * n + j] * x[j], |p, q| p + q));
    }
}
