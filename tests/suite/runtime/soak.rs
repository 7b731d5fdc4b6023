//! Memory stays flat, however long a program runs.

use gpu_for::prelude::*;

use super::{counting, loops};
use crate::harness::simulator::counter;
use crate::harness::{self, catch_panic, heap};

/// An optimised build makes a million launches, of which ten thousand panic.
const ROUNDS: u32 = if cfg!(debug_assertions) { 200 } else { 10_000 };

fn round(number: u32, resident: &mut GpuVec<u32>) {
    let n = 1 + number as usize % 50 * 7;
    let (mut host, mut fresh) = (counting(n), GpuVec::from(counting(n)));
    (0..96).for_each(|_| loops::bump_resident(resident, 0..8));
    loops::bump_resident(&mut fresh, 0..n);
    loops::bump(&mut host);
    assert_eq!(loops::sum(&fresh), (n * (n + 1) / 2) as u64);
    catch_panic(|| loops::divide(&mut host[..1], &[0]));
}

#[test]
fn memory_stays_flat() {
    let program = harness::program(|| {
        let live = || {
            let names = ["device_bytes", "pinned_bytes", "streams", "events", "modules", "programs"];
            harness::on_simulator().then(|| names.map(counter))
        };
        let mut resident = GpuVec::filled(8, 0);
        (0..50).for_each(|number| round(number, &mut resident));
        let (driver, mut heap) = (live(), Vec::with_capacity(ROUNDS as usize));
        for first in (50..ROUNDS).step_by(10) {
            heap.push(heap::live_bytes());
            (first..first + 10).for_each(|number| round(number, &mut resident));
        }
        assert_eq!(live(), driver);
        // A leak shows in every stretch. A new graph may come in any, as the timer happens to cut the launches.
        let is_ever_flat = heap.windows(2).any(|pair| pair[1] <= pair[0]);
        assert!(is_ever_flat && heap::live_bytes() <= heap[0] + (512 << 10), "{heap:?}");
        assert_eq!(resident, [96 * ROUNDS; 8]);
    });
    program.run();
}

#[test]
fn ever_larger_arrays_do_not_pile_up_in_the_pool() {
    let Some(program) = harness::simulated(|| {
        for step in 1..100 {
            loops::bump_resident(&mut GpuVec::filled(step * 10_000, 0), 0..8);
            assert!(counter("device_bytes") <= 8 << 20);
        }
    }) else {
        return;
    };
    program.env("GPU_SIM_MEMORY", (32 << 20).to_string()).run();
}
