//! Expressions that do something: swaps, prints, panics and nested loops.

use proc_macro2::Span;

use super::code::{Code, Precedence, list};
use super::sequence::Keep;
use super::{Diverged, Facility, Flow, Writer};
use crate::ir::*;

impl Writer<'_> {
    pub(super) fn swap(&mut self, capture: CaptureId, indices: [&Expr; 2], span: Span) -> Flow<Code> {
        let indices = self.values(indices, Some(span))?;
        self.leave_followers();
        self.emit_at(format!("swap_elements({}, {});", self.captures[capture], list(&indices)), Some(span));
        Ok(Code::unit())
    }

    pub(super) fn report(&mut self, report: &Report, span: Span) -> Flow<Code> {
        let Some([left, right]) = report.compared() else { return self.replay(report, Vec::new(), span) };
        let mut sides = Vec::new();
        for (side, name) in [(left, "left"), (right, "right")] {
            let side = self.value(side)?;
            sides.push(self.save(side, Keep::Value, name));
        }
        let negation =
            if matches!(report.style, ReportStyle::Comparison { equal: true, .. }) { "!" } else { "" };
        let test = format!("{negation}({} == {})", sides[0], sides[1]);
        let (body, _) = self.scope(|this| this.replay(report, sides, span));
        self.emit_if(test, None, body);
        Ok(Code::unit())
    }

    fn replay(&mut self, report: &Report, mut values: Vec<Code>, span: Span) -> Flow<Code> {
        for (value, _) in report.sent() {
            // The line that sends the values must have no other way to fail.
            let value = self.value(value)?;
            let is_plain =
                value.precedence == Precedence::Postfix && value.reads.is_empty() && !value.has_effects();
            values.push(if is_plain { value } else { self.save(value, Keep::Value, "shown") });
        }
        let prints = matches!(report.style, ReportStyle::Print);
        if prints {
            self.leave_followers();
        }
        self.facilities.insert(Facility::Replay);
        let values: String = values.iter().map(|value| format!(", peel({value})")).collect();
        self.emit_at(
            format!("replay_{}(__LINE__{values});", if prints { "print" } else { "panic" }),
            Some(span),
        );
        self.lines.last_mut().expect("a line was just added").report = Some(report.id);
        if prints { Ok(Code::unit()) } else { Err(Diverged) }
    }

    pub(super) fn nested(&mut self, nested: &Nested, span: Span) -> Flow<Code> {
        let mut operands = Vec::from_iter(nested.operands().map(|it| self.operand(it, Keep::Value)));
        let partials = self.open_partials(nested);
        for closure in nested.fold.iter().flat_map(|fold| [&fold.value, &fold.combine]) {
            operands.push(self.operand_from(Keep::Value, "closure", |this| Ok(this.lambda(closure))));
        }
        if let Some(body) = &nested.body {
            operands.push(self.operand_from(Keep::Value, "body", |this| Ok(this.inner_body(body))));
        }
        self.partials.retain(|local, _| !partials.contains_key(local));
        let mut codes = self.sequence(operands, Some(span), Code::must_precede)?;
        let source = codes.drain(..nested.sources.len()).reduce(|a, b| Code::call("in_pairs", &[a, b]));
        codes.splice(..0, source);

        let is_phase = self.phases.loops.contains(&nested.id);
        let is_shared = is_phase || self.reductions_ahead().contains(&nested.id);
        self.facilities.extend(nested.fold.is_some().then_some(Facility::NestedReduction));
        self.facilities.extend((is_phase || nested.body.is_some()).then_some(Facility::Phases));
        let result = match &nested.fold {
            Some(fold) => {
                codes.push(Code::constant("__LINE__"));
                // A local closure may be named `max` too.
                let plain = fold.plain.filter(|_| !matches!(fold.combine.body.kind, Kind::CallClosure(..)));
                let plain =
                    self.operation(plain.unwrap_or(Accumulation::Custom), fold.combine.body.assumption());
                let function = if nested.body.is_some() { "nested_scan" } else { "nested_reduce" };
                let call =
                    Code::call(format_args!("{function}<{is_shared}, {plain}>"), &codes).panicking(span);
                self.save(call, Keep::Value, "reduced")
            }
            None => {
                self.emit_at(format!("nested_for<{is_shared}>({});", list(&codes)), Some(span));
                Code::unit()
            }
        };
        if is_phase {
            self.end_inner_loop(&partials);
        } else if is_shared && self.frame.loops.is_empty() {
            self.finish_sharing(&[nested.id]);
        }
        Ok(result)
    }

    /// The shared reductions that have not been written.
    pub fn reductions_ahead(&self) -> &[usize] {
        self.shared_ahead.as_deref().unwrap_or_default()
    }

    /// Stops waiting for these reductions.
    pub fn skip_reductions(&mut self, reductions: &[usize]) {
        self.shared_ahead.iter_mut().for_each(|ahead| ahead.retain(|id| !reductions.contains(id)));
    }

    /// These reductions are behind the writer, and will not run again.
    pub(super) fn finish_sharing(&mut self, reductions: &[usize]) {
        if !self.reductions_ahead().is_empty() {
            self.skip_reductions(reductions);
            self.leave_followers();
        }
    }

    /// Once the shared reductions are over, only one thread of a group may have effects.
    pub(super) fn leave_followers(&mut self) {
        let are_over = self.shared_ahead.as_ref().is_some_and(Vec::is_empty);
        if are_over && !self.frame.is_lambda && !self.followers_have_left {
            let unless = if self.hooks.shared_loop.is_some() { " && !shares_loop(hooks)" } else { "" };
            self.emit(format!("if (is_follower(){unless}) return;"));
            self.followers_have_left = true;
        }
    }
}
