//! The borrows that one launch holds, as a list of nested pairs.

use std::marker::PhantomData;

use smallvec::SmallVec;

use crate::args::{Arg, Args, Specialisation, Variable};
use crate::capture::ranges::{Bounded, ByRanges};
use crate::capture::{Capture, CaptureMut};
use crate::cpu::{AccumulatorView, Copied, Generated, Indexing, Length, ReadView, Views};
use crate::link::Linker;
use crate::link::captures::{Binding, ByBuffer, Linked};
use crate::link::types::{GpuType, Member};

/// Borrows a place that the loop only reads.
#[inline(always)]
pub fn read<How: Found, C: Capture<How> + ?Sized>(place: &C) -> How::Then<Read<'_, How, C>> {
    How::then(Read(place, PhantomData))
}

/// Borrows an array that the loop writes.
#[inline(always)]
pub fn write<How: Found, C: Writable<How> + ?Sized, L>(
    length: L,
    array: &mut C,
) -> How::Then<Write<'_, C, L>> {
    How::then(Write(array, length))
}

/// An identity on types that rustc can apply only once it has inferred `Self`. For a place that cannot be
/// captured it never can, so the types in the body stay unknown, and there is one error and not one for each use.
pub trait Found {
    /// `T`
    type Then<T>;
    /// `value`
    fn then<T>(value: T) -> Self::Then<T>;
}

impl<How> Found for How {
    type Then<T> = T;

    #[inline(always)]
    fn then<T>(value: T) -> T {
        value
    }
}

/// [`CaptureMut`], with a `How` for [`Found`].
#[diagnostic::on_unimplemented(
    message = "a loop cannot write to `{Self}`",
    label = "not an array of `GpuType`s",
    note = "its elements need `#[derive(Clone, Copy, GpuType)]` or `#[derive(GpuView)]`, or the bound `T: GpuType`",
    note = "a type of glam, half, nalgebra, num-complex or rand needs gpu-for's cargo feature of that name"
)]
pub trait Writable<How> {}

#[diagnostic::do_not_recommend]
impl<C: CaptureMut + ?Sized> Writable<ByBuffer> for C {}

// No range gets here. With a single impl, rustc would infer `How` before it checked the bound.
#[diagnostic::do_not_recommend]
impl<C: Bounded + ?Sized> Writable<ByRanges> for C {}

/// Borrows a scalar that the loop accumulates into.
#[inline(always)]
pub fn accumulator<T: GpuType>(scalar: &mut T) -> Accumulator<'_, T> {
    const {
        assert!(
            T::ACCUMULATES,
            "an accumulator must be a number, a vector of numbers, `bool` or `char`: combine values of other types with `gpu_reduce!`"
        );
    }
    Accumulator(scalar)
}

/// See [`read`].
pub struct Read<'a, How, C: ?Sized>(&'a C, PhantomData<fn() -> How>);

/// See [`write()`].
pub struct Write<'a, C: ?Sized, L>(&'a mut C, L);

/// See [`accumulator`].
pub struct Accumulator<'a, T>(&'a mut T);

/// One borrow, or a list of them. No other crate can name its supertrait, so it is sealed.
pub trait Captures: Arguments {
    /// What the body sees on the CPU, in the same shape.
    type Views: Views;

    /// The views. This brings the host's copies up to date.
    fn into_views(self, body: Generated) -> Self::Views;

    /// As [`Capture::specialise`].
    #[inline(always)]
    fn specialise(&self, _functions: &mut Specialisation) {}

    /// Passes each capture to [`Linker::capture`].
    fn link(&self, linker: &mut Linker);
}

/// The part of [`Captures`] that shared code reaches through `dyn`.
pub trait Arguments {
    /// Adds one argument for each capture, and lists those that may have captures of their own.
    fn push<'s>(&'s mut self, args: &mut Args<'s>, nesting: &mut Nesting<'s>);
}

/// The captures that may be function values.
pub type Nesting<'s> = SmallVec<[&'s dyn Nested; 16]>;

/// A capture that may be a function value.
pub trait Nested {
    /// As [`Capture::push_nested`].
    fn push_nested<'s>(&'s self, args: &mut Args<'s>);
}

