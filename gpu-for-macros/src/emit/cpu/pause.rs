//! Finds an inner loop at which an iteration can pause, so that the CPU can step several through it together.
//!
//! An iteration resumes by running again from its start. So the code before the loop must be cheap and compute the
//! same values each time, and any store in it must be skipped.

use syn::BinOp;

use crate::ir::*;
use crate::syntax::operators::is_lazy;
use crate::syntax::std_methods::{self, Fact};

/// More locals than this would not stay in the cache for a whole tile.
const MOST_CARRIED: usize = 4;

/// The optimiser unrolls a loop that is plainly shorter than this.
const LEAST_TRIPS: u128 = 16;

/// Methods that cost no more than an operator.
const CHEAP_CALLS: &[&str] = &["from", "len", "max", "min", "ncols", "nrows", "saturating_sub"];

/// A loop that can be left after any trip, and entered again at the next.
pub struct Pause<'a> {
    /// The `for`, or the last call of the chain.
    pub inner: &'a Expr,
    pub range: &'a Expr,
    pub carried: Carried<'a>,
    /// The closures that each trip calls.
    pub closures: Vec<&'a Closure>,
    /// The statements before it that write to a capture, which only an iteration's first call runs.
    pub stores: Vec<&'a Expr>,
    /// Whether its trips write to no capture, and may run bounds checks that no plan can drop, as a callee's are.
    pub is_checked: bool,
}

/// What one trip hands to the next.
pub enum Carried<'a> {
    Locals(Vec<LocalId>),
    /// The value of a fold, which starts as this expression.
    Folded(&'a Expr),
    /// The sum or product of these items.
    Total(&'a Expr),
}

/// The code before the first loop cannot be repeated, or does not always lead to it.
struct Unrepeatable;

/// What the code before the loop has done.
struct Prefix<'a> {
    unit: &'a Unit,
    mutable: Vec<LocalId>,
    /// The last loop variable, and the locals that are it plus something.
    adjacent: Vec<LocalId>,
    reads_written_array: bool,
    stores: Vec<&'a Expr>,
}

impl<'a> Pause<'a> {
    /// `body` is a `gpu_for!`'s, with this many loop variables.
    pub fn find(unit: &'a Unit, body: &'a Closure, axes: usize) -> Option<Self> {
        let mut prefix = Prefix {
            unit,
            mutable: Vec::new(),
            adjacent: Vec::new(),
            reads_written_array: false,
            stores: Vec::new(),
        };
        body.parameters.iter().try_for_each(|it| prefix.declare(&it.pattern.kind, None)).ok()?;
        prefix.adjacent.push(body.parameters.get(axes.checked_sub(1)?)?.pattern.name()?);
        let mut pause = prefix.first_loop(&body.body).ok()??;

        let in_trips = |test: &dyn Fn(&Expr) -> bool| pause.inner.children().iter().any(|it| it.any(&test));
        let mentioned = |&local: &LocalId| in_trips(&|it| matches!(it.kind, Kind::Local(id) if id == local));
        let changed = Vec::from_iter(prefix.mutable.iter().copied().filter(mentioned));
        let (writes, stores) = (in_trips(&writes_capture), !pause.stores.is_empty());
        let is_checked = !writes && in_trips(&|it| prefix.may_check(it));
        let qualifies = in_trips(&|it| prefix.is_adjacent_use(it))
            && !in_trips(&interrupts)
            && !((writes || stores) && prefix.reads_written_array);
        match &mut pause.carried {
            Carried::Locals(locals) if changed.len() <= MOST_CARRIED => *locals = changed,
            _ if changed.is_empty() && !writes => {}
            _ => return None,
        }
        pause.is_checked = is_checked;
        // An iteration whose values turn out to be no numbers starts again, and would repeat its stores.
        (qualifies && !(stores && pause.values() > 0)).then_some(pause)
    }

    /// How many values one trip hands to the next.
    pub fn values(&self) -> usize {
        if let Carried::Locals(locals) = &self.carried { locals.len() } else { 1 }
    }
}

