//! Writes a crate of programs that compare random loop bodies with serial Rust.
//!
//! Usage: `random-bodies FOLDER SEED ARMS NESTS CHAINS`. `tests/random-bodies/run` builds and runs them.

mod arms;
mod chains;
mod expressions;
mod iterators;
mod nests;
mod patterns;
mod statements;
mod types;
mod writer;

use std::path::Path;
use std::{env, fs, io};

use writer::Writer;

/// Compiling a program has a fixed cost. They come in fours: two to build at once, with overflow checks and without.
const BODIES_PER_PROGRAM: usize = 160;

/// Errors by default, for code that is certain to panic or has no effect.
const LINTS: &str = "arithmetic_overflow, unconditional_panic, overflowing_literals";

fn main() -> io::Result<()> {
    let [_, folder, seed, arms, nests, chains] = &env::args().collect::<Vec<_>>()[..] else {
        panic!("usage: FOLDER SEED ARMS NESTS CHAINS")
    };
    let [seed, arms, nests, chains] =
        [seed, arms, nests, chains].map(|it| it.parse::<usize>().expect("expected a number"));
    let (folder, here) = (Path::new(folder), env!("CARGO_MANIFEST_DIR"));

    fs::create_dir_all(folder.join("src/bin"))?;
    fs::write(folder.join("Cargo.toml"), include_str!("../template/manifest.toml").replace("HERE", here))?;
    let programs = (arms + nests + chains).div_ceil(BODIES_PER_PROGRAM).next_multiple_of(4);
    for program in 0..programs {
        // Odd seeds get the odd programs, so a seed has the same overflow checks in every run.
        let seeds = |count| {
            Vec::from_iter((seed..seed + count).filter(|it| it % programs == program).map(|it| it as u64))
        };
        let checks = if program % 2 == 0 { "checked" } else { "unchecked" };
        let source = source(&seeds(arms.div_ceil(arms::BODIES)), &seeds(nests), &seeds(chains));
        fs::write(folder.join(format!("src/bin/{checks}_{program}.rs")), source)?;
    }
    Ok(())
}

/// A program with a module for each of these seeds.
fn source(arms: &[u64], nests: &[u64], chains: &[u64]) -> String {
    let modules = (arms.iter().map(|&seed| arms::module(seed)))
        .chain(nests.iter().map(|&seed| nests::module(seed)))
        .chain(chains.iter().map(|&seed| chains::module(seed)));
    let chains: String = chains.iter().map(|seed| format!("chain_{seed}::CHAIN, ")).collect();
    let arms: String = arms.iter().map(|seed| format!("arms_{seed}::KERNEL, ")).collect();
    let nests: String = nests.iter().map(|seed| format!("nest_{seed}::NEST, ")).collect();
    format!(
        "#![allow(warnings, {LINTS})]\n{}fn main() {{\n    random_programs::compare(&[{arms}], &[{nests}], &[{chains}]);\n}}\n",
        modules.collect::<String>()
    )
}
