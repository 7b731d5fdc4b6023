//! Places: locals, constants, and the captures that a closure reaches by a path of fields.

use quote::ToTokens;

use super::{FreeNames, Lowerer};
use crate::ir::*;
use crate::syntax::places::{self, Place, PlaceExpr, is_deref, is_subslice};
use crate::syntax::{bare, first_span, last_name};

/// Whether this is one of std's values whose type is inferred anew at each use.
fn is_generic_unit(name: &syn::Ident) -> bool {
    name == "None" || name == "PhantomData"
}

impl Lowerer {
    /// Lowers an expression that is used as `effect` says.
    pub(super) fn place(&mut self, expr: &syn::Expr, effect: Effect) -> Expr {
        let span = first_span(bare(expr));
        if let Some(outside) = self.outside(expr) {
            return Expr::new(Kind::Access(self.access(&outside, effect)), span);
        }
        let kind = match bare(expr) {
            syn::Expr::Path(path) => return self.path(bare(expr), path, effect),
            syn::Expr::Unary(unary) if is_deref(expr) => Kind::Deref(Box::new(self.value(&unary.expr))),
            step => match places::base(step) {
                Some(base) => {
                    // An index that is no constant makes the device load from the base's address.
                    let indexed = matches!(step, syn::Expr::Index(_)) && effect == Effect::Read;
                    let base = Box::new(self.receiver(base, if indexed { Effect::Borrow } else { effect }));
                    Kind::Project { base, step: Box::new(self.step(step, true)) }
                }
                None => return self.value(expr),
            },
        };
        Expr::new(kind, span)
    }

    /// A place that Rust may borrow without a `&`.
    pub(super) fn receiver(&mut self, expr: &syn::Expr, effect: Effect) -> Expr {
        let table = matches!(bare(expr), syn::Expr::Array(_) | syn::Expr::Repeat(_));
        if table && effect == Effect::Borrow && self.is_promotable(expr) {
            self.constant(expr, true)
        } else {
            self.place(expr, effect)
        }
    }

    fn path(&mut self, expr: &syn::Expr, path: &syn::ExprPath, effect: Effect) -> Expr {
        let name = last_name(&path.path);
        let span = first_span(expr);
        if let Some(local) =
            path.path.get_ident().filter(|_| path.qself.is_none()).and_then(|name| self.resolve(name))
        {
            return Expr::new(Kind::Local(local), span);
        }
        let is_of_option = path.path.segments.iter().any(|segment| segment.ident == "Option");
        if is_generic_unit(name) && (is_of_option || !super::variants::has_owner(&path.path)) {
            let slot = self.slot();
            let variant = self.variant(&path.path, |_| Some(slot));
            let unit =
                Construct { path: path.to_token_stream(), variant, fields: Vec::new(), base: None, slot };
            return Expr::new(Kind::Construct(Box::new(unit)), span);
        }
        let constant = self.constant(expr, effect != Effect::Read);
        if let super::Callee::Associated(path) = super::Callee::of(path) {
            self.unit.constants.last_mut().expect("a constant was just added").associated = Some(path);
        }
        if !effect.writes() {
            return constant;
        }
        // Each use of a constant is a temporary of its own, which may be changed.
        let block = Block { statements: Vec::new(), tail: Some(Box::new(constant)), span };
        Expr::new(Kind::Block { block, target: None, slot: None }, span)
    }

    fn step(&mut self, step: &syn::Expr, may_be_overloaded: bool) -> Step {
        match step {
            syn::Expr::Field(field) => Step::Field(field.member.clone(), None),
            syn::Expr::Index(it) => {
                let (index, span) = (self.value(&it.index), it.bracket_token.span.join());
                Step::Index(index, may_be_overloaded.then(|| self.certain_probe("Index", span)))
            }
            _ => Step::Deref,
        }
    }

