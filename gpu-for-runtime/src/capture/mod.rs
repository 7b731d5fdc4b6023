//! What a loop can capture. The type decides between a parameter and a buffer.

#![deny(unsafe_code)]

pub mod atomics;
#[expect(unsafe_code)]
pub mod function;
#[expect(unsafe_code)]
pub mod items;
pub(crate) mod list;
mod named;
#[expect(unsafe_code)]
pub mod pointer;
mod ranges;
pub mod source;
#[expect(unsafe_code)]
pub mod structs;
mod text;

use std::ops::{Deref, Index, IndexMut};
use std::rc::Rc;
use std::sync::{Arc, LazyLock, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

pub(crate) use list::push_all;
pub use list::{Arguments, Captures, Nesting, accumulator, read, write};
pub use named::called;

use crate::args::{Arg, Args, Specialisation};
use crate::cpu::{ArrayView, Extent, Flat, Generated, Indexing, Length, Pointer};
use crate::link::captures::{Binding, ByBuffer, ByValue, Linked, Through};
use crate::link::types::{Anatomy, GpuType, Member};
use crate::link::{Linker, Slot};
use crate::memory::HostSpan;
use crate::model::leaves::SMALL_ARRAY_BYTES;
use crate::model::{Element, StrideShape, Ty};

/// A place that a loop reads. `How` only keeps the impls apart, and rustc infers it.
#[diagnostic::on_unimplemented(
    message = "a loop cannot capture `{Self}`",
    label = "neither a `GpuType`, a `GpuView` nor an array of one",
    note = "for a struct or enum of plain values, add `#[derive(Clone, Copy, GpuType)]`",
    note = "a type of glam, half, nalgebra, num-complex or rand needs gpu-for's cargo feature of that name",
    note = "for a type parameter, add the bound `T: GpuType`",
    note = "for a struct that owns or borrows arrays, add `#[derive(GpuView)]`",
    note = "for a closure, make it with `gpu_closure!` and call it as `f.call(x)`"
)]
pub trait Capture<How> {
    /// What the body sees on the CPU. It derefs to the place, in which every array is a slice.
    type View<'a>: Deref + Copy
    where
        Self: 'a;

    /// What lies behind all of its references: a value or a slice.
    type Target<'a>: ?Sized + 'a
    where
        Self: 'a;

    /// As [`Copied::BYTES`](crate::cpu::Copied::BYTES), for its view.
    const LOCAL_BYTES: usize = 0;

    /// The target. This brings the host's copy up to date.
    fn target(&self) -> &Self::Target<'_>;

    /// The view. This brings the host's copy up to date.
    fn view(&self) -> Self::View<'_>;

    /// Adds exactly one argument.
    fn push<'a>(&'a self, args: &mut Args<'a>);

    /// Adds the arguments of a function value's own captures.
    fn push_nested<'a>(&'a self, _args: &mut Args<'a>) {}

    /// Adds the number of each `GpuFnPtr` that the program is specialised on.
    #[inline(always)]
    fn specialise(&self, _functions: &mut Specialisation) {}

    /// Describes the argument that `push` adds.
    fn link(&self, linker: &mut Linker) -> Linked;

    /// That of a struct or an array whose elements stay where they are when it is moved.
    fn anatomy() -> Option<Anatomy> {
        None
    }
}

/// A capture that is no array of its own: a [`GpuType`], or a function value.
pub trait Value: Sync {
    /// How a CPU loop keeps it.
    type Kept<'a>: Copy + Send + Sync
    where
        Self: 'a;

    /// Keeps it.
    fn keep(&self) -> Self::Kept<'_>;
    /// What was kept.
    fn kept<'a>(kept: &'a Self::Kept<'_>) -> &'a Self;
    /// As [`Capture::push`].
    fn push<'a>(&'a self, args: &mut Args<'a>);
    /// As [`Capture::push_nested`].
    fn push_nested<'a>(&'a self, _args: &mut Args<'a>) {}
    /// As [`Capture::specialise`].
    fn specialise(&self, functions: &mut Specialisation);
    /// As [`Capture::link`].
    fn link(&self, linker: &mut Linker) -> Linked;
}

/// The view of a value. It names `V` itself, so that rustc can go on inferring a `{float}`.
pub struct ValueView<'a, V: Value + 'a>(V::Kept<'a>);

impl<V: Value> Clone for ValueView<'_, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V: Value> Copy for ValueView<'_, V> {}

impl<V: Value> Deref for ValueView<'_, V> {
    type Target = V;
    #[inline(always)]
    fn deref(&self) -> &V {
        V::kept(&self.0)
    }
}

