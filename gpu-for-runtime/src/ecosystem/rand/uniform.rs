//! Draws from a range.

use std::convert::Infallible;
use std::ops::{Range, RangeInclusive, RangeTo, RangeToInclusive};
use std::sync::LazyLock;

use rand::{Rng, RngExt, TryRng};

use crate::ecosystem::binding::*;
use crate::model::{Primitive, Ty};

/// A generator that gives these words, and then zeros. It shows what the host makes of them.
pub struct Script<I>(pub I);

impl<I: Iterator<Item = u64>> TryRng for Script<I> {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.try_next_u64().map(|word| word as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0.next().unwrap_or(0))
    }

    fn try_fill_bytes(&mut self, _: &mut [u8]) -> Result<(), Infallible> {
        unreachable!("no draw that is scripted takes bytes")
    }
}

/// Whether rand has its feature `unbiased`. These words leave a carry undecided, and only then is a third drawn.
static IS_UNBIASED: LazyLock<bool> = LazyLock::new(|| {
    let mut script = Script([0x5555_5555, 0, 0].into_iter());
    script.random_range(0..3u32);
    script.0.next().is_none()
});

/// The function of `random_range`.
pub fn in_range<G: Rng + SizedDeviceType, T: Math + PartialOrd, Bounds: SizedDeviceType>(
    linker: &mut Linker,
) -> Callee {
    let is_known = T::LAYOUT.primitive.is_some_and(|it| it != Primitive::Char && it.size() <= 8);
    match Bounds::cuda_type(linker) {
        Ty::Range("Range", _) if is_known => body(linker, exclusive::gpu_fn::<G, T>),
        Ty::Range("RangeInclusive", _) if is_known => body(linker, inclusive::gpu_fn::<G, T>),
        Ty::Range("RangeTo", _) if is_known => body(linker, below::gpu_fn::<G, T>),
        Ty::Range("RangeToInclusive", _) if is_known => body(linker, up_to::gpu_fn::<G, T>),
        _ => unsupported::<Bounds>(linker, "random_range"),
    }
}

#[binding]
fn exclusive<G: Rng, T: Math + PartialOrd>(generator: &mut G, range: Range<T>) -> T {
    assert!(range.start < range.end, "cannot sample empty range");
    between(generator, range.start, range.end, false)
}

#[binding]
fn inclusive<G: Rng, T: Math + PartialOrd>(generator: &mut G, range: RangeInclusive<T>) -> T {
    assert!(*range.start() <= *range.end(), "cannot sample empty range");
    between(generator, *range.start(), *range.end(), true)
}

#[binding]
fn below<G: Rng, T: Math + PartialOrd>(generator: &mut G, range: RangeTo<T>) -> T {
    exclusive(generator, number::<T>(0.0)..range.end)
}

#[binding]
fn up_to<G: Rng, T: Math + PartialOrd>(generator: &mut G, range: RangeToInclusive<T>) -> T {
    between(generator, number::<T>(0.0), range.end, true)
}

trait Kind: GpuType {
    const IS_FLOAT: bool = matches!(Self::LAYOUT.primitive, Some(Primitive::F32 | Primitive::F64));
    const IS_USIZE: bool = matches!(Self::LAYOUT.primitive, Some(Primitive::Usize));
}

impl<T: GpuType> Kind for T {}

#[binding]
fn between<G: Rng, T: Math>(generator: &mut G, low: T, high: T, is_inclusive: bool) -> T {
    if T::IS_FLOAT && size_of::<T>() == 4 {
        let share = f32::from_bits(generator.next_u32() >> 9 | 1f32.to_bits()) - 1.0;
        return cast(share * width(cast::<f32, T>(low), cast(high)) + cast::<f32, T>(low));
    } else if T::IS_FLOAT {
        let share = f64::from_bits(generator.next_u64() >> 12 | 1f64.to_bits()) - 1.0;
        return cast(share * width(cast::<f64, T>(low), cast(high)) + cast::<f64, T>(low));
    }
    let (first, last) = (cast::<u64, T>(low), cast::<u64, T>(high));
    // A `usize` that would fit in 32 bits is drawn as it would be on a machine with those.
    let is_wide = size_of::<T>() == 8 && !(T::IS_USIZE && last <= u64::from(u32::MAX));
    let bits = if is_wide { 64 } else { 8 * size_of::<T>().min(4) as u32 };
    let count = last.wrapping_sub(first).wrapping_add(u64::from(is_inclusive)) & u64::MAX >> (64 - bits);
    cast(match count {
        0 => word(generator, is_wide),
        _ => first.wrapping_add(offset(generator, count, is_wide)),
    })
}

#[binding]
fn width<T: Real>(low: T, high: T) -> T {
    assert!((high - low).is_finite(), "called `Result::unwrap()` on an `Err` value: NonFinite");
    high - low
}

#[binding]
fn word<G: Rng>(generator: &mut G, is_wide: bool) -> u64 {
    if is_wide { generator.next_u64() } else { u64::from(generator.next_u32()) }
}

/// Canon's method: the whole part of `count` times a fraction, whose later words are drawn only if they could carry.
#[binding]
fn offset<G: Rng>(generator: &mut G, count: u64, is_wide: bool) -> u64 {
    let most = if is_wide { u64::MAX } else { u64::from(u32::MAX) };
    let mut scaled = || {
        let drawn = word(generator, is_wide);
        let whole = if is_wide {
            (u128::from(drawn).wrapping_mul(u128::from(count)) >> 64) as u64
        } else {
            drawn.wrapping_mul(count) >> 32
        };
        (whole, drawn.wrapping_mul(count) & most)
    };
    let (whole, mut fraction) = scaled();
    while fraction > count.wrapping_neg() & most {
        let ((carried, rest), room) = (scaled(), most ^ fraction);
        if carried != room || !*IS_UNBIASED {
            return whole.wrapping_add(u64::from(carried > room));
        }
        fraction = rest;
    }
    whole
}
