//! Inner loops: `for`, `while`, `loop` and the nested macros.

use super::chains::{Chain, Item};
use super::terms::{TermId, UNKNOWN};
use super::walker::{Event, Walker};
use crate::ir::*;

/// A position in [`Walker::loops`].
pub type LoopId = usize;

/// The runtime's `Loop`.
pub struct Loop {
    pub parent: Option<LoopId>,
    pub variable: TermId,
    pub step: Option<TermId>,
    pub completes: bool,
    pub operations: u32,
    pub handover: Option<Handover>,
}

/// The runtime's `Handover`.
#[derive(Default)]
pub struct Handover {
    pub reversed: bool,
    pub carried: usize,
    pub zipped: Vec<TermId>,
}

impl Walker<'_> {
    pub fn for_loop(&mut self, whole: &Expr, pattern: &PatternKind, iterator: &Expr, body: &Block) {
        let before = self.events.len();
        let Chain { id, item, .. } = self.chain(iterator, self.can_pause(whole));
        let leaves = |it: &Expr| {
            matches!(it.kind, Kind::Break(..) | Kind::Continue(_) | Kind::Return(_) | Kind::Try(..))
        };
        if body.children().any(|it| it.any_outside_closures(&leaves)) {
            (self.loops[id].completes, self.loops[id].handover) = (false, None);
        }
        if self.hand_over(id, iterator, false) {
            self.events.push(Event::Handed { inner: id, of_iterator: self.events.len() - before });
        }
        self.bind_item(pattern, &item, &Vec::from_iter(body.children()));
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

    pub fn nested(&mut self, nested: &Nested) {
        let chains = Vec::from_iter(nested.sources.iter().map(|source| self.chain(source, false)));
        let ids = Vec::from_iter(chains.iter().map(|chain| chain.id));
        ids.windows(2).for_each(|pair| self.loops[pair[1]].parent = Some(pair[0]));
        let item = chains.into_iter().map(|chain| chain.item).reduce(|a, b| Item::Tuple(vec![a, b]));
        let (item, id) = (item.expect("a loop has a source"), ids[ids.len() - 1]);
        self.nested.insert(nested.id, (id, ids.len()));
        if let Some(fold) = &nested.fold {
            self.expr(&fold.identity);
            fold.value.parameters.iter().for_each(|index| self.bind_item(&index.pattern.kind, &item, &[]));
            self.inside(id, |this| this.closure(&fold.value));
            // Threads that share an empty reduction still combine their identities.
            self.closure(&fold.combine);
        }
        let Some(body) = &nested.body else { return self.note_reduction(nested, id) };
        ids.iter().for_each(|&id| self.loops[id].completes &= !body.body.returns());
        body.parameters.iter().take(1).for_each(|index| self.bind_item(&index.pattern.kind, &item, &[]));
        self.closures += 1;
        self.inside_all(&ids, &body.body);
        self.closures -= 1;
    }

    fn inside_all(&mut self, loops: &[LoopId], body: &Expr) {
        match loops.split_first() {
            Some((&outer, rest)) => self.inside(outer, |this| this.inside_all(rest, body)),
            None => self.expr(body),
        }
    }

    fn note_reduction(&mut self, reduction: &Nested, inner: LoopId) {
        // The only call that the range can be is `.rev()`.
        let range = &reduction.sources[0];
        let bounds = if let Kind::Call(_, reversed) = &range.kind { &reversed[0] } else { range };
        if let (0, Kind::Range { start: Some(start), end: Some(end), .. }) = (self.closures, &bounds.kind) {
            let (start, end) = (self.terms.of(start), self.terms.of(end));
            let len = self.terms.binary("SaturatingSub", end, start);
            let always = self.context.always && self.context.loops.is_empty();
            self.events.push(Event::Reduced { id: reduction.id, inner, len, always });
        }
    }

    /// Has the text pass the iterator through a hook, if nothing has ruled that out. Says whether it will.
    pub fn hand_over(&mut self, id: LoopId, iterator: &Expr, has_total: bool) -> bool {
        let carried = self.variables() + usize::from(has_total);
        let Some(handover) = &mut self.loops[id].handover else { return false };
        handover.carried = carried;
        self.hooks.loops.insert(iterator, id);
        true
    }

    /// Moving on to the next item is a loop's first operation.
    pub fn open_loop(&mut self, variable: TermId) -> LoopId {
        let parent = self.context.loops.last().copied();
        self.loops.push(Loop {
            parent,
            variable,
            step: None,
            completes: true,
            operations: 1,
            handover: None,
        });
        self.loops.len() - 1
    }

    /// Code that runs in the trips of a loop.
    pub fn inside<T>(&mut self, id: LoopId, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, Loop { variable, step, completes, .. }) = (self.context.clone(), &self.loops[id]);
        self.context.always &= *completes && *variable != UNKNOWN && step.is_none();
        self.context.loops.push(id);
        let result = walk(self);
        self.context = outer;
        result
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
