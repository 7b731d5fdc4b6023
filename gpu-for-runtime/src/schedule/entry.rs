//! Writes the `extern "C"` function, which makes the body's arguments and hands it to the schedule.

use super::choice::{Argument, LaneUse, Mapping, Schedule, Sharing, plain_operation};
use super::parameters::{Parameters, Source};
use super::usage::Usage;
use crate::args::{Arg, Launch};

pub(super) fn write(
    launch: &Launch<'_>,
    schedule: &Schedule,
    usages: &[Usage],
    parameters: &Parameters,
) -> String {
    let mut entry = Entry { launch, schedule, usages, lines: Vec::new() };
    let mut signature = Vec::new();
    for parameter in &parameters.list {
        let (cuda_type, name, offset) = (&parameter.cuda_type, &parameter.name, parameter.offset);
        match parameter.source {
            _ if parameter.spilled => {
                entry.lines.push(format!("auto& {name} = *({cuda_type}*)(spill + {offset});"))
            }
            Source::Data(_) => signature.push(format!("\n    {cuda_type} __restrict__ {name}")),
            Source::Value(_) | Source::Seed => {
                signature.push(format!("\n    const GPU_IN_PLACE {cuda_type} {name}"))
            }
            Source::Report | Source::Start(_) | Source::Workspace => {
                signature.push(format!("\n    {cuda_type} {name}"))
            }
            _ => signature.push(format!(" {cuda_type} {name}")),
        }
    }
    entry.lines.push("schedule::open_report(report);".into());
    entry.declare_axes();
    (0..schedule.arguments.len()).for_each(|n| entry.declare_argument(n));
    entry.run();
    // A scan's blocks spend much of their time waiting, so it pays to have more of them than its registers would allow.
    let is_simple_scan =
        schedule.mapping == Mapping::Scan && schedule.rounds > 1 && plain_operation(launch).is_some();
    let resident = if is_simple_scan { ", 4" } else { "" };
    format!(
        "extern \"C\" __global__ void __launch_bounds__(schedule::threads{resident}) {}({}) {{\n    {}\n}}\n",
        launch.program.name,
        signature.join(","),
        entry.lines.join("\n    "),
    )
}

struct Entry<'a> {
    launch: &'a Launch<'a>,
    schedule: &'a Schedule,
    usages: &'a [Usage],
    lines: Vec<String>,
}

