//! What a call needs from the linker, beyond the name of a function.

use std::any::type_name;
use std::marker::PhantomData;

use crate::link::operators::Operator;
use crate::link::{Callee, Linker};
use crate::types::{Comparison, DeviceType, GpuType};

/// One such need. A pair has both.
pub trait Needs {
    /// Meets it.
    fn link(linker: &mut Linker, callee: &mut Callee);
}

impl Needs for () {
    fn link(_: &mut Linker, _: &mut Callee) {}
}

impl<A: Needs, B: Needs> Needs for (A, B) {
    fn link(linker: &mut Linker, callee: &mut Callee) {
        A::link(linker, callee);
        B::link(linker, callee);
    }
}

macro_rules! needs {
    ($($(#[$doc:meta])* $name:ident<$($type:ident: [$($bound:tt)*]),*> |$linker:pat_param, $callee:pat_param| $body:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name<$($type: ?Sized),*>($(PhantomData<$type>),*);

        impl<$($type: $($bound)*),*> Needs for $name<$($type),*> {
            fn link($linker: &mut Linker, $callee: &mut Callee) {
                $body
            }
        }
    )*};
}

needs! {
    /// It uses `T`'s `PartialEq`.
    Equates<T: [DeviceType + ?Sized]> |linker, _| T::link_comparison(linker, Comparison::PartialEq);
    /// It uses `T`'s `PartialOrd`.
    Compares<T: [DeviceType + ?Sized]> |linker, _| T::link_comparison(linker, Comparison::PartialOrd);
    /// It uses `T`'s `Ord`.
    Orders<T: [DeviceType + ?Sized]> |linker, _| T::link_comparison(linker, Comparison::Ord);
    /// It takes `T` as a template argument.
    Names<T: [DeviceType]> |linker, callee| callee.function += &format!("<{}>", T::cuda_type(linker));
    /// It is made from `T::default()`, which the host evaluates.
    Defaults<T: [GpuType + Default]> |linker, callee| callee.function += &format!("({})", linker.constant(&T::default()));
    /// It is made from the size of `T` on the host.
    Measures<T: [Sized]> |linker, callee| callee.function += &format!("({})", linker.constant(&size_of::<T>()));
    /// It adds up or multiplies `Item`s into a `T`.
    Totals<Op: [Operator], T: [GpuType], Item: [DeviceType]> |linker, callee| {
        if let Some(marked) = linker.user_conversion::<Op, Item, T>() {
            (callee.function, callee.takes_line) = (marked, false);
            return;
        }
        let (total, item) = (T::cuda_type(linker), Item::cuda_type(linker));
        let function = match T::LAYOUT.primitive {
            Some(_) => Some(format!("{}<{total}>", callee.function)),
            None => crate::ecosystem::total(&Op::NAME.to_lowercase(), &total),
        };
        let Some(function) = function.filter(|_| item == total || item == format!("Ref<{total}>")) else {
            panic!(
                "gpu-for: `impl {}<{}> for {}` needs #[gpu_fn], and no type parameters, to be used in a loop; or use `fold`",
                Op::NAME,
                type_name::<Item>(),
                type_name::<T>()
            )
        };
        callee.function = function;
    };
}

/// It takes `N` as a template argument.
#[derive(Debug)]
pub struct Length<const N: usize>;

impl<const N: usize> Needs for Length<N> {
    fn link(_: &mut Linker, callee: &mut Callee) {
        callee.function += &format!("<{N}>");
    }
}
