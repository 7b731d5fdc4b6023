//! The schedules that these loops get, and what happens where the device is small or fails.

use std::cmp::Reverse;

use gpu_for::prelude::*;

use super::noise;
use crate::harness::{self, simulator};

fn sorted(mut items: Vec<u32>) -> Vec<u32> {
    items.sort();
    items
}

fn by_digits(items: &mut [u32]) {
    gpu!(items.sort());
}

fn by_merging(items: &mut [u32]) {
    gpu!(items.sort_by_key(|&x| (x / 2, x % 2)));
}

#[test]
fn one_primitive_key_takes_a_radix_sort_and_inner_loops_take_phases() {
    let Some(program) = harness::simulated(|| {
        let (mut items, weights) = (noise(5000), [0.5f32, -1.0, 2.0]);
        let check = |schedule: &str, work: &mut dyn FnMut()| {
            let events = harness::events_of(work);
            assert!(events.contains(schedule), "not {schedule}: {events}");
        };
        check("a radix sort", &mut || by_digits(&mut items));
        check("a radix sort", &mut || gpu!(items.sort_by_key(|&x| Reverse(x as u8))));
        check("a radix sort", &mut || {
            gpu!(
                items
                    .sort_by(|&a, &b| weights[b as usize % 3].partial_cmp(&weights[a as usize % 3]).unwrap())
            )
        });
        check("a merge sort", &mut || by_digits(&mut items[..100]));
        check("it does not sort by one primitive key", &mut || by_merging(&mut items));
        check("in phases", &mut || {
            gpu_for!(items.chunks_mut(500), |row| gpu_for!(0..row.len(), |c| row[c] /= 2))
        });
    }) else {
        return;
    };
    program.unaudited().run();
}

#[test]
fn a_sort_needs_little_more_than_twice_its_data_and_else_falls_back() {
    const LEN: usize = 100_000;
    let Some(program) = harness::simulated(|| {
        for (sort, len, on_gpu) in
            [(by_digits as fn(&mut [u32]), LEN, 1), (by_merging, LEN, 1), (by_digits, 2 * LEN, 0)]
        {
            let mut items = noise(len);
            let ((), used) = gpu_for::profile(|| sort(&mut items));
            assert!(items == sorted(noise(len)) && used.gpu_loops == on_gpu, "{used:?}");
        }
    }) else {
        return;
    };
    let limit = (size_of::<u32>() * LEN * 22 / 10).to_string();
    program.env("GPU_FOR_DEVICE", "auto").env("GPU_FOR_MEMORY_LIMIT", limit).unaudited().run();
}

#[test]
fn a_launch_that_fails_halfway_through_a_sort_loses_nothing() {
    let Some(program) = harness::simulated(|| {
        for step in 1..=6 {
            let mut items = GpuVec::from(noise(5000));
            simulator::fail_once("cuLaunchKernel", step, 701);
            let ((), used) = gpu_for::profile(|| gpu!(items.sort()));
            assert!(items == sorted(noise(5000)) && used.cpu_loops == 1, "{step}: {used:?}");
        }
    }) else {
        return;
    };
    program.env("GPU_FOR_DEVICE", "auto").run();
}
