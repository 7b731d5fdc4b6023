//! The user's own operators. Each becomes a C++ overload, so the text keeps its `a + b`.

use std::any::TypeId;
use std::ops;

use super::{Callee, Describe, Linker};
use crate::types::{Comparison, DeviceType};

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

/// An impl that has `#[gpu_fn]`.
pub trait Marked<Op, R: ?Sized> {
    /// Set for Rust's own operators, which need no mark.
    const BUILT_IN: bool = false;

    /// Passes each of its methods to [`Linker::operator`].
    fn link(linker: &mut Linker);
    /// Describes one of them.
    fn describe(method: &str, linker: &mut Linker);
}

/// A marked impl with no type parameters, for generic code to find by its operands.
#[derive(Debug)]
pub struct Registered {
    operator: &'static str,
    operands: [TypeId; 2],
    link: fn(&mut Linker),
}

/// Every such impl in the program.
#[linkme::distributed_slice]
pub static GPU_FOR_OPERATORS: [Registered];

impl Registered {
    /// The impl of `Op<R>` for `L`.
    pub const fn of<Op: Operator, L: Marked<Op, R> + ?Sized + 'static, R: ?Sized + 'static>() -> Self {
        Self { operator: Op::NAME, operands: [TypeId::of::<L>(), TypeId::of::<R>()], link: L::link }
    }

    pub(crate) fn find(operator: &str, left: TypeId, right: TypeId) -> Option<&'static Self> {
        GPU_FOR_OPERATORS.iter().find(|it| it.operator == operator && it.operands == [left, right])
    }

    pub(crate) fn link(&self, linker: &mut Linker) {
        (self.link)(linker);
    }
}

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
        const SYMBOLS: &[(&str, &str)] = &[$(($method, $symbol),)* ("ne", "!="), ("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")];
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
markers!(Neg, Not, Index, From, Sum, Product);
markers!(PartialEq = Comparison::PartialEq, PartialOrd = Comparison::PartialOrd, Ord = Comparison::Ord);

impl OnPrimitives for Index {}
impl OnPrimitives for Neg {}
impl OnPrimitives for Not {}
impl OnPrimitives for PartialEq {}
impl OnPrimitives for PartialOrd {}
impl<T: ops::Neg> NeedsMark<T, T> for Neg {}
impl<T: ops::Not> NeedsMark<T, T> for Not {}
impl<L: ops::Index<R> + ?Sized, R> NeedsMark<L, R> for Index {}

impl Linker {
    /// Links one method of a marked impl for `L`, and the overload that calls it.
    pub fn operator<L: DeviceType + ?Sized, R: DeviceType + ?Sized>(
        &mut self,
        method: &str,
        describe: impl Describe,
    ) {
        let (left, right) = (L::cuda_type(self), R::cuda_type(self));
        let Callee { function, by_parts, .. } = self.function(describe);
        let symbol = SYMBOLS
            .iter()
            .find(|(name, _)| *name == method.trim_end_matches("_assign"))
            .map_or("", |it| it.1);
        let (compared, on_both) =
            (format!("(const {left}& a, const {right}& b)"), format!("{function}(borrow(a), borrow(b))"));
        let (declaration, body) = match method {
            "eq" => (format!("bool equal{compared}"), format!("return {on_both};")),
            "cmp" => (format!("Order order{compared}"), format!("return Order({on_both}.tag);")),
            "partial_cmp" => (
                format!("Order order{compared}"),
                format!("auto found = {on_both};\n    return found.tag ? Order(found._0.tag) : unordered;"),
            ),
            "ne" | "lt" | "le" | "gt" | "ge" => {
                (format!("bool operator{symbol}{compared}"), format!("return {on_both};"))
            }
            "neg" => (format!("auto operator-({left} a)"), format!("return {function}(a);")),
            "not" => (format!("auto operator!({left} a)"), format!("return {function}(a);")),
            "index" => (
                format!("auto user_index(const {left}& a, {right} b)"),
                format!("return {function}(borrow(a), b);"),
            ),
            "from" | "sum" | "product" => {
                return drop(self.overloads.insert(format!("{left} {method} {right}"), function));
            }
            _ if symbol.is_empty() => panic!(
                "gpu-for: GPU code cannot follow an impl that overrides `{method}`; leave that method to std"
            ),
            _ if method.ends_with("_assign") => (
                format!("void operator{symbol}=({left}& a, {right} b)"),
                format!("{function}(borrow(a), b);"),
            ),
            _ => (format!("auto operator{symbol}({left} a, {right} b)"), format!("return {function}(a, b);")),
        };
        self.overload(declaration, &body, &function);
        if by_parts {
            let marker = format!("void updates_by_parts(Symbol<'{}'>, {left}&, {right})", &symbol[..1]);
            self.overload(marker, "", "");
        }
    }

    /// Defines an overload, unless it has been.
    pub(crate) fn overload(&mut self, declaration: String, body: &str, function: &str) {
        if !self.overloads.contains_key(&declaration) {
            self.add(format_args!("GPU_FN {declaration} {{\n    {body}\n}}"));
            self.overloads.insert(declaration, function.into());
        }
    }

    /// The function of a marked `From<T>`, `Sum<T>` or `Product<T>` for `U`.
    pub(crate) fn user_conversion<Op: Operator, T: DeviceType, U: DeviceType>(&mut self) -> Option<String> {
        Registered::find(Op::NAME, typeid::of::<U>(), typeid::of::<T>())?.link(self);
        let key = format!("{} {} {}", U::cuda_type(self), Op::NAME.to_lowercase(), T::cuda_type(self));
        self.overloads.get(&key).cloned()
    }
}
