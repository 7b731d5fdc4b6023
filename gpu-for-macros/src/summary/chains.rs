//! Iterator chains. Each is one inner loop, from its source to whatever takes its items.

use std::cell::Cell;

use super::loops::{Handover, LoopId};
use super::stretches::Stretch;
use super::terms::{Term, TermId, TermType, UNKNOWN};
use super::walker::Walker;
use crate::ir::*;
use crate::syntax::std_methods::{self, Stage};

/// What is known of the items of an iterator.
pub enum Item {
    Term(TermId),
    /// A reference to the element that this access names.
    Element(usize),
    Tuple(Vec<Item>),
}

impl Item {
    /// For an adaptor that may read the elements, or copy them.
    fn forget_elements(&mut self) {
        match self {
            Self::Term(_) => {}
            Self::Element(_) => *self = Self::Term(UNKNOWN),
            Self::Tuple(parts) => parts.iter_mut().for_each(Self::forget_elements),
        }
    }
}

/// An iterator chain, as far as it has been walked.
pub struct Chain {
    pub id: LoopId,
    pub item: Item,
    /// The number that `enumerate` would give each item.
    position: TermId,
}

/// One method call of a chain.
pub struct Link<'e> {
    pub call: CallId,
    pub stage: Stage,
    pub receiver: &'e Expr,
    pub arguments: &'e [Expr],
}

