//! `#[derive(GpuType)]`

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields, Ident, Member, parse_quote};

use crate::emit::device::{names, quoted};

/// A struct, or one variant of an enum.
struct Variant<'a> {
    path: TokenStream,
    name: &'a Ident,
    fields: &'a Fields,
    discriminant: TokenStream,
}

pub fn expand(rt: &TokenStream, input: &DeriveInput) -> syn::Result<TokenStream> {
    let variants = variants(input)?;
    if let Some(lifetime) = input.generics.lifetimes().next() {
        let message = "a `GpuType` holds no references, because host addresses mean nothing on the GPU; store an index, or derive `GpuView` instead";
        return Err(syn::Error::new_spanned(lifetime, message));
    }
    let bounded = |bound: syn::TypeParamBound| {
        let mut generics = input.generics.clone();
        generics.type_params_mut().for_each(|parameter| parameter.bounds.push(bound.clone()));
        generics
    };
    // Only the fields must be `GpuType`s, so a parameter that is a mere tag can be any type.
    let (checked, mut generics) = (bounded(parse_quote!(#rt::GpuType)), bounded(parse_quote!('static)));
    let fields = || variants.iter().flat_map(|variant| variant.fields);
    for parameter in generics.type_params_mut() {
        if fields().any(|field| stores(&field.ty, &parameter.ident)) {
            parameter.bounds.push(parse_quote!(#rt::GpuType));
        }
    }
    if input.generics.type_params().next().is_some() {
        generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Copy));
    }
    let types: Vec<_> = variants.iter().flat_map(|variant| variant.fields).map(|field| &field.ty).collect();
    let (check_parameters, _, check_bounds) = checked.split_for_impl();
    let checks = types.iter().map(|ty| quote_spanned!(ty.span()=> #rt::link::Part::of::<#ty>("");));
    let check = quote!(fn __check_fields #check_parameters() #check_bounds { #(#checks)* });
    // The impls assume what `check` tests, so that a wrong field is one error. `for` lets a bound be false.
    let mut seen = HashSet::new();
    let distinct = types.iter().filter(|ty| seen.insert(quote!(#ty).to_string()));
    generics
        .make_where_clause()
        .predicates
        .extend(distinct.map(|ty| -> syn::WherePredicate { parse_quote!(for<'__any> #ty: #rt::GpuType) }));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (name, is_enum) = (&input.ident, matches!(input.data, Data::Enum(_)));
    let (shapes, spelled) = (variants.iter().map(|variant| variant.shape(rt)), name.unraw().to_string());
    let mut by_name = Vec::from_iter(0..variants.len());
    by_name.sort_by_cached_key(|&position| variants[position].quoted_name());
    let memory = if is_enum { enum_memory(rt, &variants) } else { struct_memory(rt, &variants[0]) };
    let orders = variants.iter().filter(|variant| !variant.fields.is_empty()).map(|variant| {
        let ((left, a), (right, b)) = (variant.pattern("a"), variant.pattern("b"));
        quote!((#left, #right) => #rt::types::in_order([#(#rt::GpuType::device_order(&#a, &#b, __how)),*]))
    });
    let discriminants =
        variants.iter().map(|Variant { path, discriminant, .. }| quote!(#path { .. } => #discriminant));

    let twins = variants.iter().filter_map(|variant| variant.twin(rt, input));
    let twins = twins.map(|twin| quote!(impl #parameters #name #arguments #bounds { #twin }));

    Ok(quote! {
        #[allow(private_bounds, unreachable_patterns, unused, clippy::all, clippy::nursery, clippy::pedantic, clippy::restriction)]
        const _: () = {
            #check
            #(#twins)*

            #[automatically_derived]
            impl #parameters #rt::link::UserType for #name #arguments #bounds {
                const SHAPE: #rt::link::Shape = #rt::link::Shape { name: #spelled, module: ::core::module_path!(), is_enum: #is_enum, variants: &[#(#shapes),*], by_name: &[#(#by_name),*] };

                fn host_comparisons() -> #rt::link::HostComparisons<Self> {
                    #rt::host_comparisons!(Self)
                }
                fn link_deref(__linker: &mut #rt::link::Linker) {
                    use #rt::link::deref_levels::*;
                    (&&&#rt::link::Slot::<Self>::NEW).link_deref(__linker);
                }
                fn order_by_fields(&self, __other: &Self, __how: #rt::types::Comparison) -> ::core::option::Option<::core::cmp::Ordering> {
                    let __discriminant = |__value: &Self| -> i128 { match *__value { #(#discriminants,)* } };
                    match (*self, *__other) {
                        #(#orders,)*
                        _ => ::core::cmp::PartialOrd::partial_cmp(&__discriminant(self), &__discriminant(__other)),
                    }
                }
            }

            // SAFETY of both: the layout, the codec and the shape list the same fields in the same order.
            #[automatically_derived]
            #[diagnostic::do_not_recommend]
            unsafe impl #parameters #rt::types::DeviceType for #name #arguments #bounds {
                fn cuda_type(__linker: &mut #rt::link::Linker) -> #rt::types::Ty {
                    __linker.user_type::<Self>()
                }
                fn link_comparison(__linker: &mut #rt::link::Linker, __how: #rt::types::Comparison) {
                    __linker.user_comparison::<Self>(__how, ::core::option::Option::None);
                }
                fn link_comparison_as(__linker: &mut #rt::link::Linker, __how: #rt::types::Comparison, __host: #rt::types::Compare<'_, Self>) {
                    __linker.user_comparison::<Self>(__how, ::core::option::Option::Some(__host));
                }
                fn link_selection(__linker: &mut #rt::link::Linker, __host: #rt::link::Selection<Self>) {
                    __linker.user_selection::<Self>(__host);
                }
                fn arbitrary_value() -> ::core::option::Option<::std::boxed::Box<Self>> {
                    #rt::link::sample()
                }
            }

            #[automatically_derived]
            unsafe impl #parameters #rt::GpuType for #name #arguments #bounds {
                #rt::__held_by_copy!();
                #memory
                fn device_order(&self, __other: &Self, __how: #rt::types::Comparison) -> ::core::option::Option<::core::cmp::Ordering> {
                    #rt::link::user_order(self, __other, __how)
                }
            }
        };
    })
}

/// Whether the tokens show that the type holds a value of this parameter.
fn stores(ty: &syn::Type, parameter: &Ident) -> bool {
    match ty {
        syn::Type::Path(it) => it.path.is_ident(parameter),
        syn::Type::Array(it) => stores(&it.elem, parameter),
        syn::Type::Tuple(it) => it.elems.iter().any(|ty| stores(ty, parameter)),
        _ => false,
    }
}

/// The runtime's `Visibility`.
pub fn visibility(visibility: &syn::Visibility) -> TokenStream {
    let path = match visibility {
        syn::Visibility::Public(_) => return quote!(Public),
        syn::Visibility::Restricted(it) => &it.path.segments,
        syn::Visibility::Inherited => return quote!(Above(0)),
    };
    let (depth, steps_up) = (path.len(), path.iter().filter(|it| it.ident == "super").count());
    if path[0].ident == "crate" { quote!(AtDepth(#depth)) } else { quote!(Above(#steps_up)) }
}

fn variants(input: &DeriveInput) -> syn::Result<Vec<Variant<'_>>> {
    let data = match &input.data {
        Data::Struct(data) => {
            return Ok(vec![Variant {
                path: quote!(Self),
                name: &input.ident,
                fields: &data.fields,
                discriminant: quote!(0),
            }]);
        }
        Data::Enum(data) => data,
        Data::Union(data) => {
            return Err(syn::Error::new_spanned(
                data.union_token,
                "a union cannot be a `GpuType`; use an enum",
            ));
        }
    };
    let integer = discriminant_type(input);
    let (mut given, mut since) = (quote!(0), 0i128);
    let variants = data.variants.iter().map(|variant| {
        if let Some((_, value)) = &variant.discriminant {
            (given, since) = (quote!(const { let __value: #integer = #value; __value as i128 }), 0);
        }
        let (name, discriminant) = (&variant.ident, quote!((#given) + #since));
        since += 1;
        Variant { path: quote!(Self::#name), name, fields: &variant.fields, discriminant }
    });
    Ok(variants.collect())
}

fn discriminant_type(input: &DeriveInput) -> Ident {
    let lists = input
        .attrs
        .iter()
        .filter(|it| it.path().is_ident("repr"))
        .filter_map(|it| it.meta.require_list().ok());
    let mut words = lists
        .flat_map(|list| list.tokens.clone())
        .filter_map(|token| syn::parse2::<Ident>(token.into()).ok());
    words
        .find(|word| crate::syntax::std_types::PRIMITIVES.iter().any(|name| word == name))
        .unwrap_or_else(|| format_ident!("isize"))
}

impl Variant<'_> {
    fn members(&self) -> Vec<Member> {
        self.fields.members().collect()
    }

    /// A pattern that copies every field, as a packed struct needs, and the names that it binds.
    fn pattern(&self, stem: &str) -> (TokenStream, Vec<Ident>) {
        let (path, members) = (&self.path, self.members());
        let names: Vec<_> = (0..members.len()).map(|k| format_ident!("__{stem}{k}")).collect();
        (quote!(#path { #(#members: #names),* }), names)
    }

    /// A call of a constructor in lower case looks like that of a function, so it needs a function's twin.
    fn twin(&self, rt: &TokenStream, input: &DeriveInput) -> Option<TokenStream> {
        if crate::syntax::is_capitalised(self.name) || !matches!(self.fields, Fields::Unnamed(_)) {
            return None;
        }
        let is_enum = matches!(input.data, Data::Enum(_));
        let name = if is_enum { crate::syntax::twins::twin(self.name) } else { format_ident!("gpu_fn") };
        let hidden = self
            .fields
            .iter()
            .map(|it| &it.vis)
            .find(|it| !is_enum && !matches!(it, syn::Visibility::Public(_)));
        let (visibility, path, (_, names)) =
            (hidden.unwrap_or(&input.vis), &self.path, self.pattern("field"));
        let (types, arity) = (self.fields.iter().map(|field| &field.ty), self.fields.len());
        Some(quote! {
            #[doc(hidden)]
            #[allow(non_snake_case)]
            #[inline(always)]
            #visibility fn #name(#(#names: #types),*) -> #rt::link::Call<#rt::link::items::Item<impl ::core::marker::Sized, Self, #arity>, Self> {
                #rt::link::Call::of_item(#path, #path(#(#names),*))
            }
        })
    }

    fn quoted_name(&self) -> String {
        quoted(&self.name.unraw().to_string())
    }

    fn shape(&self, rt: &TokenStream) -> TokenStream {
        let (name, discriminant) = (self.quoted_name(), &self.discriminant);
        let fields = self.fields.iter().zip(self.members()).map(|(syn::Field { ty, vis, .. }, member)| {
            let (name, visibility) = (names::field(&member), visibility(vis));
            quote_spanned!(ty.span()=> #rt::link::Part::of::<#ty>(#name).visible(#rt::link::Visibility::#visibility))
        });
        quote!(#rt::link::Variant { quoted_name: #name, discriminant: #discriminant, fields: &[#(#fields),*] })
    }

    /// `method` is the decoder's, for one field.
    fn decode(&self, method: &TokenStream) -> TokenStream {
        let (path, members, types) = (&self.path, self.members(), self.fields.iter().map(|field| &field.ty));
        quote!(#path { #(#members: __from.#method::<#types>()),* })
    }

    fn encode(&self, before: &TokenStream, method: &TokenStream) -> TokenStream {
        let ((pattern, names), types) = (self.pattern("field"), self.fields.iter().map(|field| &field.ty));
        quote!(#pattern => { #before #(__to.#method::<#types>(&#names);)* })
    }
}

fn memory(
    rt: &TokenStream,
    layout: &TokenStream,
    encode: &TokenStream,
    decode: &TokenStream,
    copy: &TokenStream,
) -> TokenStream {
    quote! {
        const LAYOUT: #rt::types::Layout = #layout;
        #[inline]
        fn encode(&self, __to: &mut #rt::types::Encoder<'_>) {
            #encode
        }
        #[inline]
        fn decode(__from: &mut #rt::types::Decoder<'_>) -> Self {
            #decode
        }
        #[inline(always)]
        unsafe fn copy_relaxed<const __LOAD: bool>(__from: *const Self, __to: *mut Self) {
            unsafe { #copy }
        }
    }
}

fn struct_memory(rt: &TokenStream, only: &Variant<'_>) -> TokenStream {
    let types: Vec<_> = only.fields.iter().map(|field| &field.ty).collect();
    let offsets: Vec<_> =
        only.members().iter().map(|member| quote!(::core::mem::offset_of!(Self, #member))).collect();
    let layout =
        quote!(#rt::types::Layout::of_struct::<Self>(&[#(#rt::types::Field::member::<#types>(#offsets)),*]));
    let copy = quote!(#(#rt::types::copy_field_relaxed::<Self, #types, __LOAD>(__from, __to, #offsets);)*);
    let encode = only.encode(&quote!(), &quote!(member));
    memory(rt, &layout, &quote!(match *self { #encode }), &only.decode(&quote!(member)), &copy)
}

fn enum_memory(rt: &TokenStream, variants: &[Variant<'_>]) -> TokenStream {
    let layouts = variants.iter().map(|variant| {
        let types = variant.fields.iter().map(|field| &field.ty);
        quote!(&[#(<#types as #rt::GpuType>::LAYOUT),*])
    });
    let layouts = quote!(&[#(#layouts),*]);
    let parts = quote!(const { #rt::types::Layout::enum_parts(#layouts) });
    let arms = variants
        .iter()
        .zip(0u32..)
        .map(|(variant, k)| variant.encode(&quote!(__to.variant(#k, __parts);), &quote!(field)));
    let encode = quote!(let __parts = #parts; match *self { #(#arms)* });
    // Any tag makes a value.
    let mut decode = variants.iter().map(|variant| variant.decode(&quote!(field)));
    let first = decode.next().unwrap_or(quote!(#rt::types::no_value::<Self>()));
    let arms = decode.zip(1u32..).map(|(decode, tag)| quote!(#tag => #decode,));
    let decode = quote!(match __from.variant(#parts) { #(#arms)* _ => #first });
    let copy = quote!(#rt::types::copy_scalar_relaxed::<Self, __LOAD>(__from, __to));
    memory(rt, &quote!(#rt::types::Layout::of_enum::<Self>(#layouts)), &encode, &decode, &copy)
}
