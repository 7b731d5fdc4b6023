//! The verdicts that a body's edges seem to have, away from the ends of the loop's range.
//!
//! The tokens only suggest them. A launch proves where they all hold, so a wrong guess costs speed and nothing else.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{BinOp, UnOp};

use super::Summary;
use super::accesses::{Elements, Use};
use super::hooks::Edge;
use super::terms::{Term, TermId};
use super::walker::Walker;
use crate::ir::*;
use crate::syntax::operators::is_comparison;

/// Some expressions of a body, each with its number as an edge and the verdict that is expected of it.
#[derive(Default)]
pub struct Interior(HashMap<*const Expr, (usize, Verdict)>);

/// The runtime's `Verdict`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Left,
    Right,
    Difference,
    True,
    False,
}

impl Interior {
    pub fn verdict(&self, expr: &Expr) -> Option<Verdict> {
        Some(self.0.get(&std::ptr::from_ref(expr))?.1)
    }

    /// The field of the runtime's summary that lists the verdicts.
    pub fn summary_field(&self) -> TokenStream {
        let expected = BTreeSet::from_iter(self.0.values()).into_iter().map(|(edge, verdict)| {
            let verdict = format_ident!("{verdict:?}");
            quote!((#edge, Verdict::#verdict))
        });
        quote!(expected: &[#(#expected),*],)
    }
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
    walker: &'s mut Walker<'a>,
    body_weight: usize,
    /// By term.
    courses: Vec<Course>,
    found: Interior,
}

impl Summary<'_> {
    /// The interior of a `gpu_for!`'s body, if it seems to have one.
    pub fn interior(&mut self, body: &Expr) -> Option<Interior> {
        if !self.walker.uses.iter().any(|(used, _)| self.may_read_neighbour(used)) {
            return None;
        }
        let mut finder = Finder {
            walker: &mut self.walker,
            body_weight: 0,
            courses: Vec::new(),
            found: Interior::default(),
        };
        finder.body_weight = finder.weight(body);
        finder.search(body, None);
        Some(finder.found).filter(|found| !found.0.is_empty())
    }

    /// Whether it reads an element, or gives a callee what is not plainly a number.
    fn may_read_neighbour(&self, used: &Use) -> bool {
        let terms = &self.walker.terms.list;
        let mut operands = terms.iter().flat_map(|(term, _)| term.operands());
        match used.elements {
            Elements::One(_) | Elements::Within { .. } => !used.effect.writes(),
            _ => {
                used.lent
                    && !operands.any(|it| matches!(terms[it].0, Term::Capture(id) if id == used.capture))
            }
        }
    }
}

impl Finder<'_, '_> {
    /// `usually` is the value that a condition seems to have in most iterations.
    fn search(&mut self, expr: &Expr, usually: Option<bool>) {
        let mut of_first = None;
        match &expr.kind {
            Kind::If { branches, otherwise, .. } => return self.if_chain(branches, otherwise.as_deref()),
            Kind::Unary { op: UnOp::Not(_), .. } => of_first = usually.map(|value| !value),
            Kind::Binary { op: op @ (BinOp::And(_) | BinOp::Or(_)), left, right, .. } => {
                let of_both = usually.filter(|&value| value == matches!(op, BinOp::And(_)));
                self.search(left, of_both);
                return self.search(right, of_both);
            }
            Kind::Binary { op, left, right, .. } if is_comparison(op) => {
                self.comparison(expr, op, [left, right], usually);
            }
            Kind::Binary { op: BinOp::Rem(_), left, .. } => self.operation(expr, left),
            Kind::Call(call, _) if self.walker.unit.calls[*call].name == "contains" => self.containment(expr),
            Kind::Call(_, operands) if !operands.is_empty() => self.operation(expr, &operands[0]),
            _ => {}
        }
        for child in expr.children() {
            self.search(child, of_first.take());
        }
    }

    fn if_chain(&mut self, branches: &[Branch], otherwise: Option<&Expr>) {
        // The weight of all that follows a branch.
        let mut rest = otherwise.map(|it| self.weight(it));
        for Branch { condition, then, .. } in branches.iter().rev() {
            let taken = then.children().map(|it| self.weight(it)).sum::<usize>();
            let below = self.weight(condition) + taken + rest.unwrap_or(0);
            let own = below + usize::from(below > 0);
            let not_taken = rest.unwrap_or(if then.diverges() { self.body_weight - own } else { 0 });
            self.search(condition, (taken != not_taken).then_some(taken > not_taken));
            then.children().for_each(|child| self.search(child, None));
            rest = Some(own);
        }
        otherwise.iter().for_each(|it| self.search(it, None));
    }

    fn comparison(&mut self, expr: &Expr, op: &BinOp, sides: [&Expr; 2], usually: Option<bool>) {
        let sides = sides.map(|side| self.walker.terms.of(side));
        let Some(moving) = self.moving_side(sides) else { return };
        let value = match op {
            BinOp::Eq(_) => false,
            BinOp::Ne(_) => true,
            _ => usually.unwrap_or_else(|| {
                // A literal is taken for the low edge, and anything else for the high one.
                let is_low = matches!(self.walker.terms.list[sides[1 - moving]].0, Term::Literal(_));
                let greater = usize::from(matches!(op, BinOp::Lt(_) | BinOp::Le(_)));
                is_low == (greater == moving)
            }),
        };
        if let Some((number, Edge::Test(_))) = self.edge(expr) {
            self.found.0.insert(expr, (number, if value { Verdict::True } else { Verdict::False }));
        }
    }

    fn containment(&mut self, call: &Expr) {
        if let Some((number, Edge::Test(guards))) = self.edge(call)
            && guards.iter().all(|guard| self.moving_side([guard.0, guard.2]).is_some())
        {
            self.found.0.insert(call, (number, Verdict::True));
        }
    }

    fn operation(&mut self, expr: &Expr, first: &Expr) {
        let own = self.walker.terms.of(expr);
        let Some((number, edge @ (Edge::Operation(term) | Edge::Clamp(term)))) = self.edge(first) else {
            return;
        };
        let (Term::Binary(operator, a, b), true) = (self.term(term), term == own) else { return };
        let verdict = match (operator, self.moving_side([a, b])) {
            ("Min" | "Max", Some(0)) => Verdict::Left,
            ("Min" | "Max", Some(1)) if matches!(edge, Edge::Operation(_)) => Verdict::Right,
            ("SaturatingSub", Some(_)) => Verdict::Difference,
            // Only a sum over a length wraps around. Other remainders find a column, or every so many.
            ("Rem", Some(0)) if self.is_sum(a) && !matches!(self.term(b), Term::Literal(_)) => {
                if self.adds(a, b) { Verdict::Difference } else { Verdict::Left }
            }
            _ => return,
        };
        self.found.0.insert(expr, (number, verdict));
    }

    fn edge(&self, hooked: &Expr) -> Option<(usize, Edge)> {
        let number = *self.walker.hooks.edges.get(&std::ptr::from_ref(hooked))?;
        Some((number, self.walker.edges[number].clone()))
    }

    fn term(&self, term: TermId) -> Term {
        self.walker.terms.list[term].0
    }

    fn is_sum(&self, term: TermId) -> bool {
        matches!(self.term(term), Term::Binary("Add" | "Sub", ..))
    }

    fn adds(&self, sum: TermId, part: TermId) -> bool {
        match self.term(sum) {
            Term::Binary("Add", a, b) => self.adds(a, part) || self.adds(b, part),
            Term::Binary("Sub", a, _) => self.adds(a, part),
            _ => sum == part,
        }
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
            let term = self.walker.terms.of(expr);
            return usize::from(self.course(term) == Course::Steady);
        }
        let below: usize = expr.children().into_iter().map(|child| self.weight(child)).sum();
        below + usize::from(below > 0)
    }

    fn course(&mut self, term: TermId) -> Course {
        for (new, _) in &self.walker.terms.list[self.courses.len()..] {
            let of_operands = new.operands().into_iter().map(|operand| self.courses[operand]).max();
            self.courses.push(match (new, of_operands) {
                (Term::Unknown | Term::Either(..) | Term::Result(_), _) => Course::Erratic,
                (Term::Index(_), _) => Course::Steady,
                (Term::Binary("Rem" | "And" | "Xor", ..), Some(Course::Steady)) => Course::Erratic,
                _ => of_operands.unwrap_or(Course::Fixed),
            });
        }
        self.courses[term]
    }
}
