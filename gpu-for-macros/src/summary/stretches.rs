//! Iterators that take evenly spaced elements of a window, such as `b.iter().skip(j).step_by(n)`.

use super::chains::Item;
use super::loops::LoopId;
use super::terms::{TermId, UNKNOWN};
use super::walker::Walker;
use super::windows::Window;
use crate::ir::*;
use crate::syntax::std_methods::Stage;

/// The `len` elements of a window at the positions `skipped + k * step`.
pub struct Stretch<'e> {
    pub window: Window,
    /// `None` stands for 0.
    skipped: Option<TermId>,
    /// `None` stands for 1.
    step: Option<TermId>,
    pub len: TermId,
    /// The iterator or slice that yields every element of the window.
    source: &'e Expr,
    /// The methods that must be std's.
    pub calls: Vec<CallId>,
    is_copied: bool,
}

impl Walker<'_> {
    /// The expression as a stretch, if it is a window or an iterator over one that only leaves elements out.
    pub fn stretch<'e>(&mut self, expr: &'e Expr) -> Option<Stretch<'e>> {
        let Some(link) = self.link(expr) else { return self.whole_window(expr, expr) };
        let name = self.unit.calls[link.call].name.to_string();
        let mut stretch = match link.stage {
            Stage::Elements => self.whole_window(link.receiver, expr)?,
            _ => self.link(link.receiver).and_then(|_| self.stretch(link.receiver))?,
        };
        let count = link.arguments.first().map_or(UNKNOWN, |count| self.terms.of(count));
        let terms = &mut self.terms;
        let mut in_window = || stretch.step.map_or(count, |step| terms.binary("Mul", count, step));
        match &*name {
            "iter" => stretch.window.mutable = false,
            "iter_mut" | "into_iter" => {}
            "copied" | "cloned" => stretch.is_copied = true,
            "take" => stretch.len = terms.binary("Min", stretch.len, count),
            "skip" => {
                let more = in_window();
                stretch.skipped =
                    Some(stretch.skipped.map_or(more, |before| terms.binary("Add", before, more)));
                stretch.len = terms.binary("SaturatingSub", stretch.len, count);
            }
            "step_by" => {
                stretch.step = Some(in_window());
                let rounded_up = [("Add", count), ("Sub", terms.usize(1)), ("Div", count)];
                stretch.len =
                    rounded_up.iter().fold(stretch.len, |len, &(how, by)| terms.binary(how, len, by));
            }
            _ => return None,
        }
        stretch.calls.push(link.call);
        (stretch.len != UNKNOWN).then_some(stretch)
    }

    fn whole_window<'e>(&mut self, slice: &Expr, source: &'e Expr) -> Option<Stretch<'e>> {
        let window = self.terms.window(slice)?;
        let len = window.len;
        Some(Stretch { window, skipped: None, step: None, len, source, calls: Vec::new(), is_copied: false })
    }

    /// Records that the trips of a loop, whose variable counts from zero, get the elements of a stretch in turn.
    pub fn items_of(&mut self, stretch: &Stretch<'_>, id: LoopId) -> Item {
        let variable = self.loops[id].variable;
        stretch.calls.iter().for_each(|&call| self.terms.assume(variable, Assumption::Std(call)));
        self.terms.rest_on(variable, stretch.window);
        let along = stretch.step.map_or(variable, |step| self.terms.binary("Mul", variable, step));
        let position = stretch.skipped.map_or(along, |skipped| self.terms.binary("Add", skipped, along));
        let (window, source) = (stretch.window, stretch.source);
        let number =
            self.inside(id, |this| this.element_of(window, position, Effect::BorrowMut, source.span));
        self.hooks.items.insert(source, number);
        if stretch.is_copied { Item::Term(UNKNOWN) } else { Item::Element(number) }
    }
}
