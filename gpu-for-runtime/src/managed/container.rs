//! Tells the plain arrays, which a lease can hold, from everything else that a loop captures.

use std::borrow::Cow;
use std::cell::{LazyCell, Ref, RefMut};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

use super::lookup::{Foreign, Lookup, Start, Unleased};
use super::{Detached, Lease, Length, Reader};
use crate::capture::large_array;
use crate::cpu::Pointer;
use crate::link::never;
use crate::link::types::GpuType;

/// A captured place, or only its type while an exclusive lease has the borrow.
///
/// Method lookup picks the behaviour: the methods here for a [`Container`], and through `Deref`
/// those of [`WithAxes`], or of `Other` for the rest.
pub struct Borrowed<'a, C: ?Sized>(WithAxes<'a, C>);

/// The same place, with the methods for an array with axes.
pub struct WithAxes<'a, C: ?Sized>(Other<'a, C>);

/// A capture that is never held, such as a number, a function value or a `GpuVec`.
pub struct Other<'a, C: ?Sized>(Option<&'a C>);

/// The place of an array that a lease can hold.
#[derive(Clone, Copy, Debug)]
pub struct Ownership {
    /// Whether nobody can see the array once its variable has gone, so that it need not come home.
    pub(super) is_local: bool,
    /// Its address if it has axes, with exposed provenance.
    pub(super) place: usize,
}

#[cfg(feature = "ndarray")]
impl Ownership {
    #[inline(always)]
    pub(crate) fn new<C: ?Sized>(place: &C, is_local: bool) -> Self {
        Self { is_local, place: std::ptr::from_ref(place).cast::<()>().expose_provenance() }
    }
}

impl<'a, C: ?Sized> Borrowed<'a, C> {
    /// The place.
    #[inline(always)]
    pub fn new(place: &'a C) -> Self {
        Self(WithAxes(Other(Some(place))))
    }

    /// Only the place's type, while a lease has the borrow.
    #[inline(always)]
    pub fn by_lease() -> Self {
        Self(WithAxes(Other(None)))
    }
}

impl<'a, C: Container + ?Sized> Borrowed<'a, C> {
    /// Holds the array for a loop that reads it.
    #[inline(always)]
    #[track_caller]
    pub fn hold(&self, copy: Detached) -> Lease<'a> {
        copy.hold(self.0.place().array().as_ref(), true)
    }

    /// Keeps the device's copy, if there is one, while the host reads the array.
    #[inline(always)]
    pub fn share(&self, copy: Detached) -> Lease<'a> {
        copy.hold(self.0.place().array().as_ref(), false)
    }

    /// `is_local` says that the place is a whole variable, which ends with the lease.
    #[inline(always)]
    pub fn ownership(&self, is_local: bool) -> Option<Ownership> {
        Some(Ownership { is_local: is_local && C::OWNS, place: 0 })
    }

    /// The number of elements.
    #[inline(always)]
    pub fn length(&self) -> Length {
        Length(self.0.place().array().as_ref().len())
    }

    /// A receiver for dead code that repeats the user's call, to learn which method rustc picks.
    pub fn start_lookup(&self) -> Start<C> {
        never()
    }

    /// What a loop captures in place of the array.
    #[inline(always)]
    pub fn read(&self, lease: &'a Lease<'_>) -> Reader<'a, C> {
        match lease.held.as_ref() {
            Some(held) => Reader::held(held),
            None => Reader::on_host(self.0.place().array()),
        }
    }
}

impl<'a, C: ?Sized> Deref for Borrowed<'a, C> {
    type Target = WithAxes<'a, C>;
    #[inline(always)]
    fn deref(&self) -> &WithAxes<'a, C> {
        &self.0
    }
}

impl<'a, C: ?Sized> Deref for WithAxes<'a, C> {
    type Target = Other<'a, C>;
    #[inline(always)]
    fn deref(&self) -> &Other<'a, C> {
        &self.0
    }
}

#[allow(missing_docs, reason = "each method stands in for the one of `Borrowed` or `Reader`")]
impl<'a, C: ?Sized> Other<'a, C> {
    #[inline(always)]
    pub fn hold(&self, _copy: Detached) -> Lease<'a> {
        Lease::holding(None)
    }

    #[inline(always)]
    pub fn share(&self, _copy: Detached) -> Lease<'a> {
        Lease::holding(None)
    }

    #[inline(always)]
    pub fn ownership(&self, _is_local: bool) -> Option<Ownership> {
        None
    }

    pub fn length(&self) -> Length {
        unreachable!("only an array has its own `len`")
    }

    pub fn start_lookup(&self) -> Foreign<Unleased> {
        never()
    }

    #[inline(always)]
    pub fn read(&self, _lease: &Lease<'_>) -> Self {
        Self(self.0)
    }

    #[cfg(feature = "ndarray")]
    pub(crate) fn borrowed(&self) -> Option<&'a C> {
        self.0
    }

    #[inline(always)]
    pub fn place(&self) -> &'a C {
        self.0.expect("only a container is held exclusively")
    }
}

