//! Walks a loop in the order of evaluation, and records every use of a capture with what is known there.

use proc_macro2::Span;
use syn::BinOp;
use syn::ext::IdentExt;

use super::terms::{Guard, Term, TermId, TermType, Terms, UNKNOWN};
use crate::ir::*;
use crate::syntax::std_methods::{self, Fact};

#[derive(Clone, Copy, PartialEq)]
pub enum Elements {
    Length,
    One(TermId),
    Range(TermId, TermId),
    Whole,
}

#[derive(Clone, PartialEq)]
pub struct Use {
    pub capture: CaptureId,
    pub elements: Elements,
    pub fields: Vec<String>,
    pub whole_element: bool,
    pub effect: Effect,
    pub accumulated: Option<Slot>,
    pub context: Context,
}

/// What holds at one point of the body.
#[derive(Clone, Default, PartialEq)]
pub struct Context {
    pub guards: Vec<Guard>,
    pub loops: Vec<TermId>,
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
        len: TermId,
        always: bool,
    },
    /// The outermost loop around one has ended.
    LoopEnded,
}

pub struct Walker<'a> {
    unit: &'a Unit,
    pub terms: Terms<'a>,
    pub uses: Vec<(Use, Span)>,
    /// A use, a variant of the runtime's `Claim` about it, and what that rests on.
    pub claims: Vec<(usize, &'static str, Assumption)>,
    pub divisors: Vec<CaptureId>,
    pub events: Vec<Event>,
    context: Context,
    closures: usize,
    loops: usize,
}

