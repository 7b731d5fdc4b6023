//! Writes the `extern "C"` function, which makes the body's arguments and hands it to the schedule.

use std::fmt::Display;

use super::arguments::{Argument, Sharing, Use};
use super::config::Config;
use super::parameters::{Parameters, Source};
use super::staging::{ANY_STRIDE, Staged};
use super::{Work, stencil, tuning};
use crate::cxx::writer::{Writer, braced, call, joined, list, template};
use crate::model::summary::{Accumulation, Edge, Operator, Term, TermId, Verdict};
use crate::model::{Hook, Primitive};

pub(super) fn write(work: &Work<'_>, config: &Config, parameters: &Parameters) -> String {
    let bounds =
        ["schedule::threads".to_owned()].into_iter().chain(config.resident_blocks.map(|it| it.to_string()));
    let head = format!(
        "extern \"C\" __global__ void {} {}",
        call("__launch_bounds__", bounds),
        work.launch.program.name
    );
    Writer::text(|out| {
        if !config.staged.is_empty() || !config.verdicts.is_empty() || config.pitch.is_some() {
            number_hooks(work, out);
        }
        config.pitch.inspect(|&pitch| settle_divisions(work, pitch, out));
        out.function(head, [signature(work, config, parameters)], |out| {
            for parameter in parameters.list.iter().filter(|parameter| parameter.spilled) {
                let (ty, name, offset) = (&parameter.cuda_type, &parameter.name, parameter.offset);
                out.statement(format_args!("auto& {name} = *({ty}*)(spill + {offset})"));
            }
            out.statement("schedule::open_report(report)");
            let mut entry = Entry { work, config, out, tallies: Vec::new() };
            entry.declare_axes();
            (0..config.arguments.len()).for_each(|n| entry.declare_argument(n));
            entry.run();
        });
    })
}

/// Says what the hooks of each callee stand for.
fn number_hooks(work: &Work<'_>, out: &mut Writer) {
    for Hook { instance, kind, local, number } in &work.launch.program.hooks {
        let hook = format!("schedule::HookKind::{kind:?}, {instance}, {local}");
        out.statement(format_args!("template <> constexpr int schedule::number_of<{hook}> = {number}"));
    }
}

/// Says which edges find the row or the column of a line that is cut at this pitch, and so need not divide.
fn settle_divisions(work: &Work<'_>, pitch: TermId, out: &mut Writer) {
    let summary = work.launch.program.summary;
    let term = |id: TermId| summary.terms[usize::from(id)];
    for (number, edge) in summary.edges.iter().enumerate() {
        if let Edge::Operation(division) = *edge
            && let Term::Binary(operator @ (Operator::Div | Operator::Rem), index, by) = term(division)
            && term(index) == Term::Index(0)
            && (by == pitch || term(by) == term(pitch) && term(by) != Term::Constant)
        {
            let verdict = verdict(if operator == Operator::Div { Verdict::Row } else { Verdict::Column });
            let declaration = template("constexpr schedule::Verdict schedule::verdict_everywhere", [number]);
            out.statement(format_args!("template <> {declaration} = {verdict}"));
        }
    }
}

/// The parameters, with a line for each axis and each argument.
fn signature(work: &Work<'_>, config: &Config, parameters: &Parameters) -> String {
    let writes_for_others =
        config.schedule.features().writes_for_others || work.launch.program.changes_atomics;
    let declarations = parameters.list.iter().filter(|parameter| !parameter.spilled).map(|parameter| {
        let (ty, name) = (&parameter.cuda_type, &parameter.name);
        match parameter.source {
            // The compiler would take such a pointer to rule out the stores of other threads.
            Source::Data(n) if work.usages[n].writes && writes_for_others => {
                format!("\n    {ty} {name}")
            }
            Source::Data(_) => format!("\n    {ty} __restrict__ {name}"),
            Source::Value(_) | Source::Seed => format!("\n    const GPU_IN_PLACE {ty} {name}"),
            Source::Report
            | Source::Start(_)
            | Source::Origin(_)
            | Source::Bound(0, 0)
            | Source::Workspace => format!("\n    {ty} {name}"),
            _ => format!(" {ty} {name}"),
        }
    });
    joined(declarations, ",")
}

