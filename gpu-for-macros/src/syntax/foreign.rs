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

/// Functions that make a generator. Nothing else shows its type, so their result must raise the error that names the feature.
pub const SEEDING: &[&str] = &["from_rng", "seed_from_u64"];

/// Functions of traits that a program often imports for no other use. A twin alone would leave the import unused.
#[rustfmt::skip]
const IMPORTED: &[&str] = &[
    "from_seed", "next_u32", "next_u64", "random", "random_bool", "random_range", "random_ratio", "sample",
    "as_", "epsilon", "is_one", "is_zero", "one", "zero",
];

/// Whether rustc must see a call as the user spelt it, beside that of its twin.
pub fn is_also_spelt(name: &str) -> bool {
    let is_swizzle = (2..=4).contains(&name.len()) && name.chars().all(|it| "xyzw".contains(it));
    let is_cast = ["from_", "to_"]
        .iter()
        .filter_map(|it| name.strip_prefix(it))
        .any(|it| super::std_types::PRIMITIVES.contains(&it));
    [OVERLOADED, SEEDING, IMPORTED].iter().any(|names| names.contains(&name)) || is_swizzle || is_cast
}
