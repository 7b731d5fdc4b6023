//! Writes the random functions, each once with `#[gpu_managed]` and once without.
//!
//! `SEEDS=100..140 cargo test -p gpu-for-differential` tries other functions.

mod runs;

use std::ops::Range;
use std::path::Path;
use std::{env, fs};

use fastrand::Rng;

const USUAL_SEEDS: Range<u64> = 0..8;

const SIGNATURE: &str = "(a: &mut Vec<u32>, s: &mut State, r: &[u32], log: &mut Log) -> Option<Vec<u32>>";

/// A parameter, a field and two locals. The last is scratch: the function does not return it.
const ARRAYS: [&str; 4] = ["a", "s.u", "b", "t"];

fn main() {
    println!("cargo::rerun-if-env-changed=SEEDS");
    let seeds = env::var("SEEDS").map_or(USUAL_SEEDS, |text| {
        let bounds =
            text.split_once("..").and_then(|(a, b)| Some(a.trim().parse().ok()?..b.trim().parse().ok()?));
        bounds.expect("SEEDS is a range, such as 100..140")
    });
    let mut code = functions("BRANCHING", seeds.clone(), |rng| {
        Generator { rng, depth: 0, host_loops: Vec::new() }.function()
    });
    code += &functions("RUNS", seeds, |rng| runs::function(SIGNATURE, rng));
    let folder = env::var_os("OUT_DIR").expect("run by cargo");
    fs::write(Path::new(&folder).join("functions.rs"), code).expect("the folder is writable");
}

/// The pairs of one kind, and a constant that lists them.
fn functions(kind: &str, seeds: Range<u64>, write: fn(Rng) -> String) -> String {
    let (mut list, mut code) = (String::new(), String::new());
    for seed in seeds {
        let (name, function) = (format!("{}_{seed}", kind.to_lowercase()), write(Rng::with_seed(seed)));
        list += &format!("    (\"managed_{name}\", plain_{name}, managed_{name}),\n");
        code += &format!("\nfn plain_{name}{function}\n\n#[gpu_managed]\nfn managed_{name}{function}\n");
    }
    format!("pub const {kind}: &[Pair] = &[\n{list}];\n{code}")
}

struct Generator {
    rng: Rng,
    depth: usize,
    /// The labels of the open loops.
    host_loops: Vec<String>,
}

impl Generator {
    fn function(mut self) -> String {
        let start = "    let (mut b, mut t) = (a.clone(), vec![1u32; a.len()]);\n";
        let before = self.statements(2);
        self.depth += 1;
        let steps = self.host_loop(10);
        self.depth -= 1;
        let after = self.statements(3);
        format!("{SIGNATURE} {{\n{start}{before}    {steps}\n{after}    Some(b)\n}}")
    }

    fn statements(&mut self, count: usize) -> String {
        self.depth += 1;
        let indent = "    ".repeat(self.depth);
        let lines = (0..count).map(|_| format!("{indent}{}\n", self.statement())).collect();
        self.depth -= 1;
        lines
    }

    fn block(&mut self, count: usize) -> String {
        format!("{{\n{}{}}}", self.statements(count), "    ".repeat(self.depth))
    }

    fn short_block(&mut self) -> String {
        let count = self.rng.usize(1..4);
        self.block(count)
    }

    fn statement(&mut self) -> String {
        match self.rng.u32(0..if self.depth < 5 { 20 } else { 16 }) {
            0..5 => self.gpu_loop(),
            5..8 => self.element_statement(),
            8..10 => self.exchange(),
            10..12 => format!("if log.toss() {{ {} }}", self.whole_array_statement()),
            12..14 => self.whole_array_statement(),
            14..16 => format!("if log.rarely() {{ {} }}", self.exit()),
            16 => format!("if {} {} else {}", self.condition(), self.short_block(), self.short_block()),
            17 => format!(
                "match {} % 3 {{ 0 => {} 1 if {} => {} _ => {{}} }}",
                self.value(),
                self.short_block(),
                self.condition(),
                self.short_block()
            ),
            18 => self.host_loop(3),
            _ => format!(
                "{{ let seen = ({}, {}, {}); log.see(seen); }}",
                self.value(),
                self.short_block(),
                self.value()
            ),
        }
    }

    fn host_loop(&mut self, count: usize) -> String {
        let label = format!("'loop_{}", self.host_loops.len());
        let head = match self.rng.u32(0..3) {
            0 if !self.host_loops.is_empty() => format!("while log.toss() && {}", self.condition()),
            _ => "for _ in 0..3".into(),
        };
        self.host_loops.push(label.clone());
        let body = self.block(count);
        self.host_loops.pop();
        format!("{label}: {head} {body}")
    }

