//! Every generator and every draw gives the host's stream.

use gpu_for::prelude::*;
use rand::distr::{Distribution, StandardUniform};
use rand::rngs::SmallRng;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::{Exp, Exp1, Normal, StandardNormal};
use rand_pcg::{Pcg32, Pcg64, Pcg64Dxsm, Pcg64Mcg};
use rand_xoshiro::*;

use crate::compare::{Source, inputs};

/// Enough words for every part of a state to show.
#[gpu_fn]
fn stream<R: Rng>(mut rng: R) -> (u64, u32) {
    let words = (0..9).fold(0, |all: u64, _| all.rotate_left(9) ^ rng.next_u64());
    (words, rng.next_u32())
}

#[gpu_fn]
fn seeded<R: Rng + SeedableRng>(seed: u64) -> [(u64, u32); 2] {
    [stream(R::seed_from_u64(seed)), stream(R::from_rng(&mut Pcg32::new(seed, 3)))]
}

#[test]
fn every_generator() {
    compare!(inputs(Source::word), |seed| [
        seeded::<SmallRng>(seed),
        seeded::<rand::rngs::Xoshiro128PlusPlus>(seed),
        seeded::<rand::rngs::Xoshiro256PlusPlus>(seed),
        seeded::<Xoshiro128Plus>(seed),
        seeded::<Xoshiro128PlusPlus>(seed),
        seeded::<Xoshiro128StarStar>(seed),
        seeded::<Xoshiro256Plus>(seed),
        seeded::<Xoshiro256PlusPlus>(seed),
        seeded::<Xoshiro256StarStar>(seed),
        seeded::<Xoshiro512Plus>(seed),
        seeded::<Xoshiro512PlusPlus>(seed),
        seeded::<Xoshiro512StarStar>(seed),
        seeded::<Xoroshiro64Star>(seed),
        seeded::<Xoroshiro64StarStar>(seed),
        seeded::<Xoroshiro128Plus>(seed),
        seeded::<Xoroshiro128PlusPlus>(seed),
        seeded::<Xoroshiro128StarStar>(seed),
        seeded::<SplitMix64>(seed),
        seeded::<Pcg32>(seed),
        seeded::<Pcg64>(seed),
        seeded::<Pcg64Dxsm>(seed),
        seeded::<Pcg64Mcg>(seed),
    ]);
}

#[test]
fn other_ways_to_seed() {
    compare!(inputs(Source::word), |seed| [
        // Some of these seeds are all zeros.
        stream(SmallRng::from_seed([seed as u8; 32])),
        stream(Xoshiro128Plus::from_seed(std::array::from_fn(|k| (seed >> k) as u8))),
        stream(Xoroshiro64Star::from_seed(seed.to_le_bytes())),
        stream(SplitMix64::from_seed(seed.to_le_bytes())),
        stream(Pcg32::from_seed([seed as u8; 16])),
        stream(Pcg64::new(u128::from(seed) << 40, u128::from(!seed) << 64)),
        stream(Pcg64Dxsm::new(seed.into(), 7)),
        stream(Pcg64Mcg::new(seed.into())),
        stream::<SmallRng>(SeedableRng::seed_from_u64(seed)),
    ]);
}

/// Each draw is followed by a word, which shows how many it took.
macro_rules! draws {
    ($generator:ty, |$rng:ident, $seed:ident| [$($draw:expr),* $(,)?] $($within:tt)*) => {
        compare!(inputs(Source::word), |$seed| [$({
            let mut $rng = <$generator>::seed_from_u64($seed);
            ($draw, $rng.next_u32())
        }),*] $($within)*)
    };
}

