//! Ordinary `for` and `while` loops that peek at or poke managed arrays.
//!
//! Asking a lease about each element keeps such a loop from being vectorised. So where no array is on
//! a device, as on rayon, a second copy of the loop runs exactly as it was written.

use syn::visit::{self, Visit};
use syn::{Expr, Item, Macro};

use super::demand::Demand;
use super::leases::Lease;
use super::macros::{Arguments, Kind, LocalMacros};
use super::mentions::Use;
use super::rewriter::Rewriter;
use crate::syntax::macros::Known;

/// A loop that is worth a second copy.
pub struct HostLoop<'a> {
    pub as_written: Expr,
    /// The leases of all the arrays that it mentions.
    pub leases: Vec<&'a Lease>,
}

impl<'a> Rewriter<'a> {
    /// `None` unless `expr` is a host loop that goes through a lease and can be written twice.
    pub fn host_loop(&self, expr: &Expr) -> Option<HostLoop<'a>> {
        let attrs = match expr {
            Expr::ForLoop(each) => &each.attrs,
            Expr::While(repeat) => &repeat.attrs,
            _ => return None,
        };
        let mut copying = Copying { macros: &self.region.context.macros, is_harmless: attrs.is_empty() };
        copying.visit_expr(expr);
        if !copying.is_harmless {
            return None;
        }
        let found = self.mentions(expr, Use::Value);
        let (mut leases, mut is_slowed) = (Vec::new(), false);
        for &lease in &self.declared {
            let demands = self.demands(lease, &found);
            is_slowed |= demands.contains(&(Demand::Poke, false));
            is_slowed |= demands.contains(&(Demand::Peek, false)) && lease.written;
            is_slowed |= lease.has_residents && !demands.is_empty();
            if !demands.is_empty() {
                if !self.current.leaves_free(lease) || !lease.facts.observed[self.flow.current()] {
                    return None;
                }
                leases.push(lease);
            }
        }
        is_slowed.then(|| HostLoop { as_written: expr.clone(), leases })
    }
}

/// Looks for what must exist only once, such as the type of a closure, and for what needs the leases.
struct Copying<'a> {
    macros: &'a LocalMacros,
    is_harmless: bool,
}

impl Visit<'_> for Copying<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.is_harmless &=
            !matches!(expr, Expr::Closure(_) | Expr::Async(_) | Expr::Await(_) | Expr::Verbatim(_));
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, mac: &Macro) {
        let is_plain = match self.macros.kind(mac) {
            Kind::Quoting { .. } => matches!(Known::of(mac), Some(Known::Assert { .. })),
            kind => matches!(kind, Kind::Values | Kind::Format { .. }),
        };
        match Arguments::of(mac) {
            Some(arguments) if is_plain => {
                arguments.list.iter().for_each(|argument| self.visit_expr(argument));
            }
            _ => self.is_harmless = false,
        }
    }

    fn visit_item(&mut self, _: &Item) {
        self.is_harmless = false;
    }
}
