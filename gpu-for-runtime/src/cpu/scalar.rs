//! Casts between a type parameter and the primitive that it is found to be. Each test is a constant, so an
//! optimised build keeps nothing of them.

use std::mem::{transmute_copy, zeroed};

use super::arithmetic::{identity, is_integer};
use crate::link::types::GpuType;
use crate::model::summary::Accumulation;

/// A primitive type. None has a lifetime, which `typeid` would ignore.
pub(crate) trait Scalar: GpuType {
    /// # Panics
    /// If `T` is another type.
    #[inline(always)]
    fn of<T: GpuType>(value: T) -> Self {
        assert!(const { is_same_primitive::<Self, T>() });
        // SAFETY: the types are the same.
        unsafe { transmute_copy(&value) }
    }

    /// The reverse of [`Self::of`].
    #[inline(always)]
    fn to<T: GpuType>(self) -> T {
        assert!(const { is_same_primitive::<Self, T>() });
        // SAFETY: the types are the same.
        unsafe { transmute_copy(&self) }
    }

    /// The value, if `T` is this type.
    #[inline(always)]
    fn from_any<T>(value: &T) -> Option<Self> {
        // SAFETY: the types are the same.
        if typeid::of::<T>() == typeid::of::<Self>() { Some(unsafe { transmute_copy(value) }) } else { None }
    }

    /// The reverse of [`Self::from_any`].
    #[inline(always)]
    fn into_any<T>(self) -> Option<T> {
        // SAFETY: the types are the same.
        if typeid::of::<T>() == typeid::of::<Self>() { Some(unsafe { transmute_copy(&self) }) } else { None }
    }
}

macro_rules! scalars {
    ($($primitive:ty),*) => {$(
        impl Scalar for $primitive {}
    )*};
}
scalars!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, bool, char);

const fn is_same_primitive<A: GpuType, B: GpuType>() -> bool {
    matches!((A::LAYOUT.primitive, B::LAYOUT.primitive), (Some(a), Some(b)) if a as u8 == b as u8)
}

/// A function that runs the user's `+=` or `-=` on integers that make it overflow, so that it panics on its own
/// line. `None` if the operation captures anything, and the function does nothing unless `V` is `T` or `&T`.
pub(super) fn overflowing<T: GpuType, V, F: FnOnce(&mut T, V) + Copy>(_: F) -> Option<fn(Accumulation)> {
    if const { !is_integer::<T>() || size_of::<F>() > 0 } {
        return None;
    }
    Some(|how| {
        let (least, most) = (identity::<T>(Accumulation::Max), identity::<T>(Accumulation::Min));
        let mut target = if how == Accumulation::Add { most } else { least };
        // SAFETY: there was an `F`, which is `Copy` and has no bytes. `V` is the type that it is copied
        // from, and an operation that captures nothing cannot keep the reference.
        unsafe {
            if typeid::of::<V>() == typeid::of::<T>() {
                zeroed::<F>()(&mut target, transmute_copy(&most));
            } else if typeid::of::<V>() == typeid::of::<&T>() {
                zeroed::<F>()(&mut target, transmute_copy(&&most));
            }
        }
    })
}
