//! Assertions about managed arrays. `assert!` quotes its condition, so that cannot be rewritten in place.

use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Ident, Item, Macro, Stmt};

use crate::expand::invocation;
use crate::managed::macros::{Arguments, LocalMacros};
use crate::managed::mentions::is_pure;
use crate::managed::tokens;
use crate::syntax::hygiene::generated;
use crate::syntax::macros::Known;
use crate::syntax::places::Place;

/// Spells out an `assert!` about an array as an `if`, so that only a failure needs the whole array.
pub fn spell_out(body: &mut Block, macros: &LocalMacros) {
    let mut arrays = Arrays(Vec::new());
    arrays.visit_block(body);
    Assertions { arrays: arrays.0, macros }.visit_block_mut(body);
}

/// The names of the variables in which loops index something.
struct Arrays(Vec<String>);

impl<'ast> Visit<'ast> for Arrays {
    fn visit_macro(&mut self, mac: &'ast Macro) {
        let indexed = invocation::captures(mac).into_iter().flatten().filter(|capture| capture.indexed);
        self.0.extend(indexed.filter_map(|capture| Some(Place::of(&capture.place)?.name)));
        visit::visit_macro(self, mac);
    }
}

struct Assertions<'a> {
    arrays: Vec<String>,
    macros: &'a LocalMacros,
}

impl Assertions<'_> {
    fn spelt_out(&self, mac: &Macro) -> Option<Expr> {
        let Known::Assert { debug } = Known::of(mac)? else { return None };
        let at = mac.path.span();
        let enabled = debug.then(|| quote_spanned!(generated(at)=> ::core::cfg!(debug_assertions) &&));
        let names_array =
            tokens::places_in(mac.tokens.clone()).iter().any(|(p, _)| self.arrays.contains(&p.name));
        let arguments = Arguments::of(mac).filter(|_| names_array && !self.macros.define(mac))?;
        let (condition, message) = arguments.list.split_first()?;
        // With no message the macro quotes its condition, so it has to evaluate that again.
        let failure = match message {
            [] => is_pure(condition).then(|| quote!(#mac))?,
            // The macro may be the user's own, which need not panic.
            _ => {
                let (path, holds) = (&mac.path, Ident::new("__holds", generated(at)));
                quote_spanned!(at=> let #holds = false; #path!(#holds, #(#message),*))
            }
        };
        syn::parse2(quote_spanned!(generated(at)=> if #enabled !(#condition) { #failure; })).ok()
    }
}

impl VisitMut for Assertions<'_> {
    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Macro(call) if call.attrs.is_empty() => {
                if let Some(expr) = self.spelt_out(&call.mac) {
                    *statement = Stmt::Expr(expr, None);
                }
            }
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