impl Entry<'_> {
    fn declare_axes(&mut self) {
        for (axis, index) in self.schedule.axis_types(self.launch.program).iter().enumerate() {
            let step = if self.schedule.unit_steps { String::new() } else { format!(", step{axis}") };
            let index = index.cuda_name();
            self.lines.push(format!("schedule::Axis<{index}> axis{axis}{{start{axis}, count{axis}{step}}};"));
        }
    }

    fn declare_argument(&mut self, n: usize) {
        let program = self.launch.program;
        let of = &program.parameters[n].cuda_type;
        let slice = format!("{{const_cast<{of}*>(data{n}), len{n}}}");
        let indices =
            |proven| if proven { "schedule::Indices::proven" } else { "schedule::Indices::checked" };
        let argument = self.schedule.arguments[n];
        let declaration = match argument {
            Argument::Absent => return,
            Argument::Value { narrow: true, .. } => format!("{of} arg{n} = schedule::narrowed(value{n});"),
            Argument::Value { .. } => format!("{of}& arg{n} = const_cast<{of}&>(value{n});"),
            Argument::Baked => format!("{of} arg{n} = schedule::baked<{of}>({});", self.baked_words(n)),
            Argument::Tally(operation) => {
                format!("schedule::Tally<{of}, Accumulation::{operation:?}> arg{n};")
            }
            Argument::Slice => format!("Slice<{of}> arg{n}{slice};"),
            Argument::View { proven, sharing } => {
                let sharing = match sharing {
                    Sharing::ReadOnly => "read_only",
                    Sharing::Exclusive => "exclusive",
                    Sharing::OwnedWrites => "owned_writes",
                    Sharing::Unknown => "unknown",
                };
                format!(
                    "schedule::View<{of}, {}, schedule::Sharing::{sharing}, {n}> arg{n}{{{slice}}};",
                    indices(proven)
                )
            }
            Argument::Lanes { width, usage } => {
                let usage = match usage {
                    LaneUse::Read => "read",
                    LaneUse::Write => "write",
                    LaneUse::Update => "update",
                };
                format!("schedule::Lanes<{of}, {width}, schedule::Use::{usage}> arg{n}{{{slice}, first{n}}};")
            }
            Argument::Bins { proven, operation } => {
                let Arg::Array(array) = self.launch.args.list()[n] else { unreachable!("bins are an array") };
                let (leaf, indices) =
                    (array.element.layout.leaf.expect("bins have a leaf").cuda_name(), indices(proven));
                format!(
                    "schedule::Bins<{of}, {leaf}, Accumulation::{operation:?}, {indices}, {n}> arg{n}{{{slice}, place{n}}};"
                )
            }
        };
        // Only the plainest characters of the user's spelling go into the comment.
        let spelling = program.summary.captures.get(n).copied().unwrap_or("a function's capture");
        let spelling: String =
            spelling.chars().filter(|&c| c.is_ascii_alphanumeric() || "_.' ".contains(c)).collect();
        self.lines.push(format!("{declaration}  // {spelling}"));
        // An array lies as its allocation does, so its elements may be aligned better than their type says.
        if let (Argument::Slice | Argument::View { .. }, Arg::Array(array)) =
            (argument, self.launch.args.list()[n])
        {
            let layout = array.element.layout;
            let align = 1 << layout.size.trailing_zeros().min(4);
            if align > layout.align {
                self.lines.push(format!("__builtin_assume(schedule::U64(data{n}) % {align} == 0);"));
            }
        }
        if let Argument::Value { safe_divisor: true, .. } = argument {
            self.lines.push(format!("schedule::assume_safe_divisor(arg{n});"));
        }
    }

    fn baked_words(&self, n: usize) -> String {
        let bytes = self.usages[n].constant.as_ref().map_or(&[][..], |constant| &constant.bytes);
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0u64, |word, &byte| word << 8 | u64::from(byte));
        bytes.chunks(8).map(|bytes| format!("{:#x}ull", word(bytes))).collect::<Vec<_>>().join(", ")
    }

    /// The names of some arguments.
    fn names(&self, wanted: fn(&Argument) -> bool) -> Vec<String> {
        let arguments = self.schedule.arguments.iter().enumerate();
        arguments.filter(|(_, argument)| wanted(argument)).map(|(n, _)| format!("arg{n}")).collect()
    }

    fn run(&mut self) {
        let bins = self.names(|argument| matches!(argument, Argument::Bins { .. }));
        let lanes = self.names(|argument| matches!(argument, Argument::Lanes { .. }));
        let mut tallies = self.names(|argument| matches!(argument, Argument::Tally(_)));
        let call = self.declare_closures(&lanes, &mut tallies);
        if !bins.is_empty() {
            self.lines.extend(bins.iter().map(|bins| format!("{bins}.clear();")));
            self.lines.push("__syncthreads();".into());
        }
        self.lines.push(format!("schedule::{call}{});", listed(&lanes, "")));
        if !bins.is_empty() {
            self.lines.push("__syncthreads();".into());
            self.lines.extend(bins.iter().map(|bins| format!("{bins}.merge();")));
        }
        if !tallies.is_empty() {
            self.lines
                .push(format!("schedule::finish_tallies(report, partials, totals{});", listed(&tallies, "")));
        }
    }

    /// Declares the loop's closures over the captures, and returns the start of the schedule's call.
    /// An array in registers is a parameter of each closure, which hides the argument of that name.
    fn declare_closures(&mut self, lanes: &[String], tallies: &mut Vec<String>) -> String {
        let program = self.launch.program;
        let each_axis = |word: &str| {
            (0..program.index_types.len()).map(|axis| format!("{word}{axis}")).collect::<Vec<_>>().join(", ")
        };
        let (indices, axes) = (each_axis("i"), each_axis("axis"));
        let (index_parameters, lane_parameters) = (each_axis("auto i"), listed(lanes, "auto "));
        let captures = listed(&program.captures, "");
        let value = program.value_type.as_deref().unwrap_or("void");
        let closure = |name: &str, parameters: &str, result: &str, expression: &str| {
            format!("auto {name} = [&]({parameters}) GPU_LAMBDA -> {result} {{ return {expression}; }};")
        };
        let iteration = format!("{index_parameters}{lane_parameters}");
        let term = format!("loop_value({indices}{captures})");
        let operation = plain_operation(self.launch).map(|operation| format!("Accumulation::{operation:?}"));

        if self.schedule.mapping.is_ordered() {
            self.lines.push(closure("value", &iteration, value, &term));
            self.lines.push(closure(
                "combine",
                &format!("{value} a, {value} b"),
                value,
                &format!("loop_combine(a, b{captures})"),
            ));
        } else if let Some(operation) = &operation {
            self.lines.push(format!("schedule::Tally<{value}, {operation}> total;"));
            self.lines.push(closure(
                "body",
                &iteration,
                "void",
                &format!("total.take<{operation}>({term}, 0)"),
            ));
            tallies.push("total".into());
        } else {
            self.lines.push(closure(
                "body",
                &iteration,
                "void",
                &format!("void(loop_body({indices}{captures}))"),
            ));
        }
        let monoid = match operation {
            Some(operation) => format!("schedule::Wrapping<{value}, {operation}>()"),
            None => format!("schedule::in_order<{value}>(combine)"),
        };
        let start = format!("{monoid}, report, workspace, seed, total");
        let stencil = self.schedule.stencil;
        if self.schedule.mapping == Mapping::Line || self.schedule.mapping.has_rows() {
            let test = stencil.and_then(|stencil| stencil.interior_text(self.launch, self.schedule));
            let place =
                if self.schedule.mapping == Mapping::HiddenRows { ", auto row, auto column" } else { "" };
            self.lines.push(closure(
                "interior",
                &format!("{index_parameters}{place}"),
                "bool",
                test.as_deref().unwrap_or("true"),
            ));
        }
        match self.schedule.mapping {
            Mapping::Line => "for_line(axis0, lead, interior, body".into(),
            Mapping::Rows => format!("for_rows({axes}, interior, body"),
            Mapping::HiddenRows => {
                let pitch = stencil
                    .and_then(|stencil| stencil.pitch_text(self.launch, self.schedule))
                    .expect("the line has rows");
                format!("for_hidden_rows(axis0, axis1, {pitch}, begin, end, interior, body")
            }
            Mapping::Groups => format!("for_groups(schedule::space({axes}), body"),
            Mapping::Reduce if program.index_types.len() == 1 => format!("reduce({start}, axis0, value"),
            Mapping::Reduce => format!("reduce({start}, schedule::space({axes}), value"),
            Mapping::Scan => {
                let parameters = format!("auto i0, {value} before, {value} through{lane_parameters}");
                self.lines.push(closure(
                    "body",
                    &parameters,
                    "void",
                    &format!("void(loop_body(i0, before, through{captures}))"),
                ));
                format!("scan({start}, axis0, value, combine, body")
            }
        }
    }
}

/// Each item after a comma and a prefix.
fn listed(items: &[String], prefix: &str) -> String {
    items.iter().map(|item| format!(", {prefix}{item}")).collect()
}
