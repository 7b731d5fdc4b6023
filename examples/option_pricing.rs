//! Prices two call options by simulating a share's price, week by week, along many random paths.
//!
//! The European option pays on the last price, and the Asian one on the geometric mean of all of
//! them. Both also have a formula, which the example checks the estimates against.
//!
//! `cargo run --release --features rand --example option_pricing -- [PATHS]`

mod common;

use std::f64::consts::TAU;
use std::time::Instant;

use common::Arguments;
use gpu_for::prelude::*;
use rand::rngs::SmallRng;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// The options expire after one year.
const WEEKS: u32 = 52;

#[derive(Clone, Copy, GpuType)]
struct Market {
    spot: f64,
    strike: f64,
    rate: f64,
    volatility: f64,
}

#[gpu_fn]
impl Market {
    /// What the European and the Asian option pay on one path, in today's money.
    fn payoffs(self, rng: &mut impl Rng) -> (f64, f64) {
        let week = 1.0 / f64::from(WEEKS);
        let (mut growth, mut mean_growth) = (0.0, 0.0);
        for _ in 0..WEEKS {
            growth +=
                self.drift() * week + self.volatility * week.sqrt() * rng.sample::<f64, _>(StandardNormal);
            mean_growth += growth * week;
        }
        (self.payoff(growth), self.payoff(mean_growth))
    }

    /// `growth` is the logarithm of the price over the spot price.
    fn payoff(self, growth: f64) -> f64 {
        (self.spot * growth.exp() - self.strike).max(0.0) * (-self.rate).exp()
    }

    fn drift(self) -> f64 {
        self.rate - 0.5 * self.volatility * self.volatility
    }
}

#[derive(Default)]
struct Moments {
    sum: f64,
    squares: f64,
}

fn simulate(market: Market, paths: usize) -> [Moments; 2] {
    let (mut european, mut asian) = (Moments::default(), Moments::default());
    gpu_for!(0..paths, |path| {
        let (on_last, on_mean) = market.payoffs(&mut SmallRng::seed_from_u64(path as u64));
        european.sum += on_last;
        european.squares += on_last * on_last;
        asian.sum += on_mean;
        asian.squares += on_mean * on_mean;
    });
    [european, asian]
}

/// Black's formula for both options. The growth that each pays on is normally distributed.
fn exact_prices(market: Market) -> [f64; 2] {
    let n = f64::from(WEEKS);
    [(1.0, 1.0), ((n + 1.0) / (2.0 * n), (n + 1.0) * (2.0 * n + 1.0) / (6.0 * n * n))].map(
        |(drifts, variances)| {
            let (mean, variance) = (drifts * market.drift(), variances * market.volatility.powi(2));
            let d = ((market.spot / market.strike).ln() + mean) / variance.sqrt();
            let forward = market.spot * (mean + 0.5 * variance).exp();
            (forward * normal_cdf(d + variance.sqrt()) - market.strike * normal_cdf(d)) * (-market.rate).exp()
        },
    )
}

fn normal_cdf(x: f64) -> f64 {
    let series: f64 =
        (1..100).scan(x, |term, k| Some(std::mem::replace(term, *term * x * x / f64::from(2 * k + 1)))).sum();
    0.5 + series * (-0.5 * x * x).exp() / TAU.sqrt()
}

fn main() {
    let usage = "option_pricing [PATHS]";
    let paths = Arguments::parse(usage, |next| next.number("PATHS", 2_000_000, 1000..=4_000_000_000));
    let market = Market { spot: 100.0, strike: 105.0, rate: 0.03, volatility: 0.25 };
    let device = Device::current();

    let start = Instant::now();
    let moments = simulate(market, paths);
    println!("{paths} paths of {WEEKS} weeks on {device}: {:.2?}", start.elapsed());

    for ((name, moments), exact) in ["European", "Asian"].iter().zip(moments).zip(exact_prices(market)) {
        let price = moments.sum / paths as f64;
        let error = ((moments.squares / paths as f64 - price * price) / paths as f64).sqrt();
        println!("{name:<8}  {price:.4} ± {error:.4}, and by the formula {exact:.4}");
        assert!((price - exact).abs() < 4.0 * error, "the {name} estimate is too far from the formula");
    }
    println!("both are within four standard errors");
}
