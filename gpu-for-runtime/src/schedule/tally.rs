//! The host's side of `Tally` in `cxx/schedules/operations.cuh`: it joins the parts' totals to the user's value.

use super::report::bytes_at;
use crate::model::summary::Accumulation;
use crate::model::{Action, Event, Primitive};

pub(super) const TALLY_BYTES: usize = 32;

/// A running total of any primitive type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tally {
    primitive: Primitive,
    operation: Accumulation,
    /// The value, sign-extended if it is a signed integer.
    bits: u128,
    /// Roughly what an integer total would be if it did not wrap.
    estimate: f64,
    line: u32,
    subtracting_line: u32,
}

impl Tally {
    /// Starts from a value's bytes.
    pub fn new(primitive: Primitive, operation: Accumulation, value: [u8; 16]) -> Self {
        let mut tally = Self { primitive, operation, bits: 0, estimate: 0.0, line: 0, subtracting_line: 0 };
        tally.bits = tally.extended(u128::from_le_bytes(value));
        tally.estimate = tally.rounded();
        tally
    }

    pub fn value(&self) -> [u8; 16] {
        self.bits.to_le_bytes()
    }

    /// Takes in the device's tally.
    pub fn merge(&mut self, device: &[u8]) {
        let (a, b) = (self.bits, self.extended(u128::from_le_bytes(bytes_at(device, 0))));
        self.bits = self.extended(self.apply(a, b));
        let estimate = f64::from_le_bytes(bytes_at(device, 16));
        match self.operation {
            Accumulation::Mul => self.estimate *= estimate,
            _ => self.estimate += estimate,
        }
        self.line = self.line.max(u32::from_le_bytes(bytes_at(device, 24)));
        self.subtracting_line = self.subtracting_line.max(u32::from_le_bytes(bytes_at(device, 28)));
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
        let less = if self.primitive.is_signed() { a.cast_signed() < b.cast_signed() } else { a < b };
        match (self.primitive, self.operation.checked()) {
            (Primitive::F32, _) => floats!(f32),
            (Primitive::F64, _) => floats!(f64),
            (_, Accumulation::Add | Accumulation::Sub) => a.wrapping_add(b),
            (_, Accumulation::Mul) => a.wrapping_mul(b),
            (_, Accumulation::And) => a & b,
            (_, Accumulation::Or) => a | b,
            (_, Accumulation::Xor) => a ^ b,
            (_, Accumulation::Min) => {
                if less {
                    a
                } else {
                    b
                }
            }
            (_, Accumulation::Max) => {
                if less {
                    b
                } else {
                    a
                }
            }
            (_, other) => unreachable!("`{other:?}` has no partial totals"),
        }
    }

    /// The panic that is due if the true total of a sum or product has left its type. Then it differs
    /// from the wrapped one by the type's whole range or more.
    pub fn overflow(&self) -> Option<Event> {
        let half_of_range = (1u128 << (8 * self.primitive.size() - 1)) as f64;
        // An estimate of NaN is an infinite product times zero, which fits.
        let wrapped = self.primitive.is_integer() && (self.estimate - self.rounded()).abs() > half_of_range;
        let subtracted = self.subtracting_line > 0 && (self.line == 0 || self.estimate < 0.0);
        match self.operation {
            Accumulation::Add if wrapped && subtracted => Some(overflow("subtract", self.subtracting_line)),
            Accumulation::Add if wrapped => Some(overflow("add", self.line)),
            Accumulation::Mul if wrapped => Some(overflow("multiply", self.line)),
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
