//! The host's borrows of a part of an array, such as `&u[a..b]`, for which only that part moves.
//!
//! Each index is shown to the lease or the residents on its way into the user's own indexing.

use syn::{Expr, ExprIndex};

use super::demand::{self, Demand};
use super::emit;
use super::leases::Lease;
use super::mentions::{self, Action, Mention, Mentions, Part};
use super::residents::path;
use super::rewriter::Rewriter;
use crate::syntax::places::{Place, is_subslice};
use crate::syntax::{asks_length, bare, bare_mut};

/// An array of which a full expression uses only parts.
#[derive(Clone)]
pub struct Lent {
    pub lease: usize,
    /// The fields from the lease's place to the array.
    pub path: Vec<String>,
    pub changes: bool,
    /// Whether a reference to one element must count as one to all.
    pub exposes: bool,
}

impl Mention {
    /// Whether it borrows a part. Any other use of one goes by a copy of the element.
    pub fn borrows_part(&self) -> bool {
        self.part.is_some() && !matches!(self.action, Action::Peek | Action::Poke)
    }
}

impl<'a> Rewriter<'a> {
    /// The arrays of a lease that the expression borrows parts of, and otherwise at most measures.
    pub fn lent_by(&self, lease: &Lease, found: &Mentions) -> Vec<Lent> {
        let resolved = Vec::from_iter(found.list.iter().map(|it| (it, self.variables.resolve(&it.place))));
        let borrowed = resolved.iter().filter(|(it, place)| {
            it.borrows_part()
                && if lease.has_residents { lease.array.contains(place) } else { lease.array.is(place) }
        });
        let lend = |(mention, array): &(&Mention, super::variables::Resolved)| {
            let (mut changes, mut exposes) = (false, false);
            for (it, place) in resolved.iter().filter(|(_, place)| place.overlaps(array)) {
                let is_plain = it.direct && place.is(array) && self.variables.hidden_by(&it.place).is_empty();
                if !is_plain || it.part.is_none() && it.action != Action::Measure {
                    return None;
                }
                let demand = demand::on(lease, place, &it.action, self.region.context);
                changes |= matches!(demand, Some(Demand::Poke | Demand::Change));
                changes |= it.part == Some(Part::Receiver) && !place.hints.frozen;
                exposes |= it.part == Some(Part::Reference);
            }
            Some(Lent { lease: lease.number, path: path(lease, &mention.place), changes, exposes })
        };
        borrowed.filter_map(lend).collect()
    }

    /// Whether the expression might use the lease's place under no mention of it.
    pub fn may_miss(&self, lease: &Lease, found: &Mentions) -> bool {
        let is_hidden = |it: &Mention| self.variables.hidden_by(&it.place).contains(&lease.array.root);
        found.may_make_names || found.list.iter().any(is_hidden)
    }

    /// Rewrites an index into a lent array, or its length. Says whether the expression is one.
    pub fn lend(&mut self, expr: &mut Expr) -> bool {
        let may_narrow = is_subslice(expr);
        match expr {
            Expr::Index(ExprIndex { expr: base, index: second, .. })
                if may_narrow && is_subslice(base) && has_pure_bounds(second) =>
            {
                let Expr::Index(first) = bare_mut(base) else { return false };
                if self.lenders(&first.expr).is_empty() {
                    return false;
                }
                self.subexpr(&mut first.index);
                self.subexpr(second);
                self.show_index(first, Some(second));
            }
            Expr::Index(element) if !self.lenders(&element.expr).is_empty() => {
                self.subexpr(&mut element.index);
                self.show_index(element, None);
            }
            Expr::MethodCall(call) if asks_length(call) => {
                let lenders = self.lenders(&call.receiver);
                let Some((lease, _)) = lenders.iter().find(|(it, _)| !it.has_residents) else { return false };
                *expr = lease.length_of_lent(call);
            }
            _ => return false,
        }
        true
    }

    /// If the array is lent, has its index shown. `second` narrows that.
    pub fn show_index(&self, element: &mut ExprIndex, second: Option<&Expr>) {
        let lenders = self.lenders(&element.expr);
        if !lenders.is_empty() {
            emit::show_index(element, second, &lenders);
        }
    }

    fn lenders(&self, array: &Expr) -> Vec<(&'a Lease, Lent)> {
        let Some(place) = Place::of(array) else { return Vec::new() };
        let resolved = self.variables.resolve(&place);
        let lender = |lent: &Lent| {
            let lease = self.declared.iter().find(|it| it.number == lent.lease)?;
            (lease.array.contains(&resolved) && path(lease, &place) == lent.path)
                .then(|| (*lease, lent.clone()))
        };
        let mut all = Vec::from_iter(self.current.lent.iter().filter_map(lender));
        all.dedup_by_key(|(lease, _)| lease.number);
        all
    }
}

/// Whether a range can be evaluated twice.
fn has_pure_bounds(range: &Expr) -> bool {
    matches!(bare(range), Expr::Range(it) if it.start.iter().chain(&it.end).all(|bound| mentions::is_pure(bound)))
}
