//! half's `f16` and `bf16`, over every bit pattern.

macro_rules! tests {
    ($half:ident) => {
        mod $half {
            use gpu_for::prelude::*;
            use half::$half;
            use num_traits::Float;

            const N: usize = 1 << 16;

            fn all() -> Vec<$half> {
                (0..=u16::MAX).map($half::from_bits).collect()
            }

            fn same(a: $half, b: $half) -> bool {
                a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
            }

            #[gpu_fn]
            fn exact(a: $half, b: $half) -> ([$half; 20], [bool; 11], f32, f64) {
                // Half way to the next value, and just off that on either side.
                let middle = (f64::from(a.to_f32()) + $half::from_bits(a.to_bits() ^ 1).to_f64()) / 2.0;
                let mut c = a;
                c *= &b;
                c -= $half::ONE;
                let values = [
                    a + b,
                    &a - b,
                    a * &b,
                    a / b,
                    a % b,
                    -a,
                    c,
                    a.min(b),
                    a.max(b),
                    a.signum().copysign(b),
                    a.clamp($half::NEG_ONE, $half::PI),
                    a.abs().sqrt(),
                    a.floor(),
                    a.mul_add(b, a),
                    $half::from(b.to_bits() as i8),
                    $half::from_f32(middle as f32),
                    $half::from_f32(f32::from_bits((a.to_bits() as u32) << 16 | b.to_bits() as u32)),
                    $half::from_f64(middle * (1.0 + 1e-12)),
                    $half::from_f64(middle * (1.0 + 3e-7)),
                    $half::from_f64(a.to_f64() * b.to_f64() * b.to_f64()),
                ];
                let tests = [
                    a == b,
                    a == -a,
                    a < b,
                    a >= b,
                    a.total_cmp(&b).is_lt(),
                    a.partial_cmp(&b).is_none(),
                    a.is_nan(),
                    a.is_infinite(),
                    a.is_finite(),
                    a.is_normal(),
                    a.is_sign_positive(),
                ];
                (values, tests, a.into(), f64::from(b))
            }

            #[test]
            fn gives_the_hosts_bits() {
                let (a, mut out) = (all(), vec![exact($half::ZERO, $half::ZERO); N]);
                gpu_for!(0..N, |i| out[i] = exact(a[i], a[i * 40_503 % N]));
                for (i, actual) in out.iter().enumerate() {
                    let expected = exact(a[i], a[i * 40_503 % N]);
                    let agree = actual.0.iter().zip(expected.0).all(|(&x, y)| same(x, y))
                        && (actual.1, actual.2.to_bits(), actual.3.is_nan())
                            == (expected.1, expected.2.to_bits(), expected.3.is_nan())
                        && (actual.3.is_nan() || actual.3 == expected.3);
                    assert!(agree, "{i:#x}:\n{actual:?}\n{expected:?}");
                }
            }

            #[gpu_fn]
            #[rustfmt::skip]
            fn rounded(x: $half, y: $half) -> [$half; 26] {
                [
                    x.ceil(), x.round(), x.trunc(), x.fract(), x.recip(), x.cbrt(), x.exp(), x.exp2(), x.exp_m1(),
                    x.ln(), x.ln_1p(), x.log2(), x.log10(), x.sin(), x.cos(), x.tan(), x.asin(), x.acos(), x.atan(),
                    x.sinh(), x.cosh(), x.tanh(), x.powi(3), x.powf(y), x.hypot(y), x.atan2(y),
                ]
            }

            #[test]
            fn other_functions_are_within_one_ulp() {
                let (a, mut out) = (all(), vec![[$half::ZERO; 26]; N / 16]);
                // An inner loop keeps the long body from being unrolled, which NVRTC would take long over.
                gpu_for!(0..256, |first| for i in (first..out.len()).step_by(256) {
                    out[i] = rounded(a[16 * i], $half::PI);
                });
                for (&x, actual) in a.iter().step_by(16).zip(out) {
                    for (k, (a, b)) in actual.into_iter().zip(rounded(x, $half::PI)).enumerate() {
                        assert!(same(a, b) || a.to_bits().abs_diff(b.to_bits()) == 1, "function {k} of {x}");
                    }
                }
            }

            #[test]
            fn shared_elements_lose_no_update() {
                let (one, mut sums, mut peaks) = ($half::ONE, vec![$half::ZERO; 15], vec![$half::ZERO; 3]);
                gpu_for!(0..3000usize, |i| {
                    sums[i % 15] += one;
                    peaks[i % 3] = peaks[i % 3].max($half::from((i % 100) as u8));
                });
                assert_eq!((sums, peaks), (vec![$half::from(200u8); 15], vec![$half::from(99u8); 3]));
            }
        }
    };
}

tests!(f16);
tests!(bf16);
