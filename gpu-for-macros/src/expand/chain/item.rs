//! An item of a chain, kept in parts for as long as the tokens allow.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::array::{Access, Array};
use super::code::code;
use crate::syntax::first_span;

#[derive(Clone)]
pub enum Item {
    /// An expression that can stand before a `.`, and be evaluated again.
    Value(TokenStream),
    /// What an array gives at a position.
    Part {
        array: Rc<Array>,
        position: TokenStream,
    },
    Tuple(Vec<Item>),
    /// A shared reference to an item, as a filter gets.
    Borrowed(Box<Item>),
    /// An item through which nothing is written, so that its array need not be borrowed mutably.
    ReadOnly(Box<Item>),
}

impl Item {
    pub fn borrowed(&self) -> Self {
        Self::Borrowed(Box::new(self.clone().read_only()))
    }

    pub fn read_only(self) -> Self {
        match self {
            Self::Tuple(parts) => Self::Tuple(parts.into_iter().map(Self::read_only).collect()),
            Self::Part { ref array, .. } if array.access == Access::Mutable => Self::ReadOnly(Box::new(self)),
            _ => self,
        }
    }

    /// The array and the position, if it is an element, a sub-slice or a value of one.
    pub fn part(&self) -> Option<(&Array, &TokenStream)> {
        match self {
            Self::Part { array, position, .. } => Some((array, position)),
            Self::ReadOnly(item) => item.part(),
            _ => None,
        }
    }

    /// The item, in a loop's body.
    pub fn expr(&self) -> TokenStream {
        let place = |(array, position): (&Array, _)| array.item(position, first_span(&array.place.expr));
        match self {
            Self::Value(value) => value.clone(),
            Self::Part { array, position } => match (array.by_type(position), place((array, position))) {
                (Some((yields, arguments)), _) => code!(yields.span() => #yields.gpu_for_item(#arguments)),
                (None, place) if array.access == Access::Mutable => quote!((&mut #place)),
                (None, place) => quote!((&#place)),
            },
            Self::ReadOnly(item) => {
                let place = item.part().map(place);
                quote!((&#place))
            }
            Self::Tuple(parts) => {
                let parts = parts.iter().map(Self::expr);
                quote!((#(#parts,)*))
            }
            Self::Borrowed(item) => {
                let item = item.expr();
                quote!((&#item))
            }
        }
    }

    /// What the item, which is a reference, points to.
    pub fn target(&self, span: Span) -> TokenStream {
        match self {
            _ if let Some((array, position)) = self.part() => array.item(position, span),
            Self::Borrowed(item) => item.expr(),
            _ => {
                let reference = self.expr();
                code!(span => (*#reference))
            }
        }
    }

    /// The item behind any references that filters have added.
    pub fn unborrowed(&self) -> &Self {
        if let Self::Borrowed(item) = self { item.unborrowed() } else { self }
    }
}
