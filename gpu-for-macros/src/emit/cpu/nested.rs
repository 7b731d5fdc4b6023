//! The loop macros inside GPU code, which on the CPU are plain loops.

use std::collections::BTreeSet;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::{CpuWriter, view_name};
use crate::emit::race;
use crate::ir::*;
use crate::syntax::hidden;

impl CpuWriter<'_> {
    pub(super) fn nested(&self, nested: &Nested, span: Span) -> TokenStream {
        let rt = self.rt;
        let sources = nested.sources.iter().map(|source| self.expr(source));
        let source = sources.reduce(|a, b| quote_spanned!(span=> (#rt::cpu::in_pairs)(#a, #b)));
        let body = nested.body.as_ref().map(|body| self.closure(body, span));
        let Some(fold) = &nested.fold else {
            return match race::ENABLED && nested.counts {
                true => {
                    let (watched, name) = (self.reached_by(nested), hidden("__watched"));
                    // SAFETY: these are all the variables that the body can change, and it alone runs meanwhile.
                    let call = quote!(unsafe { #rt::cpu::race::Watched::all([#(#watched),*]) });
                    let run = quote_spanned!(span=> (#rt::cpu::race::nested_for)(#name, #source, #body));
                    quote!(match { use #rt::cpu::race::levels::*; #call } { #name => #run })
                }
                false => quote_spanned!(span=> (#rt::cpu::nested_for)(#source, #body)),
            };
        };
        let identity = self.expr(&fold.identity);
        let [value, combine] = [&fold.value, &fold.combine].map(|closure| self.closure(closure, span));
        let Some(body) = body else {
            return quote_spanned!(span=> (#rt::cpu::nested_reduce)(#source, #identity, #value, #combine));
        };
        // Each closure lasts for one call, so that the body can write the local that the value reads.
        let scan = hidden("__scan");
        let start = quote_spanned!(span=> (#rt::cpu::NestedScan::new)(#source, #identity));
        quote!({
            let mut #scan = #start;
            while #scan.advance(#value) {
                #scan.combine(#combine);
                #scan.visit(#body);
            }
            #scan.total()
        })
    }

    /// The local that an assignment updates, if iterations of an inner loop may share it.
    pub(super) fn watched_local(&self, assignment: &Expr) -> Option<LocalId> {
        match &assignment.kind {
            Kind::Assign { op, place, update, .. } if race::ENABLED && (op.is_some() || update.is_some()) => {
                let Kind::Local(local) = place.kind else { return None };
                self.unit.locals[local].is_assigned_in_closure.then_some(local)
            }
            _ => None,
        }
    }

    /// What the race checker must know of each outer local and accumulator that a loop mentions.
    fn reached_by(&self, nested: &Nested) -> Vec<TokenStream> {
        let (rt, mut locals, mut accumulators) = (self.rt, BTreeSet::new(), BTreeSet::new());
        for expr in nested.closures().flat_map(|it| it.body.descendants()) {
            locals.extend(expr.root_local().filter(|&it| it < nested.first_local));
            accumulators
                .extend(expr.capture().filter(|&it| self.unit.captures[it].role == Role::Accumulator));
        }
        let locals = locals.into_iter().map(|local| {
            let Local { name, mutable, .. } = &self.unit.locals[local];
            let (spelling, name) = (name.to_string(), self.local_name(local));
            quote!((&&&#rt::cpu::race::Variable::new(&raw const #name)).watched(#spelling, #mutable))
        });
        let accumulators = accumulators.into_iter().map(|capture| {
            let (view, spelling) = (view_name(capture), &self.unit.captures[capture].spelling);
            quote!(#view.watched(#spelling))
        });
        locals.chain(accumulators).collect()
    }
}
