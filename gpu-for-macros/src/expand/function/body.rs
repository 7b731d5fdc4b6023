//! One function under `#[gpu_fn]`: its device code, and the signature of its twin.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{FnArg, Generics, Ident, ReturnType, Signature, Type, parse_quote};

use super::bounds::{add_bounds, bound_projections};
use crate::emit::cpu::{self, CpuWriter, Description, Unopened};
use crate::emit::device::{Output, Writer};
use crate::ir::walk::is_mutable_reference;
use crate::ir::{CallSite, CallStyle, Closure, Expr, Kind, SelfUpdate, Unit};
use crate::lower::{self, FreeNames};
use crate::summary::Summary;
use crate::syntax::twins::{may_take_any_receiver, receiver_twin};

pub struct Function<'a> {
    rt: &'a TokenStream,
    original: &'a Signature,
    /// The signature with `impl Trait` arguments named, and with the bounds that device code needs.
    pub signature: Signature,
    /// C++ deduces the type of any parameter that mentions one of these.
    pub deduced: Vec<Ident>,
    /// How the twin spells its receiver, if not as the original does.
    pub twin_receiver: Option<TokenStream>,
}

/// `::<T, N>`
pub fn turbofish(generics: &Generics) -> TokenStream {
    turbofish_and(generics, [])
}

/// `::<T, N, more>`
pub fn turbofish_and(generics: &Generics, more: impl IntoIterator<Item = Type>) -> TokenStream {
    let more = more.into_iter();
    let names = generics.params.iter().filter_map(|parameter| match parameter {
        syn::GenericParam::Type(parameter) => Some(&parameter.ident),
        syn::GenericParam::Const(parameter) => Some(&parameter.ident),
        syn::GenericParam::Lifetime(_) => None,
    });
    quote!(::<#(#names,)* #(#more,)*>)
}

pub fn mentions(tokens: TokenStream, names: &[Ident]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => names.contains(&name),
        TokenTree::Group(group) => mentions(group.stream(), names),
        _ => false,
    })
}

