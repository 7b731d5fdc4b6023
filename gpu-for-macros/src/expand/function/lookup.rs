//! Lets generic code find a marked operator impl that has type parameters, by calling it (see the
//! runtime's `link::lookup`).

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{GenericParam, ImplItem, ItemImpl, parse_quote};

use super::bounds::add_bounds;
use super::{ReplaceSelf, operators};

const NUMBERS: &[&str] =
    &["f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];

/// Makes each method answer a lookup before it does anything else.
pub fn add_answers(rt: &TokenStream, item: &mut ItemImpl, path: &syn::Path) {
    let has_parameters = item.generics.params.len() > item.generics.lifetimes().count();
    // These are found from their types, or from their shared forms.
    let is_found = ["Deref", "DerefMut", "IndexMut"].iter().any(|name| operators::parts(path).0 == name);
    if !has_parameters || is_found {
        return;
    }
    let answer = answer(rt, item, path);
    for method in &mut item.items {
        let ImplItem::Fn(syn::ImplItemFn { attrs, sig, block, .. }) = method else { continue };
        // A lookup calls only the method that the trait requires.
        if ["ne", "lt", "le", "gt", "ge", "min", "max", "clamp"].iter().any(|provided| sig.ident == provided)
        {
            continue;
        }
        let output = if matches!(sig.output, syn::ReturnType::Default) { quote!(-> ()) } else { quote!() };
        let (declared, mut body) = (&sig.output, quote!(#block));
        if !attrs.iter().any(|attribute| attribute.path().is_ident("track_caller")) {
            attrs.push(parse_quote!(#[track_caller]));
            // A closure does not track its caller, so the body's panics keep their own lines.
            body = quote!(#rt::link::lookup::run(#[inline(always)] move || #declared #output #body));
        }
        *block = parse_quote!({
            if #rt::link::lookup::is_asked() #answer
            #body
        });
    }
}

/// A block that hands over the impl's device code. That needs each type parameter to be a `GpuType`,
/// so one that has no such bound is compared with each type of number.
fn answer(rt: &TokenStream, item: &ItemImpl, path: &syn::Path) -> TokenStream {
    let ((operator, mut right), left) = (operators::parts(path), &item.self_ty);
    ReplaceSelf(left).visit_type_mut(&mut right);
    let mut bounded = item.generics.clone();
    add_bounds(rt, &mut bounded);
    let is_open = |name: &syn::Ident| {
        let count = |generics: &syn::Generics| {
            generics.type_params().find(|it| it.ident == *name).map(|it| it.bounds.len())
        };
        count(&bounded) != count(&item.generics)
    };
    let open: Vec<_> = item.generics.type_params().map(|it| it.ident.clone()).filter(is_open).collect();
    let marked = quote!(#rt::link::Marked<#rt::link::operators::#operator, #right>);

    let declared = item.generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => quote!(#lifetime),
        GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(#ident),
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => quote!(const #ident: #ty),
    });
    let (lifetimes, types) =
        (item.generics.lifetimes().map(|it| &it.lifetime), item.generics.type_params().map(|it| &it.ident));
    let candidates = NUMBERS.iter().take(if open.is_empty() { 1 } else { NUMBERS.len() }).map(|number| {
        let number = syn::Ident::new(number, proc_macro2::Span::call_site());
        let number = quote!(::core::primitive::#number);
        let arguments = item.generics.params.iter().map(|parameter| match parameter {
            GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => quote!(#lifetime),
            GenericParam::Type(syn::TypeParam { ident, .. }) if open.contains(ident) => number.clone(),
            GenericParam::Type(syn::TypeParam { ident, .. })
            | GenericParam::Const(syn::ConstParam { ident, .. }) => {
                quote!(#ident)
            }
        });
        let open = open.iter().map(|name| quote!(<#name, #number>)).collect::<Vec<_>>();
        // The constant keeps most candidates from being compiled.
        quote! {
            if const { true #(&& #rt::link::lookup::may_be::#open())* } {
                if true #(&& #rt::link::lookup::is::#open())* {
                    (&&::core::marker::PhantomData::<__Impl<#(#arguments),*>>).answer();
                }
            }
        }
    });
    ReplaceSelf(left).visit_generics_mut(&mut bounded);
    let (parameters, arguments, bounds) = bounded.split_for_impl();
    quote!({
        #[allow(unused, clippy::all, clippy::nursery, clippy::pedantic, clippy::restriction)]
        {
            use #rt::link::lookup::levels::*;
            struct __Impl<#(#declared),*>(#(&#lifetimes (),)* #(*const #types),*);
            // SAFETY: `marked` is the impl that this method belongs to.
            unsafe impl #parameters #rt::link::lookup::Instance for __Impl #arguments #bounds {
                const LINK: fn(&mut #rt::link::Linker) = <#left as #marked>::link;
            }
            #(#candidates)*
            #rt::link::lookup::answer_without_code()
        }
    })
}
