//! The types of device code. `Display` gives a type's name in C++.

use std::fmt::{self, Display};

use super::Primitive;

/// A type as the device has it. Rust's lifetimes and `mut` are gone, and some types share a form.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// A number, `bool` or `char`.
    Primitive(Primitive),
    /// `(A, B)`
    Tuple(Vec<Ty>),
    /// `[T; N]`
    Array(Box<Ty>, usize),
    /// `[T]`
    Slice(Box<Ty>),
    /// An array with this many axes.
    Strided(Box<Ty>, usize),
    /// `str`
    Str,
    /// An element of a `str`.
    Utf8,
    /// `&T` or `&mut T`
    Ref(Box<Ty>),
    /// `Option<T>`
    Option(Box<Ty>),
    /// The range of this name in `std::ops`, with the type of its bounds if it has any.
    Range(&'static str, Option<Box<Ty>>),
    /// `Wrapping`, `Saturating` or `Reverse`, by its name in the prelude.
    Wrapper(&'static str, Box<Ty>),
    /// Any other type of the prelude, such as an iterator.
    Prelude(&'static str, Vec<TemplateArgument>),
    /// A struct that the linker has defined, for a derived or foreign type or a function pointer.
    Defined(String),
}

/// What stands between a template's angle brackets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum TemplateArgument {
    Type(Ty),
    Count(usize),
    Flag(bool),
}

impl Ty {
    /// `()`
    pub const UNIT: Self = Self::Tuple(Vec::new());

    /// The primitive that it is, if any.
    pub fn primitive(&self) -> Option<Primitive> {
        if let Self::Primitive(primitive) = self { Some(*primitive) } else { None }
    }

    /// Whether it is a `Wrapping` or a `Saturating` of a primitive, which has arithmetic.
    pub fn wraps_primitive(&self) -> bool {
        matches!(self, Self::Wrapper("Wrapped" | "Saturated", inner) if inner.primitive().is_some())
    }

    /// What lies behind any references.
    pub fn referent(&self) -> &Self {
        if let Self::Ref(target) = self { target.referent() } else { self }
    }

    /// Whether it is `target` or `&target`.
    pub fn is_or_borrows(&self, target: &Self) -> bool {
        self == target || matches!(self, Self::Ref(inner) if **inner == *target)
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Primitive(primitive) => f.write_str(primitive.cuda_name()),
            Self::Tuple(parts) if parts.is_empty() => f.write_str("Unit"),
            Self::Tuple(parts) => instance(f, format_args!("Tuple{}", parts.len()), parts),
            Self::Array(item, len) => write!(f, "Array<{item}, {len}>"),
            Self::Slice(item) => write!(f, "Slice<{item}>"),
            Self::Strided(item, rank) => write!(f, "Strided<Slice<{item}>, {rank}>"),
            Self::Str => f.write_str("Str"),
            Self::Utf8 => f.write_str("Utf8"),
            Self::Ref(target) => write!(f, "Ref<{target}>"),
            Self::Option(value) => write!(f, "Option<{value}>"),
            Self::Range(name, bound) => instance(f, name, bound.as_slice()),
            Self::Wrapper(name, inner) => write!(f, "{name}<{inner}>"),
            Self::Prelude(name, arguments) => instance(f, name, arguments),
            Self::Defined(name) => f.write_str(name),
        }
    }
}

/// `name<a, b>`, or `name` where there are no arguments.
fn instance(f: &mut fmt::Formatter<'_>, name: impl Display, arguments: &[impl Display]) -> fmt::Result {
    let Some((first, rest)) = arguments.split_first() else { return write!(f, "{name}") };
    write!(f, "{name}<{first}")?;
    rest.iter().try_for_each(|argument| write!(f, ", {argument}"))?;
    f.write_str(">")
}

impl Display for TemplateArgument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(ty) => write!(f, "{ty}"),
            Self::Count(count) => write!(f, "{count}"),
            Self::Flag(flag) => write!(f, "{flag}"),
        }
    }
}

impl From<Ty> for TemplateArgument {
    fn from(ty: Ty) -> Self {
        Self::Type(ty)
    }
}

impl From<usize> for TemplateArgument {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl From<bool> for TemplateArgument {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}
