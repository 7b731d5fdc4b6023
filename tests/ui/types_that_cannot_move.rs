use gpu_for::prelude::*;

#[derive(Clone, Copy)]
struct Point {
    x: f32,
}

struct Grid {
    cells: Vec<f32>,
}

impl Grid {
    fn at(&self, i: usize) -> f32 {
        self.cells[i]
    }
}

fn main() {
    let (points, grid, mut out) = (vec![Point { x: 1.0 }; 4], Grid { cells: vec![0.0; 4] }, vec![0.0; 4]);
    let mut written = points.clone();
    gpu_for!(0..4, |i| out[i] = points[i].x);
    gpu_for!(0..4, |i| written[i].x = 0.0);
    gpu_for!(0..4, |i| out[i] = Point { x: 1.0 }.x);
    gpu_for!(0..4, |i| out[i] = grid.at(i));
}