    /// Splits a place whose root the closure captures.
    pub(super) fn outside<'a>(&mut self, expr: &'a syn::Expr) -> Option<PlaceExpr<'a>> {
        let outside = PlaceExpr::of(expr)?;
        let name = outside.place.lone_root()?;
        if self.free_names == FreeNames::Constants
            || self.resolve(name).is_some()
            || is_generic_unit(name)
            || self.is_item(name)
        {
            return None;
        }
        Some(outside)
    }

    pub(super) fn access(&mut self, outside: &PlaceExpr<'_>, effect: Effect) -> Access {
        let capture = self.capture(outside, effect);
        let mut access = Access { capture, index: None, probe: None, steps: Vec::new(), effect };
        let [syn::Expr::Index(first), rest @ ..] = &outside.steps[..] else { return access };
        let index = self.value(&first.index);
        let is_written = self.unit.captures[capture].role != Role::Read;
        let mut is_slice = is_written && matches!(index.kind, Kind::Range { .. });
        // What a loop writes is std's array, which only a type of the user's can index in another way.
        if !(is_slice || is_written && index.is_primitive(&self.unit)) {
            let left = self.unit.captures[capture].slot.unwrap_or_else(|| self.slot());
            self.unit.captures[capture].slot = Some(left);
            let slots = [left, self.slot()];
            access.probe = Some(self.probe_of("Index", slots, first.bracket_token.span.join()));
        }
        access.index = Some(Box::new(index));
        for step in rest {
            is_slice &= is_subslice(step);
            access.steps.push(self.step(step, !is_slice));
        }
        if is_written && !access.is_by_reference() {
            for step in &mut access.steps {
                if let Step::Field(member, probe) = step {
                    *probe = Some(self.certain_probe("Deref", syn::spanned::Spanned::span(member)));
                }
            }
        }
        access
    }

    /// Whether the loop indexes this place with `[y, x]` or `(y, x)`, which no slice allows.
    pub(super) fn has_axes(&self, outside: &PlaceExpr<'_>) -> bool {
        self.with_axes.contains(&outside.place.without_derefs())
    }

    fn capture(&mut self, outside: &PlaceExpr<'_>, effect: Effect) -> CaptureId {
        let indexed = !outside.steps.is_empty();
        let shown = match effect {
            Effect::Accumulate(_) if !indexed => Role::Accumulator,
            _ if effect.writes() => Role::WrittenArray,
            _ => Role::Read,
        };
        // Indexing follows references by itself, so `a`, `*a` and `**a` are one array.
        let array = outside.place.without_derefs();
        let is_written = self.written.iter().any(|(it, role)| *role == Role::WrittenArray && *it == array);
        let is_array = indexed || is_written || effect == Effect::Length || shown == Role::WrittenArray;
        let key = if is_array { array } else { outside.place.clone() };
        if outside.has_axes() {
            self.with_axes.push(key.clone());
        }

        let known = self.written.iter().find(|(written, _)| *written == key).map(|(_, role)| *role);
        if known.is_none() && shown != Role::Read {
            self.written.push((key.clone(), shown));
        }
        let role = known.unwrap_or(shown);
        let spelling = key.spelling();
        if (role == Role::Accumulator) != (shown == Role::Accumulator) {
            let message = format!(
                "`{spelling}` is an accumulator, so it has no value until the loop ends; \
                 for a running total, such as the next free position of an output, use `gpu_scan!`"
            );
            self.error(&key.expr, message);
        }

        let scope = self.importing_scope(&key, role, is_array);
        // `w.x` and `(*w).x` may be two fields, so what is only read is borrowed once for each spelling.
        let is_same = |(known, capture): (&Place, &Capture)| {
            capture.scope == scope && if role == Role::Read { known.is_exactly(&key) } else { *known == key }
        };
        let id = self.keys.iter().zip(&self.unit.captures).position(is_same).unwrap_or_else(|| {
            self.unit.captures.push(Capture {
                place: key.expr.clone(),
                spelling,
                role,
                indexed: false,
                called: false,
                scope,
                slot: None,
            });
            self.keys.push(key);
            self.keys.len() - 1
        });
        self.unit.captures[id].indexed |= indexed;
        id
    }

    /// The scope in which to borrow a capture whose name may be an imported one. What is written, and
    /// an array that other scopes use too, must be one capture, and so must be a variable.
    fn importing_scope(&mut self, key: &Place, role: Role, is_array: bool) -> Option<ScopeId> {
        let name = &key.root;
        let is_shared = is_array && self.first_keys.iter().filter(|it| it.is_exactly(key)).count() > 1;
        if role == Role::Read && (!is_shared || crate::syntax::is_capitalised(name)) {
            return self.doubting(name, None).pop();
        }
        self.confirm_not_hidden(name, None);
        None
    }
}
