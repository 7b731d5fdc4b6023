//! What the macros know of std's methods and functions, which is only what a name suggests.
//!
//! A macro cannot see a receiver's type, and a user's method may have any of these names. So whoever acts on a
//! fact must have rustc or the linker confirm it, or lose only speed if it is false.
//!
//! `tests/bodies/library/known_methods.rs` includes this file, to compare it with the runtime's `library`,
//! so it cannot import from this crate.

use std::fmt::Display;

use self::Combination::*;
use self::Fact::*;
use self::Stage::*;

/// One thing that is known of a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// It takes `&mut self`, so calling it on a capture is a write.
    Mutates,
    /// As [`Mutates`] on a slice. Numbers or `Ordering` have a method of this name that changes nothing.
    MutatesSlices,
    /// As [`Mutates`], and it assigns every element and reads none.
    Overwrites,
    /// Its result borrows its receiver, which therefore cannot be a copy of an element.
    Borrows,
    /// It takes `&self`, whatever the receiver is.
    Reads,
    /// It takes `&self` if the receiver is an array.
    ReadsArrays,
    /// On a number or another `Copy` value, it changes nothing and returns no borrow.
    Pure,
    /// It looks only at the length of an array.
    Length,
    /// It looks only at the shape of an array with several axes.
    Shape,
    /// It returns a raw pointer into its receiver.
    Address,
    /// It gives exclusive access to the contents of a lock or a `RefCell`.
    Locks,
    /// It gives the value inside an `Option` or a `Result`.
    Unwraps,
    /// It can panic, and reports its caller's line.
    Panics,
    /// It makes or adapts an iterator, so its receiver is no type with `#[derive(GpuType)]`.
    Iterates,
    /// It is a link of an iterator chain.
    Chains(Stage),
    /// The argument at this position is a function with so many parameters.
    Callback { at: usize, arity: usize },
    /// It passes each item of its receiver to this parameter of the function at this position.
    Items { at: usize, parameter: usize },
    /// `x = x.name(v)` is an accumulation.
    Combines(Combination),
    /// It is an inherent method of floats whose name users' numeric traits repeat.
    OfFloats,
    /// As [`OfFloats`], for those that no trait of floats in general has.
    OfPrimitiveFloats,
    /// As [`OfFloats`], for all integers.
    OfIntegers,
    /// As [`OfFloats`], for signed integers.
    OfSigned,
    /// It is a function of one of std's traits, whichever type stands before it.
    OfTraits,
    /// Nothing is known, but that a loop can call one of this name on something that is no value.
    OfArrays,
    /// It is a method of atomics. That does not count as [listed](is_listed), since many users' types have these names.
    OfAtomics,
    /// It is a free function, with a row in the runtime's `library::functions`.
    Free,
}

/// What a method does in an iterator chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It yields each element of an array, or each item of an iterator.
    Elements,
    /// It yields sub-slices of an array, and no more of them than that has elements.
    Pieces,
    /// It yields the value of each item, in some order.
    Keeps,
    /// It yields something else for each item.
    Maps,
    /// It yields some of the items.
    Selects,
    /// It yields something else for some of the items.
    SelectsAndMaps,
    Steps,
    Enumerates,
    Zips,
    /// It takes every item.
    Exhausts,
    /// It takes items, perhaps not all.
    Searches,
}

impl Stage {
    pub fn starts_chain(self) -> bool {
        matches!(self, Elements | Pieces)
    }

    pub fn ends_chain(self) -> bool {
        matches!(self, Exhausts | Searches)
    }
}

/// A binary operation that has no operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combination {
    Min,
    Max,
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    SaturatingAdd,
    SaturatingSub,
    SaturatingMul,
}

/// Whether the table says this of the name.
pub fn has(name: impl Display, fact: Fact) -> bool {
    facts(name).contains(&fact)
}

/// Whether the name is taken for std's.
pub fn is_listed(name: impl Display) -> bool {
    let facts = facts(name);
    !facts.is_empty() && !facts.contains(&OfAtomics)
}

