//! Decides the state of each lease during a *full expression*: one that is no operand of another, such as a
//! statement or a condition. Setup code can run before it, but not between its parts.

use syn::Expr;

use super::demand::{self, Demand};
use super::emit;
use super::flow::{Event, NodeId};
use super::leases::Lease;
use super::mentions::{self, Action, Mention, Mentions, Use};
use super::parts::Lent;
use super::residents::Touched;
use super::rewriter::{Rewriter, Setup};
use super::shortcuts::Exchange;
use super::variables::{Resolved, Root};
use crate::syntax::places::Place;

/// What is known while the parts of a full expression are rewritten.
#[derive(Clone, Default)]
pub struct FullExpr {
    /// The leases that must stay empty, because the host is using their arrays.
    pub released: Vec<usize>,
    /// The leases that must stay shared, because the host is reading their arrays.
    shared: Vec<usize>,
    /// The places within residents that the host may use after a loop, which must leave them current.
    pub pinned: Vec<Touched>,
    /// Those that the host uses only by single elements, each as the number of its residents and its path.
    pub by_element: Vec<(usize, Vec<String>)>,
    /// The arrays of which the host borrows parts.
    pub lent: Vec<Lent>,
    /// What the expression itself does, some of which may come after any block within it.
    pub events: Vec<Event>,
    /// The node that follows those events.
    pub rest: NodeId,
    /// The leases that are not needed after the expression, and how often it mentions each.
    pub last_uses: Vec<(usize, usize)>,
}

impl FullExpr {
    /// Whether the lease may be in any state, so that the host has to go through it.
    pub fn leaves_free(&self, lease: &Lease) -> bool {
        !self.released.contains(&lease.number)
            && !self.shared.contains(&lease.number)
            && !self.lent.iter().any(|it| it.lease == lease.number)
    }
}

impl<'a> Rewriter<'a> {
    /// Rewrites a full expression, and returns its setup code.
    pub fn full_expr(&mut self, expr: &mut Expr, usage: Use) -> Setup {
        let assigned = match &*expr {
            Expr::Assign(assign) => Place::of(&assign.left).filter(|place| !place.has_deref()),
            _ => None,
        };
        let mut found = match (&assigned, &*expr) {
            (Some(_), Expr::Assign(assign)) => self.mentions(&assign.right, Use::Value),
            _ => self.mentions(expr, usage),
        };
        found.list.extend(assigned.clone().map(|place| Mention {
            method: None,
            part: None,
            place,
            action: Action::Assign,
            direct: true,
        }));
        let exchange = Exchange::of(expr).filter(|_| !self.calls_variable(expr));

        let handover = self.handover(expr);
        let events = self.record(&found, exchange.as_ref());
        let start = self.flow.step(events.clone());
        let rest = self.flow.step(Vec::from_iter(found.unknown_macro.then_some(Event::Unknown(None))));
        let inner = FullExpr {
            events,
            rest,
            last_uses: Vec::new(),
            by_element: Vec::new(),
            lent: Vec::new(),
            ..self.current.clone()
        };
        let outer = std::mem::replace(&mut self.current, inner);

        let shortcut = self.shortcut(expr, exchange.as_ref(), start);
        let mut handled = shortcut.as_ref().map(|(leases, _)| leases.clone()).unwrap_or_default();
        let (moved, exchanged) = exchange.and_then(|it| self.exchange_residents(expr, &it)).unzip();
        handled.extend(moved.into_iter().flatten());
        let others = self.declared.clone().into_iter().filter(|lease| !handled.contains(&lease.number));
        let prepare = |lease: &Lease| match lease.has_residents {
            true => self.prepare_residents(lease, expr, &found, start),
            false => self.prepare(lease, &found, start),
        };
        let setup = others.filter_map(prepare).chain(exchanged).collect();
        match shortcut {
            Some((_, rewritten)) => *expr = rewritten,
            None => {
                if let Expr::Macro(_) = expr {
                    // The next statement releases what a loop no longer needs.
                    self.current.last_uses.clear();
                }
                self.subexpr(expr);
            }
        }

        self.current = outer;
        if let Some(place) = assigned.filter(|place| self.variables.hidden_by(place).is_empty()) {
            self.replace(self.variables.resolve(&place), expr, &handled);
        }
        if let Some((to, from)) = handover {
            self.flow.step(vec![Event::Exchange(to.clone())]);
            self.survey.handovers.push((to, from));
        }
        setup
    }

    /// Rewrites an assignment to a whole place, after which the leases within it start empty.
    fn replace(&mut self, place: Resolved, assignment: &mut Expr, handled: &[usize]) {
        let leases: Vec<_> = self
            .declared
            .iter()
            .copied()
            .filter(|lease| {
                !lease.has_residents && place.contains(&lease.array) && !handled.contains(&lease.number)
            })
            .collect();
        if !leases.is_empty() {
            *assignment = emit::renewing(assignment, &leases);
        }
        self.flow.step(vec![Event::Assign(place)]);
    }

    pub fn mentions(&self, expr: &Expr, usage: Use) -> Mentions {
        mentions::of(expr, usage, &self.region.context.macros)
    }

