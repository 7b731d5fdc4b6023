//! The exact methods of floats, at their edge values. `accuracy` has the others.

use super::compare::pairs;

macro_rules! float_test {
    ($name:ident, $type:ty) => {
        #[test]
        fn $name() {
            let (epsilon, least, max) = (<$type>::EPSILON, <$type>::MIN_POSITIVE, <$type>::MAX);
            let sizes = [
                0.0,
                least * epsilon,
                least / 2.0,
                least,
                0.1,
                0.5 - epsilon / 4.0,
                0.5,
                1.0,
                1.0 + epsilon,
                1.5,
                2.5,
                7.3,
                0.5 / epsilon + 0.5,
                1.0 / epsilon + 1.0,
                max / 2.0,
                max,
                <$type>::INFINITY,
                <$type>::NAN,
            ];
            let edges: Vec<$type> = sizes.iter().flat_map(|&x| [x, -x]).collect();
            let exponents = [0, 1, 2, 3, 7, 10, 1075, -1, -2, -5, -150, i32::MAX, i32::MIN];
            let inputs = pairs(&edges, &edges).into_iter().enumerate();
            let inputs = inputs.map(|(k, (a, b))| (a, b, edges[k * 3 % 35], exponents[k % 13])).collect();
            agree!(inputs, |(a, b, c, n)| [
                a.abs(),
                a.signum(),
                a.floor(),
                a.ceil(),
                a.round(),
                a.round_ties_even(),
                a.trunc(),
                a.fract(),
                a.recip(),
                a.sqrt(),
                a.to_degrees(),
                a.to_radians(),
                a.next_up(),
                a.next_down(),
                a.midpoint(b),
                a.copysign(b),
                a.div_euclid(b),
                a.rem_euclid(b),
                a.clamp(b, c),
                a.mul_add(b, c),
                a.powi(n),
                a.total_cmp(&b),
                a.is_nan(),
                a.is_infinite(),
                a.is_finite(),
                a.is_normal(),
                a.is_subnormal(),
                a.is_sign_positive(),
                a.is_sign_negative(),
                a.to_bits(),
                a.to_be_bytes(),
                a.to_le_bytes(),
                a.to_ne_bytes(),
                <$type>::from_be_bytes(a.to_le_bytes()),
                <$type>::from_le_bytes(a.to_le_bytes()),
                <$type>::from_ne_bytes(a.to_le_bytes()),
                <$type>::from_bits(a.to_bits()),
                a.partial_cmp(&b),
                a % b,
                a as f32,
                f64::from(a),
                [a, b, c].iter().sum::<$type>(),
                [a, b].into_iter().product::<$type>(),
                [a; 0].iter().sum::<$type>(),
                // Rust lets these return either zero, and adding 0.0 makes them one.
                a.min(b) + 0.0,
                a.max(b) + 0.0,
            ]);
        }
    };
}

float_test!(of_f32, f32);
float_test!(of_f64, f64);
