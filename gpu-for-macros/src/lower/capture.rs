//! Finds what a closure captures, and the role of each capture: read, written, or an accumulator.

use super::place::is_generic_unit;
use super::{FreeNames, Lowerer, Want};
use crate::ir::*;
use crate::syntax::places::{Place, PlaceExpr, is_subslice};

impl Lowerer {
    /// The parts of a place expression, if its root is declared outside the closure and so is captured.
    pub(super) fn outside<'a>(&mut self, expr: &'a syn::Expr) -> Option<PlaceExpr<'a>> {
        let outside = PlaceExpr::of(expr)?;
        let name = outside.place.lone_root()?;
        if let Some(place) = self.arrays.resolve(name) {
            return Some(PlaceExpr { place, ..outside });
        }
        if self.free_names == FreeNames::Constants
            || self.resolve(name).is_some()
            || is_generic_unit(name)
            || self.is_item(name)
        {
            return None;
        }
        Some(outside)
    }

    /// The closure of a sort of this array, and the type that it gives.
    pub fn sort(&mut self, array: &syn::Expr, order: &syn::ExprClosure) -> (Closure, Slot) {
        let array = self.outside(array).expect("a chain names its array");
        let sorted = self.capture(&array, Effect::Update);
        (self.unit.sorts, self.unit.captures[sorted].indexed, self.unit.captures[sorted].used_whole) =
            (true, true, false);
        let (mut order, span) = (self.closure(order, Want::Value), order.inputs_begin.span);
        let result = order.result.unwrap_or_else(|| self.slot_at(span));
        order.result = Some(result);
        (order, result)
    }

    /// Lowers one use of a capture.
    pub(super) fn access(&mut self, outside: &PlaceExpr<'_>, effect: Effect) -> Access {
        let capture = self.capture(outside, effect);
        let mut access = Access { capture, index: None, probe: None, steps: Vec::new(), effect };
        let [syn::Expr::Index(first), rest @ ..] = &outside.steps[..] else { return access };
        let index = self.value(&first.index);
        let is_written = self.unit.captures[capture].role != Role::Read;
        let mut is_slice = is_written && matches!(index.kind, Kind::Range { .. });
        if !is_slice {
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

    /// Finds or adds the capture that a place expression starts with.
    fn capture(&mut self, outside: &PlaceExpr<'_>, effect: Effect) -> CaptureId {
        let indexed = !outside.steps.is_empty();
        let implied = match effect {
            Effect::Accumulate(_) if !indexed => Role::Accumulator,
            _ if effect.writes() => Role::WrittenArray,
            _ => Role::Read,
        };
        // Indexing follows references by itself, so `a`, `*a` and `**a` are one array.
        let array = outside.place.without_derefs();
        let is_written = self.written.iter().any(|(it, role)| *role == Role::WrittenArray && *it == array);
        let is_array = indexed || is_written || effect == Effect::Length || implied == Role::WrittenArray;
        let place = if is_array { array } else { outside.place.clone() };
        if outside.has_axes() {
            self.with_axes.push(place.clone());
            self.arrays.note_axes(&place);
        }
        if effect != Effect::Length {
            self.arrays.note_use(&place);
        }
        let flattened = self.arrays.flattened(&place).cloned();

        let known = self.written.iter().find(|(written, _)| *written == place).map(|(_, role)| *role);
        if known.is_none() && implied != Role::Read {
            self.written.push((place.clone(), implied));
        }
        let role = known.unwrap_or(implied);
        let spelling = flattened.as_ref().unwrap_or(&place).spelling();
        if (role == Role::Accumulator) != (implied == Role::Accumulator) {
            let message = format!(
                "`{spelling}` is an accumulator, so it has no value until the loop ends; \
                 for a running total, such as the next free position of an output, use `gpu_scan!`"
            );
            self.error(&place.expr, message);
        }

        let scope = if flattened.is_some() { None } else { self.importing_scope(&place, role, is_array) };
        // `w.x` and `(*w).x` may be two fields, so what is only read is borrowed once for each spelling.
        let is_same = |(known, capture): (&Place, &Capture)| {
            capture.scope == scope
                && if role == Role::Read { known.is_exactly(&place) } else { *known == place }
        };
        let id = self.captured.iter().zip(&self.unit.captures).position(is_same).unwrap_or_else(|| {
            self.unit.captures.push(Capture {
                place: flattened.as_ref().unwrap_or(&place).expr.clone(),
                flattened: flattened.is_some(),
                spelling,
                role,
                indexed: false,
                used_whole: false,
                methods: Vec::new(),
                within: None,
                called: false,
                scope,
                slot: None,
            });
            self.captured.push(place);
            self.captured.len() - 1
        });
        self.unit.captures[id].indexed |= indexed;
        self.unit.captures[id].used_whole |= outside.has_axes() || !indexed && effect != Effect::Length;
        id
    }

    /// The scope in which to borrow a capture whose name a `use` in the body may import. Anything written, and an
    /// array that several scopes use, must be a single capture. For those rustc confirms that no import has the name.
    fn importing_scope(&mut self, place: &Place, role: Role, is_array: bool) -> Option<ScopeId> {
        let name = &place.root;
        let is_shared = is_array && self.first_captured.iter().filter(|it| it.is_exactly(place)).count() > 1;
        if role == Role::Read && (!is_shared || crate::syntax::is_capitalised(name)) {
            return self.may_import(name, None).pop();
        }
        self.confirm_not_hidden(name, None);
        None
    }
}
