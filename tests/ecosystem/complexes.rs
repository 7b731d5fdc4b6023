//! num-complex's `Complex`.

use std::ops::{Add, Mul};

use gpu_for::prelude::*;
use half::f16;
use ndarray::Array2;
use num_complex::{Complex, Complex32, Complex64};

macro_rules! tests {
    ($module:ident, $real:ident) => {
        mod $module {
            use super::*;

            type Z = Complex<$real>;

            fn samples() -> Vec<Z> {
                let parts =
                    [0.0, -0.0, 1.0, -1.0, 0.3, -2.7, 1.9, $real::INFINITY, $real::NEG_INFINITY, $real::NAN];
                parts.iter().flat_map(|&re| parts.map(|im| Z::new(re, im))).collect()
            }

            #[gpu_fn]
            fn exact(a: Z, b: Z) -> ([Z; 23], [bool; 5]) {
                let (Complex { re: x, im: y }, mut c) = (b, a);
                c *= b;
                c += &x;
                c /= &b;
                c.im -= 0.5;
                let values = [
                    a + b,
                    &a - b,
                    a * &b,
                    &a / &b,
                    a % b,
                    -a,
                    c,
                    a + x,
                    a - x,
                    a * 2.0,
                    a / &x,
                    a % x,
                    y + a,
                    y - a,
                    &y * a,
                    y / a,
                    y % a,
                    a.conj().scale(x).unscale(y),
                    a.inv(),
                    a.powi(-6),
                    a.powu(5) * Z::I + Z::i(),
                    Complex { re: a.norm_sqr(), im: a.l1_norm() },
                    Z::from(x),
                ];
                (values, [a == b, a.is_nan(), a.is_infinite(), a.is_finite(), a.is_normal()])
            }

            #[test]
            fn arithmetic_gives_the_hosts_bits() {
                let z = samples();
                let (n, mut out) = (z.len(), vec![exact(z[0], z[0]); z.len() * z.len()]);
                gpu_for!(0..n, |j| for k in 0..n {
                    out[j * n + k] = exact(z[j], z[k]);
                });
                let bits = |z: Z| [z.re, z.im].map(|x| (!x.is_nan()).then(|| x.to_bits()));
                for (i, actual) in out.iter().enumerate() {
                    let (a, b) = (z[i / n], z[i % n]);
                    let expected = exact(a, b);
                    assert_eq!(
                        (actual.0.map(bits), actual.1),
                        (expected.0.map(bits), expected.1),
                        "{a}, {b}"
                    );
                }
            }

            #[gpu_fn]
            fn rounded(z: Z) -> [Z; 23] {
                let (r, theta) = z.to_polar();
                [
                    z.sqrt(),
                    z.exp(),
                    z.exp2(),
                    z.ln(),
                    z.log2(),
                    z.log10(),
                    z.sin(),
                    z.cos(),
                    z.tan(),
                    z.asin(),
                    z.acos(),
                    z.atan(),
                    z.sinh(),
                    z.cosh(),
                    z.tanh(),
                    z.asinh(),
                    z.acosh(),
                    z.atanh(),
                    z.powf(1.5),
                    z.powc(Z::new(0.5, 0.25)),
                    Z::from_polar(r, theta),
                    Z::cis(z.arg()).fdiv(z.finv()),
                    Complex::new(z.norm(), 0.0),
                ]
            }

            #[test]
            fn functions_agree_closely_and_on_special_values() {
                let z = samples();
                let mut out = vec![rounded(z[0]); z.len()];
                // An inner loop keeps the long body from being unrolled, which NVRTC would take long over.
                gpu_for!(0..32, |first| for i in (first..z.len()).step_by(32) {
                    out[i] = rounded(z[i]);
                });
                for (&z, actual) in z.iter().zip(out) {
                    for (k, (a, b)) in actual.into_iter().zip(rounded(z)).enumerate() {
                        let slack =
                            if b.is_finite() { 64.0 * $real::EPSILON * b.norm().max(1.0) } else { 1e-5 };
                        let near = |x: $real, y: $real| {
                            x == y || (x.is_nan() && y.is_nan()) || (x - y).abs() <= slack
                        };
                        assert!(near(a.re, b.re) && near(a.im, b.im), "function {k} of {z}: {a}, not {b}");
                    }
                }
            }

            #[test]
            fn shared_elements_lose_no_update() {
                let (mut sums, mut turns) = (Array2::<Z>::zeros((2, 2)), vec![Z::ONE; 2]);
                gpu_for!(0..4004usize, |i| {
                    sums[[i % 2, i / 2 % 2]] += Z::new(3.0, -2.0);
                    sums[[i % 2, i / 2 % 2]] -= 1.0;
                    turns[i % 2] *= Z::I;
                });
                assert_eq!(
                    (sums, turns),
                    (Array2::from_elem((2, 2), Z::new(2002.0, -2002.0)), vec![-Z::ONE; 2])
                );
            }
        }
    };
}

tests!(single, f32);
tests!(double, f64);

#[test]
fn generic_code_uses_stds_bounds() {
    fn dot<T: GpuType + Add<Output = T> + Mul<Output = T>>(zero: T, a: &[T]) -> T {
        gpu_reduce!(0..a.len(), zero, |i| a[i] * a[i], |x, y| x + y)
    }
    assert_eq!(dot(Complex64::ZERO, &[Complex::new(1.0, 2.0); 100]), Complex::new(-300.0, 400.0));
    assert_eq!(dot(f16::ZERO, &[f16::from_f32(1.5); 100]), f16::from_f32(225.0));
}

#[test]
fn the_type_of_the_parts_is_inferred() {
    let (c, mut out) = (Complex::new(0.5, 1.0), vec![Complex32::ZERO; 9]);
    gpu_for!(0..9, |i| out[i] = c * Complex::new(i as f32, 0.0) + Complex::new(1.0, c.im));
    assert_eq!(out[4], Complex::new(3.0, 5.0));
}
