//! PolyBench's atax, `y = A'Ax`, against one fused serial pass.

use gpu_for::prelude::*;

use super::size;

#[gpu_managed]
fn atax(a: &[f64], x: &[f64]) -> Vec<f64> {
    let cols = x.len();
    let rows = a.len() / cols;
    let mut ax = vec![0.0; rows];
    let mut y = vec![0.0; cols];
    gpu_for!(0..rows, |i| {
        ax[i] = a[i * cols..][..cols].iter().zip(x).map(|(a, x)| a * x).sum();
    });
    gpu_for!((0..rows, 0..cols), |i, j| y[j] += a[i * cols + j] * ax[i]);
    y
}

#[test]
fn matches_a_serial_pass() {
    let (m, n) = size((390, 410), (90, 110));
    let x: Vec<f64> = (0..n).map(|i| 1.0 + i as f64 / n as f64).collect();
    let a: Vec<f64> = (0..m * n).map(|at| ((at / n + at % n) % n) as f64 / (5 * m) as f64).collect();

    let mut want = vec![0.0; n];
    for row in a.chunks(n) {
        let mut t = 0.0;
        for j in 0..n {
            t += row[j] * x[j];
        }
        for j in 0..n {
            want[j] += row[j] * t;
        }
    }

    let y = atax(&a, &x);
    assert_eq!(y.len(), n);
    for (got, want) in y.iter().zip(&want) {
        assert!((got - want).abs() <= 1e-12 * want.abs(), "{got} vs {want}");
    }
}
