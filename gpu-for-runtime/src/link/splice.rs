//! Makes one summary of the loop's and its callees', as if each call had been written inline.
//!
//! A callee's terms get its arguments in place of its parameters. Its accesses to an array that it was lent become
//! accesses to the capture, inside the guards and loops around the call. An array that cannot be followed stays
//! [`Elements::Whole`], which is always true.

use std::collections::HashMap;

use super::Code;
use super::drafts::{Draft, DraftId};
use crate::model::summary::{
    Access, Argument, Call, CaptureId, Edge, Effect, Elements, Guard, Handover, Loop, LoopId, Operator,
    Summary, Term, TermId, Window,
};
use crate::model::{Hook, HookKind, Primitive};

/// Calls can nest to an exponential number. None is followed once the summary has this many parts.
const MOST_PARTS: usize = 8192;
/// A plan compares every two accesses of an array, so no array is followed into a call after this many.
const MOST_ACCESSES: usize = 256;
/// Each edge costs a plan time too.
const MOST_EDGES: usize = 256;
/// A deeper term is unknown, which bounds the stack.
const DEEPEST_TERM: usize = 512;

const UNKNOWN: TermId = 0;

/// The summary of a program, with its tables.
pub(super) struct Spliced {
    pub summary: &'static Summary,
    pub term_types: Vec<Option<Primitive>>,
    pub term_values: Vec<Option<i128>>,
    pub accumulated: Vec<Option<Primitive>>,
    pub hooks: Vec<Hook>,
}

/// `drafts` has each function after its callees, and `root` is the loop's. `has_view` says whether the kernel can hand
/// a callee its own view of a capture. The loop's accesses and inner loops keep their numbers.
pub(super) fn splice(drafts: &[Draft], root: DraftId, has_view: &dyn Fn(CaptureId) -> bool) -> Spliced {
    let mut splicer = Splicer { drafts, has_view, is_called: vec![false; drafts.len()], ..Splicer::new() };
    splicer.intern(Term::Unknown, None, None);
    let own = &drafts[root].summary;
    let captures = (0..own.captures.len() as CaptureId)
        .map(|capture| Some(Lent { capture, mutable: true, window: None }));
    let instance = splicer.instantiate(root, Origin::Loop);
    splicer.body(instance, &Vec::from_iter(captures), &[], true);
    let nested_reduction = own.nested_reduction.map(|len| splicer.term(instance, len));

    // Operators and function values are reached by no call in a summary. They cost at least one run.
    for draft in (0..drafts.len()).rev() {
        if !splicer.is_called[draft] && splicer.has_room() {
            let instance = splicer.instantiate(draft, Origin::Unknown);
            splicer.body(instance, &[], &[], false);
        }
    }

    let Splicer { terms, accesses, loops, edges, divisors, operations, hooks, .. } = splicer;
    let mut accumulated = drafts[root].accumulated.clone();
    accumulated.resize(accesses.len(), None);
    let summary = Summary {
        terms: Vec::from_iter(terms.iter().map(|it| it.0)).leak(),
        accesses: accesses.leak(),
        loops: loops.leak(),
        operations,
        calls: &[],
        edges: edges.leak(),
        divisors: divisors.leak(),
        nested_reduction,
        ..*own
    };
    let (term_types, term_values) = terms.iter().map(|it| (it.1, it.2)).unzip();
    Spliced { summary: Box::leak(Box::new(summary)), term_types, term_values, accumulated, hooks }
}

/// A term, with its type and value where it has them.
type Typed = (Term, Option<Primitive>, Option<i128>);
/// A position in [`Splicer::instances`].
type InstanceId = usize;

struct Splicer<'a> {
    drafts: &'a [Draft],
    has_view: &'a dyn Fn(CaptureId) -> bool,
    /// By draft.
    is_called: Vec<bool>,
    instances: Vec<Instance<'a>>,
    terms: Vec<Typed>,
    numbers: HashMap<Typed, TermId>,
    depth: usize,
    accesses: Vec<Access>,
    loops: Vec<Loop>,
    edges: Vec<Edge>,
    divisors: Vec<CaptureId>,
    operations: u32,
    hooks: Vec<Hook>,
}

/// A function at one of the places where it is called.
struct Instance<'a> {
    draft: &'a Draft,
    origin: Origin,
    /// By term of the draft. A term is copied only when something needs it, since each costs every plan time.
    terms: Vec<Option<TermId>>,
    /// By call.
    callees: Vec<Option<InstanceId>>,
}

