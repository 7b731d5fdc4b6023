//! The code that hands a CUDA text to the linker, with the types, callees and constants that it
//! names. The same code raises the panics and prints that the device reports, at the user's lines.

use std::collections::BTreeMap;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::{CpuWriter, located};
use crate::emit::device::{Operation, Text, quoted};
use crate::ir::hazards::Hazards;
use crate::ir::*;
use crate::summary::{self, Summary, Term, TermType};
use crate::syntax::hidden;

/// Statements for a scope that has the slots, and a `&mut Linker` of this name.
pub struct Description<'a> {
    pub cpu: CpuWriter<'a>,
    pub text: &'a Text,
    /// The code that the text was written from.
    pub roots: &'a [&'a Closure],
    /// Set for fused loops: the captures that each launch checks as divisors.
    pub divisors: Option<&'a [CaptureId]>,
}

impl Description<'_> {
    pub fn linker() -> syn::Ident {
        hidden("__linker")
    }

    /// The linker, with the methods that take C++ and claims on trust.
    pub fn trusted() -> TokenStream {
        let linker = Self::linker();
        // SAFETY: the text, the summary and the slots all come from the same tree as the CPU's code.
        quote!((unsafe { #linker.trusted() }))
    }

    /// `extra` runs once the constants are known, and before the text is added.
    pub fn statements(&self, extra: &TokenStream) -> TokenStream {
        let (CpuWriter { unit, rt, .. }, linker, text) = (self.cpu, Self::linker(), self.text);
        let types = text.types.iter().map(|&slot| {
            let span = unit.slot_spans[slot.0];
            let slot = self.cpu.slot_at(slot, span);
            let linker = located(linker.clone(), span);
            quote_spanned!(span=> (#linker).ty(#slot);)
        });
        let (trusted, scopes) = (Self::trusted(), unit.scopes.iter().map(|scope| self.cpu.slot(scope.slot)));
        let probes = unit.probes.iter().map(|&Probe { operator, left, right, span, .. }| {
            let (operator, left, right) = (format_ident!("{operator}"), self.cpu.slot(left), self.cpu.slot(right));
            quote_spanned!(span=> (&&&&&&#rt::link::Probe::new(#rt::link::operators::#operator, #left, #right)).link_operator(#linker);)
        });
        let operations = text.operations.iter().map(|Operation { placeholder, which, assumption }| {
            let (which, holds) = (summary::accumulation(*which), self.confirmation(*assumption));
            quote!(#linker.operation(#placeholder, #rt::summary::#which, #holds);)
        });
        let residuals = text.residuals.iter().map(|slots| {
            let [operand, result] = slots.map(|slot| self.cpu.slot(slot));
            quote!(#linker.residual(#operand, #result);)
        });
        let facilities = text.facilities.iter().map(|facility| format_ident!("{}", format!("{facility:?}")));
        // A scope's own description is typed before its calls are, which would be too soon for these.
        let checks = [None].into_iter().chain((0..unit.scopes.len()).map(Some));
        let checks =
            checks.filter_map(|scope| Some(self.cpu.with_imports(scope, self.hiding_checks(scope)?)));
        let levels = (!unit.probes.is_empty()).then(|| quote!(use #rt::link::probe_levels::*;));
        let (named, name, literal, prints) = (self.named_in(None), &text.name, &text.literal, unit.prints);
        let opening = self.cpu.open(0..unit.slot_spans.len());
        let Hazards { worst, safe_operators, .. } = Hazards::of(unit, self.roots, self.divisors);
        let hazard = format_ident!("{}", format!("{worst:?}"));
        quote! {
            #opening
            #levels
            #(#trusted.scope(#scopes);)*
            #named
            #(#checks;)*
            #(#types)*
            #(#probes)*
            #(#operations)*
            #(#residuals)*
            #extra
            #trusted.define(#rt::link::Text {
                name: #name,
                module: ::core::module_path!(),
                prints: #prints,
                hazard: #rt::link::Hazard::#hazard,
                safe_operators: &[#(#safe_operators),*],
                facilities: &[#(#rt::link::Facility::#facilities),*],
                template: #literal,
            });
        }
    }

    /// By scope: the statements that must stand inside it.
    pub fn scopes(&self) -> Vec<TokenStream> {
        (0..self.cpu.unit.scopes.len()).map(|scope| self.named_in(Some(scope))).collect()
    }

    /// The messages, constants and calls of one scope, whose paths mean something only there.
    fn named_in(&self, scope: Option<ScopeId>) -> TokenStream {
        let (unit, linker, text) = (self.cpu.unit, Self::linker(), self.text);
        let trusted = Self::trusted();
        let constants = unit
            .constants
            .iter()
            .zip(&text.constants)
            .filter(|(it, _)| unit.scope_of(it.slot) == scope)
            .map(|(constant, name)| {
                let Constant { tokens, slot, span, in_pattern, borrowed, associated, .. } = constant;
                let value = self.cpu.through(*slot, "tie_ref", &quote_spanned!(*span=> &(#tokens)), *span);
                let slot = self.cpu.slot(*slot);
                match associated {
                    Some(path) => {
                        let twin = self.cpu.twin_if_any(path, *span);
                        quote_spanned!(*span=> (#linker).associated_value(#name, #value, #twin, #borrowed);)
                    }
                    None if *in_pattern => {
                        let variant = quote_spanned!(*span=> (#slot).unit_variant(&(#tokens)));
                        quote_spanned!(*span=> #trusted.pattern_constant(#name, #value, #variant);)
                    }
                    None => quote_spanned!(*span=> (#linker).named_constant(#name, #value, #borrowed);),
                }
            });
        let calls = unit.calls.iter().zip(&text.calls).filter(|(it, _)| unit.scope_of(it.slot) == scope).map(
            |(call, name)| {
                let (slot, span) = (self.cpu.slot(call.slot), call.name.span());
                match &call.style {
                    CallStyle::Free(path) => {
                        quote_spanned!(span=> (#linker).call_function(#name, #slot, #path);)
                    }
                    CallStyle::Item { arity, result, .. } => {
                        let (result, linker) = (self.cpu.slot(*result), located(linker.clone(), span));
                        quote_spanned!(span=> (#linker).call(#name, (#slot).item::<_, #arity>(#result));)
                    }
                    _ => quote!(#linker.call(#name, #slot);),
                }
            },
        );
        let events = self.events(scope);
        let variants =
            unit.variants.iter().zip(&text.variants).filter(|(it, _)| unit.scope_of(it.slot) == scope);
        let variants = variants.map(|(VariantPath { name, path, slot }, placeholder)| {
            let (slot, spelt, sample) = (self.cpu.slot(*slot), quoted(name), hidden("__sample"));
            let tie = self.cpu.tie_shape(&quote!(#path { .. }), &slot);
            let matches = quote!(|#sample| { #[allow(unreachable_patterns)] match #sample { #path { .. } => true, _ => false } });
            quote!(#tie #trusted.variant(#placeholder, #slot.variant_where(#spelt, #matches));)
        });
        let (rt, has_paths) =
            (self.cpu.rt, !unit.variants.is_empty() || unit.constants.iter().any(|it| it.in_pattern));
        let levels = has_paths.then(|| quote!(use #rt::link::variants::levels::*;));
        quote!(#levels #events #(#constants)* #(#calls)* #(#variants)*)
    }

    /// Names an assumption to the linker, once the calls and probes have been linked.
    fn confirmation(&self, assumption: Assumption) -> TokenStream {
        let (rt, calls) = (self.cpu.rt, &self.text.calls);
        let (variant, call, number) = match assumption {
            Assumption::Std(call) => (quote!(Std), Some(&calls[call]), None),
            Assumption::BuiltIn(probe) => (quote!(BuiltIn), None, Some(probe)),
            Assumption::Reads(call) => (quote!(Reads), Some(&calls[call]), None),
            Assumption::Copies(call, capture) => (quote!(Copies), Some(&calls[call]), Some(capture)),
        };
        let call = call.into_iter();
        quote!(#rt::link::Assumption::#variant(#(#call,)* #number))
    }

    /// Gives the linker the summary of a function.
    pub fn function_summary(&self, summary: &Summary<'_>) -> TokenStream {
        let (rt, linker) = (self.cpu.rt, Self::linker());
        let (constant, types) = (summary.to_tokens(&self.text.calls, &quote!()), self.summary_types(summary));
        let trusted = Self::trusted();
        quote!({ let #linker = &mut #trusted; #linker.summary({ use #rt::summary::*; #constant }); #types })
    }

    /// What the linker needs to evaluate a summary.
    pub fn summary_types(&self, summary: &Summary<'_>) -> TokenStream {
        let (rt, linker) = (self.cpu.rt, Self::linker());
        let terms = summary.terms().map(|(k, term)| match term {
            (Term::Constant(constant), _) => {
                let name = &self.text.constants[*constant];
                quote!(#linker.constant_term(#k, #name);)
            }
            (_, TermType::OfLeaves) => quote!(),
            (_, TermType::Named(name)) => {
                let name = format_ident!("{name}");
                quote!(#linker.term(#k, #rt::link::Slot::<::core::primitive::#name>::NEW);)
            }
            (_, TermType::Slot(slot)) => {
                let slot = self.cpu.slot(*slot);
                quote!(#linker.term(#k, #slot);)
            }
        });
        let accumulated = summary
            .accumulated()
            .map(|(k, slot)| (k, self.cpu.slot(slot)))
            .map(|(k, slot)| quote!(#linker.accumulated(#k, #slot);));
        let claims = summary.claims().map(|(claim, assumption)| {
            let assumption = self.confirmation(assumption);
            quote!(#linker.confirm(#rt::link::Claim::#claim, #assumption);)
        });
        let parameters = summary.parameters().map(|(position, slot)| {
            let slot = self.cpu.slot(slot);
            quote!(#linker.parameter(#position, #slot);)
        });
        quote!(#(#parameters)* #(#terms)* #(#accumulated)* #(#claims)*)
    }

    fn events(&self, scope: Option<ScopeId>) -> TokenStream {
        let (linker, event) = (Self::linker(), hidden("__event"));
        // By the user's line.
        let mut failing = BTreeMap::<usize, (Span, Vec<u32>)>::new();
        let (mut arms, mut reports) = (Vec::new(), BTreeMap::new());
        self.roots.iter().for_each(|root| find_reports(&root.body, &mut reports));
        for (line, number) in self.text.lines.iter().zip(1u32..) {
            let holds_report = |it: &Scope| line.report.is_some_and(|id| it.ids.contains(&id));
            if self.cpu.unit.scopes.iter().rposition(holds_report) != scope {
                continue;
            }
            match (line.origin, line.report) {
                (Some(span), Some(id)) => {
                    let replay = self.replay(reports[&id], span, &event);
                    // The line fails instead if its values are too large to send.
                    let raise = quote_spanned!(span=> (#event).raise());
                    arms.push(quote!(#number => { #raise; #replay; }));
                }
                (Some(span), None) => {
                    failing.entry(span.start().line).or_insert((span, Vec::new())).1.push(number)
                }
                (None, _) => {}
            }
        }
        let failing = failing.values().map(|(span, numbers)| {
            let raise = quote_spanned!(*span=> (#event).raise());
            quote!(#(#numbers)|* => #raise,)
        });
        quote! {
            if let ::core::option::Option::Some(#event) = &mut #linker.event() {
                return match #event.line() { #(#failing)* #(#arms)* _ => {} };
            }
        }
    }

    fn replay(&self, report: &Report, span: Span, event: &syn::Ident) -> TokenStream {
        self.cpu.report(report, span, &mut |value, slot| {
            let name = self.cpu.slot_at(slot, value.span);
            match report.style {
                ReportStyle::Comparison { equal, probe, .. }
                    if [probe.left.0, probe.right.0].contains(&slot.0) =>
                {
                    quote_spanned!(value.span=> (#event).side(#name, !#equal))
                }
                _ => quote_spanned!(value.span=> (#event).value(#name)),
            }
        })
    }
}

fn find_reports<'a>(expr: &'a Expr, by_id: &mut BTreeMap<usize, &'a Report>) {
    if let Kind::Report(report) = &expr.kind {
        by_id.insert(report.id, report);
    }
    expr.children().into_iter().for_each(|child| find_reports(child, by_id));
}