impl Walker<'_> {
    /// Walks a call as a loop, if it ends a chain from a range or an array that is consumed or has a closure.
    pub fn iterator_chain(&mut self, expr: &Expr) -> bool {
        let (mut rest, mut works, mut is_last) = (expr, false, true);
        while let Some(link) = self.link(rest).filter(|link| is_last || !link.stage.ends_chain()) {
            works |= link.stage.ends_chain()
                || link.arguments.iter().any(|it| matches!(it.kind, Kind::Closure(_)));
            if link.stage.starts_chain() || matches!(link.receiver.kind, Kind::Range { .. }) {
                if works {
                    self.whole_chain(expr);
                }
                return works;
            }
            (rest, is_last) = (link.receiver, false);
        }
        false
    }

    fn whole_chain(&mut self, expr: &Expr) {
        let last = self.link(expr).expect("a chain ends in a call");
        let name = self.unit.calls[last.call].name.to_string();
        // The prelude has each of these as one fold over its receiver.
        let folds = ["fold", "for_each", "max", "max_by", "min", "min_by", "product", "reduce", "sum"];
        let id = self.chain(expr, folds.contains(&&*name) && self.can_pause(expr)).id;
        self.loops[id].completes &= last.stage == Stage::Exhausts;
        if self.hand_over(id, last.receiver, name != "for_each") {
            self.hooks.pauses.insert(expr);
        }
    }

    pub fn link<'e>(&self, expr: &'e Expr) -> Option<Link<'e>> {
        let Kind::Call(call, operands) = &expr.kind else { return None };
        let CallSite { name, style: CallStyle::Method { .. }, .. } = &self.unit.calls[*call] else {
            return None;
        };
        let (receiver, arguments) = operands.split_first()?;
        Some(Link { call: *call, stage: std_methods::stage(name)?, receiver, arguments })
    }

    /// Opens the loop over an iterator, and walks the closures of its adaptors inside that. The loop keeps a
    /// [`Handover`] if it `can_pause`, and each of its trips can be reached by its number.
    pub fn chain(&mut self, iterator: &Expr, can_pause: bool) -> Chain {
        let Some(link) = self.link(iterator) else { return self.source(iterator, None, can_pause) };
        if can_pause && let Some(stretch) = self.stretch(iterator) {
            return self.stretch_source(iterator, &stretch);
        }
        let name = self.unit.calls[link.call].name.to_string();
        let is_adapted = matches!(link.receiver.kind, Kind::Range { .. })
            || self.link(link.receiver).is_some_and(|inner| !inner.stage.ends_chain());
        let mut chain = match link.stage {
            Stage::Elements if is_adapted && name == "into_iter" => self.chain(link.receiver, can_pause),
            Stage::Elements | Stage::Pieces => self.array_source(&link),
            _ if is_adapted => self.chain(link.receiver, can_pause),
            _ => self.source(link.receiver, Some(link.call), can_pause),
        };
        self.terms.assume(self.loops[chain.id].variable, Assumption::Std(link.call));
        self.link_arguments(&link, &chain);

        let unknown = || Item::Term(UNKNOWN);
        let other = link.arguments.first().filter(|_| link.stage == Stage::Zips);
        let zipped = other.and_then(|other| self.zipped(&chain, other));
        let it = &mut self.loops[chain.id];
        // These count from the front, whichever end the chain has got to.
        let counts = matches!(link.stage, Stage::Enumerates | Stage::Zips) || name == "rev";
        it.handover.take_if(|handover| handover.reversed && counts);
        it.handover.iter_mut().for_each(|handover| handover.reversed |= name == "rev");
        match link.stage {
            Stage::Keeps if name != "rev" => chain.item.forget_elements(),
            Stage::Elements | Stage::Keeps | Stage::Exhausts => {}
            Stage::Maps => chain.item = unknown(),
            Stage::Selects | Stage::Searches | Stage::Pieces => (it.completes, it.handover) = (false, None),
            Stage::SelectsAndMaps => (chain.item, it.completes, it.handover) = (unknown(), false, None),
            Stage::Zips => {
                it.handover.take_if(|_| zipped.is_none());
                (chain.item, it.completes) =
                    (Item::Tuple(vec![chain.item, zipped.unwrap_or_else(unknown)]), false)
            }
            Stage::Enumerates => {
                // A second `enumerate` may count in another order.
                let position = std::mem::replace(&mut chain.position, UNKNOWN);
                chain.item = Item::Tuple(vec![Item::Term(position), chain.item]);
            }
            Stage::Steps => {
                let is_first = it.completes && it.step.is_none();
                let step = link.arguments.first().filter(|_| is_first).map(|step| self.terms.of(step));
                (it.step, it.handover, chain.position) = (Some(step.unwrap_or(UNKNOWN)), None, UNKNOWN);
            }
        }
        chain
    }

    /// A range, or an iterator of which nothing is known.
    fn source(&mut self, iterator: &Expr, method: Option<CallId>, can_pause: bool) -> Chain {
        match method {
            Some(call) => self.receiver(iterator, call),
            None => self.place(iterator, Effect::BorrowMut),
        }
        let variable = match &iterator.kind {
            Kind::Range { start: Some(start), end: Some(end), inclusive } => {
                let (start, end) = (self.terms.of(start), self.terms.of(end));
                self.variable(start, end, *inclusive)
            }
            _ => UNKNOWN,
        };
        Chain { id: self.open_chain(variable, can_pause), item: Item::Term(variable), position: UNKNOWN }
    }

    /// The elements of an array, or pieces of it, of which there are no more.
    fn array_source(&mut self, link: &Link<'_>) -> Chain {
        self.receiver(link.receiver, link.call);
        let (zero, name) = (self.terms.usize(0), &self.unit.calls[link.call].name);
        if let (Kind::Array(items, _), true) = (&link.receiver.kind, name == "into_iter") {
            let len = self.terms.usize(items.len() as i128);
            let (position, item) = (self.variable(zero, len, false), self.one_of(&Vec::from_iter(items)));
            self.assume_of_item(&item, Assumption::Std(link.call));
            return Chain { id: self.open_loop(position), item, position };
        }
        let window = self.terms.window(link.receiver);
        let variable = window.map_or(UNKNOWN, |window| self.variable(zero, window.len, false));
        window.into_iter().for_each(|window| self.terms.rest_on(variable, window));
        let position = if link.stage == Stage::Elements { variable } else { UNKNOWN };
        Chain { id: self.open_loop(variable), item: Item::Term(UNKNOWN), position }
    }

    /// A loop that can be handed over, and goes along a stretch.
    fn stretch_source(&mut self, iterator: &Expr, stretch: &Stretch<'_>) -> Chain {
        self.operands_of_links(iterator);
        let zero = self.terms.usize(0);
        let variable = self.variable(zero, stretch.len, false);
        let id = self.open_chain(variable, true);
        Chain { id, item: self.items_of(stretch, id), position: variable }
    }

    fn operands_of_links(&mut self, iterator: &Expr) {
        let Some(link) = self.link(iterator) else { return self.place(iterator, Effect::BorrowMut) };
        match self.link(link.receiver) {
            Some(_) => self.operands_of_links(link.receiver),
            None => self.receiver(link.receiver, link.call),
        }
        link.arguments.iter().for_each(|argument| self.expr(argument));
    }

    /// The items of the argument of `zip`, if it goes along a stretch in step with a loop that is handed over.
    fn zipped(&mut self, chain: &Chain, other: &Expr) -> Option<Item> {
        let variable = self.loops[chain.id].handover.as_ref().map(|_| self.loops[chain.id].variable)?;
        let Term::Inner { start, .. } = self.terms.list[variable].0 else { return None };
        let stretch = self.stretch(other)?;
        self.loops[chain.id].handover.as_mut()?.zipped.push(stretch.len);
        self.terms.is_zero(start).then(|| self.items_of(&stretch, chain.id))
    }

    /// What holds of whichever of these values an item is: it lies between the least and the greatest.
    fn one_of(&mut self, values: &[&Expr]) -> Item {
        let parts = |value: &&'_ Expr| if let Kind::Tuple(parts, _) = &value.kind { parts.len() } else { 0 };
        if let Some(count @ 1..) = values.iter().map(parts).min() {
            let part = |k| self.one_of(&Vec::from_iter(values.iter().map(|value| value.children()[k])));
            return Item::Tuple((0..count).map(part).collect());
        }
        let terms = Vec::from_iter(values.iter().map(|value| self.terms.of(value)));
        let [least, greatest] = ["LeastItem", "Max"].map(|operator| {
            terms.iter().copied().reduce(|a, b| self.terms.binary(operator, a, b)).unwrap_or(UNKNOWN)
        });
        Item::Term(self.variable(least, greatest, true))
    }

    fn assume_of_item(&mut self, item: &Item, assumption: Assumption) {
        match item {
            Item::Term(term) => self.terms.assume(*term, assumption),
            Item::Tuple(parts) => parts.iter().for_each(|part| self.assume_of_item(part, assumption)),
            Item::Element(_) => {}
        }
    }

    /// A closure that takes the items runs inside the loop. Any other argument is evaluated before it.
    fn link_arguments(&mut self, link: &Link<'_>, chain: &Chain) {
        let name = &self.unit.calls[link.call].name;
        for (position, argument) in link.arguments.iter().enumerate() {
            let is_function = std_methods::callback_arity(name, position).is_some();
            if is_function && !self.is_stateless(argument) {
                self.loops[chain.id].handover = None;
            }
            match &argument.kind {
                Kind::Closure(closure) if is_function => {
                    let item = std_methods::item_parameter(name).filter(|&(at, _)| at == position);
                    if let Some(parameter) = item.and_then(|(_, parameter)| closure.parameters.get(parameter))
                    {
                        let statements = match &closure.body.kind {
                            _ if link.stage != Stage::Exhausts || closure.body.returns() => Vec::new(),
                            Kind::Block { block, target: None, .. } => block.children().collect(),
                            _ => vec![&closure.body],
                        };
                        self.bind_item(&parameter.pattern.kind, &chain.item, &statements);
                    }
                    self.inside(chain.id, |this| this.closure(closure));
                }
                _ => self.expr(argument),
            }
        }
    }

    /// `statements` are all that can use the item, if each trip runs each of them.
    pub fn bind_item(&mut self, pattern: &PatternKind, item: &Item, statements: &[&Expr]) {
        match (pattern, item) {
            (_, Item::Term(term)) => self.terms.bind_term(pattern, *term),
            (_, Item::Element(access))
                if pattern.name().is_some_and(|it| is_only_assigned(it, statements)) =>
            {
                let used = &mut self.uses[*access].0;
                (used.effect, used.context.always) = (Effect::Write, true);
            }
            (PatternKind::Fields { variant: None, fields }, Item::Tuple(parts)) => {
                for (member, field) in fields {
                    if let syn::Member::Unnamed(at) = member
                        && let Some(part) = parts.get(at.index as usize)
                    {
                        self.bind_item(field, part, statements);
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

    fn open_chain(&mut self, variable: TermId, can_pause: bool) -> LoopId {
        let id = self.open_loop(variable);
        self.loops[id].handover = (can_pause && variable != UNKNOWN).then(Handover::default);
        id
    }
}

/// Whether one of the statements is `*local = value`, and nothing else mentions the local.
fn is_only_assigned(local: LocalId, statements: &[&Expr]) -> bool {
    let is_local = |it: &Expr| matches!(it.kind, Kind::Local(it) if it == local);
    let assigns = |it: &&Expr| matches!(&it.kind, Kind::Assign { op: None, place, .. } if matches!(&place.kind, Kind::Deref(it) if is_local(it)));
    let mentions = Cell::new(0);
    let is_second_mention = |it: &Expr| is_local(it) && mentions.replace(1) == 1;
    statements.iter().any(assigns) && !statements.iter().any(|it| it.any(&is_second_mention))
}
