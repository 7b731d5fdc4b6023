//! Peeks and pokes: the host's uses of one element, or of the length, through a lease.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, ExprMethodCall, Ident};

use super::own_methods::is_own;
use super::{block, managed_path, spanning, whole};
use crate::managed::leases::Lease;
use crate::syntax::hygiene::generated;
use crate::syntax::operators::assignment_mut;
use crate::syntax::places::{Place, first_index_mut};
use crate::syntax::{asks_length, bare_mut, chains, runtime_path};

impl Lease {
    /// Sends `a.len()`, `a.is_empty()` or `a[k]` through the lease, and then runs `finish`.
    pub fn peek(&self, expr: &mut Expr, residents: Option<&Self>, finish: Option<TokenStream>) {
        match expr {
            Expr::Index(index) => self.peek_element(index, residents, finish),
            Expr::MethodCall(call) => *expr = self.peek_length(call, finish),
            _ => unreachable!("not a peek"),
        }
    }

    fn peek_length(&self, call: &ExprMethodCall, finish: Option<TokenStream>) -> Expr {
        let place = Place::of(&call.receiver).expect("a peek is at a place");
        let (lease, share, rt) = (self.name_at(&place), self.share_as(&place), managed_path());
        let (array, at, runtime) = (&place.expr, call.receiver.span(), runtime_path());
        let method = Ident::new(&call.method.to_string(), generated(call.method.span()));
        let seen = match chains::is_own_method(&call.method) {
            // SAFETY: the slot has the type of the place, whose borrow the other branch ties to the result.
            false if !asks_length(call) => {
                let name = &call.method;
                code!(at => {
                    let __type = #runtime::link::Slot::NEW;
                    if !#lease.has_axes() { #share __type.tie_ref(&#array); #call } else { unsafe { #lease.place(__type) }.#name() }
                })
            }
            true => {
                code!(at => if !#lease.is_exclusive() { #share #call } else { #rt::Length::#method(&mut #lease) })
            }
            false => {
                let is_own = is_own(call);
                code!(at => if !#is_own {
                    #lease = #lease.release();
                    #call
                } else if !#lease.is_exclusive() {
                    #share
                    #rt::Borrowed::new(&#array).length().#method()
                } else {
                    #rt::Length::of(&mut #lease).#method()
                })
            }
        };
        let value = code!(at => { let __seen = #seen; #finish __seen });
        spanning(at, call.paren_token.span.close(), &value)
    }

    fn peek_element(&self, index: &mut ExprIndex, residents: Option<&Self>, finish: Option<TokenStream>) {
        let place = Place::of(&index.expr).expect("a peek is at a place");
        let (lease, share, at) = (self.name_at(&place), self.share_as(&place), index.expr.span());
        let locate = locate(&std::mem::replace(&mut index.index, Expr::Verbatim(whole())));
        let subscript = Box::new(Expr::Verbatim(code!(at => __index)));
        let element = ExprIndex { attrs: Vec::new(), index: subscript, ..index.clone() };
        let element = residents.map_or(quote!(#element), |it| it.element(&element, false));
        let value = code!(at => {
            #locate
            if !__at.is_held(&mut #lease) { #share let __part = __at.tie(&#element); __at.copy(__part) } else { __at.read(&mut #lease) }
        });
        *index.expr = parenthesised(at, &code!(at => { let __seen = #value; #finish __seen }));
    }

    /// Sends `a[k]` through the residents.
    pub fn peek_resident(&self, index: &mut ExprIndex) {
        let (element, runtime, at) = (self.element(index, false), runtime_path(), index.expr.span());
        *index.expr = parenthesised(at, &code!(at => #runtime::managed::Seen::of(&#element)));
        *index.index = Expr::Verbatim(whole());
    }

    /// Sends an assignment to an element through the residents.
    pub fn poke_resident(&self, expr: &Expr) -> Expr {
        let mut assignment = expr.clone();
        let (target, value) = assignment_mut(&mut assignment).expect("a poke is an assignment");
        let (name, at, runtime) = (Ident::new("__value", value.span()), target.span(), runtime_path());
        let value = std::mem::replace(value, Expr::Verbatim(quote!(#name)));
        let index = first_index_mut(target);
        let element = self.element(index, true);
        *index.expr = parenthesised(at, &code!(at => #runtime::managed::Changed::of(&mut #element)));
        *index.index = Expr::Verbatim(whole());
        block(code!(at => let #name = #value; #assignment))
    }

    /// Sends an assignment to an element through the lease.
    pub fn poke(&self, expr: &Expr, residents: Option<&Self>) -> Expr {
        let mut assignment = expr.clone();
        let (target, value) = assignment_mut(&mut assignment).expect("a poke is an assignment");
        let at = target.span();
        let is_whole_element =
            matches!(bare_mut(target), Expr::Index(index) if Place::of(&index.expr).is_some());
        // The name has the value's span, so that a panic in the assignment reports the user's line.
        let name = Ident::new("__value", value.span());
        let value = std::mem::replace(value, Expr::Verbatim(quote!(#name)));

        let mut element = first_index_mut(target).clone();
        let locate = locate(&std::mem::replace(&mut element.index, Expr::Verbatim(code!(at => __index))));
        let place = Place::of(&element.expr).expect("a poke is at a place");
        let (lease, array, rt) = (self.name_at(&place), &place.expr, managed_path());
        let replaces = is_whole_element && matches!(expr, Expr::Assign(_));
        let assign_to = |changed: TokenStream| {
            let mut assignment = assignment.clone();
            let index = first_index_mut(assignment_mut(&mut assignment).expect("a poke is an assignment").0);
            (*index.expr, *index.index) = (parenthesised(at, &changed), Expr::Verbatim(whole()));
            quote!(#assignment)
        };

        let element = residents.map_or(quote!(#element), |it| it.element(&element, true));
        let on_host = assign_to(code!(at => __at.change(&mut __copy, &mut #element)));
        let on_host = code!(at => {
            let mut __copy = #lease.detach();
            #on_host;
            #lease = #rt::Borrowed::new(&#array).share(__copy);
        });
        let on_device = if !self.written {
            code!(at => {})
        } else {
            let change = assign_to(code!(at => __element));
            code!(at => {
                let mut __element = __at.edit(&mut #lease, #replaces);
                #change;
                __at.put_back(&mut #lease, __element);
            })
        };
        block(code!(at =>
            let #name = #value;
            #locate
            if !__at.is_held(&mut #lease) #on_host else #on_device
        ))
    }
}

fn parenthesised(span: Span, code: &TokenStream) -> Expr {
    Expr::Verbatim(quote_spanned!(span=> (#code)))
}

fn locate(subscript: &Expr) -> TokenStream {
    let rt = managed_path();
    code!(subscript.span() => let __index = #subscript; let __at = #rt::Position::of(&__index);)
}
