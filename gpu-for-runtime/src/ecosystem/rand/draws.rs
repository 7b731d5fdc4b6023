//! The methods of any generator.

use rand::distr::uniform::{SampleRange, SampleUniform};
use rand::distr::{Distribution, StandardUniform};
use rand::{Rng, RngExt};

use super::uniform;
use crate::ecosystem::binding::*;
use crate::link::Receiver;
use crate::link::types::DeviceType;
use crate::model::Primitive;

#[binding("Generators", impl<G: Rng + SizedDeviceType> Generators for G;)]
pub trait Generators: Rng + SizedDeviceType {
    fn next_u32(&mut self) -> u32;

    fn next_u64(&mut self) -> u64;

    #[code(as_draw::<Self>(standard::<Self, T>(linker), linker))]
    fn random<T: GpuType>(&mut self) -> T
    where
        StandardUniform: Distribution<T>;

    #[code(as_draw::<Self>(uniform::in_range::<Self, T, Bounds>(linker), linker))]
    fn random_range<T: GpuType + SampleUniform + PartialOrd, Bounds: SampleRange<T> + SizedDeviceType>(
        &mut self,
        range: Bounds,
    ) -> T;

    fn random_bool(&mut self, p: f64) -> bool {
        assert!(0.0 <= p && p <= 1.0, "p={:?} is outside range [0.0, 1.0]", p);
        p == 1.0 || self.next_u64() < (p * 18_446_744_073_709_551_616.0) as u64
    }

    fn random_ratio(&mut self, numerator: u32, denominator: u32) -> bool {
        assert!(
            numerator <= denominator && denominator > 0,
            "p={}/{} is outside range [0.0, 1.0]",
            numerator,
            denominator
        );
        self.random_bool(f64::from(numerator) / f64::from(denominator))
    }

    fn sample<T: GpuType, D: Distribution<T> + SizedDeviceType>(&mut self, distribution: D) -> T {
        distribution.sample(self)
    }
}

/// A function whose first parameter is a `&mut G`, as a method of `G`.
fn as_draw<G: DeviceType>(callee: Callee, linker: &mut Linker) -> Callee {
    Callee { receiver: Receiver::Typed(<&mut G>::cuda_type(linker)), ..callee }
}

/// The function of `random`. An array or a tuple draws its numbers in order.
pub fn standard<G: Rng + SizedDeviceType, T: GpuType>(linker: &mut Linker) -> Callee {
    let ty = T::cuda_type(linker);
    // Another crate's type may draw in any way.
    let is_std = linker.outline(&ty).is_none();
    let maker = linker.lanewise_maker(&ty, |linker, lane| match lane {
        Primitive::Char => None,
        Primitive::Bool => Some(body(linker, coin::gpu_fn::<G>)),
        Primitive::F32 => Some(body(linker, unit_f32::gpu_fn::<G>)),
        Primitive::F64 => Some(body(linker, unit_f64::gpu_fn::<G>)),
        _ if lane.size() == 16 => Some(body(linker, two_words::gpu_fn::<G>)),
        _ if lane.size() == 8 => Some(method_of::<G>(linker, "next_u64")),
        _ => Some(method_of::<G>(linker, "next_u32")),
    });
    maker.filter(|_| is_std).map_or_else(|| unsupported::<T>(linker, "random"), Callee::plain)
}

#[binding]
fn coin<G: Rng>(generator: &mut G) -> bool {
    generator.next_u32() >> 31 == 1
}

#[binding]
fn unit_f32<G: Rng>(generator: &mut G) -> f32 {
    (generator.next_u32() >> 8) as f32 * (f32::EPSILON / 2.0)
}

#[binding]
fn unit_f64<G: Rng>(generator: &mut G) -> f64 {
    (generator.next_u64() >> 11) as f64 * (f64::EPSILON / 2.0)
}

#[binding]
fn two_words<G: Rng>(generator: &mut G) -> u128 {
    u128::from(generator.next_u64()) | u128::from(generator.next_u64()) << 64
}
