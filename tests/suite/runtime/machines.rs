//! Cards with a display, Windows' driver and Tegra, as the simulator has them.

use gpu_for::prelude::*;

use super::{assert_each, counting, loops, small_program};
use crate::harness::simulator::{counter, fail_once};
use crate::harness::{self, catch_panic};

/// The loads after which the simulated watchdog ends a kernel.
const WATCHDOG: usize = 20_000_000;
const TRIPS: usize = 1000;

#[gpu_fn]
fn slow(table: &[u32], i: usize, trips: usize) -> u32 {
    let mut mixed = 0u32;
    for k in 0..trips {
        mixed = mixed.rotate_left(1) ^ table[(i + k) % 256];
    }
    mixed
}

#[test]
fn long_loops_end_inside_a_watchdog_with_the_same_results() {
    let Some(program) = harness::simulated(|| {
        let (n, table) = (3 * WATCHDOG / 2 / TRIPS, counting(256));
        let values = Vec::from_iter((0..256).map(|i| slow(&table, i, TRIPS)));
        let want = |i: usize| values[i % 256];

        // Neither row would fit in one kernel.
        let mut rows = GpuVec::filled(2 * n, 0);
        gpu_for!((0..2usize, 0..n), |y, x| rows[y * n + x] = slow(&table, y * n + x, TRIPS));
        assert_each(&rows, want);

        let mut prefixes = vec![0; n];
        let total =
            gpu_scan!(0..n, 0u64, |i| u64::from(slow(&table, i, TRIPS)), |a, b| a + b, |i, before, _| {
                prefixes[i] = before
            });
        assert_eq!(total, prefixes[n - 1] + u64::from(want(n - 1)));
        assert_each(&prefixes[1..], |i| prefixes[i] + u64::from(want(i)));

        // The trips come from the data, and the last iteration panics.
        let mut trips = vec![TRIPS; n];
        let sum = |trips: &[usize]| {
            let mut sum = 0f32;
            gpu_for!(0..n, |i| sum += slow(&table, i, trips[i]) as f32 / (TRIPS / trips[i]) as f32);
            sum
        };
        let (first, exact) = (sum(&trips), (0..n).map(|i| f64::from(want(i))).sum::<f64>());
        assert!((f64::from(first) / exact - 1.0).abs() < 1e-5 && first == sum(&trips));
        trips[n - 1] = 0;
        assert_eq!(catch_panic(|| sum(&trips)).message, "attempt to divide by zero");
    }) else {
        return;
    };
    program.unaudited().env("GPU_SIM_WATCHDOG", WATCHDOG.to_string()).run();
}

#[test]
fn one_iteration_that_outlasts_the_watchdog_names_it() {
    let Some(program) = harness::simulated(small_program) else { return };
    let outcome = program.env("GPU_SIM_WATCHDOG", "1").env("GPU_FOR_DEVICE", "auto").run();
    assert!(outcome.stdout.starts_with("cpu") && outcome.stderr.contains("watchdog"), "{outcome:?}");
}

#[test]
fn a_module_that_the_driver_refuses_compiles_once() {
    let Some(program) = harness::simulated(|| {
        fail_once("cuModuleLoadData", 1, std::env::var("CODE").unwrap().parse().unwrap());
        (0..3).for_each(|_| small_program());
        assert_eq!(counter("nvrtcCompileProgram"), 1);
    }) else {
        return;
    };
    let run = |code| program.env("GPU_FOR_DEVICE", "auto").env("CODE", code).run().stdout;
    for lasting in ["209", "221"] {
        assert_eq!(run(lasting), "cpu compiled 1\ncpu compiled 0\ncpu compiled 0\n");
    }
    // Memory may be free by the next launch.
    assert_eq!(run("2"), "cpu compiled 1\ngpu compiled 0\ngpu compiled 0\n");
}

#[test]
fn loops_stream_where_an_allocation_would_not_fail() {
    let Some(program) = harness::simulated(|| {
        let mut values = counting(1_000_000);
        loops::bump(&mut values);
        let mut resident = GpuVec::from(values);
        loops::bump_resident(&mut resident, 0..1_000_000);
        assert_each(&resident, |i| i as u32 + 2);
        println!("{}", counter("device_bytes_peak"));
    }) else {
        return;
    };
    for (variable, memory, most) in
        [("GPU_SIM_SPILLS", "3000000", 3_000_000), ("GPU_SIM_INTEGRATED", "6000000", 3_000_000)]
    {
        let peak = program.env(variable, "1").env("GPU_SIM_MEMORY", memory).run().stdout;
        assert!(peak.trim().parse::<u32>().unwrap() <= most, "{variable}: {peak}");
    }
}

#[test]
fn tegra_cubins_go_only_to_their_own_chip() {
    let Some(program) = harness::simulated(|| {
        small_program();
        print!("{}", gpu_for::diagnostics());
    }) else {
        return;
    };
    for (architecture, target) in [("87", "sm_87"), ("88", "compute_86"), ("103", "sm_100")] {
        let stdout =
            program.env("GPU_SIM_NVRTC_VERSION", "12080").env("GPU_SIM_ARCH", architecture).run().stdout;
        assert!(stdout.starts_with("gpu") && stdout.contains(&format!("compiling for {target}")), "{stdout}");
    }
}

#[test]
fn an_exit_that_the_compiler_adds_costs_no_wait() {
    let Some(program) = harness::simulated(|| {
        let mut values = GpuVec::filled(100, 0);
        loops::bump_resident(&mut values, 0..100);
        let waits = counter("synchronisations");
        loops::bump_resident(&mut values, 0..100);
        assert_eq!(counter("synchronisations"), waits);
        assert_each(&values, |_| 2);
    }) else {
        return;
    };
    program.unaudited().env("GPU_SIM_ARCH", "120").run();
}
