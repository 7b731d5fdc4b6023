//! Structs with `#[derive(GpuView)]` as captures.

use std::cell::Cell;
use std::cell::RefMut;
use std::marker::PhantomData;
use std::ops::{DerefMut, Index, IndexMut};
use std::ptr;
use std::sync::{MutexGuard, RwLockWriteGuard};

use super::list::{Arguments, Found, Nesting, Read};
use super::{Capture, CaptureMut, Captures, Whole, read};
use crate::args::{Arg, Args, Root};
use crate::cpu::{Generated, Length, OfStruct, StructView};
use crate::link::captures::{Linked, Through};
use crate::link::types::{Anatomy, GpuType, GpuView};
use crate::link::{Linker, ReadsSelf, Receives, WritesSelf};

/// The `How` of a struct with arrays.
#[derive(Debug)]
pub struct ByFields;

#[diagnostic::do_not_recommend]
impl<S: GpuView> Capture<ByFields> for S {
    type View<'a>
        = &'a S
    where
        Self: 'a;
    type Target<'a>
        = S
    where
        Self: 'a;

    const LOCAL_BYTES: usize = if align_of::<S>() <= align_of::<u128>() { size_of::<S>() } else { 0 };

    #[inline(always)]
    fn target(&self) -> &S {
        self
    }

    #[inline(always)]
    fn view(&self) -> &S {
        self
    }

    #[inline]
    fn push<'a>(&'a self, args: &mut Args<'a>) {
        // SAFETY: it is borrowed, and `link` gives its anatomy.
        args.push(Arg::Struct(unsafe { Root::new(self) }));
    }

    fn link(&self, linker: &mut Linker) -> Linked {
        Linked::of_struct::<S>(linker, false)
    }

    fn anatomy() -> Option<Anatomy> {
        Some(Anatomy::of_struct::<S>())
    }
}

/// The `How` of such a struct, behind any pointers.
#[diagnostic::on_unimplemented(
    message = "this loop writes a part of something that it also uses as a whole",
    label = "borrowed here as a whole",
    note = "for a struct that owns arrays, add `#[derive(GpuView)]`; otherwise copy it before the loop"
)]
pub trait IsStruct {}

#[diagnostic::do_not_recommend]
impl IsStruct for ByFields {}
#[diagnostic::do_not_recommend]
impl<How: IsStruct> IsStruct for Through<How> {}

/// Ends the borrow of a struct, so that the same loop can write its fields.
///
/// # Safety
/// Only that loop's captures may be borrowed before its launch ends, and its summary must list those that are parts.
#[inline(always)]
pub unsafe fn around<'a, How: IsStruct, C: Capture<How> + ?Sized>(place: &C) -> &'a C {
    // SAFETY: nothing else can move or change it meanwhile.
    unsafe { &*ptr::from_ref(place) }
}

/// The same, for a struct that the loop writes, so that it can capture fields too.
///
/// # Safety
/// As for [`around`].
#[inline(always)]
pub unsafe fn around_mut<'a, S>(place: &mut Written<S>) -> &'a mut Written<S> {
    // SAFETY: as in `around`.
    unsafe { &mut *ptr::from_mut(place) }
}

/// A struct that a loop writes, where it would otherwise write an array.
#[repr(transparent)]
pub struct Written<S>(S);

impl<S: GpuView> Written<S> {
    #[inline(always)]
    fn of(place: &mut S) -> &mut Self {
        // SAFETY: the type is transparent.
        unsafe { &mut *ptr::from_mut(place).cast() }
    }
}

impl<S> Index<Whole> for Written<S> {
    type Output = Self;
    #[inline(always)]
    fn index(&self, _: Whole) -> &Self {
        self
    }
}

impl<S> IndexMut<Whole> for Written<S> {
    #[inline(always)]
    fn index_mut(&mut self, _: Whole) -> &mut Self {
        self
    }
}

impl<S: GpuView> CaptureMut for Written<S> {
    type Item = ();
    type Indexing = OfStruct<S>;

    fn host_mut(&mut self) -> *mut [()] {
        ptr::slice_from_raw_parts_mut(ptr::dangling_mut(), 0)
    }

    #[inline(always)]
    fn view_mut<L: Length>(&mut self, body: Generated) -> StructView<S> {
        // SAFETY: the struct is borrowed exclusively, and the linker is told so.
        unsafe { StructView::new(&raw mut self.0, body) }
    }

