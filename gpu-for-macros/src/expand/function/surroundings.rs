//! Finds the block around a function. An attribute is not given that, so this reads the file.

use proc_macro2::{Delimiter, Ident, LineColumn, TokenStream, TokenTree};

/// Stands for the function's name, since tokens that are read from text have no positions.
const MARK: &str = "__gpu_for_marked_function";

/// What a pair of braces belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Block {
    Inherent,
    /// A trait, or an `impl` of one.
    OfTrait,
    Other,
}

impl Block {
    /// The block around the function that has this name, if its file shows one.
    pub fn around(name: &Ident) -> Option<Self> {
        let path = name.span().local_file().filter(|it| it.extension().is_some_and(|it| it == "rs"))?;
        let (source, LineColumn { line, column }) =
            (std::fs::read_to_string(path).ok()?, name.span().start());
        let start: usize = source.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
        let (before, rest) = source.split_at(start + source[start..].char_indices().nth(column)?.0);
        // Most functions are at the top of their files, and need not have those read into tokens.
        let is_nested = before[start..].starts_with(char::is_whitespace) || before[start..].contains('{');
        let after = rest
            .strip_prefix(&name.to_string())
            .filter(|_| is_nested && before.trim_end().ends_with("fn"))?;
        Self::Other.search([before, MARK, after].concat().parse().ok()?)
    }

    fn search(self, tokens: TokenStream) -> Option<Self> {
        // What the keywords so far make of the next braces, and whether no later one can change that.
        let (mut next, mut is_settled) = (Self::Other, false);
        for token in tokens {
            match token {
                TokenTree::Ident(word) => match word.to_string().as_str() {
                    MARK => return Some(self),
                    _ if is_settled => {}
                    "fn" if next == Self::Other => is_settled = true,
                    "where" => is_settled = true,
                    "impl" if next == Self::Other => next = Self::Inherent,
                    "for" if next == Self::Inherent => next = Self::OfTrait,
                    "trait" => next = Self::OfTrait,
                    _ => {}
                },
                TokenTree::Punct(mark) if mark.as_char() == ';' => (next, is_settled) = (Self::Other, false),
                TokenTree::Group(group) => {
                    let mut inner = Self::Other;
                    if group.delimiter() == Delimiter::Brace {
                        (inner, next, is_settled) = (next, Self::Other, false);
                    }
                    if let Some(found) = inner.search(group.stream()) {
                        return Some(found);
                    }
                }
                _ => {}
            }
        }
        None
    }
}