#[derive(Clone, Copy)]
enum Origin {
    Loop,
    Call(InstanceId, &'static Call),
    Unknown,
}

/// The capture of the loop that a parameter is, or is a part of.
#[derive(Clone, Copy)]
struct Lent {
    capture: CaptureId,
    /// Whether every reference on the way may be a `&mut`.
    mutable: bool,
    /// Which part, in the terms of the program.
    window: Option<Window>,
}

impl Lent {
    /// A callee's access, as one of the capture.
    fn carry(self, access: Access) -> Access {
        let effect = if access.effect.writes() && !self.mutable { Effect::Borrow } else { access.effect };
        Access { capture: self.capture, effect, ..access }
    }
}

impl<'a> Splicer<'a> {
    fn new() -> Self {
        Self {
            drafts: &[],
            has_view: &|_| false,
            is_called: Vec::new(),
            instances: Vec::new(),
            terms: Vec::new(),
            numbers: HashMap::new(),
            depth: 0,
            accesses: Vec::new(),
            loops: Vec::new(),
            edges: Vec::new(),
            divisors: Vec::new(),
            operations: 0,
            hooks: Vec::new(),
        }
    }

    /// Adds all that an instance does. `arrays` is by parameter, and `around` and `always` are the call's.
    fn body(&mut self, instance: InstanceId, arrays: &[Option<Lent>], around: &[LoopId], always: bool) {
        let Instance { draft, origin, .. } = self.instances[instance];
        let summary = &draft.summary;
        let first_loop = number(self.loops.len());
        let nested = |own: &[LoopId]| {
            Vec::from_iter(around.iter().copied().chain(own.iter().map(|id| first_loop + id)))
        };
        self.count(around, summary.operations);
        for (position, it) in summary.loops.iter().enumerate() {
            let parent = it.parent.map(|id| first_loop + id).or(around.last().copied());
            let (variable, step) =
                (self.term(instance, it.variable), it.step.map(|step| self.term(instance, step)));
            let handover = it.handover.filter(|_| self.can_pause(instance)).map(|handover| {
                self.hook(instance, HookKind::Loop, position, self.loops.len());
                let zipped = Vec::from_iter(handover.zipped.iter().map(|&len| self.term(instance, len)));
                Handover { zipped: zipped.leak(), ..handover }
            });
            self.loops.push(Loop { parent, variable, step, handover, ..*it });
        }
        for (position, &edge) in summary.edges.iter().enumerate() {
            if self.edges.len() < MOST_EDGES && !matches!(origin, Origin::Unknown) {
                let edge = self.edge(instance, edge);
                // The loop's own edges keep their numbers.
                if instance > 0 && self.is_void(edge) {
                    continue;
                }
                self.hook(instance, HookKind::Edge, position, self.edges.len());
                self.edges.push(edge);
            }
        }

        for (position, &access) in summary.accesses.iter().enumerate() {
            let Some(&Some(array)) = arrays.get(usize::from(access.capture)) else { continue };
            let is_lent =
                summary.calls.iter().any(|call| call.arguments.contains(&Argument::Lent(number(position))));
            let elements = if is_lent { Elements::Length } else { self.elements(instance, access.elements) };
            let mut access = Access { elements, ..array.carry(access) };
            if array.window.is_some() || !matches!(elements, Elements::Length | Elements::Whole) {
                (access.guards, access.loops) =
                    (self.guards(instance, access.guards).leak(), nested(access.loops).leak());
                access.always &= always;
            }
            if let Origin::Loop = origin {
                self.accesses.push(access);
            } else if let Some(number) = self.add(access, array) {
                self.hook(instance, HookKind::Access, position, number);
            }
        }
        for &divisor in summary.divisors {
            self.divisors
                .extend(self.captured_value(instance, divisor).filter(|it| !self.divisors.contains(it)));
        }
        for (position, call) in summary.calls.iter().enumerate() {
            self.call(instance, position, arrays, &nested(call.loops), always && call.always);
        }
    }

