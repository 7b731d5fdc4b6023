//! Tells real overflow from the wrapping that reordered sums go through.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};

use crate::model::summary::Accumulation;

/// The wraps of one capture. A true total is within its type exactly when its wraps cancel, so each adds
/// or takes away a hash of its target, and a checksum of zero means that all is well.
#[derive(Debug, Default)]
pub(super) struct Ledger {
    checksum: AtomicU64,
    balance: AtomicI64,
    /// One of the user's `+=`, and one `-=`, each made to overflow so that it panics on its own line.
    addition: OnceLock<fn(Accumulation)>,
    subtraction: OnceLock<fn(Accumulation)>,
}

impl Ledger {
    /// Records that the value at `address` wrapped in this direction, if it is not zero.
    #[inline]
    pub fn record(&self, address: usize, wrap: i8) {
        if wrap != 0 {
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(address) | 1;
            self.checksum.fetch_add(hash.wrapping_mul(wrap as u64), Relaxed);
            self.balance.fetch_add(wrap.into(), Relaxed);
        }
    }

    /// Keeps an [`overflowing`](super::scalar::overflowing) operation of the user's, to blame if there is an overflow.
    pub fn remember(&self, how: Accumulation, overflow: fn(Accumulation)) {
        let kept = match how {
            Accumulation::Add => &self.addition,
            Accumulation::Sub => &self.subtraction,
            _ => return,
        };
        if kept.get().is_none() {
            let _ = kept.set(overflow);
        }
    }

    /// Whether every true total is within its type.
    pub fn is_settled(&self) -> bool {
        self.checksum.load(Relaxed) == 0
    }

    /// Panics if a true total has left its type.
    #[track_caller]
    pub fn settle(&self) {
        if self.is_settled() {
            return;
        }
        match (self.addition.get(), self.subtraction.get()) {
            (addition, Some(subtract)) if addition.is_none() || self.balance.load(Relaxed) < 0 => {
                subtract(Accumulation::Sub);
                panic!("attempt to subtract with overflow")
            }
            (addition, _) => {
                addition.inspect(|add| add(Accumulation::Add));
                panic!("attempt to add with overflow")
            }
        }
    }
}
