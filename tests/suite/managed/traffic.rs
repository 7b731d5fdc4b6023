//! Exactly which bytes cross the bus.

use std::mem;

use gpu_for::prelude::*;

use super::{ARRAY, ELEMENT, N, moving, ramp, sum};

#[test]
fn residency_lasts_across_every_kind_of_control_flow() {
    #[gpu_managed]
    fn run(a: &mut [u32]) {
        for round in 0..4 {
            match round {
                0 => gpu_for!(0..a.len(), |i| a[i] += 1),
                1 if !a.is_empty() => loop {
                    gpu_for!(0..a.len(), |i| a[i] += 1);
                    if a.len() == N {
                        break;
                    }
                },
                _ => {
                    let mut left = a.len();
                    while left == a.len() {
                        gpu_for!(0..a.len(), |i| a[i] += 1);
                        left -= 1;
                    }
                }
            }
            assert!(a.len() == N);
            assert!(!a.is_empty(), "{a:?}");
            assert_eq!(a.len(), N);
        }
    }

    let mut a = ramp(0);
    moving(ARRAY, ARRAY, || run(&mut a));
    assert_eq!(a, ramp(4));
}

#[test]
fn a_host_statement_brings_back_its_own_array_and_only_when_it_runs() {
    #[gpu_managed]
    fn run(a: &mut [u32], b: &mut [u32], visit: u32) -> bool {
        let mut large = false;
        for step in 0..5 {
            gpu_for!(0..a.len(), |i| a[i] += 1);
            gpu_for!(0..b.len(), |i| b[i] += 1);
            if step == visit {
                a.reverse();
            }
            large |= step == visit + 1 && sum(&*a) > 0;
            #[cfg(any())]
            b.reverse();
        }
        large
    }

    let (mut a, mut b) = (ramp(0), ramp(0));
    assert!(!moving(2 * ARRAY, 2 * ARRAY, || run(&mut a, &mut b, 9)));
    assert!(moving(3 * ARRAY, 4 * ARRAY, || run(&mut a, &mut b, 1)));
    a.reverse();
    assert_eq!((a, b), (ramp(10), ramp(10)));
}

#[test]
fn reading_on_the_host_keeps_the_device_copy() {
    #[gpu_managed]
    fn run(a: &mut [u32], b: &[u32]) -> [u32; 5] {
        gpu_for!(0..a.len(), |i| a[i] += b[i]);
        let iterated = a.iter().sum();
        gpu_for!(0..a.len(), |i| a[i] += b[i]);
        let printed = format!("{a:?}").len() as u32;
        gpu_for!(0..a.len(), |i| a[i] += b[i]);
        let sliced = sum(&a[..2]) + sum(b);
        gpu_for!(0..a.len(), |i| a[i] += b[i]);
        let mapped = (0..2).map(|k| a[k]).fold(0, |a, b| a + b + 1);
        gpu_for!(0..a.len(), |i| a[i] += b[i]);
        [iterated, printed, sliced, mapped, a[0]]
    }

    let mut a = vec![0; N];
    let seen = moving(2 * ARRAY, 4 * ARRAY + 3 * ELEMENT, || run(&mut a, &[1; N]));
    assert_eq!((seen, a), ([1000, 3000, 1006, 10, 5], vec![5; N]));
}

#[test]
fn swaps_move_nothing() {
    #[gpu_managed]
    fn vectors(mut a: Vec<u32>) -> Vec<u32> {
        let (mut b, mut spare) = (vec![0; N], vec![0; N]);
        for _ in 0..3 {
            gpu_for!(0..a.len(), |i| b[i] = a[i] + 1);
            std::mem::swap(&mut a, &mut b);
            gpu_for!(0..a.len(), |i| b[i] = a[i] + 1);
            (a, b, spare) = (b, spare, a);
        }
        a
    }

    #[gpu_managed]
    fn slices<'a>(mut a: &'a mut [u32], mut b: &'a mut [u32]) {
        for _ in 0..4 {
            gpu_for!(0..a.len(), |i| b[i] = a[i] + 1);
            mem::swap(&mut a, &mut b);
        }
    }

    #[gpu_managed]
    fn contents(a: &mut [u32; N], b: &mut [u32; N]) {
        use mem::swap;
        for _ in 0..3 {
            gpu_for!(0..a.len(), |i| b[i] = a[i] + 1);
            swap(a, &mut *b);
        }
    }

    assert_eq!(moving(ARRAY, ARRAY, || vectors(ramp(0))), ramp(6));
    let (mut a, mut b) = (ramp(0), vec![0; N]);
    moving(ARRAY, 2 * ARRAY, || slices(&mut a, &mut b));
    assert_eq!((a, b), (ramp(4), ramp(3)));
    let (mut a, mut b) = (ramp(0).try_into().unwrap(), [0; N]);
    moving(ARRAY, 2 * ARRAY, || contents(&mut a, &mut b));
    assert_eq!((a.to_vec(), b.to_vec()), (ramp(3), ramp(2)));
}

