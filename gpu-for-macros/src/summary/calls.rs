//! Records each call with what is known of its arguments, for the linker to put the callee's summary there.

use super::accesses::{Elements, Use};
use super::places::unborrowed;
use super::terms::{TermId, UNKNOWN};
use super::walker::{Context, Walker};
use super::windows::Window;
use crate::ir::*;

pub struct Call {
    pub site: CallId,
    pub arguments: Vec<Argument>,
    pub context: Context,
    pub can_pause: bool,
}

/// The runtime's `Argument`.
#[derive(Clone, Copy, PartialEq)]
pub enum Argument {
    Value(TermId),
    Lent(usize),
    /// With the window's length as a term that rests on it.
    Slice(Window, TermId),
}

impl Walker<'_> {
    pub fn call(&mut self, expr: &Expr, call: CallId, arguments: &[Expr]) {
        // A method such as `fill` writes to its receiver only after its arguments have run.
        self.context.always &= !arguments.iter().any(Expr::returns);
        if let [array] = arguments
            && let Some(capture) = self.terms.measured(call, array)
        {
            let used = self.plain_use(capture, Elements::Length, Effect::Length);
            let number = self.record(used, vec![("Effect", Assumption::Std(call))], array.span);
            // A struct's own method of this name can be followed.
            let may_be_struct = match self.unit.captures.get(capture) {
                Some(_) => self.unit.is_used_whole(capture),
                None => self.terms.parameter(capture).is_some_and(|it| !it.is_slice),
            };
            let (arguments, context) = (vec![Argument::Lent(number)], self.context.clone());
            self.calls.extend(may_be_struct.then_some(Call {
                site: call,
                arguments,
                context,
                can_pause: false,
            }));
            return;
        }
        let is_method = matches!(self.unit.calls[call].style, CallStyle::Method { .. });
        let passed = |(position, argument)| self.argument(call, argument, is_method && position == 0);
        let mut arguments: Vec<_> = arguments.iter().enumerate().map(passed).collect();
        while arguments.pop_if(|last| *last == Argument::Value(UNKNOWN)).is_some() {}
        self.terms.may_follow.extend((!arguments.is_empty()).then_some(call));
        let may_be_array = |argument: &Argument| !matches!(argument, Argument::Value(_));
        let can_pause = arguments.iter().any(may_be_array) && self.call_can_pause(expr, call);
        self.hooks.pauses.extend(can_pause.then_some(std::ptr::from_ref(expr)));
        self.hooks.are_passed_on |= !arguments.is_empty();
        self.calls.push(Call { site: call, arguments, context: self.context.clone(), can_pause });
        self.note_edge(expr);
    }

    fn argument(&mut self, call: CallId, argument: &Expr, is_receiver: bool) -> Argument {
        let operand = unborrowed(argument);
        match (&operand.kind, self.terms.place(operand)) {
            (Kind::Access(it), _) if matches!(it.effect, Effect::Length | Effect::Overwrite) => {
                self.access(it, None, Some(Assumption::Std(call)), argument.span);
            }
            (kind, Some(place)) if place.is_whole() => {
                let effect = match (kind, &argument.kind) {
                    (Kind::Access(access), _) => self.effect_of(access, Elements::Whole, true),
                    (_, Kind::Borrow { mutable: false, .. }) => Effect::Borrow,
                    (_, Kind::Borrow { .. }) => self.at_most(place.capture, Effect::BorrowMut),
                    _ if !self.terms.parts.contains(place.capture) => {
                        self.at_most(place.capture, Effect::BorrowMut)
                    }
                    _ if is_receiver => self.reading(call),
                    _ => Effect::Read,
                };
                let used = Use { lent: true, ..self.plain_use(place.capture, Elements::Whole, effect) };
                let is_received =
                    is_receiver && self.unit.received(&self.unit.calls[call], argument).is_some();
                let claims = Vec::from_iter(is_received.then_some(("Receiver", Assumption::Reads(call))));
                let number = self.record(used, claims, argument.span);
                if is_receiver && !effect.writes() && std::ptr::eq(operand, argument) {
                    self.claim_receiver(number, place.capture, call);
                }
                return Argument::Lent(number);
            }
            _ if is_receiver => self.receiver(argument, call),
            _ => self.expr(argument),
        }
        let value = self.terms.of(argument);
        let (UNKNOWN, Some(window)) = (value, self.terms.window(argument)) else {
            return Argument::Value(value);
        };
        Argument::Slice(window, self.terms.len_of_window(window))
    }
}
