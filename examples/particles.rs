//! A column of soft grains collapses in a box. Atomics and a sort make a cell list, by which each grain finds its
//! neighbours, and loops inside a loop paint the picture tile by tile.
//!
//! The sort is stable, so each grain adds its forces in one order, and they match plain Rust's bit for bit.
//!
//! `cargo run --release --features glam --example particles -- [SIDE] [STEPS] [PICTURE.png]`

mod common;

use std::ops::Range;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use common::{Arguments, Outcome};
use glam::{Vec2, Vec3};
use gpu_for::prelude::*;
use indicatif::ProgressBar;

const TIME_STEP: f32 = 0.008;
const STIFFNESS: f32 = 2000.0;
const DAMPING: f32 = 4.0;
/// The pixels across a cell, and the cells across a tile of the picture.
const PIXELS: usize = 4;
const TILE: usize = 4;

/// Its diameter is 1, as is the side of a cell.
#[derive(Clone, Copy, Default, GpuType)]
struct Grain {
    position: Vec2,
    velocity: Vec2,
    colour: Vec3,
}

/// The box, measured in cells.
#[derive(Clone, Copy, GpuType)]
struct Tank {
    width: usize,
    height: usize,
}

#[gpu_fn]
impl Tank {
    fn column_and_row(self, grain: &Grain) -> (usize, usize) {
        ((grain.position.x as usize).min(self.width - 1), (grain.position.y as usize).min(self.height - 1))
    }

    fn cell(self, grain: &Grain) -> usize {
        let (column, row) = self.column_and_row(grain);
        row * self.width + column
    }

    /// The grains in some cells of one row.
    fn grains_in(self, starts: &[usize], row: usize, columns: Range<usize>) -> Range<usize> {
        starts[row * self.width + columns.start]..starts[row * self.width + columns.end.min(self.width)]
    }

    /// What gravity and the walls do to a grain.
    fn force_on(self, grain: &Grain) -> Vec2 {
        let corner = Vec2::new(self.width as f32, self.height as f32);
        let inside = grain.position.clamp(Vec2::splat(0.5), corner - 0.5);
        STIFFNESS * (inside - grain.position) - Vec2::new(0.0, 150.0 / corner.y)
    }
}

/// Adds the push of another grain, if the two touch.
#[gpu_fn]
fn with_contact(force: Vec2, grain: &Grain, other: &Grain) -> Vec2 {
    let apart = grain.position - other.position;
    let distance = apart.length();
    if distance == 0.0 || distance >= 1.0 {
        return force;
    }
    let (normal, closing) = (apart / distance, other.velocity - grain.velocity);
    force + normal * (STIFFNESS * (1.0 - distance) + DAMPING * closing.dot(normal))
}

struct Pile {
    tank: Tank,
    grains: GpuVec<Grain>,
    /// By cell: the position of its first grain. One more ends the last cell.
    starts: GpuVec<usize>,
    forces: GpuVec<Vec2>,
}

impl Pile {
    fn new(side: usize) -> Self {
        let tank =
            Tank { width: (3 * side).next_multiple_of(TILE), height: (3 * side / 2).next_multiple_of(TILE) };
        let grains: GpuVec<Grain> = gpu!(
            (0..side * side * 5 / 4)
                .map(|k| {
                    let (column, row) = (k % side, k / side);
                    let position =
                        Vec2::new(column as f32 + 0.5 + (k * k % 7) as f32 / 30.0, row as f32 + 0.5);
                    let layers = [
                        Vec3::new(250.0, 190.0, 60.0),
                        Vec3::new(230.0, 80.0, 70.0),
                        Vec3::new(60.0, 160.0, 220.0),
                    ];
                    Grain {
                        position: position * 1.05,
                        velocity: Vec2::ZERO,
                        colour: layers[row * 7 / side % 3],
                    }
                })
                .collect()
        );
        let (starts, forces) =
            (GpuVec::filled(tank.width * tank.height + 1, 0), GpuVec::filled(grains.len(), Vec2::ZERO));
        Self { tank, grains, starts, forces }
    }

