use gpu_for::prelude::*;

use super::{Linear, START, assert_overflows, lengths, long, noise};
use crate::harness::catch_panic;

#[test]
fn prefixes_stay_in_order_after_one_identity() {
    for n in lengths().chain([long()]) {
        let x = noise(n);
        let mut got = vec![(START, START); n];
        let total =
            gpu_scan!(0..n, START, |i| Linear::from_seed(x[i]), |a, b| a.then(b), |i, before, through| {
                got[i] = (before, through);
            });
        let mut running = START;
        for i in 0..n {
            let before = std::mem::replace(&mut running, got[i].0.then(Linear::from_seed(x[i])));
            assert_eq!(got[i], (before, running), "{i} of {n}");
        }
        assert_eq!(total, running);
    }
}

#[test]
fn an_exclusive_sum_works_in_place() {
    for n in lengths() {
        let given: Vec<u32> = noise(n).iter().map(|x| x % 100).collect();
        let mut x = given.clone();
        let total = gpu_scan!(0..n, 5, |i| x[i], |a, b| a + b, |i, before, _| x[i] = before);
        let mut running = 5;
        for i in 0..n {
            assert_eq!(x[i], running, "{i} of {n}");
            running += given[i];
        }
        assert_eq!(total, running);
    }
}

#[test]
fn the_body_runs_once_for_each_step_and_may_accumulate() {
    let n = 20_001i32;
    let (mut visits, mut kept, mut steps) = (vec![0u8; n as usize], vec![0; n as usize], 0);
    let count =
        gpu_scan!((-n..n).step_by(2), 0, |i| usize::from(i % 3 == 0), |a, b| a + b, |i, before, through| {
            visits[(i + n) as usize / 2] += 1;
            steps += through - before;
            if through > before {
                kept[before] = i;
            }
        });
    let want: Vec<i32> = (-n..n).step_by(2).filter(|i| i % 3 == 0).collect();
    assert_eq!((&kept[..count], steps), (&want[..], want.len()));
    assert!(visits.iter().all(|&visits| visits == 1));
}

#[test]
fn a_body_that_tests_its_totals_runs_wherever_the_test_holds() {
    let steps = Vec::from_iter((0..50_001).map(|i| [0, 2, 0, 0, -1, 0, 1][i % 7]));
    let n = steps.len();
    let [mut changed, mut fallen, mut level, mut either] = [(); 4].map(|()| vec![0; n]);
    gpu_scan!(0..n, 0, |i| steps[i], |a, b| a + b, |i, before, through| if before != through {
        changed[i] = through - before;
    });
    gpu_scan!(0..n, 0, |i| steps[i], |a, b| a + b, |i, before: i32, through: i32| if through < before {
        fallen[i] = 1;
    });
    gpu_scan!(0..n, 0, |i| steps[i], |a, b| a + b, |i, before, through| if through == before {
        level[i] = 1;
    });
    gpu_scan!(0..n, 0, |i| steps[i], |a, b| a + b, |i, before, through| if through > before {
        either[i] = 1;
    } else {
        either[i] = 2;
    });
    let want = |of: fn(i32) -> i32| Vec::from_iter(steps.iter().copied().map(of));
    assert!(changed == steps && fallen == want(|it| (it < 0).into()) && level == want(|it| (it == 0).into()));
    assert!(either == want(|it| if it > 0 { 1 } else { 2 }));
}

#[test]
fn a_float_scan_repeats_exactly() {
    let x: Vec<f32> = noise(long()).iter().map(|&x| x as f32 / 4e9).collect();
    let run = || {
        let mut sums = vec![0.0f32; x.len()];
        let total = gpu_scan!(0..x.len(), 0.0, |i| x[i], |a, b| a + b, |i, _, through| sums[i] = through);
        (total, sums)
    };
    let (total, sums) = run();
    let exact: f64 = x.iter().map(|&x| f64::from(x)).sum();
    assert!([total, sums[x.len() - 1]].iter().all(|&sum| (f64::from(sum) / exact - 1.0).abs() < 1e-4));
    assert!(run() == (total, sums));
}

#[test]
fn a_panic_leaves_nobody_waiting() {
    let n = long();
    let run = |in_value: usize, in_body: usize| {
        let mut sums = vec![usize::MAX; n];
        let one = |bad: usize| (0..n).map(|i| usize::from(i != bad)).collect::<Vec<_>>();
        let (a, b) = (one(in_value), one(in_body));
        let scan = std::panic::AssertUnwindSafe(|| {
            gpu_scan!(0..n, 0, |i| 1 / a[i], |a, b| a + b, |i, before, _| sums[i] = before / b[i])
        });
        let outcome = if in_value.min(in_body) < n { Err(catch_panic(scan).message) } else { Ok({ scan }()) };
        assert!(
            sums.iter().enumerate().all(|(i, &sum)| sum == i || sum == usize::MAX),
            "a wrong prefix was stored"
        );
        outcome
    };
    for (in_value, in_body) in [(0, n), (n / 3, n), (n - 1, n), (n, 5), (n, n / 2)] {
        assert_eq!(run(in_value, in_body), Err("attempt to divide by zero".into()));
    }
    assert_eq!(run(n, n), Ok(n));
}

#[test]
fn only_a_true_prefix_overflows() {
    for n in [400, 20_000] {
        let sum = |last: i8| {
            let step = |i: usize| if i % 4 < 2 { 100 } else { -100 };
            let mut x: Vec<i8> = (0..n).map(step).chain([last; 2]).collect();
            (line!(), gpu_scan!(0..x.len(), -100, |i| x[i], |a, b| a + b, |i, before, _| x[i] = before))
        };
        let (line, total) = sum(100);
        assert_eq!(total, 100);
        assert_overflows("add", line, || assert_eq!(sum(120).1, -116));
    }
}