    #[inline]
    fn push_written<'a>(&'a mut self, args: &mut Args<'a>) {
        // SAFETY: as in `view_mut`.
        args.push(Arg::Struct(unsafe { Root::new(&raw mut self.0) }));
    }
}

/// A struct with arrays, behind any pointers that let it be written.
pub trait HoldsStruct<How> {
    /// The struct.
    type Struct: GpuView;
    /// Borrows it.
    fn inner(&mut self) -> &mut Self::Struct;
}

impl<S: GpuView> HoldsStruct<ByFields> for S {
    type Struct = S;

    #[inline(always)]
    fn inner(&mut self) -> &mut S {
        self
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<How, C: HoldsStruct<How>> HoldsStruct<Through<How>> for $pointer {
            type Struct = C::Struct;

            #[inline(always)]
            fn inner(&mut self) -> &mut C::Struct {
                C::inner(self)
            }
        }
    )*};
}

pointers!(&mut C, Box<C>, RefMut<'_, C>, MutexGuard<'_, C>, RwLockWriteGuard<'_, C>);

/// A borrow of a place that a loop writes. Method lookup tells a struct from an array.
pub struct Destination<R>(Cell<Option<R>>);

impl<R> Destination<R> {
    #[inline(always)]
    fn take(&self) -> R {
        self.0.take().expect("a place is borrowed once")
    }
}

/// Autoref specialisation: rustc takes the first of these whose bounds it can prove. The place to index by [`Whole`] is
/// `*(&&&place.gpu_for_destination()).whole()`, or `indexed()` if the loop only indexes it as it would a slice.
#[allow(missing_docs)]
mod destination_levels {
    use super::*;

    /// Borrows a place as indexing would: a `&mut` needs no `mut` on its variable.
    pub trait Reborrow {
        #[inline(always)]
        fn gpu_for_destination(&mut self) -> Destination<&mut Self> {
            Destination(Cell::new(Some(self)))
        }
    }

    impl<T: ?Sized> Reborrow for T {}

    /// Leaves the error to the indexing, where rustc says that the reference is a shared one.
    pub trait Share: Copy {
        #[inline(always)]
        fn gpu_for_destination(&self) -> Destination<Self> {
            Destination(Cell::new(Some(*self)))
        }
    }

    impl<T: ?Sized> Share for &T {}

    pub trait WrapsArray<'a, C, How> {
        fn indexed(&self) -> &'a mut C;
    }

    impl<'a, How, C: HoldsStruct<How, Struct: DerefMut>> WrapsArray<'a, C, How> for &&Destination<&'a mut C> {
        #[inline(always)]
        fn indexed(&self) -> &'a mut C {
            self.take()
        }
    }

    pub trait IsView<'a, C: HoldsStruct<How> + 'a, How> {
        fn whole(&self) -> &'a mut Written<C::Struct>;

        #[inline(always)]
        fn indexed(&self) -> &'a mut Written<C::Struct> {
            self.whole()
        }
    }

    impl<'a, How, C: HoldsStruct<How>> IsView<'a, C, How> for &Destination<&'a mut C> {
        #[inline(always)]
        fn whole(&self) -> &'a mut Written<C::Struct> {
            Written::of(self.take().inner())
        }
    }

    pub trait IsArray<R> {
        fn whole(&self) -> R;

        #[inline(always)]
        fn indexed(&self) -> R {
            self.whole()
        }
    }

    impl<R> IsArray<R> for Destination<R> {
        #[inline(always)]
        fn whole(&self) -> R {
            self.take()
        }
    }
}

/// Those traits, with no names.
pub mod destination_methods {
    pub use super::destination_levels::{
        IsArray as _, IsView as _, Reborrow as _, Share as _, WrapsArray as _,
    };
}

/// The receiver of the methods that a loop calls on a capture. It has an address only if one takes `&mut self`.
#[derive(Debug)]
pub struct Receiving<R>(*mut (), PhantomData<R>);

impl Receiving<ReadsSelf> {
    /// For any other method.
    pub const SHARED: Self = Self(ptr::null_mut(), PhantomData);

    /// That of two methods.
    #[inline(always)]
    pub fn and<R>(self, other: R) -> R {
        other
    }
}

impl Receiving<WritesSelf> {
    /// For a method with `&mut self`.
    ///
    /// # Safety
    /// Only a loop that calls the method may get the result, with the place that was the receiver.
    #[inline(always)]
    pub unsafe fn exclusive<T: ?Sized>(receiver: &mut T) -> Self {
        Self(ptr::from_mut(receiver).cast(), PhantomData)
    }

