//! Which iterators the device has, and the C++ names of those that hold no closure.

use std::{array, iter, ops, option, slice};

use crate::link::Linker;
use crate::link::types::DeviceType;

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
#[diagnostic::do_not_recommend]
impl<T: DeviceType, const N: usize> Iterable for [T; N] {}
impl<T: DeviceType, const N: usize> Iterable for &[T; N] {}
impl<T: DeviceType, const N: usize> Iterable for &mut [T; N] {}
#[diagnostic::do_not_recommend]
impl<T: DeviceType> Iterable for Option<T> {}
impl<T: DeviceType> Iterable for &Option<T> {}
impl<T: DeviceType> Iterable for &mut Option<T> {}

// Only a twin can make an adaptor in a loop, and it has checked the parts.
macro_rules! iterators {
    ($([$($generics:tt)*] $iterator:ty $(=> $cuda:literal, $($part:ident),*)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> DeviceIterator for $iterator where Self: Iterator {}
        iterators!(@name [$($generics)*] $iterator $(=> $cuda, $($part),*)?);
    )*};
    (@name $generics:tt $iterator:ty) => {};
    (@name [$($generics:tt)*] $iterator:ty => $cuda:literal, $($part:ident),*) => {
        #[diagnostic::do_not_recommend]
        // SAFETY: the prelude defines this C++ type to match.
        unsafe impl<$($generics)*> DeviceType for $iterator where $($part: DeviceType),* {
            fn cuda_type(linker: &mut Linker) -> String {
                format!($cuda, $($part::cuda_type(linker)),*)
            }
        }
    };
}

iterators! {
    [T] ops::Range<T>;
    [T] ops::RangeInclusive<T>;
    [T] ops::RangeFrom<T>;
    [I: DeviceIterator] &mut I;
    [T] slice::Iter<'_, T> => "SliceIter<{}>", T;
    [T] slice::IterMut<'_, T> => "SliceIter<{}>", T;
    [T] slice::Chunks<'_, T> => "Pieces<{}, false>", T;
    [T] slice::ChunksMut<'_, T> => "Pieces<{}, false>", T;
    [T] slice::ChunksExact<'_, T> => "Pieces<{}, true>", T;
    [T] slice::ChunksExactMut<'_, T> => "Pieces<{}, true>", T;
    [T] slice::Windows<'_, T> => "Pieces<{}, true>", T;
    [T, const N: usize] array::IntoIter<T, N> => "ArrayIter<{}, {N}>", T;
    [T] option::IntoIter<T> => "OptionIter<{}>", T;
    [T] option::Iter<'_, T> => "OptionIter<Ref<{}>>", T;
    [T] option::IterMut<'_, T> => "OptionIter<Ref<{}>>", T;
    [T] iter::Once<T> => "OptionIter<{}>", T;
    [T] iter::Repeat<T> => "Repeat<{}>", T;
    [T] iter::RepeatN<T> => "RepeatN<{}>", T;
    [I] iter::Copied<I> => "Copied<{}>", I;
    [I] iter::Cloned<I> => "Copied<{}>", I;
    [I] iter::Enumerate<I> => "Enumerate<{}>", I;
    [I] iter::Rev<I> => "Rev<{}>", I;
    [I] iter::Take<I> => "Take<{}>", I;
    [I] iter::Skip<I> => "Skip<{}>", I;
    [I] iter::StepBy<I> => "StepBy<{}>", I;
    [I] iter::Cycle<I> => "Cycle<{}>", I;
    [A, B] iter::Zip<A, B> => "Zip<{}, {}>", A, B;
    [A, B] iter::Chain<A, B> => "Chain<{}, {}>", A, B;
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
