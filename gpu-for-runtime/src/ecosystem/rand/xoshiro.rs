//! The generators of Blackman and Vigna, "Scrambled Linear Pseudorandom Number Generators", 2021, and SplitMix64.

use std::ops::{BitXor, Shl};

use rand::rngs::SmallRng;
use rand_xoshiro::*;

use super::seeding::{Words, joined};
use crate::ecosystem::binding::*;

/// `u32` or `u64`.
pub trait Word: Math + PartialEq + BitXor<Output = Self> + Shl<u32, Output = Self> {}

impl Word for u32 {}
impl Word for u64 {}

/// How an output is made from the state.
#[derive(Clone, Copy)]
pub enum Scrambler {
    /// The sum of these two words.
    Plus(usize, usize),
    /// That sum, rotated by so much, plus the first word.
    PlusPlus(usize, usize, u32),
    /// This word times a factor, rotated, times another factor.
    Star(usize, u32, u32, u32),
}

/// A linear engine and its scrambler.
pub trait Engine<W: Word>: Parts<W> + SizedDeviceType {
    /// The paper's `a`, `b` and `c`. Only an engine of two words has the last.
    const SHIFTS: (u32, u32, u32);
    const SCRAMBLER: Scrambler;
    /// How far `next_u32` shifts a word of 64 bits down.
    const DOWN: u32;

    const WORDS: (usize, usize) = match Self::SCRAMBLER {
        Scrambler::Plus(a, b) | Scrambler::PlusPlus(a, b, _) => (a, b),
        Scrambler::Star(word, ..) => (word, word),
    };
    const ROTATION: u32 = match Self::SCRAMBLER {
        Scrambler::Plus(..) => 0,
        Scrambler::PlusPlus(.., rotation) | Scrambler::Star(_, _, rotation, _) => rotation,
    };
    const FACTORS: Option<(u32, u32)> = match Self::SCRAMBLER {
        Scrambler::Star(_, first, _, second) => Some((first, second)),
        _ => None,
    };
}

macro_rules! engines {
    ($($name:ty: [$word:ty; $count:literal], $shifts:expr, $scrambler:expr, $down:literal;)*) => {$(
        local_types! {
            [] $name: [$word; $count] = |linker| outline::<Self>(linker, stringify!($name), fields(&[], $count), answer::<Self, $word>);
        }

        impl Engine<$word> for $name {
            const SHIFTS: (u32, u32, u32) = $shifts;
            const SCRAMBLER: Scrambler = { use Scrambler::*; $scrambler };
            const DOWN: u32 = $down;
        }
    )*};
}

type RandsXoshiro128 = rand::rngs::Xoshiro128PlusPlus;
type RandsXoshiro256 = rand::rngs::Xoshiro256PlusPlus;

engines! {
    SmallRng: [u64; 4], (17, 45, 0), PlusPlus(0, 3, 23), 32;
    RandsXoshiro128: [u32; 4], (9, 11, 0), PlusPlus(0, 3, 7), 0;
    RandsXoshiro256: [u64; 4], (17, 45, 0), PlusPlus(0, 3, 23), 32;
    Xoshiro128Plus: [u32; 4], (9, 11, 0), Plus(0, 3), 0;
    Xoshiro128PlusPlus: [u32; 4], (9, 11, 0), PlusPlus(0, 3, 7), 0;
    Xoshiro128StarStar: [u32; 4], (9, 11, 0), Star(1, 5, 7, 9), 0;
    Xoshiro256Plus: [u64; 4], (17, 45, 0), Plus(0, 3), 32;
    Xoshiro256PlusPlus: [u64; 4], (17, 45, 0), PlusPlus(0, 3, 23), 32;
    Xoshiro256StarStar: [u64; 4], (17, 45, 0), Star(1, 5, 7, 9), 32;
    Xoshiro512Plus: [u64; 8], (11, 21, 0), Plus(0, 2), 32;
    Xoshiro512PlusPlus: [u64; 8], (11, 21, 0), PlusPlus(2, 0, 17), 32;
    Xoshiro512StarStar: [u64; 8], (11, 21, 0), Star(1, 5, 7, 9), 32;
    Xoroshiro64Star: [u32; 2], (26, 9, 13), Star(0, 0x9e37_79bb, 0, 1), 0;
    Xoroshiro64StarStar: [u32; 2], (26, 9, 13), Star(0, 0x9e37_79bb, 5, 5), 0;
    Xoroshiro128Plus: [u64; 2], (24, 16, 37), Plus(0, 1), 32;
    Xoroshiro128PlusPlus: [u64; 2], (49, 21, 28), PlusPlus(0, 1, 17), 0;
    Xoroshiro128StarStar: [u64; 2], (24, 16, 37), Star(0, 5, 7, 9), 0;
}

