//! What users read when a loop does not compile. `TRYBUILD=overwrite` rewrites the expected text.

#[test]
#[ignore = "slow, so only .ci/run runs it"]
fn mistakes_get_one_clear_error_each() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

/// Whether a line of an error offers something that users cannot write.
fn offers_private_name(line: &str) -> bool {
    let text = line.trim_start_matches(|it: char| it.is_ascii_digit() || it == ' ' || it == '=');
    let is_patch = text.starts_with("+ ") || text.starts_with("~ ");
    let advises =
        ["help:", "must be implemented", "perhaps you", "candidate #"].iter().any(|it| text.contains(it));
    // This line only states the bound that failed, and rustc always writes it.
    let states_bound = text.starts_with("help: the trait `") && text.contains("` is not implemented for ");
    (is_patch || advises) && !states_bound && ["__", "gpu_for_runtime::"].iter().any(|it| text.contains(it))
}

#[test]
fn no_error_offers_a_private_name() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ui")).unwrap();
    let mut offers = Vec::new();
    for path in folder.map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|it| it == "stderr") {
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.lines().filter(|line| offers_private_name(line));
            offers.extend(lines.map(|line| format!("{}: {line}", path.display())));
        }
    }
    assert!(offers.is_empty(), "{offers:#?}");
}
