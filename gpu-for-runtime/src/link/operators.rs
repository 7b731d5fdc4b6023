//! The user's own operators. Each becomes a C++ overload, so the text keeps its `a + b`.

use std::any::type_name;

use super::lookup::{self, Answer};
use super::{Callee, Code, Describe, Linker, Registered};
pub use crate::contract::operators::*;
use crate::link::types::DeviceType;
use crate::model::Ty;

impl Linker {
    /// Links one method of a marked impl for `L`, and the overload that calls it.
    pub fn operator<L: DeviceType + ?Sized, R: DeviceType + ?Sized>(
        &mut self,
        method: &str,
        describe: impl Describe,
    ) {
        let (left, right) = (L::cuda_type(self), R::cuda_type(self));
        let Callee { function, by_parts, code, .. } = self.function(describe);
        if let ("index" | "index_mut", Code::Summarised(draft)) = (method, code) {
            self.indexers.insert((left.clone(), method.into(), right.clone()), draft);
        }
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
                return self.definitions.overload(format!("Order order{compared}"), |out| {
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
                return drop(self.methods.insert((left, method.into(), right), function));
            }
            _ if method.ends_with("_assign") => (
                format!("void operator{symbol}=({left}& a, {right} b)"),
                format!("void({function}(borrow(a), b))"),
            ),
            _ => (format!("auto operator{symbol}({left} a, {right} b)"), format!("{function}(a, b)")),
        };
        self.definitions.overload(declaration, |out| out.returns(value));
        if by_parts {
            let marker = format!("void updates_by_parts(Symbol<'{}'>, {left}&, {right})", &symbol[..1]);
            self.definitions.overload(marker, |_| {});
        }
    }

    /// The function of a method that has no overload, once its impl has been linked.
    pub(super) fn linked_method(&self, left: &Ty, method: &str, right: &Ty) -> Option<String> {
        self.methods.get(&(left.clone(), method.into(), right.clone())).cloned()
    }

    /// Links the marked impl of `Op<R>` for `L`, and says whether there is one. Only `invoke` can find
    /// one that has type parameters.
    pub(crate) fn link_marked<Op: Operator, L: ?Sized, R: ?Sized>(
        &mut self,
        invoke: fn() -> Option<()>,
    ) -> bool {
        let registered = Registered::find_impl(Op::NAME, typeid::of::<L>(), typeid::of::<R>());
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
        let foreign = [typeid::of::<L>(), typeid::of::<R>()].iter().all(|id| !self.types.contains_key(id));
        let reason = if foreign && self.has_foreign_types() {
            "is not supported in GPU code"
        } else {
            "needs #[gpu_fn]"
        };
        self.refuse(format!("{} {reason}", spelling::<L, R>(Op::NAME)));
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
