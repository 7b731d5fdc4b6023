//! Other crates' types in loops. As in the suite, `back_ends` runs this binary again on each other back end.

#[path = "../suite/back_ends.rs"]
mod back_ends;
#[path = "../suite/harness/mod.rs"]
mod harness;

#[macro_use]
#[path = "../bodies/library"]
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

/// The tests that the simulator takes in every run.
const ALWAYS_SIMULATED: &[&str] = &["totals::"];

#[test]
#[ignore = "slow, so only .ci/run runs it"]
fn mistakes_get_one_clear_error_each() {
    trybuild::TestCases::new().compile_fail("tests/ecosystem/ui/*.rs");
}
