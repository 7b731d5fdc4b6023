//! PolyBench/C 4.2.1 gemm, with its inputs; checked against a serial i-k-j product.

use gpu_for::prelude::*;

fn gemm((m, n, depth): (usize, usize, usize), alpha: f64, a: &[f64], b: &[f64], beta: f64, c: &mut [f64]) {
    gpu_for!((0..m, 0..n), |i, j| {
        let row = &a[i * depth..(i + 1) * depth];
        let column = b[j..].iter().step_by(n);
        let dot: f64 = row.iter().zip(column).map(|(x, y)| x * y).sum();
        c[i * n + j] = alpha * dot + beta * c[i * n + j];
    });
}

fn table(rows: usize, cols: usize, entry: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    (0..rows * cols).map(|at| entry(at / cols, at % cols)).collect()
}

#[test]
fn agrees_with_serial_rust() {
    let (ni, nj, nk) = if cfg!(debug_assertions) { (20, 25, 30) } else { (200, 220, 240) };
    let (alpha, beta) = (1.5, 1.2);
    let a = table(ni, nk, |i, j| (i * (j + 1) % nk) as f64 / nk as f64);
    let b = table(nk, nj, |i, j| (i * (j + 2) % nj) as f64 / nj as f64);
    let mut c = table(ni, nj, |i, j| ((i * j + 1) % ni) as f64 / ni as f64);

    let mut want: Vec<f64> = c.iter().map(|v| v * beta).collect();
    for i in 0..ni {
        for k in 0..nk {
            for j in 0..nj {
                want[i * nj + j] += alpha * a[i * nk + k] * b[k * nj + j];
            }
        }
    }

    gemm((ni, nj, nk), alpha, &a, &b, beta, &mut c);
    for (got, want) in c.iter().zip(&want) {
        assert!((got - want).abs() <= 1e-12 * want.abs(), "{got} vs {want}");
    }
}
