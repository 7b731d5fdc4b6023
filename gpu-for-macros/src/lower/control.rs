//! Blocks, branches, loops, jumps and closures.

use proc_macro2::Span;
use syn::spanned::Spanned;

use super::{Lowerer, Want};
use crate::ir::walk::is_mutable_reference;
use crate::ir::*;
use crate::syntax::hygiene::same_name;
use crate::syntax::patterns::{self, Borrow, has_alternatives};
use crate::syntax::{bare, first_span, leading_attributes};

impl Lowerer {
    pub(super) fn control(&mut self, expr: &syn::Expr, want: Want) -> Expr {
        let span = first_span(expr);
        let kind = match expr {
            syn::Expr::Block(it) => match &it.label {
                None => Kind::Block { block: self.block(&it.block, want), target: None, slot: None },
                Some(_) => {
                    let (target, block) = self.targeted(&it.label, false, |this| this.block(&it.block, want));
                    Kind::Block { block, target: Some(target), slot: None }
                }
            },
            syn::Expr::If(it) => self.if_chain(it, want),
            syn::Expr::Let(it) => {
                let subject = Box::new(self.subject(&it.expr, [&*it.pat]));
                Kind::Let(Box::new(self.pattern(&it.pat, true)), subject)
            }
            syn::Expr::Match(it) => {
                let subject = Box::new(self.subject(&it.expr, it.arms.iter().map(|arm| &arm.pat)));
                Kind::Match {
                    subject,
                    arms: it.arms.iter().map(|arm| self.arm(arm, want)).collect(),
                    slot: None,
                }
            }
            syn::Expr::ForLoop(it) => self.for_loop(it),
            syn::Expr::While(it) => {
                let (target, (condition, body)) = self.targeted(&it.label, true, |this| {
                    (this.boxed(&it.cond), this.block(&it.body, Want::Nothing))
                });
                Kind::While { target, condition: Some(condition), body, slot: None }
            }
            syn::Expr::Loop(it) => {
                let (target, body) =
                    self.targeted(&it.label, true, |this| this.block(&it.body, Want::Nothing));
                Kind::While { target, condition: None, body, slot: None }
            }
            syn::Expr::Break(it) => match self.target(&it.label) {
                Some(target) => Kind::Break(target, it.expr.as_ref().map(|value| self.boxed(value))),
                None => return self.error(
                    expr,
                    "iterations run at the same time, so one cannot stop the others; `return` ends this one",
                ),
            },
            syn::Expr::Continue(it) => match self.target(&it.label) {
                Some(target) => Kind::Continue(target),
                None => {
                    return self.error(
                        expr,
                        "the body of a loop is a closure, so write `return` to end an iteration",
                    );
                }
            },
            syn::Expr::Return(it) => Kind::Return(it.expr.as_ref().map(|value| self.boxed(value))),
            syn::Expr::Try(it) => Kind::Try(self.boxed(&it.expr), self.slot()),
            syn::Expr::Unsafe(it) => {
                return self.error(
                    it.unsafe_token,
                    "GPU code has no `unsafe`; checks that a launch can prove cost nothing",
                );
            }
            syn::Expr::Async(_) | syn::Expr::Await(_) => {
                return self.error(expr, "GPU code has no `async`; await before or after the loop");
            }
            _ => {
                return self
                    .error(expr, "GPU code has no expressions of this kind; compute it before the loop");
            }
        };
        let mut lowered = Expr::new(kind, span);
        if want == Want::Value && !lowered.diverges() {
            match &mut lowered.kind {
                Kind::Block { target: Some(_), slot, .. }
                | Kind::If { otherwise: Some(_), slot, .. }
                | Kind::Match { slot, .. }
                | Kind::While { condition: None, slot, .. } => *slot = Some(self.slot()),
                _ => {}
            }
        }
        lowered
    }

    fn if_chain(&mut self, first: &syn::ExprIf, want: Want) -> Kind {
        let (mut chain, mut last) = (vec![first], &first.else_branch);
        while let Some((_, next)) = last
            && let syn::Expr::If(next) = &**next
        {
            chain.push(next);
            last = &next.else_branch;
        }
        let want = if last.is_some() { want } else { Want::Nothing };
        let branches = chain.into_iter().map(|it| {
            self.scoped(|this| Branch {
                condition: this.value(&it.cond),
                then: this.block(&it.then_branch, want),
                span: it.if_token.span,
            })
        });
        let branches = branches.collect();
        let otherwise = last.as_ref().map(|(_, otherwise)| Box::new(self.expr(otherwise, want)));
        Kind::If { branches, otherwise, slot: None }
    }

