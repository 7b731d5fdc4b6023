//! What tests share: catching panics, fresh processes, and saying that something was skipped.
#![allow(dead_code, unused_imports, unused_macros)]

mod events;
pub mod heap;
pub mod liar;
mod nvrtc;
mod panics;
mod process;
mod real_nvrtc;
pub mod simulator;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use events::{events_of, print_events};
pub(crate) use nvrtc::call_c;
pub use nvrtc::{Compiled, Nvrtc};
pub use panics::{Panic, assert_refused, attempt, catch_panic};
pub use process::{Outcome, Program, program, simulated, simulator_script};
pub use real_nvrtc::{RealNvrtc, files_in};

/// Set when `back_ends` runs the suite again.
pub const RERUN: &str = "GPU_FOR_TEST_RERUN";

/// Makes launches check their plans. See docs/architecture.md.
pub const AUDIT: &str = "GPU_FOR_AUDIT";

/// Whether the simulator stands in for the driver in this process.
pub fn on_simulator() -> bool {
    std::env::var_os("GPU_SIM_DIR").is_some()
}

/// Whether this is a repeat run on another back end. A test that ignores the back end can return early.
pub fn is_rerun() -> bool {
    std::env::var_os(RERUN).is_some()
}

/// Where this run's simulated processes leave their kernels, for the real NVRTC to compile.
pub fn dump_folder() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let runs = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kernels");
        for run in fs::read_dir(&runs).into_iter().flatten().flatten() {
            if !Path::new("/proc").join(run.file_name()).exists() {
                // Another run may be removing it too.
                _ = fs::remove_dir_all(run.path());
            }
        }
        let folder = runs.join(std::process::id().to_string());
        fs::create_dir_all(&folder).unwrap();
        folder
    });
    &FOLDER
}

/// Says that the running test was skipped, and why.
pub fn skip(reason: &str) {
    note(&format!("SKIPPED {}: {reason}", test_name()));
}

/// Prints a line that shows even when the test passes: `eprintln!` would be captured.
pub fn note(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).expect("stderr is open");
}

/// The test runner names each test's thread after it.
fn test_name() -> String {
    std::thread::current().name().expect("called on the test's own thread").to_owned()
}
