//! An owned array that stays on the device.

#![deny(unsafe_code)]

#[cfg(feature = "cudarc")]
#[expect(unsafe_code)]
mod interop;
#[expect(unsafe_code)]
mod member;
#[expect(unsafe_code)]
mod output;

use std::borrow::{Borrow, BorrowMut};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut, Index, IndexMut, Range, RangeBounds};
use std::{fmt, slice, vec};

pub use output::{Output, pieces, storage};

use crate::args::{Arg, Args};
use crate::capture::source::{Elements, Source, Values};
use crate::capture::{Capture, CaptureMut, Whole};
use crate::cpu::{ArrayView, Flat, Generated, Length, checked_range};
use crate::link::Linker;
use crate::link::captures::{ByBuffer, Linked};
use crate::link::types::GpuType;
use crate::memory::MirroredVec;

/// An array of fixed length that stays on the GPU between loops, and across functions.
///
/// It has a copy on the host and one on the device, and knows which parts of each are current. A loop
/// uploads only what the device lacks. On the host it derefs to a slice, which first downloads what
/// loops have written; mutable access also makes the device's copy stale. To touch a few elements
/// without that, use [`read`](Self::read) and [`write`](Self::write), or [`read_range`](Self::read_range) and
/// [`write_range`](Self::write_range). Indexing by a range moves only that range too.
///
/// With no GPU it is a plain vector.
///
/// # Panics
/// Reading it panics if the GPU was lost while it held the only current copy.
pub struct GpuVec<T> {
    copies: MirroredVec<T>,
}

impl<T: GpuType> GpuVec<T> {
    /// An empty array.
    pub fn new() -> Self {
        Vec::new().into()
    }

    /// `len` copies of `value`. Nothing crosses the bus for them: each side fills its copy when it
    /// first needs to.
    pub fn filled(len: usize, value: T) -> Self {
        Self { copies: MirroredVec::filled(len, value) }
    }

    /// One element. Only that element is downloaded, if any.
    ///
    /// Each download waits for the GPU, so a long run of reads with no loop among them brings home
    /// the whole array instead.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn read(&self, index: usize) -> T {
        self.copies.read(index)
    }

    /// Sets one element. Only that element is uploaded, by the next loop that needs it.
    ///
    /// A long run of writes with no loop among them moves the whole array instead.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn write(&mut self, index: usize, value: T) {
        self.copies.write(index, value);
    }

    /// The elements in a range. Only those are downloaded, if any, and the GPU keeps its copy.
    ///
    /// # Panics
    /// If the range is out of bounds, as slicing does.
    #[track_caller]
    pub fn read_range(&self, range: impl RangeBounds<usize>) -> &[T] {
        self.copies.read_range(self.checked(range))
    }

    /// Sets the elements in a range. Nothing is downloaded, and only those are uploaded, by the next loop that needs them.
    ///
    /// # Panics
    /// If the range is out of bounds, or `values` has another length.
    #[track_caller]
    pub fn write_range(&mut self, range: impl RangeBounds<usize>, values: &[T]) {
        self.copies.write_range(self.checked(range), values);
    }

    #[track_caller]
    fn checked(&self, range: impl RangeBounds<usize>) -> Range<usize> {
        let (start, len) =
            checked_range(self.len(), (range.start_bound().cloned(), range.end_bound().cloned()));
        start..start + len
    }
}

impl<T> GpuVec<T> {
    /// The number of elements. This moves nothing.
    #[inline]
    pub fn len(&self) -> usize {
        self.copies.len()
    }

    /// Whether there are no elements. This moves nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The host's copy, brought up to date.
    #[inline]
    #[track_caller]
    pub fn as_slice(&self) -> &[T] {
        self.copies.as_slice()
    }

    /// The host's copy, brought up to date. The next loop uploads it again.
    #[inline]
    #[track_caller]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.copies.as_mut_slice()
    }

    /// The host's copy, brought up to date. The device's is given up.
    #[track_caller]
    pub fn into_vec(self) -> Vec<T> {
        self.copies.into_vec()
    }
}

#[diagnostic::do_not_recommend]
impl<T: GpuType> Capture<ByBuffer> for GpuVec<T> {
    type View<'a> = &'a [T];
    type Target<'a> = [T];

    #[inline(always)]
    #[track_caller]
    fn target(&self) -> &[T] {
        self.as_slice()
    }

    #[inline(always)]
    #[track_caller]
    fn view(&self) -> &[T] {
        self.as_slice()
    }

    #[inline]
    fn push<'a>(&'a self, args: &mut Args<'a>) {
        args.push(Arg::mirrored(self.copies.for_reading()));
    }

    fn link(&self, linker: &mut Linker) -> Linked {
        Linked::plain::<T>(linker)
    }
}

impl<T: GpuType> CaptureMut for GpuVec<T> {
    type Item = T;
    type Indexing = Flat;

    #[inline(always)]
    #[track_caller]
    fn host_mut(&mut self) -> *mut [T] {
        self.as_mut_slice()
    }

