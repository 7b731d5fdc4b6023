//! A panic in a loop has the message, the file and the line that it has in serial Rust.

use gpu_for::prelude::*;

use crate::harness::{catch_panic, program};

#[gpu_fn]
fn ratio(a: i32, b: i32) -> i32 {
    assert!(a >= 0, "a negative {} was given: {a:>5}", "numerator");
    a / b
}

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Point(f32, Option<u8>);

/// Runs `$body` for each case, serially and as the only iteration of a loop.
macro_rules! same_panics {
    ($cases:expr, |$case:ident| $body:expr) => {
        for $case in $cases {
            let mut out = [0];
            let want = catch_panic(|| $body);
            let got = catch_panic(|| gpu_for!(0..1, |i| out[i] = $body));
            assert_eq!(got.message, want.message, "case {}", $case);
            assert_eq!((got.file, got.line), (want.file, want.line), "case {}: {}", $case, want.message);
        }
    };
}

#[test]
#[rustfmt::skip]
fn checks() {
    let (data, zero) = (vec![1, 2, 3], 0);
    same_panics!(0..11usize, |case| match case {
        0 => data[case + 3],
        1 => [1, 2][case + 1],
        2 => data[1]
            + data[case + 5]
            + data[case + 6],
        3 => data[case + 1] + data[case + 2],
        4 => 1 + 7 % zero,
        5 => i32::MIN / (zero - 1),
        6 => data[2..case][0],
        7 => data.get(case)
            .copied()
            .unwrap(),
        8 => *data.get(case).expect("a \"quoted\" {} \\ message; ü"),
        9 => ratio(1, zero),
        _ => data.iter().map(|x|
            x / zero).sum(),
    });
}

#[test]
fn macros() {
    let (point, width) = (Point(0.1, Some(3)), 7usize);
    same_panics!(0..10, |case| {
        assert!(case != 0 && point.0 > 0.0);
        assert!(
            case != 1,
            "case {case} of {{all}}: {:width$.3} {1:?} {named:#x}",
            point.0,
            &point,
            named = 255u8
        );
        assert_eq!(case % 3 == 2 && case < 3, false);
        assert_ne!(point, Point(0.1, Some(case)), "at {}", case * 2);
        match case {
            4 => panic!(),
            5 => panic!("plain */ \"text\"\n#include <nothing>"),
            6 => unreachable!("{case}"),
            7 => todo!(),
            8 => unimplemented!("{}", 'é'),
            _ => ratio(-i32::from(case), 1),
        }
    });
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "needs debug assertions")]
fn overflow_and_debug_assertions() {
    let (top, bottom) = (i32::MAX, i32::MIN);
    same_panics!(0..8, |case| match case {
        0 => top + 1,
        1 => bottom - case,
        2 => top * case + (top + case),
        3 => -bottom,
        4 => 1 << (case * 8),
        5 => top >> -case,
        6 => {
            debug_assert!(case < 6, "too far");
            0
        }
        _ => {
            debug_assert_eq!(case, 0);
            0
        }
    });
}

#[test]
fn printing() {
    let printed = program(|| {
        let values = vec![0.1f32, 1e21];
        gpu_for!(0..2, |i| println!(
            "value {i} is {} or {:e}, {:?}",
            values[i],
            values[i],
            (i > 0, Some('x'))
        ));
    })
    .run()
    .stdout;
    assert!(printed.contains("value 0 is 0.1 or 1e-1, (false, Some('x'))\n"), "{printed}");
    assert!(printed.contains("value 1 is 1000000000000000000000 or 1e21, (true, Some('x'))\n"), "{printed}");
}

#[test]
fn a_callee_prints_once_before_a_nested_reduction() {
    #[gpu_fn]
    fn announce(row: usize) {
        println!("starting row {row}.");
    }
    let printed = program(|| {
        let mut sums = [0; 2];
        gpu_for!(0..2, |row| {
            announce(row);
            sums[row] = gpu_reduce!(0..100, 0, |k| k, |a, b| a + b);
        });
        assert_eq!(sums, [4950; 2]);
    });
    assert_eq!(printed.run().stdout.matches("starting row 1.").count(), 1);
}

#[test]
#[allow(arithmetic_overflow)]
fn a_borrowed_negation_overflows_only_if_it_is_reached() {
    agree!(3, |i| if i > 5 { [1, 2].contains(&-i32::MIN) } else { i == 1 });
}

#[test]
#[rustfmt::skip]
fn an_overflow_names_its_own_line_and_not_its_variables() {
    let data = vec![1, 2, 3];
    same_panics!(0..2usize, |case| {
        let at = case;
        data[at - 2]
    });
}
