//! Assignments. One that reads its own place goes through the kernel, which makes it atomic if
//! iterations may share that place.

use std::ptr;

use proc_macro2::Span;
use quote::ToTokens;
use syn::BinOp;

use super::code::Code;
use super::control::Destination;
use super::holes::Usage;
use super::sequence::{Keep, Operand};
use super::{Facility, Flow, Frame, Writer};
use crate::ir::*;
use crate::lower::accumulation;

impl Writer<'_> {
    pub(super) fn assign(&mut self, op: Option<BinOp>, place: &Expr, value: &Expr, span: Span) -> Flow<Code> {
        let operands = [self.operand(value, Keep::Value), self.written(true).operand(place, Keep::Place)];
        // C++ evaluates the right side first, as Rust does, but may read a variable there later.
        let ordered = |value: &Code, place: &Code| place.calls && value.must_precede(place);
        let at = op.map(|_| span);
        let [value, target] = self.pair(operands, at, ordered)?;
        let statement = match op.map(|op| op.to_token_stream()) {
            None => format!("{target} = {value};"),
            Some(tokens)
                if let Some((partial, which)) =
                    self.partial_of(place).zip(op.as_ref().and_then(accumulation)) =>
            {
                self.facilities.insert(Facility::Update);
                let update = format!("[&](auto& x, auto v) {{ x {tokens} v; }}");
                format!(
                    "accumulate<Accumulation::{which:?}>({partial}, {target}, {value}, {update}, __LINE__);"
                )
            }
            Some(op) if matches!(place.kind, Kind::Local(local) if !self.is_shared(local)) => {
                format!("{target} {op} {value};")
            }
            Some(op) => format!("shareable({target}) {op} {value};"),
        };
        self.emit_at(statement, at.or(value.panics).or(target.panics));
        Ok(Code::unit())
    }

    pub(super) fn change(&mut self, change: &Change, span: Span) -> Flow<Code> {
        let Change { target, apply, .. } = change;
        let Effect::Accumulate(which) = target.effect else { unreachable!("a change accumulates") };
        let [value, place] =
            self.update_operands(&change.value, change.target_first, apply.span, |this| {
                this.operand_from(Keep::Place, "element", |this| this.access(target, Usage::Write, span))
            })?;
        let operation = self.update_lambda(apply.span, |this| {
            let parameters = change.parameters.map(|local| this.declare(local));
            (parameters, this.write_to(apply, &Destination::Discard))
        });
        // The kernel tells a user's `+=` from Rust's own by the types.
        let is_compound = matches!(apply.kind, Kind::Assign { op: Some(_), .. });
        let how = self.operation(which, apply.assumption().filter(|_| !is_compound));
        let array =
            target.index.as_ref().map_or(String::new(), |_| format!("{}, ", self.captures[target.capture]));
        let call = format!("accumulate<{how}>({array}{place}, {value}, {operation}, __LINE__);");
        self.emit_at(call, Some(apply.span));
        Ok(Code::unit())
    }

    /// `place = value`, where the value is made from the place.
    pub(super) fn self_update(&mut self, place: &Expr, value: &Expr, update: &SelfUpdate) -> Flow<Code> {
        let mut spine = vec![value];
        for &position in &update.path {
            spine.push(spine[spine.len() - 1].children()[position]);
        }
        let array =
            place.capture().map(|capture| self.captures[capture].clone()).or_else(|| self.partial_of(place));
        let array = array.unwrap_or("anywhere".into());
        let call = if update.which == Accumulation::Custom {
            let source = self.evaluate_in_steps(&spine)?;
            let (updated, target) = (self.value(value)?, self.written(true).value(place)?);
            let target = self.save(target, Keep::Place, "element");
            spine.iter().for_each(|&node| drop(self.evaluated.remove(&ptr::from_ref(node))));
            let operation = self.repeated(&spine, None);
            format!("assign_updated({array}, {target}, {source}, {updated}, {operation}, __LINE__);")
        } else {
            let operand = value.children()[1 - update.path[0]];
            let [given, target] = self.update_operands(operand, update.path[0] == 0, value.span, |this| {
                this.written(true).operand(place, Keep::Place)
            })?;
            let (operation, how) =
                (self.repeated(&spine, Some(operand)), self.operation(update.which, value.assumption()));
            format!("accumulate<{how}>({array}, {target}, {given}, {operation}, __LINE__);")
        };
        self.emit_at(call, Some(value.span));
        Ok(Code::unit())
    }

    /// The value and the place, evaluated in Rust's order.
    fn update_operands(
        &mut self,
        value: &Expr,
        place_first: bool,
        span: Span,
        place: impl FnOnce(&mut Self) -> Operand,
    ) -> Flow<[Code; 2]> {
        if place_first {
            let operands = [place(self), self.operand(value, Keep::Value)];
            self.pair(operands, Some(span), Code::must_precede).map(|[place, value]| [value, place])
        } else {
            let operands = [self.operand(value, Keep::Value), place(self)];
            self.pair(operands, Some(span), Code::must_precede)
        }
    }

    /// Gives each operation along the spine, and each of its operands, a variable. Returns the place that
    /// the spine ends in.
    fn evaluate_in_steps(&mut self, spine: &[&Expr]) -> Flow<Code> {
        let (own, operations) = spine.split_last().expect("a spine ends in a place");
        let mut source = Code::unit();
        for &operation in operations.iter().rev() {
            for part in operation.children().into_iter().chain([operation]) {
                if self.evaluated.contains_key(&ptr::from_ref(part)) {
                    continue;
                }
                let mut code = self.value(part)?;
                if ptr::eq(part, *own) {
                    source = self.save(code, Keep::Place, "source");
                    code = source.clone();
                }
                let variable = self.save(code, Keep::Value, "operand");
                self.evaluated.insert(part, variable);
            }
        }
        Ok(source)
    }

    /// The operations along the spine, as a lambda of the place and of `operand`.
    fn repeated(&mut self, spine: &[&Expr], operand: Option<&Expr>) -> Code {
        self.update_lambda(spine[0].span, |this| {
            let [x, v] = ["x", "v"].map(|name| this.namer.variable(name));
            this.evaluated.insert(spine[spine.len() - 1], Code::name(&x));
            this.evaluated.extend(operand.map(|operand| (ptr::from_ref(operand), Code::name(&v))));
            let flow = this.write_to(spine[0], &Destination::Assign(x.clone()));
            ([x, v], flow)
        })
    }

    /// A lambda that changes its first parameter by its second. `write` names those, and writes the body.
    fn update_lambda(
        &mut self,
        span: Span,
        write: impl FnOnce(&mut Self) -> ([String; 2], Flow<()>),
    ) -> Code {
        self.facilities.insert(Facility::Update);
        let outer = std::mem::replace(&mut self.frame, Frame { is_lambda: true, ..Frame::default() });
        let mut header = String::new();
        let (mut body, _) = self.scope(|this| {
            let ([x, v], flow) = write(this);
            header = format!("[&](auto& {x}, auto {v})");
            flow
        });
        body.iter_mut().for_each(|line| line.origin = line.origin.or(Some(span)));
        self.frame = outer;
        self.inline_lambda(&header, body)
    }
}
