//! What a loop captures in place of a managed array.

use std::ops::{Index, IndexMut};

use super::container::{Container, FlatArray};
use super::{Held, Lease, Reader};
use crate::args::{Arg, Args};
use crate::capture::{Capture, CaptureMut, Whole};
use crate::cpu::{Generated, Indexing, Length};
use crate::link::Linker;
use crate::link::captures::{Linked, Through};
use crate::model::StrideShape;

#[diagnostic::do_not_recommend]
impl<How, C: Container<Array: Capture<How>> + ?Sized> Capture<Through<How>> for Reader<'_, C> {
    type View<'a>
        = &'a C::Array
    where
        Self: 'a;
    type Target<'a>
        = C::Array
    where
        Self: 'a;

    #[inline(always)]
    fn target(&self) -> &C::Array {
        self.current()
    }

    #[inline(always)]
    fn view(&self) -> &C::Array {
        self.current()
    }

    #[inline]
    fn push<'a>(&'a self, args: &mut Args<'a>) {
        match self.mirror() {
            Some(mirror) if !C::Array::IS_PARAMETER => args.push(Arg::mirrored(mirror.for_reading())),
            _ => self.current().push(args),
        }
    }

    fn link(&self, linker: &mut Linker) -> Linked {
        self.link_array(linker)
    }
}

/// Stands in for a `W` that a loop writes.
pub struct Writer<'a, W: ?Sized>(Destination<'a, W>);

enum Destination<'a, W: ?Sized> {
    Held(&'a mut Held),
    Itself(&'a mut W),
}

impl Lease<'_> {
    /// What a loop captures in place of the array. `unheld` is what `hold_mut` handed back.
    #[inline(always)]
    pub fn write<'a, W: ?Sized>(&'a mut self, unheld: Option<&'a mut W>) -> Writer<'a, W> {
        Writer(match unheld {
            Some(array) => Destination::Itself(array),
            None => {
                let held = self.held_mut();
                held.elements_used = 0;
                Destination::Held(held)
            }
        })
    }

    #[inline(always)]
    pub(super) fn held_mut(&mut self) -> &mut Held {
        self.held.as_mut().filter(|held| held.exclusive.is_some()).expect("the lease is exclusive")
    }
}

impl<W: CaptureMut + ?Sized> CaptureMut for Writer<'_, W> {
    type Item = W::Item;
    type Indexing = W::Indexing;

    #[inline(always)]
    fn host_mut(&mut self) -> *mut [W::Item] {
        match &mut self.0 {
            Destination::Itself(array) => array.host_mut(),
            Destination::Held(held) => {
                held.mirror.sync_host_mut();
                held.elements()
            }
        }
    }

    #[inline(always)]
    fn view_mut<L: Length>(&mut self, body: Generated) -> <W::Indexing as Indexing>::View<'_, W::Item, L> {
        match &mut self.0 {
            Destination::Itself(array) => array.view_mut(body),
            Destination::Held(held) => {
                let shape = held.shape;
                W::Indexing::view(held.current_mut(), shape, body)
            }
        }
    }

    #[inline(always)]
    fn shape(&self) -> Option<StrideShape> {
        match &self.0 {
            Destination::Itself(array) => array.shape(),
            Destination::Held(held) => held.shape,
        }
    }

    #[inline]
    fn push_written<'a>(&'a mut self, args: &mut Args<'a>) {
        match &mut self.0 {
            Destination::Itself(array) => array.push_written(args),
            Destination::Held(held) => {
                held.elements::<W::Item>();
                args.push(Arg::mirrored(held.mirror.for_writing()));
                if let Some(shape) = held.shape {
                    args.set_shape(shape);
                }
            }
        }
    }
}

impl<W: ?Sized> Index<Whole> for Writer<'_, W> {
    type Output = Self;
    #[inline(always)]
    fn index(&self, _: Whole) -> &Self {
        self
    }
}

impl<W: ?Sized> IndexMut<Whole> for Writer<'_, W> {
    #[inline(always)]
    fn index_mut(&mut self, _: Whole) -> &mut Self {
        self
    }
}
