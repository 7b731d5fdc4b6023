//! Literals. Each is made in its Rust type, so C++'s own rules for their types never apply.

use super::Writer;
use super::code::{Code, quoted};
use crate::ir::{Literal, LiteralType, LiteralValue};

impl Writer<'_> {
    /// `subject` is the place that a pattern's literal is compared with.
    pub(super) fn literal(&mut self, literal: &Literal, subject: &str) -> Code {
        let sign = if literal.negative { "-" } else { "" };
        let (number, kind) = match &literal.value {
            LiteralValue::Bool(value) => return Code::constant(value.to_string()),
            LiteralValue::Char(value) => return Code::constant(format!("Char{{{}}}", u32::from(*value))),
            LiteralValue::Text(value) => return Code::constant(format!("str_literal({})", quoted(value))),
            LiteralValue::Integer(magnitude) => {
                (format!("{sign}{}", integer(*magnitude, literal.negative)), "int")
            }
            LiteralValue::Float(digits) => {
                (float(sign, digits, matches!(literal.ty, LiteralType::Hinted(_))), "float")
            }
        };
        Code::constant(match &literal.ty {
            LiteralType::Named(name) => format!("{name}({number})"),
            LiteralType::Inferred(slot) => format!("{}({number})", self.ty(*slot)),
            LiteralType::Hinted(slot) => format!("{kind}_literal_for<{}>({number})", self.ty(*slot)),
            LiteralType::OfSubject => format!("literal_like({subject}, {number})"),
        })
    }
}

fn integer(magnitude: u128, negative: bool) -> String {
    match (i64::try_from(magnitude), u64::try_from(magnitude)) {
        (Ok(small), _) => small.to_string(),
        (_, Ok(large)) if !negative => format!("{large}ull"),
        _ => format!("wide_literal({:#x}ull, {:#x}ull)", (magnitude >> 64) as u64, magnitude as u64),
    }
}

/// The arguments of a `Float`: the value as an `f64`, and as an `f32` too if rounding twice would change it.
fn float(sign: &str, digits: &str, both: bool) -> String {
    let (wide, narrow): (f64, f32) = (digits.parse().unwrap_or_default(), digits.parse().unwrap_or_default());
    let spell =
        |value: f64| if value.is_finite() { format!("{sign}{value:?}") } else { format!("{sign}1e308 * 10") };
    if both || wide as f32 != narrow {
        format!("{}, {}", spell(wide), spell(narrow.into()))
    } else {
        spell(wide)
    }
}
