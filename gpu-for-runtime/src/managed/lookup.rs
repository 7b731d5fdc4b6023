//! Asks rustc whether `a.len()`, `a.is_empty()` or `a.fill(x)` calls the array's own method, or one
//! of a user's trait that method lookup finds first.
//!
//! Lookup tries receiver types in a fixed order: `C`, `&C` and `&mut C`, and then the same for what `C`
//! derefs to. Code that never runs repeats the call with a trait from here in scope, which is
//! implemented for the *last* receiver that comes before the array's own method. So the call returns
//! [`Own`] unless a user's method comes earlier still. A user's method on that last receiver would make
//! the call ambiguous, so another call looks for one there first.

use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ops::Deref;

use crate::link::{Slot, never};

/// The way from a type to its own `len` and `fill`.
pub trait Lookup {
    /// The type whose `&mut` is the last receiver before `len`. `Before` is what derefs to `Self`.
    type Last<Before: ?Sized>: ?Sized;

    /// The type that has `fill`. A shared reference to it is the last receiver before that.
    type Filled: ?Sized;
}

/// The result of a call that no user's method has caught.
#[derive(Debug)]
pub struct Own;

/// Catches `len` and `is_empty` on the last receiver.
#[allow(missing_docs)]
pub trait LastLength {
    fn len(&mut self) -> Own {
        Own
    }
    fn is_empty(&mut self) -> Own {
        Own
    }
}

impl<C: Lookup<Last<()> = C> + ?Sized> LastLength for C {}

/// Catches them when they are called on the last receiver, and it has neither.
#[allow(missing_docs)]
pub trait AfterLength {
    fn len(&mut self) -> Own {
        Own
    }
    fn is_empty(&mut self) -> Own {
        Own
    }
}

impl<C: LastLength + ?Sized> AfterLength for &mut C {}

/// What [`LastLength`] is to `len`.
#[allow(missing_docs)]
pub trait LastFill {
    fn fill<T>(&self, _: T) -> Own {
        Own
    }
}

impl<T> LastFill for [T] {}

/// What [`AfterLength`] is to `len`.
#[allow(missing_docs)]
pub trait AfterFill {
    fn fill<T>(&mut self, _: T) -> Own {
        Own
    }
}

impl<C: LastFill + ?Sized> AfterFill for &C {}

/// Derefs to a `C`, so that there is a last receiver even where `C` has the method itself.
#[derive(Debug)]
pub struct Start<C: ?Sized>(PhantomData<C>);

impl<C: ?Sized> Deref for Start<C> {
    type Target = C;
    fn deref(&self) -> &C {
        never()
    }
}

impl<C: Lookup + ?Sized> Lookup for Start<C> {
    type Last<Before: ?Sized> = C::Last<Self>;
    type Filled = C::Filled;
}

impl<C: Lookup + ?Sized> Start<C> {
    /// The last receiver before `len`.
    pub fn before_length(&self) -> &mut C::Last<Self> {
        never()
    }

    /// The last receiver before `fill`.
    pub fn before_fill(&self) -> &C::Filled {
        never()
    }
}

impl<C: LastFill + ?Sized> Start<&mut C> {
    /// The array's own `fill` takes this very type, so nothing comes before it.
    pub fn fill<T>(self, _: T) -> Own {
        Own
    }
}

/// The result of a call on something that no lease holds, such as a `GpuVec`.
#[derive(Debug)]
pub struct Unleased;

/// Takes the place of a [`Start`] where the method is known not to be an array's own. Each call gives an `R`.
#[derive(Debug)]
pub struct Foreign<R>(PhantomData<R>);

#[allow(missing_docs)]
impl<R> Foreign<R> {
    pub fn before_length(&self) -> Self {
        never()
    }
    pub fn before_fill(&self) -> Self {
        never()
    }
    pub fn go_on_from<S>(&self, _start: S) -> Self {
        never()
    }
    pub fn len(self) -> R {
        never()
    }
    #[allow(clippy::wrong_self_convention)]
    pub fn is_empty(self) -> R {
        never()
    }
    pub fn fill<T>(self, _: T) -> R {
        never()
    }
}

/// The result of the call on the last receiver.
#[derive(Debug)]
pub struct Found<R>(pub R);

impl Found<Own> {
    /// The receiver of the second call.
    pub fn go_on_from<S>(&self, start: S) -> S {
        start
    }
}

impl Found<Unleased> {
    /// The same.
    pub fn go_on_from<S>(&self, start: S) -> S {
        start
    }
}

impl<R> Deref for Found<R> {
    type Target = Foreign<()>;
    fn deref(&self) -> &Foreign<()> {
        never()
    }
}

/// Whether the second call found the array's own method.
///
/// Nothing lies between a user's `len(self)` and the `len(&self)` of a `Vec`. A closure that makes the
/// user's call tells those apart, since it captures either the array or a reference.
#[inline(always)]
pub fn is_own<R, F>(_result: Slot<R>, _closure: Slot<F>) -> bool {
    typeid::of::<R>() == typeid::of::<Own>() && !needs_drop::<F>() && size_of::<F>() <= size_of::<&[u8]>()
}

/// Whether no method of the user's has taken the place of an array's own.
#[inline(always)]
pub fn is_undisturbed<R, F>(result: Slot<R>, closure: Slot<F>) -> bool {
    typeid::of::<R>() == typeid::of::<Unleased>() || is_own(result, closure)
}
