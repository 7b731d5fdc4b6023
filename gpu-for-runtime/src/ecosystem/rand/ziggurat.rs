//! The ziggurat method of Marsaglia and Tsang, with 256 layers, for the normal and the exponential distribution.

use std::sync::LazyLock;

use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};

use super::uniform::Script;
use crate::ecosystem::binding::*;

/// For each layer and for the peak: its width, and the density there.
type Layers = [[f64; 2]; 257];

/// rand_distr keeps its tables to itself. But a draw is a share of its layer's width, so a known share shows that.
fn layers(width: impl Fn(u64) -> f64, density: impl Fn(f64) -> f64) -> Layers {
    std::array::from_fn(|layer| {
        let width = if layer == 256 { 0.0 } else { width(layer as u64) };
        [width, density(width)]
    })
}

/// In the top layer no share is accepted at once. This second word then puts the point as low as it can lie.
const LOWEST: u64 = u64::MAX;

static NORMAL: LazyLock<Layers> = LazyLock::new(|| {
    let (word, share) = (1 << 63 | 1 << 12, 2.0 * f64::EPSILON);
    let width = |layer| Script([word | layer, LOWEST].into_iter()).sample::<f64, _>(StandardNormal) / share;
    layers(width, |x| (-x * x / 2.0).exp())
});

static EXPONENTIAL: LazyLock<Layers> = LazyLock::new(|| {
    let width = |layer| Script([layer, LOWEST].into_iter()).sample::<f64, _>(Exp1) / (f64::EPSILON / 2.0);
    layers(width, |x| (-x).exp())
});

/// The top 52 bits of a word as a number from one to two.
#[binding]
fn one_to_two(word: u64) -> f64 {
    f64::from_bits(word >> 12 | 1f64.to_bits())
}

/// The same between zero and one, and neither of those.
#[binding]
fn open_unit(word: u64) -> f64 {
    one_to_two(word) - (1.0 - f64::EPSILON / 2.0)
}

/// Whether a point at a random height in the ragged end of a layer lies under the curve.
#[binding]
fn is_under<G: Rng>(generator: &mut G, bottom: f64, top: f64, density: f64) -> bool {
    top + (bottom - top) * generator.random::<f64>() < density
}

#[binding]
pub fn normal<G: Rng>(generator: &mut G) -> f64 {
    loop {
        let word = generator.next_u64();
        let layer = word as usize & 255;
        let ([width, bottom], [inner, top]) = (NORMAL[layer], NORMAL[layer + 1]);
        let x = (2.0 * one_to_two(word) - 3.0) * width;
        if x.abs() < inner {
            return x;
        } else if layer == 0 {
            return (inner + tail(generator, inner)).copysign(x);
        } else if is_under(generator, bottom, top, (-x * x / 2.0).exp()) {
            return x;
        }
    }
}

/// How far past `start` a normal draw lies, by Marsaglia's rejection from an exponential.
#[binding]
fn tail<G: Rng>(generator: &mut G, start: f64) -> f64 {
    loop {
        let beyond = -open_unit(generator.next_u64()).ln() / start;
        if -2.0 * open_unit(generator.next_u64()).ln() >= beyond * beyond {
            return beyond;
        }
    }
}

#[binding]
pub fn exponential<G: Rng>(generator: &mut G) -> f64 {
    loop {
        let word = generator.next_u64();
        let layer = word as usize & 255;
        let ([width, bottom], [inner, top]) = (EXPONENTIAL[layer], EXPONENTIAL[layer + 1]);
        let x = open_unit(word) * width;
        if x < inner {
            return x;
        } else if layer == 0 {
            return inner - generator.random::<f64>().ln();
        } else if is_under(generator, bottom, top, (-x).exp()) {
            return x;
        }
    }
}
