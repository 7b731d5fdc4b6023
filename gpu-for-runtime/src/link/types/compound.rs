//! Arrays, tuples, `Option`, `Ordering`, and the types that only locals can have.

use std::cmp::Ordering;
use std::mem::offset_of;
use std::ops;

use super::{
    Compare, Comparison, Decoder, DeviceType, Element, Encoder, Field, GpuType, Layout, copy_scalar_relaxed,
    prelude_types,
};
use crate::link::Linker;
use crate::model::Ty;

/// Keeps a captured value by copy.
#[doc(hidden)]
#[macro_export]
macro_rules! __held_by_copy {
    () => {
        type Held<'held> = Self;
        #[inline(always)]
        fn hold(&self) -> Self {
            *self
        }
        #[inline(always)]
        fn held<'held>(held: &'held Self::Held<'_>) -> &'held Self {
            held
        }
    };
}

/// [`GpuType::copy_relaxed`] for the field of type `F` at `offset`.
///
/// # Safety
/// As for that method, and `T` has such a field.
#[inline(always)]
pub unsafe fn copy_field_relaxed<T, F: GpuType, const LOAD: bool>(from: *const T, to: *mut T, offset: usize) {
    // SAFETY: a tearable type has tearable, aligned fields.
    unsafe { F::copy_relaxed::<LOAD>(from.byte_add(offset).cast(), to.byte_add(offset).cast()) }
}

/// The first of these that is not "equal".
pub fn in_order(orders: impl IntoIterator<Item = Option<Ordering>>) -> Option<Ordering> {
    orders.into_iter().find(|&order| order != Some(Ordering::Equal)).unwrap_or(Some(Ordering::Equal))
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: the prelude defines this C++ type to match.
        unsafe impl<T: DeviceType + ?Sized> DeviceType for $reference {
            fn cuda_type(linker: &mut Linker) -> Ty {
                Ty::Ref(T::cuda_type(linker).into())
            }
            fn link_comparison(linker: &mut Linker, how: Comparison) {
                T::link_comparison(linker, how);
            }
            fn link_comparison_as(linker: &mut Linker, how: Comparison, host: Compare<'_, Self>) {
                // SAFETY: the references outlive the call, and a comparison of references only reads what is behind them.
                T::link_comparison_as(linker, how, &|a, b| unsafe {
                    host(&*std::ptr::from_ref(&a).cast::<Self>(), &*std::ptr::from_ref(&b).cast::<Self>())
                });
            }
            fn sample() -> Option<Box<Self>> {
                Some(Box::new(Box::leak(T::sample()?)))
            }
            fn referent() -> std::any::TypeId {
                T::referent()
            }
        }
    )*};
}
references!(&T, &mut T);

prelude_types! {
    [T] [T] where T => Ty::Slice(T.into());
    [T, const N: usize] [T; N] where T => Ty::Array(T.into(), N);
    [T] Option<T> where T => Ty::Option(T.into());
    [T, E] Result<T, E> where T, E => Ty::Prelude("Result", vec![T.into(), E.into()]);
    [T] ops::Range<T> where T => Ty::Range("Range", Some(T.into()));
    [T] ops::RangeInclusive<T> where T => Ty::Range("RangeInclusive", Some(T.into()));
    [T] ops::RangeFrom<T> where T => Ty::Range("RangeFrom", Some(T.into()));
    [T] ops::RangeTo<T> where T => Ty::Range("RangeTo", Some(T.into()));
    [T] ops::RangeToInclusive<T> where T => Ty::Range("RangeToInclusive", Some(T.into()));
    [] ops::RangeFull => Ty::Range("RangeFull", None);
    [] str => Ty::Str;
    [] Ordering => Ty::Prelude("Ordering", Vec::new());
}

