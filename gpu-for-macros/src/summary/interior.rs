//! The comparisons and clamps that seem to matter only at the edges of a loop's range.
//!
//! The tokens only suggest which way each goes elsewhere. A launch proves where they all do, so a wrong guess
//! costs speed and nothing else.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{BinOp, UnOp};

use super::Summary;
use super::accesses::{Elements, Use};
use super::terms::{Guard, Term, TermId, Terms};
use crate::ir::*;
use crate::syntax::operators::is_comparison;

/// What some expressions of a body come to wherever some guards hold.
#[derive(Default)]
pub struct Interior {
    pub outcomes: HashMap<*const Expr, Outcome>,
    guards: Vec<Guard>,
}

#[derive(Clone, Copy)]
pub enum Outcome {
    /// A comparison has this value.
    Decided(bool),
    /// A `min` or `max` gives the operand at this position.
    Unclamped(usize),
    /// A `saturating_sub` is a plain difference.
    Unsaturated,
}

/// How a term changes with the loop variables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Course {
    Fixed,
    /// It passes a bound once, if at all.
    Steady,
    Erratic,
}

struct Finder<'s, 'a> {
    terms: &'s mut Terms<'a>,
    body: &'s Expr,
    /// By term.
    courses: Vec<Course>,
    found: Interior,
}

