//! Remembers which iterations made indexed accesses to each element. Two uses conflict only if one of
//! them changes something that the other touches.

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

use smallvec::{SmallVec, smallvec};

use super::hooks::Operation;
use crate::link::types::{GpuType, encode};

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

/// One use of an element or of a part of it. Two parts are either apart or one inside the other.
pub(super) struct Record {
    iteration: u64,
    how: Use,
    pub addresses: Range<usize>,
    differ: unsafe fn(*const u8, *const u8) -> bool,
    /// The bytes before and then after, if the value changed.
    change: Option<Box<[MaybeUninit<u8>]>>,
}

/// Compares two values bit for bit, padding aside.
///
/// # Safety
/// Both pointers lead to a `T`, at any alignment.
unsafe fn differ<T: GpuType>(a: *const u8, b: *const u8) -> bool {
    let [a, b] = [a, b].map(|pointer| {
        let mut bytes: SmallVec<[u8; 64]> = smallvec![0; T::LAYOUT.size];
        // SAFETY: the caller's promise.
        encode(&unsafe { pointer.cast::<T>().read_unaligned() }, &mut bytes);
        bytes
    });
    a != b
}

impl Uses {
    /// Returns the deeds of a [`Conflict`](super::Conflict), if the new use makes one.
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
        let deeds = clash.map(|old| [(old.iteration, old.verb(&new)), (new.iteration, new.verb(old))]);

        // The first and the latest of each kind are enough to find one from another iteration.
        match (0..records.len()).filter(|&k| records[k].is_like(&new)).nth(1) {
            Some(latest) => records[latest] = new,
            None => records.push(new),
        }
        deeds
    }
}

impl Record {
    /// `values` are those of the place before the use and after it.
    pub fn new<T: GpuType>(iteration: u64, how: Use, addresses: Range<usize>, values: [T; 2]) -> Self {
        // SAFETY: both are values of `T`, and any bytes may be seen as `MaybeUninit`.
        let change = unsafe {
            (how != Use::Read && differ::<T>((&raw const values[0]).cast(), (&raw const values[1]).cast()))
                .then(|| slice::from_raw_parts(values.as_ptr().cast(), size_of_val(&values)).into())
        };
        Self { iteration, how, addresses, differ: differ::<T>, change }
    }

    fn contains(&self, other: &Self) -> bool {
        self.addresses.start <= other.addresses.start && other.addresses.end <= self.addresses.end
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.contains(other) || other.contains(self)
    }

    fn is_like(&self, other: &Self) -> bool {
        self.how == other.how
            && self.addresses == other.addresses
            && self.change.is_some() == other.change.is_some()
    }

    /// Whether this use changed anything that the other touches.
    fn changes(&self, other: &Self) -> bool {
        let Some(change) = &self.change else { return false };
        if other.contains(self) || !self.contains(other) {
            return other.contains(self);
        }
        let (before, after) = change.split_at(self.addresses.len());
        let offset = other.addresses.start - self.addresses.start;
        // SAFETY: the other place is a field or inner element of this one, so each copy has one there.
        unsafe { (other.differ)(before[offset..].as_ptr().cast(), after[offset..].as_ptr().cast()) }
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
