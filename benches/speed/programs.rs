//! What lies between loops: passes over memory that fusion saves, and launches that graphs save.

use std::hint::black_box;

use gpu_for::prelude::*;

use crate::Bench;
use crate::data::check_equal;
use crate::everyday::{noise, noise_at};
use crate::table::Row;
use crate::timing::{measure, race};

macro_rules! five_loops {
    ($(#[$attribute:meta])* fn $name:ident($x:ident, $y:ident $(, $given:ident)?) { $t:ident } $(with $local:ident)?) => {
        $(#[$attribute])*
        fn $name($x: &GpuVec<f32>, $y: &mut GpuVec<f32> $(, $given: &mut GpuVec<f32>)?) {
            let n = $x.len();
            $(let mut $local = vec![0.0f32; n];)?
            gpu_for!(0..n, |i| $t[i] = 1.5 * $x[i] + 0.25);
            gpu_for!(0..n, |i| $t[i] = $t[i].max(0.0));
            gpu_for!(0..n, |i| $t[i] *= $t[i]);
            gpu_for!(0..n, |i| $t[i] += $x[i]);
            gpu_for!(0..n, |i| $y[i] = 0.5 * $t[i]);
        }
    };
}
five_loops!(fn in_turn(x, y, t) { t });
five_loops!(#[gpu_managed] fn fused(x, y, t) { t });
five_loops!(#[gpu_managed] fn fused_with_scratch(x, y) { t } with t);

pub fn five_loops(bench: &mut Bench) {
    let n = bench.size(1 << 28, 5000);
    let (x, mut y, mut t) = (noise(n, 0), GpuVec::filled(n, 0.0), GpuVec::filled(n, 0.0));
    let expected = |i| 0.5 * ((1.5 * noise_at(i) + 0.25).max(0.0).powi(2) + noise_at(i));

    let row = Row::time("five loops over 2^28 f32", measure(7, 5, || fused(&x, &mut y, &mut t)));
    check_equal(&y, expected);
    let copy = bench.baselines.copying(3 * 4 * n);
    bench.add(row.clone().against("device copy of three arrays' bytes", copy).reach(0.9));
    bench.add(row.against("the same without the attribute", measure(7, 5, || in_turn(&x, &mut y, &mut t))));

    let mut y = GpuVec::filled(n, 0.0);
    let row =
        Row::time("the same with a local scratch array", measure(7, 5, || fused_with_scratch(&x, &mut y)));
    let compiled = bench.baselines.peer("programs", "five_loops", check_equal(&y, expected));
    bench.add(row.against("torch.compile", compiled).reach(0.95));
}

pub fn five_loops_on_the_cpu(bench: &mut Bench) {
    let n = bench.size(1 << 26, 5000);
    let (x, mut y, mut t) = (noise(n, 0), GpuVec::filled(n, 0.0), GpuVec::filled(n, 0.0));
    let apart = measure(7, 1, || in_turn(&x, &mut y, &mut t));
    let mut same = GpuVec::filled(n, 0.0);
    let time = measure(7, 1, || fused(&x, &mut same, &mut t));
    assert!(same == y, "fusion changes the result");
    bench.add(Row::time("five loops over 2^26 f32", time).against("the same without the attribute", apart));
}

#[gpu_managed]
fn diffuse(n: usize, steps: usize) -> Vec<f32> {
    let (mut now, mut next) = (vec![1.0f32; n], vec![1.0f32; n]);
    for _ in 0..steps {
        gpu_for!(1..n - 1, |i| next[i] = 0.5 * now[i] + 0.25 * (now[i - 1] + now[i + 1]));
        std::mem::swap(&mut now, &mut next);
    }
    now
}

#[gpu_managed]
fn diffuse_with_source(n: usize, steps: usize) -> Vec<f32> {
    let (mut now, mut next) = (vec![1.0f32; n], vec![1.0f32; n]);
    for step in 0..steps {
        let source = if step % 2 == 0 { step as f32 } else { -(step as f32 - 1.0) };
        gpu_for!(0..n, |i| next[i] = now[i] + source);
        std::mem::swap(&mut now, &mut next);
    }
    now
}

pub fn small_steps(bench: &mut Bench) {
    let (n, steps) = (bench.size(1 << 16, 500), bench.size(10_000, 300));
    for (work, solve) in [
        ("10,000 steps over 2^16 f32", diffuse as fn(_, _) -> _),
        ("the same with a scalar that changes", diffuse_with_source),
    ] {
        let mut result = Vec::new();
        let row = Row::time(work, measure(7, 1, || result = solve(black_box(n), steps)));
        let digest = check_equal(&GpuVec::from(result), |_| 1.0);
        let [graph, launches] =
            ["steps-graph", "steps-launches"].map(|name| bench.baselines.time("host", name, digest));
        bench.add(row.clone().against("CUDA, a graph of 100 steps", graph).reach(0.6));
        bench.add(row.against("CUDA, a launch for each", launches));
    }
}

macro_rules! conjugate_gradients {
    ($(#[$attribute:meta])* fn $name:ident, $filled:expr) => {
        /// Solves Poisson's equation on a grid so small that launches and waits are all that costs.
        $(#[$attribute])*
        fn $name(side: usize, steps: usize) -> f64 {
            let n = side * side;
            let (mut u, mut r) = ($filled(n, 0.0), $filled(n, 1.0));
            let (mut p, mut q) = ($filled(n, 1.0), $filled(n, 0.0));
            let mut rr = n as f64;
            for _ in 0..steps {
                gpu_for!((0..side, 0..side), |y, x| {
                    let i = y * side + x;
                    let across = if x > 0 { p[i - 1] } else { 0.0 } + if x + 1 < side { p[i + 1] } else { 0.0 };
                    let down = if y > 0 { p[i - side] } else { 0.0 } + if y + 1 < side { p[i + side] } else { 0.0 };
                    q[i] = 4.0 * p[i] - across - down;
                });
                let alpha = rr / gpu_reduce!(0..n, 0.0, |i| p[i] * q[i], |a, b| a + b);
                gpu_for!(0..n, |i| u[i] += alpha * p[i]);
                gpu_for!(0..n, |i| r[i] -= alpha * q[i]);
                let next = gpu_reduce!(0..n, 0.0, |i| r[i] * r[i], |a, b| a + b);
                let beta = next / rr;
                gpu_for!(0..n, |i| p[i] = r[i] + beta * p[i]);
                rr = next;
            }
            u[n / 2]
        }
    };
}
conjugate_gradients!(#[gpu_managed] fn poisson_fused, GpuVec::<f64>::filled);
conjugate_gradients!(fn poisson_in_turn, GpuVec::<f64>::filled);

pub fn small_cg(bench: &mut Bench) {
    let (side, steps) = (bench.size(512, 16), bench.size(500, 5));
    let (mut ours, mut apart) = (0.0, 0.0);
    let (time, time_apart) =
        race(7, 1, || ours = poisson_fused(side, steps), || apart = poisson_in_turn(side, steps));
    assert_eq!(ours, apart, "fusion changes the result");
    let row = Row::time("500 steps of conjugate gradients, 512² f64", time);
    bench.add(row.clone().against("the same, unfused", time_apart).reach(1.7));
    let torch = bench.baselines.peer("programs", "conjugate_gradients", ours);
    bench.add(row.against("PyTorch", torch));
}
