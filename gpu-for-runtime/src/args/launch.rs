//! One run of a loop.

use std::marker::PhantomData;

use super::Args;
use crate::model::{Element, Program, Space};

/// One run of a program.
#[derive(Clone, Copy)]
pub(crate) struct Launch<'a> {
    /// The loop.
    pub program: &'static Program,
    /// Its iterations, of which there is at least one.
    pub space: Space,
    /// Its captures.
    pub args: &'a Args<'a>,
    /// The running value of a `gpu_reduce!` or `gpu_scan!`.
    pub total: Option<Total<'a>>,
}

/// A host value that starts as the user's identity. It is the leftmost operand, used exactly once,
/// and is replaced by the result.
#[derive(Clone, Copy)]
pub(crate) struct Total<'a> {
    /// Valid for reads and writes during the launch.
    pub host: *mut u8,
    /// Its type.
    pub element: &'static Element,
    /// The borrow of it.
    pub borrow: PhantomData<&'a mut ()>,
}
