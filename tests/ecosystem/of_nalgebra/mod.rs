//! Every entry of nalgebra's tables, at each size where its order of operations changes.

mod matrices;
mod points;

use gpu_for::prelude::*;
use nalgebra::{Point, SMatrix, Scalar};

use crate::compare::{Observe, join};

observe! {
    [T: Observe + GpuType + Scalar, const R: usize, const C: usize] SMatrix<T, R, C>:
        |it| it.iter().fold((0, 0.0), |all, x| join(all, x.observe()));
    [T: Observe + GpuType + Scalar, const D: usize] Point<T, D>: |it| it.coords.observe();
}
