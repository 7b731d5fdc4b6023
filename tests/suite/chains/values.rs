//! Each end has the type and the value of std's.

use std::collections::HashSet;

use gpu_for::prelude::*;

use super::numbers;

#[test]
fn references_lead_into_the_array_and_ties_fall_as_in_std() {
    let a = numbers(5000);
    let address = |found: Option<&i32>| found.map(std::ptr::from_ref);
    assert_eq!(address(gpu!(a.iter().max())), address(a.iter().max()));
    assert_eq!(address(gpu!(a.iter().find(|&&x| x > 40))), address(a.iter().find(|&&x| x > 40)));
    same!(a.iter().enumerate().min_by_key(|&(_, x)| x));
    same!(a.iter().enumerate().max_by_key(|(i, x)| (*x, i % 3)));
    same!(a.iter().enumerate().max_by(|p, q| p.1.cmp(q.1)).map(|(i, _)| i));
    same!(a.chunks(7).min());

    let mut small = [2, 4, 6];
    *gpu!(small.iter_mut().find(|x| **x > 2)).unwrap() = 0;
    assert_eq!(small, [2, 0, 6]);
}

#[test]
fn items_are_collected_in_order_into_anything() {
    let a = numbers(5000);
    same!(a.iter().zip(&a[2..]).filter(|(x, y)| x < y).map(|(_, y)| y).collect::<Vec<_>>());
    same!(a.iter().map(|&x| (x as u8, (x > 0).then_some(x as f32))).unzip::<_, _, Vec<_>, Vec<_>>());
    same!(a.iter().enumerate().unzip::<_, _, Vec<usize>, Vec<i32>>());
    same!(a.iter().cloned().collect::<HashSet<_>>());
    let none: GpuVec<i32> = gpu!(a.iter().copied().filter(|&x| x > 50).collect());
    assert!(none.is_empty());
}

#[test]
fn each_closure_before_a_filter_runs_once_for_each_item() {
    let (mut a, mut calls) = (numbers(5000), 0);
    let kept: Vec<i32> = gpu!(
        a.iter_mut()
            .map(|x| {
                *x += 1;
                calls += 1;
                *x
            })
            .filter(|x| x % 3 == 0)
            .collect()
    );
    assert_eq!((calls, &a), (5000, &Vec::from_iter(numbers(5000).iter().map(|x| x + 1))));
    assert_eq!(kept, Vec::from_iter(a.into_iter().filter(|x| x % 3 == 0)));
}

#[test]
fn a_filter_prints_once_for_each_item() {
    let program = crate::harness::program(|| {
        let kept: Vec<i32> = gpu!(
            (0..5000)
                .filter(|&k| {
                    if k == 7 {
                        eprintln!("seven")
                    }
                    k % 2 == 1
                })
                .collect()
        );
        assert_eq!(kept.len(), 2500);
    });
    assert_eq!(program.run().stderr, "seven\n");
}

#[test]
fn adaptors_count_what_a_filter_keeps() {
    let a = numbers(5000);
    same!(
        a.iter().filter(|x| **x > 0).enumerate().skip(3).step_by(2).map(|(i, x)| i as i32 * x).sum::<i32>()
    );
    same!(a.iter().filter(|x| **x > 0).position(|&x| x == 50));
    same!((2..).filter(|n| (2..*n).all(|d| n % d != 0)).skip(2).take(200).collect::<Vec<u32>>());
}

#[test]
fn a_return_or_a_question_mark_leaves_only_its_closure() {
    let a = numbers(500);
    same!(a.iter().filter_map(|x| x.checked_pow(6)?.checked_sub(3)).count());
    same!(
        a.iter()
            .map(|&x| -> u8 {
                if x < 0 {
                    return 0;
                }
                x as u8
            })
            .collect::<Vec<_>>()
    );
}

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Largest(i32);

#[gpu_fn]
impl std::iter::Sum for Largest {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        items.fold(Self(i32::MIN), |a, b| Self(a.0.max(b.0)))
    }
}

#[test]
fn totals_need_only_what_std_needs() {
    fn total<T: GpuType + std::iter::Sum>(items: &[T]) -> T {
        gpu!(items.iter().copied().sum())
    }
    assert_eq!(total(&numbers(5000)), numbers(5000).iter().sum());
    assert_eq!(total(&Vec::from_iter(numbers(5000).into_iter().map(Largest))), Largest(50));
    assert_eq!(total::<f32>(&[]).to_bits(), [0.0f32; 0].iter().sum::<f32>().to_bits());
    same!((1..20u64).filter(|k| k % 2 == 1).product::<u64>());
    same!((3..3).map(|x| x as f32).reduce(f32::max));
}