impl<'a> Function<'a> {
    pub fn new(rt: &'a TokenStream, original: &'a Signature) -> Self {
        struct NameImpls(Vec<syn::GenericParam>);
        impl VisitMut for NameImpls {
            fn visit_type_mut(&mut self, ty: &mut Type) {
                visit_mut::visit_type_mut(self, ty);
                if let Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = ty {
                    let name = format_ident!("__Impl{}", self.0.len());
                    self.0.push(parse_quote!(#name: #bounds));
                    *ty = parse_quote!(#name);
                }
            }
        }
        let (mut signature, mut named) = (original.clone(), NameImpls(Vec::new()));
        signature.inputs.iter_mut().for_each(|input| named.visit_fn_arg_mut(input));
        signature.generics.params.extend(named.0);
        bound_projections(rt, &mut signature);
        let deduced = add_bounds(rt, &mut signature.generics);
        Self { rt, original, signature, deduced, twin_receiver: None }
    }

    /// The function with `impl Trait` in its parameters again, and those types, where a caller's turbofish
    /// must be able to leave them out.
    pub fn anonymous(&self) -> Option<(Self, Vec<Type>)> {
        struct Restore(Vec<(Ident, Type)>);
        impl VisitMut for Restore {
            fn visit_type_mut(&mut self, ty: &mut Type) {
                match self.0.iter().find(|(name, _)| matches!(ty, Type::Path(it) if it.path.is_ident(name))) {
                    Some((_, anonymous)) => *ty = anonymous.clone(),
                    None => visit_mut::visit_type_mut(self, ty),
                }
            }
        }
        let (declared, mut signature) = (&self.original.generics, self.signature.clone());
        let named = signature.generics.type_params().skip(declared.type_params().count());
        let (names, types): (Vec<Ident>, Vec<Type>) = named
            .map(|syn::TypeParam { ident, bounds, .. }| (ident.clone(), parse_quote!((impl #bounds))))
            .unzip();
        let is_nested = mentions(quote!(#(#types)*), &names);
        if names.is_empty() || is_nested || declared.params.len() == declared.lifetimes().count() {
            return None;
        }
        signature.generics.params =
            signature.generics.params.into_iter().take(declared.params.len()).collect();
        Restore(names.into_iter().zip(types.clone()).collect()).visit_signature_mut(&mut signature);
        Some((Self { signature, deduced: Vec::new(), twin_receiver: None, ..*self }, types))
    }

    pub fn result(&self) -> TokenStream {
        let rt = self.rt;
        match &self.signature.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) if matches!(**ty, Type::Never(_)) => quote!(#rt::link::Never),
            ReturnType::Type(_, ty) => ty.to_token_stream(),
        }
    }

    /// Each parameter, as `pattern: Type`.
    pub fn parameter_types(&self) -> Vec<Type> {
        crate::syntax::typed_parameters(&self.signature).into_iter().map(|parameter| *parameter.ty).collect()
    }

    pub fn takes_self_by_value(&self) -> bool {
        self.signature.receiver().is_some() && !matches!(self.parameter_types()[0], Type::Reference(_))
    }

    /// Whether it takes or gives a `Self`, which must then have a size.
    pub fn moves_self(&self) -> bool {
        let types = self.parameter_types().into_iter().map(ToTokens::into_token_stream);
        types.chain([self.result()]).any(|ty| ty.to_string() == "Self")
    }

    /// `ReadsSelf` or `WritesSelf`.
    pub fn receives(&self) -> TokenStream {
        let rt = self.rt;
        if self.writes_self() { quote!(#rt::link::WritesSelf) } else { quote!(#rt::link::ReadsSelf) }
    }

    fn writes_self(&self) -> bool {
        self.signature.receiver().is_some() && is_mutable_reference(&self.parameter_types()[0])
    }

    /// The runtime's `Signed::Signature`, if it is a method with no generics of its own.
    pub fn sampled_signature(&self) -> Option<TokenStream> {
        self.signature.receiver().filter(|_| self.signature.generics.params.is_empty())?;
        let (rt, types, result) = (self.rt, self.parameter_types(), self.result());
        let arguments = cpu::nested_pairs(types[1..].iter().map(|ty| match ty {
            Type::Reference(syn::TypeReference { mutability: None, elem, .. }) => {
                quote!(#rt::link::hiding::ByReference<#elem>)
            }
            _ => quote!(#rt::link::hiding::ByValue<#ty>),
        }));
        Some(quote!(fn(&Self, #arguments, #result)))
    }

    /// The parameters of the twin, and its call of the original, which `owner` is the way to.
    pub fn forwarding(&self, owner: &TokenStream) -> (TokenStream, TokenStream) {
        let (name, generics) = (crate::emit::race::callee(self.original), turbofish(&self.original.generics));
        self.forwarding_to(&quote!(#owner #name #generics))
    }

    /// The parameters of a twin, and a call that passes them on.
    pub fn forwarding_to(&self, callee: &TokenStream) -> (TokenStream, TokenStream) {
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for (k, input) in self.signature.inputs.iter().enumerate() {
            let (parameter, argument) = match input {
                FnArg::Receiver(receiver) => {
                    let receiver = syn::Receiver { mutability: None, ..receiver.clone() };
                    (
                        self.twin_receiver.clone().unwrap_or_else(|| receiver.to_token_stream()),
                        receiver.self_token.to_token_stream(),
                    )
                }
                FnArg::Typed(syn::PatType { ty, .. }) => {
                    let name = crate::syntax::hidden(&format!("argument{k}"));
                    (quote!(#name: #ty), name.into_token_stream())
                }
            };
            parameters.push(parameter);
            arguments.push(argument);
        }
        (quote!(#(#parameters),*), quote!(#callee(#(#arguments),*)))
    }

    /// The method by which a loop learns whether this one takes `&mut self`. `prefix` is its attributes and visibility.
    pub fn receiver_twin(&self, prefix: &TokenStream) -> Option<TokenStream> {
        self.signature.receiver().filter(|_| may_take_any_receiver(&self.signature.ident))?;
        let (rt, name, receives) = (self.rt, receiver_twin(&self.signature.ident), self.receives());
        let receiving = quote!(#rt::capture::Receiving);
        Some(match self.writes_self() {
            // SAFETY: only an expansion has reason to call it, and passes the result on with the same place.
            true => {
                quote!(#prefix fn #name(&mut self) -> #receiving<#receives> { unsafe { #receiving::exclusive(self) } })
            }
            false => quote!(#prefix fn #name(&self) -> #receiving<#receives> { #receiving::SHARED }),
        })
    }

    /// As [`Summary::only_locates`].
    pub fn only_locates(&self, block: &syn::Block) -> bool {
        self.lower(block).is_ok_and(|(unit, function)| Summary::of_function(&unit, &function).only_locates())
    }

    /// Whether it is [too long](cpu::size) to inline.
    pub fn is_long(&self, block: &syn::Block) -> bool {
        // A check takes several characters, so most functions need no lowering for this.
        block.to_token_stream().to_string().len() > 4 * cpu::size::MOST_CHECKS
            && self.lower(block).is_ok_and(|(unit, function)| cpu::size::is_long(&unit, &function))
    }

    /// Statements that describe the function to a `&mut Linker`. `calls_itself` recognises a direct recursion.
    pub fn describe(
        &self,
        block: &syn::Block,
        calls_itself: impl Fn(&CallStyle, bool) -> bool,
    ) -> syn::Result<TokenStream> {
        let (mut unit, function) = self.lower(block)?;
        self.check_recursion(&unit, &function, calls_itself)?;
        drop_outer_impls(&mut unit);

        let summary = Summary::of_function(&unit, &function);
        let mut writer = Writer::new(&unit, &self.original.ident.unraw().to_string(), &[]);
        (writer.view_parameters, writer.hooks) = (summary.view_parameters(), summary.hooks());
        writer.function(None, &function, &function.result.map_or(Output::Never, Output::Type));
        let text = writer.finish();

        let unopened = Unopened::default();
        let (cpu, linker, allow) =
            (CpuWriter::new(&unit, self.rt, &unopened), Description::linker(), cpu::allow_lints());
        let receiver = self.signature.receiver().and_then(|_| function.parameters[0].slot).into_iter();
        let lent = function.parameters.iter().enumerate().filter_map(|(position, it)| {
            let slot = it.slot.filter(|_| !it.deduced && it.ty.as_ref().is_some_and(is_mutable_reference));
            slot.map(|slot| quote!(#linker.mutable_parameter(#position, #slot);))
        });
        let by_parts = self.updates_by_parts(&unit, &function).then(|| quote!(#linker.updates_by_parts();));
        let description = Description { cpu, text: &text, roots: &[&function], divisors: None };
        let summary = description.function_summary(&summary);
        let statements =
            description.statements(&quote!(#(#linker.receiver(#receiver);)* #(#lent)* #by_parts #summary));
        let scopes = description.scopes();
        let cpu = cpu.with(&scopes, None);
        let (prologue, probe) = (cpu.prologue(), cpu.probe(&function, &self.signature.output));
        // The original raises whatever warnings the body deserves.
        Ok(quote!(#allow #[allow(warnings, unused)] { #prologue #probe #statements }))
    }

    fn lower(&self, block: &syn::Block) -> syn::Result<(Unit, Closure)> {
        lower::check_nesting(&block.to_token_stream())?;
        let parameters: Vec<syn::Pat> =
            crate::syntax::typed_parameters(&self.signature).into_iter().map(syn::Pat::Type).collect();
        let never_returns =
            matches!(&self.signature.output, ReturnType::Type(_, ty) if matches!(**ty, Type::Never(_)));
        lower::unit(FreeNames::Constants, |lowerer| {
            let mut function = lowerer.function(parameters.iter(), |lowerer, _| lowerer.body(block));
            for parameter in &mut function.parameters {
                parameter.deduced = mentions(parameter.ty.to_token_stream(), &self.deduced);
            }
            if let ReturnType::Type(_, ty) = &self.signature.output {
                lowerer.check_type(ty);
            }
            function.result = (!never_returns)
                .then(|| lowerer.slot_at(syn::spanned::Spanned::span(&self.signature.output)));
            Closure { output: self.signature.output.clone(), ..function }
        })
    }

    /// Whether it is an assigning operator that uses `self` only to update parts of it, as `self.x += other.x`
    /// does. Iterations can then run it on one element at the same time.
    fn updates_by_parts(&self, unit: &Unit, function: &Closure) -> bool {
        fn is_part(unit: &Unit, place: &Expr) -> bool {
            let Kind::Project { base, step } = &place.kind else { return false };
            (is_self(unit, base) || is_part(unit, base)) && step.index().is_none_or(|it| holds(unit, it))
        }
        fn is_self(unit: &Unit, expr: &Expr) -> bool {
            matches!(expr.kind, Kind::Local(local) if unit.locals[local].name == "self")
        }
        fn holds(unit: &Unit, expr: &Expr) -> bool {
            match &expr.kind {
                Kind::Assign { op: Some(_), place, value, .. } if is_part(unit, place) => holds(unit, value),
                Kind::Assign { place, value, update: Some(SelfUpdate { path, .. }), .. }
                    if is_part(unit, place) && path.len() == 1 =>
                {
                    holds(unit, value.children()[1 - path[0]])
                }
                _ => !is_self(unit, expr) && expr.children().into_iter().all(|child| holds(unit, child)),
            }
        }
        self.original.ident.to_string().ends_with("_assign") && holds(unit, &function.body)
    }

    fn check_recursion(
        &self,
        unit: &Unit,
        function: &Closure,
        calls_itself: impl Fn(&CallStyle, bool) -> bool,
    ) -> syn::Result<()> {
        // An item of the body may hide the function's name. If none does, the linker finds the recursion.
        let is_namesake =
            |site: &CallSite| site.name == self.original.ident && unit.scope_of(site.slot).is_none();
        for (id, site) in unit.calls.iter().enumerate().filter(|(_, site)| is_namesake(site)) {
            let on_self = function.body.any(&|expr| match &expr.kind {
                Kind::Call(call, arguments) if *call == id => arguments.first().is_some_and(
                    |it| matches!(it.kind, Kind::Local(local) if unit.locals[local].name == "self"),
                ),
                _ => false,
            });
            if calls_itself(&site.style, on_self) {
                let message = "GPU code has no recursion, because a thread's stack is tiny; write a loop, with a fixed-size array if it needs a stack";
                return Err(syn::Error::new(site.name.span(), message));
            }
        }
        Ok(())
    }
}

/// Keeps the copy of a body from repeating the impls that the original gives to the whole program.
fn drop_outer_impls(unit: &mut Unit) {
    let own = unit.scopes.iter().flat_map(|scope| &scope.items).filter_map(|item| match item {
        syn::Item::Enum(syn::ItemEnum { ident, .. })
        | syn::Item::Mod(syn::ItemMod { ident, .. })
        | syn::Item::Struct(syn::ItemStruct { ident, .. })
        | syn::Item::Trait(syn::ItemTrait { ident, .. })
        | syn::Item::Type(syn::ItemType { ident, .. }) => Some(ident.clone()),
        _ => None,
    });
    let own: Vec<Ident> = own.collect();
    let is_outer = |item: &syn::Item| {
        let syn::Item::Impl(syn::ItemImpl { self_ty, trait_, .. }) = item else { return false };
        let implemented = trait_.as_ref().map(|(path, _)| path);
        !mentions(quote!(#implemented #self_ty), &own)
    };
    unit.scopes.iter_mut().for_each(|scope| scope.items.retain(|item| !is_outer(item)));
}

/// Rejects what no twin could be written for.
pub fn check_signature(signature: &Signature) -> syn::Result<()> {
    let Signature { asyncness, safety, output, .. } = signature;
    match (asyncness, safety, output) {
        (Some(keyword), ..) => Err(syn::Error::new_spanned(keyword, "a `#[gpu_fn]` cannot be `async`")),
        (_, syn::Safety::Unsafe(keyword), _) => {
            Err(syn::Error::new_spanned(keyword, "a `#[gpu_fn]` cannot be `unsafe`"))
        }
        (.., ReturnType::Type(_, ty)) if matches!(**ty, Type::ImplTrait(_)) => Err(syn::Error::new_spanned(
            ty,
            "a `#[gpu_fn]` must name its result; return a value, or take a closure to call",
        )),
        _ => Ok(()),
    }
}
