//! The places where a kernel's schedule can step into a body, and the tests that make it safe to hand over a loop.
//!
//! A schedule may pause a loop that it is handed, and resume it in a later run of the same body. So all that the loop
//! carries from one trip to the next must be in variables that the text lists for it.

use std::collections::{HashMap, HashSet};

use syn::BinOp;

use super::guards::Guard;
use super::terms::{Term, TermId, UNKNOWN};
use super::walker::Walker;
use crate::ir::*;
use crate::syntax::operators::is_comparison;
use crate::syntax::std_methods;

/// Each edge costs every new plan time.
const MOST_EDGES: usize = 64;

/// The numbers in a summary of what stands in the tree, so that the text can have the same.
#[derive(Clone, Default)]
pub struct Hooks {
    /// Accesses, by their index.
    pub elements: HashMap<*const Expr, usize>,
    /// Accesses, by the iterator or slice whose items they are.
    pub items: HashMap<*const Expr, usize>,
    /// The loops that are handed over, by their iterator.
    pub loops: HashMap<*const Expr, usize>,
    /// Edges, by the first operand of an operation or by a whole comparison.
    pub edges: HashMap<*const Expr, usize>,
    /// The calls that may end with a loop paused.
    pub pauses: HashSet<*const Expr>,
    /// The `..len` of each `array[start..][..len]`, with the array's position among captures or parameters.
    pub prefixes: HashMap<*const Expr, CaptureId>,
    /// The loop for which a schedule may keep the threads that have shared the reductions.
    pub shared_loop: Option<usize>,
    /// Whether a callee may want them.
    pub are_passed_on: bool,
}

impl Hooks {
    pub fn are_used(&self) -> bool {
        self.are_passed_on
            || [&self.elements, &self.items, &self.loops, &self.edges].iter().any(|it| !it.is_empty())
    }
}

/// The runtime's `Edge`.
#[derive(Clone, PartialEq)]
pub enum Edge {
    Operation(TermId),
    Clamp(TermId),
    Test(Vec<Guard>),
}

impl Edge {
    pub fn terms(&self) -> Vec<TermId> {
        match *self {
            Self::Operation(term) | Self::Clamp(term) => vec![term],
            Self::Test(ref guards) => {
                guards.iter().flat_map(|&Guard(left, _, right)| [left, right]).collect()
            }
        }
    }
}

