//! Declares and names the slots.
//!
//! At each step of inference rustc looks again at every type that is still unknown, and each variable nests the
//! debug information once more. So the slots of a long body come in *groups*. A group is one unknown type until a
//! statement *opens* it, just before the code that uses its slots.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::CpuWriter;
use crate::ir::*;

/// The groups that the code being written uses, and has not opened.
#[derive(Default)]
pub struct Unopened(RefCell<BTreeSet<usize>>);

impl CpuWriter<'_> {
    pub(super) fn declare_slots(&self) -> TokenStream {
        let (rt, count) = (self.rt, self.unit.slot_spans.len());
        let single = (0..count.min(Slot::SINGLE)).map(Slot);
        let groups = groups_of(0..count).map(group_name);
        quote!(#(let #single = #rt::link::Slot::NEW;)* #(let #groups = #rt::link::SlotGroup::NEW;)*)
    }

    pub(super) fn slot(&self, slot: Slot) -> TokenStream {
        self.unopened.0.borrow_mut().extend(slot.in_group().map(|(group, _)| group));
        slot.to_token_stream()
    }

    /// The same, placed so that an error about it points to the user's tokens.
    pub(super) fn slot_at(&self, slot: Slot, span: Span) -> TokenStream {
        let locate = |mut token: TokenTree| {
            token.set_span(token.span().located_at(span));
            token
        };
        self.slot(slot).into_iter().map(locate).collect()
    }

    /// Statements after which all of these slots can be used.
    pub fn open(&self, slots: Range<usize>) -> Option<TokenStream> {
        self.open_groups(groups_of(slots))
    }

    /// A statement or a block, after the statements that it needs.
    pub(super) fn self_contained(&self, write: impl FnOnce() -> TokenStream) -> TokenStream {
        let (code, groups) = self.apart(write);
        let opening = self.open_groups(groups);
        quote!(#opening #code)
    }

    /// Writes parts that rustc types in this order. Each comes with the statements that the next one needs.
    pub(super) fn in_turn<Part, Code>(
        &self,
        parts: impl IntoIterator<Item = Part>,
        write: impl Fn(Part) -> Code,
    ) -> Vec<(Code, Option<TokenStream>)> {
        let (mut written, mut opened) = (Vec::new(), BTreeSet::new());
        for part in parts {
            let (code, mut groups) = self.apart(|| write(part));
            groups.retain(|&group| opened.insert(group));
            match written.last_mut() {
                Some((_, opening)) => *opening = self.open_groups(groups),
                None => self.unopened.0.borrow_mut().extend(groups),
            }
            written.push((code, None));
        }
        written
    }

    /// The same, for the statements of a block.
    pub(super) fn in_sequence<Part>(
        &self,
        parts: impl IntoIterator<Item = Part>,
        write: impl Fn(Part) -> TokenStream,
    ) -> TokenStream {
        self.in_turn(parts, write)
            .into_iter()
            .flat_map(|(code, opening)| [Some(code), opening])
            .flatten()
            .collect()
    }

    /// Statements that hide these slots behind new ones.
    pub(super) fn renew(&self, slots: impl Iterator<Item = Slot>) -> TokenStream {
        let rt = self.rt;
        let renewals = slots.map(|slot| {
            let Some((group, renewed)) = slot.in_group() else {
                return quote!(let #slot = #rt::link::Slot::NEW;);
            };
            let (opening, name) = (self.open_groups([group]), group_name(group));
            let fields =
                (0..Slot::GROUP).map(syn::Index::from).map(|field| match field.index as usize == renewed {
                    true => quote!(#rt::link::Slot::NEW),
                    false => quote!(#name.#field),
                });
            quote!(#opening let #name = #rt::link::Slots(#(#fields),*);)
        });
        renewals.collect()
    }

    fn apart<Code>(&self, write: impl FnOnce() -> Code) -> (Code, BTreeSet<usize>) {
        let outer = self.unopened.0.take();
        (write(), self.unopened.0.replace(outer))
    }

    fn open_groups(&self, groups: impl IntoIterator<Item = usize>) -> Option<TokenStream> {
        let (rt, count) = (self.rt, self.unit.slot_spans.len());
        let open = |group: usize| {
            let unknown = vec![quote!(_); Slot::GROUP.min(count - Slot::SINGLE - group * Slot::GROUP)];
            let name = group_name(group);
            // This makes no closure capture the whole group, one of whose slots may have that closure's type.
            quote!(let _: #rt::link::Slots<#(#unknown),*> = #name;)
        };
        let openings = Vec::from_iter(groups.into_iter().map(open));
        (!openings.is_empty()).then(|| self.unreached(&quote!(#(#openings)*)))
    }
}

fn groups_of(slots: Range<usize>) -> Range<usize> {
    let [start, end] = [slots.start, slots.end].map(|slot| slot.saturating_sub(Slot::SINGLE));
    start / Slot::GROUP..end.div_ceil(Slot::GROUP)
}

/// The slots that a piece of code names.
pub(super) fn mentioned(code: &str) -> BTreeSet<Slot> {
    let words =
        Vec::from_iter(code.split(|c: char| c != '_' && !c.is_alphanumeric()).filter(|it| !it.is_empty()));
    let number = |word: &str, prefix| word.strip_prefix(prefix)?.parse::<usize>().ok();
    let slot_at = |at: usize| {
        let grouped =
            || Some(Slot::SINGLE + number(words[at], "__g")? * Slot::GROUP + number(words.get(at + 1)?, "")?);
        number(words[at], "__t").or_else(grouped)
    };
    (0..words.len()).filter_map(slot_at).map(Slot).collect()
}
