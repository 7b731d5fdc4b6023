//! The limit on nesting, which turns a stack overflow in the compiler into an error.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// How deeply expressions may nest. Every pass recurses, and so does rustc on the expansion.
pub const DEEPEST: usize = 128;

/// Rejects code that nests far too deeply, before the parser and its tree recurse into it.
pub fn check_nesting(tokens: &TokenStream) -> syn::Result<()> {
    // Each open bracket, with the length of the chain of operators that it has reached.
    let mut open = vec![(tokens.clone().into_iter(), 0)];
    while let Some((tokens, chain)) = open.last_mut() {
        let Some(token) = tokens.next() else {
            open.pop();
            continue;
        };
        *chain = match &token {
            TokenTree::Punct(mark) if matches!(mark.as_char(), ',' | ';') => 0,
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => 0,
            _ => *chain + 1,
        };
        if *chain > 8 * DEEPEST || open.len() > DEEPEST {
            return Err(syn::Error::new(token.span(), too_deep()));
        }
        if let TokenTree::Group(group) = token {
            open.push((group.stream().into_iter(), 0));
        }
    }
    Ok(())
}

pub fn too_deep() -> String {
    format!("GPU code can nest at most {DEEPEST} expressions deep; name a part of this one with `let`")
}
