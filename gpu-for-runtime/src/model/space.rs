//! The iterations of a loop: one to three ranges of any integer type.

use std::ops::Range;

/// The iterations of a launch, with their types erased. The last axis varies fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Space {
    axes: [Axis; 3],
    rank: u8,
}

/// Consecutive iterations of a space, which form a box.
#[derive(Clone, Debug)]
pub struct Portion {
    /// Those of the first axis. If there is only one, the portion may have only some of its iterations.
    pub positions: Range<u64>,
    /// The iterations.
    pub space: Space,
}

/// The values `start + k * step` for `k` in `0..count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// The first value. A `u128` past `i128::MAX` keeps its bits, and so is negative here.
    pub start: i128,
    /// Never zero, and negative if the values count down.
    pub step: i128,
    /// The number of values.
    pub count: u64,
}

impl Space {
    #[inline]
    #[track_caller]
    pub(crate) fn new<const RANK: usize>(given: [Axis; RANK]) -> Self {
        let mut axes = [Axis { start: 0, step: 1, count: 1 }; 3];
        axes[..RANK].copy_from_slice(&given);
        let empty = given.iter().any(|axis| axis.count == 0);
        if !empty && given.iter().try_fold(1u64, |all, axis| all.checked_mul(axis.count)).is_none() {
            too_many_iterations();
        }
        Self { axes, rank: RANK as u8 }
    }

    /// The axes, slowest first.
    #[inline]
    pub fn axes(&self) -> &[Axis] {
        &self.axes[..self.rank as usize]
    }

    /// The number of iterations.
    #[inline]
    pub fn count(&self) -> u64 {
        // The product can wrap only on its way to an empty axis.
        self.axes.iter().fold(1, |all, axis| all.wrapping_mul(axis.count))
    }

    /// The part of the space in which the first axis takes only these of its positions.
    pub fn part(&self, positions: Range<u64>) -> Self {
        let mut part = *self;
        part.axes[0].start = self.axes[0].value(positions.start);
        part.axes[0].count = positions.end - positions.start;
        part
    }

    /// The same part, with its place.
    #[inline]
    pub fn portion(&self, positions: Range<u64>) -> Portion {
        Portion { space: self.part(positions.clone()), positions }
    }

    /// The longest box of at most `most` iterations that starts at iteration number `start`, counted in order.
    pub fn portion_from(&self, start: u64, most: u64) -> Portion {
        let mut positions = self.axes.map(|axis| 0..axis.count);
        let mut each = self.count();
        for (axis, taken) in self.axes.iter().zip(&mut positions) {
            each /= axis.count;
            let first = start / each % axis.count;
            let whole = if start.is_multiple_of(each) { round_down(most / each).min(most / each) } else { 0 };
            *taken = first..first + whole.clamp(1, axis.count - first);
            if whole > 0 {
                break;
            }
        }
        Portion { space: self.block(&positions), positions: positions[0].clone() }
    }

    /// The part of the space in which each axis takes only these of its positions.
    pub(crate) fn block(&self, positions: &[Range<u64>; 3]) -> Self {
        let mut block = *self;
        for (axis, positions) in block.axes.iter_mut().zip(positions) {
            (axis.start, axis.count) = (axis.value(positions.start), positions.end - positions.start);
        }
        block
    }

    /// The same iterations, with every axis counting up.
    #[inline]
    pub(crate) fn ascending(mut self) -> Self {
        for axis in self.axes.iter_mut().filter(|axis| axis.step < 0 && axis.count > 0) {
            (axis.start, axis.step) = (axis.value(axis.count - 1), -axis.step);
        }
        self
    }
}

impl Axis {
    /// The value at a position.
    #[inline(always)]
    pub fn value(&self, position: u64) -> i128 {
        self.start.wrapping_add(i128::from(position).wrapping_mul(self.step))
    }
}

/// Round numbers of positions keep each part's vector accesses aligned and its blocks full.
pub fn round_down(positions: u64) -> u64 {
    if positions >= 1024 { positions / 1024 * 1024 } else { 1 << positions.max(1).ilog2() }
}

#[cold]
#[track_caller]
pub fn too_many_iterations() -> ! {
    panic!("gpu-for: a loop can have at most {} iterations", u64::MAX)
}