    /// Ends with the cell list and the forces of the last positions.
    #[gpu_managed]
    fn advance(&mut self, steps: usize) {
        let Self { tank, grains, starts, forces } = self;
        let (tank, counts) = (*tank, Vec::from_iter((0..starts.len()).map(|_| AtomicU32::new(0))));
        for _ in 0..steps {
            gpu_for!(grains.iter_mut().zip(forces.iter()), |(grain, &force)| {
                grain.velocity += force * TIME_STEP;
                grain.position += grain.velocity * TIME_STEP;
                counts[tank.cell(grain)].fetch_add(1, Relaxed);
            });
            gpu!(grains.sort_by_key(|grain| tank.cell(grain)));
            gpu_scan!(
                0..counts.len(),
                0,
                |cell| counts[cell].swap(0, Relaxed) as usize,
                |a, b| a + b,
                |cell, before, _| { starts[cell] = before }
            );
            gpu_for!(0..grains.len(), |k| {
                let grain = &grains[k];
                let ((column, row), mut force) = (tank.column_and_row(grain), tank.force_on(grain));
                for row in row.saturating_sub(1)..(row + 2).min(tank.height) {
                    for other in tank.grains_in(starts, row, column.saturating_sub(1)..column + 2) {
                        force = with_contact(force, grain, &grains[other]);
                    }
                }
                forces[k] = force;
            });
        }
    }

    /// Rows of pixels, from the top down.
    fn paint(&self) -> Vec<[u8; 3]> {
        let Self { tank, grains, starts, .. } = self;
        let (width, height) = (tank.width * PIXELS, tank.height * PIXELS);
        let mut pixels = vec![[0; 3]; width * height];
        gpu_for!((0..tank.height / TILE, 0..tank.width / TILE), |tile_row, tile_column| {
            // The tile's threads gather the grains that may show in it, and then each paints a pixel.
            let (count, mut near) = (AtomicUsize::new(0), [Grain::default(); 200]);
            let (left, bottom) = (tile_column * TILE, tile_row * TILE);
            for row in bottom.saturating_sub(1)..(bottom + TILE + 1).min(tank.height) {
                let in_row = tank.grains_in(starts, row, left.saturating_sub(1)..left + TILE + 1);
                gpu_for!(in_row.start..in_row.end, |k| near[count.fetch_add(1, Relaxed)] = grains[k]);
            }
            let near = &near[..count.load(Relaxed)];
            gpu_for!((0..TILE * PIXELS, 0..TILE * PIXELS), |y, x| {
                let (y, x) = (bottom * PIXELS + y, left * PIXELS + x);
                let point = (Vec2::new(x as f32, y as f32) + 0.5) / PIXELS as f32;
                let shade =
                    |grain: &Grain| grain.colour * (1.0 - 2.0 * grain.position.distance_squared(point));
                let colour = near.iter().map(shade).fold(Vec3::new(18.0, 20.0, 30.0), Vec3::max);
                pixels[(height - 1 - y) * width + x] = colour.to_array().map(|part| part as u8);
            });
        });
        pixels
    }
}

fn run() -> Outcome {
    let (side, steps, picture) = Arguments::parse("particles [SIDE] [STEPS] [PICTURE.png]", |next| {
        (
            next.number("SIDE", 100, 4..=1000),
            next.number("STEPS", 3000, 1..=1 << 24),
            next.path("particles.png"),
        )
    });
    let (mut pile, progress) = (Pile::new(side), ProgressBar::new(steps as u64));
    let time = common::time(|| {
        for done in (0..steps).step_by(100) {
            pile.advance(100.min(steps - done));
            progress.set_position(done as u64);
        }
    });
    progress.finish_and_clear();
    println!("{} grains, {steps} steps, on {}: {time:.2?}", pile.grains.len(), Device::current());

    let checked = (0..pile.grains.len()).step_by(pile.grains.len() / 200 + 1);
    for (k, grain) in checked.clone().map(|k| (k, &pile.grains[k])) {
        let expected =
            pile.grains.iter().fold(pile.tank.force_on(grain), |sum, it| with_contact(sum, grain, it));
        assert_eq!(pile.forces[k], expected, "the force on grain {k} differs from that of all pairs");
    }
    println!("{} forces, summed again over all pairs in plain Rust, are exactly the same", checked.len());

    common::write_png(
        &picture,
        pile.tank.width * PIXELS,
        pile.tank.height * PIXELS,
        pile.paint().as_flattened(),
    )?;
    println!("wrote {}", picture.display());
    Ok(())
}

fn main() -> ExitCode {
    common::exit_code(run())
}
