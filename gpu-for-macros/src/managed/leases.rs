//! Chooses the places that get a lease, from what the first pass saw.

use std::collections::BTreeSet;

use quote::quote;
use syn::{Expr, Member};

use super::Context;
use super::flow::{Facts, Flow, NodeId};
use super::mentions::Action;
use super::variables::{Resolved, Root};
use crate::syntax::bare;
use crate::syntax::places::Place;

/// What the first pass saw.
#[derive(Default)]
pub struct Survey {
    pub mentions: Vec<(Resolved, Action)>,
    /// Each group of places whose values a statement permutes.
    pub exchanges: Vec<Vec<Resolved>>,
    /// The two sides of each `a = b` that moves a `Vec`.
    pub handovers: Vec<(Resolved, Resolved)>,
    /// Places that are reached in ways that the borrow checker cannot follow.
    pub untracked: Vec<Resolved>,
    /// Those of which the host borrows a part.
    pub lent: Vec<Resolved>,
}

/// One lease variable.
pub struct Lease {
    pub number: usize,
    pub array: Resolved,
    /// Set if it is no lease of one array, but the [residents](super::residents) of a place. That may have both.
    pub has_residents: bool,
    /// Whether it is ever held exclusively. If so, it is certainly an array.
    pub written: bool,
    pub indexed: bool,
    /// Whether the host may borrow [parts](super::parts) of the array while the rest stays on the device.
    pub lends: bool,
    /// The statements of the array's own block in which the lease is taken.
    pub statements: BTreeSet<NodeId>,
    /// The statements of that block that give the array another value, which may borrow from a younger variable.
    pub assignments: BTreeSet<NodeId>,
    pub facts: Facts,
}

pub fn choose(survey: &Survey, flow: &Flow, context: &Context) -> Vec<Lease> {
    let mut chooser = Chooser { survey, flow, context, leases: Vec::new() };
    for (place, action) in &survey.mentions {
        if let Action::Capture { written, indexed, .. } = *action {
            chooser.add(place, written, indexed);
        }
    }
    while chooser.follow_exchanges() {}
    for lease in &mut chooser.leases {
        // What a field is reached through could be pointed at something that the lease outlives.
        let is_around = |place: &Resolved| place.contains(&lease.array) && !place.is(&lease.array);
        let assigned =
            survey.mentions.iter().filter(|(_, action)| *action == Action::Assign).map(|(place, _)| place);
        let may_be_repointed = assigned.chain(survey.exchanges.iter().flatten()).any(is_around);
        // A `*` on the way to a field hides a `Deref` from the probe of the field's owners.
        let hides_owner = lease.array.place.has_deref() && lease.array.place.fields().next().is_some();
        lease.lends = survey.lent.iter().any(|it| it.is(&lease.array)) && !may_be_repointed && !hides_owner;
    }
    for (place, action) in &survey.mentions {
        if let Action::Capture { written, indexed, .. } = *action {
            chooser.add_residents(place, written, indexed);
        }
    }
    chooser.leases
}

/// Whether the attribute's `except` lists the place, or one around it.
pub fn is_excepted(context: &Context, place: &Place) -> bool {
    context.exceptions.map(|exceptions| exceptions.cover(place)).contains(&true)
}

struct Chooser<'a> {
    survey: &'a Survey,
    flow: &'a Flow,
    context: &'a Context<'a>,
    leases: Vec<Lease>,
}

impl Chooser<'_> {
    /// Notes that a place needs a lease, if it can have one. Returns whether that changed anything.
    fn add(&mut self, place: &Resolved, written: bool, indexed: bool) -> bool {
        let is_struct = |(other, action): &(Resolved, Action)| match *action {
            Action::Capture { received, .. } if other.contains(place) && place.contains(other) => {
                received && !place.hints.is_array
            }
            Action::Capture { .. } => other.contains(place) || place.contains(other),
            _ => false,
        };
        self.can_stay(place, written, indexed)
            && !self.survey.mentions.iter().any(is_struct)
            && self.note(place, false, written, indexed)
    }

    /// Notes that the outermost capture around a place may hold arrays.
    fn add_residents(&mut self, place: &Resolved, written: bool, indexed: bool) {
        let captured =
            self.survey.mentions.iter().filter(|(_, action)| matches!(action, Action::Capture { .. }));
        let around = captured.map(|(other, _)| other).filter(|other| other.contains(place));
        let outermost = around.min_by_key(|other| other.place.fields().count()).unwrap_or(place);
        let whole = Resolved { statement: place.statement, ..outermost.clone() };
        if !whole.hints.is_flat && self.can_stay(&whole, written, indexed) {
            self.note(&whole, true, false, indexed);
        }
    }

    fn can_stay(&self, place: &Resolved, written: bool, indexed: bool) -> bool {
        let untracked = self.survey.untracked.iter().any(|other| other.overlaps(place));
        let is_scalar = place.hints.scalar && !indexed && !written;
        !(is_excepted(self.context, &place.place) || untracked || is_scalar || may_be_temporary(place))
    }

    fn note(&mut self, place: &Resolved, has_residents: bool, written: bool, indexed: bool) -> bool {
        let Some(statement) = place.statement else { return false };
        let is_same = |lease: &Lease| lease.array.is(place) && lease.has_residents == has_residents;
        let number = self.leases.iter().position(is_same).unwrap_or_else(|| {
            self.leases.push(Lease {
                number: self.leases.len(),
                array: place.clone(),
                has_residents,
                written: false,
                indexed: false,
                lends: false,
                statements: BTreeSet::new(),
                assignments: self.assignments(place),
                facts: self.flow.facts(place, has_residents),
            });
            self.leases.len() - 1
        });
        let lease = &mut self.leases[number];
        let is_new = lease.statements.insert(statement) || (written && !lease.written);
        lease.written |= written;
        lease.indexed |= indexed;
        is_new
    }

    fn assignments(&self, array: &Resolved) -> BTreeSet<NodeId> {
        let assigned = self.survey.mentions.iter().filter(|(_, action)| *action == Action::Assign);
        let places = assigned.map(|(place, _)| place).chain(self.survey.exchanges.iter().flatten());
        places.filter(|place| place.contains(array)).filter_map(|place| place.statement).collect()
    }

    /// An array that changes places with a leased one needs a lease of the same kind.
    fn follow_exchanges(&mut self) -> bool {
        let mut wanted = Vec::new();
        for (sides, lease) in
            self.survey.exchanges.iter().flat_map(|s| self.leases.iter().map(move |g| (s, g)))
        {
            if let Some(parts) = counterparts(sides, &lease.array) {
                wanted.extend(parts.into_iter().map(|part| (part, lease.written, lease.indexed)));
            }
        }
        for (to, from) in &self.survey.handovers {
            let lease_of = |place| self.leases.iter().find(|lease| lease.array.is(place));
            if let (Some(_), Some(old)) = (lease_of(to), lease_of(from)) {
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

/// Whether the place is in an associated constant, which each use may copy to a temporary that no lease can outlive.
fn may_be_temporary(place: &Resolved) -> bool {
    let Root::Item(path) = &place.root else { return false };
    path.rsplit("::").skip(1).any(|segment| segment.starts_with(char::is_uppercase))
}
