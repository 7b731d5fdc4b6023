//! Distributions as values.

use rand::Rng;
use rand::distr::{Distribution, StandardUniform};
use rand_distr::{Exp, Exp1, ExpError, Normal, NormalError, StandardNormal};

use super::draws::standard;
use super::ziggurat;
use crate::ecosystem::binding::*;
use crate::link::types::DeviceType;

macro_rules! without_parameters {
    ($($name:ident)*) => {
        value_types! {$(
            [] $name: [u8; 0] = |linker| outline::<Self>(linker, stringify!($name), Vec::new(), |_| {}),
            Hidden as [u8; 0]: |_| [0u8; 0], |_| Self;
        )*}
    };
}

without_parameters!(StandardUniform StandardNormal Exp1);

macro_rules! with_parameters {
    ($($float:ident)*) => {$(
        value_types! {
            [] Normal<$float>: [$float; 2] = |linker| outline::<Self>(linker, "Normal", fields(&["mean", "deviation"], 2), |_| {}),
            Hidden as [$float; 2]: |it: Self| [it.mean(), it.std_dev()], |[mean, deviation]: [$float; 2]| {
                Self::new(mean, deviation).or_else(|_| Self::new(mean, 0.0)).expect("zero is finite")
            };

            // It has no getter for its one field, which is the reciprocal of its rate.
            [] Exp<$float>: [$float; 1] = |linker| outline::<Self>(linker, "Exp", fields(&["mean"], 1), |_| {}),
            // SAFETY: a struct of the size of its only field is that field.
            Row as [$float; 1]: |it| unsafe { std::mem::transmute::<Self, [$float; 1]>(it) },
            // SAFETY: as above, and no method relies on the field's value for its safety.
            |parts| unsafe { std::mem::transmute::<[$float; 1], Self>(parts) };
        }
    )*};
}

with_parameters!(f32 f64);

local_types! {
    [] NormalError: [u8; 0] = |linker| Outline { debug: Some("BadVariance"), ..outline::<Self>(linker, "NormalError", Vec::new(), |_| {}) };
    [] ExpError: [u8; 0] = |linker| Outline { debug: Some("LambdaTooSmall"), ..outline::<Self>(linker, "ExpError", Vec::new(), |_| {}) };
}

#[binding("`Normal`", impl Normals<f32> for Normal<f32>; impl Normals<f64> for Normal<f64>;)]
pub trait Normals<T: Real>: GpuType + Parts<T> {
    fn new(mean: T, deviation: T) -> Result<Self, NormalError> {
        let made = Self::from_parts(|k| if k == 0 { mean } else { deviation });
        if deviation.is_finite() { Ok(made) } else { Err(NormalError::from_parts(|_| 0)) }
    }

    fn mean(&self) -> T {
        self.part(0)
    }

    fn std_dev(&self) -> T {
        self.part(1)
    }
}

#[binding("`Exp`", impl Exponentials<f32> for Exp<f32>; impl Exponentials<f64> for Exp<f64>;)]
pub trait Exponentials<T: Real>: GpuType + Parts<T> {
    fn new(rate: T) -> Result<Self, ExpError> {
        let made = Self::from_parts(|_| number::<T>(1.0) / rate);
        if rate.is_sign_negative() || rate.is_nan() { Err(ExpError::from_parts(|_| 0)) } else { Ok(made) }
    }
}

#[binding("`StandardUniform`, `StandardNormal`, `Exp1`, `Normal` and `Exp`",
    impl<D: Distribution<T> + SizedDeviceType, T: GpuType> Distributions<T> for D;
)]
pub trait Distributions<T: GpuType>: SizedDeviceType {
    #[code(as_method(sampler::<Self, G, T>(linker)))]
    fn sample<G: Rng>(&self, generator: &mut G) -> T;
}

fn sampler<D: DeviceType, G: Rng + SizedDeviceType, T: GpuType>(linker: &mut Linker) -> Callee {
    let is = |known| D::referent() == known;
    if is(StandardNormal::referent()) {
        body(linker, standard_normal::gpu_fn::<G, T>)
    } else if is(Exp1::referent()) {
        body(linker, standard_exponential::gpu_fn::<G, T>)
    } else if is(Normal::<f32>::referent()) {
        body(linker, normal::gpu_fn::<G, Normal<f32>, f32>)
    } else if is(Normal::<f64>::referent()) {
        body(linker, normal::gpu_fn::<G, Normal<f64>, f64>)
    } else if is(Exp::<f32>::referent()) {
        body(linker, exponential::gpu_fn::<G, Exp<f32>, f32>)
    } else if is(Exp::<f64>::referent()) {
        body(linker, exponential::gpu_fn::<G, Exp<f64>, f64>)
    } else if is(StandardUniform::referent()) {
        body(linker, standard_uniform::gpu_fn::<G, T>)
    } else {
        unsupported::<D>(linker, "sample")
    }
}

/// `random`, without its bound.
#[binding(impl<T: GpuType> Standard for T;)]
trait Standard: GpuType {
    #[code(standard::<G, Self>(linker))]
    fn drawn<G: Rng>(generator: &mut G) -> Self;
}

#[binding]
fn standard_uniform<G: Rng, T: GpuType>(_: StandardUniform, generator: &mut G) -> T {
    T::drawn(generator)
}

#[binding]
fn standard_normal<G: Rng, T: GpuType>(_: StandardNormal, generator: &mut G) -> T {
    cast(ziggurat::normal(generator))
}

#[binding]
fn standard_exponential<G: Rng, T: GpuType>(_: Exp1, generator: &mut G) -> T {
    cast(ziggurat::exponential(generator))
}

#[binding]
fn normal<G: Rng, D: Parts<T>, T: Real>(distribution: D, generator: &mut G) -> T {
    distribution.part(0) + distribution.part(1) * cast::<T, f64>(ziggurat::normal(generator))
}

#[binding]
fn exponential<G: Rng, D: Parts<T>, T: Real>(distribution: D, generator: &mut G) -> T {
    cast::<T, f64>(ziggurat::exponential(generator)) * distribution.part(0)
}
