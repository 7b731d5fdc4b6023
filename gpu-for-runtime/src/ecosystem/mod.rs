//! Other crates' types: std's number wrappers, and the rest behind the feature of their crate's name.

#[cfg(feature = "num-complex")]
mod complex;
#[cfg(feature = "half")]
mod half;
#[cfg(feature = "ndarray")]
pub mod ndarray;
mod wrapping;
