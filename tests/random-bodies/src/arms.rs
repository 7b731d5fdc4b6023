//! Random bodies that use much of the language, as the arms of one loop.

use crate::Writer;

/// Compiling a kernel has a fixed cost, which these share.
pub const BODIES: usize = 25;
/// The others are functions that the loop calls, because rustc's time grows as the square of a closure's size.
const INLINE_BODIES: usize = 3;

/// A module with the same bodies twice: in a serial loop, and in `gpu_for!`.
pub fn module(seed: u64) -> String {
    let mut writer = Writer::new(seed);
    let helpers: String = (0..4).map(|_| writer.helper()).collect();
    let (mut arms, mut functions) = (String::new(), String::new());
    for k in 0..BODIES {
        let body = writer.body(k < INLINE_BODIES);
        if k < INLINE_BODIES {
            arms += &format!("{k} => {{\n{body}}}\n");
        } else {
            arms += &format!(
                "{k} => results[job] = body{k}(input, words, reals, &mut rows[job * 4..][..4], origin),\n"
            );
            let parameters = "input: usize, words: &[i128], reals: &[f64], rows: &mut [i32], origin: Point";
            functions += &format!("#[gpu_fn]\nfn body{k}({parameters}) -> u128 {{\n{body}}}\n");
        }
    }
    let closure = format!("|job| {{\nlet (body, input) = jobs[job];\nmatch body {{\n{arms}_ => {{}}\n}}\n}}");
    let function = |name: &str, run: &str| {
        format!(
            "fn {name}(jobs: &[(usize, usize)], Inputs {{ words, reals }}: &Inputs) -> Outputs {{
let (Outputs {{ mut results, mut rows, mut checksum }}, origin) = (Outputs::new(jobs), ORIGIN);
{run}{closure});
Outputs {{ results, rows, checksum }}
}}
"
        )
    };
    let serial = function("serial", "(0..jobs.len()).for_each(");
    let device = function("device", "gpu_for!(0..jobs.len(), ");
    let lines_apart = serial.lines().count();
    format!(
        "mod arms_{seed} {{
use gpu_for::prelude::*;
use random_programs::{{arms::*, *}};
pub const KERNEL: Bodies = Bodies {{ seed: {seed}, bodies: {BODIES}, serial, device, lines_apart: {lines_apart} }};
{helpers}{functions}{serial}{device}}}
"
    )
}
