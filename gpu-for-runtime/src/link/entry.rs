//! The loop's own part of linking, which ends in a [`Program`].

use super::arguments::Arguments;
use super::substitute::Replacement;
use super::{Claim, Describers, Frame, Linker, Linking, Slot, Trusted, claims};
use crate::link::types::DeviceType;
use crate::model::summary::Summary;
use crate::model::{Primitive, Program, Ty};

/// What the loop's `describe` closure says besides its text.
#[derive(Default)]
pub(super) struct Entry {
    name: String,
    checks_overflow: bool,
    value_type: Option<Ty>,
    term_types: Vec<Option<Primitive>>,
    term_values: Vec<Option<i128>>,
    accumulated: Vec<Option<Primitive>>,
    /// The claims of the summary that have turned out to be false.
    pub withdrawn: Vec<Claim>,
}

impl Linker {
    /// Links one instantiation of a loop. `link` records its captures and runs its `describe` closure.
    pub(crate) fn program(
        summary: &'static Summary,
        index_types: &'static [Primitive],
        link: &dyn Fn(&mut Self),
    ) -> (Program, Describers) {
        let entry = Entry {
            term_types: vec![None; summary.terms.len()],
            term_values: vec![None; summary.terms.len()],
            accumulated: vec![None; summary.accesses.len()],
            ..Entry::default()
        };
        let mut linker = Self(Box::new(Linking { entry, open: vec![Frame::default()], ..Linking::new() }));
        linker.reserve_arguments(summary.captures.len());
        link(&mut linker);
        linker.define_indirections();
        let functions_known = linker.define_dispatchers();
        linker.define_indirections();
        let mut linker: Linking = *linker.0.downcast().expect("it was made above");
        let text = linker.definitions.text(&linker.indirections);
        let Entry { accumulated, checks_overflow, withdrawn, .. } = &mut linker.entry;
        withdrawn.extend(claims::custom_accumulations(summary, accumulated, *checks_overflow));
        let summary = claims::without(summary, withdrawn);

        let captures = linker.arguments.into_iter().map(|it| it.expect("every capture is linked"));
        let arguments = Arguments { summary, captures: captures.collect() };
        let Entry { name, checks_overflow, value_type, term_types, term_values, accumulated, .. } =
            linker.entry;
        let program = Program {
            name,
            summary,
            term_types,
            term_values,
            accumulated,
            index_types,
            parameters: arguments.parameters(),
            value_type,
            text,
            captures: arguments.expressions(),
            heavy: linker.loops,
            prints: linker.prints,
            facilities: linker.facilities,
            checks_overflow,
            refusal: linker.refusal.or_else(|| linker.cloning.refusal()),
            functions_known,
        };
        (program, Describers(linker.describers))
    }
}

impl Trusted<'_> {
    /// Names the loop. `closure` is the type name of a closure in it.
    pub fn entry(&mut self, closure: &str, line: u32, checks_overflow: bool) {
        let path = closure.trim_end_matches("::{{closure}}");
        let path = if path.ends_with('>') { path.split('<').next().unwrap_or(path) } else { path };
        let function =
            path.rsplit("::").next().unwrap_or(path).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        self.entry.name = format!("gpu_for_{}_line_{line}", function.trim_matches('_'));
        self.entry.checks_overflow = checks_overflow;
    }

    /// Gives the type of the value of a reduction or scan.
    pub fn value_type<T: DeviceType>(&mut self, _: Slot<T>) {
        self.entry.value_type = Some(T::cuda_type(self));
    }

    /// Gives the type of a term of the summary.
    pub fn term<T: DeviceType>(&mut self, term: usize, _: Slot<T>) {
        self.entry.term_types[term] = T::cuda_type(self).primitive();
    }

    /// Says which constant a term of the summary is.
    pub fn constant_term(&mut self, term: usize, placeholder: &str) {
        if let Some(&Replacement::Integer { primitive, value, .. }) =
            self.frame().placeholders.get(placeholder)
        {
            (self.entry.term_types[term], self.entry.term_values[term]) = (Some(primitive), Some(value));
        }
    }

    /// Gives the type that an access of the summary accumulates into.
    pub fn accumulated<T: DeviceType>(&mut self, access: usize, _: Slot<T>) {
        self.entry.accumulated[access] = T::cuda_type(self).primitive();
    }
}
