//! Chooses the places that get a guard, from what the first walk saw.

use std::collections::BTreeSet;

use quote::quote;
use syn::{Expr, Member};

use super::Context;
use super::flow::{Facts, Flow, NodeId};
use super::mentions::Access;
use super::scopes::{Resolved, Root};
use crate::syntax::bare;
use crate::syntax::places::Place;

/// What a walk saw.
#[derive(Default)]
pub struct Survey {
    pub mentions: Vec<(Resolved, Access)>,
    /// Each group of places whose values a statement permutes.
    pub exchanges: Vec<Vec<Resolved>>,
    /// The two sides of each `a = b` that moves a `Vec`.
    pub handovers: Vec<(Resolved, Resolved)>,
    /// Places that are reached in ways that the borrow checker cannot follow.
    pub untracked: Vec<Resolved>,
}

/// One guard variable.
pub struct Guard {
    pub number: usize,
    pub array: Resolved,
    /// Whether it is ever held exclusively. If so, it is certainly an array.
    pub written: bool,
    pub indexed: bool,
    /// The statements of the array's own block in which the guard is taken.
    pub statements: BTreeSet<NodeId>,
    /// Those in which the array is given another value, which may borrow from a younger variable.
    pub assignments: BTreeSet<NodeId>,
    pub facts: Facts,
}

pub fn guards(survey: &Survey, flow: &Flow, context: &Context) -> Vec<Guard> {
    let mut planner = Planner { survey, flow, context, guards: Vec::new() };
    for (place, access) in &survey.mentions {
        if let Access::Capture { written, indexed } = *access {
            planner.add(place, written, indexed);
        }
    }
    while planner.follow_exchanges() {}
    planner.guards
}

struct Planner<'a> {
    survey: &'a Survey,
    flow: &'a Flow,
    context: &'a Context<'a>,
    guards: Vec<Guard>,
}

impl Planner<'_> {
    /// Returns whether this told us anything new.
    fn add(&mut self, place: &Resolved, written: bool, indexed: bool) -> bool {
        let excepted = self.context.exceptions.map(|exceptions| exceptions.cover(&place.place));
        let untracked = self.survey.untracked.iter().any(|other| other.overlaps(place));
        let is_scalar = place.hints.scalar && !indexed && !written;
        let Some(statement) = place.statement else { return false };
        if excepted.contains(&true) || untracked || is_scalar || may_be_temporary(place) {
            return false;
        }
        let number = self.guards.iter().position(|guard| guard.array.is(place)).unwrap_or_else(|| {
            self.guards.push(Guard {
                number: self.guards.len(),
                array: place.clone(),
                written: false,
                indexed: false,
                statements: BTreeSet::new(),
                assignments: self.assignments(place),
                facts: self.flow.facts(place),
            });
            self.guards.len() - 1
        });
        let guard = &mut self.guards[number];
        let is_new = guard.statements.insert(statement) || (written && !guard.written);
        guard.written |= written;
        guard.indexed |= indexed;
        is_new
    }

    fn assignments(&self, array: &Resolved) -> BTreeSet<NodeId> {
        let assigned = self.survey.mentions.iter().filter(|(_, access)| *access == Access::Assign);
        let places = assigned.map(|(place, _)| place).chain(self.survey.exchanges.iter().flatten());
        places.filter(|place| place.contains(array)).filter_map(|place| place.statement).collect()
    }

    /// An array that changes places with a guarded one needs a guard of the same kind.
    fn follow_exchanges(&mut self) -> bool {
        let mut wanted = Vec::new();
        for (sides, guard) in
            self.survey.exchanges.iter().flat_map(|s| self.guards.iter().map(move |g| (s, g)))
        {
            if let Some(parts) = counterparts(sides, &guard.array) {
                wanted.extend(parts.into_iter().map(|part| (part, guard.written, guard.indexed)));
            }
        }
        for (to, from) in &self.survey.handovers {
            let guard_of = |place| self.guards.iter().find(|guard| guard.array.is(place));
            if let (Some(_), Some(old)) = (guard_of(to), guard_of(from)) {
                wanted.push((to.clone(), old.written, old.indexed));
            }
        }
        wanted.iter().filter(|(place, written, indexed)| self.add(place, *written, *indexed)).count() > 0
    }
}

/// If `array` lies in one of the sides of an exchange, the same part of each side.
pub fn counterparts(sides: &[Resolved], array: &Resolved) -> Option<Vec<Resolved>> {
    let side = sides.iter().find(|side| side.contains(array) && !array.place.has_deref())?;
    let mut members: Vec<&Member> = Vec::new();
    let mut expr = &array.place.expr;
    for _ in side.place.fields().count()..array.place.fields().count() {
        let Expr::Field(field) = bare(expr) else { return None };
        members.insert(0, &field.member);
        expr = &field.base;
    }
    let part_of = |side: &Resolved| {
        let base = &side.place.expr;
        let place = Place::of(&syn::parse2(quote!(#base #(.#members)*)).ok()?)?;
        Some(Resolved { place, ..side.clone() })
    };
    sides.iter().map(part_of).collect()
}

/// A reference to a type's constant, unlike one to a module's, may not outlive its statement.
fn may_be_temporary(place: &Resolved) -> bool {
    let Root::Item(path) = &place.root else { return false };
    path.rsplit("::").skip(1).any(|segment| segment.starts_with(char::is_uppercase))
}
