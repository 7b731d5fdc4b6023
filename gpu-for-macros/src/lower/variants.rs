//! Paths of variants. An import may rename one, so the linker identifies it from its type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Pat;
use syn::ext::IdentExt;

use super::Lowerer;
use crate::ir::*;
use crate::syntax::patterns::is_rest;
use crate::syntax::{hidden, is_capitalised, last_name};

/// Whether a type stands before the last name, which no import can then have changed.
pub fn has_owner(path: &syn::Path) -> bool {
    path.segments.iter().rev().nth(1).is_some_and(|owner| is_capitalised(&owner.ident))
}

/// The pattern that binds `__part` where `whole` has `part`, and ignores the rest.
pub fn way_to(whole: &Pat, part: &Pat) -> Option<TokenStream> {
    if std::ptr::eq(whole, part) {
        return Some(hidden("__part").into_token_stream());
    }
    let among = |items: &syn::punctuated::Punctuated<Pat, syn::Token![,]>| {
        let (at, way) = items.iter().enumerate().find_map(|(k, item)| Some((k, way_to(item, part)?)))?;
        let spell = |(k, item)| match k == at {
            true => way.clone(),
            false if is_rest(item) => quote!(..),
            false => quote!(_),
        };
        let items = items.iter().enumerate().map(spell);
        Some(quote!(#(#items,)*))
    };
    match whole {
        Pat::Paren(it) => way_to(&it.pat, part),
        Pat::Ident(it) => way_to(&it.subpat.as_ref()?.1, part),
        Pat::Or(it) => it.cases.iter().find_map(|case| way_to(case, part)),
        Pat::Reference(syn::PatReference { mutability, pat, .. }) => {
            way_to(pat, part).map(|way| quote!(&#mutability #way))
        }
        Pat::Tuple(it) => among(&it.elems).map(|items| quote!((#items))),
        Pat::Slice(it) => among(&it.elems).map(|items| quote!([#items])),
        Pat::TupleStruct(syn::PatTupleStruct { path, elems, .. }) => {
            among(elems).map(|items| quote!(#path(#items)))
        }
        Pat::Struct(syn::PatStruct { path, fields, .. }) => {
            fields.iter().find_map(|syn::FieldPat { member, pat, .. }| {
                way_to(pat, part).map(|way| quote!(#path { #member: #way, .. }))
            })
        }
        _ => None,
    }
}

impl Lowerer {
    /// The variant that a path names. `ty` gives the slot of its type, if the linker can be asked.
    pub(super) fn variant(
        &mut self,
        path: &syn::Path,
        ty: impl FnOnce(&mut Self) -> Option<Slot>,
    ) -> Variant {
        let name = last_name(path).unraw().to_string();
        let Some(slot) = (!has_owner(path)).then(|| ty(self)).flatten() else { return Variant::Spelt(name) };
        let mut path = path.clone();
        path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
        self.unit.variants.push(VariantPath { name, path, slot });
        Variant::Linked(self.unit.variants.len() - 1)
    }
}
