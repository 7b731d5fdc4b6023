//! The host's use of an array's length, or of one element, while the array stays on the device.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::{Detached, Lease};
use crate::capture::Whole;
use crate::cpu::Scalar;
use crate::link::types::GpuType;
use crate::memory::subscript::downcast;
use crate::model::MOST_AXES;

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

/// An index of one or more axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub axes: [usize; MOST_AXES],
    pub rank: usize,
}

/// The index, if it is a `usize`, or a tuple or an array of them.
#[inline(always)]
pub(super) fn point_of<I>(index: &I) -> Option<Point> {
    #[inline(always)]
    fn spelt<J: Into<[usize; N]> + Copy + 'static, const N: usize, I>(index: &I) -> Option<Point> {
        let (given, mut axes) = ((*downcast::<I, J>(index)?).into(), [0; MOST_AXES]);
        axes[..N].copy_from_slice(&given);
        Some(Point { axes, rank: N })
    }
    (downcast::<I, usize>(index).map(|&index| Point { axes: [index; MOST_AXES], rank: 1 }))
        .or_else(|| spelt::<(usize, usize), 2, I>(index))
        .or_else(|| spelt::<(usize, usize, usize), 3, I>(index))
        .or_else(|| spelt::<(usize, usize, usize, usize), 4, I>(index))
        .or_else(|| spelt::<[usize; 1], 1, I>(index))
        .or_else(|| spelt::<[usize; 2], 2, I>(index))
        .or_else(|| spelt::<[usize; 3], 3, I>(index))
        .or_else(|| spelt::<[usize; 4], 4, I>(index))
}

/// What an index names. An expansion reaches it through the lease if [`Self::is_held`], and else as written.
///
/// Method lookup picks the behaviour: the methods here for a value, and through `Deref` those of [`Anywhere`].
#[derive(Debug)]
pub struct Position<T: ?Sized>(Option<Point>, Anywhere<T>);

impl<T: ?Sized> Position<T> {
    /// The part of an array that this index names.
    #[inline(always)]
    pub fn of<I>(index: &I) -> Self {
        Self(point_of(index), Anywhere(PhantomData))
    }

    /// Says that `T` is the type of the part.
    #[inline(always)]
    pub fn tie<'e>(&self, part: &'e T) -> &'e T {
        part
    }

    /// A bad index is never held, so that the user's own indexing panics.
    #[inline(always)]
    pub fn is_held(&self, lease: &mut Lease<'_>) -> bool {
        lease.held.as_mut().is_some_and(|held| held.claims(self.0))
    }

    /// Passes on a part that the host is about to change in its own copy.
    #[inline(always)]
    pub fn change<'e>(&self, copy: &mut Detached, part: &'e mut T) -> Changed<&'e mut T> {
        if let Some(held) = copy.held.as_mut() {
            held.host_changes(self.0);
        }
        Changed(part)
    }

    #[inline(always)]
    fn index(&self, lease: &mut Lease<'_>) -> usize {
        lease.held_mut().position(self.0).expect("the element is held")
    }
}

impl<T: ?Sized> Deref for Position<T> {
    type Target = Anywhere<T>;

    #[inline(always)]
    fn deref(&self) -> &Anywhere<T> {
        &self.1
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
        let index = self.index(lease);
        Seen(Copied(lease.held_mut().read(index)))
    }

    /// The element, to be changed and handed to [`Self::put_back`]. It is fetched unless the change `replaces` it.
    #[inline(always)]
    pub fn edit(&self, lease: &mut Lease<'_>, replaces: bool) -> Changed<Copied<T>> {
        let (index, held) = (self.index(lease), lease.held_mut());
        Changed(Copied(if replaces { held.read_stale(index) } else { held.read(index) }))
    }

    /// Stores what [`Self::edit`] fetched.
    #[inline(always)]
    pub fn put_back(&self, lease: &mut Lease<'_>, element: Changed<Copied<T>>) {
        let index = self.index(lease);
        lease.held_mut().write(index, element.0.0);
    }
}

/// A part of an array that is no value, and is always reached as written.
#[derive(Debug)]
pub struct Anywhere<T: ?Sized>(PhantomData<fn(&T)>);

#[allow(missing_docs)]
impl<T: ?Sized> Anywhere<T> {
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

impl<P> Seen<P> {
    /// Wraps a reference.
    #[inline(always)]
    pub fn of(element: P) -> Self {
        Self(element)
    }
}

impl<P> Changed<P> {
    /// Wraps a reference.
    #[inline(always)]
    pub fn of(element: P) -> Self {
        Self(element)
    }
}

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