    #[inline(always)]
    #[track_caller]
    fn view_mut<L: Length>(&mut self, body: Generated) -> ArrayView<'_, T, L> {
        ArrayView::new(self.as_mut_slice(), body)
    }

    #[inline]
    fn push_written<'a>(&'a mut self, args: &mut Args<'a>) {
        args.push(Arg::mirrored(self.copies.for_writing()));
    }
}

#[diagnostic::do_not_recommend]
impl<T> Source for GpuVec<T> {
    type Yields = Values;

    fn count(&self) -> usize {
        self.len()
    }
}

impl<T: GpuType> Elements for GpuVec<T> {
    type Element = T;

    fn element(&self, number: usize) -> &T {
        self.copies.element(number)
    }

    fn element_mut(&mut self, number: usize) -> &mut T {
        &mut self[number]
    }
}

#[doc(hidden)]
impl<T> Index<Whole> for GpuVec<T> {
    type Output = Self;
    #[inline(always)]
    fn index(&self, _: Whole) -> &Self {
        self
    }
}

#[doc(hidden)]
impl<T> IndexMut<Whole> for GpuVec<T> {
    #[inline(always)]
    fn index_mut(&mut self, _: Whole) -> &mut Self {
        self
    }
}

impl<T, I: slice::SliceIndex<[T]>> Index<I> for GpuVec<T> {
    type Output = I::Output;
    #[inline]
    fn index(&self, index: I) -> &I::Output {
        self.copies.index(index)
    }
}

impl<T, I: slice::SliceIndex<[T]>> IndexMut<I> for GpuVec<T> {
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        self.copies.index_mut(index)
    }
}

impl<T> Deref for GpuVec<T> {
    type Target = [T];
    #[inline]
    #[track_caller]
    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T> DerefMut for GpuVec<T> {
    #[inline]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut [T] {
        self.as_mut_slice()
    }
}

impl<T: GpuType> From<Vec<T>> for GpuVec<T> {
    fn from(values: Vec<T>) -> Self {
        Self { copies: MirroredVec::new(values) }
    }
}

impl<T: GpuType> From<&[T]> for GpuVec<T> {
    fn from(values: &[T]) -> Self {
        values.to_vec().into()
    }
}

impl<T: GpuType> From<Box<[T]>> for GpuVec<T> {
    fn from(values: Box<[T]>) -> Self {
        values.into_vec().into()
    }
}

impl<T: GpuType, const N: usize> From<[T; N]> for GpuVec<T> {
    fn from(values: [T; N]) -> Self {
        Vec::from(values).into()
    }
}

impl<T> From<GpuVec<T>> for Vec<T> {
    #[track_caller]
    fn from(values: GpuVec<T>) -> Self {
        values.into_vec()
    }
}

impl<T: GpuType> FromIterator<T> for GpuVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

impl<T: GpuType> Default for GpuVec<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// What only the GPU has is copied there, if it has room.
impl<T: Clone> Clone for GpuVec<T> {
    #[track_caller]
    fn clone(&self) -> Self {
        match self.copies.try_clone() {
            Ok(copies) => Self { copies },
            Err(error) => error.raise(),
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for GpuVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}

impl<T> IntoIterator for GpuVec<T> {
    type Item = T;
    type IntoIter = vec::IntoIter<T>;
    fn into_iter(self) -> Self::IntoIter {
        self.into_vec().into_iter()
    }
}

impl<'a, T> IntoIterator for &'a GpuVec<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut GpuVec<T> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

macro_rules! conversions {
    ($($shared:ident::$get:ident, $mutable:ident::$get_mut:ident;)*) => {$(
        impl<T> $shared<[T]> for GpuVec<T> {
            fn $get(&self) -> &[T] {
                self
            }
        }

        impl<T> $mutable<[T]> for GpuVec<T> {
            fn $get_mut(&mut self) -> &mut [T] {
                self
            }
        }
    )*};
}
conversions! {
    AsRef::as_ref, AsMut::as_mut;
    Borrow::borrow, BorrowMut::borrow_mut;
}

macro_rules! equality {
    ($([$($generics:tt)*] $left:ty, $right:ty;)*) => {$(
        impl<T: PartialEq, $($generics)*> PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                self[..] == other[..]
            }
        }
    )*};
}
equality! {
    [] GpuVec<T>, GpuVec<T>;
    [] GpuVec<T>, Vec<T>;
    [] GpuVec<T>, [T];
    [] GpuVec<T>, &[T];
    [const N: usize] GpuVec<T>, [T; N];
    [] Vec<T>, GpuVec<T>;
}

impl<T: Eq> Eq for GpuVec<T> {}

impl<T: PartialOrd> PartialOrd for GpuVec<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.as_slice().partial_cmp(other)
    }
}

impl<T: Ord> Ord for GpuVec<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_slice().cmp(other)
    }
}

impl<T: Hash> Hash for GpuVec<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_slice().hash(state);
    }
}
