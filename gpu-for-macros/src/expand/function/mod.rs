//! `#[gpu_fn]`. The item stays as it is, and gains a twin for each function, which loops call in its
//! place (see the runtime's `link::Call`).

pub mod binding;
mod body;
mod bounds;
mod getters;
mod lookup;
mod marks;
mod objects;
mod operators;
mod surroundings;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, ImplItem, Item, ItemFn, ItemImpl, ItemTrait, Signature, TraitItem, parse_quote};

pub use self::body::{Function, mentions};
use self::body::{check_signature, turbofish, turbofish_and};
pub use self::bounds::trait_name;
use self::bounds::{add_bounds, bound_associated_types, defer_self_bound};
use crate::emit::cpu::Description;
use crate::ir::CallStyle;
use crate::syntax::foreign::GENERATORS;
use crate::syntax::std_traits::{HOST_ONLY, OPERATORS};
use crate::syntax::std_types::PRIMITIVES;
use crate::syntax::twins::{inherent_twins, twin};

/// A method that every marked trait has, and every marked impl of one defines first. On an impl of any other
/// trait, its name is the first error.
fn only_for_marked_traits(bounds: &TokenStream) -> TokenStream {
    let attributes = generated(&[]);
    quote!(#attributes fn gpu_fn_is_for_operators_and_traits_marked_gpu_fn() #bounds {})
}

/// Refuses an impl of one of std's traits that loops cannot call. A bare name may be a trait of the user's.
fn check_trait(item: &ItemImpl) -> syn::Result<()> {
    let Some((path, _)) = &item.trait_ else { return Ok(()) };
    let (first, name) = (&path.segments[0].ident, crate::syntax::last_name(path));
    let is_rooted = path.segments.len() > 1 && ["std", "core", "alloc"].iter().any(|root| first == root);
    let formats = |it: &ImplItem| {
        let ImplItem::Fn(syn::ImplItemFn { sig, .. }) = it else { return false };
        sig.ident == "fmt" && quote!(#sig).to_string().contains("Formatter")
    };
    let is_std = is_rooted || (name == "Display" || name == "Debug") && item.items.iter().any(formats);
    if !is_std || OPERATORS.iter().chain(HOST_ONLY).any(|known| name == known) {
        return Ok(());
    }
    Err(syn::Error::new_spanned(
        path,
        format!(
            "GPU code cannot call an impl of `{name}`, so remove `#[gpu_fn]` from it; of std's traits, you can mark \
             the operators, the comparisons, `Index`, `Deref`, `From`, `TryFrom`, `Sum` and `Product`"
        ),
    ))
}

/// Mistakes in bodies. Their twins are still written, so that callers raise no errors of their own.
#[derive(Default)]
pub struct Errors(TokenStream);

impl Errors {
    fn keep(&mut self, statements: syn::Result<TokenStream>) -> TokenStream {
        let statements =
            statements.map_err(|error| self.0.extend(error.into_compile_error())).unwrap_or_default();
        quote!({ #statements })
    }
}

struct ReplaceSelf<'a>(&'a syn::Type);

impl VisitMut for ReplaceSelf<'_> {
    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        match ty {
            syn::Type::Path(path) if path.path.is_ident("Self") => *ty = self.0.clone(),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}

/// In a trait's impl for a number, spells `self.sqrt()` and `Self::sqrt(x)` as `f32::sqrt(..)`, which
/// picks the twin of the inherent method over that of the trait.
struct PreferInherent<'a> {
    number: &'a syn::Ident,
    by_value: bool,
}

impl VisitMut for PreferInherent<'_> {
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let number = self.number;
        let is_inherent = |name: &syn::Ident| inherent_twins(number, name).is_some();
        match expr {
            // `total_cmp` borrows its receiver.
            syn::Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. })
                if self.by_value
                    && matches!(&**receiver, syn::Expr::Path(it) if it.path.is_ident("self"))
                    && *method != "total_cmp"
                    && is_inherent(method) =>
            {
                *expr = parse_quote!(#number::#method(#receiver, #args));
            }
            syn::Expr::Path(syn::ExprPath { qself: None, path, .. })
                if path.segments.len() == 2
                    && path.segments[0].ident == "Self"
                    && is_inherent(&path.segments[1].ident) =>
            {
                path.segments[0].ident = number.clone();
            }
            _ => {}
        }
    }
}

