//! Place expressions: locals and constants, and their fields and elements. `capture` has those of captures.

use quote::ToTokens;

use super::Lowerer;
use crate::ir::*;
use crate::syntax::places::{self, is_deref};
use crate::syntax::{bare, first_span, last_name};

/// Whether this is one of std's values whose type is inferred anew at each use.
pub fn is_generic_unit(name: &syn::Ident) -> bool {
    name == "None" || name == "PhantomData"
}

impl Lowerer {
    /// Lowers an expression that is used as `effect` says.
    pub(super) fn place(&mut self, expr: &syn::Expr, effect: Effect) -> Expr {
        let span = first_span(bare(expr));
        if let Some(outside) = self.outside(expr) {
            return Expr::new(Kind::Access(self.access(&outside, effect)), span);
        }
        let kind = match bare(expr) {
            syn::Expr::Path(path) => return self.path(bare(expr), path, effect),
            syn::Expr::Unary(unary) if is_deref(expr) => Kind::Deref(Box::new(self.value(&unary.expr))),
            step => match places::base(step) {
                Some(base) => {
                    // An index that is no constant makes the device load from the base's address.
                    let indexed = matches!(step, syn::Expr::Index(_)) && effect == Effect::Read;
                    let base = Box::new(self.receiver(base, if indexed { Effect::Borrow } else { effect }));
                    Kind::Project { base, step: Box::new(self.step(step, true)) }
                }
                None => return self.value(expr),
            },
        };
        Expr::new(kind, span)
    }

    /// Lowers a method's receiver or an index's base, which Rust may borrow without a `&`.
    pub(super) fn receiver(&mut self, expr: &syn::Expr, effect: Effect) -> Expr {
        let table = matches!(bare(expr), syn::Expr::Array(_) | syn::Expr::Repeat(_));
        if table && effect == Effect::Borrow && self.is_promotable(expr) {
            self.constant(expr, true)
        } else {
            self.place(expr, effect)
        }
    }

    fn path(&mut self, expr: &syn::Expr, path: &syn::ExprPath, effect: Effect) -> Expr {
        let name = last_name(&path.path);
        let span = first_span(expr);
        if let Some(local) =
            path.path.get_ident().filter(|_| path.qself.is_none()).and_then(|name| self.resolve(name))
        {
            return Expr::new(Kind::Local(local), span);
        }
        let is_of_option = path.path.segments.iter().any(|segment| segment.ident == "Option");
        if is_generic_unit(name) && (is_of_option || !super::variants::has_owner(&path.path)) {
            let slot = self.slot();
            let variant = self.variant(&path.path, |_| Some(slot));
            let unit =
                Construct { path: path.to_token_stream(), variant, fields: Vec::new(), base: None, slot };
            return Expr::new(Kind::Construct(Box::new(unit)), span);
        }
        let constant = self.constant(expr, effect != Effect::Read);
        if let super::Callee::Associated(path) = super::Callee::of(path) {
            self.unit.constants.last_mut().expect("a constant was just added").associated = Some(path);
        }
        if !effect.writes() {
            return constant;
        }
        // Each use of a constant is a temporary of its own, which may be changed.
        let block = Block { statements: Vec::new(), tail: Some(Box::new(constant)), span };
        Expr::new(Kind::Block { block, target: None, slot: None }, span)
    }

    pub(super) fn step(&mut self, step: &syn::Expr, may_be_overloaded: bool) -> Step {
        match step {
            syn::Expr::Field(field) => Step::Field(field.member.clone(), None),
            syn::Expr::Index(it) => {
                let (index, span) = (self.value(&it.index), it.bracket_token.span.join());
                Step::Index(index, may_be_overloaded.then(|| self.certain_probe("Index", span)))
            }
            _ => Step::Deref,
        }
    }
}
