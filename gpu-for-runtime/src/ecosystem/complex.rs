//! num-complex's `Complex` as a value.

use std::cmp::Ordering;
use std::mem::offset_of;

use num_complex::Complex;

use crate::link::types::{
    Comparison, Decoder, Encoder, GpuType, copy_field_relaxed, in_order, prelude_types,
};
use crate::model::{Field, Layout, Number, Primitive, Ty};

/// The prelude has arithmetic where the parts are floats.
#[derive(Debug)]
struct Complexes;

fn is_float(ty: &Ty) -> bool {
    matches!(ty, Ty::Primitive(Primitive::F32 | Primitive::F64))
}

impl Number for Complexes {
    fn name(&self) -> &'static str {
        "Complex"
    }

    fn has_operators(&self, left: &Ty, right: &Ty) -> bool {
        let [left, right] = [left, right].map(|ty| ty.part_in(self).unwrap_or(ty));
        left == right && is_float(left)
    }

    fn total(&self, method: &str, of: &Ty) -> Option<String> {
        is_float(of.part_in(self)?).then(|| format!("complex_{method}<{of}>"))
    }

    fn conversion(&self, from: &Ty, to: &Ty) -> Option<String> {
        let part = to.part_in(self)?;
        (is_float(part) && from.is_or_borrows(part)).then(|| "complex_of_real".into())
    }
}

prelude_types! {
    [T: GpuType] Complex<T> where T => Ty::of_number(&Complexes, T);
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
