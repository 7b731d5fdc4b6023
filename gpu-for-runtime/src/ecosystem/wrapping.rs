//! std's `Wrapping` and `Saturating` as values.

use std::cmp::Ordering;
use std::num::{Saturating, Wrapping};

use crate::link::Linker;
use crate::link::types::{Comparison, Decoder, DeviceType, Encoder, GpuType, copy_field_relaxed};
use crate::model::{Field, Layout};

macro_rules! wrappers {
    ($($wrapper:ident => $cuda:literal, $accumulates:literal);*) => {
        $(
            #[diagnostic::do_not_recommend]
            // SAFETY: the prelude defines this C++ type to match.
            unsafe impl<T: GpuType> DeviceType for $wrapper<T> {
                fn cuda_type(linker: &mut Linker) -> String {
                    format!("{}<{}>", $cuda, T::cuda_type(linker))
                }
                fn link_comparison(linker: &mut Linker, how: Comparison) {
                    T::link_comparison(linker, how);
                }
            }

            // SAFETY: both sides are one `T`.
            unsafe impl<T: GpuType> GpuType for $wrapper<T> {
                const LAYOUT: Layout = Layout::of_struct::<Self>(&[Field::of::<T>(0)]);
                const ACCUMULATES: bool = $accumulates;
                crate::__held_by_copy!();

                #[inline]
                fn encode(&self, to: &mut Encoder<'_>) {
                    to.field(&self.0);
                }
                #[inline]
                fn decode(from: &mut Decoder<'_>) -> Self {
                    Self(from.field())
                }
                #[inline(always)]
                unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self) {
                    // SAFETY: the caller's promise covers the field.
                    unsafe { copy_field_relaxed::<Self, T, LOAD>(from, to, 0) }
                }
                fn device_order(&self, other: &Self, how: Comparison) -> Option<Ordering> {
                    self.0.device_order(&other.0, how)
                }
            }
        )*
    };
}
wrappers!(Wrapping => "Wrapped", true; Saturating => "Saturated", false);
