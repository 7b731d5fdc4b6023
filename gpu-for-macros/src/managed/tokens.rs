//! Searches of raw tokens, for code whose syntax is unknown. Each errs towards finding too much.

use proc_macro2::{Delimiter, Literal, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Lit;
use syn::ext::IdentExt;

use super::mentions::Action;
use crate::syntax::format;
use crate::syntax::macros::Known;
use crate::syntax::places::Place;

pub fn may_contain_loop(code: &impl ToTokens) -> bool {
    words(code).iter().any(|word| Known::named(word).is_some_and(|it| it.is_loop() || it == Known::Gpu))
}

pub fn calls_macro(tokens: TokenStream) -> bool {
    use TokenTree::{Group, Ident, Punct};
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens.windows(3).any(|call| matches!(call, [Ident(_), Punct(bang), Group(_)] if bang.as_char() == '!'))
        || tokens.iter().any(|token| matches!(token, Group(group) if calls_macro(group.stream())))
}

/// Every identifier and keyword.
pub fn words(code: &impl ToTokens) -> Vec<String> {
    let of_token = |token| match token {
        TokenTree::Ident(word) => vec![word.unraw().to_string()],
        TokenTree::Group(group) => words(&group.stream()),
        _ => Vec::new(),
    };
    code.to_token_stream().into_iter().flat_map(of_token).collect()
}

/// Those, and the variables that a string would capture if it were a format.
pub fn words_and_formatted(code: &impl ToTokens) -> Vec<String> {
    let of_token = |token| match token {
        TokenTree::Literal(text) => names_in_format(&text).into_iter().map(|(place, _)| place.name).collect(),
        TokenTree::Group(group) => words_and_formatted(&group.stream()),
        other => words(&other),
    };
    code.to_token_stream().into_iter().flat_map(of_token).collect()
}

/// Whatever could be a place in tokens of unknown syntax.
pub fn places_in(tokens: TokenStream) -> Vec<(Place, Action)> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is_punct =
        |at: usize, c: char| matches!(tokens.get(at), Some(TokenTree::Punct(p)) if p.as_char() == c);
    let is_call = |at: usize| matches!(tokens.get(at), Some(TokenTree::Group(g)) if g.delimiter() == Delimiter::Parenthesis);
    let mut places = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let is_member = at > 0 && is_punct(at - 1, '.') && !(at > 1 && is_punct(at - 2, '.'));
        match token {
            TokenTree::Group(group) => places.extend(places_in(group.stream())),
            TokenTree::Literal(literal) => places.extend(names_in_format(literal)),
            TokenTree::Ident(_) if !is_member => {
                let (mut end, mut action) = (at + 1, Action::Change);
                while let (true, Some(TokenTree::Ident(member))) = (is_punct(end, '.'), tokens.get(end + 1)) {
                    if is_call(end + 2) {
                        action = Action::Method(member.to_string());
                    }
                    if is_call(end + 2) || is_punct(end + 2, ':') || member == "await" {
                        break;
                    }
                    end += 2;
                }
                let expr = syn::parse2(tokens[at..end].iter().cloned().collect());
                places.extend(expr.ok().as_ref().and_then(Place::of).map(|place| (place, action)));
            }
            _ => {}
        }
    }
    places
}

/// The variables that a format string captures: `a` in `{a}` and `{a:?}`, and `w` in `{:w$}`.
pub fn names_in_format(literal: &Literal) -> Vec<(Place, Action)> {
    let Lit::Str(text) = Lit::new(literal.clone()) else { return Vec::new() };
    format::captured_names(&text).iter().map(|name| (Place::variable(name), Action::Read)).collect()
}
