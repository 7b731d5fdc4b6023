//! The bounds that device code needs, and that the user need not write.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::visit::{self, Visit};
use syn::{Generics, Ident, ItemTrait, Signature, TraitItem, TypeParamBound, WherePredicate, parse_quote};

use super::body::mentions;
use crate::syntax::foreign::GENERATORS;
use crate::syntax::std_traits::{ARITHMETIC, CALLABLE, ITERATING, OF_VALUES};

pub fn trait_name(bound: &TypeParamBound) -> Option<String> {
    let TypeParamBound::Trait(bound) = bound else { return None };
    Some(bound.path.segments.last()?.ident.to_string())
}

/// Turns `Add` into `Add<Output: GpuType>`, and `Iterator` into `Iterator<Item: DeviceType>`.
fn bound_result(rt: &TokenStream, bound: &mut TypeParamBound) {
    let constraint = match trait_name(bound) {
        Some(name) if ARITHMETIC.contains(&name.as_str()) => quote!(Output: #rt::GpuType),
        Some(name) if ITERATING.iter().any(|(it, _)| *it == name) => quote!(Item: #rt::types::DeviceType),
        _ => return,
    };
    let TypeParamBound::Trait(bound) = bound else { return };
    let is_given = |it: &syn::GenericArgument| matches!(it, syn::GenericArgument::AssocType(_));
    match &mut bound.path.segments.last_mut().expect("a path has a segment").arguments {
        none @ syn::PathArguments::None => {
            *none = syn::PathArguments::AngleBracketed(parse_quote!(<#constraint>))
        }
        syn::PathArguments::AngleBracketed(it) if !it.args.iter().any(is_given) => {
            it.args.push(parse_quote!(#constraint))
        }
        _ => {}
    }
}

/// Whether these bounds say that a type generates random numbers, and little more.
fn is_generator(traits: &[String]) -> bool {
    let generates = |name: &String| GENERATORS.contains(&name.as_str());
    traits.iter().any(generates)
        && traits
            .iter()
            .all(|it| generates(it) || ["Clone", "Debug", "Send", "Sized", "Sync"].contains(&it.as_str()))
}

/// Gives each type parameter the bound that device code needs, and returns those that C++ deduces.
pub fn add_bounds(rt: &TokenStream, generics: &mut Generics) -> Vec<Ident> {
    let clauses = generics.where_clause.iter_mut().flat_map(|clause| &mut clause.predicates);
    let mut clauses: Vec<_> =
        clauses.filter_map(|it| if let WherePredicate::Type(it) = it { Some(it) } else { None }).collect();
    clauses.iter_mut().flat_map(|clause| &mut clause.bounds).for_each(|bound| bound_result(rt, bound));
    let clauses: Vec<_> = clauses.into_iter().map(|clause| clause.clone()).collect();
    let mut deduced = Vec::new();
    for parameter in generics.type_params_mut() {
        parameter.bounds.iter_mut().for_each(|bound| bound_result(rt, bound));
        let more = clauses.iter().filter(|it| parameter.ident == it.bounded_ty.to_token_stream().to_string());
        let traits: Vec<String> =
            parameter.bounds.iter().chain(more.flat_map(|it| &it.bounds)).filter_map(trait_name).collect();
        let iterates = ITERATING.iter().find(|(name, _)| traits.iter().any(|it| it == name));
        if let Some(marker) = iterates.map(|(_, marker)| format_ident!("{marker}")) {
            parameter.bounds.push(parse_quote!(#rt::library::#marker));
        }
        if iterates.is_some() || traits.iter().any(|name| CALLABLE.contains(&name.as_str())) {
            deduced.push(parameter.ident.clone());
        } else if is_generator(&traits) {
            parameter.bounds.push(parse_quote!(#rt::types::SizedDeviceType));
        } else if traits
            .iter()
            .all(|name| !["GpuType", "GpuView", "SizedDeviceType"].contains(&name.as_str()))
        {
            parameter.bounds.push(parse_quote!(#rt::GpuType));
        }
    }
    deduced
}

/// Lets a method of a type that lacks its derive compile, so that the one error is at the loop that needs it.
pub fn defer_self_bound(rt: &TokenStream, signature: &mut Signature) {
    if mentions(signature.to_token_stream(), &[format_ident!("self"), format_ident!("Self")]) {
        let bound = parse_quote!(for<'__any> Self: #rt::types::DeviceType);
        signature.generics.make_where_clause().predicates.push(bound);
    }
}

/// Bounds the associated types of its own parameters that a signature spells, such as `T::Score`.
pub fn bound_projections(rt: &TokenStream, signature: &mut Signature) {
    struct Projections(Vec<Ident>, Vec<syn::TypePath>);
    impl Visit<'_> for Projections {
        fn visit_type_path(&mut self, ty: &syn::TypePath) {
            visit::visit_type_path(self, ty);
            let (first, last) = (&ty.path.segments[0].ident, &ty.path.segments[ty.path.segments.len() - 1]);
            let is_own = match &ty.qself {
                Some(qself) => mentions(qself.ty.to_token_stream(), &self.0),
                None => ty.path.segments.len() == 2 && self.0.contains(first),
            };
            // An iterator may hold a closure, and a lifetime may be one that only its own clause declares.
            if is_own && last.ident != "IntoIter" && !ty.to_token_stream().to_string().contains(['\'', '&']) {
                self.1.push(ty.clone());
            }
        }
    }
    let mut found =
        Projections(signature.generics.type_params().map(|it| it.ident.clone()).collect(), Vec::new());
    found.visit_signature(signature);
    for ty in found.1 {
        signature.generics.make_where_clause().predicates.push(parse_quote!(#ty: #rt::types::DeviceType));
    }
}

/// Bounds the associated types that a trait's methods and constants use, so that generic code can too.
pub fn bound_associated_types(rt: &TokenStream, definition: &mut ItemTrait) {
    let used = definition.items.iter().map(|item| match item {
        TraitItem::Fn(method) => method.sig.to_token_stream(),
        TraitItem::Const(constant) => constant.ty.to_token_stream(),
        _ => TokenStream::new(),
    });
    let used: TokenStream = used.collect();
    for item in &mut definition.items {
        let TraitItem::Type(ty) = item else { continue };
        if mentions(used.clone(), std::slice::from_ref(&ty.ident)) {
            let mut traits = ty.bounds.iter().filter_map(trait_name);
            let is_value = traits.any(|name| [ARITHMETIC, OF_VALUES].concat().contains(&name.as_str()));
            ty.bounds.iter_mut().for_each(|bound| bound_result(rt, bound));
            ty.colon_token.get_or_insert_default();
            ty.bounds.push(if is_value {
                parse_quote!(#rt::GpuType)
            } else {
                parse_quote!(#rt::types::DeviceType)
            });
        }
    }
}
