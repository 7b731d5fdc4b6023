//! std's `Wrapping` and `Saturating` as values.

use std::num::{Saturating, Wrapping};

use crate::link::types::{GpuType, prelude_types, struct_types};
use crate::model::{Number, Ty};

prelude_types! {
    [T: GpuType] Wrapping<T> where T => Ty::of_number(&Wrapper("Wrapped"), T);
    [T: GpuType] Saturating<T> where T => Ty::of_number(&Wrapper("Saturated"), T);
}

struct_types! {
    [T: GpuType] Wrapping<T> { 0: T } |from| Self(from.field()), ACCUMULATES = true;
    [T: GpuType] Saturating<T> { 0: T } |from| Self(from.field());
}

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
