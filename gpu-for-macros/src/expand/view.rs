//! `#[derive(GpuView)]`

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Field, Generics, Member, parse_quote};

use super::derive::visibility;
use super::function::{mentions, trait_name};
use crate::emit::device::names;
use crate::syntax::last_name;
use crate::syntax::std_traits::CALLABLE;
use crate::syntax::std_types::HOST_COLLECTIONS;

pub fn expand(rt: &TokenStream, input: &DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(syn::DataStruct { fields, .. }) = &input.data else {
        let message = "only a struct can be a `GpuView`; an enum of plain values takes `#[derive(Clone, Copy, GpuType)]`";
        return Err(syn::Error::new_spanned(&input.ident, message));
    };
    let is_packed = |it: &&syn::Attribute| {
        it.path().is_ident("repr") && it.to_token_stream().to_string().contains("packed")
    };
    if let Some(attribute) = input.attrs.iter().find(is_packed) {
        return Err(syn::Error::new_spanned(
            attribute,
            "a `GpuView` cannot be packed, since loops borrow its fields",
        ));
    }
    let generics = with_bounds(rt, &input.generics, &Vec::from_iter(fields));
    let ((parameters, arguments, bounds), name) = (generics.split_for_impl(), &input.ident);
    let this = quote!(#name #arguments);
    let names = fields.iter().zip(fields.members()).map(|(field, member)| {
        let name = match &member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        };
        let (cuda_name, visibility) = (names::field(&member), visibility(&field.vis));
        quote!(#rt::types::FieldName { name: #name, cuda_name: #cuda_name, visibility: #rt::link::Visibility::#visibility })
    });
    let anatomies = fields.iter().zip(fields.members()).map(|(Field { ty, .. }, member)| {
        quote!((::core::mem::offset_of!(Self, #member), (&&&&&#rt::types::FieldOf::<#ty>::NEW).anatomy()))
    });
    let (spelt, pointers) =
        (name.unraw().to_string(), [quote!(&#this), quote!(&mut #this), quote!(::std::boxed::Box<#this>)]);
    let indexed = [&this, &pointers[0]];
    Ok(quote! {
        #[allow(private_bounds, unused, clippy::all, clippy::nursery, clippy::pedantic, clippy::restriction)]
        const _: () = {
            // SAFETY of all: the names, the offsets and the anatomies list the same fields in the same order.
            #[automatically_derived]
            unsafe impl #parameters #rt::GpuView for #this #bounds {
                fn view_structure() -> #rt::types::Structure {
                    use #rt::types::field_levels::*;
                    #rt::types::Structure {
                        shape: &#rt::types::ViewShape { name: #spelt, module: ::core::module_path!(), fields: &[#(#names),*] },
                        fields: ::std::vec![#(#anatomies),*],
                        has_deref: (&&#rt::types::FieldOf::<Self>::NEW).has_deref(),
                    }
                }

                fn link_deref(__linker: &mut #rt::link::Linker) {
                    use #rt::link::deref_levels::*;
                    (&&&#rt::link::Slot::<Self>::NEW).link_deref(__linker);
                }
            }

            #[automatically_derived]
            #[diagnostic::do_not_recommend]
            unsafe impl #parameters #rt::types::DeviceType for #this #bounds {
                fn cuda_type(__linker: &mut #rt::link::Linker) -> #rt::types::Ty {
                    __linker.view_type::<Self>()
                }

                fn link_comparison(__linker: &mut #rt::link::Linker, __how: #rt::types::Comparison) {
                    __linker.view_comparison::<Self>(__how);
                }
            }

            #[automatically_derived]
            #[diagnostic::do_not_recommend]
            unsafe impl #parameters #rt::types::Member for #this #bounds {
                fn anatomy() -> #rt::types::Anatomy {
                    #rt::types::Anatomy::of_struct::<Self>()
                }
            }

            #(
                #[automatically_derived]
                #[diagnostic::do_not_recommend]
                unsafe impl #parameters #rt::types::Member for #pointers #bounds {
                    fn anatomy() -> #rt::types::Anatomy {
                        #rt::types::Anatomy::of_pointer::<Self>()
                    }
                }
            )*

            #(
                #[automatically_derived]
                impl #parameters #rt::types::Extent for #indexed #bounds {
                    #[inline(always)]
                    fn checked_length(&self) -> usize {
                        usize::MAX
                    }
                }
            )*
        };
    })
}

/// Takes each type parameter for a `GpuType`, unless its bounds say otherwise or only the host can hold one.
fn with_bounds(rt: &TokenStream, generics: &Generics, fields: &[&Field]) -> Generics {
    let stays_on_host = |field: &&&Field| matches!(&field.ty, syn::Type::Path(it) if HOST_COLLECTIONS.iter().any(|name| last_name(&it.path) == name));
    let stored: TokenStream =
        fields.iter().filter(|it| !stays_on_host(it)).map(|it| it.ty.to_token_stream()).collect();
    let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let mut bounded = generics.clone();
    for parameter in bounded.type_params_mut() {
        let more = clauses.clone().filter_map(|clause| match clause {
            syn::WherePredicate::Type(it)
                if parameter.ident == it.bounded_ty.to_token_stream().to_string() =>
            {
                Some(&it.bounds)
            }
            _ => None,
        });
        let mut traits = parameter.bounds.iter().chain(more.flatten()).filter_map(trait_name);
        let is_settled = traits.any(|name| name == "GpuView" || CALLABLE.contains(&name.as_str()));
        if !is_settled && mentions(stored.clone(), std::slice::from_ref(&parameter.ident)) {
            parameter.bounds.push(parse_quote!(#rt::GpuType));
        }
    }
    bounded
}