#[test]
fn swapping_structs_moves_nothing() {
    struct Field {
        u: Vec<u32>,
    }

    #[gpu_managed]
    fn run(old: &mut Field, new: &mut Field) {
        for _ in 0..3 {
            gpu_for!(0..N, |i| new.u[i] = old.u[i] + 1);
            mem::swap(old, new);
        }
    }

    let (mut old, mut new) = (Field { u: ramp(0) }, Field { u: vec![0; N] });
    moving(ARRAY, 2 * ARRAY, || run(&mut old, &mut new));
    assert_eq!((old.u, new.u), (ramp(3), ramp(2)));
}

#[test]
fn single_elements_move_alone() {
    #[gpu_managed]
    fn run(b: &mut [u32]) -> String {
        let mut a = ramp(0);
        gpu_for!(0..a.len(), |i| a[i] += b[i]);
        let first = a[0];
        a[1] = first + 10;
        a[2] += a[a.len() - 1];
        b[3] = 100;
        gpu_for!(0..a.len(), |i| a[i] += b[i]);
        format!("{} {} {} {}", a[1], a[2], a[3], a[4].pow(2))
    }

    let mut b = vec![1; N];
    assert_eq!(moving(2 * ARRAY + 3 * ELEMENT, 7 * ELEMENT, || run(&mut b)), "12 1004 104 36");
    assert_eq!(b[3], 100);
}

#[test]
fn a_sweep_by_index_stops_fetching_single_elements() {
    #[gpu_managed]
    fn run(a: &mut [u32]) {
        gpu_for!(0..a.len(), |i| a[i] += 1);
        for k in 1..a.len() {
            a[k] += a[k - 1];
        }
        gpu_for!(0..a.len(), |i| a[i] += 1);
    }

    let mut a = vec![0; N];
    let ((), used) = gpu_for::profile(|| run(&mut a));
    assert_eq!(a, ramp(2));
    assert!(used.bytes_to_device <= 2 * ARRAY && used.bytes_to_host <= 2 * ARRAY + 100 * ELEMENT, "{used:?}");
}

#[test]
fn scratch_arrays_are_never_downloaded() {
    #[gpu_managed]
    fn run(a: &[u32]) -> u32 {
        let mut total = 0;
        let mut b = vec![0; N];
        for round in 0..3 {
            gpu_for!(0..a.len(), |i| b[i] = a[i] + 1);
            total += gpu_reduce!(0..N, 0, |i| b[i], |x, y| x + y);
            match round {
                0 => b = vec![0; N],
                1 => b.fill(7),
                _ => {}
            }
        }
        drop(b);
        let mut b: Box<[u32]> = vec![0; N].into();
        gpu_for!(0..a.len(), |i| b[i] = a[i] + 1);
        if total == 0 {
            println!("{b:?}");
        }
        total
    }

    assert_eq!(moving(ARRAY, 0, || run(&ramp(0))), 3 * sum(&ramp(1)));
}

#[test]
fn loops_over_different_spans_keep_an_array_coherent() {
    #[gpu_managed]
    fn run(a: &mut [u32]) {
        gpu_for!(100..300, |i| a[i] += 1);
        gpu_for!(600..700, |i| a[i] += 1);
        gpu_for!(200..400, |i| a[i] += 1);
    }

    let mut a = vec![0; N];
    moving(400 * ELEMENT, 400 * ELEMENT, || run(&mut a));
    let visits = |k| [100..300, 600..700, 200..400].iter().filter(|span| span.contains(&k)).count() as u32;
    assert_eq!(a, Vec::from_iter((0..N).map(visits)));
}

#[test]
fn an_exception_moves_as_without_the_attribute() {
    #[gpu_managed(except(a))]
    fn run(a: &mut [u32], b: &[u32]) {
        for _ in 0..3 {
            gpu_for!(0..a.len(), |i| a[i] += b[i]);
        }
    }

    let mut a = ramp(0);
    moving(4 * ARRAY, 3 * ARRAY, || run(&mut a, &[1; N]));
    assert_eq!(a, ramp(3));
}
