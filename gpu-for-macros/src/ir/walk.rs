//! Questions about a tree that need no context.

use crate::ir::*;
use crate::syntax::operators::is_comparison;

impl Expr {
    /// The direct subexpressions, in the order in which Rust evaluates them.
    pub fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Literal(_) | Kind::Local(_) | Kind::Constant(_) | Kind::Continue(_) => vec![],
            Kind::Access(access) => access.indices().collect(),
            Kind::Unary { operand, .. } | Kind::Borrow { operand, .. } | Kind::Cast { operand, .. } => {
                vec![operand]
            }
            Kind::Deref(inner)
            | Kind::Try(inner, _)
            | Kind::Let(_, inner)
            | Kind::Repeat { value: inner, .. } => vec![inner],
            Kind::Binary { left, right, .. } | Kind::Swap { a: left, b: right, .. } => vec![left, right],
            Kind::Assign { place, value, .. } => vec![value, place],
            Kind::Change(it) if it.target_first => it.target.indices().chain([&it.value]).collect(),
            Kind::Change(it) => [&it.value].into_iter().chain(it.target.indices()).collect(),
            Kind::Project { base, step } => [&**base].into_iter().chain(step.index()).collect(),
            Kind::Tuple(items, _) | Kind::Array(items, _) | Kind::Call(_, items) => items.iter().collect(),
            Kind::Range { start, end, .. } => start.iter().chain(end).map(|bound| &**bound).collect(),
            Kind::Construct(it) => it.fields.iter().map(|(_, value)| value).chain(&it.base).collect(),
            Kind::CallClosure(callee, arguments) => [&**callee].into_iter().chain(arguments).collect(),
            Kind::Closure(closure) => vec![&closure.body],
            Kind::Block { block, .. } => block.children().collect(),
            Kind::If { branches, otherwise, .. } => branches
                .iter()
                .flat_map(|it| [&it.condition].into_iter().chain(it.then.children()))
                .chain(otherwise.as_deref())
                .collect(),
            Kind::Match { subject, arms, .. } => [&**subject]
                .into_iter()
                .chain(arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.body])))
                .collect(),
            Kind::For { iterator, body, .. } => [&**iterator].into_iter().chain(body.children()).collect(),
            Kind::While { condition, body, .. } => {
                condition.as_deref().into_iter().chain(body.children()).collect()
            }
            Kind::Break(_, value) | Kind::Return(value) => value.as_deref().into_iter().collect(),
            Kind::Report(report) => {
                report.compared().into_iter().flatten().chain(report.sent().map(|(value, _)| value)).collect()
            }
            Kind::Nested(it) => it.operands().chain(it.closures().map(|closure| &closure.body)).collect(),
        }
    }

    /// Whether `test` holds here or anywhere below.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }

    /// Like [`Self::any`], but stays out of closures, whose jumps are their own.
    pub fn any_outside_closures(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match &self.kind {
                Kind::Closure(_) => false,
                Kind::Nested(it) => it.operands().any(|operand| operand.any_outside_closures(test)),
                _ => self.children().into_iter().any(|child| child.any_outside_closures(test)),
            }
    }

    /// The capture that it uses directly.
    pub fn capture(&self) -> Option<CaptureId> {
        match &self.kind {
            Kind::Access(Access { capture, .. }) | Kind::Swap { capture, .. } => Some(*capture),
            Kind::Change(change) => Some(change.target.capture),
            _ => None,
        }
    }

    /// Whether it may leave its closure or function early.
    pub fn returns(&self) -> bool {
        self.any_outside_closures(&|expr| matches!(expr.kind, Kind::Return(_) | Kind::Try(..)))
    }

    /// Whether it may jump to somewhere outside itself.
    pub fn jumps_out(&self) -> bool {
        fn leaves(expr: &Expr, inner: &mut Vec<TargetId>) -> bool {
            match &expr.kind {
                Kind::Closure(_) => return false,
                Kind::Nested(nested) => return nested.operands().any(|it| leaves(it, inner)),
                Kind::Return(_) | Kind::Try(..) => return true,
                Kind::Break(target, _) | Kind::Continue(target) if !inner.contains(&target.id) => {
                    return true;
                }
                Kind::For { target, .. }
                | Kind::While { target, .. }
                | Kind::Block { target: Some(target), .. } => inner.push(target.id),
                _ => {}
            }
            expr.children().into_iter().any(|it| leaves(it, inner))
        }
        leaves(self, &mut Vec::new())
    }

    pub fn breaks_to(&self, target: &Target) -> bool {
        self.any(&|expr| matches!(&expr.kind, Kind::Break(to, _) if to.id == target.id))
    }

    /// Whether the tokens show that it never finishes.
    pub fn diverges(&self) -> bool {
        match &self.kind {
            Kind::Break(..) | Kind::Continue(_) | Kind::Return(_) => true,
            Kind::Report(report) => matches!(report.style, ReportStyle::Panic | ReportStyle::Assertion(_)),
            Kind::Block { block, target, .. } => {
                block.diverges() && !target.as_ref().is_some_and(|it| self.breaks_to(it))
            }
            Kind::If { branches, otherwise, .. } => {
                otherwise.as_ref().is_some_and(|it| it.diverges())
                    && branches.iter().all(|it| it.then.diverges())
            }
            Kind::Match { arms, .. } => arms.iter().all(|arm| arm.body.diverges()),
            Kind::While { target, condition: None, .. } => !self.breaks_to(target),
            _ => false,
        }
    }

    /// The local that a place starts with.
    pub fn root_local(&self) -> Option<LocalId> {
        match &self.kind {
            Kind::Local(local) => Some(*local),
            Kind::Project { base, .. } | Kind::Deref(base) => base.root_local(),
            _ => None,
        }
    }

    /// Whether it names memory, and not a temporary value.
    pub fn is_place(&self) -> bool {
        match &self.kind {
            Kind::Local(_) | Kind::Constant(_) | Kind::Access(_) | Kind::Deref(_) => true,
            Kind::Project { base, .. } => base.is_place(),
            _ => false,
        }
    }

    /// Whether the tokens show that it is a number, `bool` or `char`.
    pub fn is_primitive(&self, unit: &Unit) -> bool {
        match &self.kind {
            Kind::Literal(literal) => !matches!(literal.value, LiteralValue::Text(_)),
            Kind::Local(local) => unit.locals[*local].primitive,
            Kind::Cast { ty, .. } => !matches!(**ty, syn::Type::Reference(_)),
            Kind::Unary { probe, .. } => probe.is_none(),
            Kind::Binary { op, probe, .. } => probe.is_none() || is_comparison(op),
            _ => false,
        }
    }

    /// Whether the tokens show that it is a float.
    pub fn is_float(&self, unit: &Unit) -> bool {
        match &self.kind {
            Kind::Literal(literal) => matches!(literal.value, LiteralValue::Float(_)),
            Kind::Local(local) => unit.locals[*local].float,
            Kind::Cast { ty, .. } => {
                matches!(&**ty, syn::Type::Path(it) if it.path.is_ident("f32") || it.path.is_ident("f64"))
            }
            Kind::Unary { operand, probe: None, .. } => operand.is_float(unit),
            Kind::Binary { op, left, right, probe: None } => {
                !is_comparison(op) && (right.is_float(unit) || left.is_float(unit))
            }
            _ => false,
        }
    }

    /// Its value, if it is a literal integer with no sign.
    pub fn as_integer(&self) -> Option<u128> {
        match self.kind {
            Kind::Literal(Literal { value: LiteralValue::Integer(value), negative: false, .. }) => {
                Some(value)
            }
            _ => None,
        }
    }

    /// What must hold for the outermost operation to be the one that its spelling suggests.
    pub fn assumption(&self) -> Option<Assumption> {
        match &self.kind {
            Kind::Call(call, _) => Some(Assumption::Std(*call)),
            Kind::Assign { op: None, value, .. } => value.assumption(),
            Kind::Assign { probe, .. } | Kind::Binary { probe, .. } => {
                probe.map(|probe| Assumption::BuiltIn(probe.id))
            }
            _ => None,
        }
    }

    /// The tests of a condition: one, unless it binds.
    pub fn links(&self) -> Vec<&Self> {
        let conjuncts = self.conjuncts();
        if conjuncts.iter().any(|it| matches!(it.kind, Kind::Let(..))) { conjuncts } else { vec![self] }
    }

    /// Its own blocks.
    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            Kind::Block { block, .. } | Kind::For { body: block, .. } | Kind::While { body: block, .. } => {
                vec![block]
            }
            Kind::If { branches, .. } => branches.iter().map(|it| &it.then).collect(),
            _ => Vec::new(),
        }
    }

    /// It and all below it, outermost first.
    pub fn descendants(&self) -> Vec<&Self> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(&expr) = all.get(next) {
            all.extend(expr.children());
            next += 1;
        }
        all
    }

    /// The links of a chain `a && b && c`.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Binary { op: syn::BinOp::And(_), left, right, .. } => {
                [left.conjuncts(), right.conjuncts()].concat()
            }
            _ => vec![self],
        }
    }
}

