//! `#[binding]`, by which the runtime gives another crate's functions device code (see its `ecosystem::binding`).
//!
//! The bodies are typed and translated as those of a `#[gpu_fn]` are, but the host never runs them: a twin calls
//! the crate's own function.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Ident, Item, ItemFn, ItemTrait, Token, TraitItem, TraitItemFn, parse_quote};

use super::body::{Function, turbofish};
use super::{Errors, Home, describer, function_twin, generated};
use crate::emit::cpu::Description;
use crate::syntax::twins::{name_key, twin};

/// The arguments on a trait: its title in the manual, and then `impl Trait<..> for A, B;` any number of times.
/// With no title it is for other bodies only, and names no function of the crate's.
struct Table {
    title: Option<syn::LitStr>,
    impls: Vec<Impls>,
}

struct Impls {
    generics: syn::Generics,
    path: syn::Path,
    types: Punctuated<syn::Type, Token![,]>,
}

impl Parse for Table {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (title, _, mut impls) = (input.parse()?, input.parse::<Option<Token![,]>>()?, Vec::new());
        while input.parse::<Option<Token![impl]>>()?.is_some() {
            let (mut generics, path): (syn::Generics, _) = (input.parse()?, input.parse()?);
            input.parse::<Token![for]>()?;
            let types = Punctuated::parse_separated_nonempty(input)?;
            generics.where_clause = input.parse()?;
            input.parse::<Token![;]>()?;
            impls.push(Impls { generics, path, types });
        }
        Ok(Self { title, impls })
    }
}

pub fn expand(rt: &TokenStream, arguments: TokenStream, tokens: TokenStream) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let expanded = match syn::parse2(tokens)? {
        Item::Trait(item) => family(rt, &syn::parse2(arguments)?, item, &mut errors)?,
        Item::Fn(item) if arguments.is_empty() => helper(rt, item, &mut errors),
        Item::Fn(item) => free_function(rt, &syn::parse2(arguments)?, &item, &mut errors),
        other => return Err(syn::Error::new_spanned(other, "`#[binding]` goes on a trait or a function")),
    };
    Ok(TokenStream::from_iter([expanded, errors.0]))
}

