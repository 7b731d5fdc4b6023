//! num-traits' traits, for any type that has them. Each call leads to the method of the type at hand.
//!
//! half's types have `Float` and the overloaded names even where this feature is off.

#[cfg(feature = "num-traits")]
#[macro_use]
pub mod constants;
#[cfg(feature = "num-traits")]
mod casts;
pub mod float;
pub mod overloaded;

#[cfg(feature = "num-traits")]
pub use casts::NumCasts;

#[cfg(feature = "num-traits")]
exports! {
    float::Floats,
    constants::FloatConstants,
    constants::Zeros,
    constants::Ones,
    casts::FromPrimitives,
    casts::ToPrimitives,
    casts::AsPrimitives;
    listed casts::NumCasts, casts::OVERLOADED, constants::MATHEMATICAL;
    pub use super::overloaded::twins::*;
}