    fn call(
        &mut self,
        caller: InstanceId,
        position: usize,
        arrays: &[Option<Lent>],
        around: &[LoopId],
        always: bool,
    ) {
        let (draft, callee) = (self.instances[caller].draft, self.callee(caller, position));
        let takes = callee.map_or(&[][..], |it| self.instances[it].draft.summary.arrays);
        let mut passed = Vec::new();
        for (parameter, argument) in (0..).zip(draft.summary.calls[position].arguments) {
            let is_followed = takes.contains(&parameter) && self.accesses.len() < MOST_ACCESSES;
            let array_of = |capture: CaptureId| *arrays.get(usize::from(capture))?;
            let lent = match *argument {
                Argument::Slice(window)
                    if let Some(array) = array_of(window.capture).filter(|_| is_followed) =>
                {
                    self.part(caller, array, window)
                }
                Argument::Lent(access) => {
                    let access = draft.summary.accesses[usize::from(access)];
                    let Some(array) = array_of(access.capture) else { continue };
                    let is_followed =
                        is_followed && (array.window.is_some() || (self.has_view)(array.capture));
                    if !is_followed {
                        let loops =
                            if array.window.is_some() { around.to_vec().leak() } else { access.loops };
                        self.add(Access { loops, ..array.carry(access) }, array);
                    }
                    is_followed.then_some(Lent { mutable: array.mutable && access.effect.writes(), ..array })
                }
                _ => None,
            };
            passed.resize(parameter.into(), None);
            passed.push(lent);
        }
        match callee {
            Some(callee) => {
                if self.instances[callee].draft.summary.takes_hooks {
                    self.hooks.push(Hook {
                        instance: caller,
                        kind: HookKind::Call,
                        local: position,
                        number: callee,
                    });
                }
                self.body(callee, &passed, around, always);
            }
            None if draft.callees[position] == Code::Brief => {}
            None => {
                let parent = around.last().copied();
                self.loops.push(Loop {
                    parent,
                    variable: UNKNOWN,
                    step: None,
                    completes: false,
                    operations: 1,
                    handover: None,
                });
            }
        }
    }

    /// Adds a callee's access to an array, and gives its number. The borrow of a window answers for all of it, so
    /// only single elements of one are listed, and whatever else an inner loop uses.
    fn add(&mut self, mut access: Access, array: Lent) -> Option<usize> {
        if let Some(Window { start, end, first, .. }) = array.window {
            let index = match access.elements {
                Elements::One(index) | Elements::Within { index, .. } => self.sum(first, index),
                Elements::Range(..) | Elements::Whole if !access.loops.is_empty() => UNKNOWN,
                _ => return None,
            };
            access.elements = Elements::Within { start, end, index };
        }
        (access.elements != Elements::Length).then(|| {
            self.accesses.iter().position(|known| *known == access).unwrap_or_else(|| {
                self.accesses.push(access);
                self.accesses.len() - 1
            })
        })
    }

    /// A window that an instance takes of one of its arrays.
    fn part(&mut self, instance: InstanceId, array: Lent, window: Window) -> Option<Lent> {
        if self.instances[instance].draft.summary.terms[usize::from(window.len)] == Term::Unknown {
            return None;
        }
        let [start, end, first] = [window.start, window.end, window.first].map(|it| self.term(instance, it));
        let window = match array.window {
            Some(outer) => Window { first: self.sum(outer.first, first), mutable: window.mutable, ..outer },
            None => Window { start, end, first, ..window },
        };
        Some(Lent { mutable: array.mutable && window.mutable, window: Some(window), ..array })
    }

    fn sum(&mut self, a: TermId, b: TermId) -> TermId {
        if a == UNKNOWN || b == UNKNOWN {
            UNKNOWN
        } else {
            self.intern(Term::Binary(Operator::Add, a, b), None, None)
        }
    }

    fn elements(&mut self, instance: InstanceId, elements: Elements) -> Elements {
        let mut term = |id| self.term(instance, id);
        match elements {
            Elements::One(index) => Elements::One(term(index)),
            Elements::Range(start, end) => Elements::Range(term(start), term(end)),
            Elements::Within { start, end, index } => {
                Elements::Within { start: term(start), end: term(end), index: term(index) }
            }
            Elements::Length | Elements::Whole => elements,
        }
    }

    fn edge(&mut self, instance: InstanceId, edge: Edge) -> Edge {
        let mut term = |id| self.term(instance, id);
        match edge {
            Edge::Operation(id) => Edge::Operation(term(id)),
            Edge::Clamp(id) => Edge::Clamp(term(id)),
            Edge::Test(guards) => {
                let copy =
                    |guard: &Guard| Guard { left: term(guard.left), right: term(guard.right), ..*guard };
                Edge::Test(Vec::from_iter(guards.iter().map(copy)).leak())
            }
        }
    }

    /// Whether an edge of a callee can have no verdict, now that its parameters are known.
    fn is_void(&self, edge: Edge) -> bool {
        let term = |id: TermId| self.terms[usize::from(id)].0;
        let Edge::Operation(operation) = edge else { return false };
        match term(operation) {
            Term::Binary(Operator::Div, dividend, _) => term(dividend) != Term::Index(0),
            other => other == Term::Unknown,
        }
    }

