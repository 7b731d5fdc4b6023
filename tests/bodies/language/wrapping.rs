//! `Wrapping` and `Saturating`.

use std::num::{Saturating, Wrapping};
use std::ops::{Add, Mul};

use gpu_for::prelude::*;

use crate::harness::catch_panic;

/// Every pair of edge values, through the operators that both wrappers have and then `$more`.
macro_rules! operators_agree {
    ($wrapper:ident<$integer:ident>, |$a:ident, $b:ident| $more:expr) => {{
        let edges = [0, 1, 2, 77, !0, $integer::MIN, $integer::MAX, $integer::MAX / 3].map($wrapper).to_vec();
        agree!(64, |i| {
            let ($a, $b) = (edges[i / 8], edges[i % 8]);
            let divisor = if $b.0 == 0 { $wrapper(3) } else { $b };
            let mut c = $a;
            c += $b;
            c *= &$b;
            c -= 5;
            c ^= &$a.0;
            c |= $wrapper(2);
            c &= !1;
            c /= divisor.0;
            c %= 101;
            let values =
                [$a + $b, &$a - $b, $a * &$b, &$a / &divisor, !$a, $a & $b, $a | $b, $a ^ $b, c, $a.max($b)];
            (values, [$a == $b, $a < $b, $a >= $b], $a.cmp(&$b), $more)
        });
    }};
}

#[test]
fn wrapping_operators_are_those_of_std() {
    macro_rules! each {
        ($($integer:ident)*) => {$(
            operators_agree!(Wrapping<$integer>, |a, b| {
                let (by, mut shifted) = (b.0 as usize, a);
                shifted <<= by;
                shifted >>= &1;
                [-a, a << by, &a >> by, shifted, a % (b | Wrapping(1))]
            });
        )*};
    }
    each!(u8 i16 i32 usize i128);
}

#[test]
fn saturating_operators_are_those_of_std() {
    operators_agree!(Saturating<u8>, |a, b| a % (b | Saturating(1)));
    operators_agree!(Saturating<i64>, |a, b| (-a, b == Saturating::<i64>::MAX));
}

#[test]
fn division_still_panics() {
    let mut items = vec![Wrapping(1u32)];
    let panic = catch_panic(|| gpu_for!(0..1, |i| items[i] /= i as u32));
    assert_eq!(panic.message, "attempt to divide by zero");
}

#[test]
fn a_wrapper_is_an_ordinary_value() {
    #[derive(Clone, Copy, Debug, Default, PartialEq, GpuType)]
    struct Generator {
        state: Wrapping<u64>,
    }
    #[gpu_fn]
    impl Generator {
        fn next_word(&mut self) -> u32 {
            const MULTIPLIER: Wrapping<u64> = Wrapping(6_364_136_223_846_793_005);
            self.state = self.state * MULTIPLIER + Wrapping(1);
            let Wrapping(word) = self.state >> 33;
            word as u32
        }
    }
    let (seed, bytes) = (Wrapping(u64::MAX - 3), Vec::from_iter((200..=255u8).map(Wrapping)));
    agree!(20, |i| {
        let mut generator = Generator { state: seed + Wrapping(i as u64) };
        generator.state.0 ^= 1;
        let is_second = matches!(bytes[i], Wrapping(201));
        let sum: Wrapping<u8> = bytes[..i].iter().sum();
        let product = (1..i as i16).map(Wrapping).product::<Wrapping<i16>>();
        (
            generator.next_word(),
            generator == Generator::default(),
            is_second,
            sum,
            product,
            Wrapping::<i8>::default(),
        )
    });
}

#[test]
fn wrappers_work_in_generic_code_and_in_folds() {
    fn dot<T: GpuType + Default + Add<Output = T> + Mul<Output = T>>(x: &[T]) -> T {
        gpu_reduce!(0..x.len(), T::default(), |i| x[i] * x[i], |a, b| a + b)
    }
    let mut x = Vec::from_iter((0..3001u32).map(|k| Wrapping(k.wrapping_mul(0x9e37_79b9))));
    assert_eq!(dot(&x), x.iter().map(|x| x * x).sum());
    assert_eq!(dot(&[Saturating(3u8); 100]), Saturating(255));

    let mut sums = vec![Wrapping(0); x.len()];
    gpu_scan!(0..x.len(), Wrapping(0u32), |i| x[i], |a, b| a + b, |i, before, _| sums[i] = before);
    assert!((1..x.len()).all(|i| sums[i] == sums[i - 1] + x[i - 1]));

    agree!(3, |row| gpu_reduce!(0..1000, Wrapping(0), |k| x[row * 1000 + k], |a, b| a + b));

    let last = x[3000];
    gpu_for!(0..x.len(), |i| x[i] += u32::MAX);
    assert_eq!(x[3000], last - Wrapping(1));
}
