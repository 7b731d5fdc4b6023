//! Finds the sub-slices that are assigned from their start before anything reads them, as in
//! `let row = &mut a[start..end]; for x in row.iter_mut() { *x = .. }`. Those need not be uploaded.

use std::ptr;

use super::accesses::{Elements, Use};
use super::guards::Guard;
use super::places::{LocalPlace, unborrowed};
use super::terms::{Term, TermId, TermType, UNKNOWN};
use super::walker::Walker;
use crate::ir::*;
use crate::syntax::std_methods::{self, Fact};

/// How much of a window is assigned, and what that rests on.
#[derive(Default)]
struct Extent {
    /// As many elements as the least of these, unless the window has fewer.
    limits: Vec<TermId>,
    assumptions: Vec<Assumption>,
}

impl Walker<'_> {
    /// Looks at a `let` of a block that has been walked, whose last use was number `borrow`.
    ///
    /// The use becomes a write. For each limit a borrow stays, under the guard that the window is longer.
    pub fn find_overwrite(&mut self, block: &Block, binding: &Let, borrow: usize) -> Option<()> {
        let (local, value, (used, span)) =
            (binding.pattern.name()?, binding.value.as_ref()?, self.uses[borrow].clone());
        let window = *self.terms.windows.get(&local)?;
        let borrows_window = matches!(unborrowed(value).kind, Kind::Access(_))
            && (used.effect, used.elements) == (Effect::BorrowMut, Elements::Range(window.start, window.end));
        let mut later = Vec::new();
        add_statements(block, &mut later);
        later.drain(..=later.iter().position(|it| ptr::eq(*it, value))?);
        let extent = self.extent(local, &later).filter(|_| borrows_window && used.context.always)?;

        let write = Use { effect: Effect::Write, ..used.clone() };
        let number = self.uses.len();
        self.uses.push((write, span));
        let elements = window.probe.map(|probe| (number, "Elements", Assumption::BuiltIn(probe)));
        self.claims.extend(extent.assumptions.iter().map(|&it| (number, "Effect", it)).chain(elements));
        let least = extent.limits.into_iter().reduce(|a, b| self.terms.binary("Min", a, b));
        // With no limit, this guard never holds.
        let (zero, context) = (self.terms.usize(0), &mut self.uses[borrow].0.context);
        context
            .guards
            .push(least.map_or(Guard(zero, "Less", zero), |least| Guard(least, "Less", window.len)));
        context.always = false;
        Some(())
    }

    /// What these statements are sure to assign of a window first.
    fn extent(&mut self, window: LocalId, statements: &[&Expr]) -> Option<Extent> {
        let mut extent = Extent::default();
        let mut uses = until_exit(statements).filter(|it| self.uses_elements(it, window)).peekable();
        let first = *uses.peek()?;
        let assigns = |(k, it): &(usize, &Expr)| {
            assigned(it, window, self).is_some_and(|index| matches!(index, Some(Expr { kind: Kind::Literal(it), .. }) if matches!(it.value, LiteralValue::Integer(at) if at == *k as u128)))
        };
        let by_literals = uses.enumerate().take_while(assigns).count();
        match &first.kind {
            _ if by_literals > 0 => extent.limits.push(self.terms.usize(by_literals as i128)),
            Kind::For { pattern, iterator, body, .. } => {
                let mut trip = Vec::new();
                add_statements(body, &mut trip);
                self.loop_assigns(window, iterator, &pattern.kind, &trip, &mut extent)?;
            }
            Kind::Call(call, operands) if let [receiver, argument] = &operands[..] => {
                let name = &self.unit.calls[*call].name;
                extent.assumptions.push(Assumption::Std(*call));
                match &argument.kind {
                    Kind::Closure(closure) if name == "for_each" => {
                        let mut trip = Vec::new();
                        flatten(&closure.body, &mut trip);
                        self.loop_assigns(
                            window,
                            receiver,
                            &closure.parameters.first()?.pattern.kind,
                            &trip,
                            &mut extent,
                        )?;
                    }
                    _ if std_methods::has(name, Fact::Overwrites)
                        && is(receiver, window)
                        && !self.uses_elements(argument, window) => {}
                    _ => return None,
                }
            }
            _ => return None,
        }
        (!extent.limits.contains(&UNKNOWN)).then_some(extent)
    }

    /// `Some` if trip `k` of a loop assigns element `k` of the window before it uses any.
    fn loop_assigns(
        &mut self,
        window: LocalId,
        iterator: &Expr,
        pattern: &PatternKind,
        trip: &[&Expr],
        extent: &mut Extent,
    ) -> Option<()> {
        let finishes = until_exit(trip).count() == trip.len();
        if let Kind::Range { start: Some(start), end: Some(end), inclusive: false } = &iterator.kind {
            let [only] = Vec::from_iter(trip.iter().filter(|it| self.uses_elements(it, window)))[..] else {
                return None;
            };
            let (start, limit, index) =
                (self.terms.of(start), self.terms.of(end), assigned(only, window, self)??);
            let variable = pattern.name().filter(|&it| !self.unit.locals[it].mutable)?;
            if !self.is_length_of(end, window) {
                extent.limits.push(limit);
            }
            // A narrower variable is never negative here, so a cast keeps its value.
            let index = match &index.kind {
                Kind::Cast { operand, ty, .. } if matches!(&**ty, syn::Type::Path(it) if it.path.is_ident("usize")) => {
                    operand
                }
                _ => index,
            };
            extent.assumptions.extend(end.assumption().filter(|_| matches!(end.kind, Kind::Call(..))));
            return (finishes
                && self.terms.is_zero(start)
                && is(index, variable)
                && !self.uses_elements(end, window))
            .then_some(());
        }
        let source = self
            .link(iterator)
            .filter(|_| self.is_named(iterator, "into_iter"))
            .map_or(iterator, |it| it.receiver);
        if let Some(()) = self.pieces_assign(window, source, pattern, trip, extent) {
            extent.assumptions.extend(iterator.assumption());
            return finishes.then_some(());
        }
        let element = self.element_of_item(window, iterator, pattern, extent)?;
        let first = trip.iter().find(|it| it.any(&|it| is(it, element)))?;
        (finishes && assigned(first, element, self)?.is_none()).then_some(())
    }

    /// The same for a loop over the window's `chunks_exact_mut`, such as over the pixels of a row.
    fn pieces_assign(
        &mut self,
        window: LocalId,
        iterator: &Expr,
        pattern: &PatternKind,
        trip: &[&Expr],
        extent: &mut Extent,
    ) -> Option<()> {
        let link = self.link(iterator)?;
        if self.is_named(iterator, "enumerate") {
            self.pieces_assign(window, link.receiver, field(pattern, 1)?, trip, extent)?;
        } else {
            let is_exact = self.is_named(iterator, "chunks_exact_mut");
            let [width] = link.arguments else { return None };
            let piece = pattern.name().filter(|_| {
                is(link.receiver, window) && (is_exact || self.is_named(iterator, "chunks_mut"))
            })?;
            let (width, inner) = (self.terms.of(width), self.extent(piece, trip)?);
            let literal = |term: TermId| {
                if let Term::Literal(value) = self.terms.list[term].0 { Some(value) } else { None }
            };
            inner
                .limits
                .iter()
                .all(|&it| literal(it).zip(literal(width)).is_some_and(|(it, width)| it >= width))
                .then_some(())?;
            extent.assumptions.extend(inner.assumptions);
            if is_exact {
                let count = self.terms.binary("Div", self.terms.windows.get(&window)?.len, width);
                extent.limits.push(self.terms.binary("Mul", count, width));
            }
        }
        extent.assumptions.push(Assumption::Std(link.call));
        Some(())
    }

    fn is_named(&self, expr: &Expr, method: &str) -> bool {
        matches!(expr.kind, Kind::Call(call, _) if self.unit.calls[call].name == method)
    }

    /// The local that an iterator's pattern binds to each element of the window in turn.
    fn element_of_item(
        &mut self,
        window: LocalId,
        iterator: &Expr,
        pattern: &PatternKind,
        extent: &mut Extent,
    ) -> Option<LocalId> {
        let Some(link) = self.link(iterator) else { return pattern.name().filter(|_| is(iterator, window)) };
        extent.assumptions.push(Assumption::Std(link.call));
        match (&*self.unit.calls[link.call].name.to_string(), link.arguments) {
            ("iter_mut" | "into_iter", []) => self.element_of_item(window, link.receiver, pattern, extent),
            ("enumerate", []) => self.element_of_item(window, link.receiver, field(pattern, 1)?, extent),
            ("zip", [right]) => {
                let (own, other, at) = if self.uses_elements(right, window) {
                    (right, link.receiver, 1)
                } else {
                    (link.receiver, right, 0)
                };
                let other = self.stretch(other).filter(|_| !self.uses_elements(other, window))?;
                // Its length is a term of its own, which is unknown unless the stretch is what it seems.
                let len = self.terms.fresh(Term::Cast(other.len), TermType::Named("usize".into()));
                self.terms.rest_on(len, other.window);
                extent.limits.push(len);
                extent.assumptions.extend(other.calls.into_iter().map(Assumption::Std));
                self.element_of_item(window, own, field(pattern, at)?, extent)
            }
            _ => None,
        }
    }

    fn is_length_of(&self, expr: &Expr, window: LocalId) -> bool {
        matches!(&expr.kind, Kind::Call(call, operands) if self.unit.calls[*call].name == "len" && matches!(&operands[..], [it] if is(it, window)))
    }

    /// Whether the expression mentions the window other than for its length.
    fn uses_elements(&self, expr: &Expr, window: LocalId) -> bool {
        is(expr, window)
            || !self.is_length_of(expr, window)
                && expr.children().iter().any(|it| self.uses_elements(it, window))
    }
}