fn answer<G: Engine<W>, W: Word>(request: &mut Request<'_>) {
    request.offer("next_u32", <G as Steps<W>>::next_half__needs_gpu_fn);
    request.offer("next_u64", <G as Steps<W>>::next_whole__needs_gpu_fn);
    request.offer("seed_from_u64", <G as Steps<W>>::expanded__needs_gpu_fn);
    request.offer("from_words", <G as Steps<W>>::unless_zero__needs_gpu_fn);
}

#[binding(impl<G: Engine<W>, W: Word> Steps<W> for G;)]
trait Steps<W: Word>: Engine<W> {
    fn of_words(words: Words) -> Self {
        let per_word = 8 / size_of::<W>();
        Self::from_parts(|k| cast(words[k / per_word] >> (32 * (k % per_word))))
    }

    fn expanded(seed: u64) -> Self {
        let mut source = SplitMix64::from_parts(|_| seed);
        Self::of_words(std::array::from_fn(|_| source.next_whole()))
    }

    // A state of zeros would never change.
    fn unless_zero(words: Words) -> Self {
        if words == [0; 8] { Self::expanded(0) } else { Self::of_words(words) }
    }

    fn next_half(&mut self) -> u32 {
        (cast::<u64, W>(self.next_word()) >> Self::DOWN) as u32
    }

    fn next_whole(&mut self) -> u64 {
        if size_of::<W>() == 8 { cast(self.next_word()) } else { joined(self.next_half(), self.next_half()) }
    }

    fn next_word(&mut self) -> W {
        let (first, second) = (self.part(Self::WORDS.0), self.part(Self::WORDS.1));
        self.advance();
        match Self::FACTORS {
            Some((inner, outer)) => {
                first.wrapping_mul(cast(inner)).rotate_left(Self::ROTATION).wrapping_mul(cast(outer))
            }
            None if Self::ROTATION == 0 => first.wrapping_add(second),
            None => first.wrapping_add(second).rotate_left(Self::ROTATION).wrapping_add(first),
        }
    }

    fn advance(&mut self) {
        let ((a, b, c), mut s) =
            (Self::SHIFTS, std::array::from_fn::<W, 8, _>(|k| self.part(k % Self::PARTS)));
        let shifted = s[1] << a;
        if Self::PARTS == 2 {
            let mixed = s[0] ^ s[1];
            (s[0], s[1]) = (s[0].rotate_left(a) ^ mixed ^ (mixed << b), mixed.rotate_left(c));
        } else if Self::PARTS == 4 {
            (s[0], s[1], s[2], s[3]) =
                (s[0] ^ s[3] ^ s[1], s[1] ^ s[2] ^ s[0], s[2] ^ s[0] ^ shifted, (s[3] ^ s[1]).rotate_left(b));
        } else {
            s = [
                s[0] ^ s[6],
                s[1] ^ s[2] ^ s[0],
                s[2] ^ s[0],
                s[3] ^ s[4],
                s[4] ^ s[5] ^ s[1],
                s[5] ^ s[1],
                s[6] ^ s[7] ^ s[3] ^ shifted,
                (s[7] ^ s[3]).rotate_left(b),
            ];
        }
        *self = Self::from_parts(|k| s[k]);
    }
}

local_types! {
    [] SplitMix64: [u64; 1] = |linker| outline::<Self>(linker, "SplitMix64", fields(&[], 1), |request| {
        request.offer("next_u32", <Self as Mixes>::next_half__needs_gpu_fn);
        request.offer("next_u64", <Self as Mixes>::next_whole__needs_gpu_fn);
        request.offer("seed_from_u64", <Self as Mixes>::of_word__needs_gpu_fn);
        request.offer("from_words", <Self as Mixes>::of_words__needs_gpu_fn);
    });
}

#[binding(impl Mixes for SplitMix64;)]
trait Mixes: Sized {
    fn of_word(seed: u64) -> Self {
        Self::from_parts(|_| seed)
    }

    fn of_words(words: Words) -> Self {
        Self::of_word(words[0])
    }

    // Steps by the golden ratio, and mixes the result twice.
    fn mixed(&mut self, rounds: [(u32, u64); 2]) -> u64 {
        *self = Self::of_word(self.part(0).wrapping_add(0x9e37_79b9_7f4a_7c15));
        rounds.iter().fold(self.part(0), |word, &(shift, factor)| (word ^ word >> shift).wrapping_mul(factor))
    }

    fn next_half(&mut self) -> u32 {
        (self.mixed([(33, 0x62a9_d9ed_7997_05f5), (28, 0xcb24_d0a5_c88c_35b3)]) >> 32) as u32
    }

    fn next_whole(&mut self) -> u64 {
        let word = self.mixed([(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)]);
        word ^ word >> 31
    }
}
