//! Has the linker check that no unmarked method hides the one that a call finds (see the runtime's `link::hiding`).

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

use super::{Description, nested_pairs};
use crate::ir::*;
use crate::syntax::std_methods::{self, Fact};
use crate::syntax::twins::{called_twin, twin};
use crate::syntax::{chains, hidden};

impl Description<'_> {
    /// The checks of the calls in one scope.
    pub(super) fn hiding_checks(&self, scope: Option<ScopeId>) -> Option<TokenStream> {
        let (unit, rt, linker) = (self.cpu.unit, self.cpu.rt, Self::linker());
        let mut calls = BTreeMap::new();
        self.roots.iter().for_each(|root| suspects(unit, &root.body, &mut calls));
        calls.retain(|&call, _| unit.scope_of(unit.calls[call].slot) == scope);
        // A trait that the body declares cannot be named here.
        let mut around =
            std::iter::successors(scope, |&it| unit.scopes[it].outer).flat_map(|it| &unit.scopes[it].items);
        if calls.is_empty() || around.any(|item| matches!(item, syn::Item::Trait(_) | syn::Item::Mod(_))) {
            return None;
        }

        // Where the receiver is no derived type, the calls are made on a stand-in that has their methods.
        let stand = |arity: usize| format_ident!("__Stand{arity}");
        let stands = BTreeSet::from_iter(calls.values().copied()).into_iter().map(|arity| {
            let own = calls.iter().filter(|(_, it)| **it == arity).map(|(&call, _)| &unit.calls[call].name);
            let names = BTreeMap::from_iter(own.map(|name| (name.unraw().to_string(), name)));
            let methods = names.into_values().map(|name| {
                let mut name = name.clone();
                name.set_span(proc_macro2::Span::call_site());
                let (twin, parameters) = (twin(&name), vec![quote!(_: ()); arity]);
                let twin = quote!(fn #twin(self, #(#parameters),*) -> #rt::link::Call<(), ()> { #rt::link::never() });
                quote!(fn #name(self, #(#parameters),*) {} #twin)
            });
            let stand = stand(arity);
            quote!(#[derive(Clone, Copy)] struct #stand; impl #stand { #(#methods)* })
        });
        let checks = calls.iter().map(|(&call, &arity)| {
            let CallSite { name, slot, .. } = &unit.calls[call];
            let (receiver, names) = (hidden("__receiver"), Vec::from_iter((0..arity).map(|k| hidden(&format!("__a{k}")))));
            let arguments = nested_pairs(names.iter().map(|name| quote!(#name)));
            let twin = called_twin(name);
            let spelt = quote!(|#receiver, #arguments| (*#receiver).#name(#(#names),*));
            let twin = quote!(|#receiver, #arguments| #rt::link::Slot::NEW.called((*#receiver).#twin(#(#names),*)));
            let (slot, stand, placeholder, method) = (self.cpu.slot(*slot), stand(arity), &self.text.calls[call], name.to_string());
            let comparer = quote!((&&#slot).comparer(#stand));
            quote_spanned!(name.span()=> (#comparer).compare(#linker, [#placeholder, #method], [#spelt, #twin]);)
        });
        let checks = quote!({ use #rt::link::hiding::levels::*; #(#stands)* #(#checks)* });
        Some(quote!({ #[allow(deprecated, non_snake_case, unused)] #checks; }))
    }
}

/// Adds each method call whose receiver may be a derived type, with its number of arguments.
fn suspects(unit: &Unit, expr: &Expr, calls: &mut BTreeMap<CallId, usize>) {
    if let Kind::Call(call, arguments) = &expr.kind
        && let CallSite { name, style: CallStyle::Method { turbofish: None, .. }, .. } = &unit.calls[*call]
        && !arguments[0].is_primitive(unit)
        && !matches!(arguments[0].kind, Kind::Range { .. })
        && !std_methods::has(name, Fact::Iterates)
        && !chains::is_own_method(name)
        && arguments.iter().all(|argument| !matches!(argument.kind, Kind::Closure(_)))
    {
        calls.insert(*call, arguments.len() - 1);
    }
    expr.children().into_iter().for_each(|child| suspects(unit, child, calls));
}
