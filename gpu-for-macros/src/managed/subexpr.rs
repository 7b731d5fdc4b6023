//! Rewrites the parts of a full expression: its loops, peeks and pokes go through the leases.

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Item, Macro, Type};

use super::control::is_control;
use super::emit;
use super::leases::Lease;
use super::macros::{Arguments, Kind};
use super::mentions::{self, Use};
use super::rewriter::{Region, Rewriter};
use crate::expand::invocation;
use crate::syntax::operators::{assignment_mut, is_lazy};
use crate::syntax::places::{Place, PlaceExpr, first_index_mut, subscripts_mut};
use crate::syntax::{atomics, bare};

impl Rewriter<'_> {
    /// Rewrites the loops and the peeks and pokes in an expression.
    pub fn subexpr(&mut self, expr: &mut Expr) {
        match expr {
            _ if is_control(expr) => {
                self.control(expr, false);
                self.flow.step(self.current.events.clone());
            }
            Expr::Binary(binary) if is_lazy(&binary.op) => {
                self.subexpr(&mut binary.left);
                let end = self.flow.label();
                self.flow.may_go_to(end);
                match *binary.right {
                    Expr::Let(_) => self.subexpr(&mut binary.right),
                    _ => self.nested(&mut binary.right),
                }
                self.flow.go_to(end);
                self.flow.step(self.current.events.clone());
            }
            Expr::Let(binding) => {
                let value = (*binding.expr).clone();
                self.subexpr(&mut binding.expr);
                self.bind(&binding.pat, Some(&value));
            }
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => {
                visit_mut::visit_expr_mut(self, expr);
                match expr {
                    Expr::Break(jump) => self.jump(jump.label.as_ref(), false),
                    Expr::Continue(jump) => self.jump(jump.label.as_ref(), true),
                    _ => self.flow.diverge(),
                }
            }
            Expr::Closure(_) | Expr::Async(_) => self.enclosed(expr),
            Expr::Const(_) => {}
            Expr::Macro(_) => self.macro_call(expr),
            _ => {
                if !self.lend(expr) {
                    self.host_expression(expr)
                }
            }
        }
    }

    fn host_expression(&mut self, expr: &mut Expr) {
        if mentions::is_poke(expr) {
            let (target, value) = assignment_mut(expr).expect("a poke is an assignment");
            self.subexpr(value);
            subscripts_mut(target).into_iter().for_each(|subscript| self.subexpr(subscript));
            let place = PlaceExpr::indexed(target).expect("a poke is of an element").place;
            self.show_index(first_index_mut(target), None);
            match (self.lease_for_host(&place), self.residents_for_host(&place)) {
                (Some(lease), residents) => *expr = lease.poke(expr, residents),
                (None, Some(residents)) => *expr = residents.poke_resident(expr),
                (None, None) => {}
            }
            return;
        }
        let peeked = match &*expr {
            Expr::Index(index) => Place::of(&index.expr),
            Expr::MethodCall(call) if crate::syntax::asks_size(call) => Place::of(&call.receiver),
            _ => None,
        };
        let lease =
            peeked.as_ref().and_then(|place| self.lease_for_host(place)).filter(|lease| lease.written);
        let residents = peeked.and_then(|place| self.residents_for_host(&place));
        let finished = lease.map(|_| self.finished_by(expr)).unwrap_or_default();
        visit_mut::visit_expr_mut(self, expr);
        if let Some(lease) = lease {
            let finish = finished.into_iter().find(|(number, _)| *number == lease.number);
            lease.peek(expr, residents, finish.map(|(_, code)| code));
        } else if let (Some(residents), Expr::Index(index)) = (residents, &mut *expr) {
            residents.peek_resident(index);
        } else if let Expr::MethodCall(call) = expr
            && atomics::is_call(call)
            && !self.shows_atomics
            && self.declared.iter().any(|it| it.has_residents)
        {
            *call.receiver = emit::shown(&call.receiver);
        }
    }

    fn macro_call(&mut self, expr: &mut Expr) {
        let finished = self.finished_by(expr);
        let Expr::Macro(call) = expr else { return };
        let kind = self.region.context.macros.kind(&call.mac);
        if !matches!(kind, Kind::Loop | Kind::Values | Kind::Format { .. }) {
            return;
        }
        let captures = invocation::captures(&call.mac);
        if let Some(mut arguments) = Arguments::of(&call.mac) {
            let before = arguments.to_token_stream();
            let is_body = |argument: &Expr| kind == Kind::Loop && matches!(bare(argument), Expr::Closure(_));
            for argument in arguments.list.iter_mut().filter(|argument| !is_body(argument)) {
                self.subexpr(argument);
            }
            arguments.store(&mut call.mac, &before);
        }
        if let Kind::Format { exits: true, .. } = kind {
            self.flow.diverge();
        }
        if let Some(captures) = captures.filter(|_| kind == Kind::Loop) {
            self.gpu_loop(&mut call.mac, captures);
            let finishes: Vec<_> = finished.into_iter().map(|(_, code)| code).collect();
            if !finishes.is_empty() {
                *expr = emit::followed_by(call, &finishes);
            }
        }
    }

    /// The code that releases each lease whose last uses all lie within `expr`.
    fn finished_by(&self, expr: &Expr) -> Vec<(usize, proc_macro2::TokenStream)> {
        if self.current.last_uses.is_empty() {
            return Vec::new();
        }
        let found = self.mentions(expr, Use::Value);
        let ends =
            |it: &&&Lease| self.current.last_uses.contains(&(it.number, self.demands(it, &found).len()));
        let used = |it: &&&Lease| !self.demands(it, &found).is_empty();
        self.declared
            .iter()
            .filter(ends)
            .filter(used)
            .map(|it| (it.number, it.finish(self.current.rest)))
            .collect()
    }

    fn gpu_loop(&self, mac: &mut Macro, captures: Vec<invocation::CapturedPlace>) {
        let replace = |capture: invocation::CapturedPlace| {
            let place = Place::of(&capture.place).filter(|_| !capture.on_host)?;
            let (lease, residents) = (self.lease_of(&place), self.residents_of(&place));
            let stand_in = lease.map(|it| {
                if capture.written { it.write(&place, capture.used_whole) } else { it.read(&place) }
            });
            let keeper = residents.map(|it| it.keep(&capture, &place, lease.is_some(), &self.current.pinned));
            let keeper = if self.shows_atomics { keeper } else { keeper.map(emit::with_atomics) };
            lease.or(residents).map(|_| invocation::Replacement { place: capture.place, stand_in, keeper })
        };
        let replacements: Vec<_> = captures.into_iter().filter_map(replace).collect();
        if !replacements.is_empty() {
            *mac = invocation::with_places(mac, &replacements);
        }
    }

    /// Manages a closure or async block as a function of its own.
    fn enclosed(&mut self, expr: &mut Expr) {
        if self.leases.is_none() {
            return;
        }
        match expr {
            Expr::Closure(closure) => {
                let region = Region { is_async: closure.asyncness.is_some(), ..self.region };
                let variables = self.variables.enclosed(&closure.inputs);
                emit::as_block(&mut closure.body, |body| region.manage(body, variables));
            }
            Expr::Async(block) => {
                Region { is_async: true, ..self.region }
                    .manage(&mut block.block, self.variables.enclosed([]));
            }
            _ => {}
        }
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.subexpr(expr);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_type_mut(&mut self, _: &mut Type) {}

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
}
