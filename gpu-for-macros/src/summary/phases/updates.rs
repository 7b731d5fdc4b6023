//! Whether two iterations of an inner loop may update one place. If so, the kernel's updates are atomic.

use std::collections::{BTreeMap, HashMap};

use quote::ToTokens;
use syn::BinOp;

use super::{Finder, Found};
use crate::ir::*;
use crate::lower::accumulation;

/// What a place lies in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    Capture(CaptureId),
    Local(LocalId),
}

/// An integer expression, written so that equal ones are alike.
struct Index {
    spelling: String,
    /// The loop variable that it is, give or take an amount that all iterations agree on. With none, they agree on it.
    follows: Option<LocalId>,
}

struct Updates<'a> {
    finder: &'a Finder<'a>,
    nested: &'a Nested,
    variables: Vec<LocalId>,
    /// The immutable locals of the loop.
    values: HashMap<LocalId, &'a Expr>,
    /// The indices at which each array is updated.
    indices: HashMap<Root, Vec<String>>,
    /// The calls that get a shared place, and by their names only read it.
    taken_for_std: Vec<CallId>,
}

impl Finder<'_> {
    pub(super) fn find_updates(&mut self, nested: &Nested) -> Found {
        let code = Vec::from_iter(nested.closures().flat_map(|it| it.body.descendants()));
        let partials = self.partials(nested, &code);
        if carries_value(nested, &code) {
            return Err("an inner loop reads a local that it also assigns");
        }
        let index = nested.body.iter().flat_map(|it| it.parameters.first()).filter(|_| nested.counts);
        let variables = index.flat_map(|it| it.pattern.kind.locals()).collect();
        let statements = code.iter().flat_map(|it| it.blocks()).flat_map(|it| &it.statements);
        let lets =
            statements.filter_map(|it| if let Statement::Let(it) = it { it.named_values() } else { None });
        let values = lets.flatten().filter(|&(local, _)| !self.unit.locals[local].mutable).collect();
        let mut updates = Updates {
            finder: self,
            nested,
            variables,
            values,
            indices: HashMap::new(),
            taken_for_std: Vec::new(),
        };
        let is_tallied = |place: &Expr| matches!(place.kind, Kind::Local(local) if self.unit.locals[local].primitive && partials.contains_key(&local));
        let collide = code.iter().any(|expr| match &expr.kind {
            Kind::Assign { place, .. } if is_tallied(place) => false,
            _ => updates.may_collide(expr),
        });
        self.phases.readers.extend(updates.taken_for_std.into_iter().map(Assumption::Std));
        self.phases.updates_collide |= collide;
        self.phases.partials.insert(nested.id, partials.into_iter().collect());
        Ok(())
    }

    /// The outer locals whose every mention is in an accumulation of one family.
    fn partials(&self, nested: &Nested, code: &[&Expr]) -> BTreeMap<LocalId, Accumulation> {
        let mut found = BTreeMap::<LocalId, (Vec<Accumulation>, usize)>::new();
        for expr in code {
            if let Kind::Assign { op, place, update, .. } = &expr.kind
                && let Kind::Local(local) = place.kind
                && let Some(which) = op.as_ref().and_then(accumulation).or(update.as_ref().map(|it| it.which))
            {
                let (families, mentions) = found.entry(local).or_default();
                families.push(which.family());
                *mentions += if op.is_some() { 1 } else { 2 };
            }
        }
        let is_only_accumulated = |local: LocalId, (families, mentions): &(Vec<Accumulation>, usize)| {
            families.iter().all(|&it| it == families[0] && it != Accumulation::Custom)
                && code.iter().filter(|it| matches!(it.kind, Kind::Local(it) if it == local)).count()
                    == *mentions
        };
        found.retain(|&local, uses| local < nested.first_local && is_only_accumulated(local, uses));
        found.into_iter().map(|(local, (families, _))| (local, families[0])).collect()
    }
}

/// Whether one iteration may leave a value in an outer variable for the next. Only one thread gives Rust's result then.
fn carries_value(nested: &Nested, code: &[&Expr]) -> bool {
    let mut in_assignments = BTreeMap::<LocalId, usize>::new();
    for expr in code {
        if let Kind::Assign { op, place, update, value, .. } = &expr.kind
            && let Kind::Local(local) = place.kind
        {
            let updates_itself = op.is_none()
                && update.is_some()
                && value.any(&|it| matches!(it.kind, Kind::Local(it) if it == local));
            *in_assignments.entry(local).or_default() += 1 + usize::from(updates_itself);
        }
    }
    in_assignments.range(..nested.first_local).any(|(&local, &count)| {
        code.iter().filter(|it| matches!(it.kind, Kind::Local(it) if it == local)).count() > count
    })
}

