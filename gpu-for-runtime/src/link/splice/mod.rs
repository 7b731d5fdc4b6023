//! Makes one summary of the loop's and its callees', as if each call had been written inline.
//!
//! A callee's terms get its arguments in place of its parameters. Its accesses to an array that it was lent become
//! accesses to the capture, inside the guards and loops around the call. An array that cannot be followed stays
//! [`Elements::Whole`], which is always true.

mod structs;
mod terms;

use std::collections::HashMap;

use super::Code;
use super::drafts::{Draft, DraftId};
use super::views::{NodeId, Tree};
use crate::model::summary::{
    Access, Argument, Call, CaptureId, Edge, Effect, Elements, Guard, Handover, Loop, LoopId, Operator,
    Summary, Term, TermId, Window,
};
use crate::model::{Hook, HookKind, Primitive, Ty};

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
    /// It has neither captures nor accesses yet.
    pub summary: Summary,
    pub accesses: Vec<Access>,
    pub term_types: Vec<Option<Primitive>>,
    pub term_values: Vec<Option<i128>>,
    pub accumulated: Vec<Option<Primitive>>,
    pub hooks: Vec<Hook>,
}

/// The drafts of each `index` and `index_mut`, by its name between its operands.
pub(super) type Indexers = HashMap<(Ty, String, Ty), DraftId>;

/// `drafts` has each function after its callees, and `root` is the loop's. `has_views` says whether the kernel can hand
/// a callee its own view of an array. The loop's accesses and inner loops keep their numbers.
pub(super) fn splice(
    drafts: &[Draft],
    root: DraftId,
    indexers: &Indexers,
    tree: &mut Tree,
    has_views: bool,
) -> Spliced {
    let own = &drafts[root].summary;
    let all = 0..number(tree.arguments.len());
    let mut splicer = Splicer::new(drafts, indexers, tree, has_views);
    splicer.intern(Term::Unknown, None, None);
    let captures = Vec::from_iter(all.clone().map(|capture| match splicer.tree.root(capture) {
        Some(node) => Passed::Struct { node, mutable: true },
        None => Passed::Array(Lent { capture, mutable: true, window: None, leaf: None }),
    }));
    let instance = splicer.instantiate(root, Origin::Loop);
    splicer.accesses.extend(
        own.accesses
            .iter()
            .map(|it| Access { elements: Elements::Length, ..Access::whole(it.capture, Effect::Read) }),
    );
    splicer.body(instance, captures.iter().copied().map(Some).collect(), &[], true);
    // A function value reads all that it captures.
    for capture in all.skip(own.captures.len()) {
        splicer.use_whole(instance, captures[usize::from(capture)], &Access::whole(capture, Effect::Borrow));
    }
    for (node, mutable) in std::mem::take(&mut splicer.escapes) {
        let uses = splicer.tree.escape(node, mutable);
        splicer.accesses.extend(uses);
    }
    let nested_reduction = own.nested_reduction.map(|len| splicer.term(instance, len));

    // Operators and function values are reached by no call in a summary. They cost at least one run.
    for draft in (0..drafts.len()).rev() {
        if !splicer.is_called[draft] && splicer.has_room() {
            let instance = splicer.instantiate(draft, Origin::Unknown);
            splicer.body(instance, Vec::new(), &[], false);
        }
    }

    let Splicer { terms, accesses, loops, edges, divisors, operations, hooks, .. } = splicer;
    let mut accumulated = drafts[root].accumulated.clone();
    accumulated.resize(accesses.len(), None);
    let summary = Summary {
        terms: Vec::from_iter(terms.iter().map(|it| it.0)).leak(),
        loops: loops.leak(),
        operations,
        calls: &[],
        edges: edges.leak(),
        divisors: divisors.leak(),
        nested_reduction,
        ..*own
    };
    let (term_types, term_values) = terms.iter().map(|it| (it.1, it.2)).unzip();
    Spliced { summary, accesses, term_types, term_values, accumulated, hooks }
}

/// A term, with its type and value where it has them.
type Typed = (Term, Option<Primitive>, Option<i128>);
/// A position in [`Splicer::instances`].
type InstanceId = usize;

struct Splicer<'a> {
    drafts: &'a [Draft],
    indexers: &'a Indexers,
    tree: &'a mut Tree,
    has_views: bool,
    /// The structs that code with no summary gets, each with whether that is mutably.
    escapes: Vec<(NodeId, bool)>,
    /// By draft.
    is_called: Vec<bool>,
    instances: Vec<Instance<'a>>,
    terms: Vec<Typed>,
    numbers: HashMap<Typed, TermId>,
    depth: usize,
    accesses: Vec<Access>,
    /// Where each access is first listed.
    positions: HashMap<Access, usize>,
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
    /// Whether hooks are passed to it, so that a schedule can serve its accesses.
    has_hooks: bool,
    /// Set if the caller copies or assigns the element that it returns. That access is then the caller's.
    result_effect: Option<Effect>,
    result: Option<(Access, Lent)>,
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
    /// Set if it was reached through a struct.
    leaf: Option<NodeId>,
}

