//! Fills in the holes of a [`Template`]. No line is added or lost.

use std::collections::HashMap;

use super::indirection::Indirections;
use super::template::{Piece, Step, Template, Usage};
use super::{Callee, Receiver};
use crate::cxx::writer::{call, template};
use crate::model::{Primitive, Ty};

/// What a placeholder stands for.
pub(super) enum Replacement {
    Text(String),
    Integer { text: String, primitive: Primitive, value: i128 },
    Call(Callee),
}

/// Fills in the text of one function.
pub(super) struct Filler<'a> {
    pub placeholders: &'a HashMap<String, Replacement>,
    /// The path of the module that has the function, which decides what fields it sees.
    pub module: &'a str,
    pub indirections: &'a Indirections,
}

impl Filler<'_> {
    pub fn fill(&self, pieces: &Template<'_>) -> String {
        let spell = |piece: &Piece<'_>| match piece {
            Piece::Code(code) => code.to_string(),
            Piece::Value(placeholder) => match &self.placeholders[*placeholder] {
                Replacement::Text(text) | Replacement::Integer { text, .. } => text.clone(),
                Replacement::Call(_) => unreachable!("`{placeholder}` is a call"),
            },
            Piece::Call { placeholder, arguments } => {
                self.call(self.callee(placeholder), arguments.iter().map(|it| self.fill(it)).collect())
            }
            Piece::Receiver { placeholder, receiver } => {
                let callee = self.callee(placeholder);
                let receiver = self.receiver(callee, self.fill(receiver));
                if callee.receiver == Receiver::Place { call("borrow", [receiver]) } else { receiver }
            }
            Piece::Step { base, step, usage } => self.step(self.fill(base), step, *usage),
        };
        pieces.iter().map(spell).collect()
    }

    fn callee(&self, placeholder: &str) -> &Callee {
        match &self.placeholders[placeholder] {
            Replacement::Call(callee) => callee,
            _ => unreachable!("`{placeholder}` is no call"),
        }
    }

    fn call(&self, callee: &Callee, mut arguments: Vec<String>) -> String {
        if let Some(first) = arguments.first_mut() {
            *first = self.receiver(callee, std::mem::take(first));
        }
        for (position, ty) in callee.mutable_parameters.iter().filter(|_| self.indirections.found) {
            arguments[*position] = format!("rs::reborrow<{ty}>({})", arguments[*position]);
        }
        arguments.extend(callee.takes_line.then(|| "__LINE__".into()));
        arguments.extend(callee.hooks.map(|position| call(template("in_call", [position]), ["hooks"])));
        // A variable of the user's may have the name of the function.
        call(format_args!("rs::{}", callee.function), arguments)
    }

    fn receiver(&self, callee: &Callee, mut argument: String) -> String {
        let owner = match &callee.receiver {
            Receiver::AsWritten => callee.owner.as_ref(),
            Receiver::Value | Receiver::Place => Some(callee.owner.as_ref().unwrap_or(const { &Ty::UNIT })),
            Receiver::Typed(ty) => Some(ty),
        };
        if let Some(owner) = owner.filter(|_| self.indirections.found) {
            argument = format!("rs::followed<{}, {owner}>({argument})", callee.writes_receiver);
        }
        match &callee.receiver {
            Receiver::AsWritten => argument,
            Receiver::Value | Receiver::Place => format!("peel({argument})"),
            Receiver::Typed(ty) => format!("rs::receive<{ty}>({argument})"),
        }
    }

    /// C++'s own operator, or the prelude's template for it if the kernel has a user's `Deref` or `Index`.
    fn step(&self, base: String, step: &Step<'_>, usage: Usage<'_>) -> String {
        let writes = match usage {
            Usage::Read => false,
            Usage::Write => true,
            Usage::Receiver(placeholder) => self.callee(placeholder).writes_receiver,
        };
        match (step, self.indirections.found) {
            (Step::Field(field), false) => format!("{base}->{field}"),
            (Step::Index(index), false) => format!("{base}[{}]", self.fill(index)),
            (Step::Deref, false) => format!("*{base}"),
            (Step::Field(field), true) => {
                let passed = self.indirections.lacking(field, self.module).map(ToString::to_string);
                let function = template("rs::owner_of", [writes.to_string()].into_iter().chain(passed));
                format!("{function}({base})->{field}")
            }
            (Step::Index(index), true) => {
                format!("rs::indexed<{writes}>({base}, {}, __LINE__)", self.fill(index))
            }
            (Step::Deref, true) => format!("*rs::pointer_of<{writes}>({base})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::link::template::parse;

    fn filled(text: &str, has_indirections: bool) -> String {
        let pow = Callee { receiver: Receiver::Value, takes_line: true, ..Callee::plain("int_pow".into()) };
        let next =
            Callee { receiver: Receiver::Place, writes_receiver: true, ..Callee::plain("next".into()) };
        let placeholders = HashMap::from([
            ("T0".into(), Replacement::Text("u8".into())),
            ("pow".into(), Replacement::Call(pow)),
            ("next".into(), Replacement::Call(next)),
            ("new".into(), Replacement::Call(Callee::plain("make".into()))),
        ]);
        let mut indirections = Indirections::default();
        indirections.found = has_indirections;
        Filler { placeholders: &placeholders, module: "", indirections: &indirections }.fill(&parse(text))
    }

    #[test]
    fn only_holes_change_whatever_brackets_and_commas_lie_between() {
        assert_eq!(
            filled(r#"$pow«f<$T0, "pow(T0, ">([&] {}) < T0¦ $pow«x¦ $new«»»» + $next.self«it»;"#, false),
            r#"rs::int_pow(peel(f<u8, "pow(T0, ">([&] {}) < T0), rs::int_pow(peel(x), rs::make(), __LINE__), __LINE__) + borrow(peel(it));"#
        );
    }

    #[test]
    fn steps_go_through_the_prelude_only_where_a_type_needs_it() {
        let text = "«mut «mut a»[«b»[i]]»->x = «for next *p»;";
        assert_eq!(filled(text, false), "a[b[i]]->x = *p;");
        assert_eq!(
            filled(text, true),
            "rs::owner_of<true>(rs::indexed<true>(a, rs::indexed<false>(b, i, __LINE__), __LINE__))->x = \
             *rs::pointer_of<true>(p);"
        );
    }
}
