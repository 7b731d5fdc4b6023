//! The calls through which a kernel's schedule steps into a body. With no schedule to do so, each changes nothing.

use std::ptr;

use super::code::Code;
use super::control::Destination;
use super::sequence::Keep;
use super::{Flow, Frame, Writer};
use crate::ir::*;

impl Writer<'_> {
    /// The element that this index names, which a schedule may serve from a copy.
    pub(super) fn hook_element(&self, index: &Expr, element: Code) -> Code {
        match self.hooks.elements.get(&ptr::from_ref(index)) {
            Some(&number) => hook("at", number, vec![element]),
            None => element,
        }
    }

    /// The value of an expression, through each hook that it has.
    pub(super) fn hook_value(&mut self, expr: &Expr, mut code: Code) -> Code {
        let key = ptr::from_ref(expr);
        if self.hooks.pauses.contains(&key) {
            code = self.save(code, Keep::Value, "result");
            self.return_if_paused();
        }
        for (function, numbers) in [("edge", &self.hooks.edges), ("each_item", &self.hooks.items)] {
            if let Some(&number) = numbers.get(&key) {
                code = hook(function, number, vec![code]);
            }
        }
        if let Some(&array) = self.hooks.prefixes.get(&key) {
            let array = self.captures.get(array).unwrap_or_else(|| &self.parameters[array]);
            code = Code::call("prefix_of", &[Code::name(array), code]);
        }
        let Some(&number) = self.hooks.loops.get(&key) else { return code };
        hook("inner_loop", number, [code].into_iter().chain(self.variables.iter().map(Code::name)).collect())
    }

    /// A `for` that is handed over. It has no jumps, so its body can be a lambda.
    pub(super) fn handed_loop(&mut self, pattern: &Pattern, iterator: &Expr, body: &Block) -> Flow<()> {
        let is_shared = self.hooks.shared_loop == self.hooks.loops.get(&ptr::from_ref(iterator)).copied();
        let iterator = self.value(iterator)?;
        let iterator = self.name_temporaries(iterator);
        self.leave_followers();
        let outer = std::mem::replace(&mut self.frame, Frame { is_lambda: true, ..Frame::default() });
        let mut item = String::new();
        let (lines, _) = self.scope(|this| {
            item = this.receive(pattern);
            this.block(body, &Destination::Discard)
        });
        let inner = std::mem::replace(&mut self.frame, outer);
        self.frame.hoisted.extend(inner.hoisted);
        let header = format!("iter_for_each({iterator}, [&](auto {item}) GPU_LAMBDA");
        self.emit_block_at(&header, iterator.panics, lines, ");");
        self.return_if_paused();
        if is_shared {
            (self.hooks.shared_loop, self.followers_have_left) = (None, false);
            self.leave_followers();
        }
        Ok(())
    }

    fn return_if_paused(&mut self) {
        self.emit(format!(
            "if (is_paused(hooks)) return{};",
            if self.frame.returns_nothing { "" } else { " {}" }
        ));
    }
}

fn hook(function: &str, number: usize, mut operands: Vec<Code>) -> Code {
    operands.insert(0, Code::name("hooks"));
    Code::call(format_args!("{function}<{number}>"), &operands)
}
