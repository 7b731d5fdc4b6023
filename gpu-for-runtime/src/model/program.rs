//! A loop after linking: its CUDA text with every type, constant and callee filled in.

use super::leaves::{Leaf, Packing};
use super::summary::Summary;
use super::{Element, Primitive, Ty};

/// One instantiation of one loop. It is made at the first launch, on either back end, and never freed.
pub struct Program {
    /// A C identifier for profilers, made of the user's function and line.
    pub name: String,
    /// What the tokens of the loop and its callees show, as far as rustc has confirmed it.
    pub summary: &'static Summary,
    /// By term: the type of a literal, constant or cast.
    pub term_types: Vec<Option<Primitive>>,
    /// By term: the value of an integer constant.
    pub term_values: Vec<Option<i128>>,
    /// By access: the type that an accumulation changes, if that is a primitive.
    pub accumulated: Vec<Option<Primitive>>,
    /// The type of each axis.
    pub index_types: &'static [Primitive],
    /// By argument: how it enters the kernel.
    pub parameters: Vec<Parameter>,
    /// The arguments that follow those of the captures, and of the function values among them.
    pub leaves: Vec<Leaf>,
    /// The arrays whose items hold arrays, each by its argument.
    pub packings: Vec<(usize, Packing)>,
    /// Why CPU threads cannot share it, whatever the plan finds.
    pub serial: Option<&'static str>,
    /// The type of the value of a `gpu_reduce!` or `gpu_scan!`.
    pub value_type: Option<Ty>,
    /// Set if a sort can go by the digits of a key.
    pub radix_key: Option<RadixKey>,
    /// Definitions for `namespace rs`, to follow the prelude. They end with the loop's own closures,
    /// where `index...` is one parameter for each axis:
    ///
    /// | Form | Functions |
    /// |---|---|
    /// | for | `loop_body(index..., captures...)` |
    /// | reduce | `V loop_value(index..., captures...)` and `V loop_combine(V, V, captures...)` |
    /// | scan | those two, and `loop_body(index..., V before, V through, captures...)` |
    /// | sort | `K loop_value(&a, captures...)`, or `Ordering loop_value(&a, &b, captures...)` and perhaps a `loop_key` like it |
    ///
    /// If the summary `takes_hooks`, each has those as a last, optional parameter.
    pub text: String,
    /// What the hooks of callees stand for. Those of the loop's own text have the summary's numbers.
    pub hooks: Vec<Hook>,
    /// The `captures...` of those functions, as C++ expressions. They speak of `arg0`, `arg1` and so
    /// on, which the kernel provides as non-const lvalues: a value, a view of an array, or an accumulator.
    pub captures: Vec<String>,
    /// Whether the loop or a callee prints.
    pub prints: bool,
    /// Whether one of them may change an atomic.
    pub changes_atomics: bool,
    /// What the text calls beyond the prelude, and so what a kernel must define for it.
    pub facilities: Vec<Facility>,
    /// Whether the calling crate has debug assertions on.
    pub checks_overflow: bool,
    /// Why only the CPU can run it, if that is so.
    pub refusal: Option<String>,
    /// If it calls `GpuFnPtr`s that come from data: how many functions had pointers when it was linked.
    pub functions_known: Option<usize>,
    /// Whether it may panic though every index of a capture is in bounds.
    pub may_panic: bool,
    /// The constants that the text only declares.
    pub tables: Vec<Table>,
    /// The size of each local that the threads of a group share.
    pub shared_locals: Vec<usize>,
    /// The size of the largest local, element or total.
    pub largest_value: usize,
}

/// A sort's key that is a primitive, perhaps inside a `Reverse`.
#[derive(Clone, Copy, Debug)]
pub struct RadixKey {
    /// Its size.
    pub bytes: usize,
    /// Whether the comparison puts greater keys first.
    pub is_descending: bool,
    /// Whether that is an unwrapped `partial_cmp`, which panics for a NaN and has one zero.
    pub is_partial: bool,
}

/// A variable of a kernel's module, and the values that the host must upload to it.
pub struct Table {
    /// Its symbol.
    pub name: String,
    /// What its address is a multiple of.
    pub align: usize,
    /// The values, in the device's form.
    pub bytes: Vec<u8>,
}

impl Program {
    /// Whether it may do something that its summary does not show, so that no part of it can be run again or ahead.
    pub fn has_hidden_effects(&self) -> bool {
        self.prints || self.changes_atomics
    }

    /// Whether it may change this array, though the summary shows only reads.
    pub fn changes_atomics_of(&self, element: &Element) -> bool {
        self.changes_atomics && element.has_atomics
    }

    /// Whether iterations that use the same element of this array use the same bytes.
    pub fn uses_whole_elements(&self, arg: usize) -> bool {
        self.summary.uses(arg).all(|(_, access)| access.whole_element)
    }

    /// How the user spelled an argument.
    pub fn name_of(&self, arg: usize) -> &'static str {
        self.summary.captures.get(arg).copied().unwrap_or("a shape")
    }

    /// Whether this argument is text. Slicing that checks the byte after the slice too, so all of it must move.
    pub fn is_text(&self, arg: usize) -> bool {
        self.parameters.get(arg).is_some_and(|parameter| parameter.cuda_type == Ty::Utf8)
    }
}

/// A place in a function's text where a schedule can step in. One text serves every call of the function.
#[derive(Clone, Copy, Debug)]
pub struct Hook {
    /// Which call of which function it is in. The loop's own text is instance 0.
    pub instance: usize,
    /// What it numbers.
    pub kind: HookKind,
    /// Its number in the text.
    pub local: usize,
    /// Its number in the program's summary, or the instance that a call leads to.
    pub number: usize,
}

/// What a [`Hook`] numbers. Device code has the same names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum HookKind {
    Access,
    Loop,
    Edge,
    Call,
}

/// A service of the kernel that a function's C++ can call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Facility {
    /// `replay_print` and `replay_panic`, which send values for the host to format.
    Replay,
    /// `accumulate` and `assign_updated`, which change a place that iterations may share.
    Update,
    /// `nested_reduce`
    NestedReduction,
    /// `nested_for`, `nested_scan`, and what a body that runs in phases calls.
    Phases,
    /// The methods of std's atomics.
    Atomics,
}

/// How one argument enters the kernel.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The type of the value or accumulator, or of the array's elements.
    pub cuda_type: Ty,
    /// Whether it is a small value that is named like a constant, and so is worth compiling into the
    /// kernel. If a launch ever brings another value, it must be a parameter from then on.
    pub looks_constant: bool,
}
