//! Summaries built by hand or at random. Every plan is checked against running its loop.

mod oracle;
mod proofs;
mod random;

use std::cell::RefCell;
use std::ops;

use super::strides::Strides;
use super::{ArrayPlan, Inputs, Plan};
use crate::args::{Arg, Args, Array, Home, LoopIndex, Ranges};
use crate::model::summary::{
    self, Access, Effect, Elements, Guard, Operator, Relation, Summary, Term, TermId,
};
use crate::model::{Element, Primitive, Program, Space};

/// A loop over one array, which is capture 0. The other captures are `usize` values.
#[derive(Debug)]
struct Loop {
    space: Space,
    index_types: &'static [Primitive],
    len: usize,
    terms: RefCell<Vec<(Term, Option<Primitive>)>>,
    values: RefCell<Vec<usize>>,
    accesses: RefCell<Vec<Access>>,
}

/// A term of a [`Loop`], with Rust's operators. A number beside one is a literal of its type.
#[derive(Clone, Copy)]
struct Expr<'a> {
    of: &'a Loop,
    id: TermId,
    integer: Primitive,
}

impl Loop {
    fn new<R: Ranges>(ranges: R, len: usize) -> Self {
        let (terms, values, accesses) = Default::default();
        Self { space: ranges.space(), index_types: R::Index::TYPES, len, terms, values, accesses }
    }

    fn term(&self, term: Term, integer: Primitive) -> Expr<'_> {
        let declared = matches!(term, Term::Literal(_) | Term::Cast(_)).then_some(integer);
        let mut terms = self.terms.borrow_mut();
        let shared = terms.iter().position(|&old| {
            old == (term, declared) && !matches!(term, Term::Inner { .. } | Term::Either(..))
        });
        let id = shared.unwrap_or_else(|| {
            terms.push((term, declared));
            terms.len() - 1
        });
        Expr { of: self, id: id as TermId, integer }
    }

    fn index(&self, axis: usize) -> Expr<'_> {
        self.term(Term::Index(axis as u8), self.index_types[axis])
    }

    fn literal(&self, value: i128) -> Expr<'_> {
        self.term(Term::Literal(value), Primitive::Usize)
    }

    fn captured(&self, value: usize) -> Expr<'_> {
        self.values.borrow_mut().push(value);
        self.term(Term::Capture(self.values.borrow().len() as u16), Primitive::Usize)
    }

    fn unknown(&self) -> Expr<'_> {
        self.term(Term::Unknown, Primitive::Usize)
    }

    fn inner(&self, start: Expr<'_>, end: Expr<'_>) -> Expr<'_> {
        self.term(Term::Inner { start: start.id, end: end.id, inclusive: false }, start.integer)
    }

    /// The variable of a loop over a list.
    fn listed(&self, items: &[Expr<'_>]) -> Expr<'_> {
        let [start, end] = [Operator::LeastItem, Operator::Max]
            .map(|operator| items[1..].iter().fold(items[0], |all, &item| all.apply(operator, item)).id);
        self.term(Term::Inner { start, end, inclusive: true }, items[0].integer)
    }

    fn access(&self, effect: Effect, elements: Elements, guards: &[Guard], loops: &[Expr<'_>]) -> &Self {
        self.accesses.borrow_mut().push(Access {
            capture: 0,
            elements,
            fields: &[],
            whole_element: true,
            effect,
            guards: guards.to_vec().leak(),
            loops: loops.iter().map(|inner| inner.id).collect::<Vec<_>>().leak(),
            always: guards.is_empty(),
        });
        self
    }

    /// Makes the last access one of a field.
    fn field(&self, fields: &'static [&'static str]) -> &Self {
        let mut accesses = self.accesses.borrow_mut();
        let last = accesses.last_mut().unwrap();
        (last.fields, last.whole_element) = (fields, false);
        self
    }

    fn read(&self, index: Expr<'_>) -> &Self {
        self.access(Effect::Read, index.one(), &[], &[])
    }

    fn write(&self, index: Expr<'_>) -> &Self {
        self.access(Effect::Write, index.one(), &[], &[])
    }

    /// The array's plan, which the oracle has found true.
    #[track_caller]
    fn plan(&self) -> ArrayPlan {
        let plan = self.unchecked_plan();
        if let Err(claim) = oracle::check(self, &plan) {
            panic!("{claim} is false in {plan:?} and {:?} of {self:?}", self.pieces());
        }
        plan
    }

    fn pieces(&self) -> Option<Vec<ops::Range<usize>>> {
        super::pieces(Inputs { program: &self.program(), space: &self.space, args: &self.args() }, 0)
    }

    fn strides(&self) -> Vec<Option<Strides>> {
        Strides::of_each(Inputs { program: &self.program(), space: &self.space, args: &self.args() })
    }

    fn unchecked_plan(&self) -> ArrayPlan {
        Plan::new(&self.program(), &self.space, &self.args()).arrays[0].clone()
    }

    fn program(&self) -> Program {
        let (terms, term_types): (Vec<Term>, _) = self.terms.borrow().iter().copied().unzip();
        // Each term has a loop of the same number, which is a real one where the term is a variable.
        let inner = |variable| summary::Loop {
            parent: None,
            variable,
            step: None,
            completes: true,
            operations: 1,
            handover: None,
        };
        let loops = Vec::from_iter((0..terms.len() as TermId).map(inner));
        let summary = Box::leak(Box::new(Summary {
            captures: vec!["x"; 1 + self.values.borrow().len()].leak(),
            terms: terms.leak(),
            accesses: self.accesses.borrow().clone().leak(),
            loops: loops.leak(),
            ..Summary::EMPTY
        }));
        let mut program = Program::blank(summary, self.index_types);
        program.term_types = term_types;
        program.accumulated = vec![Some(Primitive::U32); summary.accesses.len()];
        program
    }

    fn args(&self) -> Args<'static> {
        let mut args = Args::default();
        let home = Home::Host(crate::memory::HostSpan::of::<u32>(&[]));
        args.push(Arg::Array(Array::new(Element::of::<u32>(), self.len, home)));
        self.values.borrow().iter().for_each(|value| args.push_value(value));
        args
    }
}

