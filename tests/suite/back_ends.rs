//! Runs the whole suite again on the back ends that the first run did not use.

use std::env;
use std::process::Command;
use std::sync::OnceLock;

use gpu_for::Device;

use crate::harness;

#[test]
fn the_suite_passes_on_the_simulator() {
    if let Some(Err(output)) = simulator_run() {
        panic!("{output}");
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
    rerun(device, command.env("GPU_FOR_DEVICE", device)).unwrap_or_else(|output| panic!("{output}"));
}

/// Runs the suite on the simulator, once for all the tests that ask. `None` if that is skipped.
pub fn simulator_run() -> Option<&'static Result<(), String>> {
    static RESULT: OnceLock<Result<(), String>> = OnceLock::new();
    if !may_rerun() {
        return None;
    }
    let mut command = Command::new(harness::simulator_script()?);
    command.arg(env::current_exe().unwrap());
    command.env("GPU_FOR_DUMP", harness::dump_folder()).env("GPU_FOR_CACHE", "off");
    Some(RESULT.get_or_init(|| rerun("the simulator", &mut command)))
}

fn may_rerun() -> bool {
    let pinned = env::var_os("GPU_FOR_DEVICE").is_some();
    if pinned && !harness::is_rerun() {
        harness::skip("GPU_FOR_DEVICE picks one back end");
    }
    !pinned
}

/// Passes on the run's summary and what it skipped. The error is all of its output.
fn rerun(back_end: &str, command: &mut Command) -> Result<(), String> {
    let output = command.env(harness::RERUN, "1").output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if !output.status.success() {
        return Err(format!("on {back_end}, {}:\n{text}", output.status));
    }
    for line in text.lines().filter(|line| line.starts_with("test result") || line.starts_with("SKIPPED")) {
        harness::note(&format!("on {back_end}: {line}"));
    }
    Ok(())
}