impl Updates<'_> {
    /// Whether it updates a place that is not the iteration's own, or lends one to code that could.
    fn may_collide(&mut self, expr: &Expr) -> bool {
        let unit = self.finder.unit;
        let reborrows = |it: &Statement| {
            matches!(it, Statement::Let(it) if (it.ty.is_some() || it.pattern.name().is_none())
    && it.value.as_ref().is_some_and(|it| self.may_change_through(it) || self.may_reborrow(it)))
        };
        expr.blocks().into_iter().flat_map(|it| &it.statements).any(reborrows)
            || match &expr.kind {
                Kind::Change(change) => change.target.index.is_some() && !self.owns_element(&change.target),
                Kind::Access(access) => match access.effect {
                    Effect::BorrowMut | Effect::Accumulate(_) => !self.owns_element(access),
                    _ => !unit.captures[access.capture].methods.is_empty(),
                },
                Kind::Assign { op: None, update: None, .. } => false,
                Kind::Assign { place, .. } | Kind::Borrow { mutable: true, operand: place, .. } => {
                    !self.owns(place)
                }
                Kind::CallClosure(callee, _) if !self.owns(callee) => true,
                Kind::Call(call, operands) => {
                    let is_method = matches!(unit.calls[*call].style, CallStyle::Method { .. });
                    let (receiver, arguments) = operands.split_at(is_method.into());
                    if self.finder.only_reads(*call) {
                        let gets_shared = operands.iter().any(|it| it.any(&|it| self.is_shared(it)));
                        self.taken_for_std.extend(gets_shared.then_some(*call));
                        return false;
                    }
                    receiver.iter().any(|it| self.may_change_through(it) || self.may_reborrow(it))
                        || arguments.iter().any(|it| self.may_reborrow(it))
                }
                Kind::CallClosure(_, parts) | Kind::Tuple(parts, _) | Kind::Array(parts, _) => {
                    parts.iter().any(|it| self.may_reborrow(it))
                }
                Kind::Construct(it) => it.fields.iter().any(|(_, it)| self.may_reborrow(it)),
                Kind::For { iterator: subject, .. } | Kind::Let(_, subject) | Kind::Match { subject, .. } => {
                    self.may_change_through(subject)
                }
                _ => false,
            }
    }

    fn may_change_through(&mut self, place: &Expr) -> bool {
        self.is_shared(place) && !self.owns(place)
    }

    /// Whether its value may be a `&mut` out of a shared local.
    fn may_reborrow(&mut self, value: &Expr) -> bool {
        match &value.kind {
            Kind::Block { .. } | Kind::If { .. } | Kind::Match { .. } | Kind::Break(..) => {
                value.children().into_iter().any(|it| self.may_reborrow(it))
            }
            _ => {
                !value.root_local().is_some_and(|it| self.finder.copies.contains(&it))
                    && self.may_change_through(value)
            }
        }
    }

    fn is_shared(&self, place: &Expr) -> bool {
        let Finder { phases, unit, .. } = self.finder;
        place.root_local().is_some_and(|it| phases.shared.contains(&it) && !unit.locals[it].primitive)
    }

    /// A place that starts with one of the loop's own locals is its own, unless the loop has borrowed it from outside.
    fn owns(&mut self, mut place: &Expr) -> bool {
        let Some(local) = place.root_local().filter(|&it| it < self.nested.first_local) else { return true };
        let mut indices = Vec::new();
        while let Kind::Project { base, .. } | Kind::Deref(base) = &place.kind {
            if let Kind::Project { step, .. } = &place.kind {
                indices.splice(..0, step.index());
            }
            place = base;
        }
        self.are_own(Root::Local(local), indices)
    }

    fn owns_element(&mut self, access: &Access) -> bool {
        self.are_own(Root::Capture(access.capture), access.indices().collect())
    }

    /// Whether the first indices tell the iterations apart, and are the same in every update of this array.
    fn are_own(&mut self, root: Root, indices: Vec<&Expr>) -> bool {
        let indices = Vec::from_iter(indices.into_iter().map_while(|it| self.index(it)));
        let position = |&variable: &LocalId| indices.iter().position(|it| it.follows == Some(variable));
        let positions: Option<Vec<usize>> = self.variables.iter().map(position).collect();
        let Some(last) = positions.and_then(|all| all.into_iter().max()) else { return false };
        let spellings = Vec::from_iter(indices[..=last].iter().map(|it| it.spelling.clone()));
        *self.indices.entry(root).or_insert_with(|| spellings.clone()) == spellings
    }

    fn index(&self, expr: &Expr) -> Option<Index> {
        let (unit, agreed) = (self.finder.unit, |spelling| Some(Index { spelling, follows: None }));
        match &expr.kind {
            Kind::Literal(literal) => agreed(literal.token.to_token_stream().to_string()),
            Kind::Constant(constant) => agreed(unit.constants[*constant].tokens.to_string()),
            Kind::Access(Access { capture, index: None, .. }) => agreed(format!("capture {capture}")),
            Kind::Local(local) if *local < self.nested.first_local => agreed(format!("local {local}")),
            Kind::Local(local) if self.variables.contains(local) && !unit.locals[*local].mutable => {
                Some(Index { spelling: format!("local {local}"), follows: Some(*local) })
            }
            Kind::Local(local) => self.index(self.values.get(local)?),
            Kind::Binary { op, left, right, .. } => {
                let (left, right) = (self.index(left)?, self.index(right)?);
                let follows = match (op, left.follows, right.follows) {
                    (_, None, None) => None,
                    (BinOp::Add(_) | BinOp::Sub(_), it @ Some(_), None)
                    | (BinOp::Add(_) | BinOp::Sub(_), None, it) => it,
                    _ => return None,
                };
                Some(Index {
                    spelling: format!("({} {} {})", left.spelling, op.to_token_stream(), right.spelling),
                    follows,
                })
            }
            _ => None,
        }
    }
}
