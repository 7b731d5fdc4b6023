//! Slices that are borrowed from a capture, and the uses of their elements.
//!
//! The access that borrows a window answers for all of it. Its elements are followed only so that a schedule can
//! serve `row[j]` as it does `x[i * w + j]`.

use proc_macro2::Span;

use super::accesses::{Elements, Use};
use super::places::{LocalPlace, unborrowed};
use super::terms::{Term, TermId, TermType, Terms, UNKNOWN};
use super::walker::Walker;
use crate::ir::*;

/// The `len` elements of a capture from `first` on. They are part of a borrow of `start..end`.
#[derive(Clone, Copy, PartialEq)]
pub struct Window {
    pub capture: CaptureId,
    pub start: TermId,
    pub end: TermId,
    pub first: TermId,
    pub len: TermId,
    pub mutable: bool,
    /// The bounds say nothing if this finds an `Index` of the user's.
    pub probe: Option<ProbeId>,
}

impl Terms<'_> {
    /// The expression as a window, if it is an array, a sub-slice of one, or a reference to either.
    pub fn window(&mut self, expr: &Expr) -> Option<Window> {
        let window = self.window_of_place(unborrowed(expr))?;
        let is_shared = matches!(expr.kind, Kind::Borrow { mutable: false, .. });
        (window.len != UNKNOWN).then_some(Window { mutable: window.mutable && !is_shared, ..window })
    }

    fn window_of_place(&mut self, expr: &Expr) -> Option<Window> {
        let Some(place) = self.place(expr) else { return self.part_of_local(expr) };
        let (start, end) = match (place.window(), place.steps.len()) {
            (Some((start, len)), 1) => {
                let (start, len) = (self.of(start), self.of(len));
                if start == UNKNOWN {
                    return Some(Window {
                        len,
                        ..self.borrowed(place.capture, UNKNOWN, UNKNOWN, place.probe)
                    });
                }
                (start, self.binary("Add", start, len))
            }
            _ if place.is_whole() => return Some(self.whole(place.capture)),
            (_, 0) => self.bounds(place.capture, place.index?)?,
            _ => return None,
        };
        Some(self.borrowed(place.capture, start, end, place.probe))
    }

    pub fn whole(&mut self, capture: CaptureId) -> Window {
        let (start, end) = (self.usize(0), self.len(capture));
        self.borrowed(capture, start, end, None)
    }

    fn borrowed(&mut self, capture: CaptureId, start: TermId, end: TermId, probe: Option<Probe>) -> Window {
        let mutable = match self.unit.captures.get(capture) {
            Some(capture) => capture.role != Role::Read,
            None => self.parameter(capture).is_some_and(|it| it.mutable),
        };
        let (len, probe) = (self.distance(start, end), probe.map(|probe| probe.id));
        Window { capture, start, end, first: start, len, mutable, probe }
    }

    /// A local that is a window, or a range of one. Only std can index a slice by a range.
    fn part_of_local(&mut self, expr: &Expr) -> Option<Window> {
        let place = LocalPlace::of(expr).filter(|place| place.steps.is_empty())?;
        let whole = *self.windows.get(&place.local)?;
        let Some(index) = place.index else { return Some(whole) };
        let Kind::Range { start, end, inclusive: false } = &index.index()?.kind else { return None };
        let start = if let Some(start) = start { self.of(start) } else { self.usize(0) };
        let end = end.as_ref().map_or(whole.len, |end| self.of(end));
        let part = Window { first: self.offset(whole.first, start), len: self.distance(start, end), ..whole };
        // The whole of a capture may be no slice at all.
        (!self.is_zero(whole.start) || whole.probe.is_some()).then_some(part)
    }

    fn distance(&mut self, start: TermId, end: TermId) -> TermId {
        match self.list[end].0 {
            _ if self.is_zero(start) => end,
            Term::Binary("Add", first, len) if first == start => len,
            _ => self.binary("SaturatingSub", end, start),
        }
    }

    pub fn offset(&mut self, first: TermId, by: TermId) -> TermId {
        if self.is_zero(first) { by } else { self.binary("Add", first, by) }
    }

    pub fn is_zero(&self, term: TermId) -> bool {
        matches!(self.list[term].0, Term::Literal(0))
    }

    /// Its length, as a term of its own that holds only if the window does.
    pub fn len_of_window(&mut self, window: Window) -> TermId {
        let key = format!("len of {} by {:?}", window.len, window.probe);
        let len = self.share(key, Term::Cast(window.len), TermType::Named("usize".into()));
        self.rest_on(len, window);
        len
    }

    /// Records that a term holds only if the window does.
    pub fn rest_on(&mut self, term: TermId, window: Window) {
        window.probe.into_iter().for_each(|probe| self.assume(term, Assumption::BuiltIn(probe)));
    }
}

impl Walker<'_> {
    /// Walks a place, if it is rooted in a local that is a window.
    pub fn window_place(&mut self, expr: &Expr, effect: Effect) -> bool {
        let Some(LocalPlace { local, index, steps }) = LocalPlace::of(expr) else { return false };
        let Some(&window) = self.terms.windows.get(&local) else { return false };
        for step in index.iter().chain(&steps) {
            self.count(u32::from(!matches!(step, Step::Deref)));
            step.index().into_iter().for_each(|index| self.expr(index));
        }
        let index = index.and_then(Step::index);
        match index.map(|index| (index, self.terms.of(index))) {
            None | Some((_, UNKNOWN)) => self.lose_track(window, expr.span),
            Some((index, position)) => {
                let effect = match effect {
                    Effect::Write if !steps.is_empty() => Effect::BorrowMut,
                    effect => effect,
                };
                let number = self.element_of(window, position, effect, expr.span);
                self.hooks.elements.insert(index, number);
            }
        }
        true
    }

    /// Records a use of one element, and gives its number.
    pub fn element_of(&mut self, window: Window, position: TermId, effect: Effect, span: Span) -> usize {
        let Window { capture, start, end, first, .. } = window;
        let elements = Elements::Within { start, end, index: self.terms.offset(first, position) };
        let effect = if effect.writes() && !window.mutable { Effect::Borrow } else { effect };
        let used = Use { context: self.context.clone(), ..self.plain_use(capture, elements, effect) };
        let claims = window.probe.map(|probe| ("Elements", Assumption::BuiltIn(probe)));
        self.record(used, Vec::from_iter(claims), span)
    }

    /// Records that an inner loop may change any element of a window.
    pub fn lose_track(&mut self, window: Window, span: Span) {
        if window.mutable && !self.context.loops.is_empty() {
            self.element_of(window, UNKNOWN, Effect::BorrowMut, span);
        }
    }
}
