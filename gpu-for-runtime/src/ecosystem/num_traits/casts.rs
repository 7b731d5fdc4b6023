//! `NumCast`, `FromPrimitive`, `ToPrimitive` and `AsPrimitive`.

#![allow(non_snake_case)]

use std::marker::PhantomData;

use num_traits::{AsPrimitive, FromPrimitive, NumCast, ToPrimitive};

use super::overloaded::{FromF32, FromF64, ToF32, ToF64};
use crate::ecosystem::binding::{self, Callee, GpuType, Linker, as_method, binding, body};
use crate::library::conversions::AnyFrom;
use crate::library::{Entry, Family};
use crate::link::{Call, OwnSource, ReadsSelf};
use crate::model::Primitive;

macro_rules! integers {
    ($($integer:ident)*) => {pastey::paste! {
        #[binding("`FromPrimitive` and `ToPrimitive`", impl<T: FromPrimitive + GpuType> FromPrimitives for T;)]
        pub trait FromPrimitives: GpuType {$(
            #[code(Checked::<Self, $integer, true>::link(linker))]
            fn [<from_ $integer>](value: $integer) -> Option<Self>;
        )*}

        #[binding("`FromPrimitive` and `ToPrimitive`", impl<T: ToPrimitive + GpuType> ToPrimitives for T;)]
        pub trait ToPrimitives: GpuType {$(
            #[code(Checked::<$integer, Self>::link(linker))]
            fn [<to_ $integer>](&self) -> Option<$integer>;
        )*}
    }};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

#[binding("`AsPrimitive`", impl<T: AsPrimitive<U> + GpuType, U: GpuType> AsPrimitives<U> for T;)]
pub trait AsPrimitives<U: GpuType>: GpuType {
    #[code(as_method(conversion::<U, Self>(linker)))]
    fn as_(self) -> U;
}

/// The twin of `NumCast::from`, where the call names the trait.
#[binding("`NumCast`", impl<T: NumCast + GpuType> NumCasts for T;)]
pub trait NumCasts: GpuType {
    #[code(Checked::<Self, N>::link(linker))]
    fn from<N: ToPrimitive>(value: N) -> Option<Self>;
}

/// The rest, for the manual.
pub const OVERLOADED: Family = Family {
    title: "`FromPrimitive` and `ToPrimitive`",
    entries: &[
        Entry::bound("from_f32"),
        Entry::bound("from_f64"),
        Entry::bound("to_f32"),
        Entry::bound("to_f64"),
    ],
};

macro_rules! overloads {
    ($(
        impl[$($generics:tt)*] $twins:path: fn $twin:ident($($parameters:tt)*) -> $result:ty = $source:ty, $call:expr;
    )*) => {$(
        impl<$($generics)*> $twins for T {
            type Source = $source;

            #[inline(always)]
            fn $twin($($parameters)*) -> Call<$source, Option<$result>> {
                Call::new($call)
            }
        }
    )*};
}

overloads! {
    impl[T: NumCast + GpuType, N: ToPrimitive + GpuType] AnyFrom<N, Option<T>>:
        fn from__needs_gpu_fn(value: N) -> T = Checked<T, N>, NumCast::from(value);
    impl[T: FromPrimitive + GpuType] FromF32<Option<T>>:
        fn from_f32__needs_gpu_fn(value: f32) -> T = Checked<T, f32>, T::from_f32(value);
    impl[T: FromPrimitive + GpuType] FromF64<Option<T>>:
        fn from_f64__needs_gpu_fn(value: f64) -> T = Checked<T, f64, true>, T::from_f64(value);
    impl[T: ToPrimitive + GpuType] ToF32<Option<f32>>:
        fn to_f32__needs_gpu_fn(self) -> f32 = Checked<f32, T>, self.to_f32();
    impl[T: ToPrimitive + GpuType] ToF64<Option<f64>>:
        fn to_f64__needs_gpu_fn(self) -> f64 = Checked<f64, T>, self.to_f64();
}

/// The source of a cast that gives `None` if the value does not fit.
#[derive(Debug)]
pub struct Checked<To, From, const IS_FROM_PRIMITIVE: bool = false>(PhantomData<(To, From)>);

impl<To: GpuType, From: GpuType, const IS_FROM_PRIMITIVE: bool> OwnSource
    for Checked<To, From, IS_FROM_PRIMITIVE>
{
    type Receives = ReadsSelf;

    // A short float leaves 128-bit integers to the traits' default methods, and otherwise goes by way of `f32`.
    fn link(linker: &mut Linker) -> Callee {
        use Primitive::{F64, I128, U128};
        as_method(match (From::LAYOUT.primitive, To::LAYOUT.primitive, IS_FROM_PRIMITIVE) {
            (Some(I128), None, true) | (None, Some(I128), _) => {
                body(linker, by_way_of::gpu_fn::<To, i64, From>)
            }
            (Some(U128), None, true) | (None, Some(U128), _) => {
                body(linker, by_way_of::gpu_fn::<To, u64, From>)
            }
            (Some(F64), None, true) => body(linker, always::gpu_fn::<To, From>),
            _ => body(linker, checked::gpu_fn::<To, From>),
        })
    }
}

/// What a cast must know of a type of number.
trait Limits: GpuType {
    const IS_PRIMITIVE: bool = Self::LAYOUT.primitive.is_some();
    const IS_INTEGER: bool = matches!(Self::LAYOUT.primitive, Some(it) if it.is_integer());
    const IS_SIGNED: bool = matches!(Self::LAYOUT.primitive, Some(it) if it.is_signed());
    /// One more than an integer's greatest value.
    const END: f64 = f64::from_bits((1023 + 8 * size_of::<Self>() as u64 - Self::IS_SIGNED as u64) << 52);
}

impl<T: GpuType> Limits for T {}

#[binding]
fn always<To: GpuType, From: GpuType>(value: From) -> Option<To> {
    Some(value.convert())
}

#[binding]
fn by_way_of<To: GpuType, Between: GpuType, From: GpuType>(value: From) -> Option<To> {
    checked(checked::<Between, From>(value)?)
}

#[binding]
fn checked<To: GpuType, From: GpuType>(value: From) -> Option<To> {
    let result: To = if To::IS_PRIMITIVE { value.convert() } else { value.convert::<f32>().convert() };
    let fits = if !To::IS_INTEGER {
        true
    } else if From::IS_INTEGER {
        let (before, after) = (value.convert::<i128>(), result.convert::<i128>());
        before == after && (From::IS_SIGNED && before < 0) == (To::IS_SIGNED && after < 0)
    } else {
        let whole = value.convert::<f64>().trunc();
        whole < To::END && whole >= if To::IS_SIGNED { -To::END } else { 0.0 }
    };
    if fits { Some(result) } else { None }
}

/// `as`, extended to the floats whose bindings can widen and narrow them.
#[binding(impl<T: GpuType> Converts for T;)]
trait Converts: GpuType {
    #[code(as_method(conversion::<To, Self>(linker)))]
    fn convert<To: GpuType>(self) -> To;
    fn widen(self) -> f32;
    fn narrow(value: f32) -> Self;
}

fn conversion<To: GpuType, From: GpuType>(linker: &mut Linker) -> Callee {
    match (From::LAYOUT.primitive, To::LAYOUT.primitive) {
        (Some(_), Some(_)) => body(linker, binding::cast::gpu_fn::<To, From>),
        (None, _) => body(linker, widened::gpu_fn::<To, From>),
        (Some(Primitive::F64), None) => binding::method_of::<To>(linker, "narrow_f64"),
        (Some(_), None) => body(linker, narrowed::gpu_fn::<To, From>),
    }
}

#[binding]
fn widened<To: GpuType, From: GpuType>(value: From) -> To {
    value.widen().convert()
}

#[binding]
fn narrowed<To: GpuType, From: GpuType>(value: From) -> To {
    To::narrow(value.convert())
}
