//! The names of the fields that a program's functions use.
//!
//! Where no summary follows a struct, any field with such a name may be reached, whichever type it was meant for.

use std::collections::{HashMap, HashSet};

use crate::link::substitute::Replacement;
use crate::link::template::{Piece, Step, Template, Usage};

/// Fields, by their names in C++.
#[derive(Default)]
pub(in crate::link) struct Mentions {
    named: HashSet<&'static str>,
    changed: HashSet<&'static str>,
}

impl Mentions {
    /// Whether any code names the field.
    pub fn names(&self, field: &str) -> bool {
        self.named.contains(field)
    }

    /// Whether any code may change the field, or anything within it.
    pub fn changes(&self, field: &str) -> bool {
        self.changed.contains(field)
    }

    /// Adds those of one function.
    pub fn add(&mut self, template: &Template<'static>, placeholders: &HashMap<String, Replacement>) {
        for piece in template {
            match piece {
                Piece::Value(_) => {}
                // Patterns and constructors reach a field as `as<..>(place).field`, and may take a `&mut` to it.
                Piece::Code(code) => {
                    let ends = |c: char| c != '_' && !c.is_ascii_alphanumeric();
                    for field in code.split(").").skip(1).filter_map(|rest| rest.split(ends).next()) {
                        self.note(field, true);
                    }
                }
                Piece::Call { arguments, .. } => arguments.iter().for_each(|it| self.add(it, placeholders)),
                Piece::Receiver { receiver, .. } => self.add(receiver, placeholders),
                Piece::Step { base, step, usage } => {
                    self.add(base, placeholders);
                    match step {
                        Step::Field(field) => self.note(field, Self::writes(*usage, placeholders)),
                        Step::Index(index) => self.add(index, placeholders),
                        Step::Deref => {}
                    }
                }
            }
        }
    }

    fn writes(usage: Usage<'_>, placeholders: &HashMap<String, Replacement>) -> bool {
        match usage {
            Usage::Read => false,
            Usage::Write => true,
            Usage::Receiver(call) => {
                matches!(&placeholders[call], Replacement::Call(it) if it.writes_receiver)
            }
        }
    }

    fn note(&mut self, field: &'static str, changes: bool) {
        self.named.insert(field);
        self.changed.extend(changes.then_some(field));
    }
}
