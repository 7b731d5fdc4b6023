//! The types of device code. `Display` gives a type's name in C++.

use std::fmt::{self, Debug, Display};
use std::hash::{Hash, Hasher};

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
    /// An instance of a template that has arithmetic of its own.
    Number(&'static dyn Number, Box<TemplateArgument>),
    /// Any other type of the prelude, such as an iterator.
    Prelude(&'static str, Vec<TemplateArgument>),
    /// A struct that the linker has defined, for a derived type or a function pointer.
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

/// A template of the prelude for a library's numbers, such as `Complex`. The library's impls cannot be marked,
/// so this says which of them the prelude has.
pub trait Number: Debug + Sync {
    /// Its name, which no other has.
    fn name(&self) -> &'static str;

    /// Whether the prelude has the operators between these types, one of which is an instance of this.
    fn has_operators(&self, left: &Ty, right: &Ty) -> bool;

    /// The prelude's function for the `sum` or `product` of items of an instance.
    fn total(&self, method: &str, of: &Ty) -> Option<String>;

    /// The prelude's function for a `From` between these types, one of which is an instance of this.
    fn conversion(&self, _from: &Ty, _to: &Ty) -> Option<String> {
        None
    }
}

impl Ty {
    /// `()`
    pub const UNIT: Self = Self::Tuple(Vec::new());

    /// The instance of `number` with this argument.
    pub fn of_number(number: &'static dyn Number, argument: impl Into<TemplateArgument>) -> Self {
        Self::Number(number, Box::new(argument.into()))
    }

    /// The primitive that it is, if any.
    pub fn primitive(&self) -> Option<Primitive> {
        if let Self::Primitive(primitive) = self { Some(*primitive) } else { None }
    }

    /// The template of numbers that it is an instance of, if any.
    pub fn number(&self) -> Option<&'static dyn Number> {
        if let Self::Number(number, _) = self { Some(*number) } else { None }
    }

    /// Its `T`, if it is `number<T>`.
    pub fn part_in(&self, number: &dyn Number) -> Option<&Self> {
        match self {
            Self::Number(own, argument) if own.name() == number.name() => match &**argument {
                TemplateArgument::Type(part) => Some(part),
                _ => None,
            },
            _ => None,
        }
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
            Self::Number(number, argument) => write!(f, "{}<{argument}>", number.name()),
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

impl PartialEq for dyn Number {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for dyn Number {}

impl Hash for dyn Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}
