//! Accumulations on primitives, for code that knows a type only as a `GpuType` or a [`Primitive`].

use super::Scalar;
use crate::link::types::GpuType;
use crate::model::Primitive;
use crate::model::summary::Accumulation::{
    self, Add, And, Max, Min, Mul, Or, Sub, WrappingAdd, WrappingMul, WrappingSub, Xor,
};

/// Evaluates `$body` with `$name` as the first type whose [`Primitive`] passes the macro `$test`.
macro_rules! choose_type {
    ($test:ident, $name:ident => $body:expr) => {
        choose_type!(@ $test, $name, $body, I8 i8 I16 i16 I32 i32 I64 i64 I128 i128 Isize isize
            U8 u8 U16 u16 U32 u32 U64 u64 U128 u128 Usize usize F32 f32 F64 f64 Bool bool Char char)
    };
    (@ $test:ident, $name:ident, $body:expr, $($variant:ident $host:ident)*) => {
        $(if $test!($variant) {
            type $name = $host;
            $body
        } else)* {
            unreachable!("only primitives are accumulated out of order")
        }
    };
}

/// Evaluates `$body` with `$name` as the type that `$primitive` names.
macro_rules! with_type {
    ($primitive:expr, $name:ident => $body:expr) => {{
        macro_rules! named {
            ($variant:ident) => {
                matches!($primitive, $crate::model::Primitive::$variant)
            };
        }
        choose_type!(named, $name => $body)
    }};
}
pub(super) use {choose_type, with_type};

/// The test is a constant, so only one arm is ever compiled.
macro_rules! is_t {
    ($variant:ident) => {
        const { matches!(T::LAYOUT.primitive, Some(Primitive::$variant)) }
    };
}

/// Applies `how` to a primitive, with wrapping. Returns 1 if a sum or difference wrapped past the top
/// of its type, and -1 if past the bottom.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn apply<T: GpuType>(how: Accumulation, target: &mut T, operand: T) -> i8 {
    choose_type!(is_t, N => {
        let (result, wrap) = N::of(*target).apply(how, N::of(operand));
        *target = result.to();
        wrap
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_zero<T: GpuType>(value: T) -> bool {
    choose_type!(is_t, N => N::of(value) == N::default())
}

/// The identity element of `how`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn identity<T: GpuType>(how: Accumulation) -> T {
    choose_type!(is_t, N => N::identity(how).expect("the schedule checked this").to())
}

/// The right side of an accumulation as a `T`, whatever its own type. This applies the user's
/// operation to a value from which the operand can be read back, and which cannot overflow.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn operand<T: GpuType, V>(how: Accumulation, value: V, operation: impl FnOnce(&mut T, V)) -> T {
    let how = how.checked();
    // `start - (start - v)` is exactly `v` if `start` is all ones or -0.0, and neither step overflows.
    let start: T =
        if matches!(how, Sub) && const { is_integer::<T>() } { identity(And) } else { identity(how) };
    let mut result = start;
    operation(&mut result, value);
    if matches!(how, Sub) {
        let mut operand = start;
        apply(Sub, &mut operand, result);
        return operand;
    }
    result
}

pub(super) const fn is_integer<T: GpuType>() -> bool {
    matches!(T::LAYOUT.primitive, Some(primitive) if primitive.is_integer())
}

/// Whether Rust itself defines the operation on this type.
pub(super) fn is_built_in(primitive: Primitive, how: Accumulation) -> bool {
    with_type!(primitive, N => N::identity(how).is_some())
}

trait Number: Scalar {
    fn identity(how: Accumulation) -> Option<Self>;
    fn apply(self, how: Accumulation, operand: Self) -> (Self, i8);
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Number for $integer {
            #[inline]
            fn identity(how: Accumulation) -> Option<Self> {
                Some(match how {
                    Add | Sub | WrappingAdd | WrappingSub | Or | Xor => 0,
                    Mul | WrappingMul => 1,
                    And => !0,
                    Min => Self::MAX,
                    Max => Self::MIN,
                    Accumulation::Custom => return None,
                })
            }

            #[inline]
            fn apply(self, how: Accumulation, operand: Self) -> (Self, i8) {
                let result = match how {
                    Add | WrappingAdd => self.wrapping_add(operand),
                    Sub | WrappingSub => self.wrapping_sub(operand),
                    Mul | WrappingMul => self.wrapping_mul(operand),
                    And => self & operand,
                    Or => self | operand,
                    Xor => self ^ operand,
                    Min => self.min(operand),
                    Max => self.max(operand),
                    Accumulation::Custom => unreachable!("it has no identity"),
                };
                // A sum has wrapped if it moved against the sign of its operand.
                let wrap = match how {
                    Add if operand > 0 => i8::from(result < self),
                    Add => -i8::from(result > self),
                    Sub if operand > 0 => -i8::from(result > self),
                    Sub => i8::from(result < self),
                    _ => 0,
                };
                (result, wrap)
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Number for $float {
            #[inline]
            fn identity(how: Accumulation) -> Option<Self> {
                match how {
                    Add | Sub => Some(-0.0),
                    Mul => Some(1.0),
                    Min | Max => Some(Self::NAN),
                    _ => None,
                }
            }

            #[inline]
            fn apply(self, how: Accumulation, operand: Self) -> (Self, i8) {
                let result = match how {
                    Add => self + operand,
                    Sub => self - operand,
                    Mul => self * operand,
                    Min => self.min(operand),
                    Max => self.max(operand),
                    _ => unreachable!("it has no identity"),
                };
                (result, 0)
            }
        }
    )*};
}
floats!(f32, f64);

impl Number for bool {
    #[inline]
    fn identity(how: Accumulation) -> Option<Self> {
        match how {
            And | Min => Some(true),
            Or | Xor | Max => Some(false),
            _ => None,
        }
    }

    #[inline]
    fn apply(self, how: Accumulation, operand: Self) -> (Self, i8) {
        (Number::apply(u8::from(self), how, operand.into()).0 != 0, 0)
    }
}

impl Number for char {
    #[inline]
    fn identity(how: Accumulation) -> Option<Self> {
        match how {
            Min => Some(Self::MAX),
            Max => Some(Self::MIN),
            _ => None,
        }
    }

    #[inline]
    fn apply(self, how: Accumulation, operand: Self) -> (Self, i8) {
        (if how == Min { self.min(operand) } else { self.max(operand) }, 0)
    }
}
