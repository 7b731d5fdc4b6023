//! Runs part of a test in a fresh process, for settings and faults that are read once.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::{self, Command, ExitStatus};

use super::{AUDIT, dump_folder, is_rerun, skip, test_name};

const CHILD: &str = "GPU_FOR_TEST_CHILD";
const STARTED: &str = "<the test's program starts here>\n";

/// Makes `body` a program that the test can run any number of times, on the current back end.
///
/// The new process runs the test from its start up to this call, then `body`, and exits. So call this
/// first and once; `body` can read a variable to tell its cases apart.
///
/// ```ignore
/// let program = harness::program(|| println!("{}", Device::current()));
/// let outcome = program.env("GPU_FOR_DEVICE", " CPU ").run();
/// ```
pub fn program(body: impl FnOnce()) -> Program {
    if env::var_os(CHILD).is_some() {
        print!("{STARTED}");
        body();
        process::exit(0);
    }
    Program { test: test_name(), simulator: None, variables: Vec::new() }
}

/// Like [`program`], but always on the simulator, so it can take the `GPU_SIM_*` variables.
/// The disk cache is off unless the test sets `GPU_FOR_CACHE`, so every run makes the same calls.
///
/// `None` in a repeat run, which would learn nothing new, and where there is no simulator.
pub fn simulated(body: impl FnOnce()) -> Option<Program> {
    let program = program(body);
    if is_rerun() {
        return None;
    }
    let program = Program { simulator: Some(simulator_script()?), ..program };
    Some(program.env("GPU_FOR_CACHE", "off").env("GPU_FOR_DUMP", dump_folder()))
}

/// The path of `tests/simulator/run`. Says that the test is skipped if it cannot be used here.
pub fn simulator_script() -> Option<PathBuf> {
    let script = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/simulator/run"));
    if !cfg!(target_os = "linux") || !script.exists() {
        skip("the simulator needs Linux and the checkout that this binary was built from");
        return None;
    }
    Some(script)
}

/// A test's program and the environment to run it in.
#[derive(Clone)]
pub struct Program {
    test: String,
    simulator: Option<PathBuf>,
    variables: Vec<(String, OsString)>,
}

impl Program {
    /// A copy with one more variable. It overrides what the simulator's script would set.
    #[must_use]
    pub fn env(&self, name: &str, value: impl AsRef<OsStr>) -> Self {
        let mut copy = self.clone();
        copy.variables.push((name.into(), value.as_ref().into()));
        copy
    }

    /// A copy for a test of waits, driver calls or generated code, all of which an audit changes.
    #[must_use]
    pub fn unaudited(&self) -> Self {
        self.env(AUDIT, "0")
    }

    /// Runs the program, which must succeed.
    #[track_caller]
    pub fn run(&self) -> Outcome {
        let outcome = self.try_run();
        let Outcome { status, stdout, stderr } = &outcome;
        assert!(status.success(), "{status} with {:?}\n{stdout}{stderr}", self.variables);
        outcome
    }

    /// Runs the program, however it ends.
    #[track_caller]
    pub fn try_run(&self) -> Outcome {
        let output = self.command().output().expect("the test binary starts");
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        let stdout = String::from_utf8_lossy(&output.stdout);
        let Some((_, stdout)) = stdout.split_once(STARTED) else {
            panic!("the program never started: {}\n{stdout}{stderr}", output.status)
        };
        Outcome { status: output.status, stdout: stdout.into(), stderr }
    }

    fn command(&self) -> Command {
        let binary = env::current_exe().expect("the test binary has a path");
        let mut command = Command::new(self.simulator.as_ref().unwrap_or(&binary));
        if self.simulator.is_some() {
            // The script reads the simulator's own variables. The rest are set after it has run.
            command.envs(self.variables.iter().filter(|(name, _)| name.starts_with("GPU_SIM_")).cloned());
            command.env_remove("GPU_FOR_DEVICE").arg("env");
            for (name, value) in &self.variables {
                command.arg([OsStr::new(name), value].join(OsStr::new("=")));
            }
            command.arg(&binary);
        } else {
            command.envs(self.variables.iter().cloned());
        }
        command.env(CHILD, "1").args([&self.test, "--exact", "--nocapture", "--include-ignored"]);
        command
    }
}

/// How a program ended, and what its body printed.
#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}
