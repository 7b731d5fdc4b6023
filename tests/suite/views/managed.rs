//! Structs, rows and plain closures under `#[gpu_managed]`.

use std::mem;

use gpu_for::prelude::*;

use super::methods::Grid;
use super::{moved, numbers, rows};

/// Defines a function twice: with `#[gpu_managed]`, and in `plain` without.
macro_rules! twice {
    ($($function:item)*) => {
        $(#[gpu_managed] $function)*

        mod plain {
            use super::*;
            $($function)*
        }
    };
}

#[derive(Clone, Debug, PartialEq, GpuView)]
pub struct Heat {
    steps: usize,
    log: Vec<String>,
    now: Grid,
    next: Grid,
}

#[gpu_fn]
impl Heat {
    fn mixed(&self, y: usize, x: usize) -> u32 {
        (self.now.at(y, x) + self.now[((y + 1) % 20, x)]) / 2 + self.steps as u32
    }

    #[gpu_fn(skip)]
    fn new() -> Self {
        Self { steps: 0, log: Vec::new(), now: Grid::new(20, 50), next: Grid::new(20, 50) }
    }

    #[gpu_fn(skip)]
    fn scramble(&mut self) {
        self.now.cells.reverse();
        self.next.cells = self.now.cells.iter().map(|it| it + 1).collect();
    }
}

twice! {
    pub fn diffuse(heat: &mut Heat) {
        for step in 0..6 {
            gpu_for!((0..20, 0..50), |y, x| heat.next.cells[y * 50 + x] = heat.mixed(y, x));
            mem::swap(&mut heat.now, &mut heat.next);
            heat.steps += 1;
            heat.log.push(format!("{step}: {}", heat.now.cells.len()));
        }
    }

    pub fn eliminate(a: &mut Grid) -> u32 {
        let mut trace = 0;
        for k in 0..30 {
            let pivot = a[(k, k)];
            trace += pivot;
            gpu_for!((k + 1..30, 0..30), |y, x| a[(y, x)] = (a[(y, x)] + a[(k, x)] * pivot) % 1009);
        }
        trace
    }

    pub fn interfere(mut heat: Heat) -> (Heat, Vec<u32>) {
        let mut seen = Vec::new();
        for round in 0..8 {
            gpu_for!((0..20, 0..50), |y, x| heat.next.set(y, x, heat.now.at(y, x) + round));
            gpu_for!(0..1000, |k| heat.now.cells[k] = heat.next[(k / 50, k % 50)] % 1000);
            match round {
                0 => heat.scramble(),
                1 => heat.now[(3, 4)] = 77,
                2 => heat.now.cells[5] += heat.next.cells[6],
                3 => heat.now = Grid::new(20, 50),
                4 => seen.push(heat.mixed(1, 2)),
                5 => seen.extend(heat.clone().next.cells),
                6 => heat.now.set(0, 0, heat.next.at(1, 1)),
                _ => (heat.now.cells, heat.next.cells) = (heat.next.cells, heat.now.cells),
            }
            seen.push(gpu_reduce!(0..20, 0, |y| heat.mixed(y, y) + heat.next.at(y, 0), |a, b| a + b));
        }
        (heat, seen)
    }

    pub fn settle(all: &mut [Vec<u32>], weights: &[Vec<u32>]) -> u32 {
        for _ in 0..5 {
            gpu_for!(0..all.len(), |k| for (value, weight) in all[k].iter_mut().zip(&weights[k]) {
                *value += weight;
            });
        }
        gpu!(all.iter().map(|row| row.iter().sum::<u32>()).sum())
    }

    pub fn reshape(mut all: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
        for round in 0..6 {
            gpu_for!(0..all.len(), |k| all[k].iter_mut().for_each(|it| *it = *it * 3 % 1009));
            match round {
                0 => all[2].push(4),
                1 => all[1][0] += all[2][1],
                2 => all.swap(1, 4),
                3 => all.push(vec![9; 40]),
                _ => gpu_for!(0..all[round].len(), |j| all[round][j] += 1),
            }
        }
        all
    }
}

#[test]
fn fields_stay_on_the_device_and_follow_a_swap() {
    let (mut heat, mut want) = (Heat::new(), Heat::new());
    plain::diffuse(&mut want);
    moved(4000, 8000, || diffuse(&mut heat));
    assert_eq!(heat, want);
}

#[test]
fn the_host_reads_one_element_through_index() {
    let (mut a, mut want) = (Grid::new(30, 30), Grid::new(30, 30));
    let trace = plain::eliminate(&mut want);
    let (got, used) = gpu_for::profile(|| eliminate(&mut a));
    assert_eq!((got, a), (trace, want));
    assert!(used.bytes_to_device <= 3600 && used.bytes_to_host <= 3600 + 30 * 4, "{used:?}");
}

#[test]
fn the_host_may_do_anything_to_a_struct_between_loops() {
    assert_eq!(interfere(Heat::new()), plain::interfere(Heat::new()));
}

#[test]
fn rows_cross_once() {
    let (mut all, mut want, weights) = (rows(200), rows(200), rows(200));
    let total = plain::settle(&mut want, &weights);
    let (got, used) = gpu_for::profile(|| settle(&mut all, &weights));
    assert_eq!((got, all), (total, want));
    let image = (200 * 16 + weights.concat().len() * 4 + 16) as u64;
    assert!(used.bytes_to_device <= 2 * image && used.bytes_to_host <= image, "{used:?}");
}

#[test]
fn the_host_may_do_anything_to_rows_between_loops() {
    assert_eq!(reshape(rows(20)), plain::reshape(rows(20)));
}

#[gpu_managed]
fn with_closures(a: &[u32], grid: &Grid, mut scale: u32) -> (Vec<u32>, u32) {
    let mut out = vec![0; a.len()];
    let scaled = move |value: u32| value * scale;
    let element = |k: usize| scaled(a[k]) + grid.at(0, k % 7);
    scale += 1;
    gpu_for!(0..a.len(), |k| out[k] = element(k) + scale);
    let a = &a[1..];
    gpu_for!(0..a.len(), |k| out[k] += element(k) + a[k]);
    let total = gpu!((0..a.len()).map(element).sum::<u32>());
    (out, total + element(3))
}

#[test]
fn a_plain_closure_means_in_a_loop_what_it_means_outside() {
    let (a, grid) = (numbers(100), Grid::new(1, 7));
    let element = |k: usize| a[k] * 3 + grid.at(0, k % 7);
    let out = Vec::from_iter((0..100).map(|k| element(k) + 4 + a.get(k + 1).map_or(0, |it| it + element(k))));
    assert_eq!(with_closures(&a, &grid, 3), (out, (0..99).map(element).sum::<u32>() + element(3)));
}

#[test]
fn a_plain_closure_has_one_type_and_one_scope() {
    const STEP: u64 = 1;

    #[gpu_managed]
    fn run() -> ([u64; 3], [f32; 3], [f64; 3]) {
        let (mut a, mut narrow, mut wide) = ([0; 3], [0.0; 3], [0.0; 3]);
        let bit = |i: usize| 1 << i;
        let mask: u64 = bit(40);
        gpu_for!(0..3, |i| a[i] = bit(i + 31) as u64 | mask);
        let weight = |i| if i == 0 { 0.1 } else { 0.7 };
        gpu_for!(0..3, |i| narrow[i] = weight(i));
        gpu_for!(0..3, |i| wide[i] = weight(i) as f64);
        let next = |value: u64| value + STEP;
        for _ in 0..2 {
            const STEP: u64 = 100;
            let twice = |value: u64| next(next(value)) + STEP;
            gpu_for!(0..3, |i| a[i] = twice(a[i]));
        }
        (a, narrow, wide)
    }

    let narrow = [0.1, 0.7, 0.7];
    assert_eq!(run(), ([31, 32, 33].map(|k| (1 << k | 1 << 40) + 204), narrow, narrow.map(f64::from)));
}

#[test]
fn asking_for_a_size_moves_nothing() {
    #[gpu_managed]
    fn run(grid: &mut Grid, all: &mut [Vec<u32>]) {
        for _ in 0..5 {
            gpu_for!((0..grid.height(), 0..grid.width), |y, x| grid[(y, x)] += 1);
            gpu_for!((0..all.len(), 0..all[0].len()), |y, x| all[y][x] += 1);
        }
    }

    let (mut grid, mut all) = (Grid { width: 10, cells: vec![0; 1000] }, vec![vec![0; 96]; 10]);
    moved(8000, 8000, || run(&mut grid, &mut all));
    assert_eq!((grid.cells, all), (vec![5; 1000], vec![vec![5; 96]; 10]));
}
