//! Decides what a full expression does with the arrays inside one struct, or with one nested array.
//!
//! No token shows which fields a method reaches, so those have no leases of their own. One variable keeps all their
//! device copies, and is told the path of each place that the host is about to use.

use proc_macro2::TokenStream;
use syn::visit::{self, Visit};
use syn::{Expr, Ident};

use super::demand::{self, Demand};
use super::flow::NodeId;
use super::leases::Lease;
use super::macros::Kind;
use super::mentions::{Action, Mention, Mentions, Use};
use super::rewriter::Rewriter;
use super::shortcuts::Exchange;
use super::variables::Resolved;
use super::{emit, leases};
use crate::syntax::bare;
use crate::syntax::places::Place;

/// The runtime's `Touch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Measures,
    MeasuresItem,
    Reads,
    Changes,
}

/// A place that the host uses, as fields from the one that has the residents.
#[derive(Clone)]
pub struct Touched {
    pub lease: usize,
    pub path: Vec<String>,
    pub touch: Touch,
    /// The place and a method that is called on it, which may be known to need less.
    pub call: Option<(Expr, Ident)>,
}

/// The fields that lead from a lease's place to another. They are none if the other holds it.
pub fn path(lease: &Lease, place: &Place) -> Vec<String> {
    let inside = place.fields().skip(lease.array.place.fields().count());
    inside.filter(|_| lease.array.place.contains(place)).map(String::from).collect()
}