    /// Adds the expression to the survey, and returns its events.
    fn record(&mut self, found: &Mentions, exchange: Option<&Exchange>) -> Vec<Event> {
        let mut events = Vec::from_iter(found.unknown_macro.then_some(Event::Unknown(None)));
        for mention @ Mention { place, action, .. } in found.list.iter().filter(|mention| mention.direct) {
            let (resolved, hidden) = (self.variables.resolve(place), self.variables.hidden_by(place));
            let is_capture = matches!(action, Action::Capture { .. });
            let may_be_raw =
                self.region.is_unsafe && (place.has_deref() || matches!(resolved.root, Root::Item(_)));
            if *action == Action::Address || (is_capture && may_be_raw) {
                self.survey.untracked.push(resolved.clone());
            }
            self.survey.mentions.push((resolved.clone(), action.clone()));
            self.survey.lent.extend(mention.borrows_part().then(|| resolved.clone()));
            if is_capture {
                events.push(Event::Hold(resolved));
            } else if *action != Action::Assign || !hidden.is_empty() {
                events.push(Event::Mention(resolved));
            }
            events.extend(hidden.into_iter().map(|root| Event::Unknown(Some(root))));
        }
        if let Some(exchange) = exchange {
            let sides = self.resolve_all(&exchange.sides);
            events.extend(sides.iter().cloned().map(Event::Exchange));
            self.survey.exchanges.push(sides);
        }
        events
    }

    /// Whether this calls a local variable, which is not std's `swap` or `drop` whatever its name.
    pub fn calls_variable(&self, expr: &Expr) -> bool {
        let Expr::Call(call) = expr else { return false };
        Place::of(&call.func).is_some_and(|function| self.variables.resolve(&function).declared.is_some())
    }

    pub fn resolve_all(&self, places: &[Place]) -> Vec<Resolved> {
        places.iter().map(|place| self.variables.resolve(place)).collect()
    }

    /// The demand of each mention on a lease, and whether the mention is direct.
    pub fn demands(&self, lease: &Lease, found: &Mentions) -> Vec<(Demand, bool)> {
        let of = |mention: &Mention| {
            let demand = demand::on(
                lease,
                &self.variables.resolve(&mention.place),
                &mention.action,
                self.region.context,
            );
            Some((demand?, mention.direct))
        };
        found.list.iter().filter_map(of).collect()
    }

    /// Decides what one lease does during the expression, and returns what must come first.
    fn prepare(
        &mut self,
        lease: &Lease,
        found: &Mentions,
        start: NodeId,
    ) -> Option<proc_macro2::TokenStream> {
        if self.current.released.contains(&lease.number) || !lease.facts.observed[start] {
            self.current.released.push(lease.number);
            return None;
        }
        let demands = self.demands(lease, found);
        let does = |demand| demands.contains(&(demand, true));
        let has_loop = demands.iter().any(|(demand, _)| matches!(demand, Demand::Loop { .. }));
        let has_block = demands.iter().any(|&(_, direct)| !direct);
        // A block may swap the array, or write to it, and so take it exclusively.
        let may_write = demands.iter().any(|&(demand, direct)| {
            matches!(demand, Demand::Poke | Demand::Loop { written: true })
                || (demand == Demand::Change && !direct)
        });
        // A suspended future may be leaked, so the host's copy must be current at an `.await`.
        let suspends = lease.written && (found.awaits || (found.unknown_macro && self.region.is_async));
        let is_held = lease.facts.held[start];
        let is_last = !lease.facts.needed[self.current.rest];
        let reads = does(Demand::Read);
        let reads_last = is_last && !has_loop && (reads || (does(Demand::Peek) && !lease.written));

        let is_idle = !is_held && !has_loop && !has_block;

        let may_be_missed = lease.lends && self.may_miss(lease, found);
        // After its last use, an array that others can see must come home anyway.
        let hints = &lease.array.hints;
        let stays = !is_last || hints.is_vec && hints.ends_here && lease.array.place.is_root();
        let can_lend =
            lease.lends && is_held && stays && !suspends && !may_be_missed && self.current.leaves_free(lease);
        if can_lend
            && let Some(lent) = self.lent_by(lease, found).pop().filter(|it| it.changes || lease.written)
        {
            self.current.lent.push(lent);
            return Some(lease.loosen());
        }
        if is_idle
            || may_be_missed
            || does(Demand::Change)
            || ((reads || suspends) && may_write)
            || reads_last
        {
            self.current.released.push(lease.number);
            let is_over = !demands.is_empty() && !lease.facts.observed[self.current.rest];
            if is_over {
                Some(lease.release_for_good())
            } else {
                (is_held || !demands.is_empty()).then(|| lease.release())
            }
        } else if reads {
            self.current.shared.push(lease.number);
            self.current.last_uses.extend(is_last.then_some((lease.number, demands.len())));
            (is_held && lease.written).then(|| lease.share())
        } else {
            self.current.last_uses.extend(is_last.then_some((lease.number, demands.len())));
            (is_held && suspends).then(|| lease.flush())
        }
    }

    /// The lease that a loop can use for this place now.
    pub fn lease_of(&self, place: &Place) -> Option<&'a Lease> {
        let resolved = self.variables.resolve(place);
        let lease = self.declared.iter().find(|lease| !lease.has_residents && lease.array.is(&resolved))?;
        (!self.current.released.contains(&lease.number)).then_some(lease)
    }

    /// The lease through which the host must reach this place now.
    pub fn lease_for_host(&self, place: &Place) -> Option<&'a Lease> {
        self.lease_of(place).filter(|lease| self.current.leaves_free(lease))
    }
}
