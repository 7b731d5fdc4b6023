//! Collects the summary of each function, with what only rustc knows of it.

use super::substitute::Replacement;
use super::{Claim, Code, Linker, Linking, Slot, Trusted, claims};
use crate::link::types::DeviceType;
use crate::model::summary::{Access, Accumulation, CaptureId, Effect, Summary};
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
    /// The path of the module that has the code, which decides what fields it sees.
    pub module: &'static str,
    /// The parameters that may be arrays or hold some, with their types. Only their uses, and those of their parts,
    /// are among the accesses.
    pub parameters: Vec<(CaptureId, Ty)>,
    pub indexings: Vec<Indexing>,
}

/// An access that goes through an `Index` of the user's.
pub(super) struct Indexing {
    pub position: usize,
    /// As the tokens show it.
    pub access: Access,
    /// The types of the impl, if it is marked.
    pub operands: Option<(Ty, Ty)>,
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
            module: "",
            parameters: Vec::new(),
            indexings: Vec::new(),
        }
    }

    /// Whether each use of a parameter is listed, and it is a reference to an array.
    pub fn takes_array(&self, parameter: CaptureId) -> bool {
        self.type_of(parameter)
            .is_some_and(|ty| matches!(ty, Ty::Ref(it) if matches!(**it, Ty::Slice(_) | Ty::Array(..))))
    }

    /// Whether each use of a parameter is listed, and it is this struct or a reference to it.
    pub fn takes(&self, parameter: CaptureId, view: &Ty) -> bool {
        self.type_of(parameter).is_some_and(|ty| ty.is_or_borrows(view))
    }

    fn type_of(&self, parameter: CaptureId) -> Option<&Ty> {
        self.parameters.iter().find(|(position, _)| *position == parameter).map(|(_, ty)| ty)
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

    /// Gives the type of a parameter whose uses the summary lists.
    pub fn parameter<T: DeviceType>(&mut self, position: CaptureId, _: Slot<T>) {
        let ty = T::cuda_type(self);
        self.frame().draft.parameters.push((position, ty));
    }

    /// Gives the type of a term of the summary.
    #[inline(never)]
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
    #[inline(never)]
    pub fn accumulated<T: DeviceType>(&mut self, access: usize, _: Slot<T>) {
        let (ty, effect) = (T::cuda_type(self), self.frame().draft.summary.accesses[access].effect);
        let sums = matches!(effect, Effect::Accumulate(Accumulation::Add | Accumulation::Sub));
        let lanes = self.outline(&ty).filter(|it| it.sums_by_lanes && sums).and_then(|_| self.lanes_of(&ty));
        let total = lanes.and_then(|mut lanes| lanes.pop()).map_or(ty, |(_, lane)| lane);
        self.frame().draft.accumulated[access] = total.primitive();
    }
}

impl Linker {
    /// Keeps the summary of the function that is being described, without its false claims.
    pub(super) fn finish_draft(&mut self, module: &'static str) -> DraftId {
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
        draft.module = module;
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
