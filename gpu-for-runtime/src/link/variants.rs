//! Which variant a path names. An import can give a variant any name, so the host tries samples.
//!
//! This is autoref specialisation on a [`Slot`]. rustc takes an inherent method if there is one, then
//! that of [`Derived`], and for any other type that of [`Other`].

use std::cmp::Ordering;

use super::samples::bits;
use super::substitute::Replacement;
use super::{Slot, Trusted, UserType};
use crate::link::types::decode;
use crate::model::Layout;

/// The name of a variant, as a C++ string literal.
pub type Name = &'static str;

/// The levels, for a glob import.
pub mod levels {
    pub use super::{Derived as _, Other as _};
}

impl Trusted<'_> {
    /// Says what the placeholder of a variant stands for.
    pub fn variant(&mut self, placeholder: &str, name: Name) {
        self.frame().placeholders.insert(placeholder.into(), Replacement::Text(name.into()));
    }
}

impl<T> Slot<Option<T>> {
    /// As [`Derived::variant_where`].
    pub fn variant_where(self, _: Name, matches: fn(&Option<T>) -> bool) -> Name {
        if matches(&None) { "\"None\"" } else { "\"Some\"" }
    }

    /// As [`Derived::unit_variant`].
    pub fn unit_variant(self, value: &Option<T>) -> Option<Name> {
        value.is_none().then_some("\"None\"")
    }
}

impl<T, E> Slot<Result<T, E>> {
    /// As [`Derived::variant_where`]. The path suits every `Result`, and this one has samples.
    pub fn variant_where(self, _: Name, matches: fn(&Result<(), ()>) -> bool) -> Name {
        if matches(&Ok(())) { "\"Ok\"" } else { "\"Err\"" }
    }
}

impl Slot<Ordering> {
    /// As [`Derived::variant_where`].
    pub fn variant_where(self, spelt: Name, matches: fn(&Ordering) -> bool) -> Name {
        let found = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter().find(matches);
        found.and_then(|value| self.unit_variant(&value)).unwrap_or(spelt)
    }

    /// As [`Derived::unit_variant`].
    pub fn unit_variant(self, value: &Ordering) -> Option<Name> {
        Some(match value {
            Ordering::Less => "\"Less\"",
            Ordering::Equal => "\"Equal\"",
            Ordering::Greater => "\"Greater\"",
        })
    }
}

/// The slot is that of a derived type.
pub trait Derived<T> {
    /// The variant whose values match. `spelt` is the name that the path ends in.
    fn variant_where(self, spelt: Name, matches: fn(&T) -> bool) -> Name;
    /// The variant of this value, if it has no fields.
    fn unit_variant(self, value: &T) -> Option<Name>;
}

impl<T: UserType> Derived<T> for Slot<T> {
    fn variant_where(self, spelt: Name, matches: fn(&T) -> bool) -> Name {
        let variants = T::SHAPE.variants;
        // A field may have no value to sample, so as few variants as possible are made.
        let named = T::SHAPE.by_name.binary_search_by_key(&spelt, |&tag| variants[tag].quoted_name);
        let named = named.ok().map(|position| T::SHAPE.by_name[position]);
        if named.is_some_and(|tag| variants.len() == 1 || matches(&sample(tag))) {
            return spelt;
        }
        let mut tags = Vec::from_iter((0..variants.len()).filter(|&tag| Some(tag) != named));
        tags.sort_by_key(|&tag| variants[tag].fields.len());
        let Some(last) = tags.pop() else { return spelt };
        variants[tags.into_iter().find(|&tag| matches(&sample(tag))).unwrap_or(last)].quoted_name
    }

    fn unit_variant(self, value: &T) -> Option<Name> {
        let variants = T::SHAPE.variants;
        let mut tag = 0;
        if variants.len() > 1 {
            let size = Layout::tag_size(variants.len());
            tag = bits(value)[..size].iter().rfold(0, |tag, &byte| tag << 8 | usize::from(byte));
        }
        variants[tag].fields.is_empty().then_some(variants[tag].quoted_name)
    }
}

/// A value of the variant with this tag, which leads an enum's bytes on the device.
fn sample<T: UserType>(tag: usize) -> T {
    let mut bytes = (tag as u32).to_le_bytes().to_vec();
    bytes.resize(T::LAYOUT.size, 0);
    decode(&bytes)
}

/// The slot is that of a type without variants.
pub trait Other<T> {
    /// As [`Derived::variant_where`].
    fn variant_where(self, spelt: Name, _: fn(&T) -> bool) -> Name;
    /// As [`Derived::unit_variant`].
    fn unit_variant(self, _: &T) -> Option<Name>;
}

impl<T> Other<T> for &Slot<T> {
    fn variant_where(self, spelt: Name, _: fn(&T) -> bool) -> Name {
        spelt
    }

    fn unit_variant(self, _: &T) -> Option<Name> {
        None
    }
}
