//! How code may panic, as far as its tokens show. The linker adds what only types and callees can tell.

use syn::{BinOp, UnOp};

use crate::ir::*;
use crate::syntax::chains;
use crate::syntax::places::Place;

/// As the runtime's type of this name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    #[default]
    None,
    Overflow,
    Any,
}

#[derive(Default)]
pub struct Hazards<'a> {
    /// It leaves out what a plan checks, and operators that have a probe.
    pub worst: Hazard,
    /// The probes of operators that cannot fail, or that a plan checks.
    pub safe_operators: Vec<ProbeId>,
    divisors: Option<&'a [CaptureId]>,
}

impl<'a> Hazards<'a> {
    /// `divisors` is set for fused loops. Their plan checks those captures, and the index of each capture.
    pub fn of(unit: &Unit, roots: &[&Closure], divisors: Option<&'a [CaptureId]>) -> Self {
        let mut hazards = Self { divisors, ..Self::default() };
        let mut open = Vec::from_iter(roots.iter().map(|root| &root.body));
        while let Some(expr) = open.pop() {
            hazards.worst = hazards.of_node(unit, expr).max(hazards.worst);
            let index = match &expr.kind {
                Kind::Access(access) => access.index.as_deref(),
                Kind::Change(change) => {
                    open.push(&change.apply);
                    change.target.index.as_deref()
                }
                _ => None,
            };
            for child in expr.children() {
                if index.is_some_and(|index| std::ptr::eq(index, child)) {
                    hazards.skip_arithmetic(child, &mut open);
                } else {
                    open.push(child);
                }
            }
        }
        hazards
    }

    /// No sum or product fails in an index that is proved. Their operands are still open.
    fn skip_arithmetic<'e>(&mut self, index: &'e Expr, open: &mut Vec<&'e Expr>) {
        match &index.kind {
            Kind::Binary { op: BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_), left, right, probe } => {
                self.safe_operators.extend(probe.map(|probe| probe.id));
                self.skip_arithmetic(left, open);
                self.skip_arithmetic(right, open);
            }
            _ => open.push(index),
        }
    }

    fn of_node(&mut self, unit: &Unit, expr: &Expr) -> Hazard {
        let indexes = |access: &Access| {
            access.index.is_some() && self.divisors.is_none()
                || access.steps.iter().any(|step| step.index().is_some())
        };
        let any_if = |holds| if holds { Hazard::Any } else { Hazard::None };
        match &expr.kind {
            Kind::Report(_) | Kind::Nested(_) => Hazard::Any,
            Kind::Access(access) => any_if(indexes(access)),
            Kind::Change(change) => any_if(indexes(&change.target)),
            Kind::Project { step, .. } => any_if(step.index().is_some()),
            Kind::Range { end: None, .. } => Hazard::Overflow,
            Kind::Unary { op: UnOp::Neg(_), operand, probe: None } if !operand.is_float(unit) => {
                Hazard::Overflow
            }
            Kind::Binary { op, left, right, probe }
            | Kind::Assign { op: Some(op), place: left, value: right, probe, .. } => {
                self.of_operator(unit, op, [left, right], *probe)
            }
            Kind::Call(call, arguments) if unit.calls[*call].name == "clamp" => {
                any_if(!matches!(&arguments[..],
                [_, low, high] if number(low).zip(number(high)).is_some_and(|(low, high)| low <= high)))
            }
            _ => Hazard::None,
        }
    }

    fn of_operator(
        &mut self,
        unit: &Unit,
        op: &BinOp,
        [left, right]: [&Expr; 2],
        probe: Option<Probe>,
    ) -> Hazard {
        let hazard = match op {
            BinOp::Div(_) | BinOp::DivAssign(_) | BinOp::Rem(_) | BinOp::RemAssign(_) => {
                let is_checked = matches!(&right.kind, Kind::Access(Access { capture, index: None, steps, .. })
                    if steps.is_empty() && self.divisors.is_some_and(|all| all.contains(capture)));
                if is_checked || right.as_integer().is_some_and(|divisor| divisor > 0) {
                    self.safe_operators.extend(probe.map(|probe| probe.id));
                    return Hazard::None;
                }
                Hazard::Any
            }
            BinOp::Add(_) if is_widened_start(unit, left) => {
                self.safe_operators.extend(probe.map(|probe| probe.id));
                return Hazard::None;
            }
            BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Shl(_) | BinOp::Shr(_) => Hazard::Overflow,
            BinOp::AddAssign(_) | BinOp::SubAssign(_) | BinOp::MulAssign(_) => Hazard::Overflow,
            BinOp::ShlAssign(_) | BinOp::ShrAssign(_) => Hazard::Overflow,
            _ => Hazard::None,
        };
        if probe.is_some() || left.is_float(unit) || right.is_float(unit) { Hazard::None } else { hazard }
    }
}

/// Whether it is the first number of a chain's source, which the chain widens so that any position can be added.
fn is_widened_start(unit: &Unit, expr: &Expr) -> bool {
    let Kind::Cast { operand, .. } = &expr.kind else { return false };
    let place = operand.capture().and_then(|capture| Place::of(&unit.captures[capture].place));
    matches!(&operand.kind, Kind::Access(Access { index: None, .. }))
        && place.is_some_and(|it| chains::is_own_variable(&it.root))
}

/// The value of a literal, if an `f64` orders it rightly among others.
fn number(expr: &Expr) -> Option<f64> {
    let Kind::Literal(literal) = &expr.kind else { return None };
    let size = match &literal.value {
        LiteralValue::Integer(value) => u32::try_from(*value).ok()?.into(),
        LiteralValue::Float(digits) => digits.parse::<f64>().ok()?,
        _ => return None,
    };
    Some(if literal.negative { -size } else { size })
}