/// Whether the method takes `&mut self`, on some type at least.
pub fn may_mutate(name: impl Display) -> bool {
    facts(name).iter().any(|fact| matches!(fact, Mutates | MutatesSlices | Overwrites))
}

/// Whether the method is [`Pure`], as are whole families of integer methods.
pub fn is_pure(name: impl Display) -> bool {
    let name = name.to_string();
    has(&name, Pure) || ["checked_", "saturating_", "wrapping_"].iter().any(|family| name.starts_with(family))
}

/// The number of parameters, if the argument at this position is a function, as in `.map(f64::from)`.
pub fn callback_arity(name: impl Display, position: usize) -> Option<usize> {
    facts(name).iter().find_map(|fact| match *fact {
        Callback { at, arity } if at == position => Some(arity),
        _ => None,
    })
}

/// Which argument receives the items of an iterator, and in which of its parameters.
pub fn item_parameter(name: impl Display) -> Option<(usize, usize)> {
    facts(name).iter().find_map(|fact| match *fact {
        Items { at, parameter } => Some((at, parameter)),
        _ => None,
    })
}

/// What the method does in an iterator chain.
pub fn stage(name: impl Display) -> Option<Stage> {
    facts(name).iter().find_map(|fact| match *fact {
        Chains(stage) => Some(stage),
        _ => None,
    })
}

/// The operation of a method that can accumulate.
pub fn combination(name: impl Display) -> Option<Combination> {
    facts(name).iter().find_map(|fact| match *fact {
        Combines(operation) => Some(operation),
        _ => None,
    })
}

/// The table's spelling of a method that gives a [`Shape`].
pub fn shape_method(name: impl Display) -> Option<&'static str> {
    row(name).filter(|(_, facts)| facts.contains(&Shape)).map(|(name, _)| name)
}

fn facts(name: impl Display) -> &'static [Fact] {
    row(name).map_or(&[], |(_, facts)| facts)
}

fn row(name: impl Display) -> Option<(&'static str, &'static [Fact])> {
    let name = name.to_string();
    let found = METHODS.binary_search_by_key(&name.trim_start_matches("r#"), |(name, _)| name);
    found.ok().map(|position| METHODS[position])
}

