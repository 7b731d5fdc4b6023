//! Every entry of num-traits' tables, from generic code.

use std::fmt::Debug;

use gpu_for::prelude::*;
use half::{bf16, f16};
use num_complex::Complex;
use num_traits::{AsPrimitive, Float, FloatConst, FromPrimitive, NumCast, One, Zero};

use crate::compare::{Observe, inputs, ordinary_inputs};
use crate::harness::assert_refused;

observe! {
    [] f16: |it| it.to_f32().observe();
    [] bf16: |it| it.to_f32().observe();
    [T: Observe + GpuType] Complex<T>: |it| (it.re, it.im).observe();
}

fn floats<T: Float + FloatConst + GpuType + Observe + Debug>() {
    let make = |from: &mut crate::compare::Source| [(); 3].map(|()| T::from(from.number()).unwrap());
    compare!(inputs(make), |[a, b, c]| [
        [a + b, a - b, a * b, a / b, a % b, -a, a.abs(), a.signum(), a.copysign(b), a.mul_add(b, c)],
        [
            a.floor(),
            a.ceil(),
            a.round(),
            a.trunc(),
            a.fract(),
            a.recip(),
            a.sqrt(),
            a.powi(3),
            a.to_degrees(),
            a.to_radians()
        ],
        // Either zero may win a tie.
        [a.min(b) + T::zero(), T::max(a, b) + T::zero(), a.clamp(-T::one(), T::one())],
        [
            a.is_nan(),
            a.is_infinite(),
            a.is_finite(),
            a.is_normal(),
            a.is_subnormal(),
            a.is_sign_positive(),
            a.is_sign_negative()
        ],
        [a.is_zero(), a.is_one(), a < b, a == b],
        [
            T::nan(),
            T::infinity(),
            T::neg_infinity(),
            T::neg_zero(),
            T::min_value(),
            T::min_positive_value(),
            T::max_value(),
            T::epsilon()
        ],
        [
            T::E(),
            T::PI(),
            T::TAU(),
            T::FRAC_1_PI(),
            T::FRAC_2_PI(),
            T::FRAC_2_SQRT_PI(),
            T::FRAC_PI_2(),
            T::FRAC_PI_3(),
            T::FRAC_PI_4()
        ],
        [
            T::FRAC_PI_6(),
            T::FRAC_PI_8(),
            T::SQRT_2(),
            T::FRAC_1_SQRT_2(),
            T::LN_2(),
            T::LN_10(),
            T::LOG2_E(),
            T::LOG2_10()
        ],
        [T::LOG10_E(), T::LOG10_2(), T::from(0.1).unwrap(), T::from(3).unwrap(), NumCast::from(a).unwrap()],
    ]);
    compare!(ordinary_inputs(make), |[a, b, _]| [
        a.cbrt(), a.exp(), a.exp2(), a.exp_m1(), a.ln(), a.ln_1p(), a.log2(), a.log10(), a.sin(), a.cos(), a.tan(),
        a.asin(), a.acos(), a.atan(), a.sinh(), a.cosh(), a.tanh(), a.asinh(), a.acosh(), a.atanh(),
        a.log(T::E()), a.powf(b), a.hypot(b), a.atan2(b), a.sin_cos(),
    ] within 8.0 * T::epsilon().to_f64().unwrap());
}

#[test]
fn every_method_of_float() {
    floats::<f32>();
    floats::<f64>();
    floats::<f16>();
    floats::<bf16>();
}

