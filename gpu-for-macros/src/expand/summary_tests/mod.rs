//! From a loop's source to its summary, in the notation that [`notation`] explains.

mod contexts;
mod effects;
mod hooks;
mod loops;
mod notation;
mod terms;

use self::notation::Expansion;
use crate::expand::invocation::Form;

/// The names that these loops give to captured numbers.
const SCALARS: &[&str] = &["c", "h", "m", "n", "w"];

/// Like [`check_all`], without the claim that most indices carry.
#[track_caller]
fn check(table: &str) {
    check_all(table, |line| line.replace(" [Elements: Index]", ""));
}

#[track_caller]
fn check_all(table: &str, shown: fn(&str) -> String) {
    check_part(table, |expansion| expansion.lines().iter().map(|line| shown(line)).collect());
}

/// Each case is a line of source, and below it the indented lines of its summary. The source is the
/// body of `gpu_for!(0..n, |i| { .. })`, unless it is a whole invocation.
#[track_caller]
fn check_part(table: &str, part: impl Fn(&Expansion) -> Vec<String>) {
    let mut cases: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in table.lines().filter(|line| !line.trim().is_empty()) {
        match line.strip_prefix("            ") {
            Some(expected) => cases.last_mut().unwrap().1.push(expected),
            None => cases.push((line.trim(), Vec::new())),
        }
    }
    let differences = cases.iter().filter_map(|(source, expected)| {
        let (form, arguments) = match source.strip_suffix(')').and_then(|it| it.split_once("!(")) {
            Some(("gpu_for", arguments)) => (Form::For, arguments.to_owned()),
            Some(("gpu_reduce", arguments)) => (Form::Reduce, arguments.to_owned()),
            Some(("gpu_scan", arguments)) => (Form::Scan, arguments.to_owned()),
            _ => (Form::For, format!("0..n, |i| {{ {source} }}")),
        };
        let found = notation::expansion(form, &arguments).map(|it| part(&it)).unwrap_or_else(|error| {
            vec![format!("refused: {}", error.to_string().split(',').next().unwrap())]
        });
        (found != *expected).then(|| {
            format!("{source}\n  expected: {}\n  found:    {}\n", expected.join(" | "), found.join(" | "))
        })
    });
    let differences: String = differences.collect();
    assert!(differences.is_empty(), "\n{differences}");
}
