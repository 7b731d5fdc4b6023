//! The promises that come with a function's device code.

use std::any::TypeId;
use std::ops::{Deref, DerefMut};

use super::operators::{Builtin, OnPrimitives};
use super::{Callee, Describe, Linker, Method, Receives, Slot};

/// One instantiation of one function. It is a marker type, of which no value is ever made.
///
/// # Safety
/// The callee must be memory-safe on the device, and its flags true of the function on the host.
pub unsafe trait Source {
    /// [`ReadsSelf`](super::ReadsSelf) or [`WritesSelf`](super::WritesSelf).
    type Receives: Receives;

    /// Gives the linker whatever the call needs, and says how to write it.
    fn link(linker: &mut Linker) -> Callee;
}

/// A [`Source`] whose code comes from the prelude or from a [`Trusted`] linker. No other crate can name it.
pub trait OwnSource {
    /// As [`Source::Receives`].
    type Receives: Receives;

    /// As [`Source::link`].
    fn link(linker: &mut Linker) -> Callee;
}

// SAFETY: only this crate implements `OwnSource`, and its prelude is memory-safe and does what std does.
unsafe impl<S: OwnSource> Source for S {
    type Receives = S::Receives;

    fn link(linker: &mut Linker) -> Callee {
        <S as OwnSource>::link(linker)
    }
}

/// An impl that has `#[gpu_fn]`.
///
/// # Safety
/// What it links must be the device code of this impl, and its flags must be true of it.
pub unsafe trait Marked<Op, R: ?Sized> {
    /// Set for Rust's own operators, which need no mark.
    const BUILT_IN: bool = false;
    /// Set for an `Index` or `IndexMut` that uses no element but to return its address.
    const ONLY_LOCATES: bool = false;

    /// Readies the device to use it.
    fn link(linker: &mut Linker) {
        Self::link_methods(linker);
    }
    /// Passes each of its methods to [`Linker::operator`].
    fn link_methods(linker: &mut Linker);
    /// Describes one of them.
    fn describe(method: &str, linker: &mut Linker);
}

// rustc picks the first level of a probe while an operand is still an unknown number, so numbers must pass it.
// SAFETY: operators on primitives are Rust's own.
unsafe impl<Op: OnPrimitives, L: Builtin, R: Builtin> Marked<Op, R> for L {
    const BUILT_IN: bool = true;

    fn link_methods(_: &mut Linker) {}
    fn describe(_: &str, _: &mut Linker) {}
}

/// Stands for a marked impl at parameters that meet its bounds.
///
/// # Safety
/// `LINK` must be that of the impl which answers with it.
pub unsafe trait Instance {
    /// Its [`Marked::link`].
    const LINK: fn(&mut Linker);
}

/// A `#[gpu_fn]` with no type parameters.
#[derive(Debug)]
pub struct MarkedFunction {
    pub(crate) identity: fn() -> TypeId,
    pub(crate) link: fn(&mut Linker) -> Callee,
}

impl MarkedFunction {
    /// A function, by its `typeid`.
    ///
    /// # Safety
    /// `link` must be the [`Source::link`] of that function.
    pub const unsafe fn new(identity: fn() -> TypeId, link: fn(&mut Linker) -> Callee) -> Self {
        Self { identity, link }
    }
}

/// A linker that takes C++ and claims about it, which it cannot check.
pub struct Trusted<'a>(&'a mut Linker);

impl Linker {
    /// Opens the methods that only an expansion may call.
    ///
    /// # Safety
    /// All that the result is told must be true of the function that is being described. Its text must be
    /// memory-safe C++ that does what the function does on the host.
    pub unsafe fn trusted(&mut self) -> Trusted<'_> {
        Trusted(self)
    }

    /// A description as a plain function, which can be kept.
    pub(crate) fn pointer_to<D: Describe>(_: D) -> fn(&mut Self) {
        // SAFETY: the argument shows that the type is inhabited.
        |linker| unsafe { conjure::<D>()(linker) }
    }
}

impl Trusted<'_> {
    /// Runs the closure that describes what one block with items of its own names. `D` is that closure's type.
    pub fn scope<D: Describe>(&mut self, _: Slot<D>) {
        // SAFETY: the caller of `trusted` has promised that `D` is the type of a closure that exists.
        unsafe { conjure::<D>()(self) }
    }
}

impl Deref for Trusted<'_> {
    type Target = Linker;

    fn deref(&self) -> &Linker {
        self.0
    }
}

impl DerefMut for Trusted<'_> {
    fn deref_mut(&mut self) -> &mut Linker {
        self.0
    }
}

impl<D: Describe, How, Signature> Method<D, How, Signature> {
    /// The closure that describes it.
    pub(crate) fn describer() -> D {
        // SAFETY: a `Method` is named only by a twin, which passes a `D` to `Call::of_method`.
        unsafe { conjure() }
    }
}

/// The one value of a function item, or of a closure that holds no data.
///
/// # Safety
/// The type must be inhabited.
pub(crate) unsafe fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: the type is inhabited and has no bytes, so there is no invalid value to make.
    unsafe { std::mem::zeroed() }
}
