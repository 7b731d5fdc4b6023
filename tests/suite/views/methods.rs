//! Every way to reach a struct's arrays through its methods and operators.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use gpu_for::prelude::*;

use super::{moved, numbers};
use crate::harness::catch_panic;

const N: usize = 37 * 29;

#[derive(Clone, Debug, PartialEq, GpuView)]
pub struct Grid {
    pub width: usize,
    pub cells: Vec<u32>,
}

#[gpu_fn]
impl Grid {
    pub const AT_LINE: u32 = line!() + 3;

    pub fn at(&self, y: usize, x: usize) -> u32 {
        self.cells[y * self.width + x]
    }

    pub fn set(&mut self, y: usize, x: usize, value: u32) {
        self.cells[y * self.width + x] = value;
    }

    fn cell_mut(&mut self, k: usize) -> &mut u32 {
        &mut self.cells[k]
    }

    pub fn height(&self) -> usize {
        self.cells.len() / self.width
    }

    fn line(&self, y: usize) -> &[u32] {
        &self.cells[y * self.width..][..self.width]
    }

    fn line_mut(&mut self, y: usize) -> &mut [u32] {
        let width = self.width;
        &mut self.cells[y * width..(y + 1) * width]
    }

    fn get(&self, y: usize, x: usize) -> Option<u32> {
        (x < self.width).then(|| self.cells.get(y * self.width + x).copied()).flatten()
    }

    fn len(&self) -> usize {
        self.cells.len() + 1
    }

    fn total(&self) -> u32 {
        let Self { cells, width } = self;
        cells.iter().step_by(*width).sum()
    }

    #[gpu_fn(skip)]
    pub fn new(height: usize, width: usize) -> Self {
        Self { width, cells: numbers(height * width) }
    }
}

#[gpu_fn]
impl Index<(usize, usize)> for Grid {
    type Output = u32;

    fn index(&self, (y, x): (usize, usize)) -> &u32 {
        &self.cells[y * self.width + x]
    }
}

#[gpu_fn]
impl IndexMut<(usize, usize)> for Grid {
    fn index_mut(&mut self, at: (usize, usize)) -> &mut u32 {
        &mut self.cells[at.0 * self.width + at.1]
    }
}

#[gpu_fn]
impl Index<usize> for Grid {
    type Output = [u32];

    fn index(&self, y: usize) -> &[u32] {
        self.line(y)
    }
}

#[gpu_fn]
impl IndexMut<usize> for Grid {
    fn index_mut(&mut self, y: usize) -> &mut [u32] {
        self.line_mut(y)
    }
}

#[gpu_fn]
fn corner(grid: &Grid, k: usize) -> u32 {
    grid.cells[k] + grid.at(0, 0) + grid[(1, 1)]
}

#[gpu_fn]
fn paint(grid: &mut Grid, k: usize) {
    grid.set(k / grid.width, k % grid.width, k as u32);
    grid.cells[k] += 1;
}

#[test]
fn a_struct_is_read_through_anything() {
    let (grid, mut out) = (Grid::new(37, 29), vec![0; N]);
    let (by_reference, boxed, shared) = (&grid, Box::new(grid.clone()), std::sync::Arc::new(grid.clone()));
    like_serial! { out;
        0..N, |k| out[k] = grid.at(k / 29, k % 29);
        0..N, |k| out[k] = Grid::at(&grid, k % 37, k / 37);
        0..N, |k| out[k] = by_reference.at(k / 29, 0) + boxed.at(0, k % 29) * 3 + shared.at(1, 1);
        0..N, |k| out[k] = grid[(k / 29, k % 29)] + by_reference[(0, 1)] + boxed[(k % 37, 2)];
        0..N, |k| out[k] = grid[k % 37][k / 37];
        0..37, |y| out[y] = grid.line(y).iter().sum();
        0..N, |k| out[k] = grid.get(k % 40, k % 31).unwrap_or(999);
        0..N, |k| out[k] = corner(&grid, k) + corner(by_reference, N - 1 - k) + corner(&boxed, 0);
        0..9, |k| out[k] = grid.total() + (grid.len() * grid.height() + grid.width) as u32 + grid.cells[k];
        0..N, |k| out[k] = { let either = if k % 2 == 0 { &grid } else { &*boxed }; either.at(0, k % 29) };
        0..9, |k| out[k] = [&grid, by_reference].iter().map(|it| it.at(k, k)).sum();
        0..9, |k| out[k] = { let at = |x| grid.at(k, x); at(0) + at(k) };
    }
    let sum = gpu_reduce!(0..grid.height(), 0, |y| grid.at(y, 3), |a, b| a + b);
    assert_eq!(sum, (0..37).map(|y| grid.at(y, 3)).sum::<u32>());
    assert_eq!(gpu!((0..37).map(|y| grid[(y, 3)]).sum::<u32>()), sum);
}

