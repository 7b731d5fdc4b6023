//! Loops over structs that own their arrays, against the same loops over flat ones.

use std::hint::black_box;
use std::ops::{Index, IndexMut};

use gpu_for::prelude::*;

use crate::Bench;
use crate::data::{mix, unit};
use crate::table::Row;
use crate::timing::race;

/// The same code for each type of array. `$prefix` starts the names of the rows.
macro_rules! benchmarks {
    ($module:ident, $array:ident, $prefix:literal, $stencil:literal, $product:literal, $batches:literal) => {
        pub mod $module {
            use super::*;

            #[derive(GpuView)]
            struct Grid {
                width: usize,
                cells: $array<f32>,
            }

            #[gpu_fn]
            impl Grid {
                #[gpu_fn(skip)]
                fn new(side: usize, first: usize) -> Self {
                    Self { width: side, cells: (first..first + side * side).map(unit).collect() }
                }

                fn at(&self, y: usize, x: usize) -> f32 {
                    self.cells[y * self.width + x]
                }

                fn average_around(&self, y: usize, x: usize) -> f32 {
                    0.25 * (self.at(y - 1, x) + self.at(y + 1, x) + self.at(y, x - 1) + self.at(y, x + 1))
                }

                fn row_by_column(&self, other: &Grid, i: usize, j: usize) -> f32 {
                    (0..self.width).map(|k| self.at(i, k) * other.at(k, j)).sum()
                }
            }

            #[gpu_fn]
            impl Index<(usize, usize)> for Grid {
                type Output = f32;

                fn index(&self, (y, x): (usize, usize)) -> &f32 {
                    &self.cells[y * self.width + x]
                }
            }

            #[gpu_fn]
            impl IndexMut<(usize, usize)> for Grid {
                fn index_mut(&mut self, (y, x): (usize, usize)) -> &mut f32 {
                    &mut self.cells[y * self.width + x]
                }
            }

            fn compare(
                bench: &mut Bench,
                work: &str,
                n: usize,
                ours: impl Fn(&mut Grid),
                flat: impl Fn(&mut $array<f32>),
            ) {
                let (mut grid, mut cells) = (Grid::new(n, 0), Grid::new(n, 0).cells);
                let (ours, flat) = race($batches, 3, || ours(&mut grid), || flat(&mut cells));
                assert!(gpu!(cells.iter().zip(&grid.cells).all(|(p, q)| p == q)), "a cell is wrong");
                let work = format!("{}{work}, {n}²", $prefix);
                bench.add(Row::time(work, ours).against("the flat loop", flat).reach(0.95));
            }

            pub fn run(bench: &mut Bench) {
                let n = black_box(bench.size($stencil, 70));
                let grid = Grid::new(n, 1);
                let u = &grid.cells;
                let flat = |v: &mut $array<f32>| {
                    gpu_for!((1..n - 1, 1..n - 1), |y, x| {
                        let i = y * n + x;
                        v[i] = 0.25 * (u[i - n] + u[i + n] + u[i - 1] + u[i + 1]);
                    })
                };
                let by_methods = |v: &mut Grid| {
                    gpu_for!((1..n - 1, 1..n - 1), |y, x| v.cells[y * n + x] = grid.average_around(y, x))
                };
                compare(bench, "stencil through methods", n, by_methods, flat);
                let by_index = |v: &mut Grid| {
                    gpu_for!((1..n - 1, 1..n - 1), |y, x| v[(y, x)] =
                        0.25 * (grid[(y - 1, x)] + grid[(y + 1, x)] + grid[(y, x - 1)] + grid[(y, x + 1)]))
                };
                compare(bench, "stencil through `Index` and `IndexMut`", n, by_index, flat);

                let n = black_box(bench.size($product, 70));
                let (a, b) = (Grid::new(n, 1), Grid::new(n, 2));
                let flat = |c: &mut $array<f32>| {
                    gpu_for!((0..n, 0..n), |i, j| c[i * n + j] =
                        (0..n).map(|k| a.cells[i * n + k] * b.cells[k * n + j]).sum())
                };
                let by_accessor = |c: &mut Grid| {
                    gpu_for!((0..n, 0..n), |i, j| c.cells[i * n + j] =
                        (0..n).map(|k| a.at(i, k) * b.at(k, j)).sum())
                };
                compare(bench, "matrix product through `at`", n, by_accessor, flat);
                let by_method = |c: &mut Grid| {
                    gpu_for!((0..n, 0..n), |i, j| c.cells[i * n + j] = a.row_by_column(&b, i, j))
                };
                compare(bench, "matrix product, its sum in a method", n, by_method, flat);
            }
        }
    };
}

benchmarks!(on_the_gpu, GpuVec, "", 16384, 4096, 7);
benchmarks!(on_the_cpu, Vec, "CPU: ", 4096, 1000, 21);

/// Each loop reads one value in 30, so its time is that of the upload.
pub fn ragged_upload(bench: &mut Bench) {
    let n = bench.size(1_000_000, 5000);
    let row = |k: usize| Vec::from_iter((0..20 + mix(k) as usize % 21).map(|j| mix(k + j) % 100));
    let rows = Vec::from_iter((0..n).map(row));
    let flat = rows.concat();
    let (mut total, mut expected) = (0, 0);
    let (ours, theirs) = race(
        15,
        1,
        || total = gpu_reduce!(0..n, 0, |k| rows[k][19], |a, b| a + b),
        || {
            expected =
                gpu_reduce!(0..n, 0, |k| flat[flat.len() - 1 - mix(k) as usize % flat.len()], |a, b| a + b)
        },
    );
    assert_eq!(total, rows.iter().map(|row| row[19]).sum::<u32>());
    assert_eq!(expected, (0..n).map(|k| flat[flat.len() - 1 - mix(k) as usize % flat.len()]).sum::<u32>());
    let work = "upload of a million rows of about 30 u32";
    bench.add(Row::time(work, ours).against("one flat `Vec` of those values", theirs).reach(0.5));
}
