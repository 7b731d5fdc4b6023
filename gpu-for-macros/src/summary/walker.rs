//! Walks a body in the order of evaluation, and keeps track of what is known at each point.

use std::collections::HashMap;

use proc_macro2::Span;
use syn::BinOp;

use super::accesses::{Elements, Use};
use super::calls::Call;
use super::guards::{Guard, forget_surplus};
use super::hooks::{Edge, Hooks, changes_temporaries};
use super::loops::{Loop, LoopId};
use super::terms::{Term, TermId, Terms, UNKNOWN};
use crate::ir::*;

/// What holds at one point of the body.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Context {
    pub guards: Vec<Guard>,
    pub loops: Vec<LoopId>,
    pub always: bool,
}

/// Something that bears on whether threads can share an iteration.
pub enum Event {
    Use {
        at: usize,
        in_closure: bool,
    },
    Print,
    /// A `gpu_reduce!` outside any closure has ended.
    Reduced {
        id: usize,
        inner: LoopId,
        len: TermId,
        always: bool,
    },
    /// The outermost loop around one has ended.
    LoopEnded,
    /// A `for` that is handed over begins. The last `of_iterator` events were those of its iterator.
    Handed {
        inner: LoopId,
        of_iterator: usize,
    },
}

pub struct Walker<'a> {
    pub unit: &'a Unit,
    pub terms: Terms<'a>,
    pub uses: Vec<(Use, Span)>,
    /// Where each use was first recorded. It may have been changed since.
    pub use_numbers: HashMap<Use, usize>,
    pub loops: Vec<Loop>,
    /// By the id of each nested loop: the innermost of its loops, and how many it has.
    pub nested: HashMap<usize, (LoopId, usize)>,
    pub calls: Vec<Call>,
    pub edges: Vec<Edge>,
    pub hooks: Hooks,
    /// Whether the body may change a value that no variable names.
    pub changes_temporaries: bool,
    /// Whether it runs in [phases](super::phases), and so can hand no loop over.
    pub has_phases: bool,
    /// The operations outside any loop.
    pub operations: u32,
    /// A use, a variant of the runtime's `Claim` about it, and what that rests on.
    pub claims: Vec<(usize, &'static str, Assumption)>,
    pub divisors: Vec<CaptureId>,
    pub events: Vec<Event>,
    /// What each `return` and `?` outside any closure gives.
    pub returns: Vec<TermId>,
    pub context: Context,
    /// How many closures are open.
    pub closures: usize,
}

