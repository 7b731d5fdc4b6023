//! Other crates' types, each in the folder and behind the feature of its crate's name.
//!
//! ndarray's are containers, which a loop captures. All others are values, and are built with [`binding`].

use crate::library::Family;

#[cfg(feature = "bindings")]
#[macro_use]
pub mod binding;
#[cfg(any(feature = "num-traits", feature = "half"))]
#[macro_use]
mod num_traits;

#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "half")]
mod half;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
pub mod ndarray;
#[cfg(feature = "num-complex")]
mod num_complex;
#[cfg(feature = "rand")]
mod rand;

macro_rules! bindings {
    ($($feature:literal: $folder:ident,)*) => {
        /// Every twin, for a glob import that brings in no names.
        pub mod twins {
            $(#[cfg(feature = $feature)] pub use super::$folder::twins::*;)*
            #[cfg(feature = "ndarray")]
            pub use super::ndarray::methods::{matrix::Twins as _, shaped::Twins as _, vector::Twins as _};
        }

        /// Each enabled feature, with the functions that it adds.
        pub const BINDINGS: &[(&str, &[Family])] = &[$(#[cfg(feature = $feature)] ($feature, $folder::FAMILIES),)*];
    };
}

bindings! {
    "glam": glam,
    "half": half,
    "nalgebra": nalgebra,
    "num-complex": num_complex,
    "num-traits": num_traits,
    "rand": rand,
}

/// The twins of traits that a call may name, under the traits' names.
pub mod traits {
    #[cfg(feature = "num-traits")]
    pub use super::num_traits::NumCasts as NumCast;
    #[cfg(feature = "rand")]
    pub use super::rand::Seedable as SeedableRng;

    /// The crates' own traits, for a glob import that brings in no names.
    pub mod foreign {
        #[cfg(feature = "glam")]
        pub use glam::{Vec2Swizzles as _, Vec3Swizzles as _, Vec4Swizzles as _};
        #[cfg(feature = "num-traits")]
        pub use num_traits::{
            AsPrimitive as _, Float as _, FromPrimitive as _, One as _, ToPrimitive as _, Zero as _,
        };
        #[cfg(feature = "rand")]
        pub use rand::{Rng as _, RngExt as _, SeedableRng as _, distr::Distribution as _};
    }
}

/// The methods of containers, which like those of slices are functions of the prelude.
pub const ARRAY_FAMILIES: &[Family] = &[
    #[cfg(feature = "ndarray")]
    ndarray::methods::shaped::FAMILY,
    #[cfg(feature = "ndarray")]
    ndarray::methods::vector::FAMILY,
    #[cfg(feature = "ndarray")]
    ndarray::methods::matrix::FAMILY,
];
