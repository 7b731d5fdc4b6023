//! num-complex's `Complex` as a value.

use std::cmp::Ordering;
use std::mem::offset_of;

use num_complex::Complex;

use crate::link::Linker;
use crate::link::types::{Comparison, Decoder, DeviceType, Encoder, GpuType, copy_field_relaxed, in_order};
use crate::model::{Field, Layout};

#[diagnostic::do_not_recommend]
// SAFETY: the prelude defines this C++ type to match.
unsafe impl<T: GpuType> DeviceType for Complex<T> {
    fn cuda_type(linker: &mut Linker) -> String {
        format!("Complex<{}>", T::cuda_type(linker))
    }
    fn link_comparison(linker: &mut Linker, how: Comparison) {
        T::link_comparison(linker, how);
    }
}

// SAFETY: the prelude's type is a C struct of the same two fields, as `of_struct` computes.
unsafe impl<T: GpuType> GpuType for Complex<T> {
    const LAYOUT: Layout = Layout::of_struct::<Self>(&[
        Field::of::<T>(offset_of!(Self, re)),
        Field::of::<T>(offset_of!(Self, im)),
    ]);
    crate::__held_by_copy!();

    #[inline]
    fn encode(&self, to: &mut Encoder<'_>) {
        to.field(&self.re);
        to.field(&self.im);
    }
    #[inline]
    fn decode(from: &mut Decoder<'_>) -> Self {
        Self::new(from.field(), from.field())
    }
    #[inline(always)]
    unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self) {
        // SAFETY: the caller's promise covers each field.
        unsafe {
            copy_field_relaxed::<Self, T, LOAD>(from, to, offset_of!(Self, re));
            copy_field_relaxed::<Self, T, LOAD>(from, to, offset_of!(Self, im));
        }
    }
    fn device_order(&self, other: &Self, how: Comparison) -> Option<Ordering> {
        in_order([self.re.device_order(&other.re, how), self.im.device_order(&other.im, how)])
    }
}
