//! `gpu_closure!` as a loop body.

use gpu_for::prelude::*;
use gpu_for::profile;

use super::assert_moved;
use crate::harness::catch_panic;

#[gpu_managed]
fn inline(a: &[i32], b: &[i32], r: &mut [i32]) {
    gpu_for!(0..r.len(), |i| r[i] = a[i] + b[i]);
}

#[gpu_managed]
fn plain_closure(a: &[i32], b: &[i32], r: &mut [i32]) {
    let op = |i: usize| r[i] = a[i] + b[i];
    gpu_for!(0..a.len(), op);
}

#[gpu_managed]
fn from_factory(a: &[i32], b: &[i32], r: &mut [i32]) {
    gpu_for!(0..a.len(), adder(a, b, r));
}

fn adder<'a>(a: &'a [i32], b: &'a [i32], r: &'a mut [i32]) -> impl Kernel + 'a {
    gpu_closure!(move |i| r[i] = a[i] + b[i])
}

fn twice(n: usize, mut op: impl Kernel) {
    gpu_for!(0..n, &mut op);
    gpu_for!(0..n, &mut op);
}

#[test]
fn every_form_gives_the_same_sums_and_moves_the_same_bytes() {
    let n = 100_003;
    let a: Vec<i32> = (0..n as i32).collect();
    let b: Vec<i32> = a.iter().map(|x| 1 - 3 * x).collect();
    let want: Vec<i32> = a.iter().map(|x| 1 - 2 * x).collect();
    for device in [Device::current(), Device::cpu()] {
        for form in [inline, plain_closure, from_factory] {
            device.install(|| {
                let mut r = vec![0; n];
                let ((), used) = profile(|| form(&a, &b, &mut r));
                assert!(r == want);
                assert_eq!((used.gpu_loops, used.cpu_loops), if device.is_gpu() { (1, 0) } else { (0, 1) });
                assert_moved(used, 8 * n as u64, 4 * n as u64);
            });
        }
    }
}

#[test]
fn one_kernel_runs_on_any_range_and_device() {
    let mut v = vec![0u32; 1000];
    let mut op = gpu_closure!(|i| v[i] += 1);
    let ((), used) = profile(|| gpu_for!(100..200, &mut op));
    assert_moved(used, 400, 400);
    Device::cpu().install(|| gpu_for!(150..=999, &mut op));
    gpu_for!(7..7, &mut op);
    twice(10, op);
    let want = |i| u32::from((100..200).contains(&i)) + u32::from(i >= 150) + 2 * u32::from(i < 10);
    assert_eq!(v, Vec::from_iter((0..1000).map(want)));
}

#[test]
fn kernels_are_stored_in_structs_and_boxes() {
    struct Stage<'a> {
        length: usize,
        body: Box<dyn Kernel + 'a>,
    }
    let (mut squares, mut total) = (vec![0; 100], 0);
    let stages = [
        Stage { length: 100, body: Box::new(gpu_closure!(|i| squares[i] = i * i)) },
        Stage { length: 5, body: Box::new(gpu_closure!(|i| total += i)) },
    ];
    for mut stage in stages {
        gpu_for!(0..stage.length, &mut stage.body);
        gpu_for!(0..stage.length, stage.body);
    }
    assert_eq!((squares[99], total), (9801, 20));
}

#[test]
fn a_move_kernel_owns_its_captures_and_can_change_threads() {
    fn stepper(out: &mut [i64], step: i64) -> impl Kernel + Send {
        let table: Vec<i64> = (0..50).map(|k| k * step).collect();
        gpu_closure!(move |i| out[i] += table[i % 50] + step)
    }
    let mut out = vec![1; 200];
    let (op, device) = (stepper(&mut out, 3), Device::current());
    std::thread::scope(|scope| _ = scope.spawn(move || device.install(|| twice(200, op))));
    assert_eq!(out, Vec::from_iter((0..200).map(|i| 1 + 6 * (i % 50 + 1))));
}

#[test]
fn a_kernel_borrows_only_the_fields_that_it_names() {
    struct Rod {
        heat: Vec<f32>,
        gain: f32,
        steps: u32,
    }
    let mut rod = Rod { heat: vec![1.0; 64], gain: 2.0, steps: 0 };
    let mut op = gpu_closure!(|i| rod.heat[i] *= rod.gain);
    while rod.steps < 3 {
        gpu_for!(0..64, &mut op);
        rod.steps += 1;
    }
    assert_eq!(rod.heat, [8.0; 64]);
}

#[test]
fn gpu_vecs_stay_on_the_device_between_launches() {
    let n = 10_000;
    let step: GpuVec<u32> = (0..n as u32).collect();
    let mut sum = GpuVec::filled(n, 0u32);
    let ((), launching) = profile(|| {
        let mut op = gpu_closure!(move |i| sum[i] += step[i]);
        (0..5).for_each(|_| gpu_for!(0..n, &mut op));
    });
    assert_moved(launching, 40_000, 0);

    let step: GpuVec<u32> = (0..n as u32).collect();
    let mut sum = GpuVec::filled(n, 0u32);
    let (last, launching) = profile(|| {
        twice(n, gpu_closure!(|i| sum[i] += step[i]));
        sum.read(n - 1)
    });
    assert_eq!(last, 19_998);
    assert_moved(launching, 40_000, 4);
}

#[test]
fn kernels_take_two_or_three_indices_of_any_integer_type() {
    fn numbering(grid: &mut [usize], width: usize) -> impl Kernel<(usize, usize)> {
        gpu_closure!(move |y, x| grid[y * width + x] = 100 * y + x)
    }
    let mut grid = vec![0; 7 * 33];
    let ((), used) = profile(|| gpu_for!((0..7, 0..33), numbering(&mut grid, 33)));
    assert_eq!(grid, Vec::from_iter((0..7 * 33).map(|at| 100 * (at / 33) + at % 33)));
    assert_moved(used, 0, 7 * 33 * 8);

    let mut total = 0;
    let op = gpu_closure!(|z: i32, y: i32, x: i32| total += 100 * z + 10 * y + x);
    gpu_for!((-1..1, 0..3, 1..=4), op);
    assert_eq!(total, -100 * 12 + 10 * 3 * 8 + 10 * 6);
}

#[test]
fn a_panic_names_the_line_of_the_body_and_the_kernel_runs_again() {
    let mut v = vec![0; 10];
    let (mut op, line) = (gpu_closure!(|i| v[i] = 7), line!());
    let panic = catch_panic(|| gpu_for!(10..11, &mut op));
    assert_eq!(panic.message, "index out of bounds: the len is 10 but the index is 10");
    assert_eq!(panic.line, line);
    gpu_for!(0..10, op);
    assert_eq!(v, [7; 10]);
}
