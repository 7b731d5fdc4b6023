//! std's `Wrapping` and `Saturating` as values, and its `Reverse` as a local.

use std::cmp::Reverse;
use std::num::{Saturating, Wrapping};

use crate::link::types::{DeviceType, GpuType, prelude_types, struct_types};
use crate::model::Ty;

prelude_types! {
    [T: GpuType] Wrapping<T> where T => Ty::Wrapper("Wrapped", T.into());
    [T: GpuType] Saturating<T> where T => Ty::Wrapper("Saturated", T.into());
    [T: DeviceType] Reverse<T> where T => Ty::Wrapper("Reversed", T.into());
}

struct_types! {
    [T: GpuType] Wrapping<T> { 0: T } |from| Self(from.field()), ACCUMULATES = true;
    [T: GpuType] Saturating<T> { 0: T } |from| Self(from.field());
}