impl Program {
    fn blank(summary: &'static Summary, index_types: &'static [Primitive]) -> Self {
        Self {
            name: String::new(),
            summary,
            term_types: Vec::new(),
            hooks: Vec::new(),
            term_values: Vec::new(),
            accumulated: Vec::new(),
            index_types,
            parameters: Vec::new(),
            value_type: None,
            radix_key: None,
            facilities: Default::default(),
            text: String::new(),
            captures: Vec::new(),
            prints: false,
            changes_atomics: false,
            shared_locals: Vec::new(),
            checks_overflow: false,
            refusal: None,
            leaves: Vec::new(),
            packings: Vec::new(),
            serial: None,
            functions_known: None,
            may_panic: true,
            tables: Vec::new(),
            largest_value: 0,
        }
    }
}

trait Operand<'a> {
    fn beside(self, other: Expr<'a>) -> Expr<'a>;
}

impl<'a> Operand<'a> for Expr<'a> {
    fn beside(self, _: Expr<'a>) -> Self {
        self
    }
}

impl<'a> Operand<'a> for i128 {
    fn beside(self, other: Expr<'a>) -> Expr<'a> {
        other.of.term(Term::Literal(self), other.integer)
    }
}

impl<'a> Expr<'a> {
    fn apply(self, operator: Operator, right: impl Operand<'a>) -> Self {
        self.of.term(Term::Binary(operator, self.id, right.beside(self).id), self.integer)
    }

    fn cast(self, integer: Primitive) -> Self {
        self.of.term(Term::Cast(self.id), integer)
    }

    fn or(self, other: impl Operand<'a>) -> Self {
        self.of.term(Term::Either(self.id, other.beside(self).id), self.integer)
    }

    fn is(self, relation: Relation, right: impl Operand<'a>) -> Guard {
        Guard { left: self.id, relation, right: right.beside(self).id }
    }

    fn below(self, right: impl Operand<'a>) -> Guard {
        self.is(Relation::Less, right)
    }

    fn above(self, right: impl Operand<'a>) -> Guard {
        right.beside(self).below(self)
    }

    fn one(self) -> Elements {
        Elements::One(self.id)
    }

    fn to(self, end: Self) -> Elements {
        Elements::Range(self.id, end.id)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $variant:ident,)*) => {$(
        impl<'a, R: Operand<'a>> ops::$operator<R> for Expr<'a> {
            type Output = Self;
            fn $method(self, right: R) -> Self {
                self.apply(Operator::$variant, right)
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem, BitAnd bitand And, BitXor bitxor Xor,);

#[test]
fn a_cached_plan_follows_the_range_the_length_and_the_captures() {
    let shifted = |count: usize, len, shift| {
        let subject = Loop::new(0..count, len);
        subject.write(subject.index(0) + subject.captured(shift));
        subject
    };
    let (program, latest) = (shifted(4, 9, 1).program(), super::LatestPlan::default());
    for (count, len, shift, span) in
        [(4, 9, 1, 1..5), (4, 9, 1, 1..5), (5, 9, 1, 1..6), (5, 4, 1, 1..4), (5, 4, 2, 2..4)]
    {
        let subject = shifted(count, len, shift);
        assert_eq!(latest.get(&program, &subject.space, &subject.args()).arrays[0].span, span);
    }
}
