//! Recognises assignments that accumulate into their own place, such as `bins[k] = bins[k] + 1`.

use syn::BinOp;
use syn::visit::{self, Visit};

use super::Lowerer;
use crate::ir::{Accumulation, SelfUpdate};
use crate::syntax::operators::is_assigning;
use crate::syntax::places::{self, PlaceExpr, same_place};
use crate::syntax::std_methods::{self, Combination};
use crate::syntax::{asks_length, bare, is_pure, last_name, macros};

/// The accumulation that an operator performs, in its plain or its assigning form.
pub fn accumulation(op: &BinOp) -> Option<Accumulation> {
    Some(match op {
        BinOp::Add(_) | BinOp::AddAssign(_) => Accumulation::Add,
        BinOp::Sub(_) | BinOp::SubAssign(_) => Accumulation::Sub,
        BinOp::Mul(_) | BinOp::MulAssign(_) => Accumulation::Mul,
        BinOp::BitAnd(_) | BinOp::BitAndAssign(_) => Accumulation::And,
        BinOp::BitOr(_) | BinOp::BitOrAssign(_) => Accumulation::Or,
        BinOp::BitXor(_) | BinOp::BitXorAssign(_) => Accumulation::Xor,
        _ => return None,
    })
}

/// What an operator or call accumulates if it is std's, and its two operands.
pub fn operation(expr: &mut syn::Expr) -> Option<(Accumulation, [&mut syn::Expr; 2])> {
    let (name, operands): (String, Vec<&mut syn::Expr>) = match expr {
        syn::Expr::Paren(syn::ExprParen { expr, .. }) | syn::Expr::Group(syn::ExprGroup { expr, .. }) => {
            return operation(expr);
        }
        syn::Expr::Binary(it) if !is_assigning(&it.op) => {
            return Some((accumulation(&it.op)?, [&mut it.left, &mut it.right]));
        }
        syn::Expr::MethodCall(call) => {
            (call.method.to_string(), [&mut *call.receiver].into_iter().chain(&mut call.args).collect())
        }
        syn::Expr::Call(call) => match bare(&call.func) {
            syn::Expr::Path(path) => (last_name(&path.path).to_string(), call.args.iter_mut().collect()),
            _ => return None,
        },
        _ => return None,
    };
    let which = match std_methods::combination(name)? {
        Combination::Min => Accumulation::Min,
        Combination::Max => Accumulation::Max,
        Combination::WrappingAdd => Accumulation::WrappingAdd,
        Combination::WrappingSub => Accumulation::WrappingSub,
        Combination::WrappingMul => Accumulation::WrappingMul,
        Combination::SaturatingAdd | Combination::SaturatingSub | Combination::SaturatingMul => {
            Accumulation::Custom
        }
    };
    Some((which, operands.try_into().ok()?))
}

/// Whether evaluating it twice has the same result as evaluating it once.
pub fn is_repeatable(expr: &syn::Expr) -> bool {
    is_pure(expr, |call| call.method == "len" && asks_length(call))
}

