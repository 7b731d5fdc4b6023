//! Conjugate gradient on a sparse Poisson matrix, against a chosen solution.

use gpu_for::prelude::*;

use super::size;

struct Csr {
    row_start: Vec<usize>,
    column: Vec<u32>,
    value: Vec<f64>,
}

impl Csr {
    fn poisson(side: usize) -> Self {
        let mut a = Csr { row_start: vec![0], column: Vec::new(), value: Vec::new() };
        for y in 0..side {
            for x in 0..side {
                for (ny, nx) in
                    [(y.wrapping_sub(1), x), (y, x.wrapping_sub(1)), (y, x), (y, x + 1), (y + 1, x)]
                {
                    if ny < side && nx < side {
                        a.column.push((ny * side + nx) as u32);
                        a.value.push(if (ny, nx) == (y, x) { 4.0 } else { -1.0 });
                    }
                }
                a.row_start.push(a.value.len());
            }
        }
        a
    }

    fn apply(&self, x: &[f64], y: &mut [f64]) {
        gpu_for!(0..y.len(), |row| {
            let entries = self.row_start[row]..self.row_start[row + 1];
            let columns = &self.column[entries.clone()];
            y[row] = self.value[entries].iter().zip(columns).map(|(v, &c)| v * x[c as usize]).sum();
        });
    }
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    gpu_reduce!(0..x.len(), 0.0, |i| x[i] * y[i], |a, b| a + b)
}

#[gpu_managed]
fn solve(a: &Csr, b: &[f64], tolerance: f64) -> Option<Vec<f64>> {
    let n = b.len();
    let (mut x, mut ap) = (vec![0.0; n], vec![0.0; n]);
    let mut r = b.to_vec();
    let mut p = r.clone();
    let mut rr = dot(&r, &r);
    let target = tolerance * tolerance * rr;
    for _ in 0..1000 {
        a.apply(&p, &mut ap);
        let alpha = rr / dot(&p, &ap);
        let mut rr_next = 0.0;
        gpu_for!(0..n, |i| {
            x[i] += alpha * p[i];
            r[i] -= alpha * ap[i];
            rr_next += r[i] * r[i];
        });
        if rr_next <= target {
            return Some(x);
        }
        let beta = rr_next / rr;
        gpu_for!(0..n, |i| p[i] = r[i] + beta * p[i]);
        rr = rr_next;
    }
    None
}

#[test]
fn finds_the_chosen_solution() {
    let side = size(128, 20);
    let a = Csr::poisson(side);
    let exact: Vec<f64> = (0..side * side).map(|i| 1.0 + (i * i % 97) as f64 / 97.0).collect();
    let mut b = vec![0.0; exact.len()];
    for (row, span) in a.row_start.windows(2).enumerate() {
        for e in span[0]..span[1] {
            b[row] += a.value[e] * exact[a.column[e] as usize];
        }
    }

    let x = solve(&a, &b, 1e-12).expect("converges within 1000 iterations");
    assert_eq!(x.len(), exact.len());
    for (got, want) in x.iter().zip(&exact) {
        assert!((got - want).abs() < 1e-8, "{got} vs {want}");
    }
}
