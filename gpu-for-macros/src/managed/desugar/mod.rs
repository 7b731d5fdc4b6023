//! Rewrites a few forms as simpler ones, so that the analysis needs to know nothing of them.

mod assertions;
mod closures;

use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprParen};

use super::macros::LocalMacros;
use super::tokens;
use crate::syntax::hygiene::generated;

pub fn body(body: &mut Block) {
    Groups.visit_block_mut(body);
    if tokens::may_contain_loop(body) {
        let macros = LocalMacros::of(body);
        closures::translate(body, &macros);
        assertions::spell_out(body, &macros);
    }
}

/// Turns the invisible groups around a macro's arguments into parentheses. rustc ignores them in our output,
/// which would change the meaning of `x * $sum`.
pub fn parenthesise_groups(expr: &mut Expr) {
    Groups.visit_expr_mut(expr);
}

struct Groups;

impl VisitMut for Groups {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        use Expr::*;
        visit_mut::visit_expr_mut(self, expr);
        let Group(group) = expr else { return };
        let (span, inner) = (generated(group.span()), std::mem::replace(&mut *group.expr, Expr::PLACEHOLDER));
        *expr = match inner {
            Path(_) | Lit(_) | Field(_) | Index(_) | Closure(_) | Range(_) | Tuple(_) | Block(_)
            | Macro(_) => inner,
            _ => Paren(ExprParen {
                attrs: Vec::new(),
                paren_token: syn::token::Paren(span),
                expr: inner.into(),
            }),
        };
    }
}
