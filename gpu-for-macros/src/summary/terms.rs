//! The integer expressions that a launch can evaluate: those made of loop variables, literals,
//! constants and captures, through immutable `let`s.

use std::collections::{BTreeSet, HashMap, HashSet};

use quote::ToTokens;
use syn::{BinOp, UnOp};

use super::places::{ArrayParameter, Parts};
use super::windows::Window;
use crate::ir::*;
use crate::syntax::std_methods::{self, Fact};

pub type TermId = usize;
pub const UNKNOWN: TermId = 0;
/// A longer choice is a table, whose terms would only cost each plan time.
const MOST_CHOICES: usize = 8;

#[derive(Clone, Copy)]
pub enum Term {
    Unknown,
    Index(u8),
    Literal(i128),
    Constant(ConstantId),
    Capture(CaptureId),
    Len(CaptureId),
    AxisLen(CaptureId, u8),
    Inner {
        start: TermId,
        end: TermId,
        inclusive: bool,
    },
    /// Names a variant of the runtime's `Operator`.
    Binary(&'static str, TermId, TermId),
    Either(TermId, TermId),
    Negate(TermId),
    Cast(TermId),
    Result(CallId),
}

/// Where the linker finds the type of a term.
pub enum TermType {
    OfLeaves,
    Named(String),
    Slot(Slot),
}

pub struct Terms<'a> {
    pub unit: &'a Unit,
    pub list: Vec<(Term, TermType)>,
    /// The terms that rest on a name or a symbol.
    pub assumptions: BTreeSet<(TermId, Assumption)>,
    pub arrays: Vec<ArrayParameter>,
    pub parts: Parts,
    /// The locals that are slices of a capture.
    pub windows: HashMap<LocalId, Window>,
    /// The calls that have an argument of which something is known, so that their results may be terms.
    pub may_follow: HashSet<CallId>,
    shared: HashMap<String, TermId>,
    locals: HashMap<LocalId, TermId>,
}

impl Term {
    pub fn operands(&self) -> Vec<TermId> {
        match *self {
            Self::Inner { start: a, end: b, .. } | Self::Binary(_, a, b) | Self::Either(a, b) => vec![a, b],
            Self::Negate(a) | Self::Cast(a) => vec![a],
            _ => vec![],
        }
    }
}

