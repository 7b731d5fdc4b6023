//! Ordinary Rust around the loops means what it does without the attribute.

use std::cell::Cell;

use gpu_for::prelude::*;

use super::{ARRAY, N, moving, ramp, sum};

macro_rules! declare {
    ($name:ident = $value:expr) => {
        let mut $name = $value;
    };
}

macro_rules! skip_if {
    ($condition:expr) => {
        if $condition {
            continue;
        }
    };
}

#[test]
fn moves_shadowing_and_late_initialisation() {
    #[gpu_managed]
    fn run(keep: bool) -> Vec<Vec<u32>> {
        let mut kept = Vec::new();
        let mut a;
        if keep {
            a = ramp(0);
        } else {
            return kept;
        }
        loop {
            gpu_for!(0..a.len(), |i| a[i] += 1);
            {
                let mut a = a.clone();
                gpu_for!(0..a.len(), |i| a[i] += 1);
                kept.push(a);
            }
            if kept.len() > 1 {
                kept.push(a);
                break;
            }
            a = a.into_iter().map(|a| a + 10).collect();
        }
        for mut a in std::mem::take(&mut kept) {
            gpu_for!(0..a.len(), |i| a[i] += 1);
            kept.push(a);
        }
        kept
    }

    assert_eq!(run(true), [ramp(3), ramp(14), ramp(13)]);
}

#[test]
fn an_alias_is_written_back_before_its_owner_is_used() {
    #[gpu_managed]
    fn run(how: u32) -> u32 {
        let mut v = ramp(0);
        let a = &mut v[..];
        for step in 0.. {
            gpu_for!(0..a.len(), |i| a[i] += 1);
            match (step, how) {
                (2, 0) => return v[0],
                (2, 1) => return a[0] + v.pop().unwrap(),
                (2, 2) => return gpu_reduce!(0..a.len(), 0, |i| a[i], |x, y| x + y) - sum(&v),
                (2, _) => break,
                _ => {}
            }
        }
        v[1]
    }

    assert_eq!([0, 1, 2, 3].map(run), [3, 1005, 0, 4]);
}

#[test]
fn an_owner_may_be_used_on_a_path_without_loops_or_beside_its_alias() {
    #[gpu_managed]
    fn run(mut v: Vec<u32>, how: u32) -> u32 {
        let a = &mut v[..];
        match how {
            0 => return v[0],
            1 => return sum(a) - sum(&v[1..]),
            _ => gpu_for!(0..a.len(), |i| a[i] += 1),
        }
        if how == 2 && sum(a) > sum(&v[1..]) {
            v.remove(0);
        }
        v[0]
    }

    assert_eq!([0, 1, 2, 3].map(|how| run(ramp(7), how)), [7, 7, 9, 8]);
}

#[test]
fn two_aliases_may_share_an_owner() {
    #[gpu_managed]
    fn run(mut v: Vec<u32>) -> Vec<u32> {
        for round in 0..2 {
            let (mut a, mut b) = v.split_at_mut(N);
            for _ in 0..2 {
                gpu_for!(0..a.len(), |i| b[i] = a[i] + 1);
                std::mem::swap(&mut a, &mut b);
            }
            v[0] += 10;
            skip_if!(round == 1);
        }
        let (a, b) = v.split_at_mut(N);
        gpu_for!(0..a.len(), |i| b[i] = a[i] + 1);
        gpu_for!(0..a.len(), |i| a[i] += 1);
        v.truncate(2);
        v
    }

    assert_eq!(run(vec![0; 2 * N]), [25, 5]);
}

#[test]
fn an_alias_may_be_pointed_at_a_younger_array() {
    #[gpu_managed]
    fn run(mut a: &mut [u32]) -> u32 {
        gpu_for!(0..a.len(), |i| a[i] += 1);
        let mut a = &mut *std::mem::take(&mut a);
        gpu_for!(0..a.len(), |i| a[i] += 1);
        let mut younger = ramp(10);
        younger.push(0);
        a = &mut younger;
        gpu_for!(0..a.len(), |i| a[i] += 1);
        younger[0]
    }

    let mut a = ramp(0);
    assert_eq!((run(&mut a), a), (11, ramp(2)));
}

