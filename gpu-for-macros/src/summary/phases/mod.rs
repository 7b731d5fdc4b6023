//! Cuts a body that has inner loops into the *phases* in which a group of threads shares one iteration.
//!
//! All threads walk the *spine*: the inner loops, the jumps, and the blocks and branches around those. Each piece of
//! code that hangs from it is either *uniform*, so that every thread runs it and gets the same values, or *led*: the
//! group's leader runs it alone, and a barrier follows. A local is *shared*, with one copy for the group, unless only
//! uniform code gives it its values.

mod uniform;
mod updates;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use syn::BinOp;

pub use self::uniform::may_use_atomic;
use crate::ir::*;

type Node = *const Expr;

#[derive(Clone, Default)]
pub struct Phases {
    /// The ids of the inner loops that the threads share.
    pub loops: BTreeSet<usize>,
    pub shared: BTreeSet<LocalId>,
    pub led: HashSet<Node>,
    pub spine: HashSet<Node>,
    /// By inner loop: the shared locals that it only accumulates into, of which each thread can keep a partial total.
    pub partials: BTreeMap<usize, Vec<(LocalId, Accumulation)>>,
    /// Whether two iterations of an inner loop may update one place otherwise.
    pub updates_collide: bool,
    /// What it rests on that they do not.
    pub readers: BTreeSet<Assumption>,
    /// What makes the uniform code so.
    pub assumptions: BTreeSet<Assumption>,
    /// What keeps it from printing or changing an atomic.
    pub repeated: BTreeSet<Assumption>,
}

struct Finder<'a> {
    unit: &'a Unit,
    phases: Phases,
    /// The locals that hold a closure. Each thread makes its own, and only the leader or an inner loop calls it.
    closures: BTreeSet<LocalId>,
    /// The locals that are declared on the spine.
    on_spine: BTreeSet<LocalId>,
    /// Those of them that start as `[item; N]` or as a copy of a capture's element, and so hold no `&mut`.
    copies: BTreeSet<LocalId>,
}

/// Why threads cannot share the body.
type Found<T = ()> = Result<T, &'static str>;

impl Phases {
    pub fn of(unit: &Unit, body: &Closure) -> Found<Self> {
        let mut finder = Finder {
            unit,
            phases: Self::default(),
            closures: BTreeSet::new(),
            on_spine: BTreeSet::new(),
            copies: BTreeSet::new(),
        };
        finder.find_spine(&body.body);
        body.parameters.iter().for_each(|it| finder.declare(&it.pattern.kind, true));
        // A local that turns out to be shared makes led code of what was taken for uniform.
        loop {
            let (shared, Self { led, assumptions, repeated, .. }) =
                (finder.phases.shared.len(), &mut finder.phases);
            led.clear();
            assumptions.clear();
            repeated.clear();
            finder.piece(&body.body)?;
            if finder.phases.shared.len() == shared {
                break;
            }
        }
        for expr in body.body.descendants() {
            if let Kind::Nested(nested) = &expr.kind
                && finder.phases.loops.contains(&nested.id)
            {
                finder.find_updates(nested)?;
            }
        }
        Ok(finder.phases)
    }

    /// The parts of the spine inside a piece, in the order of their evaluation.
    pub fn holes<'e>(&self, piece: &'e Expr) -> Vec<&'e Expr> {
        match self.spine.contains(&std::ptr::from_ref(piece)) {
            true => vec![piece],
            false => piece.children().into_iter().flat_map(|child| self.holes(child)).collect(),
        }
    }
}

