//! std's `Wrapping` and `Saturating` as values.

use std::cmp::Ordering;
use std::num::{Saturating, Wrapping};

use crate::link::types::{Comparison, Decoder, Encoder, GpuType, copy_field_relaxed, prelude_types};
use crate::model::{Field, Layout, Number, Ty};

/// The prelude's template of this name, which has arithmetic around a primitive.
#[derive(Debug)]
struct Wrapper(&'static str);

impl Wrapper {
    fn wraps_primitive(&self, ty: &Ty) -> bool {
        ty.part_in(self).and_then(Ty::primitive).is_some()
    }
}

impl Number for Wrapper {
    fn name(&self) -> &'static str {
        self.0
    }

    fn has_operators(&self, left: &Ty, right: &Ty) -> bool {
        self.wraps_primitive(left) && (left == right || right.primitive().is_some())
    }

    fn total(&self, method: &str, of: &Ty) -> Option<String> {
        self.wraps_primitive(of).then(|| format!("iter_{method}<{of}>"))
    }
}

macro_rules! wrappers {
    ($($wrapper:ident => $cuda:literal, $accumulates:literal);*) => {
        $(
            prelude_types! {
                [T: GpuType] $wrapper<T> where T => Ty::of_number(&Wrapper($cuda), T);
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
