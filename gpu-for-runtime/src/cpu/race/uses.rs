//! Remembers which iterations made indexed accesses to each element. Two uses conflict only if one of
//! them changes something that the other touches.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::hooks::{Operation, Snapshot};

/// What an iteration does to a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cpu) enum Use {
    Read,
    Write,
    Accumulate(Operation),
}

/// The uses of one array so far, by element.
#[derive(Default)]
pub(super) struct Uses(HashMap<usize, SmallVec<[Record; 1]>>);

/// One use of an element or of a part of it.
pub(super) struct Record {
    pub iteration: u64,
    pub how: Use,
    pub place: Snapshot,
}

impl Uses {
    /// Returns the actions of a [`Conflict`](super::Conflict), if the new use makes one.
    pub fn add(&mut self, element: usize, new: Record) -> Option<[(u64, &'static str); 2]> {
        let records = self.0.entry(element).or_default();
        let used = |iteration, how, test: &dyn Fn(&Record) -> bool| {
            records.iter().any(|record| (record.iteration, record.how) == (iteration, how) && test(record))
        };
        // An iteration that reads what it has just stored does not depend on what was there.
        if new.how == Use::Read && used(new.iteration, Use::Write, &|own| own.contains(&new)) {
            return None;
        }

        let clash = records.iter().filter(|old| old.iteration != new.iteration).find(|old| {
            match (old.how, new.how) {
                (Use::Accumulate(a), Use::Accumulate(b)) if a == b => false,
                // Storing the same value is harmless, unless the other iteration first looked at the old one.
                (Use::Write, Use::Write) if !new.changes(old) => {
                    old.changes(&new)
                        && used(old.iteration, Use::Read, &|read| old.changes(read) && read.overlaps(&new))
                }
                _ => old.changes(&new) || new.changes(old),
            }
        });
        let actions = clash.map(|old| [(old.iteration, old.verb(&new)), (new.iteration, new.verb(old))]);

        // The first and the latest of each kind are enough to find one from another iteration.
        match (0..records.len()).filter(|&k| records[k].is_like(&new)).nth(1) {
            Some(latest) => records[latest] = new,
            None => records.push(new),
        }
        actions
    }
}

impl Record {
    fn contains(&self, other: &Self) -> bool {
        self.place.contains(&other.place)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.contains(other) || other.contains(self)
    }

    fn is_like(&self, other: &Self) -> bool {
        self.how == other.how
            && self.place.addresses() == other.place.addresses()
            && self.changes(self) == other.changes(other)
    }

    fn changes(&self, other: &Self) -> bool {
        self.place.changes(&other.place)
    }

    fn verb(&self, other: &Self) -> &'static str {
        match self.how {
            Use::Read => "reads",
            Use::Write if self.changes(other) => "changes",
            Use::Write => "writes",
            Use::Accumulate(_) => "accumulates into",
        }
    }
}
