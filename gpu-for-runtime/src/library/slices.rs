//! The methods of slices, arrays and ranges.

use std::cmp::Ordering;
use std::ops::{Range, RangeBounds, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::slice::{Chunks, ChunksExact, ChunksExactMut, ChunksMut, Iter, IterMut, SliceIndex, Windows};

use super::needs::{Clones, Compares, Equates, Length, Moves, Orders};
use crate::link::types::DeviceType;

family! {
    mod slice = "Slices and arrays", "slice_";
    trait[T] as Twins<T>: [];
    impl[T: DeviceType] for [T];
    rows {
        fn len(&self) -> usize => is("len_of");
        fn is_empty(&self) -> bool;
        fn get[I: SliceIndex<[T]> + DeviceType](&self, index: I) -> Option<&I::Output>;
        fn get_mut[I: SliceIndex<[T]> + DeviceType](&mut self, index: I) -> Option<&mut I::Output> => is("slice_get");
        fn first(&self) -> Option<&T>;
        fn first_mut(&mut self) -> Option<&mut T> => is("slice_first");
        fn last(&self) -> Option<&T>;
        fn last_mut(&mut self) -> Option<&mut T> => is("slice_last");
        fn first_chunk[const N: usize](&self) -> Option<&[T; N]> => {Length<N>};
        fn first_chunk_mut[const N: usize](&mut self) -> Option<&mut [T; N]> => {Length<N>} is("slice_first_chunk");
        fn last_chunk[const N: usize](&self) -> Option<&[T; N]> => {Length<N>};
        fn last_chunk_mut[const N: usize](&mut self) -> Option<&mut [T; N]> => {Length<N>} is("slice_last_chunk");
        fn split_first(&self) -> Option<(&T, &[T])>;
        fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> => is("slice_split_first");
        fn split_last(&self) -> Option<(&T, &[T])>;
        fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> => is("slice_split_last");
        fn split_at(&self, mid: usize) -> (&[T], &[T]) => panics;
        fn split_at_mut(&mut self, mid: usize) -> (&mut [T], &mut [T]) => is("slice_split_at"), panics;
        fn split_at_checked(&self, mid: usize) -> Option<(&[T], &[T])>;
        fn split_at_mut_checked(&mut self, mid: usize) -> Option<(&mut [T], &mut [T])> => is("slice_split_at_checked");
        fn as_chunks[const N: usize](&self) -> (&[[T; N]], &[T]) => {Length<N>} panics;
        fn as_chunks_mut[const N: usize](&mut self) -> (&mut [[T; N]], &mut [T]) => {Length<N>} is("slice_as_chunks"), panics;

        fn iter(&self) -> Iter<'_, T>;
        fn iter_mut(&mut self) -> IterMut<'_, T> => is("slice_iter");
        fn chunks(&self, size: usize) -> Chunks<'_, T> => panics;
        fn chunks_mut(&mut self, size: usize) -> ChunksMut<'_, T> => is("slice_chunks"), panics;
        fn chunks_exact(&self, size: usize) -> ChunksExact<'_, T> => panics;
        fn chunks_exact_mut(&mut self, size: usize) -> ChunksExactMut<'_, T> => is("slice_chunks_exact"), panics;
        fn windows(&self, size: usize) -> Windows<'_, T> => panics;

        fn swap(&mut self, a: usize, b: usize) -> () => {Moves<T>} panics;
        fn reverse(&mut self) -> () => {Moves<T>} loops;
        fn rotate_left(&mut self, mid: usize) -> () => {Moves<T>} panics, loops;
        fn rotate_right(&mut self, k: usize) -> () => {Moves<T>} panics, loops;
        fn fill(&mut self, value: T) -> () where [T: Clone + DeviceType] => {Clones<T>} loops, clones;
        fn fill_with[F: FnMut() -> T](&mut self, f: F) -> () => loops;
        fn copy_from_slice(&mut self, src: &[T]) -> () where [T: Copy] => panics, loops;
        fn clone_from_slice(&mut self, src: &[T]) -> () where [T: Copy] => is("slice_copy_from_slice"), panics, loops, clones;
        fn copy_within[R: RangeBounds<usize> + SliceIndex<[T]> + DeviceType](&mut self, src: R, dest: usize) -> () where [T: Copy] => panics, loops;
        fn swap_with_slice(&mut self, other: &mut [T]) -> () => {Moves<T>} panics, loops;

        fn contains(&self, x: &T) -> bool where [T: PartialEq] => {Equates<T>} loops;
        fn starts_with(&self, needle: &[T]) -> bool where [T: PartialEq] => {Equates<T>} loops;
        fn ends_with(&self, needle: &[T]) -> bool where [T: PartialEq] => {Equates<T>} loops;
        fn binary_search(&self, x: &T) -> Result<usize, usize> where [T: Ord] => {Orders<T>} loops;
        fn binary_search_by['a, F: FnMut(&'a T) -> Ordering](&'a self, f: F) -> Result<usize, usize> where [T: 'a] => loops;
        fn binary_search_by_key['a, B: Ord + DeviceType, F: FnMut(&'a T) -> B](&'a self, b: &B, f: F) -> Result<usize, usize> where [T: 'a] => {Orders<B>} loops;
        fn partition_point[P: FnMut(&T) -> bool](&self, pred: P) -> usize => loops;
        fn is_sorted(&self) -> bool where [T: PartialOrd] => {Compares<T>} loops;
        fn sort_unstable(&mut self) -> () where [T: Ord] => {(Moves<T>, Compares<T>)} loops;
        fn sort_unstable_by[F: FnMut(&T, &T) -> Ordering](&mut self, compare: F) -> () => {Moves<T>} loops;
        fn sort_unstable_by_key[K: Ord + DeviceType, F: FnMut(&T) -> K](&mut self, f: F) -> () => {(Moves<T>, Compares<K>)} loops;
    }
}

