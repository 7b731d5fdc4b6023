//! The methods of std's atomics.

use std::sync::atomic::{
    AtomicBool, AtomicI8, AtomicI16, AtomicI32, AtomicI64, AtomicIsize, AtomicU8, AtomicU16, AtomicU32,
    AtomicU64, AtomicUsize, Ordering,
};

use super::needs::Needs;
use crate::link::types::Atomic;
use crate::link::{Callee, Linker};

/// It uses an atomic, and changes it if `CHANGES`.
#[derive(Debug)]
pub struct UsesAtomic<const CHANGES: bool>;

impl<const CHANGES: bool> Needs for UsesAtomic<CHANGES> {
    fn link(linker: &mut Linker, _: &mut Callee) {
        linker.use_atomics(CHANGES);
    }
}

pub type Reads = UsesAtomic<false>;
type Changes = UsesAtomic<true>;
type Value<A> = <A as Atomic>::Value;
type Outcome<A> = Result<Value<A>, Value<A>>;

family! {
    mod atomic = "`AtomicBool` and the atomic integers", "atomic_";
    trait: [Atomic];
    impl[] for AtomicBool, AtomicI8, AtomicI16, AtomicI32, AtomicI64, AtomicIsize, AtomicU8, AtomicU16, AtomicU32,
        AtomicU64, AtomicUsize;
    rows {
        fn new(value: Value<Self>) -> Self => {Reads};
        fn into_inner(self) -> Value<Self> => {Reads};
        fn get_mut(&mut self) -> &mut Value<Self> => {Reads};
        fn load(&self, order: Ordering) -> Value<Self> => {Reads} panics;
        fn store(&self, value: Value<Self>, order: Ordering) -> () => {Changes} panics;
        fn swap(&self, value: Value<Self>, order: Ordering) -> Value<Self> => {Changes};
        fn compare_exchange(&self, current: Value<Self>, new: Value<Self>, success: Ordering, failure: Ordering) -> Outcome<Self> => {Changes} panics;
        fn compare_exchange_weak(&self, current: Value<Self>, new: Value<Self>, success: Ordering, failure: Ordering) -> Outcome<Self> => {Changes} panics, is("atomic_compare_exchange");
        fn fetch_and(&self, value: Value<Self>, order: Ordering) -> Value<Self> => {Changes};
        fn fetch_nand(&self, value: Value<Self>, order: Ordering) -> Value<Self> => {Changes};
        fn fetch_or(&self, value: Value<Self>, order: Ordering) -> Value<Self> => {Changes};
        fn fetch_xor(&self, value: Value<Self>, order: Ordering) -> Value<Self> => {Changes};
        fn fetch_update[F: FnMut(Value<Self>) -> Option<Value<Self>>](&self, set: Ordering, fetch: Ordering, f: F) -> Outcome<Self> => {Changes} panics, loops;
    }
}

family! {
    mod atomic_integer = "Atomic integers", "atomic_";
    trait: [Atomic];
    impl[] for AtomicI8, AtomicI16, AtomicI32, AtomicI64, AtomicIsize, AtomicU8, AtomicU16, AtomicU32, AtomicU64,
        AtomicUsize;
    rows {
        fn fetch_add(&self, value: Value<Self>, order: Ordering) -> Value<Self> => {Changes};
        fn fetch_sub(&self, value: Value<Self>, order: Ordering) -> Value<Self> => {Changes};
        fn fetch_min(&self, value: Value<Self>, order: Ordering) -> Value<Self> => {Changes};
        fn fetch_max(&self, value: Value<Self>, order: Ordering) -> Value<Self> => {Changes};
    }
}

family! {
    mod atomic_bool = "`AtomicBool`", "atomic_";
    trait: [Sized];
    impl[] for AtomicBool;
    rows {
        fn fetch_not(&self, order: Ordering) -> bool => {Changes};
    }
}
