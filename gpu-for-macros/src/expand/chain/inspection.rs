//! What a chain must know of a closure before it becomes part of a loop.

use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprClosure, Ident};

use crate::lower::Callee;
use crate::syntax::hygiene::same_name;
use crate::syntax::operators::{assignment, is_assigning};
use crate::syntax::{bare, std_methods};

/// Rejects a `move` closure that assigns to a variable from outside, and so in Rust only to its own copy.
pub fn check_moves(closure: &ExprClosure) -> syn::Result<()> {
    #[derive(Default)]
    struct Names<'a> {
        bound: Vec<&'a Ident>,
        assigned: Vec<&'a Ident>,
    }
    impl<'a> Visit<'a> for Names<'a> {
        fn visit_expr(&mut self, expr: &'a Expr) {
            if let Some(Expr::Path(target)) = assignment(expr).map(|(target, _)| bare(target)) {
                self.assigned.extend(target.path.get_ident());
            }
            visit::visit_expr(self, expr);
        }

        fn visit_pat_ident(&mut self, binding: &'a syn::PatIdent) {
            self.bound.push(&binding.ident);
            visit::visit_pat_ident(self, binding);
        }
    }
    let mut names = Names::default();
    names.visit_expr_closure(closure);
    let is_outer =
        |name: &&&Ident| closure.capture.is_some() && !names.bound.iter().any(|it| same_name(it, name));
    names.assigned.iter().find(is_outer).map_or(Ok(()), |name| {
        Err(syn::Error::new_spanned(
            name,
            format!(
                "a `move` closure changes only its own copy of `{name}`; remove the `move` to accumulate"
            ),
        ))
    })
}

/// What a second call of a closure would do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repetition {
    /// Give the same value for a few operations.
    Free,
    /// Take time, or print.
    Costly,
    /// Perhaps change something again.
    Harmful,
}

pub fn repetition(closure: &ExprClosure) -> Repetition {
    struct Finder(Repetition);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 = self.0.max(match expr {
                Expr::Assign(_) | Expr::Reference(syn::ExprReference { mutability: Some(_), .. }) => Repetition::Harmful,
                Expr::Binary(it) if is_assigning(&it.op) => Repetition::Harmful,
                Expr::MethodCall(it) if std_methods::may_mutate(&it.method) => Repetition::Harmful,
                Expr::MethodCall(it) if std_methods::is_pure(&it.method) || it.method == "then_some" => Repetition::Free,
                Expr::Call(it) if matches!(bare(&it.func), Expr::Path(it) if matches!(Callee::of(it), Callee::Constructor)) => Repetition::Free,
                Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) => Repetition::Costly,
                Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) => Repetition::Costly,
                _ => Repetition::Free,
            });
            visit::visit_expr(self, expr);
        }

        fn visit_stmt_macro(&mut self, _: &syn::StmtMacro) {
            self.0 = self.0.max(Repetition::Costly);
        }
    }
    let mut finder = Finder(Repetition::Free);
    finder.visit_expr(&closure.body);
    finder.0
}

/// Turns the parallel chains inside a closure into std's. One thread runs each.
pub fn make_serial(closure: &mut ExprClosure) {
    struct Serial;
    impl VisitMut for Serial {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            while let Expr::MethodCall(hint) = expr
                && (hint.method == "with_min_len" || hint.method == "with_max_len")
                && super::parse::is_parallel(&hint.receiver)
            {
                *expr = (*hint.receiver).clone();
            }
            visit_mut::visit_expr_mut(self, expr);
        }

        fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
            let is_parallel = super::parse::is_parallel(&call.receiver);
            visit_mut::visit_expr_method_call_mut(self, call);
            let name = call.method.to_string();
            let serial = match (&*name, call.args.len()) {
                ("into_par_iter", 0) => "into_iter",
                ("find_first" | "find_any", 1) if is_parallel => "find",
                ("position_first" | "position_any", 1) if is_parallel => "position",
                ("reduce_with", 1) if is_parallel => "reduce",
                ("reduce", 2) if is_parallel => {
                    call.args[0] = match bare(&call.args[0]) {
                        Expr::Closure(identity) => (*identity.body).clone(),
                        identity => syn::parse_quote!(#identity()),
                    };
                    "fold"
                }
                _ => match name.strip_prefix("par_") {
                    Some(serial) if super::parse::is_source(call) => serial,
                    _ => return,
                },
            };
            call.method = Ident::new(serial, call.method.span());
        }
    }
    Serial.visit_expr_mut(&mut closure.body);
}
