//! The summary: what the tokens show of how a loop uses its captures, or a function its parameters.
//!
//! The runtime's `unsafe` code trusts it, so where the tokens leave any doubt it says "unknown".

mod accesses;
mod calls;
mod chains;
mod dependence;
mod fusion;
mod guards;
mod hooks;
mod interior;
mod loops;
mod overwrites;
mod phases;
mod places;
mod shared_loop;
mod sharing;
mod stretches;
mod terms;
mod tokens;
mod walker;
mod windows;

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use self::accesses::{Elements, Use};
use self::calls::Argument;
use self::guards::Guard;
pub use self::hooks::Hooks;
pub use self::interior::{Interior, Verdict};
pub use self::phases::Phases;
use self::sharing::Sharing;
pub use self::terms::{Term, TermType};
use self::terms::{TermId, UNKNOWN};
pub use self::tokens::accumulation;
use self::walker::Walker;
use crate::ir::{Assumption, Closure, Effect, Kind, LocalId, Slot, Unit};

/// About what a sort spends on each element, besides its closure.
const OPERATIONS_OF_SORT: u32 = 100;

/// How a group of threads may share one iteration.
#[expect(clippy::large_enum_variant, reason = "a loop has one")]
pub enum Teamwork {
    None,
    /// All run it as far as its last reduction, if [that is harmless](sharing).
    ByRepeating,
    /// In [`Phases`], unless the body has this obstacle.
    InPhases(Result<Phases, &'static str>),
}

impl Teamwork {
    /// That of the body of a `gpu_for!`. Phases can share any inner loop, but a body that can be repeated has more schedules.
    pub fn of(unit: &Unit, body: &Closure, axes: usize) -> Self {
        let has = |test: &dyn Fn(&Kind) -> bool| body.body.any_outside_closures(&|it| test(&it.kind));
        if !has(&|it| matches!(it, Kind::Nested(_))) {
            return Self::None;
        }
        let only_reduces = !has(&|it| matches!(it, Kind::Nested(it) if it.body.is_some()))
            && !body.body.any(&|it| phases::may_use_atomic(unit, it));
        match only_reduces && Summary::of_loop(unit, &[(body, axes)], &Self::ByRepeating).shared.is_some() {
            true => Self::ByRepeating,
            false => Self::InPhases(Phases::of(unit, body)),
        }
    }

    pub fn phases(&self) -> Option<&Phases> {
        if let Self::InPhases(phases) = self { phases.as_ref().ok() } else { None }
    }
}

pub struct Summary<'a> {
    walker: Walker<'a>,
    /// The terms that anything refers to. Their positions here are their numbers at run time.
    needed: Vec<TermId>,
    /// What a function returns.
    result: TermId,
    /// The use whose reference it returns.
    returned: Option<usize>,
    shared: Option<Sharing>,
    /// The `for` that the threads of those reductions may share too.
    shared_loop: Option<usize>,
    /// Set if threads share the body in phases instead, or would but for this reason.
    phases: Option<&'a Result<Phases, &'static str>>,
    /// What makes the combine the operation that it looks like.
    combine: Option<Assumption>,
    /// The least distance from an element that is written to one that is read, and their capture.
    dependence: Option<(u64, u16)>,
}

impl<'a> Summary<'a> {
    /// `closures` are the loop's own, each with the number of loop variables that it takes. One with none is a
    /// combine, which need not run at all.
    pub fn of_loop(unit: &'a Unit, closures: &[(&Closure, usize)], teamwork: &'a Teamwork) -> Self {
        let mut walker = Walker::new(unit);
        let phases = if let Teamwork::InPhases(phases) = teamwork { Some(phases) } else { None };
        walker.has_phases = phases.is_some_and(Result::is_ok);
        if unit.sorts {
            let position = walker.terms.share("index 0".into(), Term::Index(0), TermType::OfLeaves);
            let used = walker.plain_use(0, Elements::One(position), Effect::Update);
            walker.record(used, Vec::new(), closures[0].0.body.span);
            walker.count(OPERATIONS_OF_SORT);
        }
        for &(closure, axes) in closures {
            for (parameter, axis) in closure.parameters.iter().zip(0..axes as u8) {
                let term = walker.terms.share(format!("index {axis}"), Term::Index(axis), TermType::OfLeaves);
                walker.terms.bind_term(&parameter.pattern.kind, term);
            }
            walker.root(closure, axes > 0);
        }
        let shared =
            sharing::shared_reductions(&walker).filter(|_| matches!(teamwork, Teamwork::ByRepeating));
        let combine = closures
            .iter()
            .find(|(_, axes)| *axes == 0 && !unit.sorts)
            .and_then(|(it, _)| it.body.assumption());
        Self { combine, phases, ..Self::new(walker, UNKNOWN, shared) }
    }

    /// A `#[gpu_fn]`. Its parameters take the place of captures.
    pub fn of_function(unit: &'a Unit, function: &Closure) -> Self {
        let mut walker = Walker::new(unit);
        walker.terms.bind_parameters(function);
        walker.root(function, true);
        let is_float = matches!(&function.output, syn::ReturnType::Type(_, ty)
            if matches!(&**ty, syn::Type::Path(it) if it.path.is_ident("f32") || it.path.is_ident("f64")));
        let tail = match &function.body.kind {
            Kind::Block { block, .. } if !is_float => block.tail.as_deref(),
            _ => None,
        };
        let mut result = tail.map_or(UNKNOWN, |tail| walker.terms.of(tail));
        let returns = function.body.returns();
        if returns {
            result = walker.terms.either(&function.body, &[&walker.returns[..], &[result]].concat());
        }
        let returned = tail.filter(|_| !returns).and_then(|tail| walker.only_borrowed_by(tail));
        Self { returned, ..Self::new(walker, result, None) }
    }

