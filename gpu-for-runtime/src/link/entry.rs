//! The loop's own part of linking, which ends in a [`Program`].

use super::arguments::Arguments;
use super::drafts::Draft;
use super::splice::{Spliced, splice};
use super::{Code, Describers, Frame, Linker, Linking, Slot, Trusted};
use crate::link::types::DeviceType;
use crate::model::summary::Summary;
use crate::model::{Primitive, Program, Ty};

/// What the loop's `describe` closure says besides its text.
#[derive(Default)]
pub(super) struct Entry {
    name: String,
    pub checks_overflow: bool,
    value_type: Option<Ty>,
}

impl Linker {
    /// Links one instantiation of a loop. `link` records its captures and runs its `describe` closure.
    pub(crate) fn program(
        summary: &'static Summary,
        index_types: &'static [Primitive],
        link: &dyn Fn(&mut Self),
    ) -> (Program, Describers) {
        let root = Frame { draft: Draft::new(*summary), ..Frame::default() };
        let mut linker = Self(Box::new(Linking { open: vec![root], ..Linking::new() }));
        linker.reserve_arguments(summary.captures.len());
        link(&mut linker);
        linker.define_indirections();
        let functions_known = linker.define_dispatchers();
        linker.define_indirections();
        let linker: Linking = *linker.0.downcast().expect("it was made above");
        let text = linker.definitions.text(&linker.indirections);
        let captures =
            Vec::from_iter(linker.arguments.into_iter().map(|it| it.expect("every capture is linked")));

        let Code::Summarised(root) = linker.open[0].code else { unreachable!("the loop has been defined") };
        // A view is no slice, so neither a user's `Deref` or `Index` nor an array with axes could take it.
        let has_view = |capture: u16| {
            !linker.indirections.found && captures[usize::from(capture)].binding.axes().is_none()
        };
        let Spliced { summary, term_types, term_values, accumulated, hooks } =
            splice(&linker.drafts, root, &has_view);

        let arguments = Arguments { summary, captures };
        let Entry { name, checks_overflow, value_type } = linker.entry;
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
            hooks,
            captures: arguments.expressions(),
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
}
