//! What the tokens alone must decide about std's names. rustc checks everything else.

/// Methods that write to their receiver, and so show a write to a capture.
pub const MUTATING: &[&str] = &[
    "as_mut",
    "as_mut_slice",
    "chunks_exact_mut",
    "chunks_mut",
    "clone_from_slice",
    "copy_from_slice",
    "copy_within",
    "as_chunks_mut",
    "as_flattened_mut",
    "first_chunk_mut",
    "last_chunk_mut",
    "split_at_mut_checked",
    "take_if",
    "fill",
    "fill_with",
    "first_mut",
    "get_mut",
    "get_or_insert",
    "get_or_insert_with",
    "insert",
    "iter_mut",
    "last_mut",
    "replace",
    "reverse",
    "rotate_left",
    "rotate_right",
    "sort",
    "sort_by",
    "sort_by_key",
    "sort_unstable",
    "sort_unstable_by",
    "sort_unstable_by_key",
    "split_at_mut",
    "split_first_mut",
    "split_last_mut",
    "swap",
    "swap_with_slice",
    "take",
];

/// Those of [`MUTATING`] that numbers or `Ordering` have too, where they write nothing.
pub const MUTATING_ONLY_SLICES: &[&str] = &["reverse", "rotate_left", "rotate_right"];

/// Those of [`MUTATING`] that assign every element and read none.
pub const OVERWRITING: &[&str] = &["clone_from_slice", "copy_from_slice", "fill"];

/// Methods whose result borrows their receiver, which therefore cannot be a copy of an element.
pub const BORROWING: &[&str] = &[
    "as_ref",
    "as_slice",
    "chunks",
    "chunks_exact",
    "as_chunks",
    "as_flattened",
    "first_chunk",
    "last_chunk",
    "split_at_checked",
    "first",
    "get",
    "iter",
    "last",
    "split_at",
    "split_first",
    "split_last",
    "windows",
];

/// Methods that give the shape of an array with several axes.
pub const MEASURING: &[&str] = &["dim", "ncols", "nrows"];

/// Free functions that have a module in the runtime's `library::functions`.
pub const FUNCTIONS: &[&str] = &[
    "drop",
    "from_fn",
    "identity",
    "max",
    "max_by",
    "max_by_key",
    "min",
    "min_by",
    "min_by_key",
    "once",
    "repeat",
    "repeat_n",
    "replace",
    "size_of",
    "successors",
    "swap",
    "take",
    "zip",
];

/// Traits whose name stands before a function, as in `Default::default()`.
pub const TRAITS: &[&str] = &[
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

/// Types that allocate.
pub const ALLOCATING: &[&str] = &[
    "Arc",
    "BTreeMap",
    "BTreeSet",
    "BinaryHeap",
    "Box",
    "HashMap",
    "HashSet",
    "Rc",
    "String",
    "Vec",
    "VecDeque",
];

/// The primitive types, whose names are in lower case like those of modules.
pub const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64",
    "u128", "usize",
];

/// The types of the half crate, whose names are in lower case too.
pub const HALVES: &[&str] = &["bf16", "f16"];

/// How many arguments the function at this position takes, if a std method or function expects one
/// there. A path in such a position is a function, as in `.map(f64::from)`, and not a value.
pub fn callback_arity(name: &str, position: usize) -> Option<usize> {
    Some(match (name, position) {
        (
            "fill_with" | "get_or_insert_with" | "ok_or_else" | "or_else" | "then_with" | "unwrap_or_else",
            0,
        ) => 0,
        (
            "all" | "and_then" | "any" | "filter" | "filter_map" | "find" | "find_map" | "flat_map"
            | "for_each",
            0,
        ) => 1,
        ("from_fn" | "is_none_or" | "is_ok_and" | "is_some_and" | "map" | "map_while" | "position", 0) => 1,
        ("max_by_key" | "min_by_key" | "skip_while" | "sort_unstable_by_key" | "take_while", 0)
        | ("map_or", 1) => 1,
        ("max_by" | "min_by" | "reduce" | "sort_unstable_by", 0) | ("fold", 1) => 2,
        ("inspect" | "is_err_and" | "map_err" | "partition_point" | "rfind" | "rposition" | "take_if", 0) => {
            1
        }
        ("binary_search_by", 0) | ("binary_search_by_key" | "map_or_else" | "successors", 1) => 1,
        ("max_by_key" | "min_by_key", 2) => 1,
        ("rfold" | "scan", 1) | ("max_by" | "min_by", 2) => 2,
        ("map_or_else", 0) => 0,
        _ => return None,
    })
}