impl<'a> Walker<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let (terms, context) = (Terms::new(unit), Context::default());
        Self {
            unit,
            terms,
            uses: Vec::new(),
            claims: Vec::new(),
            divisors: Vec::new(),
            events: Vec::new(),
            context,
            closures: 0,
            loops: 0,
        }
    }

    /// One of the loop's own closures. With no axes it is a combine, which need not run at all.
    pub fn root(&mut self, closure: &Closure, axes: usize) {
        for (parameter, axis) in closure.parameters.iter().zip(0..axes as u8) {
            let term = self.terms.share(format!("index {axis}"), Term::Index(axis), TermType::OfLeaves);
            self.terms.bind_term(&parameter.pattern.kind, term);
        }
        self.context = Context { always: axes > 0, ..Context::default() };
        self.expr(&closure.body);
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            Kind::Access(access) => self.access(access, None, None, expr.span),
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
            }
            Kind::If { condition, then, otherwise, .. } => {
                self.expr(condition);
                self.branch(condition, true, |this| this.block(then));
                otherwise
                    .iter()
                    .for_each(|otherwise| self.branch(condition, false, |this| this.expr(otherwise)));
            }
            Kind::Match { subject, .. } => {
                self.expr(subject);
                self.sometimes(|this| expr.children()[1..].iter().for_each(|child| this.expr(child)));
            }
            Kind::Block { block, target: None, .. } => self.block(block),
            Kind::Block { block, .. } => self.sometimes(|this| this.block(block)),
            Kind::For { pattern, iterator, body, .. } => {
                self.expr(iterator);
                let leaves = |it: &Expr| {
                    matches!(it.kind, Kind::Break(..) | Kind::Continue(_) | Kind::Return(_) | Kind::Try(..))
                };
                let completes = !body.children().any(|it| it.any_outside_closures(&leaves));
                self.looping(|this| {
                    _ = this.over(iterator, &pattern.kind, completes, |this| this.block(body))
                });
            }
            Kind::While { condition, body, .. } => self.looping(|this| {
                this.sometimes(|this| {
                    condition.iter().for_each(|condition| this.expr(condition));
                    this.block(body);
                });
            }),
            Kind::Closure(closure) => self.closure(closure),
            Kind::Call(call, arguments) => self.call(*call, arguments),
            Kind::NestedReduce(reduce) => self.nested_reduce(reduce),
            Kind::Report(report) => {
                // A message is evaluated only on failure.
                self.sometimes(|this| this.children(expr));
                if matches!(report.style, ReportStyle::Print) {
                    self.events.push(Event::Print);
                }
            }
            _ => self.children(expr),
        }
        self.context.always = self.context.always && !expr.returns();
    }

    fn children(&mut self, expr: &Expr) {
        expr.children().into_iter().for_each(|child| self.expr(child));
    }

    fn block(&mut self, block: &Block) {
        let outer = self.context.guards.len();
        for statement in &block.statements {
            match statement {
                Statement::Items(_) => {}
                Statement::Let(it) => {
                    it.value.iter().for_each(|value| self.expr(value));
                    it.otherwise.iter().for_each(|otherwise| self.sometimes(|this| this.expr(otherwise)));
                    self.context.always &= !it.otherwise.as_ref().is_some_and(Expr::returns);
                    it.value.iter().for_each(|value| self.terms.bind(&it.pattern.kind, value));
                }
                Statement::Expr(expr) => {
                    self.expr(expr);
                    if let Kind::If { condition, then, .. } = &expr.kind
                        && then.diverges()
                    {
                        let guards = self.terms.guards(condition, false);
                        self.context.guards.extend(guards);
                    }
                }
            }
        }
        block.tail.iter().for_each(|tail| self.expr(tail));
        self.context.guards.truncate(outer);
    }

    /// Code that may not run.
    fn sometimes(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.context.clone();
        self.context.always = false;
        walk(self);
        self.context = outer;
    }

    fn branch(&mut self, condition: &Expr, holds: bool, walk: impl FnOnce(&mut Self)) {
        self.sometimes(|this| {
            let guards = this.terms.guards(condition, holds);
            this.context.guards.extend(guards);
            walk(this);
        });
    }

    fn looping(&mut self, walk: impl FnOnce(&mut Self)) {
        let before = self.events.len();
        self.loops += 1;
        walk(self);
        self.loops -= 1;
        if self.loops == 0 && self.events[before..].iter().any(|event| matches!(event, Event::Reduced { .. }))
        {
            self.events.push(Event::LoopEnded);
        }
    }

    /// Code that runs for items of `iterator`, and for all of them if `completes`.
    fn over(
        &mut self,
        iterator: &Expr,
        item: &PatternKind,
        completes: bool,
        walk: impl FnOnce(&mut Self),
    ) -> TermId {
        let outer = self.context.clone();
        let variable = self.inner_variable(iterator);
        self.terms.bind_term(item, variable);
        self.context.loops.extend((variable != UNKNOWN).then_some(variable));
        self.context.always &=
            completes && variable != UNKNOWN && matches!(iterator.kind, Kind::Range { .. });
        walk(self);
        self.context = outer;
        variable
    }

    /// A term that takes every value that the iterator can give.
    fn inner_variable(&mut self, iterator: &Expr) -> TermId {
        match &iterator.kind {
            Kind::Range { start: Some(start), end: Some(end), inclusive } => {
                match (self.terms.of(start), self.terms.of(end)) {
                    (UNKNOWN, _) | (_, UNKNOWN) => UNKNOWN,
                    (start, end) => self
                        .terms
                        .fresh(Term::Inner { start, end, inclusive: *inclusive }, TermType::OfLeaves),
                }
            }
            Kind::Call(call, arguments) => {
                let CallSite { name, style, .. } = &self.unit.calls[*call];
                let selects = name == "into_iter" || std_methods::has(name, Fact::Selects);
                if selects && matches!(style, CallStyle::Method { .. }) {
                    let variable = self.inner_variable(&arguments[0]);
                    self.terms.note_call(variable, iterator);
                    variable
                } else {
                    UNKNOWN
                }
            }
            _ => UNKNOWN,
        }
    }

    fn closure(&mut self, closure: &Closure) {
        self.closures += 1;
        self.sometimes(|this| this.expr(&closure.body));
        self.closures -= 1;
    }

    fn call(&mut self, call: CallId, arguments: &[Expr]) {
        let site = &self.unit.calls[call];
        // A method such as `fill` writes to its receiver only after its arguments have run.
        self.context.always &= !arguments.iter().any(Expr::returns);
        let is_method = matches!(site.style, CallStyle::Method { .. });
        let consumer = std_methods::item_parameter(&site.name).filter(|_| is_method);
        for (position, argument) in arguments.iter().enumerate() {
            match (&argument.kind, consumer) {
                (Kind::Closure(closure), Some((at, item)))
                    if position == at + 1 && item < closure.parameters.len() =>
                {
                    let item = &closure.parameters[item].pattern.kind;
                    let variable = self.over(&arguments[0], item, false, |this| this.closure(closure));
                    self.terms.named_calls.extend((variable != UNKNOWN).then_some((variable, call)));
                }
                (Kind::Access(it), _) if matches!(it.effect, Effect::Length | Effect::Overwrite) => {
                    self.access(it, None, Some(Assumption::Std(call)), argument.span)
                }
                _ => self.expr(argument),
            }
        }
    }

    fn nested_reduce(&mut self, reduce: &NestedReduce) {
        self.expr(&reduce.range);
        self.expr(&reduce.identity);
        let item = reduce.value.parameters.first().map_or(&PatternKind::Wild, |it| &it.pattern.kind);
        self.over(&reduce.range, item, false, |this| this.closure(&reduce.value));
        self.closure(&reduce.combine);
        // The only call that the range can be is `.rev()`.
        let bounds =
            if let Kind::Call(_, reversed) = &reduce.range.kind { &reversed[0] } else { &reduce.range };
        if let (0, Kind::Range { start: Some(start), end: Some(end), .. }) = (self.closures, &bounds.kind) {
            let (start, end) = (self.terms.of(start), self.terms.of(end));
            let len = self.terms.binary("SaturatingSub", end, start);
            self.events.push(Event::Reduced {
                id: reduce.id,
                len,
                always: self.context.always && self.loops == 0,
            });
        }
    }

    fn plain_use(&self, capture: CaptureId, elements: Elements, effect: Effect) -> Use {
        // Where no index is followed, the context proves nothing.
        let is_indexed = matches!(elements, Elements::One(_) | Elements::Range(..));
        let context = if is_indexed { self.context.clone() } else { Context::default() };
        Use { capture, elements, fields: Vec::new(), whole_element: true, effect, accumulated: None, context }
    }

    fn access(&mut self, access: &Access, target_type: Option<Slot>, named: Option<Assumption>, span: Span) {
        access.indices().for_each(|index| self.expr(index));
        let (elements, steps) = self.elements(access);
        let is_slice = matches!(elements, Elements::Range(..));
        let by_reference = access.is_by_reference() || elements == Elements::Whole;
        let effect = match access.effect {
            Effect::Overwrite if is_slice && steps.is_empty() => Effect::Write,
            Effect::Overwrite | Effect::Write | Effect::Update if by_reference => Effect::BorrowMut,
            Effect::Read if by_reference && self.unit.captures[access.capture].role != Role::Read => {
                Effect::Borrow
            }
            effect => effect,
        };
        let fields = steps.iter().map_while(|step| match step {
            Step::Field(syn::Member::Named(name), _) => Some(name.unraw().to_string()),
            Step::Field(syn::Member::Unnamed(position), _) => Some(position.index.to_string()),
            Step::Index(..) | Step::Deref => None,
        });
        let accumulates = matches!(effect, Effect::Accumulate(_));
        let plain = self.plain_use(access.capture, elements, effect);
        let used = Use { fields: fields.collect(), whole_element: steps.is_empty(), ..plain };
        if accumulates && access.is_by_reference() {
            self.record(Use { effect: Effect::BorrowMut, ..used.clone() }, Vec::new(), span);
        }
        let built_in = |claim| move |probe: Probe| (claim, Assumption::BuiltIn(probe.id));
        let is_written = self.unit.captures[access.capture].role != Role::Read;
        let inside = access.steps.iter().filter_map(Step::probe).filter(|_| is_written);
        let claims = (named.map(|assumption| ("Effect", assumption)).into_iter())
            .chain(inside.map(built_in("Parts")))
            .chain(access.probe.map(built_in("Elements")));
        let accumulated = target_type.filter(|_| accumulates);
        self.record(Use { accumulated, ..used }, claims.collect(), span);
    }

    /// The elements that an access names, and its steps inside them.
    fn elements<'b>(&mut self, access: &'b Access) -> (Elements, &'b [Step]) {
        if let Some((start, len)) = access.window() {
            let (start, len) = (self.terms.of(start), self.terms.of(len));
            return (Elements::Range(start, self.terms.binary("Add", start, len)), &access.steps[1..]);
        }
        let elements = match access.index.as_deref() {
            None if access.effect == Effect::Length => Elements::Length,
            None => Elements::Whole,
            Some(Expr { kind: Kind::Range { start, end, inclusive }, .. }) => {
                let start = if let Some(start) = start { self.terms.of(start) } else { self.terms.usize(0) };
                let mut end =
                    if let Some(end) = end { self.terms.of(end) } else { self.terms.len(access.capture) };
                if *inclusive {
                    let one = self.terms.usize(1);
                    end = self.terms.binary("Add", end, one);
                }
                Elements::Range(start, end)
            }
            Some(index) => Elements::One(self.terms.of(index)),
        };
        (elements, &access.steps)
    }

    fn record(&mut self, used: Use, claims: Vec<(&'static str, Assumption)>, span: Span) {
        let at = self.uses.iter().position(|(known, _)| *known == used).unwrap_or_else(|| {
            self.uses.push((used, span));
            self.uses.len() - 1
        });
        self.claims.extend(claims.into_iter().map(|(claim, assumption)| (at, claim, assumption)));
        self.events.push(Event::Use { at, in_closure: self.closures > 0 });
    }
}
