//! Spells the holes that the runtime's linker fills in. Its `link::template` gives their syntax.

use super::Writer;
use super::code::{Code, code, joined};
use crate::ir::CallId;

/// How a place is used, which decides between `Deref` and `DerefMut`.
#[derive(Clone, Copy, Default)]
pub enum Usage {
    #[default]
    Read,
    Write,
    Receiver(CallId),
}

/// The type, constant, variant or operation that has this placeholder.
pub fn value(placeholder: &str) -> String {
    format!("${placeholder}")
}

impl Writer<'_> {
    pub(super) fn call_hole(&self, call: CallId, arguments: &[Code]) -> Code {
        code![value(&self.calls[call]), "«", joined(arguments, "¦ "), "»"]
    }

    /// A receiver as the callee takes it, for a variable to keep until the call.
    pub(super) fn receiver_hole(&self, call: CallId, receiver: &Code) -> Code {
        code![value(&self.calls[call]), ".self«", receiver, "»"]
    }

    /// `base[index]`, which may call an `Index` of the user's.
    pub(super) fn index_hole(&self, base: Code, index: Code, usage: Usage) -> Code {
        code![self.step_base(base, usage), "[", index, "]"]
    }

    /// `base->field`, which may call a `Deref` of the user's.
    pub(super) fn field_hole(&self, base: Code, field: String, usage: Usage) -> Code {
        code![self.step_base(base, usage), "->", field]
    }

    /// `*pointer`, which may too.
    pub(super) fn deref_hole(&self, pointer: Code, usage: Usage) -> Code {
        self.step_base(code!["*", pointer], usage)
    }

    fn step_base(&self, base: Code, usage: Usage) -> Code {
        let usage = match usage {
            Usage::Read => String::new(),
            Usage::Write => "mut ".into(),
            Usage::Receiver(call) => format!("for {} ", self.calls[call]),
        };
        code!["«", usage, base, "»"]
    }
}