    /// There are few kinds, since the simulator compiles each kernel that it has not met.
    fn gpu_loop(&mut self) -> String {
        let (x, y) = self.pick(&[("b", "a"), ("a", "t"), ("t", "s.u"), ("s.u", "b"), ("t", "r")]);
        let range = match self.rng.u32(0..3) {
            0 => format!("0..{x}.len().min({y}.len())"),
            1 => format!("{x}.len() / 3..{x}.len().min({y}.len())"),
            _ => format!("0..{x}.len().min({y}.len()) / 2"),
        };
        match self.rng.bool() {
            true => format!("gpu_for!({range}, |i| {x}[i] = {y}[i].wrapping_mul(3) ^ s.key);"),
            false => format!("gpu_for!({range}, |i| {x}[i] = {x}[i].wrapping_add({y}[i]));"),
        }
    }

    fn value(&mut self) -> String {
        let x = self.pick(&ARRAYS);
        match self.rng.u32(0..10) {
            0 => format!("{x}.len() as u32"),
            4 => format!("{x}[log.below({x}.len() - 1)..][..2].iter().fold(0, |a, b| a ^ b)"),
            5 => format!("u32::clone(&{x}[{x}.len() - 1])"),
            1 => format!("{x}.iter().fold(0, |a, b| a ^ b)"),
            2 => format!("(0..2).map(|k| {x}[k] / 2).sum::<u32>()"),
            3 => "gpu_reduce!(0..t.len(), 0, |i| t[i], |x, y| x ^ y)".into(),
            _ => format!("{x}[log.below({x}.len())]"),
        }
    }

    fn condition(&mut self) -> String {
        match self.rng.u32(0..3) {
            0 => "log.toss()".into(),
            1 => format!("{} % 2 == 0", self.value()),
            _ => format!("(log.toss() || {} > {})", self.value(), self.value()),
        }
    }

    fn element_statement(&mut self) -> String {
        let (x, value) = (self.pick(&ARRAYS), self.value());
        match self.rng.u32(0..5) {
            0 => format!("{{ let k = log.below({x}.len()); {x}[k] = {value}; }}"),
            1 => format!("{x}[1] ^= {value};"),
            2 => format!("s.key = {value};"),
            _ => format!("{{ let seen = {value}; log.see(seen); }}"),
        }
    }

    fn exchange(&mut self) -> String {
        self.pick(&[
            "std::mem::swap(&mut b, &mut t);",
            "std::mem::swap(a, &mut b);",
            "std::mem::swap(&mut *a, &mut s.u);",
            "std::mem::swap(&mut t, &mut s.u);",
            "(b, t) = (t, b);",
            "{ let mut c = vec![0; a.len()]; gpu_for!(0..c.len(), |i| c[i] = a[i] / 2); b = c; }",
        ])
        .into()
    }

    /// Every array keeps at least two elements.
    fn whole_array_statement(&mut self) -> String {
        let statement = self.pick(&[
            "log.see(&X);",
            "log.see(X.first());",
            "log.see(format!(\"{L:?}\"));",
            "note!(log, X);",
            "X.push(7);",
            "X.resize(2 + log.below(90), 9);",
            "X.reverse();",
            "X.fill(5);",
            "X[1..].rotate_left(1);",
            "X[..2].reverse();",
            "{ let k = log.below(X.len() - 1); let part = &mut X[k..=k + 1]; part[1] ^= part[0] ^ 9; }",
            "{ let part = &X[1..]; log.see(gpu_reduce!(0..X.len(), 0, |i| X[i], |x, y| x ^ y)); log.see(part); }",
            "for x in X.iter_mut() { *x ^= 1; }",
            "{ let alias = &mut X[..]; alias[0] = 3; }",
            "L = vec![2u32; 2 + log.below(90)];",
            "L = L.into_iter().rev().collect::<Vec<_>>();",
            "let mut L = L.clone();",
            "s.stir();",
            "for k in 1..X.len() { X[k] ^= X[k - 1]; }",
        ]);
        statement.replace('X', self.pick(&ARRAYS)).replace('L', self.pick(&["b", "t"]))
    }

    fn exit(&mut self) -> String {
        let x = self.pick(&ARRAYS);
        let label = self.rng.choice(&self.host_loops).cloned();
        match (self.rng.u32(0..10), label) {
            (0..3, Some(label)) => format!("break {label};"),
            (3..5, Some(label)) => format!("continue {label};"),
            (5, _) => format!("return Some({x}.clone());"),
            (6, _) => format!("panic!(\"at {{}}\", {x}[0]);"),
            (7, _) => format!("log.see({x}[{x}.len()]);"),
            (8, _) => "log.see(gpu_reduce!(t.len()..t.len() + 1, 0, |i| t[i], |x, y| x ^ y));".into(),
            _ => "None?;".into(),
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }
}
