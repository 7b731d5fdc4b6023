use gpu_for::prelude::*;

use super::{Linear, START, assert_overflows, lengths, long, noise};

#[test]
fn operands_stay_in_order_after_one_identity() {
    for n in lengths().chain([long()]) {
        let x = noise(n);
        let got = gpu_reduce!(0..n, START, |i| Linear::from_seed(x[i]), |a, b| a.then(b));
        assert_eq!(got, x.iter().fold(START, |all, &x| all.then(Linear::from_seed(x))), "{n}");
    }
}

#[test]
fn a_plain_sum_uses_its_identity_once() {
    for n in lengths() {
        let x = noise(n);
        let got = gpu_reduce!(0..n, 1000, |i| u64::from(x[i]), |a, b| a + b);
        assert_eq!(got, 1000 + x.iter().map(|&x| u64::from(x)).sum::<u64>(), "{n}");
    }
}

#[test]
fn several_ranges_go_in_row_major_order() {
    for (planes, rows, columns) in [(1, 1, 1), (3, 0, 5), (2, 3, 1000), (37, 61, 3), (3000, 1, 2)] {
        let got = gpu_reduce!(
            (0..planes, -3..rows - 3, (0..2 * columns).step_by(2)),
            START,
            |z, y, x| Linear::from_seed((z * 7919 + y * 31 + x) as u32),
            |a, b| a.then(b)
        );
        let mut want = START;
        for z in 0..planes {
            for y in -3..rows - 3 {
                for x in (0..2 * columns).step_by(2) {
                    want = want.then(Linear::from_seed((z * 7919 + y * 31 + x) as u32));
                }
            }
        }
        assert_eq!(got, want, "{planes} x {rows} x {columns}");
    }
}

#[test]
fn an_option_finds_the_first_of_equal_maxima() {
    let x: Vec<u8> = noise(30_000).iter().map(|&x| x as u8).collect();
    for (floor, n) in [(0, 0), (0, 30_000), (255, 30_000)] {
        let best = gpu_reduce!(0..n, None, |i| (x[i] > floor).then_some((x[i], i)), |a, b| match (a, b) {
            (Some(left), Some(right)) if right.0 > left.0 => b,
            _ => a.or(b),
        });
        let first = x[..n].iter().position(|&x| x == 255 && x > floor);
        assert_eq!(best, first.map(|i| (255, i)));
    }
}

#[test]
fn a_fold_and_an_accumulator_that_cannot_panic_both_get_their_totals() {
    for n in [100_000u32, 7, 30_000] {
        let mut count = 0f32;
        let last = gpu_reduce!(
            0..n,
            0.0,
            |i| {
                count += 1.0;
                i as f32
            },
            |_, b| b
        );
        assert_eq!((last, count), ((n - 1) as f32, n as f32));
    }
}

#[test]
fn the_combine_sees_captures_and_the_value_may_write() {
    let (n, modulus) = (10_000usize, 1_000_003u64);
    let (mut squares, mut odd) = (vec![0; n], 0u32);
    let product = gpu_reduce!(
        0..n,
        1,
        |i| {
            squares[i] += i * i;
            odd += i as u32 % 2;
            i as u64 + 1
        },
        |a, b| a * b % modulus
    );
    assert_eq!((product, odd), ((1..=n as u64).fold(1, |a, b| a * b % modulus), 5000));
    assert!(squares.iter().enumerate().all(|(i, &square)| square == i * i));
}

#[test]
fn only_the_true_sum_overflows() {
    for n in [400, 20_000] {
        let sum = |first: i8, last: i8| {
            let step = |i: usize| if i % 4 < 2 { 100 } else { -100 };
            let x: Vec<i8> = (0..n).map(step).chain([last; 2]).collect();
            (line!(), gpu_reduce!(0..x.len(), first, |i| x[i], |a, b| a + b))
        };
        let (line, total) = sum(-100, 100);
        assert_eq!(total, 100);
        assert_overflows("add", line, || assert_eq!(sum(-100, 120).1, -116));
    }
}
