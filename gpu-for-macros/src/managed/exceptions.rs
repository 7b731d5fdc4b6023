//! The attribute's arguments: `except(name, self.field)`.

use std::cell::Cell;

use proc_macro2::TokenStream;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Result, Token, parenthesized};

use crate::syntax::places::Place;

/// The places that are left as they would be without the attribute.
#[derive(Default)]
pub struct Exceptions(Vec<Exception>);

struct Exception {
    place: Place,
    used: Cell<bool>,
}

impl Exceptions {
    pub fn parse(args: TokenStream) -> Result<Self> {
        let mut list = Vec::new();
        let parser = syn::meta::parser(|meta| {
            if !meta.path.is_ident("except") || !meta.input.peek(syn::token::Paren) {
                return Err(meta.error("expected `except(..)`, as in `#[gpu_managed(except(a, self.b))]`"));
            }
            let content;
            parenthesized!(content in meta.input);
            for expr in Punctuated::<Expr, Token![,]>::parse_terminated(&content)? {
                let message = "expected a variable or a field, such as `a` or `self.b`";
                let place = Place::of(&expr).ok_or_else(|| Error::new_spanned(&expr, message))?;
                list.push(Exception { place, used: Cell::new(false) });
            }
            Ok(())
        });
        parser.parse2(args)?;
        Ok(Self(list))
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    /// Whether `place` is an exception or lies within one.
    pub fn cover(&self, place: &Place) -> bool {
        let covering = self.0.iter().filter(|e| e.place.name == place.name && e.place.contains(place));
        covering.map(|exception| exception.used.set(true)).count() > 0
    }

    /// An exception that covers nothing is probably misspelt.
    pub fn check_all_used(&self) -> Result<()> {
        let errors =
            self.0.iter().filter(|exception| !exception.used.get()).map(|Exception { place, .. }| {
                Error::new_spanned(&place.expr, format!("no loop here captures `{}`", place.spelling()))
            });
        let all = errors.reduce(|mut all, error| {
            all.combine(error);
            all
        });
        all.map_or(Ok(()), Err)
    }
}