impl Summary<'_> {
    /// Finds the interior of a `gpu_for!`'s body. This keeps more terms, and so changes their numbers.
    pub fn find_interior(&mut self, body: &Expr) -> Interior {
        let terms = &mut self.walker.terms;
        let mut finder = Finder { terms, body, courses: Vec::new(), found: Interior::default() };
        finder.search(body, None);
        let interior = finder.found;
        if !self.walker.uses.iter().any(|(used, _)| self.may_read_neighbour(used)) {
            return Interior::default();
        }

        let mut needed = BTreeSet::from_iter(self.needed.drain(..));
        let mut open =
            Vec::from_iter(interior.guards.iter().flat_map(|&Guard(left, _, right)| [left, right]));
        while let Some(term) = open.pop() {
            if needed.insert(term) {
                open.extend(self.walker.terms.list[term].0.operands());
            }
        }
        self.needed.extend(needed);
        interior
    }

    /// Whether it reads an element, or gives a callee what is not plainly a number.
    fn may_read_neighbour(&self, used: &Use) -> bool {
        let terms = &self.walker.terms.list;
        let mut operands = terms.iter().flat_map(|(term, _)| term.operands());
        match used.elements {
            Elements::One(_) => !used.effect.writes(),
            _ => {
                used.lent
                    && !operands.any(|it| matches!(terms[it].0, Term::Capture(id) if id == used.capture))
            }
        }
    }

    /// The field of the runtime's summary that has the interior's guards.
    pub fn interior_field(&self, interior: &Interior) -> TokenStream {
        let number = |term| self.needed.binary_search(&term).expect("the interior's terms are kept");
        let guards = interior.guards.iter().map(|&Guard(left, relation, right)| {
            let (left, relation, right) = (number(left), format_ident!("{relation}"), number(right));
            quote!(Guard { left: #left as _, relation: Relation::#relation, right: #right as _ })
        });
        quote!(interior: &[#(#guards),*],)
    }
}

impl Finder<'_, '_> {
    /// `usually` is the value that a condition seems to have in most iterations.
    fn search(&mut self, expr: &Expr, usually: Option<bool>) {
        let mut of_first = None;
        match &expr.kind {
            Kind::If { then, otherwise, .. } => {
                let taken = then.children().map(|it| self.weight(it)).sum::<usize>();
                let not_taken = match otherwise {
                    Some(otherwise) => self.weight(otherwise),
                    None if then.diverges() => self.weight(self.body) - self.weight(expr),
                    None => 0,
                };
                of_first = (taken != not_taken).then_some(taken > not_taken);
            }
            Kind::Unary { op: UnOp::Not(_), .. } => of_first = usually.map(|value| !value),
            Kind::Binary { op: op @ (BinOp::And(_) | BinOp::Or(_)), left, right, .. } => {
                let of_both = usually.filter(|&value| value == matches!(op, BinOp::And(_)));
                self.search(left, of_both);
                return self.search(right, of_both);
            }
            Kind::Binary { op, left, right, .. } if is_comparison(op) => {
                self.comparison(expr, op, [left, right], usually);
            }
            Kind::Call(_, operands) if operands.len() == 2 => self.clamp(expr),
            _ => {}
        }
        for child in expr.children() {
            self.search(child, of_first.take());
        }
    }

    fn comparison(&mut self, expr: &Expr, op: &BinOp, sides: [&Expr; 2], usually: Option<bool>) {
        let sides = sides.map(|side| self.terms.of(side));
        let Some(moving) = self.moving_side(sides) else { return };
        let value = match op {
            BinOp::Eq(_) => false,
            BinOp::Ne(_) => true,
            _ => usually.unwrap_or_else(|| {
                // A literal is taken for the low edge, and anything else for the high one.
                let is_low = matches!(self.terms.list[sides[1 - moving]].0, Term::Literal(_));
                let greater = usize::from(matches!(op, BinOp::Lt(_) | BinOp::Le(_)));
                is_low == (greater == moving)
            }),
        };
        let [guard] = self.terms.guards(expr, value)[..] else { return };
        self.expect(expr, Outcome::Decided(value), &[guard]);
    }

    /// Each guard names the call's own term, which is unknown unless the callee is std's.
    fn clamp(&mut self, call: &Expr) {
        let result = self.terms.of(call);
        let Term::Binary(operator, a, b) = self.terms.list[result].0 else { return };
        let Some(moving) = self.moving_side([a, b]) else { return };
        let bound = [a, b][1 - moving];
        match operator {
            "Min" => self.expect(call, Outcome::Unclamped(moving), &[Guard(result, "Less", bound)]),
            "Max" => self.expect(call, Outcome::Unclamped(moving), &[Guard(bound, "Less", result)]),
            "SaturatingSub" => {
                let (zero, plain) = (self.terms.usize(0), self.terms.binary("Sub", a, b));
                let guards = [result, plain].map(|difference| Guard(zero, "Less", difference));
                self.expect(call, Outcome::Unsaturated, &guards);
            }
            _ => {}
        }
    }

    fn expect(&mut self, expr: &Expr, outcome: Outcome, guards: &[Guard]) {
        self.found.outcomes.insert(expr, outcome);
        self.found.guards.extend(guards);
    }

    /// The position of the side that moves steadily, if the other stays fixed.
    fn moving_side(&mut self, sides: [TermId; 2]) -> Option<usize> {
        match sides.map(|side| self.course(side)) {
            [Course::Steady, Course::Fixed] => Some(0),
            [Course::Fixed, Course::Steady] => Some(1),
            _ => None,
        }
    }

    /// How many parts of an expression use a loop variable. The code for an edge has fewer.
    fn weight(&mut self, expr: &Expr) -> usize {
        if let Kind::Local(_) = expr.kind {
            let term = self.terms.of(expr);
            return usize::from(self.course(term) == Course::Steady);
        }
        let below: usize = expr.children().into_iter().map(|child| self.weight(child)).sum();
        below + usize::from(below > 0)
    }

    fn course(&mut self, term: TermId) -> Course {
        for (new, _) in &self.terms.list[self.courses.len()..] {
            let of_operands = new.operands().into_iter().map(|operand| self.courses[operand]).max();
            self.courses.push(match (new, of_operands) {
                (Term::Unknown | Term::Result(_), _) => Course::Erratic,
                (Term::Index(_), _) => Course::Steady,
                (Term::Binary("Rem" | "And" | "Xor", ..), Some(Course::Steady)) => Course::Erratic,
                _ => of_operands.unwrap_or(Course::Fixed),
            });
        }
        self.courses[term]
    }
}