    /// That of two methods.
    #[inline(always)]
    pub fn and<R>(self, _other: R) -> Self {
        self
    }
}

/// A [`Receiving`]. As a type of its own, one that is missing raises no further error.
pub trait MayReceive: Sized {
    /// The value if nothing needs to be borrowed.
    const UNBORROWED: Option<Self>;
}

impl<R: Receives> MayReceive for Receiving<R> {
    const UNBORROWED: Option<Self> = if R::WRITES { None } else { Some(Self(ptr::null_mut(), PhantomData)) };
}

/// Borrows a capture as a method would. Only a mutable borrow needs to happen, so no other runs a `Deref`.
#[inline(always)]
pub fn receiving<R: MayReceive>(borrow: impl FnOnce() -> R) -> R {
    R::UNBORROWED.unwrap_or_else(borrow)
}

impl<R> Receiving<R> {
    /// Adds the place that it was made from.
    #[inline(always)]
    pub fn of<How: Found, C: Capture<How> + ?Sized>(self, place: &C) -> How::Then<Receiver<'_, R, How, C>> {
        How::then(Receiver(self, place, PhantomData))
    }
}

/// See [`Receiving::of`].
pub struct Receiver<'a, R, How, C: ?Sized>(Receiving<R>, &'a C, PhantomData<How>);

impl<'a, R, How, C: ?Sized> Receiver<'a, R, How, C> {
    /// Captures the place as its methods need it.
    ///
    /// # Safety
    /// It is the one that was the receiver, and nothing else may use it before the launch ends.
    #[inline(always)]
    pub unsafe fn capture(self) -> R::Capture
    where
        R: Borrows<'a, How, C>,
    {
        R::capture(self.0, self.1)
    }
}

/// The type of a receiver that has no marked method of some name. Only a value can do without.
#[derive(Debug)]
pub struct WithoutGpuFn<T>(PhantomData<T>);

/// See [`WithoutGpuFn`].
pub trait IsValue {}

#[diagnostic::do_not_recommend]
impl<T: GpuType> IsValue for WithoutGpuFn<T> {}

/// [`ReadsSelf`], or [`WritesSelf`] if a `C` can be lent so.
pub trait Borrows<'a, How, C: ?Sized>: Sized {
    /// The borrow.
    type Capture: Captures;
    /// Makes it.
    fn capture(receiver: Receiving<Self>, place: &'a C) -> Self::Capture;
}

impl<'a, How, C: Capture<How> + ?Sized + 'a> Borrows<'a, How, C> for ReadsSelf {
    type Capture = Read<'a, How, C>;

    #[inline(always)]
    fn capture(_: Receiving<Self>, place: &'a C) -> Self::Capture {
        read(place)
    }
}

impl<'a, How: IsStruct, C: Capture<How, Target<'a>: GpuView> + ?Sized + 'a> Borrows<'a, How, C>
    for WritesSelf
{
    type Capture = Received<'a, C::Target<'a>>;

    #[inline(always)]
    fn capture(receiver: Receiving<Self>, place: &'a C) -> Self::Capture {
        // Behind the struct's own `Deref` the receiver is another place, and to reach that took `&mut` of the struct.
        let target = ptr::from_ref(place.target()).cast_mut();
        Received(if receiver.0 == target.cast() { receiver.0.cast() } else { target }, PhantomData)
    }
}

/// A struct that one of the loop's calls takes as `&mut self`.
pub struct Received<'a, S>(*mut S, PhantomData<&'a mut S>);

impl<S: GpuView> Captures for Received<'_, S> {
    type Views = StructView<S>;

    #[inline]
    fn into_views(self, body: Generated) -> StructView<S> {
        // SAFETY: the promise of `Receiver::capture`, and the linker is told so.
        unsafe { StructView::new(self.0, body) }
    }

    fn link(&self, linker: &mut Linker) {
        let linked = Linked::of_struct::<S>(linker, true);
        linker.capture(linked);
    }
}

impl<S> Arguments for Received<'_, S> {
    #[inline]
    fn push<'s>(&'s mut self, args: &mut Args<'s>, _: &mut Nesting<'s>) {
        // SAFETY: as in `into_views`.
        args.push(Arg::Struct(unsafe { Root::new(self.0) }));
    }
}
