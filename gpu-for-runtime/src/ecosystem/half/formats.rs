//! Between a short float and a wider one.

use std::sync::LazyLock;

use half::{bf16, f16};

use crate::ecosystem::binding::*;

/// How a host narrows an `f64`, which depends on its processor.
#[derive(Clone, Copy)]
enum Route {
    Direct,
    ThroughF32,
    /// The low 32 bits are ignored.
    HighWord,
}

/// The facts of a format.
pub trait Format: Parts<u16> + GpuType {
    /// The number of stored bits of the mantissa.
    const FRACTION: u32;
    const BIAS: i32 = (1 << (14 - Self::FRACTION)) - 1;
    const INFINITY_BITS: u16 = 0x7fff >> Self::FRACTION << Self::FRACTION;

    /// The host's `from_f64`, as bits.
    fn bits_on_host(value: f64) -> u16;
}

macro_rules! formats {
    ($($half:ident)*) => {$(
        impl Format for $half {
            const FRACTION: u32 = Self::MANTISSA_DIGITS - 1;

            fn bits_on_host(value: f64) -> u16 {
                Self::from_f64(value).to_bits()
            }
        }
    )*};
}

formats!(f16 bf16);

#[binding(impl<H: Format> Rounds for H;)]
pub trait Rounds: Format {
    fn with_bits(bits: u16) -> Self {
        Self::from_parts(|_| bits)
    }

    fn magnitude(self) -> u16 {
        self.part(0) & 0x7fff
    }

    fn widen(self) -> f32 {
        let magnitude = self.magnitude();
        let shifted = u32::from(magnitude) << (23 - Self::FRACTION);
        let word = if magnitude >= Self::INFINITY_BITS {
            shifted | if magnitude > Self::INFINITY_BITS { 0x7fc0_0000 } else { 0x7f80_0000 }
        } else if Self::BIAS < 127 && magnitude >> Self::FRACTION == 0 {
            (f32::from(magnitude) * (1.0 / 16_777_216.0)).to_bits()
        } else {
            shifted.wrapping_add(((127 - Self::BIAS) as u32) << 23)
        };
        f32::from_bits(u32::from(self.part(0) & 0x8000) << 16 | word)
    }

    fn widen_f64(self) -> f64 {
        f64::from(self.widen())
    }

    fn narrow(value: f32) -> Self {
        let bits = value.to_bits();
        Self::rounded(bits >> 31 == 1, (bits >> 23 & 0xff) as i32, 127, bits << 9)
    }

    #[code(match route::<Self>() {
        Route::Direct => body(linker, direct::gpu_fn::<Self>),
        Route::ThroughF32 => body(linker, through_f32::gpu_fn::<Self>),
        Route::HighWord => body(linker, from_high_word::gpu_fn::<Self>),
    })]
    fn narrow_f64(value: f64) -> Self;

    /// Rounds a float whose exponent has this bias. `fraction` starts at its top bit, and its last bit may stand
    /// for any below it.
    fn rounded(is_negative: bool, exponent: i32, bias: i32, fraction: u32) -> Self {
        let (sign, infinity) = (if is_negative { 0x8000 } else { 0 }, u32::from(Self::INFINITY_BITS));
        if exponent == 2 * bias + 1 && fraction != 0 {
            return Self::with_bits(
                sign | (infinity | 1 << (Self::FRACTION - 1) | fraction >> (32 - Self::FRACTION)) as u16,
            );
        }
        let mantissa = u32::from(exponent > 0) << 29 | fraction >> 3 | u32::from(fraction & 7 != 0);
        // The mantissa's leading one adds the last step of the exponent, and a carry adds another.
        let steps = exponent.max(1).wrapping_add(Self::BIAS - 1 - bias);
        let shift = (29 - Self::FRACTION).wrapping_add(steps.wrapping_neg().max(0) as u32).min(31);
        let below_half = 1u32.wrapping_shl(shift.wrapping_sub(1)).wrapping_sub(1);
        let kept = mantissa
            .wrapping_add(below_half)
            .wrapping_add(mantissa.wrapping_shr(shift) & 1)
            .wrapping_shr(shift);
        Self::with_bits(
            sign | ((steps.max(0) as u32) << Self::FRACTION).wrapping_add(kept).min(infinity) as u16,
        )
    }
}

fn route<H: Format>() -> Route {
    let tie = 1.0 + 0.5f64.powi(H::FRACTION.cast_signed() + 1);
    let notices = |excess: f64| H::bits_on_host(tie + excess) > H::bits_on_host(1.0);
    match (notices(2f64.powi(-40)), notices(2f64.powi(-22))) {
        (true, _) => Route::Direct,
        (false, true) => Route::ThroughF32,
        (false, false) => Route::HighWord,
    }
}

#[binding]
fn direct<H: Rounds + GpuType>(value: f64) -> H {
    let bits = value.to_bits();
    let fraction = (bits >> 20) as u32 | u32::from(bits & 0xf_ffff != 0);
    H::rounded(bits >> 63 == 1, (bits >> 52 & 0x7ff) as i32, 1023, fraction)
}

#[binding]
fn through_f32<H: Rounds + GpuType>(value: f64) -> H {
    H::narrow(value as f32)
}

#[binding]
fn from_high_word<H: Rounds + GpuType>(value: f64) -> H {
    direct(if value.is_nan() { value } else { f64::from_bits(value.to_bits() >> 32 << 32) })
}

/// Whether this host rounds after each item of a total of `f16`s. half does so on an Arm processor with arithmetic
/// for them, and otherwise keeps an `f32`.
pub static ROUNDS_EACH_ITEM: LazyLock<bool> =
    LazyLock::new(|| [2048.0, 1.0, 1.0].map(f16::from_f32).iter().sum::<f16>() == f16::from_f32(2048.0));
