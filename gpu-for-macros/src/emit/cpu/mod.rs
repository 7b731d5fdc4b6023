//! Writes the tree back as Rust. This one copy of the code is both what the CPU runs and the code
//! from which rustc infers the type of each slot.
//!
//! To *tie* a slot is to make rustc unify its type with that of some value.
//! Slots are tied in code that follows a call of `never()`. rustc infers types there but checks no
//! borrows, so a slot may name a reference to a local. Rust reports a panic at the user's line only
//! if the expression starts and ends with the user's tokens, so brackets carry the user's spans.

mod access;
mod borrows;
mod calls;
mod control;
mod describe;
mod expr;
mod hiding;
mod nested;
mod paths;
mod pause;
mod scopes;
pub mod size;
mod slots;
mod visit;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Ident;

use self::borrows::received_names;
pub use self::borrows::{destination, destination_methods};
pub use self::describe::Description;
pub use self::slots::Unopened;
pub use self::visit::Visit;
use crate::ir::*;
use crate::syntax::hidden;

#[derive(Clone, Copy)]
pub struct CpuWriter<'a> {
    pub unit: &'a Unit,
    /// The path of the runtime.
    pub rt: &'a TokenStream,
    /// What [`Description::scopes`] gives. Only a body needs it.
    scopes: &'a [TokenStream],
    /// Set for the body of a `gpu_for!`.
    visit: Option<&'a Visit<'a>>,
    unopened: &'a Unopened,
    /// Whether the closure that is being written [is long](size).
    is_long: bool,
    /// A local that is written as a place behind a reference, so that the race checker hears of its update.
    watched: Option<LocalId>,
}

fn view_name(capture: CaptureId) -> Ident {
    format_ident!("__view{}", capture, span = Span::mixed_site())
}

/// One of the expansion's own names, placed so that an error about it points to the user's tokens.
fn located(mut name: Ident, span: Span) -> Ident {
    name.set_span(name.span().located_at(span));
    name
}

/// `(a, (b, ()))`
pub fn nested_pairs(items: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    items.rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}

/// The lints that an expansion would raise although the user's code would not.
pub fn allow_lints() -> TokenStream {
    quote!(#[allow(
        dangerous_implicit_autorefs, unreachable_code, unused_braces, unused_imports, unused_parens, unused_qualifications, unused_results,
        unused_unsafe, clippy::all, clippy::nursery, clippy::pedantic, clippy::restriction
    )])
}

impl<'a> CpuWriter<'a> {
    pub fn new(unit: &'a Unit, rt: &'a TokenStream, unopened: &'a Unopened) -> Self {
        Self { unit, rt, scopes: &[], visit: None, unopened, is_long: false, watched: None }
    }

    /// A writer of bodies.
    pub fn with(self, scopes: &'a [TokenStream], visit: Option<&'a Visit<'a>>) -> Self {
        Self { scopes, visit, ..self }
    }

