//! Expressions that compute a value.

use proc_macro2::Span;
use quote::ToTokens;
use syn::{BinOp, UnOp};

use super::code::{Code, Precedence, code, list, same_line};
use super::control::Destination;
use super::holes::{self, Usage};
use super::sequence::{Keep, Operand};
use super::{Flow, Writer, names};
use crate::ir::*;
use crate::syntax::operators::is_comparison;

impl Writer<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Flow<Code> {
        let (span, usage) = (expr.span, std::mem::take(&mut self.usage));
        if let Some(variable) = self.evaluated.get(&std::ptr::from_ref(expr)) {
            return Ok(variable.clone());
        } else if self.is_led(expr) {
            return self.agreed(expr);
        }
        let code = match &expr.kind {
            Kind::Literal(literal) => self.literal(literal, ""),
            Kind::Local(local) => Code::variable(&self.locals[*local], self.unit.locals[*local].mutable),
            Kind::Constant(constant) => Code::name(holes::value(&self.constants[*constant])),
            Kind::Access(access) => self.access(access, usage, span)?,
            Kind::Unary { op, operand, .. } => self.unary(op, operand, span)?,
            Kind::Deref(pointer) => {
                let pointer = self.used(usage).operand(pointer, Keep::Place);
                self.project(pointer, &Step::Deref, usage, span)?
            }
            Kind::Borrow { operand, storage, mutable } => self.written(*mutable).borrow(operand, *storage)?,
            Kind::Binary { op: op @ (BinOp::And(_) | BinOp::Or(_)), left, right, .. } => {
                self.short_circuit(op, left, right)?
            }
            Kind::Binary { op, left, right, probe } => {
                self.binary(op, [left, right], probe.is_some(), span)?
            }
            Kind::Assign { place, value, update: Some(update), .. } => {
                self.self_update(place, value, update)?
            }
            Kind::Assign { op, place, value, .. } => self.assign(*op, place, value, span)?,
            Kind::Change(change) => self.change(change, span)?,
            Kind::Swap { capture, a, b } => self.swap(*capture, [a, b], span)?,
            Kind::Cast { operand, to, .. } => {
                let operand = self.value(operand)?;
                Code::call(format_args!("cast<{}>", self.ty(*to)), &[operand])
            }
            Kind::Project { base, step } => {
                let base = self.used(usage).operand(base, Keep::Place);
                self.project(base, step, usage, span)?
            }
            Kind::Tuple(items, _) if items.is_empty() => Code::unit(),
            Kind::Tuple(items, None) => {
                Code::call(format_args!("tuple{}", items.len()), &self.values(items, None)?)
            }
            Kind::Tuple(items, Some(slot)) => self.braced(*slot, items, 1)?,
            Kind::Array(items, slot) => self.braced(*slot, items, 2)?,
            Kind::Repeat { value, slot, .. } => {
                let value = self.value(value)?;
                Code::call(format_args!("repeat<{}>", self.ty(*slot)), &[value])
            }
            Kind::Range { start, end, inclusive } => {
                let function = match (start, end, inclusive) {
                    (Some(_), Some(_), false) => "range",
                    (Some(_), Some(_), true) => "range_inclusive",
                    (Some(_), None, _) => "range_from",
                    (None, Some(_), false) => "range_to",
                    (None, Some(_), true) => "range_to_inclusive",
                    (None, None, _) => "range_full",
                };
                Code::call(function, &self.values(expr.children(), None)?)
            }
            Kind::Construct(construct) => self.construct(construct)?,
            Kind::Call(call, arguments) => self.call(*call, arguments, span)?,
            Kind::CallClosure(callee, arguments) => {
                let mut operands = vec![self.operand(callee, Keep::Place)];
                operands.extend(arguments.iter().map(|argument| self.operand(argument, Keep::Value)));
                let codes = self.sequence(operands, Some(span), Code::must_precede)?;
                Code { calls: true, ..code!["peel(", &codes[0], ")(", list(&codes[1..]), ")"] }.indirect()
            }
            Kind::Closure(closure) => self.lambda(closure),
            Kind::Try(operand, slot) => {
                self.residuals.extend(self.frame.result_slot.map(|result| [*slot, result]));
                let operand = self.value(operand)?;
                let tried = self.save(operand, Keep::Value, "tried");
                let result = self.frame.result.clone().unwrap_or_default();
                self.emit(format!("if (is_residual({tried})) return propagate<{result}>({tried});"));
                Code::call("try_output", &[tried])
            }
            Kind::Report(report) => self.report(report, span)?,
            Kind::Nested(nested) => self.nested(nested, span)?,
            _ => self.control_value(expr)?,
        };
        Ok(self.hook_value(expr, code))
    }

    /// Says how the expression that is written next will be used.
    pub(super) fn used(&mut self, usage: Usage) -> &mut Self {
        self.usage = usage;
        self
    }

    pub(super) fn written(&mut self, writes: bool) -> &mut Self {
        self.used(if writes { Usage::Write } else { Usage::Read })
    }

    pub(super) fn access(&mut self, access: &Access, usage: Usage, span: Span) -> Flow<Code> {
        let is_written = self.unit.captures[access.capture].role != Role::Read;
        let name = &self.captures[access.capture];
        let array = if is_written { Code::variable(name, true) } else { Code::name(name) };
        let mut place = self.operand_from(Keep::Place, "element", |_| Ok(array));
        if let Some(index) = &access.index {
            place = self.operand_from(Keep::Place, "element", |this| this.index(place, index, usage, span));
        }
        for step in &access.steps {
            place = self.operand_from(Keep::Place, "element", |this| this.project(place, step, usage, span));
        }
        let place = self.only(place)?;
        if access.effect.writes() {
            self.leave_followers();
        }
        Ok(place)
    }

    fn project(&mut self, base: Operand, step: &Step, usage: Usage, span: Span) -> Flow<Code> {
        match step {
            Step::Index(index, _) => self.index(base, index, usage, span),
            Step::Field(member, _) => {
                let base = self.only(base)?.within(Precedence::Postfix);
                Ok(self.field_hole(base, names::field(member), usage).indirect())
            }
            Step::Deref => {
                let pointer = self.only(base)?.within(Precedence::Prefix);
                Ok(self.deref_hole(pointer, usage).binding(Precedence::Prefix).indirect())
            }
        }
    }

    fn index(&mut self, base: Operand, index: &Expr, usage: Usage, span: Span) -> Flow<Code> {
        let position = self.operand(index, Keep::Value);
        let [base, position] = self.pair([base, position], Some(span), Code::must_precede)?;
        let element = self.index_hole(base.within(Precedence::Postfix), position, usage);
        Ok(self.hook_element(index, element).panicking(span).indirect())
    }

    fn unary(&mut self, op: &UnOp, operand: &Expr, span: Span) -> Flow<Code> {
        let is_primitive = operand.is_primitive(self.unit);
        let at = (!is_primitive || matches!(op, UnOp::Neg(_))).then_some(span);
        let operand = self.values([operand], at)?.remove(0);
        // The parentheses keep `- -x` from being a decrement.
        let code = code![op.to_token_stream().to_string(), operand.within(Precedence::Postfix)];
        let code = Code { panics: at.or(operand.panics), ..code };
        Ok(if is_primitive { code } else { code.indirect() }.binding(Precedence::Prefix))
    }

    fn borrow(&mut self, operand: &Expr, storage: Option<Slot>) -> Flow<Code> {
        let mut place = self.value(operand)?;
        if let Some(slot) = storage {
            let (name, ty) = (self.namer.lasting("extended"), self.ty(slot));
            self.frame.hoisted.push(format!("{ty} {name};"));
            self.emit_at(format!("{name} = {place};"), place.panics);
            place = Code::name(name);
        } else if !operand.is_place() {
            // A `let` can extend the life of the temporary, and of one that it is a part of.
            place = self.save(place, Keep::Place, "temporary");
        }
        // Taking the address of a variable reads nothing.
        let reads =
            if matches!(operand.kind, Kind::Local(_)) { Default::default() } else { place.reads.clone() };
        Ok(Code { reads, ..Code::call("borrow", &[place]) })
    }

    fn binary(&mut self, op: &BinOp, [left, right]: [&Expr; 2], probed: bool, span: Span) -> Flow<Code> {
        use Precedence::*;
        let (precedence, loosest_left, loosest_right) = match op {
            BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_) => (Product, Product, Prefix),
            BinOp::Add(_) | BinOp::Sub(_) => (Sum, Sum, Product),
            BinOp::Shl(_) | BinOp::Shr(_) => (Shift, Prefix, Prefix),
            _ if is_comparison(op) => (Comparison, Sum, Sum),
            _ => (Bitwise, Prefix, Prefix),
        };
        let at = (precedence < Comparison || probed && precedence == Bitwise).then_some(span);
        let operands = [self.operand(left, Keep::Value), self.operand(right, Keep::Value)];
        let [a, b] = self.pair(operands, at, Code::must_precede)?;
        let code =
            code![a.within(loosest_left), format!(" {} ", op.to_token_stream()), b.within(loosest_right)];
        let code = code.binding(precedence).without_temporaries();
        let code = Code { panics: at.or(code.panics), ..if probed { code.indirect() } else { code } };
        let is_integer =
            |it: &Expr| matches!(&it.kind, Kind::Literal(Literal { value: LiteralValue::Integer(_), .. }));
        Ok(if precedence == Bitwise && !is_integer(left) && !is_integer(right) {
            Code::call("unpromote", &[code])
        } else {
            code
        })
    }

    fn short_circuit(&mut self, op: &BinOp, left: &Expr, right: &Expr) -> Flow<Code> {
        let is_and = matches!(op, BinOp::And(_));
        let left = self.value(left)?.without_temporaries();
        // In this scope, so that none of its variables can hide the one below.
        let (mut before, right) = self.sometimes(|this| this.value(right));
        if let (Ok(right), []) = (&right, &before[..])
            && left.panics.zip(right.panics).is_none_or(|(a, b)| same_line(a, b))
        {
            let precedence = if is_and { Precedence::And } else { Precedence::Or };
            let symbol = format!(" {} ", op.to_token_stream());
            let both = code![left.within(precedence), symbol, right.within(Precedence::And)];
            return Ok(both.binding(precedence).without_temporaries());
        }
        let name = self.namer.variable("holds");
        self.emit_at(format!("bool {name} = {left};"), left.panics);
        if let Ok(right) = right {
            before.extend(self.aside(|this| this.deliver(right, &Destination::Assign(name.clone()))).0);
        }
        self.emit_if(format_args!("{}{name}", if is_and { "" } else { "!" }), None, before);
        Ok(Code::name(name))
    }

    /// `T0{a, b}`
    fn braced(&mut self, slot: Slot, items: &[Expr], braces: usize) -> Flow<Code> {
        let items = self.values(items, None)?;
        Ok(code![self.ty(slot), "{".repeat(braces), list(&items), "}".repeat(braces)])
    }

    /// Whether it may be an array that is too large to make twice.
    fn fills_array(&self, expr: &Expr) -> bool {
        match expr.kind {
            Kind::Call(call, _) => self.unit.calls[call].name == "from_fn",
            _ => matches!(expr.kind, Kind::Repeat { .. }),
        }
    }

    fn construct(&mut self, construct: &Construct) -> Flow<Code> {
        let (ty, variant) = (self.ty(construct.slot), self.variant(&construct.variant));
        let blank = Code::constant(format!("blank<{ty}, {variant}>()"));
        if construct.fields.is_empty() && construct.base.is_none() {
            return Ok(blank);
        }
        let spelt = match &construct.variant {
            Variant::Spelt(name) => name,
            Variant::Linked(id) => &self.unit.variants[*id].name,
        };
        let name = self.namer.variable(&format!("new_{}", spelt.to_lowercase()));
        let field = |member| format!("as<{variant}>({name}).{}", names::field(member));
        let Some(base) = &construct.base else {
            self.emit(format!("auto {name} = {blank};"));
            for (member, value) in &construct.fields {
                if self.fills_array(value) {
                    let value = self.value(value)?;
                    self.emit_at(format!("GPU_FOR_BUILD({}, {value});", field(member)), value.panics);
                } else {
                    self.write_to(value, &Destination::Assign(field(member)))?;
                }
            }
            return Ok(Code::name(name));
        };
        // Rust evaluates the base last.
        let mut values = Vec::new();
        for (_, value) in &construct.fields {
            let value = self.value(value)?;
            values.push(self.save(value, Keep::Value, "field"));
        }
        let base = self.value(base)?;
        self.emit_at(format!("{ty} {name} = {base};"), base.panics);
        construct
            .fields
            .iter()
            .zip(values)
            .for_each(|((member, _), value)| self.emit(format!("{} = {value};", field(member))));
        Ok(Code::name(name))
    }

    fn call(&mut self, call: CallId, arguments: &[Expr], span: Span) -> Flow<Code> {
        let is_method = matches!(self.unit.calls[call].style, CallStyle::Method { .. });
        let operand = |(k, argument)| match is_method && k == 0 {
            true => self.used(Usage::Receiver(call)).operand(argument, Keep::Receiver(call)),
            false => self.operand(argument, Keep::Value),
        };
        let operands = arguments.iter().enumerate().map(operand).collect();
        let codes = self.sequence(operands, Some(span), Code::must_precede)?;
        let code = self.call_hole(call, &codes).panicking(span);
        // With only numbers for arguments it has nothing to write through, unless it takes `&mut self`.
        let is_mutable =
            |argument: &Expr| matches!(argument.kind, Kind::Local(it) if self.unit.locals[it].mutable);
        let is_harmless =
            arguments.iter().all(|argument| argument.is_primitive(self.unit) && !is_mutable(argument));
        Ok(if is_harmless { code.without_temporaries() } else { Code { calls: true, ..code }.indirect() })
    }
}