#[inline]
pub(crate) fn push_all<'s>(captures: &'s mut dyn Arguments, args: &mut Args<'s>) {
    let mut nesting = Nesting::new();
    captures.push(args, &mut nesting);
    if args.list().iter().any(|arg| matches!(arg, Arg::Function)) {
        nesting.iter().for_each(|capture| capture.push_nested(args));
    }
}

impl<'a, How, C: Capture<How> + ?Sized> Captures for Read<'a, How, C> {
    type Views = ReadView<C::View<'a>, Self>;

    #[inline]
    fn into_views(self, _: Generated) -> Self::Views {
        ReadView::new(self.0.view())
    }

    #[inline]
    fn specialise(&self, functions: &mut Specialisation) {
        self.0.specialise(functions);
    }

    fn link(&self, linker: &mut Linker) {
        let linked = self.0.link(linker);
        linker.capture(linked);
    }
}

impl<How, C: Capture<How> + ?Sized> Arguments for Read<'_, How, C> {
    #[inline]
    fn push<'s>(&'s mut self, args: &mut Args<'s>, nesting: &mut Nesting<'s>) {
        self.0.push(args);
        nesting.push(self);
    }
}

impl<How, C: Capture<How> + ?Sized> Copied for Read<'_, How, C> {
    const BYTES: usize = C::LOCAL_BYTES;
}

impl<How, C: Capture<How> + ?Sized> Nested for Read<'_, How, C> {
    fn push_nested<'s>(&'s self, args: &mut Args<'s>) {
        self.0.push_nested(args);
    }
}

impl<'a, C: CaptureMut + ?Sized, L: Length> Captures for Write<'a, C, L> {
    type Views = <C::Indexing as Indexing>::View<'a, C::Item, L>;

    #[inline]
    fn into_views(self, body: Generated) -> Self::Views {
        self.0.view_mut(body)
    }

    fn link(&self, linker: &mut Linker) {
        let binding = match (self.0.shape(), L::FIXED) {
            (Some(shape), _) => Binding::Axes(shape.rank),
            (None, Some(len)) => Binding::Array(len),
            (None, None) => Binding::Argument,
        };
        let linked = match C::Indexing::STRUCT {
            Some(link) => link(linker),
            None => Linked::of_items(linker, C::Item::anatomy(), binding),
        };
        linker.capture(linked);
    }
}

impl<C: CaptureMut + ?Sized, L> Arguments for Write<'_, C, L> {
    #[inline]
    fn push<'s>(&'s mut self, args: &mut Args<'s>, _: &mut Nesting<'s>) {
        self.0.push_written(args);
    }
}

impl<'a, T: GpuType> Captures for Accumulator<'a, T> {
    type Views = AccumulatorView<'a, T>;

    #[inline]
    fn into_views(self, _: Generated) -> Self::Views {
        AccumulatorView::new(self.0)
    }

    fn link(&self, linker: &mut Linker) {
        let linked = <T as Capture<_>>::link(self.0, linker);
        linker.capture(linked);
    }
}

impl<T: GpuType> Arguments for Accumulator<'_, T> {
    #[inline]
    fn push<'s>(&'s mut self, args: &mut Args<'s>, _: &mut Nesting<'s>) {
        args.push(Arg::Accumulator(Variable::new(self.0)));
    }
}

impl Captures for () {
    type Views = ();

    #[inline]
    fn into_views(self, _: Generated) {}

    fn link(&self, _: &mut Linker) {}
}

impl Arguments for () {
    #[inline]
    fn push<'s>(&'s mut self, _: &mut Args<'s>, _: &mut Nesting<'s>) {}
}

impl<First: Captures, Rest: Captures> Captures for (First, Rest) {
    type Views = (First::Views, Rest::Views);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_views(self, body: Generated) -> Self::Views {
        (self.0.into_views(body), self.1.into_views(body))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn specialise(&self, functions: &mut Specialisation) {
        self.0.specialise(functions);
        self.1.specialise(functions);
    }

    fn link(&self, linker: &mut Linker) {
        self.0.link(linker);
        self.1.link(linker);
    }
}

impl<First: Arguments, Rest: Arguments> Arguments for (First, Rest) {
    #[inline]
    fn push<'s>(&'s mut self, args: &mut Args<'s>, nesting: &mut Nesting<'s>) {
        self.0.push(args, nesting);
        self.1.push(args, nesting);
    }
}
