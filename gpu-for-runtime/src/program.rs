//! A loop after linking: its CUDA text with every type, constant and callee filled in.

use std::marker::PhantomData;

use crate::args::Args;
use crate::link::Linker;
use crate::space::Space;
use crate::summary::Summary;
use crate::types::{Element, Primitive};

/// One instantiation of one loop. It is made at the first launch, on either back end, and never freed.
pub struct Program {
    /// A C identifier for profilers, made of the user's function and line.
    pub name: String,
    /// What the tokens show, as far as rustc has confirmed it.
    pub summary: &'static Summary,
    /// By term: the type of a literal, constant or cast.
    pub term_types: Vec<Option<Primitive>>,
    /// By term: the value of an integer constant.
    pub term_values: Vec<Option<i128>>,
    /// By access: the type that an accumulation changes, if that is a primitive.
    pub accumulated: Vec<Option<Primitive>>,
    /// The type of each axis.
    pub index_types: &'static [Primitive],
    /// By [`Arg`](crate::args::Arg): how it enters the kernel.
    pub parameters: Vec<Parameter>,
    /// The C++ type of the value of a `gpu_reduce!` or `gpu_scan!`.
    pub value_type: Option<String>,
    /// Definitions for `namespace rs`, to follow the prelude. They end with the loop's own closures,
    /// where `index...` is one parameter for each axis:
    ///
    /// | Form | Functions |
    /// |---|---|
    /// | for | `loop_body(index..., captures...)` |
    /// | reduce | `V loop_value(index..., captures...)` and `V loop_combine(V, V, captures...)` |
    /// | scan | those two, and `loop_body(index..., V before, V through, captures...)` |
    pub text: String,
    /// The `captures...` of those functions, as C++ expressions. They speak of `arg0`, `arg1` and so
    /// on, which the kernel provides as non-const lvalues: a value, a view of an array, or an accumulator.
    pub captures: Vec<String>,
    /// Whether the loop or a callee has a loop or an iterator, so that one iteration may take long.
    pub heavy: bool,
    /// Whether the loop or a callee prints.
    pub prints: bool,
    /// Whether the calling crate has debug assertions on.
    pub checks_overflow: bool,
    /// Why only the CPU can run it, if that is so.
    pub refusal: Option<String>,
    /// By the number in its `#line`: the `describe` function of each callee. The loop's own is `None`.
    pub describers: Vec<Option<fn(&mut Linker)>>,
    /// If it calls `GpuFnPtr`s that come from data: how many functions had pointers when it was linked.
    pub functions_known: Option<usize>,
    /// Its kernels so far. It starts as the default.
    pub variants: crate::cuda::kernel::Variants,
    /// Saves planning a launch that repeats the one before. It starts as the default.
    pub latest_plan: crate::plan::LatestPlan,
}

/// How one argument enters the kernel.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The C++ type of the value or accumulator, or of the array's elements.
    pub cuda_type: String,
    /// Whether it is a small value that is named like a constant, and so is worth compiling into the
    /// kernel. If a launch ever brings another value, it must be a parameter from then on.
    pub looks_constant: bool,
}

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

/// Something that device code asked the host to do at a line of the user's source.
#[derive(Clone, Debug)]
pub struct Event {
    /// The line of the CUDA text, as its `#line` directives number it.
    pub line: u32,
    /// What to do.
    pub action: Action,
}

/// What an [`Event`] asks for.
#[derive(Clone, Debug)]
pub enum Action {
    /// Panic with this message, because a check of the prelude failed.
    Fail(String),
    /// Run the user's own `panic!`, `assert!` or `println!` on that line, with these values. Each
    /// value is in the device's form, at the next offset that suits its alignment.
    Replay(Vec<u8>),
}
