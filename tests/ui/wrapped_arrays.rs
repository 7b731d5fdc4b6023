use gpu_for::prelude::*;
use std::ops::{Index, IndexMut};

struct Grid {
    cells: Vec<f32>,
}

impl Index<usize> for Grid {
    type Output = f32;
    fn index(&self, i: usize) -> &f32 {
        &self.cells[i]
    }
}

impl IndexMut<usize> for Grid {
    fn index_mut(&mut self, i: usize) -> &mut f32 {
        &mut self.cells[i]
    }
}

fn clear(grid: &mut Grid) {
    gpu_for!(0..4, |i| grid[i] = 0.0);
}

fn main() {}
