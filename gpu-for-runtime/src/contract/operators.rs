//! std's operator traits, as types that a [`Marked`](super::Marked) impl can name.

use std::ops;

use super::types::Comparison;

/// One of std's operator traits, as a type.
pub trait Operator: 'static {
    /// The name of the trait.
    const NAME: &'static str;
    /// Set for the traits that std can derive.
    const COMPARISON: Option<Comparison> = None;
}

/// The operator has an impl for these operands, which must be marked if one of them is the user's type.
pub trait NeedsMark<L: ?Sized, R: ?Sized> {}

/// An operator that needs no marked impl if its operands are primitives.
pub trait OnPrimitives {}

/// A primitive, or a reference to one.
pub trait Builtin {}

macro_rules! builtins {
    ($($primitive:ty),*) => {$(impl Builtin for $primitive {})*};
}
builtins!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, bool, char);

impl<T: Builtin> Builtin for &T {}

macro_rules! markers {
    ($($name:ident $(= $comparison:expr)?),*) => {$(
        #[doc = concat!("`", stringify!($name), "`")]
        #[derive(Debug)]
        pub struct $name;

        impl Operator for $name {
            const NAME: &'static str = stringify!($name);
            $(const COMPARISON: Option<Comparison> = Some($comparison);)?
        }
    )*};
}

macro_rules! arithmetic {
    ($($name:ident $assign:ident $method:literal $symbol:literal,)*) => {
        markers!($($name, $assign),*);
        $(
            impl OnPrimitives for $name {}
            impl OnPrimitives for $assign {}
            impl<L: ops::$name<R>, R> NeedsMark<L, R> for $name {}
            impl<L: ops::$assign<R>, R> NeedsMark<L, R> for $assign {}
        )*
        /// The symbol of each method that has one.
        pub(crate) const SYMBOLS: &[(&str, &str)] = &[$(($method, $symbol),)* ("ne", "!="), ("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")];
    };
}

arithmetic! {
    Add AddAssign "add" "+",
    Sub SubAssign "sub" "-",
    Mul MulAssign "mul" "*",
    Div DivAssign "div" "/",
    Rem RemAssign "rem" "%",
    BitAnd BitAndAssign "bitand" "&",
    BitOr BitOrAssign "bitor" "|",
    BitXor BitXorAssign "bitxor" "^",
    Shl ShlAssign "shl" "<<",
    Shr ShrAssign "shr" ">>",
}
markers!(Neg, Not, Index, IndexMut, Deref, DerefMut, From, TryFrom, Sum, Product);
markers!(PartialEq = Comparison::PartialEq, PartialOrd = Comparison::PartialOrd, Ord = Comparison::Ord);

// No primitive has a field, but a type that rustc has already refused passes for one.
impl OnPrimitives for Deref {}
impl OnPrimitives for Index {}
impl OnPrimitives for Neg {}
impl OnPrimitives for Not {}
impl OnPrimitives for PartialEq {}
impl OnPrimitives for PartialOrd {}
impl<T: ops::Neg> NeedsMark<T, T> for Neg {}
impl<T: ops::Not> NeedsMark<T, T> for Not {}
impl<L: ops::Index<R> + ?Sized, R> NeedsMark<L, R> for Index {}
