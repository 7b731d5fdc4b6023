//! Joins a kernel's source from the headers that it needs, the prelude, the loop and the entry.

use super::choice::{Argument, Mapping, Schedule};
use super::report::LOG_BYTES;
use super::variant::Variant;
use crate::cxx::prelude;
use crate::model::Program;

/// Rust rounds every operation, so nothing is fused unless the loop asks.
pub(super) fn options(program: &Program) -> &'static [&'static str] {
    if program.summary.fast_math {
        // Not `--use_fast_math`, which also swaps in functions that fail on whole ranges of arguments.
        &[
            "-std=c++20",
            "-default-device",
            "--device-int128",
            "--fmad=true",
            "--prec-div=false",
            "--prec-sqrt=false",
            "--ftz=true",
        ]
    } else {
        &["-std=c++20", "-default-device", "--device-int128", "--fmad=false"]
    }
}

pub(super) fn assemble(variant: &Variant) -> String {
    let Variant { program, schedule, entry, .. } = variant;
    let Schedule { threads, run, rounds, group, whole_launch, narrow, shares_references, .. } = schedule;
    let (name, text) = (&program.name, &program.text);
    let (checks_overflow, fast_math) = (program.checks_overflow, program.summary.fast_math);
    let flat_blocks = !schedule.mapping.has_rows();
    let is_scan = schedule.mapping == Mapping::Scan;
    let has_tallies = variant.tallies > 0;
    let options = options(program).join(" ");
    let report = include_str!("../cxx/schedules/report.cuh");
    let audit = variant.claims.map_or("#define GPU_AUDIT(...)\n".into(), |count| {
        format!(
            "constexpr unsigned audited_arguments = {count};\n{}",
            include_str!("../cxx/schedules/audit.cuh")
        )
    });
    let headers = headers(variant).join("\n");
    let prelude = prelude::for_source(&format!("{headers}{text}{entry}"));
    format!(
        "// nvrtc options: {options}
// {name}: {schedule}.
// The loop and the entry point are at the end.

namespace rs {{

constexpr bool checks_overflow = {checks_overflow}, fast_math = {fast_math};

namespace schedule {{
constexpr unsigned threads = {threads}, run = {run}, rounds = {rounds}, group = {group}, log_capacity = {LOG_BYTES};
constexpr bool whole_launch = {whole_launch}, narrow = {narrow}, flat_blocks = {flat_blocks};
constexpr bool is_scan = {is_scan}, has_tallies = {has_tallies}, shares_references = {shares_references};
}}  // namespace schedule

// ==== Reports

{report}
{audit}
// ==== Prelude

{prelude}
// ==== Schedule

{headers}
// ==== Loop

{text}
// ==== Entry

{entry}
}}  // namespace rs
"
    )
}

fn headers(variant: &Variant) -> Vec<&'static str> {
    let Variant { program, schedule, .. } = variant;
    let mapping = schedule.mapping;
    let has = |wanted: fn(&Argument) -> bool| schedule.arguments.iter().any(wanted);
    let bins = has(|argument| matches!(argument, Argument::Bins { .. }));
    let accumulates = schedule.shares_references
        || ["accumulate<", "assign_updated("].iter().any(|it| program.text.contains(it));
    let nests = program.text.contains("nested_reduce<") || mapping == Mapping::Groups;
    let folds = variant.tallies > 0 || mapping.is_ordered() || nests;
    let all = [
        (program.text.contains("replay_"), include_str!("../cxx/schedules/replay.cuh")),
        (true, include_str!("../cxx/schedules/views.cuh")),
        (
            has(|argument| matches!(argument, Argument::Lanes { .. })),
            include_str!("../cxx/schedules/lanes.cuh"),
        ),
        (mapping == Mapping::Line || mapping.is_ordered(), include_str!("../cxx/schedules/line.cuh")),
        (mapping.has_rows(), include_str!("../cxx/schedules/rows.cuh")),
        (folds || accumulates || bins, include_str!("../cxx/schedules/operations.cuh")),
        (folds, include_str!("../cxx/schedules/trees.cuh")),
        (accumulates || bins, include_str!("../cxx/schedules/atomics.cuh")),
        (accumulates, include_str!("../cxx/schedules/updates.cuh")),
        (schedule.shares_references, include_str!("../cxx/schedules/references.cuh")),
        (bins, include_str!("../cxx/schedules/bins.cuh")),
        (nests, include_str!("../cxx/schedules/nested.cuh")),
        (mapping == Mapping::Reduce, include_str!("../cxx/schedules/reduce.cuh")),
        (mapping == Mapping::Scan, include_str!("../cxx/schedules/scan.cuh")),
    ];
    all.into_iter().filter_map(|(needed, header)| needed.then_some(header)).collect()
}
