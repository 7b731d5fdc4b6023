//! What is known of the macros in a managed function, and how to search the others for names.

use proc_macro2::{Delimiter, Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit::Visit;
use syn::{Block, Expr, ItemMacro, Lit, Macro};

use super::mentions::Access;
use crate::syntax::format;
use crate::syntax::macros::{self, Known};
use crate::syntax::places::Place;

/// What a macro does with its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// One of ours, with inline closures or without.
    Loop,
    /// Evaluates them, as `vec!` does.
    Values,
    /// Borrows them to format or compare them. One that `writes` changes its first; one that `exits` panics.
    Format {
        writes: bool,
        exits: bool,
    },
    /// Evaluates them and may print their text, so they must stay as written.
    Quoting {
        borrows: bool,
    },
    /// Takes the address of one.
    Address,
    /// Takes other syntax, and neither binds names, awaits nor jumps within the function.
    Harmless,
    Unknown,
}

/// The `macro_rules!` of a function's body. Only these can name its variables unseen.
#[derive(Default)]
pub struct LocalMacros {
    names: Vec<Ident>,
    definitions: TokenStream,
}

impl LocalMacros {
    pub fn of(body: &Block) -> Self {
        let mut macros = Self::default();
        macros.visit_block(body);
        macros
    }

    pub fn define(&self, mac: &Macro) -> bool {
        self.names.iter().any(|name| mac.path.is_ident(name))
    }

    /// All of the definitions, if any of their names is among `words`.
    pub fn definitions_if_named(&self, words: &[String]) -> Option<&TokenStream> {
        self.names.iter().any(|name| words.contains(&name.unraw().to_string())).then_some(&self.definitions)
    }

    pub fn kind(&self, mac: &Macro) -> Kind {
        if self.define(mac) {
            return Kind::Unknown;
        }
        let Some(known) = Known::of(mac) else { return Kind::Unknown };
        match known {
            Known::GpuFor | Known::GpuReduce | Known::GpuScan => Kind::Loop,
            Known::Vec => Kind::Values,
            Known::AddressOf => Kind::Address,
            Known::AssertComparison { .. } | Known::Format | Known::Print => {
                Kind::Format { writes: false, exits: false }
            }
            Known::Write => Kind::Format { writes: true, exits: false },
            Known::Panic => Kind::Format { writes: false, exits: true },
            Known::Assert { .. } | Known::Log => Kind::Quoting { borrows: true },
            Known::Dbg | Known::GpuClosure => Kind::Quoting { borrows: false },
            Known::AboutSource
            | Known::Anyhow
            | Known::Cfg
            | Known::GpuFnPtr
            | Known::Include
            | Known::Matches => Kind::Harmless,
        }
    }
}

impl Visit<'_> for LocalMacros {
    fn visit_item_macro(&mut self, item: &ItemMacro) {
        if let Some(name) = &item.ident {
            self.names.push(name.clone());
            self.definitions.extend(item.mac.tokens.clone());
        }
    }
}

pub fn is_loop(mac: &Macro) -> bool {
    Known::of(mac).is_some_and(Known::is_loop)
}

pub fn may_contain_loop(code: &impl ToTokens) -> bool {
    words(code).iter().any(|word| Known::named(word).is_some_and(Known::is_loop))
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

/// The arguments of a macro that takes expressions.
pub struct Arguments {
    pub list: Vec<Expr>,
    /// They are `value; count`.
    repeat: bool,
}

impl Arguments {
    pub fn of(mac: &Macro) -> Option<Self> {
        let tokens = &mac.tokens;
        let mut arguments = match macros::arguments(mac) {
            Ok(list) => Self { list, repeat: false },
            Err(_) => {
                let repeat: syn::ExprRepeat = syn::parse2(quote!([#tokens])).ok()?;
                Self { list: vec![*repeat.expr, *repeat.len], repeat: true }
            }
        };
        arguments.list.iter_mut().for_each(super::desugar::parenthesise_groups);
        Some(arguments)
    }

    /// Puts them back, unless they are the same as `before`.
    pub fn store(&self, mac: &mut Macro, before: &TokenStream) {
        let tokens = self.to_token_stream();
        if tokens.to_string() != before.to_string() {
            mac.tokens = tokens;
        }
    }
}

impl ToTokens for Arguments {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let list = &self.list;
        tokens.extend(if self.repeat { quote!(#(#list);*) } else { quote!(#(#list),*) });
    }
}

/// Whatever could be a place in tokens of unknown syntax.
pub fn places_in(tokens: TokenStream) -> Vec<(Place, Access)> {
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
                let (mut end, mut access) = (at + 1, Access::Change);
                while let (true, Some(TokenTree::Ident(member))) = (is_punct(end, '.'), tokens.get(end + 1)) {
                    if is_call(end + 2) {
                        access = Access::Method(member.to_string());
                    }
                    if is_call(end + 2) || is_punct(end + 2, ':') || member == "await" {
                        break;
                    }
                    end += 2;
                }
                let expr = syn::parse2(tokens[at..end].iter().cloned().collect());
                places.extend(expr.ok().as_ref().and_then(Place::of).map(|place| (place, access)));
            }
            _ => {}
        }
    }
    places
}

/// The variables that a format string captures: `a` in `{a}` and `{a:?}`, and `w` in `{:w$}`.
pub fn names_in_format(literal: &Literal) -> Vec<(Place, Access)> {
    let Lit::Str(text) = Lit::new(literal.clone()) else { return Vec::new() };
    format::captured_names(&text).iter().map(|name| (Place::variable(name), Access::Read)).collect()
}
