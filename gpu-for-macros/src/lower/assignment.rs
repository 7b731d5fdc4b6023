//! Assignments, and which of them are accumulations.

use proc_macro2::Span;
use quote::{ToTokens, quote, quote_spanned};
use syn::{BinOp, parse_quote, parse_quote_spanned};

use super::self_update::{accumulation, is_repeatable, operation};
use super::{Lowerer, Want};
use crate::ir::*;
use crate::syntax::operators::operator_trait;
use crate::syntax::places::{self, PlaceExpr, same_place};
use crate::syntax::{bare, first_span, hidden};

/// The parts of a [`Change`], as syntax. `apply` speaks of the target as `x` and of the value as `v`.
struct Spelling {
    which: Accumulation,
    value: syn::Expr,
    apply: syn::Expr,
    target_first: bool,
    /// Where Rust reports a panic of the operation.
    span: Span,
}

impl Spelling {
    /// `place = value`, where the operand of `value` at position `own` is the place.
    fn of_self_update(which: Accumulation, value: &syn::Expr, own: usize) -> Self {
        let (x, v, mut combined) = (hidden("x"), hidden("v"), value.clone());
        let span = match bare(value) {
            syn::Expr::MethodCall(call) => call.method.span(),
            other => first_span(other),
        };
        let (_, operands) = operation(&mut combined).expect("a self-update is an operation");
        *operands[own] = parse_quote!(#x);
        let value = std::mem::replace(operands[1 - own], parse_quote!(#v));
        Self { which, value, apply: parse_quote!(#x = #combined), target_first: own == 0, span }
    }
}

/// Gives an operation on hidden names the user's span, so that it panics at the user's line.
fn relocate(expr: &mut Expr, span: Span) {
    (expr.span, expr.end) = (span, span);
    match &mut expr.kind {
        Kind::Assign { place: a, value: b, .. } | Kind::Binary { left: a, right: b, .. } => {
            [a, b].into_iter().for_each(|operand| relocate(operand, span))
        }
        Kind::Call(_, arguments) => arguments.iter_mut().for_each(|argument| relocate(argument, span)),
        _ => {}
    }
}

/// Rewrites `x = x || e` to store only if that changes `x`. A store of the old value could undo another iteration's.
fn flag_update(lowerer: &Lowerer, place: &syn::Expr, value: &syn::Expr) -> Option<syn::Expr> {
    let syn::Expr::Binary(syn::ExprBinary { left, op, right, .. }) = bare(value) else { return None };
    let span = first_span(value);
    let applies = || is_repeatable(place) && same_place(left, place) && !lowerer.interferes(right, place);
    match op {
        BinOp::Or(_) if applies() => {
            Some(parse_quote_spanned!(span=> if !(#left) && (#right) { #place = true; }))
        }
        BinOp::And(_) if applies() => {
            Some(parse_quote_spanned!(span=> if (#left) && !(#right) { #place = false; }))
        }
        _ => None,
    }
}

impl Lowerer {
    pub(super) fn assignment(&mut self, whole: &syn::Expr, place: &syn::Expr, value: &syn::Expr) -> Expr {
        if matches!(
            bare(place),
            syn::Expr::Tuple(_)
                | syn::Expr::Array(_)
                | syn::Expr::Struct(_)
                | syn::Expr::Call(_)
                | syn::Expr::Infer(_)
        ) {
            return self.destructuring(place, value);
        }
        let outside = self.outside(place);
        let is_scalar = outside.as_ref().is_some_and(|outside| outside.steps.is_empty());
        let may_be_shared =
            outside.is_some() || places::base(place).is_some() || self.assigns_outer_local(place);
        let update = match flag_update(self, place, value).filter(|_| may_be_shared && !is_scalar) {
            // The race checker would report the test before the conditional store as a read.
            Some(_) if cfg!(feature = "race-check") => {
                Some(SelfUpdate { which: Accumulation::Custom, path: vec![0] })
            }
            Some(store) => return self.expr(&store, Want::Nothing),
            None if may_be_shared => self.self_update(place, value),
            None => None,
        };
        match (&outside, &update, bare(value)) {
            (Some(outside), Some(SelfUpdate { which, path }), _) if *which != Accumulation::Custom => {
                return self.change(whole, outside, Spelling::of_self_update(*which, value, path[0]));
            }
            (Some(outside), _, syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Bool(flag), .. }))
                if is_scalar =>
            {
                let which = if flag.value { Accumulation::Or } else { Accumulation::And };
                let (x, v, span) = (hidden("x"), hidden("v"), first_span(whole));
                let (value, apply) = (value.clone(), parse_quote!(#x = #v));
                return self.change(
                    whole,
                    outside,
                    Spelling { which, value, apply, target_first: false, span },
                );
            }
            _ if is_scalar => return self.assigned_scalar(whole, place),
            _ => {}
        }
        let effect = update.as_ref().map_or(Effect::Write, |update| Effect::Accumulate(update.which));
        let (value, place) = (Box::new(self.value(value)), Box::new(self.place(place, effect)));
        Expr::new(Kind::Assign { op: None, place, value, probe: None, update }, first_span(whole))
    }

    /// Rust evaluates the value first if both sides are primitives, and otherwise the place's indices. Where that may
    /// matter, this has both orders, and the types choose.
    pub(super) fn compound_assignment(&mut self, whole: &syn::Expr, binary: &syn::ExprBinary) -> Expr {
        let value_first = self.value_first(whole, binary);
        let operation =
            if let Kind::Change(change) = &value_first.kind { &change.apply } else { &value_first };
        let Kind::Assign { probe: Some(probe), .. } = operation.kind else { return value_first };
        let mut reordered = binary.clone();
        let mut indices = places::subscripts_mut(&mut reordered.left);
        if !indices.iter().any(|index| self.share_state([index, &binary.right])) {
            return value_first;
        }
        let span = first_span(whole);
        let mut statements = Vec::new();
        for index in &mut indices {
            let name = self.temporary("index");
            statements.push(parse_quote_spanned!(span=> let #name = #index;));
            **index = parse_quote!(#name);
        }
        statements.push(parse_quote_spanned!(span=> #reordered;));
        let then =
            self.block(&syn::Block { brace_token: Default::default(), stmts: statements }, Want::Nothing);
        let Probe { left, right, .. } = probe;
        let condition = self.constant(&parse_quote!(!(#left.is_primitive() && #right.is_primitive())), false);
        self.unit.constants.last_mut().expect("a constant was just added").mentions = vec![left, right];
        let statements = vec![Statement::Expr(Box::new(value_first))];
        let otherwise =
            Kind::Block { block: Block { statements, tail: None, span }, target: None, slot: None };
        let otherwise = Some(Box::new(Expr::new(otherwise, span)));
        Expr::new(Kind::If { branches: vec![Branch { condition, then, span }], otherwise, slot: None }, span)
    }

    fn value_first(&mut self, whole: &syn::Expr, binary: &syn::ExprBinary) -> Expr {
        let (op, span) = (binary.op, first_span(whole));
        if let Some(outside) = self.outside(&binary.left) {
            let which = accumulation(&op).unwrap_or(Accumulation::Custom);
            if outside.steps.is_empty() && which == Accumulation::Custom {
                return self.assigned_scalar(whole, &binary.left);
            }
            let (x, v, value) = (hidden("x"), hidden("v"), (*binary.right).clone());
            let apply = parse_quote_spanned!(span=> (#x) #op #v);
            return self.change(whole, &outside, Spelling { which, value, apply, target_first: false, span });
        }
        self.assigns_outer_local(&binary.left);
        let value = Box::new(self.value(&binary.right));
        let place = Box::new(self.place(&binary.left, Effect::Update));
        let probe = self.probe(operator_trait(&op), span, &[&place, &value]);
        Expr::new(Kind::Assign { op: Some(op), place, value, probe, update: None }, span)
    }

    /// Whether the place is a local that iterations of an inner loop may share. Any other belongs to this iteration alone.
    fn assigns_outer_local(&mut self, place: &syn::Expr) -> bool {
        let syn::Expr::Path(path) = bare(place) else { return false };
        let local = path.path.get_ident().and_then(|name| self.lookup(name));
        let outer = local.filter(|&it| {
            self.has_inner_loops && it < self.first_of_closure && !self.unit.locals[it].behind_reference
        });
        outer.inspect(|&local| self.unit.locals[local].is_assigned_in_closure = true).is_some()
    }

    fn assigned_scalar(&mut self, whole: &syn::Expr, place: &syn::Expr) -> Expr {
        let name = place.to_token_stream().to_string().replace(' ', "");
        let message = format!(
            "iterations run at the same time, so they cannot assign to `{name}`, which they share; accumulate with \
             `{name} += ..` or `{name} = {name}.max(..)`, use `gpu_reduce!`, or declare it inside the loop with `let`"
        );
        self.error(whole, message)
    }

    fn change(&mut self, whole: &syn::Expr, outside: &PlaceExpr<'_>, spelling: Spelling) -> Expr {
        let Spelling { which, value, apply, target_first, span } = spelling;
        let (value, target) = match target_first {
            true => {
                let target = self.access(outside, Effect::Accumulate(which));
                (self.value(&value), target)
            }
            false => (self.value(&value), self.access(outside, Effect::Accumulate(which))),
        };
        if target.index.is_none() {
            self.check_one_operator(whole, target.capture, which.family());
        }
        let (parameters, mut apply) = self.scoped(|this| {
            let parameters = ["x", "v"].map(|name| this.declare(&hidden(name), true));
            this.unit.locals[parameters[0]].behind_reference = true;
            (parameters, this.expr(&apply, Want::Nothing))
        });
        relocate(&mut apply, span);
        let change = Change { target, value, apply, parameters, target_type: self.slot(), target_first };
        Expr::new(Kind::Change(Box::new(change)), first_span(whole))
    }

    fn check_one_operator(&mut self, whole: &syn::Expr, capture: CaptureId, which: Accumulation) {
        if *self.accumulations.entry(capture).or_insert(which) != which {
            let name = &self.unit.captures[capture].spelling;
            let message = format!(
                "`{name}` is accumulated with two different operations, so the result would depend on the order of the iterations; use one accumulator for each"
            );
            self.error(whole, message);
        }
    }

    /// Rewrites `(a, b) = e` as Rust does: `{ let (t, u) = e; a = t; b = u; }`.
    fn destructuring(&mut self, places: &syn::Expr, value: &syn::Expr) -> Expr {
        let mut assignments = Vec::new();
        let pattern = self.assignee_pattern(places, &mut assignments);
        let block = parse_quote_spanned!(first_span(places)=> { let #pattern = #value; #(#assignments)* });
        self.expr(&block, Want::Nothing)
    }

    fn assignee_pattern(
        &mut self,
        place: &syn::Expr,
        assignments: &mut Vec<proc_macro2::TokenStream>,
    ) -> proc_macro2::TokenStream {
        let span = first_span(place);
        let mut each = |places: Vec<&syn::Expr>| -> Vec<_> {
            places.into_iter().map(|it| self.assignee_pattern(it, assignments)).collect()
        };
        match bare(place) {
            syn::Expr::Infer(_) | syn::Expr::Range(_) => place.to_token_stream(),
            syn::Expr::Tuple(tuple) => {
                let parts = each(tuple.elems.iter().collect());
                quote_spanned!(span=> (#(#parts,)*))
            }
            syn::Expr::Array(array) => {
                let parts = each(array.elems.iter().collect());
                quote_spanned!(span=> [#(#parts),*])
            }
            syn::Expr::Call(syn::ExprCall { func, args, .. }) => {
                let parts = each(args.iter().collect());
                quote_spanned!(span=> #func(#(#parts),*))
            }
            syn::Expr::Struct(syn::ExprStruct { path, fields, dot2_token, .. }) => {
                let parts = each(fields.iter().map(|field| &field.expr).collect());
                let members = fields.iter().map(|field| &field.member);
                quote_spanned!(span=> #path { #(#members: #parts,)* #dot2_token })
            }
            _ => {
                let part = self.temporary("part");
                assignments.push(quote!(#place = #part;));
                part.into_token_stream()
            }
        }
    }
}
