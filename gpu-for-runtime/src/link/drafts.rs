//! Collects the summary of each function, with what only rustc knows of it.

use super::substitute::Replacement;
use super::{Claim, Code, Linker, Linking, Slot, Trusted, claims};
use crate::link::types::DeviceType;
use crate::model::summary::Summary;
use crate::model::{Primitive, Ty};

/// A position in the linker's drafts.
pub type DraftId = usize;

/// The summary of the loop or of one function, before those of its callees are spliced in.
pub(super) struct Draft {
    pub summary: Summary,
    /// By term: the type of a literal, constant, cast or parameter.
    pub term_types: Vec<Option<Primitive>>,
    /// By term: the value of an integer constant.
    pub term_values: Vec<Option<i128>>,
    /// By access: the type that an accumulation changes, if that is a primitive.
    pub accumulated: Vec<Option<Primitive>>,
    /// The claims that have turned out to be false.
    pub withdrawn: Vec<Claim>,
    /// By call.
    pub callees: Vec<Code>,
}

impl Draft {
    pub fn new(summary: Summary) -> Self {
        Self {
            summary,
            term_types: vec![None; summary.terms.len()],
            term_values: vec![None; summary.terms.len()],
            accumulated: vec![None; summary.accesses.len()],
            withdrawn: Vec::new(),
            callees: Vec::new(),
        }
    }
}

impl Default for Draft {
    fn default() -> Self {
        Self::new(Summary::EMPTY)
    }
}

impl Trusted<'_> {
    /// Gives the summary of a function. A loop's comes from its site.
    pub fn summary(&mut self, summary: Summary) {
        self.frame().draft = Draft::new(summary);
    }

    /// Gives the type of a term of the summary.
    pub fn term<T: DeviceType>(&mut self, term: usize, _: Slot<T>) {
        self.frame().draft.term_types[term] = T::cuda_type(self).primitive();
    }

    /// Says which constant a term of the summary is.
    pub fn constant_term(&mut self, term: usize, placeholder: &str) {
        let frame = self.frame();
        if let Some(&Replacement::Integer { primitive, value, .. }) = frame.placeholders.get(placeholder) {
            (frame.draft.term_types[term], frame.draft.term_values[term]) = (Some(primitive), Some(value));
        }
    }

    /// Gives the type that an access of the summary accumulates into.
    pub fn accumulated<T: DeviceType>(&mut self, access: usize, _: Slot<T>) {
        self.frame().draft.accumulated[access] = T::cuda_type(self).primitive();
    }
}

impl Linker {
    /// Keeps the summary of the function that is being described, without its false claims.
    pub(super) fn finish_draft(&mut self) -> DraftId {
        let Linking { open, drafts, .. } = &mut **self;
        let frame = open.last_mut().expect("a function is being described");
        let mut draft = std::mem::take(&mut frame.draft);
        for (position, call) in draft.summary.calls.iter().enumerate() {
            let Some(Replacement::Call(callee)) = frame.placeholders.get_mut(call.callee) else {
                unreachable!("`{}` is a call", call.callee)
            };
            let takes_hooks = matches!(callee.code, Code::Summarised(it) if drafts[it].summary.takes_hooks);
            callee.hooks = (takes_hooks && draft.summary.takes_hooks).then_some(position);
            draft.callees.push(callee.code);
        }
        // A view cannot stand for a reference to a reference.
        if matches!(&frame.receiver, Some(Ty::Ref(target)) if matches!(**target, Ty::Ref(_))) {
            draft.summary.arrays = draft.summary.arrays.strip_prefix(&[0]).unwrap_or(draft.summary.arrays);
        }
        frame.open_ended |= !draft.summary.loops.is_empty();
        let checks_overflow = self.entry.checks_overflow;
        draft.withdrawn.extend(claims::custom_accumulations(
            &draft.summary,
            &draft.accumulated,
            checks_overflow,
        ));
        draft.summary = claims::without(draft.summary, &draft.withdrawn);
        self.drafts.push(draft);
        self.drafts.len() - 1
    }
}
