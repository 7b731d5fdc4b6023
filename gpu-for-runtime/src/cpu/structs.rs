//! What a body sees of a struct that the loop may change. Only one thread runs such a loop.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::slice;

use super::view::{Target, Targets, Views};
use super::{Generated, Indexing, Length, Place, Pointer, ReadView};
use crate::link::captures::Linked;
use crate::link::types::{GpuView, Member};
use crate::link::{Linker, Slot, WritesSelf};
use crate::model::StrideShape;

/// How such a struct is indexed: by its own impls.
#[derive(Debug)]
pub struct OfStruct<S>(PhantomData<S>);

impl<S: GpuView> Indexing for OfStruct<S> {
    type View<'a, T: Member + 'a, L: Length> = StructView<S>;

    const STRUCT: Option<fn(&mut Linker) -> Linked> = Some(|linker| Linked::of_struct::<S>(linker, true));

    fn view<T: Member, L: Length>(_: &mut [T], _: Option<StrideShape>, _: Generated) -> StructView<S> {
        unreachable!("no lease holds a struct as an array")
    }
}

/// The struct. It has the methods of an [`ArrayView`](super::ArrayView), and derefs to what it stands for.
pub struct StructView<S>(Wrapper<S>);

/// The same struct, with the methods for one that is indexed through its `Deref`.
pub struct Wrapper<S>(*mut S);

// SAFETY: the linker makes a loop with such a view serial.
unsafe impl<S> Sync for StructView<S> {}

#[allow(missing_docs)]
impl<S> StructView<S> {
    /// # Safety
    /// The struct is borrowed exclusively while the view lives, and is linked as a mutable one.
    #[inline(always)]
    pub(crate) unsafe fn new(place: *mut S, _: Generated) -> Self {
        Self(Wrapper(place))
    }

    #[inline(always)]
    pub fn whole(&self) -> &S {
        self
    }

    #[inline(always)]
    pub fn whole_mut(&mut self) -> &mut S {
        self
    }

    #[inline(always)]
    pub fn measure<'v, R>(&'v self, on_struct: impl FnOnce(&'v S) -> R, _: impl FnOnce(&'v S) -> R) -> R {
        on_struct(self)
    }

    /// As [`ReadView::split`].
    #[inline(always)]
    pub fn split(&mut self) -> (&mut S, Slot<WritesSelf>, ReadView<Pointer<'_, S, true>>) {
        // SAFETY: the struct is borrowed, and the reader only serves for an argument, during which nothing writes.
        unsafe { (&mut *self.0.0, Slot::NEW, ReadView::new(Pointer(&*self.0.0))) }
    }
}

/// The struct's own `Index`, which comes before any behind its `Deref`.
pub trait StructIndex<S: Index<I>, I> {
    /// An element, to read.
    #[track_caller]
    fn at(&self, index: I) -> Place<S::Output>;

    /// An element, to write.
    #[track_caller]
    fn at_mut(&mut self, index: I) -> Place<S::Output>
    where
        S: IndexMut<I>;
}

impl<S: Index<I>, I> StructIndex<S, I> for StructView<S> {
    #[inline(always)]
    fn at(&self, index: I) -> Place<S::Output> {
        // SAFETY: only this thread has the struct, and a place that is read is never written.
        unsafe { Place::exclusive((&raw const self.whole()[index]).cast_mut()) }
    }

    #[inline(always)]
    fn at_mut(&mut self, index: I) -> Place<S::Output>
    where
        S: IndexMut<I>,
    {
        // SAFETY: as above.
        unsafe { Place::exclusive(&raw mut self.whole_mut()[index]) }
    }
}

#[allow(missing_docs)]
impl<S: Deref> Wrapper<S> {
    #[inline(always)]
    #[track_caller]
    pub fn at<I>(&self, index: I) -> Place<<S::Target as Index<I>>::Output>
    where
        S::Target: Index<I>,
    {
        // SAFETY: as in `StructIndex::at`.
        unsafe { Place::exclusive((&raw const (***self)[index]).cast_mut()) }
    }

    #[inline(always)]
    #[track_caller]
    pub fn at_mut<I>(&mut self, index: I) -> Place<<S::Target as Index<I>>::Output>
    where
        S: DerefMut<Target: IndexMut<I>>,
    {
        // SAFETY: as above.
        unsafe { Place::exclusive(&raw mut (***self)[index]) }
    }
}

impl<S> Deref for StructView<S> {
    type Target = Wrapper<S>;
    #[inline(always)]
    fn deref(&self) -> &Wrapper<S> {
        &self.0
    }
}

impl<S> DerefMut for StructView<S> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Wrapper<S> {
        &mut self.0
    }
}

impl<S> Deref for Wrapper<S> {
    type Target = S;
    #[inline(always)]
    fn deref(&self) -> &S {
        // SAFETY: the promise of `StructView::new`.
        unsafe { &*self.0 }
    }
}

impl<S> DerefMut for Wrapper<S> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut S {
        // SAFETY: the promise of `StructView::new`.
        unsafe { &mut *self.0 }
    }
}

impl<S> Targets for StructView<S> {}

impl<S> Views for StructView<S> {
    #[inline(always)]
    unsafe fn enter<const LEAN: bool>(&self, _: &mut slice::Iter<'_, Target>) -> Self {
        Self(Wrapper(self.0.0))
    }
}

/// Has a reference to a capture borrow the views of the captures that overlap it, so that rustc checks their uses as
/// it would have the one variable's.
pub trait Beside<'a>: Sized {
    /// The same reference.
    #[inline(always)]
    fn gpu_for_beside<G: ?Sized>(self, _view: &'a G) -> Self {
        self
    }
}

impl<'a, T: ?Sized> Beside<'a> for &'a T {}
impl<'a, T: ?Sized> Beside<'a> for &'a mut T {}
