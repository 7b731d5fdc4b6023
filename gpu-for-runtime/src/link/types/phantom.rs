//! `PhantomData` as a value. The device has one such type, whatever the parameter.

use std::cmp::Ordering;
use std::marker::PhantomData;

use super::{Comparison, Decoder, Encoder, GpuType, Layout, prelude_types};
use crate::model::Ty;

prelude_types! {
    [T: ?Sized] PhantomData<T> => Ty::Prelude("PhantomData", Vec::new());
}

// SAFETY: it holds nothing on either side.
unsafe impl<T: ?Sized + Send + Sync + 'static> GpuType for PhantomData<T> {
    const LAYOUT: Layout = Layout::of_struct::<Self>(&[]);
    const IS_PHANTOM: bool = true;
    crate::__held_by_copy!();

    #[inline]
    fn encode(&self, _: &mut Encoder<'_>) {}
    #[inline]
    fn decode(_: &mut Decoder<'_>) -> Self {
        Self
    }
    #[inline(always)]
    unsafe fn copy_relaxed<const LOAD: bool>(_: *const Self, _: *mut Self) {}
    fn device_order(&self, _: &Self, _: Comparison) -> Option<Ordering> {
        Some(Ordering::Equal)
    }
}
