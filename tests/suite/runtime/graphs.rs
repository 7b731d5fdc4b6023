//! Repeated launches replay as graphs, and nothing can tell.

use std::time::{Duration, Instant};

use gpu_for::prelude::*;

use super::{assert_each, counting, loops};
use crate::harness;
use crate::harness::simulator::{counter, fail_once};

const N: usize = 40;

fn mix(to: &mut GpuVec<u32>, from: &GpuVec<u32>, salt: u32, len: usize) {
    gpu_for!(0..len, |i| to[i] = from[i].rotate_left(3) ^ salt);
}

/// Steps with swapped buffers, a changing scalar and a changing range. `pattern` says which have a second kernel.
fn check_steps(
    steps: u32,
    pattern: impl Fn(u32) -> bool,
    mut between: impl FnMut(u32, &GpuVec<u32>, &[u32]),
) {
    let (mut now, mut next) = (GpuVec::from(counting(N)), GpuVec::filled(N, 0));
    let (mut host, mut host_next) = (counting(N), vec![0; N]);
    for step in 0..steps {
        let len = N - step as usize % 3;
        mix(&mut next, &now, step, len);
        (0..len).for_each(|i| host_next[i] = host[i].rotate_left(3) ^ step);
        if pattern(step) {
            loops::bump_resident(&mut next, 0..N);
            host_next.iter_mut().for_each(|value| *value = value.wrapping_add(1));
        }
        (now, next, host, host_next) = (next, now, host_next, host);
        between(step, &now, &host);
    }
    assert_each(&now, |i| host[i]);
}

#[test]
fn repeated_steps_give_what_single_launches_give() {
    check_steps(
        1500,
        |step| step % 7 == 0,
        |step, now, host| assert!(step % 501 > 0 || now.read(3) == host[3]),
    );
}

#[test]
fn repeated_steps_replay_as_graphs() {
    let Some(program) = harness::simulated(|| {
        // A busy machine makes the timer step in, so this may take several tries.
        let replays = |_| {
            let (launches, kernels) = (counter("cuLaunchKernel"), counter("kernels_queued"));
            check_steps(1000, |step| step % 2 == 0, |_, _, _| {});
            2 * (counter("cuLaunchKernel") - launches) < counter("kernels_queued") - kernels
        };
        assert!((0..20).any(replays));
    }) else {
        return;
    };
    program.unaudited().run();
}

#[test]
fn no_launch_is_left_waiting() {
    let Some(program) = harness::simulated(|| {
        let mut values = GpuVec::filled(N, 0);
        for launches in [1003, 1010] {
            let before = counter("kernels_queued");
            (0..launches).for_each(|_| loops::bump_resident(&mut values, 0..N));
            let start = Instant::now();
            while counter("kernels_queued") - before < launches {
                assert!(start.elapsed() < Duration::from_secs(60), "the driver never got the last launches");
                std::thread::yield_now();
            }
        }
    }) else {
        return;
    };
    program.unaudited().run();
}

#[test]
fn graphs_do_not_pile_up() {
    let Some(program) = harness::simulated(|| {
        for period in 20..70 {
            check_steps(
                12 * period,
                |step| step % period == 5,
                |step, _, _| {
                    if step % period == 0 {
                        Device::current().synchronize();
                    }
                },
            );
        }
        assert!(counter("graphs_peak") <= 32 && counter("executable_graphs_peak") <= 32);
        assert!(counter("cuGraphCreate") > 0);
    }) else {
        return;
    };
    program.unaudited().run();
}

#[test]
fn a_fault_in_a_graph_loses_nothing() {
    let Some(program) = harness::simulated(|| {
        for call in ["cuGraphCreate", "cuGraphLaunch", "cuGraphAdd", "cuGraphExecKernel", "cuGraphInst"] {
            let before = counter("injected");
            // Each fault makes its graph be built again.
            fail_once(call, 1, 999);
            assert!(
                (0..50).any(|_| {
                    check_steps(300, |_| false, |_, _, _| {});
                    counter("injected") > before
                }),
                "{call}"
            );
            fail_once("cuGraphLaunch", 1, 2);
            while counter("injected") < before + 2 {
                check_steps(17, |_| false, |_, _, _| {});
            }
        }
    }) else {
        return;
    };
    program.unaudited().run();
}

#[test]
fn a_held_launch_that_the_driver_refuses_once_is_not_lost() {
    let Some(program) = harness::simulated(|| {
        let mut values = GpuVec::filled(N, 0);
        (0..1003).for_each(|_| loops::bump_resident(&mut values, 0..N));
        fail_once("cuLaunchKernel", 2, 701);
        // The wait may report the failure, or the timer may have met it.
        let _ = std::panic::catch_unwind(|| Device::current().synchronize());
        assert_each(&values, |_| 1003);
    }) else {
        return;
    };
    program.unaudited().run();
}

#[test]
fn a_launch_that_may_lack_local_memory_is_never_held() {
    let Some(program) = harness::simulated(|| {
        let mut values = GpuVec::filled(4, 0u32);
        for _ in 0..400 {
            gpu_for!(0..4, |i| {
                let mut table = [0u32; 1024];
                table[values[i] as usize] = 1;
                values[i] += table[values[i] as usize] + table[1023];
            });
        }
        assert_each(&values, |_| 400);
        assert_eq!(counter("cuGraphCreate"), 0);
    }) else {
        return;
    };
    program.unaudited().run();
}
