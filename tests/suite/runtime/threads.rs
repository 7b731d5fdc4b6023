//! Loops from many threads, and from awkward places.

use std::sync::Barrier;
use std::thread;

use gpu_for::prelude::*;
use rayon::prelude::*;

use super::{assert_each, counting, loops, small_program};
use crate::harness::{self, catch_panic};

#[test]
fn racing_first_launches_compile_once() {
    let program = harness::program(|| {
        let start = Barrier::new(8);
        let launch = |n| {
            let mut values = counting(n);
            start.wait();
            let ((), used) = gpu_for::profile(|| (0..3).for_each(|_| loops::bump(&mut values)));
            assert_each(&values, |i| i as u32 + 3);
            used.compilations
        };
        let compilations: u64 = thread::scope(|scope| {
            let threads = [1, 2, 3, 4, 5, 6, 7, 8].map(|k| scope.spawn(move || launch(k * 25_000)));
            threads.into_iter().map(|thread| thread.join().unwrap()).sum()
        });
        assert_eq!(compilations, u64::from(Device::current().is_gpu()));
    });
    program.env("GPU_FOR_CACHE", "off").run();
}

#[test]
fn loops_run_inside_rayon_tasks() {
    let mut shared = GpuVec::from(counting(150_000));
    loops::bump_resident(&mut shared, 0..150_000);
    (0..12usize).into_par_iter().for_each(|task| {
        let mut values = shared[..150_000 - task].to_vec();
        loops::bump(&mut values);
        assert_each(&values, |i| i as u32 + 2);
    });
}

#[test]
fn a_panic_stays_on_its_thread() {
    thread::scope(|scope| {
        scope.spawn(|| (0..50).for_each(|_| _ = catch_panic(|| loops::divide(&mut [0; 100], &[0; 100]))));
        for _ in 0..50 {
            let mut r = [0; 100];
            loops::divide(&mut r, &[4; 100]);
            assert_eq!(r, [250; 100]);
        }
    });
}

#[test]
fn a_gpu_vec_is_written_on_one_thread_and_read_on_others() {
    let write = || {
        let mut v = GpuVec::from(counting(1000));
        loops::bump_resident(&mut v, 0..1000);
        v
    };
    for _ in 0..10 {
        let v = thread::spawn(write).join().unwrap();
        thread::scope(|scope| {
            scope.spawn(|| assert_each(&v, |i| i as u32 + 1));
            scope.spawn(|| (0..1000).for_each(|i| assert_eq!(v.read(i), i as u32 + 1)));
            let mut copy = GpuVec::filled(1000, 0);
            loops::copy_resident(&mut copy, &v, 0..1000);
            assert_each(&copy, |i| i as u32 + 1);
        });
    }
}

#[test]
fn loops_run_in_thread_local_destructors_and_at_exit() {
    extern "C" fn last_words() {
        let mut values = counting(200_000);
        loops::bump(&mut values);
        assert_each(&values, |i| i as u32 + 1);
        small_program();
    }
    struct Late;
    impl Drop for Late {
        fn drop(&mut self) {
            last_words();
        }
    }
    thread_local!(static LATE: Late = const { Late });
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> i32;
    }

    let program = harness::program(|| {
        // The process's very first loop is in a destructor.
        for _ in 0..2 {
            thread::spawn(|| LATE.with(|_| ())).join().unwrap();
        }
        atexit(last_words);
    });
    assert_eq!(program.env("GPU_FOR_CACHE", "off").run().stdout.lines().count(), 3);
}

#[test]
fn each_thread_drives_a_card_of_its_own() {
    let Some(program) = harness::simulated(|| {
        let cards = std::env::var("GPU_SIM_DEVICES").map_or(0, |count| count.parse().unwrap());
        assert_eq!(Device::count(), cards);
        assert!(Device::cuda(cards).is_err());
        let in_step = Barrier::new(cards);
        let drive = |card: usize| {
            let mut values = GpuVec::from(counting(1000 + card));
            let ((), used) = gpu_for::profile(|| {
                for _ in 0..40 {
                    in_step.wait();
                    loops::bump_resident(&mut values, 0..1000 + card);
                }
            });
            // A change of card would have brought the array home.
            assert_eq!((used.gpu_loops, used.bytes_to_host), (40, 0));
            assert_each(&values, |i| i as u32 + 40);
        };
        thread::scope(|scope| {
            (0..cards).for_each(|card| {
                _ = scope.spawn(move || Device::cuda(card).unwrap().install(|| drive(card)))
            });
        });
    }) else {
        return;
    };
    program.env("GPU_SIM_DEVICES", "3").run();
    program.env("CUDA_VISIBLE_DEVICES", "").run();
}