    /// Whether every call on the way to an instance lets its loops be paused.
    fn can_pause(&self, instance: InstanceId) -> bool {
        match self.instances[instance].origin {
            Origin::Loop => true,
            Origin::Call(caller, call) => call.can_pause && self.can_pause(caller),
            Origin::Unknown => false,
        }
    }

    fn hook(&mut self, instance: InstanceId, kind: HookKind, local: usize, number: usize) {
        self.hooks.extend((instance > 0).then_some(Hook { instance, kind, local, number }));
    }

    fn count(&mut self, around: &[LoopId], operations: u32) {
        match around.last() {
            Some(&innermost) => self.loops[usize::from(innermost)].operations += operations,
            None => self.operations += operations,
        }
    }

    fn has_room(&self) -> bool {
        self.instances.len() + self.terms.len() + self.accesses.len() + self.loops.len() < MOST_PARTS
    }

    fn instantiate(&mut self, draft: DraftId, origin: Origin) -> InstanceId {
        self.is_called[draft] = true;
        let draft = &self.drafts[draft];
        let (terms, callees) = (vec![None; draft.summary.terms.len()], vec![None; draft.callees.len()]);
        self.instances.push(Instance { draft, origin, terms, callees });
        self.instances.len() - 1
    }

    fn callee(&mut self, caller: InstanceId, call: usize) -> Option<InstanceId> {
        let draft = self.instances[caller].draft;
        if let (None, Code::Summarised(callee)) = (self.instances[caller].callees[call], draft.callees[call])
            && self.has_room()
        {
            let instance = self.instantiate(callee, Origin::Call(caller, &draft.summary.calls[call]));
            self.instances[caller].callees[call] = Some(instance);
        }
        self.instances[caller].callees[call]
    }

    /// The guards around each call on the way to an instance, and then these of its own.
    fn guards(&mut self, instance: InstanceId, own: &[Guard]) -> Vec<Guard> {
        let mut all = match self.instances[instance].origin {
            Origin::Call(caller, call) => self.guards(caller, call.guards),
            Origin::Loop | Origin::Unknown => Vec::new(),
        };
        for guard in own {
            let (left, right) = (self.term(instance, guard.left), self.term(instance, guard.right));
            all.extend((left != UNKNOWN && right != UNKNOWN).then_some(Guard { left, right, ..*guard }));
        }
        all
    }

    /// The caller and what it passes for a parameter, if the instance has a caller and that knows anything.
    fn argument(&self, instance: InstanceId, parameter: CaptureId) -> Option<(InstanceId, Argument)> {
        let Origin::Call(caller, call) = self.instances[instance].origin else { return None };
        Some((caller, *call.arguments.get(usize::from(parameter))?))
    }

    /// The capture of the loop that a parameter is a copy of, or a reference to.
    fn captured_value(&self, instance: InstanceId, parameter: CaptureId) -> Option<CaptureId> {
        if let Origin::Loop = self.instances[instance].origin {
            return Some(parameter);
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

    /// The length of what a parameter refers to.
    fn len(&mut self, instance: InstanceId, parameter: CaptureId) -> TermId {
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

    fn term(&mut self, instance: InstanceId, id: TermId) -> TermId {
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
            Term::Capture(parameter) => match self.argument(instance, parameter) {
                _ if let Some(capture) = self.captured_value(instance, parameter) => {
                    return self.intern(Term::Capture(capture), None, None);
                }
                Some((caller, Argument::Value(term))) if self.term(caller, term) != UNKNOWN => {
                    return self.term(caller, term);
                }
                _ => Term::Unknown,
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
                match (self.term(instance, left), self.term(instance, right)) {
                    (UNKNOWN, _) | (_, UNKNOWN) => Term::Unknown,
                    (left, right) => Term::Binary(operator, left, right),
                }
            }
            Term::Negate(operand) => Term::Negate(self.term(instance, operand)),
            Term::Cast(operand) => Term::Cast(self.term(instance, operand)),
            leaf @ (Term::Unknown | Term::Index(_) | Term::Literal(_) | Term::Constant) => leaf,
        };
        self.intern(term, ty, value)
    }

    fn intern(&mut self, term: Term, ty: Option<Primitive>, value: Option<i128>) -> TermId {
        let typed = (term, ty, value);
        self.numbers.get(&typed).copied().unwrap_or_else(|| {
            let id = self.fresh(typed);
            self.numbers.insert(typed, id);
            id
        })
    }

    fn fresh(&mut self, typed: Typed) -> TermId {
        self.terms.push(typed);
        number(self.terms.len() - 1)
    }
}

fn number(position: usize) -> u16 {
    position.try_into().expect("a body has fewer than 65,536 of anything")
}
