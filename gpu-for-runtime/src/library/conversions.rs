//! `From`, `Into`, `TryFrom` and `TryInto`.

use std::array::TryFromSliceError;
use std::char::{CharTryFromError, TryFromCharError};
use std::convert::Infallible;
use std::marker::PhantomData;
use std::num::TryFromIntError;

use super::needs::{Hideable, Needs};
use super::table::Std;
use crate::link::foreign::Operand;
use crate::link::lookup::Invoke;
use crate::link::types::{DeviceType, prelude_types};
use crate::link::{Call, Callee, Linker, Receiver, Slot, operators};
use crate::model::Ty;

family! {
    mod from = "`From`", "";
    trait[T] as Twins<T>: [From<T>];
    impl[T, U: From<T>] for U;
    rows {
        fn from(value: T) -> Self where [T: DeviceType, Self: DeviceType] => {Converts<T, Self>} is("convert");
    }
}

/// The twin of a type's `from`, which makes an `R` of a `T`. It is `From`'s, unless another crate's trait gives the type
/// one with another result.
#[allow(missing_docs, non_snake_case)]
pub trait AnyFrom<T, R> {
    type Source;
    fn from__needs_gpu_fn(value: T) -> Call<Self::Source, R>;
}

impl<T, U: From<T>> AnyFrom<T, U> for U {
    type Source = Std<from::rows::from, Converts<T, U>>;

    #[inline(always)]
    #[track_caller]
    fn from__needs_gpu_fn(value: T) -> Call<Self::Source, U> {
        Call::new(Self::from(value))
    }
}

family! {
    mod into = "`Into`", "";
    trait[U] as Twins<U>: [Into<U>];
    impl[U, T: Into<U>] for T;
    rows {
        fn into(self) -> U where [Self: DeviceType, U: DeviceType] => {(Converts<Self, U>, Hideable<fn(&Self, (), U)>)} is("convert");
    }
}

family! {
    mod try_from = "`TryFrom`", "";
    trait[T] as Twins<T>: [TryFrom<T>];
    impl[T, U: TryFrom<T>] for U;
    rows {
        fn try_from(value: T) -> Result<Self, Self::Error> where [T: DeviceType, Self: DeviceType, Self::Error: DeviceType] => {Tries<T, Self, Self::Error>} is("try_convert");
    }
}

family! {
    mod try_into = "`TryInto`", "";
    trait[U] as Twins<U>: [TryInto<U>];
    impl[U, T: TryInto<U>] for T;
    rows {
        fn try_into(self) -> Result<U, Self::Error> where [Self: DeviceType, U: DeviceType, Self::Error: DeviceType] => {Tries<Self, U, Self::Error>} is("try_convert");
    }
}

/// It turns a `T` into a `U`.
#[derive(Debug)]
pub struct Converts<T, U>(PhantomData<(T, U)>);

impl<T: DeviceType + Into<U>, U: DeviceType> Needs for Converts<T, U> {
    fn link(linker: &mut Linker, callee: &mut Callee) {
        let (from, to) = (T::cuda_type(linker), U::cuda_type(linker));
        let (operands, invoke) =
            ([Operand::of::<T>(linker), Operand::of::<U>(linker)], <operators::From as Invoke<U, T>>::invoke);
        callee.function = if std_converts(&from, &to) {
            format!("convert<{to}>")
        } else {
            let foreign = linker.foreign_conversion(operands);
            foreign.unwrap_or_else(|| linker.user_conversion::<operators::From, T, U>("from", invoke))
        };
        callee.receiver = Receiver::Typed(from);
    }
}

/// What `?` applies to, in a function whose result is `R`.
pub trait Residual<R> {
    /// Readies the device to convert its error.
    fn link(_: &mut Linker) {}
}

impl<T, U> Residual<Option<U>> for Option<T> {}

impl<T, U, E: DeviceType + Into<F>, F: DeviceType> Residual<Result<U, F>> for Result<T, E> {
    fn link(linker: &mut Linker) {
        let (from, to, mut conversion) = (E::cuda_type(linker), F::cuda_type(linker), Callee::default());
        if from != to {
            Converts::<E, F>::link(linker, &mut conversion);
            let declaration = format!("{to} converted_error(Exactly<{to}>, {from} error)");
            linker
                .definitions
                .overload(declaration, |out| out.returns(format_args!("{}(error)", conversion.function)));
        }
    }
}

impl Linker {
    /// Gives the types of the operand of a `?`, and of its function's result.
    pub fn residual<T: Residual<R>, R>(&mut self, _: Slot<T>, _: Slot<R>) {
        T::link(self);
    }
}

/// It turns a `T` into a `U`, or fails with an `E`.
#[derive(Debug)]
pub struct Tries<T, U, E>(PhantomData<(T, U, E)>);

impl<T: DeviceType, U: DeviceType, E: DeviceType> Needs for Tries<T, U, E> {
    fn link(linker: &mut Linker, callee: &mut Callee) {
        let (from, to, error) = (T::cuda_type(linker), U::cuda_type(linker), E::cuda_type(linker));
        let known = if error == Infallible::cuda_type(linker) {
            std_converts(&from, &to)
        } else if error == TryFromSliceError::cuda_type(linker) {
            matches!(to.referent(), Ty::Array(..))
        } else {
            from.primitive().and(to.primitive()).is_some()
        };
        callee.function = match known {
            true => format!("try_convert<{to}, {error}>"),
            false => linker.user_conversion::<operators::TryFrom, T, U>("try_from", || None),
        };
        callee.receiver = Receiver::Typed(from);
    }
}

/// Whether a `From` between these types is std's. The orphan rule keeps users from writing one of these shapes.
fn std_converts(from: &Ty, to: &Ty) -> bool {
    match (from, to) {
        _ if from == to => true,
        (Ty::Primitive(_), Ty::Primitive(_)) => true,
        (_, Ty::Option(value)) if **value == *from => true,
        (Ty::Ref(option), Ty::Option(value)) => matches!((&**option, &**value), (Ty::Option(_), Ty::Ref(_))),
        (Ty::Array(..), Ty::Tuple(parts)) | (Ty::Tuple(parts), Ty::Array(..)) => !parts.is_empty(),
        _ => false,
    }
}

prelude_types! {
    [] Infallible => Ty::Prelude("Infallible", Vec::new());
    [] TryFromIntError => Ty::Prelude("TryFromIntError", Vec::new());
    [] TryFromSliceError => Ty::Prelude("TryFromSliceError", Vec::new());
    [] CharTryFromError => Ty::Prelude("CharTryFromError", Vec::new());
    [] TryFromCharError => Ty::Prelude("TryFromCharError", Vec::new());
}
