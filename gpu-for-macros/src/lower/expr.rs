//! Expressions that compute a value.

use quote::ToTokens;
use syn::UnOp;

use super::literal::signed_literal;
use super::nesting::{DEEPEST, too_deep};
use super::{Lowerer, Want};
use crate::ir::*;
use crate::syntax::operators::{is_assigning, is_lazy, operator_trait};
use crate::syntax::std_types::OWNING_POINTERS;
use crate::syntax::{atomics, bare, first_span, last_name};

impl Lowerer {
    pub(super) fn value(&mut self, expr: &syn::Expr) -> Expr {
        self.expr(expr, Want::Value)
    }

    pub(super) fn boxed(&mut self, expr: &syn::Expr) -> Box<Expr> {
        Box::new(self.value(expr))
    }

    pub fn expr(&mut self, expr: &syn::Expr, want: Want) -> Expr {
        if self.enclosing.len() >= DEEPEST {
            return self.fail(syn::Error::new(first_span(expr), too_deep()));
        }
        self.enclosing.push(first_span(expr));
        let lowered = self.nested_expr(bare(expr), want);
        self.enclosing.pop();
        Expr { end: last_span(expr).unwrap_or(lowered.end), ..lowered }
    }

    fn nested_expr(&mut self, expr: &syn::Expr, want: Want) -> Expr {
        if let Some((token, negated)) = signed_literal(expr) {
            return self.literal(token, negated, |this| LiteralType::Inferred(this.slot()));
        }
        let span = first_span(expr);
        let kind = match expr {
            syn::Expr::Path(_) | syn::Expr::Field(_) | syn::Expr::Index(_) => {
                return self.place(expr, Effect::Read);
            }
            syn::Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                return self.place(expr, Effect::Read);
            }
            syn::Expr::Unary(unary) => {
                let operand = self.boxed(&unary.expr);
                let operator = if matches!(unary.op, UnOp::Neg(_)) { "Neg" } else { "Not" };
                Kind::Unary { op: unary.op, probe: self.probe(operator, span, &[&operand]), operand }
            }
            syn::Expr::Binary(binary) => return self.binary(expr, binary),
            syn::Expr::Assign(assign) => return self.assignment(expr, &assign.left, &assign.right),
            syn::Expr::Reference(borrow) => self.borrow(borrow),
            syn::Expr::Cast(cast) => self.cast(cast),
            syn::Expr::Tuple(tuple) => {
                let items = self.values(&tuple.elems);
                let coercible = items.iter().any(|item| matches!(item.kind, Kind::Borrow { .. }));
                Kind::Tuple(items, coercible.then(|| self.slot()))
            }
            syn::Expr::Array(array) => Kind::Array(self.values(&array.elems), self.slot()),
            syn::Expr::Repeat(syn::ExprRepeat { expr, len, .. })
                if let Some(atomic) = atomics::in_constant(expr) =>
            {
                let made =
                    syn::parse_quote_spanned!(span=> ::core::array::from_fn::<_, { #len }, _>(|_| #atomic));
                return self.value(&made);
            }
            syn::Expr::Repeat(it) => {
                Kind::Repeat { value: self.boxed(&it.expr), len: it.len.clone(), slot: self.slot() }
            }
            syn::Expr::Range(range) => Kind::Range {
                start: range.start.as_ref().map(|start| self.boxed(start)),
                end: range.end.as_ref().map(|end| self.boxed(end)),
                inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)),
            },
            syn::Expr::Struct(literal) => self.struct_literal(literal),
            syn::Expr::Call(call) => return self.call(call),
            syn::Expr::MethodCall(call) => return self.method_call(call),
            syn::Expr::Macro(call) => return self.macro_call(&call.mac),
            syn::Expr::Const(_) => return self.constant(expr, false),
            syn::Expr::Closure(closure) => Kind::Closure(Box::new(self.closure(closure, Want::Value))),
            _ => return self.control(expr, want),
        };
        Expr::new(kind, span)
    }

    pub(super) fn values<'a>(&mut self, exprs: impl IntoIterator<Item = &'a syn::Expr>) -> Vec<Expr> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    fn binary(&mut self, whole: &syn::Expr, binary: &syn::ExprBinary) -> Expr {
        let (operator, span) = (operator_trait(&binary.op), first_span(whole));
        if is_assigning(&binary.op) {
            return self.compound_assignment(whole, binary);
        }
        let (left, right) = (self.boxed(&binary.left), self.boxed(&binary.right));
        let probe = if is_lazy(&binary.op) { None } else { self.probe(operator, span, &[&left, &right]) };
        Expr::new(Kind::Binary { op: binary.op, left, right, probe }, span)
    }

    fn borrow(&mut self, borrow: &syn::ExprReference) -> Kind {
        let mutable = borrow.mutability.is_some();
        let operand = match mutable {
            false if self.is_promotable(&borrow.expr) => self.constant(&borrow.expr, true),
            false => self.place(&borrow.expr, Effect::Borrow),
            true => self.place(&borrow.expr, Effect::BorrowMut),
        };
        let storage = (self.in_block_value && !operand.is_place()).then(|| self.slot());
        Kind::Borrow { mutable, operand: Box::new(operand), storage }
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> Kind {
        self.check_type(&cast.ty);
        let to = self.slot();
        let operand = self.hinted_literal(&cast.expr, to).unwrap_or_else(|| self.value(&cast.expr));
        // The summary bounds a loaded index by its type: a `u8` is always within a table of 256.
        let is_index = cast.ty.to_token_stream().to_string() == "usize" && operand.is_place();
        Kind::Cast {
            operand: Box::new(operand),
            ty: cast.ty.clone(),
            from: is_index.then(|| self.slot()),
            to,
        }
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Kind {
        let path =
            syn::ExprPath { attrs: Vec::new(), qself: literal.qself.clone(), path: literal.path.clone() };
        let slot = self.slot();
        Kind::Construct(Box::new(Construct {
            path: path.into_token_stream(),
            variant: self.variant(&literal.path, |_| Some(slot)),
            fields: literal
                .fields
                .iter()
                .map(|field| (field.member.clone(), self.value(&field.expr)))
                .collect(),
            base: literal.rest.as_ref().map(|base| self.value(base)),
            slot,
        }))
    }

    /// Rejects the types that the tokens show to be impossible on the device.
    pub fn check_type(&mut self, ty: &syn::Type) {
        /// The flag says that the type lies behind a reference, where an array may own its elements.
        struct Checker<'a>(&'a mut Lowerer, bool);
        impl syn::visit::Visit<'_> for Checker<'_> {
            fn visit_type(&mut self, ty: &syn::Type) {
                let message = match ty {
                    syn::Type::TraitObject(_) => {
                        "GPU code has no `dyn`; use an enum, a generic parameter, or a `GpuFnPtr`"
                    }
                    syn::Type::FnPtr(_) => {
                        "a host function pointer means nothing on the GPU; use a `GpuFnPtr`, made by `gpu_fn_ptr!`"
                    }
                    syn::Type::Ptr(_) => "GPU code has no raw pointers; use references and slices",
                    syn::Type::Reference(it) => return Checker(self.0, true).visit_type(&it.elem),
                    syn::Type::Path(path)
                        if super::call::allocates(last_name(&path.path))
                            && !(self.1
                                && OWNING_POINTERS.iter().any(|name| last_name(&path.path) == name)) =>
                    {
                        super::call::NO_ALLOCATION
                    }
                    // The `fn(..)` inside it only gives a signature, so it is allowed.
                    syn::Type::Path(path) if last_name(&path.path) == "GpuFnPtr" => return,
                    syn::Type::ImplTrait(_) => return,
                    _ => return syn::visit::visit_type(self, ty),
                };
                self.0.error(ty, message);
            }
        }
        syn::visit::Visit::visit_type(&mut Checker(self, false), ty);
    }
}

fn last_span(expr: &syn::Expr) -> Option<proc_macro2::Span> {
    match bare(expr) {
        syn::Expr::Index(it) => Some(it.bracket_token.span.join()),
        syn::Expr::Call(syn::ExprCall { paren_token, .. })
        | syn::Expr::MethodCall(syn::ExprMethodCall { paren_token, .. }) => Some(paren_token.span.join()),
        syn::Expr::Binary(it) => last_span(&it.right).or(Some(first_span(&it.right))),
        syn::Expr::Cast(it) => it.ty.to_token_stream().into_iter().last().map(|token| token.span()),
        _ => None,
    }
}