impl Finder<'_> {
    fn find_spine(&mut self, body: &Expr) {
        let has_loop = |expr: &Expr| expr.any_outside_closures(&|it| matches!(it.kind, Kind::Nested(_)));
        let mut open = vec![body];
        while let Some(expr) = open.pop() {
            if !has_loop(expr) && !expr.jumps_out() {
                continue;
            }
            match &expr.kind {
                Kind::Nested(nested) => {
                    self.phases.loops.insert(nested.id);
                    open.extend(nested.operands());
                }
                _ => open.extend(expr.children()),
            }
            self.phases.spine.extend(is_control(expr).then_some(std::ptr::from_ref(expr)));
        }
    }

    /// Sorts out a piece, which may be a part of the spine or have some inside. Says whether its value is uniform.
    fn piece(&mut self, expr: &Expr) -> Found<bool> {
        let holes = self.phases.holes(expr);
        holes.iter().try_for_each(|hole| self.control(hole))?;
        let is_uniform = self.is_uniform(expr);
        if !is_uniform && !self.is_on_spine(expr) {
            self.check_order(expr)?;
            self.share_changed(expr, true);
            self.phases.led.insert(expr);
        }
        Ok(is_uniform)
    }

    fn control(&mut self, expr: &Expr) -> Found {
        match &expr.kind {
            Kind::Block { block, .. } => self.block(block)?,
            Kind::If { branches, otherwise, .. } => {
                for Branch { condition, then, .. } in branches {
                    self.condition(condition)?;
                    self.block(then)?;
                }
                otherwise.iter().try_for_each(|it| self.piece(it).map(drop))?;
            }
            Kind::Match { subject, arms, .. } => {
                self.subject(subject, arms.iter().map(|arm| &arm.pattern))?;
                for Arm { guard, body, .. } in arms {
                    guard.iter().try_for_each(|it| self.condition(it))?;
                    self.piece(body)?;
                }
            }
            Kind::For { pattern, iterator, body, .. } => {
                let is_uniform = self.kept(iterator)? || matches!(iterator.kind, Kind::Range { .. });
                self.declare(&pattern.kind, is_uniform);
                self.block(body)?;
            }
            Kind::While { condition, body, .. } => {
                condition.iter().try_for_each(|it| self.condition(it))?;
                self.block(body)?;
            }
            Kind::Nested(nested) => {
                nested.operands().try_for_each(|it| self.kept(it).map(drop))?;
                nested.closures().for_each(|it| self.share_changed(&it.body, false));
            }
            _ => expr.children().into_iter().try_for_each(|it| self.piece(it).map(drop))?,
        }
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Found {
        for statement in &block.statements {
            match statement {
                Statement::Items(_) => {}
                Statement::Expr(expr) => _ = self.piece(expr)?,
                Statement::Let(it) => self.let_statement(it)?,
            }
        }
        block.tail.iter().try_for_each(|tail| self.piece(tail).map(drop))
    }

    fn let_statement(&mut self, it: &Let) -> Found {
        let Some(whole) = &it.value else {
            self.declare(&it.pattern.kind, true);
            return Ok(());
        };
        match it.named_values() {
            None => self.subject(whole, [&it.pattern])?,
            Some(named) => named.into_iter().try_for_each(|(local, value)| self.named(local, value))?,
        }
        it.otherwise.iter().try_for_each(|otherwise| self.piece(otherwise).map(drop))
    }

    fn named(&mut self, local: LocalId, value: &Expr) -> Found {
        self.on_spine.insert(local);
        if matches!(
            &value.kind,
            Kind::Repeat { .. } | Kind::Access(Access { effect: Effect::Read, index: Some(_), .. })
        ) {
            self.copies.insert(local);
        }
        match &value.kind {
            Kind::Closure(closure) if !closure.by_move => {
                self.closures.insert(local);
                self.share_changed(&closure.body, false);
                return Ok(());
            }
            // All threads fill such an array, so only its item is a piece.
            Kind::Repeat { value: item, .. } if self.phases.shared.contains(&local) => {
                _ = self.piece(item)?
            }
            _ if self.piece(value)? => {}
            _ => drop(self.phases.shared.insert(local)),
        }
        match self.phases.shared.contains(&local) && self.extends_temporary(value) {
            true => Err("a `let` among its inner loops borrows a temporary"),
            false => Ok(()),
        }
    }

    fn condition(&mut self, condition: &Expr) -> Found {
        condition.links().into_iter().try_for_each(|link| match &link.kind {
            Kind::Let(pattern, subject) => self.subject(subject, [&**pattern]),
            _ => self.piece(link).map(drop),
        })
    }

    fn subject<'p>(
        &mut self,
        subject: &Expr,
        patterns: impl IntoIterator<Item = &'p Pattern> + Clone,
    ) -> Found {
        if patterns.clone().into_iter().any(Pattern::borrows_mutably) {
            self.share(subject.root_local());
        }
        let binds = patterns.clone().into_iter().any(|it| !it.kind.locals().is_empty());
        let is_uniform = if binds { self.kept(subject)? } else { self.piece(subject)? };
        if !is_uniform {
            // Even a value of the spine may point to what the leader changes.
            self.phases.led.insert(subject);
        }
        patterns.into_iter().for_each(|it| self.declare(&it.kind, is_uniform));
        Ok(())
    }

    /// A piece whose temporaries Rust keeps for longer than the leader would.
    fn kept(&mut self, expr: &Expr) -> Found<bool> {
        match self.piece(expr)? {
            false if self.lends_temporary(expr) => Err("what it loops over or matches borrows a temporary"),
            is_uniform => Ok(is_uniform),
        }
    }

    fn declare(&mut self, pattern: &PatternKind, is_uniform: bool) {
        for local in pattern.locals() {
            self.on_spine.insert(local);
            self.share((!is_uniform).then_some(local));
        }
    }

    fn share(&mut self, local: Option<LocalId>) {
        let can_be_shared = |it: &LocalId| self.on_spine.contains(it) && !self.closures.contains(it);
        self.phases.shared.extend(local.filter(can_be_shared));
    }

    fn is_on_spine(&self, expr: &Expr) -> bool {
        self.phases.spine.contains(&std::ptr::from_ref(expr))
    }

    /// The holes of a led piece run first. That must not show.
    fn check_order(&mut self, piece: &Expr) -> Found {
        let children = piece.children();
        let has_hole = |it: &&Expr| !self.phases.holes(it).is_empty();
        let Some(last) = children.iter().rposition(has_hole).filter(|_| !self.is_on_spine(piece)) else {
            return Ok(());
        };
        if matches!(&piece.kind, Kind::Report(it) if it.sent().any(|(value, _)| has_hole(&value))) {
            return Err("a message has an inner loop in it");
        }
        let only_reads = |it: &Expr| matches!(&it.kind, Kind::Nested(it) if it.body.is_none());
        let holes_write = !children.iter().flat_map(|it| self.phases.holes(it)).all(only_reads);
        for earlier in children[..last].iter().filter(|it| !self.is_on_spine(it)).copied().collect::<Vec<_>>()
        {
            let is_assigned = |local| {
                let assigns = |it: &Expr| matches!(&it.kind, Kind::Assign { place, .. } if place.root_local() == Some(local));
                children.iter().flat_map(|it| self.phases.holes(it)).any(|hole| hole.any(&assigns))
            };
            let is_target =
                matches!(&piece.kind, Kind::Assign { place, .. } if std::ptr::eq(&**place, earlier));
            let is_overtaken =
                !is_target && earlier.any(&|it| matches!(it.kind, Kind::Local(local) if is_assigned(local)));
            if is_overtaken || if holes_write { !self.is_uniform(earlier) } else { self.may_write(earlier) } {
                return Err(
                    "an expression has an inner loop after an operand that it could affect; name that with `let`",
                );
            }
        }
        children.into_iter().try_for_each(|child| self.check_order(child))
    }
}

/// Whether the writer has statements of its own for it, and it is no mere operation on its operands.
fn is_control(expr: &Expr) -> bool {
    use Kind::*;
    matches!(
        expr.kind,
        Nested(_)
            | Block { .. }
            | If { .. }
            | Match { .. }
            | For { .. }
            | While { .. }
            | Break(..)
            | Continue(_)
            | Return(_)
    ) || matches!(expr.kind, Binary { op: BinOp::And(_) | BinOp::Or(_), .. })
}