    fn targeted<T>(
        &mut self,
        label: &Option<syn::Label>,
        is_loop: bool,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (Target, T) {
        let target = Target { id: self.fresh_id(), label: label.as_ref().map(|label| label.name.clone()) };
        self.targets.push((target.clone(), is_loop));
        let lowered = self.scoped(lower);
        self.targets.pop();
        (target, lowered)
    }

    fn target(&self, label: &Option<syn::Lifetime>) -> Option<Target> {
        let (found, _) = self.targets.iter().rfind(|(target, is_loop)| match label {
            Some(label) => target.label.as_ref().is_some_and(|it| same_name(&it.ident, &label.ident)),
            None => *is_loop,
        })?;
        Some(Target { id: found.id, label: label.clone() })
    }

    fn for_loop(&mut self, it: &syn::ExprForLoop) -> Kind {
        if has_alternatives(&it.pat) {
            let (mut named, body) = (it.clone(), &it.body);
            let taken_apart = self.name_subject(&mut named.pat);
            named.body = syn::parse_quote!({ #taken_apart #body });
            return self.for_loop(&named);
        }
        let iterator = self.iterator(&it.expr);
        let counts = matches!(iterator.kind, Kind::Range { .. });
        let (target, (pattern, body)) = self.targeted(&it.label, true, |this| {
            let pattern = this.pattern(&it.pat, false);
            if let Some(local) = pattern.name() {
                this.unit.locals[local].primitive = counts;
            }
            (pattern, this.block(&it.body, Want::Nothing))
        });
        Kind::For { target, pattern: Box::new(pattern), iterator: Box::new(iterator), body }
    }

    /// A range, or what `into_iter` makes of anything else.
    pub(super) fn iterator(&mut self, expr: &syn::Expr) -> Expr {
        let value = self.value(expr);
        if matches!(value.kind, Kind::Range { .. }) {
            return value;
        }
        let (span, style) = (value.span, CallStyle::Method { turbofish: None, on_capture: false });
        Expr::new(self.call_site(syn::Ident::new("into_iter", span), style, vec![value]), span)
    }

    fn arm(&mut self, arm: &syn::Arm, want: Want) -> Arm {
        self.check_attributes(&arm.attrs);
        let (pattern, guard) = match &arm.pat {
            syn::Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
            pattern => (pattern, None),
        };
        self.scoped(|this| Arm {
            pattern: this.pattern(pattern, true),
            guard: guard.map(|guard| this.value(guard)),
            body: this.block_value(&arm.body, want),
        })
    }

    pub fn block(&mut self, block: &syn::Block, want: Want) -> Block {
        let in_block_value = std::mem::replace(&mut self.in_block_value, false);
        let (mut statements, mut tail) = (Vec::new(), None);
        self.with_items(block, |this, scope| {
            statements.extend(scope.map(Statement::Items));
            for (k, statement) in block.stmts.iter().enumerate() {
                let (expr, semicolon) = match statement {
                    syn::Stmt::Item(_) => continue,
                    syn::Stmt::Local(local) => {
                        statements.push(Statement::Let(Box::new(this.let_statement(local))));
                        continue;
                    }
                    syn::Stmt::Expr(expr, semicolon) => (expr, semicolon),
                    syn::Stmt::Macro(it) => (
                        &syn::Expr::Macro(syn::ExprMacro { attrs: it.attrs.clone(), mac: it.mac.clone() }),
                        &it.semi_token,
                    ),
                };
                this.check_attributes(&leading_attributes(expr));
                if semicolon.is_none() && k + 1 == block.stmts.len() {
                    tail = Some(Box::new(this.block_value(expr, want)));
                } else {
                    statements.push(Statement::Expr(Box::new(this.expr(expr, Want::Nothing))));
                }
            }
        });
        self.in_block_value = in_block_value;
        Block { statements, tail, span: block.brace_token.span.join() }
    }

    fn block_value(&mut self, expr: &syn::Expr, want: Want) -> Expr {
        let outer = std::mem::replace(&mut self.in_block_value, want == Want::Value);
        let value = self.expr(expr, want);
        self.in_block_value = outer;
        value
    }

    /// A macro sees code before `#[cfg]` is applied, and cannot evaluate it.
    fn check_attributes(&mut self, attributes: &[syn::Attribute]) {
        for attribute in
            attributes.iter().filter(|it| it.path().is_ident("cfg") || it.path().is_ident("cfg_attr"))
        {
            self.error(attribute, "GPU code cannot follow `#[cfg]` inside a body; write `if cfg!(..)`");
        }
    }

    fn let_statement(&mut self, local: &syn::Local) -> Let {
        self.check_attributes(&local.attrs);
        let (pattern, ty) = self.annotated(&local.pat);
        let slot = ty.as_ref().filter(|_| local.init.is_some()).map(|ty| self.slot_at(ty.span()));
        let value = local.init.as_ref().map(|init| self.subject(&init.expr, [pattern]));
        let otherwise = local
            .init
            .as_ref()
            .and_then(|init| init.diverge.as_ref())
            .map(|(_, it)| self.expr(it, Want::Nothing));

        let first = self.unit.locals.len();
        let pattern = self.pattern(pattern, otherwise.is_some());
        let undefined = if value.is_none() { first..self.unit.locals.len() } else { 0..0 };
        let declared = undefined.map(|local| (local, self.slot())).collect();
        if let (Some(local), Some(value)) = (pattern.name(), &value) {
            self.unit.locals[local].primitive = value.is_primitive(&self.unit);
            self.unit.locals[local].float = value.is_float(&self.unit);
        }
        if let (Some(named), Some(init)) = (pattern.name(), &local.init) {
            let borrows = matches!(bare(&init.expr), syn::Expr::Reference(it) if it.mutability.is_some());
            self.unit.locals[named].exclusive = borrows || ty.as_ref().is_some_and(is_mutable_reference);
        }
        Let {
            attributes: local.attrs.clone(),
            slot,
            pattern,
            ty,
            value,
            otherwise,
            declared,
            span: local.let_token.span,
        }
    }

    fn annotated<'a>(&mut self, pattern: &'a syn::Pat) -> (&'a syn::Pat, Option<syn::Type>) {
        let syn::Pat::Type(typed) = pattern else { return (pattern, None) };
        self.check_type(&typed.ty);
        (&typed.pat, Some((*typed.ty).clone()))
    }

    pub fn closure(&mut self, closure: &syn::ExprClosure, want: Want) -> Closure {
        self.closure_over(closure, 0, want)
    }

    /// A closure whose first `indices` parameters are loop variables.
    pub fn closure_over(&mut self, closure: &syn::ExprClosure, indices: usize, want: Want) -> Closure {
        if let Some(position) = closure.inputs.iter().position(has_alternatives) {
            let (mut named, body) = (closure.clone(), &closure.body);
            let taken_apart = self.name_subject(&mut named.inputs[position]);
            named.body = syn::parse_quote!({ #taken_apart #body });
            return self.closure_over(&named, indices, want);
        }
        if let Some(keyword) = closure.asyncness {
            self.error(keyword, "GPU code has no `async`; await before or after the loop");
        }
        let mut lowered = self.function(closure.inputs.iter(), |this, parameters| {
            for local in parameters.iter().take(indices).flat_map(|it| it.pattern.kind.locals()) {
                this.unit.locals[local].primitive = true;
            }
            this.expr(&closure.body, want)
        });
        let annotated = matches!(closure.output, syn::ReturnType::Type(..));
        lowered.result = (want == Want::Value && (annotated || lowered.body.returns())).then(|| self.slot());
        Closure { by_move: closure.capture.is_some(), output: closure.output.clone(), ..lowered }
    }

    /// A closure or function with these parameters. The caller says what it returns.
    pub fn function<'a>(
        &mut self,
        parameters: impl Iterator<Item = &'a syn::Pat>,
        body: impl FnOnce(&mut Self, &[Parameter]) -> Expr,
    ) -> Closure {
        let targets = std::mem::take(&mut self.targets);
        let first_of_closure = std::mem::replace(&mut self.first_of_closure, self.unit.locals.len());
        let in_block_value = std::mem::replace(&mut self.in_block_value, false);
        let (parameters, body) = self.scoped(|this| {
            let parameters: Vec<_> = parameters.map(|parameter| this.parameter(parameter)).collect();
            let body = body(this, &parameters);
            (parameters, body)
        });
        (self.targets, self.in_block_value, self.first_of_closure) =
            (targets, in_block_value, first_of_closure);
        Closure { by_move: false, parameters, output: syn::ReturnType::Default, result: None, body }
    }

    fn parameter(&mut self, parameter: &syn::Pat) -> Parameter {
        let (pattern, ty) = self.annotated(parameter);
        let pattern = self.received_pattern(pattern);
        let spelled = ty.as_ref().map(|ty| quote::ToTokens::to_token_stream(ty).to_string());
        if let (Some(local), Some(spelled)) = (pattern.name(), spelled) {
            self.unit.locals[local].primitive =
                crate::syntax::std_types::PRIMITIVES.contains(&spelled.as_str());
            self.unit.locals[local].float = matches!(&*spelled, "f32" | "f64");
            self.unit.locals[local].exclusive = ty.as_ref().is_some_and(is_mutable_reference);
        }
        Parameter { pattern, deduced: false, slot: ty.as_ref().map(|ty| self.slot_at(ty.span())), ty }
    }

    /// A function's body.
    pub fn body(&mut self, block: &syn::Block) -> Expr {
        let span: Span = block.span();
        Expr::new(Kind::Block { block: self.block(block, Want::Value), target: None, slot: None }, span)
    }

    /// What patterns are matched against. A `ref` among them borrows it.
    fn subject<'a>(&mut self, expr: &syn::Expr, patterns: impl IntoIterator<Item = &'a syn::Pat>) -> Expr {
        match patterns::borrow(patterns) {
            None => self.value(expr),
            Some(Borrow::Shared) => self.place(bare(expr), Effect::Borrow),
            Some(Borrow::Mutable) => self.place(bare(expr), Effect::BorrowMut),
        }
    }
}
