//! Keeps the manual and these tests in step with the bindings' tables.

use gpu_for::__private::library::{BINDINGS, Family};

const PAGE: &str = include_str!("../../docs/ecosystem.md");

fn table(families: &[Family]) -> String {
    let mut rows: Vec<(&str, Vec<String>)> = Vec::new();
    for family in families {
        if rows.iter().all(|(title, _)| *title != family.title) {
            rows.push((family.title, Vec::new()));
        }
        let (_, names) = rows.iter_mut().find(|(title, _)| *title == family.title).unwrap();
        for name in family.entries.iter().map(|entry| format!("`{}`", entry.name)) {
            names.extend((!names.contains(&name)).then_some(name));
        }
    }
    let rows = rows.iter().map(|(title, names)| format!("| {title} | {} |\n", names.join(" ")));
    format!("| On | Names |\n|---|---|\n{}", rows.collect::<String>())
}

#[test]
fn lists_every_entry() {
    let tables = BINDINGS.iter().map(|(feature, families)| (feature, table(families)));
    let missing = tables.filter(|(_, table)| !PAGE.contains(&format!("\n\n{table}\n")));
    let missing = String::from_iter(missing.map(|(feature, table)| format!("for {feature}:\n\n{table}\n")));
    assert!(missing.is_empty(), "docs/ecosystem.md needs these tables\n{missing}");
}

fn tests_of(feature: &str) -> &'static str {
    match feature {
        "glam" => concat!(
            include_str!("of_glam/mod.rs"),
            include_str!("of_glam/vectors.rs"),
            include_str!("of_glam/matrices.rs")
        ),
        "half" => include_str!("halves.rs"),
        "nalgebra" => concat!(
            include_str!("of_nalgebra/mod.rs"),
            include_str!("of_nalgebra/matrices.rs"),
            include_str!("of_nalgebra/points.rs")
        ),
        "num-complex" => include_str!("complexes.rs"),
        "num-traits" => include_str!("of_num_traits.rs"),
        "rand" => include_str!("of_rand.rs"),
        _ => panic!("`{feature}` has no tests"),
    }
}

#[test]
fn every_entry_is_named_by_a_test() {
    let untested = BINDINGS.iter().flat_map(|&(feature, families)| {
        let is_named = move |name: &&str| {
            let mut uses =
                tests_of(feature).match_indices(*name).map(|(at, _)| tests_of(feature).split_at(at));
            uses.any(|(before, rest)| {
                !before.ends_with(|it: char| it.is_alphanumeric() || it == '_')
                    && ["(", "::<", ");"].iter().any(|next| rest[name.len()..].starts_with(next))
            })
        };
        let names = families.iter().flat_map(|family| family.entries).map(|entry| entry.name);
        names.filter(move |name| !is_named(name)).map(move |name| (feature, name))
    });
    assert_eq!(Vec::from_iter(untested), []);
}
