//! The ways to seed any generator.

use rand::{Rng, SeedableRng};

use crate::ecosystem::binding::*;

/// A seed as words, of which a generator uses as many as it needs.
pub type Words = [u64; 8];

/// What the binding of each generator offers.
#[binding(impl<G: SizedDeviceType> Offered for G;)]
pub trait Offered: SizedDeviceType {
    fn from_words(words: Words) -> Self;
}

#[binding("Generators", impl<G: SeedableRng + SizedDeviceType> Seedable for G;)]
pub trait Seedable: SeedableRng + SizedDeviceType {
    fn seed_from_u64(seed: u64) -> Self;

    #[host(from_bytes)]
    fn from_seed<const BYTES: usize>(seed: [u8; BYTES]) -> Self
    where
        Self: SeedableRng<Seed = [u8; BYTES]>,
    {
        let word = |k: usize| u64::from_le_bytes(std::array::from_fn(|byte| seed[8 * k + byte]));
        Self::from_words(std::array::from_fn(|k| if 8 * k < BYTES { word(k) } else { 0 }))
    }

    fn from_rng<Parent: Rng>(parent: &mut Parent) -> Self {
        let count = size_of::<<Self as SeedableRng>::Seed>() / 8;
        Self::from_words(std::array::from_fn(|k| if k < count { parent.next_u64() } else { 0 }))
    }
}

#[inline(always)]
fn from_bytes<G: SeedableRng<Seed = [u8; BYTES]>, const BYTES: usize>(seed: [u8; BYTES]) -> G {
    G::from_seed(seed)
}

/// Two words of 32 bits as one, the first of them low.
#[binding]
pub fn joined(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
