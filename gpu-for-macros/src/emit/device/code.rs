//! C++ expressions, with what the writer must know to keep Rust's order of evaluation.

use std::collections::BTreeSet;
use std::fmt;

use proc_macro2::Span;

/// These bracket a temporary that the rest of an expression may borrow. Rust keeps it to the end of
/// the statement, so if the writer splits that statement, the temporary gets a name.
pub const TEMPORARY: [char; 2] = ['\u{1}', '\u{2}'];

/// How tightly an expression binds, in C++'s order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Postfix,
    Prefix,
    Product,
    Sum,
    Shift,
    Comparison,
    Bitwise,
    And,
    Or,
}

#[derive(Clone)]
pub struct Code {
    pub text: String,
    pub precedence: Precedence,
    /// Set if it may panic. All that may panic in one C++ line is on one line of the user's.
    pub panics: Option<Span>,
    /// Whether it calls something that may write through a reference.
    pub calls: bool,
    /// The variables through which it reads something that may change.
    pub reads: BTreeSet<String>,
    /// Every variable that it mentions.
    pub mentions: BTreeSet<String>,
}

impl Code {
    /// Something that has the same value whenever it is evaluated.
    pub fn constant(text: impl Into<String>) -> Self {
        let (reads, mentions) = Default::default();
        Self {
            text: text.into(),
            precedence: Precedence::Postfix,
            panics: None,
            calls: false,
            reads,
            mentions,
        }
    }

    pub fn variable(name: &str, may_change: bool) -> Self {
        let mentions = BTreeSet::from([name.to_owned()]);
        let reads = if may_change { mentions.clone() } else { BTreeSet::new() };
        Self { reads, mentions, ..Self::constant(name) }
    }

    /// An expression that is made of `parts`.
    pub fn of<'a>(text: String, parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut whole = Self::constant(text);
        for part in parts {
            whole.panics = whole.panics.or(part.panics);
            whole.calls |= part.calls;
            whole.reads.extend(part.reads.iter().cloned());
            whole.mentions.extend(part.mentions.iter().cloned());
        }
        whole
    }

    /// `function(arguments)`
    pub fn call(function: impl fmt::Display, arguments: &[Self]) -> Self {
        Self::of(format!("{function}({})", list(arguments)), arguments)
    }

    pub fn binding(self, precedence: Precedence) -> Self {
        Self { precedence, ..self }
    }

    pub fn panicking(self, span: Span) -> Self {
        Self { panics: Some(span), ..self }
    }

    /// It may follow a reference, behind which even an immutable variable has changing memory.
    pub fn indirect(self) -> Self {
        Self { reads: self.mentions.clone(), ..self }
    }

    pub fn temporary(self) -> Self {
        let text = format!("{}{}{}", TEMPORARY[0], self.text, TEMPORARY[1]);
        Self { text, ..self }
    }

    /// For a value that borrows nothing, or whose parts run only sometimes.
    pub fn without_temporaries(self) -> Self {
        Self { text: self.text.replace(TEMPORARY, ""), ..self }
    }

    /// The text, as an operand that must bind at least as tightly as `loosest`.
    pub fn within(&self, loosest: Precedence) -> String {
        if self.precedence <= loosest { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn has_effects(&self) -> bool {
        self.panics.is_some() || self.calls
    }

    /// Whether it matters that this is evaluated before `later`.
    pub fn must_precede(&self, later: &Self) -> bool {
        self.has_effects() && later.has_effects()
            || self.calls && !later.reads.is_empty()
            || later.calls && !self.reads.is_disjoint(&later.mentions)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

pub fn list(items: &[Code]) -> String {
    items.iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join(", ")
}

pub fn same_line(a: Span, b: Span) -> bool {
    a.start().line == b.start().line
}

/// A C++ string literal. Octal escapes keep the user's text from being read as anything else.
pub fn quoted(text: &str) -> String {
    let spell = |byte: u8| match byte {
        b'"' | b'\\' | b'?' | b'#' | b';' | b'<' | ..b' ' | 127.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    };
    format!("\"{}\"", text.bytes().map(spell).collect::<String>())
}
