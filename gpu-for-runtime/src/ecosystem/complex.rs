//! num-complex's `Complex` as a value.

use num_complex::Complex;

use crate::link::types::{GpuType, prelude_types, struct_types};
use crate::model::{Number, Primitive, Ty};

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

struct_types! {
    [T: GpuType] Complex<T> { re: T, im: T } |from| Self::new(from.field(), from.field());
}