impl Block {
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let of_statements = self.statements.iter().flat_map(|statement| match statement {
            Statement::Items(_) => [None, None],
            Statement::Let(it) => [it.value.as_ref(), it.otherwise.as_ref()],
            Statement::Expr(expr) => [Some(&**expr), None],
        });
        of_statements.flatten().chain(self.tail.as_deref())
    }

    pub fn diverges(&self) -> bool {
        self.tail.as_ref().is_some_and(|tail| tail.diverges())
            || self
                .statements
                .iter()
                .any(|statement| matches!(statement, Statement::Expr(expr) if expr.diverges()))
    }
}

impl Nested {
    /// What is evaluated before the first iteration.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        self.sources.iter().chain(self.fold.as_ref().map(|fold| &fold.identity))
    }

    pub fn closures(&self) -> impl Iterator<Item = &Closure> {
        self.fold.iter().flat_map(|fold| [&fold.value, &fold.combine]).chain(&self.body)
    }
}

impl Let {
    /// Each name and its value, if the pattern is a name, or a tuple of names that is given a tuple.
    pub fn named_values(&self) -> Option<Vec<(LocalId, &Expr)>> {
        match (&self.pattern.kind, self.value.as_ref()?) {
            (PatternKind::Fields { variant: None, fields }, Expr { kind: Kind::Tuple(items, _), .. })
                if self.slot.is_none() && fields.len() == items.len() =>
            {
                fields.iter().zip(items).map(|((_, field), item)| Some((field.name()?, item))).collect()
            }
            (pattern, value) => Some(vec![(pattern.name()?, value)]),
        }
    }
}