/// What a parameter, or a part of one, is to the loop.
#[derive(Clone, Copy)]
enum Passed {
    /// An argument of the kernel.
    Array(Lent),
    /// A field of one that is a value.
    Inside(Lent),
    Struct {
        node: NodeId,
        mutable: bool,
    },
    /// Something behind a struct's `Deref`.
    Behind {
        node: NodeId,
        mutable: bool,
    },
}

impl Lent {
    /// A callee's access, as one of the capture.
    fn carry(self, access: Access) -> Access {
        let effect = match access.effect {
            effect if effect.writes() && !self.mutable => Effect::Borrow,
            Effect::Write if access.elements == Elements::Whole => Effect::BorrowMut,
            effect => effect,
        };
        Access { capture: self.capture, effect, ..access }
    }
}

impl<'a> Splicer<'a> {
    fn new(drafts: &'a [Draft], indexers: &'a Indexers, tree: &'a mut Tree, has_views: bool) -> Self {
        Self {
            drafts,
            indexers,
            tree,
            has_views,
            escapes: Vec::new(),
            is_called: vec![false; drafts.len()],
            instances: Vec::new(),
            terms: Vec::new(),
            numbers: HashMap::new(),
            depth: 0,
            accesses: Vec::new(),
            positions: HashMap::new(),
            loops: Vec::new(),
            edges: Vec::new(),
            divisors: Vec::new(),
            operations: 0,
            hooks: Vec::new(),
        }
    }

    /// Adds all that an instance does. `passed` is by parameter, and `around` and `always` are the call's.
    fn body(&mut self, instance: InstanceId, passed: Vec<Option<Passed>>, around: &[LoopId], always: bool) {
        let Instance { draft, origin, has_hooks, result_effect, .. } = self.instances[instance];
        let passed = self.with_parts(instance, passed);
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
            if self.edges.len() < MOST_EDGES && has_hooks && !matches!(origin, Origin::Unknown) {
                let edge = self.edge(instance, edge);
                // The loop's own edges keep their numbers.
                if instance > 0 && self.is_void(edge) {
                    continue;
                }
                self.hook(instance, HookKind::Edge, position, self.edges.len());
                self.edges.push(edge);
            }
        }

