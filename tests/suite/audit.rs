//! `GPU_FOR_AUDIT` ends a process in which a plan makes a false claim, and spares one whose claims hold.

use std::{env, fs};

use gpu_for::__private::summary::{Access, Effect, Elements, Summary, Term};
use gpu_for::prelude::*;

use crate::harness::liar::{about, lying, unknown_is_i};
use crate::harness::{self, AUDIT, files_in};
use crate::simulator::driver::Driver;

/// Enough for several chunks on the CPU.
const N: usize = 10_000;

fn always_assigned(truth: &Summary) -> Summary {
    about("y", truth, |access| Access { effect: Effect::Write, guards: &[], always: true, ..access })
}

fn indexed_like_x(truth: &Summary) -> Summary {
    let of_x = truth.accesses.iter().find(|access| truth.captures[usize::from(access.capture)] == "x");
    about("y", truth, |access| Access { elements: of_x.unwrap().elements, ..access })
}

/// Runs a loop whose summary is true if `p[4]` is 4, like every other `p[i]` is `i`.
fn run_loop(name: &str, fourth: usize) {
    let p: Vec<usize> = (0..N).map(|i| if i == 4 { fourth } else { i }).collect();
    let (x, mut y) = (vec![1; N], vec![0; N]);
    // A step keeps arrays out of registers.
    let (evens, low_evens) = ((0..N).step_by(2), (0..N / 2).step_by(2));
    match name {
        "read" => lying!(unknown_is_i, evens, |i| y[i] = x[p[i]]),
        "write" => lying!(unknown_is_i, low_evens, |i| y[p[i]] = y[i + N / 2] + 1),
        "write_back" => lying!(unknown_is_i, evens, |i| y[p[i]] += 1),
        "partition" => lying!(unknown_is_i, 0..N, |i| y[i] = x[p[i]]),
        "slice" => lying!(unknown_is_i, evens, |i| y[i] = x[i..p[i]].iter().sum::<usize>()),
        "bins" => lying!(indexed_like_x, 0..N, |i| y[p[i] / 1024] += x[i / 1024]),
        "skips" => {
            let mut y = vec![0u8; N];
            lying!(always_assigned, 0..N, |i| if p[i] == i {
                y[i] = 1;
            });
        }
        "only_reads" => lying!(always_assigned, 0..N, |i| {
            // An inner loop keeps arrays out of registers too.
            let mut sum = 0;
            while sum < i % 2 {
                sum += 1;
            }
            y[i] = if p[i] == i { sum } else { y[i] };
        }),
        _ => unreachable!(),
    }
}

#[test]
fn a_false_claim_ends_the_process() {
    let program = harness::program(|| {
        run_loop(&env::var("LOOP").unwrap(), env::var("FOURTH").unwrap().parse().unwrap());
    });
    let on_gpu = Device::current().is_gpu();
    let in_debug_too = on_gpu || cfg!(debug_assertions);
    for (name, fourth, finding, applies) in [
        ("read", N, "in bounds, but 10000..10001 is not", true),
        ("write", N + 7, "in bounds, but 10007..10008 is not", true),
        ("bins", N * 1024, "in bounds, but 10000..10001 is not", true),
        ("slice", N + 1, "`x` is in bounds, but 4..10001 is not", on_gpu),
        ("read", N - 1, "`x` is used only in its span, but 9999..10000 is outside", on_gpu),
        ("write", N - 1, "`y` is used only in its span, but 9999..10000 is outside", in_debug_too),
        ("bins", 50 * 1024, "`y` is used only in its span, but 50..51 is outside", in_debug_too),
        ("write", N / 2 + 1, "only 0..4999 of `y` changes", in_debug_too),
        ("write_back", N - 2, "own what they write in `y`, but several use element 9998", in_debug_too),
        ("partition", 5, "its own elements of `x`, but that of 4 uses 5", on_gpu),
        ("skips", 0, "`y` is overwritten, but no iteration uses element 4", on_gpu),
        ("only_reads", 0, "`y` is overwritten, but element 4 is still poison", on_gpu),
    ] {
        let program = program.env(AUDIT, "1").env("LOOP", name);
        program.env("FOURTH", "4").run();
        if applies {
            let outcome = program.env("FOURTH", fourth.to_string()).try_run();
            let says_so = outcome.stderr.contains("makes a false claim") && outcome.stderr.contains(finding);
            assert!(outcome.status.code().is_none() && says_so, "{name}: {finding}: {outcome:?}");
        }
    }
}

#[test]
fn copies_that_are_out_of_date_are_poisoned() {
    let program = harness::program(|| {
        let only_at_i = |truth: &Summary| {
            let i = truth.terms.iter().position(|&term| term == Term::Index(0)).unwrap();
            about("x", truth, |access| Access { elements: Elements::One(i as u16), ..access })
        };
        let (mut x, mut y) = (GpuVec::from(vec![1u8; 64]), GpuVec::from(vec![0u8; 64]));
        gpu_for!(0..64, |i| y[i] = x[i]);
        x.fill(2);
        let on_host = y.as_ptr();
        lying!(only_at_i, 0..1, |i| y[i] = *x.last().unwrap());
        // SAFETY: `y` keeps its storage, which has a valid byte there even while that is stale.
        let stale_on_host = unsafe { on_host.read_volatile() };
        println!("{stale_on_host} {}", y[0]);
    });
    if Device::current().is_gpu() {
        assert_eq!(program.unaudited().run().stdout, "1 1\n");
        assert_eq!(program.env(AUDIT, "1").run().stdout, "219 219\n");
    }
}

/// No summary can make these false, because a launch reads them from the values themselves.
#[test]
fn an_audited_kernel_checks_its_assumptions() {
    const KERNELS: &str = r#"
        namespace rs::schedule {
        extern "C" __global__ void divide(Report* report, int n) { open_report(report), assume_safe_divisor(i32(n)); }
        extern "C" __global__ void index(Report* report, int n) { open_report(report), narrowed(i64(n)); }
        }"#;
    let Some(program) = harness::simulated(|| {
        let mut y = [0];
        gpu_for!(0..1, |i| y[i] = 1);
        let dumped = files_in(env::var("GPU_FOR_DUMP").unwrap().as_ref(), |name| name.ends_with(".cu"));
        let gpu = Driver::load(&(fs::read_to_string(&dumped[0]).unwrap() + KERNELS));
        let report = |kernel, number| {
            let bytes =
                Vec::from_iter(gpu.run(kernel, (1, 1), 2048, number).into_iter().flat_map(u32::to_le_bytes));
            String::from_utf8_lossy(&bytes).into_owned()
        };
        assert!(!report("divide", 3).contains("audit") && !report("index", 3).contains("audit"));
        assert!(report("divide", 0).contains("assumes that `value.raw != 0`"));
        assert!(report("divide", -1).contains("assumes that `value.raw != -1`"));
        assert!(report("index", -1).contains("fit in 31 bits"));
    }) else {
        return;
    };
    program.env(AUDIT, "1").env("GPU_FOR_DUMP", harness::dump_folder().join("assumptions")).run();
}