#[test]
fn a_struct_is_written_through_anything() {
    let (mut grid, other) = (Grid::new(37, 29), Grid::new(29, 37));
    like_serial! { grid;
        0..N, |k| grid.set(k / 29, k % 29, other.at(k % 29, k / 29));
        0..N, |k| grid.set(k / 29, k % 29, grid.at(k / 29, k % 29) * 3);
        0..N, |k| Grid::set(&mut grid, k % 37, k / 37, k as u32);
        0..N, |k| *grid.cell_mut(k) += 2;
        0..N, |k| grid[(k / 29, k % 29)] = other[(k % 29, k / 29)] + 1;
        0..N, |k| grid[(k / 29, k % 29)] += k as u32;
        0..N, |k| grid[k % 37][k / 37] ^= 5;
        0..37, |y| grid.line_mut(y).reverse();
        0..37, |y| grid[y].fill(y as u32);
        0..N, |k| paint(&mut grid, k);
        0..N, |k| grid.cells[k] = (grid.height() + k) as u32;
        0..N, |k| grid.cells[k] += grid.at(k / 29, k % 29);
    }
    let mut boxed = Box::new(grid.clone());
    like_serial! { boxed;
        0..N, |k| boxed.set(k / 29, k % 29, 4);
        0..N, |k| boxed[(k / 29, k % 29)] += k as u32;
    }
    let borrowed = &mut grid;
    gpu_for!((0..37, 0..29), |y, x| borrowed.set(y, x, (y * 29 + x) as u32));
    gpu_for!((0..37, 0..29), |y, x| borrowed[(y, x)] += 4);
    assert_eq!(grid, *boxed);
}

#[test]
fn updates_of_one_element_through_a_method_add_up() {
    #[derive(Clone, PartialEq, GpuView)]
    struct Histogram(Vec<u32>);

    #[gpu_fn]
    impl Histogram {
        fn record(&mut self, value: u32) {
            self.0[value as usize % 7] += 1;
        }
    }

    let (mut histogram, values) = (Histogram(vec![0; 7]), numbers(5000));
    like_serial! { histogram; 0..5000, |k| histogram.record(values[k]); }
    let mut grid = Grid::new(2, 3);
    like_serial! { grid; 0..5000, |k| grid[(k % 2, values[k] as usize % 3)] += 1; }
}

#[derive(Clone, PartialEq, GpuView)]
struct Samples {
    values: Vec<u32>,
}

#[gpu_fn]
impl Deref for Samples {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.values[1..]
    }
}

#[gpu_fn]
impl DerefMut for Samples {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.values[1..]
    }
}

#[derive(Clone, PartialEq, GpuView)]
struct Labelled {
    label: String,
    grid: Grid,
}

#[gpu_fn]
impl Deref for Labelled {
    type Target = Grid;

    fn deref(&self) -> &Grid {
        &self.grid
    }
}

#[gpu_fn]
impl DerefMut for Labelled {
    fn deref_mut(&mut self) -> &mut Grid {
        &mut self.grid
    }
}

#[gpu_fn]
fn first_two(values: &[u32]) -> u32 {
    values[0] * 1000 + values[1]
}

