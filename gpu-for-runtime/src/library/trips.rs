//! The twins that a chain calls where the CPU can pause it. The device has the user's range, and so std's methods.

#![allow(missing_docs, non_snake_case, clippy::type_complexity)]

use std::iter::{Product, Sum};

use super::iterators::iterator::rows;
use super::needs::Totals;
use super::table::Std;
use crate::cpu::Trips;
use crate::link::types::{DeviceType, GpuType};
use crate::link::{Call, operators};

impl<T, F: FnMut(u64) -> T> Trips<F> {
    #[inline(always)]
    pub fn map__needs_gpu_fn<B: DeviceType, G: FnMut(T) -> B>(
        self,
        map: G,
    ) -> Call<Std<rows::map>, Trips<impl FnMut(u64) -> B>> {
        Call::new(self.mapped(map))
    }

    #[inline(always)]
    pub fn fold__needs_gpu_fn<B: DeviceType, G: FnMut(B, T) -> B>(
        self,
        init: B,
        step: G,
    ) -> Call<Std<rows::fold>, B> {
        Call::new(self.fold(init, step))
    }

    #[inline(always)]
    pub fn sum__needs_gpu_fn<S: Sum<T> + GpuType>(
        self,
    ) -> Call<Std<rows::sum, Totals<operators::Sum, S, T>>, S>
    where
        T: DeviceType,
    {
        Call::new(self.total(S::sum, S::sum, S::sum))
    }

    #[inline(always)]
    pub fn product__needs_gpu_fn<P: Product<T> + GpuType>(
        self,
    ) -> Call<Std<rows::product, Totals<operators::Product, P, T>>, P>
    where
        T: DeviceType,
    {
        Call::new(self.total(P::product, P::product, P::product))
    }
}
