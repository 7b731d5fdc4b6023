//! The access summary: what the tokens show of how a loop uses its captures.
//!
//! The runtime's `unsafe` code trusts it, so where the tokens leave any doubt it says "unknown".

mod accesses;
mod sharing;
mod terms;

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use self::accesses::{Elements, Use, Walker};
use self::sharing::Sharing;
use self::terms::{Guard, TermId, UNKNOWN};
pub use self::terms::{Term, TermType};
use crate::ir::{Accumulation, Assumption, Closure, Effect, Slot, Unit};

/// Up to this distance between a write and a read, a longer loop is taken to be dependent.
const NEAR: u128 = 8;

pub struct Summary<'a> {
    unit: &'a Unit,
    walker: Walker<'a>,
    /// The terms that anything refers to. Their positions here are their numbers at run time.
    needed: Vec<TermId>,
    shared: Option<Sharing>,
    /// What makes the combine the operation that it looks like.
    combine: Option<Assumption>,
    /// The least distance from an element that is written to one that is read, and their capture.
    dependence: Option<(u64, u16)>,
}

impl<'a> Summary<'a> {
    /// `closures` are the loop's own, each with the number of loop variables that it takes.
    pub fn new(unit: &'a Unit, closures: &[(&Closure, usize)], may_share: bool) -> Self {
        let mut walker = Walker::new(unit);
        closures.iter().for_each(|&(closure, axes)| walker.root(closure, axes));
        let shared = sharing::shared_reductions(&walker).filter(|_| may_share);

        let mut open: Vec<TermId> = shared.iter().map(|it| it.len).chain([UNKNOWN]).collect();
        for (Use { elements, context, .. }, _) in &walker.uses {
            open.extend(
                context
                    .guards
                    .iter()
                    .flat_map(|&Guard(left, _, right)| [left, right])
                    .chain(context.loops.clone()),
            );
            match *elements {
                Elements::One(index) => open.push(index),
                Elements::Range(start, end) => open.extend([start, end]),
                Elements::Length | Elements::Whole => {}
            }
        }
        let mut needed = BTreeSet::new();
        while let Some(term) = open.pop() {
            if needed.insert(term) {
                open.extend(walker.terms.list[term].0.operands());
            }
        }
        let combine = closures.iter().find(|(_, axes)| *axes == 0).and_then(|(it, _)| it.body.assumption());
        Self { unit, walker, needed: needed.into_iter().collect(), shared, combine, dependence: None }
    }

    /// The nested reductions that a group of threads shares.
    pub fn shared_reductions(&self) -> &[usize] {
        self.shared.as_ref().map_or(&[], |it| &it.reductions)
    }

    /// The terms, by their numbers at run time.
    pub fn terms(&self) -> impl Iterator<Item = (usize, &(Term, TermType))> {
        self.needed.iter().map(|&term| &self.walker.terms.list[term]).enumerate()
    }

    /// The type that each accumulating access changes.
    pub fn accumulated(&self) -> impl Iterator<Item = (usize, Slot)> {
        self.walker.uses.iter().enumerate().filter_map(|(k, (used, _))| Some((k, used.accumulated?)))
    }

