//! Notices a method without `#[gpu_fn]` that hides a trait's.
//!
//! Such a method has no twin, so a loop would call the trait's, and rustc has no way to say which of the two
//! a call names. The linker therefore makes both calls on sample values, and compares what they do.

use std::any::type_name;
use std::marker::PhantomData;

use super::samples::{bits, small_values};
use super::substitute::Replacement;
use super::{Linker, Method, Slot, UserType};
use crate::base::quiet::{attempt, expect_panics};
use crate::link::types::GpuType;

const SAMPLES: usize = 24;

/// The source of a trait's method.
pub trait Signed {
    /// `fn(&Self, Arguments, Result)`, where the arguments are nested pairs of [`ByValue`] and [`ByReference`].
    type Signature;
}

impl<D, Receives, Signature> Signed for Method<D, Receives, Signature> {
    type Signature = Signature;
}

/// A type that may have a method without a twin: a derived one, or another crate's.
pub trait HasOwnMethods: GpuType {}

impl<T: UserType> HasOwnMethods for T {}

/// Stands for `&T` in a signature.
#[derive(Debug)]
pub struct ByReference<T: ?Sized>(PhantomData<T>);

/// An argument, or a tuple of them, that sample values can be made for.
pub trait Sampled {
    /// What the method takes.
    type Value: Copy;
    /// Some values.
    fn samples() -> Vec<Self::Value>;
}

/// Stands for `T` in a signature.
#[derive(Debug)]
pub struct ByValue<T: ?Sized>(PhantomData<T>);

impl<T: GpuType> Sampled for ByValue<T> {
    type Value = T;
    fn samples() -> Vec<T> {
        small_values(SAMPLES)
    }
}

impl<T: GpuType> Sampled for ByReference<T> {
    type Value = &'static T;
    fn samples() -> Vec<&'static T> {
        // Like the program that is being linked, these are made once and never freed.
        small_values(SAMPLES).leak().iter().collect()
    }
}

impl Sampled for () {
    type Value = ();
    fn samples() -> Vec<()> {
        vec![()]
    }
}

impl<First: Sampled, Rest: Sampled> Sampled for (First, Rest) {
    type Value = (First::Value, Rest::Value);
    fn samples() -> Vec<Self::Value> {
        let (first, rest) = (First::samples(), Rest::samples());
        let pairs = first.iter().flat_map(|&first| rest.iter().map(move |&rest| (first, rest)));
        // An odd stride meets every value of both sides.
        pairs.step_by((first.len() * rest.len() / SAMPLES) | 1).collect()
    }
}

/// Compares a method of `T` with the twin that a loop calls.
#[derive(Debug)]
pub struct Comparer<T, A, R>(PhantomData<(T, A, R)>);

impl<T: GpuType, A: Sampled, R: GpuType> Comparer<T, A, R> {
    /// `call` is the placeholder of a call of `method`, which has been linked.
    ///
    /// # Panics
    /// If the two differ. The CPU would call the wrong one too.
    #[track_caller]
    pub fn compare(
        self,
        linker: &mut Linker,
        [call, method]: [&str; 2],
        calls: [fn(&mut T, A::Value) -> R; 2],
    ) {
        // Made-up values must not be printed, and a loop may not end on them.
        let ends =
            matches!(&linker.frame().placeholders[call], Replacement::Call(callee) if !callee.open_ended);
        if !ends || !expect_panics() {
            return;
        }
        let differs = |receiver: T, arguments| {
            let [spelt, twin] = calls.map(|call| {
                let mut receiver = receiver;
                attempt(|| (call(&mut receiver, arguments), receiver)).map(|it| without_nan(&it))
            });
            spelt.zip(twin).is_some_and(|(spelt, twin)| spelt != twin)
        };
        let arguments = A::samples();
        assert!(
            !small_values(SAMPLES).iter().any(|&receiver| arguments.iter().any(|&it| differs(receiver, it))),
            "gpu-for: `{}::{method}` needs #[gpu_fn] to be called in a loop; it hides a trait's method of the same name",
            type_name::<T>()
        );
    }
}

/// The bits of a value, unless it has a NaN, whose payload may differ from one call to the next.
fn without_nan<T: GpuType>(value: &T) -> Option<Vec<u8>> {
    value.device_order(value, crate::link::types::Comparison::PartialEq).map(|_| bits(value))
}

/// Replaces a [`Comparer`] where nothing can hide the method. `S` is a stub on which the same calls compile.
#[derive(Debug)]
pub struct Unneeded<S>(PhantomData<S>);

impl<S> Unneeded<S> {
    /// Does nothing.
    pub fn compare<A>(self, _: &mut Linker, _: [&str; 2], _: [fn(&mut S, A); 2]) {}
}

/// Autoref specialisation. Only where the receiver is known to be such a type can it have a method of its own.
#[allow(missing_docs)]
pub mod levels {
    use super::*;

    pub trait MayBeHidden<T, A, R> {
        fn comparer<Stand>(&self, _: Stand) -> Comparer<T, A, R> {
            Comparer(PhantomData)
        }
    }

    impl<S: Signed<Signature = fn(&T, A, R)>, T: HasOwnMethods, A: Sampled, R: GpuType> MayBeHidden<T, A, R>
        for &Slot<S>
    {
    }

    pub trait CannotBeHidden {
        fn comparer<Stand>(&self, _: Stand) -> Unneeded<Stand> {
            Unneeded(PhantomData)
        }
    }

    impl<S> CannotBeHidden for Slot<S> {}
}
