//! Which bodies and functions are too long for the CPU's loops to inline.
//!
//! The runtime has several copies of each loop, and LLVM's time on one grows faster than the square of the checks in it.
//! So long code is compiled once, as a function, and is not vectorised.

use std::collections::HashSet;

use crate::ir::*;
use crate::syntax::std_methods;

/// Code with more checked reads than this is long. A write or a branch costs LLVM as much as two, and an update as four.
pub const MOST_CHECKS: usize = 256;

pub fn is_long(unit: &Unit, code: &Closure) -> bool {
    Counter { unit, parameters: &code.parameters, read: HashSet::new() }.checks(&code.body) > MOST_CHECKS
}

#[derive(PartialEq, Eq, Hash)]
enum Array {
    Capture(CaptureId),
    Local(LocalId),
}

struct Counter<'a> {
    unit: &'a Unit,
    parameters: &'a [Parameter],
    /// The elements that have been read at a variable, whose checks the optimiser soon merges.
    read: HashSet<(Array, LocalId)>,
}

impl Counter<'_> {
    fn checks(&mut self, expr: &Expr) -> usize {
        let own = match &expr.kind {
            Kind::Access(Access { capture, index: Some(index), effect, .. }) => {
                if effect.writes() {
                    2
                } else {
                    self.element(Some(Array::Capture(*capture)), index)
                }
            }
            // A literal index is mostly into an array of a known length.
            Kind::Project { base, step }
                if let Some(index) = step.index().filter(|it| it.as_integer().is_none()) =>
            {
                self.element(
                    if let Kind::Local(local) = base.kind { Some(Array::Local(local)) } else { None },
                    index,
                )
            }
            Kind::Change(_) | Kind::Swap { .. } => 4,
            // A callee is inlined, with the checks of any array that it is lent.
            Kind::Call(call, arguments) if !std_methods::is_listed(&self.unit.calls[*call].name) => {
                2 * usize::from(arguments.iter().any(|it| self.may_be_array(it)))
            }
            Kind::If { branches, .. } => 2 * branches.len(),
            Kind::Match { arms, .. } => 2 * arms.len(),
            _ => 0,
        };
        own + expr.children().into_iter().map(|child| self.checks(child)).sum::<usize>()
    }

    fn element(&mut self, read_array: Option<Array>, index: &Expr) -> usize {
        match (read_array, &index.kind) {
            (Some(array), &Kind::Local(local)) => usize::from(self.read.insert((array, local))),
            _ => 1,
        }
    }

    fn may_be_array(&self, argument: &Expr) -> bool {
        match &argument.kind {
            Kind::Borrow { operand, .. } => self.may_be_array(operand),
            Kind::Access(access) => {
                access.index.as_ref().is_none_or(|it| matches!(it.kind, Kind::Range { .. }))
            }
            &Kind::Local(local) => (self.parameters.iter())
                .any(|it| it.pattern.name() == Some(local) && matches!(it.ty, Some(syn::Type::Reference(_)))),
            _ => false,
        }
    }
}