impl<'a> Walker<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        Self {
            unit,
            terms: Terms::new(unit),
            uses: Vec::new(),
            use_numbers: HashMap::new(),
            loops: Vec::new(),
            nested: HashMap::new(),
            calls: Vec::new(),
            edges: Vec::new(),
            hooks: Hooks::default(),
            changes_temporaries: false,
            has_phases: false,
            operations: 0,
            claims: Vec::new(),
            divisors: Vec::new(),
            events: Vec::new(),
            returns: Vec::new(),
            context: Context::default(),
            closures: 0,
        }
    }

    /// `always` says whether the body is sure to run.
    pub fn root(&mut self, function: &Closure, always: bool) {
        self.context = Context { always, ..Context::default() };
        self.changes_temporaries = changes_temporaries(function);
        self.expr(&function.body);
    }

    pub fn expr(&mut self, expr: &Expr) {
        self.place(expr, Effect::Read);
    }

    /// An expression that may be a place, which is used as `effect` says. A capture's access knows its own effect.
    pub fn place(&mut self, expr: &Expr, effect: Effect) {
        if let Some(place) = self.terms.parameter_place(expr) {
            self.parameter_access(&place, effect, expr.span);
            return;
        } else if self.window_place(expr, effect) {
            self.context.always = self.context.always && !expr.returns();
            return;
        }
        self.count(operations(expr));
        match &expr.kind {
            Kind::Access(access) => _ = self.access(access, None, None, expr.span),
            Kind::Borrow { mutable, operand, .. } => {
                self.place(operand, if *mutable { Effect::BorrowMut } else { Effect::Borrow });
            }
            Kind::Assign { op, place, value, update, .. } => {
                self.expr(value);
                self.place(
                    place,
                    if op.is_none() && update.is_none() { Effect::Write } else { Effect::BorrowMut },
                );
            }
            Kind::Let(pattern, subject) => self.subject(subject, pattern.borrows_mutably()),
            Kind::Change(change) => {
                self.expr(&change.value);
                let (ty, assumption) = (Some(change.target_type), change.apply.assumption());
                self.access(&change.target, ty, assumption, expr.span);
            }
            Kind::Swap { capture, a, b } => {
                self.children(expr);
                for index in [a, b] {
                    let elements = Elements::One(self.terms.of(index));
                    self.record(self.plain_use(*capture, elements, Effect::Update), Vec::new(), expr.span);
                }
            }
            Kind::Binary { op: op @ (BinOp::And(_) | BinOp::Or(_)), left, right, .. } => {
                self.expr(left);
                self.branch(left, matches!(op, BinOp::And(_)), |this| this.expr(right));
            }
            Kind::Binary { op: BinOp::Div(_) | BinOp::Rem(_), right, .. } => {
                self.children(expr);
                let divisor = self.terms.of(right);
                if let Term::Capture(capture) = self.terms.list[divisor].0 {
                    self.divisors.push(capture);
                }
                self.note_edge(expr);
            }
            Kind::Binary { .. } => {
                self.children(expr);
                self.note_edge(expr);
            }
            Kind::If { branches, otherwise, .. } => self.if_chain(branches, otherwise.as_deref()),
            Kind::Match { subject, arms, .. } => {
                self.subject(subject, arms.iter().any(|arm| arm.pattern.borrows_mutably()));
                self.sometimes(|this| expr.children()[1..].iter().for_each(|child| this.expr(child)));
            }
            Kind::Block { block, target: None, .. } => self.block(block),
            Kind::Block { block, .. } => self.sometimes(|this| this.block(block)),
            Kind::For { pattern, iterator, body, .. } => self.for_loop(expr, &pattern.kind, iterator, body),
            Kind::While { condition, body, .. } => self.while_loop(condition.as_deref(), body),
            Kind::Closure(closure) => self.closure(closure),
            Kind::Call(call, arguments) => {
                if !self.iterator_chain(expr) {
                    self.call(expr, *call, arguments);
                }
            }
            Kind::Nested(nested) => self.nested(nested),
            Kind::Report(report) => {
                // A message is evaluated only on failure.
                self.sometimes(|this| this.children(expr));
                if matches!(report.style, ReportStyle::Print) {
                    self.events.push(Event::Print);
                }
            }
            Kind::Return(Some(value)) if self.closures == 0 => {
                self.expr(value);
                self.returns.push(self.terms.of(value));
            }
            Kind::Return(None) | Kind::Try(..) if self.closures == 0 => {
                self.children(expr);
                self.returns.push(UNKNOWN);
            }
            _ => self.children(expr),
        }
        self.context.always = self.context.always && !expr.returns();
    }

    /// What patterns are matched against.
    fn subject(&mut self, expr: &Expr, borrowed_mutably: bool) {
        self.place(expr, if borrowed_mutably { Effect::BorrowMut } else { Effect::Read });
    }

    fn children(&mut self, expr: &Expr) {
        expr.children().into_iter().for_each(|child| self.expr(child));
    }

    pub fn block(&mut self, block: &Block) {
        let (outer, mut borrows) = (self.context.guards.clone(), Vec::new());
        for statement in &block.statements {
            match statement {
                Statement::Items(_) => {}
                Statement::Let(it) => {
                    let known = self.uses.len();
                    it.value.iter().for_each(|value| self.subject(value, it.pattern.borrows_mutably()));
                    it.otherwise.iter().for_each(|otherwise| self.sometimes(|this| this.expr(otherwise)));
                    self.context.always &= !it.otherwise.as_ref().is_some_and(Expr::returns);
                    it.value.iter().for_each(|value| self.terms.bind(&it.pattern.kind, value));
                    borrows.extend((self.uses.len() > known).then(|| (&**it, self.uses.len() - 1)));
                }
                Statement::Expr(expr) => {
                    self.expr(expr);
                    if let Kind::If { branches, .. } = &expr.kind {
                        for exit in branches.iter().take_while(|it| it.then.diverges()) {
                            self.assume(&exit.condition, false);
                        }
                    }
                }
            }
        }
        block.tail.iter().for_each(|tail| self.expr(tail));
        self.context.guards = outer;
        for (binding, borrow) in borrows {
            self.find_overwrite(block, binding, borrow);
        }
    }

    /// Code that may not run.
    pub fn sometimes(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.context.clone();
        self.context.always = false;
        walk(self);
        self.context = outer;
    }

    fn branch(&mut self, condition: &Expr, holds: bool, walk: impl FnOnce(&mut Self)) {
        self.sometimes(|this| {
            this.assume(condition, holds);
            walk(this);
        });
    }

    fn if_chain(&mut self, branches: &[Branch], otherwise: Option<&Expr>) {
        self.expr(&branches[0].condition);
        self.sometimes(|this| {
            for (k, Branch { condition, then, .. }) in branches.iter().enumerate() {
                if k > 0 {
                    this.count(1);
                    this.assume(&branches[k - 1].condition, false);
                    this.expr(condition);
                }
                this.branch(condition, true, |this| this.block(then));
            }
            if let Some(otherwise) = otherwise {
                this.branch(&branches[branches.len() - 1].condition, false, |this| this.expr(otherwise));
            }
        });
    }

    /// Adds the guards that follow from a condition having this value.
    fn assume(&mut self, condition: &Expr, holds: bool) {
        let guards = &mut self.context.guards;
        guards.extend(self.terms.guards(condition, holds));
        forget_surplus(guards);
    }

    pub fn closure(&mut self, closure: &Closure) {
        self.closures += 1;
        self.sometimes(|this| this.expr(&closure.body));
        self.closures -= 1;
    }

    /// Adds operations to the innermost loop, or to the body.
    pub fn count(&mut self, operations: u32) {
        match self.context.loops.last() {
            Some(&innermost) => self.loops[innermost].operations += operations,
            None => self.operations += operations,
        }
    }
}

/// The operations of an expression, without those of its operands. An index counts where its access is recorded.
fn operations(expr: &Expr) -> u32 {
    u32::from(matches!(
        expr.kind,
        Kind::Unary { .. }
            | Kind::Binary { .. }
            | Kind::Cast { .. }
            | Kind::Assign { .. }
            | Kind::Change(_)
            | Kind::Swap { .. }
            | Kind::Project { .. }
            | Kind::Call(..)
            | Kind::CallClosure(..)
            | Kind::If { .. }
            | Kind::Match { .. }
            | Kind::Try(..)
            | Kind::Report(_)
    ))
}
