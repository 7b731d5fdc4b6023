//! What the macros in a managed function do with their arguments.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ItemMacro, Macro};

use crate::syntax::groups::Parenthesise;
use crate::syntax::macros::{self, Known};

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

/// The `macro_rules!` of a function's body. Only these can name a variable that is not among their arguments.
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

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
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
            // What is left of these has a mistake, or is quoted.
            Known::Gpu => Kind::Unknown,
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
        arguments.list.iter_mut().for_each(|argument| Parenthesise.visit_expr_mut(argument));
        Some(arguments)
    }

    /// Writes them back into the macro. If they are still as `before`, it keeps its own tokens and their spacing.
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
