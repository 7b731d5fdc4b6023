//! Measures how far the transcendental functions are from the host's, against the manual's bounds.

use gpu_for::prelude::*;

use super::compare::pairs;
use super::manual::PAGE;
use crate::harness::note;

/// The manual's bound for this function, from the row that names it.
fn documented_ulps(function: &str, column: usize) -> u64 {
    let table = PAGE.split("## Accuracy").nth(1).unwrap();
    let row = table.lines().find(|row| row.starts_with('|') && row.contains(&format!("`{function}`")));
    row.unwrap_or_else(|| panic!("no bound for {function}"))
        .split('|')
        .nth(2 + column)
        .unwrap()
        .trim()
        .parse()
        .unwrap()
}

/// Pairs of arguments of every size, and many between -1 and 1 and near ±1, where errors grow.
fn samples(count: usize, largest_exponent: f64) -> Vec<(f64, f64)> {
    let mut state = 1u64;
    let mut uniform = move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    };
    let mut draw = |kind| match kind % 5 {
        0 => uniform(),
        1 => uniform() * 8.0,
        2 => uniform() * 120.0,
        3 => (1.0 + uniform().powi(9)).copysign(uniform()),
        _ => (uniform() * largest_exponent).exp2().copysign(uniform()),
    };
    let special = [0.0, -0.0, 0.5, 1.0, -1.0, 2.0, -3.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    pairs(&special, &special).into_iter().chain((0..count).map(|k| (draw(k), draw(k / 5)))).collect()
}

macro_rules! measure {
    ($name:ident, $type:ty, $column:literal) => {
        measure!($name, $type, $column, |x, y| [
            "cbrt": x.cbrt(), "exp": x.exp(), "exp2": x.exp2(), "exp_m1": x.exp_m1(), "ln": x.ln(), "ln_1p": x.ln_1p(),
            "log2": x.log2(), "log10": x.log10(), "log": x.log(y), "powf": x.powf(y), "hypot": x.hypot(y),
            "sin": x.sin(), "cos": x.cos(), "sin_cos": x.sin_cos().0, "sin_cos": x.sin_cos().1, "tan": x.tan(),
            "asin": x.asin(), "acos": x.acos(), "atan": x.atan(), "atan2": x.atan2(y),
            "sinh": x.sinh(), "cosh": x.cosh(), "tanh": x.tanh(), "asinh": x.asinh(), "acosh": x.acosh(), "atanh": x.atanh(),
            "erf": x.erf(), "erfc": x.erfc(), "rsqrt": x.rsqrt()
        ]);
    };
    ($name:ident, $type:ty, $column:literal, |$x:ident, $y:ident| [$($function:literal: $value:expr),*]) => {
        #[test]
        fn $name() {
            const FUNCTIONS: &[&str] = &[$($function),*];
            let count = if Device::current().is_gpu() && !crate::harness::on_simulator() { 500_000 } else { 5_000 };
            let inputs: Vec<($type, $type)> =
                samples(count, <$type>::MAX_EXP.into()).iter().map(|&(x, y)| (x as $type, y as $type)).collect();
            let mut results = vec![[0.0; FUNCTIONS.len()]; inputs.len()];
            gpu_for!(0..inputs.len(), |i| {
                let ($x, $y) = inputs[i];
                results[i] = [$($value),*];
            });

            // Neighbouring floats have neighbouring ranks.
            let rank = |x: $type| i128::from(x.abs().to_bits()) * if x.is_sign_negative() { -1 } else { 1 };
            let mut worst = [(0, 0); FUNCTIONS.len()];
            for (sample, (&($x, $y), got)) in inputs.iter().zip(&results).enumerate() {
                for (k, want) in [$($value),*].into_iter().enumerate() {
                    let ulps = match (got[k].is_nan(), want.is_nan()) {
                        (true, true) => 0,
                        (false, false) => rank(got[k]).abs_diff(rank(want)),
                        _ => u128::MAX,
                    };
                    worst[k] = worst[k].max((ulps, sample));
                }
            }
            let figures: Vec<_> = FUNCTIONS.iter().zip(worst).map(|(name, (ulps, _))| format!("{name} {ulps}")).collect();
            if Device::current().is_gpu() {
                note(&format!("ULPs of {} on {}: {}", stringify!($type), Device::current(), figures.join(", ")));
            }
            for (name, (ulps, sample)) in FUNCTIONS.iter().zip(worst) {
                assert!(ulps <= documented_ulps(name, $column).into(), "{name} is {ulps} ULPs off at {:?}", inputs[sample]);
            }
        }
    };
}

measure!(of_f32, f32, 0);
measure!(of_f64, f64, 1);

#[test]
fn the_host_gives_known_values() {
    assert!((0.5f64.erf() - 0.5204998778130465).abs() < 1e-15);
    assert!((5.0f64.erfc() / 1.537459794428035e-12 - 1.0).abs() < 1e-14);
    assert!((0.5f32.erf() - 0.5204999).abs() < 1e-7);
    assert_eq!(16.0f32.rsqrt(), 0.25);
}
