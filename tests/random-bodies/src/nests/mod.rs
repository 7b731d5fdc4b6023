//! Random loops over one to three ranges, which read, write and accumulate into captured arrays.
//!
//! Each is a `gpu_for!` of its own, so the plan sees its indices. Its iterations are independent for
//! every `Case` of the template, whatever the lengths of its arrays. The variable `v` records what an
//! iteration has read, and is what it writes.

mod arrays;
mod indices;
mod ranges;
mod reads;
mod shared;
mod writes;

use arrays::{Array, Side};
use ranges::Axis;

pub struct NestWriter {
    random: fastrand::Rng,
    /// The coordinates of an iteration, slowest first.
    axes: Vec<Axis>,
    /// The name of the iteration's position among all of them, if it has one.
    position: Option<&'static str>,
    arrays: Vec<Array>,
    /// Whether the template's look-alikes of std's functions and methods are in scope.
    shadows: bool,
    /// Whether indices stay as simple as those of an elementwise loop.
    is_plain: bool,
}

/// What a loop may capture besides its arrays. It gets a variable for each that it names.
const VARIABLES: [(&str, &str); 15] = [
    ("d", "case.d"),
    ("h", "case.h"),
    ("w", "case.w"),
    ("n", "case.n"),
    ("pitch", "case.pitch"),
    ("start", "case.start"),
    ("step", "case.step"),
    ("r", "case.r"),
    ("k", "case.k"),
    ("m", "case.m"),
    ("order", "&case.order"),
    ("table", "case.table"),
    ("table_ref", "&case.table"),
    ("k_ref", "&case.k"),
    ("margin", "case.margin"),
];

/// The outputs that are no `Vec`.
const TOTALS: [&str; 3] = ["bins", "total", "peak"];

/// A module with the same loop twice: in serial Rust, and as a `gpu_for!`.
pub fn module(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let (shadows, is_plain) = (random.u32(0..3) == 0, random.u32(0..6) == 0);
    let mut writer =
        NestWriter { random, axes: Vec::new(), position: None, arrays: Vec::new(), shadows, is_plain };
    let ranges = writer.ranges();
    let body = format!("{}{}", ranges.coordinates, writer.body());

    let mentioned = format!("{} {body}", ranges.list.join(" "));
    let (before, after) = writer.bindings(&mentioned);
    let nested: String = ranges
        .variables
        .iter()
        .zip(&ranges.list)
        .map(|(name, range)| format!("for {name} in {range} {{ "))
        .collect();
    let serial = format!(
        "fn serial(case: &Case, output: &mut Output, iterate: Iterate) {{\n{before}{nested}iterate(&mut || {{\n{body}}}){}\n{after}}}\n",
        " }".repeat(ranges.list.len())
    );
    let serial = serial.replace("GpuVec::", "Vec::").replace("gpu_reduce!", "serial_reduce!");
    let list =
        if let [only] = &ranges.list[..] { only.clone() } else { format!("({})", ranges.list.join(", ")) };
    let device = format!(
        "{}fn device(case: &Case, output: &mut Output) {{\n{before}gpu_for!({list}, |{}| {{\n{body}}});\n{after}}}\n",
        if writer.one_in(6) { "#[gpu_managed] " } else { "" },
        ranges.variables.join(", ")
    );

    let names =
        |side| Vec::from_iter(writer.arrays.iter().filter(|it| it.side == side).map(|it| it.element.field));
    format!(
        "mod nest_{seed} {{
use gpu_for::prelude::*;
use random_programs::{{nests::*, *}};
use {};
pub const NEST: Nest = Nest {{ seed: {seed}, axes: {}, reads: &{:?}, writes: &{:?}, serial, device, lines_apart: {} }};
{serial}{device}}}
",
        if shadows { "random_programs::shadows::*" } else { "std::{cmp, cmp::min, mem::swap}" },
        writer.axes.len(),
        names(Side::Input),
        names(Side::Output),
        serial.lines().count(),
    )
}

impl NestWriter {
    fn body(&mut self) -> String {
        let mut text = format!("let mut v = {} as u32;\n", self.row_major());
        for _ in 0..self.random.u32(1..4) {
            text += &self.read();
        }
        for _ in 0..self.random.u32(1..3) {
            text += &match self.random.u32(0..10) {
                0..=5 => self.owned_writes(),
                _ => self.shared_updates(),
            };
        }
        if self.one_in(5) {
            text += self.pick(&[
                "total += u64::from(v);\n",
                "peak = peak.max(v);\n",
                "bins[v as usize % 16] += 1;\n",
                "add_at(&mut bins, v as usize & 15, 2);\n",
            ]);
        }
        text
    }

    /// The statements before and after the loop.
    fn bindings(&self, code: &str) -> (String, String) {
        let is_named =
            |name: &str| code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        let (mut before, mut after) = (String::new(), String::new());
        for (name, value) in VARIABLES.into_iter().filter(|(name, _)| is_named(name)) {
            before += &format!("let {name} = {value};\n");
        }
        for name in TOTALS.into_iter().filter(|name| is_named(name)) {
            before += &format!("let mut {name} = output.{name};\n");
            after += &format!("output.{name} = {name};\n");
        }
        for array in &self.arrays {
            before += &array.before;
            after += &array.after;
        }
        (before, after)
    }

    /// A statement that runs only where all the `conditions` hold.
    fn guarded(&mut self, conditions: &[String], statement: &str) -> String {
        let all = conditions.join(" && ");
        match self.random.u32(0..6) {
            _ if conditions.is_empty() => format!("{statement}\n"),
            0 => format!("if !({all}) {{ return; }}\n{statement}\n"),
            1 => format!("if !({all}) {{ v ^= 5; }} else {{\n{statement}\n}}\n"),
            _ => format!("if {all} {{\n{statement}\n}}\n"),
        }
    }

    fn one_in(&mut self, n: u32) -> bool {
        self.random.u32(0..n) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }
}