#[gpu_fn]
fn last(samples: &Samples) -> u32 {
    samples[samples.len() - 1] + samples.iter().take(3).sum::<u32>()
}

#[test]
fn deref_leads_to_a_slice_or_another_struct() {
    let (mut samples, mut out) = (Samples { values: numbers(101) }, vec![0; 100]);
    let mut labelled = Labelled { label: "a".into(), grid: Grid::new(10, 10) };
    like_serial! { out;
        0..100, |k| out[k] = samples[k] + samples.len() as u32;
        0..100, |k| out[k] = first_two(&samples) + last(&samples) + samples.iter().skip(k).sum::<u32>();
        0..100, |k| out[k] = labelled.at(k / 10, k % 10) + labelled[(k % 10, 0)] + corner(&labelled, k);
        0..100, |k| out[k] = labelled.cells[k] + labelled.width as u32;
    }
    like_serial! { samples; 0..100, |k| samples[k] += k as u32; }
    like_serial! { labelled;
        0..100, |k| labelled.set(k / 10, k % 10, 3);
        0..100, |k| labelled[(k / 10, k % 10)] += k as u32;
        0..100, |k| labelled.cells[k] *= 2;
    }
}

#[derive(Clone, Copy, GpuView)]
struct Window<'a> {
    start: usize,
    values: &'a [u32],
    grid: &'a Grid,
}

#[derive(GpuView)]
struct Pen<'a> {
    ink: u32,
    line: &'a mut [u32],
}

#[gpu_fn]
impl<'a> Window<'a> {
    fn of(grid: &'a Grid, y: usize) -> Self {
        Window { start: y, values: grid.line(y), grid }
    }

    fn shifted(self) -> Self {
        Self { start: self.start + 1, ..self }
    }

    fn first(self) -> &'a u32 {
        &self.values[self.start % self.grid.width]
    }
}

#[gpu_fn]
impl Pen<'_> {
    fn dot(&mut self, x: usize) {
        self.ink += 1;
        self.line[x] = self.ink;
    }
}

#[test]
fn a_body_builds_structs_of_its_own() {
    let (grid, mut out) = (Grid::new(37, 29), vec![0; N]);
    let window = Window::of(&grid, 3);
    like_serial! { out;
        0..37, |y| out[y] = *Window::of(&grid, y).shifted().first();
        0..37, |y| out[y] = window.shifted().first() + Window { start: y, ..window }.first();
        0..37, |y| out[y] = match Window::of(&grid, y) { Window { start: 0, .. } => 0, Window { values, .. } => values[2] };
        0..37, |y| { let mut pen = Pen { ink: y as u32, line: &mut out[y * 29..][..29] }; pen.dot(0); pen.dot(28) };
    }
}

#[test]
fn only_what_a_method_reaches_moves() {
    #[derive(GpuView)]
    struct Three {
        a: Vec<u32>,
        b: Vec<u32>,
        c: Vec<u32>,
    }

    impl Three {
        #[gpu_fn]
        fn of_a(&self, k: usize) -> u32 {
            self.a[k] + self.b.len() as u32
        }

        #[gpu_fn]
        fn fill_b(&mut self, k: usize) {
            self.b[k] = self.of_a(k);
        }
    }

    let mut three = Three { a: vec![1; 1000], b: vec![2; 2000], c: vec![3; 4000] };
    moved(400, 400, || gpu_for!(0..100, |k| three.c[k] = three.of_a(k)));
    moved(4000, 4000, || gpu_for!(0..1000, |k| three.fill_b(k)));
    assert_eq!((&three.c[99..101], &three.b[999..1001]), (&[2001, 3][..], &[2001, 2][..]));
}

#[test]
fn a_panic_names_the_line_of_the_method() {
    let (grid, mut out) = (Grid::new(3, 5), vec![0; 4]);
    let panic = catch_panic(|| gpu_for!(0..4, |y| out[y] = grid.at(y, 1)));
    assert_eq!(panic.message, "index out of bounds: the len is 15 but the index is 16");
    assert_eq!((&*panic.file, panic.line), (file!(), Grid::AT_LINE));
}
