//! Checks that `#[gpu_managed]` never changes a result, on the random functions that `build.rs` writes.
//!
//! Each function branches at random as it runs, so it is called many times.
#![cfg(test)]

use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::process::Command;

use fastrand::Rng;
use gpu_for::{profile, Device, Profile};

const CALLS: u64 = 40;

type Function = fn(&mut Vec<u32>, &mut State, &[u32], &mut Log) -> Option<Vec<u32>>;

/// A name, and the function without the attribute and with it.
type Pair = (&'static str, Function, Function);

#[allow(warnings, clippy::all, reason = "random code")]
mod generated {
    use gpu_for::prelude::*;

    use super::{Log, Pair, State};

    /// A macro that the attribute knows nothing of.
    macro_rules! note {
        ($log:ident, $array:expr) => {
            $log.see(&$array)
        };
    }

    include!(concat!(env!("OUT_DIR"), "/functions.rs"));
}

#[test]
fn managed_functions_agree_with_plain_ones() {
    let [plain, managed] = compare(
        generated::BRANCHING,
        CALLS,
        |rng| [(); 3].map(|()| rng.usize(2..90)),
        |used| used.bytes_to_device + used.bytes_to_host,
    );
    assert!(managed < plain || !Device::current().is_gpu(), "nothing stayed on the device");
}

#[test]
fn fused_loops_agree_with_plain_ones() {
    // The CPU fuses only loops that are long enough to share.
    let lengths = |rng: &mut Rng| {
        let len = rng.usize(2049..4000);
        [len, len + usize::from(rng.u8(..8) == 0), len - usize::from(rng.u8(..4) == 0)]
    };
    let [plain, managed] = compare(generated::RUNS, CALLS / 4, lengths, |used| used.kernels);
    assert!(managed < plain || !Device::current().is_gpu(), "nothing was fused");
}

/// Calls each pair on arrays of these lengths. Gives the whole cost of the plain functions, and of the managed ones.
fn compare(pairs: &[Pair], calls: u64, lengths: Lengths, cost: fn(Profile) -> u64) -> [u64; 2] {
    let mut costs = [0; 2];
    for &(name, plain, managed) in pairs {
        for number in 0..calls {
            let [expected, actual] =
                [plain, managed].map(|function| profile(|| call(function, number, lengths)));
            let place = format!("call {number} of {name} in {}/functions.rs", env!("OUT_DIR"));
            assert!(actual.0 == expected.0, "{place} gave\n{:?}\nand not\n{:?}", actual.0, expected.0);
            let loops = |used: Profile| used.gpu_loops + used.cpu_loops;
            assert_eq!(loops(actual.1), loops(expected.1), "the loops of {place}");
            costs = [costs[0] + cost(expected.1), costs[1] + cost(actual.1)];
        }
    }
    costs
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the simulator needs Linux")]
fn they_agree_on_the_simulator() {
    let output = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../simulator/run"))
        .arg(std::env::current_exe().expect("the test binary has a path"))
        .arg("agree_with_plain_ones")
        .env_remove("GPU_FOR_DEVICE")
        .output()
        .expect("the simulator starts");
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && stdout.contains("2 passed"), "{stdout}{stderr}");
}

/// All that a caller can see of one call.
#[derive(Debug, PartialEq)]
struct Outcome {
    /// The value or the panic's message.
    result: Result<Option<Vec<u32>>, String>,
    a: Vec<u32>,
    state: State,
    seen: Vec<String>,
}

/// Picks those of `a`, `s.u` and `r`.
type Lengths = fn(&mut Rng) -> [usize; 3];

fn call(function: Function, seed: u64, lengths: Lengths) -> Outcome {
    let mut rng = Rng::with_seed(seed);
    let [mut a, u, r] = lengths(&mut rng).map(|len| Vec::from_iter((0..len).map(|_| rng.u32(..))));
    let mut state = State { u, key: 1 };
    let mut log = Log { rng, seen: Vec::new() };
    let result = panic::catch_unwind(AssertUnwindSafe(|| function(&mut a, &mut state, &r, &mut log)));
    let result = result.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().expect("a message").to_string(),
    });
    Outcome { result, a, state, seen: log.seen }
}

#[derive(Debug, PartialEq)]
struct State {
    u: Vec<u32>,
    key: u32,
}

#[allow(dead_code, reason = "it depends on the seeds")]
impl State {
    fn stir(&mut self) {
        self.key ^= self.u[0];
        self.u.rotate_right(1);
    }
}

/// Makes a function's choices, and records what it sees.
struct Log {
    rng: Rng,
    seen: Vec<String>,
}

impl Log {
    fn see(&mut self, value: impl Debug) {
        self.seen.push(format!("{value:?}"));
    }

    fn below(&mut self, end: usize) -> usize {
        self.rng.usize(..end)
    }

    fn toss(&mut self) -> bool {
        self.rng.bool()
    }

    fn rarely(&mut self) -> bool {
        self.below(8) == 0
    }
}
