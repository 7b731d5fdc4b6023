//! The methods of `bool` and `Ordering`, and of the traits that any value may have.

use std::cmp::Ordering;

use super::needs::{Clones, Defaults, Hideable, Orders, OwnedBy, Relates, Selects};
use crate::link::hiding::{ByReference, ByValue};
use crate::link::operators;
use crate::link::types::{DeviceType, GpuType};

family! {
    mod boolean = "`bool`", "bool_";
    trait: [Sized];
    impl[] for bool;
    rows {
        fn then[T: DeviceType, F: FnOnce() -> T](self, f: F) -> Option<T>;
        fn then_some[T: DeviceType](self, t: T) -> Option<T>;
    }
}

family! {
    mod ordering = "`Ordering`", "";
    trait: [Sized];
    impl[] for Ordering;
    rows {
        fn is_eq(self) -> bool;
        fn is_ne(self) -> bool;
        fn is_lt(self) -> bool;
        fn is_le(self) -> bool;
        fn is_gt(self) -> bool;
        fn is_ge(self) -> bool;
        fn reverse(self) -> Ordering;
        fn then(self, other: Ordering) -> Ordering;
        fn then_with[F: FnOnce() -> Ordering](self, f: F) -> Ordering;
    }
}

/// The needs `N` of a method of `T` with the arguments `A` and the result `R`.
type Method<N, T, A, R> = ((N, OwnedBy<T>), Hideable<fn(&T, A, R)>);
type Comparison<Op, T, Rhs, R> = Method<Relates<Op, T, Rhs>, T, (ByReference<Rhs>, ()), R>;
type Selection<T, Rest = ()> = Method<Selects<T>, T, (ByValue<T>, Rest), T>;

family! {
    mod partial_eq = "`PartialEq`", "";
    trait[Rhs: ?Sized = Self] as Twins<Rhs>: [PartialEq<Rhs> + DeviceType];
    impl[Rhs: ?Sized, T: PartialEq<Rhs> + DeviceType + ?Sized] for T;
    rows {
        fn eq(&self, other: &Rhs) -> bool => {Comparison<operators::PartialEq, Self, Rhs, bool>};
        fn ne(&self, other: &Rhs) -> bool => {Comparison<operators::PartialEq, Self, Rhs, bool>};
    }
}

family! {
    mod partial_ord = "`PartialOrd`", "";
    trait[Rhs: ?Sized = Self] as Twins<Rhs>: [PartialOrd<Rhs> + DeviceType];
    impl[Rhs: ?Sized, T: PartialOrd<Rhs> + DeviceType + ?Sized] for T;
    rows {
        fn partial_cmp(&self, other: &Rhs) -> Option<Ordering> => {Comparison<operators::PartialOrd, Self, Rhs, Option<Ordering>>};
        fn lt(&self, other: &Rhs) -> bool => {Comparison<operators::PartialOrd, Self, Rhs, bool>};
        fn le(&self, other: &Rhs) -> bool => {Comparison<operators::PartialOrd, Self, Rhs, bool>};
        fn gt(&self, other: &Rhs) -> bool => {Comparison<operators::PartialOrd, Self, Rhs, bool>};
        fn ge(&self, other: &Rhs) -> bool => {Comparison<operators::PartialOrd, Self, Rhs, bool>};
    }
}

family! {
    mod ord = "`Ord`", "";
    trait: [Ord + DeviceType];
    impl[T: Ord + DeviceType + ?Sized] for T;
    .as_written();
    rows {
        fn cmp(&self, other: &Self) -> Ordering => {Method<Orders<Self>, Self, (ByReference<Self>, ()), Ordering>};
        fn min(self, other: Self) -> Self where [Self: Sized] => {Selection<Self>};
        fn max(self, other: Self) -> Self where [Self: Sized] => {Selection<Self>};
        fn clamp(self, min: Self, max: Self) -> Self where [Self: Sized] => {Selection<Self, (ByValue<Self>, ())>} panics;
    }
}

family! {
    mod cloning = "`Clone`", "";
    trait: [Sized];
    impl[T: Clone] for T;
    rows {
        fn clone(&self) -> Self => {(Clones<Self>, Hideable<fn(&Self, (), Self)>)} as_written, clones;
    }
}

family! {
    mod default = "`Default`", "";
    trait: [Sized];
    impl[T: Default] for T;
    rows {
        fn default() -> Self where [Self: GpuType] => {Defaults<Self>} is("from_host");
    }
}
