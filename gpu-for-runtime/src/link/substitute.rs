//! Fills in the placeholders of a text that the macros wrote. No line is added or lost.

use std::collections::HashMap;

use super::{Callee, Receiver};
use crate::model::Primitive;

/// What a placeholder stands for.
pub(super) enum Replacement {
    Text(String),
    Integer { text: String, primitive: Primitive, value: i128 },
    Call(Callee),
}

/// Fills in the text of one function.
pub(super) struct Filler<'a> {
    pub placeholders: &'a HashMap<String, Replacement>,
    /// Whether the kernel has a type with a `Deref`, which a call may have to follow.
    pub follows_derefs: bool,
}

impl Filler<'_> {
    pub fn fill(&self, text: &str) -> String {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some(token) = first_token(rest) {
            rest = &rest[token.len()..];
            let is_member = [".", "->", "::"].iter().any(|it| filled.ends_with(it));
            match self.placeholders.get(token).filter(|_| !is_member) {
                Some(Replacement::Text(text) | Replacement::Integer { text, .. }) => filled += text,
                Some(Replacement::Call(callee)) if rest.starts_with('(') => {
                    let arguments = take_arguments(&mut rest).into_iter().map(|argument| self.fill(argument));
                    filled += &self.call(callee, arguments.collect());
                }
                None if token == "receiver_of" && !is_member => {
                    let arguments = take_arguments(&mut rest);
                    let Some(Replacement::Call(callee)) = self.placeholders.get(arguments[0]) else {
                        unreachable!("the macro names a call here")
                    };
                    let receiver = self.receiver(callee, self.fill(arguments[1]));
                    let is_place = callee.receiver == Receiver::Place;
                    filled += &if is_place { format!("borrow({receiver})") } else { receiver };
                }
                _ => filled += token,
            }
        }
        filled
    }

    fn call(&self, callee: &Callee, mut arguments: Vec<String>) -> String {
        if let Some(first) = arguments.first_mut() {
            *first = self.receiver(callee, std::mem::take(first));
        }
        for (position, ty) in callee.mutable_parameters.iter().filter(|_| self.follows_derefs) {
            arguments[*position] = format!("rs::reborrow<{ty}>({})", arguments[*position]);
        }
        arguments.extend(callee.takes_line.then(|| "__LINE__".into()));
        // The user's functions have names of their own, and a definition cannot be qualified.
        let namespace = if callee.function.starts_with("fn_") { "" } else { "rs::" };
        format!("{namespace}{}({})", callee.function, arguments.join(", "))
    }

    fn receiver(&self, callee: &Callee, mut argument: String) -> String {
        let owner = match &callee.receiver {
            Receiver::AsWritten => callee.owner.as_deref(),
            Receiver::Value | Receiver::Place => Some(callee.owner.as_deref().unwrap_or("Unit")),
            Receiver::Typed(ty) => Some(ty.as_str()),
        };
        if let Some(owner) = owner.filter(|_| self.follows_derefs) {
            argument = format!("rs::followed<{}, {owner}>({argument})", callee.writes_receiver);
        }
        match &callee.receiver {
            Receiver::AsWritten => argument,
            Receiver::Value | Receiver::Place => format!("peel({argument})"),
            Receiver::Typed(ty) => format!("rs::receive<{ty}>({argument})"),
        }
    }
}

/// A word or number, a string literal, or one character. The macros escape quotes inside strings.
fn first_token(text: &str) -> Option<&str> {
    let is_word = |c: char| c == '_' || c.is_ascii_alphanumeric();
    let end = match text.chars().next()? {
        '"' => text[1..].find('"').map_or(text.len(), |quote| quote + 2),
        first if is_word(first) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
        other => other.len_utf8(),
    };
    Some(&text[..end])
}

/// Splits the parenthesised list that `text` starts with, and moves past it.
fn take_arguments<'a>(text: &mut &'a str) -> Vec<&'a str> {
    let (whole, mut arguments) = (*text, Vec::new());
    let (mut depth, mut start, mut at) = (0, 1, 0);
    while let Some(token) = first_token(&whole[at..]) {
        // The macros put spaces around a comparison or shift, and none inside a template's brackets.
        let is_bracket = || {
            !whole[..at].ends_with([' ', '-']) && !whole[..at].ends_with(" <") && !whole[..at].ends_with(" >")
        };
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "<" if is_bracket() => depth += 1,
            ">" if is_bracket() => depth -= 1,
            _ => {}
        }
        at += token.len();
        if depth == 0 || depth == 1 && token == "," {
            arguments.extend(Some(whole[start..at - 1].trim()).filter(|argument| !argument.is_empty()));
            start = at;
        }
        if depth == 0 {
            break;
        }
    }
    *text = &whole[at..];
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_only_placeholders() {
        let pow = Callee { receiver: Receiver::Value, takes_line: true, ..Callee::plain("int_pow".into()) };
        let placeholders = HashMap::from([
            ("T0".into(), Replacement::Text("u8".into())),
            ("pow".into(), Replacement::Call(pow)),
        ]);
        assert_eq!(
            Filler { placeholders: &placeholders, follows_derefs: false }
                .fill(r#"pow(blank<T0, "pow(T0, ">()->pow >> T0{a, b} < c, pow(x, y)) + p.T0 + powder;"#),
            r#"rs::int_pow(peel(blank<u8, "pow(T0, ">()->pow >> u8{a, b} < c), rs::int_pow(peel(x), y, __LINE__), __LINE__) + p.T0 + powder;"#
        );
    }
}
