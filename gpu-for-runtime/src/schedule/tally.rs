//! The host's side of `Tally` in `cxx/schedules/operations.cuh`: it joins the parts' totals to the user's value.

use super::records::{Overflow, Total};
use crate::model::summary::Accumulation;
use crate::model::{Action, Event, Primitive};

/// A running total of any primitive type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tally {
    primitive: Primitive,
    operation: Accumulation,
    /// The value, sign-extended if it is a signed integer.
    bits: u128,
    overflow: Overflow,
}

impl Tally {
    /// Starts from a value's bytes.
    pub fn new(primitive: Primitive, operation: Accumulation, bytes: &[u8]) -> Self {
        let mut value = [0; 16];
        value[..bytes.len()].copy_from_slice(bytes);
        let mut tally = Self { primitive, operation, bits: 0, overflow: Overflow::default() };
        tally.bits = tally.extended(u128::from_le_bytes(value));
        tally.overflow.estimate = tally.rounded();
        tally
    }

    pub fn value(&self) -> [u8; 16] {
        self.bits.to_le_bytes()
    }

    /// Takes in the device's total.
    pub fn merge(&mut self, Total { value, overflow, .. }: Total) {
        let (before, operand) = (self.bits, self.extended(u128::from_le_bytes(value)));
        self.bits = self.extended(self.apply(before, operand));
        // A sum has wrapped if it moved against the sign of its operand.
        let wrap = i64::from(self.less(self.bits, before)) - i64::from(self.less(operand, 0));
        self.overflow = Overflow {
            wraps: self.overflow.wraps.wrapping_add(overflow.wraps).wrapping_add(wrap),
            estimate: self.overflow.estimate * overflow.estimate,
            line: self.overflow.line.max(overflow.line),
            subtracting_line: self.overflow.subtracting_line.max(overflow.subtracting_line),
        };
    }

    fn less(&self, a: u128, b: u128) -> bool {
        if self.primitive.is_signed() { a.cast_signed() < b.cast_signed() } else { a < b }
    }

    fn apply(&self, a: u128, b: u128) -> u128 {
        macro_rules! floats {
            ($float:ty) => {{
                let (a, b) = (<$float>::from_bits(a as _), <$float>::from_bits(b as _));
                let result = match self.operation {
                    Accumulation::Mul => a * b,
                    Accumulation::Min => a.min(b),
                    Accumulation::Max => a.max(b),
                    _ => a + b,
                };
                result.to_bits().into()
            }};
        }
        match (self.primitive, self.operation.checked()) {
            (Primitive::F32, _) => floats!(f32),
            (Primitive::F64, _) => floats!(f64),
            (_, Accumulation::Add | Accumulation::Sub) => a.wrapping_add(b),
            (_, Accumulation::Mul) => a.wrapping_mul(b),
            (_, Accumulation::And) => a & b,
            (_, Accumulation::Or) => a | b,
            (_, Accumulation::Xor) => a ^ b,
            (_, Accumulation::Min) if self.less(a, b) => a,
            (_, Accumulation::Max) if self.less(b, a) => a,
            (_, Accumulation::Min | Accumulation::Max) => b,
            (_, other) => unreachable!("`{other:?}` has no partial totals"),
        }
    }

    /// The panic that is due if the true total of a sum or product has left its type.
    pub fn overflow(&self) -> Option<Event> {
        let Overflow { wraps, estimate, line, subtracting_line } = self.overflow;
        let half_of_range = (1u128 << (8 * self.primitive.size() - 1)) as f64;
        match self.operation {
            _ if !self.primitive.is_integer() => None,
            Accumulation::Add if wraps == 0 => None,
            Accumulation::Add if subtracting_line > 0 && (line == 0 || wraps < 0) => {
                Some(overflow("subtract", subtracting_line))
            }
            Accumulation::Add => Some(overflow("add", line)),
            // A wrapped product is off by the type's whole range or more. NaN is infinity times zero, which fits.
            Accumulation::Mul if (estimate - self.rounded()).abs() > half_of_range => {
                Some(overflow("multiply", line))
            }
            _ => None,
        }
    }

    fn extended(&self, bits: u128) -> u128 {
        let unused = 128 - 8 * self.primitive.size();
        let top = bits << unused;
        if self.primitive.is_signed() { (top.cast_signed() >> unused).cast_unsigned() } else { top >> unused }
    }

    fn rounded(&self) -> f64 {
        if self.primitive.is_signed() { self.bits.cast_signed() as f64 } else { self.bits as f64 }
    }
}

/// Rust's panic for an operation that overflows.
pub(super) fn overflow(verb: &str, line: u32) -> Event {
    Event { line, action: Action::Fail(format!("attempt to {verb} with overflow")) }
}
