//! A method gets the proofs and the schedule of the inline index.

use gpu_for::prelude::*;

use super::methods::Grid;
use crate::harness;
use crate::schedules::choices::launches;

#[gpu_fn]
impl Grid {
    fn around(&self, y: usize, x: usize) -> u32 {
        self.at(y - 1, x) ^ self.at(y + 1, x) ^ self[(y, x - 1)] ^ self[(y, x + 1)]
    }

    fn row_by_column(&self, other: &Grid, i: usize, j: usize) -> u32 {
        let mut sum = 0;
        for k in 0..self.width {
            sum += self.at(i, k) * other.at(k, j);
        }
        sum
    }
}

/// Runs each loop on a grid of its own, and compares the results.
macro_rules! alike {
    ($v:ident, $height:expr, $width:expr; $($launch:expr;)*) => {{
        let results = [$({
            let mut $v = Grid { width: $width, cells: vec![0; $height * $width] };
            $launch;
            $v
        }),*];
        assert!(results.iter().all(|it| *it == results[0]));
    }};
}

fn stencil() {
    let (h, w) = (70, 128);
    let u = Grid::new(h, w);
    let flat = &u.cells[..];
    alike! { v, h, w;
        gpu_for!((1..h - 1, 1..w - 1), |y, x| v.cells[y * w + x] =
            flat[(y - 1) * w + x] ^ flat[(y + 1) * w + x] ^ flat[y * w + (x - 1)] ^ flat[y * w + (x + 1)]);
        gpu_for!((1..h - 1, 1..w - 1), |y, x| v.cells[y * w + x] = u.around(y, x));
        gpu_for!((1..h - 1, 1..w - 1), |y, x| v.set(y, x, u.around(y, x)));
        gpu_for!((1..h - 1, 1..w - 1), |y, x| v[(y, x)] = u[(y - 1, x)] ^ u[(y + 1, x)] ^ u[(y, x - 1)] ^ u[(y, x + 1)]);
    }
}

fn product() {
    let n = 128;
    let (a, b) = (Grid::new(n, n), Grid::new(n, n));
    let (flat_a, flat_b) = (&a.cells[..], &b.cells[..]);
    alike! { c, n, n;
        gpu_for!((0..n, 0..n), |i, j| c.cells[i * n + j] = (0..n).map(|k| flat_a[i * n + k] * flat_b[k * n + j]).sum());
        gpu_for!((0..n, 0..n), |i, j| c.cells[i * n + j] = (0..n).map(|k| a.at(i, k) * b.at(k, j)).sum());
        gpu_for!((0..n, 0..n), |i, j| c[(i, j)] = (0..a.width).map(|k| a[(i, k)] * b[(k, j)]).sum());
        gpu_for!((0..n, 0..n), |i, j| c.set(i, j, a.row_by_column(&b, i, j)));
    }
}

#[test]
fn methods_have_the_inline_result() {
    stencil();
    product();
}

#[test]
fn methods_have_the_inline_schedule() {
    let Some(program) = harness::simulated(|| harness::print_events(|| (stencil(), product()).0)) else {
        return;
    };
    let launches = launches(&program);
    assert_eq!(launches.len(), 8);
    for spellings in launches.chunks(4) {
        assert!(spellings.iter().all(|it| it.1 == spellings[0].1), "{spellings:#?}");
        assert!(!spellings[0].1.contains("bounds checks"), "{spellings:#?}");
    }
}