/// Sorted by name. A method of which nothing special is known needs no row.
pub const METHODS: &[(&str, &[Fact])] = &[
    ("abs", &[Pure, Panics, OfFloats, OfSigned]),
    ("abs_diff", &[Pure, OfIntegers]),
    ("acos", &[OfFloats]),
    ("acosh", &[OfFloats]),
    ("all", &[Callback { at: 0, arity: 1 }, Chains(Searches), Items { at: 0, parameter: 0 }]),
    ("and_then", &[Callback { at: 0, arity: 1 }]),
    ("any", &[Callback { at: 0, arity: 1 }, Chains(Searches), Items { at: 0, parameter: 0 }]),
    ("as_chunks", &[Borrows, ReadsArrays, Panics]),
    ("as_chunks_mut", &[Mutates, Panics]),
    ("as_flattened", &[Borrows, ReadsArrays]),
    ("as_flattened_mut", &[Mutates]),
    ("as_mut", &[Mutates]),
    ("as_mut_ptr", &[Address]),
    ("as_mut_ptr_range", &[Address]),
    ("as_mut_slice", &[Mutates]),
    ("as_ptr", &[Address]),
    ("as_ptr_range", &[Address]),
    ("as_ref", &[Borrows, ReadsArrays]),
    ("as_slice", &[Borrows, Reads]),
    ("asin", &[OfFloats]),
    ("asinh", &[OfFloats]),
    ("atan", &[OfFloats]),
    ("atan2", &[OfFloats]),
    ("atanh", &[OfFloats]),
    ("binary_search", &[ReadsArrays]),
    ("binary_search_by", &[ReadsArrays, Callback { at: 0, arity: 1 }]),
    ("binary_search_by_key", &[ReadsArrays, Callback { at: 1, arity: 1 }]),
    ("borrow_mut", &[Locks]),
    ("capacity", &[ReadsArrays]),
    ("cbrt", &[OfFloats]),
    ("ceil", &[Pure, OfFloats]),
    ("checked_add", &[OfIntegers]),
    ("checked_div", &[OfIntegers]),
    ("checked_mul", &[OfIntegers]),
    ("checked_sub", &[OfIntegers]),
    ("chunks", &[Borrows, ReadsArrays, Panics, Chains(Pieces)]),
    ("chunks_exact", &[Borrows, ReadsArrays, Panics, Chains(Pieces)]),
    ("chunks_exact_mut", &[Mutates, Panics, Chains(Pieces)]),
    ("chunks_mut", &[Mutates, Panics, Chains(Pieces)]),
    ("clamp", &[Pure, Panics, OfFloats]),
    ("clear", &[OfArrays]),
    ("clone", &[Reads, Pure, OfTraits]),
    ("clone_from_slice", &[Overwrites, Panics]),
    ("cloned", &[Iterates, Chains(Keeps)]),
    ("cmp", &[OfTraits]),
    ("column", &[Borrows, Panics]),
    ("column_mut", &[Mutates, Panics]),
    ("columns", &[OfArrays]),
    ("compare_exchange", &[OfAtomics, Panics]),
    ("compare_exchange_weak", &[OfAtomics, Panics]),
    ("concat", &[ReadsArrays]),
    ("contains", &[ReadsArrays]),
    ("copied", &[Iterates, Chains(Keeps)]),
    ("copy_from_slice", &[Overwrites, Panics]),
    ("copy_within", &[Mutates, Panics]),
    ("copysign", &[OfFloats]),
    ("cos", &[Pure, OfFloats]),
    ("cosh", &[OfFloats]),
    ("count", &[Chains(Exhausts)]),
    ("count_ones", &[OfIntegers]),
    ("default", &[OfTraits]),
    ("dim", &[Shape]),
    ("div_ceil", &[Panics]),
    ("div_euclid", &[Panics, OfPrimitiveFloats, OfIntegers]),
    ("dot", &[Panics]),
    ("drop", &[Free]),
    ("end", &[OfArrays]),
    ("ends_with", &[ReadsArrays]),
    ("enumerate", &[Iterates, Chains(Enumerates)]),
    ("eq", &[OfArrays]),
    ("exp", &[Pure, OfFloats]),
    ("exp2", &[OfFloats]),
    ("exp_m1", &[OfFloats]),
    ("expect", &[Unwraps, Panics]),
    ("extend", &[OfArrays]),
    ("extend_from_slice", &[OfArrays]),
    ("fence", &[OfAtomics, Free, Panics]),
    ("fetch_add", &[OfAtomics]),
    ("fetch_and", &[OfAtomics]),
    ("fetch_max", &[OfAtomics]),
    ("fetch_min", &[OfAtomics]),
    ("fetch_nand", &[OfAtomics]),
    ("fetch_not", &[OfAtomics]),
    ("fetch_or", &[OfAtomics]),
    ("fetch_sub", &[OfAtomics]),
    ("fetch_update", &[OfAtomics, Panics]),
    ("fetch_xor", &[OfAtomics]),
    ("fill", &[Overwrites]),
    ("fill_with", &[Mutates, Callback { at: 0, arity: 0 }]),
    ("filter", &[Callback { at: 0, arity: 1 }, Chains(Selects)]),
    ("filter_map", &[Callback { at: 0, arity: 1 }, Items { at: 0, parameter: 0 }, Chains(SelectsAndMaps)]),
    ("find", &[Callback { at: 0, arity: 1 }, Chains(Searches)]),
    ("find_map", &[Callback { at: 0, arity: 1 }, Chains(Searches), Items { at: 0, parameter: 0 }]),
    ("first", &[Borrows, ReadsArrays]),
    ("first_chunk", &[Borrows]),
    ("first_chunk_mut", &[Mutates]),
    ("first_mut", &[Mutates]),
    ("flat_map", &[Callback { at: 0, arity: 1 }, Items { at: 0, parameter: 0 }, Chains(Searches)]),
    ("floor", &[Pure, OfFloats]),
    ("fold", &[Callback { at: 1, arity: 2 }, Items { at: 1, parameter: 1 }, Chains(Exhausts)]),
    ("for_each", &[Callback { at: 0, arity: 1 }, Items { at: 0, parameter: 0 }, Chains(Exhausts)]),
    ("fract", &[OfFloats]),
    ("from", &[OfTraits]),
    ("from_bits", &[OfPrimitiveFloats]),
    ("from_digit", &[Panics]),
    ("from_fn", &[Callback { at: 0, arity: 1 }, Free]),
    ("ge", &[OfArrays]),
    ("get", &[Borrows, ReadsArrays]),
    ("get_mut", &[Mutates]),
    ("get_or_insert", &[Mutates]),
    ("get_or_insert_with", &[Mutates, Callback { at: 0, arity: 0 }]),
    ("gt", &[OfArrays]),
    ("hypot", &[Pure, OfFloats]),
    ("identity", &[Free]),
    ("ilog", &[Panics]),
    ("ilog10", &[Panics]),
    ("ilog2", &[Panics]),
    ("insert", &[Mutates]),
    ("inspect", &[Callback { at: 0, arity: 1 }, Chains(Keeps)]),
    ("into_iter", &[Iterates, Chains(Elements)]),
    ("is_digit", &[Panics]),
    ("is_empty", &[Length]),
    ("is_err_and", &[Callback { at: 0, arity: 1 }]),
    ("is_finite", &[Pure, OfFloats]),
    ("is_infinite", &[Pure, OfFloats]),
    ("is_nan", &[Pure, OfFloats]),
    ("is_negative", &[OfSigned]),
    ("is_none", &[Pure]),
    ("is_none_or", &[Callback { at: 0, arity: 1 }]),
    ("is_ok_and", &[Callback { at: 0, arity: 1 }]),
    ("is_positive", &[OfSigned]),
    ("is_sign_negative", &[Pure, OfFloats]),
    ("is_sign_positive", &[Pure, OfFloats]),
    ("is_some", &[Pure]),
    ("is_some_and", &[Callback { at: 0, arity: 1 }]),
    ("is_sorted", &[ReadsArrays]),
    ("is_sorted_by", &[ReadsArrays]),
    ("is_sorted_by_key", &[ReadsArrays]),
    ("isqrt", &[Panics, OfIntegers]),
    ("iter", &[Borrows, Reads, Iterates, Chains(Elements)]),
    ("iter_mut", &[Mutates, Iterates, Chains(Elements)]),
    ("last", &[Borrows, ReadsArrays]),
    ("last_chunk", &[Borrows]),
    ("last_chunk_mut", &[Mutates]),
    ("last_mut", &[Mutates]),
    ("le", &[OfArrays]),
    ("leading_zeros", &[OfIntegers]),
    ("len", &[Length]),
    ("ln", &[Pure, OfFloats]),
    ("ln_1p", &[OfFloats]),
    ("load", &[OfAtomics, Panics]),
    ("lock", &[Locks]),
    ("log", &[OfFloats]),
    ("log10", &[Pure, OfFloats]),
    ("log2", &[Pure, OfFloats]),
    ("lt", &[OfArrays]),
    ("map", &[Callback { at: 0, arity: 1 }, Items { at: 0, parameter: 0 }, Chains(Maps)]),
    ("map_err", &[Callback { at: 0, arity: 1 }]),
    ("map_or", &[Callback { at: 1, arity: 1 }]),
    ("map_or_else", &[Callback { at: 0, arity: 0 }, Callback { at: 1, arity: 1 }]),
    ("map_while", &[Callback { at: 0, arity: 1 }, Chains(SelectsAndMaps), Items { at: 0, parameter: 0 }]),
    ("max", &[Pure, Combines(Max), OfFloats, Free, Chains(Exhausts)]),
    ("max_by", &[Callback { at: 0, arity: 2 }, Callback { at: 2, arity: 2 }, Free, Chains(Exhausts)]),
    ("max_by_key", &[Callback { at: 0, arity: 1 }, Callback { at: 2, arity: 1 }, Free, Chains(Exhausts)]),
    ("midpoint", &[OfPrimitiveFloats]),
    ("min", &[Pure, Combines(Min), OfFloats, Free, Chains(Exhausts)]),
    ("min_by", &[Callback { at: 0, arity: 2 }, Callback { at: 2, arity: 2 }, Free, Chains(Exhausts)]),
    ("min_by_key", &[Callback { at: 0, arity: 1 }, Callback { at: 2, arity: 1 }, Free, Chains(Exhausts)]),
    ("mul_add", &[Pure, OfFloats]),
    ("ncols", &[Shape]),
    ("ne", &[OfArrays]),
    ("next_multiple_of", &[Panics]),
    ("next_power_of_two", &[Panics]),
    ("nrows", &[Shape]),
    ("nth", &[Chains(Searches)]),
    ("ok_or_else", &[Callback { at: 0, arity: 0 }]),
    ("once", &[Free]),
    ("or_else", &[Callback { at: 0, arity: 0 }]),
    ("outer_iter", &[OfArrays]),
    ("overflowing_div", &[Panics]),
    ("overflowing_div_euclid", &[Panics]),
    ("overflowing_rem", &[Panics]),
    ("overflowing_rem_euclid", &[Panics]),
    ("par_chunks", &[ReadsArrays]),
    ("par_chunks_exact", &[ReadsArrays]),
    ("par_iter", &[Reads]),
    ("par_windows", &[ReadsArrays]),
    ("partial_cmp", &[OfTraits]),
    ("partition_point", &[ReadsArrays, Callback { at: 0, arity: 1 }]),
    ("pop", &[OfArrays]),
    ("position", &[Callback { at: 0, arity: 1 }, Chains(Searches), Items { at: 0, parameter: 0 }]),
    ("pow", &[Pure, Panics, OfIntegers]),
    ("powf", &[Pure, OfFloats]),
    ("powi", &[Pure, OfFloats]),
    ("product", &[Panics, Chains(Exhausts)]),
    ("push", &[OfArrays]),
    ("rchunks", &[ReadsArrays]),
    ("recip", &[Pure, OfFloats]),
    ("reduce", &[Callback { at: 0, arity: 2 }, Chains(Exhausts)]),
    ("rem_euclid", &[Panics, OfPrimitiveFloats, OfIntegers]),
    ("repeat", &[ReadsArrays, Free]),
    ("repeat_n", &[Free]),
    ("replace", &[Mutates, Free]),
    ("resize", &[OfArrays]),
    ("rev", &[Iterates, Chains(Keeps)]),
    ("reverse", &[MutatesSlices]),
    ("rfind", &[Callback { at: 0, arity: 1 }, Chains(Searches)]),
    ("rfold", &[Callback { at: 1, arity: 2 }, Chains(Exhausts), Items { at: 1, parameter: 1 }]),
    ("rotate_left", &[MutatesSlices, Panics, OfIntegers]),
    ("rotate_right", &[MutatesSlices, Panics, OfIntegers]),
    ("round", &[Pure, OfFloats]),
    ("row", &[Borrows, Panics]),
    ("row_mut", &[Mutates, Panics]),
    ("rows", &[OfArrays]),
    ("rposition", &[Callback { at: 0, arity: 1 }, Chains(Searches), Items { at: 0, parameter: 0 }]),
    ("saturating_add", &[Combines(SaturatingAdd), OfIntegers]),
    ("saturating_div", &[Panics]),
    ("saturating_mul", &[Combines(SaturatingMul), OfIntegers]),
    ("saturating_sub", &[Combines(SaturatingSub), OfIntegers]),
    ("scan", &[Callback { at: 1, arity: 2 }, Chains(SelectsAndMaps)]),
    ("shape", &[Shape]),
    ("signum", &[Pure, OfFloats, OfSigned]),
    ("sin", &[Pure, OfFloats]),
    ("sin_cos", &[OfFloats]),
    ("sinh", &[OfFloats]),
    ("size_of", &[Free]),
    ("skip", &[Chains(Selects)]),
    ("skip_while", &[Callback { at: 0, arity: 1 }, Chains(Selects)]),
    ("sort", &[Mutates]),
    ("sort_by", &[Mutates]),
    ("sort_by_key", &[Mutates]),
    ("sort_unstable", &[Mutates]),
    ("sort_unstable_by", &[Mutates, Callback { at: 0, arity: 2 }]),
    ("sort_unstable_by_key", &[Mutates, Callback { at: 0, arity: 1 }]),
    ("split_at", &[Borrows, ReadsArrays, Panics]),
    ("split_at_checked", &[Borrows]),
    ("split_at_mut", &[Mutates, Panics]),
    ("split_at_mut_checked", &[Mutates]),
    ("split_first", &[Borrows, ReadsArrays]),
    ("split_first_mut", &[Mutates]),
    ("split_last", &[Borrows, ReadsArrays]),
    ("split_last_mut", &[Mutates]),
    ("sqrt", &[Pure, OfFloats]),
    ("start", &[OfArrays]),
    ("starts_with", &[ReadsArrays]),
    ("step_by", &[Panics, Iterates, Chains(Steps)]),
    ("store", &[OfAtomics, Panics]),
    ("strict_abs", &[Panics]),
    ("strict_add", &[Panics]),
    ("strict_add_signed", &[Panics]),
    ("strict_add_unsigned", &[Panics]),
    ("strict_div", &[Panics]),
    ("strict_div_euclid", &[Panics]),
    ("strict_mul", &[Panics]),
    ("strict_neg", &[Panics]),
    ("strict_pow", &[Panics]),
    ("strict_rem", &[Panics]),
    ("strict_rem_euclid", &[Panics]),
    ("strict_shl", &[Panics]),
    ("strict_shr", &[Panics]),
    ("strict_sub", &[Panics]),
    ("strict_sub_signed", &[Panics]),
    ("strict_sub_unsigned", &[Panics]),
    ("successors", &[Callback { at: 1, arity: 1 }, Free]),
    ("sum", &[Panics, Chains(Exhausts)]),
    ("swap", &[Mutates, Panics, Free]),
    ("swap_with_slice", &[Mutates, Panics]),
    ("take", &[Mutates, Free, Chains(Selects)]),
    ("take_if", &[Mutates, Callback { at: 0, arity: 1 }]),
    ("take_while", &[Callback { at: 0, arity: 1 }, Chains(Selects)]),
    ("tan", &[OfFloats]),
    ("tanh", &[OfFloats]),
    ("then_with", &[Callback { at: 0, arity: 0 }]),
    ("to_bits", &[Pure, OfPrimitiveFloats]),
    ("to_degrees", &[OfFloats]),
    ("to_digit", &[Panics]),
    ("to_owned", &[Reads]),
    ("to_radians", &[OfFloats]),
    ("to_string", &[Pure]),
    ("to_vec", &[Reads]),
    ("total_cmp", &[OfPrimitiveFloats]),
    ("trailing_zeros", &[OfIntegers]),
    ("trunc", &[OfFloats]),
    ("try_from", &[OfTraits]),
    ("unwrap", &[Pure, Unwraps, Panics]),
    ("unwrap_err", &[Panics]),
    ("unwrap_or", &[Pure]),
    ("unwrap_or_else", &[Unwraps, Callback { at: 0, arity: 0 }]),
    ("view", &[OfArrays]),
    ("windows", &[Borrows, ReadsArrays, Panics, Chains(Pieces)]),
    ("wrapping_add", &[Combines(WrappingAdd), OfIntegers]),
    ("wrapping_div", &[Panics]),
    ("wrapping_div_euclid", &[Panics]),
    ("wrapping_mul", &[Combines(WrappingMul), OfIntegers]),
    ("wrapping_rem", &[Panics]),
    ("wrapping_rem_euclid", &[Panics]),
    ("wrapping_sub", &[Combines(WrappingSub), OfIntegers]),
    ("write", &[Locks]),
    ("zip", &[Iterates, Free, Chains(Zips)]),
];
