//! PolyBench/C 4.2.1 jacobi-2d, with its inputs; must equal a serial version bit for bit.

use gpu_for::prelude::*;

#[gpu_managed]
fn jacobi(n: usize, sweeps: usize, mut a: Vec<f64>, mut b: Vec<f64>) -> Vec<f64> {
    for _ in 0..sweeps {
        gpu_for!((1..n - 1, 1..n - 1), |i, j| {
            let at = i * n + j;
            b[at] = 0.2 * (a[at] + a[at - 1] + a[at + 1] + a[at + n] + a[at - n]);
        });
        std::mem::swap(&mut a, &mut b);
    }
    a
}

fn serial_sweep(from: &[Vec<f64>], to: &mut [Vec<f64>]) {
    for (rows, out) in from.windows(3).zip(&mut to[1..]) {
        for j in 1..out.len() - 1 {
            out[j] = 0.2 * (rows[1][j] + rows[1][j - 1] + rows[1][j + 1] + rows[2][j] + rows[0][j]);
        }
    }
}

#[test]
fn agrees_with_serial_rust() {
    let (n, steps) = if cfg!(debug_assertions) { (50, 10) } else { (250, 100) };
    let start = |k: usize| -> Vec<Vec<f64>> {
        (0..n).map(|i| (0..n).map(|j| (i * (j + k) + k) as f64 / n as f64).collect()).collect()
    };
    let (mut a, mut b) = (start(2), start(3));
    let got = jacobi(n, 2 * steps, a.concat(), b.concat());

    for _ in 0..steps {
        serial_sweep(&a, &mut b);
        serial_sweep(&b, &mut a);
    }
    assert!(got == a.concat(), "differs from the serial sweeps");
}
