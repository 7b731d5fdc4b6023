//! One run of a loop.

use super::{Arg, Args, Variable};
use crate::model::{Primitive, Program, Space};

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

impl Launch<'_> {
    /// Whether a total is a float, whose bits depend on how its terms are grouped.
    pub(crate) fn rounds(&self) -> bool {
        let is_float = |variable: &Variable<'_>| {
            matches!(variable.element.layout.totals(), Some((Primitive::F32 | Primitive::F64, _)) | None)
        };
        let accumulates = |arg: &Arg<'_>| matches!(arg, Arg::Accumulator(variable) if is_float(variable));
        self.total.as_ref().is_some_and(is_float) || self.args.list().iter().any(accumulates)
    }
}
