//! Atomics under `#[gpu_managed]`.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gpu_for::prelude::*;

fn zeros(len: usize) -> Vec<AtomicU32> {
    (0..len).map(|_| AtomicU32::new(0)).collect()
}

fn total(counts: &[AtomicU32]) -> u32 {
    counts.iter().map(|count| count.load(Relaxed)).sum()
}

#[test]
fn they_stay_on_the_device_between_loops() {
    #[gpu_managed]
    fn count(counts: &[AtomicU32], steps: usize) -> u32 {
        let mut first = 0;
        for step in 0..steps {
            gpu_for!(0..3 * counts.len(), |i| _ = counts[(i + step) % counts.len()].fetch_add(1, Relaxed));
            first += counts[0].load(Relaxed);
        }
        first
    }
    let counts = zeros(5000);
    let (first, used) = gpu_for::profile(|| count(&counts, 10));
    assert_eq!((first, total(&counts)), (165, 150_000));
    assert!(used.bytes_to_device < 21_000 && used.bytes_to_host < 21_000, "{used:?}");
}

#[test]
fn the_host_sees_them_through_any_reference() {
    #[gpu_managed]
    fn run() -> [u32; 5] {
        let counts = zeros(100);
        let (alias, one) = (&counts[..], &counts[7]);
        let look = || total(alias);
        gpu_for!(0..100, |i| _ = counts[i].fetch_add(1, Relaxed));
        let by_alias = total(alias);
        gpu_for!(0..100, |i| _ = counts[i].fetch_add(1, Relaxed));
        let by_element = one.swap(50, Relaxed);
        gpu_for!(0..100, |i| _ = counts[i].fetch_add(1, Relaxed));
        let by_closure = look();
        gpu_for!(0..100, |i| _ = counts[i].fetch_add(1, Relaxed));
        gpu_for!(0..10, |i| _ = alias[i].fetch_add(1, Relaxed));
        gpu_for!(0..1, |_| _ = one.fetch_add(1, Relaxed));
        let by_loop = gpu_reduce!(0..100, 0, |i| counts[i].load(Relaxed), |a, b| a + b);
        gpu_for!(0..100, |i| counts[i].store(1, Relaxed));
        let by_thread = std::thread::scope(|scope| scope.spawn(|| total(alias)).join().unwrap());
        [by_alias, by_element, by_closure, by_loop, by_thread]
    }
    assert_eq!(run(), [100, 2, 348, 459, 100]);
}

#[test]
fn a_struct_keeps_its_atomics_there_too() {
    #[derive(GpuView)]
    struct Grid {
        counts: Vec<AtomicU32>,
    }
    #[gpu_fn]
    impl Grid {
        fn count(&self, cell: usize) -> u32 {
            self.counts[cell % self.counts.len()].fetch_add(1, Relaxed)
        }
    }
    #[gpu_managed]
    fn fill(grid: &Grid) -> u32 {
        for _ in 0..5 {
            gpu_for!(0..8000, |i| _ = grid.count(i));
        }
        total(&grid.counts)
    }
    let (sum, used) = gpu_for::profile(|| fill(&Grid { counts: zeros(4000) }));
    assert!(
        sum == 40_000 && used.bytes_to_device <= 16_000 && used.bytes_to_host <= 16_000,
        "{sum} {used:?}"
    );
}

#[test]
fn a_loop_may_also_reset_them_through_a_mutable_borrow() {
    #[gpu_managed]
    fn run(counts: &mut Vec<AtomicU32>) -> u32 {
        for step in 0..3 {
            gpu_for!(0..counts.len(), |i| counts[i].store(step, Relaxed));
            counts[1].fetch_add(100, Relaxed);
            gpu_for!(0..counts.len(), |i| *counts[i].get_mut() += 1);
            gpu_for!(0..20, |i| _ = counts[i % 10].fetch_add(1, Relaxed));
        }
        counts[1].load(Relaxed)
    }
    let mut counts = zeros(10);
    assert_eq!((run(&mut counts), total(&counts)), (105, 150));
}

#[test]
fn a_search_of_a_graph_keeps_its_queues_on_the_device() {
    #[gpu_managed]
    fn levels(starts: &[usize], edges: &[u32]) -> Vec<u32> {
        let n = starts.len() - 1;
        let level = Vec::from_iter((0..n).map(|node| AtomicU32::new(if node == 0 { 0 } else { u32::MAX })));
        let (mut front, mut next, tail) = (vec![0u32; n], vec![0u32; n], AtomicU32::new(0));
        let (mut len, mut depth) = (1, 0);
        while len > 0 {
            depth += 1;
            gpu_for!(0..len, |k| {
                let node = front[k] as usize;
                gpu_for!(&edges[starts[node]..starts[node + 1]], |&to| {
                    if level[to as usize].compare_exchange(u32::MAX, depth, Relaxed, Relaxed).is_ok() {
                        next[tail.fetch_add(1, Relaxed) as usize] = to;
                    }
                });
            });
            len = tail.swap(0, Relaxed) as usize;
            std::mem::swap(&mut front, &mut next);
        }
        level.into_iter().map(AtomicU32::into_inner).collect()
    }
    // A binary tree, whose leaves lead to its last node.
    let n = 3000;
    let (starts, edges) =
        (Vec::from_iter((0..=n).map(|node| 2 * node)), Vec::from_iter((1..=6000).map(|to| to.min(2999))));
    let (found, used) = gpu_for::profile(|| levels(&starts, &edges));
    assert!(
        (0..n).all(|node| found[node] == (node + 1).ilog2()) && used.bytes_to_host < 5 * n as u64,
        "{used:?}"
    );
}

#[test]
fn a_name_from_std_hides_no_look_at_them() {
    struct Worklist {
        done: Vec<AtomicU32>,
    }
    impl Worklist {
        fn is_empty(&self) -> bool {
            self.done[0].load(Relaxed) >= 3
        }
    }
    #[gpu_managed]
    fn run(list: &Worklist) -> (u32, Option<u32>) {
        let (mut trips, lazy) = (0, list.done.iter().map(|it| it.load(Relaxed)));
        while !list.is_empty() && trips < 9 {
            gpu_for!(0..50, |i| _ = list.done[i].fetch_add(1, Relaxed));
            trips += 1;
        }
        gpu_for!(0..50, |i| _ = list.done[i].fetch_add(1, Relaxed));
        let least = lazy.min();
        gpu_for!(0..50, |i| _ = list.done[i].fetch_add(1, Relaxed));
        (trips, least)
    }
    assert_eq!(run(&Worklist { done: zeros(50) }), (3, Some(4)));
}
