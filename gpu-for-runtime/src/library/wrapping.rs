//! std's `Wrapping` and `Saturating` as values.

use std::num::{Saturating, Wrapping};

use crate::link::types::{GpuType, prelude_types, struct_types};
use crate::model::Ty;

prelude_types! {
    [T: GpuType] Wrapping<T> where T => Ty::Wrapper("Wrapped", T.into());
    [T: GpuType] Saturating<T> where T => Ty::Wrapper("Saturated", T.into());
}

struct_types! {
    [T: GpuType] Wrapping<T> { 0: T } |from| Self(from.field()), ACCUMULATES = true;
    [T: GpuType] Saturating<T> { 0: T } |from| Self(from.field());
}
