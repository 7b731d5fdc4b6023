//! The impls of [`DeviceType`] and [`GpuType`] for Rust's own types, and the macros that write most of them.
//! Whoever adds a row to one of those promises that the prelude's C++ type has the same values and layout.

use std::any::TypeId;
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::{Compare, Comparison, Decoder, DeviceType, Encoder, GpuType, Lazy, in_order};
use crate::contract::Linker;
use crate::model::{Element, Layout, Primitive, Ty};

/// Implements [`DeviceType`] for types that the prelude defines. The parameters that a row lists after `where`
/// stand for their own [`Ty`]s in its expression, and the type's comparisons are theirs.
macro_rules! prelude_types {
    ($([$($generics:tt)*] $host:ty $(where $($part:ident),+)? => $ty:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        #[allow(non_snake_case, unused_variables)]
        // SAFETY: the prelude defines this C++ type to match.
        unsafe impl<$($generics)*> $crate::contract::types::DeviceType for $host
        where
            $($($part: $crate::contract::types::DeviceType),+)?
        {
            fn cuda_type(linker: &mut $crate::contract::Linker) -> $crate::model::Ty {
                $($(let $part = <$part as $crate::contract::types::DeviceType>::cuda_type(linker);)+)?
                $ty
            }
            fn link_comparison(linker: &mut $crate::contract::Linker, how: $crate::contract::types::Comparison) {
                $($(<$part as $crate::contract::types::DeviceType>::link_comparison(linker, how);)+)?
            }
        }
    )*};
}
pub(crate) use prelude_types;

/// Implements [`GpuType`] for types that the prelude has as C structs. A row lists the fields in order, says how
/// to decode a value, and may set flags of the trait.
macro_rules! struct_types {
    ($(
        [$($generics:tt)*] $host:ty { $($field:tt: $part:ty),* } |$from:pat_param| $decode:expr
        $(, $flag:ident = $value:expr)*;
    )*) => {$(
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        // SAFETY: both sides have these fields, and `of_struct` lays them out as C does.
        unsafe impl<$($generics)*> $crate::contract::types::GpuType for $host {
            const LAYOUT: $crate::model::Layout = $crate::model::Layout::of_struct::<Self>(&[
                $($crate::model::Field::of::<$part>(std::mem::offset_of!(Self, $field))),*
            ]);
            $(const $flag: bool = $value;)*
            $crate::__held_by_copy!();

            #[inline]
            fn encode(&self, to: &mut $crate::contract::types::Encoder<'_>) {
                $(to.field(&self.$field);)*
            }
            #[inline]
            fn decode($from: &mut $crate::contract::types::Decoder<'_>) -> Self {
                $decode
            }
            #[inline(always)]
            unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self) {
                // SAFETY: the caller's promise covers each field.
                unsafe {$(
                    let offset = std::mem::offset_of!(Self, $field);
                    $crate::contract::types::copy_field_relaxed::<Self, $part, LOAD>(from, to, offset);
                )*}
            }
            fn device_order(&self, other: &Self, how: $crate::contract::types::Comparison) -> Option<std::cmp::Ordering> {
                $crate::contract::types::in_order([$(self.$field.device_order(&other.$field, how)),*])
            }
        }
    )*};
}
pub(crate) use struct_types;

/// Implements [`GpuType`] for types that are one scalar on both sides. A row has the layout, and how to encode and
/// decode a value.
macro_rules! scalar_types {
    ($($host:ty: $layout:expr, |$this:ident, $to:ident| $encode:expr, |$from:ident| $decode:expr;)*) => {$(
        // SAFETY: device code makes no invalid value of a plain type, and any bytes decode to a value.
        unsafe impl $crate::contract::types::GpuType for $host {
            const LAYOUT: $crate::model::Layout = $layout;
            $crate::__held_by_copy!();

            #[inline]
            fn encode(&self, $to: &mut $crate::contract::types::Encoder<'_>) {
                let $this = *self;
                $encode
            }
            #[inline]
            fn decode($from: &mut $crate::contract::types::Decoder<'_>) -> Self {
                $decode
            }
            #[inline(always)]
            unsafe fn copy_relaxed<const LOAD: bool>(from: *const Self, to: *mut Self) {
                // SAFETY: the caller's promise, and a scalar has no padding.
                unsafe { $crate::contract::types::copy_scalar_relaxed::<Self, LOAD>(from, to) }
            }
            fn device_order(&self, other: &Self, _: $crate::contract::types::Comparison) -> Option<std::cmp::Ordering> {
                self.partial_cmp(other)
            }
        }
    )*};
}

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

