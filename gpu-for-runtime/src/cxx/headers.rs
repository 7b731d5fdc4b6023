//! The files of `schedules/` that several schedules share, and what each needs before it.

use std::ptr;

/// A file of C++ that a kernel includes whole, or not at all.
pub struct Header {
    /// Its contents.
    pub text: &'static str,
    /// The headers that must come before it.
    pub needs: &'static [&'static Header],
}

/// Defines a [`Header`] for a file of `cxx/schedules`.
macro_rules! header {
    ($visibility:vis $name:ident = $file:literal $(after $($need:path),+)?) => {
        $visibility static $name: $crate::cxx::headers::Header = $crate::cxx::headers::Header {
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/cxx/schedules/", $file)),
            needs: &[$($(&$need),+)?],
        };
    };
}
pub(crate) use header;

header!(pub REPORT = "report.cuh");
header!(pub AUDIT = "audit.cuh");
header!(pub REPLAY = "replay.cuh");
header!(pub VIEWS = "views.cuh");
header!(pub PARTITIONS = "partitions.cuh" after VIEWS);
header!(pub HOLES = "holes.cuh" after VIEWS);
header!(pub LINE = "line.cuh" after VIEWS);
header!(pub ROWS = "rows.cuh" after VIEWS);
header!(pub OPERATIONS = "operations.cuh" after VIEWS);
header!(pub TREES = "trees.cuh" after OPERATIONS);
header!(pub ATOMICS = "atomics.cuh" after OPERATIONS);
header!(pub UPDATES = "updates.cuh" after ATOMICS);
header!(pub STD_ATOMICS = "std_atomics.cuh" after ATOMICS);
header!(pub REFERENCES = "references.cuh" after UPDATES);
header!(pub BINS = "bins.cuh" after ATOMICS);
header!(pub HOOKS = "hooks.cuh" after VIEWS);
header!(pub INTERIOR = "interior.cuh" after HOOKS);
header!(pub OPERANDS = "operands.cuh" after HOOKS, TREES);
header!(pub NESTED = "nested.cuh" after TREES);
header!(pub PHASES = "phases.cuh" after NESTED, UPDATES);

/// The text of these headers and of all that they need, each once.
pub fn with_needs(wanted: impl IntoIterator<Item = &'static Header>) -> String {
    fn include(header: &'static Header, included: &mut Vec<&'static Header>) {
        if !included.iter().any(|&earlier| ptr::eq(earlier, header)) {
            header.needs.iter().for_each(|need| include(need, included));
            included.push(header);
        }
    }
    let mut included = Vec::new();
    wanted.into_iter().for_each(|header| include(header, &mut included));
    super::writer::joined(included.iter().map(|header| header.text), "\n")
}
