//! Functions with no parameters, which the host evaluates.

use num_traits::{Float, One, Zero};

use crate::ecosystem::binding::*;
use crate::library::{Entry, Family};

#[binding("`Float`", impl<T: Float + GpuType> FloatConstants for T;)]
pub trait FloatConstants: GpuType {
    #[constant]
    fn nan() -> Self;
    #[constant]
    fn infinity() -> Self;
    #[constant]
    fn neg_infinity() -> Self;
    #[constant]
    fn neg_zero() -> Self;
    #[constant]
    fn min_value() -> Self;
    #[constant]
    fn min_positive_value() -> Self;
    #[constant]
    fn max_value() -> Self;
    #[constant]
    fn epsilon() -> Self;
}

#[binding("`Zero` and `One`", impl<T: Zero + GpuType> Zeros for T;)]
pub trait Zeros: GpuType {
    #[constant]
    fn zero() -> Self;
    #[code(equals(linker, "is_zero", &Self::zero()))]
    fn is_zero(&self) -> bool;
}

#[binding("`Zero` and `One`", impl<T: One + GpuType> Ones for T;)]
pub trait Ones: GpuType {
    #[constant]
    fn one() -> Self;
    #[code(equals(linker, "is_one", &Self::one()))]
    fn is_one(&self) -> bool
    where
        Self: PartialEq;
}

/// A method that compares with a constant. A type of the user's may mean something else by it.
fn equals<T: GpuType>(linker: &mut Linker, name: &str, value: &T) -> Callee {
    let ty = T::cuda_type(linker);
    if ty.primitive().is_none() && linker.outline(&ty).is_none() {
        return unsupported::<T>(linker, name);
    }
    T::link_comparison(linker, crate::link::types::Comparison::PartialEq);
    as_method(Callee::plain(format!("equal_to({})", linker.constant(value))))
}

macro_rules! mathematical {
    ($($name:ident)*) => {
        /// `FloatConst`, for the manual.
        pub const MATHEMATICAL: Family = Family { title: "`FloatConst`", entries: &[$(Entry::bound(stringify!($name))),*] };

        /// Gives a type the functions of `FloatConst`. Their names look like those of variants, so the linker finds
        /// them by their types.
        macro_rules! float_constants {
            ($float:ty) => {$(
                const _: () = {
                    use $crate::link::{GPU_FOR_REGISTRY, Registered, identify};

                    #[linkme::distributed_slice(GPU_FOR_REGISTRY)]
                    // SAFETY: the device gets the value of the function that is named.
                    static REGISTERED: Registered = Registered::function(unsafe {
                        $crate::contract::MarkedFunction::new(
                            || identify(&<$float as ::num_traits::FloatConst>::$name),
                            |linker| constant(linker, &<$float as ::num_traits::FloatConst>::$name()),
                        )
                    });
                };
            )*};
        }
    };
}

mathematical!(
    E PI TAU FRAC_1_PI FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
    SQRT_2 FRAC_1_SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2
);

float_constants!(f32);
float_constants!(f64);
