//! A capture that is passed to a function as it is.
//!
//! Rust would reborrow a `&mut` there without a token to show it, and the loop has borrowed it only
//! for reading. These types turn that mistake into an error that gives the spelling.

use std::ops::Deref;

use super::ReadView;
use crate::cpu::Pointer;

/// Any other capture is passed as its place.
pub trait Argument {
    /// The captured place.
    type Place: ?Sized;
    /// Points to it.
    fn argument(&self) -> &Self::Place;
}

impl<V: Deref, K> Argument for ReadView<V, K> {
    type Place = V::Target;

    #[inline(always)]
    fn argument(&self) -> &V::Target {
        self.get()
    }
}

impl<'a, T: ?Sized, K> ReadView<Pointer<'a, T, true>, K> {
    /// The reference, as whichever type the parameter has.
    #[inline(always)]
    pub fn argument<P: Reborrowed<'a, T>>(&self) -> Passed<P> {
        Passed(P::reborrow(self.get()))
    }
}

/// A parameter that only reads.
#[diagnostic::on_unimplemented(
    message = "the function takes this capture as `{Self}`, and a loop must show where it writes",
    label = "write `&mut *` before this, as in `helper(&mut *a, i)`"
)]
pub trait Reborrowed<'a, T: ?Sized>: Sized {
    /// Coerces the reference.
    fn reborrow(place: &'a T) -> Self;
}

#[diagnostic::do_not_recommend]
impl<'a, T: ?Sized> Reborrowed<'a, T> for &'a T {
    #[inline(always)]
    fn reborrow(place: &'a T) -> Self {
        place
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T, const N: usize> Reborrowed<'a, [T; N]> for &'a [T] {
    #[inline(always)]
    fn reborrow(place: &'a [T; N]) -> Self {
        place
    }
}

// With a single impl that fits, rustc would choose it before it looks at the parameter.
#[diagnostic::do_not_recommend]
impl<'a, T: ?Sized> Reborrowed<'a, T> for Passed<&'a T> {
    fn reborrow(place: &'a T) -> Self {
        Passed(place)
    }
}

/// Derefs to the argument.
#[derive(Debug)]
pub struct Passed<P>(P);

impl<P> Deref for Passed<P> {
    type Target = P;

    #[inline(always)]
    fn deref(&self) -> &P {
        &self.0
    }
}
