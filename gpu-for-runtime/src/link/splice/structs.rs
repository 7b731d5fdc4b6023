//! Follows a captured struct into its fields, through the methods and the `Index` impls that it is lent to.

use super::{InstanceId, Lent, Origin, Passed, Splicer, UNKNOWN, number};
use crate::link::drafts::Indexing;
use crate::link::views::NodeId;
use crate::model::summary::{
    Access, Argument, Call, CaptureId, Effect, Elements, LoopId, Operator, Part, Term, TermId,
};

impl Splicer<'_> {
    /// Adds what the parts of a function's parameters are to what those are.
    pub(super) fn with_parts(
        &mut self,
        instance: InstanceId,
        mut passed: Vec<Option<Passed>>,
    ) -> Vec<Option<Passed>> {
        let draft = self.instances[instance].draft;
        for part in draft.summary.parts.iter().filter(|_| instance > 0) {
            let found = match passed.get(usize::from(part.whole)).copied().flatten() {
                Some(Passed::Struct { node, mutable }) => {
                    match self.tree.field(node, part.fields[0], draft.module) {
                        Some(field) => self.passed_field(field, mutable),
                        None => Some(Passed::Behind { node, mutable }),
                    }
                }
                Some(Passed::Array(array)) => Some(Passed::Inside(array)),
                other => other,
            };
            passed.resize(passed.len().max(usize::from(part.capture) + 1), None);
            passed[usize::from(part.capture)] = found;
        }
        passed
    }

    fn passed_field(&mut self, node: NodeId, mutable: bool) -> Option<Passed> {
        if self.tree.struct_type(node).is_some() {
            return Some(Passed::Struct { node, mutable });
        }
        let capture = self.tree.argument(node)?;
        Some(Passed::Array(Lent { capture, mutable, window: None, leaf: Some(node) }))
    }

    /// The effect of an access, given that to name a field of type `&mut` is to reborrow it.
    pub(super) fn effect_on(&self, instance: InstanceId, node: NodeId, access: &Access) -> Effect {
        let is_named =
            (access.elements, access.effect, access.whole_element) == (Elements::Whole, Effect::Read, true);
        let is_field = self.part_of(instance, access.capture).is_some();
        if is_named && is_field && self.tree.is_reborrowed(node) { Effect::BorrowMut } else { access.effect }
    }

    /// Adds a use of a struct, or of something in it, that no summary follows further.
    pub(super) fn use_whole(&mut self, instance: InstanceId, passed: Passed, access: &Access) {
        match passed {
            Passed::Struct { node, mutable } | Passed::Behind { node, mutable } => {
                let effect = self.effect_on(instance, node, access);
                let is_struct = matches!(passed, Passed::Struct { .. });
                if is_struct && mutable && (effect, access.elements) == (Effect::Write, Elements::Whole) {
                    self.tree.replace(node);
                }
                self.escapes.push((node, mutable && effect.writes()));
            }
            Passed::Array(array) | Passed::Inside(array) => {
                let effect = if access.effect.writes() { Effect::BorrowMut } else { Effect::Borrow };
                self.add(array.carry(Access::whole(array.capture, effect)), array);
            }
        }
    }

    /// Follows `whole[index]` into the struct's own `Index` or `IndexMut`, and says whether it could.
    pub(super) fn index(
        &mut self,
        caller: InstanceId,
        position: usize,
        (node, mutable): (NodeId, bool),
        around: &[LoopId],
        always: bool,
    ) -> bool {
        let draft = self.instances[caller].draft;
        let all = Vec::from_iter(draft.indexings.iter().filter(|it| it.position == position));
        let [Indexing { access, operands: Some((whole, index)), .. }] = all[..] else { return false };
        let writes = draft.summary.accesses[position].effect.writes();
        let method = if writes && mutable { "index_mut" } else { "index" };
        let Some(&callee) = self.indexers.get(&(whole.clone(), method.into(), index.clone())) else {
            return false;
        };
        if self.tree.struct_type(node) != Some(whole)
            || !self.drafts[callee].takes(0, whole)
            || !self.has_room()
        {
            return false;
        }
        let index = if let Elements::One(index) = access.elements { index } else { UNKNOWN };
        let arguments = vec![Argument::Lent(number(position)), Argument::Value(index)].leak();
        let Access { guards, loops, always: is_sure, .. } = *access;
        let call = Call { callee: "", arguments, can_pause: false, guards, loops, always: is_sure };
        let instance = self.instantiate(callee, Origin::Call(caller, Box::leak(Box::new(call))));
        // The caller has a hook around the element, and passes none on.
        let is_hooked = draft.summary.terms[usize::from(index)] != Term::Unknown && access.whole_element;
        let is_copied = access.effect == if writes { Effect::Write } else { Effect::Read };
        self.instances[instance].has_hooks = false;
        self.instances[instance].result_effect = (is_hooked && is_copied).then_some(access.effect);
        self.body(instance, vec![Some(Passed::Struct { node, mutable })], around, always && is_sure);
        if let Some((element, array)) = self.instances[instance].result.take() {
            self.put(caller, position, element, array);
        }
        true
    }

    fn part_of(&self, instance: InstanceId, capture: CaptureId) -> Option<Part> {
        let parts = self.instances[instance].draft.summary.parts;
        parts.iter().find(|part| part.capture == capture && instance > 0).copied()
    }

    /// The captured struct, or the field of one, that a parameter or a part is.
    pub(super) fn node(&self, instance: InstanceId, capture: CaptureId) -> Option<NodeId> {
        let draft = self.instances[instance].draft;
        if instance == 0 {
            return self.tree.root(capture);
        } else if let Some(part) = self.part_of(instance, capture) {
            return self.tree.field(self.node(instance, part.whole)?, part.fields[0], draft.module);
        }
        let (caller, Argument::Lent(access)) = self.argument(instance, capture)? else { return None };
        let node =
            self.node(caller, self.instances[caller].draft.summary.accesses[usize::from(access)].capture)?;
        // A parameter of another type has the target of a `Deref`.
        self.tree.struct_type(node).is_none_or(|ty| draft.takes(capture, ty)).then_some(node)
    }

    /// The argument of the leaf that a part is.
    pub(super) fn leaf(&mut self, instance: InstanceId, capture: CaptureId) -> Option<CaptureId> {
        self.part_of(instance, capture)?;
        self.tree.argument(self.node(instance, capture)?)
    }

    /// One number of a parameter that is a tuple or an array of them, as an index of several axes is.
    pub(super) fn component(&mut self, instance: InstanceId, capture: CaptureId) -> Option<TermId> {
        let part = self.part_of(instance, capture)?;
        let (caller, Argument::Value(point)) = self.argument(instance, part.whole)? else { return None };
        let (mut rest, mut axes) = (self.term(caller, point), Vec::new());
        while let Term::Binary(Operator::Beside, before, last) = self.terms[usize::from(rest)].0 {
            axes.insert(0, last);
            rest = before;
        }
        axes.first()?;
        axes.insert(0, rest);
        axes.get(part.fields[0].parse::<usize>().ok()?).copied()
    }
}
