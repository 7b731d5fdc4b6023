//! `fastest` picks a side for each launch. The rules for that have tests beside them, with no clock.

use std::time::{Duration, Instant};

use gpu_for::prelude::*;

use super::{assert_each, counting, loops, small_program};
use crate::harness;
use crate::harness::simulator::counter;

#[gpu_fn]
fn churn(mut value: u32) -> u32 {
    for _ in 0..300 {
        value = value.wrapping_mul(0x9E37_79B9).rotate_left(5);
    }
    value
}

fn heavy(values: &mut [u32]) {
    gpu_for!(0..values.len(), |i| values[i] = churn(i as u32));
}

/// Repeats `work` until it has used the GPU, and gives that profile.
fn until_gpu(mut work: impl FnMut()) -> gpu_for::Profile {
    let start = Instant::now();
    loop {
        assert!(start.elapsed() < Duration::from_secs(120), "no loop ran on the GPU");
        if let ((), used @ gpu_for::Profile { gpu_loops: 1.., .. }) = gpu_for::profile(&mut work) {
            return used;
        }
    }
}

#[test]
fn it_is_a_device_of_its_own() {
    let fastest = Device::fastest();
    assert!(fastest != Device::cpu() && fastest == Device::fastest() && !fastest.is_gpu());
    let program = harness::program(|| print!("{}", Device::current()));
    assert_eq!(program.env("GPU_FOR_DEVICE", " Fastest ").run().stdout, "fastest");
}

#[test]
fn light_loops_never_open_the_gpu() {
    let Some(program) = harness::simulated(|| {
        (0..100).for_each(|_| small_program());
        let mut values = counting(5000);
        (0..4).for_each(|_| loops::bump(&mut values));
        assert_each(&values, |i| i as u32 + 4);
        assert_eq!(counter("calls"), 0);
    }) else {
        return;
    };
    program.unaudited().env("GPU_FOR_DEVICE", "fastest").run();
}

#[test]
fn the_cpu_works_until_the_gpu_is_ready_and_each_choice_has_a_reason() {
    let Some(program) = harness::simulated(|| {
        let (mut values, want) = (vec![0; 20_000], Vec::from_iter((0..20_000).map(churn)));
        let events = harness::events_of(|| {
            _ = until_gpu(|| {
                values.fill(0);
                heavy(&mut values);
                assert!(values == want);
            })
        });
        let choices = events.lines().filter(|it| it.contains("chose the faster side"));
        let mut reasons =
            Vec::from_iter(choices.filter_map(|it| it.split("reason=").nth(1)?.split(" cpu_us").next()));
        reasons.dedup();
        let expected = ["the GPU is not open", "its kernel is not compiled yet", "the GPU is faster"];
        assert!(
            reasons.len() >= 3
                && reasons[reasons.len() - 3..].iter().zip(expected).all(|(a, b)| a.contains(b)),
            "{reasons:?}"
        );
    }) else {
        return;
    };
    program.env("GPU_FOR_DEVICE", "fastest").run();
}

#[test]
fn time_steps_move_their_data_once() {
    #[derive(GpuView)]
    struct Cells {
        values: Vec<u32>,
    }
    #[gpu_fn]
    impl Cells {
        fn get(&self, i: usize) -> u32 {
            self.values[i]
        }
    }
    #[gpu_managed]
    fn steps(cells: &Cells, sums: &mut [u32]) {
        for _ in 0..20 {
            gpu_for!(0..sums.len(), |i| sums[i] = sums[i].wrapping_add(cells.get(i)));
        }
    }
    let Some(program) = harness::simulated(|| {
        let cells = Cells { values: counting(200_000) };
        let used = until_gpu(|| {
            let mut sums = vec![1; 200_000];
            steps(&cells, &mut sums);
            assert_each(&sums, |i| 1 + 20 * i as u32);
        });
        assert!(
            used.gpu_loops > 0 && (used.bytes_to_device, used.bytes_to_host) == (1_600_000, 800_000),
            "{used:?}"
        );
    }) else {
        return;
    };
    program.env("GPU_FOR_DEVICE", "fastest").run();
}

#[test]
fn loops_that_the_gpu_will_not_fuse_go_there_in_turn() {
    #[gpu_managed]
    fn churned_total(values: &mut [u32]) -> f32 {
        gpu_for!((0..500, 0..500), |y, x| values[y * 500 + x] = (values[y * 500 + x] as f32).sin().to_bits());
        gpu_reduce!((0..500, 0..500), 0.0, |y, x| (values[y * 500 + x] as f32).sin(), |a, b| a + b)
    }
    let Some(program) = harness::simulated(|| {
        let mut values = counting(250_000);
        until_gpu(|| assert!(churned_total(&mut values).is_finite()));
    }) else {
        return;
    };
    program.env("GPU_FOR_DEVICE", "fastest").run();
}

#[test]
fn without_a_gpu_it_is_the_cpu() {
    let Some(program) = harness::simulated(|| {
        let (mut values, start) = (vec![0; 20_000], Instant::now());
        while counter("cuInit") == 0 {
            assert!(start.elapsed() < Duration::from_secs(120), "the GPU was never wanted");
            heavy(&mut values);
        }
        let ((), used) = gpu_for::profile(|| heavy(&mut values));
        assert_eq!((used.cpu_loops, values[9]), (1, churn(9)));
    }) else {
        return;
    };
    let stderr = program.env("GPU_FOR_DEVICE", "fastest").env("GPU_SIM_STUB", "1").run().stderr;
    assert!(stderr.lines().count() == 1 && stderr.contains("stub"), "{stderr}");
}
