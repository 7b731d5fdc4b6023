//! Free functions of std. If a called path has no twin of its own, the macros look for one by its last name.

use std::any::{TypeId, type_name};
use std::cmp::Ordering;
use std::iter::{Once, Repeat, RepeatN, Successors, Zip};
use std::marker::PhantomData;
use std::sync::atomic;

use super::atomics::Reads;
use super::needs::{Defaults, Measures, Moves, Names, Orders, Selects};
use super::table::{Row, Std};
use super::{Entry, Family, Iterable};
use crate::link::types::{DeviceType, GpuType};
use crate::link::{Call, Callee, FunctionSource, Linker, Named, OwnSource, ReadsSelf, name_key};

/// Rows are as in `family!`, with the function's module in front.
macro_rules! functions {
    ($(
        fn $module:ident::$name:ident [$($generics:tt)*] ($($argument:ident: $type:ty),*) -> $result:ty
        $(=> $({$needs:ty})? $($flag:ident $(($value:literal))?),*)?;
    )*) => {
        $(
            #[allow(missing_docs, non_camel_case_types, clippy::type_complexity, clippy::unused_unit)]
            pub mod $name {
                use super::*;

                #[derive(Debug)]
                pub struct callee {}

                impl Named<{ name_key(stringify!($name)) }> {
                    #[inline(always)]
                    #[track_caller]
                    pub fn gpu_fn<$($generics)*>($($argument: $type),*) -> Call<Signed<Std<callee $($(, $needs)?)?>, fn($($type),*) -> $result>, $result> {
                        Call::new(functions!(@call $module $name($($argument),*)))
                    }
                }

                impl<Item: FnOnce($($type),*) -> $result, $($generics)*> FunctionSource<Item>
                    for Signed<Std<callee $($(, $needs)?)?>, fn($($type),*) -> $result>
                {
                    fn function() -> TypeId {
                        if_from_std::<Item>()
                    }
                }

                impl Row for callee {
                    type Receives = ReadsSelf;
                    const ENTRY: Entry = Entry::new("").as_written().named(stringify!($name))
                        $($(.$flag($($value)?))*)?.listed_as(concat!(stringify!($module), "::", stringify!($name)));
                }
            }
        )*

        pub(super) const FAMILY: Family = Family { title: "Functions", entries: &[$($name::callee::ENTRY),*] };
    };
    (@call mem size_of()) => { std::mem::size_of::<T>() };
    (@call atomic $name:ident $arguments:tt) => { atomic::$name $arguments };
    (@call $module:ident $name:ident $arguments:tt) => { std::$module::$name $arguments };
}

functions! {
    fn array::from_fn[T: DeviceType, const N: usize, F: FnMut(usize) -> T](f: F) -> [T; N] => {Names<[T; N]>} is("array_from_fn");
    fn atomic::fence[](order: atomic::Ordering) -> () => {Reads} is("atomic_fence"), panics;
    fn cmp::min[T: Ord + DeviceType](a: T, b: T) -> T => {Selects<T>};
    fn cmp::max[T: Ord + DeviceType](a: T, b: T) -> T => {Selects<T>};
    fn cmp::min_by[T, F: FnOnce(&T, &T) -> Ordering](a: T, b: T, compare: F) -> T;
    fn cmp::max_by[T, F: FnOnce(&T, &T) -> Ordering](a: T, b: T, compare: F) -> T;
    fn cmp::min_by_key[T, F: FnMut(&T) -> K, K: Ord + DeviceType](a: T, b: T, f: F) -> T => {Orders<K>};
    fn cmp::max_by_key[T, F: FnMut(&T) -> K, K: Ord + DeviceType](a: T, b: T, f: F) -> T => {Orders<K>};
    fn convert::identity[T](x: T) -> T;
    fn iter::once[T: DeviceType](value: T) -> Once<T> => is("iter_once");
    fn iter::repeat[T: Clone + DeviceType](value: T) -> Repeat<T> => is("iter_repeat"), clones;
    fn iter::repeat_n[T: Clone + DeviceType](value: T, count: usize) -> RepeatN<T> => is("iter_repeat_n"), clones;
    fn iter::successors[T: DeviceType, F: FnMut(&T) -> Option<T>](first: Option<T>, f: F) -> Successors<T, F> => is("iter_successors");
    fn iter::zip[A: Iterable, B: Iterable](a: A, b: B) -> Zip<A::IntoIter, B::IntoIter> => is("iter_zip");
    fn mem::drop[T](x: T) -> ();
    fn mem::replace[T: DeviceType](dest: &mut T, src: T) -> T => {Moves<T>} is("mem_replace");
    fn mem::size_of[T]() -> usize => {Measures<T>} is("from_host");
    fn mem::swap[T: DeviceType](x: &mut T, y: &mut T) -> () => {Moves<T>} is("mem_swap");
    fn mem::take[T: GpuType + Default](dest: &mut T) -> T => {Defaults<T>} is("mem_take");
}

/// The source `S` of a function whose signature is `F`. That lets rustc infer the generics of its path.
#[derive(Debug)]
pub struct Signed<S, F>(PhantomData<(S, F)>);

impl<S: OwnSource, F> OwnSource for Signed<S, F> {
    type Receives = S::Receives;

    fn link(linker: &mut Linker) -> Callee {
        S::link(linker)
    }
}

/// The identity of `F`, unless it is a function of the user's that only has the same name.
fn if_from_std<F>() -> TypeId {
    if type_name::<F>().starts_with("core::") { typeid::of::<F>() } else { TypeId::of::<()>() }
}
