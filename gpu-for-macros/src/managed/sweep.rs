//! CpuWriter loops over the elements of managed arrays.
//!
//! Asking a guard about each element keeps such a loop from being vectorised. So where no array is on
//! a device, as on rayon, a second copy of the loop runs exactly as it was written.

use syn::visit::{self, Visit};
use syn::{Expr, Item, Macro};

use super::effect::Effect;
use super::macros::{Arguments, Kind, LocalMacros};
use super::mentions::Use;
use super::plan::Guard;
use super::walk::Walker;
use crate::syntax::macros::Known;

pub struct Sweep<'a> {
    pub as_written: Expr,
    /// Those of all the arrays that it mentions.
    pub guards: Vec<&'a Guard>,
}

impl<'a> Walker<'a> {
    /// `None` unless `expr` is a host loop that goes through a guard and can be written twice.
    pub fn sweep(&self, expr: &Expr) -> Option<Sweep<'a>> {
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
        let (mut guards, mut is_slowed) = (Vec::new(), false);
        for &guard in &self.declared {
            let effects = self.effects(guard, &found);
            is_slowed |= effects.contains(&(Effect::Poke, false));
            is_slowed |= effects.contains(&(Effect::Peek, false)) && guard.written;
            if !effects.is_empty() {
                if !self.unit.leaves_free(guard) || !guard.facts.observed[self.flow.current()] {
                    return None;
                }
                guards.push(guard);
            }
        }
        is_slowed.then(|| Sweep { as_written: expr.clone(), guards })
    }
}

/// Looks for what must exist only once, such as the type of a closure, and for what needs the guards.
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
