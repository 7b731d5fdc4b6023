//! Closures that are bound to a name before a loop runs them.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprClosure, Ident, Item, Macro, Pat, PatIdent, Stmt, parse_quote_spanned};

use crate::managed::macros::{self, Arguments, LocalMacros};
use crate::managed::mentions::{self, Use};
use crate::managed::tokens::words;
use crate::syntax::bare;
use crate::syntax::hygiene::{generated, same_name, same_spelling};
use crate::syntax::macros::Known;

/// Translates each `let op = |i| ..;` that is handed to a loop.
///
/// Where the closure means the same at the loop it is moved there, so that its arrays stay on the
/// device. Otherwise it is wrapped in `gpu_closure!`.
pub fn translate(body: &mut Block, macros: &LocalMacros) {
    NamedClosures { macros }.visit_block_mut(body);
}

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