impl<'a> Terms<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        Self {
            unit,
            list: vec![(Term::Unknown, TermType::OfLeaves)],
            assumptions: BTreeSet::new(),
            arrays: Vec::new(),
            parts: Parts::default(),
            windows: HashMap::new(),
            may_follow: HashSet::new(),
            shared: HashMap::new(),
            locals: HashMap::new(),
        }
    }

    pub fn fresh(&mut self, term: Term, ty: TermType) -> TermId {
        self.list.push((term, ty));
        self.list.len() - 1
    }

    pub fn share(&mut self, key: String, term: Term, ty: TermType) -> TermId {
        if let Some(&known) = self.shared.get(&key) {
            return known;
        }
        let id = self.fresh(term, ty);
        self.shared.insert(key, id);
        id
    }

    pub fn usize(&mut self, value: i128) -> TermId {
        self.share(format!("{value}usize"), Term::Literal(value), TermType::Named("usize".into()))
    }

    pub fn len(&mut self, capture: CaptureId) -> TermId {
        self.share(format!("len {capture}"), Term::Len(capture), TermType::OfLeaves)
    }

    fn axis_len(&mut self, capture: CaptureId, axis: u8) -> TermId {
        self.share(format!("len {capture} {axis}"), Term::AxisLen(capture, axis), TermType::OfLeaves)
    }

    pub fn binary(&mut self, operator: &'static str, left: TermId, right: TermId) -> TermId {
        if left == UNKNOWN || right == UNKNOWN {
            return UNKNOWN;
        }
        // A literal takes its type from the other operand, so only its value tells two sums apart.
        let key = |term: TermId, typed_by_other: bool| match self.list[term].0 {
            Term::Literal(value) if typed_by_other => format!("={value}"),
            _ => term.to_string(),
        };
        let mixes_types = operator.starts_with("Sh") || operator == "WrappingAdd";
        let left_key = key(left, !mixes_types && !matches!(self.list[right].0, Term::Literal(_)));
        let key = format!("{left_key} {operator} {}", key(right, true));
        self.share(key, Term::Binary(operator, left, right), TermType::OfLeaves)
    }

    /// The value of `choice`, which is one of these.
    pub fn either(&mut self, choice: &Expr, values: &[TermId]) -> TermId {
        let is_table = values.iter().all(|&it| matches!(self.list[it].0, Term::Literal(_)));
        if is_table || values.contains(&UNKNOWN) || !(2..=MOST_CHOICES).contains(&values.len()) {
            return UNKNOWN;
        }
        (1..values.len()).fold(values[0], |earlier, k| {
            self.share(
                format!("choice {k} of {choice:p}"),
                Term::Either(earlier, values[k]),
                TermType::OfLeaves,
            )
        })
    }

    /// Records what the immutable names of a pattern stand for.
    pub fn bind(&mut self, pattern: &PatternKind, value: &Expr) {
        match (pattern, &value.kind) {
            (_, Kind::Block { .. }) => self.bind_numbers(pattern, value),
            (PatternKind::Fields { variant: None, fields }, Kind::Tuple(items, _)) => {
                fields.iter().zip(items).for_each(|((_, field), item)| self.bind(field, item));
            }
            (PatternKind::Fields { variant: None, fields }, _)
                if let Some(("dim", capture)) = self.measure(value) =>
            {
                for (member, field) in fields {
                    if let syn::Member::Unnamed(axis) = member {
                        let term = self.axis_len(capture, axis.index as u8);
                        self.note_call(term, value);
                        self.bind_term(field, term);
                    }
                }
            }
            _ => {
                let term = self.of(value);
                self.bind_term(pattern, term);
                if let Some(local) = pattern.name().filter(|&local| !self.unit.locals[local].mutable)
                    && let Some(window) = self.window(value)
                {
                    self.windows.insert(local, window);
                }
            }
        }
    }

    /// The same for the value of a block. A slice that leaves its block is not followed.
    fn bind_numbers(&mut self, pattern: &PatternKind, value: &Expr) {
        match (pattern, &value.kind) {
            (_, Kind::Block { block: Block { tail: Some(tail), .. }, target: None, .. }) => {
                self.bind_numbers(pattern, tail)
            }
            (PatternKind::Fields { variant: None, fields }, Kind::Tuple(items, _)) => {
                fields.iter().zip(items).for_each(|((_, field), item)| self.bind_numbers(field, item));
            }
            _ => {
                let term = self.of(value);
                self.bind_term(pattern, term);
            }
        }
    }

    pub fn bind_term(&mut self, pattern: &PatternKind, term: TermId) {
        if let Some(local) = pattern.name().filter(|&local| !self.unit.locals[local].mutable) {
            self.locals.insert(local, term);
        }
    }

    /// The method and the capture, if the expression asks for the shape of an array with axes.
    fn measure(&self, expr: &Expr) -> Option<(&'static str, CaptureId)> {
        let Kind::Call(call, arguments) = &expr.kind else { return None };
        let Kind::Access(Access { capture, effect: Effect::Length, .. }) = arguments.first()?.kind else {
            return None;
        };
        Some((std_methods::shape_method(&self.unit.calls[*call].name)?, capture))
    }

    /// The array, if the call only asks for its length or shape.
    pub fn measured(&self, call: CallId, receiver: &Expr) -> Option<CaptureId> {
        let CallSite { name, style, .. } = &self.unit.calls[call];
        let measures = match &receiver.kind {
            Kind::Access(access) => access.effect == Effect::Length,
            _ => matches!(style, CallStyle::Method { .. }) && std_methods::has(name, Fact::Length),
        };
        self.place(receiver).filter(|place| measures && place.is_whole()).map(|place| place.capture)
    }

    /// Records that a term holds only on this assumption.
    pub fn assume(&mut self, term: TermId, assumption: Assumption) {
        if term != UNKNOWN {
            self.assumptions.insert((term, assumption));
        }
    }

    /// Records that a term holds only if this expression, if it is a call, is std's.
    fn note_call(&mut self, term: TermId, expr: &Expr) {
        if let Kind::Call(call, _) = expr.kind {
            self.assume(term, Assumption::Std(call));
        }
    }

    pub fn of(&mut self, expr: &Expr) -> TermId {
        match (self.as_spelt(expr), &expr.kind) {
            (UNKNOWN, Kind::Call(call, _)) if self.may_follow.contains(call) => {
                self.share(format!("call {call}"), Term::Result(*call), TermType::OfLeaves)
            }
            (term, _) => {
                self.note_call(term, expr);
                term
            }
        }
    }

    pub fn of_local(&self, local: LocalId) -> TermId {
        self.locals.get(&local).copied().unwrap_or(UNKNOWN)
    }

    /// Whether `test` holds of the term, or of any that it is made from.
    pub fn has_part(&self, term: TermId, test: impl Fn(&Term) -> bool) -> bool {
        let (mut open, mut seen) = (vec![term], HashSet::new());
        while let Some(term) = open.pop() {
            if test(&self.list[term].0) {
                return true;
            }
            open.extend(self.list[term].0.operands().into_iter().filter(|&operand| seen.insert(operand)));
        }
        false
    }

    fn as_spelt(&mut self, expr: &Expr) -> TermId {
        match &expr.kind {
            _ if let Some((name @ ("nrows" | "ncols"), capture)) = self.measure(expr) => {
                self.axis_len(capture, u8::from(name == "ncols"))
            }
            Kind::Tuple(axes, _) | Kind::Array(axes, _) if axes.len() > 1 => {
                let axes: Vec<_> = axes.iter().map(|axis| self.of(axis)).collect();
                // A tuple inside a tuple has no more axes for that.
                if matches!(self.list[axes[0]].0, Term::Binary("Beside", ..)) {
                    return UNKNOWN;
                }
                axes[1..].iter().fold(axes[0], |point, &axis| self.binary("Beside", point, axis))
            }
            Kind::Project { .. } if let Some(part) = self.part(expr) => self.capture(part),
            Kind::Project { base, step }
                if let Some(("shape", capture)) = self.measure(base)
                    && let Some(axis @ 0..6) = step.index().and_then(Expr::as_integer) =>
            {
                let term = self.axis_len(capture, axis as u8);
                self.note_call(term, base);
                term
            }
            Kind::If { branches, otherwise: Some(otherwise), .. } => {
                let tails = branches.iter().map(|it| it.then.tail.as_deref()).chain([Some(&**otherwise)]);
                let values = Vec::from_iter(tails.map(|tail| tail.map_or(UNKNOWN, |it| self.of_branch(it))));
                self.either(expr, &values)
            }
            Kind::Match { arms, .. } => {
                let values = Vec::from_iter(arms.iter().map(|arm| self.of_branch(&arm.body)));
                self.either(expr, &values)
            }
            Kind::Literal(literal) => self.literal(literal),
            Kind::Local(local) => self.of_local(*local),
            Kind::Constant(id) => {
                // Only a path has one value wherever its scope has it, unlike `line!()`.
                let Constant { tokens, slot, .. } = &self.unit.constants[*id];
                let key = match syn::parse2::<syn::ExprPath>(tokens.clone()) {
                    Ok(_) => format!("const {tokens} in {:?}", self.unit.scope_of(*slot)),
                    Err(_) => format!("const #{id}"),
                };
                self.share(key, Term::Constant(*id), TermType::OfLeaves)
            }
            Kind::Access(Access { capture, index: None, .. })
                if self.unit.captures[*capture].role == Role::Read =>
            {
                self.capture(*capture)
            }
            Kind::Unary { op: UnOp::Neg(_), operand, .. } => match self.of(operand) {
                UNKNOWN => UNKNOWN,
                operand => self.share(format!("-{operand}"), Term::Negate(operand), TermType::OfLeaves),
            },
            Kind::Binary { op, left, right, .. } => self.operation(operator(op), left, right),
            Kind::Cast { operand, ty, from, to } => {
                let operand = match (self.of(operand), from) {
                    (UNKNOWN, None) => return UNKNOWN,
                    (UNKNOWN, Some(from)) => self.fresh(Term::Unknown, TermType::Slot(*from)),
                    // The type of a parameter bounds it even where its argument is unknown.
                    (known, Some(from))
                        if self.unit.captures.is_empty()
                            && matches!(self.list[known].0, Term::Capture(_)) =>
                    {
                        self.list[known].1 = TermType::Slot(*from);
                        known
                    }
                    (known, _) => known,
                };
                let target = if matches!(**ty, syn::Type::Infer(_)) {
                    to.0.to_string()
                } else {
                    format!("{} in {:?}", ty.to_token_stream(), self.unit.scope_of(*to))
                };
                self.share(format!("{operand} as {target}"), Term::Cast(operand), TermType::Slot(*to))
            }
            Kind::Call(call, arguments)
                if matches!(self.unit.calls[*call].style, CallStyle::Method { .. }) =>
            {
                match (self.unit.calls[*call].name.to_string().as_str(), &arguments[..]) {
                    ("len", [array]) => match (self.measured(*call, array), &array.kind) {
                        (Some(array), _) => self.len(array),
                        (None, Kind::Local(local)) if let Some(&window) = self.windows.get(local) => {
                            self.len_of_window(window)
                        }
                        _ => UNKNOWN,
                    },
                    ("min", [a, b]) => self.operation(Some("Min"), a, b),
                    ("max", [a, b]) => self.operation(Some("Max"), a, b),
                    ("saturating_sub", [a, b]) => self.operation(Some("SaturatingSub"), a, b),
                    ("wrapping_add" | "wrapping_add_signed", [a, b]) => {
                        self.operation(Some("WrappingAdd"), a, b)
                    }
                    ("wrapping_sub", [a, b]) => self.operation(Some("WrappingSub"), a, b),
                    ("rem_euclid", [a, b]) => self.operation(Some("RemEuclid"), a, b),
                    ("unwrap_or", [checked, otherwise])
                        if let Kind::Call(call, operands) = &checked.kind
                            && let ([a, b], CallSite { name, style: CallStyle::Method { .. }, .. }) =
                                (&operands[..], &self.unit.calls[*call])
                            && name == "checked_sub" =>
                    {
                        let values = [self.operation(Some("Sub"), a, b), self.of(otherwise)];
                        let term = self.either(expr, &values);
                        self.note_call(term, checked);
                        term
                    }
                    ("clamp", [a, low, high]) => {
                        let (raised, high) = (self.operation(Some("Max"), a, low), self.of(high));
                        self.binary("Min", raised, high)
                    }
                    _ => UNKNOWN,
                }
            }
            _ => UNKNOWN,
        }
    }

    fn of_branch(&mut self, branch: &Expr) -> TermId {
        match &branch.kind {
            Kind::Block { block: Block { tail: Some(tail), .. }, target: None, .. } => self.of_branch(tail),
            _ => self.of(branch),
        }
    }

    fn operation(&mut self, operator: Option<&'static str>, left: &Expr, right: &Expr) -> TermId {
        let Some(operator) = operator else { return UNKNOWN };
        let (left, right) = (self.of(left), self.of(right));
        self.binary(operator, left, right)
    }

    fn literal(&mut self, literal: &Literal) -> TermId {
        let LiteralValue::Integer(magnitude) = literal.value else { return UNKNOWN };
        let Ok(magnitude) = i128::try_from(magnitude) else { return UNKNOWN };
        let ty = match &literal.ty {
            LiteralType::Named(name) => TermType::Named(name.clone()),
            LiteralType::Inferred(slot) | LiteralType::Hinted(slot) => TermType::Slot(*slot),
            LiteralType::OfSubject => return UNKNOWN,
        };
        self.fresh(Term::Literal(if literal.negative { -magnitude } else { magnitude }), ty)
    }

    /// `c`, if the term is the first loop variable plus the literal `c`.
    pub fn offset_from_index(&self, term: TermId) -> Option<i128> {
        let literal =
            |term: TermId| if let Term::Literal(value) = self.list[term].0 { Some(value) } else { None };
        match self.list[term].0 {
            Term::Index(0) => Some(0),
            Term::Binary("Add", a, b) if literal(a).is_some() => {
                self.offset_from_index(b)?.checked_add(literal(a)?)
            }
            Term::Binary("Add", a, b) => self.offset_from_index(a)?.checked_add(literal(b)?),
            Term::Binary("Sub", a, b) => self.offset_from_index(a)?.checked_sub(literal(b)?),
            _ => None,
        }
    }
}

fn operator(op: &BinOp) -> Option<&'static str> {
    Some(match op {
        BinOp::Add(_) => "Add",
        BinOp::Sub(_) => "Sub",
        BinOp::Mul(_) => "Mul",
        BinOp::Div(_) => "Div",
        BinOp::Rem(_) => "Rem",
        BinOp::Shl(_) => "Shl",
        BinOp::Shr(_) => "Shr",
        BinOp::BitAnd(_) => "And",
        BinOp::BitXor(_) => "Xor",
        _ => return None,
    })
}
