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
            self.record(used, vec![("Effect", Assumption::Std(call))], array.span);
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
                    _ => self.at_most(place.capture, Effect::BorrowMut),
                };
                let used = Use { lent: true, ..self.plain_use(place.capture, Elements::Whole, effect) };
                return Argument::Lent(self.record(used, Vec::new(), argument.span));
            }
            // No token shows whether a method takes `&mut self`.
            _ if is_receiver => self.place(argument, Effect::BorrowMut),
            _ => self.expr(argument),
        }
        let value = self.terms.of(argument);
        let (UNKNOWN, Some(window)) = (value, self.terms.window(argument)) else {
            return Argument::Value(value);
        };
        Argument::Slice(window, self.terms.len_of_window(window))
    }
}
