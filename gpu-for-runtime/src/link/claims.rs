//! Has rustc confirm what the macros took from names and symbols alone.
//!
//! The macros take `a.len()` for the length of `a`, and `+=` for Rust's own. Only the linker sees
//! the callee, so it withdraws every claim of the summary that rests on a wrong guess.

use super::drafts::Indexing;
use super::substitute::Replacement;
use super::{Callee, Linker, Receiver, Trusted};
use crate::model::Primitive;
use crate::model::summary::{Access, Accumulation, Combine, Effect, Elements, Form, Summary, Term};

/// A guess of the macros about the function that is being described.
#[derive(Clone, Copy, Debug)]
pub enum Assumption {
    /// The call with this placeholder is std's.
    Std(&'static str),
    /// The probe at this position found no impl of the user's.
    BuiltIn(usize),
    /// The method with this placeholder does not take `&mut self`.
    Reads(&'static str),
    /// The std method with this placeholder takes its receiver by value, or this capture is no nested array.
    Copies(&'static str, usize),
}

/// A part of the summary, by its position there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The term is the operation that it names.
    Term(usize),
    /// The access only measures, overwrites or accumulates, as it says.
    Effect(usize),
    /// The fields and indices inside the element call no code of the user's.
    Parts(usize),
    /// Nor does the index of the capture, so it names the elements that it seems to.
    Elements(usize),
    /// The access only reads the receiver that it gives a method.
    Receiver(usize),
    /// The combine is the plain operation that it looks like.
    Combine,
    /// What every thread of a group runs is what it seems: a plain store, a length, or a method that only reads.
    Sharing,
    /// A call or operator that every thread of a group runs is std's, and so neither prints nor changes an atomic.
    Repetition,
    /// A call in an inner loop is std's, and so only reads the shared local that it gets.
    NoCollision,
}

impl Trusted<'_> {
    /// Withdraws a claim of the summary unless the assumption that it rests on holds.
    #[inline(never)]
    pub fn confirm(&mut self, claim: Claim, assumption: Assumption) {
        if self.holds(assumption) {
            return;
        }
        let frame = self.frame();
        frame.draft.withdrawn.push(claim);
        if let (Claim::Elements(position), Assumption::BuiltIn(probe)) = (claim, assumption) {
            let (access, operands) =
                (frame.draft.summary.accesses[position], frame.probes[probe].index.clone());
            if !frame.draft.indexings.iter().any(|it| it.position == position && it.operands == operands) {
                frame.draft.indexings.push(Indexing { position, access, operands });
            }
        }
    }
}

impl Linker {
    /// Says what the placeholder of an accumulation stands for.
    pub fn operation(&mut self, placeholder: &str, which: Accumulation, assumption: Assumption) {
        let which = if self.holds(assumption) { which } else { Accumulation::Custom };
        let text = Replacement::Text(format!("Accumulation::{which:?}"));
        self.frame().placeholders.insert(placeholder.into(), text);
    }

    fn holds(&mut self, assumption: Assumption) -> bool {
        let is_nested =
            |capture: usize| self.arguments[capture].as_ref().is_some_and(|it| it.nested.is_some());
        let is_nested =
            self.open.len() == 1 && matches!(assumption, Assumption::Copies(_, it) if is_nested(it));
        let frame = self.frame();
        let callee = |call: &str, test: fn(&Callee) -> bool| matches!(&frame.placeholders[call], Replacement::Call(it) if test(it));
        match assumption {
            Assumption::Std(call) => callee(call, |it| it.is_std),
            Assumption::BuiltIn(probe) => frame.probes[probe].is_built_in,
            Assumption::Reads(call) => callee(call, |it| !it.writes_receiver),
            Assumption::Copies(call, _) => {
                !is_nested || callee(call, |it| it.is_std && it.receiver == Receiver::Value)
            }
        }
    }
}

/// The accumulations that must run as they are written, whatever their operator.
pub(super) fn custom_accumulations(
    summary: &Summary,
    targets: &[Option<Primitive>],
    checks_overflow: bool,
) -> Vec<Claim> {
    let is_custom = |access: &Access, target: Option<Primitive>| match (access.effect, access.elements) {
        // Only primitives have partial totals.
        (Effect::Accumulate(_), Elements::Whole) => target.is_none(),
        // Only the user's own `*` can tell whether a product in an element overflows.
        (Effect::Accumulate(Accumulation::Mul), _) => {
            checks_overflow && target.is_some_and(Primitive::is_integer)
        }
        _ => false,
    };
    (0..targets.len()).filter(|&k| is_custom(&summary.accesses[k], targets[k])).map(Claim::Effect).collect()
}

/// The summary, with the cautious answer in place of each of these claims.
pub(super) fn without(summary: Summary, claims: &[Claim]) -> Summary {
    if claims.is_empty() {
        return summary;
    }
    let (mut form, mut terms, mut accesses) =
        (summary.form, summary.terms.to_vec(), summary.accesses.to_vec());
    for &claim in claims {
        match (claim, &mut form) {
            (Claim::Term(term), _) => terms[term] = Term::Unknown,
            (Claim::Effect(access), _) => withdraw_effect(&mut accesses[access]),
            (Claim::Receiver(access), _) => accesses[access].effect = Effect::BorrowMut,
            (Claim::Parts(access), _) => lend(&mut accesses[access]),
            (Claim::Elements(access), _) => {
                lend(&mut accesses[access]);
                accesses[access].elements = Elements::Whole;
            }
            (Claim::Combine, Form::Reduce(combine) | Form::Scan(combine)) => *combine = Combine::Custom,
            (Claim::Combine, _) | (Claim::Sharing | Claim::Repetition | Claim::NoCollision, _) => {}
        }
    }
    let summary = Summary { form, terms: terms.leak(), accesses: accesses.leak(), ..summary };
    if claims.contains(&Claim::Sharing) {
        unshared(summary, "a method or operator outside its inner loops is not std's")
    } else {
        summary
    }
}

/// The summary of a loop whose iterations each have one thread.
pub(super) fn unshared(summary: Summary, reason: &'static str) -> Summary {
    let is_shared = summary.phases.is_some() || summary.nested_reduction.is_some();
    Summary {
        nested_reduction: None,
        phases: None,
        unshared: summary.unshared.or(is_shared.then_some(reason)),
        ..summary
    }
}

fn withdraw_effect(access: &mut Access) {
    match (access.elements, access.effect) {
        (Elements::Length, _) => (access.elements, access.effect) = (Elements::Whole, Effect::Borrow),
        (_, Effect::Accumulate(_)) => access.effect = Effect::Accumulate(Accumulation::Custom),
        (_, Effect::Write) => access.effect = Effect::BorrowMut,
        _ => {}
    }
}

/// Code of the user's gets a reference, with which it may touch any part.
fn lend(access: &mut Access) {
    access.effect = if access.effect.writes() { Effect::BorrowMut } else { Effect::Borrow };
    access.fields = &[];
}
