//! The host's use of an array's length, or of one element, while the array stays on the device.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::{Detached, Lease};
use crate::capture::Whole;
use crate::cpu::Scalar;
use crate::link::types::GpuType;

/// Answers an array's own `len` and `is_empty`. `R` is the type of the user's call, which is not known
/// to be `usize` or `bool` until rustc has chosen the callee.
#[derive(Debug)]
pub struct Length(pub usize);

#[allow(missing_docs, clippy::wrong_self_convention)]
impl Length {
    /// The length of the array that `lease` holds exclusively.
    #[inline(always)]
    pub fn of(lease: &mut Lease<'_>) -> Self {
        Self(lease.held_mut().mirror.len())
    }

    /// What a chain asks of that array.
    #[inline(always)]
    pub fn gpu_for_count(lease: &mut Lease<'_>) -> usize {
        Self::of(lease).0
    }

    pub fn gpu_for_rows(lease: &mut Lease<'_>) -> (usize, usize, isize) {
        let shape = lease.held_mut().shape.expect("a matrix has axes");
        (shape.lens[0], shape.lens[1], shape.strides[1])
    }

    #[inline(always)]
    pub fn len<R>(self) -> R {
        self.0.into_any().expect("std's `len` gives a `usize`")
    }

    #[inline(always)]
    pub fn is_empty<R>(self) -> R {
        (self.0 == 0).into_any().expect("std's `is_empty` gives a `bool`")
    }
}

/// What stands between the brackets. Method lookup tells a `usize` from a range or a user's type.
#[derive(Debug)]
pub struct Subscript<'a, I>(pub &'a I);

/// Any subscript but a `usize`.
#[derive(Debug)]
pub struct OtherSubscript;

impl Subscript<'_, usize> {
    /// The element that it names.
    #[inline(always)]
    pub fn locate<T: ?Sized>(&self) -> Position<T> {
        Position(*self.0, PhantomData)
    }
}

impl<I> Deref for Subscript<'_, I> {
    type Target = OtherSubscript;
    #[inline(always)]
    fn deref(&self) -> &OtherSubscript {
        &OtherSubscript
    }
}

impl OtherSubscript {
    /// Some part of the array.
    #[inline(always)]
    pub fn locate<T: ?Sized>(&self) -> Anywhere<T> {
        Anywhere(PhantomData)
    }
}

/// One element. An expansion reaches it through the lease if [`Self::is_held`], and else as written.
#[derive(Debug)]
pub struct Position<T: ?Sized>(usize, PhantomData<fn(&T)>);

impl<T: ?Sized> Position<T> {
    /// A bad index is never held, so that the user's own indexing panics.
    #[inline(always)]
    pub fn is_held(&self, lease: &mut Lease<'_>) -> bool {
        lease.held.as_mut().is_some_and(|held| held.claims(self.0))
    }

    /// Passes on an element that the host is about to change in its own copy.
    #[inline(always)]
    pub fn change<'e>(&self, copy: &mut Detached, element: &'e mut T) -> Changed<&'e mut T> {
        if let Some(held) = copy.held.as_mut() {
            held.host_changes(Some(self.0));
        }
        Changed(element)
    }
}

impl<T: GpuType> Position<T> {
    /// Passes on an element of the host's copy.
    #[inline(always)]
    pub fn copy(&self, element: &T) -> Seen<Copied<T>> {
        Seen(Copied(*element))
    }

    /// Fetches the element.
    #[inline(always)]
    pub fn read(&self, lease: &mut Lease<'_>) -> Seen<Copied<T>> {
        Seen(Copied(lease.held_mut().read(self.0)))
    }

    /// The element, to be changed and handed to [`Self::put_back`]. It is fetched unless the change `replaces` it.
    #[inline(always)]
    pub fn edit(&self, lease: &mut Lease<'_>, replaces: bool) -> Changed<Copied<T>> {
        let held = lease.held_mut();
        Changed(Copied(if replaces { held.read_stale(self.0) } else { held.read(self.0) }))
    }

    /// Stores what [`Self::edit`] fetched.
    #[inline(always)]
    pub fn put_back(&self, lease: &mut Lease<'_>, element: Changed<Copied<T>>) {
        lease.held_mut().write(self.0, element.0.0);
    }
}

/// A part of an array that is always reached as written. It has the methods of [`Position`].
#[derive(Debug)]
pub struct Anywhere<T: ?Sized>(PhantomData<fn(&T)>);

#[allow(missing_docs)]
impl<T: ?Sized> Anywhere<T> {
    #[inline(always)]
    pub fn is_held(&self, _lease: &mut Lease<'_>) -> bool {
        false
    }

    #[inline(always)]
    pub fn change<'e>(&self, copy: &mut Detached, part: &'e mut T) -> Changed<&'e mut T> {
        if let Some(held) = copy.held.as_mut() {
            held.host_changes(None);
        }
        Changed(part)
    }

    #[inline(always)]
    pub fn copy<'e>(&self, part: &'e T) -> Seen<&'e T> {
        Seen(part)
    }

    pub fn read<'e>(&self, _lease: &mut Lease<'_>) -> Seen<&'e T> {
        unreachable!("never held")
    }

    pub fn edit<'e>(&self, _lease: &mut Lease<'_>, _replaces: bool) -> Changed<&'e mut T> {
        unreachable!("never held")
    }

    pub fn put_back(&self, _lease: &mut Lease<'_>, _part: Changed<&mut T>) {}
}

/// A copy of an element.
#[derive(Debug)]
pub struct Copied<T>(T);

/// Indexing by [`Whole`] gives a place that can only be read, so no change is lost in a copy.
#[derive(Debug)]
pub struct Seen<P>(P);

/// Indexing by [`Whole`] gives a place to assign to.
#[derive(Debug)]
pub struct Changed<P>(P);

impl<T> Deref for Copied<T> {
    type Target = T;
    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Copied<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<P: Deref> Index<Whole> for Seen<P> {
    type Output = P::Target;
    #[inline(always)]
    fn index(&self, _: Whole) -> &P::Target {
        &self.0
    }
}

impl<P: Deref> Index<Whole> for Changed<P> {
    type Output = P::Target;
    #[inline(always)]
    fn index(&self, _: Whole) -> &P::Target {
        &self.0
    }
}

impl<P: DerefMut> IndexMut<Whole> for Changed<P> {
    #[inline(always)]
    fn index_mut(&mut self, _: Whole) -> &mut P::Target {
        &mut self.0
    }
}