/// A function that only other bodies call.
fn helper(rt: &TokenStream, mut item: ItemFn, errors: &mut Errors) -> TokenStream {
    let home = Home { twin_owner: item.sig.ident.to_token_stream(), module: quote!(), is_binding: true };
    let (twin, attributes) = (function_twin(rt, &item, &home, errors), generated(&item.attrs));
    let (name, visibility) = (item.sig.ident.clone(), item.vis.clone());
    *item.block = parse_quote!({ #rt::link::never() });
    quote!(#attributes #item #attributes #visibility struct #name {} #twin)
}

/// A free function of the crate's, which is in `module`.
fn free_function(rt: &TokenStream, module: &syn::Path, item: &ItemFn, errors: &mut Errors) -> TokenStream {
    let key = name_key(&item.sig.ident);
    let home =
        Home { twin_owner: quote!(#rt::link::Named<#key>), module: quote!(#module::), is_binding: true };
    function_twin(rt, item, &home, errors)
}

fn family(
    rt: &TokenStream,
    table: &Table,
    mut item: ItemTrait,
    errors: &mut Errors,
) -> syn::Result<TokenStream> {
    let (mut names, mut in_impls) = (Vec::new(), TokenStream::new());
    // There the bodies know what `Self` is.
    let bodies_in_impl = table.impls.iter().map(|it| it.types.len()).sum::<usize>() == 1;
    for entry in &mut item.items {
        let TraitItem::Fn(method) = entry else { continue };
        let row = Row::new(rt, method, table.title.is_some())?;
        names.push(method.sig.ident.to_string());
        let (describer, statements, twin) = (row.describer(), row.statements(errors), row.twin());
        in_impls.extend(row.host_method());
        *entry = TraitItem::Verbatim(if bodies_in_impl {
            in_impls.extend(quote!(#[inline] #describer { #statements }));
            quote!(#describer; #twin)
        } else {
            quote!(#describer { #statements } #twin)
        });
    }
    let attributes = generated(&item.attrs);
    let impls = table.impls.iter().flat_map(|Impls { generics, path, types }| {
        let (parameters, _, bounds) = generics.split_for_impl();
        let mut arguments = arguments_by_parameter(&item.generics, path);
        arguments.retain(|(parameter, argument)| *parameter != argument.to_string());
        let methods = substitute(in_impls.clone(), &arguments);
        types.iter().map(move |ty| quote!(impl #parameters #path for #ty #bounds { #methods }))
    });
    let (name, visibility) = (&item.ident, &item.vis);
    let listing = table.title.iter().map(|title| {
        let entries = quote!(&[#(#rt::library::Entry::bound(#names)),*]);
        let family = quote!(#rt::library::Family { title: #title, entries: #entries });
        quote!(#attributes #[allow(non_upper_case_globals)] #visibility const #name: #rt::library::Family = #family;)
    });
    Ok(quote!(#attributes #item #(#attributes #impls)* #(#listing)*))
}

/// One method of a family.
struct Row<'a> {
    rt: &'a TokenStream,
    method: &'a TraitItemFn,
    function: Function<'a>,
    /// The host's call of the crate's method, if there is one.
    on_host: Option<TokenStream>,
    /// An expression for its `Callee`, if it has no body.
    code: TokenStream,
}

impl<'a> Row<'a> {
    fn new(rt: &'a TokenStream, method: &'a TraitItemFn, is_public: bool) -> syn::Result<Self> {
        let (function, name) = (Function::new(rt, &method.sig), &method.sig.ident);
        let (spelt, host) = (name.to_string(), host_name(name));
        let mut on_host = is_public.then(|| function.forwarding_to(&quote!(Self::#name)).1);
        let mut code = quote!(#rt::binding::method_of::<Self>(linker, #spelt));
        for attribute in &method.attrs {
            let argument = || attribute.meta.require_list().map(|list| list.tokens.clone());
            match attribute.path().get_ident().map(Ident::to_string).as_deref() {
                Some("constant") => code = quote!(#rt::binding::constant(linker, &Self::#host())),
                Some("code") => code = argument()?,
                Some("host") => on_host = Some(function.forwarding_to(&argument()?).1),
                _ => {}
            }
        }
        Ok(Self { rt, method, function, on_host, code })
    }

    fn host_signature(&self) -> TokenStream {
        let (name, inputs) = (host_name(&self.method.sig.ident), self.function.forwarding_to(&quote!()).0);
        let ((parameters, _, bounds), result) =
            (self.function.signature.generics.split_for_impl(), self.function.result());
        quote!(fn #name #parameters(#inputs) -> #result #bounds)
    }

    /// What each impl has.
    fn host_method(&self) -> Option<TokenStream> {
        let signature = self.host_signature();
        self.on_host.as_ref().map(|call| quote!(#[inline(always)] #[track_caller] #signature { #call }))
    }

    fn describer(&self) -> TokenStream {
        describer(&self.function, self.rt, None).1
    }

    /// The describer's.
    fn statements(&self, errors: &mut Errors) -> TokenStream {
        let (linker, code) = (Description::linker(), &self.code);
        match &self.method.default {
            Some(block) => {
                let statements = errors.keep(self.function.describe(block, |_, _| false));
                quote!(#statements #linker.end_binding();)
            }
            None => quote!(let linker = #linker; let callee = #code; linker.redirect(callee);),
        }
    }

    /// The twin, and the declaration of what it calls.
    fn twin(&self) -> TokenStream {
        let Self { rt, method, function, .. } = self;
        let (describe, _) = describer(function, rt, None);
        let (generics, host) = (&function.signature.generics, host_name(&method.sig.ident));
        let ((parameters, _, bounds), arguments) = (generics.split_for_impl(), turbofish(generics));
        let (inputs, call) = function.forwarding_to(&quote!(Self::#host #arguments));
        let (declared, call) = match self.on_host {
            Some(_) => (Some(self.host_signature()).map(|it| quote!(#it;)), call),
            None => (None, quote!(#rt::link::any())),
        };
        let (name, receives, result) = (twin(&method.sig.ident), function.receives(), function.result());
        quote! {
            #declared
            #[inline(always)]
            #[track_caller]
            fn #name #parameters(#inputs)
                -> #rt::link::Call<#rt::link::Method<impl #rt::link::Describe, #receives>, #result> #bounds
            {
                #rt::link::Call::of_method(Self::#describe #arguments, #call)
            }
        }
    }
}

fn host_name(method: &Ident) -> Ident {
    format_ident!("{}__of_the_crate", method)
}

fn arguments_by_parameter(generics: &syn::Generics, path: &syn::Path) -> Vec<(Ident, TokenStream)> {
    let syn::PathArguments::AngleBracketed(given) = &path.segments[path.segments.len() - 1].arguments else {
        return Vec::new();
    };
    let names = generics.params.iter().filter_map(|parameter| match parameter {
        syn::GenericParam::Type(it) => Some(it.ident.clone()),
        syn::GenericParam::Const(it) => Some(it.ident.clone()),
        syn::GenericParam::Lifetime(_) => None,
    });
    names.zip(given.args.iter().map(ToTokens::to_token_stream)).collect()
}

fn substitute(tokens: TokenStream, replacements: &[(Ident, TokenStream)]) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(name) if let Some((_, it)) = replacements.iter().find(|it| it.0 == name) => {
            it.clone()
        }
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), substitute(group.stream(), replacements)).into_token_stream()
        }
        other => other.into_token_stream(),
    };
    tokens.into_iter().map(replace).collect()
}
