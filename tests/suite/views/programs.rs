//! Whole programs whose arrays hide behind `self`.

use gpu_for::prelude::*;

#[derive(GpuView)]
struct Life {
    side: usize,
    cells: Vec<bool>,
    next: Vec<bool>,
}

impl Life {
    #[gpu_fn]
    fn neighbours(&self, y: usize, x: usize) -> usize {
        let around = |i: usize| [(i + self.side - 1) % self.side, i, (i + 1) % self.side];
        let in_row =
            |row: usize| around(x).iter().filter(|&&column| self.cells[row * self.side + column]).count();
        around(y).into_iter().map(in_row).sum::<usize>() - usize::from(self.cells[y * self.side + x])
    }

    #[gpu_managed]
    fn advance(&mut self, generations: usize) {
        for _ in 0..generations {
            gpu_for!((0..self.side, 0..self.side), |y, x| {
                let at = y * self.side + x;
                self.next[at] = matches!((self.cells[at], self.neighbours(y, x)), (true, 2) | (_, 3));
            });
            std::mem::swap(&mut self.cells, &mut self.next);
        }
    }
}

#[test]
fn a_glider_moves_one_cell_in_four_generations() {
    let glider = |shift: usize| {
        let live =
            [(0, 1), (1, 2), (2, 0), (2, 1), (2, 2)].map(|(y, x)| (y + shift) % 16 * 16 + (x + shift) % 16);
        Vec::from_iter((0..256).map(|cell| live.contains(&cell)))
    };
    let mut life = Life { side: 16, cells: glider(0), next: vec![false; 256] };
    super::moved(256, 512, || life.advance(4 * 15));
    assert_eq!(life.cells, glider(15));
}

#[derive(Clone, Copy, GpuType)]
struct Ball {
    centre: f32,
    radius: f32,
    shade: f32,
}

#[derive(GpuView)]
struct Scene {
    balls: Vec<Ball>,
    textures: Vec<f64>,
}

#[derive(Clone, Copy, GpuView)]
struct Hit<'a> {
    depth: f32,
    ball: &'a Ball,
}

#[gpu_fn]
impl Scene {
    fn nearest(&self, x: f32) -> Option<Hit<'_>> {
        let hits = self.balls.iter().map(|ball| Hit { depth: (x - ball.centre).abs() - ball.radius, ball });
        hits.filter(|hit| hit.depth < 0.0).min_by(|a, b| a.depth.total_cmp(&b.depth))
    }
}

#[test]
fn a_hit_borrows_from_its_scene() {
    let ball = |k| Ball { centre: 2.0 * k as f32, radius: 0.2 * k as f32, shade: k as f32 };
    let (scene, mut out) =
        (Scene { balls: (0..10).map(ball).collect(), textures: vec![0.0; 1000] }, vec![0.0; 500]);
    super::moved(120, 2000, || {
        like_serial! { out; 0..500, |x| out[x] = scene.nearest(x as f32 / 25.0).map_or(-1.0, |hit| hit.ball.shade); }
    });
}
