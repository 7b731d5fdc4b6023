//! half's `f16` and `bf16`. As there, arithmetic is done in `f32` and rounded to the nearest even.

mod formats;
mod methods;
mod operators;

use half::{bf16, f16};

use super::binding::*;
#[cfg(not(feature = "num-traits"))]
use super::num_traits::float;

exports! {
    methods::Halves,
    #[cfg(not(feature = "num-traits"))] float::Floats;
    listed methods::CONVERSIONS;
    pub use crate::ecosystem::num_traits::overloaded::twins::*;
}

macro_rules! halves {
    ($($half:ident)*) => {$(
        value_types! {
            [] $half: [u16; 1] = |linker| outline::<Self>(linker, stringify!($half), fields(&["bits"], 1), operators::answer::<Self>),
            Row as [u16; 1]: |it: Self| [it.to_bits()], |[bits]: [u16; 1]| Self::from_bits(bits), {
                const WIDENS_TOTALS: bool = true;

                fn device_order(&self, other: &Self, _: crate::link::types::Comparison) -> Option<std::cmp::Ordering> {
                    self.partial_cmp(other)
                }
            };
        }

        #[cfg(feature = "num-traits")]
        float_constants!($half);
    )*};
}

halves!(f16 bf16);
