//! Prints C++. A [`Writer`] lays out definitions and statements, and the free functions spell expressions.

use std::fmt::{Arguments, Display, Write};

/// C++ source that is being written, a line at a time.
#[derive(Default)]
pub struct Writer {
    text: String,
    depth: usize,
}

impl Writer {
    /// What `write` writes.
    pub fn text(write: impl FnOnce(&mut Self)) -> String {
        let mut writer = Self::default();
        write(&mut writer);
        writer.text
    }

    /// One line, at the current indentation.
    pub fn line(&mut self, line: impl Display) {
        append(&mut self.text, format_args!("{:1$}{line}\n", "", 4 * self.depth));
    }

    /// `statement;`
    pub fn statement(&mut self, statement: impl Display) {
        self.line(format_args!("{statement};"));
    }

    /// `return value;`
    pub fn returns(&mut self, value: impl Display) {
        self.line(format_args!("return {value};"));
    }

    /// `// comment`
    pub fn comment(&mut self, comment: impl Display) {
        self.line(format_args!("// {comment}"));
    }

    /// `head { body }`, as for `if`, `for` and `switch`.
    pub fn block(&mut self, head: impl Display, body: impl FnOnce(&mut Self)) {
        self.braces(head, body, "}");
    }

    /// A function. `head` has its attributes, its result and its name.
    pub fn function(
        &mut self,
        head: impl Display,
        parameters: impl IntoIterator<Item: Display>,
        body: impl FnOnce(&mut Self),
    ) {
        self.block(call(head, parameters), body);
    }

    /// `head { members };`, as for a struct, a union or an array's initialiser.
    pub fn definition(&mut self, head: impl Display, members: impl FnOnce(&mut Self)) {
        self.braces(head, members, "};");
    }

    /// `namespace name { contents }`, which are not indented.
    pub fn namespace(&mut self, name: &str, contents: impl FnOnce(&mut Self)) {
        self.line(format_args!("namespace {name} {{"));
        contents(self);
        self.line(format_args!("}}  // namespace {name}"));
    }

    /// Whole lines that are already laid out.
    pub fn verbatim(&mut self, lines: &str) {
        self.text += lines;
    }

    fn braces(&mut self, head: impl Display, body: impl FnOnce(&mut Self), end: &str) {
        self.line(format_args!("{head} {{"));
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line(end);
    }
}

/// The items, with `separator` between them.
pub fn joined(items: impl IntoIterator<Item: Display>, separator: &str) -> String {
    let (mut text, mut before) = (String::new(), "");
    for item in items {
        append(&mut text, format_args!("{before}{item}"));
        before = separator;
    }
    text
}

/// The generic functions here have many instances, which share this so that the crate builds faster.
#[inline(never)]
fn append(text: &mut String, more: Arguments<'_>) {
    text.write_fmt(more).expect("a `String` takes any text");
}

/// `a, b, c`
pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    joined(items, ", ")
}

/// `function(a, b)`, which is also the form of a declaration.
pub fn call(function: impl Display, arguments: impl IntoIterator<Item: Display>) -> String {
    format!("{function}({})", list(arguments))
}

/// `name<a, b>`
pub fn template(name: impl Display, arguments: impl IntoIterator<Item: Display>) -> String {
    format!("{name}<{}>", list(arguments))
}

/// `ty{a, b}`
pub fn braced(ty: impl Display, fields: impl IntoIterator<Item: Display>) -> String {
    format!("{ty}{{{}}}", list(fields))
}

/// A string literal. Octal escapes keep the text from being read as anything else, by any character set.
pub fn quoted(text: &str) -> String {
    let spell = |byte: u8| match byte {
        b'"' | b'\\' | b'?' | b'{' | b'}' | b';' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).into(),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(spell)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_blocks_are_indented_and_closed() {
        let text = Writer::text(|out| {
            out.definition("struct S", |out| {
                out.function("int f", ["int a", "int b"], |out| {
                    out.returns(call(template("g", [1, 2]), ["a"]))
                });
            });
        });
        assert_eq!(text, "struct S {\n    int f(int a, int b) {\n        return g<1, 2>(a);\n    }\n};\n");
    }

    #[test]
    fn a_string_cannot_end_its_literal() {
        assert_eq!(quoted("a\"\\\né1"), r#""a\042\134\012\303\2511""#);
    }
}
