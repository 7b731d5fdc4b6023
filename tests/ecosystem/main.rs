//! Other crates' types in loops. As in the suite, `back_ends` runs this binary again on each other back end.

#[path = "../suite/back_ends.rs"]
mod back_ends;
#[path = "../suite/harness/mod.rs"]
mod harness;

#[macro_use]
#[path = "../suite/library"]
#[allow(dead_code)]
mod library {
    #[macro_use]
    pub mod compare;
    pub mod digest;
}

#[macro_use]
mod compare;

mod array_rows;
mod arrays;
mod chains;
mod complexes;
mod halves;
mod managed_arrays;
mod manual;
mod of_glam;
mod of_nalgebra;
mod of_num_traits;
mod of_rand;
mod spellings;
mod totals;
mod vector_sums;

#[test]
#[ignore = "slow, so only .ci/run runs it"]
fn mistakes_get_one_clear_error_each() {
    trybuild::TestCases::new().compile_fail("tests/ecosystem/ui/*.rs");
}

#[test]
fn real_nvrtc_compiles_a_share_of_the_kernels() {
    if !harness::is_rerun() && back_ends::simulator_run().is_some() {
        let mut kernels = harness::files_in(harness::dump_folder(), |name| name.ends_with(".cu"));
        kernels.sort();
        for (version, step) in [("oldest", 2), ("newest", 9)] {
            if let Some(nvrtc) = harness::RealNvrtc::find(version) {
                nvrtc.compile_all(&Vec::from_iter(kernels.iter().step_by(step).cloned()));
            }
        }
    }
}
