//! Literals, and expressions that are made of nothing else.

use quote::ToTokens;
use syn::{Lit, UnOp};

use super::{FreeNames, Lowerer};
use crate::ir::*;
use crate::syntax::{bare, first_span, is_capitalised, last_name};

/// The literal in `1`, `-1` or `-(1)`, and whether it is negated.
pub fn signed_literal(expr: &syn::Expr) -> Option<(&Lit, bool)> {
    match bare(expr) {
        syn::Expr::Lit(literal) => Some((&literal.lit, false)),
        syn::Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => match bare(expr) {
            syn::Expr::Lit(syn::ExprLit { lit: number @ (Lit::Int(_) | Lit::Float(_)), .. }) => {
                Some((number, true))
            }
            _ => None,
        },
        _ => None,
    }
}

fn may_be_minimum(expr: &syn::Expr) -> bool {
    match bare(expr) {
        syn::Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)),
        syn::Expr::Path(path) => last_name(&path.path) == "MIN",
        _ => false,
    }
}

impl Lowerer {
    /// `unsuffixed` gives the type of a number that has no suffix.
    pub(super) fn literal(
        &mut self,
        token: &Lit,
        negated: bool,
        unsuffixed: impl FnOnce(&mut Self) -> LiteralType,
    ) -> Expr {
        // Another macro, or a pattern, can put the sign inside the token.
        let split = |digits: &str| (digits.starts_with('-'), digits.trim_start_matches('-').to_owned());
        let (signed, value, named) = match token {
            Lit::Int(number) => {
                let (signed, digits) = split(number.base10_digits());
                match digits.parse() {
                    _ if number.suffix().starts_with('f') => {
                        (signed, LiteralValue::Float(digits + ".0"), number.suffix())
                    }
                    Ok(magnitude) => (signed, LiteralValue::Integer(magnitude), number.suffix()),
                    Err(_) => return self.error(token, "integer literal is too large"),
                }
            }
            Lit::Float(number) => {
                let (signed, digits) = split(number.base10_digits());
                (signed, LiteralValue::Float(digits), number.suffix())
            }
            Lit::Bool(value) => (false, LiteralValue::Bool(value.value), "bool"),
            Lit::Char(value) => (false, LiteralValue::Char(value.value()), "char"),
            Lit::Byte(value) => (false, LiteralValue::Integer(value.value().into()), "u8"),
            Lit::Str(text) => (false, LiteralValue::Text(text.value()), "str"),
            Lit::ByteStr(_) => return self.constant(&syn::parse_quote!(#token), false),
            _ => return self.error(token, "GPU code has no literals of this kind"),
        };
        let ty = if named.is_empty() { unsuffixed(self) } else { LiteralType::Named(named.into()) };
        let literal = Literal { value, negative: signed != negated, ty, token: token.clone() };
        Expr::new(Kind::Literal(literal), token.span())
    }

    /// The operand of a cast to `to`, if it is a literal whose type rustc infers from the cast, as in
    /// `3_000_000_000 as u32`. That inference passes through `-`, `!` and blocks, but not through a slot.
    pub(super) fn hinted_literal(&mut self, expr: &syn::Expr, to: Slot) -> Option<Expr> {
        if let Some((token, negated)) = signed_literal(expr) {
            return Some(self.literal(token, negated, |_| LiteralType::Hinted(to)));
        }
        match bare(expr) {
            syn::Expr::Unary(syn::ExprUnary {
                op: op @ (UnOp::Neg(_) | UnOp::Not(_)),
                expr: operand,
                ..
            }) => {
                let operand = Box::new(self.hinted_literal(operand, to)?);
                Some(Expr::new(Kind::Unary { op: *op, operand, probe: None }, first_span(expr)))
            }
            syn::Expr::Block(block) if block.label.is_none() => match &block.block.stmts[..] {
                [syn::Stmt::Expr(tail, None)] => self.hinted_literal(tail, to),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether Rust would give a reference to this a `'static` lifetime.
    pub(super) fn is_promotable(&mut self, expr: &syn::Expr) -> bool {
        match bare(expr) {
            syn::Expr::Lit(literal) => !matches!(literal.lit, Lit::Str(_) | Lit::ByteStr(_)),
            syn::Expr::Path(path) => match path.path.get_ident().filter(|_| path.qself.is_none()) {
                Some(name) => {
                    self.resolve(name).is_none()
                        && (self.free_names == FreeNames::Constants || self.is_item(name))
                }
                None => is_capitalised(last_name(&path.path)),
            },
            // A promoted value is computed before the launch, so `-MIN` would panic even if never reached.
            syn::Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) if may_be_minimum(expr) => false,
            syn::Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_) | UnOp::Not(_), expr, .. })
            | syn::Expr::Repeat(syn::ExprRepeat { expr, .. })
            | syn::Expr::Cast(syn::ExprCast { expr, .. }) => self.is_promotable(expr),
            syn::Expr::Array(syn::ExprArray { elems, .. })
            | syn::Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                elems.iter().all(|item| self.is_promotable(item))
            }
            syn::Expr::Binary(binary) => {
                let numbers =
                    signed_literal(&binary.left).is_some() && signed_literal(&binary.right).is_some();
                numbers && !matches!(binary.op, syn::BinOp::Div(_) | syn::BinOp::Rem(_))
            }
            _ => false,
        }
    }

    /// An expression that the host evaluates, and the linker writes into the device code.
    pub(super) fn constant(&mut self, expr: &syn::Expr, borrowed: bool) -> Expr {
        let name = match bare(expr) {
            syn::Expr::Path(path) => last_name(&path.path).to_string(),
            _ => "CONSTANT".into(),
        };
        let (slot, span) = (self.slot(), first_span(expr));
        self.unit.constants.push(Constant {
            name,
            tokens: expr.to_token_stream(),
            slot,
            span,
            in_pattern: false,
            borrowed,
            associated: None,
            mentions: Vec::new(),
        });
        Expr::new(Kind::Constant(self.unit.constants.len() - 1), span)
    }
}
