//! A `GpuVec` stays coherent, and moves only what the other side lacks.

use std::collections::HashSet;
use std::panic::{RefUnwindSafe, UnwindSafe};

use gpu_for::prelude::*;

use super::loops::{bump_resident, copy_resident, divide_resident};
use super::{assert_each, counting, moves};
use crate::harness::simulator::counter;
use crate::harness::{self, catch_panic, heap};

#[test]
fn it_crosses_the_bus_only_when_stale() {
    for n in [1000, 300_000] {
        let mut v = GpuVec::from(counting(n));
        moves(4 * n, 0, || (0..3).for_each(|_| bump_resident(&mut v, 0..n)));
        assert_eq!(moves(0, 0, || (v.len(), v.is_empty())), (n, false));
        assert_eq!(moves(0, 4, || v.read(5)), 8);
        moves(0, 4 * n, || assert_each(&v, |i| i as u32 + 3));
        moves(0, 0, || bump_resident(&mut v, 0..3));
        moves(0, 12, || v[7] = 0);
        moves(4 * n, 0, || bump_resident(&mut v, 0..n));
        moves(0, 0, || v.write(8, 50));
        moves(4, 0, || bump_resident(&mut v, 0..n));
        assert_eq!(moves(0, 4 * n, || v.into_vec())[..10], [6, 7, 8, 8, 9, 10, 11, 2, 51, 14]);
    }
}

#[test]
fn loops_over_different_spans_move_each_element_once() {
    let mut v = GpuVec::from(counting(100));
    moves(80, 0, || bump_resident(&mut v, 10..30));
    moves(80, 0, || bump_resident(&mut v, 60..80));
    moves(120, 0, || bump_resident(&mut v, 20..70));
    assert_eq!(moves(0, 0, || v.read(90)), 90);
    let bumps = |i| [10..30, 60..80, 20..70].iter().filter(|range| range.contains(&i)).count();
    moves(0, 280, || assert_each(&v, |i| (i + bumps(i)) as u32));
}

#[test]
fn filled_uploads_nothing() {
    for (n, value) in [(0, 1), (1, 0x0102_0304), (1000, 0), (300_001, 0x0102_0304)] {
        let mut v = GpuVec::filled(n, value);
        moves(0, 0, || bump_resident(&mut v, n / 2..n));
        moves(0, 4 * (n - n / 2), || assert_each(&v, |i| value + u32::from(i >= n / 2)));
    }
    let (pairs, mut copy) = (GpuVec::filled(5000, (1u8, Some(2.5f64))), vec![(0, None); 5000]);
    assert_eq!(pairs.read(3), (1, Some(2.5)));
    moves(0, size_of_val(&copy[..]), || gpu_for!(0..5000usize, |i| copy[i] = pairs[i]));
    assert_eq!(pairs, copy);
}

#[test]
fn many_single_accesses_move_the_array_instead() {
    let n = 10_000;
    let mut v = GpuVec::from(counting(n));
    bump_resident(&mut v, 0..n);
    moves(0, 4 * (256 + n), || (0..n).for_each(|i| assert_eq!(v.read(i), i as u32 + 1)));
    bump_resident(&mut v, 0..n);
    (0..n).step_by(2).for_each(|i| v.write(i, 0));
    moves(4 * n, 0, || bump_resident(&mut v, 0..n));
    assert_each(&v, |i| if i % 2 == 0 { 1 } else { i as u32 + 3 });
}

#[test]
fn any_mixture_of_uses_agrees_with_a_vec() {
    let mut seed = 1u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % bound
    };
    for _ in 0..30 {
        let n = 1 + below(200);
        let (mut a, mut b) = (GpuVec::from(counting(n)), GpuVec::filled(n, 0x0100_0007));
        let (mut model_a, mut model_b) = (counting(n), vec![0x0100_0007; n]);
        for step in 0..40 {
            let start = below(n);
            let range = start..start + 1 + below(n - start);
            match below(13) {
                choice @ 0..=2 => {
                    let device = if choice == 0 { Device::cpu() } else { Device::current() };
                    device.install(|| bump_resident(&mut a, range.clone()));
                    model_a[range].iter_mut().for_each(|value| *value += 1);
                }
                3 | 4 => {
                    copy_resident(&mut b, &a, range.clone());
                    model_b[range.clone()].copy_from_slice(&model_a[range]);
                }
                5 | 6 => (a, b, model_a, model_b) = (b, a, model_b, model_a),
                7 | 8 => {
                    a.write(start, step);
                    model_a[start] = step;
                }
                9 => assert_eq!(a.read(start), model_a[start]),
                10 => assert_eq!(a, model_a),
                11 => (b, model_b) = moves(0, 0, || (a.clone(), model_a.clone())),
                _ => (a[start], model_a[start]) = (step, step),
            }
        }
        assert_eq!((a.into_vec(), b.into_vec()), (model_a, model_b));
    }
}

