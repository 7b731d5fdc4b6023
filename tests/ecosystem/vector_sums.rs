//! Vectors as accumulators and in shared updates. The terms are small whole numbers, so that every order gives one sum.

use std::fmt::Debug;
use std::ops::{AddAssign, SubAssign};

use glam::{IVec2, Mat2, UVec3, Vec3, Vec3A, Vec4};
use gpu_for::prelude::*;
use nalgebra::{Matrix3, Point3, Vector3};
use num_complex::Complex64;

use crate::harness::{catch_panic, events_of, program};

const N: usize = 20_011;

/// Sums into a scalar, into few elements, into many, and into one element for each row.
fn sums_agree<T: GpuType + AddAssign + SubAssign + PartialEq + Debug>(zero: T, term: fn(f32) -> T) {
    let terms = Vec::from_iter((0..N).map(|k| term((k % 7) as f32)));
    let mut want = (zero, vec![zero; 5], vec![zero; 9001], vec![zero; 3]);
    let (mut total, mut few, mut many, mut of_rows) = want.clone();
    gpu_for!(0..N, |i| {
        total += terms[i];
        total -= terms[i / 2];
        few[i % 5] += terms[i];
        many[i * 31 % 9001] -= terms[i];
    });
    gpu_for!((0..3, 0..N / 3), |row, k| of_rows[row] += terms[row * (N / 3) + k]);
    for i in 0..N {
        want.0 += terms[i];
        want.0 -= terms[i / 2];
        want.1[i % 5] += terms[i];
        want.2[i * 31 % 9001] -= terms[i];
    }
    (0..N / 3 * 3).for_each(|i| want.3[i / (N / 3)] += terms[i]);
    assert_eq!((total, few, many, of_rows), want);
}

#[test]
fn no_update_is_lost() {
    sums_agree(Vec3::ONE, |x| Vec3::new(x, -x, 1.0));
    sums_agree(Vec3A::ZERO, |x| Vec3A::new(x, 2.0, -x));
    sums_agree(IVec2::NEG_ONE, |x| IVec2::new(x as i32, -3));
    sums_agree(Mat2::IDENTITY, |x| Mat2::from_cols_array(&[x, 1.0, 0.0, -x]));
    sums_agree(Matrix3::zeros(), |x| Matrix3::from_fn(|i, j| f64::from(x) * i as f64 - j as f64));
    sums_agree(Complex64::ONE, |x| Complex64::new(x.into(), -1.0));
}

#[test]
fn an_operand_may_be_of_another_type() {
    let step = Vector3::new(1.0, 2.0, -1.0);
    let (mut z, mut v, mut left, mut p) = (Complex64::I, Vec4::ZERO, UVec3::splat(50_000), Point3::origin());
    let (mut zs, mut ps, mut vs) = (vec![Complex64::I; 2], vec![Point3::origin(); 2], vec![Vec3::ZERO; 2]);
    gpu_for!(0..N, |i| {
        z -= 2.0;
        v = 1.0 + v;
        left -= 2;
        p += &step;
        zs[i % 2] += 1.0;
        ps[i % 2] -= step;
        vs[i % 2] = vs[i % 2] + Vec3::X;
        vs[i % 2].y += 2.0;
    });
    let (n, half) = (N as f64, (N / 2) as f64);
    assert_eq!((z, v, left), (Complex64::new(-2.0 * n, 1.0), Vec4::splat(N as f32), UVec3::splat(9978)));
    assert_eq!((p.coords, zs[1], ps[1].coords), (step * n, Complex64::new(half, 1.0), -step * half));
    assert_eq!(vs[1], Vec3::new(1.0, 2.0, 0.0) * half as f32);
}

#[test]
fn other_updates_lose_nothing_either() {
    #[derive(Clone, Copy, GpuType)]
    struct Particle {
        id: u8,
        force: Vec3A,
        place: Point3<f32>,
    }

    #[gpu_fn]
    fn push(force: &mut Vec3A) {
        *force += Vec3A::Z;
    }

    let (mut least, mut sign, mut corners) = (Vec3::INFINITY, IVec2::ONE, vec![Vec3::ZERO; 2]);
    let mut all = vec![Particle { id: 9, force: Vec3A::ZERO, place: Point3::origin() }; 3];
    gpu_for!(0..3003usize, |i| {
        let at = Vec3::new(i as f32, -(i as f32), 4.0);
        least = least.min(at);
        sign *= IVec2::new(-1, 1);
        corners[i % 2] = corners[i % 2].max(at);
        all[i % 3].force += Vec3A::X;
        all[i % 3].force.y -= 1.0;
        all[i % 3].place.z += 2.0;
        all[i % 3].place[0] += 1.0;
        push(&mut all[i % 3].force);
    });
    assert_eq!((least, sign), (Vec3::new(0.0, -3002.0, 4.0), IVec2::new(-1, 1)));
    assert_eq!(corners, [Vec3::new(3002.0, 0.0, 4.0), Vec3::new(3001.0, 0.0, 4.0)]);
    let want = (9, Vec3A::new(1001.0, -1001.0, 1001.0), Point3::new(1001.0, 0.0, 2002.0));
    assert!(all.iter().all(|it| (it.id, it.force, it.place) == want));
}

#[test]
fn sums_of_vectors_are_not_serial() {
    let program = program(|| {
        let (mut total, mut forces) = (Vec3::ZERO, vec![Vector3::<f64>::zeros(); 100]);
        let events = events_of(|| {
            gpu_for!(0..N, |i| {
                total += Vec3::X;
                forces[i % 100] += Vector3::y();
            })
        });
        assert!(!events.contains("serially"), "{events}");
        assert_eq!((total.x, forces[0].y), (N as f32, 201.0));
        assert!(events_of(|| gpu_for!(0..N, |_| total *= 1.0)).contains("serially"));
    });
    program.env("GPU_FOR_DEVICE", "cpu").run();
}

#[test]
fn only_a_true_total_overflows() {
    let sum = |start: i32, even: i32, odd: i32| {
        let mut total = IVec2::new(0, start);
        gpu_for!(0..N - 1, |i| total += IVec2::new(1, if i % 2 == 0 { even } else { odd }));
        total
    };
    assert_eq!(sum(5, i32::MAX - 5, 5 - i32::MAX), IVec2::new(N as i32 - 1, 5));
    if cfg!(debug_assertions) {
        assert_eq!(catch_panic(|| sum(i32::MAX - 100, 1, 0)).message, "attempt to add with overflow");
    }
}

#[test]
fn reductions_and_chains_take_vectors() {
    let points = Vec::from_iter((0..N).map(|k| Vec3::new((k % 9) as f32, (k % 100) as f32 - 50.0, 1.0)));
    let sum: Vec3 = points.iter().sum();
    assert_eq!(gpu!(points.iter().sum::<Vec3>()), sum);
    assert_eq!(gpu_reduce!(0..N, Vec3::MAX, |i| points[i], Vec3::min), Vec3::new(0.0, -50.0, 1.0));
    let lengths: Vec<f32> = gpu!(points.iter().copied().map(Vec3::length).collect());
    assert!(lengths.iter().zip(&points).all(|(got, point)| *got == point.length()));
}
