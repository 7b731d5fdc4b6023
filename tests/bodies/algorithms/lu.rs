//! LU factorisation in place, with and without partial pivoting.

use gpu_for::prelude::*;

use super::size;

#[gpu_managed]
fn lu(n: usize, a: &mut [f64]) {
    for k in 0..n {
        gpu_for!(k + 1..n, |i| a[i * n + k] /= a[k * n + k]);
        gpu_for!((k + 1..n, k + 1..n), |i, j| a[i * n + j] -= a[i * n + k] * a[k * n + j]);
    }
}

#[gpu_managed]
fn lu_pivoted(n: usize, a: &mut [f64]) -> Option<Vec<usize>> {
    let mut rows: Vec<usize> = (0..n).collect();
    for k in 0..n {
        let (size, p) = gpu_reduce!(k..n, (0.0, n), |i| (a[i * n + k].abs(), i), |x, y| {
            if y.0 > x.0 || (y.0 == x.0 && y.1 < x.1) { y } else { x }
        });
        if size == 0.0 {
            // Leaving a managed fn early still brings `a` home.
            return None;
        }
        if p != k {
            rows.swap(k, p);
            gpu_for!(0..n, |j| a.swap(k * n + j, p * n + j));
        }
        let pivot = a[k * n + k];
        gpu_for!(k + 1..n, |i| a[i * n + k] /= pivot);
        gpu_for!((k + 1..n, k + 1..n), |i, j| a[i * n + j] -= a[i * n + k] * a[k * n + j]);
    }
    Some(rows)
}

#[test]
fn factors_multiply_back() {
    let n = size(256, 56);
    let l = |i: usize, j: usize| if i == j { 1.0 } else { 1.0 - j as f64 / n as f64 };
    let mut a: Vec<f64> = (0..n * n)
        .map(|at| (at / n, at % n))
        .map(|(i, j)| (0..=i.min(j)).map(|t| l(i, t) * l(j, t)).sum())
        .collect();
    lu(n, &mut a);
    for (at, got) in a.iter().enumerate() {
        let (i, j) = (at / n, at % n);
        assert!((got - l(i.max(j), i.min(j))).abs() < 1e-9, "({i}, {j}) is {got}");
    }

    let general: Vec<f64> = (0..n * n).map(|at| (at as f64).powf(1.5).sin()).collect();
    let mut f = general.clone();
    let rows = lu_pivoted(n, &mut f).expect("not singular");
    for i in 0..n {
        assert!(f[i * n..][..i].iter().all(|v| v.abs() <= 1.0), "row {i} was not pivoted");
        for j in 0..n {
            let lower = |t: usize| if t == i { 1.0 } else { f[i * n + t] };
            let product: f64 = (0..=i.min(j)).map(|t| lower(t) * f[t * n + j]).sum();
            assert!((product - general[rows[i] * n + j]).abs() < 1e-11);
        }
    }

    let mut singular = [1.0, 2.0, 2.0, 4.0];
    assert_eq!(lu_pivoted(2, &mut singular), None);
    assert_eq!(singular, [2.0, 4.0, 0.5, 0.0]);
}
