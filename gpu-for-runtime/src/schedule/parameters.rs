//! The parameters of a kernel. One list gives both the entry's signature and each launch's bytes.

use std::ffi::c_void;

use smallvec::SmallVec;

use super::Kernel;
use super::choice::{Argument, Mapping, Schedule};
use super::grid::Grid;
use super::scratch::Scratch;
use super::usage::Usage;
use crate::args::{Arg, Launch};

/// What every driver and NVRTC allows. The values that do not fit travel through device memory.
const PARAMETER_BYTES: usize = 4096;

#[derive(Debug)]
pub(super) struct Parameters {
    pub list: Vec<Parameter>,
    /// Where the spilled values start in a launch's bytes.
    spill_start: usize,
    pub spill_bytes: usize,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: String,
    pub cuda_type: String,
    pub source: Source,
    /// Among the parameters, or among the spilled values.
    pub offset: usize,
    pub spilled: bool,
    size: usize,
}

/// Where a parameter's value comes from. The numbers are those of axes and arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Report,
    Spill,
    TallyPartials,
    TallyTotals,
    Workspace,
    Total,
    Seed,
    Lead,
    Begin,
    End,
    Start(usize),
    Count(usize),
    Step(usize),
    Data(usize),
    Len(usize),
    First(usize),
    Bins(usize),
    Value(usize),
}

/// Everything that the parameters of one grid are made from.
pub(super) struct Values<'a> {
    pub kernel: &'a Kernel<'a>,
    pub grid: &'a Grid,
    pub scratch: &'a Scratch,
    pub addresses: &'a [u64],
    pub seed: &'a [u8],
}

impl Parameters {
    pub fn new(launch: &Launch<'_>, schedule: &Schedule, usages: &[Usage], has_tallies: bool) -> Self {
        let program = launch.program;
        let mut all = Self { list: Vec::new(), spill_start: 0, spill_bytes: 0 };
        all.add_word("report", "schedule::Report*", Source::Report);
        if has_tallies {
            all.add_word("partials", "void*", Source::TallyPartials);
            all.add_word("totals", "void*", Source::TallyTotals);
        }
        for (axis, index) in schedule.axis_types(program).iter().enumerate() {
            all.add(
                &format!("start{axis}"),
                index.cuda_name(),
                Source::Start(axis),
                index.size(),
                index.size(),
            );
            let size = if schedule.whole_launch { 8 } else { 4 };
            all.add(&format!("count{axis}"), "schedule::Position", Source::Count(axis), size, size);
            if !schedule.unit_steps {
                let size = index.size();
                all.add(&format!("step{axis}"), index.cuda_name(), Source::Step(axis), size, size);
            }
        }
        if schedule.mapping == Mapping::HiddenRows {
            all.add("begin", "unsigned", Source::Begin, 4, 4);
            all.add("end", "unsigned", Source::End, 4, 4);
        }
        if schedule.mapping == Mapping::Line {
            all.add("lead", "unsigned", Source::Lead, 4, 4);
        }
        if let Some((total, value)) = launch.total.zip(program.value_type.as_ref())
            && schedule.mapping.is_ordered()
        {
            all.add_word("workspace", "void*", Source::Workspace);
            all.add_word("total", &format!("{value}*"), Source::Total);
            all.add("seed", value, Source::Seed, total.element.layout.size, total.element.layout.align);
        }
        // Arrays go first, because only a pointer that is a parameter can be `__restrict__`.
        for (n, argument) in schedule.arguments.iter().enumerate() {
            if let Arg::Array(_) = launch.args.list()[n] {
                let (element, constant) =
                    (&program.parameters[n].cuda_type, if usages[n].writes { "" } else { "const " });
                all.add_word(&format!("data{n}"), &format!("{constant}{element}*"), Source::Data(n));
                all.add_word(&format!("len{n}"), "usize", Source::Len(n));
            }
            match argument {
                Argument::Lanes { .. } => {
                    all.add_word(&format!("first{n}"), "schedule::U64", Source::First(n))
                }
                Argument::Bins { .. } => {
                    all.add(&format!("place{n}"), "schedule::BinPlace", Source::Bins(n), 24, 8)
                }
                _ => {}
            }
        }
        for (n, (argument, arg)) in schedule.arguments.iter().zip(launch.args.list()).enumerate() {
            if let (Argument::Value { .. }, Arg::Value(value)) = (argument, arg) {
                let (cuda_type, layout) = (&program.parameters[n].cuda_type, value.element.layout);
                all.add(&format!("value{n}"), cuda_type, Source::Value(n), layout.size, layout.align);
            }
        }
        if all.spills() {
            all.add_word("spill", "unsigned char*", Source::Spill);
        }
        all
    }