/// An entry function that is being written. Its axes are `axis0`, `axis1` and `axis2`.
pub(super) struct Entry<'a> {
    pub work: &'a Work<'a>,
    pub config: &'a Config,
    out: &'a mut Writer,
    tallies: Vec<String>,
}

/// What a schedule builds its call from.
impl Entry<'_> {
    /// `schedule::function(arguments.., partitioned arrays..)`
    pub fn call<const N: usize>(&self, function: &str, arguments: [&str; N]) -> String {
        call(
            format_args!("schedule::{function}"),
            arguments.map(String::from).into_iter().chain(self.partitioned()),
        )
    }

    /// The axes, as a list of arguments.
    pub fn axes(&self) -> String {
        list((0..self.config.axis_types(self.work.launch.program).len()).map(|axis| format!("axis{axis}")))
    }

    /// The axes, as one sequence of iterations.
    pub fn space(&self) -> String {
        call("schedule::space", [self.axes()])
    }

    /// The length of a row, if the threads cover a line as rows and columns.
    pub fn pitch(&self) -> Option<String> {
        let (program, term) = (self.work.launch.program, self.config.pitch?);
        Some(match program.summary.terms[usize::from(term)] {
            Term::Capture(capture) => format!("arg{capture}"),
            _ => call(program.index_types[0].cuda_name(), stencil::value_of(self.work, term)),
        })
    }

    /// Declares `body(indices.., partitions..)`, which runs one iteration. That of a reduction adds to a tally.
    pub fn declare_body(&mut self) {
        self.declare_total();
        self.declare_iteration("body", &[], "void", self.iteration(None));
    }

    /// Declares `body(indices.., values.., partitions..)`, where the values have the type of a scan's.
    pub fn declare_body_of(&mut self, values: &[&str]) {
        self.declare_iteration(
            "body",
            values,
            "void",
            call("void", [self.invoke("loop_body", values, None)]),
        );
    }

    /// Declares `body`, and `interior(values of the axes..)`. Where that is true, `inner` can run in place of `body`.
    pub fn declare_interior_and_body(&mut self) {
        if self.config.pitch.is_some() {
            self.declare_total();
            self.declare_served_body("body", "schedule::Idle");
        } else {
            self.declare_body();
        }
        let axes = 0..self.config.axis_types(self.work.launch.program).len();
        let parameters = axes.clone().map(|axis| format!("auto i{axis}"));
        if self.config.verdicts.is_empty() {
            self.declare_closure("interior", parameters, "bool", "true");
            return self.out.statement("auto& inner = body");
        }
        let tests = axes
            .map(|axis| format!("schedule::U64(i{axis}.raw) - least{axis} <= greatest{axis} - least{axis}"));
        self.declare_closure("interior", parameters, "bool", joined(tests, " && "));
        let verdicts = self.config.verdicts.iter().copied().map(verdict);
        self.declare_served_body("inner", &template("schedule::Interior", verdicts));
    }

    /// Declares a closure like `body`, whose hooks lead to a server of this type. In a line that is cut into rows,
    /// it also takes the row and the column.
    pub fn declare_served_body(&mut self, name: &str, server: &str) {
        self.out.statement(format_args!("{server} {name}_server"));
        let mut indices = Vec::from_iter(self.indices());
        indices.extend(self.config.pitch.iter().flat_map(|_| ["row", "column"].map(String::from)));
        let place =
            [2, 1].map(|from_last| format!("{}.raw", indices[indices.len().saturating_sub(from_last)]));
        let hooks = call("schedule::placed", [format!("{name}_server"), list(place)]);
        let hooks = self.work.launch.program.summary.takes_hooks.then_some(&*hooks);
        let parameters = indices.into_iter().chain(self.partitioned()).map(|name| format!("auto {name}"));
        self.declare_closure(name, parameters, "void", self.iteration(hooks));
    }

    /// Declares `body(hooks, point)`, and returns `schedule::function(box, body, operands..)`.
    pub fn call_with_operands(&mut self, function: &str) -> String {
        let (program, config) = (self.work.launch.program, self.config);
        self.declare_total();
        let parameters =
            ["auto hooks".into()].into_iter().chain(self.indices().map(|name| format!("auto {name}")));
        let hooks = program.summary.takes_hooks.then_some("hooks");
        self.declare_closure("hooked", parameters, "void", self.iteration(hooks));

        let rank = config.axis_types(program).len();
        let index = |(axis, ty): (usize, &Primitive)| {
            call(ty.cuda_name(), [format!("point.at[{}]", 3 - rank + axis)])
        };
        let indices = match self.pitch() {
            Some(pitch) => call("schedule::in_rows", ["point.at[1]", "point.at[2]", &pitch]),
            None => list(program.index_types.iter().enumerate().map(index)),
        };
        let hooks = "schedule::placed(*hooks.server, point.at[1], point.at[2])";
        let parameters = ["auto hooks", "schedule::Point point"].map(String::from);
        self.declare_closure("body", parameters, "void", call("hooked", [hooks, &indices]));

        let of_axes = |absent: &'static str, part: &str| {
            let present = (0..rank).map(|axis| format!("unsigned(axis{axis}.{part})"));
            braced("", (rank..3).map(|_| absent.into()).chain(present))
        };
        let points =
            braced("schedule::Box", [braced("", [of_axes("0", "start.raw")]), of_axes("1", "count")]);
        for (k, staged) in config.staged.iter().enumerate() {
            self.declare_operand(k, staged);
        }
        let operands = (0..config.staged.len()).map(|k| format!("operand{k}"));
        call(format_args!("schedule::{function}"), [points, "body".into()].into_iter().chain(operands))
    }

    /// Declares a closure that passes references to these elements of a sort to a function of the program.
    pub fn declare_on_elements(&mut self, name: &str, function: &str, elements: &[&str]) {
        let program = self.work.launch.program;
        let mut parameters =
            Vec::from_iter(elements.iter().map(|it| format!("{}& {it}", program.parameters[0].cuda_type)));
        parameters.dedup();
        let arguments =
            elements.iter().map(|it| call("borrow", [it])).chain(program.captures.iter().cloned());
        self.declare_closure(name, parameters, "auto", call(function, arguments));
    }

    /// Declares `value(indices.., partitions..)` and `combine(a, b)`. Returns the arguments that the function of every
    /// ordered schedule starts with.
    pub fn declare_fold(&mut self) -> String {
        let value = self.value_type();
        self.declare_iteration("value", &[], &value, self.invoke("loop_value", &[], None));
        let operands =
            ["a", "b"].into_iter().chain(self.work.launch.program.captures.iter().map(String::as_str));
        let parameters = ["a", "b"].map(|name| format!("const {value}& {name}"));
        self.declare_closure("combine", parameters, &value, call("loop_combine", operands));
        let monoid = match self.work.commuting_operation() {
            Some(operation) => template("schedule::Wrapping", [value, accumulation(operation)]) + "()",
            None => call(template("schedule::in_order", [value]), ["combine"]),
        };
        list([&monoid, "report", "workspace", "seed", "total"])
    }
}

