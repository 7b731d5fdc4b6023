//! Other crates' types, whose impls nobody can mark.
//!
//! A binding describes each by an [`Outline`]. Whatever a loop then needs of the type that no twin leads to, such as an
//! operator, is put to the binding as a [`Request`].

#![allow(dead_code, unused_imports, reason = "each feature uses some of it")]

mod operations;
mod outline;
mod request;

use std::collections::HashMap;
use std::rc::Rc;

pub use outline::Outline;
pub use request::{Body, Operand, Request};

use super::{Callee, Code, Linker};
use crate::model::Ty;

/// What the linker knows of the foreign types of one loop.
#[derive(Default)]
pub(super) struct Foreigners {
    outlines: HashMap<Ty, Rc<Outline>>,
    /// What each stand-in type means in the body that is being linked.
    pub stand_ins: Vec<Ty>,
    /// Those of all bodies that have been linked, each of which an iteration is taken to run once.
    pub operations: u32,
}

impl Linker {
    /// The outline of a foreign type.
    pub(crate) fn outline(&self, ty: &Ty) -> Option<Rc<Outline>> {
        self.foreigners.outlines.get(ty).cloned()
    }

    pub(super) fn has_foreign_types(&self) -> bool {
        !self.foreigners.outlines.is_empty()
    }

    /// What the stand-in with this number means at present.
    pub(crate) fn stand_in(&self, number: usize) -> Ty {
        self.foreigners.stand_ins[number].clone()
    }

    /// Ends the description of a binding's body. Like std's functions, it has no summary and no lines of its own.
    pub(crate) fn end_binding(&mut self) {
        let draft = self.drafts.pop().expect("its text has been added");
        self.foreigners.operations = self.foreigners.operations.saturating_add(draft.summary.operations);
        self.describers.last_mut().expect("its text has been added").is_binding = true;
        let frame = self.frame();
        (frame.code, frame.open_ended) = (Code::Brief, false);
    }

    /// Says that the function which is being described is this one.
    pub(crate) fn redirect(&mut self, callee: Callee) {
        self.frame().redirected = Some(callee);
    }
}