pub fn expand(rt: &TokenStream, arguments: TokenStream, tokens: TokenStream) -> syn::Result<TokenStream> {
    let (mut item, mut errors): (Item, _) = (syn::parse2(tokens)?, Errors::default());
    if marks::says_skip(arguments)? {
        return match &item {
            Item::Fn(_) => Ok(quote!(#item)),
            _ => Err(syn::Error::new(
                proc_macro2::Span::call_site(),
                "`#[gpu_fn(skip)]` goes on one method of a marked block",
            )),
        };
    }
    if let Item::Impl(block) = &item {
        check_trait(block)?;
    }
    let skipped = marks::take_skipped(&mut item)?;
    signatures(&item).into_iter().try_for_each(check_signature)?;
    let beside = match &mut item {
        Item::Fn(function) if !marks::is_method(function)? => free_function(rt, function, &mut errors),
        Item::Impl(block) => impl_block(rt, block, &mut errors),
        Item::Trait(definition) => trait_definition(rt, definition, &mut errors),
        Item::Fn(method) => lone_method(rt, method, &mut errors),
        _ => {
            return Err(syn::Error::new(
                proc_macro2::Span::call_site(),
                "`#[gpu_fn]` goes on a function, a method, an `impl` block or a trait",
            ));
        }
    };
    let (errors, watched) = (errors.0, crate::emit::race::item(rt, &mut item));
    skipped.put_back(&mut item);
    Ok(quote!(#item #watched #beside #errors))
}

fn signatures(item: &Item) -> Vec<&Signature> {
    match item {
        Item::Fn(function) => vec![&function.sig],
        Item::Impl(block) => block
            .items
            .iter()
            .filter_map(|it| if let ImplItem::Fn(it) = it { Some(&it.sig) } else { None })
            .collect(),
        Item::Trait(definition) => definition
            .items
            .iter()
            .filter_map(|it| if let TraitItem::Fn(it) = it { Some(&it.sig) } else { None })
            .collect(),
        _ => Vec::new(),
    }
}

/// Only inlined code gets the vector instructions that a CPU loop is compiled for.
fn inline(rt: &TokenStream, attributes: &mut Vec<Attribute>, signature: &syn::Signature, block: &syn::Block) {
    if !attributes
        .iter()
        .any(|it| ["inline", "cold", "no_mangle", "unsafe"].iter().any(|name| it.path().is_ident(name)))
    {
        let how = if Function::new(rt, signature).is_long(block) { quote!(never) } else { quote!(always) };
        attributes.push(parse_quote!(#[cfg_attr(not(debug_assertions), inline(#how))]));
    }
}

/// The attributes of what only expansions use.
fn generated(original: &[Attribute]) -> TokenStream {
    let conditions = original.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote! {
        #(#conditions)*
        #[doc(hidden)]
        #[allow(
            deprecated, missing_debug_implementations, non_camel_case_types, non_snake_case, unreachable_code,
            unreachable_pub, unused, clippy::all, clippy::nursery, clippy::pedantic, clippy::restriction
        )]
    }
}

/// Lets a function be found by its type, where its name is used as a value or looks like a variant's.
fn register(
    rt: &TokenStream,
    generics: &syn::Generics,
    function: &TokenStream,
    link: &TokenStream,
) -> Option<TokenStream> {
    (generics.params.len() == generics.lifetimes().count()).then(|| {
        quote! {
            #[#rt::link::linkme::distributed_slice(#rt::link::GPU_FOR_REGISTRY)]
            #[linkme(crate = #rt::link::linkme)]
            static __REGISTERED: #rt::link::Registered = #rt::link::Registered::function(
                // SAFETY: both were written from one function.
                unsafe { #rt::link::MarkedFunction::new(|| #rt::link::identify(&#function), #link) },
            );
        }
    })
}

/// Where a free function and its twin are.
struct Home {
    /// The type that gets the twin.
    twin_owner: TokenStream,
    /// What goes before the function's name.
    module: TokenStream,
    is_binding: bool,
}

fn free_function(rt: &TokenStream, item: &mut ItemFn, errors: &mut Errors) -> TokenStream {
    let (attributes, name, visibility) = (generated(&item.attrs), item.sig.ident.clone(), item.vis.clone());
    let home = Home { twin_owner: quote!(#name), module: quote!(), is_binding: false };
    let twin = function_twin(rt, item, &home, errors);
    inline(rt, &mut item.attrs, &item.sig, &item.block);
    // In the type namespace, so that `use` brings it along with the function.
    quote!(#attributes #visibility struct #name {} #twin)
}

fn function_twin(rt: &TokenStream, item: &ItemFn, home: &Home, errors: &mut Errors) -> TokenStream {
    let (attributes, Home { twin_owner, module, is_binding }) = (generated(&item.attrs), home);
    let (name, visibility, function) = (&item.sig.ident, &item.vis, Function::new(rt, &item.sig));
    let calls_itself =
        |style: &CallStyle, _| matches!(style, CallStyle::Free(path) if path.segments.len() == 1);
    let (statements, linker) =
        (errors.keep(function.describe(&item.block, calls_itself)), Description::linker());
    let statements = if *is_binding { quote!({ #statements #linker.end_binding(); }) } else { statements };

    let generics = &function.signature.generics;
    let ((parameters, _, bounds), arguments) = (generics.split_for_impl(), turbofish(generics));
    let bare_parameters = generics.params.iter().filter_map(|parameter| match parameter {
        syn::GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(#ident)),
        syn::GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
        syn::GenericParam::Lifetime(_) => None,
    });
    let type_parameters = generics.type_params().map(|parameter| &parameter.ident);
    let declared = turbofish(&item.sig.generics);
    let (inputs, call) = match is_binding {
        true => function.forwarding_to(&quote!(#module #name #declared)),
        false => function.forwarding(&quote!()),
    };
    let (result, types) = (function.result(), function.parameter_types());
    let output =
        Some(&function.signature.output).filter(|output| !quote!(#output).to_string().ends_with('!'));
    let output = output.map_or(quote!(-> #result), |output| quote!(#output));
    let mut with_item = generics.clone();
    with_item.params.push(parse_quote!(__Item: ::core::ops::FnOnce(#(#types),*) #output));
    let (with_item, _, _) = with_item.split_for_impl();
    let registered = register(rt, generics, &quote!(#name), &quote!(<__Instance as #rt::link::Source>::link));
    let registered = registered.filter(|_| !is_binding);
    let (mut named, mut anonymous) = (quote!(gpu_fn), None);
    if let Some((outer, types)) = function.anonymous() {
        named = quote!(gpu_fn_named);
        let generics = &outer.signature.generics;
        let inferred = turbofish_and(generics, types.iter().map(|_| parse_quote!(_)));
        let (inputs, call) = outer.forwarding_to(&quote!(Self::#named #inferred));
        let ((parameters, _, bounds), arguments) =
            (generics.split_for_impl(), turbofish_and(generics, types));
        anonymous = Some(quote! {
            #[inline(always)]
            #visibility fn gpu_fn #parameters(#inputs) -> #rt::link::Call<__Instance #arguments, #result> #bounds { #call }
        });
    }
    quote! {
        #attributes
        const _: () = {
            pub struct __Instance<#(#bare_parameters),*>(::core::marker::PhantomData<fn(#(#type_parameters),*)>);

            #registered

            impl #twin_owner {
                #anonymous
                #[inline(always)]
                #visibility fn #named #parameters(#inputs) -> #rt::link::Call<__Instance #arguments, #result> #bounds {
                    #rt::link::Call::new(#call)
                }
            }
            // SAFETY: the code was written from the body of the function that is named.
            unsafe impl #parameters #rt::link::Source for __Instance #arguments #bounds {
                type Receives = #rt::link::ReadsSelf;
                fn link(#linker: &mut #rt::link::Linker) -> #rt::link::Callee {
                    #linker.function(|#linker| #statements)
                }
            }
            impl #with_item #rt::link::FunctionSource<__Item> for __Instance #arguments #bounds {
                fn function() -> ::core::any::TypeId {
                    let __function = #module #name #declared;
                    // The call settles any `impl Trait` parameters, which a path cannot name.
                    let _ = || { #rt::link::never(); __function(#(#rt::link::any::<#types>()),*); };
                    #rt::link::identify(&__function)
                }
            }
        };
    }
}

/// The method that holds a method's device code. `extra` is one more bound.
fn describer(
    function: &Function<'_>,
    rt: &TokenStream,
    extra: Option<syn::WherePredicate>,
) -> (syn::Ident, TokenStream) {
    let Signature { ident, generics, .. } = &function.signature;
    let (name, linker, mut generics) =
        (format_ident!("{}__device_code", ident), Description::linker(), generics.clone());
    generics.make_where_clause().predicates.extend(extra);
    let (parameters, _, bounds) = generics.split_for_impl();
    let signature = quote!(fn #name #parameters(#linker: &mut #rt::link::Linker) #bounds);
    (name, signature)
}

/// `prefix` is its attributes and its visibility.
fn method_twin(
    function: &Function<'_>,
    rt: &TokenStream,
    prefix: &TokenStream,
    extra: Option<syn::WherePredicate>,
) -> TokenStream {
    let (result, receives) = (function.result(), function.receives());
    // Only a trait's twin has a bound of its own, and only a trait's method can be hidden.
    let signature = extra.as_ref().and_then(|_| function.sampled_signature()).unwrap_or(quote!(()));
    let define = |name: &syn::Ident, generics: &syn::Generics, inputs: TokenStream, body: TokenStream| {
        let mut generics = generics.clone();
        generics.make_where_clause().predicates.extend(extra.clone());
        let (parameters, _, bounds) = generics.split_for_impl();
        let source = quote!(#rt::link::Method<impl #rt::link::Describe, #receives, #signature>);
        quote!(#prefix fn #name #parameters(#inputs) -> #rt::link::Call<#source, #result> #bounds { #body })
    };
    let (mut name, mut anonymous) = (twin(&function.signature.ident), None);
    if let Some((outer, types)) = function.anonymous() {
        let named = format_ident!("{}__named", function.signature.ident);
        let inferred = turbofish_and(&outer.signature.generics, types.iter().map(|_| parse_quote!(_)));
        let (inputs, call) = outer.forwarding_to(&quote!(Self::#named #inferred));
        anonymous =
            Some(define(&std::mem::replace(&mut name, named), &outer.signature.generics, inputs, call));
    }
    let ((describer, _), generics) = (describer(function, rt, None), &function.signature.generics);
    let ((inputs, call), arguments) = (function.forwarding(&quote!(Self::)), turbofish(generics));
    let named = define(
        &name,
        generics,
        inputs,
        quote!(#rt::link::Call::of_method(Self::#describer #arguments, #call)),
    );
    let receiver = function.receiver_twin(prefix);
    quote!(#anonymous #named #receiver)
}

/// Whether a call in an inherent method is of a method of `Self`.
fn is_of_self(style: &CallStyle, on_self: bool) -> bool {
    match style {
        CallStyle::Method { .. } => on_self,
        CallStyle::Associated(path) => path.path.segments.len() == 2 && path.path.segments[0].ident == "Self",
        CallStyle::Free(_) | CallStyle::Item { .. } => false,
    }
}

/// A method that is marked by itself. Its twins go beside it, in a block that the attribute cannot see.
fn lone_method(rt: &TokenStream, method: &mut ItemFn, errors: &mut Errors) -> TokenStream {
    let (attributes, visibility) = (generated(&method.attrs), &method.vis);
    inline(rt, &mut method.attrs, &method.sig, &method.block);
    let mut function = Function::new(rt, &method.sig);
    defer_self_bound(rt, &mut function.signature);
    let outer = marks::outer_parameters(method);
    let bounds =
        outer.iter().map(|name| -> syn::WherePredicate { parse_quote!(for<'__any> #name: #rt::GpuType) });
    function.signature.generics.make_where_clause().predicates.extend(bounds);
    let (statements, (_, describer)) =
        (errors.keep(function.describe(&method.block, is_of_self)), describer(&function, rt, None));
    let prefix = quote!(#attributes #[inline(always)] #visibility);
    let (twin, on_host) =
        (method_twin(&function, rt, &prefix, None), getters::twin(rt, &prefix, &method.sig, &method.block));
    quote!(#attributes #describer #statements #twin #on_host)
}

fn impl_block(rt: &TokenStream, item: &mut ItemImpl, errors: &mut Errors) -> TokenStream {
    let is_inherent = item.trait_.is_none();
    let named = |names: &[&str]| {
        item.trait_
            .as_ref()
            .map(|(path, _)| path.clone())
            .filter(|path| names.iter().any(|name| path.segments.last().is_some_and(|it| it.ident == name)))
    };
    let (operator, is_host_only) = (named(OPERATORS), named(HOST_ONLY).is_some());
    let number: Option<syn::Ident> = syn::parse2(quote::ToTokens::to_token_stream(&item.self_ty)).ok();
    let number = number.filter(|name| PRIMITIVES.iter().any(|primitive| name == primitive));
    let is_slice = matches!(ungrouped(&item.self_ty), syn::Type::Slice(_));
    let (mut added, mut registered) = (Vec::new(), Vec::new());
    for method in item
        .items
        .iter_mut()
        .filter_map(|item| if let ImplItem::Fn(method) = item { Some(method) } else { None })
    {
        let (attributes, visibility) = (generated(&method.attrs), &method.vis);
        inline(rt, &mut method.attrs, &method.sig, &method.block);
        if operator.is_some() || is_host_only {
            continue;
        }
        let mut function = Function::new(rt, &method.sig);
        if is_inherent {
            defer_self_bound(rt, &mut function.signature);
        }
        let calls_itself = |style: &CallStyle, on_self| is_inherent && is_of_self(style, on_self);
        let mut block = method.block.clone();
        if let Some(number) = &number {
            PreferInherent { number, by_value: function.takes_self_by_value() }.visit_block_mut(&mut block);
        }
        let statements = function.describe(&block, calls_itself);
        let (statements, (_, describer)) =
            (errors.keep(statements.map_err(marks::suggest_skip)), describer(&function, rt, None));
        added.push(quote!(#attributes #describer #statements));
        if let Some((_, describer)) = objects::slice_describer(rt, &method.sig).filter(|_| is_slice) {
            added.push(quote!(#attributes #describer #statements));
        }
        if is_inherent && item.generics.params.is_empty() && crate::syntax::is_capitalised(&method.sig.ident)
        {
            let (ty, name, (code, _)) =
                (&item.self_ty, &method.sig.ident, self::describer(&function, rt, None));
            let link = quote!(|linker| linker.function(<#ty>::#code));
            let entry = register(rt, &function.signature.generics, &quote!(<#ty>::#name), &link);
            registered.push(quote!(#attributes const _: () = { #entry };));
        }
        if is_inherent {
            let prefix = quote!(#attributes #[inline(always)] #visibility);
            added.push(method_twin(&function, rt, &prefix, None));
            added.extend(getters::twin(rt, &prefix, &method.sig, &method.block));
        }
    }
    let attributes = generated(&item.attrs);
    if let Some(path) = operator {
        let marked = operators::expand(rt, item, &path, errors);
        lookup::add_answers(rt, item, &path);
        return quote!(#attributes const _: () = { #marked };);
    }
    if is_inherent {
        let (ty, mut generics) = (&item.self_ty, item.generics.clone());
        add_bounds(rt, &mut generics);
        let (parameters, _, bounds) = generics.split_for_impl();
        return quote!(#attributes impl #parameters #ty #bounds { #(#added)* } #(#registered)*);
    }
    if !is_host_only {
        let (attributes, first) = (generated(&[]), only_for_marked_traits(&quote!()));
        item.items.push(ImplItem::Verbatim(quote!(#first #(#added)* #attributes fn impl_needs_gpu_fn() {})));
    }
    quote!()
}

/// Looks through the invisible brackets around a macro's argument.
fn ungrouped(ty: &syn::Type) -> &syn::Type {
    if let syn::Type::Group(group) = ty { ungrouped(&group.elem) } else { ty }
}

fn names_self_type(method: &syn::TraitItemFn) -> bool {
    mentions(quote!(#method), &[format_ident!("Self")])
}

fn trait_definition(rt: &TokenStream, item: &mut ItemTrait, errors: &mut Errors) -> TokenStream {
    let attributes = generated(&[]);
    bound_associated_types(rt, item);
    let may_be_dyn = objects::may_be_dyn(item);
    let is_for_views = item.supertraits.iter().filter_map(trait_name).any(|name| name == "GpuView");
    // Generic code has no bound `GpuType` for these.
    let is_for_generators = GENERATORS.iter().any(|name| item.ident == name);
    let beside = may_be_dyn.then(|| objects::slice_twins(rt, item));
    // Without this, an unmarked impl could override a method and leave the device running the default.
    let mut added = vec![quote!(#attributes fn impl_needs_gpu_fn() where Self: ::core::marker::Sized;)];
    added.push(only_for_marked_traits(&quote!(where Self: ::core::marker::Sized)));
    for method in item
        .items
        .iter_mut()
        .filter_map(|item| if let TraitItem::Fn(method) = item { Some(method) } else { None })
    {
        // A default body may read constants of type `Self`. Other methods suit slices and references too.
        let (attributes, mut function) = (generated(&method.attrs), Function::new(rt, &method.sig));
        if may_be_dyn {
            objects::hide_from_slices(rt, &mut function);
        }
        if let Some((_, describer)) = objects::slice_describer(rt, &method.sig) {
            let linker = Description::linker();
            added.push(quote!(#attributes #describer { #linker.hidden_slice::<Self>() }));
        }
        let bound = match method.default {
            Some(_) if is_for_views || is_for_generators && !names_self_type(method) => {
                quote!(types::DeviceType + ::core::marker::Sized)
            }
            Some(_) => quote!(GpuType),
            None if may_be_dyn || function.moves_self() => quote!(types::DeviceType + ::core::marker::Sized),
            None => quote!(types::DeviceType),
        };
        let on_device = || Some(parse_quote!(Self: #rt::#bound));
        let statements = errors.keep(
            method.default.as_ref().map_or(Ok(quote!()), |block| function.describe(block, |_, _| false)),
        );
        let ((_, describer), twin) = (
            describer(&function, rt, on_device()),
            method_twin(&function, rt, &quote!(#attributes #[inline(always)]), on_device()),
        );
        added.push(quote!(#attributes #describer #statements #twin));
        if let Some(block) = &method.default {
            inline(rt, &mut method.attrs, &method.sig, block);
        }
    }
    item.items.push(TraitItem::Verbatim(quote!(#(#added)*)));
    quote!(#beside)
}