impl Entry<'_> {
    fn declare_total(&mut self) {
        if let Some(operation) = self.work.commuting_operation() {
            self.out.statement(format_args!("{} total", tally(self.value_type(), operation)));
            self.tallies.push("total".into());
        }
    }

    /// The expression that runs one iteration.
    fn iteration(&self, hooks: Option<&str>) -> String {
        let Some(operation) = self.work.commuting_operation() else {
            return call("void", [self.invoke("loop_body", &[], hooks)]);
        };
        call(
            template("total.take", [accumulation(operation)]),
            [self.invoke("loop_value", &[], hooks), "0".into()],
        )
    }

    fn declare_operand(&mut self, k: usize, staged: &Staged) {
        let Staged { array, loads, stores, offset, .. } = staged;
        let (of, inner) =
            (&self.work.launch.program.parameters[*array].cuda_type, staged.inner.map_or(-1, i32::from));
        let form =
            format!("schedule::Form{{{inner}, {loads}, {stores}, {}, {offset}}}", braced("", staged.strides));
        let ty = template("schedule::Operand", [of.to_string(), form, list(&staged.accesses)]);
        let stride = |(axis, &known): (usize, &i8)| {
            if known == ANY_STRIDE { format!("stride{k}_{axis}") } else { known.to_string() }
        };
        let strides = braced("", staged.strides.iter().enumerate().map(stride));
        self.out.statement(format_args!("{ty} operand{k}{{arg{array}.data + origin{k}, {strides}}}"));
    }

    fn declare_axes(&mut self) {
        let fields =
            if self.config.unit_steps { &["start", "count"][..] } else { &["start", "count", "step"] };
        for (axis, index) in self.config.axis_types(self.work.launch.program).iter().enumerate() {
            let ty = template("schedule::Axis", [index.cuda_name()]);
            let fields = fields.iter().map(|field| format!("{field}{axis}"));
            self.out.statement(braced(format_args!("{ty} axis{axis}"), fields));
        }
    }

    fn declare_argument(&mut self, n: usize) {
        let argument = self.config.arguments[n];
        let Some(declaration) = self.declaration(n) else { return };
        // Only the plainest characters of the user's spelling go into the comment.
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || "_.' ".contains(*c);
        let spelling = String::from_iter(self.work.launch.program.name_of(n).chars().filter(is_plain));
        self.out.line(format_args!("{declaration};  // {spelling}"));
        match argument {
            // An array lies as its allocation does, so its elements may be aligned better than their type says.
            Argument::Slice | Argument::View { .. } => {
                let layout = self.work.array(n).element.layout;
                let align = match argument {
                    Argument::View { aligned: true, .. } => tuning::VECTOR_BYTES as usize,
                    _ => 1 << layout.size.trailing_zeros().min(tuning::VECTOR_BYTES.ilog2()),
                };
                if align > layout.align {
                    self.out
                        .statement(format_args!("__builtin_assume(schedule::U64(data{n}) % {align} == 0)"));
                }
            }
            Argument::Value { safe_divisor: true, .. } => {
                self.out.statement(format_args!("schedule::assume_safe_divisor(arg{n})"));
            }
            Argument::Tally(_) => match self.work.accumulator(n).lanes {
                Some((_, count)) => self.tallies.extend((0..count).map(|k| format!("arg{n}.lanes[{k}]"))),
                None => self.tallies.push(format!("arg{n}")),
            },
            _ => {}
        }
    }

    fn declaration(&self, n: usize) -> Option<String> {
        let of = &self.work.launch.program.parameters[n].cuda_type;
        let count = self.config.counts.iter().find_map(|&(argument, count)| (argument == n).then_some(count));
        let len = count.map_or(format!("len{n}"), |count| format!("usize({count})"));
        let slice = braced("", [format!("const_cast<{of}*>(data{n})"), len.clone()]);
        let indices =
            |proven| if proven { "schedule::Indices::proven" } else { "schedule::Indices::checked" };
        Some(match self.config.arguments[n] {
            Argument::Absent => return None,
            Argument::Value { .. } if let Some(count) = count => format!("{of} arg{n}({count})"),
            Argument::Value { narrow: true, .. } => format!("{of} arg{n} = schedule::narrowed(value{n})"),
            Argument::Value { .. } => format!("{of}& arg{n} = const_cast<{of}&>(value{n})"),
            Argument::Baked => {
                format!("{of} arg{n} = {}", call(template("schedule::baked", [of]), self.baked_words(n)))
            }
            Argument::Tally(_) if self.work.accumulator(n).lanes.is_some() => {
                format!("schedule::LaneTallies<{of}> arg{n}")
            }
            Argument::Tally(operation) => format!("{} arg{n}", tally(of, operation)),
            Argument::Slice => format!("Slice<{of}> arg{n}{slice}"),
            Argument::View { proven, sharing, holes, .. } => {
                let sharing = match sharing {
                    Sharing::ReadOnly => "read_only",
                    Sharing::Exclusive => "exclusive",
                    Sharing::OwnedWrites => "owned_writes",
                    Sharing::Unknown => "unknown",
                };
                let view = format!("{of}, {}, schedule::Sharing::{sharing}, {n}", indices(proven));
                if holes == 0 {
                    return Some(braced(format_args!("schedule::View<{view}> arg{n}"), [slice]));
                }
                let bounds = braced("", (0..2 * holes).map(|k| format!("hole{n}_{k}")));
                let parts = [braced("", [braced("", ["nullptr", &len])]), braced("", [slice]), bounds];
                braced(format_args!("schedule::Holed<{view}, {holes}> arg{n}"), parts)
            }
            Argument::Partitioned { width, usage } => {
                let usage = match usage {
                    Use::Read => "read",
                    Use::Write => "write",
                    Use::Update => "update",
                };
                let ty = format!("schedule::Partitioned<{of}, {width}, schedule::Use::{usage}>");
                braced(format_args!("{ty} arg{n}"), [slice, format!("first{n}")])
            }
            Argument::Bins { proven, operation } => {
                let leaf = self.work.array(n).element.layout.leaf.expect("bins have a leaf").cuda_name();
                let ty = format!(
                    "schedule::Bins<{of}, {leaf}, {}, {}, {}, {n}>",
                    accumulation(operation),
                    indices(proven),
                    !self.work.launch.program.summary.loops.is_empty()
                );
                braced(format_args!("{ty} arg{n}"), [slice, format!("place{n}")])
            }
        })
    }

    fn baked_words(&self, n: usize) -> impl Iterator<Item = String> {
        let bytes = self.work.usages[n].constant.as_ref().map_or(&[][..], |constant| &constant.bytes);
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0u64, |word, &byte| word << 8 | u64::from(byte));
        bytes.chunks(8).map(move |bytes| format!("{:#x}ull", word(bytes)))
    }

    /// Calls the schedule, between the opening and the closing of bins and tallies.
    fn run(&mut self) {
        let config = self.config;
        let iterations = config.schedule.call(self);
        let bins = Vec::from_iter(config.positions(|argument| matches!(argument, Argument::Bins { .. })));
        if bins.is_empty() {
            self.out.statement(iterations);
        } else {
            bins.iter().for_each(|n| self.out.statement(format_args!("arg{n}.clear()")));
            ["__syncthreads()", &iterations, "__syncthreads()"].iter().for_each(|it| self.out.statement(it));
            bins.iter().for_each(|n| self.out.statement(format_args!("arg{n}.merge()")));
        }
        if !self.tallies.is_empty() {
            let arguments = ["report", "partials", "totals", &list(&self.tallies)];
            self.out.statement(call("schedule::finish_tallies", arguments));
        }
    }

    /// A closure for one iteration. Each of its partitions is a parameter, which hides the array of that name.
    fn declare_iteration(&mut self, name: &str, values: &[&str], result: &str, expression: String) {
        let inferred = |name| format!("auto {name}");
        let values = Vec::from_iter(values.iter().map(|name| format!("{} {name}", self.value_type())));
        let parameters =
            self.indices().map(inferred).chain(values).chain(self.partitioned().into_iter().map(inferred));
        self.declare_closure(name, parameters, result, expression);
    }

    fn declare_closure(
        &mut self,
        name: &str,
        parameters: impl IntoIterator<Item = String>,
        result: &str,
        expression: impl Display,
    ) {
        let head = call("[&]", parameters);
        self.out.statement(format_args!(
            "auto {name} = {head} GPU_LAMBDA -> {result} {{ return {expression}; }}"
        ));
    }

    /// A call of one of the program's functions.
    fn invoke(&self, function: &str, values: &[&str], hooks: Option<&str>) -> String {
        let captures = self.work.launch.program.captures.iter().cloned().chain(hooks.map(String::from));
        call(function, self.indices().chain(values.iter().map(|&value| value.into())).chain(captures))
    }

    fn indices(&self) -> impl Iterator<Item = String> + use<> {
        (0..self.work.launch.program.index_types.len()).map(|axis| format!("i{axis}"))
    }

    fn partitioned(&self) -> Vec<String> {
        let positions = self.config.positions(|argument| matches!(argument, Argument::Partitioned { .. }));
        positions
            .chain(self.config.totals.iter().flat_map(|it| it.targets()))
            .map(|n| format!("arg{n}"))
            .collect()
    }

    fn value_type(&self) -> String {
        self.work.launch.program.value_type.as_ref().expect("the loop has values").to_string()
    }
}

fn accumulation(operation: Accumulation) -> String {
    format!("Accumulation::{operation:?}")
}

fn verdict(verdict: Verdict) -> String {
    format!("schedule::Verdict::{verdict:?}")
}

fn tally(of: impl Display, operation: Accumulation) -> String {
    template("schedule::Tally", [of.to_string(), accumulation(operation)])
}
