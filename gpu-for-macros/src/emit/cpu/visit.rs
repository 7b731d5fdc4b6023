//! The last parameter of a `gpu_for!`'s body, by which the runtime makes faster copies of it.
//!
//! The body is written once. Each call passes a constant, and the optimiser drops what that call does not need.

use std::ptr;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::CpuWriter;
use super::pause::{Carried, Pause};
use crate::ir::*;
use crate::summary::{Interior, Summary, Verdict};
use crate::syntax::hidden;

/// The runtime's `Visit`.
pub enum Visit<'a> {
    Whole,
    Region(Interior),
    Lane(Pause<'a>),
}

impl<'a> Visit<'a> {
    /// What suits the body of a `gpu_for!`.
    pub fn of(unit: &'a Unit, body: &'a Closure, axes: usize, summary: &mut Summary<'_>) -> Self {
        if crate::emit::race::ENABLED || super::size::is_long(unit, body) {
            return Self::Whole;
        } else if let Some(pause) = Pause::find(unit, body, axes) {
            return Self::Lane(pause);
        }
        summary.interior(&body.body).map_or(Self::Whole, Self::Region)
    }

    /// What the runtime's summary says of it.
    pub fn summary_field(&self) -> TokenStream {
        match self {
            Self::Whole => quote!(),
            Self::Region(interior) => interior.summary_field(),
            Self::Lane(Pause { is_checked, .. }) => quote!(pauses: true, pauses_in_checks: #is_checked,),
        }
    }
}

impl CpuWriter<'_> {
    pub(super) fn visit_parameter(&self) -> Option<TokenStream> {
        let (rt, name) = (self.rt, hidden("__visit"));
        Some(match self.visit? {
            Visit::Whole => quote!(_: &mut ()),
            // It is copied, so that closures in the body can use it.
            Visit::Region(_) => quote!(&mut #name: &mut #rt::cpu::Region),
            Visit::Lane(pause) => {
                let (values, is_checked) = (pause.values(), pause.is_checked);
                quote!(#name: &mut #rt::cpu::Lane<#values, #is_checked>)
            }
        })
    }

    /// Whether the trips of a loop that can pause call this closure.
    pub(super) fn is_stepped(&self, closure: &Closure) -> bool {
        matches!(self.visit, Some(Visit::Lane(pause)) if pause.closures.iter().any(|it| ptr::eq(*it, closure)))
    }

    /// The expression, with whatever the visit changes in it.
    pub(super) fn visited(&self, expr: &Expr) -> TokenStream {
        match self.visit {
            Some(Visit::Region(interior)) if let Some(it) = interior.verdict(expr) => {
                self.in_region(expr, it)
            }
            Some(Visit::Lane(pause)) => self.in_lane(expr, pause),
            _ => self.tokens_of(expr),
        }
    }

    fn in_region(&self, expr: &Expr, verdict: Verdict) -> TokenStream {
        let (region, written) = (hidden("__visit"), self.tokens_of(expr));
        // An operand of a clamp is a term, so evaluating it again changes nothing.
        let operand = |position: usize| self.atom(expr.children()[position]);
        let call = match verdict {
            Verdict::True | Verdict::False => {
                let value = verdict == Verdict::True;
                quote!(#region.decided(#written, #value))
            }
            Verdict::Left | Verdict::Right => {
                let operand = operand(usize::from(verdict == Verdict::Right));
                quote!(#region.operand(#written, &#operand))
            }
            Verdict::Difference => {
                let [left, right] = [0, 1].map(operand);
                quote!(#region.difference(#written, &#left, &#right))
            }
        };
        quote_spanned!(expr.span=> (#call))
    }

    fn in_lane(&self, expr: &Expr, pause: &Pause<'_>) -> TokenStream {
        let [lane, items, total] = ["__visit", "__items", "__total"].map(hidden);
        let is = |part: &Expr| ptr::eq(expr, part);
        if matches!(pause.carried, Carried::Total(receiver) if is(receiver)) {
            return quote!((#items));
        }
        let written = self.tokens_of(expr);
        let changed = match &pause.carried {
            _ if is(pause.range) => quote!(#lane.trips(#written)),
            Carried::Folded(start) if is(start) => quote!(#lane.resume(0, #written)),
            _ if pause.stores.iter().any(|store| is(store)) => quote!(if #lane.starts() { #written; }),
            _ if !is(pause.inner) => return written,
            Carried::Locals(locals) => {
                let (numbers, locals) = (0..locals.len(), locals.iter().map(|&it| self.local_name(it)));
                let (numbers, locals) = (Vec::from_iter(numbers), Vec::from_iter(locals));
                quote!({
                    #(#locals = #lane.resume(#numbers, #locals);)*
                    #written;
                    #(#lane.keep(#numbers, &#locals);)*
                    if #lane.pauses() { return }
                })
            }
            Carried::Folded(_) => quote!({
                let #total = #written;
                #lane.keep(0, &#total);
                if #lane.pauses() { return }
                #total
            }),
            Carried::Total(receiver) => {
                let receiver = self.tokens_of(receiver);
                quote!(match #receiver {
                    #items => match #lane.total(#items, #[inline(always)] |#items| #written) {
                        ::core::option::Option::Some(#total) => #total,
                        ::core::option::Option::None => return,
                    },
                })
            }
        };
        quote_spanned!(expr.span=> (#changed))
    }
}
