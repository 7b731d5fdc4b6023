//! Sample values, on which the host's own code is compared with what the device would do.

use std::collections::BTreeSet;
use std::slice;

use crate::base::quiet::attempt;
use crate::link::types::{GpuType, decode, device_bytes};

/// Larger values are not sampled, because each passes through the stack.
const LARGEST: usize = 16 << 10;

/// The value whose bytes on the device are zeros, unless the type is too large or has no value.
pub fn sample<T: GpuType>() -> Option<Box<T>> {
    (T::LAYOUT.size <= LARGEST).then(|| attempt(|| Box::new(decode(&vec![0; T::LAYOUT.size]))))?
}

/// The device's form of a value, in which padding is zero.
pub(super) fn bits<T: GpuType>(value: &T) -> Vec<u8> {
    device_bytes(slice::from_ref(value))
}

/// The integer and the float of this width that stand for `number`.
fn words(number: f64, width: usize) -> [u64; 2] {
    let float = if width == 8 { number.to_bits() } else { (number as f32).to_bits().into() };
    [number as i64 as u64, if width < 4 { number as u64 } else { float }]
}

/// The widths that the scalars of a `T` may have.
fn widths<T: GpuType>() -> impl Iterator<Item = usize> {
    [1, 2, 4, 8].into_iter().filter(|&width| width <= T::LAYOUT.align)
}

/// About `count` values whose scalars are small numbers, the first of them zeros.
pub(super) fn small_values<T: GpuType>(count: usize) -> Vec<T> {
    if const { T::LAYOUT.size > LARGEST } {
        return Vec::new();
    }
    let size = T::LAYOUT.size;
    let mut random = fastrand::Rng::with_seed(1);
    let mut all = BTreeSet::from([vec![0; size]]);
    let kinds: Vec<_> = widths::<T>().flat_map(|width| [(width, 0), (width, 1)]).collect();
    for &(width, kind) in kinds.iter().cycle().take(count) {
        let mut word = || words([0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 4.0, -1.0][random.usize(..8)], width)[kind];
        all.insert((0..size / width).flat_map(|_| word().to_le_bytes().into_iter().take(width)).collect());
    }
    all.iter().filter_map(|bytes| attempt(|| decode(bytes))).collect()
}

/// Calls `visit` with pairs until it returns true, and says whether it did. A type of one byte gets every
/// pair. Others get small values, and values that differ in one scalar by a little, by case, by sign or by a period.
pub(super) fn any_pair<T: GpuType>(mut visit: impl FnMut(&T, &T) -> bool) -> bool {
    if const { T::LAYOUT.size > LARGEST } {
        return false;
    }
    let size = T::LAYOUT.size;
    let mut any_of = |values: &[T]| values.iter().any(|a| values.iter().any(|b| visit(a, b)));
    if size == 1 {
        let distinct =
            BTreeSet::from_iter((0..=255).filter_map(|byte| attempt(|| bits(&decode::<T>(&[byte])))));
        return any_of(&Vec::from_iter(distinct.iter().map(|bytes| decode(bytes))));
    }
    if any_of(&small_values(if size <= 256 { 96 } else { 16 })) {
        return true;
    }
    let sites = widths::<T>().flat_map(|width| (0..size / width).map(move |k| (k * width, width)));
    let sites: Vec<_> = sites.collect();
    let most = (8192 / size).clamp(4, 64);
    for &(offset, width) in sites.iter().step_by(sites.len().div_ceil(most).max(1)) {
        // In an enum a scalar counts only under some tags.
        for filler in [0, 1] {
            let with = |word: u64| {
                let mut bytes = vec![filler; size];
                bytes[offset..][..width].copy_from_slice(&word.to_le_bytes()[..width]);
                attempt(|| decode::<T>(&bytes))
            };
            let groups: &[&[f64]] = &[
                &[0.0, 1.0, 2.0, 3.0, 5.0, 7.0, 10.0, 12.0, 16.0, 24.0, 60.0, 64.0, 100.0, 128.0, 255.0],
                &[b'A'.into(), b'B'.into(), b'a'.into(), b'b'.into(), b' '.into(), b'_'.into(), b'-'.into()],
                &[
                    0.0,
                    -0.0,
                    1.0,
                    -1.0,
                    0.5,
                    1e-30,
                    1.0 + 1e-7,
                    1.0 + 1e-15,
                    180.0,
                    360.0,
                    1000.0,
                    1024.0,
                    f64::NAN,
                ],
            ];
            for (group, kind) in [(0, 0), (1, 0), (2, 0), (2, 1)] {
                let values = groups[group].iter().filter_map(|&number| with(words(number, width)[kind]));
                if (group < 2 || width > 1) && (kind == 0 || width >= 4) && any_of(&Vec::from_iter(values)) {
                    return true;
                }
            }
        }
    }
    false
}