impl Lowerer {
    /// How `value` accumulates into `place`, if it does.
    pub(super) fn self_update(&mut self, place: &syn::Expr, value: &syn::Expr) -> Option<SelfUpdate> {
        let mut value = value.clone();
        let (mut node, mut update) = (&mut value, None::<SelfUpdate>);
        loop {
            if self.calls_local(node) {
                return None;
            }
            let is_method = matches!(bare(node), syn::Expr::MethodCall(_));
            let (which, [left, right]) = operation(node)?;
            // A method follows the reference in `*x = x.max(e)`.
            let is_left = same_place(left, place)
                || is_method
                    && matches!(bare(left), syn::Expr::Path(_))
                    && same_place(&syn::parse_quote!(*#left), place);
            let update = update.get_or_insert(SelfUpdate { which, path: Vec::new() });
            // The order of the iterations would show in `x * a + b`, so that is no accumulation.
            if update.which.family() != which.family() {
                return None;
            }
            let commutes = which.family() == which && which != Accumulation::Custom;
            let is_right = commutes && same_place(right, place) && !is_left;
            // An operand that comes before the place cannot change what is read from it.
            if !is_right && self.interferes(right, place) {
                return None;
            }
            update.path.push(is_right.into());
            if is_right || is_left {
                let is_simple = update.path.len() == 1 && is_repeatable(place);
                let which = if is_simple { which } else { Accumulation::Custom };
                return Some(SelfUpdate { which, path: std::mem::take(&mut update.path) });
            }
            node = left;
        }
    }

    fn calls_local(&self, expr: &syn::Expr) -> bool {
        let syn::Expr::Call(call) = bare(expr) else { return false };
        matches!(bare(&call.func), syn::Expr::Path(it) if it.path.get_ident().is_some_and(|name| self.lookup(name).is_some()))
    }

    /// Whether one of two operands may change a local that the other names, as two draws from a generator do.
    pub(super) fn share_state(&self, operands: [&syn::Expr; 2]) -> bool {
        let [first, second] = operands.map(|operand| {
            let mut uses = Uses::default();
            uses.visit_expr(operand);
            Vec::from_iter(uses.list.iter().filter_map(|(expr, how)| {
                let used = PlaceExpr::of(expr)?;
                let id = self.lookup(used.place.lone_root()?)?;
                let local = &self.unit.locals[id];
                let changes = match how {
                    Usage::Changed => true,
                    Usage::Receiver(method) => {
                        let is_std = std_methods::is_listed(method) && !std_methods::may_mutate(method);
                        (local.mutable || local.exclusive) && !local.primitive && !is_std
                    }
                    Usage::Value => local.exclusive && used.depth() == 0,
                };
                Some((id, changes))
            }))
        });
        first.iter().any(|(id, changes)| second.iter().any(|(other, too)| id == other && (*changes || *too)))
    }

    /// Whether `operand` uses `place` again, or may change it or anything in its indices. The borrow
    /// checker ensures that it cannot do so without naming the place.
    pub(super) fn interferes(&self, operand: &syn::Expr, place: &syn::Expr) -> bool {
        let (mut parts, mut uses) = (Uses::default(), Uses::default());
        parts.visit_expr(place);
        uses.visit_expr(operand);
        let parts = Vec::from_iter(parts.list.iter().filter_map(|(part, _)| PlaceExpr::of(part)));
        uses.list.iter().any(|(expr, how)| {
            let Some(used) = PlaceExpr::of(expr) else { return false };
            let Some(root) = used.place.lone_root() else { return false };
            let local = self.lookup(root).map(|it| &self.unit.locals[it]);
            let changes = |part: &PlaceExpr<'_>| match (how, local) {
                (_, Some(local)) if local.primitive && !local.mutable => false,
                (Usage::Changed, _) => true,
                _ if uses.binds_mutably => true,
                (Usage::Receiver(method), None) => std_methods::may_mutate(method),
                (Usage::Receiver(method), Some(local)) => {
                    method != "len" && (local.mutable || part.depth() > 0)
                }
                // A local may be a `&mut`, which a call reborrows with no token to show it.
                (Usage::Value, local) => local.is_some() && used.depth() < part.depth(),
            };
            same_place(expr, place) || parts.iter().any(|part| used.overlaps(part) && changes(part))
        })
    }
}

enum Usage {
    Value,
    Receiver(String),
    Changed,
}

/// The places that an expression names.
#[derive(Default)]
struct Uses {
    list: Vec<(syn::Expr, Usage)>,
    /// Whether it has a `ref mut`.
    binds_mutably: bool,
}

impl Uses {
    fn place(&mut self, expr: &syn::Expr, usage: Usage) {
        self.list.push((expr.clone(), usage));
        let mut step = bare(expr);
        while let Some(base) = places::base(step) {
            if let syn::Expr::Index(it) = step {
                self.visit_expr(&it.index);
            }
            step = bare(base);
        }
        if !matches!(step, syn::Expr::Path(_)) {
            self.visit_expr(step);
        }
    }
}

impl Visit<'_> for Uses {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        match bare(expr) {
            place if places::base(place).is_some() || matches!(place, syn::Expr::Path(_)) => {
                self.place(place, Usage::Value)
            }
            syn::Expr::Reference(it) if it.mutability.is_some() => self.place(&it.expr, Usage::Changed),
            syn::Expr::Assign(it) => {
                // The left side may be a pattern of several places.
                let first = self.list.len();
                self.visit_expr(&it.left);
                self.list[first..].iter_mut().for_each(|(_, usage)| *usage = Usage::Changed);
                self.visit_expr(&it.right);
            }
            syn::Expr::Binary(it) if is_assigning(&it.op) => {
                self.place(&it.left, Usage::Changed);
                self.visit_expr(&it.right);
            }
            syn::Expr::MethodCall(call) => {
                self.place(&call.receiver, Usage::Receiver(call.method.to_string()));
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            other => visit::visit_expr(self, other),
        }
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.binds_mutably |= pattern.by_ref.is_some() && pattern.mutability.is_some();
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        match macros::arguments(call) {
            Ok(arguments) => arguments.iter().for_each(|argument| self.visit_expr(argument)),
            Err(_) => self.binds_mutably = true,
        }
    }
}
