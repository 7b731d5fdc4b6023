//! The places that are rooted in a capture, or in a parameter that may be given one.

use std::cell::RefCell;
use std::collections::VecDeque;

use syn::ext::IdentExt;

use super::terms::{Term, TermId, TermType, Terms};
use crate::ir::walk::window;
use crate::ir::*;
use crate::syntax::std_types::PRIMITIVES;

/// `capture`, or `capture[index]` and then any steps. In a function, the captures are its parameters.
pub struct Place<'e> {
    pub capture: CaptureId,
    pub index: Option<&'e Expr>,
    /// Finds any impl of the user's behind the index.
    pub probe: Option<Probe>,
    pub steps: Vec<&'e Step>,
}

/// A parameter that may be an array or hold some, as far as the tokens show.
pub struct ArrayParameter {
    pub local: LocalId,
    pub position: CaptureId,
    pub slot: Slot,
    pub mutable: bool,
    pub is_reference: bool,
    /// Whether it is spelt as a reference to a slice or an array.
    pub is_slice: bool,
}

/// The fields of a function's parameters, which count as captures after those.
#[derive(Default)]
pub struct Parts {
    pub first: CaptureId,
    /// Each with the capture that has it.
    pub list: RefCell<Vec<(CaptureId, String)>>,
    /// The parameters that are spelt as a tuple or an array, as an index of several axes is.
    pub points: Vec<(LocalId, CaptureId)>,
}

impl Parts {
    fn field(&self, whole: CaptureId, name: String) -> CaptureId {
        let (mut list, part) = (self.list.borrow_mut(), (whole, name));
        let position = list.iter().position(|known| *known == part).unwrap_or(list.len());
        if position == list.len() {
            list.push(part);
        }
        self.first + position
    }

    /// The parameter that a capture is, or lies in.
    pub fn parameter(&self, capture: CaptureId) -> CaptureId {
        let whole = capture.checked_sub(self.first).and_then(|k| Some(self.list.borrow().get(k)?.0));
        whole.map_or(capture, |whole| self.parameter(whole))
    }

    pub fn contains(&self, capture: CaptureId) -> bool {
        self.parameter(capture) != capture
    }
}

pub fn field_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name.unraw().to_string(),
        syn::Member::Unnamed(position) => position.index.to_string(),
    }
}

/// The local that a place starts with, and its steps from there.
fn local_steps(mut expr: &Expr) -> Option<(LocalId, VecDeque<&Step>)> {
    let mut steps = VecDeque::new();
    loop {
        let (base, step) = match &expr.kind {
            Kind::Local(local) => return Some((*local, steps)),
            Kind::Project { base, step } => (base, &**step),
            Kind::Deref(base) => (base, &Step::Deref),
            _ => return None,
        };
        steps.push_front(step);
        expr = base;
    }
}

/// `local`, or `local[index]`, and then any steps.
pub struct LocalPlace<'e> {
    pub local: LocalId,
    pub index: Option<&'e Step>,
    pub steps: Vec<&'e Step>,
}

