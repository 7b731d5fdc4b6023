//! The invisible groups around a macro's arguments.

use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprParen};

use super::hygiene::generated;

/// Turns them into parentheses. rustc ignores them in our output, which would change the meaning of `x * $sum`.
pub struct Parenthesise;

impl VisitMut for Parenthesise {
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
