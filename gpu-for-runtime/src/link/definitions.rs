//! The C++ definitions that a loop needs, in order, and their names.

use std::collections::{HashMap, HashSet};

use super::indirection::Indirections;
use super::substitute::{Filler, Replacement};
use super::views::Mentions;
use super::{Text, template};
use crate::cxx::writer::Writer;

/// Function number `k` starts at this line times `k + 1`, so that a line tells which one failed.
pub(super) const LINES_PER_FUNCTION: u32 = 100_000;

/// A translation unit that is being written.
#[derive(Default)]
pub(crate) struct Definitions {
    list: Vec<Definition>,
    /// How many names have each base.
    names: HashMap<String, usize>,
    /// The declarations of the overloads.
    declared: HashSet<String>,
    /// The name of each [shared](Self::shared) definition, by its key.
    shared: HashMap<String, String>,
}

enum Definition {
    Finished(String),
    /// It is filled in last, because a type that is met later can change how it reaches its places.
    Function {
        text: Text,
        placeholders: HashMap<String, Replacement>,
        /// Whether each call stays a call.
        is_outlined: bool,
    },
}

impl Definitions {
    /// An identifier like `wanted` that nothing else has.
    pub(super) fn unique_name(&mut self, wanted: &str) -> String {
        let base = wanted.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        // The number sets it apart from the prelude's names, and from every macro.
        let number = self.names.entry(base.clone()).or_default();
        *number += 1;
        format!("{base}_{number}_")
    }

    pub(super) fn add(&mut self, write: impl FnOnce(&mut Writer)) {
        self.list.push(Definition::Finished(Writer::text(write)));
    }

    pub(super) fn add_function(
        &mut self,
        text: Text,
        placeholders: HashMap<String, Replacement>,
        is_outlined: bool,
    ) {
        self.list.push(Definition::Function { text, placeholders, is_outlined });
    }

    /// Records the declaration of an overload, and says whether this is the first time.
    pub(super) fn is_new(&mut self, declaration: &str) -> bool {
        self.declared.insert(declaration.into())
    }

    /// Defines an overload, unless it has been.
    pub fn overload(&mut self, declaration: String, body: impl FnOnce(&mut Writer)) {
        if self.is_new(&declaration) {
            self.add(|out| out.block(format_args!("GPU_FN {declaration}"), body));
        }
    }

    /// The name of the one definition with this key. The first time, `write` defines a name like `wanted`.
    pub(super) fn shared(
        &mut self,
        key: String,
        wanted: &str,
        write: impl FnOnce(&mut Writer, &str),
    ) -> String {
        if let Some(name) = self.shared.get(&key) {
            return name.clone();
        }
        let name = self.unique_name(wanted);
        self.add(|out| write(out, &name));
        self.shared.insert(key, name.clone());
        name
    }

    /// The fields that the functions use.
    pub(super) fn mentions(&self) -> Mentions {
        let mut mentions = Mentions::default();
        for definition in &self.list {
            if let Definition::Function { text, placeholders, .. } = definition {
                mentions.add(&template::parse(text.template.trim()), placeholders);
            }
        }
        mentions
    }

    /// All of them, with their holes filled in.
    pub(super) fn text(&self, indirections: &Indirections) -> String {
        let mut first_line = 1;
        let spell = |definition: &Definition| match definition {
            Definition::Finished(text) => format!("\n{}\n", text.trim_end()),
            Definition::Function { text, placeholders, is_outlined } => {
                first_line += LINES_PER_FUNCTION;
                let filler = Filler { placeholders, module: text.module, indirections };
                let function = filler.fill(&template::parse(text.template.trim()));
                let [before, after] = ["GPU_OUTLINED", "GPU_INLINED"].map(|how| match is_outlined {
                    true => format!("#undef GPU_FN\n#define GPU_FN {how}\n"),
                    false => String::new(),
                });
                format!("\n{before}#line {first_line}\n{function}\n{after}")
            }
        };
        indirections.declarations() + &self.list.iter().map(spell).collect::<String>()
    }
}
