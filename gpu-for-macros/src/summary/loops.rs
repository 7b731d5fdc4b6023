//! Inner loops: `for`, `while`, `loop`, iterator chains and nested reductions.

use super::terms::{Term, TermId, TermType, UNKNOWN};
use super::walker::{Event, Walker};
use crate::ir::*;
use crate::syntax::std_methods::{self, Stage};

/// A position in [`Walker::loops`].
pub type LoopId = usize;

/// The runtime's `Loop`.
pub struct Loop {
    pub parent: Option<LoopId>,
    pub variable: TermId,
    pub step: Option<TermId>,
    pub completes: bool,
    pub operations: u32,
}

/// What is known of the items of an iterator.
enum Item {
    Term(TermId),
    Pair(Box<[Item; 2]>),
}

/// An iterator chain, as far as it has been walked.
struct Chain {
    id: LoopId,
    item: Item,
    /// The number that `enumerate` would give each item.
    position: TermId,
}

/// One method call of a chain.
struct Link<'e> {
    call: CallId,
    stage: Stage,
    receiver: &'e Expr,
    arguments: &'e [Expr],
}

impl Walker<'_> {
    pub fn for_loop(&mut self, pattern: &PatternKind, iterator: &Expr, body: &Block) {
        let Chain { id, item, .. } = self.chain(iterator);
        let leaves = |it: &Expr| {
            matches!(it.kind, Kind::Break(..) | Kind::Continue(_) | Kind::Return(_) | Kind::Try(..))
        };
        self.loops[id].completes &= !body.children().any(|it| it.any_outside_closures(&leaves));
        self.bind_item(pattern, &item);
        self.statement_loop(id, |this| this.block(body));
    }

    pub fn while_loop(&mut self, condition: Option<&Expr>, body: &Block) {
        let id = self.open_loop(UNKNOWN);
        self.loops[id].completes = false;
        self.statement_loop(id, |this| {
            condition.iter().for_each(|condition| this.expr(condition));
            this.block(body);
        });
    }

    pub fn nested_reduce(&mut self, reduce: &NestedReduce) {
        let Chain { id, item, .. } = self.chain(&reduce.range);
        self.expr(&reduce.identity);
        reduce.value.parameters.iter().for_each(|index| self.bind_item(&index.pattern.kind, &item));
        self.inside(id, |this| this.closure(&reduce.value));
        // Threads that share an empty reduction still combine their identities.
        self.closure(&reduce.combine);
        // The only call that the range can be is `.rev()`.
        let bounds =
            if let Kind::Call(_, reversed) = &reduce.range.kind { &reversed[0] } else { &reduce.range };
        if let (0, Kind::Range { start: Some(start), end: Some(end), .. }) = (self.closures, &bounds.kind) {
            let (start, end) = (self.terms.of(start), self.terms.of(end));
            let len = self.terms.binary("SaturatingSub", end, start);
            let always = self.context.always && self.context.loops.is_empty();
            self.events.push(Event::Reduced { id: reduce.id, len, always });
        }
    }

    /// Walks a call as a loop, if it ends a chain from a range or an array that is consumed or has a closure.
    pub fn iterator_chain(&mut self, expr: &Expr) -> bool {
        let (mut rest, mut works, mut is_last) = (expr, false, true);
        while let Some(link) = self.link(rest).filter(|link| is_last || !link.stage.ends_chain()) {
            works |= link.stage.ends_chain()
                || link.arguments.iter().any(|it| matches!(it.kind, Kind::Closure(_)));
            if link.stage.starts_chain() || matches!(link.receiver.kind, Kind::Range { .. }) {
                if works {
                    let id = self.chain(expr).id;
                    self.loops[id].completes &= self.link(expr).is_some_and(|it| it.stage == Stage::Exhausts);
                }
                return works;
            }
            (rest, is_last) = (link.receiver, false);
        }
        false
    }

    fn link<'e>(&self, expr: &'e Expr) -> Option<Link<'e>> {
        let Kind::Call(call, operands) = &expr.kind else { return None };
        let CallSite { name, style: CallStyle::Method { .. }, .. } = &self.unit.calls[*call] else {
            return None;
        };
        let (receiver, arguments) = operands.split_first()?;
        Some(Link { call: *call, stage: std_methods::stage(name)?, receiver, arguments })
    }

    /// Opens the loop over an iterator, and walks the closures of its adaptors inside that.
    fn chain(&mut self, iterator: &Expr) -> Chain {
        let Some(link) = self.link(iterator) else { return self.source(iterator) };
        let is_adapted = matches!(link.receiver.kind, Kind::Range { .. })
            || self.link(link.receiver).is_some_and(|inner| !inner.stage.ends_chain());
        let mut chain = match link.stage {
            Stage::Elements if is_adapted && self.unit.calls[link.call].name == "into_iter" => {
                self.chain(link.receiver)
            }
            Stage::Elements | Stage::Pieces => self.array_source(iterator, &link),
            _ if is_adapted => self.chain(link.receiver),
            _ => self.source(link.receiver),
        };
        self.terms.assume(self.loops[chain.id].variable, Assumption::Std(link.call));
        self.link_arguments(&link, &chain);

        let unknown = || Item::Term(UNKNOWN);
        let it = &mut self.loops[chain.id];
        match link.stage {
            Stage::Elements | Stage::Keeps | Stage::Exhausts => {}
            Stage::Maps => chain.item = unknown(),
            Stage::Selects | Stage::Searches | Stage::Pieces => it.completes = false,
            Stage::SelectsAndMaps => (chain.item, it.completes) = (unknown(), false),
            Stage::Zips => {
                (chain.item, it.completes) = (Item::Pair(Box::new([chain.item, unknown()])), false)
            }
            Stage::Enumerates => {
                // A second `enumerate` may count in another order.
                let position = std::mem::replace(&mut chain.position, UNKNOWN);
                chain.item = Item::Pair(Box::new([Item::Term(position), chain.item]));
            }
            Stage::Steps => {
                let is_first = it.completes && it.step.is_none();
                let step = link.arguments.first().filter(|_| is_first).map(|step| self.terms.of(step));
                (it.step, chain.position) = (Some(step.unwrap_or(UNKNOWN)), UNKNOWN);
            }
        }
        chain
    }

    /// A range, or an iterator of which nothing is known.
    fn source(&mut self, iterator: &Expr) -> Chain {
        self.place(iterator, Effect::BorrowMut);
        let variable = match &iterator.kind {
            Kind::Range { start: Some(start), end: Some(end), inclusive } => {
                let (start, end) = (self.terms.of(start), self.terms.of(end));
                self.variable(start, end, *inclusive)
            }
            _ => UNKNOWN,
        };
        Chain { id: self.open_loop_over(iterator, variable), item: Item::Term(variable), position: UNKNOWN }
    }

    /// The elements of an array, or pieces of it, of which there are no more.
    fn array_source(&mut self, iterator: &Expr, link: &Link<'_>) -> Chain {
        self.place(link.receiver, Effect::BorrowMut);
        let (mut variable, mut position) = (UNKNOWN, UNKNOWN);
        if let Some(extent) = self.terms.extent(link.receiver) {
            variable = self.variable(extent.start, extent.end, false);
            self.terms.rest_on(variable, extent);
            if self.terms.is_from_zero(extent) && link.stage == Stage::Elements {
                position = variable;
            }
        }
        Chain { id: self.open_loop_over(iterator, variable), item: Item::Term(UNKNOWN), position }
    }

    /// A closure that takes the items runs inside the loop. Any other argument is evaluated before it.
    fn link_arguments(&mut self, link: &Link<'_>, chain: &Chain) {
        let name = &self.unit.calls[link.call].name;
        for (position, argument) in link.arguments.iter().enumerate() {
            match &argument.kind {
                Kind::Closure(closure) if std_methods::callback_arity(name, position).is_some() => {
                    let item = std_methods::item_parameter(name).filter(|&(at, _)| at == position);
                    if let Some(parameter) = item.and_then(|(_, parameter)| closure.parameters.get(parameter))
                    {
                        self.bind_item(&parameter.pattern.kind, &chain.item);
                    }
                    self.inside(chain.id, |this| this.closure(closure));
                }
                _ => self.expr(argument),
            }
        }
    }

    fn bind_item(&mut self, pattern: &PatternKind, item: &Item) {
        match (pattern, item) {
            (_, Item::Term(term)) => self.terms.bind_term(pattern, *term),
            (PatternKind::Fields { variant: None, fields }, Item::Pair(pair)) => {
                for (member, field) in fields {
                    if let syn::Member::Unnamed(at) = member
                        && let Some(part) = pair.get(at.index as usize)
                    {
                        self.bind_item(field, part);
                    }
                }
            }
            _ => {}
        }
    }

    fn variable(&mut self, start: TermId, end: TermId, inclusive: bool) -> TermId {
        if start == UNKNOWN || end == UNKNOWN {
            return UNKNOWN;
        }
        self.terms.fresh(Term::Inner { start, end, inclusive }, TermType::OfLeaves)
    }

    /// Only a source whose bounds are known is sure to be a value, which the text can pass through a function.
    fn open_loop_over(&mut self, source: &Expr, variable: TermId) -> LoopId {
        let id = self.open_loop(variable);
        self.numbers.loops.extend((variable != UNKNOWN).then_some((std::ptr::from_ref(source), id)));
        id
    }

    /// Moving on to the next item is a loop's first operation.
    fn open_loop(&mut self, variable: TermId) -> LoopId {
        let parent = self.context.loops.last().copied();
        self.loops.push(Loop { parent, variable, step: None, completes: true, operations: 1 });
        self.loops.len() - 1
    }

    /// Code that runs in the trips of a loop.
    fn inside(&mut self, id: LoopId, walk: impl FnOnce(&mut Self)) {
        let (outer, Loop { variable, step, completes, .. }) = (self.context.clone(), &self.loops[id]);
        self.context.always &= *completes && *variable != UNKNOWN && step.is_none();
        self.context.loops.push(id);
        walk(self);
        self.context = outer;
    }

    /// The body of a `for`, `while` or `loop`.
    fn statement_loop(&mut self, id: LoopId, walk: impl FnOnce(&mut Self)) {
        let before = self.events.len();
        self.inside(id, walk);
        let reduces = self.events[before..].iter().any(|event| matches!(event, Event::Reduced { .. }));
        if reduces && self.context.loops.is_empty() {
            self.events.push(Event::LoopEnded);
        }
    }
}
