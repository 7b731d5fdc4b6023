//! Respells a few forms before the analysis, which then needs to know nothing of them.

use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Block, Expr, ExprClosure, ExprParen, Ident, Item, Macro, Pat, PatIdent, Stmt, parse_quote_spanned,
};

use super::effect::is_pure;
use super::macros::{self, Arguments, LocalMacros, words};
use super::mentions::{self, Use};
use crate::expand::invocation;
use crate::syntax::bare;
use crate::syntax::hygiene::{generated, same_name, same_spelling};
use crate::syntax::macros::Known;
use crate::syntax::places::Place;

pub fn body(body: &mut Block) {
    Groups.visit_block_mut(body);
    if macros::may_contain_loop(body) {
        let macros = LocalMacros::of(body);
        NamedClosures { macros: &macros }.visit_block_mut(body);
        let mut arrays = Arrays(Vec::new());
        arrays.visit_block(body);
        Assertions { arrays: arrays.0, macros: &macros }.visit_block_mut(body);
    }
}

/// rustc ignores the invisible groups of a macro's output, which would change `x * $sum`.
pub fn parenthesise_groups(expr: &mut Expr) {
    Groups.visit_expr_mut(expr);
}

struct Groups;

impl VisitMut for Groups {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        use Expr::*;
        visit_mut::visit_expr_mut(self, expr);
        let Group(group) = expr else { return };
        let (span, inner) = (generated(group.span()), std::mem::replace(&mut *group.expr, Expr::PLACEHOLDER));
        *expr = match inner {
            Path(_) | Lit(_) | Field(_) | Index(_) | Closure(_) | Range(_) | Tuple(_) | Block(_)
            | Macro(_) => inner,
            _ => Paren(ExprParen {
                attrs: Vec::new(),
                paren_token: syn::token::Paren(span),
                expr: inner.into(),
            }),
        };
    }
}

/// Translates each `let op = |i| ..;` that is handed to a loop.
///
/// Where the closure means the same at the loop it is moved there, so that its arrays stay on the
/// device. Otherwise it is wrapped in `gpu_closure!`.
struct NamedClosures<'a> {
    macros: &'a LocalMacros,
}

impl VisitMut for NamedClosures<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        for at in (0..block.stmts.len()).rev() {
            let (statement, rest) = block.stmts[at..].split_first_mut().expect("in range");
            let Stmt::Local(local) = statement else { continue };
            let (Pat::Ident(PatIdent { ident: name, by_ref: None, .. }), Some(init)) =
                (&local.pat, &mut local.init)
            else {
                continue;
            };
            let Expr::Closure(closure) = bare(&init.expr) else { continue };
            let free = mentions::of(&init.expr, Use::Value, self.macros).list;
            let mut uses =
                Uses { name, free: free.into_iter().map(|m| m.place.name).collect(), ..Uses::new(name) };
            uses.statements(rest);
            if uses.launches == 0 {
                continue;
            }
            if uses.movable && closure.capture.is_none() && local.attrs.is_empty() {
                Uses { inline: Some(closure), ..Uses::new(name) }.statements(rest);
                block.stmts.remove(at);
            } else {
                let facade = crate::syntax::facade_path();
                *init.expr =
                    parse_quote_spanned!(generated(closure.span())=> #facade::gpu_closure!(#closure));
            }
        }
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// Finds the uses of one named closure.
struct Uses<'a> {
    name: &'a Ident,
    /// The names that the closure takes from its surroundings.
    free: Vec<String>,
    /// What to put in place of the name in each loop.
    inline: Option<&'a ExprClosure>,
    launches: usize,
    /// It has no other use, and none of its names has another meaning at a loop.
    movable: bool,
    /// A closure here would not mean what it does where it was written.
    displaced: bool,
    /// The name means something else here.
    hidden: bool,
}

impl<'a> Uses<'a> {
    fn new(name: &'a Ident) -> Self {
        Self {
            name,
            free: Vec::new(),
            inline: None,
            launches: 0,
            movable: true,
            displaced: false,
            hidden: false,
        }
    }

    fn statements(&mut self, statements: &mut [Stmt]) {
        statements.iter_mut().for_each(|statement| self.visit_stmt_mut(statement));
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = (self.displaced, self.hidden);
        visit(self);
        (self.displaced, self.hidden) = outer;
    }

    fn is_launched(&self, argument: &Expr) -> bool {
        match bare(argument) {
            Expr::Reference(reference) => self.is_launched(&reference.expr),
            Expr::Path(path) => {
                !self.hidden && path.path.get_ident().is_some_and(|it| same_name(it, self.name))
            }
            _ => false,
        }
    }
}

impl VisitMut for Uses<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|uses| uses.statements(&mut block.stmts));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|uses| visit_mut::visit_arm_mut(uses, arm));
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.visit_pat_mut(&mut local.pat);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) => {
                self.movable &=
                    self.hidden || !path.path.get_ident().is_some_and(|it| same_spelling(it, self.name))
            }
            Expr::Closure(_) | Expr::Async(_) | Expr::If(_) | Expr::While(_) | Expr::ForLoop(_) => self
                .scoped(|uses| {
                    uses.displaced |=
                        matches!(expr, Expr::Closure(ExprClosure { capture: Some(_), .. }) | Expr::Async(_));
                    visit_mut::visit_expr_mut(uses, expr);
                }),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
        self.hidden |= same_name(&binding.ident, self.name);
        self.displaced |= self.free.iter().any(|name| binding.ident.unraw() == name);
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    fn visit_stmt_macro_mut(&mut self, statement: &mut syn::StmtMacro) {
        self.visit_macro_mut(&mut statement.mac);
        let may_bind = LocalMacros::default().kind(&statement.mac) == macros::Kind::Unknown;
        self.displaced |=
            may_bind && words(&statement.mac.tokens).iter().any(|word| self.free.contains(word));
    }

    fn visit_macro_mut(&mut self, mac: &mut Macro) {
        let Some(mut arguments) = Arguments::of(mac).filter(|_| macros::is_loop(mac)) else {
            return self.movable &=
                self.hidden || !words(&mac.tokens).iter().any(|word| self.name.unraw() == word);
        };
        let before = arguments.to_token_stream();
        let first_closure = if Known::of(mac) == Some(Known::GpuFor) { 1 } else { 2 };
        for (position, argument) in arguments.list.iter_mut().enumerate() {
            if position >= first_closure && self.is_launched(argument) {
                self.launches += 1;
                self.movable &= !self.displaced;
                self.inline.into_iter().for_each(|closure| *argument = Expr::Closure(closure.clone()));
            } else {
                self.visit_expr_mut(argument);
            }
        }
        arguments.store(mac, &before);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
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

/// Spells out an `assert!` about an array as an `if`, so that only a failure needs the whole array.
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
            macros::places_in(mac.tokens.clone()).iter().any(|(p, _)| self.arrays.contains(&p.name));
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