    /// A function value. No call is matched with it, so only its cost counts.
    pub fn of_closure(unit: &'a Unit, closure: &Closure) -> Self {
        let mut walker = Walker::new(unit);
        walker.root(closure, false);
        (walker.hooks, walker.edges) = (Hooks::default(), Vec::new());
        Self::new(walker, UNKNOWN, None)
    }

    fn new(walker: Walker<'a>, result: TermId, shared: Option<Sharing>) -> Self {
        let shared_loop = shared.as_ref().and_then(|_| shared_loop::after_reductions(&walker));
        let mut open: Vec<TermId> = shared.iter().map(|it| it.len).chain([UNKNOWN, result]).collect();
        for (used, _) in &walker.uses {
            match used.elements {
                Elements::One(index) => open.push(index),
                Elements::Range(start, end) => open.extend([start, end]),
                Elements::Within { start, end, index } => open.extend([start, end, index]),
                Elements::Length | Elements::Whole => {}
            }
        }
        for argument in walker.calls.iter().flat_map(|call| &call.arguments) {
            match *argument {
                Argument::Value(term) => open.push(term),
                Argument::Slice(window, len) => open.extend([window.start, window.end, window.first, len]),
                Argument::Lent(_) => {}
            }
        }
        open.extend(walker.edges.iter().flat_map(|edge| edge.terms()));
        open.extend(walker.loops.iter().flat_map(|it| &it.handover).flat_map(|it| &it.zipped));
        open.extend(walker.loops.iter().flat_map(|it| [it.variable, it.step.unwrap_or(UNKNOWN)]));
        let of_uses = walker.uses.iter().map(|(used, _)| &used.context);
        let contexts = of_uses.chain(walker.calls.iter().map(|call| &call.context));
        open.extend(contexts.flat_map(|it| &it.guards).flat_map(|&Guard(left, _, right)| [left, right]));

        let mut needed = BTreeSet::new();
        while let Some(term) = open.pop() {
            if needed.insert(term) {
                open.extend(walker.terms.list[term].0.operands());
            }
        }
        Self {
            walker,
            needed: needed.into_iter().collect(),
            result,
            returned: None,
            shared,
            shared_loop,
            phases: None,
            combine: None,
            dependence: None,
        }
    }

    /// The parameters that a kernel may give a view in place of a slice, because each use of them is followed.
    pub fn view_parameters(&self) -> Vec<LocalId> {
        let escapes = |position| {
            (self.walker.uses.iter())
                .any(|(it, _)| it.capture == position && it.elements == Elements::Whole && !it.lent)
        };
        self.walker.terms.arrays.iter().filter(|it| !escapes(it.position)).map(|it| it.local).collect()
    }

    /// The parameters whose uses are listed, with their types.
    pub fn parameters(&self) -> impl Iterator<Item = (u16, Slot)> {
        self.walker.terms.arrays.iter().map(|it| (it.position as u16, it.slot))
    }

    /// Whether a function uses no element of any array, but to return its address.
    pub fn only_locates(&self) -> bool {
        let reads_number = |used: &Use| {
            used.elements == Elements::Length
                || (used.elements, used.effect, used.lent) == (Elements::Whole, Effect::Read, false)
        };
        let mut others =
            self.walker.uses.iter().enumerate().filter(|(number, _)| Some(*number) != self.returned);
        let is_field = |used: &Use| self.walker.terms.parts.contains(used.capture);
        self.returned.is_some() && others.all(|(_, (used, _))| is_field(used) && reads_number(used))
    }

    pub fn hooks(&self) -> Hooks {
        Hooks { shared_loop: self.shared_loop, ..self.walker.hooks.clone() }
    }

    /// The nested reductions that a group of threads shares.
    pub fn shared_reductions(&self) -> &[usize] {
        self.shared.as_ref().map_or(&[], |it| &it.reductions)
    }

    /// The terms, by their numbers at run time.
    pub fn terms(&self) -> impl Iterator<Item = (usize, &(Term, TermType))> {
        self.needed.iter().map(|&term| &self.walker.terms.list[term]).enumerate()
    }

    /// The type that each accumulating access changes.
    pub fn accumulated(&self) -> impl Iterator<Item = (usize, Slot)> {
        self.walker.uses.iter().enumerate().filter_map(|(k, (used, _))| Some((k, used.accumulated?)))
    }

    /// Each variant of the runtime's `Claim` that the summary makes, with what it rests on.
    pub fn claims(&self) -> impl Iterator<Item = (TokenStream, Assumption)> {
        let terms = self.walker.terms.assumptions.iter().filter_map(|&(term, assumption)| {
            let number = self.needed.binary_search(&term).ok()?;
            Some((quote!(Term(#number)), assumption))
        });
        let effects = self.walker.claims.iter().map(|&(access, claim, assumption)| {
            let claim = format_ident!("{claim}");
            (quote!(#claim(#access)), assumption)
        });
        let sharing = self.shared.iter().flat_map(|it| &it.assumptions).map(|&it| (quote!(Sharing), it));
        let phases = self.phases.iter().copied().flatten().flat_map(|it| {
            let [sharing, repetition] = [&it.assumptions, &it.repeated].map(|all| all.iter().copied());
            let readers = it.readers.iter().map(|&it| (quote!(NoCollision), it));
            sharing
                .map(|it| (quote!(Sharing), it))
                .chain(repetition.map(|it| (quote!(Repetition), it)))
                .chain(readers)
        });
        terms
            .chain(effects)
            .chain(sharing)
            .chain(phases)
            .chain(self.combine.map(|assumption| (quote!(Combine), assumption)))
    }
}