family! {
    mod slice_of_arrays = "Slices and arrays", "slice_";
    trait[T] as Twins<T>: [];
    impl[T: DeviceType, const N: usize] for [[T; N]];
    rows {
        fn as_flattened(&self) -> &[T];
        fn as_flattened_mut(&mut self) -> &mut [T] => is("slice_as_flattened");
    }
}

family! {
    mod array = "Arrays", "array_";
    trait[T, const N: usize] as Twins<T, N>: [Sized];
    impl[T: DeviceType, const N: usize] for [T; N];
    rows {
        fn map[F: FnMut(T) -> U, U: DeviceType](self, f: F) -> [U; N];
        fn as_slice(&self) -> &[T] => is("slice_as_slice");
        fn as_mut_slice(&mut self) -> &mut [T] => is("slice_as_slice");
    }
}

family! {
    mod vec = "`Vec`", "slice_";
    trait[T] as Twins<T>: [];
    impl[T: DeviceType] for Vec<T>;
    rows {
        fn as_slice(&self) -> &[T];
        fn as_mut_slice(&mut self) -> &mut [T] => is("slice_as_slice");
    }
}

family! {
    mod range = "Ranges", "range_";
    trait[T] as Twins<T>: [];
    impl[T: DeviceType + PartialOrd] for Range<T>, RangeInclusive<T>, RangeFrom<T>, RangeTo<T>, RangeToInclusive<T>;
    rows {
        fn contains[U: ?Sized + PartialOrd<T>](&self, item: &U) -> bool where [T: PartialOrd<U>] => {Compares<T>};
    }
}

family! {
    mod bounded_range = "Ranges", "range_";
    trait[T] as Twins<T>: [];
    impl[T: DeviceType + PartialOrd] for Range<T>, RangeInclusive<T>;
    rows {
        fn is_empty(&self) -> bool => {Compares<T>};
    }
}

family! {
    mod inclusive_range = "Ranges", "range_";
    trait[T] as Twins<T>: [];
    impl[T: DeviceType] for RangeInclusive<T>;
    rows {
        fn start(&self) -> &T;
        fn end(&self) -> &T;
    }
}

family! {
    mod chunks_exact = "`ChunksExact`", "chunks_";
    trait['a, T] as Twins<'a, T>: [];
    impl['a, T] for ChunksExact<'a, T>;
    rows {
        fn remainder(&self) -> &'a [T];
    }
}

family! {
    mod chunks_exact_mut = "`ChunksExact`", "chunks_";
    trait['a, T] as Twins<'a, T>: [Sized];
    impl['a, T] for ChunksExactMut<'a, T>;
    rows {
        fn into_remainder(self) -> &'a mut [T] => is("chunks_remainder");
    }
}