#[test]
fn borrows_may_span_loops_that_read() {
    #[gpu_managed]
    fn run(a: &mut [u32]) -> u32 {
        gpu_for!(0..a.len(), |i| a[i] += 1);
        let (first, _) = a.split_first().unwrap();
        let mut last: &[u32] = &[];
        let mut total = 0;
        for x in a.iter().take(2) {
            total += x * gpu_reduce!(0..N, 0, |i| a[i], |x, y| x + y);
            if *x == 2 {
                last = &a[N - 1..];
            }
        }
        total + first + last[0]
    }

    assert_eq!(moving(ARRAY, ARRAY, || run(&mut ramp(0))), 3 * sum(&ramp(1)) + 1 + 1000);
}

#[test]
fn a_destructor_sees_the_last_loop() {
    struct Reporter<'a> {
        u: Vec<u32>,
        report: &'a Cell<u32>,
    }
    impl Drop for Reporter<'_> {
        fn drop(&mut self) {
            self.report.set(self.u[0]);
        }
    }

    #[gpu_managed]
    fn run(report: &Cell<u32>) {
        let mut s = Reporter { u: ramp(0), report };
        gpu_for!(0..N, |i| s.u[i] += 1);
    }

    let report = Cell::new(0);
    run(&report);
    assert_eq!(report.get(), 1);
}

#[test]
fn loops_can_be_operands_and_conditions() {
    #[gpu_managed]
    fn run(mut a: Vec<u32>) -> Vec<u32> {
        while gpu_reduce!(0..N, 0, |i| a[i], |x, y| x + y) < 2000 {
            gpu_for!(0..a.len(), |i| a[i] += 1);
        }
        'outer: while let Some(&first) = a.first()
            && first < 9
        {
            gpu_for!(0..a.len(), |i| a[i] += 1);
            match gpu_reduce!(0..N, 0, |i| a[i], |x, y| x + y) {
                _ if a.contains(&3) => continue 'outer,
                total if let Some(4) = a.last() => a[0] = total,
                _ if gpu_reduce!(0..N, 0, |i| a[i], |x, y| x + y) == 0 => a[0] = 1,
                _ => unreachable!(),
            }
        }
        a[1] = gpu_reduce!(0..N, 0, |i| a[i], |x, y| x + y);
        a.push(gpu_reduce!(0..N, 0, |i| a[i], |x, y| x + y));
        if a[2] == 0 {
            a.clear();
        } else if sum(&a) > 0 && gpu_reduce!(0..N, 0, |i| a[i], |x, y| x + y) == a[N] {
            a.truncate(3);
        }
        a
    }

    assert_eq!(run(vec![0; N]), [4000, 7996, 4]);
}

#[test]
fn operands_are_evaluated_in_order() {
    #[gpu_managed]
    fn run(mut a: Vec<u32>) -> (u32, u32, u32, u32) {
        let mut calls = 0;
        let mut next = || {
            calls += 1;
            calls
        };
        gpu_for!(0..a.len(), |i| a[i] += 1);
        a[next() as usize] = next();
        a[next() as usize] += next();
        let before_and_after = (
            a[0],
            {
                gpu_for!(0..a.len(), |i| a[i] += 1);
                a[2]
            },
            a[4],
        );
        gpu_for!(0..a.len(), |i| a[i] += 1);
        (before_and_after.0, before_and_after.1, before_and_after.2, a[0])
    }

    assert_eq!(run(vec![0; N]), (1, 2, 5, 3));
}

#[test]
fn macros_may_name_declare_and_jump() {
    #[gpu_managed]
    fn run() -> Vec<u32> {
        let (mut a, mut seen) = (ramp(0), Vec::new());
        macro_rules! first {
            () => {
                a[0]
            };
        }
        gpu_for!(0..a.len(), |i| a[i] += 1);
        seen.push(first!());
        for round in 0..2 {
            gpu_for!(0..a.len(), |i| a[i] += 1);
            skip_if!(round == 1);
            a = ramp(10);
        }
        seen.push(a[0]);
        {
            declare!(a = ramp(20));
            gpu_for!(0..a.len(), |i| a[i] += 1);
            seen.push(a[0]);
        }
        gpu_for!(0..a.len(), |i| a[i] += 1);
        #[cfg(any())]
        let a = ramp(30);
        seen.push(a[0]);
        seen
    }

    assert_eq!(run(), [1, 11, 21, 12]);
}

#[test]
fn a_function_from_a_macro_keeps_its_precedence_and_hygiene() {
    macro_rules! define {
        ($other:ident, $sum:expr) => {
            #[gpu_managed]
            fn run() -> (u32, usize) {
                let mut a = ramp(0);
                gpu_for!(0..a.len(), |i| a[i] += 1);
                let $other = "abc";
                (a.iter().sum::<u32>() * $sum, $other.len())
            }
        };
    }
    define!(a, 1 + 1);

    assert_eq!(run(), (2 * sum(&ramp(1)), 3));
}

