//! From `syn`'s syntax to the [tree](crate::ir): resolves names, finds captures, hands out slots,
//! and rejects what the device lacks.

mod arrays;
mod assignment;
mod call;
mod capture;
mod control;
mod expr;
mod items;
mod literal;
mod macros;
mod nested;
mod nesting;
mod overlaps;
mod pattern;
mod place;
mod scope;
mod self_update;
mod variants;

use std::fmt::Display;

use proc_macro2::Span;
use quote::ToTokens;

use self::arrays::ChainArrays;
pub use self::call::{Callee, NO_ALLOCATION, callback};
pub use self::macros::plain_combine;
pub use self::nesting::check_nesting;
pub use self::self_update::accumulation;
use crate::ir::*;
use crate::syntax::places::Place;
use crate::syntax::scopes::Scopes;

/// What a name means when no local has it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FreeNames {
    /// In a closure, where the tokens cannot tell a variable from a constant.
    Captures,
    /// In a function.
    Constants,
}

/// Whether anything uses the value of an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Want {
    Value,
    Nothing,
}

pub struct Lowerer {
    unit: Unit,
    free_names: FreeNames,
    errors: Vec<syn::Error>,
    bindings: Scopes<LocalId>,
    open_scopes: Vec<items::OpenScope>,
    /// The enclosing loops and labelled blocks of the innermost closure, each with whether it is a loop.
    targets: Vec<(Target, bool)>,
    next_id: usize,
    /// The place of each capture.
    captured: Vec<Place>,
    /// What the first pass found to be written.
    written: Vec<(Place, Role)>,
    /// What the first pass found to be indexed along several axes.
    with_axes: Vec<Place>,
    /// The captures of the first pass, once for each scope that may import their names.
    first_captured: Vec<Place>,
    pub arrays: ChainArrays,
    /// Whether a method may take a captured struct as `&mut self`.
    pub allows_hidden_writes: bool,
    /// The operation of each scalar accumulator.
    accumulations: std::collections::HashMap<CaptureId, Accumulation>,
    /// The expressions that are being lowered, outermost first.
    enclosing: Vec<Span>,
    /// Whether the expression is, or is an operand of, the value of a block.
    in_block_value: bool,
    /// Whether the first pass has met a nested `gpu_for!` or `gpu_scan!`.
    has_inner_loops: bool,
    /// The locals before this one are declared outside the innermost closure.
    first_of_closure: LocalId,
}

/// Runs `lower` on one loop or function, and reports all of its mistakes together.
pub fn unit<T>(free_names: FreeNames, lower: impl Fn(&mut Lowerer) -> T) -> syn::Result<(Unit, T)> {
    // A use of a capture is lowered by its role, which a later use may decide. So there are two passes.
    let mut first = Lowerer::new(free_names, Vec::new());
    lower(&mut first);
    let mut lowerer = Lowerer {
        with_axes: first.with_axes,
        has_inner_loops: first.has_inner_loops,
        first_captured: first.captured,
        arrays: first.arrays.settled(first.written.iter().map(|(place, _)| place.clone())),
        ..Lowerer::new(free_names, first.written)
    };
    let lowered = lower(&mut lowerer);
    overlaps::find(&mut lowerer.unit.captures, &lowerer.captured);
    let combined = lowerer.errors.into_iter().reduce(|mut all, next| {
        all.combine(next);
        all
    });
    combined.map_or(Ok((lowerer.unit, lowered)), Err)
}

impl Lowerer {
    fn new(free_names: FreeNames, written: Vec<(Place, Role)>) -> Self {
        Self {
            unit: Unit::default(),
            free_names,
            errors: Vec::new(),
            bindings: Scopes::default(),
            open_scopes: Vec::new(),
            targets: Vec::new(),
            next_id: 0,
            captured: Vec::new(),
            written,
            with_axes: Vec::new(),
            first_captured: Vec::new(),
            arrays: ChainArrays::default(),
            allows_hidden_writes: false,
            accumulations: Default::default(),
            enclosing: Vec::new(),
            in_block_value: false,
            has_inner_loops: false,
            first_of_closure: 0,
        }
    }

    /// A slot for a part of the expression that is being lowered.
    fn slot(&mut self) -> Slot {
        self.slot_at(self.enclosing.last().copied().unwrap_or_else(Span::call_site))
    }

    pub fn slot_at(&mut self, span: Span) -> Slot {
        self.unit.slot_spans.push(span);
        Slot(self.unit.slot_spans.len() - 1)
    }

    /// Records a mistake, and gives a placeholder so that lowering can go on and find more.
    pub fn error(&mut self, tokens: impl ToTokens, message: impl Display) -> Expr {
        self.fail(syn::Error::new_spanned(tokens, message))
    }

    fn fail(&mut self, error: syn::Error) -> Expr {
        let span = error.span();
        if self.errors.iter().all(|earlier| earlier.to_string() != error.to_string()) {
            self.errors.push(error);
        }
        Expr::new(Kind::Tuple(Vec::new(), None), span)
    }

    fn fresh_id(&mut self) -> usize {
        self.next_id += 1;
        self.next_id
    }

    /// A probe for an operator, unless the tokens show that its operands are primitives.
    fn probe(&mut self, operator: &'static str, span: Span, operands: &[&Expr]) -> Option<Probe> {
        let needed = !operands.iter().all(|operand| operand.is_primitive(&self.unit));
        needed.then(|| self.certain_probe(operator, span))
    }

    fn certain_probe(&mut self, operator: &'static str, span: Span) -> Probe {
        let left = self.slot();
        let right = if matches!(operator, "Neg" | "Not" | "Deref") { left } else { self.slot() };
        self.probe_of(operator, [left, right], span)
    }

    fn probe_of(&mut self, operator: &'static str, [left, right]: [Slot; 2], span: Span) -> Probe {
        let probe = Probe { id: self.unit.probes.len(), operator, left, right, span };
        self.unit.probes.push(probe);
        probe
    }
}
