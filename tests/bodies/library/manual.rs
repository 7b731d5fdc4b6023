//! Keeps the manual and these tests in step with the table.

use gpu_for::__private::library::{FAMILIES, Family};

pub const PAGE: &str = include_str!("../../../docs/standard-library.md");

fn table() -> String {
    let rows = FAMILIES.chunk_by(|a, b| a.title == b.title).map(|families| {
        let entries = families.iter().flat_map(|family| family.entries);
        let names: Vec<_> = entries.map(|entry| format!("`{}`", entry.name)).collect();
        format!("| {} | {} |\n", families[0].title, names.join(" "))
    });
    format!("| On | Names |\n|---|---|\n{}", rows.collect::<String>())
}

#[test]
fn lists_every_entry() {
    assert!(
        PAGE.contains(&format!("\n\n{}\n", table())),
        "docs/standard-library.md needs this table:\n\n{}",
        table()
    );
}

fn tests_of(family: &Family) -> &'static str {
    match family.title {
        "Integers" | "Signed integers" | "Unsigned integers" | "`u8` and `char`" | "`char`" => {
            include_str!("integers.rs")
        }
        "`f32` and `f64`" | "`FloatExt`" => concat!(include_str!("floats.rs"), include_str!("accuracy.rs")),
        "`Option`" | "`Result`" => include_str!("options.rs"),
        "Slices and arrays" | "Arrays" | "Ranges" | "`ChunksExact`" => include_str!("slices.rs"),
        "`Vec`" => include_str!("../../suite/views/ragged.rs"),
        title if title.contains("Atomic") => {
            concat!(
                include_str!("../../suite/cooperate/atomics.rs"),
                include_str!("../../suite/cooperate/resident_atomics.rs")
            )
        }
        title if title.ends_with("Iterator`") => include_str!("iterators.rs"),
        _ => concat!(include_str!("values.rs"), include_str!("../../suite/cooperate/atomics.rs")),
    }
}

#[test]
fn every_entry_is_called_by_a_test() {
    let untested = FAMILIES.iter().flat_map(|family| {
        let forms =
            [(".", "("), (".", "::<"), ("::", "("), ("::", "::<"), (" ", "("), (" ", "::<"), ("(", "(")];
        let is_called = move |name| {
            forms.iter().any(|(before, after)| tests_of(family).contains(&format!("{before}{name}{after}")))
        };
        family
            .entries
            .iter()
            .filter(move |entry| !is_called(entry.name))
            .map(|entry| (family.title, entry.name))
    });
    assert_eq!(untested.collect::<Vec<_>>(), []);
}
