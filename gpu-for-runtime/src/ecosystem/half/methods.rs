//! The methods of short floats.

#![allow(non_snake_case)]

use std::cmp::Ordering;
use std::marker::PhantomData;

use half::{bf16, f16};

use super::formats::Rounds;
use crate::ecosystem::binding::*;
use crate::ecosystem::num_traits::overloaded::{FromF32, FromF64, ToF32, ToF64};
use crate::library::{Entry, Family};
use crate::link::{Call, OwnSource, ReadsSelf};

#[binding("`f16` and `bf16`", impl Halves for f16, bf16;)]
pub trait Halves: Rounds {
    fn from_bits(bits: u16) -> Self {
        Self::with_bits(bits)
    }

    fn to_bits(self) -> u16 {
        self.part(0)
    }

    fn total_cmp(&self, other: &Self) -> Ordering {
        let rank =
            |it: Self| if it.part(0) < 0x8000 { i32::from(it.part(0)) } else { !i32::from(it.magnitude()) };
        rank(*self).cmp(&rank(*other))
    }
}

/// The overloaded names, for the manual.
pub const CONVERSIONS: Family = Family {
    title: "`f16` and `bf16`",
    entries: &[
        Entry::bound("from_f32"),
        Entry::bound("from_f64"),
        Entry::bound("to_f32"),
        Entry::bound("to_f64"),
    ],
};

/// The source of a conversion between an `H` and a float of so many bits.
#[derive(Debug)]
pub struct Conversion<H, const NARROWS: bool, const BITS: u32>(PhantomData<H>);

impl<H: Rounds, const NARROWS: bool, const BITS: u32> OwnSource for Conversion<H, NARROWS, BITS> {
    type Receives = ReadsSelf;

    fn link(linker: &mut Linker) -> Callee {
        match (NARROWS, BITS) {
            (true, 32) => body(linker, H::narrow__needs_gpu_fn),
            (true, _) => body(linker, H::narrow_f64__needs_gpu_fn),
            (false, 32) => body(linker, H::widen__needs_gpu_fn),
            (false, _) => body(linker, H::widen_f64__needs_gpu_fn),
        }
    }
}

macro_rules! conversions {
    ($($half:ident $float:ident $bits:literal $from:ident $to:ident;)*) => {pastey::paste! {$(
        impl $from<Self> for $half {
            type Source = Conversion<Self, true, $bits>;

            #[inline(always)]
            fn [<from_ $float __needs_gpu_fn>](value: $float) -> Call<Self::Source, Self> {
                Call::new(Self::[<from_ $float>](value))
            }
        }

        impl $to<$float> for $half {
            type Source = Conversion<Self, false, $bits>;

            #[inline(always)]
            fn [<to_ $float __needs_gpu_fn>](self) -> Call<Self::Source, $float> {
                Call::new(self.[<to_ $float>]())
            }
        }
    )*}};
}

conversions! {
    f16 f32 32 FromF32 ToF32;
    f16 f64 64 FromF64 ToF64;
    bf16 f32 32 FromF32 ToF32;
    bf16 f64 64 FromF64 ToF64;
}

macro_rules! float_methods {
    (unary: $($unary:ident)*; binary: $($binary:ident)*;) => {
        /// The code of what `Float` lists.
        #[binding(impl FloatMethods for f16, bf16;)]
        pub trait FloatMethods: Rounds + PartialOrd {
            $(fn $unary(self) -> Self {
                Self::narrow(self.widen().$unary())
            })*
            $(fn $binary(self, other: Self) -> Self {
                Self::narrow(self.widen().$binary(other.widen()))
            })*
        }

        /// Offers those methods.
        pub fn offer_widened<H: FloatMethods>(request: &mut Request<'_>) {
            offer_methods!(request, H: $($unary)* $($binary)*);
        }
    };
}

float_methods! {
    unary: floor ceil round trunc fract recip sqrt to_degrees to_radians cbrt exp exp2 exp_m1 ln ln_1p log2 log10
        sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh;
    binary: log powf hypot atan2;
}

/// The rest of what `Float` lists.
#[binding(impl BitMethods for f16, bf16;)]
pub trait BitMethods: Rounds + PartialOrd {
    fn abs(self) -> Self {
        Self::with_bits(self.magnitude())
    }

    fn copysign(self, sign: Self) -> Self {
        Self::with_bits(self.magnitude() | sign.part(0) & 0x8000)
    }

    fn signum(self) -> Self {
        if self.is_nan() { self } else { Self::narrow(1.0).copysign(self) }
    }

    fn min(self, other: Self) -> Self {
        if self.is_nan() || other < self { other } else { self }
    }

    fn max(self, other: Self) -> Self {
        if self.is_nan() || other > self { other } else { self }
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        assert!(min <= max);
        if self < min {
            min
        } else if self > max {
            max
        } else {
            self
        }
    }

    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self::narrow(self.widen().mul_add(factor.widen(), addend.widen()))
    }

    fn powi(self, exponent: i32) -> Self {
        Self::narrow(self.widen().powi(exponent))
    }

    fn sin_cos(self) -> (Self, Self) {
        let (sine, cosine) = self.widen().sin_cos();
        (Self::narrow(sine), Self::narrow(cosine))
    }

    fn is_nan(self) -> bool {
        self.magnitude() > Self::INFINITY_BITS
    }

    fn is_infinite(self) -> bool {
        self.magnitude() == Self::INFINITY_BITS
    }

    fn is_finite(self) -> bool {
        self.magnitude() < Self::INFINITY_BITS
    }

    fn is_normal(self) -> bool {
        self.is_finite() && self.magnitude() >> Self::FRACTION != 0
    }

    fn is_subnormal(self) -> bool {
        self.magnitude() != 0 && self.magnitude() >> Self::FRACTION == 0
    }

    fn is_sign_positive(self) -> bool {
        self.part(0) < 0x8000
    }

    fn is_sign_negative(self) -> bool {
        self.part(0) >= 0x8000
    }
}
