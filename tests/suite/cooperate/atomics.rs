use std::sync::Arc;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{self, *};

use gpu_for::prelude::*;

use super::noise;
use crate::harness::{assert_refused, catch_panic};

fn zeros<A: Default>(len: usize) -> Vec<A> {
    (0..len).map(|_| A::default()).collect()
}

macro_rules! every_method {
    ($($test:ident: $atomic:ident, $value:ty;)*) => {$(
        #[test]
        fn $test() {
            let n = 120usize;
            let x: Vec<$value> = noise(n).iter().map(|&x| (u64::from(x) * 0x1_0000_0101) as $value).collect();
            // Neighbours share a word, and must not disturb each other.
            let all = [0, 0, !0, 0, 0, <$value>::MAX, <$value>::MIN, 0, 0, 0].map($atomic::new);
            let (own, mut tickets, mut olds) = (zeros::<$atomic>(n), vec![0; n], vec![[0; 4]; n]);
            gpu_for!(0..n, |i| {
                tickets[i] = all[0].fetch_add(1, Relaxed);
                all[1].fetch_sub(x[i], Release);
                all[2].fetch_and(x[i] | x[n - 1 - i] | !0 << 1, Acquire);
                all[3].fetch_or(x[i] & 0x55, AcqRel);
                all[4].fetch_xor(x[i], SeqCst);
                all[5].fetch_min(x[i], Relaxed);
                all[6].fetch_max(x[i], Relaxed);
                let mut seen = all[7].load(Acquire);
                while let Err(now) = all[7].compare_exchange_weak(seen, seen.wrapping_add(x[i]), AcqRel, Relaxed) {
                    seen = now;
                }
                _ = all[8].fetch_update(SeqCst, SeqCst, |old| (old < 100).then_some(old + 1));
                own[i].store(x[i], Release);
                let swapped = own[i].swap(7, SeqCst);
                let failed = own[i].compare_exchange(8, 9, SeqCst, SeqCst).unwrap_err();
                olds[i] = [swapped, failed, own[i].fetch_nand(x[i], Relaxed), own[i].load(SeqCst)];
            });
            tickets.sort();
            assert!(tickets.into_iter().eq(0..n as $value));
            let fold = |first, join: fn($value, $value) -> $value| x.iter().copied().fold(first, join);
            let and = (0..n).fold(!0, |all, i| all & (x[i] | x[n - 1 - i] | !0 << 1));
            let want = [
                n as $value, fold(0, <$value>::wrapping_sub), and, fold(0, |a, b| a | b & 0x55), fold(0, |a, b| a ^ b),
                fold(x[0], Ord::min), fold(x[0], Ord::max), fold(0, <$value>::wrapping_add), 100, 0,
            ];
            assert_eq!(all.map($atomic::into_inner), want);
            assert!((0..n).all(|i| olds[i] == [x[i], 7, 7, !(7 & x[i])] && own[i].load(Relaxed) == olds[i][3]));
        }
    )*};
}

every_method! {
    every_method_of_i8: AtomicI8, i8;
    every_method_of_u16: AtomicU16, u16;
    every_method_of_i32: AtomicI32, i32;
    every_method_of_i64: AtomicI64, i64;
    every_method_of_usize: AtomicUsize, usize;
}

#[test]
fn one_iteration_wins_each_flag() {
    let (taken, any, parity) = (zeros::<AtomicBool>(37), AtomicBool::new(false), AtomicBool::new(false));
    let (mut swaps, mut exchanges) = (0, 0);
    gpu_for!(0..1001, |i| {
        swaps += usize::from(!taken[i % 37].swap(true, Ordering::AcqRel));
        exchanges += usize::from(any.compare_exchange(false, true, SeqCst, Relaxed).is_ok());
        parity.fetch_not(Relaxed);
    });
    assert_eq!((swaps, exchanges, any.into_inner(), parity.into_inner()), (37, 1, true, true));
}

#[gpu_fn]
fn root(parents: &[AtomicU32], mut node: u32) -> u32 {
    loop {
        match parents[node as usize].load(Relaxed) {
            parent if parent == node => return node,
            parent => node = parent,
        }
    }
}

