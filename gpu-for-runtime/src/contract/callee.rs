//! How a call in a loop finds its device code.
//!
//! The macros rename every call. `x.abs()` becomes `x.abs__needs_gpu_fn()`, `f32::max(a, b)` becomes
//! `f32::max__needs_gpu_fn(a, b)`, and `helper(x)` becomes `helper::gpu_fn(x)`. Each of these twins
//! has the signature of the original, calls it, and returns a [`Call`]. So rustc picks the callee
//! and infers its generics, and a callee that the device lacks does not compile.

use std::marker::PhantomData;

use super::{Linker, Source};
use crate::model::Ty;

/// The result `R` of a call whose device code is `S`.
#[derive(Debug)]
pub struct Call<S, R> {
    result: R,
    source: PhantomData<fn(S) -> S>,
}

impl<S, R> Call<S, R> {
    /// Wraps the host's result.
    #[inline(always)]
    pub const fn new(result: R) -> Self {
        Self { result, source: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn into_result(self) -> R {
        self.result
    }
}

/// The source of a free function, which a path can name in two namespaces that may disagree.
/// `F` is the function that the path names, and this impl lets rustc infer its generics.
pub trait FunctionSource<F>: Source {
    /// The `typeid` of the function that this source belongs to.
    fn function() -> std::any::TypeId;
}

/// Marks a function without `&mut self`.
#[derive(Debug)]
pub struct ReadsSelf;

/// Marks a method with `&mut self`, which a capture allows only where the tokens show the write.
#[derive(Debug)]
pub struct WritesSelf;

/// How a function takes `self`: [`ReadsSelf`] or [`WritesSelf`].
pub trait Receives {
    /// Whether it takes `&mut self`.
    const WRITES: bool;
}

impl Receives for ReadsSelf {
    const WRITES: bool = false;
}

impl Receives for WritesSelf {
    const WRITES: bool = true;
}

/// How to write a call in C++: `function(receiver, arguments..., line)`.
#[derive(Clone, Debug, Default)]
pub struct Callee {
    /// The name inside `namespace rs`, with any template arguments.
    pub function: String,
    /// What the first argument goes through, in a method call and in a call by path alike.
    pub receiver: Receiver,
    /// Whether a last `int` argument takes the line of the call, for a panic.
    pub takes_line: bool,
    /// Set if a last argument takes the caller's hooks: the position of the call in the caller's summary.
    pub hooks: Option<usize>,
    /// What it runs.
    pub code: Code,
    /// Whether it is a row of the library, so that its name says what it does.
    pub is_std: bool,
    /// Whether it uses its receiver only to update parts of it.
    pub by_parts: bool,
    /// Whether it is the user's, and it or a callee has a loop or prints.
    pub open_ended: bool,
    /// Whether it takes `&mut self`.
    pub writes_receiver: bool,
    /// The type of `Self`, if that may be a type of the user's although the receiver is not [`Receiver::Typed`].
    pub owner: Option<Ty>,
    /// The position and the type of each `&mut` parameter.
    pub mutable_parameters: Vec<(usize, Ty)>,
}

/// What a call runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Code {
    /// A few operations, as most of std's functions are.
    #[default]
    Brief,
    /// A loop that no summary describes.
    Loop,
    /// A `#[gpu_fn]`, whose summary the linker keeps at this position.
    Summarised(usize),
}

/// What Rust does to a receiver before the call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Receiver {
    /// Nothing: there is no receiver, or `Self` may be a reference, as in `Ord::max`.
    #[default]
    AsWritten,
    /// `self`: every reference is followed, and the function gets the value.
    Value,
    /// `&self` or `&mut self`: every reference is followed, and the function gets the place, as
    /// `auto&&`. That is an lvalue, a temporary that outlives the result, or a `Slice` by value.
    Place,
    /// Converted to this type, by following and taking references.
    Typed(Ty),
}

impl Callee {
    /// A function that takes its arguments as they are.
    pub(crate) fn plain(function: String) -> Self {
        Self { function, ..Self::default() }
    }
}

macro_rules! with_hidden_write_error {
    ($($definition:item)*) => {$(
        #[diagnostic::on_unimplemented(
            message = "this method changes something that the loop captures, so the write must show in the loop",
            label = "takes `&mut self`",
            note = "borrow the element first, as in `(&mut particles[i]).step()`; a value that all iterations share cannot be changed"
        )]
        $definition
    )*};
}

with_hidden_write_error! {
    /// Whether a method can be called on a capture that is only read.
    pub trait LeavesCapture {}
    /// Whether it can be called on a capture that is borrowed as `Borrow` says.
    pub trait FitsBorrow<Borrow> {}
}

#[diagnostic::do_not_recommend]
impl LeavesCapture for ReadsSelf {}
#[diagnostic::do_not_recommend]
impl<Borrow> FitsBorrow<Borrow> for ReadsSelf {}
#[diagnostic::do_not_recommend]
impl FitsBorrow<WritesSelf> for WritesSelf {}

/// A function or closure that describes device code to a linker. It holds no data.
pub trait Describe: Fn(&mut Linker) + Copy {}

impl<F: Fn(&mut Linker) + Copy> Describe for F {}

/// The source of a method that `D` describes. A trait's method has its `Signature` too.
#[derive(Debug)]
pub struct Method<D, Receives, Signature = ()>(PhantomData<(D, Receives, Signature)>);

impl<D: Describe, Receives, Signature, R> Call<Method<D, Receives, Signature>, R> {
    /// Wraps the host's result.
    #[inline(always)]
    pub fn of_method(_describe: D, result: R) -> Self {
        Self::new(result)
    }
}
