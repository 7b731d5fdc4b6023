//! Keeps a marked trait usable as `dyn` on the host.
//!
//! A twin's result names its `Self`, which `dyn` allows only with `Self: Sized`. So the twins for slices
//! are in a second trait, and reach their device code through a method of an empty slice. That trait has to be
//! in scope, and generic code cannot reach it, so a trait that is meant for slices does without `dyn`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, ItemTrait, Signature, TraitItem, parse_quote};

use super::body::Function;
use super::bounds::trait_name;
use super::generated;
use crate::emit::cpu::Description;
use crate::syntax::std_traits::SIZED;
use crate::syntax::twins::twin;

/// Whether `dyn` could call it.
fn is_dispatchable(signature: &Signature) -> bool {
    let types =
        signature.inputs.iter().filter_map(|it| if let FnArg::Typed(it) = it { Some(&it.ty) } else { None });
    let output = &signature.output;
    let spelt = quote!(#(#types)* #output).to_string().replace("Self ::", "").replace("Self as", "");
    let has_own_types = signature.generics.params.len() > signature.generics.lifetimes().count();
    let mut words = spelt.split(|c| !is_word(c));
    borrows_self(signature) && !has_own_types && !words.any(|word| word == "Self" || word == "impl")
}

fn borrows_self(signature: &Signature) -> bool {
    signature.receiver().is_some_and(|it| matches!(it.kind, syn::ReceiverKind::Reference(..)))
}

/// Whether `dyn` leaves it out.
fn needs_size(signature: &Signature) -> bool {
    let mut clauses = signature.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let is_sized = |bound| trait_name(bound).is_some_and(|name| SIZED.contains(&name.as_str()));
    signature.receiver().is_some_and(|it| matches!(it.kind, syn::ReceiverKind::Value))
        || clauses.any(|clause| {
            matches!(clause, syn::WherePredicate::Type(it)
                if it.bounded_ty.to_token_stream().to_string() == "Self" && it.bounds.iter().any(is_sized))
        })
}

/// Whether the tokens leave it possible that the trait is used as `dyn`.
pub fn may_be_dyn(definition: &ItemTrait) -> bool {
    let allows = |item: &TraitItem| match item {
        TraitItem::Fn(method) => needs_size(&method.sig) || is_dispatchable(&method.sig),
        TraitItem::Const(_) => false,
        _ => true,
    };
    let mut supertraits = definition.supertraits.iter().filter_map(trait_name);
    let file = || std::fs::read_to_string(definition.ident.span().local_file()?).ok();
    definition.items.iter().all(allows)
        && !supertraits.any(|name| SIZED.contains(&name.as_str()))
        && !file().is_some_and(|source| is_meant_for_slices(&definition.ident.to_string(), &source))
}

/// Whether `source` implements the trait for a slice or sets it beside `?Sized`, and never spells it with `dyn`.
/// An attribute is not given the items around its own, so this reads their text.
fn is_meant_for_slices(name: &str, source: &str) -> bool {
    let code =
        source.lines().map(|line| line.split("//").next().unwrap_or(line)).collect::<Vec<_>>().join(" ");
    let is_unsized = |(before, after): (&str, &str)| {
        let header = after.split('{').next().unwrap_or(after);
        let implementor = header.split_once(" for ").map(|(_, ty)| ty.trim_start());
        let bounds = [before.rsplit([',', '<']).next(), header.split([',', '>']).next()];
        implementor.is_some_and(|ty| ty.starts_with('[') && !ty.contains(';'))
            || bounds.iter().flatten().any(|it| it.contains("?Sized"))
    };
    uses(name, &code).any(is_unsized) && !is_spelt_with_dyn(name, &code, &mut Vec::new())
}

/// Whether `dyn` comes before the trait, or before one that extends it.
fn is_spelt_with_dyn<'a>(name: &'a str, code: &'a str, seen: &mut Vec<&'a str>) -> bool {
    seen.push(name);
    uses(name, code).any(|(before, _)| {
        let item = before.rsplit(['{', '}', ';']).next().unwrap_or(before);
        let mut words = item.split(|c| !is_word(c)).filter(|word| !word.is_empty());
        let subtrait = words.find(|&word| word == "trait").and_then(|_| words.next());
        let keyword =
            item.trim_end_matches(|c| c == ':' || is_word(c)).trim_end().rsplit(|c| !is_word(c)).next();
        keyword == Some("dyn")
            || subtrait.is_some_and(|it| !seen.contains(&it) && is_spelt_with_dyn(it, code, seen))
    })
}

