//! Expressions that compute a value.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::{CpuWriter, located, received_names, slot_name};
use crate::ir::*;
use crate::syntax::operators::is_comparison;
use crate::syntax::std_methods::{self, Fact};
use crate::syntax::twins::{called_twin, inherent_twins};
use crate::syntax::{std_traits, std_types};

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
                } else {
                    name.into_token_stream()
                }
            }
            Kind::Constant(constant) => {
                let Constant { tokens, slot, .. } = &self.unit.constants[*constant];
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
                let assignment = self.assign(op.as_ref(), place, value, *probe, span);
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
            Kind::NestedReduce(it) => {
                let (rt, range, identity) = (self.rt, self.expr(&it.range), self.expr(&it.identity));
                let [value, combine] = [&it.value, &it.combine].map(|closure| self.closure(closure, span));
                quote_spanned!(span=> (#rt::cpu::nested_reduce)(#range, #identity, #value, #combine))
            }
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
        let tie = probe.map(|probe| self.tie_copy(&slot_name(probe.left), &target, !is_field));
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

    fn closure(&self, closure: &Closure, span: Span) -> TokenStream {
        let by_move = closure.by_move.then(|| quote_spanned!(span=> move));
        let parameters = closure.parameters.iter().map(|parameter| self.parameter(parameter));
        let (output, body) = (&closure.output, self.closure_body(closure));
        let inline = self.is_stepped(closure).then(|| quote_spanned!(span=> #[inline(always)]));
        quote_spanned!(span=> #inline #by_move |#(#parameters),*| #output #body)
    }

    fn call(&self, site: &CallSite, arguments: &[Expr], span: Span) -> TokenStream {
        let name = called_twin(&site.name);
        let list =
            |arguments: &[Expr]| -> Vec<_> { arguments.iter().map(|argument| self.expr(argument)).collect() };
        let (how, call) = match &site.style {
            CallStyle::Method { turbofish, on_capture } => {
                let rest = list(&arguments[1..]);
                let call = |receiver| quote_spanned!(span=> #receiver.#name #turbofish(#(#rest),*));
                let call =
                    self.measure(&arguments[0], call).unwrap_or_else(|| call(self.atom(&arguments[0])));
                if let Some(capture) = self.unit.received(site, &arguments[0]) {
                    let [_, borrow] = received_names(capture);
                    let tied = self.through(site.slot, "called_on", &quote!(#borrow, #call), span);
                    return quote_spanned!(span=> (#tied,).0);
                }
                (if *on_capture { "called_on_capture" } else { "called" }, call)
            }
            _ => {
                // std's functions take generic parameters, for which Rust does not reborrow a `&mut`.
                let is_std = std_methods::has(&site.name, Fact::Free);
                let direct = self.shadowing_twin(site, span).filter(|_| !is_std);
                let callee =
                    direct.unwrap_or_else(|| self.twin_path(&site.style, Some(arguments.len()), span));
                let all = arguments.iter().map(|it| if is_std { self.expr(it) } else { self.argument(it) });
                ("called", quote_spanned!(span=> #callee(#(#all),*)))
            }
        };
        // The tuple keeps rustc from inferring the slot from the expected type, before any coercion.
        let tied = self.through(site.slot, how, &call, span);
        quote_spanned!(span=> (#tied,).0)
    }

    /// The twin of a function that is named by a path.
    pub fn twin_path(&self, style: &CallStyle, arity: Option<usize>, span: Span) -> TokenStream {
        let rt = self.rt;
        match style {
            CallStyle::Method { .. } | CallStyle::Item { .. } => unreachable!("no path leads to its twin"),
            CallStyle::Associated(path) => {
                let mut path = path.clone();
                let last = path.path.segments.pop().expect("a path has a segment");
                let (name, generics) = (called_twin(&last.ident), &last.arguments);
                // An inherent method beats a user's trait method of its name, so its twin must too.
                if let Some(number) = std_types::primitive_owner(&path)
                    && let Some(twins) = inherent_twins(&number, &last.ident)
                {
                    return quote_spanned!(span=> (<#number as #rt::library::traits::#twins>::#name #generics));
                }
                // The twins of std's traits are in traits of their own.
                let Some(owner) = path
                    .path
                    .segments
                    .last()
                    .filter(|it| std_traits::WITH_TWINS.iter().any(|name| it.ident == name))
                else {
                    path.path.segments.push(syn::PathSegment { ident: name, ..last });
                    return path.into_token_stream();
                };
                match path.qself.as_ref().map(|qself| &qself.ty) {
                    Some(ty) => {
                        quote_spanned!(span=> (<#ty as #rt::library::traits::#owner>::#name #generics))
                    }
                    None => quote_spanned!(span=> (#rt::library::traits::#owner::#name #generics)),
                }
            }
            CallStyle::Free(path) => {
                let mut path = path.clone();
                let last = path.segments.last_mut().expect("a path has a segment");
                let (name, generics) =
                    (last.ident.clone(), std::mem::replace(&mut last.arguments, syn::PathArguments::None));
                // `#[gpu_fn]` gives a struct the function's name. With no such struct, the glob supplies one.
                let unmarked =
                    arity.map_or(format_ident!("pointer"), |arity| format_ident!("arity{}", arity.min(12)));
                let is_std = std_methods::has(&name, Fact::Free);
                let fallback = if is_std {
                    quote!(library::functions::#name)
                } else {
                    quote!(link::unmarked::#unmarked)
                };
                // A lone name may be a variable, which `use` refuses. This function shadows that, but not the struct.
                let stand_in = path.get_ident().is_some().then(|| {
                    let name = &mut path.segments[0].ident;
                    name.set_span(Span::mixed_site().located_at(name.span()));
                    quote!(#[allow(dead_code, non_snake_case)] fn #name() {})
                });
                quote_spanned!(span=> ({ #stand_in use #path as callee; use #rt::#fallback::*; callee::gpu_fn #generics }))
            }
        }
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
        if matches!(report.style, ReportStyle::Panic) { quote!({ #call; #rt::link::never() }) } else { call }
    }
}
