//! The macros know std's methods by name, and the runtime by signature. The two tables must agree.

#[allow(dead_code)]
#[path = "../../../gpu-for-macros/src/syntax/std_methods.rs"]
mod std_methods;

use std::collections::BTreeSet;

use gpu_for::__private::library::{ARRAY_FAMILIES, FAMILIES};
use std_methods::{Fact, METHODS};

type Names = BTreeSet<&'static str>;

/// One row of the runtime's tables.
struct Row {
    family: &'static str,
    name: &'static str,
    mutates: bool,
    panics: bool,
}

fn in_runtime(chosen: impl Fn(&Row) -> bool) -> Names {
    let rows = FAMILIES.iter().chain(ARRAY_FAMILIES).flat_map(|family| {
        family.entries.iter().map(|entry| Row {
            family: family.title,
            // A free function is listed with its module.
            name: entry.name.rsplit("::").next().unwrap(),
            mutates: entry.mutates,
            panics: entry.panics,
        })
    });
    rows.filter(chosen).map(|row| row.name).collect()
}

fn in_macros(chosen: impl Fn(&str) -> bool) -> Names {
    // The runtime has these only with that feature.
    let of_ndarray = ["column", "column_mut", "dot", "row", "row_mut"];
    let is_built = |name: &&str| cfg!(feature = "ndarray") || !of_ndarray.contains(name);
    METHODS.iter().map(|(name, _)| *name).filter(is_built).filter(|name| chosen(name)).collect()
}

fn with(fact: Fact) -> Names {
    in_macros(|name| std_methods::has(name, fact))
}

fn of_family(title: &str) -> Names {
    in_runtime(|row| row.family == title)
}

#[track_caller]
fn assert_none(names: Names) {
    assert!(names.is_empty(), "the tables disagree on {names:?}");
}

#[test]
fn each_method_has_one_row_that_a_search_finds() {
    let misplaced = METHODS.windows(2).filter(|pair| pair[0].0 >= pair[1].0);
    assert_none(misplaced.map(|pair| pair[1].0).collect());
}

/// A method that the macros miss would panic at the loop's first line on the CPU.
#[test]
fn both_know_which_methods_can_panic() {
    assert_none(&with(Fact::Panics) ^ &in_runtime(|row| row.panics));
}

/// A method that the macros miss could not be called on a captured array.
#[test]
fn both_know_which_methods_change_their_receiver() {
    // No loop captures an iterator.
    let mutating = in_runtime(|row| row.mutates && !row.family.contains("Iterator"));
    // The runtime refuses these, with an error that says what to write instead.
    let refused = Names::from(["sort", "sort_by", "sort_by_key"]);
    assert_none(&in_macros(|name| std_methods::may_mutate(name)) ^ &(&mutating | &refused));

    let of_values = &(&of_family("Integers") | &of_family("`f32` and `f64`")) | &of_family("`Ordering`");
    assert_none(&with(Fact::MutatesSlices) ^ &(&mutating & &of_values));
}

#[test]
fn no_method_that_is_taken_to_read_changes_its_receiver() {
    let pure = in_runtime(|row| std_methods::is_pure(row.name));
    for reading in [with(Fact::Borrows), with(Fact::Reads), with(Fact::ReadsArrays), pure] {
        assert_none(&reading & &in_runtime(|row| row.mutates));
    }
}

/// An expansion names the runtime's twin of each of these by a path.
#[test]
fn the_runtime_has_each_twin_that_the_macros_name() {
    assert_none(&with(Fact::Free) ^ &of_family("Functions"));
    assert_none(&(&with(Fact::OfFloats) | &with(Fact::OfPrimitiveFloats)) - &of_family("`f32` and `f64`"));
    assert_none(&with(Fact::OfIntegers) - &of_family("Integers"));
    assert_none(&with(Fact::OfSigned) - &of_family("Signed integers"));
}

#[test]
fn each_adaptor_is_one_that_the_runtime_has() {
    let takes_items = in_macros(|name| std_methods::item_parameter(name).is_some());
    let adapts = in_macros(|name| std_methods::stage(name).is_some_and(|stage| !stage.starts_chain()));
    assert_none(&(&adapts | &takes_items) - &in_runtime(|row| row.family.contains("Iterator")));
}