impl<'a> Prefix<'a> {
    /// Walks in the order of evaluation, up to the first loop.
    fn first_loop(&mut self, expr: &'a Expr) -> Result<Option<Pause<'a>>, Unrepeatable> {
        if let Some(pause) = self.loop_over_range(expr) {
            self.no_loop([pause.range])?;
            if let Carried::Folded(start) = pause.carried {
                self.no_loop([start])?;
            }
            return Ok(Some(pause));
        }
        let is_repeatable = match &expr.kind {
            Kind::Block { block, target: None, .. } => return self.first_loop_of(block),
            Kind::If { .. } => return self.no_loop(expr.children()).map(|()| None),
            Kind::Binary { op, .. } if is_lazy(op) => return self.no_loop(expr.children()).map(|()| None),
            Kind::Local(local) => !self.unit.locals[*local].mutable,
            Kind::Access(access) => {
                let is_written = self.unit.captures[access.capture].role != Role::Read;
                self.reads_written_array |= is_written && access.effect != Effect::Length;
                !access.effect.writes()
            }
            Kind::Borrow { mutable, .. } => !mutable,
            Kind::Call(call, operands) => {
                operands.is_empty() || CHEAP_CALLS.iter().any(|name| self.unit.calls[*call].name == name)
            }
            Kind::Literal(_) | Kind::Constant(_) | Kind::Return(_) => true,
            Kind::Unary { .. } | Kind::Binary { .. } | Kind::Cast { .. } => true,
            Kind::Deref(_) | Kind::Project { .. } | Kind::Range { .. } => true,
            Kind::Tuple(..) | Kind::Array(..) | Kind::Construct(_) => true,
            // These act only after their operands, so a loop among those comes first.
            Kind::Assign { .. } | Kind::Change(_) => false,
            _ => return Err(Unrepeatable),
        };
        for child in expr.children() {
            if let Some(pause) = self.first_loop(child)? {
                return Ok(Some(pause));
            }
        }
        if is_repeatable { Ok(None) } else { Err(Unrepeatable) }
    }

    fn first_loop_of(&mut self, block: &'a Block) -> Result<Option<Pause<'a>>, Unrepeatable> {
        for statement in &block.statements {
            let (value, pattern) = match statement {
                Statement::Items(_) => continue,
                Statement::Expr(expr) if self.is_store(expr) => {
                    self.stores.push(expr);
                    continue;
                }
                Statement::Expr(expr) => (&**expr, None),
                Statement::Let(it) if it.otherwise.is_some() => return Err(Unrepeatable),
                Statement::Let(it) => (it.value.as_ref().ok_or(Unrepeatable)?, Some(&it.pattern)),
            };
            if let Some(pause) = self.first_loop(value)? {
                return Ok(Some(pause));
            }
            pattern.into_iter().try_for_each(|pattern| self.declare(&pattern.kind, Some(value)))?;
        }
        block.tail.as_deref().map_or(Ok(None), |tail| self.first_loop(tail))
    }

    /// Whether it is an assignment to a capture that changes no local and has no loop.
    fn is_store(&self, statement: &Expr) -> bool {
        let does_more = |it: &Expr| match it.kind {
            Kind::Local(local) => self.unit.locals[local].mutable,
            _ => interrupts(it) || closure(it).is_some(),
        };
        let target = if let Kind::Assign { place, .. } = &statement.kind { place } else { statement };
        writes_capture(target) && !statement.any(&does_more)
    }

    fn no_loop(&mut self, parts: impl IntoIterator<Item = &'a Expr>) -> Result<(), Unrepeatable> {
        parts.into_iter().try_for_each(|part| self.first_loop(part)?.map_or(Ok(()), |_| Err(Unrepeatable)))
    }

    fn declare(&mut self, pattern: &PatternKind, value: Option<&Expr>) -> Result<(), Unrepeatable> {
        match pattern {
            PatternKind::Wild => Ok(()),
            PatternKind::Fields { fields, .. } => {
                fields.iter().try_for_each(|(_, field)| self.declare(field, value))
            }
            _ => {
                let local = pattern.name().ok_or(Unrepeatable)?;
                self.mutable.extend(self.unit.locals[local].mutable.then_some(local));
                self.adjacent.extend(value.is_some_and(|it| self.is_adjacent(it)).then_some(local));
                Ok(())
            }
        }
    }

    /// A `for`, a nested reduction, or `map`s that end in `fold`, `sum` or `product`, over a range of integers.
    fn loop_over_range(&self, inner: &'a Expr) -> Option<Pause<'a>> {
        let mut closures = Vec::new();
        let (range, carried) = match &inner.kind {
            Kind::For { iterator, .. } => (&**iterator, Carried::Locals(Vec::new())),
            Kind::Nested(it) => {
                let fold = it.fold.as_ref().filter(|_| it.body.is_none())?;
                closures.extend([&fold.value, &fold.combine]);
                (&it.sources[0], Carried::Folded(&fold.identity))
            }
            _ => {
                let (mut items, carried) = match self.method(inner)? {
                    (name, [items, start, step]) if name == "fold" => {
                        closures.push(closure(step)?);
                        (items, Carried::Folded(start))
                    }
                    (name, [items]) if name == "sum" || name == "product" => (items, Carried::Total(items)),
                    _ => return None,
                };
                while let Some((name, [source, map])) = self.method(items) {
                    closures.push(closure(map).filter(|_| name == "map")?);
                    items = source;
                }
                (items, carried)
            }
        };
        let Kind::Range { start: Some(start), end: Some(end), .. } = &range.kind else { return None };
        let literal = |bound: &Expr| match bound.kind {
            Kind::Literal(Literal { value: LiteralValue::Integer(value), .. }) => Some(value),
            _ => None,
        };
        // Any other bounds could be `char`s.
        let is_number = |bound: &Expr| literal(bound).is_some() || matches!(bound.kind, Kind::Binary { .. });
        let is_short = literal(start).and(literal(end)).is_some_and(|end| end < LEAST_TRIPS);
        let pause = Pause { inner, range, carried, closures, stores: self.stores.clone(), is_checked: false };
        ((is_number(start) || is_number(end)) && !is_short).then_some(pause)
    }

    fn method(&self, expr: &'a Expr) -> Option<(&'a syn::Ident, &'a [Expr])> {
        let Kind::Call(call, operands) = &expr.kind else { return None };
        let CallSite { name, style, .. } = &self.unit.calls[*call];
        matches!(style, CallStyle::Method { .. }).then_some((name, operands))
    }

    /// Whether it may index an array out of the body's sight: in a user's function, or in an impl of `Index`.
    fn may_check(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Access(Access { index: Some(index), .. }) => {
                matches!(index.kind, Kind::Tuple(..) | Kind::Array(..))
            }
            Kind::Call(call, operands) => {
                let is_lent =
                    |it: &Expr| matches!(it.kind, Kind::Access(Access { effect: Effect::Borrow, .. }));
                let is_whole = |it: &Expr| matches!(it.kind, Kind::Access(Access { index: None, .. }));
                !std_methods::has(&self.unit.calls[*call].name, Fact::Pure)
                    && operands.len() > 1
                    && (is_whole(&operands[0]) || operands.iter().any(|it| it.any(&is_lent)))
            }
            _ => false,
        }
    }

    /// Whether neighbouring iterations may reach neighbouring elements here, which is what stepping gains from.
    fn is_adjacent_use(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Access(access) => access.index.as_deref().is_some_and(|index| self.is_adjacent(index)),
            // These may give an index, or use one.
            Kind::Call(_, operands) => operands.len() > 1 && self.is_adjacent(expr),
            Kind::Binary { op: BinOp::Add(_), .. } => self.is_adjacent(expr),
            _ => false,
        }
    }

    /// Whether the value may go up by one from each iteration to the next.
    fn is_adjacent(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Local(local) => self.adjacent.contains(local),
            Kind::Binary { op: BinOp::Sub(_), left, .. } => self.is_adjacent(left),
            Kind::Binary { op: BinOp::Add(_), .. }
            | Kind::Cast { .. }
            | Kind::Tuple(..)
            | Kind::Array(..)
            | Kind::Call(..) => expr.children().into_iter().any(|operand| self.is_adjacent(operand)),
            _ => false,
        }
    }
}

fn closure(expr: &Expr) -> Option<&Closure> {
    if let Kind::Closure(closure) = &expr.kind { Some(closure) } else { None }
}

fn writes_capture(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Access(access) => access.effect.writes(),
        kind => matches!(kind, Kind::Change(_) | Kind::Swap { .. }),
    }
}

/// Whether it ends the loop early, or keeps a trip from being vectorised.
fn interrupts(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        Kind::Break(..)
            | Kind::Return(_)
            | Kind::Try(..)
            | Kind::Report(_)
            | Kind::For { .. }
            | Kind::While { .. }
            | Kind::Nested(_)
    )
}