impl PatternKind {
    /// The locals that it binds.
    pub fn locals(&self) -> Vec<LocalId> {
        let (own, parts): (_, Vec<&Self>) = match self {
            Self::Bind { local, inner, .. } => (Some(*local), inner.as_deref().into_iter().collect()),
            Self::Reference(inner) => (None, vec![inner]),
            Self::Fields { fields, .. } => (None, fields.iter().map(|(_, field)| field).collect()),
            Self::Slice { before, rest, after } => {
                (None, before.iter().chain(rest.as_deref()).chain(after).collect())
            }
            Self::Or(cases) => (None, cases.iter().take(1).collect()),
            Self::Wild | Self::Equals(_) | Self::Range { .. } => (None, Vec::new()),
        };
        own.into_iter().chain(parts.into_iter().flat_map(Self::locals)).collect()
    }
}

impl Access {
    pub fn indices(&self) -> impl Iterator<Item = &Expr> {
        self.index.as_deref().into_iter().chain(self.steps.iter().filter_map(Step::index))
    }

    /// Whether the CPU reaches the place through a reference, and not by a load or a store.
    pub fn is_by_reference(&self) -> bool {
        matches!(self.effect, Effect::Borrow | Effect::BorrowMut | Effect::Overwrite)
            || self.steps.iter().any(|step| matches!(step, Step::Deref))
            || self.indices().any(|index| matches!(index.kind, Kind::Range { .. }))
    }

    /// The two bounds of `array[start..][..len]`.
    pub fn window(&self) -> Option<(&Expr, &Expr)> {
        window(self.index.as_ref()?, self.steps.first()?)
    }
}

/// The two bounds, if an index and the step after it are `[start..][..len]`.
pub fn window<'e>(index: &'e Expr, next: &'e Step) -> Option<(&'e Expr, &'e Expr)> {
    match (&index.kind, &next.index()?.kind) {
        (
            Kind::Range { start: Some(start), end: None, .. },
            Kind::Range { start: None, end: Some(len), inclusive: false },
        ) => Some((start, len)),
        _ => None,
    }
}

impl Step {
    pub fn index(&self) -> Option<&Expr> {
        match self {
            Self::Field(..) | Self::Deref => None,
            Self::Index(index, _) => Some(index),
        }
    }

    pub fn probe(&self) -> Option<Probe> {
        match *self {
            Self::Field(_, probe) | Self::Index(_, probe) => probe,
            Self::Deref => None,
        }
    }
}

impl Report {
    pub fn compared(&self) -> Option<[&Expr; 2]> {
        match &self.style {
            ReportStyle::Comparison { left, right, .. } => Some([left, right]),
            _ => None,
        }
    }

    /// The format arguments that the device sends.
    pub fn sent(&self) -> impl Iterator<Item = (&Expr, Slot)> {
        self.arguments.iter().filter_map(|argument| match &argument.value {
            FormatValue::Sent(value, slot) => Some((value, *slot)),
            FormatValue::Text(_) => None,
        })
    }
}

impl Pattern {
    /// Whether it has a `ref mut`, and so borrows its subject mutably.
    pub fn borrows_mutably(&self) -> bool {
        struct Finder(bool);
        impl syn::visit::Visit<'_> for Finder {
            fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
                self.0 |= pattern.by_ref.is_some() && pattern.mutability.is_some();
                syn::visit::visit_pat_ident(self, pattern);
            }
        }
        let mut finder = Finder(false);
        syn::visit::Visit::visit_pat(&mut finder, &self.syntax);
        finder.0
    }
}

/// Whether the type is spelt `&mut ..`.
pub fn is_mutable_reference(ty: &syn::Type) -> bool {
    match ty {
        syn::Type::Reference(reference) => reference.mutability.is_some(),
        syn::Type::Group(syn::TypeGroup { elem, .. }) | syn::Type::Paren(syn::TypeParen { elem, .. }) => {
            is_mutable_reference(elem)
        }
        _ => false,
    }
}
