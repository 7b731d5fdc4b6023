//! The few names from other crates that a macro must tell by their spelling. All else that is known of those crates
//! is in the runtime's `ecosystem`.

/// Types whose names are in lower case, like those of modules.
pub const LOWER_CASE_TYPES: &[&str] = &["bf16", "f16"];

/// Types whose functions can be kept as values, as in `let f = Complex::norm`.
pub const WITH_VALUE_TWINS: &[&str] = &["Complex", "bf16", "f16"];

/// Traits that a call may name, as `NumCast::from(x)` does. The runtime's `ecosystem::traits` has their twins.
pub const WITH_TWINS: &[&str] = &["NumCast", "SeedableRng"];

/// The bounds of random number generators, which cannot be copied and so are no `GpuType`s.
pub const GENERATORS: &[&str] = &["Rng", "RngCore", "RngExt", "SeedableRng"];

/// Functions that a type can have twice, with different results. `f32::from(x)` is `From`'s or `NumCast`'s.
pub const OVERLOADED: &[&str] = &["from", "from_f32", "from_f64", "to_f32", "to_f64"];
