//! One rank's rows of the plate, between two *halo* rows that are copies of its neighbours'.

use std::ops::Range;

use gpu_for::prelude::*;
use heat_mpi::{checksum, diffuse, start};
use mpi::request::WaitGuard;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};

pub struct Strip {
    size: usize,
    /// Its rows of the plate. The first is row 1 of the arrays.
    rows: Range<usize>,
    now: GpuVec<f32>,
    next: GpuVec<f32>,
    borders: Vec<Border>,
}

/// Where a strip meets another. Its rows are those of the arrays.
struct Border {
    neighbour: i32,
    own_row: usize,
    halo_row: usize,
    received: Vec<f32>,
}

impl Strip {
    /// The strips of the ranks differ in height by at most one row.
    pub fn new(world: &SimpleCommunicator, size: usize) -> Self {
        let first_row = |rank: i32| size * rank as usize / world.size() as usize;
        let rank = world.rank();
        let (first, height) = (first_row(rank), first_row(rank + 1) - first_row(rank));
        let mut now = GpuVec::filled((height + 2) * size, 0.0);
        gpu_for!((0..height, 0..size), |y, x| now[(y + 1) * size + x] = start(first + y, x, size));

        let borders = [(rank - 1, 1, 0), (rank + 1, height, height + 1)]
            .into_iter()
            .filter(|(neighbour, ..)| (0..world.size()).contains(neighbour))
            .map(|(neighbour, own_row, halo_row)| Border {
                neighbour,
                own_row,
                halo_row,
                received: vec![0.0; size],
            })
            .collect();
        Self { size, rows: first..first + height, next: now.clone(), now, borders }
    }

    pub fn step(&mut self, world: &SimpleCommunicator) {
        let Self { size, rows, now, next, borders } = self;
        let (size, height) = (*size, rows.len());
        let cells = |row: usize| row * size..(row + 1) * size;

        // The first and the last row of a strip need a halo, unless they are edges of the plate and never change.
        mpi::request::scope(|scope| {
            let mut pending = Vec::new();
            for Border { neighbour, own_row, received, .. } in borders.iter_mut() {
                let neighbour = world.process_at_rank(*neighbour);
                pending.push(WaitGuard::from(neighbour.immediate_receive_into(scope, &mut received[..])));
                pending
                    .push(WaitGuard::from(neighbour.immediate_send(scope, now.read_range(cells(*own_row)))));
            }
            // On a GPU this only queues the loop, which runs while the messages travel.
            diffuse(now, next, 2..height, size);
        });
        for Border { halo_row, received, .. } in &*borders {
            now.write_range(cells(*halo_row), received);
        }
        for row in [1, height].into_iter().take(height) {
            if (1..size - 1).contains(&(rows.start + row - 1)) {
                diffuse(now, next, row..row + 1, size);
            }
        }
        std::mem::swap(now, next);
    }

    /// The most that the last step has changed a cell.
    pub fn residual(&self) -> f32 {
        let Self { now, next, .. } = self;
        gpu_reduce!(self.own_cells(), 0.0f32, |at| (now[at] - next[at]).abs(), |a, b| a.max(b))
    }

    pub fn checksum(&self) -> u64 {
        checksum(&self.now, self.own_cells(), self.rows.start * self.size)
    }

    fn own_cells(&self) -> Range<usize> {
        self.size..(self.rows.len() + 1) * self.size
    }
}