/// The part of a tuple pattern at a position.
fn field(pattern: &PatternKind, at: u32) -> Option<&PatternKind> {
    let PatternKind::Fields { variant: None, fields } = pattern else { return None };
    fields.iter().find(|(it, _)| matches!(it, syn::Member::Unnamed(it) if it.index == at)).map(|(_, it)| it)
}

fn is(expr: &Expr, local: LocalId) -> bool {
    matches!(expr.kind, Kind::Local(it) if it == local)
}

/// If the statement is `local[index] = value` or `*local = value`, whose value does not use the local: any index.
fn assigned<'e>(statement: &'e Expr, local: LocalId, walker: &Walker<'_>) -> Option<Option<&'e Expr>> {
    let Kind::Assign { op: None, place, value, .. } = &statement.kind else { return None };
    let place =
        LocalPlace::of(place).filter(|it| it.local == local && it.steps.is_empty() && !is(place, local))?;
    (!walker.uses_elements(value, local)).then(|| place.index.and_then(Step::index))
}

/// Adds the statements of a plain block, or else the expression itself.
fn flatten<'e>(expr: &'e Expr, statements: &mut Vec<&'e Expr>) {
    match &expr.kind {
        Kind::Block { block, target: None, .. } => add_statements(block, statements),
        _ => statements.push(expr),
    }
}

/// The `else` of a `let` may not run, so it stays one statement, which assigns nothing for certain.
fn add_statements<'e>(block: &'e Block, statements: &mut Vec<&'e Expr>) {
    for statement in &block.statements {
        match statement {
            Statement::Items(_) => {}
            Statement::Expr(expr) => flatten(expr, statements),
            Statement::Let(it) => statements.extend(it.value.iter().chain(&it.otherwise)),
        }
    }
    block.tail.iter().for_each(|tail| flatten(tail, statements));
}

/// The statements before the first that may jump out of their block.
fn until_exit<'s, 'e>(statements: &'s [&'e Expr]) -> impl Iterator<Item = &'e Expr> + 's {
    statements.iter().copied().take_while(|it| !it.jumps_out())
}
