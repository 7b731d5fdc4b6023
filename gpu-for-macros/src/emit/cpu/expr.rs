//! Expressions that compute a value.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

use super::{CpuWriter, located};
use crate::ir::*;
use crate::syntax::operators::is_comparison;

impl CpuWriter<'_> {
    /// The expression, ending with the span of the user's last token, so that a panic reports the user's line.
    pub(super) fn expr(&self, expr: &Expr) -> TokenStream {
        let mut tokens = Vec::from_iter(self.visited(expr));
        match &mut tokens[..] {
            [_, .., TokenTree::Group(last)] if last.delimiter() != Delimiter::Brace => {
                last.set_span(expr.end)
            }
            [.., last] if matches!(expr.kind, Kind::Call(..)) => last.set_span(expr.end),
            _ => {}
        }
        tokens.into_iter().collect()
    }

    pub(super) fn tokens_of(&self, expr: &Expr) -> TokenStream {
        let span = expr.span;
        match &expr.kind {
            Kind::Literal(literal) => self.literal(literal, span),
            Kind::Local(local) => {
                let name = located(self.local_name(*local), span);
                if self.unit.locals[*local].behind_reference {
                    quote_spanned!(span=> (*#name))
                } else if self.watched == Some(*local) {
                    quote_spanned!(span=> (*&mut #name))
                } else {
                    name.into_token_stream()
                }
            }
            Kind::Constant(constant) => {
                let Constant { tokens, slot, mentions, .. } = &self.unit.constants[*constant];
                mentions.iter().for_each(|&slot| drop(self.slot(slot)));
                let tied = self.through(*slot, "tie_ref", &quote_spanned!(span=> &(#tokens)), span);
                quote_spanned!(span=> (*#tied))
            }
            Kind::Access(access) => self.access(access, span),
            Kind::Unary { op, operand, probe } => {
                let operand = self.operand(operand, probe.map(|probe| probe.left), false);
                // rustc would expect the operand to have the type of the result, which `-&x` has not.
                if probe.is_some() { quote_spanned!(span=> #op (#operand,).0) } else { quote!(#op #operand) }
            }
            Kind::Deref(pointer) => {
                let pointer = self.atom(pointer);
                quote_spanned!(span=> *#pointer)
            }
            Kind::Borrow { mutable, operand, storage } => {
                let (mutable, place) = (mutable.then(|| quote_spanned!(span=> mut)), self.atom(operand));
                let place = storage.map_or(place.clone(), |slot| self.through(slot, "tie", &place, span));
                quote_spanned!(span=> &#mutable #place)
            }
            Kind::Binary { op, left, right, probe } => {
                let left = self.operand(left, probe.map(|probe| probe.left), is_comparison(op));
                let right = self.operand(right, probe.map(|probe| probe.right), is_comparison(op));
                quote!(#left #op #right)
            }
            Kind::Assign { op, place, value, probe, update } => {
                let assignment = Self { watched: self.watched_local(expr), ..*self }.assign(
                    op.as_ref(),
                    place,
                    value,
                    *probe,
                    span,
                );
                crate::emit::race::reassignment(self.rt, assignment, update.as_ref().map(|it| &it.path[..]))
            }
            Kind::Change(change) => self.change(change, span),
            Kind::Swap { capture, a, b } => self.swap(*capture, [a, b], span),
            Kind::Cast { operand, ty, from, to } => {
                let operand = self.operand(operand, *from, false);
                let cast = quote_spanned!(span=> #operand as #ty);
                if matches!(**ty, syn::Type::Infer(_)) {
                    self.coerced(Some(*to), cast, span)
                } else {
                    self.through(*to, "tie", &cast, span)
                }
            }
            Kind::Project { base, step } => self.step(&self.atom(base), step, span),
            Kind::Tuple(items, slot) => {
                let items = items.iter().map(|item| self.expr(item));
                self.coerced(*slot, quote_spanned!(span=> (#(#items,)*)), span)
            }
            Kind::Array(items, slot) => {
                let items = items.iter().map(|item| self.expr(item));
                self.aggregate(*slot, quote_spanned!(span=> [#(#items),*]), expr)
            }
            Kind::Repeat { value, len, slot } => {
                let value = self.expr(value);
                self.aggregate(*slot, quote_spanned!(span=> [#value; #len]), expr)
            }
            Kind::Range { start, end, inclusive } => {
                let [start, end] = [start, end].map(|bound| bound.as_ref().map(|bound| self.atom(bound)));
                if *inclusive {
                    quote_spanned!(span=> #start..=#end)
                } else {
                    quote_spanned!(span=> #start..#end)
                }
            }
            Kind::Construct(construct) => self.construct(construct, expr),
            Kind::Call(call, arguments)
                if let CallSite { style: CallStyle::Item { path, result, .. }, slot, .. } =
                    &self.unit.calls[*call] =>
            {
                let item = self.through(*slot, "tie", &path.to_token_stream(), span);
                let arguments = arguments.iter().map(|argument| self.expr(argument));
                self.aggregate(*result, quote_spanned!(span=> #item(#(#arguments),*)), expr)
            }
            Kind::Call(call, arguments) => self.call(&self.unit.calls[*call], arguments, span),
            Kind::CallClosure(callee, arguments) => {
                let (callee, arguments) =
                    (self.atom(callee), arguments.iter().map(|argument| self.expr(argument)));
                quote_spanned!(span=> #callee(#(#arguments),*))
            }
            Kind::Closure(closure) => self.closure(closure, span),
            Kind::Report(report) => {
                self.report(report, span, &mut |value, slot| self.operand(value, Some(slot), true))
            }
            Kind::Nested(nested) => self.nested(nested, span),
            _ => self.control(expr),
        }
    }

    /// The expression, in parentheses unless it can stand before a `.` as it is.
    pub(super) fn atom(&self, expr: &Expr) -> TokenStream {
        let tokens = self.expr(expr);
        match expr.kind {
            Kind::Local(_) | Kind::Constant(_) | Kind::Access(_) | Kind::Project { .. } | Kind::Call(..) => {
                tokens
            }
            _ => quote_spanned!(expr.span=> (#tokens)),
        }
    }

    /// An operand, which a comparison or a format string does not move.
    fn operand(&self, expr: &Expr, slot: Option<Slot>, borrowed: bool) -> TokenStream {
        let (span, atom) = (expr.span, self.atom(expr));
        match slot {
            None => atom,
            Some(slot) if borrowed => {
                let tied = self.through(slot, "tie_ref", &quote_spanned!(span=> &#atom), span);
                quote_spanned!(span=> (*#tied))
            }
            Some(slot) => self.through(slot, "tie", &atom, span),
        }
    }

    fn literal(&self, literal: &Literal, span: Span) -> TokenStream {
        let token = &literal.token;
        let has_sign = token.to_token_stream().to_string().starts_with('-');
        let signed =
            if literal.negative == has_sign { quote!(#token) } else { quote_spanned!(span=> -#token) };
        self.coerced(
            if let LiteralType::Inferred(slot) = literal.ty { Some(slot) } else { None },
            signed,
            span,
        )
    }

    /// Ties an array or another aggregate to its slot. Only one that holds references needs [`Self::coerced`],
    /// whose `if` would drop the temporaries of other items early.
    fn aggregate(&self, slot: Slot, tokens: TokenStream, expr: &Expr) -> TokenStream {
        let borrows = expr.children().iter().any(|item| matches!(item.kind, Kind::Borrow { .. }));
        if borrows {
            self.coerced(Some(slot), tokens, expr.span)
        } else {
            self.through(slot, "tie", &tokens, expr.span)
        }
    }

    fn assign(
        &self,
        op: Option<&syn::BinOp>,
        place: &Expr,
        value: &Expr,
        probe: Option<Probe>,
        span: Span,
    ) -> TokenStream {
        if let Kind::Access(access) = &place.kind
            && !access.is_by_reference()
        {
            return self.store(access, value, place.span);
        }
        let (target, value) = (self.atom(place), self.operand(value, probe.map(|probe| probe.right), false));
        let Some(op) = op else { return quote_spanned!(span=> #target = #value) };
        let is_field = matches!(&place.kind, Kind::Project { step, .. } if matches!(**step, Step::Field(..)));
        let tie = probe.map(|probe| self.tie_copy(&self.slot(probe.left), &target, !is_field));
        let assignment = quote_spanned!(span=> (#target) #op #value);
        quote!({ #tie #assignment })
    }

    fn construct(&self, construct: &Construct, expr: &Expr) -> TokenStream {
        let (path, span) = (&construct.path, expr.span);
        let members = construct.fields.iter().map(|(member, _)| member);
        let values = construct.fields.iter().map(|(_, value)| self.expr(value));
        let base = construct.base.iter().map(|base| self.atom(base));
        let tokens = quote_spanned!(span=> #path { #(#members: #values,)* #(..#base)* });
        self.aggregate(construct.slot, tokens, expr)
    }

    pub(super) fn closure(&self, closure: &Closure, span: Span) -> TokenStream {
        let by_move = closure.by_move.then(|| quote_spanned!(span=> move));
        let parameters = closure.parameters.iter().map(|parameter| self.parameter(parameter));
        let (output, body) = (&closure.output, self.closure_body(closure));
        let inline = self.is_stepped(closure).then(|| quote_spanned!(span=> #[inline(always)]));
        quote_spanned!(span=> #inline #by_move |#(#parameters),*| #output #body)
    }

    /// The user's own macro, with `value` giving each of the values that the device would send.
    pub(super) fn report(
        &self,
        report: &Report,
        span: Span,
        value: &mut dyn FnMut(&Expr, Slot) -> TokenStream,
    ) -> TokenStream {
        let (rt, path) = (self.rt, &report.path);
        let mut arguments = Vec::new();
        match &report.style {
            ReportStyle::Assertion(condition) => {
                let message = quote!(::core::concat!("assertion failed: ", ::core::stringify!(#condition)));
                return quote_spanned!(span=> (#rt::link::panic_with)(#message));
            }
            ReportStyle::Comparison { left, right, probe, .. } => {
                arguments.extend([value(left, probe.left), value(right, probe.right)])
            }
            ReportStyle::Print | ReportStyle::Panic => {}
        }
        arguments.extend(report.format.iter().map(ToTokens::to_token_stream));
        for argument in &report.arguments {
            let name = argument.name.iter();
            let value = match &argument.value {
                FormatValue::Text(text) => text.to_token_stream(),
                // The body sees a captured `Vec` as a slice, which only a reference can show.
                FormatValue::Sent(
                    sent @ Expr { kind: Kind::Access(Access { index: None, .. }), .. },
                    slot,
                ) => {
                    let place = value(sent, *slot);
                    quote_spanned!(sent.span=> &#place)
                }
                FormatValue::Sent(sent, slot) => value(sent, *slot),
            };
            arguments.push(quote!(#(#name =)* #value));
        }
        let call = quote_spanned!(span=> #path!(#(#arguments),*));
        // The summary relies on this not returning, even if the macro is one of the user's with std's name.
        // A tail would leave a type to fall back, for each of which rustc walks the whole body.
        if matches!(report.style, ReportStyle::Panic) { quote!({ #call; #rt::link::never(); }) } else { call }
    }
}
