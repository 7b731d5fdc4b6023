//! Rust evaluates operands from left to right, and C++ in any order. Where that could show, or where
//! a later operand needs statements, an operand is computed into a variable first.

use proc_macro2::Span;

use super::code::{Code, Form, Piece, same_line};
use super::{Flow, Line, Writer};
use crate::ir::{CallId, Expr, Kind};

/// What a variable must keep of an operand.
#[derive(Clone, Copy)]
pub enum Keep {
    Value,
    Place,
    /// The one or the other, as the callee takes its receiver.
    Receiver(CallId),
}

/// An operand, and the statements that must run before it.
pub struct Operand {
    before: Vec<Line>,
    code: Flow<Code>,
    keep: Keep,
    hint: String,
}

impl Writer<'_> {
    pub(super) fn operand(&mut self, expr: &Expr, keep: Keep) -> Operand {
        let hint = self.hint(expr);
        // A `&self` method must borrow the variable that keeps a computed number, not the expression.
        let is_computed = expr.is_primitive(self.unit) && !expr.is_place();
        let keep = if is_computed && matches!(keep, Keep::Receiver(_)) { Keep::Value } else { keep };
        self.operand_from(keep, &hint, |this| {
            let code = this.value(expr)?;
            let may_be_borrowed = !matches!(keep, Keep::Value)
                && code.form != Form::Name
                && !expr.is_place()
                && !expr.is_primitive(this.unit);
            Ok(if may_be_borrowed { code.temporary() } else { code })
        })
    }

    pub(super) fn operand_from(
        &mut self,
        keep: Keep,
        hint: &str,
        write: impl FnOnce(&mut Self) -> Flow<Code>,
    ) -> Operand {
        let (before, code) = self.aside(write);
        Operand { before, code, keep, hint: hint.into() }
    }

    /// Emits what must run before an operand that stands alone.
    pub(super) fn only(&mut self, operand: Operand) -> Flow<Code> {
        self.lines.extend(operand.before);
        operand.code
    }

    /// The values of `exprs`, for an operation that may panic at `at`.
    pub(super) fn values<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        at: Option<Span>,
    ) -> Flow<Vec<Code>> {
        let operands = exprs.into_iter().map(|expr| self.operand(expr, Keep::Value)).collect();
        self.sequence(operands, at, Code::must_precede)
    }

    pub(super) fn pair(
        &mut self,
        operands: [Operand; 2],
        at: Option<Span>,
        ordered: fn(&Code, &Code) -> bool,
    ) -> Flow<[Code; 2]> {
        let codes = self.sequence(operands.into(), at, ordered)?;
        Ok([codes[0].clone(), codes[1].clone()])
    }

    /// `ordered` says whether C++ could be seen to evaluate one operand after a later one.
    pub(super) fn sequence(
        &mut self,
        operands: Vec<Operand>,
        at: Option<Span>,
        ordered: fn(&Code, &Code) -> bool,
    ) -> Flow<Vec<Code>> {
        // From the right, because saving one operand makes a statement that earlier ones must precede.
        let mut saved = vec![false; operands.len()];
        let mut statements_follow = false;
        for (k, operand) in operands.iter().enumerate().rev() {
            if let Ok(code) = &operand.code {
                let mut later = operands[k + 1..].iter().filter_map(|it| it.code.as_ref().ok());
                let is_stable =
                    !code.has_effects() && (code.reads.is_empty() || matches!(operand.keep, Keep::Place));
                let is_elsewhere = |other: Option<Span>| {
                    code.panics.zip(other).is_some_and(|(own, other)| !same_line(own, other))
                };
                let is_overtaken = statements_follow
                    || later.any(|later| ordered(code, later) || is_elsewhere(later.panics));
                saved[k] = !is_stable && is_overtaken || is_elsewhere(at);
            }
            statements_follow |= saved[k] || !operand.before.is_empty() || operand.code.is_err();
        }
        let finish = |(operand, saved): (Operand, bool)| {
            self.lines.extend(operand.before);
            operand.code.map(|code| if saved { self.save(code, operand.keep, &operand.hint) } else { code })
        };
        operands.into_iter().zip(saved).map(finish).collect()
    }

    /// Evaluates `code` now, and gives the variable that holds it.
    pub(super) fn save(&mut self, code: Code, keep: Keep, hint: &str) -> Code {
        let is_temporary = matches!(code.pieces[..], [Piece::Temporary(_)]);
        let code = self.name_temporaries(code);
        if is_temporary && matches!(keep, Keep::Place) {
            return Code::variable(&code.to_string(), false);
        }
        let name = self.namer.variable(hint);
        let statement = match keep {
            Keep::Value => format!("auto {name} = {code};"),
            Keep::Place => format!("auto&& {name} = {code};"),
            Keep::Receiver(call) => format!("auto {name} = {};", self.receiver_hole(call, &code)),
        };
        self.emit_at(statement, code.panics);
        Code::variable(&name, false)
    }

    pub(super) fn name_temporaries(&mut self, code: Code) -> Code {
        let panics = code.panics;
        code.replace_temporaries(|value| {
            let name = self.namer.variable("temporary");
            self.emit_at(format!("auto {name} = {value};"), panics);
            name
        })
    }

    /// A name for a variable that holds this.
    fn hint(&self, expr: &Expr) -> String {
        let named =
            |stem: &str, suffix: &str| format!("{}_{suffix}", stem.trim_end_matches('_').to_lowercase());
        match &expr.kind {
            Kind::Local(local) => named(&self.locals[*local], "before"),
            Kind::Access(access) => named(&self.captures[access.capture], "item"),
            Kind::Call(call, _) => named(&self.calls[*call], "result"),
            _ => "operand".into(),
        }
    }
}
