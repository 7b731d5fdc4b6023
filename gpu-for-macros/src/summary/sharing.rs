//! Whether a group of threads may share one iteration, to speed up its nested reductions.
//!
//! Every thread of the group runs the body up to the end of the last reduction, and one carries on
//! alone. So whatever comes before that point must be harmless to repeat.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::accesses::Use;
use super::loops::LoopId;
use super::terms::TermId;
use super::walker::{Event, Walker};
use crate::ir::{Assumption, Effect};

pub struct Sharing {
    pub reductions: Vec<usize>,
    /// The loop of each, and whether every iteration runs it just once.
    loops: Vec<(LoopId, bool)>,
    /// The length of the first.
    pub len: TermId,
    /// What makes the repeated writes plain stores, and no calls of the user's code.
    pub assumptions: Vec<Assumption>,
}

impl Sharing {
    /// The entries of the runtime's `Summary::shared_reductions`.
    pub fn loop_tokens(&self) -> impl Iterator<Item = TokenStream> {
        self.loops.iter().map(|&(inner, always)| {
            let inner = Literal::usize_unsuffixed(inner);
            quote!((#inner, #always))
        })
    }
}

pub fn shared_reductions(walker: &Walker<'_>) -> Option<Sharing> {
    let last =
        walker.events.iter().rposition(|event| matches!(event, Event::Reduced { .. } | Event::LoopEnded))?;
    let repeated = &walker.events[..=last];
    let reductions: Vec<_> = repeated
        .iter()
        .filter_map(|event| match *event {
            Event::Reduced { id, inner, len, always } => Some((id, len, (inner, always))),
            _ => None,
        })
        .collect();

    // A reduction that every thread reaches is a barrier between them and the one that carries on.
    let synchronised = reductions.iter().all(|&(_, _, (_, always))| always);
    let all_uses = |of: &Use, test: fn(Effect) -> bool| {
        walker.uses.iter().all(|(it, _)| it.capture != of.capture || test(it.effect))
    };
    let is_repeatable = |event: &Event| match *event {
        Event::Use { at, in_closure } => match &walker.uses[at].0 {
            used if used.effect.writes() => {
                synchronised
                    && !in_closure
                    && all_uses(used, |effect| matches!(effect, Effect::Write | Effect::Length))
            }
            used => {
                synchronised || used.effect == Effect::Length || all_uses(used, |effect| !effect.writes())
            }
        },
        Event::Print => false,
        Event::Reduced { .. } | Event::LoopEnded | Event::Handed { .. } => true,
    };
    let is_repeated_write = |used: usize| {
        walker.uses[used].0.effect.writes()
            && repeated.iter().any(|event| matches!(*event, Event::Use { at, .. } if at == used))
    };
    repeated.iter().all(is_repeatable).then(|| Sharing {
        reductions: reductions.iter().map(|&(id, ..)| id).collect(),
        loops: reductions.iter().map(|&(.., inner)| inner).collect(),
        len: reductions[0].1,
        assumptions: walker
            .claims
            .iter()
            .filter(|claim| is_repeated_write(claim.0))
            .map(|claim| claim.2)
            .collect(),
    })
}
