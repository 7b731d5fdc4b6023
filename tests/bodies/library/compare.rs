//! Runs many expressions in one kernel, and compares each with the same expression on the host.

use std::collections::HashSet;
use std::fmt::Debug;

use crate::harness::{attempt, catch_panic};

/// `agree!(inputs, |pattern| [case, ...])` checks every case at every input, panics included.
macro_rules! agree {
    ($inputs:expr, |$input:pat_param| [$($case:expr),* $(,)?]) => {{
        use gpu_for::prelude::*;
        use $crate::library::digest::Digest;

        let inputs: Vec<_> = $inputs;
        #[allow(unused_assignments, unused_mut, unused_variables)]
        $crate::library::compare::compare(
            &[$(stringify!($case)),*],
            &inputs,
            |mut skip, input| {
                let $input = inputs[input];
                $(
                    if skip == 0 {
                        return ($case).digest();
                    }
                    skip -= 1;
                )*
                unreachable!()
            },
            |jobs| {
                let mut results = vec![0u128; jobs.len()];
                gpu_for!(0..jobs.len(), |job| {
                    let (mut skip, input) = jobs[job];
                    let $input = inputs[input];
                    $(
                        if skip == 0 {
                            results[job] = ($case).digest();
                            return;
                        }
                        skip = skip.wrapping_sub(1);
                    )*
                });
                results
            },
        );
    }};
}

/// A job is a case and an input, by position. A panic needs a launch to itself, so each case is
/// launched for at most this many different messages.
const PANICS_PER_CASE: usize = 8;

pub fn compare<T: Debug>(
    cases: &[&str],
    inputs: &[T],
    host: impl Fn(usize, usize) -> u128,
    device: impl Fn(&[(usize, usize)]) -> Vec<u128>,
) {
    let (mut jobs, mut expected, mut panics) = (Vec::new(), Vec::new(), Vec::new());
    for case in 0..cases.len() {
        let mut messages = HashSet::new();
        for input in 0..inputs.len() {
            match attempt(|| host(case, input)) {
                Ok(value) => {
                    jobs.push((case, input));
                    expected.push(value);
                }
                Err(panic) if messages.len() < PANICS_PER_CASE && messages.insert(panic.message.clone()) => {
                    panics.push(((case, input), panic.message));
                }
                Err(_) => {}
            }
        }
    }

    let describe = |(case, input): (usize, usize)| format!("`{}` at {:?}", cases[case], inputs[input]);
    let (mut faults, mut faulty) = (Vec::new(), HashSet::new());
    for ((&job, got), want) in jobs.iter().zip(device(&jobs)).zip(expected) {
        if got != want && faulty.insert(job.0) {
            faults.push(format!("{} gives {got:#x}, not {want:#x}", describe(job)));
        }
    }
    for (job, want) in panics {
        eprintln!("{} must panic", describe(job));
        let got = catch_panic(|| device(&[job])).message;
        if got != want {
            faults.push(format!("{} panics with {got:?}, not {want:?}", describe(job)));
        }
    }
    assert!(faults.is_empty(), "differences from the host:\n{}", faults.join("\n"));
}

/// Every pair of one from each.
pub fn pairs<A: Copy, B: Copy>(left: &[A], right: &[B]) -> Vec<(A, B)> {
    left.iter().flat_map(|&a| right.iter().map(move |&b| (a, b))).collect()
}