#[test]
fn functions_that_are_only_called_swap_and_drop_see_the_arrays() {
    fn swap(a: &mut [u32], b: &mut [u32]) {
        b[0] = a[0];
    }
    fn drop(a: Vec<u32>) -> u32 {
        a[0]
    }

    #[gpu_managed]
    fn run(mut a: Vec<u32>, mut b: Vec<u32>) -> u32 {
        gpu_for!(0..a.len(), |i| a[i] += 1);
        swap(&mut a, &mut b);
        gpu_for!(0..b.len(), |i| b[i] += 1);
        drop(b)
    }

    assert_eq!(run(ramp(5), ramp(0)), 7);
}

#[test]
fn an_array_whose_address_is_taken_is_left_alone() {
    #[gpu_managed]
    fn run(mut a: Vec<u32>) -> bool {
        let address = a.as_ptr();
        for _ in 0..2 {
            gpu_for!(0..a.len(), |i| a[i] += 1);
        }
        !address.is_null()
    }

    assert!(moving(2 * ARRAY, 2 * ARRAY, || run(ramp(0))));
}

#[test]
fn a_conditional_block_may_be_the_functions_value() {
    #[gpu_managed]
    fn run(a: &mut [u32]) -> u32 {
        #[cfg(not(any()))]
        {
            gpu_for!(0..a.len(), |i| a[i] += 1);
            a[0]
        }
        #[cfg(any())]
        {
            sum(a)
        }
    }

    assert_eq!(run(&mut ramp(0)), 1);
}

#[test]
fn statements_that_are_configured_out_do_nothing() {
    #[gpu_managed]
    fn run(mut a: Vec<u32>, mut b: Vec<u32>) -> u32 {
        gpu_for!(0..a.len(), |i| a[i] += 1);
        gpu_for!(0..b.len(), |i| b[i] += 1);
        #[cfg(any())]
        a.fill(0);
        #[cfg(any())]
        std::mem::swap(&mut a, &mut b);
        #[cfg(any())]
        drop(a);
        a[0] * b[0]
    }

    assert_eq!(run(ramp(2), ramp(4)), 15);
}

#[test]
fn macros_within_macros_and_patterns_are_seen() {
    macro_rules! mutable {
        ($name:ident) => {
            mut $name
        };
    }

    #[gpu_managed]
    fn run(mut a: Vec<u32>, mut b: Vec<u32>) -> (bool, u32) {
        macro_rules! first {
            () => {
                b[0]
            };
        }
        gpu_for!(0..a.len(), |i| a[i] += 1);
        gpu_for!(0..b.len(), |i| b[i] += 1);
        let inner = {
            let mutable!(a) = ramp(20);
            gpu_for!(0..a.len(), |i| a[i] += 1);
            a[0]
        };
        (matches!(first!(), 1), inner + a[0])
    }

    assert_eq!(run(ramp(0), ramp(0)), (true, 22));
}

#[test]
fn another_macros_binding_hides_no_array_and_no_closure() {
    macro_rules! define {
        ($other:ident, $other_op:ident) => {
            #[gpu_managed]
            fn last_mention() -> u32 {
                let mut a = ramp(0);
                gpu_for!(0..N, |i| a[i] += 7);
                [1usize].map(|$other| a[$other])[0]
            }

            #[gpu_managed]
            fn named_closure() -> u32 {
                let mut a = ramp(0);
                let op = |i: usize| a[i] += 7;
                let $other_op = 100;
                gpu_for!(0..N, op);
                a[1] + $other_op
            }
        };
    }
    define!(a, op);

    assert_eq!((last_mention(), named_closure()), (8, 108));
}

#[test]
fn unusual_spellings_of_a_last_mention_are_seen() {
    #[gpu_managed]
    fn brace_as_fill() -> String {
        let mut a = vec![0; 2];
        gpu_for!(0..2, |i| a[i] = i + 1);
        format!("{a:{<2?}")
    }

    #[gpu_managed]
    #[rustfmt::skip]
    fn raw_label(stop: bool) -> u32 {
        let mut a = ramp(0);
        'r#rounds: loop {
            gpu_for!(0..N, |i| a[i] += 7);
            if stop {
                break 'rounds;
            }
            a = ramp(0);
        }
        a[1]
    }

    assert_eq!((brace_as_fill().as_str(), raw_label(true)), ("[1{, 2{]", 8));
}