#[test]
fn a_panic_leaves_each_element_old_or_written() {
    for n in [1000, 300_000] {
        let mut divisors = vec![1; n];
        divisors[n / 3] = 0;
        // The first half is only on the device, and the rest is never uploaded.
        let mut v = GpuVec::from(vec![5; n]);
        bump_resident(&mut v, 0..n / 2);
        assert_eq!(catch_panic(|| divide_resident(&mut v, &divisors)).message, "attempt to divide by zero");
        bump_resident(&mut v, 0..n);
        assert!(
            v.iter().enumerate().all(|(i, &value)| value == 1001 || value == if i < n / 2 { 7 } else { 6 })
        );
        assert_eq!(v[n / 3], 7);
    }
}

#[test]
fn a_bad_index_panics_at_the_callers_line() {
    let mut v = GpuVec::from([1u8, 2, 3]);
    for panic in [catch_panic(|| v.read(3)), catch_panic(|| v.write(3, 0)), catch_panic(|| v[3])] {
        assert_eq!(
            (&*panic.message, &*panic.file),
            ("index out of bounds: the len is 3 but the index is 3", file!())
        );
    }
}

#[test]
fn it_has_the_usual_traits() {
    fn shareable<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + std::fmt::Debug>() {}
    shareable::<(GpuVec<f32>, Device, gpu_for::Profile, gpu_for::DeviceError)>();

    let mut v: GpuVec<u32> = (0..4).collect();
    bump_resident(&mut v, 0..4);
    assert_eq!(format!("{:?}", v.clone()), "[1, 2, 3, 4]");
    bump_resident(&mut v, 0..4);
    (&mut v).into_iter().for_each(|value| *value *= 2);
    assert_eq!(v[1..3], [6, 8]);
    assert!(v > GpuVec::default() && v == [4, 6, 8, 10]);
    assert_eq!(HashSet::from([Device::cpu(), Device::cpu()]).len(), 1);
    assert_eq!(v.into_iter().sum::<u32>(), 28);
}

#[test]
fn a_launch_is_queued_without_waiting_or_allocating() {
    let Some(program) = harness::simulated(|| {
        let mut v = GpuVec::filled(1000, 0);
        bump_resident(&mut v, 0..1000);
        let before = [counter("synchronisations"), counter("calls")];
        // Only a batch that learns a graph allocates.
        let batches =
            [(); 10].map(|()| heap::allocations(|| (0..100).for_each(|_| bump_resident(&mut v, 0..1000))));
        assert!(batches.contains(&0) && counter("calls") - before[1] <= 2500, "{batches:?}");
        assert_eq!([counter("synchronisations"), counter("kernels_run")], [before[0], 0]);
        Device::current().synchronize();
        assert_eq!(counter("kernels_run"), 1001);

        // A small input from the host needs no wait either, and may change as soon as the loop returns.
        let before = counter("synchronisations");
        for step in 0..10 {
            let steps = vec![step; 1000];
            gpu_for!(0..1000usize, |i| v[i] = v[i].wrapping_add(steps[i]));
        }
        assert_eq!(counter("synchronisations"), before);
        assert_each(&v, |_| 1046);
    }) else {
        return;
    };
    program.unaudited().run();
}

#[test]
fn it_follows_loops_from_device_to_device() {
    let Some(program) = harness::simulated(|| {
        let [first, second] = [0, 1].map(|ordinal| Device::cuda(ordinal).unwrap());
        assert!(first == Device::current() && first != second);
        let mut v = GpuVec::from(counting(100));
        moves(400, 0, || first.install(|| bump_resident(&mut v, 0..100)));
        moves(400, 400, || second.install(|| bump_resident(&mut v, 0..100)));
        // Two devices can read it at once.
        std::thread::scope(|scope| {
            for device in [first, second, first, second] {
                let v = &v;
                scope.spawn(move || {
                    let mut copy = GpuVec::filled(100, 0);
                    device.install(|| copy_resident(&mut copy, v, 0..100));
                    assert_each(&copy, |i| i as u32 + 2);
                });
            }
        });
        first.install(|| bump_resident(&mut v, 0..100));
        second.install(|| bump_resident(&mut v, 0..100));
        assert_each(&v, |i| i as u32 + 4);
    }) else {
        return;
    };
    program.env("GPU_SIM_DEVICES", "2").run();
}