macro_rules! primitives {
    ($($variant:ident: $host:ty,)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: the prelude defines this C++ type to match.
        unsafe impl DeviceType for $host {
            fn cuda_type(_: &mut Linker) -> Ty {
                Ty::Primitive(Primitive::$variant)
            }
            fn arbitrary_value() -> Option<Box<Self>> {
                Some(Box::default())
            }
        }

        scalar_types! {
            $host: Layout::of_primitive(Primitive::$variant),
                |value, to| to.bytes(value.to_le_bytes()), |from| Self::from_le_bytes(from.bytes());
        }
    )*};
}

primitives! {
    I8: i8, I16: i16, I32: i32, I64: i64, I128: i128, Isize: isize,
    U8: u8, U16: u16, U32: u32, U64: u64, U128: u128, Usize: usize,
    F32: f32, F64: f64, Bool: bool, Char: char,
}

/// Gives `bool` and `char` the two byte methods that numbers have. Any bytes make a value.
trait Bytes<const N: usize> {
    fn to_le_bytes(self) -> [u8; N];
    fn from_le_bytes(bytes: [u8; N]) -> Self;
}

impl Bytes<1> for bool {
    fn to_le_bytes(self) -> [u8; 1] {
        [self.into()]
    }
    fn from_le_bytes([byte]: [u8; 1]) -> Self {
        byte != 0
    }
}

impl Bytes<4> for char {
    fn to_le_bytes(self) -> [u8; 4] {
        u32::from(self).to_le_bytes()
    }
    fn from_le_bytes(bytes: [u8; 4]) -> Self {
        Self::from_u32(u32::from_le_bytes(bytes)).unwrap_or(Self::REPLACEMENT_CHARACTER)
    }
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
            fn arbitrary_value() -> Option<Box<Self>> {
                Some(Box::new(Box::leak(T::arbitrary_value()?)))
            }
            fn referent() -> TypeId {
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
    [T: ?Sized] PhantomData<T> => Ty::Prelude("PhantomData", Vec::new());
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

scalar_types! {
    Ordering: Layout::of_enum::<Self>(&[&[], &[], &[]]),
        |value, to| to.field(&(value as i8)), |from| from.field::<i8>().cmp(&0);
}

struct_types! {
    [T: ?Sized + Send + Sync + 'static] PhantomData<T> {} |_| Self, IS_PHANTOM = true;
}

#[diagnostic::do_not_recommend]
// SAFETY: `Lazy` spells a value of this type.
unsafe impl<C: Lazy, F> DeviceType for LazyLock<C, F> {
    fn cuda_type(linker: &mut Linker) -> Ty {
        C::OnDevice::cuda_type(linker)
    }

    fn referent() -> TypeId {
        C::OnDevice::referent()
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
            fn arbitrary_value() -> Option<Box<Self>> {
                Some(Box::new(($(*$part::arbitrary_value()?,)*)))
            }
        }

        struct_types! {
            [$($part: GpuType),*] ($($part,)*) { $($position: $part),* } |from| ($(from.field::<$part>(),)*);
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

/// [`GpuType::copy_relaxed`] for the field of type `F` at `offset`.
///
/// # Safety
/// As for that method, and `T` has such a field.
#[inline(always)]
pub unsafe fn copy_field_relaxed<T, F: GpuType, const LOAD: bool>(from: *const T, to: *mut T, offset: usize) {
    // SAFETY: a tearable type has tearable, aligned fields.
    unsafe { F::copy_relaxed::<LOAD>(from.byte_add(offset).cast(), to.byte_add(offset).cast()) }
}

/// [`GpuType::copy_relaxed`] for a type that is one integer in memory. 128 bits go as two halves.
///
/// # Safety
/// As for that method, and `T` has no padding and is aligned to its size, up to 8 bytes.
#[inline(always)]
pub unsafe fn copy_scalar_relaxed<T, const LOAD: bool>(from: *const T, to: *mut T) {
    macro_rules! copy {
        ($atomic:ty, $word:ty) => {
            for k in 0..size_of::<T>() / size_of::<$word>() {
                // SAFETY: the caller's promise covers each word of the value.
                unsafe {
                    let (from, to) = (from.cast::<$word>().add(k), to.cast::<$word>().add(k));
                    if LOAD {
                        to.write(<$atomic>::from_ptr(from.cast_mut()).load(Relaxed));
                    } else {
                        <$atomic>::from_ptr(to).store(from.read(), Relaxed);
                    }
                }
            }
        };
    }
    match size_of::<T>() {
        1 => copy!(AtomicU8, u8),
        2 => copy!(AtomicU16, u16),
        4 => copy!(AtomicU32, u32),
        _ => copy!(AtomicU64, u64),
    }
}
