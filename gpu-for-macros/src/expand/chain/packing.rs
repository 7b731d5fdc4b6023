//! Items as `GpuType`s. A reference into a source is only its position, so it can be stored on the device, and
//! made again there or on the host. Each form has the tuples of its item.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

use super::array::{Access, Array, Shape};
use super::code::{Host, code};
use super::item::Item;

impl Item {
    /// The same tuples with other leaves. `leaf` also gets the field of `whole` that has the leaf's place.
    fn with_leaves(&self, whole: &TokenStream, leaf: &mut impl FnMut(&Self, TokenStream) -> Self) -> Self {
        let Self::Tuple(parts) = self else { return leaf(self, whole.clone()) };
        let fields = (0..).map(syn::Index::from).map(|field| quote!(#whole.#field));
        Self::Tuple(parts.iter().zip(fields).map(|(part, field)| part.with_leaves(&field, leaf)).collect())
    }

    fn encoded(&self, mut leaf: impl FnMut(&Self) -> TokenStream) -> Self {
        self.with_leaves(&quote!(), &mut |it, _| Self::Value(leaf(it)))
    }

    /// Whether it has a `&mut` into a source.
    pub fn borrows_mutably(&self) -> bool {
        match self {
            Self::Tuple(parts) => parts.iter().any(Self::borrows_mutably),
            _ => self.part().is_some_and(|(array, _)| array.access == Access::Mutable),
        }
    }

    /// The form for a later loop.
    pub fn packed(&self) -> TokenStream {
        self.encoded(|leaf| leaf.part().map_or(leaf.expr(), |(_, position)| position.clone())).expr()
    }

    /// An item like this one, from its packed form.
    pub fn unpacked(&self, packed: &TokenStream) -> Self {
        self.with_leaves(packed, &mut |leaf, field| match leaf {
            Self::Part { array, .. } => Self::Part { array: array.clone(), position: field },
            _ => Self::Value(field),
        })
    }

    /// The form for the host. It differs where only a type tells whether a source gives references or values.
    pub fn kept(&self) -> Self {
        self.encoded(|leaf| leaf.kept_by_type().map_or(leaf.packed(), |pair| quote!(#pair.0)))
    }

    /// The host's item, from its kept form.
    pub fn restored(&self, host: &mut Host<'_>, kept: &TokenStream) -> TokenStream {
        let restored = self.with_leaves(kept, &mut |leaf, field| {
            Self::Value(match leaf.part() {
                Some((Array { yields: Some((yields, _)), place, .. }, _)) => {
                    let (rt, array) = (host.rt, &place.expr);
                    // An array of values is not borrowed here at run time, so it can stay on the device.
                    let whole = code!(host.span => if #yields.borrows() {
                        ::core::option::Option::Some(&#array[#rt::capture::Whole])
                    } else {
                        ::core::option::Option::None
                    });
                    let whole = host.variable("whole", &whole);
                    quote!(#yields.restore(#field, #whole))
                }
                Some((array, _)) => array.on_host(host.rt, &field),
                None => field,
            })
        });
        restored.expr()
    }

    /// Copies of the elements that it refers to. Comparing those spares a reduction from loading them again.
    pub fn copies(&self, span: Span) -> Self {
        self.encoded(|leaf| match leaf.kept_by_type() {
            Some(pair) => pair,
            None if leaf.is_element() => leaf.target(span),
            None => quote!(()),
        })
    }

    /// An item to compare, from a variable with a record of its kept form and its copies.
    pub fn compared(&self, record: &Record, name: &Ident, forms: [&Self; 2]) -> Self {
        let (Self::Tuple(parts), [Self::Tuple(kept), Self::Tuple(copies)]) = (self, forms) else {
            let [kept, copy] = forms.map(|form| record.read(form, name));
            return match self.part() {
                Some((Array { yields: Some((yields, _)), .. }, _)) => {
                    Self::Value(quote!(#yields.gpu_for_view(&#copy)))
                }
                _ if self.is_element() => Self::Borrowed(Box::new(Self::Value(copy))),
                _ => self.unpacked(&kept),
            };
        };
        let forms = kept.iter().zip(copies).map(|(kept, copy)| [kept, copy]);
        Self::Tuple(parts.iter().zip(forms).map(|(part, forms)| part.compared(record, name, forms)).collect())
    }

    pub fn is_element(&self) -> bool {
        self.part().is_some_and(|(array, _)| array.shape == Shape::Elements)
    }

    /// The runtime's pair of the kept form and a copy.
    fn kept_by_type(&self) -> Option<TokenStream> {
        let (array, position) = self.part()?;
        let (yields, arguments) = array.by_type(position)?;
        Some(code!(yields.span() => #yields.gpu_for_keep(#arguments, #position)))
    }
}

/// Several forms as one flat tuple, in which each value stands once. A GPU's threads exchange less that way.
pub struct Record(Vec<TokenStream>);

impl Record {
    pub fn of(forms: &[&Item]) -> Self {
        let mut record = Self(Vec::new());
        for form in forms {
            form.encoded(|leaf| {
                let value = leaf.expr();
                record.0.extend(
                    (record.field(&value).is_none() && value.to_string() != "()").then(|| value.clone()),
                );
                value
            });
        }
        record
    }

    pub fn expr(&self) -> TokenStream {
        let values = &self.0;
        quote!((#(#values,)*))
    }

    /// One of the forms, from a variable with the record.
    pub fn read(&self, form: &Item, record: &Ident) -> TokenStream {
        form.encoded(|leaf| self.field(&leaf.expr()).map_or(quote!(()), |field| quote!(#record.#field)))
            .expr()
    }

    fn field(&self, value: &TokenStream) -> Option<syn::Index> {
        self.0.iter().position(|known| known.to_string() == value.to_string()).map(syn::Index::from)
    }
}
