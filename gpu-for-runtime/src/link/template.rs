//! A function's C++ as the macros write it, with holes for what only rustc knows.
//!
//! Holes are made of the characters `$«¦»`, which the macros write nowhere else, and of square brackets, which
//! they keep balanced. So the C++ between them, which is ASCII, is never read.
//!
//! | Hole | What it stands for |
//! |---|---|
//! | `$T0` | the type, constant, variant or operation that has this placeholder |
//! | `$pow«a¦ b»` | a call |
//! | `$pow.self«a»` | the receiver of that call, for a variable to keep |
//! | `«a»[i]`, `«a»->x`, `«*a»` | a step of a place that is read |
//! | `«mut a»[i]`, `«for pow a»[i]` | a step of a place that is written, or is the receiver of the call `$pow` |

/// C++ and holes, in order.
pub(super) type Template<'t> = Vec<Piece<'t>>;

/// A run of C++, or a hole.
pub(super) enum Piece<'t> {
    Code(&'t str),
    Value(&'t str),
    Call { placeholder: &'t str, arguments: Vec<Template<'t>> },
    Receiver { placeholder: &'t str, receiver: Template<'t> },
    Step { base: Template<'t>, step: Step<'t>, usage: Usage<'t> },
}

/// How a place is reached from its base.
pub(super) enum Step<'t> {
    /// With the field's name in C++.
    Field(&'t str),
    Index(Template<'t>),
    Deref,
}

/// What is done with the place that a step is a part of.
#[derive(Clone, Copy)]
pub(super) enum Usage<'t> {
    Read,
    Write,
    /// It is the receiver of the call with this placeholder.
    Receiver(&'t str),
}

pub(super) fn parse(text: &str) -> Template<'_> {
    let mut parser = Parser { rest: text };
    let template = parser.template();
    assert!(parser.rest.is_empty(), "a hole ends that never began: {}", parser.rest);
    template
}

struct Parser<'t> {
    rest: &'t str,
}

impl<'t> Parser<'t> {
    /// Reads up to the end of the text, or of the operand that is being read.
    fn template(&mut self) -> Template<'t> {
        let mut pieces = Vec::new();
        loop {
            let code = self.until(|byte| matches!(byte, b'$' | b'[' | b']' | 0x80..));
            pieces.extend((!code.is_empty()).then_some(Piece::Code(code)));
            if self.eat("[") {
                pieces
                    .extend([Piece::Code("[")].into_iter().chain(self.template()).chain([Piece::Code("]")]));
                self.expect("]");
            } else if self.eat("$") {
                pieces.push(self.named_hole());
            } else if self.eat("«") {
                pieces.push(self.step());
            } else {
                return pieces;
            }
        }
    }

    fn named_hole(&mut self) -> Piece<'t> {
        let placeholder = self.name();
        if self.eat(".self«") {
            let receiver = self.template();
            self.expect("»");
            Piece::Receiver { placeholder, receiver }
        } else if self.eat("«") {
            let mut arguments = Vec::new();
            while !self.eat("»") {
                if !arguments.is_empty() {
                    self.expect("¦ ");
                }
                arguments.push(self.template());
            }
            Piece::Call { placeholder, arguments }
        } else {
            Piece::Value(placeholder)
        }
    }

    fn step(&mut self) -> Piece<'t> {
        let usage = if self.eat("mut ") {
            Usage::Write
        } else if self.eat("for ") {
            let call = self.name();
            self.expect(" ");
            Usage::Receiver(call)
        } else {
            Usage::Read
        };
        let is_deref = self.eat("*");
        let base = self.template();
        self.expect("»");
        let step = if is_deref {
            Step::Deref
        } else if self.eat("->") {
            Step::Field(self.name())
        } else {
            self.expect("[");
            let index = self.template();
            self.expect("]");
            Step::Index(index)
        };
        Piece::Step { base, step, usage }
    }

    fn name(&mut self) -> &'t str {
        self.until(|byte| byte != b'_' && !byte.is_ascii_alphanumeric())
    }

    /// This reads bytes, as characters would take a debug build most of its time to link a loop.
    fn until(&mut self, ends: fn(u8) -> bool) -> &'t str {
        let (bytes, mut len) = (self.rest.as_bytes(), 0);
        while len < bytes.len() && !ends(bytes[len]) {
            len += 1;
        }
        let taken;
        (taken, self.rest) = self.rest.split_at(len);
        taken
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, mark: &str) {
        assert!(self.eat(mark), "a hole lacks its `{mark}` before: {}", self.rest);
    }
}
