//! The methods of ndarray's view of a row, which a chain's closures see as a slice.

use std::ops::Add;

use crate::{GpuType, gpu_fn};

/// `row.sum()`. ndarray adds adjacent elements in eight lanes, in the order of memory, and others one by one.
#[gpu_fn]
pub fn row_sum<T: GpuType + Default + Add<Output = T>>(row: &[T], stride: isize) -> T {
    let at = |k: usize| row[if stride == -1 { row.len() - 1 - k } else { k }];
    let in_lanes = if stride.abs() == 1 { row.len() / 8 * 8 } else { 0 };
    let mut lanes = [T::default(); 8];
    for first in (0..in_lanes).step_by(8) {
        lanes = std::array::from_fn(|lane| lanes[lane] + at(first + lane));
    }
    let total = (0..4).fold(T::default(), |total, lane| total + (lanes[lane] + lanes[lane + 4]));
    (in_lanes..row.len()).fold(total, |total, k| total + at(k))
}
