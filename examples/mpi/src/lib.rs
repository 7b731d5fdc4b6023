//! What both solvers share: their arguments, and the plate whose edges are held at their starting temperatures.

use std::ops::{Range, RangeInclusive};

use gpu_for::prelude::*;
use lexopt::Arg::{Long, Short};

/// Diffusivity times the time step, over the square of the cell size. Above 0.25 the scheme is unstable.
const RATE: f32 = 0.2;

/// The command line.
#[derive(Clone, Copy)]
pub struct Options {
    /// The rows and the columns of the plate.
    pub size: usize,
    pub steps: usize,
}

impl Options {
    pub const USAGE: &str = "[--size N] [--steps K]";

    /// It is `None` if the user asks for help.
    pub fn parse() -> Result<Option<Self>, lexopt::Error> {
        let (mut options, mut parser) = (Self { size: 1024, steps: 1000 }, lexopt::Parser::from_env());
        while let Some(argument) = parser.next()? {
            match argument {
                Long("size") => options.size = number("--size", &mut parser, 1..=1 << 20)?,
                Long("steps") => options.steps = number("--steps", &mut parser, 0..=1 << 40)?,
                Long("help") | Short('h') => return Ok(None),
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(Some(options))
    }
}

fn number(
    name: &str,
    parser: &mut lexopt::Parser,
    allowed: RangeInclusive<usize>,
) -> Result<usize, lexopt::Error> {
    let (text, least, most) = (parser.value()?, allowed.start(), allowed.end());
    let number = text.to_string_lossy().trim().replace('_', "").parse().ok();
    let problem = || format!("{name} must be a whole number from {least} to {most}, not {text:?}").into();
    number.filter(|it| allowed.contains(it)).ok_or_else(problem)
}

/// The starting temperature of a cell: a chequered pattern, with noise.
#[gpu_fn]
pub fn start(row: usize, column: usize, size: usize) -> f32 {
    let square = (row * 8 / size + column * 8 / size) % 2;
    square as f32 + (scramble((row * size + column) as u64) >> 56) as f32 / 1024.0
}

/// One step of some rows. Any back end rounds it alike, since it has no total and no library function.
pub fn diffuse(now: &GpuVec<f32>, next: &mut GpuVec<f32>, rows: Range<usize>, size: usize) {
    gpu_for!((rows, 1..size - 1), |y, x| {
        let at = y * size + x;
        let around = now[at - 1] + now[at + 1] + now[at - size] + now[at + size];
        next[at] = now[at] + RATE * (around - 4.0 * now[at]);
    });
}

/// A hash of some cells, the first of which is at this position of the whole plate. Those of parts join by `^`.
pub fn checksum(grid: &GpuVec<f32>, cells: Range<usize>, position: usize) -> u64 {
    let first = cells.start;
    gpu_reduce!(
        cells,
        0,
        |at| scramble(scramble((at - first + position) as u64) ^ u64::from(grid[at].to_bits())),
        |a, b| a ^ b
    )
}

#[gpu_fn]
fn scramble(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 31).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (bits ^ bits >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}
