//! Blocks, branches, loops and jumps.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::{CpuWriter, slot_name};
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
            Kind::If { condition, then, otherwise, slot } => {
                let keyword = quote_spanned!(chaining(span)=> if);
                let (condition, then) = (self.condition(condition), self.block(then));
                let otherwise = otherwise.iter().map(|otherwise| self.expr(otherwise));
                (quote_spanned!(span=> #keyword #condition #then #(else { #otherwise })*), *slot)
            }
            Kind::Let(pattern, subject) => {
                let ties = self.tie_parts(|| self.atom(subject), [&**pattern]).into_iter();
                let (pattern, subject) = (&pattern.syntax, self.atom(subject));
                (quote_spanned!(chaining(span)=> #(({ #ties true }) &&)* let #pattern = (#subject)), None)
            }
            Kind::Match { subject, arms, slot } => {
                let ties = self.tie_parts(|| self.atom(subject), arms.iter().map(|arm| &arm.pattern));
                let (subject, arms) = (self.atom(subject), arms.iter().map(|arm| self.arm(arm)));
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

    fn arm(&self, arm: &Arm) -> TokenStream {
        let (pattern, body) = (&arm.pattern.syntax, self.expr(&arm.body));
        let guard = arm.guard.iter().map(|guard| self.condition(guard));
        quote_spanned!(arm.body.span=> #pattern #(if #guard)* => #body,)
    }

    fn block(&self, block: &Block) -> TokenStream {
        let statements = block.statements.iter().map(|statement| match statement {
            Statement::Items(scope) => self.items(*scope),
            Statement::Let(it) => self.let_statement(it),
            Statement::Expr(expr) => {
                let expr = self.atom(expr);
                quote!(#expr;)
            }
        });
        let tail = block.tail.as_ref().map(|tail| self.atom(tail));
        quote_spanned!(block.span=> { #(#statements)* #tail })
    }

    fn let_statement(&self, it: &Let) -> TokenStream {
        // By this attribute `#[gpu_managed]` has a statement typed after its copy of a closure.
        let (typed, attributes): (Vec<_>, Vec<_>) =
            it.attributes.iter().partition(|it| it.path().is_ident("__gpu_for_typed"));
        let typed = typed.iter().flat_map(|it| it.meta.require_list()).map(|it| self.unreached(&it.tokens));
        let (pattern, ty) = (&it.pattern.syntax, it.ty.iter());
        let value = it.value.iter().map(|value| self.coerced(it.slot, self.atom(value), value.span));
        let otherwise = it.otherwise.iter().map(|otherwise| self.expr(otherwise));
        let ties = it.declared.iter().map(|&(local, slot)| {
            let (name, slot) = (self.local_name(local), slot_name(slot));
            self.unreached(&quote!(#slot.tie_ref(&#name)))
        });
        let subject = |value: &Expr| {
            it.slot.map(slot_name).map_or_else(|| self.atom(value), |slot| quote!(#slot.value()))
        };
        let parts = it.value.as_ref().and_then(|value| self.tie_parts(|| subject(value), [&it.pattern]));
        let (before, after) = if it.slot.is_some() { (None, parts) } else { (parts, None) };
        quote_spanned!(it.span=> #before #(#attributes)* let #pattern #(: #ty)* #(= #value)* #(else { #otherwise })*; #(#ties)* #after #(#typed)*)
    }
}

/// The span for a chain of `let`s and its keyword. It has this crate's edition, so rustc accepts them in any crate.
fn chaining(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}
