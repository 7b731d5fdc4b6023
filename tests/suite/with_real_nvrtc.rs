//! NVIDIA's NVRTC, which needs no GPU, compiles the kernels that the simulator was given.

use std::env;
use std::path::Path;

use gpu_for::prelude::*;

use crate::harness::{self, RealNvrtc, files_in};

#[test]
fn the_kernels_that_test_the_simulator_are_real_cuda() {
    // They use instructions that the oldest architecture lacks.
    if !harness::is_rerun()
        && let Some(nvrtc) = RealNvrtc::find("newest")
    {
        nvrtc.compile_all(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/simulator/kernels.cu")]);
    }
}

#[test]
fn elementwise_loops_use_128_bit_loads_and_stores() {
    let Some(program) = harness::simulated(|| {
        let n = 1 << 16;
        match env::var("LOOP").unwrap().as_str() {
            "add" => {
                let (a, b, mut r) = (vec![1i32; n], vec![2; n], vec![0; n]);
                gpu_for!(0..n, |i| r[i] = a[i] + b[i]);
            }
            "sigmoid" => {
                let (x, mut y) = (GpuVec::filled(n, 1f32), GpuVec::filled(n, 0f32));
                gpu_for!(0..n, |i| y[i] = 1.0 / (1.0 + (-x[i]).exp()));
            }
            _ => {
                let (x, mut y) = (vec![1f32; n], vec![0f64; n]);
                gpu_for!(0..n, |i| y[i] += x[i] as f64);
            }
        }
    }) else {
        return;
    };
    let compilers: Vec<_> = ["oldest", "newest"].into_iter().filter_map(RealNvrtc::find).collect();
    for name in ["add", "sigmoid", "mixed_widths"] {
        let folder = harness::dump_folder().join(name);
        program.unaudited().env("LOOP", name).env("GPU_FOR_DUMP", &folder).run();
        let kernels = files_in(&folder, |name| name.ends_with(".cu"));
        for nvrtc in &compilers {
            let ptx: String = kernels.iter().map(|kernel| nvrtc.ptx(kernel).unwrap()).collect();
            for access in ["ld.global", "st.global"] {
                let mut opcodes = ptx.split_whitespace().filter(|word| word.starts_with(access));
                assert!(opcodes.any(moves_128_bits), "{name} has no 128-bit {access}:\n{ptx}");
            }
        }
    }
}

/// NVRTC drops a loop that leaves on `x + k < x`, which is the obvious test for overflow.
#[test]
fn overflow_checks_leave_an_inner_loop_in_place() {
    let Some(program) = harness::simulated(|| {
        let (n, terms, mut sums) = (9, vec![1u64; 18], vec![0; 9]);
        gpu_for!(0..n, |i| sums[i] = gpu_reduce!(0..n, 0, |k| terms[i + k], |a, b| a + b));
        gpu_for!(0..n, |i| sums[i] += gpu_reduce!(0..n, 0, |k| terms[i + k - i], |a, b| a + b));
    }) else {
        return;
    };
    let folder = harness::dump_folder().join("inner_loops");
    program.unaudited().env("GPU_FOR_DUMP", &folder).run();
    let kernels = files_in(&folder, |name| name.ends_with(".cu"));
    assert_eq!(kernels.len(), 2);
    for nvrtc in ["oldest", "newest"].into_iter().filter_map(RealNvrtc::find) {
        for ptx in kernels.iter().map(|kernel| nvrtc.ptx(kernel).unwrap()) {
            let loads_terms = |opcode: &str| opcode.starts_with("ld.global.nc") && opcode.ends_with("64");
            assert!(ptx.split_whitespace().any(loads_terms), "the loop is gone:\n{ptx}");
        }
    }
}

fn moves_128_bits(opcode: &str) -> bool {
    (opcode.contains(".v4.") && opcode.ends_with("32")) || (opcode.contains(".v2.") && opcode.ends_with("64"))
}