    /// Each variant of the runtime's `Claim` that the summary makes, with what it rests on.
    pub fn claims(&self) -> impl Iterator<Item = (TokenStream, Assumption)> {
        let terms = self.walker.terms.named_calls.iter().filter_map(|&(term, call)| {
            let number = self.needed.binary_search(&term).ok()?;
            Some((quote!(Term(#number)), Assumption::Std(call)))
        });
        let effects = self.walker.claims.iter().map(|&(access, claim, assumption)| {
            let claim = format_ident!("{claim}");
            (quote!(#claim(#access)), assumption)
        });
        let sharing = self.shared.iter().flat_map(|it| &it.assumptions).map(|&it| (quote!(Sharing), it));
        terms
            .chain(effects)
            .chain(sharing)
            .chain(self.combine.map(|assumption| (quote!(Combine), assumption)))
    }

    /// Rejects a unit-step loop that always reads an element that a neighbouring iteration always writes.
    /// If only the length of the loop can tell, the summary leaves that to the launch.
    pub fn check_independence(&mut self, iterations: Option<u128>) -> syn::Result<()> {
        let offset = |used: &Use| match used.elements {
            Elements::One(index) if used.context.always && used.context.loops.is_empty() => {
                self.walker.terms.offset_from_index(index)
            }
            _ => None,
        };
        for (write, _) in self.walker.uses.iter().filter(|(it, _)| it.effect.writes()) {
            for (read, span) in self
                .walker
                .uses
                .iter()
                .filter(|(it, _)| it.effect == Effect::Read && it.capture == write.capture)
            {
                let overlap = write.whole_element && read.whole_element
                    || !write.fields.is_empty() && write.fields == read.fields;
                let distance = offset(write).zip(offset(read)).map_or(0, |(a, b)| a.abs_diff(b));
                if overlap && iterations.is_none() && (2..=NEAR).contains(&distance) {
                    let found = (distance as u64, read.capture as u16);
                    self.dependence = Some(self.dependence.map_or(found, |known| known.min(found)));
                } else if overlap && distance > 0 && distance < iterations.unwrap_or(2) {
                    let name = &self.unit.captures[read.capture].spelling;
                    let message = format!(
                        "this reads an element of `{name}` that another iteration writes, and iterations run at the same time; \
                         write to a second array, or use `gpu_scan!` for a running total"
                    );
                    return Err(syn::Error::new(*span, message));
                }
            }
        }
        Ok(())
    }

    /// The runtime's `Summary`, for a scope that has imported all of its module.
    pub fn to_tokens(&self, form: &TokenStream, fast_math: bool) -> TokenStream {
        let captures = self.unit.captures.iter().map(|capture| &capture.spelling);
        let terms = self.terms().map(|(_, (term, _))| term.to_tokens(|operand| self.number(operand)));
        let accesses = self.walker.uses.iter().map(|(used, _)| self.access(used));
        let divisors = self.walker.divisors.iter().map(|&capture| capture as u16).collect::<BTreeSet<_>>();
        let nested = self.shared.as_ref().map(|it| self.number(it.len));
        let nested = nested
            .map_or(quote!(::core::option::Option::None), |len| quote!(::core::option::Option::Some(#len)));
        let dependence = self.dependence.map_or(quote!(::core::option::Option::None), |(distance, capture)| {
            quote!(::core::option::Option::Some(Dependence { capture: #capture, distance: #distance }))
        });
        quote!(Summary {
            form: #form,
            captures: &[#(#captures),*],
            terms: &[#(#terms),*],
            accesses: &[#(#accesses),*],
            divisors: &[#(#divisors),*],
            nested_reduction: #nested,
            dependence: #dependence,
            fast_math: #fast_math,
        })
    }

    fn number(&self, term: TermId) -> u16 {
        let position = self.needed.binary_search(&term).expect("every term that is referred to is kept");
        u16::try_from(position).expect("a loop has fewer than 65,536 distinct index expressions")
    }

    fn access(&self, used: &Use) -> TokenStream {
        let Use { capture, fields, whole_element, context, .. } = used;
        let (capture, always) = (*capture as u16, context.always);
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
        let guards = context.guards.iter().map(|&Guard(left, relation, right)| {
            let (left, relation, right) =
                (self.number(left), format_ident!("{relation}"), self.number(right));
            quote!(Guard { left: #left, relation: Relation::#relation, right: #right })
        });
        let loops = context.loops.iter().map(|&term| self.number(term));
        quote!(Access {
            capture: #capture,
            elements: Elements::#elements,
            fields: &[#(#fields),*],
            whole_element: #whole_element,
            effect: Effect::#effect,
            guards: &[#(#guards),*],
            loops: &[#(#loops),*],
            always: #always,
        })
    }
}

/// The runtime's `Accumulation`, as a path within its module.
pub fn accumulation(which: Accumulation) -> TokenStream {
    let variant = format_ident!("{}", format!("{which:?}"));
    quote!(Accumulation::#variant)
}
