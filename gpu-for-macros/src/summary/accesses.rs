//! Records each use of a capture, with what is known where it stands.

use proc_macro2::Span;

use super::places::{Place, field_name};
use super::terms::{TermId, UNKNOWN};
use super::walker::{Context, Event, Walker};
use crate::ir::*;
use crate::syntax::std_methods::{self, Fact};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Elements {
    Length,
    One(TermId),
    Range(TermId, TermId),
    Whole,
    Within { start: TermId, end: TermId, index: TermId },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Use {
    pub capture: CaptureId,
    pub elements: Elements,
    pub fields: Vec<String>,
    pub whole_element: bool,
    pub effect: Effect,
    pub accumulated: Option<Slot>,
    /// Whether all that it does is to pass the capture to calls.
    pub lent: bool,
    pub context: Context,
}

impl Walker<'_> {
    pub fn plain_use(&self, capture: CaptureId, elements: Elements, effect: Effect) -> Use {
        // Where no index is followed, the context proves nothing.
        let is_indexed = matches!(elements, Elements::One(_) | Elements::Range(..));
        let context = if is_indexed { self.context.clone() } else { Context::default() };
        let (fields, whole_element) = (Vec::new(), true);
        Use { capture, elements, fields, whole_element, effect, accumulated: None, lent: false, context }
    }

    pub fn access(
        &mut self,
        access: &Access,
        target_type: Option<Slot>,
        named: Option<Assumption>,
        span: Span,
    ) -> usize {
        let place = Place::of_capture(access);
        let (mut elements, steps) = self.elements(&place);
        if elements == Elements::Whole && access.effect == Effect::Length {
            elements = Elements::Length;
        }
        let effect = self.effect_of(access, elements, steps.is_empty());
        let fields = steps.iter().map_while(|step| {
            if let Step::Field(member, _) = step { Some(field_name(member)) } else { None }
        });
        let accumulates = matches!(effect, Effect::Accumulate(_));
        let plain = self.plain_use(access.capture, elements, effect);
        let used = Use { fields: fields.collect(), whole_element: steps.is_empty(), ..plain };
        if accumulates && access.is_by_reference() {
            self.record(Use { effect: Effect::BorrowMut, ..used.clone() }, Vec::new(), span);
        }
        let is_written = self.unit.captures[access.capture].role != Role::Read;
        let inside = access.steps.iter().filter_map(Step::probe).filter(|_| is_written);
        let claims = (named.map(|assumption| ("Effect", assumption)).into_iter())
            .chain(inside.map(built_in("Parts")))
            .chain(access.probe.map(built_in("Elements")));
        let accumulated = target_type.filter(|_| accumulates);
        let number = self.record(Use { accumulated, ..used }, claims.collect(), span);
        self.hook_element(&place, elements, number);
        number
    }

    fn hook_element(&mut self, place: &Place<'_>, elements: Elements, number: usize) {
        if let (Some(index), Elements::One(term)) = (place.index, elements)
            && term != UNKNOWN
        {
            self.hooks.elements.insert(index, number);
        }
    }

    /// What an access does, given that the CPU reaches some places only through a reference.
    pub fn effect_of(&self, access: &Access, elements: Elements, whole_element: bool) -> Effect {
        let by_reference = access.is_by_reference() || elements == Elements::Whole;
        match access.effect {
            Effect::Overwrite if matches!(elements, Elements::Range(..)) && whole_element => Effect::Write,
            Effect::Overwrite | Effect::Write | Effect::Update if by_reference => Effect::BorrowMut,
            Effect::Read if by_reference && self.unit.captures[access.capture].role != Role::Read => {
                Effect::Borrow
            }
            effect => effect,
        }
    }

    /// A use of an array that a function was given. A field there may be behind a `Deref` that no probe looks
    /// for, so fields are not told apart.
    pub fn parameter_access(&mut self, place: &Place<'_>, effect: Effect, span: Span) -> usize {
        let (elements, steps) = self.elements(place);
        let is_slice = self.terms.parameter(place.capture).is_some_and(|it| it.is_slice);
        let effect = match (elements, effect) {
            (Elements::One(_), Effect::Write) if steps.is_empty() => Effect::Write,
            (Elements::Whole, Effect::Write) if steps.is_empty() && !is_slice => Effect::Write,
            // To name a `&mut` is to move or reborrow it. Only the linker knows whether a field is one.
            (Elements::Whole, Effect::Read) if self.terms.parts.contains(place.capture) => Effect::Read,
            (_, Effect::Write) | (Elements::Whole, Effect::Read) => Effect::BorrowMut,
            _ => effect,
        };
        let plain = self.plain_use(place.capture, elements, self.at_most(place.capture, effect));
        let claims = Vec::from_iter(place.probe.map(built_in("Elements")));
        let number = self.record(Use { whole_element: steps.is_empty(), ..plain }, claims, span);
        self.hook_element(place, elements, number);
        if elements == Elements::Whole {
            let whole = self.terms.whole(place.capture);
            self.lose_track(whole, span);
        }
        number
    }

    /// The receiver of a method. No token shows whether that takes `&mut self`.
    pub fn receiver(&mut self, expr: &Expr, call: CallId) {
        let is_read = |access: &Access| {
            let asks_length = std_methods::has(&self.unit.calls[call].name, Fact::Length);
            access.effect == Effect::Read
                && self.unit.captures[access.capture].role != Role::Read
                && !asks_length
        };
        match (&expr.kind, self.terms.parameter_place(expr)) {
            // An element that holds arrays is borrowed, where a value would be copied.
            (Kind::Access(access), _) if is_read(access) => {
                let number = self.access(access, None, None, expr.span);
                self.claims.push((number, "Parts", Assumption::Copies(call, access.capture)));
                self.context.always &= !expr.returns();
            }
            (_, Some(place)) if self.terms.parameter(place.capture).is_some_and(|it| !it.is_slice) => {
                let number = self.parameter_access(&place, self.reading(call), expr.span);
                self.claim_receiver(number, place.capture, call);
            }
            _ => self.place(expr, Effect::BorrowMut),
        }
    }

    /// What a method does to its receiver, unless it takes `&mut self`.
    pub fn reading(&self, call: CallId) -> Effect {
        let has = |&fact: &Fact| std_methods::has(&self.unit.calls[call].name, fact);
        if [Fact::Borrows, Fact::Reads, Fact::ReadsArrays].iter().any(has) {
            Effect::Borrow
        } else {
            Effect::Read
        }
    }

    /// Has the linker make a write of a use in a function, if its method turns out to take `&mut self`.
    pub fn claim_receiver(&mut self, number: usize, capture: CaptureId, call: CallId) {
        if self.terms.parameter(capture).is_some_and(|it| it.mutable) {
            self.claims.push((number, "Receiver", Assumption::Reads(call)));
        }
    }

    /// The effect, unless the parameter's type rules out a write.
    pub fn at_most(&self, parameter: CaptureId, effect: Effect) -> Effect {
        let is_mutable = self.terms.parameter(parameter).is_some_and(|it| it.mutable);
        if effect.writes() && !is_mutable { Effect::Borrow } else { effect }
    }

    /// Walks the indices of a place. Gives the elements that it names, and its steps inside them.
    fn elements<'p, 'e>(&mut self, place: &'p Place<'e>) -> (Elements, &'p [&'e Step]) {
        for index in place.indices() {
            self.count(1);
            self.expr(index);
        }
        if let Some((start, len)) = place.window() {
            let prefix = place.steps[0].index().filter(|_| !self.terms.parts.contains(place.capture));
            self.hooks.prefixes.extend(prefix.map(|prefix| (&raw const *prefix, place.capture)));
            let (start, len) = (self.terms.of(start), self.terms.of(len));
            return (Elements::Range(start, self.terms.binary("Add", start, len)), &place.steps[1..]);
        }
        let elements = match place.index {
            None => Elements::Whole,
            Some(index) => match self.terms.bounds(place.capture, index) {
                Some((start, end)) => Elements::Range(start, end),
                None => Elements::One(self.terms.of(index)),
            },
        };
        (elements, &place.steps)
    }

    /// The use, if the expression is `&array[index]` and nothing else in the function has an equal one.
    pub fn only_borrowed_by(&self, expr: &Expr) -> Option<usize> {
        let Kind::Borrow { operand, .. } = &expr.kind else { return None };
        let place = self.terms.parameter_place(operand).filter(|it| it.steps.is_empty())?;
        let number = *self.hooks.elements.get(&std::ptr::from_ref(place.index?))?;
        (self.events.iter().filter(|it| matches!(it, Event::Use { at, .. } if *at == number)).count() == 1)
            .then_some(number)
    }

    /// Gives the position of the use, which equal uses share.
    pub fn record(&mut self, used: Use, claims: Vec<(&'static str, Assumption)>, span: Span) -> usize {
        let known = self.use_numbers.get(&used).copied().filter(|&at| self.uses[at].0 == used);
        let at = known.unwrap_or_else(|| {
            self.use_numbers.insert(used.clone(), self.uses.len());
            self.uses.push((used, span));
            self.uses.len() - 1
        });
        self.claims.extend(claims.into_iter().map(|(claim, assumption)| (at, claim, assumption)));
        self.events.push(Event::Use { at, in_closure: self.closures > 0 });
        at
    }
}

fn built_in(claim: &'static str) -> impl Fn(Probe) -> (&'static str, Assumption) {
    move |probe| (claim, Assumption::BuiltIn(probe.id))
}
