//! `sum` and `product` of half and complex numbers, bit for bit.

use std::iter::{Product, Sum};

use gpu_for::prelude::*;
use half::{bf16, f16};
use num_complex::{Complex32, Complex64};

/// The totals of each prefix, by value and by reference. `Debug` tells the two zeros apart.
fn prefixes_agree<T>(items: &[T])
where
    T: GpuType + Default + std::fmt::Debug + Sum + Product + for<'a> Sum<&'a T> + for<'a> Product<&'a T>,
{
    let mut got = vec![[T::default(); 4]; items.len() + 1];
    gpu_for!(0..got.len(), |n| {
        let head = &items[..n];
        got[n] = [
            head.iter().sum(),
            head.iter().product(),
            (0..n).rev().map(|k| items[k]).sum(),
            head.iter().copied().product(),
        ];
    });
    for (n, got) in got.iter().enumerate() {
        let head = items[..n].iter();
        let want: [T; 4] =
            [head.clone().sum(), head.clone().product(), head.clone().rev().sum(), head.product()];
        assert_eq!(format!("{got:?}"), format!("{want:?}"), "of {n} items");
    }
}

/// Rounding after each step would lose the ones, and overflow on the way to a finite product.
const AWKWARD: [f32; 9] = [2048.0, 1.0, 1.0, 300.7, 0.0013, -0.37, 1.9, -0.0, f32::INFINITY];

#[test]
fn halves_keep_a_wider_total() {
    for items in [&AWKWARD[..], &[-0.0, -0.0, 0.0]] {
        prefixes_agree(&Vec::from_iter(items.iter().map(|&x| f16::from_f32(x))));
        prefixes_agree(&Vec::from_iter(items.iter().map(|&x| bf16::from_f32(x))));
    }
}

#[test]
fn complex_numbers_start_from_zero_and_one() {
    for items in [&AWKWARD[..], &[-0.0, -0.0, 0.0], &[f32::INFINITY, 1.0]] {
        let narrow = Vec::from_iter(items.windows(2).map(|pair| Complex32::new(pair[0], pair[1])));
        prefixes_agree(&narrow);
        prefixes_agree(&Vec::from_iter(
            narrow.iter().map(|z| Complex64::new(z.re.into(), z.im.into()) / 3.0),
        ));
    }
}