        let (mut lent, mut indexed) = (vec![false; summary.accesses.len()], Vec::new());
        for argument in summary.calls.iter().flat_map(|call| call.arguments) {
            if let Argument::Lent(position) = *argument {
                lent[usize::from(position)] = true;
            }
        }
        for (position, &access) in summary.accesses.iter().enumerate() {
            let Some(&Some(target)) = passed.get(usize::from(access.capture)) else { continue };
            let is_lent = lent[position];
            let array = match target {
                Passed::Array(array) => array,
                _ if is_lent || matches!(access.elements, Elements::Within { .. }) => continue,
                _ => {
                    indexed.push((position, target));
                    continue;
                }
            };
            let elements = if is_lent { Elements::Length } else { self.elements(instance, access.elements) };
            let effect = array.leaf.map_or(access.effect, |leaf| self.effect_on(instance, leaf, &access));
            let mut access = Access { elements, ..array.carry(Access { effect, ..access }) };
            if array.window.is_some() || !matches!(elements, Elements::Length | Elements::Whole) {
                (access.guards, access.loops) =
                    (self.guards(instance, access.guards).leak(), nested(access.loops).leak());
                access.always &= always;
            }
            match result_effect.filter(|_| summary.returned == Some(number(position))) {
                Some(effect) if matches!(elements, Elements::One(_)) && access.whole_element => {
                    self.instances[instance].result = Some((Access { effect, ..access }, array));
                }
                _ => self.put(instance, position, access, array),
            }
        }
        for (position, target) in indexed {
            let access = &summary.accesses[position];
            let is_followed = matches!(target, Passed::Struct { node, mutable }
                if self.index(instance, position, (node, mutable), &nested(access.loops), always));
            if !is_followed {
                self.use_whole(instance, target, access);
            }
        }
        for &divisor in summary.divisors {
            let capture = self.captured_value(instance, divisor).filter(|it| !self.divisors.contains(it));
            self.divisors.extend(capture);
        }
        for (position, call) in summary.calls.iter().enumerate() {
            self.call(instance, position, &passed, &nested(call.loops), always && call.always);
        }
    }

    /// Lists the access at this position of an instance.
    fn put(&mut self, instance: InstanceId, position: usize, mut access: Access, array: Lent) {
        if instance == 0 {
            array.leaf.into_iter().for_each(|leaf| self.tree.reach(leaf));
            self.accesses[position] = access;
            self.positions.entry(access).or_insert(position);
            return;
        } else if !self.instances[instance].has_hooks {
            // A schedule serves only single elements.
            (access.elements, access.effect) = match access.elements {
                Elements::One(index) => {
                    let one = self.intern(Term::Literal(1), Some(Primitive::Usize), None);
                    let effect = if access.effect.writes() { Effect::BorrowMut } else { Effect::Borrow };
                    let is_flat = self.tree.arguments[usize::from(array.capture)].binding.axes().is_none();
                    let is_known = is_flat && index != UNKNOWN;
                    (
                        if is_known {
                            Elements::Range(index, self.sum(index, one))
                        } else {
                            Elements::One(UNKNOWN)
                        },
                        effect,
                    )
                }
                Elements::Within { start, end, .. } => {
                    (Elements::Within { start, end, index: UNKNOWN }, access.effect)
                }
                other => (other, access.effect),
            };
        }
        if let Some(number) = self.add(access, array) {
            self.hook(instance, HookKind::Access, position, number);
        }
    }

    fn call(
        &mut self,
        caller: InstanceId,
        position: usize,
        own: &[Option<Passed>],
        around: &[LoopId],
        always: bool,
    ) {
        let (draft, callee) = (self.instances[caller].draft, self.callee(caller, position));
        let of_callee =
            callee.map(|it| self.instances[it].draft).filter(|_| self.accesses.len() < MOST_ACCESSES);
        let mut passed = Vec::new();
        for (parameter, argument) in (0..).zip(draft.summary.calls[position].arguments) {
            let takes_array = of_callee.is_some_and(|it| it.takes_array(parameter));
            let target_of = |capture: CaptureId| *own.get(usize::from(capture))?;
            let lent = match *argument {
                Argument::Slice(window)
                    if takes_array && let Some(Passed::Array(array)) = target_of(window.capture) =>
                {
                    self.part(caller, array, window).map(Passed::Array)
                }
                Argument::Lent(access) => {
                    let access = draft.summary.accesses[usize::from(access)];
                    match target_of(access.capture) {
                        Some(Passed::Array(array)) => {
                            self.lend(caller, access, array, takes_array, around).map(Passed::Array)
                        }
                        Some(Passed::Struct { node, mutable })
                            if of_callee
                                .zip(self.tree.struct_type(node))
                                .is_some_and(|(it, ty)| it.takes(parameter, ty)) =>
                        {
                            let mutable = mutable && self.effect_on(caller, node, &access).writes();
                            Some(Passed::Struct { node, mutable })
                        }
                        other => other.and_then(|target| {
                            self.use_whole(caller, target, &access);
                            None
                        }),
                    }
                }
                _ => None,
            };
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
                self.body(callee, passed, around, always);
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

    /// An array as a callee gets it. If that is not followed, it counts as used whole.
    fn lend(
        &mut self,
        caller: InstanceId,
        access: Access,
        array: Lent,
        is_taken: bool,
        around: &[LoopId],
    ) -> Option<Lent> {
        let effect = array.leaf.map_or(access.effect, |leaf| self.effect_on(caller, leaf, &access));
        // A view is no slice, so neither a user's `Deref` or `Index` nor an array with axes could take it.
        let has_view =
            self.has_views && self.tree.arguments[usize::from(array.capture)].binding.axes().is_none();
        if is_taken && (array.window.is_some() || has_view) {
            return Some(Lent { mutable: array.mutable && effect.writes(), ..array });
        }
        let loops = if array.window.is_some() { around.to_vec().leak() } else { access.loops };
        self.add(Access { loops, ..array.carry(Access { effect, ..access }) }, array);
        None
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
            array.leaf.into_iter().for_each(|leaf| self.tree.reach(leaf));
            *self.positions.entry(access).or_insert_with(|| {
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
        let passes_hooks = |it: &Instance<'_>| it.has_hooks && it.draft.summary.takes_hooks;
        let has_hooks = !matches!(origin, Origin::Call(caller, _) if !passes_hooks(&self.instances[caller]));
        self.instances.push(Instance {
            draft,
            origin,
            terms,
            callees,
            has_hooks,
            result_effect: None,
            result: None,
        });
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
}

fn number(position: usize) -> u16 {
    position.try_into().expect("a body has fewer than 65,536 of anything")
}
