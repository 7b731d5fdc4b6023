//! `#[gpu_fn]` on one method, and `#[gpu_fn(skip)]` in a marked block.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, ImplItem, Item, ItemFn, Meta, TraitItem};

use super::generated;
use super::surroundings::Block;
use crate::lower::NO_ALLOCATION;
use crate::syntax::std_traits::{HOST_ONLY, OPERATORS};
use crate::syntax::twins::twin;
use crate::syntax::{last_name, runtime_path};

/// Reads the attribute's arguments.
pub fn says_skip(arguments: TokenStream) -> syn::Result<bool> {
    match arguments.to_string().trim_end_matches(',').trim() {
        "" => Ok(false),
        "skip" => Ok(true),
        _ => Err(syn::Error::new_spanned(arguments, "the only argument that `#[gpu_fn]` takes is `skip`")),
    }
}

/// The methods that a marked block leaves to the host, each with its position there.
#[derive(Default)]
pub struct Skipped(Vec<(usize, TokenStream)>);

/// Takes them out of a block, and the attributes off the others.
pub fn take_skipped(item: &mut Item) -> syn::Result<Skipped> {
    let mut skipped = Vec::new();
    match item {
        Item::Impl(block) => {
            let is_in = |names: &[&str]| {
                block.trait_.as_ref().is_some_and(|(path, _)| names.iter().any(|it| last_name(path) == it))
            };
            let (is_operator, has_twins) = (is_in(OPERATORS), block.trait_.is_some() && !is_in(HOST_ONLY));
            for (position, item) in block.items.iter_mut().enumerate() {
                let ImplItem::Fn(method) = item else { continue };
                if !take_mark(&mut method.attrs)? {
                    continue;
                } else if is_operator {
                    return Err(syn::Error::new_spanned(
                        &method.sig.ident,
                        "an operator's impl is marked whole or not at all",
                    ));
                }
                let witness = match block.trait_ {
                    Some(_) => has_twins.then(|| witness(&method.sig.ident, &method.attrs)),
                    None => obstruction(method),
                };
                skipped.push((position, quote!(#method #witness)));
                *item = ImplItem::Verbatim(quote!());
            }
        }
        Item::Trait(definition) => {
            for (position, item) in definition.items.iter_mut().enumerate() {
                let TraitItem::Fn(method) = item else { continue };
                if take_mark(&mut method.attrs)? {
                    let witness = witness(&method.sig.ident, &method.attrs);
                    skipped.push((position, quote!(#method #witness)));
                    *item = TraitItem::Verbatim(quote!());
                }
            }
        }
        _ => {}
    }
    Ok(Skipped(skipped))
}

impl Skipped {
    pub fn put_back(self, item: &mut Item) {
        for (position, tokens) in self.0 {
            match item {
                Item::Impl(block) => block.items[position] = ImplItem::Verbatim(tokens),
                Item::Trait(definition) => definition.items[position] = TraitItem::Verbatim(tokens),
                _ => unreachable!("only a block has methods"),
            }
        }
    }
}

/// An item that an impl can have only if its trait skips the same method. The device would otherwise run the default.
fn witness(method: &Ident, attributes: &[Attribute]) -> TokenStream {
    let (name, attributes) =
        (format_ident!("{}__needs_gpu_fn_skip_in_the_trait", method), generated(attributes));
    quote!(#attributes fn #name() where Self: ::core::marker::Sized {})
}

/// Takes the name of a skipped method's twin, so that no loop calls a namesake behind a `Deref` or in a trait.
fn obstruction(syn::ImplItemFn { attrs, vis, sig: method, .. }: &syn::ImplItemFn) -> Option<TokenStream> {
    let syn::ReceiverKind::Reference(_, _, mutability) = &method.receiver()?.kind else { return None };
    let (rt, name, attributes) = (runtime_path(), twin(&method.ident), generated(attrs));
    let parameters = vec![quote!(_: impl ::core::marker::Sized); method.inputs.len() - 1];
    Some(quote! {
        #attributes
        #vis fn #name<__Result>(&#mutability self, #(#parameters),*) -> #rt::link::Call<#rt::link::unmarked::Unmarked, __Result>
        where
            #rt::link::unmarked::Unmarked: #rt::link::unmarked::HasGpuFn<__Result>,
        {
            #rt::link::never()
        }
    })
}

/// Removes any `#[gpu_fn]`, and says whether it was `#[gpu_fn(skip)]`.
fn take_mark(attributes: &mut Vec<Attribute>) -> syn::Result<bool> {
    let marks = Vec::from_iter(attributes.extract_if(.., |it| last_name(it.path()) == "gpu_fn"));
    marks.into_iter().try_fold(false, |skips, mark| match mark.meta {
        Meta::Path(_) => Ok(skips),
        meta => Ok(says_skip(meta.require_list()?.tokens.clone())? || skips),
    })
}

/// The names that paths start with, outside any item within.
#[derive(Default)]
struct FirstNames(Vec<Ident>);

impl Visit<'_> for FirstNames {
    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments[0].ident.clone());
        visit::visit_path(self, path);
    }

    fn visit_item(&mut self, _: &Item) {}
}

/// Whether a function lies in an inherent `impl` block. It is an error if that is a trait's.
pub fn is_method(function: &ItemFn) -> syn::Result<bool> {
    let mut names = FirstNames::default();
    names.visit_item_fn(function);
    match Block::around(&function.sig.ident) {
        Some(Block::OfTrait) => Err(syn::Error::new(
            function.sig.ident.span(),
            "in a trait or its `impl`, `#[gpu_fn]` goes on the whole block, and `#[gpu_fn(skip)]` on what stays on the host",
        )),
        Some(Block::Inherent) => Ok(true),
        _ => Ok(function.sig.receiver().is_some() || names.0.iter().any(|name| name == "Self")),
    }
}

/// Adds the way out to each error of a method in a marked block.
pub fn suggest_skip(errors: syn::Error) -> syn::Error {
    let mut all = errors.into_iter().map(|error| match error.to_string() == NO_ALLOCATION {
        true => {
            syn::Error::new(error.span(), format!("{error}; `#[gpu_fn(skip)]` leaves a method to the host"))
        }
        false => error,
    });
    let mut first = all.next().expect("there is an error");
    first.extend(all);
    first
}

/// The names in a method's signature that look like type parameters of its block: one capital, and perhaps a digit.
pub fn outer_parameters(method: &ItemFn) -> Vec<Ident> {
    struct Types<'a>(&'a syn::Generics, Vec<Ident>);
    impl Visit<'_> for Types<'_> {
        fn visit_type_path(&mut self, ty: &syn::TypePath) {
            visit::visit_type_path(self, ty);
            let Some(name) = ty.path.get_ident() else { return };
            let is_letter = matches!(name.to_string().as_bytes(), [b'A'..=b'Z'] | [b'A'..=b'Z', b'0'..=b'9']);
            let is_own = self.0.type_params().any(|it| it.ident == *name);
            self.1.extend((is_letter && !is_own).then(|| name.clone()));
        }

        // A lone name between angle brackets may be a constant.
        fn visit_generic_argument(&mut self, argument: &syn::GenericArgument) {
            if !matches!(argument, syn::GenericArgument::Type(syn::Type::Path(it)) if !it.path.is_ident("T") && it.path.get_ident().is_some())
            {
                visit::visit_generic_argument(self, argument);
            }
        }
    }
    let mut found = Types(&method.sig.generics, Vec::new());
    found.visit_signature(&method.sig);
    found.1
}
