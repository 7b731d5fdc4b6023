//! Blocks, branches, loops and jumps.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::CpuWriter;
use crate::ir::*;

impl CpuWriter<'_> {
    pub(super) fn control(&self, expr: &Expr) -> TokenStream {
        let span = expr.span;
        let label = |target: &Target| target.label.as_ref().map(|label| quote_spanned!(span=> #label:));
        let value = |value: &Option<Box<Expr>>| value.as_ref().map(|value| self.atom(value));
        let (tokens, slot) = match &expr.kind {
            Kind::Block { block, target, slot } => {
                let (label, block) = (target.as_ref().and_then(label), self.block(block));
                (quote!(#label #block), *slot)
            }
            Kind::If { branches, otherwise, slot } => {
                (self.if_chain(branches, otherwise.as_deref(), span), *slot)
            }
            Kind::Let(pattern, subject) => {
                let ties = self.tie_parts(|| self.atom(subject), [&**pattern]).into_iter();
                let (pattern, subject) = (&pattern.syntax, self.atom(subject));
                (quote_spanned!(chaining(span)=> #(({ #ties true }) &&)* let #pattern = (#subject)), None)
            }
            Kind::Match { subject, arms, slot } => {
                let ties = self.tie_parts(|| self.atom(subject), arms.iter().map(|arm| &arm.pattern));
                let subject = self.atom(subject);
                let arms = self.in_turn(arms, |arm| self.arm(arm)).into_iter().zip(arms);
                let arms = arms.map(|(((head, body), opening), arm)| {
                    let body = preceded(opening, body);
                    quote_spanned!(arm.body.span=> #head => #body,)
                });
                let matched = quote_spanned!(span=> match #subject { #(#arms)* });
                (ties.map_or(matched.clone(), |ties| quote_spanned!(span=> { #ties #matched })), *slot)
            }
            Kind::For { target, pattern, iterator, body } => {
                let (label, pattern, iterator, body) =
                    (label(target), &pattern.syntax, self.atom(iterator), self.block(body));
                (quote_spanned!(span=> #label for #pattern in #iterator #body), None)
            }
            Kind::While { target, condition, body, slot } => {
                let condition = condition.as_ref().map(|condition| self.condition(condition));
                let head = condition.map_or(
                    quote_spanned!(span=> loop),
                    |condition| quote_spanned!(chaining(span)=> while #condition),
                );
                let (label, body) = (label(target), self.block(body));
                (quote!(#label #head #body), *slot)
            }
            Kind::Break(Target { label, .. }, result) => {
                let result = value(result);
                (quote_spanned!(span=> break #label #result), None)
            }
            Kind::Continue(Target { label, .. }) => (quote_spanned!(span=> continue #label), None),
            Kind::Return(result) => {
                let result = value(result);
                (quote_spanned!(span=> return #result), None)
            }
            Kind::Try(operand, slot) => {
                let operand = self.through(*slot, "tie", &self.atom(operand), span);
                (quote_spanned!(span=> #operand?), None)
            }
            _ => unreachable!("`expr` writes the other kinds"),
        };
        self.coerced(slot, tokens, span)
    }

    /// A `let` in a condition cannot stand in parentheses.
    fn condition(&self, condition: &Expr) -> TokenStream {
        let links = condition.conjuncts().into_iter();
        let links = links
            .map(|link| if matches!(link.kind, Kind::Let(..)) { self.expr(link) } else { self.atom(link) });
        quote_spanned!(condition.span=> #(#links)&&*)
    }

    fn if_chain(&self, branches: &[Branch], otherwise: Option<&Expr>, span: Span) -> TokenStream {
        let parts = self.in_turn(branches.iter().map(Ok).chain(otherwise.map(Err)), |part| match part {
            Ok(Branch { condition, then, span }) => {
                let condition = self.condition(condition);
                (quote_spanned!(chaining(*span)=> if #condition), self.block(then))
            }
            Err(otherwise) => {
                let otherwise = self.expr(otherwise);
                (quote!(), quote_spanned!(span=> { #otherwise }))
            }
        });
        let parts = parts.into_iter().map(|((head, body), opening)| {
            let body = preceded(opening, body);
            quote!(#head #body)
        });
        quote_spanned!(span=> #(#parts)else*)
    }

    /// What stands before its `=>`, and what after.
    fn arm(&self, arm: &Arm) -> (TokenStream, TokenStream) {
        let (pattern, guard) = (&arm.pattern.syntax, arm.guard.iter().map(|guard| self.condition(guard)));
        (quote_spanned!(arm.body.span=> #pattern #(if #guard)*), self.expr(&arm.body))
    }

    fn block(&self, block: &Block) -> TokenStream {
        let parts = block.statements.iter().map(Ok).chain(block.tail.as_deref().map(Err));
        let parts = self.in_sequence(parts, |part| match part {
            Ok(Statement::Items(_)) => quote!(),
            Ok(Statement::Let(it)) => self.let_statement(it),
            Ok(Statement::Expr(expr)) => {
                let expr = self.atom(expr);
                quote!(#expr;)
            }
            Err(tail) => self.atom(tail),
        });
        let parts = match block.statements.first() {
            Some(&Statement::Items(scope)) => self.with_items(scope, &parts, block.span),
            _ => parts,
        };
        quote_spanned!(block.span=> { #parts })
    }

    fn let_statement(&self, it: &Let) -> TokenStream {
        // By this attribute `#[gpu_managed]` has a statement typed after its copy of a closure.
        let (typed, attributes): (Vec<_>, Vec<_>) =
            it.attributes.iter().partition(|it| it.path().is_ident("__gpu_for_typed"));
        let typed = typed.iter().flat_map(|it| it.meta.require_list()).map(|it| self.unreached(&it.tokens));
        let (pattern, ty) = (&it.pattern.syntax, it.ty.iter());
        let value = it.value.iter().map(|value| self.coerced(it.slot, self.atom(value), value.span));
        let otherwise = it.otherwise.iter().map(|otherwise| self.expr(otherwise));
        let shared = it
            .pattern
            .kind
            .locals()
            .into_iter()
            .filter_map(|local| Some((local, self.unit.locals[local].slot?)));
        let ties = it.declared.iter().copied().chain(shared).map(|(local, slot)| {
            let (name, slot) = (self.local_name(local), self.slot(slot));
            self.unreached(&quote!(#slot.tie_ref(&#name)))
        });
        let subject = |value: &Expr| {
            it.slot.map(|slot| self.slot(slot)).map_or_else(|| self.atom(value), |slot| quote!(#slot.value()))
        };
        let parts = it.value.as_ref().and_then(|value| self.tie_parts(|| subject(value), [&it.pattern]));
        let (before, after) = if it.slot.is_some() { (None, parts) } else { (parts, None) };
        quote_spanned!(it.span=> #before #(#attributes)* let #pattern #(: #ty)* #(= #value)* #(else { #otherwise })*; #(#ties)* #after #(#typed)*)
    }
}

/// The body of a branch or an arm, with any statements before it.
fn preceded(statements: Option<TokenStream>, body: TokenStream) -> TokenStream {
    match statements {
        Some(statements) => quote!({ #statements #body }),
        None => body,
    }
}

/// The span for a chain of `let`s and its keyword. It has this crate's edition, so rustc accepts them in any crate.
fn chaining(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}
