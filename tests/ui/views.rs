use gpu_for::prelude::*;

struct Underived {
    cells: Vec<f32>,
}

#[gpu_fn]
impl Underived {
    fn at(&self, i: usize) -> f32 {
        self.cells[i]
    }
}

#[derive(GpuView)]
struct Grid {
    name: String,
    cells: Vec<f32>,
}

impl Grid {
    fn unmarked(&self, i: usize) -> f32 {
        self.cells[i]
    }

    #[gpu_fn]
    fn set(&mut self, i: usize) {
        self.cells[i] = 0.0;
    }
}

#[gpu_fn]
impl Grid {
    fn zeros() -> Self {
        Self { name: String::new(), cells: vec![0.0; 4] }
    }

    #[gpu_fn(skip)]
    fn len(&self) -> usize {
        self.name.len()
    }
}

impl std::ops::Index<usize> for Grid {
    type Output = f32;

    #[gpu_fn]
    fn index(&self, i: usize) -> &f32 {
        &self.cells[i]
    }
}

#[derive(GpuView)]
enum Either {
    Few(Vec<f32>),
}

fn underived(grid: &Underived, out: &mut [f32]) {
    gpu_for!(0..4, |i| out[i] = grid.at(i));
}

fn unmarked(grid: &Grid, out: &mut [f32]) {
    gpu_for!(0..4, |i| out[i] = grid.unmarked(i));
}

fn skipped(grid: &Grid, out: &mut [usize]) {
    gpu_for!(0..4, |i| out[i] = grid.len());
}

fn shared(grid: &Grid) {
    gpu_for!(0..4, |i| grid.set(i));
}

fn main() {}
