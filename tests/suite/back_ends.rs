//! Runs this binary again on the back ends that the first run did not use.

use std::env;
use std::process::Command;

use gpu_for::Device;

use crate::harness;

#[test]
fn a_share_passes_on_the_simulator() {
    simulate(crate::ALWAYS_SIMULATED.iter().copied());
}

#[test]
#[ignore = "slow, so only .ci/run runs it"]
fn the_rest_passes_on_the_simulator_and_real_nvrtc_compiles_a_share() {
    if !simulate(crate::ALWAYS_SIMULATED.iter().flat_map(|&filter| ["--skip", filter])) {
        return;
    }
    let mut kernels = harness::files_in(harness::dump_folder(), |name| name.ends_with(".cu"));
    // Its kernels are refused by not compiling.
    kernels.retain(|path| !path.to_string_lossy().contains("an_unmarked_impl_is_named"));
    kernels.sort();
    let is_all = env::var_os("ALL_KERNELS").is_some();
    for (version, step) in [("oldest", 5), ("newest", 14)] {
        if let Some(nvrtc) = harness::RealNvrtc::find(version) {
            nvrtc
                .compile_all(&Vec::from_iter(kernels.iter().step_by(if is_all { 1 } else { step }).cloned()));
        }
    }
}

#[test]
fn the_suite_passes_on_rayon() {
    // Without a GPU, the first run is the one on rayon.
    if may_rerun() && Device::current().is_gpu() {
        rerun_on_device("cpu");
    }
}

#[test]
fn the_suite_passes_on_a_real_gpu() {
    if may_rerun() {
        match Device::cuda(0) {
            Ok(_) => rerun_on_device("cuda"),
            Err(why) => harness::skip(&why.to_string()),
        }
    }
}

fn rerun_on_device(device: &str) {
    let mut command = Command::new(env::current_exe().unwrap());
    rerun(device, command.env("GPU_FOR_DEVICE", device));
}

/// Runs the tests that these arguments pick on the simulator. Returns `false` if that is skipped.
fn simulate<'a>(arguments: impl Iterator<Item = &'a str>) -> bool {
    let Some(script) = may_rerun().then(harness::simulator_script).flatten() else { return false };
    let mut command = Command::new(script);
    command.arg(env::current_exe().unwrap()).args(arguments);
    command.env("GPU_FOR_DUMP", harness::dump_folder()).env("GPU_FOR_CACHE", "off");
    rerun("the simulator", &mut command);
    true
}

fn may_rerun() -> bool {
    let pinned = env::var_os("GPU_FOR_DEVICE").is_some();
    if pinned && !harness::is_rerun() {
        harness::skip("GPU_FOR_DEVICE picks one back end");
    }
    !pinned
}

/// Passes on the run's summary and what it skipped.
fn rerun(back_end: &str, command: &mut Command) {
    let output = command.env(harness::RERUN, "1").output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "on {back_end}, {}:\n{text}", output.status);
    for line in text.lines().filter(|line| line.starts_with("test result") || line.starts_with("SKIPPED")) {
        harness::note(&format!("on {back_end}: {line}"));
    }
}