impl Walker<'_> {
    /// Records an expression whose operands have been walked, if it is an edge.
    pub fn note_edge(&mut self, expr: &Expr) {
        let (edge, hooked) = match &expr.kind {
            Kind::Binary { op, .. } if is_comparison(op) => (Edge::Test(self.terms.guards(expr, true)), expr),
            Kind::Call(call, _) if self.unit.calls[*call].name == "contains" => {
                (Edge::Test(self.terms.guards(expr, true)), expr)
            }
            Kind::Binary { op: BinOp::Rem(_), left, .. } => (Edge::Operation(self.terms.of(expr)), &**left),
            Kind::Binary { op: BinOp::Div(_), left, .. } => {
                let term = self.terms.of(expr);
                if !self.may_find_row(term) {
                    return;
                }
                (Edge::Operation(term), &**left)
            }
            Kind::Call(call, operands)
                if matches!(self.unit.calls[*call].style, CallStyle::Method { .. }) =>
            {
                let edge = match self.unit.calls[*call].name.to_string().as_str() {
                    "min" | "max" | "saturating_sub" | "rem_euclid" => Edge::Operation,
                    "clamp" => Edge::Clamp,
                    _ => return,
                };
                let term = self.terms.of(expr);
                if !matches!(self.terms.list[term].0, Term::Binary(..)) {
                    return;
                }
                (edge(term), &operands[0])
            }
            _ => return,
        };
        // In a function, any parameter may be a loop variable.
        let is_function = self.unit.captures.is_empty();
        let moves = |term: &Term| {
            matches!(term, Term::Index(_) | Term::Result(_))
                || is_function
                    && matches!(*term, Term::Capture(it) if !self.terms.parts.contains(it) || self.terms.parameter(it).is_none())
        };
        if self.edges.len() < MOST_EDGES
            && edge.terms().into_iter().any(|term| self.terms.has_part(term, moves))
        {
            let number = self.edges.iter().position(|known| *known == edge).unwrap_or_else(|| {
                self.edges.push(edge);
                self.edges.len() - 1
            });
            self.hooks.edges.insert(hooked, number);
        }
    }

    /// Whether a quotient may be that of a loop's variable, as it stands or as a parameter, by a plain number.
    fn may_find_row(&self, quotient: TermId) -> bool {
        let Term::Binary(_, left, right) = self.terms.list[quotient].0 else { return false };
        matches!(self.terms.list[left].0, Term::Index(0) | Term::Capture(_))
            && matches!(self.terms.list[right].0, Term::Capture(_) | Term::Constant(_) | Term::Literal(_))
    }

    /// Whether every iteration runs this expression once, with nothing to change but its function's variables.
    pub fn can_pause(&self, expr: &Expr) -> bool {
        let is_busy = |it: &Expr| matches!(&it.kind, Kind::Nested(_));
        self.context.always
            && self.context.loops.is_empty()
            && !self.changes_temporaries
            && !self.has_phases
            && !expr.returns()
            && !expr.any(&is_busy)
    }

    /// Whether a loop in the callee may be paused. It must have no way to change a variable of this function.
    pub fn call_can_pause(&self, expr: &Expr, call: CallId) -> bool {
        let site = &self.unit.calls[call];
        let is_library = matches!(site.style, CallStyle::Method { .. }) && std_methods::is_listed(&site.name);
        let may_lead_to_variable = |it: &Expr| match it.kind {
            Kind::Local(local) => {
                let term = self.terms.of_local(local);
                let is_number =
                    term != UNKNOWN && !self.terms.has_part(term, |it| matches!(it, Term::Result(_)));
                let Local { mutable, primitive, .. } = self.unit.locals[local];
                mutable || !(is_number || primitive || self.terms.windows.contains_key(&local))
            }
            _ => false,
        };
        // No token shows whether a method takes `&mut self`.
        let may_borrow_temporary = |it: &Expr| match &it.kind {
            Kind::Call(call, operands) => {
                matches!(self.unit.calls[*call].style, CallStyle::Method { .. }) && !is_named(&operands[0])
            }
            _ => false,
        };
        !is_library
            && self.can_pause(expr)
            && !expr.any(&may_borrow_temporary)
            && (self.variables() == 0 || !expr.any(&may_lead_to_variable))
    }

    /// Whether an argument of a chain is a function that keeps nothing from one call to the next.
    pub fn is_stateless(&self, function: &Expr) -> bool {
        let is_variable =
            |it: &Expr| matches!(it.kind, Kind::Local(local) if self.unit.locals[local].mutable);
        match &function.kind {
            Kind::Closure(closure) => !closure.by_move || !closure.body.any(&is_variable),
            kind => matches!(kind, Kind::Constant(_)),
        }
    }

    /// The number of the function's mutable variables.
    pub fn variables(&self) -> usize {
        self.unit.locals.iter().filter(|local| local.mutable && !local.behind_reference).count()
    }
}

fn is_named(place: &Expr) -> bool {
    match &place.kind {
        Kind::Project { base, .. } | Kind::Deref(base) => is_named(base),
        kind => matches!(kind, Kind::Local(_) | Kind::Access(_)),
    }
}

/// Whether a body may keep a `&mut` to a value that no variable names.
pub fn changes_temporaries(function: &Closure) -> bool {
    let binds_by_reference = |block: &Block| {
        block.statements.iter().any(|it| matches!(it, Statement::Let(it) if it.pattern.borrows_mutably()))
    };
    function.parameters.iter().any(|it| it.pattern.borrows_mutably())
        || function.body.any(&|expr| match &expr.kind {
            Kind::Borrow { mutable: true, operand, .. } => !is_named(operand),
            Kind::Block { block, .. } => binds_by_reference(block),
            Kind::If { branches, .. } => branches.iter().any(|it| binds_by_reference(&it.then)),
            _ => false,
        })
}
