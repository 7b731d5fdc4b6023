//! Writes a body that runs in [`Phases`](crate::summary::Phases). With one thread to a group, the same text is plain code.

use std::collections::BTreeMap;
use std::ptr;

use syn::BinOp;

use super::code::{Code, Form};
use super::control::Destination;
use super::sequence::Keep;
use super::{Facility, Flow, Frame, Writer};
use crate::ir::walk::is_mutable_reference;
use crate::ir::*;

impl Writer<'_> {
    pub(super) fn is_led(&self, expr: &Expr) -> bool {
        self.phases.led.contains(&ptr::from_ref(expr))
    }

    pub(super) fn is_shared(&self, local: LocalId) -> bool {
        self.phases.shared.contains(&local)
    }

    /// A led piece as a statement, unless its value is wanted.
    pub(super) fn led(&mut self, piece: &Expr, destination: &Destination) -> Flow<()> {
        if matches!(destination, Destination::Assign(_)) && !piece.diverges() {
            let value = self.agreed(piece)?;
            return self.deliver(value, destination);
        }
        self.fill_holes(piece)?;
        let (lines, flow) = self.scope(|this| this.write_to(piece, &Destination::Discard));
        self.emit_block("if (is_leader())", lines, "");
        self.emit("end_phase();");
        flow
    }

    /// The value of a led piece, in every thread.
    pub(super) fn agreed(&mut self, piece: &Expr) -> Flow<Code> {
        if piece.diverges() {
            return self.led(piece, &Destination::Discard).map(|()| Code::unit());
        }
        let compute =
            self.for_leader(piece, Frame::default(), |this| this.write_to(piece, &Destination::Return))?;
        Ok(self.save(Code::call("agreed", &[compute]), Keep::Value, "agreed_value"))
    }

    /// The iterator of a `for`. The leader steps through any that is led, unless it is a range.
    pub(super) fn iterator(&mut self, iterator: &Expr) -> Flow<Code> {
        if !self.is_led(iterator) || matches!(iterator.kind, Kind::Range { .. }) {
            return self.value(iterator);
        }
        let make = self
            .for_leader(iterator, Frame::default(), |this| this.write_to(iterator, &Destination::Return))?;
        Ok(Code::call("led_items", &[make]).panicking(iterator.span))
    }

    /// The name of a subject that is led. `ty` is what it is coerced to.
    pub(super) fn led_subject(&mut self, subject: &Expr, ty: Option<Slot>) -> Flow<String> {
        let code = if subject.is_place() && ty.is_none() {
            let usage = std::mem::take(&mut self.usage);
            let address = self.for_leader(subject, Frame::default(), |this| {
                let place = this.used(usage).value(subject)?;
                this.deliver(Code::call("borrow", &[place]), &Destination::Return)
            })?;
            Code::call("*agreed", &[address])
        } else {
            let frame = Frame { result: ty.map(|slot| self.ty(slot)), ..Frame::default() };
            let make =
                self.for_leader(subject, frame, |this| this.write_to(subject, &Destination::Return))?;
            Code::call("shared_local<-1>", &[make])
        };
        let name = self.save(code, Keep::Place, "led_subject").to_string();
        self.led_subjects.insert(name.clone());
        Ok(name)
    }

    /// Whether a whole subject matches, unless it always does.
    pub(super) fn whole_test(&mut self, pattern: &PatternKind, subject: &str) -> Option<Code> {
        let test = self.test(pattern, subject)?;
        let is_led = self.led_subjects.contains(subject);
        Some(if is_led {
            Code::constant(format!("agreed([&]() GPU_LAMBDA -> bool {{ return {test}; }})"))
        } else {
            test
        })
    }

    /// One name of a `let` that has a shared one.
    pub(super) fn let_in_phases(&mut self, whole: &Let, local: LocalId, value: &Expr) -> Flow<()> {
        let code = match &value.kind {
            _ if !self.is_shared(local) => self.value(value)?,
            Kind::Repeat { value: item, slot, .. } => {
                let item = self.value(item)?;
                Code::call(
                    format_args!("shared_array<{}, {}>", self.number_of(local), self.ty(*slot)),
                    &[item],
                )
            }
            _ => {
                let returns_mutably = whole.ty.as_ref().is_some_and(is_mutable_reference);
                let frame = Frame {
                    result: whole.slot.map(|slot| self.ty(slot)),
                    returns_mutably,
                    ..Frame::default()
                };
                let make =
                    self.for_leader(value, frame, |this| this.write_to(value, &Destination::Return))?;
                Code::call(format_args!("shared_local<{}>", self.number_of(local)), &[make])
            }
        };
        let (ty, name) = (if self.is_shared(local) { "auto&&" } else { "auto" }, self.declare(local));
        self.emit_at(format!("{ty} {name} = {code};"), code.panics);
        Ok(())
    }

    /// Declares a shared local whose value takes no statement.
    pub(super) fn declare_shared(&mut self, local: LocalId, value: &str) {
        let (number, name) = (self.number_of(local), self.declare(local));
        self.emit(format!("auto&& {name} = shared_local<{number}>([&]() GPU_LAMBDA {{ return {value}; }});"));
    }

    /// The position of a shared local among those whose sizes the linker is told, or else -1.
    fn number_of(&self, local: LocalId) -> String {
        let mut measured = self.phases.shared.iter().filter(|&&it| self.unit.locals[it].slot.is_some());
        measured.position(|&it| it == local).map_or("-1".into(), |number| number.to_string())
    }

    /// The body of an inner `gpu_for!` or `gpu_scan!`.
    pub(super) fn inner_body(&mut self, body: &Closure) -> Code {
        self.leave_followers();
        let frame =
            Frame { result: Some("void".into()), returns_nothing: true, is_lambda: true, ..Frame::default() };
        let (parameters, lines) = self.callable(body, frame);
        self.inline_lambda(&format!("[&]({}) GPU_LAMBDA", parameters.join(", ")), lines)
    }

    /// Gives each thread a partial total of the locals that an inner loop only accumulates into.
    pub(super) fn open_partials(&mut self, nested: &Nested) -> BTreeMap<LocalId, String> {
        let mut partials = BTreeMap::new();
        for (local, which) in self.phases.partials.get(&nested.id).cloned().unwrap_or_default() {
            let name = self.namer.variable("partial");
            self.emit(format!(
                "auto {name} = partial_total<Accumulation::{which:?}>({});",
                self.locals[local]
            ));
            partials.insert(local, name);
        }
        self.partials.extend(partials.clone());
        partials
    }

    pub(super) fn partial_of(&self, place: &Expr) -> Option<String> {
        if let Kind::Local(local) = place.kind { self.partials.get(&local).cloned() } else { None }
    }

    pub(super) fn end_inner_loop(&mut self, partials: &BTreeMap<LocalId, String>) {
        for (&local, partial) in partials {
            self.emit(format!("gather_partial({partial}, {});", self.locals[local]));
        }
        self.emit("end_phase();");
    }

    /// Whether it is a loop of the spine that multiplies or divides a uniform variable, and so has few trips. Unrolled,
    /// its inner loops have that variable as a constant.
    pub(super) fn is_geometric(&self, expr: &Expr) -> bool {
        let Kind::While { condition: Some(condition), body, .. } = &expr.kind else { return false };
        let scales = |statement: &Expr| match &statement.kind {
            Kind::Assign { op: Some(op), place, value, .. } if let Kind::Local(local) = place.kind => {
                matches!(
                    op,
                    BinOp::MulAssign(_) | BinOp::DivAssign(_) | BinOp::ShlAssign(_) | BinOp::ShrAssign(_)
                ) && value.as_integer().is_some()
                    && !self.is_shared(local)
                    && condition.any(&|it| matches!(it.kind, Kind::Local(it) if it == local))
            }
            _ => false,
        };
        self.phases.spine.contains(&ptr::from_ref(expr)) && body.children().any(scales)
    }

    /// A lambda for the leader, whose body `write` makes from the piece.
    fn for_leader(
        &mut self,
        piece: &Expr,
        frame: Frame,
        write: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<Code> {
        self.fill_holes(piece)?;
        let result = frame.result.as_ref().map_or(String::new(), |ty| format!(" -> {ty}"));
        let outer = std::mem::replace(&mut self.frame, Frame { is_lambda: true, ..frame });
        let (lines, _) = self.scope(write);
        let inner = std::mem::replace(&mut self.frame, outer);
        self.frame.hoisted.extend(inner.hoisted);
        Ok(self.inline_lambda(&format!("[&]() GPU_LAMBDA{result}"), lines))
    }

    /// Has all threads run the parts of the spine that lie in a piece, which is then written as any other code.
    fn fill_holes(&mut self, piece: &Expr) -> Flow<()> {
        self.facilities.insert(Facility::Phases);
        self.phases.led.remove(&ptr::from_ref(piece));
        for hole in self.phases.holes(piece) {
            let value = self.value(hole)?;
            let value =
                if value.form == Form::Other { self.save(value, Keep::Value, "operand") } else { value };
            self.evaluated.insert(hole, value);
        }
        Ok(())
    }
}
