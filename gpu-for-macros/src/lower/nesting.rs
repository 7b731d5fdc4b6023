//! The limit on nesting, which turns a stack overflow in the compiler into an error.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// How deeply expressions may nest. Every pass recurses, and so does rustc on the expansion.
pub const DEEPEST: usize = 128;

/// An `else if` is no nesting here, but `syn` recurses into each as it clones or drops a tree.
const MOST_BRANCHES: usize = 1500;

/// Rejects code that nests far too deeply, before the parser and its tree recurse into it.
pub fn check_nesting(tokens: &TokenStream) -> syn::Result<()> {
    // Each open bracket, with the lengths of the chain of operators and of the chain of `else`s that it has reached.
    let mut open = vec![(tokens.clone().into_iter().peekable(), 0, 0)];
    while let Some((tokens, chain, branches)) = open.last_mut() {
        let Some(token) = tokens.next() else {
            open.pop();
            continue;
        };
        *chain += 1;
        match &token {
            TokenTree::Punct(mark) if matches!(mark.as_char(), ',' | ';') => *chain = 0,
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                let continues = matches!(tokens.peek(), Some(TokenTree::Ident(next)) if next == "else");
                (*chain, *branches) = (0, if continues { *branches + 1 } else { 0 });
            }
            _ => {}
        }
        if *branches > MOST_BRANCHES {
            let message =
                format!("an `if` in GPU code can have at most {MOST_BRANCHES} `else`s; write a `match`");
            return Err(syn::Error::new(token.span(), message));
        } else if *chain > 8 * DEEPEST || open.len() > DEEPEST {
            return Err(syn::Error::new(token.span(), too_deep()));
        }
        if let TokenTree::Group(group) = token {
            open.push((group.stream().into_iter().peekable(), 0, 0));
        }
    }
    Ok(())
}

pub fn too_deep() -> String {
    format!("GPU code can nest at most {DEEPEST} expressions deep; name a part of this one with `let`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_chain_of_branches_has_its_own_limit() {
        let chain = |length| "if a < b { 1 } else ".repeat(length) + "{ 0 }";
        assert!(check_nesting(&chain(MOST_BRANCHES).repeat(2).parse().unwrap()).is_ok());
        let error = check_nesting(&chain(MOST_BRANCHES + 1).parse().unwrap()).unwrap_err();
        assert!(error.to_string().contains("write a `match`"));
    }
}