/// The text before and after each use of a name.
fn uses<'a>(name: &'a str, code: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let around =
        code.match_indices(name).map(move |(start, _)| (&code[..start], &code[start + name.len()..]));
    around.filter(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word))
}

fn is_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}

/// The name and the signature of the method that holds a slice's device code, if it can have one.
pub fn slice_describer(rt: &TokenStream, signature: &Signature) -> Option<(syn::Ident, TokenStream)> {
    let (name, linker) = (format_ident!("{}__slice_code", signature.ident), Description::linker());
    let lifetimes = signature.generics.lifetimes();
    (borrows_self(signature) && signature.generics.params.len() == lifetimes.count())
        .then(|| (name.clone(), quote!(fn #name(&self, #linker: &mut #rt::link::Linker))))
}

/// Has rustc pass over this method's twin for a slice, where a bound alone would be an error.
pub fn hide_from_slices(rt: &TokenStream, function: &mut Function<'_>) {
    if let Some(receiver) = function.signature.receiver()
        && let syn::ReceiverKind::Reference(_, lifetime, mutable) = &receiver.kind
    {
        let name = receiver.self_token;
        function.twin_receiver =
            Some(quote!(#name: &#lifetime #mutable <() as #rt::link::IfSized<Self>>::Same));
    }
}

/// The trait with the twins for slices.
pub fn slice_twins(rt: &TokenStream, definition: &ItemTrait) -> TokenStream {
    let ItemTrait { vis, ident, generics, .. } = definition;
    let (name, attributes) = (format_ident!("{ident}OnSlices"), generated(&definition.attrs));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let twins = definition.items.iter().filter_map(|item| {
        let TraitItem::Fn(method) = item else { return None };
        let (describer, _) = slice_describer(rt, &method.sig).filter(|_| method.default.is_none() && !needs_size(&method.sig))?;
        let (function, attributes, linker) = (Function::new(rt, &method.sig), generated(&method.attrs), Description::linker());
        let ((inputs, call), result, receives) = (function.forwarding(&quote!(Self::)), function.result(), function.receives());
        let (name, (parameters, _, bounds)) = (twin(&method.sig.ident), function.signature.generics.split_for_impl());
        Some(quote! {
            #attributes
            #[inline(always)]
            fn #name #parameters(#inputs) -> #rt::link::Call<#rt::link::Method<impl #rt::link::Describe, #receives>, #result> #bounds {
                let describe = |#linker: &mut #rt::link::Linker| Self::#describer(#rt::link::Empty::empty(), #linker);
                #rt::link::Call::of_method(describe, #call)
            }
        })
    });
    let mut for_slices = generics.clone();
    for_slices.params.push(parse_quote!(__Element));
    for_slices.make_where_clause().predicates.push(parse_quote!([__Element]: #ident #arguments));
    let (slice_parameters, _, slice_bounds) = for_slices.split_for_impl();
    quote! {
        #attributes
        #vis trait #name #parameters: #ident #arguments + #rt::link::Empty #bounds { #(#twins)* }
        #attributes
        impl #slice_parameters #name #arguments for [__Element] #slice_bounds {}
    }
}

#[cfg(test)]
mod tests {
    use super::is_meant_for_slices;

    #[test]
    fn a_trait_for_slices_is_told_from_one_for_dyn() {
        for (source, expected) in [
            ("impl Stats for [f32] {}", true),
            ("impl<T: Copy> Stats<u8>\n    for [T] where T: Copy {}", true),
            ("fn f<T: ?Sized + m::Stats>() {}", true),
            ("impl<T: Stats + ?Sized> Other for &T {} // not dyn Stats", true),
            ("impl Stats for [f32; 3] {}", false),
            ("impl MoreStats for [f32] {} impl Stats for Cell {}", false),
            ("fn f<S: Stats, T: ?Sized>() {}", false),
            ("impl Stats for [f32] {} type Any = Box<dyn m::Stats>;", false),
            ("impl Stats for [f32] {} trait More<T>: Stats {} fn f(_: &dyn More<u8>) {}", false),
        ] {
            assert_eq!(is_meant_for_slices("Stats", source), expected, "{source}");
        }
    }
}