impl<T: GpuType> Extent for ValueView<'_, T> {
    #[inline(always)]
    fn checked_length(&self) -> usize {
        T::checked_length(self)
    }
}

#[diagnostic::do_not_recommend]
impl<V: Value> Capture<ByValue> for V {
    type View<'a>
        = ValueView<'a, V>
    where
        Self: 'a;
    type Target<'a>
        = V
    where
        Self: 'a;

    #[inline(always)]
    fn target(&self) -> &V {
        self
    }

    #[inline(always)]
    fn view(&self) -> ValueView<'_, V> {
        ValueView(self.keep())
    }

    #[inline]
    fn push<'a>(&'a self, args: &mut Args<'a>) {
        Value::push(self, args);
    }

    #[inline]
    fn push_nested<'a>(&'a self, args: &mut Args<'a>) {
        Value::push_nested(self, args);
    }

    #[inline(always)]
    fn specialise(&self, functions: &mut Specialisation) {
        Value::specialise(self, functions);
    }

    fn link(&self, linker: &mut Linker) -> Linked {
        Value::link(self, linker)
    }
}

#[diagnostic::do_not_recommend]
impl<T: GpuType> Value for T {
    type Kept<'a> = T::Held<'a>;

    #[inline(always)]
    fn keep(&self) -> T::Held<'_> {
        self.hold()
    }

    #[inline(always)]
    fn kept<'a>(kept: &'a Self::Kept<'_>) -> &'a T {
        T::held(kept)
    }

    #[inline]
    fn push<'a>(&'a self, args: &mut Args<'a>) {
        match large_array::<T>().and_then(|_| HostSpan::of_elements(self)) {
            Some(elements) => args.push(Arg::on_host(elements)),
            None => args.push_value(self),
        }
    }

    #[inline(always)]
    fn specialise(&self, functions: &mut Specialisation) {
        if let Some(number) = self.function_number() {
            functions.push(number);
        }
    }

    fn link(&self, linker: &mut Linker) -> Linked {
        match (self.link_capture(linker), large_array::<T>()) {
            (Linked { cuda_type: Ty::Array(element, len), .. }, Some(_)) => {
                Linked::new(*element, Binding::Array(len))
            }
            (linked, _) => linked,
        }
    }
}

pub(crate) const fn large_array<T: GpuType>() -> Option<(&'static Element, usize)> {
    if T::LAYOUT.size > SMALL_ARRAY_BYTES { T::ELEMENTS } else { None }
}

macro_rules! buffers {
    ($([$($generics:tt)*] $buffer:ty => $item:ty, $anatomy:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Capture<ByBuffer> for $buffer {
            type View<'a> = &'a [$item] where Self: 'a;
            type Target<'a> = [$item] where Self: 'a;

            #[inline(always)]
            fn target(&self) -> &[$item] {
                self
            }

            #[inline(always)]
            fn view(&self) -> &[$item] {
                self
            }

            #[inline]
            fn push<'a>(&'a self, args: &mut Args<'a>) {
                args.push(Arg::on_host(HostSpan::of(self)));
            }

            fn link(&self, linker: &mut Linker) -> Linked {
                Linked::of_items(linker, <$item as Member>::anatomy(), Binding::Argument)
            }

            fn anatomy() -> Option<Anatomy> {
                $anatomy
            }
        }
    )*};
}
buffers! {
    [T: Member] [T] => T, Some(<Vec<T> as Member>::anatomy());
    [T: Member] Vec<T> => T, Some(<Self as Member>::anatomy());
    [T: Member + Clone] std::borrow::Cow<'_, [T]> => T, Some(<Self as Member>::anatomy());
    [T: Member, const N: usize] [Vec<T>; N] => Vec<T>, None;
}

/// The items of [`Capture`] that a pointer leaves to what it points to.
macro_rules! forward {
    () => {
        type Target<'a>
            = C::Target<'a>
        where
            Self: 'a;

        const LOCAL_BYTES: usize = C::LOCAL_BYTES;

        fn anatomy() -> Option<Anatomy> {
            C::anatomy()
        }

        #[inline(always)]
        fn target(&self) -> &C::Target<'_> {
            C::target(self)
        }

        #[inline]
        fn push<'a>(&'a self, args: &mut Args<'a>) {
            C::push(self, args);
        }

        #[inline]
        fn push_nested<'a>(&'a self, args: &mut Args<'a>) {
            C::push_nested(self, args);
        }

        #[inline(always)]
        fn specialise(&self, functions: &mut Specialisation) {
            C::specialise(self, functions);
        }
    };
}