    fn add_word(&mut self, name: &str, cuda_type: &str, source: Source) {
        self.add(name, cuda_type, source, 8, 8);
    }

    fn add(&mut self, name: &str, cuda_type: &str, source: Source, size: usize, align: usize) {
        // The last word is kept for the address of the spilled values.
        let fits = align <= 16 && self.spill_start.next_multiple_of(align) + size <= PARAMETER_BYTES - 8;
        let spilled = !fits && source != Source::Spill;
        let end = if spilled { &mut self.spill_bytes } else { &mut self.spill_start };
        let offset = end.next_multiple_of(align);
        *end = offset + size;
        self.list.push(Parameter {
            name: name.into(),
            cuda_type: cuda_type.into(),
            source,
            offset,
            spilled,
            size,
        });
    }

    pub fn spills(&self) -> bool {
        self.spill_bytes > 0
    }

    /// Calls `launch` with a pointer to each parameter, and the spilled values. A loop of ordinary
    /// size allocates nothing.
    pub fn pack<R>(&self, values: &Values<'_>, launch: impl FnOnce(&mut [*mut c_void], &[u8]) -> R) -> R {
        let len = self.spill_start + self.spill_bytes;
        let mut buffer: SmallVec<[u128; 40]> = SmallVec::from_elem(0, len.div_ceil(16));
        // SAFETY: the buffer has that many initialised bytes, and is not used again.
        let bytes = unsafe { std::slice::from_raw_parts_mut(buffer.as_mut_ptr().cast::<u8>(), len) };
        let (direct, spilled) = bytes.split_at_mut(self.spill_start);
        for parameter in &self.list {
            let bytes = if parameter.spilled { &mut *spilled } else { &mut *direct };
            values.write(parameter.source, &mut bytes[parameter.offset..][..parameter.size]);
        }
        let base = direct.as_mut_ptr();
        let mut pointers: SmallVec<[*mut c_void; 64]> = SmallVec::new();
        for parameter in &self.list {
            if !parameter.spilled {
                pointers.push(base.wrapping_add(parameter.offset).cast());
            }
        }
        launch(&mut pointers, spilled)
    }
}

impl Values<'_> {
    #[inline(always)]
    fn write(&self, source: Source, to: &mut [u8]) {
        let Self { kernel, grid, scratch, .. } = self;
        let args = kernel.launch.args;
        let word = match source {
            Source::Report => scratch.report(),
            Source::Spill => scratch.spill(),
            Source::TallyPartials => scratch.tally_partials(),
            Source::TallyTotals => scratch.tally_totals(),
            Source::Workspace => scratch.workspace(),
            Source::Total => scratch.total(),
            Source::Lead => grid.lead.into(),
            Source::Begin => grid.line.start as u64,
            Source::End => grid.line.value(grid.line.count) as u64,
            Source::Count(axis) => grid.axes[axis].count,
            Source::Data(n) => self.addresses[n],
            Source::Len(n) => kernel.array(n).len as u64,
            Source::First(n) => kernel.first_element(n, grid.position),
            Source::Seed => return to.copy_from_slice(self.seed),
            Source::Start(axis) => {
                return to.copy_from_slice(&grid.axes[axis].start.to_le_bytes()[..to.len()]);
            }
            Source::Step(axis) => {
                return to.copy_from_slice(&grid.axes[axis].step.to_le_bytes()[..to.len()]);
            }
            Source::Bins(n) => {
                let span = &kernel.plan.arrays[n].span;
                let offset = kernel.bin_bytes_before(n) as u32 * grid.bin_copies;
                let fields = [
                    span.start as u32,
                    (span.start as u64 >> 32) as u32,
                    span.len() as u32,
                    offset,
                    grid.bin_copies,
                ];
                return to
                    .chunks_mut(4)
                    .zip(fields)
                    .for_each(|(to, field)| to.copy_from_slice(&field.to_le_bytes()));
            }
            Source::Value(n) => {
                let Arg::Value(value) = &args.list()[n] else { unreachable!("argument {n} is a value") };
                return to.copy_from_slice(args.bytes(value));
            }
        };
        match to.len() {
            8 => to.copy_from_slice(&word.to_le_bytes()),
            _ => to.copy_from_slice(&(word as u32).to_le_bytes()),
        }
    }
}
