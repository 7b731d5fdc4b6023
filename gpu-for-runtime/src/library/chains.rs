//! What the loops of a chain call, beyond what a user's can.

#![allow(dead_code, reason = "the manual does not list these families")]

use std::iter::{self, Product, Sum};

use super::DeviceIterator;
use super::needs::Totals;
use crate::link::operators;
use crate::link::types::{DeviceType, GpuType};

/// `sum` and `product` of at most two items, which unlike std's do not count as an inner loop.
#[allow(missing_docs)]
pub trait BriefTotals: DeviceIterator {
    #[inline(always)]
    fn gpu_for_sum<S: Sum<Self::Item>>(self) -> S {
        self.sum()
    }

    #[inline(always)]
    fn gpu_for_product<P: Product<Self::Item>>(self) -> P {
        self.product()
    }
}

impl<I: DeviceIterator> BriefTotals for I {}

family! {
    mod totals = "The totals of a chain", "";
    trait: [BriefTotals];
    impl[I: DeviceIterator] for I;
    .as_written();
    rows {
        fn gpu_for_sum[S: Sum<Self::Item> + GpuType](self) -> S where [Self::Item: DeviceType] => {Totals<operators::Sum, S, Self::Item>} is("iter_sum"), panics;
        fn gpu_for_product[P: Product<Self::Item> + GpuType](self) -> P where [Self::Item: DeviceType] => {Totals<operators::Product, P, Self::Item>} is("iter_product"), panics;
    }
}

/// The key of `min_by_key`. Calling a method follows any references to it, and those order as it does.
#[allow(missing_docs)]
pub trait Key: GpuType {
    #[inline(always)]
    fn gpu_for_key(&self) -> Self {
        *self
    }
}

impl<T: GpuType> Key for T {}

family! {
    mod keys = "The keys of a chain", "";
    trait: [Key];
    impl[T: GpuType] for T;
    rows {
        fn gpu_for_key(&self) -> Self => is("identity");
    }
}

/// The sum of no items.
#[track_caller]
pub fn empty_sum<S: Sum + GpuType>() -> S {
    check_partial_totals::<S>();
    iter::empty::<S>().sum()
}

/// The product of no items.
#[track_caller]
pub fn empty_product<P: Product + GpuType>() -> P {
    check_partial_totals::<P>();
    iter::empty::<P>().product()
}

/// A library of short floats keeps a wider total until the end. Partial totals of its own types would soon stop growing.
#[track_caller]
fn check_partial_totals<T: GpuType>() {
    assert!(
        !T::WIDENS_TOTALS,
        "gpu-for: a chain cannot keep a total in half precision; write `.map(|x| x.to_f32()).sum::<f32>()`"
    );
}