#[test]
fn every_kind_of_draw() {
    draws!(Xoshiro128PlusPlus, |rng, seed| [
        ((rng.random::<u8>(), rng.random::<i16>()), (rng.random::<u32>(), rng.random::<i64>())),
        ((rng.random::<u128>(), rng.random::<bool>()), (rng.random::<f32>(), rng.random::<f64>())),
        (rng.random::<[f32; 3]>(), rng.random::<(u8, f64)>()),
        [
            rng.random_bool(0.3),
            rng.random_bool(1.0),
            rng.random_bool(0.0),
            rng.random_ratio(2, 3),
            rng.random_ratio(4, 4)
        ],
        (rng.random_range(-100..100i8), rng.random_range(0..=u8::MAX)),
        (rng.random_range(i16::MIN..=i16::MAX), rng.random_range(..1000u16)),
        [rng.random_range(1..3_000_000_000u32), rng.random_range(..=u32::MAX), rng.random_range(7..8)],
        [rng.random_range(i64::MIN..9), rng.random_range(-5..=5), rng.random_range(i64::MIN..=i64::MAX)],
        [
            rng.random_range(0..10usize),
            rng.random_range(0..1 << 32),
            rng.random_range(0..=u32::MAX as usize),
            rng.random_range(..=seed as usize)
        ],
        (rng.random_range(-1.5..2.5f32), rng.random_range(0.1..=0.7f64)),
    ]);
}

#[test]
fn distributions() {
    let (normal, exp) = (Normal::new(3.0f32, 0.5).unwrap(), Exp::new(0.3f64).unwrap());
    // Only a draw from the far tail takes a logarithm.
    draws!(SmallRng, |rng, seed| [
        (0..200).map(|_| rng.sample::<f64, _>(StandardNormal)).sum::<f64>(),
        (0..200).map(|_| rng.sample::<f64, _>(Exp1)).sum::<f64>(),
    ] within 1e-14);
    draws!(SmallRng, |rng, seed| [
        (0..200).map(|_| rng.sample::<f32, _>(StandardNormal)).sum::<f32>(),
        (0..200).map(|_| rng.sample::<f32, _>(&Exp1)).sum::<f32>(),
        [
            normal.sample(&mut rng),
            rng.sample(normal),
            normal.mean(),
            normal.std_dev(),
            Exp::new(2.0).unwrap().sample(&mut rng)
        ],
        (exp.sample(&mut rng) as f32, Normal::new(1.0, 2.0f64).unwrap().sample(&mut rng) as f32),
        rng.sample::<u16, _>(StandardUniform),
    ]);
}

#[test]
fn panics_have_the_hosts_messages() {
    agree!(vec![-1.0, 0.0, 2.0, f64::INFINITY, f64::NAN], |x| [
        SmallRng::seed_from_u64(1).random_bool(x),
        SmallRng::seed_from_u64(1).random_ratio(x as u32, 1),
        SmallRng::seed_from_u64(1).random_range(0.0..x),
        SmallRng::seed_from_u64(1).random_range(0..=x as i32),
        Normal::new(0.0, x).unwrap().mean(),
        Exp::new(x).map(|_| 1).unwrap(),
    ]);
}

#[test]
fn a_generator_passes_through_any_helper() {
    #[gpu_fn]
    fn unsized_bound<R: Rng + ?Sized>(rng: &mut R) -> f32 {
        rng.random()
    }

    #[gpu_fn]
    fn reborrowed(mut rng: &mut impl RngExt) -> f32 {
        unsized_bound(&mut rng) + unsized_bound(rng)
    }

    #[gpu_fn]
    fn from_any<R, D>(distribution: &D, rng: &mut R) -> f64
    where
        R: Rng,
        D: Distribution<f64>,
    {
        distribution.sample(rng)
    }

    #[gpu_fn]
    fn by_name(rng: &mut SmallRng) -> u8 {
        let mut copy = rng.clone();
        u8::from(copy == *rng) + copy.random_range(0..9)
    }

    draws!(SmallRng, |rng, seed| [
        reborrowed(&mut rng),
        from_any(&StandardUniform, &mut rng),
        by_name(&mut rng)
    ]);
}
