//! The part of the standard library that loops can call.
//!
//! Each row of these tables becomes a twin (see [`Call`](crate::link::Call)) that rustc checks calls
//! against, the name of a function in the C++ prelude, and an entry in the manual.

#[macro_use]
pub mod table;

mod atomics;
pub mod chains;
pub mod conversions;
pub mod floats;
mod functions;
mod integers;
mod iterator_types;
mod iterators;
pub mod needs;
mod options;
mod slices;
mod trips;
mod unsupported;
mod values;
mod wrapping;

pub use floats::FloatExt;
pub use iterator_types::{DeviceIterator, Iterable};
pub use table::{Entry, Family};

macro_rules! families {
    ($($module:ident: $($(#[$condition:meta])? $family:ident),*;)*) => {
        /// Every twin, for a glob import that brings in no names.
        pub mod twins {
            pub use super::chains::{keys::Twins as _, totals::Twins as _};
            pub use super::conversions::AnyFrom as _;
            pub use super::unsupported::{Gathering as _, Growing as _, Texts as _};
            $($($(#[$condition])? pub use super::$module::$family::Twins as _;)*)*
        }

        /// The whole table, in the order of the manual.
        pub const FAMILIES: &[Family] = &[$($($module::$family::FAMILY,)*)* functions::FAMILY];
    };
}

families! {
    integers: integer, signed, unsigned, ascii, character;
    // A binding may have these twins for more types, and one type cannot have two.
    floats: #[cfg(not(feature = "generic-floats"))] float, primitive_float, extension;
    values: boolean, ordering, partial_eq, partial_ord, ord, cloning, default;
    // `AnyFrom` has its twin.
    conversions: #[cfg(false)] from, into, try_from, try_into;
    options: option, option_of_ref, option_of_option, option_of_pair, result;
    slices: slice, slice_of_arrays, array, vec, range, bounded_range, inclusive_range, chunks_exact, chunks_exact_mut;
    iterators: into_iterator, iterator, double_ended, exact_size;
    atomics: atomic, atomic_integer, atomic_bool;
}

/// The twins of std's traits under std's names, and those of numbers, for calls by a path such as `Ord::max`.
pub mod traits {
    pub use super::conversions::from::Twins as From;
    pub use super::conversions::into::Twins as Into;
    pub use super::conversions::try_from::Twins as TryFrom;
    pub use super::conversions::try_into::Twins as TryInto;
    pub use super::floats::float::Twins as Float;
    pub use super::floats::primitive_float::Twins as PrimitiveFloat;
    pub use super::integers::integer::Twins as Integer;
    pub use super::integers::signed::Twins as Signed;
    pub use super::iterators::double_ended::Twins as DoubleEndedIterator;
    pub use super::iterators::exact_size::Twins as ExactSizeIterator;
    pub use super::iterators::into_iterator::Twins as IntoIterator;
    pub use super::iterators::iterator::Twins as Iterator;
    pub use super::values::cloning::Twins as Clone;
    pub use super::values::default::Twins as Default;
    pub use super::values::ord::Twins as Ord;
    pub use super::values::partial_eq::Twins as PartialEq;
    pub use super::values::partial_ord::Twins as PartialOrd;
}
