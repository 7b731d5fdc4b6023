//! Spells a summary as the runtime's constant, for a scope that has imported all of its module.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::accesses::{Elements, Use};
use super::calls::{Argument, Call};
use super::guards::Guard;
use super::hooks::Edge;
use super::loops::{Handover, Loop};
use super::terms::{Term, TermId};
use super::walker::Context;
use super::{Phases, Summary};
use crate::ir::{Accumulation, Effect};

impl Summary<'_> {
    /// `callees` has the placeholder of each call site, and `more` any other fields.
    pub fn to_tokens(&self, callees: &[String], more: &TokenStream) -> TokenStream {
        let walker = &self.walker;
        let divisors = walker.divisors.iter().collect::<BTreeSet<_>>();
        let lists = [
            list("captures", walker.unit.captures.iter().map(|capture| &capture.spelling)),
            list("terms", self.terms().map(|(_, (term, _))| self.term(term))),
            list("accesses", walker.uses.iter().map(|(used, _)| self.access(used))),
            list("loops", walker.loops.iter().map(|it| self.inner_loop(it))),
            list("calls", walker.calls.iter().map(|call| self.call(call, &callees[call.site]))),
            list("edges", walker.edges.iter().map(|edge| self.edge(edge))),
            list("parts", self.parts().into_iter()),
            list("shared_reductions", self.shared.iter().flat_map(|it| it.loop_tokens())),
            list("divisors", divisors.into_iter().map(|&capture| number(capture))),
        ];
        let nested = self.shared.iter().map(|it| self.number(it.len));
        let dependence = (self.dependence.iter())
            .map(|(distance, capture)| quote!(Dependence { capture: #capture, distance: #distance }));
        let (operations, result) = (walker.operations, self.number(self.result));
        let shared_loop = self.shared_loop.into_iter().map(number);
        let returned = self.returned.into_iter().map(number);
        let takes_hooks = walker.hooks.are_used().then(|| quote!(takes_hooks: true,));
        let phases = self.phase_fields();
        quote!(Summary {
            #takes_hooks
            #phases
            #(shared_loop: ::core::option::Option::Some(#shared_loop),)*
            #(returned: ::core::option::Option::Some(#returned),)*
            #(#lists)*
            operations: #operations,
            result: #result,
            #(nested_reduction: ::core::option::Option::Some(#nested),)*
            #(dependence: ::core::option::Option::Some(#dependence),)*
            #more
            ..Summary::EMPTY
        })
    }

    fn phase_fields(&self) -> Option<TokenStream> {
        Some(match self.phases? {
            Err(obstacle) => quote!(unshared: ::core::option::Option::Some(#obstacle),),
            Ok(Phases { loops, updates_collide, .. }) => {
                let loops = loops.iter().map(|id| {
                    let (inner, axes) = self.walker.nested[id];
                    let [inner, axes] = [inner, axes].map(number);
                    quote!((#inner, #axes))
                });
                quote!(phases: ::core::option::Option::Some(Phases { loops: &[#(#loops),*], updates_collide: #updates_collide }),)
            }
        })
    }

    fn parts(&self) -> Vec<TokenStream> {
        let part = |capture: usize, whole: usize, fields: &[String]| {
            let (capture, whole) = (number(capture), number(whole));
            quote!(Part { capture: #capture, whole: #whole, fields: &[#(#fields),*] })
        };
        let (captures, parts) = (self.walker.unit.captures.iter().enumerate(), &self.walker.terms.parts);
        let of_loop =
            captures.filter_map(|(id, it)| it.within.as_ref().map(|it| part(id, it.whole, &it.fields)));
        let list = parts.list.borrow();
        let of_function = (parts.first..)
            .zip(&*list)
            .map(|(id, (whole, name))| part(id, *whole, std::slice::from_ref(name)));
        of_loop.chain(of_function).collect()
    }

    fn number(&self, term: TermId) -> Literal {
        number(self.needed.binary_search(&term).expect("every term that is referred to is kept"))
    }

    fn term(&self, term: &Term) -> TokenStream {
        let operands = Vec::from_iter(term.operands().into_iter().map(|operand| self.number(operand)));
        match (term, &operands[..]) {
            (Term::Index(axis), _) => quote!(Term::Index(#axis)),
            (Term::Literal(value), _) => quote!(Term::Literal(#value)),
            (Term::Constant(_), _) => quote!(Term::Constant),
            (Term::Capture(id), _) => quote!(Term::Capture(#id as _)),
            (Term::Len(id), _) => quote!(Term::Len(#id as _)),
            (Term::AxisLen(id, axis), _) => quote!(Term::AxisLen(#id as _, #axis)),
            (Term::Inner { inclusive, .. }, [start, end]) => {
                quote!(Term::Inner { start: #start, end: #end, inclusive: #inclusive })
            }
            (Term::Binary(operator, ..), [a, b]) => {
                let operator = format_ident!("{operator}");
                quote!(Term::Binary(Operator::#operator, #a, #b))
            }
            (Term::Either(..), [a, b]) => quote!(Term::Either(#a, #b)),
            (Term::Negate(_), [a]) => quote!(Term::Negate(#a)),
            (Term::Cast(_), [a]) => quote!(Term::Cast(#a)),
            (Term::Result(site), _) => {
                let call = self.walker.calls.iter().position(|call| call.site == *site);
                let call = number(call.expect("only a call that was recorded has a term"));
                quote!(Term::Result(#call))
            }
            _ => quote!(Term::Unknown),
        }
    }

    fn access(&self, used: &Use) -> TokenStream {
        let Use { capture, fields, whole_element, context, .. } = used;
        let (capture, context) = (number(*capture), self.context(context));
        let elements = match used.elements {
            Elements::Length => quote!(Length),
            Elements::Whole => quote!(Whole),
            Elements::One(index) => {
                let index = self.number(index);
                quote!(One(#index))
            }
            Elements::Range(start, end) => {
                let (start, end) = (self.number(start), self.number(end));
                quote!(Range(#start, #end))
            }
            Elements::Within { start, end, index } => {
                let [start, end, index] = [start, end, index].map(|term| self.number(term));
                quote!(Within { start: #start, end: #end, index: #index })
            }
        };
        let effect = match used.effect {
            Effect::Length | Effect::Read => quote!(Read),
            Effect::Write => quote!(Write),
            Effect::Update => quote!(Update),
            Effect::Borrow => quote!(Borrow),
            Effect::BorrowMut | Effect::Overwrite => quote!(BorrowMut),
            Effect::Accumulate(which) => {
                let which = accumulation(which);
                quote!(Accumulate(#which))
            }
        };
        quote!(Access {
            capture: #capture,
            elements: Elements::#elements,
            fields: &[#(#fields),*],
            whole_element: #whole_element,
            effect: Effect::#effect,
            #context
        })
    }

    fn inner_loop(&self, inner: &Loop) -> TokenStream {
        let Loop { completes, operations, .. } = inner;
        let (parent, variable) = (option(inner.parent.map(number)), self.number(inner.variable));
        let step = option(inner.step.map(|step| self.number(step)));
        let handover = option(inner.handover.as_ref().map(|Handover { reversed, carried, zipped }| {
            let (carried, zipped) = (number(*carried), zipped.iter().map(|&len| self.number(len)));
            quote!(Handover { reversed: #reversed, carried: #carried, zipped: &[#(#zipped),*] })
        }));
        quote!(Loop {
            parent: #parent, variable: #variable, step: #step, completes: #completes, operations: #operations,
            handover: #handover
        })
    }

    fn call(&self, call: &Call, callee: &str) -> TokenStream {
        let arguments = call.arguments.iter().map(|&argument| match argument {
            Argument::Value(term) => {
                let term = self.number(term);
                quote!(Argument::Value(#term))
            }
            Argument::Lent(access) => {
                let access = number(access);
                quote!(Argument::Lent(#access))
            }
            Argument::Slice(window, len) => {
                let [start, end, first, len] =
                    [window.start, window.end, window.first, len].map(|it| self.number(it));
                let (capture, mutable) = (number(window.capture), window.mutable);
                quote!(Argument::Slice(Window {
                    capture: #capture, start: #start, end: #end, first: #first, len: #len, mutable: #mutable
                }))
            }
        });
        let (context, can_pause) = (self.context(&call.context), call.can_pause);
        quote!(Call { callee: #callee, arguments: &[#(#arguments),*], can_pause: #can_pause, #context })
    }

    fn edge(&self, edge: &Edge) -> TokenStream {
        let (variant, inside) = match *edge {
            Edge::Operation(term) => (quote!(Operation), self.number(term).into_token_stream()),
            Edge::Clamp(term) => (quote!(Clamp), self.number(term).into_token_stream()),
            Edge::Test(ref guards) => {
                let guards = guards.iter().map(|&guard| self.guard(guard));
                (quote!(Test), quote!(&[#(#guards),*]))
            }
        };
        quote!(Edge::#variant(#inside))
    }

    fn guard(&self, Guard(left, relation, right): Guard) -> TokenStream {
        let (left, relation, right) = (self.number(left), format_ident!("{relation}"), self.number(right));
        quote!(Guard { left: #left, relation: Relation::#relation, right: #right })
    }

    /// The fields that an access and a call both have.
    fn context(&self, Context { guards, loops, always }: &Context) -> TokenStream {
        let guards = guards.iter().map(|&guard| self.guard(guard));
        let loops = loops.iter().map(|&id| number(id));
        quote!(guards: &[#(#guards),*], loops: &[#(#loops),*], always: #always)
    }
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

/// A field that is a slice, unless it is empty.
fn list(field: &str, items: impl Iterator<Item = impl ToTokens>) -> Option<TokenStream> {
    let (field, items) = (format_ident!("{field}"), Vec::from_iter(items));
    (!items.is_empty()).then(|| quote!(#field: &[#(#items),*],))
}

fn number(position: usize) -> Literal {
    Literal::u16_unsuffixed(position.try_into().expect("a body has fewer than 65,536 of anything"))
}

/// The runtime's `Accumulation`, as a path within its module.
pub fn accumulation(which: Accumulation) -> TokenStream {
    let variant = format_ident!("{}", format!("{which:?}"));
    quote!(Accumulation::#variant)
}
