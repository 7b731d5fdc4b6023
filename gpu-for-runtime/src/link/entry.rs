//! The loop's own part of linking, which ends in a [`Program`].

use super::substitute::Replacement;
use super::{Claim, Describers, Frame, Linker, Slot, claims};
use crate::link::types::DeviceType;
use crate::model::summary::{Elements, Summary};
use crate::model::{Parameter, Primitive, Program, StrideShape};

/// What the loop's `describe` closure says besides its text.
#[derive(Default)]
pub(super) struct Entry {
    name: String,
    checks_overflow: bool,
    value_type: Option<String>,
    term_types: Vec<Option<Primitive>>,
    term_values: Vec<Option<i128>>,
    accumulated: Vec<Option<Primitive>>,
    /// The claims of the summary that have turned out to be false.
    pub withdrawn: Vec<Claim>,
}

/// An array with axes as the body sees it. Its shape is an argument whose number is known last.
pub(super) fn strided_place(argument: &str, rank: usize) -> String {
    format!("with_axes<{rank}>({argument}, shape_of({argument}))")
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
        let mut linker = Self { entry, open: vec![Frame::default()], ..Self::new() };
        linker.reserve_arguments(summary.captures.len());
        link(&mut linker);
        linker.define_indirections();
        let functions_known = linker.define_dispatchers();
        linker.define_indirections();
        let text = linker.text();
        let Entry { accumulated, checks_overflow, withdrawn, .. } = &mut linker.entry;
        withdrawn.extend(claims::custom_accumulations(summary, accumulated, *checks_overflow));
        let summary = claims::without(summary, withdrawn);

        let mut captures = std::mem::take(&mut linker.frame().captures);
        let mut parameters: Vec<_> =
            linker.parameters.into_iter().map(|it| it.expect("every capture is linked")).collect();
        for (k, spelling) in summary.captures.iter().enumerate() {
            parameters[k].looks_constant =
                !spelling.split('.').next().unwrap_or(spelling).contains(char::is_lowercase);
            // A body that only indexes an array takes the kernel's own view, which may be a faster one.
            if summary
                .accesses
                .iter()
                .all(|it| usize::from(it.capture) != k || it.elements != Elements::Whole)
            {
                let (argument, grid) = (format!("arg{k}"), linker.grids.iter().find(|grid| grid.0 == k));
                captures[k] = grid.map_or(argument.clone(), |&(_, rank)| strided_place(&argument, rank));
            }
        }
        linker.grids.sort_unstable();
        for (array, _) in linker.grids {
            let (placeholder, shape) = (format!("shape_of(arg{array})"), format!("arg{}", parameters.len()));
            captures.iter_mut().for_each(|place| *place = place.replace(&placeholder, &shape));
            parameters.push(Parameter { cuda_type: StrideShape::CUDA_TYPE.into(), looks_constant: false });
        }
        let Entry { name, checks_overflow, value_type, term_types, term_values, accumulated, .. } =
            linker.entry;
        let program = Program {
            name,
            summary,
            term_types,
            term_values,
            accumulated,
            index_types,
            parameters,
            value_type,
            text,
            captures,
            heavy: linker.loops,
            prints: linker.prints,
            facilities: linker.facilities,
            checks_overflow,
            refusal: linker.refusal.or_else(|| linker.cloning.refusal()),
            functions_known,
        };
        (program, Describers(linker.describers))
    }

    /// Names the loop. `closure` is the type name of a closure in it.
    ///
    /// # Safety
    /// The arguments must be true of the loop that is being linked.
    pub unsafe fn entry(&mut self, closure: &str, line: u32, checks_overflow: bool) {
        let path = closure.trim_end_matches("::{{closure}}");
        let path = if path.ends_with('>') { path.split('<').next().unwrap_or(path) } else { path };
        let function =
            path.rsplit("::").next().unwrap_or(path).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        self.entry.name = format!("gpu_for_{}_line_{line}", function.trim_matches('_'));
        self.entry.checks_overflow = checks_overflow;
    }

    /// Gives the type of the value of a reduction or scan.
    ///
    /// # Safety
    /// It must be true of the loop that is being linked.
    pub unsafe fn value_type<T: DeviceType>(&mut self, _: Slot<T>) {
        self.entry.value_type = Some(T::cuda_type(self));
    }

    /// Gives the type of a term of the summary.
    ///
    /// # Safety
    /// It must be true of the loop that is being linked.
    pub unsafe fn term<T: DeviceType>(&mut self, term: usize, _: Slot<T>) {
        self.entry.term_types[term] = Primitive::named(&T::cuda_type(self));
    }

    /// Says which constant a term of the summary is.
    ///
    /// # Safety
    /// It must be true of the loop that is being linked.
    pub unsafe fn constant_term(&mut self, term: usize, placeholder: &str) {
        if let Some(&Replacement::Integer { primitive, value, .. }) =
            self.frame().placeholders.get(placeholder)
        {
            (self.entry.term_types[term], self.entry.term_values[term]) = (Some(primitive), Some(value));
        }
    }

    /// Gives the type that an access of the summary accumulates into.
    ///
    /// # Safety
    /// It must be true of the loop that is being linked.
    pub unsafe fn accumulated<T: DeviceType>(&mut self, access: usize, _: Slot<T>) {
        self.entry.accumulated[access] = Primitive::named(&T::cuda_type(self));
    }
}
