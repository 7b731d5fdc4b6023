//! The places that are rooted in a capture, or in a parameter that may be given one.

use super::terms::{Term, TermId, TermType, Terms};
use crate::ir::walk::window;
use crate::ir::*;

/// `capture`, or `capture[index]` and then any steps. In a function, the captures are its parameters.
pub struct Place<'e> {
    pub capture: CaptureId,
    pub index: Option<&'e Expr>,
    /// Finds any impl of the user's behind the index.
    pub probe: Option<Probe>,
    pub steps: Vec<&'e Step>,
}

/// A parameter that is a reference to an array, as far as the tokens show.
pub struct ArrayParameter {
    pub local: LocalId,
    pub position: CaptureId,
    pub mutable: bool,
}

/// `local`, or `local[index]`, and then any steps.
pub struct LocalPlace<'e> {
    pub local: LocalId,
    pub index: Option<&'e Step>,
    pub steps: Vec<&'e Step>,
}

impl<'e> LocalPlace<'e> {
    pub fn of(mut expr: &'e Expr) -> Option<Self> {
        let mut steps = Vec::new();
        let local = loop {
            let (base, step) = match &expr.kind {
                Kind::Local(local) => break *local,
                Kind::Project { base, step } => (base, &**step),
                Kind::Deref(base) => (base, &Step::Deref),
                _ => return None,
            };
            steps.push(step);
            expr = base;
        };
        steps.pop_if(|step| matches!(step, Step::Deref));
        let index = steps.pop_if(|step| step.index().is_some());
        steps.reverse();
        Some(Self { local, index, steps })
    }
}

impl<'e> Place<'e> {
    pub fn of_capture(access: &'e Access) -> Self {
        let Access { capture, index, probe, steps, .. } = access;
        Self { capture: *capture, index: index.as_deref(), probe: *probe, steps: steps.iter().collect() }
    }

    pub fn is_whole(&self) -> bool {
        self.index.is_none() && self.steps.is_empty()
    }

    pub fn indices(&self) -> impl Iterator<Item = &'e Expr> {
        self.index.into_iter().chain(self.steps.iter().filter_map(|step| step.index()))
    }

    /// The two bounds of `array[start..][..len]`.
    pub fn window(&self) -> Option<(&'e Expr, &'e Expr)> {
        window(self.index?, self.steps.first()?)
    }
}

/// The expression without a `&` or `&mut` before it.
pub fn unborrowed(expr: &Expr) -> &Expr {
    if let Kind::Borrow { operand, .. } = &expr.kind { operand } else { expr }
}

impl Terms<'_> {
    /// Makes each immutable parameter of a function a capture.
    pub fn bind_parameters(&mut self, function: &Closure) {
        for (position, parameter) in function.parameters.iter().enumerate() {
            let Some(local) = parameter.pattern.name().filter(|&it| !self.unit.locals[it].mutable) else {
                continue;
            };
            let term = self.share(format!("capture {position}"), Term::Capture(position), TermType::OfLeaves);
            self.bind_term(&parameter.pattern.kind, term);
            let Some(syn::Type::Reference(reference)) = parameter.ty.as_ref().map(ungrouped) else {
                continue;
            };
            let indexes_it = |expr: &Expr| {
                matches!(&expr.kind, Kind::Project { base, step }
                    if step.index().is_some() && matches!(base.kind, Kind::Local(it) if it == local))
            };
            let is_array = match ungrouped(&reference.elem) {
                syn::Type::Slice(_) | syn::Type::Array(_) => true,
                syn::Type::Path(ty) => ty.path.is_ident("Self") && function.body.any(&indexes_it),
                _ => false,
            };
            if is_array && !parameter.deduced {
                self.arrays.push(ArrayParameter { local, position, mutable: reference.mutability.is_some() });
            }
        }
    }

    /// The place, if it is rooted in a parameter that is an array.
    pub fn parameter_place<'e>(&self, expr: &'e Expr) -> Option<Place<'e>> {
        let LocalPlace { local, index, steps } = LocalPlace::of(expr)?;
        let capture = self.arrays.iter().find(|array| array.local == local)?.position;
        Some(Place { capture, index: index.and_then(Step::index), probe: index.and_then(Step::probe), steps })
    }

    pub fn place<'e>(&self, expr: &'e Expr) -> Option<Place<'e>> {
        match &expr.kind {
            Kind::Access(access) => Some(Place::of_capture(access)),
            _ => self.parameter_place(expr),
        }
    }

    /// The bounds of an index that is a range.
    pub fn bounds(&mut self, capture: CaptureId, index: &Expr) -> Option<(TermId, TermId)> {
        let Kind::Range { start, end, inclusive } = &index.kind else { return None };
        let start = if let Some(start) = start { self.of(start) } else { self.usize(0) };
        let mut end = if let Some(end) = end { self.of(end) } else { self.len(capture) };
        if *inclusive {
            let one = self.usize(1);
            end = self.binary("Add", end, one);
        }
        Some((start, end))
    }
}

/// Looks through parentheses, and the invisible brackets around a macro's argument.
fn ungrouped(ty: &syn::Type) -> &syn::Type {
    match ty {
        syn::Type::Group(syn::TypeGroup { elem, .. }) | syn::Type::Paren(syn::TypeParen { elem, .. }) => {
            ungrouped(elem)
        }
        _ => ty,
    }
}
