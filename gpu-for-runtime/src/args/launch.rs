//! One run of a loop.

use super::{Args, Variable};
use crate::model::{Program, Space};

/// One run of a program.
#[derive(Clone, Copy)]
pub(crate) struct Launch<'a> {
    /// The loop.
    pub program: &'static Program,
    /// Its iterations, of which there is at least one.
    pub space: Space,
    /// Its captures.
    pub args: &'a Args<'a>,
    /// The running value of a `gpu_reduce!` or `gpu_scan!`. It starts as the user's identity, which is the
    /// leftmost operand and is used exactly once, and is replaced by the result.
    pub total: Option<Variable<'a>>,
}
