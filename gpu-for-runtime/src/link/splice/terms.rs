//! Restates a callee's terms in those of the loop, with its arguments for its parameters.

use super::*;

impl Splicer<'_> {
    /// The caller and what it passes for a parameter, if the instance has a caller and that knows anything.
    pub(super) fn argument(
        &self,
        instance: InstanceId,
        parameter: CaptureId,
    ) -> Option<(InstanceId, Argument)> {
        let Origin::Call(caller, call) = self.instances[instance].origin else { return None };
        Some((caller, *call.arguments.get(usize::from(parameter))?))
    }

    /// The capture of the loop that a parameter is a copy of, or a reference to.
    pub(super) fn captured_value(&mut self, instance: InstanceId, parameter: CaptureId) -> Option<CaptureId> {
        if let Origin::Loop = self.instances[instance].origin {
            return Some(parameter);
        } else if let Some(leaf) = self.leaf(instance, parameter) {
            return Some(leaf);
        }
        let (caller, argument) = self.argument(instance, parameter)?;
        let summary = &self.instances[caller].draft.summary;
        match argument {
            Argument::Lent(access) => {
                self.captured_value(caller, summary.accesses[usize::from(access)].capture)
            }
            Argument::Value(term) if let Term::Capture(it) = summary.terms[usize::from(term)] => {
                self.captured_value(caller, it)
            }
            _ => None,
        }
    }

    /// The value of a parameter, or of a part of one.
    pub(super) fn value(&mut self, instance: InstanceId, parameter: CaptureId) -> TermId {
        if let Some(capture) = self.captured_value(instance, parameter) {
            return self.intern(Term::Capture(capture), None, None);
        }
        match self.argument(instance, parameter) {
            Some((caller, Argument::Value(term))) => self.term(caller, term),
            Some((caller, Argument::Lent(access))) => {
                self.value(caller, self.instances[caller].draft.summary.accesses[usize::from(access)].capture)
            }
            _ => self.component(instance, parameter).unwrap_or(UNKNOWN),
        }
    }

    /// The length of what a parameter refers to.
    pub(super) fn len(&mut self, instance: InstanceId, parameter: CaptureId) -> TermId {
        match self.argument(instance, parameter) {
            Some((caller, Argument::Slice(window))) => self.term(caller, window.len),
            Some((caller, Argument::Lent(access))) => {
                self.len(caller, self.instances[caller].draft.summary.accesses[usize::from(access)].capture)
            }
            _ => self
                .captured_value(instance, parameter)
                .map_or(UNKNOWN, |it| self.intern(Term::Len(it), None, None)),
        }
    }

    pub(super) fn term(&mut self, instance: InstanceId, id: TermId) -> TermId {
        let id = usize::from(id);
        if let Some(known) = self.instances[instance].terms[id] {
            return known;
        }
        self.depth += 1;
        let copied = if self.depth < DEEPEST_TERM { self.copy_term(instance, id) } else { UNKNOWN };
        self.depth -= 1;
        *self.instances[instance].terms[id].insert(copied)
    }

    fn copy_term(&mut self, instance: InstanceId, id: usize) -> TermId {
        let draft = self.instances[instance].draft;
        let (ty, value) = (draft.term_types[id], draft.term_values[id]);
        let term = match draft.summary.terms[id] {
            Term::Capture(parameter) => match self.value(instance, parameter) {
                UNKNOWN => Term::Unknown,
                known => return known,
            },
            Term::Len(parameter) => return self.len(instance, parameter),
            Term::AxisLen(parameter, axis) => {
                self.captured_value(instance, parameter).map_or(Term::Unknown, |it| Term::AxisLen(it, axis))
            }
            Term::Result(call) => {
                let Some(callee) = self.callee(instance, call.into()) else { return UNKNOWN };
                return self.term(callee, self.instances[callee].draft.summary.result);
            }
            Term::Inner { start, end, inclusive } => {
                let (start, end) = (self.term(instance, start), self.term(instance, end));
                // Two loops with the same bounds have different variables.
                return self.fresh((Term::Inner { start, end, inclusive }, None, None));
            }
            Term::Binary(operator, left, right) => {
                let is_point = |term| matches!(term, Term::Binary(Operator::Beside, ..));
                let was_point = is_point(draft.summary.terms[usize::from(left)]);
                match (self.term(instance, left), self.term(instance, right)) {
                    (UNKNOWN, _) | (_, UNKNOWN) => Term::Unknown,
                    // A tuple inside a tuple has no more axes for that.
                    (left, _) if !was_point && is_point(self.terms[usize::from(left)].0) => Term::Unknown,
                    (left, right) => Term::Binary(operator, left, right),
                }
            }
            Term::Either(a, b) => match (self.term(instance, a), self.term(instance, b)) {
                (UNKNOWN, _) | (_, UNKNOWN) => Term::Unknown,
                (a, b) => return self.fresh((Term::Either(a, b), None, None)),
            },
            Term::Negate(operand) => Term::Negate(self.term(instance, operand)),
            Term::Cast(operand) => Term::Cast(self.term(instance, operand)),
            leaf @ (Term::Unknown | Term::Index(_) | Term::Literal(_) | Term::Constant) => leaf,
        };
        self.intern(term, ty, value)
    }

    pub(super) fn intern(&mut self, term: Term, ty: Option<Primitive>, value: Option<i128>) -> TermId {
        let typed = (term, ty, value);
        self.numbers.get(&typed).copied().unwrap_or_else(|| {
            let id = self.fresh(typed);
            self.numbers.insert(typed, id);
            id
        })
    }

    pub(super) fn fresh(&mut self, typed: Typed) -> TermId {
        self.terms.push(typed);
        number(self.terms.len() - 1)
    }
}
