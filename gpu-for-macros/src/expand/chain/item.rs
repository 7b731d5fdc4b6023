//! An item of a chain, kept in parts for as long as the tokens allow. A reference into an array is only its
//! position, so it can be stored on the device and made again on the host.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

use super::array::{Access, Array, Shape};
use super::code::code;
use crate::syntax::first_span;

#[derive(Clone)]
pub enum Item {
    /// An expression that can stand before a `.`, and be evaluated again.
    Value(TokenStream),
    /// What an array gives at a position. If that may be a range, `number` is its value there.
    Part {
        array: Rc<Array>,
        position: TokenStream,
        number: Option<Ident>,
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
            Self::Part { array, position, number } => match (&array.yields, place((array, position))) {
                (Some((yields, _)), place) => code!(yields.span() => #yields.gpu_for_item(&#place, #number)),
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

    /// The parts that are no tuples, in order.
    fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Tuple(parts) => parts.iter().flat_map(Self::leaves).collect(),
            _ => vec![self],
        }
    }

    /// The same tuples, with other leaves.
    fn with_leaves(&self, leaf: &mut impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Tuple(parts) => Self::Tuple(parts.iter().map(|part| part.with_leaves(leaf)).collect()),
            _ => leaf(self),
        }
    }

    /// The array and the position, if it is certainly a reference into that array.
    fn reference(&self) -> Option<(&Array, &TokenStream)> {
        self.part().filter(|(array, _)| array.access != Access::ByType)
    }

    /// The arrays that it has references into.
    pub fn borrows(&self) -> impl Iterator<Item = &Array> {
        self.leaves().into_iter().filter_map(Self::reference).map(|(array, _)| array)
    }

    /// A tuple of `GpuType`s from which the item can be made again.
    pub fn packed(&self) -> TokenStream {
        let leaves =
            self.leaves().into_iter().map(|leaf| leaf.reference().map_or(leaf.expr(), |(_, at)| at.clone()));
        quote!((#(#leaves,)*))
    }

    /// An item like this one, from a variable with its packed form.
    pub fn unpacked(&self, packed: &Ident) -> Self {
        let mut fields = (0..).map(syn::Index::from).map(|field| quote!(#packed.#field));
        self.with_leaves(&mut |leaf| match (leaf, fields.next().expect("there is no last field")) {
            (Self::Part { array, .. }, position) if leaf.reference().is_some() => {
                Self::Part { array: array.clone(), position, number: None }
            }
            (_, value) => Self::Value(value),
        })
    }

    /// A tuple of the elements that it refers to. Comparing those spares a reduction from loading them again.
    pub fn copies(&self, span: Span) -> TokenStream {
        let copies = self.leaves().into_iter().filter(|leaf| leaf.is_element()).map(|leaf| leaf.target(span));
        quote!((#(#copies,)*))
    }

    /// The item, with references to a variable that has its [copies](Self::copies).
    pub fn with_copies(&self, copies: &Ident) -> Self {
        let mut fields = (0..).map(syn::Index::from).map(|field| quote!(#copies.#field));
        self.with_leaves(&mut |leaf| match leaf.is_element() {
            true => Self::Borrowed(Box::new(Self::Value(fields.next().expect("there is no last field")))),
            false => leaf.clone(),
        })
    }

    fn is_element(&self) -> bool {
        self.reference().is_some_and(|(array, _)| array.shape == Shape::Elements)
    }

    /// An [unpacked](Self::unpacked) item, on the host.
    pub fn on_host(&self, rt: &TokenStream) -> TokenStream {
        let on_host = |leaf: &Self| leaf.reference().map_or(leaf.expr(), |(array, at)| array.on_host(rt, at));
        self.with_leaves(&mut |leaf| Self::Value(on_host(leaf))).expr()
    }
}
