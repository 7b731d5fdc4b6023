//! Whether a loop can panic anywhere but at an index of a capture. The macros have said what the tokens show.

use std::any::TypeId;

use super::{Callee, Linker, Text};

/// When some code may panic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    /// Never.
    #[default]
    None,
    /// Only where overflow is checked.
    Overflow,
    /// In any build.
    Any,
}

impl Linker {
    /// Notes the operator of the present probe, unless it is the user's and so has a text.
    pub(super) fn note_operator(&mut self, name: &str, left: TypeId) {
        if [TypeId::of::<f32>(), TypeId::of::<f64>(), TypeId::of::<&f32>(), TypeId::of::<&f64>()]
            .contains(&left)
        {
            return;
        }
        let hazard = match name.trim_end_matches("Assign") {
            "Add" | "Sub" | "Mul" | "Neg" | "Shl" | "Shr" => Hazard::Overflow,
            "Div" | "Rem" => Hazard::Any,
            _ => return,
        };
        let frame = self.frame();
        frame.hazards.push((frame.probes.len(), hazard));
    }

    pub(super) fn note_call(&mut self, callee: &Callee) {
        self.note_hazard(match callee.function.split_once('<').unwrap_or((&callee.function, "")) {
            _ if !callee.takes_line => Hazard::None,
            // The macros have looked at its bounds.
            ("clamp", _) | ("iter_sum" | "iter_product", "f32>" | "f64>") => Hazard::None,
            ("abs" | "pow" | "iter_sum" | "iter_product", _) => Hazard::Overflow,
            _ => Hazard::Any,
        });
    }

    pub(super) fn note_text(&mut self, text: &Text) {
        let operators = self.frame().hazards.iter().filter(|(probe, _)| !text.safe_operators.contains(probe));
        let worst = operators.map(|&(_, hazard)| hazard).fold(text.hazard, Hazard::max);
        self.note_hazard(worst);
    }

    pub(super) fn note_hazard(&mut self, hazard: Hazard) {
        self.hazard = self.hazard.max(hazard);
    }
}
