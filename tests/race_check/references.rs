//! Reads and writes that go through a reference.

use gpu_for::prelude::*;

use crate::{Body, assert_conflict, harness};

#[gpu_fn]
fn get<T: Copy>(items: &[T], at: usize) -> T {
    items[at]
}

#[gpu_fn]
fn set<T>(items: &mut [T], at: usize, value: T) {
    items[at] = value;
}

#[gpu_fn]
impl Body {
    fn speed(&self) -> f32 {
        self.velocity.iter().map(|part| part * part).sum::<f32>().sqrt()
    }

    fn place(&mut self, position: f32) {
        self.position = position;
    }
}

const READ_AFTER_WRITE: &str = "iteration 0 changes `a[0]`, and iteration 1 reads it";
const WRITE_AFTER_READ: &str = "iteration 0 reads `a[1]`, and iteration 1 changes it";
const WRITE_AFTER_WRITE: &str = "iteration 0 changes `a[1]`, and iteration 2 changes it";

/// Checks a way to read `a[k]` against an earlier write and against a later one.
macro_rules! assert_read_is_seen {
    (|$a:ident, $k:ident| $read:expr) => {
        for (from, description) in [([2, 0], READ_AFTER_WRITE), ([1, 2], WRITE_AFTER_READ)] {
            let (mut $a, mut out) = (vec![1i32, 2, 3], vec![0; 2]);
            assert_conflict(description, || {
                gpu_for!(0..2, |i| {
                    let $k: usize = from[i];
                    out[i] = $read;
                    $a[i] = 10;
                });
            });
        }
    };
}

/// Checks a way to store `v` in `a[k]` against another store, an earlier read and a later one.
macro_rules! assert_write_is_seen {
    (|$a:ident, $k:ident, $v:ident| $write:expr) => {
        for (to, from, description) in [
            ([1, 0, 1], [3, 3, 3], WRITE_AFTER_WRITE),
            ([0, 1, 2], [3, 0, 3], READ_AFTER_WRITE),
            ([0, 1, 2], [1, 3, 3], WRITE_AFTER_READ),
        ] {
            let mut $a = vec![1i32, 2, 3, 4];
            assert_conflict(description, || {
                gpu_for!(0..3, |i| {
                    let ($k, $v): (usize, i32) = (to[i], 10 * $a[from[i]] + i as i32);
                    $write;
                });
            });
        }
    };
}

#[test]
fn every_way_to_read_is_seen() {
    assert_read_is_seen!(|a, k| get(&a, k));
    assert_read_is_seen!(|a, k| library::polynomial(&a[k..k + 1], 1));
    assert_read_is_seen!(|a, k| 1 + &a[k]);
    assert_read_is_seen!(|a, k| a[k..][0]);
    assert_read_is_seen!(|a, k| a.get(k).copied().unwrap_or(0));
    assert_read_is_seen!(|a, k| a[k..k + 1].iter().sum::<i32>());
    assert_read_is_seen!(|a, k| *a.iter().skip(k).next().unwrap());
    assert_read_is_seen!(|a, k| i32::from(a[k..=k].contains(&10)));
    assert_read_is_seen!(|a, k| if let [.., last] = a[..=k] { last } else { 0 });
    assert_read_is_seen!(|a, k| {
        let mut copy = [0];
        copy.copy_from_slice(&a[k..k + 1]);
        copy[0]
    });
    assert_read_is_seen!(|a, k| {
        let at = |items: &[i32]| items[k];
        at(&a)
    });
}

#[test]
fn every_way_to_write_is_seen() {
    assert_write_is_seen!(|a, k, v| set(&mut a, k, v));
    assert_write_is_seen!(|a, k, v| *a.get_mut(k).unwrap() = v);
    assert_write_is_seen!(|a, k, v| std::mem::replace(&mut a[k], v));
    assert_write_is_seen!(|a, k, v| a[k..k + 1].fill(v));
    assert_write_is_seen!(|a, k, v| a[k..][..1].copy_from_slice(&[v]));
    assert_write_is_seen!(|a, k, v| a[k..=k].swap_with_slice(&mut [v]));
    assert_write_is_seen!(|a, k, v| a.iter_mut().skip(k).take(1).for_each(|item| *item = v));
    assert_write_is_seen!(|a, k, v| {
        let store = |item: &mut i32| *item = v;
        store(&mut a[k])
    });
}

