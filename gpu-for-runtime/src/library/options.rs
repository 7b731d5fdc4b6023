//! The methods of `Option` and `Result`.

use std::fmt::Debug;

use super::needs::Clones;
use super::needs::Defaults;
use crate::link::types::{DeviceType, GpuType};

family! {
    mod option = "`Option`", "option_";
    trait[T] as Twins<T>: [Sized];
    impl[T: DeviceType] for Option<T>;
    rows {
        fn is_some(&self) -> bool;
        fn is_none(&self) -> bool;
        fn is_some_and(self, f: impl FnOnce(T) -> bool) -> bool;
        fn is_none_or(self, f: impl FnOnce(T) -> bool) -> bool;
        fn as_ref(&self) -> Option<&T>;
        fn as_mut(&mut self) -> Option<&mut T> => is("option_as_ref");
        fn unwrap(self) -> T => panics;
        fn expect(self, msg: &str) -> T => panics;
        fn unwrap_or(self, default: T) -> T;
        fn unwrap_or_else[F: FnOnce() -> T](self, f: F) -> T;
        fn unwrap_or_default(self) -> T where [T: Default + GpuType] => {Defaults<T>};
        fn map[U: DeviceType, F: FnOnce(T) -> U](self, f: F) -> Option<U>;
        fn map_or[U, F: FnOnce(T) -> U](self, default: U, f: F) -> U;
        fn map_or_else[U, D: FnOnce() -> U, F: FnOnce(T) -> U](self, default: D, f: F) -> U;
        fn inspect[F: FnOnce(&T)](self, f: F) -> Self;
        fn ok_or[E: DeviceType](self, err: E) -> Result<T, E>;
        fn ok_or_else[E: DeviceType, F: FnOnce() -> E](self, err: F) -> Result<T, E>;
        fn and[U: DeviceType](self, other: Option<U>) -> Option<U>;
        fn and_then[U: DeviceType, F: FnOnce(T) -> Option<U>](self, f: F) -> Option<U>;
        fn filter[P: FnOnce(&T) -> bool](self, predicate: P) -> Self;
        fn or(self, other: Option<T>) -> Option<T>;
        fn or_else[F: FnOnce() -> Option<T>](self, f: F) -> Option<T>;
        fn xor(self, other: Option<T>) -> Option<T>;
        fn zip[U: DeviceType](self, other: Option<U>) -> Option<(T, U)>;
        fn insert(&mut self, value: T) -> &mut T;
        fn get_or_insert(&mut self, value: T) -> &mut T;
        fn get_or_insert_with[F: FnOnce() -> T](&mut self, f: F) -> &mut T;
        fn take(&mut self) -> Option<T>;
        fn take_if[P: FnOnce(&mut T) -> bool](&mut self, predicate: P) -> Option<T>;
        fn replace(&mut self, value: T) -> Option<T>;
        fn iter(&self) -> std::option::Iter<'_, T>;
        fn iter_mut(&mut self) -> std::option::IterMut<'_, T> => is("option_iter");
    }
}

family! {
    mod option_of_ref = "`Option`", "option_";
    trait[T] as Twins<T>: [Sized];
    impl[T: DeviceType] for Option<&T>, Option<&mut T>;
    rows {
        fn copied(self) -> Option<T> where [T: Copy];
        fn cloned(self) -> Option<T> where [T: Clone] => {Clones<T>} is("option_copied"), clones;
    }
}

family! {
    mod option_of_option = "`Option`", "option_";
    trait[T] as Twins<T>: [Sized];
    impl[T: DeviceType] for Option<Option<T>>;
    rows {
        fn flatten(self) -> Option<T>;
    }
}

family! {
    mod option_of_pair = "`Option`", "option_";
    trait[T, U] as Twins<T, U>: [Sized];
    impl[T: DeviceType, U: DeviceType] for Option<(T, U)>;
    rows {
        fn unzip(self) -> (Option<T>, Option<U>);
    }
}

family! {
    mod result = "`Result`", "result_";
    trait[T, E] as Twins<T, E>: [Sized];
    impl[T: DeviceType, E: DeviceType] for Result<T, E>;
    rows {
        fn is_ok(&self) -> bool;
        fn is_err(&self) -> bool;
        fn is_ok_and[F: FnOnce(T) -> bool](self, f: F) -> bool;
        fn is_err_and[F: FnOnce(E) -> bool](self, f: F) -> bool;
        fn ok(self) -> Option<T>;
        fn err(self) -> Option<E>;
        fn unwrap(self) -> T where [E: Debug] => panics;
        fn expect(self, msg: &str) -> T where [E: Debug] => panics;
        fn unwrap_err(self) -> E where [T: Debug] => panics;
        fn unwrap_or(self, default: T) -> T;
        fn unwrap_or_else[F: FnOnce(E) -> T](self, f: F) -> T;
        fn unwrap_or_default(self) -> T where [T: Default + GpuType] => {Defaults<T>};
        fn map[U: DeviceType, F: FnOnce(T) -> U](self, f: F) -> Result<U, E>;
        fn map_err[G: DeviceType, F: FnOnce(E) -> G](self, f: F) -> Result<T, G>;
        fn map_or[U, F: FnOnce(T) -> U](self, default: U, f: F) -> U;
        fn map_or_else[U, D: FnOnce(E) -> U, F: FnOnce(T) -> U](self, default: D, f: F) -> U;
        fn and[U: DeviceType](self, other: Result<U, E>) -> Result<U, E>;
        fn and_then[U: DeviceType, F: FnOnce(T) -> Result<U, E>](self, f: F) -> Result<U, E>;
        fn or[G: DeviceType](self, other: Result<T, G>) -> Result<T, G>;
        fn or_else[G: DeviceType, F: FnOnce(E) -> Result<T, G>](self, f: F) -> Result<T, G>;
    }
}
