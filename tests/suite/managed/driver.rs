//! What the driver sees of a managed function, and what happens when the driver fails.

use gpu_for::prelude::*;

use super::ramp;
use crate::harness::simulator::{counter, fail_from, fail_once};
use crate::harness::{catch_panic, simulated};

/// Calls `between` before each loop but the first.
#[gpu_managed]
fn count(a: &mut [u32], loops: u32, mut between: impl FnMut()) {
    for done in 0..loops {
        if done > 0 {
            between();
        }
        gpu_for!(0..a.len(), |i| a[i] = a[i].wrapping_add(1));
    }
}

#[test]
fn loops_that_cannot_panic_are_queued_without_waiting() {
    let Some(program) = simulated(|| {
        let (mut a, mut calls) = (ramp(0), Vec::new());
        let names = [
            "cuLaunchKernel",
            "cuStreamSynchronize",
            "cuEventSynchronize",
            "cuStreamQuery",
            "cuCtxSynchronize",
        ];
        count(&mut a, 20, || calls.push(names.map(counter)));
        let since_the_first: [i64; 5] = std::array::from_fn(|k| calls[18][k] - calls[0][k]);
        assert_eq!((since_the_first, a), ([18, 0, 0, 0, 0], ramp(20)));
    }) else {
        return;
    };
    program.unaudited().run();
}

#[test]
fn losing_the_device_with_the_only_copy_is_one_panic() {
    let Some(program) = simulated(|| {
        let panic = catch_panic(|| count(&mut ramp(0), 2, || fail_from("cu", 1)));
        assert!(panic.message.starts_with("gpu-for: "), "{}", panic.message);
    }) else {
        return;
    };
    program.run();
    program.env("GPU_FOR_DEVICE", "auto").run();
}

#[test]
fn a_loop_that_falls_back_to_rayon_sees_what_the_device_wrote() {
    let Some(program) = simulated(|| {
        const OUT_OF_RESOURCES: i32 = 701;
        let mut a = ramp(0);
        let ((), used) = gpu_for::profile(|| {
            let mut gaps = 0;
            count(&mut a, 4, || {
                gaps += 1;
                if gaps == 2 {
                    fail_once("cuLaunchKernel", 1, OUT_OF_RESOURCES);
                }
            });
        });
        assert!(a == ramp(4) && used.gpu_loops >= 2 && used.cpu_loops >= 1, "{used:?}");
    }) else {
        return;
    };
    program.env("GPU_FOR_DEVICE", "auto").run();
}

#[test]
fn arrays_beyond_the_memory_limit_still_give_the_right_result() {
    let Some(program) = simulated(|| {
        let mut a = vec![0; 1 << 20];
        count(&mut a, 3, || {});
        assert!(a.iter().all(|&x| x == 3));
    }) else {
        return;
    };
    program.env("GPU_FOR_MEMORY_LIMIT", "2MiB").run();
}