#[test]
fn only_the_element_that_matters_is_named() {
    let mut a: Vec<u64> = (0..300).collect();
    let from: Vec<usize> = (0..300).map(|i| if i == 170 { 231 } else { i }).collect();
    assert_conflict("iteration 170 reads `a[231]`, and iteration 231 changes it", || {
        gpu_for!(0..300, |i| {
            let value = get(&a, from[i]);
            set(&mut a, i, value + 1000);
        });
    });
    assert!(a.into_iter().eq(from.iter().map(|&from| from as u64 + 1000)));

    let mut a = vec![1, 2, 3, 4];
    assert_conflict("iteration 0 changes `a[1]`, and iteration 1 changes it", || {
        gpu_for!(0..3, |i| a[i..i + 2].swap(0, 1));
    });
}

#[test]
fn a_store_that_changes_nothing_conflicts_with_a_later_change() {
    let mut a = vec![0];
    assert_conflict("iteration 0 writes `a[0]`, and iteration 1 changes it", || {
        gpu_for!(0..2, |i| set(&mut a, 0, i));
    });
}

#[test]
fn a_read_is_seen_in_whatever_it_decides() {
    let (mut a, mut total) = (vec![1, 2], 0);
    assert_conflict(WRITE_AFTER_READ, || {
        gpu_for!(0..2, |i| {
            total += get(&a, 1 - i);
            a[i] = 10;
        });
    });
    let mut a = vec![1, 2];
    assert_conflict(WRITE_AFTER_READ, || {
        let value = gpu_reduce!(
            0..2,
            0,
            |i| {
                a[i] = 10;
                get(&a, 1 - i)
            },
            |x, y| x + y
        );
        assert_eq!(value, 12);
    });
    let mut a = vec![1, 2];
    assert_conflict(WRITE_AFTER_READ, || {
        gpu_scan!(0..2, 0, |i| get(&a, 1 - i), |x, y| x + y, |i, _, _| a[i] = 10);
    });
    let mut a = vec![1, 2];
    assert_conflict(READ_AFTER_WRITE, || {
        gpu_for!(0..2, |i| {
            a[i] = 10;
            assert_eq!(get(&a, 0), 10);
        });
    });
}

#[test]
fn methods_tell_fields_apart() {
    let mut bodies = vec![Body { velocity: [3.0, 4.0], ..Body::default() }; 4];
    gpu_for!(0..4, |i| {
        let speed = (&bodies[3 - i]).speed();
        (&mut bodies[i]).place(speed);
        bodies[i].target = Some(bodies.iter().filter(|body| body.speed() > 0.0).count() as u8);
    });
    assert!(bodies.iter().all(|body| (body.position, body.target) == (5.0, Some(4))));
    assert_conflict("iteration 0 reads `bodies[3]`, and iteration 3 changes it", || {
        gpu_for!(0..4, |i| bodies[i].velocity = [(&bodies[3 - i]).speed(); 2]);
    });
}

#[test]
fn independent_loops_pass_and_give_the_serial_result() {
    let n = 6;
    let (mut rows, mut flags, mut total) = (vec![1; n * n], [false; 2], 0);
    gpu_for!(0..n, |i| {
        for j in 0..n {
            let old = get(&rows, i * n + j);
            set(&mut rows, i * n + j, old + j);
        }
        set(&mut flags, i % 2, true);
        total += rows.chunks(n).nth(i).unwrap().iter().sum::<usize>();
    });
    assert_eq!((&rows[n..2 * n], flags, total), (&[1, 2, 3, 4, 5, 6][..], [true; 2], 126));

    let mut distance: Vec<usize> = (0..n * n).map(|at| at * at % 17 + 1).collect();
    let mut serial = distance.clone();
    #[gpu_fn]
    fn relax(distance: &mut [usize], n: usize, [i, j, k]: [usize; 3]) {
        distance[i * n + j] = distance[i * n + j].min(distance[i * n + k] + distance[k * n + j]);
    }
    for k in 0..n {
        gpu_for!((0..n, 0..n), |i, j| relax(&mut distance, n, [i, j, k]));
        (0..n * n).for_each(|at| relax(&mut serial, n, [at / n, at % n, k]));
    }
    assert_eq!(distance, serial);

    let mut a = vec![1, 2, 3];
    let sum = gpu_scan!(0..3, 0, |i| get(&a, i), |x, y| x + y, |i, _, through| set(&mut a, i, through));
    assert_eq!((a, sum), (vec![1, 3, 6], 6));
}

#[test]
fn each_iteration_prints_once() {
    #[gpu_fn]
    fn show(items: &[usize], at: usize) {
        let item = dbg!(items[at]);
        println!("item {item}");
    }
    let program = harness::program(|| {
        let mut a = vec![0; 2];
        gpu_for!(0..2, |i| {
            set(&mut a, i, i + 5);
            print!("{i}: ");
            show(&a, i);
        });
    });
    let outcome = program.run();
    assert_eq!(outcome.stdout.trim(), "0: item 5\n1: item 6");
    assert_eq!(outcome.stderr.trim().lines().count(), 2, "{}", outcome.stderr);
}
