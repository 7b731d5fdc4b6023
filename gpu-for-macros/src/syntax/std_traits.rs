//! What the macros know of std's traits, by name.

/// Those that a call may name, as `Default::default()` does. The runtime's `library::traits` has their twins.
pub const WITH_TWINS: &[&str] = &[
    "Clone",
    "Default",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "From",
    "Into",
    "IntoIterator",
    "Iterator",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "TryFrom",
    "TryInto",
];

/// Those whose impls `#[gpu_fn]` translates: operators, comparisons, conversions and sums.
pub const OPERATORS: &[&str] = &[
    "Add",
    "AddAssign",
    "BitAnd",
    "BitAndAssign",
    "BitOr",
    "BitOrAssign",
    "BitXor",
    "BitXorAssign",
    "Deref",
    "DerefMut",
    "Div",
    "DivAssign",
    "Index",
    "IndexMut",
    "Mul",
    "MulAssign",
    "Neg",
    "Not",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Rem",
    "RemAssign",
    "Shl",
    "ShlAssign",
    "Shr",
    "ShrAssign",
    "Sub",
    "SubAssign",
    "From",
    "Product",
    "Sum",
    "TryFrom",
];

/// Those whose impls need no device code. The host evaluates `Default`.
pub const HOST_ONLY: &[&str] = &["Clone", "Copy", "Default", "Eq"];

/// The operators that have an `Output`.
pub const ARITHMETIC: &[&str] =
    &["Add", "BitAnd", "BitOr", "BitXor", "Div", "Mul", "Neg", "Not", "Rem", "Shl", "Shr", "Sub"];

/// Other bounds that show a type to be no reference.
pub const OF_VALUES: &[&str] = &["AddAssign", "Default", "From", "Product", "Sum"];

/// The bounds of closures, whose types Rust cannot name and C++ must therefore deduce.
pub const CALLABLE: &[&str] = &["Fn", "FnMut", "FnOnce", "GpuFn"];

/// The bounds of iterators, each with the runtime's trait for those that the device has.
pub const ITERATING: &[(&str, &str)] = &[
    ("DoubleEndedIterator", "DeviceIterator"),
    ("ExactSizeIterator", "DeviceIterator"),
    ("IntoIterator", "Iterable"),
    ("Iterator", "DeviceIterator"),
];

/// Supertraits that rule out both `dyn` and slices.
pub const SIZED: &[&str] = &["Clone", "Copy", "Default", "GpuType", "GpuView", "Sized"];