#[gpu_fn]
fn link(parent: &AtomicU32, from: u32, to: u32, order: Ordering) -> bool {
    parent.compare_exchange(from, to, order, Relaxed).is_ok()
}

#[test]
fn a_union_find_goes_through_helpers() {
    let (n, order) = (3000u32, AcqRel);
    let parents: Vec<AtomicU32> = (0..n).map(AtomicU32::new).collect();
    gpu_for!(0..n - 7, |edge| {
        loop {
            let (a, b) = (root(&parents, edge), root(&parents, edge + 7));
            if a == b || link(&parents[a.max(b) as usize], a.max(b), a.min(b), order) {
                break;
            }
        }
    });
    assert!((0..n).all(|node| root(&parents, node) == node % 7));
}

#[derive(GpuView)]
struct Queue {
    len: AtomicUsize,
    slots: Vec<AtomicU32>,
}

#[gpu_fn]
impl Queue {
    fn push(&self, item: u32) {
        self.slots[self.len.fetch_add(1, Relaxed)].store(item, Relaxed);
    }
}

#[test]
fn atomics_are_reached_through_structs_statics_pointers_rows_and_chains() {
    static CALLS: AtomicU64 = AtomicU64::new(5);
    let queue = Queue { len: AtomicUsize::new(0), slots: zeros(500) };
    let (shared, rows) = (Arc::new(AtomicU8::new(0)), Vec::from_iter((1..4).map(zeros::<AtomicI16>)));
    gpu_for!(0..500u32, |i| {
        if i % 2 == 0 {
            queue.push(i);
        }
        CALLS.fetch_add(2, Relaxed);
        shared.fetch_add(1, Relaxed);
        for cell in &rows[i as usize % 3] {
            cell.fetch_sub(1, Relaxed);
        }
        atomic::fence(SeqCst);
    });
    assert_eq!((queue.len.load(Relaxed), CALLS.load(Relaxed), shared.load(Relaxed)), (250, 1005, 244));
    assert_eq!(gpu!(queue.slots.iter().map(|slot| slot.swap(0, Relaxed)).sum::<u32>()), 249 * 250);
    assert!(queue.slots.iter().all(|slot| slot.load(Relaxed) == 0));
    assert_eq!(format!("{rows:?}"), "[[-167], [-167, -167], [-166, -166, -166]]");
}

#[test]
fn a_flag_publishes_what_was_written_before_it() {
    let (n, arrived) = (2000usize, AtomicUsize::new(0));
    let (cells, total) = (zeros::<AtomicU64>(n), AtomicU64::new(0));
    gpu_for!(0..n, |i| {
        cells[i].store(i as u64, Relaxed);
        if arrived.fetch_add(1, AcqRel) == n - 1 {
            total.store(cells.iter().map(|cell| cell.load(Relaxed)).sum(), Relaxed);
        }
    });
    assert_eq!(total.into_inner(), 1999 * 1000);
}

#[test]
fn a_body_that_has_a_reduction_changes_an_atomic_once() {
    let (count, mut sums) = (AtomicU32::new(0), vec![0; 9]);
    gpu_for!(0..9, |r| {
        count.fetch_add(1, Relaxed);
        sums[r] = gpu_reduce!(0..700, 0, |c| r + c, |a, b| a + b);
    });
    let last = gpu_scan!(0..5000, 0, |_| count.fetch_add(1, Relaxed).min(1), |a, b| a + b, |_, _, _| {});
    assert_eq!((count.into_inner(), sums[8], last), (5009, 8 * 700 + 699 * 350, 5000));
}

#[test]
fn a_bad_ordering_panics_as_in_std() {
    let (count, orders) = (AtomicU32::new(0), [Release]);
    let panic = catch_panic(|| gpu_for!(0..1, |i| _ = count.load(orders[i])));
    assert_eq!(panic.message, "there is no such thing as a release load");
}

#[test]
fn two_names_for_one_atomic_are_never_two_copies() {
    let counts = zeros::<AtomicU32>(4);
    let last = &counts[3];
    assert_refused("lead to the same atomic", || {
        gpu_for!(0..8, |i| {
            counts[i % 4].fetch_add(1, Relaxed);
            last.fetch_add(1, Relaxed);
        });
        assert_eq!(last.load(Relaxed), 10);
    });
}