/// The primitive type that stands alone before a function's name. `path` is without that name.
pub fn primitive_owner(path: &syn::ExprPath) -> Option<syn::Ident> {
    let owner = match (&path.qself, path.path.segments.first()) {
        (Some(qself), None) => quote::ToTokens::to_token_stream(&qself.ty),
        (None, Some(only)) if path.path.segments.len() == 1 => quote::ToTokens::to_token_stream(only),
        _ => return None,
    };
    syn::parse2(owner).ok().filter(|name: &syn::Ident| PRIMITIVES.iter().any(|primitive| name == primitive))
}

/// Whether the path of an associated item shows that it is a function of std's.
pub fn is_std_function(path: &syn::ExprPath) -> bool {
    const OF_TRAITS: &[&str] = &["clone", "cmp", "default", "from", "partial_cmp", "try_from"];
    let owners = [PRIMITIVES, HALVES, TRAITS, &["Complex", "Option", "Ordering", "Result"]].concat();
    let is_in = |back: usize, names: &[&str]| {
        path.path.segments.iter().rev().nth(back).is_some_and(|it| names.iter().any(|name| it.ident == name))
    };
    path.qself.is_some() || is_in(0, OF_TRAITS) || is_in(1, &owners)
}

/// The trait with the twin of a number's inherent method, for the names that users' numeric traits repeat.
pub fn inherent_twins(number: &syn::Ident, method: &syn::Ident) -> Option<syn::Ident> {
    const OF_FLOATS: &str = "abs acos acosh asin asinh atan atan2 atanh cbrt ceil clamp copysign cos cosh div_euclid exp \
        exp2 exp_m1 floor fract from_bits hypot is_finite is_infinite is_nan is_sign_negative is_sign_positive ln ln_1p log \
        log10 log2 max midpoint min mul_add powf powi recip rem_euclid round signum sin sin_cos sinh sqrt tan tanh to_bits \
        to_degrees to_radians total_cmp trunc";
    const OF_INTEGERS: &str = "abs_diff checked_add checked_div checked_mul checked_sub count_ones div_euclid isqrt \
        leading_zeros pow rem_euclid rotate_left rotate_right saturating_add saturating_mul saturating_sub trailing_zeros \
        wrapping_add wrapping_mul wrapping_sub";
    let is_in = |names: &str| names.split_whitespace().any(|name| method == name);
    let twins = match number.to_string().chars().next()? {
        'f' if is_in(OF_FLOATS) => "Float",
        'i' | 'u' if is_in(OF_INTEGERS) => "Integer",
        'i' if is_in("abs signum is_negative is_positive") => "Signed",
        _ => return None,
    };
    Some(quote::format_ident!("{twins}"))
}

/// Which parameter of which argument receives the items, for the methods that consume an iterator.
pub fn item_parameter(method: &str) -> Option<(usize, usize)> {
    match method {
        "filter_map" | "flat_map" | "for_each" | "map" => Some((0, 0)),
        "fold" => Some((1, 1)),
        _ => None,
    }
}

/// Methods that make or adapt an iterator, which no derived type is or gives.
pub const ITERATING: &[&str] =
    &["cloned", "copied", "enumerate", "into_iter", "iter", "iter_mut", "rev", "step_by", "zip"];

/// Adaptors that yield only items of their receiver.
pub const SELECTING: &[&str] = &["filter", "rev", "skip", "skip_while", "step_by", "take", "take_while"];

/// The name of a function's twin, which rustc resolves in its place.
pub fn twin(name: &syn::Ident) -> syn::Ident {
    quote::format_ident!("{}__needs_gpu_fn", name, span = name.span())
}

/// The methods of std that can panic at their caller's line.
const PANICKING: &str = "\
    abs as_chunks as_chunks_mut chunks chunks_exact chunks_exact_mut chunks_mut clamp clone_from_slice \
    copy_from_slice copy_within div_ceil div_euclid expect from_digit ilog ilog10 ilog2 is_digit isqrt \
    next_multiple_of next_power_of_two overflowing_div overflowing_div_euclid overflowing_rem \
    overflowing_rem_euclid pow product rem_euclid rotate_left rotate_right saturating_div split_at \
    split_at_mut step_by strict_abs strict_add strict_add_signed strict_add_unsigned strict_div \
    strict_div_euclid strict_mul strict_neg strict_pow strict_rem strict_rem_euclid strict_shl strict_shr \
    strict_sub strict_sub_signed strict_sub_unsigned sum swap swap_with_slice to_digit unwrap unwrap_err \
    windows wrapping_div wrapping_div_euclid wrapping_rem wrapping_rem_euclid";

/// The twin's name in a call. If no such twin exists, rustc offers one with a similar name, unless the
/// name comes from a macro. A panic would then have the macro's line, so [`PANICKING`] stay the user's.
pub fn called_twin(name: &syn::Ident) -> syn::Ident {
    let mut twin = twin(name);
    if !PANICKING.split_whitespace().any(|it| name == it) {
        twin.set_span(proc_macro2::Span::call_site().located_at(name.span()));
    }
    twin
}
