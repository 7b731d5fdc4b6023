//! `#[gpu_fn]` on the impl of an operator, a comparison, a conversion or a sum. Loops find these by their types.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{ImplItem, ItemImpl, parse_quote};

use super::Errors;
use super::body::Function;
use super::bounds::add_bounds;
use crate::host::Description;

pub const OPERATORS: &[&str] = &[
    "Add",
    "AddAssign",
    "BitAnd",
    "BitAndAssign",
    "BitOr",
    "BitOrAssign",
    "BitXor",
    "BitXorAssign",
    "Div",
    "DivAssign",
    "Index",
    "Mul",
    "MulAssign",
    "Neg",
    "Not",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Rem",
    "RemAssign",
    "Shl",
    "ShlAssign",
    "Shr",
    "ShrAssign",
    "Sub",
    "SubAssign",
    "From",
    "Product",
    "Sum",
];

/// Spells out `Self::Output`, which means nothing in the impl of another trait.
struct Qualify<'a>(&'a syn::Path);

impl VisitMut for Qualify<'_> {
    fn visit_type_path_mut(&mut self, ty: &mut syn::TypePath) {
        visit_mut::visit_type_path_mut(self, ty);
        if let [first, last] = Vec::from_iter(&ty.path.segments)[..]
            && first.ident == "Self"
            && last.ident == "Output"
        {
            let owner = self.0;
            *ty = parse_quote!(<Self as #owner>::#last);
        }
    }
}

struct MakeStatic;

impl VisitMut for MakeStatic {
    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        *lifetime = parse_quote!('static);
    }
}

pub fn expand(rt: &TokenStream, item: &ItemImpl, path: &syn::Path, errors: &mut Errors) -> TokenStream {
    let last = path.segments.last().expect("a path has a segment");
    let (operator, left) = (&last.ident, &item.self_ty);
    let right: syn::Type = match &last.arguments {
        syn::PathArguments::AngleBracketed(syn::AngleBracketedGenericArguments { args, .. }) => {
            parse_quote!(#args)
        }
        _ => parse_quote!(Self),
    };
    let linker = Description::linker();
    let (mut methods, mut links) = (Vec::new(), Vec::new());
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
            #[#rt::link::linkme::distributed_slice(#rt::link::operators::GPU_FOR_OPERATORS)]
            #[linkme(crate = #rt::link::linkme)]
            static __REGISTERED: #rt::link::Registered = #rt::link::Registered::of::<#rt::link::operators::#operator, #left, #right>();
        }
    });
    quote! {
        #[automatically_derived]
        impl #parameters #rt::link::Marked<#rt::link::operators::#operator, #right> for #left #bounds {
            fn link(#linker: &mut #rt::link::Linker) {
                #(#links)*
            }
            fn describe(__method: &str, #linker: &mut #rt::link::Linker) {
                match __method { #(#methods)* _ => {} }
            }
        }
        #registration
    }
}
