//! O'Neill's permuted congruential generators. The parts are the state and the increment.

use rand_pcg::{Pcg32, Pcg64, Pcg64Dxsm, Pcg64Mcg};

use super::seeding::{Words, joined};
use crate::ecosystem::binding::*;

/// A congruential generator.
pub trait Congruential<W: Math>: Parts<W> + SizedDeviceType {
    const MULTIPLIER: W;
}

const SHORT_MULTIPLIER: u64 = 6_364_136_223_846_793_005;
const LONG_MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;
const CHEAP_MULTIPLIER: u64 = 0xda94_2042_e4dd_58b5;

macro_rules! generators {
    ($($name:ident: $word:ty, $multiplier:expr, $next_u32:ident, $next_u64:ident, $from_words:ident;)*) => {$(
        local_types! {
            [] $name: [$word; 2] = |linker| outline::<Self>(linker, stringify!($name), fields(&["state", "increment"], 2), |request| {
                request.offer("next_u32", Self::$next_u32);
                request.offer("next_u64", Self::$next_u64);
                request.offer("from_words", Self::$from_words);
                offer!(request, "seed_from_u64" => expanded<Self>);
            });
        }

        impl Congruential<$word> for $name {
            const MULTIPLIER: $word = $multiplier;
        }
    )*};
}

generators! {
    Pcg32: u64, SHORT_MULTIPLIER, xsh_rr__needs_gpu_fn, two_xsh_rr__needs_gpu_fn, of_words__needs_gpu_fn;
    Pcg64: u128, LONG_MULTIPLIER, low_half__needs_gpu_fn, xsl_rr__needs_gpu_fn, of_words__needs_gpu_fn;
    Pcg64Mcg: u128, LONG_MULTIPLIER, low_half__needs_gpu_fn, xsl_rr__needs_gpu_fn, of_state__needs_gpu_fn;
    Pcg64Dxsm: u128, CHEAP_MULTIPLIER as u128, low_half__needs_gpu_fn, dxsm__needs_gpu_fn, of_words__needs_gpu_fn;
}

/// rand's way from one number to a seed: the outputs of a `Pcg32` with an increment of its own.
#[binding]
fn expanded<G: SizedDeviceType + super::seeding::Offered>(seed: u64) -> G {
    let mut source = Pcg32::from_parts(|k| if k == 0 { seed } else { 0xa176_54e4_6fbe_17f3 });
    source.advance();
    G::from_words(std::array::from_fn(|k| if k < 4 { source.two_xsh_rr() } else { 0 }))
}

#[binding(impl<G: Congruential<W>, W: Math> Steps<W> for G;)]
pub trait Steps<W: Math>: Congruential<W> {
    fn advance(&mut self) {
        *self.part_mut(0) = self.part(0).wrapping_mul(Self::MULTIPLIER).wrapping_add(self.part(1));
    }

    fn started(state: u128, increment: u128) -> Self {
        let increment = increment | 1;
        let mut generator =
            Self::from_parts(|k| cast(if k == 0 { state.wrapping_add(increment) } else { increment }));
        generator.advance();
        generator
    }

    fn of_words(words: Words) -> Self {
        let wide = |k: usize| {
            if size_of::<W>() == 8 {
                u128::from(words[k])
            } else {
                u128::from(words[2 * k + 1]) << 64 | u128::from(words[2 * k])
            }
        };
        Self::started(wide(0), wide(1))
    }
}

#[binding(impl Short for Pcg32;)]
trait Short {
    fn xsh_rr(&mut self) -> u32 {
        let state = self.part(0);
        self.advance();
        (((state >> 18 ^ state) >> 27) as u32).rotate_right((state >> 59) as u32)
    }

    fn two_xsh_rr(&mut self) -> u64 {
        joined(self.xsh_rr(), self.xsh_rr())
    }
}

#[binding(impl Long for Pcg64, Pcg64Mcg, Pcg64Dxsm;)]
trait Long: Steps<u128> + rand::Rng {
    fn xsl_rr(&mut self) -> u64 {
        self.advance();
        let state = self.part(0);
        ((state >> 64 ^ state) as u64).rotate_right((state >> 122) as u32)
    }

    fn dxsm(&mut self) -> u64 {
        let (high, low) = ((self.part(0) >> 64) as u64, self.part(0) as u64);
        self.advance();
        let mixed = (high ^ high >> 32).wrapping_mul(CHEAP_MULTIPLIER);
        (mixed ^ mixed >> 48).wrapping_mul(low | 1)
    }

    fn low_half(&mut self) -> u32 {
        self.next_u64() as u32
    }

    fn of_state(words: Words) -> Self {
        Self::from_parts(|k| if k == 0 { u128::from(words[1]) << 64 | u128::from(words[0]) | 1 } else { 0 })
    }
}

#[binding("`Pcg32`, `Pcg64`, `Pcg64Dxsm` and `Pcg64Mcg`", impl Streams<u64> for Pcg32; impl Streams<u128> for Pcg64, Pcg64Dxsm;)]
pub trait Streams<W: Math>: Steps<W> {
    fn new(state: W, stream: W) -> Self {
        Self::started(cast(state), cast::<u128, W>(stream) << 1)
    }
}

#[binding("`Pcg32`, `Pcg64`, `Pcg64Dxsm` and `Pcg64Mcg`", impl Multiplicative for Pcg64Mcg;)]
pub trait Multiplicative: Sized {
    fn new(state: u128) -> Self {
        Self::from_parts(|k| if k == 0 { state | 1 } else { 0 })
    }
}
