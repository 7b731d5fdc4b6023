//! Turns the captures of a loop into the arguments of its kernel, and says how its body is passed each.

use super::captures::Binding;
use super::views::Tree;
use crate::cxx::writer::call;
use crate::model::summary::{CaptureId, Elements, Summary};
use crate::model::{Parameter, StrideShape};

/// The loop's own captures, then those of the function values among them, and then the leaves of structs.
pub(super) struct Arguments<'a> {
    pub summary: &'a Summary,
    pub tree: &'a Tree,
    /// How many are the loop's own.
    pub own: usize,
}

impl Arguments<'_> {
    /// One for each of those, and then the shape of each array with axes.
    pub fn parameters(&self) -> Vec<Parameter> {
        let captures = self.tree.arguments.iter().enumerate().map(|(k, capture)| Parameter {
            cuda_type: capture.cuda_type.clone(),
            looks_constant: k < self.own && looks_constant(self.summary.captures[k]),
        });
        let shape = Parameter { cuda_type: StrideShape::CUDA_TYPE, looks_constant: false };
        captures.chain(vec![shape; self.shapes_before(self.tree.arguments.len())]).collect()
    }

    /// A C++ expression for each of the loop's own captures.
    pub fn expressions(&self) -> Vec<String> {
        (0..self.own).map(|k| self.expression(k, &self.tree.arguments[k].binding)).collect()
    }

    fn expression(&self, k: usize, binding: &Binding) -> String {
        let is_whole = self.summary.uses(k).any(|(_, access)| access.elements == Elements::Whole);
        if is_whole || matches!(binding.referent(), Binding::Struct { .. } | Binding::Only) {
            return self.spell(k, binding);
        }
        // A body that only indexes an array takes the kernel's own view, which may be a faster one.
        self.spell(k, &binding.axes().map_or(Binding::Argument, Binding::Axes))
    }

    fn spell(&self, k: usize, binding: &Binding) -> String {
        let all = &self.tree.arguments;
        match binding {
            Binding::Argument => format!("arg{k}"),
            Binding::Array(len) => format!("as_array<{len}>(arg{k})"),
            Binding::Axes(rank) => {
                format!("with_axes<{rank}>(arg{k}, arg{})", all.len() + self.shapes_before(k))
            }
            Binding::Only => format!("arg{k}.data[0]"),
            Binding::Text => format!("borrow(arg{k})"),
            Binding::Reference(target) => format!("borrow(peel({}))", self.spell(k, target)),
            Binding::Constant(expression) => expression.clone(),
            Binding::Struct { .. } => {
                let node = self.tree.root(k as CaptureId).expect("a struct has a node");
                self.tree.spell(node, &|leaf, binding| self.expression(leaf, binding), false)
            }
            Binding::Closure { function, captures } => {
                let captures = captures.clone().map(|k| self.spell(k, &all[k].binding));
                let call = call(function, ["arguments...".into()].into_iter().chain(captures));
                format!("[&](auto... arguments) {{ return {call}; }}")
            }
        }
    }

    fn shapes_before(&self, k: usize) -> usize {
        self.tree.arguments[..k].iter().filter_map(|capture| capture.binding.axes()).count()
    }
}

/// Whether the variable that a capture starts from has the name of a constant or a variant.
fn looks_constant(spelling: &str) -> bool {
    let root = spelling.split('.').next().unwrap_or(spelling);
    root.starts_with(char::is_uppercase) || !root.contains(char::is_lowercase)
}
