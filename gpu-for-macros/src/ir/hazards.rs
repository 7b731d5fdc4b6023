//! How code may panic, as far as its tokens show. The linker adds what only types and callees can tell.

use syn::{BinOp, UnOp};

use crate::ir::*;

/// As the runtime's type of this name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    #[default]
    None,
    Overflow,
    Any,
}

#[derive(Default)]
pub struct Hazards {
    /// It leaves out the index of a capture, which the plan can prove, and operators that have a probe.
    pub worst: Hazard,
    /// The probes of divisions by a positive literal.
    pub safe_divisions: Vec<ProbeId>,
}

impl Hazards {
    pub fn of(unit: &Unit, roots: &[&Closure]) -> Self {
        let (mut hazards, mut open) = (Self::default(), Vec::from_iter(roots.iter().map(|root| &root.body)));
        while let Some(expr) = open.pop() {
            hazards.worst = hazards.of_node(unit, expr).max(hazards.worst);
            open.extend(expr.children());
            if let Kind::Change(change) = &expr.kind {
                open.push(&change.apply);
            }
        }
        hazards
    }

    fn of_node(&mut self, unit: &Unit, expr: &Expr) -> Hazard {
        let indexes = |access: &Access| access.steps.iter().any(|step| step.index().is_some());
        let any_if = |holds| if holds { Hazard::Any } else { Hazard::None };
        match &expr.kind {
            Kind::Report(_) | Kind::NestedReduce(_) => Hazard::Any,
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
                if right.as_integer().is_some_and(|divisor| divisor > 0) {
                    self.safe_divisions.extend(probe.map(|probe| probe.id));
                    return Hazard::None;
                }
                Hazard::Any
            }
            BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Shl(_) | BinOp::Shr(_) => Hazard::Overflow,
            BinOp::AddAssign(_) | BinOp::SubAssign(_) | BinOp::MulAssign(_) => Hazard::Overflow,
            BinOp::ShlAssign(_) | BinOp::ShrAssign(_) => Hazard::Overflow,
            _ => Hazard::None,
        };
        if probe.is_some() || left.is_float(unit) || right.is_float(unit) { Hazard::None } else { hazard }
    }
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