macro_rules! references {
    ($($reference:ty: $mutable:literal),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<How, C: Capture<How> + ?Sized> Capture<Through<How>> for $reference {
            type View<'a> = Pointer<'a, C::Target<'a>, $mutable> where Self: 'a;
            forward!();

            #[inline(always)]
            fn view(&self) -> Self::View<'_> {
                Pointer(C::target(self))
            }

            fn link(&self, linker: &mut Linker) -> Linked {
                let inner = C::link(self, linker);
                Linked { binding: Binding::Reference(inner.binding.into()), ..inner }
            }
        }
    )*};
}
references!(&C: false, &mut C: true);

macro_rules! smart_pointers {
    ($($pointer:ty $(where $make:ident)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<How, C: Capture<How> + ?Sized, $($make)?> Capture<Through<How>> for $pointer
        where
            $(C: Sized, $make: FnOnce() -> C)?
        {
            type View<'a> = C::View<'a> where Self: 'a;
            forward!();

            #[inline(always)]
            fn view(&self) -> Self::View<'_> {
                C::view(self)
            }

            fn link(&self, linker: &mut Linker) -> Linked {
                C::link(self, linker)
            }
        }
    )*};
}
smart_pointers!(Box<C>, Rc<C>, Arc<C>, std::cell::Ref<'_, C>, std::cell::RefMut<'_, C>);
smart_pointers!(MutexGuard<'_, C>, RwLockReadGuard<'_, C>, RwLockWriteGuard<'_, C>);
smart_pointers!(LazyLock<C, F> where F, std::cell::LazyCell<C, F> where F);

/// The index that borrows a whole array for writing. Indexing follows references exactly as the
/// body's own `a[i]` does, needs no `mut` on the binding, and does not download a `GpuVec`.
#[derive(Debug)]
pub struct Whole;

/// The slot of an index that is [`Whole`].
#[diagnostic::on_unimplemented(
    message = "a loop cannot write through a type's own `IndexMut`",
    label = "this wraps the array",
    note = "add `#[derive(GpuView)]` to the type and `#[gpu_fn]` to the impl, or index the field that holds the array, as in `grid.cells[i] = ..`"
)]
pub trait TakesWhole {
    /// [`Whole`]
    type Index;
    /// Its value.
    const INDEX: Self::Index;
}

#[diagnostic::do_not_recommend]
impl TakesWhole for Slot<Whole> {
    type Index = Whole;
    const INDEX: Whole = Whole;
}

impl<I> Slot<I> {
    /// [`Whole`], for a place whose index is an `I`. rustc knows `I` only if the place takes no other.
    #[inline(always)]
    pub fn whole(self) -> I
    where
        Self: TakesWhole<Index = I>,
    {
        Self::INDEX
    }
}

macro_rules! whole {
    ($($buffer:ty),*) => {$(
        impl<T> Index<Whole> for $buffer {
            type Output = [T];
            #[inline(always)]
            fn index(&self, _: Whole) -> &[T] {
                self
            }
        }

        impl<T> IndexMut<Whole> for $buffer {
            #[inline(always)]
            fn index_mut(&mut self, _: Whole) -> &mut [T] {
                self
            }
        }
    )*};
}
whole!([T], Vec<T>);

/// An array that a loop writes: the output of indexing by [`Whole`].
pub trait CaptureMut {
    /// The type of the elements.
    type Item: Member;

    /// How the body indexes it.
    type Indexing: Indexing;

    /// The host's copy, brought up to date, after which any device copy is stale. The gaps of an array
    /// with axes are not borrowed.
    fn host_mut(&mut self) -> *mut [Self::Item];

    /// What the body sees on the CPU. As with `host_mut`, any device copy is then stale.
    fn view_mut<L: Length>(
        &mut self,
        body: Generated,
    ) -> <Self::Indexing as Indexing>::View<'_, Self::Item, L>;

    /// Its axes, unless it is [`Flat`].
    #[inline(always)]
    fn shape(&self) -> Option<StrideShape> {
        None
    }

    /// Adds exactly one argument.
    fn push_written<'a>(&'a mut self, args: &mut Args<'a>);
}

impl<T: Member> CaptureMut for [T] {
    type Item = T;
    type Indexing = Flat;

    #[inline(always)]
    fn host_mut(&mut self) -> *mut [T] {
        self
    }

    #[inline(always)]
    fn view_mut<L: Length>(&mut self, body: Generated) -> ArrayView<'_, T, L> {
        ArrayView::new(self, body)
    }

    #[inline]
    fn push_written<'a>(&'a mut self, args: &mut Args<'a>) {
        args.push(Arg::on_host(HostSpan::of_mut(self)));
    }
}
