//! `From`, `Into`, `TryFrom` and `TryInto`.

use std::array::TryFromSliceError;
use std::char::{CharTryFromError, TryFromCharError};
use std::convert::Infallible;
use std::marker::PhantomData;
use std::num::TryFromIntError;

use super::needs::{Hideable, Needs};
use crate::link::lookup::Invoke;
use crate::link::types::DeviceType;
use crate::link::{Callee, Linker, Receiver, Slot, operators};

family! {
    mod from = "`From`", "";
    trait[T] as Twins<T>: [From<T>];
    impl[T, U: From<T>] for U;
    rows {
        fn from(value: T) -> Self where [T: DeviceType, Self: DeviceType] => {Converts<T, Self>} is("convert");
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
        callee.function = match crate::ecosystem::conversion(&from, &to) {
            Some(function) => function,
            None if std_converts(&from, &to) => format!("convert<{to}>"),
            None => linker
                .user_conversion::<operators::From, T, U>("from", <operators::From as Invoke<U, T>>::invoke),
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
            linker.overload(declaration, |out| out.returns(format_args!("{}(error)", conversion.function)));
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
        let known = match error.as_str() {
            "Infallible" => std_converts(&from, &to),
            "TryFromSliceError" => to.trim_start_matches("Ref<").starts_with("Array<"),
            _ => is_primitive(&from) && is_primitive(&to),
        };
        callee.function = match known {
            true => format!("try_convert<{to}, {error}>"),
            false => linker.user_conversion::<operators::TryFrom, T, U>("try_from", || None),
        };
        callee.receiver = Receiver::Typed(from);
    }
}

/// Whether a `From` between these C++ types is std's. The orphan rule keeps users from writing one of these shapes.
fn std_converts(from: &str, to: &str) -> bool {
    let regroups = |array: &str, tuple: &str| {
        array.starts_with("Array<") && tuple.starts_with("Tuple") && tuple.ends_with('>')
    };
    from == to
        || (is_primitive(from) && is_primitive(to))
        || to == format!("Option<{from}>")
        || (from.starts_with("Ref<Option<") && to.starts_with("Option<Ref<"))
        || regroups(from, to)
        || regroups(to, from)
}

fn is_primitive(cuda_type: &str) -> bool {
    let bits = cuda_type.strip_prefix(['i', 'u', 'f']);
    matches!(cuda_type, "bool" | "Char") || matches!(bits, Some("8" | "16" | "32" | "64" | "128" | "size"))
}

macro_rules! errors {
    ($($error:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: the prelude defines this C++ type to match.
        unsafe impl DeviceType for $error {
            fn cuda_type(_: &mut Linker) -> String {
                stringify!($error).into()
            }
        }
    )*};
}

errors!(Infallible, TryFromIntError, TryFromSliceError, CharTryFromError, TryFromCharError);
