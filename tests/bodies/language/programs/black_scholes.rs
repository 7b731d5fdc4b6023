//! Black-Scholes: Hull's worked example (4.76, 0.81) and Haug's (2.1334); parity and implied volatility on a book.

use gpu_for::prelude::*;
use std::f64::consts::TAU;

#[derive(Clone, Copy, GpuType)]
enum Kind {
    Call,
    Put,
}

#[derive(Clone, Copy, GpuType)]
struct Contract {
    kind: Kind,
    spot: f64,
    strike: f64,
    rate: f64,
    years: f64,
}

#[gpu_fn]
fn density(x: f64) -> f64 {
    (-0.5 * x * x).exp() / TAU.sqrt()
}

#[gpu_fn]
fn normal_cdf(x: f64) -> f64 {
    if x.abs() > 8.0 {
        return 0.5 + 0.5f64.copysign(x);
    }
    let (mut sum, mut term, mut odd) = (x, x, 1.0);
    while term.abs() > f64::EPSILON * sum.abs() {
        odd += 2.0;
        term *= x * x / odd;
        sum += term;
    }
    sum.mul_add(density(x), 0.5)
}

#[gpu_fn]
impl Contract {
    fn price_and_vega(&self, vol: f64) -> (f64, f64) {
        let spread = vol * self.years.sqrt();
        let d1 = ((self.spot / self.strike).ln() + (self.rate + 0.5 * vol.powi(2)) * self.years) / spread;
        let d2 = d1 - spread;
        let discounted = self.strike * (-self.rate * self.years).exp();
        let price = match self.kind {
            Kind::Call => self.spot * normal_cdf(d1) - discounted * normal_cdf(d2),
            Kind::Put => discounted * normal_cdf(-d2) - self.spot * normal_cdf(-d1),
        };
        (price, self.spot * density(d1) * self.years.sqrt())
    }

    fn implied_vol(&self, quote: f64) -> Option<f64> {
        let mut vol = 0.5;
        for _ in 0..50 {
            let (price, vega) = self.price_and_vega(vol);
            if (price - quote).abs() < 1e-11 {
                return Some(vol);
            }
            vol = (vol - (price - quote) / vega).clamp(0.01, 3.0);
        }
        None
    }
}

fn prices(book: &[Contract], vols: &[f64]) -> Vec<f64> {
    // An assert in a body panics on the host, as the serial loop would.
    let mut out = vec![0.0; book.len()];
    gpu_for!(0..book.len(), |i| {
        assert!(vols[i] > 0.0, "volatility must be positive");
        out[i] = book[i].price_and_vega(vols[i]).0;
    });
    out
}

#[test]
fn agrees_with_serial_rust() {
    let hull = Contract { kind: Kind::Call, spot: 42.0, strike: 40.0, rate: 0.1, years: 0.5 };
    let haug = Contract { kind: Kind::Call, spot: 60.0, strike: 65.0, rate: 0.08, years: 0.25 };
    let got = prices(&[hull, Contract { kind: Kind::Put, ..hull }, haug], &[0.2, 0.2, 0.3]);
    assert_eq!(format!("{:.6} {:.6} {:.4}", got[0], got[1], got[2]), "4.759422 0.808599 2.1334");

    let n = if cfg!(debug_assertions) { 2_000 } else { 50_000 };
    let book: Vec<Contract> = (0..n / 2)
        .map(|i| Contract {
            strike: 34.0 + (i % 101) as f64 * 0.15,
            years: 0.5 + (i % 37) as f64 * 0.05,
            ..hull
        })
        .flat_map(|call| [call, Contract { kind: Kind::Put, ..call }])
        .collect();
    let vols: Vec<f64> = (0..n).map(|i| 0.15 + (i / 2 % 23) as f64 * 0.02).collect();
    let mut quotes = prices(&book, &vols);
    for (c, pair) in book.iter().step_by(2).zip(quotes.chunks(2)) {
        let forward = c.spot - c.strike * (-c.rate * c.years).exp();
        assert!((pair[0] - pair[1] - forward).abs() < 1e-11, "put-call parity");
    }

    quotes[0] = 2.0 * hull.spot;
    let mut implied = vec![Some(0.0); n];
    gpu_for!(0..n, |i| implied[i] = book[i].implied_vol(quotes[i]));
    assert_eq!(implied[0], None, "no volatility prices a call above the stock");
    for (got, want) in implied.iter().zip(&vols).skip(1) {
        assert!(got.is_some_and(|v| (v - want).abs() < 1e-8), "{got:?} vs {want}");
    }
}
