//! `gpu_closure!` as a function that loops call.

use gpu_for::prelude::*;
use gpu_for::profile;

use super::assert_moved;
use crate::harness::catch_panic;

fn map<T: GpuType, U: GpuType>(x: &[T], y: &mut [U], f: impl GpuFn<fn(T) -> U>) {
    gpu_for!(0..x.len(), |i| y[i] = f.call(x[i]));
}

#[test]
fn functions_take_none_to_three_arguments_on_both_sides() {
    let (seed, scale) = (7, 0.5);
    let constant = gpu_closure!(|| seed + 1);
    let negate = gpu_closure!(|x: i32| -x);
    let blend = gpu_closure!(|a: i32, b: f64| f64::from(a) + scale * b);
    let pick = gpu_closure!(|first: bool, a: f64, b: f64| -> f64 { if first { a } else { b } });

    let mut r = vec![0.0; 100];
    gpu_for!(0..r.len(), |i| {
        r[i] = pick.call(i % 2 == 0, blend.call(negate.call(i as i32), 3.0), f64::from(constant.call()));
    });
    assert_eq!(r, Vec::from_iter((0..100).map(|i| if i % 2 == 0 { 1.5 - f64::from(i) } else { 8.0 })));
    assert_eq!(pick.call(true, blend.call(negate.call(constant.call()), 1.0), 0.0), -7.5);
}

#[test]
fn captured_values_are_arguments_and_not_part_of_the_kernel() {
    fn lookup(table: Vec<i32>, bias: i32) -> impl GpuFn<fn(u8) -> i32> {
        gpu_closure!(move |key: u8| table[key as usize] + bias)
    }
    let (keys, mut r) = (Vec::from_iter(0..100), vec![0; 100]);
    let ((), first) = profile(|| map(&keys, &mut r, lookup((0..100).collect(), 7)));
    assert_eq!(r, Vec::from_iter(7..107));
    assert_moved(first, 100 + 400, 400);

    let ((), second) = profile(|| map(&keys, &mut r, lookup(vec![1; 200], -5)));
    assert_eq!((r, second.compilations), (vec![-4; 100], 0));
}

#[test]
fn a_captured_gpu_vec_stays_on_the_device() {
    let table: GpuVec<u32> = (0..1000).collect();
    let f = gpu_closure!(|k: usize| table[k] * 2);
    let (totals, used) = profile(|| [10, 1000].map(|n| gpu_reduce!(0..n, 0, |i| f.call(i), |a, b| a + b)));
    assert_eq!(totals, [90, 999_000]);
    assert_moved(used, 4000, 0);
}

#[test]
fn functions_capture_other_functions() {
    fn compose(f: impl GpuFn<fn(i64) -> i64>, g: impl GpuFn<fn(i64) -> i64>) -> impl GpuFn<fn(i64) -> i64> {
        gpu_closure!(move |x: i64| g.call(f.call(x)))
    }
    fn adding(k: i64) -> impl GpuFn<fn(i64) -> i64> {
        gpu_closure!(move |x: i64| x + k)
    }
    let factors: Vec<i64> = (0..40).map(|k| k % 3).collect();
    let scale = gpu_closure!(|x: i64| x * factors[x as usize]);
    // The same closure appears twice, with different captures.
    let all = compose(compose(adding(1), scale), adding(1000));

    let (x, mut y) = (Vec::from_iter(0..30), vec![0; 30]);
    assert_eq!(all.call(4), 1010);
    map(&x, &mut y, all);
    assert_eq!(y, Vec::from_iter((1..31).map(|x| x * (x % 3) + 1000)));
}

#[test]
fn a_function_is_used_again_by_reference_or_by_copy() {
    fn apply(v: &mut [usize], f: &impl GpuFn<fn(usize) -> usize>) {
        gpu_for!(0..v.len(), |i| v[i] = f.call(v[i]));
    }
    let offsets = vec![10, 20, 30];
    let owning = gpu_closure!(move |x: usize| offsets[x % 3] + x);
    let mut v = [0, 1, 2];
    apply(&mut v, &owning);
    apply(&mut v, &owning);
    assert_eq!(v, [30, 31, 62]);

    let borrowing = gpu_closure!(|x: usize| owning.call(x));
    let (mut once, mut again) = ([0; 3], [0; 3]);
    map(&[0, 1, 2], &mut once, borrowing);
    map(&once, &mut again, borrowing);
    assert_eq!(again, v);
}

#[gpu_fn]
fn simpson(f: &impl GpuFn<fn(f64) -> f64>, from: f64, to: f64) -> f64 {
    (to - from) / 6.0 * (f.call(from) + 4.0 * f.call(0.5 * (from + to)) + f.call(to))
}

#[gpu_fn]
fn cube(x: f64) -> f64 {
    x * x * x
}

#[test]
fn a_generic_gpu_fn_takes_closures_and_pointers() {
    fn integrate<F: GpuFn<fn(f64) -> f64>>(f: F, to: u32) -> f64 {
        gpu_reduce!(0..to, 0.0, |k| simpson(&f, f64::from(k), f64::from(k + 1)), |a, b| a + b)
    }
    // Simpson's rule is exact for cubics.
    let weights = vec![3.0; 20];
    assert!((integrate(gpu_closure!(|x: f64| weights[x as usize] * x * x), 10) - 1000.0).abs() < 1e-9);
    assert!((integrate(gpu_fn_ptr!(cube), 10) - 2500.0).abs() < 1e-9);
}

#[test]
fn a_kernel_captures_a_function_of_structs_and_options() {
    #[derive(Clone, Copy, Debug, PartialEq, GpuType)]
    struct Span {
        from: u16,
        to: u16,
    }
    fn shrinker(spans: &mut [Option<Span>], f: impl GpuFn<fn(Span) -> Option<Span>>) -> impl Kernel {
        gpu_closure!(move |i| spans[i] = spans[i].and_then(|span| f.call(span)))
    }
    let shrink = gpu_closure!(|span: Span| {
        if span.from == span.to {
            return None;
        }
        Some(Span { to: span.to - 1, ..span })
    });
    let mut spans = vec![Some(Span { from: 1, to: 1 }), Some(Span { from: 1, to: 5 }), None];
    gpu_for!(0..3, shrinker(&mut spans, shrink));
    assert_eq!(spans, [None, Some(Span { from: 1, to: 4 }), None]);
}

#[test]
fn a_panic_names_the_line_of_the_function() {
    let (f, line) = (gpu_closure!(|x: i32| 100 / x), line!());
    let panic = catch_panic(|| map(&[5, 0], &mut [0, 0], f));
    assert_eq!((panic.message.as_str(), panic.line), ("attempt to divide by zero", line));
}