impl<'e> LocalPlace<'e> {
    pub fn of(expr: &'e Expr) -> Option<Self> {
        let (local, mut steps) = local_steps(expr)?;
        steps.pop_front_if(|step| matches!(step, Step::Deref));
        let index = steps.pop_front_if(|step| step.index().is_some());
        Some(Self { local, index, steps: steps.into() })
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
        self.parts.first = function.parameters.len();
        for (position, parameter) in function.parameters.iter().enumerate() {
            let ty = parameter.ty.as_ref().map(ungrouped);
            let is_point = matches!(ty, Some(syn::Type::Tuple(_) | syn::Type::Array(_)));
            let components = match &parameter.pattern.kind {
                PatternKind::Fields { variant: None, fields } => {
                    fields.iter().map(|(at, it)| (field_name(at), it)).collect()
                }
                PatternKind::Slice { before, .. } => {
                    before.iter().enumerate().map(|(k, it)| (k.to_string(), it)).collect()
                }
                _ => Vec::new(),
            };
            for (name, pattern) in components.into_iter().filter(|_| is_point) {
                let term = self.capture(self.parts.field(position, name));
                self.bind_term(pattern, term);
            }
            let Some(local) = parameter.pattern.name().filter(|&it| !self.unit.locals[it].mutable) else {
                continue;
            };
            let term = self.capture(position);
            self.bind_term(&parameter.pattern.kind, term);
            self.parts.points.extend(is_point.then_some((local, position)));
            let (Some(ty), Some(slot), false) = (ty, parameter.slot, parameter.deduced) else { continue };
            let (target, reference) = match ty {
                syn::Type::Reference(reference) => (ungrouped(&reference.elem), Some(reference)),
                ty => (ty, None),
            };
            let is_slice = matches!(target, syn::Type::Slice(_) | syn::Type::Array(_));
            let is_named = matches!(target, syn::Type::Path(it)
                if !it.path.is_ident("str") && !PRIMITIVES.iter().any(|name| it.path.is_ident(name)));
            // A value that is never indexed is most likely a plain one, and is worth no accesses.
            let is_indexed = |expr: &Expr| {
                local_steps(expr)
                    .is_some_and(|(root, steps)| root == local && steps.iter().any(|it| it.index().is_some()))
            };
            if if reference.is_some() {
                is_slice || is_named
            } else {
                is_named && function.body.any(&is_indexed)
            } {
                let (mutable, is_reference) =
                    (reference.is_none_or(|it| it.mutability.is_some()), reference.is_some());
                self.arrays.push(ArrayParameter { local, position, slot, mutable, is_reference, is_slice });
            }
        }
    }

    /// The value of a capture, a parameter or a part.
    pub fn capture(&mut self, capture: CaptureId) -> TermId {
        // A field behind a `&mut` may differ from one use to the next.
        match self.parts.contains(capture) && self.parameter(capture).is_some_and(|it| it.mutable) {
            true => self.fresh(Term::Capture(capture), TermType::OfLeaves),
            false => self.share(format!("capture {capture}"), Term::Capture(capture), TermType::OfLeaves),
        }
    }

    /// The parameter that a function's capture is, or lies in.
    pub fn parameter(&self, capture: CaptureId) -> Option<&ArrayParameter> {
        self.arrays.iter().find(|it| it.position == self.parts.parameter(capture))
    }

    /// The part of a parameter that the expression is.
    pub fn part(&self, expr: &Expr) -> Option<CaptureId> {
        if let Some(place) = self.parameter_place(expr) {
            return (place.is_whole() && self.parts.contains(place.capture)).then_some(place.capture);
        }
        let Kind::Project { base, step } = &expr.kind else { return None };
        let (_, point) = self
            .parts
            .points
            .iter()
            .find(|(local, _)| matches!(base.kind, Kind::Local(it) if it == *local))?;
        let name = match &**step {
            Step::Field(member, _) => field_name(member),
            step => step.index()?.as_integer()?.to_string(),
        };
        Some(self.parts.field(*point, name))
    }

    /// The place, if it is rooted in a parameter that may be an array or hold some.
    pub fn parameter_place<'e>(&self, expr: &'e Expr) -> Option<Place<'e>> {
        let (local, mut steps) = local_steps(expr)?;
        let parameter = self.arrays.iter().find(|array| array.local == local)?;
        steps.pop_front_if(|step| parameter.is_reference && matches!(step, Step::Deref));
        let mut capture = parameter.position;
        while let Some(Step::Field(member, _)) = steps.pop_front_if(|step| matches!(step, Step::Field(..))) {
            capture = self.parts.field(capture, field_name(member));
        }
        let index = steps.pop_front_if(|step| step.index().is_some());
        Some(Place {
            capture,
            index: index.and_then(Step::index),
            probe: index.and_then(Step::probe),
            steps: steps.into(),
        })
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