    /// What must be in scope around the code: the twins and the slots.
    pub fn prologue(&self) -> TokenStream {
        let (rt, checks) = (self.rt, &self.unit.hygiene_checks);
        let doubted = self.unit.scopes.iter().filter(|scope| !scope.not_hidden.is_empty());
        let not_hidden = doubted.map(|scope| self.check_not_hidden(scope, &scope.not_hidden));
        let slots = self.declare_slots();
        let own_index =
            (!self.unit.probes.is_empty()).then(|| quote!(use #rt::cpu::{OwnIndex as _, StructIndex as _};));
        let beside = self
            .unit
            .captures
            .iter()
            .any(|it| it.within.is_some())
            .then(|| quote!(use #rt::cpu::Beside as _;));
        let twins = (!self.unit.calls.is_empty()
            || self.unit.constants.iter().any(|it| it.associated.is_some()))
        .then(|| quote!(use #rt::{cpu::Argument as _, function::calls::*, library::twins::*};));
        quote! {
            #twins
            #own_index
            #beside
            #(#not_hidden)*
            #(#[allow(unused, non_snake_case)] #checks)*
            #slots
        }
    }

    /// One of a loop's own closures. Its first `tupled` parameters arrive as one tuple.
    pub fn root(&self, closure: &Closure, tupled: Option<usize>) -> TokenStream {
        let views = nested_pairs((usize::from(self.unit.sorts)..self.unit.captures.len()).map(|capture| {
            let view = view_name(capture);
            quote!(#view)
        }));
        let (grouped, single) = closure.parameters.split_at(tupled.unwrap_or(0));
        let patterns = grouped.iter().map(|it| &it.pattern.syntax);
        let types = grouped.iter().map(|it| it.ty.as_ref().map_or(quote!(_), |ty| quote!(#ty)));
        let tuple = tupled.map(|_| quote!((#(#patterns,)*): (#(#types,)*),));
        let single = single.iter().map(|parameter| self.parameter(parameter));
        let output = &closure.output;
        // Shared, so that a `move` closure in the body copies such a view and does not take it.
        let captures = self.unit.captures.iter().enumerate();
        let read = captures.filter(|(_, it)| it.role == Role::Read).map(|(capture, it)| {
            let (view, [place, borrow]) = (view_name(capture), received_names(capture));
            match it.methods.is_empty() {
                true => quote!(let #view = &*#view;),
                false => quote!(let (#place, #borrow, #view) = #view.split(); let #view = &#view;),
            }
        });
        let ties = self.unit.captures.iter().enumerate().filter_map(|(capture, it)| {
            let (slot, view) = (self.slot(it.slot?), view_name(capture));
            let whole = if it.role == Role::Read {
                self.reference(capture, Span::call_site())
            } else {
                quote!(#view.whole())
            };
            Some(self.unreached(&quote!(#slot.tie_ref(#whole))))
        });
        let is_long = size::is_long(self.unit, closure);
        let body = self.self_contained(|| {
            let body = crate::emit::race::body(self.rt, Self { is_long, ..*self }.closure_body(closure));
            quote!(#(#ties)* #body)
        });
        let body = quote!({ #(#read)* #body });
        let visit = self.visit_parameter().into_iter();
        let inline = if is_long { quote!(never) } else { quote!(always) };
        quote!(#[inline(#inline)] move |#tuple #(#single,)* #views #(, #visit)*| #output #body)
    }

    /// A function's body, in code that is typed and never run.
    pub fn probe(&self, function: &Closure, output: &syn::ReturnType) -> TokenStream {
        let rt = self.rt;
        let parameters = function.parameters.iter().map(|parameter| {
            let parameter = self.parameter(parameter);
            quote!(let #parameter = #rt::link::any();)
        });
        let output = if matches!(output, syn::ReturnType::Default) { quote!(-> ()) } else { quote!(#output) };
        let body = self.self_contained(|| self.closure_body(function));
        quote!(let _ = || #output { #rt::link::never(); #(#parameters)* #body };)
    }

    fn parameter(&self, parameter: &Parameter) -> TokenStream {
        let mut pattern = parameter.pattern.syntax.clone();
        if let (syn::Pat::Ident(binding), Some(local)) = (&mut pattern, parameter.pattern.name()) {
            binding.ident = self.local_name(local);
        }
        let ty = parameter.ty.iter();
        quote!(#pattern #(: #ty)*)
    }

    fn closure_body(&self, closure: &Closure) -> TokenStream {
        let ties = closure.parameters.iter().filter_map(|parameter| {
            let (slot, ty) = (self.slot(parameter.slot?), &parameter.ty);
            Some(self.unreached(&match parameter.pattern.name().map(|local| self.local_name(local)) {
                Some(name) => quote!(#slot.tie_ref(&#name)),
                None => quote!(let _: #ty = #slot.value()),
            }))
        });
        let body = self.coerced(closure.result, self.expr(&closure.body), closure.body.span);
        quote!({ #(#ties)* #body })
    }

    fn local_name(&self, local: LocalId) -> Ident {
        let name = &self.unit.locals[local].name;
        if name == "self" { hidden("__self") } else { name.clone() }
    }

    /// A statement that is typed and never run.
    fn unreached(&self, statement: &TokenStream) -> TokenStream {
        let rt = self.rt;
        quote!(if false { #rt::link::never(); #statement; })
    }

    /// Ties a slot to a second copy of a place, which never runs. A closure in that copy has a different type
    /// from the original, and the slots of calls and scopes may contain that type, so the copy gets new ones.
    fn tie_copy(&self, slot: &impl ToTokens, place: &TokenStream, borrowed: bool) -> TokenStream {
        let fresh = Some(place.to_string()).filter(|text| text.contains('|')).map(|text| {
            let mentioned = slots::mentioned(&text);
            let calls = self.unit.calls.iter().map(|call| call.slot);
            let scopes = self.unit.scopes.iter().map(|scope| scope.slot);
            self.renew(calls.chain(scopes).filter(|slot| mentioned.contains(slot)))
        });
        // A field of a packed struct cannot be borrowed.
        let tie = if borrowed { quote!(#slot.tie_ref(&#place)) } else { quote!(#slot.tie(#place)) };
        self.unreached(&quote!(#fresh #tie))
    }

    /// A slot of the same type, whose lifetimes are its own.
    fn local_slot(&self, slot: Slot, span: Span) -> TokenStream {
        let (rt, slot) = (self.rt, self.slot(slot));
        let fresh = quote!(if true { #rt::link::Slot::NEW } else { #rt::link::never(); #slot });
        quote_spanned!(span=> (#fresh))
    }

    /// Ties a value by passing it through. `how` is `tie`, `tie_ref` or `called`.
    fn through(&self, slot: Slot, how: &str, value: &TokenStream, span: Span) -> TokenStream {
        let (slot, how) = (self.local_slot(slot, span), Ident::new(how, span));
        quote_spanned!(span=> #slot.#how(#value))
    }

    /// Ties a value as one branch of an `if`, so that rustc expects, coerces and reports as it would have.
    fn coerced(&self, slot: Option<Slot>, value: TokenStream, span: Span) -> TokenStream {
        let Some(slot) = slot.map(|slot| self.slot(slot)) else { return value };
        let rt = self.rt;
        let tied = quote_spanned!(Span::mixed_site().located_at(span)=> if true { #value } else { #rt::link::never(); #slot.value() });
        quote_spanned!(span=> (#tied))
    }
}
