//! Blocks, branches, loops, jumps and closures.

use gpu_for::prelude::*;

#[test]
fn branches_and_blocks_are_values() {
    agree!(12, |i| {
        let size = if i < 3 {
            1.5
        } else if i < 8 {
            -2.0
        } else {
            i as f32
        };
        let late: u8;
        if i % 2 == 0 {
            late = 7;
        } else {
            late = 9;
        }
        let found = 'search: {
            for k in 2..i {
                if i % k == 0 {
                    break 'search Some(k);
                }
            }
            None
        };
        let mut steps = 0;
        let last = loop {
            steps += 1;
            if steps * steps > i {
                break steps * if i > 5 { 2 } else { 3 };
            }
        };
        (
            size,
            late,
            found,
            last,
            {
                let shadow = i + 1;
                shadow * shadow
            } + { 1 },
        )
    });
}

#[test]
fn let_chains_let_else_and_while_let() {
    let table = [Some(3), None, Some(8), Some(-1), Some(4)];
    agree!(7, |i| 'result: {
        let Some(&entry) = table.get(i) else { break 'result -100 };
        let mut total = if let Some(x) = entry
            && x > 0
            && let Some(half) = (x % 2 == 0).then_some(x / 2)
        {
            half
        } else {
            -1
        };
        let mut items = table.iter();
        while let Some(item) = items.next()
            && total < 12
        {
            let Some(value) = item else { continue };
            total += value;
        }
        total
    });
}

#[test]
fn labelled_jumps_cross_loops() {
    agree!(9, |i| {
        let (mut sum, mut k) = (0, 0);
        'outer: while k < 6 {
            k += 1;
            'inner: loop {
                for j in (0..=k).rev() {
                    let here = j * k + i;
                    match here % 7 {
                        0 => continue 'outer,
                        1 if j > 2 => break 'inner,
                        2 if k > 4 => break 'outer,
                        _ => sum += here,
                    }
                }
                break;
            }
            sum *= 2;
        }
        sum
    });
}

#[gpu_fn]
fn second_half(items: &[u32], at: usize) -> Option<u32> {
    let item = items.get(at)?.checked_sub(2)?;
    if item % 2 == 1 {
        return None;
    }
    Some(item / 2)
}

#[gpu_fn]
fn narrowed(x: u32) -> Result<u8, std::num::TryFromIntError> {
    Ok(u8::try_from(x)? / 2)
}

#[test]
fn question_mark_leaves_functions_and_closures() {
    let items = vec![10u32, 1, 7, 400];
    agree!(6, |i| {
        let both = |a: usize, b: usize| Some(second_half(&items, a)? + second_half(&items, b)?);
        (second_half(&items, i), both(i, 3), narrowed(i as u32 * 100).ok())
    });
}

#[test]
fn closures_capture_mutate_and_move() {
    let scale = 3;
    agree!(5, |i| {
        let mut count = i;
        let mut next = || {
            count += 2;
            count * scale
        };
        let ordered = next() * 100 + next();
        let frozen = move |by: usize| count + by;
        count += 1000;
        let clamp = |x: usize| -> usize {
            if x > 8 {
                return 8;
            }
            x
        };
        let adder = |a: usize| move |b: usize| a + b;
        (ordered, frozen(1), count, clamp(i * 3), adder(i)(5), (|| i)())
    });
}

#[test]
fn destructuring_assignment() {
    #[derive(Clone, Copy, GpuType)]
    struct Pair {
        low: usize,
        high: usize,
    }
    agree!(4, |i| {
        let (mut a, mut b, mut row) = (i, 1, [0; 3]);
        (a, b) = (b, a + b);
        [row[2], _, row[0]] = [a, 5, b];
        Pair { low: b, .. } = Pair { low: a * 9, high: 0 };
        Pair { high: a, low: _ } = Pair { low: 0, high: b + 1 };
        _ = a + 1;
        (a, b, row)
    });
}

#[test]
fn items_inside_a_body() {
    agree!(4, |i| {
        use std::f32::consts::PI;
        const STEPS: usize = 3;
        static WEIGHTS: [f32; STEPS] = [0.5, 0.25, 2.0];
        let mut local = [0.0; STEPS];
        for k in 0..STEPS {
            local[k] = WEIGHTS[(k + i) % STEPS] * PI;
        }
        (local, const { STEPS * 2 }, cfg!(debug_assertions))
    });
}

#[test]
fn return_ends_one_iteration() {
    let mut out = vec![0; 6];
    gpu_for!(0..6, |i| {
        out[i] = 1;
        let Some(k) = i.checked_sub(2usize) else { return };
        for j in 0..k {
            if j == 2 {
                return;
            }
            out[i] += 10;
        }
        out[i] += 100;
    });
    assert_eq!(out, [1, 1, 101, 111, 121, 21]);
}

#[test]
fn expressions_may_nest_nearly_to_the_limit() {
    macro_rules! nested {
        ($i:ident, $sum:expr;) => {
            agree!(3, |$i| $sum)
        };
        ($i:ident, $sum:expr; $_:tt $($rest:tt)*) => {
            nested!($i, $sum + $i + 1 + $i + 2 + $i + 3 + $i + 4 + $i + 5; $($rest)*)
        };
    }
    nested!(i, i; 0 1 2 3 4 5 6 7 8 9 10 11);
}

#[test]
fn a_return_in_an_argument_skips_the_write() {
    let (given, mut rows) = (vec![Some(1u32), None, Some(3)], vec![7; 6]);
    gpu_for!(0..3, |i| rows[2 * i..2 * i + 2].fill(match given[i] {
        Some(value) => value,
        None => return,
    }));
    assert_eq!(rows, [1, 1, 7, 7, 3, 3]);
}

#[test]
#[allow(unreachable_code)]
fn an_unreachable_reduction_repeats_no_effect() {
    let (a, mut count, mut totals) = (vec![1; 40], 0, vec![0; 10]);
    gpu_for!(0..10usize, |i| {
        if i > 20 {
            todo!();
            gpu_reduce!(0..40usize, 0, |k| a[k], |p, q| p + q);
        }
        count += 1;
    });
    gpu_for!(0..10usize, |i| {
        let total = gpu_reduce!(0..40usize, 0, |k| a[k], |p, q| p + q);
        'skipped: {
            let _ = (break 'skipped, gpu_reduce!(0..40usize, 0, |k| a[k], |p, q| p + q));
        }
        count += 1;
        totals[i] += total;
    });
    assert_eq!((count, totals), (20, vec![40; 10]));
}