fn casts<T>(values: &[T])
where
    T: NumCast + FromPrimitive + AsPrimitive<i16> + AsPrimitive<f32> + GpuType + Observe + Debug,
    f64: AsPrimitive<T>,
{
    let pairs = values.iter().zip(WIDE.iter().cycle()).flat_map(|(&x, &n)| EDGES.map(|real| (x, n, real)));
    compare!(Vec::from_iter(pairs.chain(WIDE.map(|n| (values[0], n, 0.0)))), |(x, n, real)| [
        (((x.to_i8(), x.to_i16()), (x.to_i32(), x.to_i64())), (x.to_i128(), x.to_isize())),
        (((x.to_u8(), x.to_u16()), (x.to_u32(), x.to_u64())), (x.to_u128(), x.to_usize())),
        (x.to_f32(), x.to_f64()),
        [
            T::from_i8(n as i8),
            T::from_i16(n as i16),
            T::from_i32(n as i32),
            T::from_i64(n as i64),
            T::from_isize(n as isize)
        ],
        [
            T::from_u8(n as u8),
            T::from_u16(n as u16),
            T::from_u32(n as u32),
            T::from_u64(n as u64),
            T::from_usize(n as usize)
        ],
        [T::from_i128(n), T::from_u128(n as u128)],
        [T::from_f32(real as f32), T::from_f64(real), T::from(real), <T as NumCast>::from(n as i64)],
        {
            let pair: (i16, f32) = (x.as_(), x.as_());
            pair
        },
        {
            let narrowed: T = real.as_();
            narrowed
        },
    ]);
}

const WIDE: [i128; 12] =
    [0, 1, -1, 127, 128, -129, 65_535, 1 << 31, -(1 << 31) - 1, 1 << 63, i128::MAX, i128::MIN];
const EDGES: [f64; 16] = [
    0.0,
    -0.9,
    -1.0,
    127.9,
    128.0,
    -128.9,
    -129.0,
    2_147_483_647.9,
    2_147_483_648.0,
    -9.223_372_036_854_776e18,
    1.844_674_407_370_955_2e19,
    1.000_488_281_250_001,
    1e39,
    1e300,
    f64::INFINITY,
    f64::NAN,
];

#[test]
fn every_cast() {
    casts(&EDGES);
    casts(&EDGES.map(|x| x as f32));
    casts(&EDGES.map(f16::from_f64));
    casts(&EDGES.map(bf16::from_f64));
    casts(&WIDE.map(|n| n as i8));
    casts(&WIDE.map(|n| n as u64));
    casts(&WIDE.map(|n| n as u128));
}

#[test]
fn complex_numbers_over_any_float() {
    fn check<T: Float + GpuType + Observe + Debug>() {
        let all = inputs(|from| {
            [(); 2].map(|()| Complex::new(T::from(from.number()).unwrap(), T::from(from.number()).unwrap()))
        });
        compare!(all, |[z, w]| [
            z * w + Complex::one(),
            z / w - Complex::i(),
            z.conj() * z.norm_sqr(),
            z.powu(3),
            (z - z).is_zero()
        ]);
    }
    check::<f32>();
    check::<f64>();
}

/// Here no trait is in scope, so these names are the types' own.
mod without_the_traits {
    use half::f16;

    use crate::compare::inputs;

    #[test]
    fn a_types_own_functions_keep_their_results() {
        let all = inputs(|from| (f16::from_f64(from.number()), from.number() as f32, from.word() as u8));
        compare!(all, |(h, x, byte)| [
            (f32::from(byte), f16::from_f32(x)),
            ([h].iter().map(|it| it.to_f32()).sum::<f32>(), [h].map(f16::to_f64)),
            (h.min(-h), h.max(-h)),
        ]);
    }
}

#[test]
fn a_method_that_a_type_of_the_users_defines_is_refused() {
    #[derive(Clone, Copy, GpuType)]
    struct Modular(u8);

    impl std::ops::Add for Modular {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self(self.0 + other.0)
        }
    }

    impl Zero for Modular {
        fn zero() -> Self {
            Self(0)
        }
        fn is_zero(&self) -> bool {
            self.0.is_multiple_of(5)
        }
    }

    let (values, mut zeros) = ([Modular(5), Modular(6)], [false; 2]);
    assert_refused("`is_zero`", || gpu_for!(0..2, |i| zeros[i] = values[i].is_zero()));
}
