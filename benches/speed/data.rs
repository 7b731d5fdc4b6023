//! Inputs, and checks of results. baselines/common.cuh makes the same inputs and digests.

use std::fmt::Debug;

use gpu_for::prelude::*;

/// A hash of a position.
#[gpu_fn]
pub fn mix(i: usize) -> u32 {
    let h = (i as u32).wrapping_mul(2_654_435_761);
    let h = (h ^ (h >> 15)).wrapping_mul(2_246_822_519);
    h ^ (h >> 13)
}

/// A scattered number in `0.0..1.0`.
#[gpu_fn]
pub fn unit(i: usize) -> f32 {
    (mix(i) >> 8) as f32 / 16_777_216.0
}

/// `unit(i + offset)` for each `i`, made on the device.
pub fn units(len: usize, offset: usize) -> GpuVec<f32> {
    let mut values = GpuVec::filled(len, 0.0f32);
    gpu_for!(0..len, |i| values[i] = unit(i + offset));
    values
}

/// The positions at which a result is checked.
fn samples(len: usize) -> Vec<usize> {
    (0..256).map(|k| k * 2_654_435_761 % len).collect()
}

/// Checks a sample of a result against what the host computes, and returns its digest.
#[track_caller]
pub fn check<T: GpuType>(
    result: &GpuVec<T>,
    number: impl Fn(T) -> f64,
    expected: impl Fn(usize) -> f64,
) -> f64 {
    for (position, value) in samples(result.len()).into_iter().zip(sampled(result)) {
        assert_close(number(value), expected(position));
    }
    digest_of(result, number)
}

/// The same for a loop that keeps Rust's bits, whose samples must be equal.
#[track_caller]
pub fn check_equal<T>(result: &GpuVec<T>, expected: impl Fn(usize) -> T) -> f64
where
    T: GpuType + PartialEq + Debug + Into<f64>,
{
    assert_samples_equal(result, expected);
    digest_of(result, T::into)
}

#[track_caller]
pub fn assert_samples_equal<T: GpuType + PartialEq + Debug>(
    result: &GpuVec<T>,
    expected: impl Fn(usize) -> T,
) {
    for (position, value) in samples(result.len()).into_iter().zip(sampled(result)) {
        assert_eq!(value, expected(position), "at {position}");
    }
}

/// The same as `check` for sums whose terms cancel, so that an error is not in proportion to the result.
#[track_caller]
pub fn check_within(result: &GpuVec<f32>, tolerance: f64, expected: impl Fn(usize) -> f64) -> f64 {
    for (position, value) in samples(result.len()).into_iter().zip(sampled(result)) {
        let expected = expected(position);
        assert!(
            (f64::from(value) - expected).abs() <= tolerance,
            "got {value} at {position}, expected {expected}"
        );
    }
    digest_of(result, f64::from)
}

/// Gathers the samples on the device, so that the whole array need not come home.
fn sampled<T: GpuType>(result: &GpuVec<T>) -> Vec<T> {
    let positions = samples(result.len());
    let mut picked = vec![result.read(0); positions.len()];
    gpu_for!(0..positions.len(), |k| picked[k] = result[positions[k]]);
    picked
}

/// A number that two programs share only if their results agree.
pub fn digest_of<T: GpuType>(result: &GpuVec<T>, number: impl Fn(T) -> f64) -> f64 {
    weighted(sampled(result).into_iter().map(number))
}

/// The digest of a result on the host.
pub fn digest(result: &[i32]) -> f64 {
    weighted(samples(result.len()).into_iter().map(|position| result[position].into()))
}

fn weighted(values: impl Iterator<Item = f64>) -> f64 {
    values.enumerate().map(|(k, value)| value.abs() * (1 + k % 7) as f64).sum()
}

/// Allows for another order of additions, and for approximate functions.
#[track_caller]
pub fn assert_close(got: f64, expected: f64) {
    assert!((got - expected).abs() <= 2e-5 * expected.abs() + 1e-6, "got {got}, expected {expected}");
}
