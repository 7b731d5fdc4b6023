//! The comparisons of terms that a condition stands for.

use syn::{BinOp, UnOp};

use super::terms::{Term, TermId, TermType, Terms, UNKNOWN};
use crate::ir::*;

/// Two terms, and between them a variant of the runtime's `Relation`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Guard(pub TermId, pub &'static str, pub TermId);

/// Every access lists its guards, so with no limit a run of early returns would make a summary of quadratic size.
const MOST_GUARDS: usize = 16;

/// Keeps the first guards, which tend to bound the loop's variables, and the last, which are nearest to the access.
pub fn forget_surplus(guards: &mut Vec<Guard>) {
    if guards.len() > MOST_GUARDS {
        guards.drain(MOST_GUARDS / 2..guards.len() - MOST_GUARDS / 2);
    }
}

impl Terms<'_> {
    /// The comparisons that follow from `condition` having this value.
    pub fn guards(&mut self, condition: &Expr, holds: bool) -> Vec<Guard> {
        let (op, left, right) = match &condition.kind {
            Kind::Unary { op: UnOp::Not(_), operand, .. } => return self.guards(operand, !holds),
            Kind::Binary { op, left, right, .. } => (op, left, right),
            Kind::Call(call, operands) if holds => {
                return self.containment(*call, operands).unwrap_or_default();
            }
            _ => return Vec::new(),
        };
        let (relation, swapped) = match (op, holds) {
            (BinOp::And(_), true) | (BinOp::Or(_), false) => {
                return [self.guards(left, holds), self.guards(right, holds)].concat();
            }
            (BinOp::Lt(_), true) | (BinOp::Ge(_), false) => ("Less", false),
            (BinOp::Gt(_), true) | (BinOp::Le(_), false) => ("Less", true),
            (BinOp::Le(_), true) | (BinOp::Gt(_), false) => ("LessOrEqual", false),
            (BinOp::Ge(_), true) | (BinOp::Lt(_), false) => ("LessOrEqual", true),
            (BinOp::Eq(_), true) | (BinOp::Ne(_), false) => ("Equal", false),
            (BinOp::Ne(_), true) | (BinOp::Eq(_), false) => ("NotEqual", false),
            _ => return Vec::new(),
        };
        match (self.of(left), self.of(right)) {
            (UNKNOWN, _) | (_, UNKNOWN) => Vec::new(),
            (left, right) if swapped => vec![Guard(right, relation, left)],
            (left, right) => vec![Guard(left, relation, right)],
        }
    }

    /// The two comparisons of `(start..end).contains(&value)`.
    fn containment(&mut self, call: CallId, operands: &[Expr]) -> Option<Vec<Guard>> {
        let CallSite { name, style: CallStyle::Method { .. }, .. } = &self.unit.calls[call] else {
            return None;
        };
        let [range, value] = operands else { return None };
        let (
            Kind::Range { start: Some(start), end: Some(end), inclusive },
            Kind::Borrow { operand, .. },
            true,
        ) = (&range.kind, &value.kind, name == "contains")
        else {
            return None;
        };
        let [start, end, value] = [start, end, operand].map(|it| self.of(it));
        if [start, end, value].contains(&UNKNOWN) {
            return None;
        }
        // Each bound becomes a term of its own, which is unknown unless the method is std's.
        let [start, end] = [start, end].map(|bound| {
            let own = self.share(
                format!("{bound} of call {call}"),
                Term::Binary("Max", bound, bound),
                TermType::OfLeaves,
            );
            self.assume(own, Assumption::Std(call));
            own
        });
        Some(vec![
            Guard(start, "LessOrEqual", value),
            Guard(value, if *inclusive { "LessOrEqual" } else { "Less" }, end),
        ])
    }
}
