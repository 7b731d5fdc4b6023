//! Twins of common methods that the device cannot have. Each has a bound that nothing meets, so
//! that the one error says what to write instead.

#![allow(missing_docs, non_snake_case, clippy::wrong_self_convention)]

use std::cmp::Ordering;

use super::DeviceIterator;
use crate::link::{Call, Callee, Linker, OwnSource, ReadsSelf};

macro_rules! reasons {
    ($($reason:ident: $message:literal, $note:literal;)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = "not available on the GPU", note = $note)]
        pub trait $reason {}
    )*};
}

reasons! {
    Collects: "a loop on the GPU cannot allocate, so it cannot collect an iterator",
        "consume the iterator with `for`, `sum` or `fold`, or build a fixed-size array with `std::array::from_fn`";
    Allocates: "a loop on the GPU cannot allocate",
        "use a fixed-size array such as `[0; 16]` with a count, or allocate before the loop and give each iteration its own part";
    MakesText: "a loop on the GPU cannot make a `String`", "store the numbers in an array, and format them after the loop";
    SortsStably: "a stable sort allocates, which a loop on the GPU cannot do",
        "use `sort_unstable`, `sort_unstable_by` or `sort_unstable_by_key`";
}

/// The source of a call that does not compile.
#[derive(Debug)]
pub enum Refused {}

impl OwnSource for Refused {
    type Receives = ReadsSelf;

    fn link(_: &mut Linker) -> Callee {
        unreachable!("no type meets the bound of a refused twin")
    }
}

macro_rules! refuse {
    ($(
        trait $twins:ident[$($parameters:tt)*] { $(fn $name:ident[$($generics:tt)*] $arguments:tt -> $result:ty where $reason:ident;)* }
    )*) => {pastey::paste! {$(
        pub trait $twins<$($parameters)*> {$(
            fn [<$name __needs_gpu_fn>]<$($generics)*> $arguments -> Call<Refused, $result> where Self: $reason {
                unreachable!("no type meets the bound of a refused twin")
            }
        )*}
    )*}};
}

// All take `&self`, which draws no second error from the borrow checker.
refuse! {
    trait Gathering[] {
        fn collect[B](&self) -> B where Collects;
    }
    trait Growing[T] {
        fn to_vec[](&self) -> Vec<T> where Allocates;
        fn to_owned[](&self) -> Vec<T> where Allocates;
        fn push[](&self, _value: T) -> () where Allocates;
        fn pop[](&self) -> Option<T> where Allocates;
        fn extend[I](&self, _items: I) -> () where Allocates;
        fn extend_from_slice[](&self, _items: &[T]) -> () where Allocates;
        fn resize[](&self, _len: usize, _value: T) -> () where Allocates;
        fn clear[](&self) -> () where Allocates;
        fn sort[](&self) -> () where SortsStably;
        fn sort_by[F: FnMut(&T, &T) -> Ordering](&self, _compare: F) -> () where SortsStably;
        fn sort_by_key[K, F: FnMut(&T) -> K](&self, _key: F) -> () where SortsStably;
    }
    trait Texts[] {
        fn to_string[Text](&self) -> Text where MakesText;
    }
}

impl<I: DeviceIterator> Gathering for I {}
impl<T> Growing<T> for [T] {}
impl<T: ToString + ?Sized> Texts for T {}
