//! Recognises assignments that accumulate into their own place, such as `bins[k] = bins[k] + 1`.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{BinOp, Token};

use super::Lowerer;
use super::expr::operator_trait;
use super::place::{PlaceKey, inner};
use crate::ir::{Accumulation, SelfUpdate};
use crate::syntax::std_names::MUTATING;
use crate::syntax::{bare, last_name};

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
        syn::Expr::Binary(it) if !operator_trait(&it.op).ends_with("Assign") => {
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
    let which = match name.as_str() {
        "min" => Accumulation::Min,
        "max" => Accumulation::Max,
        "wrapping_add" => Accumulation::WrappingAdd,
        "wrapping_sub" => Accumulation::WrappingSub,
        "wrapping_mul" => Accumulation::WrappingMul,
        "saturating_add" | "saturating_sub" | "saturating_mul" => Accumulation::Custom,
        _ => return None,
    };
    Some((which, operands.try_into().ok()?))
}

pub fn same_place(a: &syn::Expr, b: &syn::Expr) -> bool {
    let text = |expr| bare(expr).to_token_stream().to_string();
    PlaceKey::of(a) == PlaceKey::of(b) && text(a) == text(b)
}

/// Whether evaluating it once or twice is the same.
pub fn is_repeatable(expr: &syn::Expr) -> bool {
    match bare(expr) {
        syn::Expr::Path(_) | syn::Expr::Lit(_) => true,
        syn::Expr::Field(syn::ExprField { base: inner, .. })
        | syn::Expr::Cast(syn::ExprCast { expr: inner, .. })
        | syn::Expr::Unary(syn::ExprUnary { expr: inner, .. }) => is_repeatable(inner),
        syn::Expr::Index(it) => is_repeatable(&it.expr) && is_repeatable(&it.index),
        syn::Expr::Array(syn::ExprArray { elems, .. }) | syn::Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().all(is_repeatable)
        }
        syn::Expr::Binary(it) => {
            !operator_trait(&it.op).ends_with("Assign") && is_repeatable(&it.left) && is_repeatable(&it.right)
        }
        syn::Expr::MethodCall(call) => call.method == "len" && is_repeatable(&call.receiver),
        _ => false,
    }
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

    /// Whether `operand` uses `place` again, or may change it or anything in its indices. The borrow
    /// checker allows that only where the operand names it.
    pub(super) fn interferes(&self, operand: &syn::Expr, place: &syn::Expr) -> bool {
        let (mut parts, mut uses) = (Uses::default(), Uses::default());
        parts.visit_expr(place);
        uses.visit_expr(operand);
        uses.list.iter().any(|(used, how)| {
            let changes = |(part, _): &(syn::Expr, Usage)| {
                let (used_key, part_key) = (PlaceKey::of(used), PlaceKey::of(part));
                let local = root(used).and_then(|name| self.lookup(name)).map(|it| &self.unit.locals[it]);
                let is_number = local.is_some_and(|local| local.primitive && !local.mutable);
                used_key.overlaps(&part_key)
                    && match (how, local) {
                        _ if is_number => false,
                        (Usage::Changed, _) => true,
                        _ if uses.binds_mutably => true,
                        (Usage::Receiver(method), None) => MUTATING.contains(&method.as_str()),
                        (Usage::Receiver(method), Some(local)) => {
                            method != "len" && (local.mutable || inner(part).is_some())
                        }
                        // Passing a `&mut` on needs no token.
                        (Usage::Value, local) => local.is_some() && depth(used) < depth(part),
                    }
            };
            same_place(used, place) || parts.list.iter().any(changes)
        })
    }
}

fn root(place: &syn::Expr) -> Option<&syn::Ident> {
    match bare(place) {
        syn::Expr::Path(path) => path.path.get_ident(),
        step => root(inner(step)?),
    }
}

fn depth(place: &syn::Expr) -> usize {
    std::iter::successors(inner(place), |it| inner(it)).count()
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
        if root(expr).is_some() {
            self.list.push((expr.clone(), usage));
        }
        let mut step = bare(expr);
        while let Some(base) = inner(step) {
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
            place if inner(place).is_some() || matches!(place, syn::Expr::Path(_)) => {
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
            syn::Expr::Binary(it) if operator_trait(&it.op).ends_with("Assign") => {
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
        match call.parse_body_with(Punctuated::<syn::Expr, Token![,]>::parse_terminated) {
            Ok(arguments) => arguments.iter().for_each(|argument| self.visit_expr(argument)),
            Err(_) => self.binds_mutably = true,
        }
    }
}
