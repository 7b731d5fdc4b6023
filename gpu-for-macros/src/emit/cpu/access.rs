//! Uses of captures. Other threads share a written array, so the CPU reaches it through a view.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::{CpuWriter, located, view_name};
use crate::ir::*;
use crate::syntax::hidden;

impl CpuWriter<'_> {
    /// The access as a Rust place. A plain load from a written array is a copy, which cannot be changed.
    pub(super) fn access(&self, access: &Access, span: Span) -> TokenStream {
        let view = view_name(access.capture);
        let (rt, index, reference) =
            (self.rt, self.first_index(access), self.reference(access.capture, span));
        let (base, steps) = match (self.unit.captures[access.capture].role, index) {
            (Role::Read, None) => return quote_spanned!(span=> (*#reference)),
            (Role::Read, Some(index))
                if !self.is_long
                    && !matches!(access.index.as_deref(), Some(Expr { kind: Kind::Range { .. }, .. })) =>
            {
                (quote_spanned!(span=> (*#reference)[(#view).vouch(#index)]), &access.steps[..])
            }
            (Role::Read, Some(index)) => (quote_spanned!(span=> (*#reference)[#index]), &access.steps[..]),
            (_, None) if access.effect == Effect::Read => return quote_spanned!(span=> (#view).whole()),
            (_, None) if access.effect.writes() => return quote_spanned!(span=> (*(#view).whole_mut())),
            (_, None) => return quote_spanned!(span=> (*(#view).whole())),
            (_, Some(_)) if !access.is_by_reference() => {
                let place = self.handle(access, span);
                return quote_spanned!(span=> #place.load());
            }
            (_, Some(index)) => {
                match access.window().map(|(start, len)| (self.expr(start), self.expr(len))) {
                    // `a[start..][..len]` is one step, because `a[start..]` would borrow other iterations' elements.
                    Some((start, len)) => {
                        (quote_spanned!(span=> (*#view)[#rt::cpu::Window(#start, #len)]), &access.steps[1..])
                    }
                    None => (quote_spanned!(span=> (*#view)[#index]), &access.steps[..]),
                }
            }
        };
        steps.iter().fold(base, |base, step| self.step(&base, step, span))
    }

    fn first_index(&self, access: &Access) -> Option<TokenStream> {
        let index = access.index.as_deref()?;
        let tokens = self.expr(index);
        Some(
            access
                .probe
                .map_or(tokens.clone(), |probe| self.through(probe.right, "tie", &tokens, index.span)),
        )
    }

    /// A call such as `len` or `nrows` on a written array. `call` writes the call, given its receiver.
    pub(super) fn measure(
        &self,
        receiver: &Expr,
        call: impl Fn(TokenStream) -> TokenStream,
    ) -> Option<TokenStream> {
        let Kind::Access(Access { capture, effect: Effect::Length, .. }) = receiver.kind else { return None };
        let (view, array, span) = (view_name(capture), hidden("__array"), receiver.span);
        let call = call(quote_spanned!(span=> (*#array)));
        let is_written = self.unit.captures[capture].role != Role::Read;
        is_written.then(|| quote_spanned!(span=> (#view).measure(|#array| #call, |#array| #call)))
    }

    /// An argument of a function, which may be a captured `&mut` that Rust would reborrow.
    pub(super) fn argument(&self, expr: &Expr) -> TokenStream {
        match &expr.kind {
            Kind::Access(Access { capture, index: None, .. })
                if self.unit.captures[*capture].role == Role::Read =>
            {
                let view = located(view_name(*capture), expr.span);
                quote_spanned!(expr.span=> (*(*#view).argument()))
            }
            _ => self.expr(expr),
        }
    }

    pub(super) fn step(&self, base: &TokenStream, step: &Step, span: Span) -> TokenStream {
        match step {
            Step::Field(member, _) => quote_spanned!(span=> #base.#member),
            Step::Deref => quote_spanned!(span=> (*#base)),
            Step::Index(index, None) => {
                let index = self.expr(index);
                quote_spanned!(span=> #base[#index])
            }
            Step::Index(index, Some(probe)) => {
                let (left, index) =
                    (self.slot(probe.left), self.through(probe.right, "tie", &self.expr(index), index.span));
                let tie = self.tie_copy(&left, base, true);
                quote_spanned!(span=> #base[{ #tie #index }])
            }
        }
    }

    /// The runtime's `Place` for an access that takes no reference.
    fn handle(&self, access: &Access, span: Span) -> TokenStream {
        let (view, index) = (view_name(access.capture), self.first_index(access));
        // The index may read the array, so it is evaluated before the view is borrowed for writing.
        let element = match access.effect.writes() {
            true => {
                let at = syn::Ident::new(
                    "__at",
                    Span::mixed_site().located_at(access.index.as_ref().map_or(span, |index| index.span)),
                );
                quote_spanned!(span=> (match (#index) { #at => (#view).at_mut(#at) }))
            }
            false => quote_spanned!(span=> (#view).at(#index)),
        };
        self.part(element, access, span, &|index, slot| {
            self.through(slot, "tie", &self.expr(index), index.span)
        })
    }

    /// The `Place` of the part of an element that an access names.
    fn part(
        &self,
        element: TokenStream,
        access: &Access,
        span: Span,
        index_of: &dyn Fn(&Expr, Slot) -> TokenStream,
    ) -> TokenStream {
        access.steps.iter().fold(element, |place, step| match step {
            Step::Field(member, probe) => {
                let left = self.slot(probe.expect("a field that is not borrowed has a probe").left);
                // Only a write may need a `DerefMut`.
                let field = match access.effect.writes() {
                    true => quote!(|__whole| &raw mut (*__whole).#member),
                    false => quote!(|__whole| (&raw const (*__whole).#member).cast_mut()),
                };
                // SAFETY: the closure gives a field. The user's indices are in `place`, outside the block.
                let whole = hidden("__place");
                let call = quote_spanned!(span=> (#whole).project(#field));
                let projected = quote!(unsafe { #call });
                quote_spanned!(span=> (match #place.tied(#left) { #whole => #projected }))
            }
            Step::Deref => unreachable!("what is dereferenced is borrowed"),
            Step::Index(index, probe) => {
                let probe = probe.expect("only a range has no probe, and a range is borrowed");
                let (left, index) = (self.slot(probe.left), index_of(index, probe.right));
                let at = syn::Ident::new(if access.effect.writes() { "at_mut" } else { "at" }, span);
                quote_spanned!(span=> #place.tied(#left).#at(#index))
            }
        })
    }

    /// `place = value`, where the place is in a written array.
    pub(super) fn store(&self, access: &Access, value: &Expr, span: Span) -> TokenStream {
        let (place, stored, value) = (self.handle(access, span), value_name(value), self.expr(value));
        // Rust evaluates the value first. Assigning it to a variable of the element's type gives Rust's own errors.
        let view = view_name(access.capture);
        // An index's type decides the part's, which a field after it must know at once.
        let typed = |index: &Expr, slot| {
            let slot = self.slot(slot);
            let tie = self.tie_copy(&slot, &self.expr(index), false);
            quote!({ #tie #slot.value() })
        };
        let first = access.index.as_deref().zip(access.probe);
        let index = first.map_or(quote!(0usize), |(index, probe)| typed(index, probe.right));
        let element = self.part(quote_spanned!(span=> (#view).at(#index)), access, span, &typed);
        let expect = self.unreached(&quote!(#stored = #element.load()));
        quote!({ let #stored; #expect #stored = #value; #place.store(#stored) })
    }

    pub(super) fn change(&self, change: &Change, span: Span) -> TokenStream {
        let Change { target, parameters, .. } = change;
        let (rt, given) = (self.rt, value_name(&change.value));
        let [x, v] = parameters.map(|local| self.local_name(local));
        let (slot, apply) = (self.slot(change.target_type), self.expr(&change.apply));
        let apply = crate::emit::race::reassignment(rt, apply, Some(&[usize::from(!change.target_first)]));
        let tie = self.unreached(&quote!(#slot.tie_ref(&*#x)));
        let apply = quote!(#[inline(always)] move |#x, #v| { #tie #apply });

        let place = match &target.index {
            None => view_name(target.capture).into_token_stream(),
            Some(_) if target.is_by_reference() => self.access(target, span),
            Some(_) => self.handle(target, span),
        };
        let call = match target.effect {
            Effect::Accumulate(which) if !target.is_by_reference() => {
                let which = crate::summary::accumulation(which);
                let call =
                    |place| quote_spanned!(span=> (#place).accumulate(#rt::summary::#which, #given, #apply));
                if self.is_long {
                    let (name, lent) = (hidden("__place"), target.index.is_none().then(|| quote!(&mut *)));
                    let call = call(name.to_token_stream());
                    quote!(match (#lent #place) { #name => ::core::convert::identity(#[inline(never)] || #call)() })
                } else {
                    call(place.clone())
                }
            }
            _ => quote!(#rt::cpu::apply(&mut #place, #given, #apply)),
        };
        // A bad index must panic before the value can.
        let reached =
            (change.target_first && target.index.is_some()).then(|| match target.is_by_reference() {
                true => quote!(let _ = &#place;),
                false => quote!(let _ = #place;),
            });
        let value = self.expr(&change.value);
        quote!({ #reached match (#value) { #given => #call } })
    }

    pub(super) fn swap(&self, capture: CaptureId, indices: [&Expr; 2], span: Span) -> TokenStream {
        let (view, [a, b], [first, second]) =
            (view_name(capture), indices.map(|it| self.expr(it)), ["__a", "__b"].map(hidden));
        quote_spanned!(span=> match (#a, #b) { (#first, #second) => (#view).swap(#first, #second) })
    }
}

/// The name of a temporary for a value. An error about its type points to the value.
fn value_name(value: &Expr) -> syn::Ident {
    syn::Ident::new("__value", Span::mixed_site().located_at(value.span))
}
