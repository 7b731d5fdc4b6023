//! Statements that name arrays and need none of their elements: swaps, moves, `drop` and `fill`.

use syn::{Expr, ExprUnary, UnOp};

use super::emit;
use super::flow::NodeId;
use super::leases::{Lease, counterparts};
use super::rewriter::Rewriter;
use super::variables::Resolved;
use crate::syntax::bare;
use crate::syntax::places::Place;

impl Rewriter<'_> {
    /// Rewrites a statement that needs none of the elements of the arrays that it names.
    /// Returns the numbers of the leases that need no other setup, and the new statement.
    pub fn shortcut(
        &self,
        expr: &Expr,
        exchange: Option<&Exchange>,
        start: NodeId,
    ) -> Option<(Vec<usize>, Expr)> {
        if let Some(exchange) = exchange {
            return self.exchange(expr, exchange);
        }
        if let Some((to, from)) = self.handover(expr) {
            let (new, old) = (self.lease_for_host(&to.place)?, self.lease_for_host(&from.place)?);
            let is_last = old.facts.observed[start] && !old.facts.observed[self.current.rest];
            return is_last.then(|| {
                (vec![new.number, old.number], emit::handover(expr, (new, &to.place), (old, &from.place)))
            });
        }
        let is_held = |lease: &&Lease| lease.written && lease.facts.held[start];
        if let Some(lease) = overwritten(expr).and_then(|place| self.lease_of(&place)).filter(is_held) {
            return Some((vec![lease.number], lease.overwrite(expr)));
        }
        let lease = self.lease_of(&dropped(expr).filter(|_| !self.calls_variable(expr))?).filter(is_held)?;
        (!lease.facts.observed[self.current.rest]).then(|| (vec![lease.number], lease.drop_array(expr)))
    }

    /// The two variables of a statement `a = b` that moves a `Vec`.
    pub fn handover(&self, expr: &Expr) -> Option<(Resolved, Resolved)> {
        let Expr::Assign(assign) = expr else { return None };
        let variable =
            |side| Place::of(side).filter(Place::is_root).map(|place| self.variables.resolve(&place));
        let (to, from) = (variable(&assign.left)?, variable(&assign.right)?);
        let is_plain =
            to.hints.is_mutable && from.hints.is_vec && self.variables.hidden_by(&to.place).is_empty();
        (is_plain && to.root != from.root).then_some((to, from))
    }

    fn exchange(&self, expr: &Expr, exchange: &Exchange) -> Option<(Vec<usize>, Expr)> {
        let sides = self.resolve_all(&exchange.sides);
        let mut moves = Vec::new();
        for lease in
            self.declared.iter().filter(|lease| !lease.has_residents && sides[0].contains(&lease.array))
        {
            let Some(parts) = counterparts(&sides, &lease.array) else { continue };
            let leases: Option<Vec<_>> = parts.iter().map(|part| self.lease_for_host(&part.place)).collect();
            if let Some(leases) = leases {
                let sources = exchange.sources.iter().map(|&side| leases[side]);
                moves.extend(
                    leases.iter().zip(parts).zip(sources).map(|((&to, part), from)| (to, part.place, from)),
                );
            }
        }
        let leases: Vec<_> = moves.iter().map(|(lease, ..)| lease.number).collect();
        (!moves.is_empty()).then(|| (leases, emit::exchange(expr, &moves)))
    }
}

/// A statement that permutes the values of some places: `swap(&mut a, &mut b)` or `(a, b) = (b, a)`.
pub struct Exchange {
    pub sides: Vec<Place>,
    /// For each side, the one whose value it gets.
    pub sources: Vec<usize>,
}

impl Exchange {
    pub fn of(expr: &Expr) -> Option<Self> {
        if let Some([a, b]) = call_of(expr, "swap").as_deref() {
            return Some(Self { sides: vec![swapped(a)?, swapped(b)?], sources: vec![1, 0] });
        }
        let Expr::Assign(assign) = expr else { return None };
        let places = |tuple: &Expr| match bare(tuple) {
            Expr::Tuple(tuple) => tuple.elems.iter().map(Place::of).collect::<Option<Vec<_>>>(),
            _ => None,
        };
        let (sides, values) = (places(&assign.left)?, places(&assign.right)?);
        let side_of = |value: &Place| sides.iter().position(|side| side.is_exactly(value));
        let sources: Vec<_> = values.iter().map(side_of).collect::<Option<_>>()?;
        let is_permutation = sources.len() == sides.len() && (0..sides.len()).all(|k| sources.contains(&k));
        (is_permutation && !sides.iter().any(Place::has_deref)).then_some(Self { sides, sources })
    }
}

/// The `a` of `&mut a`, `&mut *a` or `a`.
fn swapped(argument: &Expr) -> Option<Place> {
    match bare(argument) {
        Expr::Reference(syn::ExprReference { expr, mutability: Some(_), .. })
        | Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => swapped(expr),
        _ => Place::of(argument).filter(|place| !place.has_deref()),
    }
}

/// The variable of a statement `drop(a)`.
pub fn dropped(expr: &Expr) -> Option<Place> {
    let [argument] = call_of(expr, "drop")?[..] else { return None };
    Place::of(argument).filter(Place::is_root)
}

/// The array of a statement `a.fill(x)` whose argument cannot panic or look at the old elements.
fn overwritten(expr: &Expr) -> Option<Place> {
    fn is_ready(value: &Expr) -> bool {
        match bare(value) {
            Expr::Lit(_) | Expr::Path(_) => true,
            Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => matches!(**expr, Expr::Lit(_)),
            Expr::Repeat(repeat) => is_ready(&repeat.expr),
            _ => false,
        }
    }
    let Expr::MethodCall(call) = expr else { return None };
    Place::of(&call.receiver).filter(|_| {
        let is_plain = call.attrs.is_empty() && call.turbofish.is_none();
        is_plain && call.method == "fill" && call.args.len() == 1 && is_ready(&call.args[0])
    })
}

/// The arguments, if `expr` calls a function whose path ends in `name`.
fn call_of<'a>(expr: &'a Expr, name: &str) -> Option<Vec<&'a Expr>> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Path(function) = bare(&call.func) else { return None };
    let segments: Vec<_> = function.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    let (last, modules) = segments.split_last()?;
    (call.attrs.is_empty() && last == name && modules.last().is_none_or(|module| module == "mem"))
        .then(|| call.args.iter().collect())
}
