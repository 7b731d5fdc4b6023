//! `#[gpu_fn]` on the impl of an operator, a comparison, a conversion or a sum. Loops find these by their types.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{ImplItem, ItemImpl, parse_quote};

use super::Errors;
use super::body::Function;
use super::bounds::add_bounds;
use crate::emit::cpu::Description;

/// Spells out `Self::Output` and its kin, which mean nothing in the impl of another trait.
struct Qualify<'a>(&'a syn::Path);

impl VisitMut for Qualify<'_> {
    fn visit_type_path_mut(&mut self, ty: &mut syn::TypePath) {
        visit_mut::visit_type_path_mut(self, ty);
        if let [first, last] = Vec::from_iter(&ty.path.segments)[..]
            && first.ident == "Self"
            && ["Output", "Target", "Error"].iter().any(|name| last.ident == name)
        {
            let (owner, trait_name) = (self.0, self.0.segments.last().expect("a path has a segment"));
            let arguments = &trait_name.arguments;
            *ty = match trait_name.ident.to_string().as_str() {
                "IndexMut" => parse_quote!(<Self as ::core::ops::Index #arguments>::#last),
                "DerefMut" => parse_quote!(<Self as ::core::ops::Deref>::#last),
                _ => parse_quote!(<Self as #owner>::#last),
            };
        }
    }
}

struct MakeStatic;

impl VisitMut for MakeStatic {
    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        *lifetime = parse_quote!('static);
    }
}

/// The name of an operator's trait, and the type of its right operand.
pub fn parts(path: &syn::Path) -> (&syn::Ident, syn::Type) {
    let last = path.segments.last().expect("a path has a segment");
    let right = match &last.arguments {
        syn::PathArguments::AngleBracketed(syn::AngleBracketedGenericArguments { args, .. }) => {
            parse_quote!(#args)
        }
        _ => parse_quote!(Self),
    };
    (&last.ident, right)
}

pub fn expand(rt: &TokenStream, item: &ItemImpl, path: &syn::Path, errors: &mut Errors) -> TokenStream {
    let ((operator, right), left) = (parts(path), &item.self_ty);
    let linker = Description::linker();
    let (mut methods, mut links, mut only_locates) = (Vec::new(), Vec::new(), None);
    for method in
        item.items.iter().filter_map(|item| if let ImplItem::Fn(method) = item { Some(method) } else { None })
    {
        let mut method = method.clone();
        Qualify(path).visit_impl_item_fn_mut(&mut method);
        let takes_iterator = operator == "Sum" || operator == "Product";
        if let (true, Some(syn::FnArg::Typed(items))) = (takes_iterator, method.sig.inputs.first_mut()) {
            // Any iterator of these items gives the body the same types, and C++ deduces the real one.
            *items.ty = parse_quote!(::core::iter::Once<#right>);
        }
        let mut function = Function::new(rt, &method.sig);
        function.deduced.extend(takes_iterator.then(|| parse_quote!(Once)));
        let statements = errors.keep(function.describe(&method.block, |_, _| false));
        let name = method.sig.ident.to_string();
        if name.starts_with("index") && function.only_locates(&method.block) {
            only_locates = Some(quote!(
                const ONLY_LOCATES: bool = true;
            ));
        }
        methods.push(quote!(#name => #statements,));
        links.push(quote!(#linker.operator::<Self, #right>(#name, |#linker| {
            <Self as #rt::link::Marked<#rt::link::operators::#operator, #right>>::describe(#name, #linker)
        });));
    }

    let mut generics = item.generics.clone();
    add_bounds(rt, &mut generics);
    let (parameters, _, bounds) = generics.split_for_impl();
    // Generic code has only std's bounds, so it finds the impl by its types, at run time.
    let is_concrete = generics.params.len() == generics.lifetimes().count();
    let registration = is_concrete.then(|| {
        let mut types: [syn::Type; 2] = [(**left).clone(), right.clone()];
        types.iter_mut().for_each(|ty| super::ReplaceSelf(left).visit_type_mut(ty));
        types.iter_mut().for_each(|ty| MakeStatic.visit_type_mut(ty));
        let [left, right] = types;
        quote! {
            #[#rt::link::linkme::distributed_slice(#rt::link::GPU_FOR_REGISTRY)]
            #[linkme(crate = #rt::link::linkme)]
            static __REGISTERED: #rt::link::Registered = #rt::link::Registered::of::<#rt::link::operators::#operator, #left, #right>();
        }
    });
    // Only here can the mutable form be looked for whatever the impl's bounds are.
    let link =
        [("Index", quote!(Output)), ("Deref", quote!(Target))].into_iter().find(|(name, _)| operator == name);
    let link = link.map(|(_, target)| {
        let marker = quote!(#rt::link::operators::#operator);
        quote! {
            fn link(#linker: &mut #rt::link::Linker) {
                use #rt::link::mutable_levels::*;
                let __mutable = (&&&&#rt::link::MutableForm::<#marker, Self, #right>::NEW).find();
                #linker.indirection::<#marker, Self, #right, <Self as #path>::#target>(__mutable);
            }
        }
    });
    quote! {
        // SAFETY: the code was written from the methods of this impl.
        #[automatically_derived]
        unsafe impl #parameters #rt::link::Marked<#rt::link::operators::#operator, #right> for #left #bounds {
            #only_locates
            #link
            fn link_methods(#linker: &mut #rt::link::Linker) {
                #(#links)*
            }
            fn describe(__method: &str, #linker: &mut #rt::link::Linker) {
                match __method { #(#methods)* _ => {} }
            }
        }
        #registration
    }
}
