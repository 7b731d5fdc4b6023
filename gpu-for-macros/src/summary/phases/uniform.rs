//! What the tokens show of one piece: whether every thread may run it, and which locals it changes or lends.

use super::Finder;
use crate::ir::*;
use crate::syntax::atomics;
use crate::syntax::std_methods::{self, Fact};

/// Whether it calls a method that an atomic has.
pub fn may_use_atomic(unit: &Unit, expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Call(call, operands) if operands.len() > 1 && atomics::is_method(&unit.calls[*call].name))
}

impl Finder<'_> {
    /// Whether it changes only uniform locals, and reads only those and what the loop never writes.
    pub(super) fn is_uniform(&mut self, piece: &Expr) -> bool {
        let mut operations = Vec::new();
        if !self.is_uniform_below(piece, &mut operations) {
            return false;
        }
        for expr in operations {
            let is_constructor = matches!(expr.kind, Kind::Call(call, _) if matches!(self.unit.calls[call].style, CallStyle::Item { .. }));
            self.phases.repeated.extend(expr.assumption().filter(|_| !is_constructor));
            if let Kind::Call(call, operands) = &expr.kind {
                match operands.first() {
                    Some(Expr { kind: Kind::Access(it), .. })
                        if self.unit.captures[it.capture].role != Role::Read =>
                    {
                        self.phases.assumptions.insert(Assumption::Std(*call));
                    }
                    Some(first) if self.is_variable(first) && self.is_method(*call) => {
                        self.phases.assumptions.insert(Assumption::Reads(*call));
                    }
                    _ => {}
                }
            }
        }
        true
    }

    fn is_uniform_below<'e>(&self, expr: &'e Expr, seen: &mut Vec<&'e Expr>) -> bool {
        let holds = match &expr.kind {
            // Any other value of the spine may be a reference to what the leader changes.
            kind if self.is_on_spine(expr) => return matches!(kind, Kind::Nested(_)),
            Kind::Local(local) => !self.phases.shared.contains(local) && !self.closures.contains(local),
            Kind::Access(access) => access.effect == Effect::Length || self.is_constant(access),
            Kind::Borrow { mutable, .. } => !mutable,
            Kind::Let(pattern, _) => !pattern.borrows_mutably(),
            Kind::Match { arms, .. } => !arms.iter().any(|arm| arm.pattern.borrows_mutably()),
            Kind::Call(call, operands) => match &self.unit.calls[*call] {
                CallSite { style: CallStyle::Item { .. }, .. } => true,
                CallSite { name, .. } if !std_methods::is_listed(name) || std_methods::may_mutate(name) => {
                    false
                }
                _ => self.changed_receiver(*call, operands).is_none(),
            },
            Kind::Report(report) => !matches!(report.style, ReportStyle::Print),
            Kind::Change(_) | Kind::Swap { .. } | Kind::CallClosure(..) | Kind::Nested(_) => false,
            _ => true,
        };
        seen.push(expr);
        holds && expr.children().into_iter().all(|child| self.is_uniform_below(child, seen))
    }

    /// Whether nothing in the loop can change what it reads.
    fn is_constant(&self, access: &Access) -> bool {
        let is_read = |it: &Capture| it.role == Role::Read && it.methods.is_empty();
        let capture = &self.unit.captures[access.capture];
        let is_apart = capture
            .within
            .as_ref()
            .is_none_or(|it| access.index.is_none() || is_read(&self.unit.captures[it.whole]));
        is_read(capture) && is_apart && self.unit.parts_of(access.capture).all(|(_, part)| is_read(part))
    }

    /// Shares each local of the spine that this code may change. If it `is_led`, so too each whose address it may take,
    /// since that can reach other threads.
    pub(super) fn share_changed(&mut self, code: &Expr, is_led: bool) {
        if self.is_on_spine(code) {
            return;
        }
        let is_lent =
            |place: &Expr| is_led && place.root_local().is_some_and(|it| !self.unit.locals[it].primitive);
        let changed = match &code.kind {
            Kind::Assign { place, .. } | Kind::Borrow { mutable: true, operand: place, .. } => Some(&**place),
            Kind::Borrow { operand, .. } => is_lent(operand).then_some(&**operand),
            Kind::Call(call, operands) if self.is_method(*call) && !self.is_plain(*call) => {
                Some(&operands[0]).filter(|it| self.is_variable(it) || is_lent(it))
            }
            Kind::Call(call, operands) if self.is_method(*call) && self.is_variable(&operands[0]) => {
                self.phases.assumptions.insert(Assumption::Reads(*call));
                None
            }
            // A pattern may borrow its subject.
            Kind::Let(_, subject) | Kind::Match { subject, .. } | Kind::CallClosure(subject, _) => {
                Some(&**subject).filter(|it| self.is_variable(it) && !it.is_primitive(self.unit))
            }
            _ => None,
        };
        self.share(changed.and_then(Expr::root_local));
        for block in code.blocks() {
            for statement in &block.statements {
                if let Statement::Let(it) = statement
                    && it.pattern.borrows_mutably()
                {
                    self.share(it.value.as_ref().and_then(Expr::root_local));
                }
            }
        }
        code.children().into_iter().for_each(|child| self.share_changed(child, is_led));
    }

    /// Whether it may change what an inner loop reads.
    pub(super) fn may_write(&self, code: &Expr) -> bool {
        let is_shared = |it: &Expr| it.root_local().is_some_and(|it| self.phases.shared.contains(&it));
        code.any(&|expr| match &expr.kind {
            Kind::Access(access) => {
                access.effect.writes() || !self.unit.captures[access.capture].methods.is_empty()
            }
            Kind::Assign { .. } | Kind::Change(_) | Kind::Swap { .. } | Kind::CallClosure(..) => true,
            Kind::Borrow { mutable, .. } => *mutable,
            Kind::Call(call, operands) => {
                may_use_atomic(self.unit, expr) || !self.only_reads(*call) && operands.iter().any(is_shared)
            }
            _ => false,
        })
    }

    /// Whether a `let` of this value keeps a temporary alive.
    pub(super) fn extends_temporary(&self, value: &Expr) -> bool {
        match &value.kind {
            Kind::Borrow { operand, .. } => !operand.is_place(),
            Kind::Call(call, _) if !matches!(self.unit.calls[*call].style, CallStyle::Item { .. }) => false,
            Kind::Closure(_) | Kind::Nested(_) | Kind::Binary { .. } => false,
            Kind::Block { block, .. } => block.tail.as_deref().is_some_and(|it| self.extends_temporary(it)),
            _ => value.children().into_iter().any(|it| self.extends_temporary(it)),
        }
    }

    /// Whether its value may point into a temporary.
    pub(super) fn lends_temporary(&self, value: &Expr) -> bool {
        // std's own results are iterators, slices and options, which point where their receivers do.
        let holds_items = |it: &Expr| match &it.kind {
            Kind::Call(call, _) => {
                !self.is_method(*call) || !std_methods::is_listed(&self.unit.calls[*call].name)
            }
            Kind::Range { .. } | Kind::Borrow { .. } => false,
            _ => !it.is_place() && !it.is_primitive(self.unit),
        };
        value.any_outside_closures(&|expr| match &expr.kind {
            Kind::Borrow { operand, .. } => !operand.is_place(),
            Kind::Call(call, operands) if self.is_method(*call) => {
                !self.is_plain(*call)
                    && self.unit.calls[*call].name != "into_iter"
                    && holds_items(&operands[0])
            }
            _ => false,
        })
    }

    /// The receiver, if it is a variable that the method may change.
    fn changed_receiver<'e>(&self, call: CallId, operands: &'e [Expr]) -> Option<&'e Expr> {
        operands.first().filter(|it| self.is_method(call) && !self.is_plain(call) && self.is_variable(it))
    }

    fn is_variable(&self, place: &Expr) -> bool {
        place.root_local().is_some_and(|it| self.unit.locals[it].mutable)
    }

    fn is_method(&self, call: CallId) -> bool {
        matches!(self.unit.calls[call].style, CallStyle::Method { .. })
    }

    /// Whether its name is that of a method which neither changes its receiver nor returns a borrow.
    fn is_plain(&self, call: CallId) -> bool {
        let name = &self.unit.calls[call].name;
        let facts = [Fact::Length, Fact::OfFloats, Fact::OfPrimitiveFloats, Fact::OfIntegers];
        !std_methods::may_mutate(name)
            && (std_methods::is_pure(name) || facts.iter().any(|&it| std_methods::has(name, it)))
    }

    /// Whether its name is that of one of std's that changes no array.
    pub(super) fn only_reads(&self, call: CallId) -> bool {
        let name = &self.unit.calls[call].name;
        self.is_plain(call) || std_methods::is_listed(name) && !std_methods::may_mutate(name)
    }
}
