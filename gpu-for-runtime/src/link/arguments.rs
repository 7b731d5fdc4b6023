//! Turns the captures of a loop into the arguments of its kernel, and says how its body is passed each.

use super::captures::{Binding, Linked};
use crate::cxx::writer::call;
use crate::model::summary::{Elements, Summary};
use crate::model::{Parameter, StrideShape};

/// The loop's own captures, and then those of the function values among them.
pub(super) struct Arguments<'a> {
    pub summary: &'a Summary,
    pub captures: Vec<Linked>,
}

impl Arguments<'_> {
    /// One for each capture, and then the shape of each array with axes.
    pub fn parameters(&self) -> Vec<Parameter> {
        let captures = self.captures.iter().enumerate().map(|(k, capture)| Parameter {
            cuda_type: capture.cuda_type.clone(),
            looks_constant: self.summary.captures.get(k).is_some_and(|spelling| looks_constant(spelling)),
        });
        let shape = Parameter { cuda_type: StrideShape::CUDA_TYPE, looks_constant: false };
        captures.chain(vec![shape; self.shapes_before(self.captures.len())]).collect()
    }

    /// A C++ expression for each of the loop's own captures.
    pub fn expressions(&self) -> Vec<String> {
        let expression = |k: usize| {
            let mut accesses = self.summary.accesses.iter().filter(|it| usize::from(it.capture) == k);
            let binding = &self.captures[k].binding;
            if accesses.any(|it| it.elements == Elements::Whole) {
                return self.spell(k, binding);
            }
            // A body that only indexes an array takes the kernel's own view, which may be a faster one.
            self.spell(k, &binding.axes().map_or(Binding::Argument, Binding::Axes))
        };
        (0..self.summary.captures.len()).map(expression).collect()
    }

    fn spell(&self, k: usize, binding: &Binding) -> String {
        match binding {
            Binding::Argument => format!("arg{k}"),
            Binding::Array(len) => format!("as_array<{len}>(arg{k})"),
            Binding::Axes(rank) => {
                format!("with_axes<{rank}>(arg{k}, arg{})", self.captures.len() + self.shapes_before(k))
            }
            Binding::Text => format!("borrow(arg{k})"),
            Binding::Reference(target) => format!("borrow(peel({}))", self.spell(k, target)),
            Binding::Constant(expression) => expression.clone(),
            Binding::Closure { function, captures } => {
                let captures = captures.clone().map(|k| self.spell(k, &self.captures[k].binding));
                let call = call(function, ["arguments...".into()].into_iter().chain(captures));
                format!("[&](auto... arguments) {{ return {call}; }}")
            }
        }
    }

    fn shapes_before(&self, k: usize) -> usize {
        self.captures[..k].iter().filter_map(|capture| capture.binding.axes()).count()
    }
}

/// Whether the variable that a capture starts from has a constant's name.
fn looks_constant(spelling: &str) -> bool {
    !spelling.split('.').next().unwrap_or(spelling).contains(char::is_lowercase)
}