// SAFETY: `Array` is its elements in a row, as here.
unsafe impl<T: GpuType, const N: usize> GpuType for [T; N] {
    const LAYOUT: Layout = Layout::of_array(T::LAYOUT, N);
    const ELEMENTS: Option<(&'static Element, usize)> = Some((Element::of::<T>(), N));
    type Held<'a> = &'a Self;

    #[inline(always)]
    fn hold(&self) -> &Self {
        self
    }
    #[inline(always)]
    fn held<'a>(held: &'a Self::Held<'_>) -> &'a Self {
        held
    }
    #[inline]
    fn encode(&self, to: &mut Encoder<'_>) {
        self.iter().for_each(|item| to.field(item));
    }
    #[inline]
    fn decode(from: &mut Decoder<'_>) -> Self {
        std::array::from_fn(|_| from.field())
    }
    #[inline(always)]
    unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self) {
        for k in 0..N {
            // SAFETY: the caller's promise covers each element.
            unsafe { copy_field_relaxed::<Self, T, LOAD>(from, to, k * size_of::<T>()) }
        }
    }
    fn device_order(&self, other: &Self, how: Comparison) -> Option<Ordering> {
        in_order(self.iter().zip(other).map(|(a, b)| a.device_order(b, how)))
    }
}

// SAFETY: converted, so that any bytes decode to a value.
unsafe impl<T: GpuType> GpuType for Option<T> {
    const LAYOUT: Layout = Layout::of_enum::<Self>(&[&[], &[T::LAYOUT]]);
    __held_by_copy!();

    #[inline]
    fn encode(&self, to: &mut Encoder<'_>) {
        to.field(&self.is_some());
        self.iter().for_each(|value| to.field(value));
    }
    #[inline]
    fn decode(from: &mut Decoder<'_>) -> Self {
        from.field::<bool>().then(|| from.field())
    }
    unsafe fn copy_relaxed<const LOAD: bool>(_: *const Self, _: *mut Self) {
        unreachable!("an Option is not tearable")
    }
    fn device_order(&self, other: &Self, how: Comparison) -> Option<Ordering> {
        match (self, other) {
            (Some(a), Some(b)) => a.device_order(b, how),
            _ => self.is_some().partial_cmp(&other.is_some()),
        }
    }
}

// SAFETY: converted, so that any bytes decode to a value; on the host it is one byte.
unsafe impl GpuType for Ordering {
    const LAYOUT: Layout = Layout::of_enum::<Self>(&[&[], &[], &[]]);
    __held_by_copy!();

    fn encode(&self, to: &mut Encoder<'_>) {
        to.field(&(*self as i8));
    }
    fn decode(from: &mut Decoder<'_>) -> Self {
        from.field::<i8>().cmp(&0)
    }
    #[inline(always)]
    unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self) {
        // SAFETY: the caller's promise, and the type is one byte.
        unsafe { copy_scalar_relaxed::<Self, LOAD>(from, to) }
    }
    fn device_order(&self, other: &Self, _: Comparison) -> Option<Ordering> {
        self.partial_cmp(other)
    }
}

macro_rules! tuples {
    ($(($($part:ident $position:tt),*))*) => {$(
        // SAFETY: the prelude defines this C++ type to match.
        #[allow(unused_variables)]
        #[diagnostic::do_not_recommend]
        unsafe impl<$($part: DeviceType),*> DeviceType for ($($part,)*) {
            fn cuda_type(linker: &mut Linker) -> Ty {
                Ty::Tuple(vec![$($part::cuda_type(linker)),*])
            }
            fn link_comparison(linker: &mut Linker, how: Comparison) {
                $($part::link_comparison(linker, how);)*
            }
            fn sample() -> Option<Box<Self>> {
                Some(Box::new(($(*$part::sample()?,)*)))
            }
        }

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        // SAFETY: the prelude's tuples are C structs of their fields in order, as `of_struct` computes.
        unsafe impl<$($part: GpuType),*> GpuType for ($($part,)*) {
            const LAYOUT: Layout = Layout::of_struct::<Self>(&[$(Field::of::<$part>(offset_of!(Self, $position))),*]);
            __held_by_copy!();

            #[inline]
            fn encode(&self, to: &mut Encoder<'_>) {
                $(to.field(&self.$position);)*
            }
            #[inline]
            fn decode(from: &mut Decoder<'_>) -> Self {
                ($(from.field::<$part>(),)*)
            }
            #[inline(always)]
            unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self) {
                // SAFETY: the caller's promise covers each field.
                unsafe { $(copy_field_relaxed::<Self, $part, LOAD>(from, to, offset_of!(Self, $position));)* }
            }
            fn device_order(&self, other: &Self, how: Comparison) -> Option<Ordering> {
                in_order([$(self.$position.device_order(&other.$position, how)),*])
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11)
}
