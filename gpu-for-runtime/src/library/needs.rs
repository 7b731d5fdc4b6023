//! What a call needs from the linker, beyond the name of a function.

use std::any::type_name;
use std::iter::{self, Product, Sum};
use std::marker::PhantomData;
use std::mem::needs_drop;

use super::table::Std;
use crate::link::foreign::Operand;
use crate::link::hiding::Signed;
use crate::link::lookup::{self, Invoke};
use crate::link::operators::{self, Operator};
use crate::link::types::{DeviceType, GpuType, Selection};
use crate::link::{Callee, Linker};
use crate::model::Ty;

/// One such need. A pair has both.
pub trait Needs {
    /// Links what is needed, and adjusts the call.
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
    Equates<T: [PartialEq + DeviceType + ?Sized]> |linker, _| linker.comparison::<operators::PartialEq, T>();
    /// It uses `T`'s `PartialOrd`.
    Compares<T: [PartialOrd + DeviceType + ?Sized]> |linker, _| linker.comparison::<operators::PartialOrd, T>();
    /// It uses `T`'s `Ord`.
    Orders<T: [Ord + DeviceType + ?Sized]> |linker, _| linker.comparison::<operators::Ord, T>();
    /// It uses the comparison `Op` of a `T` with an `R`.
    Relates<Op: [Operator + lookup::Compares<T, R>], T: [DeviceType + ?Sized], R: [DeviceType + ?Sized]> |linker, _| {
        let compare = || T::arbitrary_value().zip(R::arbitrary_value()).map(|(a, b)| _ = Op::compare(&a, &b));
        if !linker.link_marked::<Op, T, R>(compare) {
            T::link_comparison(linker, Op::COMPARISON.expect("it is a comparison"));
        }
    };
    /// It is `T`'s `min`, `max` or `clamp`.
    Selects<T: [Ord + DeviceType]> |linker, _| {
        linker.comparison::<operators::PartialOrd, T>();
        T::link_selection(linker, Selection::HOST);
    };
    /// Its receiver is a `T`, which may be a type of the user's.
    OwnedBy<T: [DeviceType + ?Sized]> |linker, callee| callee.owner = Some(T::cuda_type(linker));
    /// A method of the user's may hide it. `F` is its [`Signed::Signature`].
    Hideable<F: [Sized]> |_, _| ();
    /// It copies a `T`, which the device can do only if that owns nothing.
    Copies<T: [Sized]> |linker, _| if needs_drop::<T>() {
        linker.refuse(format!("it copies or moves a `{}`, and GPU code can only borrow what owns an array", type_name::<T>()));
    };
    /// It clones a `T`. No sample of a view struct can show that this is a copy.
    Clones<T: [DeviceType]> |linker, callee| {
        Copies::<T>::link(linker, callee);
        let ty = T::cuda_type(linker);
        if linker.views.lie_in(&ty) {
            linker.refuse(format!("it clones a `{}`; derive `Copy`, and copy it", type_name::<T>()));
        }
    };
    /// It moves a `T` out of its place.
    Moves<T: [DeviceType]> |linker, callee| {
        Copies::<T>::link(linker, callee);
        let ty = T::cuda_type(linker);
        linker.views.moves_references |= matches!(ty, Ty::Ref(_)) || linker.views.contains(&ty);
    };
    /// It takes `T` as a template argument.
    Names<T: [DeviceType]> |linker, callee| callee.function += &format!("<{}>", linker.held_type::<T>());
    /// It is made from `T::default()`, which the host evaluates.
    Defaults<T: [GpuType + Default]> |linker, callee| callee.function += &format!("({})", linker.constant(&T::default()));
    /// It is made from the size of `T` on the host.
    Measures<T: [Sized]> |linker, callee| callee.function += &format!("({})", linker.constant(&size_of::<T>()));
    /// It adds up or multiplies `Item`s into a `T`.
    Totals<Op: [Operator + Invoke<T, Item> + Folds<T, Item>], T: [GpuType], Item: [DeviceType]> |linker, callee| {
        let (total, item, method) = (T::cuda_type(linker), Item::cuda_type(linker), Op::NAME.to_lowercase());
        let (operand, is_alike) = (Operand::of::<T>(linker), item.is_or_borrows(&total));
        if is_alike && (total.primitive().is_some() || total.wraps_primitive()) {
            callee.function += &format!("<{total}>");
        } else if let Some(own) = linker.foreign_method(&total, Op::NAME).filter(|_| is_alike) {
            (callee.function, callee.takes_line) = (own.function, false);
        } else if is_alike && linker.foreign_operator(Op::STEP.0, [operand.clone(), operand]) {
            callee.function = format!("total_from<'{}'>({})", Op::STEP.1, linker.constant(&Op::empty()));
        } else {
            (callee.function, callee.takes_line) = (linker.user_conversion::<Op, Item, T>(&method, Op::invoke), false);
        }
    };
}

/// `Sum` or `Product`, for a type whose total is a plain fold.
pub trait Folds<T, Item> {
    /// The trait and the symbol of the fold's operator.
    const STEP: (&str, char);
    /// The total of no items.
    fn empty() -> T;
}

impl<T: Sum<Item>, Item> Folds<T, Item> for operators::Sum {
    const STEP: (&str, char) = ("Add", '+');

    fn empty() -> T {
        iter::empty().sum()
    }
}

impl<T: Product<Item>, Item> Folds<T, Item> for operators::Product {
    const STEP: (&str, char) = ("Mul", '*');

    fn empty() -> T {
        iter::empty().product()
    }
}

/// It takes `N` as a template argument.
#[derive(Debug)]
pub struct Length<const N: usize>;

impl<const N: usize> Needs for Length<N> {
    fn link(_: &mut Linker, callee: &mut Callee) {
        callee.function += &format!("<{N}>");
    }
}

impl<R, N, F> Signed for Std<R, (N, Hideable<F>)> {
    type Signature = F;
}
