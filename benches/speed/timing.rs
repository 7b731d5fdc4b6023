//! Wall-clock timing, in milliseconds.

use std::process::Command;
use std::time::Instant;

use gpu_for::Device;

/// The median time of one call, over batches that each end with a wait for the device. One more
/// batch comes first, and pays for compilation and uploads.
pub fn measure(batches: usize, calls: usize, mut call: impl FnMut()) -> f64 {
    batch(calls, &mut call);
    median((0..batches).map(|_| batch(calls, &mut call)).collect())
}

/// The same for two rivals. They take turns, so that noise falls on both alike.
pub fn race(batches: usize, calls: usize, mut first: impl FnMut(), mut second: impl FnMut()) -> (f64, f64) {
    let turns = (0..=batches).map(|_| (batch(calls, &mut first), batch(calls, &mut second)));
    let (firsts, seconds) = turns.collect::<Vec<_>>().into_iter().skip(1).unzip();
    (median(firsts), median(seconds))
}

/// The time of one call among several, up to the end of their work on the device.
pub fn batch(calls: usize, mut call: impl FnMut()) -> f64 {
    let device = Device::current();
    device.synchronize();
    let start = Instant::now();
    (0..calls).for_each(|_| call());
    device.synchronize();
    start.elapsed().as_secs_f64() * 1e3 / calls as f64
}

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The figure that this program prints when it runs as the named child, with these variables set.
pub fn in_child(name: &str, small: bool, variables: &[(&str, &str)]) -> f64 {
    let mut command = Command::new(std::env::current_exe().expect("the program has a path"));
    command.args(["--child", name]).args(small.then_some("--small")).envs(variables.iter().copied());
    let output = command.output().expect("the program starts");
    assert!(output.status.success(), "{name} failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().parse().expect("the child prints a number")
}
