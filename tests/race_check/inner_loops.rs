//! Loops inside loops, atomics and sorts.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gpu_for::prelude::*;

use crate::harness::catch_panic;

#[track_caller]
fn assert_inner_conflict(description: &str, work: impl FnOnce()) {
    let message = catch_panic(work).message;
    assert_eq!(message, format!("gpu-for: an inner loop's iterations are not independent: {description}"));
}

#[test]
fn an_inner_loop_may_conflict_over_a_local_or_a_capture() {
    let mut out = vec![0; 8];
    assert_inner_conflict("iteration 1 changes `line[1]`, and iteration 2 reads it", || {
        gpu_for!(0..2, |r| {
            let (mut line, back) = ([1; 4], r.max(1));
            gpu_for!(1..4, |c| line[c] = line[c - back] + 1);
            out[r] = line[3];
        })
    });
    assert_inner_conflict("iteration 0 changes `out[0]`, and iteration 1 changes it", || {
        gpu_for!(0..1, |r| gpu_for!(0..4, |c| out[r + c / 2] = 7 + c))
    });
}

#[test]
fn the_phases_of_a_correct_body_take_effect_once() {
    let (mut rows, mut totals, mut count) = (vec![1; 12], vec![0; 3], 0);
    gpu_for!(0..3, |r| {
        let (mut line, mut sum) = ([0; 4], 0);
        gpu_for!(0..4, |c| {
            line[c] += rows[r * 4 + c] + c;
            sum += c;
            count += 1;
        });
        gpu_for!(0..4, |c| rows[r * 4 + c] += line[3 - c]);
        totals[r] = sum;
    });
    assert_eq!((rows, totals, count), ([5, 4, 3, 2].repeat(3), vec![6; 3], 12));
}

#[test]
fn tickets_and_sorts_pass() {
    let (next, mut queue) = (AtomicUsize::new(0), vec![0; 5000]);
    gpu_for!(0..5000, |i| queue[next.fetch_add(1, Relaxed)] = 5000 - i);
    gpu!(queue.sort());
    assert!(next.into_inner() == 5000 && queue.into_iter().eq(1..=5000));
}
