//! Puts the loops of each chain in its place.

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Macro, Stmt};

use crate::expand::chain;
use crate::managed::macros::{Arguments, Kind, LocalMacros};
use crate::syntax::macros::Known;
use crate::syntax::runtime_path;

pub fn spell_out(body: &mut Block, macros: &LocalMacros) {
    Chains { macros }.visit_block_mut(body);
}

struct Chains<'a> {
    macros: &'a LocalMacros,
}

impl Chains<'_> {
    /// A chain with a mistake is left to report it.
    fn loops(&self, mac: &Macro) -> Option<Expr> {
        let (rt, tokens) = (runtime_path(), mac.tokens.clone());
        let expanded = match Known::of(mac).filter(|_| !self.macros.define(mac))? {
            Known::Gpu => chain::expand(&rt, tokens),
            Known::GpuFor => chain::expand_loop(&rt, tokens)?,
            _ => return None,
        };
        syn::parse2(expanded.ok()?).ok()
    }
}

impl VisitMut for Chains<'_> {
    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(call) = statement
            && let Some(loops) = self.loops(&call.mac)
        {
            let (attributes, semicolon) = (&call.attrs, call.semi_token);
            *statement = Stmt::Expr(syn::parse_quote!(#(#attributes)* { #loops }), semicolon);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Macro(call) = expr
            && let Some(loops) = self.loops(&call.mac)
        {
            let attributes = &call.attrs;
            *expr = syn::parse_quote!(#(#attributes)* (#loops));
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_macro_mut(&mut self, mac: &mut Macro) {
        let evaluates = matches!(self.macros.kind(mac), Kind::Values | Kind::Format { .. });
        if let Some(mut arguments) = Arguments::of(mac).filter(|_| evaluates) {
            let before = arguments.to_token_stream();
            arguments.list.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            arguments.store(mac, &before);
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
