//! The array at the start of a chain, as a capture whose element `k` is item `k`.
//!
//! That is the array itself, unless it has axes and its memory is in another order. The loop then gets a copy.

use std::cell::OnceCell;
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

use super::list::Found;
use super::source::Source;
use super::{Capture, CaptureMut};
use crate::args::{Arg, Args, Integer};
use crate::cpu::{ArrayView, Flat, Generated, Length, units};
use crate::link::Linker;
use crate::link::captures::{ByBuffer, Linked};
use crate::link::types::Member;
use crate::memory::HostSpan;
use crate::model::StrideShape;

/// What a body would see of a [`Source`].
#[diagnostic::on_unimplemented(
    message = "a chain cannot take its items from `{Self}`",
    note = "its elements need `#[derive(Clone, Copy, GpuType)]`, or the bound `T: GpuType`",
    note = "a type of glam, half, nalgebra, num-complex or rand needs gpu-for's cargo feature of that name"
)]
pub trait Sequence {
    /// The type of its elements.
    type Element: Member;
    /// Whether its argument is a flat array of them in their order.
    const IS_FLAT: bool;
    /// The elements in their order.
    fn in_order(&self) -> InOrder<'_, Self::Element>;
}

/// See [`Sequence::in_order`].
#[allow(missing_docs)]
pub enum InOrder<'a, T> {
    Borrowed(&'a [T]),
    Copied(Vec<T>),
}

macro_rules! sequences {
    ($([$($generics:tt)*] $sequence:ty => $element:ty, $is_flat:literal, $elements:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Sequence for $sequence {
            type Element = $element;
            const IS_FLAT: bool = $is_flat;

            #[inline(always)]
            fn in_order(&self) -> InOrder<'_, $element> {
                InOrder::Borrowed($elements(self))
            }
        }
    )*};
}
// The values of a range are worked out, so it needs elements only to be indexed as the others are.
sequences! {
    [T: Member] [T] => T, true, std::convert::identity;
    [T: Member, const N: usize] [T; N] => T, true, <[T; N]>::as_slice;
    [T: Integer] Range<T> => (), false, |range| units(Source::count(range));
    [T: Integer] RangeInclusive<T> => (), false, |range| units(Source::count(range));
}

/// See [`items`].
pub struct Items<'p, How, C: ?Sized, T> {
    place: &'p C,
    in_order: OnceCell<InOrder<'p, T>>,
    how: PhantomData<fn() -> How>,
}

/// What a chain captures in place of an array that it reads.
#[inline(always)]
pub fn items<'p, How: Found, C, T: Member>(place: &'p C) -> How::Then<Items<'p, How, C, T>>
where
    C: Capture<How, Target<'p>: Sequence<Element = T>> + ?Sized,
{
    How::then(Items { place, in_order: OnceCell::new(), how: PhantomData })
}

#[diagnostic::do_not_recommend]
impl<'p, How, C, T: Member> Capture<ByBuffer> for Items<'p, How, C, T>
where
    C: Capture<How, Target<'p>: Sequence<Element = T>> + ?Sized,
{
    type View<'a>
        = &'a [T]
    where
        Self: 'a;
    type Target<'a>
        = [T]
    where
        Self: 'a;

    #[inline(always)]
    fn target(&self) -> &[T] {
        match self.in_order.get_or_init(|| C::target(self.place).in_order()) {
            InOrder::Borrowed(items) => items,
            InOrder::Copied(items) => items,
        }
    }

    #[inline(always)]
    fn view(&self) -> &[T] {
        Capture::target(self)
    }

    #[inline]
    fn push<'a>(&'a self, args: &mut Args<'a>) {
        let has_axes_in_order = || {
            let mut trial = Args::default();
            C::push(self.place, &mut trial);
            trial.shape(0).is_some_and(StrideShape::is_in_order)
        };
        if <C::Target<'p>>::IS_FLAT || has_axes_in_order() {
            C::push(self.place, args);
            args.forget_shape();
        } else {
            args.push(Arg::on_host(HostSpan::of(Capture::target(self))));
        }
    }

    fn link(&self, linker: &mut Linker) -> Linked {
        if <C::Target<'p>>::IS_FLAT { C::link(self.place, linker) } else { Linked::plain::<T>(linker) }
    }
}

/// See [`items_mut`]. Dropping it stores any copy back.
pub struct ItemsMut<'p, C: CaptureMut + ?Sized> {
    array: &'p mut C,
    /// Set if the array has axes and is out of order.
    disorder: Option<StrideShape>,
    copy: Vec<C::Item>,
}

/// What a chain captures in place of an array that it writes.
#[inline]
pub fn items_mut<C: CaptureMut + ?Sized>(array: &mut C) -> ItemsMut<'_, C> {
    let disorder = array.shape().filter(|shape| !shape.is_in_order());
    let copy = disorder.map_or(Vec::new(), |shape| {
        let flat = array.host_mut().cast::<C::Item>();
        // SAFETY: these are the array's own elements, and it is borrowed. Those of an array with axes are `Copy`.
        (0..shape.count()).map(|number| unsafe { flat.add(shape.position(number)).read() }).collect()
    });
    ItemsMut { array, disorder, copy }
}

impl<C: CaptureMut + ?Sized> Drop for ItemsMut<'_, C> {
    #[inline]
    fn drop(&mut self) {
        let Some(shape) = self.disorder else { return };
        let flat = self.array.host_mut().cast::<C::Item>();
        for (number, element) in self.copy.drain(..).enumerate() {
            // SAFETY: as in `items_mut`.
            unsafe { flat.add(shape.position(number)).write(element) };
        }
    }
}

impl<C: CaptureMut + ?Sized> CaptureMut for ItemsMut<'_, C> {
    type Item = C::Item;
    type Indexing = Flat;

    #[inline(always)]
    fn host_mut(&mut self) -> *mut [C::Item] {
        if self.disorder.is_some() { &raw mut self.copy[..] } else { self.array.host_mut() }
    }

    #[inline(always)]
    fn view_mut<L: Length>(&mut self, body: Generated) -> ArrayView<'_, C::Item, L> {
        // SAFETY: an array that is in order has no gaps, so all of these are borrowed.
        unsafe { ArrayView::from_raw(self.host_mut(), body) }
    }

    #[inline]
    fn push_written<'a>(&'a mut self, args: &mut Args<'a>) {
        match self.disorder {
            Some(_) => self.copy.push_written(args),
            None => self.array.push_written(args),
        }
        args.forget_shape();
    }
}
