//! The race checker. Run with `cargo test --features race-check --test race_check`.

// A `Vec` is what users capture.
#![allow(clippy::useless_vec)]

#[path = "../suite/harness/mod.rs"]
mod harness;
mod inner_loops;
mod references;
mod unchanged;
mod updates;

use gpu_for::prelude::*;
use harness::catch_panic;

#[derive(Clone, Copy, Default, GpuType)]
struct Body {
    position: f32,
    velocity: [f32; 2],
    target: Option<u8>,
}

#[track_caller]
fn assert_conflict(description: &str, work: impl FnOnce()) {
    let panic = catch_panic(work);
    assert_eq!(panic.message, format!("gpu-for: this loop's iterations are not independent: {description}"));
    assert_eq!(panic.file, std::panic::Location::caller().file());
}

#[test]
fn a_conflict_names_the_array_the_element_and_both_iterations() {
    let to = [0, 1, 2, 1];
    let mut out = vec![9; 4];
    assert_conflict("iteration 1 changes `out[1]`, and iteration 3 changes it", || {
        gpu_for!(0..4, |i| out[to[i]] = i);
    });
    let (mut a, back) = (vec![0; 9], 3);
    assert_conflict("iteration 3 changes `a[3]`, and iteration 6 reads it", || {
        gpu_for!(3..9, |i| a[i] = a[i - back] + 1);
    });
    let mut grid = [1, 2, 3, 4];
    assert_conflict("iteration (0, 1) changes `grid[1]`, and iteration (1, 0) reads it", || {
        gpu_for!((0..2, 0..2), |y, x| grid[y * 2 + x] = grid[x * 2 + y]);
    });
    let mut a = vec![1, 2, 3];
    assert_conflict("iteration 0 reads `a[1]`, and iteration 1 changes it", || {
        gpu_for!(0..3, |i| a[i] = a[(i + 1) % 3]);
    });
}

#[test]
fn looking_before_storing_conflicts_with_any_other_store() {
    let mut seen = [false];
    assert_conflict("iteration 0 changes `seen[0]`, and iteration 1 writes it", || {
        gpu_for!(0..2, |i| {
            if i == 1 || !seen[0] {
                seen[0] = true;
            }
        });
    });
}

#[test]
fn an_accumulation_conflicts_with_reads_and_other_operators() {
    let (mut next, mut out) = ([0], [0; 3]);
    assert_conflict("iteration 0 accumulates into `next[0]`, and iteration 1 reads it", || {
        gpu_for!(0..3, |i| {
            out[next[0]] = i;
            next[0] += 1;
        });
    });
    let mut x = [1];
    assert_conflict("iteration 0 accumulates into `x[0]`, and iteration 1 accumulates into it", || {
        gpu_for!(0..2, |i| if i == 0 { x[0] += 2 } else { x[0] *= 2 });
    });
}

#[test]
fn fields_are_told_apart() {
    let mut bodies = vec![Body::default(); 4];
    gpu_for!(0..4, |i| {
        let pull = bodies[3 - i].position + bodies[3 - i].velocity[1];
        bodies[i] = Body { position: 0.0, velocity: [pull + 1.0, 0.0], target: Some(1) };
    });
    assert_conflict("iteration 1 accumulates into `bodies[1]`, and iteration 2 reads it", || {
        gpu_for!(0..4, |i| bodies[i].velocity[i % 2] += bodies[3 - i].velocity[1] + (i % 2) as f32);
    });
}

#[test]
fn what_the_contract_calls_independent_passes() {
    let n = 12;
    let mut distance: Vec<usize> = (0..n * n).map(|at| at * at % 17 + 1).collect();
    for k in 0..n {
        gpu_for!((0..n, 0..n), |i, j| {
            let detour = distance[i * n + k] + distance[k * n + j];
            distance[i * n + j] = if detour < distance[i * n + j] { detour } else { distance[i * n + j] };
        });
        gpu_for!((0..n, 0..n), |i, j| {
            distance[i * n + j] = distance[i * n + j].min(distance[i * n + k] + distance[k * n + j]);
        });
    }

    let (mut flags, mut bins, mut order, mut total) = ([false; 3], [0; 3], (0..n).collect::<Vec<_>>(), 0);
    gpu_for!(0..n, |i| {
        flags[i % 3] = true;
        bins[i % 3] += 2;
        bins[i % 2] -= 1;
        total += i;
        if i % 2 == 0 {
            order.swap(i, i ^ 1);
        }
    });
    assert_eq!((flags, bins, order[4], total), ([true; 3], [2, 2, 8], 5, 66));
}

#[test]
fn reductions_and_scans_are_checked_too() {
    let mut out = [0; 4];
    assert_eq!(gpu_scan!(0..4, 0, |i| i % 2, |a, b| a + b, |i, _, through| out[i] = through), 2);
    assert_conflict("iteration 0 changes `out[0]`, and iteration 1 changes it", || {
        gpu_scan!(0..4, 0, |i| i % 2, |a, b| a + b, |i, before, _| out[before] = i + 5);
    });
    assert_eq!(gpu_reduce!(0..4, 1, |i| i, |a, b| a + b), 7);
}

#[test]
fn a_loop_is_checked_while_its_thread_ends() {
    fn fill() {
        let mut out = [0; 4];
        gpu_for!(0..4, |i| out[i] = i);
        assert_eq!(out, [0, 1, 2, 3]);
    }
    struct AtExit;
    impl Drop for AtExit {
        fn drop(&mut self) {
            fill();
        }
    }
    thread_local!(static AT_EXIT: AtExit = const { AtExit });
    // Destructors run in reverse order, so this one follows any that the first loop registers.
    std::thread::spawn(|| AT_EXIT.with(|_| fill())).join().unwrap();
}

#[test]
fn a_field_is_watched_while_methods_read_another() {
    #[derive(GpuView)]
    struct Moves {
        to: Vec<usize>,
        out: Vec<usize>,
    }

    #[gpu_fn]
    impl Moves {
        fn target(&self, i: usize) -> usize {
            self.to[i]
        }
    }

    let mut moves = Moves { to: vec![0, 1, 2, 1], out: vec![9; 4] };
    gpu_for!(0..3, |i| moves.out[moves.target(i)] = i + 5);
    assert_conflict("iteration 1 changes `moves.out[1]`, and iteration 3 changes it", || {
        gpu_for!(0..4, |i| moves.out[moves.target(i)] = i);
    });
}
