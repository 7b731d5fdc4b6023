//! Rewrites a unit: an expression that runs as a whole, after a prelude that readies the guards for it.

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Item, Macro, Type};

use super::effect::{self, Effect};
use super::emit;
use super::flow::{Event, NodeId};
use super::macros::{Arguments, Kind};
use super::mentions::{self, Access, Mention, Mentions, Use};
use super::plan::Guard;
use super::scopes::{Resolved, Root};
use super::special::Exchange;
use super::walk::{Prelude, Region, Walker, is_control};
use crate::expand::invocation;
use crate::syntax::operators::{assignment_mut, is_lazy};
use crate::syntax::places::{Place, PlaceExpr, subscripts_mut};
use crate::syntax::{asks_length, bare};

/// What is known while the parts of a unit are rewritten.
#[derive(Clone, Default)]
pub struct Unit {
    /// The guards that must stay empty, because the host is using their arrays.
    released: Vec<usize>,
    /// The guards that must stay shared, because the host is reading their arrays.
    shared: Vec<usize>,
    /// What the unit itself does, some of which may come after any block within it.
    events: Vec<Event>,
    /// The node that follows those.
    pub rest: NodeId,
    /// The guards that are not needed after the unit, and how often it mentions each.
    last_uses: Vec<(usize, usize)>,
}

impl Unit {
    /// Whether the guard may be in any state, so that the host has to go through it.
    pub fn leaves_free(&self, guard: &Guard) -> bool {
        !self.released.contains(&guard.number) && !self.shared.contains(&guard.number)
    }
}

impl<'a> Walker<'a> {
    pub fn whole_unit(&mut self, expr: &mut Expr, usage: Use) -> Prelude {
        let assigned = match &*expr {
            Expr::Assign(assign) => Place::of(&assign.left).filter(|place| !place.has_deref()),
            _ => None,
        };
        let mut found = match (&assigned, &*expr) {
            (Some(_), Expr::Assign(assign)) => self.mentions(&assign.right, Use::Value),
            _ => self.mentions(expr, usage),
        };
        found.list.extend(assigned.clone().map(|place| Mention {
            place,
            access: Access::Assign,
            direct: true,
        }));
        let exchange = Exchange::of(expr).filter(|_| !self.calls_variable(expr));

        let handover = self.handover(expr);
        let events = self.record(&found, exchange.as_ref());
        let start = self.flow.step(events.clone());
        let rest = self.flow.step(Vec::from_iter(found.unknown_macro.then_some(Event::Unknown(None))));
        let inner = Unit { events, rest, last_uses: Vec::new(), ..self.unit.clone() };
        let outer = std::mem::replace(&mut self.unit, inner);

        let special = self.special(expr, exchange.as_ref(), start);
        let handled = special.as_ref().map(|(guards, _)| guards.clone()).unwrap_or_default();
        let others = self.declared.clone().into_iter().filter(|guard| !handled.contains(&guard.number));
        let prelude = others.filter_map(|guard| self.prepare(guard, &found, start)).collect();
        match special {
            Some((_, rewritten)) => *expr = rewritten,
            None => {
                if let Expr::Macro(_) = expr {
                    // The next statement lets go of what a loop no longer needs.
                    self.unit.last_uses.clear();
                }
                self.part_of_unit(expr);
            }
        }

        self.unit = outer;
        if let Some(place) = assigned.filter(|place| self.scopes.hidden_by(place).is_empty()) {
            self.replace(self.scopes.resolve(&place), expr, &handled);
        }
        if let Some((to, from)) = handover {
            self.flow.step(vec![Event::Exchange(to.clone())]);
            self.survey.handovers.push((to, from));
        }
        prelude
    }

    fn replace(&mut self, place: Resolved, assignment: &mut Expr, handled: &[usize]) {
        let guards: Vec<_> = self
            .declared
            .iter()
            .copied()
            .filter(|guard| place.contains(&guard.array) && !handled.contains(&guard.number))
            .collect();
        if !guards.is_empty() {
            *assignment = emit::renewing(assignment, &guards);
        }
        self.flow.step(vec![Event::Assign(place)]);
    }

    pub fn mentions(&self, expr: &Expr, usage: Use) -> Mentions {
        mentions::of(expr, usage, &self.region.context.macros)
    }