impl<'a> Rewriter<'a> {
    /// The residents in which a loop can keep this place now.
    pub fn residents_of(&self, place: &Place) -> Option<&'a Lease> {
        let resolved = self.variables.resolve(place);
        let lease = self.declared.iter().find(|it| it.has_residents && it.array.contains(&resolved))?;
        let is_free = !self.current.released.contains(&lease.number)
            && !leases::is_excepted(self.region.context, place);
        is_free.then_some(lease)
    }

    /// The residents through which the host reaches single elements of this place.
    pub fn residents_for_host(&self, place: &Place) -> Option<&'a Lease> {
        let is_here = |lease: &&Lease| self.current.by_element.contains(&(lease.number, path(lease, place)));
        self.residents_of(place).filter(is_here)
    }

    /// The setup for a statement that permutes places which all have residents, and the numbers of those.
    pub fn exchange_residents(&self, expr: &Expr, exchange: &Exchange) -> Option<(Vec<usize>, TokenStream)> {
        let side = |(place, &source): (&Place, &usize)| {
            let is_plain = self.variables.hidden_by(place).is_empty();
            self.residents_of(place).filter(|_| is_plain).map(|lease| (lease, path(lease, place), source))
        };
        let sides: Vec<_> = exchange.sides.iter().zip(&exchange.sources).map(side).collect::<Option<_>>()?;
        Some((sides.iter().map(|(lease, ..)| lease.number).collect(), emit::exchange_residents(expr, &sides)))
    }

    /// Returns what must come before the expression.
    pub fn prepare_residents(
        &mut self,
        lease: &Lease,
        expr: &Expr,
        found: &Mentions,
        start: NodeId,
    ) -> Option<TokenStream> {
        let demands = self.demands(lease, found);
        let is_last = !lease.facts.needed[self.current.rest];
        let is_loop =
            matches!(bare(expr), Expr::Macro(it) if self.region.context.macros.kind(&it.mac) == Kind::Loop);
        let has_block = demands.iter().any(|&(_, direct)| !direct);
        let all = |touch| (Touched { lease: lease.number, path: Vec::new(), touch, call: None }, false);
        let (mut touched, mut has_loop) = (Vec::new(), false);
        for mention in found.list.iter().filter(|it| it.direct) {
            let resolved = self.variables.resolve(&mention.place);
            let is_hidden = self.variables.hidden_by(&mention.place).contains(&lease.array.root);
            match self.touch(lease, mention, &resolved) {
                _ if is_hidden => touched.push(all(Touch::Changes)),
                Some((touch, is_element)) => {
                    let method = mention.method.clone().filter(|_| lease.array.contains(&resolved));
                    let (path, call) =
                        (path(lease, &mention.place), method.map(|it| (mention.place.expr.clone(), it)));
                    touched.push((Touched { lease: lease.number, path, touch, call }, is_element));
                }
                None => has_loop |= resolved.overlaps(&lease.array),
            }
        }
        touched.extend(found.may_make_names.then(|| all(Touch::Changes)));
        // A suspended future may be leaked, so the host's copies must be current at an `.await`.
        let suspends = found.awaits || found.unknown_macro && self.region.is_async;
        touched.extend(suspends.then(|| all(Touch::Reads)));
        // Once the place has had its last use, the same expression may go on to use an alias of it.
        let ends_here =
            is_last && !demands.is_empty() && !has_block && !self.has_loop_with(expr, lease, demands.len());
        if self.current.released.contains(&lease.number) || ends_here {
            self.current.released.push(lease.number);
            return ends_here.then(|| lease.release());
        }
        self.current.last_uses.extend(is_last.then_some((lease.number, demands.len())));
        if lease.facts.held[start] && !has_loop && !has_block && !suspends && !self.may_miss(lease, found) {
            let lent = self.lent_by(lease, found);
            let is_lent = |it: &Touched| lent.iter().any(|lent| lent.path == it.path);
            touched.retain(|(it, _)| !is_lent(it) || it.touch == Touch::Measures);
            self.current.lent.extend(lent);
        }
        let overlaps = |a: &[String], b: &[String]| a.iter().zip(b).all(|(a, b)| a == b);
        let is_by_element = |path: &[String]| {
            touched.iter().all(|(other, is_element)| {
                *is_element || other.touch == Touch::Measures || !overlaps(path, &other.path)
            })
        };
        let (elements, whole): (Vec<_>, Vec<_>) =
            touched.iter().partition(|(it, is_element)| *is_element && is_by_element(&it.path));
        self.current.by_element.extend(elements.into_iter().map(|(it, _)| (lease.number, it.path.clone())));
        let whole = Vec::from_iter(whole.into_iter().map(|(it, _)| it.clone()));
        // A loop's own arguments are evaluated before it runs. Any other use may come after a loop.
        let stays = |it: &&Touched| !is_loop || it.touch == Touch::Changes;
        self.current.pinned.extend(whole.iter().filter(stays).filter(|_| has_loop || has_block).cloned());
        (lease.facts.held[start] && !whole.is_empty()).then(|| lease.touch(&whole))
    }

    /// What a mention asks of the residents, and whether it is of one element. A loop that they serve asks nothing.
    fn touch(
        &self,
        lease: &Lease,
        Mention { place, action, .. }: &Mention,
        resolved: &Resolved,
    ) -> Option<(Touch, bool)> {
        let is_inside = lease.array.contains(resolved);
        let demand = demand::on(lease, resolved, action, self.region.context)?;
        Some(match action {
            Action::Capture { .. } if is_inside && self.residents_of(place).is_some() => return None,
            Action::Capture { .. } => (Touch::Changes, false),
            Action::Measure if is_inside => (Touch::Measures, false),
            Action::MeasureItem if is_inside => (Touch::MeasuresItem, false),
            Action::Peek => (Touch::Reads, is_inside),
            Action::Poke => (Touch::Changes, is_inside),
            _ if demand == Demand::Read => (Touch::Reads, false),
            _ => (Touch::Changes, false),
        })
    }

    /// Whether one loop in the expression has all of its mentions, so that the residents can be released after that.
    fn has_loop_with(&self, expr: &Expr, lease: &Lease, mentions: usize) -> bool {
        struct Macros<'e>(Vec<&'e Expr>);
        impl<'e> Visit<'e> for Macros<'e> {
            fn visit_expr(&mut self, expr: &'e Expr) {
                match expr {
                    Expr::Macro(_) => self.0.push(expr),
                    Expr::Closure(_) | Expr::Async(_) => {}
                    _ => visit::visit_expr(self, expr),
                }
            }
        }
        let mut found = Macros(Vec::new());
        found.visit_expr(expr);
        let is_loop = |it: &&Expr| matches!(it, Expr::Macro(it) if self.region.context.macros.kind(&it.mac) == Kind::Loop);
        found
            .0
            .into_iter()
            .filter(is_loop)
            .any(|it| self.demands(lease, &self.mentions(it, Use::Value)).len() == mentions)
    }
}
