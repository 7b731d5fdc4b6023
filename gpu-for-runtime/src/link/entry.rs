//! The loop's own part of linking, which ends in a [`Program`].

use super::arguments::Arguments;
use super::captures::{Binding, Linked};
use super::drafts::Draft;
use super::operators;
use super::splice::{Spliced, splice};
use super::substitute::Replacement;
use super::views::{Packer, Tree};
use super::{Claim, Code, Describers, Frame, Hazard, Linker, Linking, Slot, Trusted, claims};
use crate::cxx::writer::Writer;
use crate::link::types::DeviceType;
use crate::model::leaves::Packing;
use crate::model::summary::Summary;
use crate::model::{Primitive, Program, RadixKey, Ty};

/// What the loop's `describe` closure says besides its text.
#[derive(Default)]
pub(super) struct Entry {
    name: String,
    pub checks_overflow: bool,
    value_type: Option<Ty>,
    radix_key: Option<RadixKey>,
    shared_locals: Vec<usize>,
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
        let captures =
            std::mem::take(&mut linker.arguments).into_iter().map(|it| it.expect("every capture is linked"));
        let Code::Summarised(root) = linker.open[0].code else { unreachable!("the loop has been defined") };
        let (own, module) = (summary.captures.len(), linker.drafts[root].module);
        let mut tree = Tree::new(&mut linker, captures.collect(), summary, module);
        for argument in &tree.arguments {
            linker.hold(&argument.cuda_type);
        }
        let linker: Linking = *linker.0.downcast().expect("it was made above");
        let mut text = linker.definitions.text(&linker.indirections);
        let is_nested = tree.arguments.iter().any(|it| it.nested.is_some());
        if is_nested {
            tree.mentions = linker.definitions.mentions();
        }
        let Spliced { summary, mut accesses, term_types, term_values, accumulated, hooks } =
            splice(&linker.drafts, root, &linker.indexers, &mut tree, !linker.indirections.found);
        let leaves = tree.finish(&mut accesses, linker.views.moves_references);
        let (captures, accesses) = (tree.names.clone().leak(), accesses.leak());
        let operations = summary.operations.saturating_add(linker.foreigners.operations);
        let mut summary = Summary { captures, accesses, operations, parts: &[], ..summary };
        // A user's `IndexMut` may lead two indices to one place.
        let may_collide =
            linker.indirections.found || linker.drafts[root].withdrawn.contains(&Claim::NoCollision);
        summary.phases.iter_mut().for_each(|phases| phases.updates_collide |= may_collide);
        // Without phases, the threads of a group repeat all that comes before the reductions.
        let repeats_calls =
            summary.phases.is_none() || linker.drafts[root].withdrawn.contains(&Claim::Repetition);
        if repeats_calls && (linker.prints || linker.changes_atomics && linker.hides_atomics) {
            summary = claims::unshared(
                summary,
                "each thread would repeat a call that may print or change an atomic",
            );
        }
        let summary = &*Box::leak(Box::new(summary));
        let packings = pack(&mut tree, summary, linker.views.moves_references, &mut text);
        let refusal = linker.refusal.or(tree.refusal.take()).or_else(|| linker.cloning.refusal());
        let refusal = refusal.or_else(|| linker.views.refusal(&text));
        // Only marked code is known to leave alone the fields that threads cannot share.
        let is_unmarked =
            refusal.is_some() && (is_nested || !linker.views.is_empty()) || linker.views.has_unmarked_deref;
        let is_written = |(arg, _): &(usize, Packing)| summary.uses(*arg).any(|(_, it)| it.effect.writes());
        let unwatched = (cfg!(feature = "race-check") && packings.iter().any(is_written))
            .then_some("the race checker cannot watch an array of arrays");
        let arguments = Arguments { summary, tree: &tree, own };
        let Entry { name, checks_overflow, value_type, radix_key, shared_locals } = linker.entry;
        let program = Program {
            name,
            summary,
            term_types,
            term_values,
            accumulated,
            index_types,
            parameters: arguments.parameters(),
            value_type,
            radix_key,
            text,
            hooks,
            captures: arguments.expressions(),
            prints: linker.prints,
            changes_atomics: linker.changes_atomics,
            facilities: linker.facilities,
            checks_overflow,
            refusal,
            leaves,
            packings,
            serial: tree
                .serial
                .or(unwatched)
                .or(is_unmarked.then_some("it uses a struct with arrays in a way that a GPU cannot")),
            functions_known,
            may_panic: linker.hazard > if checks_overflow { Hazard::None } else { Hazard::Overflow },
            tables: linker.tables,
            shared_locals,
            largest_value: linker.largest_value,
        };
        (program, Describers(linker.describers))
    }
}

fn radix_key(ty: &Ty, is_descending: bool, is_partial: bool) -> Option<RadixKey> {
    match ty.referent() {
        Ty::Wrapper(_, inner) => radix_key(inner, is_descending, is_partial),
        key => Some(RadixKey { bytes: key.primitive()?.size(), is_descending, is_partial }),
    }
}

/// The packing of each nested array. The text gets a check of each one's size.
fn pack(
    tree: &mut Tree,
    summary: &Summary,
    moves_references: bool,
    text: &mut String,
) -> Vec<(usize, Packing)> {
    let mut packings = Vec::new();
    for (position, Linked { cuda_type, binding, nested }) in tree.arguments.iter().enumerate() {
        let Some(item) = nested.filter(|_| !matches!(binding.referent(), Binding::Struct { .. })) else {
            continue;
        };
        let is_written = summary.uses(position).any(|(_, access)| access.effect.writes());
        let (packing, obstacle) = Packer::pack(item, &tree.mentions, is_written, moves_references);
        let name = summary.captures[position];
        tree.refusal =
            tree.refusal.take().or(obstacle.map(|reason| format!("it captures `{name}`, and {reason}")));
        let size = packing.element.layout.size;
        *text +=
            &Writer::text(|out| out.statement(format_args!("static_assert(sizeof({cuda_type}) == {size})")));
        packings.push((position, packing));
    }
    packings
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

    /// Gives the size of the next local that the threads of a group share.
    pub fn shared_local(&mut self, bytes: usize) {
        self.entry.shared_locals.push(bytes);
    }

    /// Gives the type of a sort's key.
    pub fn sort_key<K: DeviceType + PartialOrd>(&mut self, _: Slot<K>) {
        self.comparison::<operators::PartialOrd, K>();
        self.entry.radix_key = radix_key(&self.held_type::<K>(), false, false);
    }

    /// Says that a sort's closure compares `loop_key`s by the first of these calls, and passes the result to the others.
    pub fn compared_key(&mut self, calls: &[&str], is_descending: bool, is_partial: bool) {
        let placeholders = &self.frame().placeholders;
        let std_callee = |call: &str| match &placeholders[call] {
            Replacement::Call(callee) if callee.is_std => Some(callee),
            _ => None,
        };
        let callees: Option<Vec<_>> = calls.iter().copied().map(std_callee).collect();
        self.entry.radix_key =
            callees.and_then(|all| radix_key(all[0].owner.as_ref()?, is_descending, is_partial));
    }

    /// Gives the type of the value of a reduction or scan.
    pub fn value_type<T: DeviceType>(&mut self, _: Slot<T>) {
        self.entry.value_type = Some(self.held_type::<T>());
    }
}
