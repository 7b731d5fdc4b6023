//! What a loop captures in place of a managed array.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::container::{Container, Elements};
use super::{Guard, Held};
use crate::args::{Arg, Args};
use crate::capture::{Capture, CaptureMut, Whole};
use crate::link::Linker;
use crate::link::captures::{Linked, Through};
use crate::memory::Mirror;
use crate::model::StrideShape;

/// Stands in for a `C` that a loop reads.
pub struct Resident<'a, C: Container + ?Sized> {
    /// Not a reference, because the mirror may write here when it brings the array home.
    array: *const C::Array,
    mirror: Option<&'a Mirror>,
    borrow: PhantomData<&'a C::Array>,
}

impl<'a, C: Container + ?Sized> Resident<'a, C> {
    #[inline(always)]
    pub(super) fn on_host(array: &'a C::Array) -> Self {
        Self { array, mirror: None, borrow: PhantomData }
    }

    #[inline]
    pub(super) fn held(held: &'a Held) -> Self {
        Self { array: Elements::from_slice(held.elements()), mirror: Some(&held.mirror), borrow: PhantomData }
    }

    /// Derefs to the place to capture, through which the body sees the same type as through a `C`.
    #[inline(always)]
    pub fn place(&self) -> C::Seen<'_, Self> {
        C::seen(self)
    }

    #[inline(always)]
    fn current(&self) -> &C::Array {
        if let Some(mirror) = self.mirror {
            mirror.sync_host();
        }
        // SAFETY: the array is borrowed and current, and a write would need the guard mutably.
        unsafe { &*self.array }
    }
}

#[diagnostic::do_not_recommend]
impl<How, C: Container<Array: Capture<How>> + ?Sized> Capture<Through<How>> for Resident<'_, C> {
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
        match self.mirror {
            Some(mirror) if !C::Array::IS_PARAMETER => args.push(Arg::mirrored(mirror.for_reading())),
            _ => self.current().push(args),
        }
    }

    fn link(&self, linker: &mut Linker) -> Linked {
        // SAFETY: the array is borrowed, stale values are valid ones, and linking moves no data.
        unsafe { &*self.array }.link(linker)
    }
}

/// Stands in for a `W` that a loop writes.
pub struct Writer<'a, W: ?Sized>(Destination<'a, W>);

enum Destination<'a, W: ?Sized> {
    Held(&'a mut Held),
    Itself(&'a mut W),
}

impl Guard<'_> {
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
        self.held.as_mut().filter(|held| held.exclusive.is_some()).expect("the guard is exclusive")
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
    fn grid(&self) -> Option<StrideShape> {
        match &self.0 {
            Destination::Itself(array) => array.grid(),
            Destination::Held(held) => held.grid,
        }
    }

    #[inline]
    fn push_written<'a>(&'a mut self, args: &mut Args<'a>) {
        match &mut self.0 {
            Destination::Itself(array) => array.push_written(args),
            Destination::Held(held) => {
                held.elements::<W::Item>();
                args.push(Arg::mirrored(held.mirror.for_writing()));
                if let Some(shape) = held.grid {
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
