//! C++ expressions, with what the writer must know to keep Rust's order of evaluation.

use std::collections::BTreeSet;
use std::fmt;

use proc_macro2::Span;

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

/// A part of an expression's text.
#[derive(Clone)]
pub enum Piece {
    Text(String),
    /// A value that the rest of the expression may borrow. Rust keeps it to the end of the statement, so if
    /// the writer splits that statement, it gets a name.
    Temporary(Vec<Piece>),
}

/// The expressions that the writer treats specially.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A variable or a named constant.
    Name,
    /// `()`
    Unit,
    Other,
}

#[derive(Clone)]
pub struct Code {
    pub pieces: Vec<Piece>,
    pub form: Form,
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

/// An expression that is made of these strings and expressions, and has the effects of the latter.
macro_rules! code {
    ($($part:expr),*) => {
        Code::concat([$(Code::from($part)),*])
    };
}
pub(super) use code;

impl Code {
    /// Something that has the same value whenever it is evaluated.
    pub fn constant(text: impl Into<String>) -> Self {
        Self {
            pieces: vec![Piece::Text(text.into())],
            form: Form::Other,
            precedence: Precedence::Postfix,
            panics: None,
            calls: false,
            reads: BTreeSet::new(),
            mentions: BTreeSet::new(),
        }
    }

    /// The name of something that has the same value whenever it is evaluated.
    pub fn name(name: impl Into<String>) -> Self {
        Self { form: Form::Name, ..Self::constant(name) }
    }

    pub fn unit() -> Self {
        Self { form: Form::Unit, ..Self::constant("Unit{}") }
    }

    pub fn variable(name: &str, may_change: bool) -> Self {
        let mentions = BTreeSet::from([name.to_owned()]);
        let reads = if may_change { mentions.clone() } else { BTreeSet::new() };
        Self { reads, mentions, ..Self::name(name) }
    }

    /// See [`code`].
    pub fn concat(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut whole = Self::constant("");
        for part in parts {
            whole.panics = whole.panics.or(part.panics);
            whole.calls |= part.calls;
            whole.reads.extend(part.reads);
            whole.mentions.extend(part.mentions);
            for piece in part.pieces {
                match (whole.pieces.last_mut(), piece) {
                    (Some(Piece::Text(text)), Piece::Text(more)) => *text += &more,
                    (_, piece) => whole.pieces.push(piece),
                }
            }
        }
        whole
    }

    /// `function(arguments)`
    pub fn call(function: impl fmt::Display, arguments: &[Self]) -> Self {
        code![format!("{function}("), list(arguments), ")"]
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
        Self { pieces: vec![Piece::Temporary(self.pieces)], form: Form::Other, ..self }
    }

    /// For a value that borrows nothing, or whose parts run only sometimes.
    pub fn without_temporaries(self) -> Self {
        self.replace_temporaries(|text| text)
    }

    /// Gives `replace` the text of each temporary, innermost first, and puts its answer in that place.
    pub fn replace_temporaries(self, mut replace: impl FnMut(String) -> String) -> Self {
        Self { pieces: vec![Piece::Text(spell(&self.pieces, &mut replace))], ..self }
    }

    /// The same expression, as an operand that must bind at least as tightly as `loosest`.
    pub fn within(&self, loosest: Precedence) -> Self {
        if self.precedence <= loosest { self.clone() } else { code!["(", self, ")"] }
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

impl From<&str> for Code {
    fn from(text: &str) -> Self {
        Self::constant(text)
    }
}

impl From<String> for Code {
    fn from(text: String) -> Self {
        Self::constant(text)
    }
}

impl From<&Self> for Code {
    fn from(code: &Self) -> Self {
        code.clone()
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&spell(&self.pieces, &mut |text| text))
    }
}

fn spell(pieces: &[Piece], temporary: &mut dyn FnMut(String) -> String) -> String {
    let mut text = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(more) => text += more,
            Piece::Temporary(inner) => {
                let value = spell(inner, temporary);
                text += &temporary(value);
            }
        }
    }
    text
}

pub fn joined(items: &[Code], separator: &str) -> Code {
    Code::concat(items.iter().flat_map(|item| [separator.into(), item.clone()]).skip(1))
}

pub fn list(items: &[Code]) -> Code {
    joined(items, ", ")
}

pub fn same_line(a: Span, b: Span) -> bool {
    a.start().line == b.start().line
}

/// A C++ string literal. Octal escapes keep the user's text from being read as anything else.
pub fn quoted(text: &str) -> String {
    let spell = |byte: u8| match byte {
        b'"' | b'\\' | b'?' | b'#' | b'$' | b'[' | b']' | b';' | b'<' | ..b' ' | 127.. => {
            format!("\\{byte:03o}")
        }
        _ => char::from(byte).to_string(),
    };
    format!("\"{}\"", text.bytes().map(spell).collect::<String>())
}