/// One of std's types that is, owns or points to a run of elements. Its indexing is known.
pub trait Container: Lookup {
    /// What lies behind all of its pointers.
    type Array: FlatArray + ?Sized;

    /// Whether the elements end with the container.
    const OWNS: bool;

    /// Derefs to an `R` or to an `&R`, as the body of a loop sees the array or a reference to it.
    type Seen<'r, R: 'r>;

    /// The elements.
    fn array(&self) -> &Self::Array;

    /// Points at what stands in for the array.
    fn seen<R>(stand_in: &R) -> Self::Seen<'_, R>;
}

/// A slice or a fixed-size array.
pub trait FlatArray: AsRef<[Self::Item]> + Sync + 'static {
    /// The type of the elements.
    type Item: GpuType;

    /// Whether a loop that reads it takes it as a kernel parameter, from the host.
    const IS_PARAMETER: bool;

    /// The same elements, which must be the right number.
    fn from_slice(elements: *const [Self::Item]) -> *const Self;
}

impl<T: GpuType> FlatArray for [T] {
    type Item = T;
    const IS_PARAMETER: bool = false;

    #[inline(always)]
    fn from_slice(elements: *const [T]) -> *const [T] {
        elements
    }
}

impl<T: GpuType, const N: usize> FlatArray for [T; N] {
    type Item = T;
    const IS_PARAMETER: bool = large_array::<Self>().is_none();

    #[inline(always)]
    fn from_slice(elements: *const [T]) -> *const Self {
        assert_eq!(elements.len(), N);
        elements.cast()
    }
}

macro_rules! arrays {
    ($([$($generics:tt)*] $container:ty => $array:ty, $last:ty;)*) => {$(
        impl<T: GpuType, $($generics)*> Lookup for $container {
            type Last<Before: ?Sized> = $last;
            type Filled = [T];
        }

        impl<T: GpuType, $($generics)*> Container for $container {
            type Array = $array;
            const OWNS: bool = true;
            type Seen<'r, R: 'r> = &'r R;

            #[inline(always)]
            fn array(&self) -> &$array {
                self
            }

            #[inline(always)]
            fn seen<R>(stand_in: &R) -> &R {
                stand_in
            }
        }
    )*};
}
arrays! {
    [] [T] => [T], Before;
    [] Vec<T> => [T], Before;
    [] Cow<'_, [T]> => [T], Self;
    [const N: usize] [T; N] => [T; N], Self;
}

macro_rules! pointers {
    ($($pointer:ty $(where $make:ident)?),* => $owns:expr, $seen:ty, $see:expr) => {$(
        impl<C: Lookup + ?Sized, $($make)?> Lookup for $pointer where $(C: Sized, $make: FnOnce() -> C)? {
            type Last<Before: ?Sized> = C::Last<Self>;
            type Filled = C::Filled;
        }

        impl<C: Container + ?Sized, $($make)?> Container for $pointer where $(C: Sized, $make: FnOnce() -> C)? {
            type Array = C::Array;
            const OWNS: bool = $owns;
            type Seen<'r, R: 'r> = $seen;

            #[inline(always)]
            fn array(&self) -> &C::Array {
                C::array(self)
            }

            #[inline(always)]
            fn seen<R>(stand_in: &R) -> Self::Seen<'_, R> {
                $see(stand_in)
            }
        }
    )*};
}
pointers!(&C, &mut C => false, Pointer<'r, R>, Pointer);
pointers!(Box<C> => C::OWNS, C::Seen<'r, R>, C::seen);
pointers!(Rc<C>, Arc<C>, Ref<'_, C>, RefMut<'_, C> => false, C::Seen<'r, R>, C::seen);
pointers!(MutexGuard<'_, C>, RwLockReadGuard<'_, C>, RwLockWriteGuard<'_, C> => false, C::Seen<'r, R>, C::seen);
pointers!(LazyLock<C, F> where F, LazyCell<C, F> where F => false, C::Seen<'r, R>, C::seen);
