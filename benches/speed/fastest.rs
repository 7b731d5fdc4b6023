//! `Device::fastest` against the better of the CPU and the GPU.

use std::time::{Duration, Instant};

use gpu_for::prelude::*;

use crate::Bench;
use crate::data::unit;
use crate::table::Row;
use crate::timing::{in_child, median};

#[gpu_managed]
fn light(values: &mut [f32], steps: usize) {
    for _ in 0..steps {
        gpu_for!(0..values.len(), |i| values[i] = 1.0 - values[i]);
    }
}

#[gpu_managed]
fn heavy(values: &mut [f32], steps: usize) {
    for _ in 0..steps {
        gpu_for!(0..values.len(), |i| {
            for _ in 0..100 {
                values[i] = 3.9 * values[i] * (1.0 - values[i]);
            }
        });
    }
}

type Work = fn(&mut [f32], usize);

/// The median of calls that take about this long in all, of which there is at least one.
fn time_for(duration: Duration, device: Device, mut call: impl FnMut()) -> f64 {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.is_empty() || start.elapsed() < duration {
        // The call brings its array home, so there is nothing to wait for.
        let began = Instant::now();
        device.install(&mut call);
        times.push(began.elapsed().as_secs_f64() * 1e3);
    }
    median(times)
}

pub fn choices(bench: &mut Bench) {
    let sizes = (3..=bench.size(8, 4) as u32).map(|power| (power, 10usize.pow(power)));
    let (pause, many) = (Duration::from_millis(bench.size(60, 1) as u64), bench.size(1000, 10));
    let (gpu, fastest) = (Device::current(), Device::fastest());
    let mut warm = vec![0.5; bench.size(1_000_000, 1000)];
    for (kind, work) in [("light", light as Work), ("heavy", heavy)] {
        time_for(10 * pause, fastest, || work(&mut warm, many));
        for steps in [1, many] {
            let mut worst: Option<(f64, u32, f64, f64)> = None;
            for (power, len) in sizes.clone() {
                let mut values = Vec::from_iter((0..len).map(unit));
                let mut time = |device: Device, steps| {
                    device.install(|| work(&mut values, 1));
                    time_for(pause, device, || work(&mut values, steps))
                };
                // Many steps on the CPU can take minutes, and each takes as long as the last.
                let few = steps.min(1 + 100_000_000 / len / if kind == "heavy" { 20 } else { 1 });
                let best = (time(Device::cpu(), few) * steps as f64 / few as f64).min(time(gpu, steps));
                let ours = [(); 3].map(|()| time(fastest, steps))[2];
                let is_close = ours - best <= 1e-3 * steps as f64;
                let speed = if is_close { (best / ours).max(1.0) } else { best / ours };
                let on_gpu = gpu_for::profile(|| fastest.install(|| work(&mut values, steps))).1.gpu_loops;
                eprintln!(
                    "{kind} x {steps}, 1e{power}: {ours:.4} ms against {best:.4} ms, {on_gpu} on the GPU"
                );
                worst = worst.filter(|worst| worst.0 <= speed).or(Some((speed, power, ours, best)));
            }
            let (speed, power, ours, best) = worst.expect("there are sizes");
            let row = Row::time(
                format!("`fastest`, {kind} loop, steps: {steps}, at its worst size (1e{power})"),
                ours,
            );
            let row = row.against("the better of `cpu` and `cuda`", best);
            // One that is within a microsecond a loop has met its goal.
            bench.add(if speed >= 1.0 && best < ours { row } else { row.reach(0.8) });
        }
    }
}

pub fn light_process(bench: &mut Bench) {
    let run = |device| {
        let start = Instant::now();
        let sum = in_child("light-process", bench.small, &[("GPU_FOR_DEVICE", device)]);
        (start.elapsed().as_secs_f64() * 1e3, sum)
    };
    let (ours, theirs): (Vec<_>, Vec<_>) =
        (0..bench.size(15, 1)).map(|_| (run("fastest"), run("cpu"))).unzip();
    assert_eq!(ours[0].1, theirs[0].1, "the sums differ");
    let [ours, theirs] = [ours, theirs].map(|runs| median(runs.iter().map(|run| run.0).collect()));
    bench.add(
        Row::time("`fastest`, a whole process of light loops", ours)
            .against("the same under `cpu`", theirs)
            .reach(0.9),
    );
}

pub fn light_process_child() {
    let mut sum = 0i64;
    for (len, calls) in [(1000, 10_000), (100_000, 200), (4_000_000, 10)] {
        let (a, b, mut r) = (vec![1i32; len], vec![2; len], vec![0; len]);
        (0..calls).for_each(|_| gpu_for!(0..len, |i| r[i] = a[i] + b[i]));
        sum += gpu_reduce!(0..len, 0, |i| i64::from(r[i]), |a, b| a + b);
    }
    println!("{sum}");
}
