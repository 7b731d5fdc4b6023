//! The methods of iterators.

use std::cmp::Ordering;
use std::iter::{
    Chain, Cloned, Copied, Cycle, Enumerate, Filter, FilterMap, FlatMap, Flatten, Inspect, Map, MapWhile,
    Product, Rev, Scan, Skip, SkipWhile, StepBy, Sum, Take, TakeWhile, Zip,
};

use super::needs::{Clones, Compares, Orders, Relates, Totals};
use super::{DeviceIterator, Iterable};
use crate::link::operators;
use crate::link::types::{DeviceType, GpuType};

family! {
    mod into_iterator = "`IntoIterator`", "";
    trait: [Iterable + Sized];
    impl[I: Iterable] for I;
    .as_written();
    rows {
        fn into_iter(self) -> Self::IntoIter;
    }
}

family! {
    mod iterator = "`Iterator`", "iter_";
    trait: [DeviceIterator];
    impl[I: DeviceIterator] for I;
    .as_written();
    rows {
        fn map[B: DeviceType, F: FnMut(Self::Item) -> B](self, f: F) -> Map<Self, F>;
        fn zip[U: Iterable](self, other: U) -> Zip<Self, U::IntoIter>;
        fn chain[U: Iterable<Item = Self::Item>](self, other: U) -> Chain<Self, U::IntoIter>;
        fn enumerate(self) -> Enumerate<Self>;
        fn rev(self) -> Rev<Self> where [Self: DoubleEndedIterator];
        fn step_by(self, step: usize) -> StepBy<Self> => panics;
        fn take(self, n: usize) -> Take<Self>;
        fn skip(self, n: usize) -> Skip<Self>;
        fn copied['a, T: Copy + 'a](self) -> Copied<Self> where [Self: Iterator<Item = &'a T>];
        fn cloned['a, T: Clone + DeviceType + 'a](self) -> Cloned<Self> where [Self: Iterator<Item = &'a T>] => {Clones<T>} is("iter_copied"), clones;
        fn filter[P: FnMut(&Self::Item) -> bool](self, predicate: P) -> Filter<Self, P>;
        fn filter_map[B: DeviceType, F: FnMut(Self::Item) -> Option<B>](self, f: F) -> FilterMap<Self, F>;
        fn take_while[P: FnMut(&Self::Item) -> bool](self, predicate: P) -> TakeWhile<Self, P>;
        fn skip_while[P: FnMut(&Self::Item) -> bool](self, predicate: P) -> SkipWhile<Self, P>;
        fn map_while[B: DeviceType, P: FnMut(Self::Item) -> Option<B>](self, predicate: P) -> MapWhile<Self, P>;
        fn scan[St, B: DeviceType, F: FnMut(&mut St, Self::Item) -> Option<B>](self, state: St, f: F) -> Scan<Self, St, F>;
        fn flat_map[U: Iterable, F: FnMut(Self::Item) -> U](self, f: F) -> FlatMap<Self, U, F>;
        fn flatten(self) -> Flatten<Self> where [Self::Item: Iterable];
        fn inspect[F: FnMut(&Self::Item)](self, f: F) -> Inspect<Self, F>;
        fn cycle(self) -> Cycle<Self> where [Self: Clone] => clones;
        fn by_ref(&mut self) -> &mut Self => is("borrow");

        fn next(&mut self) -> Option<Self::Item>;
        fn nth(&mut self, n: usize) -> Option<Self::Item> => loops;
        fn last(self) -> Option<Self::Item> => loops;
        fn count(self) -> usize => loops;
        fn for_each[F: FnMut(Self::Item)](self, f: F) -> () => loops;
        fn fold[B: DeviceType, F: FnMut(B, Self::Item) -> B](self, init: B, f: F) -> B => loops;
        fn reduce[F: FnMut(Self::Item, Self::Item) -> Self::Item](self, f: F) -> Option<Self::Item> => loops;
        fn sum[S: Sum<Self::Item> + GpuType](self) -> S where [Self::Item: DeviceType] => {Totals<operators::Sum, S, Self::Item>} panics, loops;
        fn product[P: Product<Self::Item> + GpuType](self) -> P where [Self::Item: DeviceType] => {Totals<operators::Product, P, Self::Item>} panics, loops;
        fn min(self) -> Option<Self::Item> where [Self::Item: Ord + DeviceType] => {Orders<Self::Item>} loops;
        fn max(self) -> Option<Self::Item> where [Self::Item: Ord + DeviceType] => {Orders<Self::Item>} loops;
        fn min_by[F: FnMut(&Self::Item, &Self::Item) -> Ordering](self, compare: F) -> Option<Self::Item> => loops;
        fn max_by[F: FnMut(&Self::Item, &Self::Item) -> Ordering](self, compare: F) -> Option<Self::Item> => loops;
        fn min_by_key[B: Ord + DeviceType, F: FnMut(&Self::Item) -> B](self, f: F) -> Option<Self::Item> => {Orders<B>} loops;
        fn max_by_key[B: Ord + DeviceType, F: FnMut(&Self::Item) -> B](self, f: F) -> Option<Self::Item> => {Orders<B>} loops;
        fn all[F: FnMut(Self::Item) -> bool](&mut self, f: F) -> bool => loops;
        fn any[F: FnMut(Self::Item) -> bool](&mut self, f: F) -> bool => loops;
        fn find[P: FnMut(&Self::Item) -> bool](&mut self, predicate: P) -> Option<Self::Item> => loops;
        fn find_map[B: DeviceType, F: FnMut(Self::Item) -> Option<B>](&mut self, f: F) -> Option<B> => loops;
        fn position[P: FnMut(Self::Item) -> bool](&mut self, predicate: P) -> Option<usize> => loops;
        fn rposition[P: FnMut(Self::Item) -> bool](&mut self, predicate: P) -> Option<usize> where [Self: ExactSizeIterator + DoubleEndedIterator] => loops;
        fn eq[U: Iterable](self, other: U) -> bool where [Self::Item: PartialEq<U::Item> + DeviceType] => {Relates<operators::PartialEq, Self::Item, U::Item>} loops;
        fn ne[U: Iterable](self, other: U) -> bool where [Self::Item: PartialEq<U::Item> + DeviceType] => {Relates<operators::PartialEq, Self::Item, U::Item>} loops;
        fn cmp[U: Iterable<Item = Self::Item>](self, other: U) -> Ordering where [Self::Item: Ord + DeviceType] => {Orders<Self::Item>} loops;
        fn is_sorted(self) -> bool where [Self::Item: PartialOrd + DeviceType] => {Compares<Self::Item>} loops;
    }
}

family! {
    mod double_ended = "`DoubleEndedIterator`", "iter_";
    trait: [DeviceIterator + DoubleEndedIterator];
    impl[I: DeviceIterator + DoubleEndedIterator] for I;
    .as_written();
    rows {
        fn next_back(&mut self) -> Option<Self::Item>;
        fn nth_back(&mut self, n: usize) -> Option<Self::Item> => loops;
        fn rfind[P: FnMut(&Self::Item) -> bool](&mut self, predicate: P) -> Option<Self::Item> => loops;
        fn rfold[B: DeviceType, F: FnMut(B, Self::Item) -> B](self, init: B, f: F) -> B => loops;
    }
}

family! {
    mod exact_size = "`ExactSizeIterator`", "iter_";
    trait: [];
    impl[I: DeviceIterator + ExactSizeIterator] for I;
    rows {
        fn len(&self) -> usize;
    }
}
