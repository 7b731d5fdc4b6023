//! Joins a kernel's source from the headers that it needs, the prelude, the loop and the entry.

use super::arguments::Argument;
use super::kernel::Kernel;
use super::records::{self, FAILURE_BYTES, LOG_BYTES};
use super::room::Room;
use super::tuning;
use crate::cxx::headers::{self, Header};
use crate::cxx::prelude;
use crate::cxx::writer::{Writer, braced, list};
use crate::model::summary::Verdict;
use crate::model::{Facility, Program};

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

pub(super) fn assemble(kernel: &Kernel) -> String {
    let Kernel { program, config, entry, .. } = kernel;
    let headers = headers::with_needs(headers(kernel));
    let prelude = prelude::for_source(&[&headers, &*program.text, entry].concat());
    let audit = if kernel.claims.is_some() { headers::AUDIT.text } else { "#define GPU_AUDIT(...)\n" };
    let sections = [
        ("Settings", &*Writer::text(|out| settings(kernel, out))),
        ("Reports", &[headers::REPORT.text, audit].join("\n")),
        ("Prelude", &prelude),
        ("Schedule", &headers),
        ("Loop", &program.text),
        ("Entry", entry),
    ];
    Writer::text(|out| {
        out.comment(format_args!("nvrtc options: {}", options(program).join(" ")));
        out.comment(format_args!("{}: {config}.", program.name));
        kernel
            .obstacle
            .iter()
            .for_each(|fact| out.comment(format_args!("It has no faster schedule because {fact}.")));
        out.comment("The loop and the entry point are at the end.");
        out.line("");
        out.namespace("rs", |out| {
            for (title, text) in sections {
                out.line("");
                out.comment(format_args!("==== {title}"));
                out.line("");
                out.verbatim(text);
            }
        });
    })
}

/// The constants that the headers are written against, and the records that they share with the host.
fn settings(kernel: &Kernel, out: &mut Writer) {
    let Kernel { program, config, .. } = kernel;
    let features = config.schedule.features();
    let rust = [("checks_overflow", program.checks_overflow), ("fast_math", program.summary.fast_math)];
    constants(out, "bool", &rust);
    let folds = program.value_type.is_some() || program.facilities.contains(&Facility::NestedReduction);
    let register_bytes = if folds { prelude::SMALL_VALUE_BYTES } else { tuning::VALUE_BYTES_IN_REGISTERS };
    constants(out, "unsigned", &[("register_bytes", register_bytes)]);
    out.namespace("schedule", |out| {
        let shape = [
            ("threads", config.threads),
            ("vector_width", config.vector_width),
            ("rounds", config.rounds),
            ("group", config.group),
            ("tile_bytes", config.tile_bytes),
        ];
        constants(out, "unsigned", &[&shape, features.constants].concat());
        let limits = [
            ("log_capacity", LOG_BYTES),
            ("failure_capacity", FAILURE_BYTES),
            ("widest_partition", tuning::PARTITION_BYTES),
            ("near_offset", Verdict::NEAR_OFFSET as usize),
            ("audited_arguments", kernel.claims.unwrap_or(0)),
        ];
        constants(out, "unsigned", &limits);
        let schedule = [
            ("single_grid", config.single_grid),
            ("flat_blocks", features.flat_blocks),
            ("visits_twice", features.visits_twice),
            ("skewed", config.skewed),
            ("has_phases", features.shares_inner_loops),
        ];
        constants(out, "bool", &schedule);
        let arguments = [
            ("narrow", config.narrow),
            ("has_tallies", kernel.tallies > 0),
            ("shares_references", config.shares_references),
        ];
        constants(out, "bool", &arguments);
        if program.facilities.contains(&Facility::Phases) {
            let Room { spilled, spilled_bytes, .. } = Room::of(program);
            let places = spilled.iter().copied().chain([[0, spilled_bytes]]).map(|place| braced("", place));
            out.statement(format_args!(
                "constexpr unsigned long long spilled_locals[][2] = {}",
                braced("", places)
            ));
        }
        records::define(out);
    });
}

fn constants(out: &mut Writer, ty: &str, constants: &[(&str, impl std::fmt::Display)]) {
    let definitions = list(constants.iter().map(|(name, value)| format!("{name} = {value}")));
    out.statement(format_args!("constexpr {ty} {definitions}"));
}

fn headers(kernel: &Kernel) -> impl Iterator<Item = &'static Header> {
    let Kernel { program, config, .. } = kernel;
    let has = |wanted: fn(&Argument) -> bool| config.arguments.iter().any(wanted);
    let all = [
        (program.facilities.contains(&Facility::Replay), &headers::REPLAY),
        (has(|argument| matches!(argument, Argument::Partitioned { .. })), &headers::PARTITIONS),
        (has(|argument| matches!(argument, Argument::View { holes: 1.., .. })), &headers::HOLES),
        (has(|argument| matches!(argument, Argument::Bins { .. })), &headers::BINS),
        (kernel.tallies > 0, &headers::TREES),
        (program.facilities.contains(&Facility::Update), &headers::UPDATES),
        (config.shares_references, &headers::REFERENCES),
        (program.facilities.contains(&Facility::Atomics), &headers::STD_ATOMICS),
        (program.facilities.contains(&Facility::NestedReduction), &headers::NESTED),
        (program.facilities.contains(&Facility::Phases), &headers::PHASES),
        (!config.verdicts.is_empty() || config.pitch.is_some(), &headers::INTERIOR),
        (true, config.schedule.header()),
    ];
    all.into_iter().filter_map(|(needed, header)| needed.then_some(header))
}