    /// Adds the unit to the survey, and returns its events.
    fn record(&mut self, found: &Mentions, exchange: Option<&Exchange>) -> Vec<Event> {
        let mut events = Vec::from_iter(found.unknown_macro.then_some(Event::Unknown(None)));
        for Mention { place, access, .. } in found.list.iter().filter(|mention| mention.direct) {
            let (resolved, hidden) = (self.scopes.resolve(place), self.scopes.hidden_by(place));
            let is_capture = matches!(access, Access::Capture { .. });
            let may_be_raw =
                self.region.is_unsafe && (place.has_deref() || matches!(resolved.root, Root::Item(_)));
            if *access == Access::Address || (is_capture && may_be_raw) {
                self.survey.untracked.push(resolved.clone());
            }
            self.survey.mentions.push((resolved.clone(), access.clone()));
            if is_capture {
                events.push(Event::Hold(resolved));
            } else if *access != Access::Assign || !hidden.is_empty() {
                events.push(Event::Mention(resolved));
            }
            events.extend(hidden.into_iter().map(|root| Event::Unknown(Some(root))));
        }
        if let Some(exchange) = exchange {
            let sides = self.resolve_all(&exchange.sides);
            events.extend(sides.iter().cloned().map(Event::Exchange));
            self.survey.exchanges.push(sides);
        }
        events
    }

    pub fn calls_variable(&self, expr: &Expr) -> bool {
        let Expr::Call(call) = expr else { return false };
        Place::of(&call.func).is_some_and(|function| self.scopes.resolve(&function).declared.is_some())
    }

    pub fn resolve_all(&self, places: &[Place]) -> Vec<Resolved> {
        places.iter().map(|place| self.scopes.resolve(place)).collect()
    }

    /// The effect of each mention on a guard, and whether the mention is direct.
    pub fn effects(&self, guard: &Guard, found: &Mentions) -> Vec<(Effect, bool)> {
        let of = |mention: &Mention| {
            let effect =
                effect::on(guard, &self.scopes.resolve(&mention.place), &mention.access, self.region.context);
            Some((effect?, mention.direct))
        };
        found.list.iter().filter_map(of).collect()
    }

    /// Decides what one guard does during the unit, and returns what must come first.
    fn prepare(
        &mut self,
        guard: &Guard,
        found: &Mentions,
        start: NodeId,
    ) -> Option<proc_macro2::TokenStream> {
        if self.unit.released.contains(&guard.number) || !guard.facts.observed[start] {
            self.unit.released.push(guard.number);
            return None;
        }
        let effects = self.effects(guard, found);
        let does = |effect| effects.contains(&(effect, true));
        let has_loop = effects.iter().any(|(effect, _)| matches!(effect, Effect::Loop { .. }));
        let has_block = effects.iter().any(|&(_, direct)| !direct);
        // A block may swap the array, or write to it, and so take it exclusively.
        let may_write = effects.iter().any(|&(effect, direct)| {
            matches!(effect, Effect::Poke | Effect::Loop { written: true })
                || (effect == Effect::Change && !direct)
        });
        let pauses = guard.written && (found.awaits || (found.unknown_macro && self.region.is_async));
        let is_held = guard.facts.held[start];
        let is_last = !guard.facts.needed[self.unit.rest];
        let reads = does(Effect::Read);
        let reads_last = is_last && !has_loop && (reads || (does(Effect::Peek) && !guard.written));

        let is_idle = !is_held && !has_loop && !has_block;

        if is_idle || does(Effect::Change) || ((reads || pauses) && may_write) || reads_last {
            self.unit.released.push(guard.number);
            let is_over = !effects.is_empty() && !guard.facts.observed[self.unit.rest];
            if is_over {
                Some(guard.release_for_good())
            } else {
                (is_held || !effects.is_empty()).then(|| guard.release())
            }
        } else if reads {
            self.unit.shared.push(guard.number);
            self.unit.last_uses.extend(is_last.then_some((guard.number, effects.len())));
            (is_held && guard.written).then(|| guard.share())
        } else {
            self.unit.last_uses.extend(is_last.then_some((guard.number, effects.len())));
            (is_held && pauses).then(|| guard.flush())
        }
    }

