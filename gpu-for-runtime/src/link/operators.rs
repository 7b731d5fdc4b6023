//! The user's own operators. Each becomes a C++ overload, so the text keeps its `a + b`.

use std::any::{TypeId, type_name};
use std::ops;

use super::lookup::{self, Answer};
use super::{Callee, Describe, Linker};
use crate::cxx::writer::Writer;
use crate::link::types::{Comparison, DeviceType};
use crate::model::Ty;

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
///
/// # Safety
/// What it links must be the device code of this impl, and `BUILT_IN` must be true only of Rust's own.
pub unsafe trait Marked<Op, R: ?Sized> {
    /// Set for Rust's own operators, which need no mark.
    const BUILT_IN: bool = false;

    /// Readies the device to use it.
    fn link(linker: &mut Linker) {
        Self::link_methods(linker);
    }
    /// Passes each of its methods to [`Linker::operator`].
    fn link_methods(linker: &mut Linker);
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

    /// The [`Marked::link`] of the impl for these operands.
    pub(crate) fn find(operator: &str, left: TypeId, right: TypeId) -> Option<fn(&mut Linker)> {
        let found =
            GPU_FOR_OPERATORS.iter().find(|it| it.operator == operator && it.operands == [left, right]);
        found.map(|it| it.link)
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
        let (declaration, value) = match method {
            "eq" => (format!("bool equal{compared}"), on_both),
            "cmp" => (format!("Order order{compared}"), format!("Order({on_both}.tag)")),
            "partial_cmp" => {
                return self.overload(format!("Order order{compared}"), |out| {
                    out.statement(format_args!("auto found = {on_both}"));
                    out.returns("found.tag ? Order(found._0.tag) : unordered");
                });
            }
            "ne" | "lt" | "le" | "gt" | "ge" => (format!("bool operator{symbol}{compared}"), on_both),
            "neg" => (format!("auto operator-({left} a)"), format!("{function}(a)")),
            "not" => (format!("auto operator!({left} a)"), format!("{function}(a)")),
            // These are preferred to the prelude's templates.
            "min" | "max" => (format!("auto {method}({left} a, {left} b)"), format!("{function}(a, b)")),
            "clamp" => {
                (format!("auto clamp({left} a, {left} b, {left} c, int)"), format!("{function}(a, b, c)"))
            }
            _ if symbol.is_empty() => {
                return drop(self.overloads.insert(format!("{left} {method} {right}"), function));
            }
            _ if method.ends_with("_assign") => (
                format!("void operator{symbol}=({left}& a, {right} b)"),
                format!("void({function}(borrow(a), b))"),
            ),
            _ => (format!("auto operator{symbol}({left} a, {right} b)"), format!("{function}(a, b)")),
        };
        self.overload(declaration, |out| out.returns(value));
        if by_parts {
            let marker = format!("void updates_by_parts(Symbol<'{}'>, {left}&, {right})", &symbol[..1]);
            self.overload(marker, |_| {});
        }
    }

    /// Defines an overload, unless it has been.
    pub(crate) fn overload(&mut self, declaration: String, body: impl FnOnce(&mut Writer)) {
        if !self.overloads.contains_key(&declaration) {
            self.add(|out| out.block(format_args!("GPU_FN {declaration}"), body));
            self.overloads.insert(declaration, String::new());
        }
    }

    /// The function of a method that has no overload, once its impl has been linked.
    pub(super) fn linked_method(&self, left: &Ty, method: &str, right: &Ty) -> Option<String> {
        self.overloads.get(&format!("{left} {method} {right}")).cloned()
    }

    /// Links the marked impl of `Op<R>` for `L`, and says whether there is one. Only `invoke` can find
    /// one that has type parameters.
    pub(crate) fn link_marked<Op: Operator, L: ?Sized, R: ?Sized>(
        &mut self,
        invoke: fn() -> Option<()>,
    ) -> bool {
        let registered = Registered::find(Op::NAME, typeid::of::<L>(), typeid::of::<R>());
        let answer = registered.map(|link| Answer(Some(link))).or_else(|| lookup::ask(|| _ = invoke()));
        answer.map(|answer| self.link_answer::<L, R>(Op::NAME, answer)).is_some()
    }

    pub(super) fn link_answer<L: ?Sized, R: ?Sized>(&mut self, operator: &str, Answer(link): Answer) {
        match link {
            Some(link) => link(self),
            None => self.refuse(format!(
                "{} is reached through a bound, so each type parameter of that impl needs the bound `GpuType`",
                spelling::<L, R>(operator)
            )),
        }
    }

    pub(crate) fn refuse_unmarked<Op: Operator, L: ?Sized, R: ?Sized>(&mut self) {
        self.refuse(format!("{} needs #[gpu_fn]", spelling::<L, R>(Op::NAME)));
    }

    /// The function of the marked impl of `Op<T>` for `U`, whose method is `method`. With none, the loop is refused.
    pub(crate) fn user_conversion<Op: Operator, T: DeviceType, U: DeviceType>(
        &mut self,
        method: &str,
        invoke: fn() -> Option<()>,
    ) -> String {
        if !self.link_marked::<Op, U, T>(invoke) {
            self.refuse_unmarked::<Op, U, T>();
        }
        let (left, right) = (U::cuda_type(self), T::cuda_type(self));
        self.linked_method(&left, method, &right).unwrap_or_default()
    }
}

/// An impl, as a message names it.
pub(super) fn spelling<L: ?Sized, R: ?Sized>(operator: &str) -> String {
    let is_unary = ["Deref", "DerefMut", "Neg", "Not", "Ord"].contains(&operator);
    let right = if is_unary { String::new() } else { format!("<{}>", type_name::<R>()) };
    format!("`impl {operator}{right} for {}`", type_name::<L>())
}
