//! Partial results that one thread accumulates alone, to be merged afterwards.

use std::array;
use std::sync::atomic::AtomicU64;

use super::arithmetic::{choose_type, identity, with_type};
use crate::link::types::encode;
use crate::model::Primitive;
use crate::model::summary::Accumulation;

/// A row of primitives that start as the identity of one accumulation. Jobs write them through pointers.
pub(super) struct Bins {
    pub primitive: Primitive,
    pub how: Accumulation,
    storage: Box<[CacheLine]>,
}

/// Keeps the bins of two threads apart. The words are atomics only so that shared memory can be written.
#[repr(align(128))]
struct CacheLine(#[allow(dead_code)] [AtomicU64; 16]);

impl Bins {
    pub fn new(primitive: Primitive, how: Accumulation, count: usize) -> Self {
        let mut pattern = [[0; 8]; 2];
        for bin in pattern.as_flattened_mut().chunks_mut(primitive.size()) {
            with_type!(primitive, N => encode(&identity::<N>(how), bin));
            if cfg!(target_endian = "big") {
                bin.reverse();
            }
        }
        let words = pattern.map(u64::from_ne_bytes);
        let lines = 0..(count * primitive.size()).div_ceil(size_of::<CacheLine>());
        Self {
            primitive,
            how,
            storage: lines.map(|_| CacheLine(array::from_fn(|k| words[k % 2].into()))).collect(),
        }
    }

    /// Points to one of the bins.
    pub fn at(&self, position: usize) -> *mut u8 {
        self.storage.as_ptr().cast::<u8>().cast_mut().wrapping_add(position * self.primitive.size())
    }
}