    /// The guard that a loop can use for this place now.
    pub fn guard_of(&self, place: &Place) -> Option<&'a Guard> {
        let resolved = self.scopes.resolve(place);
        let guard = self.declared.iter().find(|guard| guard.array.is(&resolved))?;
        (!self.unit.released.contains(&guard.number)).then_some(guard)
    }

    /// The guard through which the host must reach this place now.
    pub fn guard_for_host(&self, place: &Place) -> Option<&'a Guard> {
        self.guard_of(place).filter(|guard| self.unit.leaves_free(guard))
    }

    /// The code that lets go of each guard whose last uses all lie within `expr`.
    fn finished_by(&self, expr: &Expr) -> Vec<(usize, proc_macro2::TokenStream)> {
        if self.unit.last_uses.is_empty() {
            return Vec::new();
        }
        let found = self.mentions(expr, Use::Value);
        let ends = |g: &&&Guard| self.unit.last_uses.contains(&(g.number, self.effects(g, &found).len()));
        let used = |g: &&&Guard| !self.effects(g, &found).is_empty();
        self.declared.iter().filter(ends).filter(used).map(|g| (g.number, g.finish(self.unit.rest))).collect()
    }

    /// Rewrites the loops and the peeks and pokes in an expression.
    pub fn part_of_unit(&mut self, expr: &mut Expr) {
        match expr {
            _ if is_control(expr) => {
                self.control(expr, false);
                self.flow.step(self.unit.events.clone());
            }
            Expr::Binary(binary) if is_lazy(&binary.op) => {
                self.part_of_unit(&mut binary.left);
                let end = self.flow.label();
                self.flow.may_go_to(end);
                match *binary.right {
                    Expr::Let(_) => self.part_of_unit(&mut binary.right),
                    _ => self.nested(&mut binary.right),
                }
                self.flow.go_to(end);
                self.flow.step(self.unit.events.clone());
            }
            Expr::Let(binding) => {
                let value = (*binding.expr).clone();
                self.part_of_unit(&mut binding.expr);
                self.bind(&binding.pat, Some(&value));
            }
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => {
                visit_mut::visit_expr_mut(self, expr);
                match expr {
                    Expr::Break(jump) => self.jump(jump.label.as_ref(), false),
                    Expr::Continue(jump) => self.jump(jump.label.as_ref(), true),
                    _ => self.flow.diverge(),
                }
            }
            Expr::Closure(_) | Expr::Async(_) => self.enclosed(expr),
            Expr::Const(_) => {}
            Expr::Macro(_) => self.macro_call(expr),
            _ => self.host_expression(expr),
        }
    }

    fn host_expression(&mut self, expr: &mut Expr) {
        if effect::is_poke(expr) {
            let (target, value) = assignment_mut(expr).expect("a poke is an assignment");
            self.part_of_unit(value);
            subscripts_mut(target).into_iter().for_each(|subscript| self.part_of_unit(subscript));
            if let Some(guard) =
                PlaceExpr::indexed(target).and_then(|element| self.guard_for_host(&element.place))
            {
                *expr = guard.poke(expr);
            }
            return;
        }
        let peeked = match &*expr {
            Expr::Index(index) => Place::of(&index.expr),
            Expr::MethodCall(call) if asks_length(call) => Place::of(&call.receiver),
            _ => None,
        };
        let guard = peeked.and_then(|place| self.guard_for_host(&place)).filter(|guard| guard.written);
        let finished = guard.map(|_| self.finished_by(expr)).unwrap_or_default();
        visit_mut::visit_expr_mut(self, expr);
        if let Some(guard) = guard {
            let finish = finished.into_iter().find(|(number, _)| *number == guard.number);
            guard.peek(expr, finish.map(|(_, code)| code));
        }
    }

    fn macro_call(&mut self, expr: &mut Expr) {
        let finished = self.finished_by(expr);
        let Expr::Macro(call) = expr else { return };
        let kind = self.region.context.macros.kind(&call.mac);
        if !matches!(kind, Kind::Loop | Kind::Values | Kind::Format { .. }) {
            return;
        }
        let captures = invocation::captures(&call.mac);
        if let Some(mut arguments) = Arguments::of(&call.mac) {
            let before = arguments.to_token_stream();
            let is_body = |argument: &Expr| kind == Kind::Loop && matches!(bare(argument), Expr::Closure(_));
            for argument in arguments.list.iter_mut().filter(|argument| !is_body(argument)) {
                self.part_of_unit(argument);
            }
            arguments.store(&mut call.mac, &before);
        }
        if let Kind::Format { exits: true, .. } = kind {
            self.flow.diverge();
        }
        if let Some(captures) = captures.filter(|_| kind == Kind::Loop) {
            self.gpu_loop(&mut call.mac, captures);
            let finishes: Vec<_> = finished.into_iter().map(|(_, code)| code).collect();
            if !finishes.is_empty() {
                *expr = emit::followed_by(call, &finishes);
            }
        }
    }

    fn gpu_loop(&self, mac: &mut Macro, captures: Vec<invocation::CapturedPlace>) {
        let replace = |capture: invocation::CapturedPlace| {
            let place = Place::of(&capture.place).filter(|_| !capture.accumulator)?;
            let guard = self.guard_of(&place)?;
            Some((capture.place, if capture.written { guard.write(&place) } else { guard.read(&place) }))
        };
        let replacements: Vec<_> = captures.into_iter().filter_map(replace).collect();
        if !replacements.is_empty() {
            *mac = invocation::with_places(mac, &replacements);
        }
    }

    /// Manages a closure or async block as a function of its own.
    fn enclosed(&mut self, expr: &mut Expr) {
        if self.guards.is_none() {
            return;
        }
        match expr {
            Expr::Closure(closure) => {
                let region = Region { is_async: closure.asyncness.is_some(), ..self.region };
                let scopes = self.scopes.enclosed(&closure.inputs);
                emit::as_block(&mut closure.body, |body| region.manage(body, scopes));
            }
            Expr::Async(block) => {
                Region { is_async: true, ..self.region }.manage(&mut block.block, self.scopes.enclosed([]));
            }
            _ => {}
        }
    }
}

impl VisitMut for Walker<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.part_of_unit(expr);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_type_mut(&mut self, _: &mut Type) {}

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
}
