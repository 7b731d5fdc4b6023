//! Which iterators the device has, and the C++ names of those that hold no closure.

use std::{array, iter, ops, option, slice};

use crate::link::types::{DeviceType, prelude_types};
use crate::model::Ty;

/// An iterator that the prelude has.
#[diagnostic::on_unimplemented(
    message = "a loop on the GPU cannot iterate with `{Self}`",
    note = "ranges, slices, arrays, `Option` and most of std's adaptors work"
)]
pub trait DeviceIterator: Iterator + Sized {}

/// What a `for` in a loop can run over.
#[diagnostic::on_unimplemented(
    message = "a loop on the GPU cannot iterate over `{Self}`",
    note = "ranges, slices, arrays, `Option` and most of std's adaptors work"
)]
pub trait Iterable: IntoIterator {}

#[diagnostic::do_not_recommend]
impl<I: DeviceIterator> Iterable for I {}
impl<T: DeviceType> Iterable for &[T] {}
impl<T: DeviceType> Iterable for &mut [T] {}

macro_rules! owners {
    ($($owner:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: DeviceType> Iterable for &$owner {}
        #[diagnostic::do_not_recommend]
        impl<T: DeviceType> Iterable for &mut $owner {}
    )*};
}

owners!(Vec<T>, Box<[T]>, crate::gpu_vec::GpuVec<T>);

#[diagnostic::do_not_recommend]
impl<T: DeviceType, const N: usize> Iterable for [T; N] {}
impl<T: DeviceType, const N: usize> Iterable for &[T; N] {}
impl<T: DeviceType, const N: usize> Iterable for &mut [T; N] {}
#[diagnostic::do_not_recommend]
impl<T: DeviceType> Iterable for Option<T> {}
impl<T: DeviceType> Iterable for &Option<T> {}
impl<T: DeviceType> Iterable for &mut Option<T> {}

/// A row with `where` also has a name on the device, as in [`prelude_types`]. Only a twin can make an adaptor in
/// a loop, and it has checked the parts.
macro_rules! iterators {
    ($([$($generics:tt)*] $iterator:ty $(where $($part:ident),+ => $name:ident $arguments:tt)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> DeviceIterator for $iterator where Self: Iterator {}
        iterators!(@name [$($generics)*] $iterator $(where $($part),+ => $name $arguments)?);
    )*};
    (@name $generics:tt $iterator:ty) => {};
    (@name $generics:tt $iterator:ty where $($part:ident),+ => $name:ident($($argument:expr),+)) => {
        prelude_types! {
            $generics $iterator where $($part),+ => Ty::Prelude(stringify!($name), vec![$($argument.into()),+]);
        }
    };
}

iterators! {
    [T] ops::Range<T>;
    [T] ops::RangeInclusive<T>;
    [T] ops::RangeFrom<T>;
    [I: DeviceIterator] &mut I;
    [T] slice::Iter<'_, T> where T => SliceIter(T);
    [T] slice::IterMut<'_, T> where T => SliceIter(T);
    [T] slice::Chunks<'_, T> where T => Pieces(T, false);
    [T] slice::ChunksMut<'_, T> where T => Pieces(T, false);
    [T] slice::ChunksExact<'_, T> where T => Pieces(T, true);
    [T] slice::ChunksExactMut<'_, T> where T => Pieces(T, true);
    [T] slice::Windows<'_, T> where T => Pieces(T, true);
    [T, const N: usize] array::IntoIter<T, N> where T => ArrayIter(T, N);
    [T] option::IntoIter<T> where T => OptionIter(T);
    [T] option::Iter<'_, T> where T => OptionIter(Ty::Ref(T.into()));
    [T] option::IterMut<'_, T> where T => OptionIter(Ty::Ref(T.into()));
    [T] iter::Once<T> where T => OptionIter(T);
    [T] iter::Repeat<T> where T => Repeat(T);
    [T] iter::RepeatN<T> where T => RepeatN(T);
    [I] iter::Copied<I> where I => Copied(I);
    [I] iter::Cloned<I> where I => Copied(I);
    [I] iter::Enumerate<I> where I => Enumerate(I);
    [I] iter::Rev<I> where I => Rev(I);
    [I] iter::Take<I> where I => Take(I);
    [I] iter::Skip<I> where I => Skip(I);
    [I] iter::StepBy<I> where I => StepBy(I);
    [I] iter::Cycle<I> where I => Cycle(I);
    [A, B] iter::Zip<A, B> where A, B => Zip(A, B);
    [A, B] iter::Chain<A, B> where A, B => Chain(A, B);
    [I, F] iter::Map<I, F>;
    [I, F] iter::Filter<I, F>;
    [I, F] iter::FilterMap<I, F>;
    [I, F] iter::Inspect<I, F>;
    [I, F] iter::MapWhile<I, F>;
    [I, F] iter::SkipWhile<I, F>;
    [I, F] iter::TakeWhile<I, F>;
    [I, S, F] iter::Scan<I, S, F>;
    [I, U: IntoIterator, F] iter::FlatMap<I, U, F>;
    [I: Iterator<Item: IntoIterator>] iter::Flatten<I>;
    [T, F] iter::Successors<T, F>;
}
